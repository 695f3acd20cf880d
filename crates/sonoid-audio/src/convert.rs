//! Shell commands that turn what is not read into what is.

use std::path::Path;

/// The endings that telephone exchanges give to files without a header, each with ffmpeg's options
/// for what it means. `.raw` and `.pcm` tell nothing, so theirs is the most usual form.
const HEADERLESS: &[(&[&str], &str)] = &[
    (&["alaw", "al", "alw", "pcma"], "-f alaw -ar 8000"),
    (&["ulaw", "ul", "mu", "ulw", "pcmu"], "-f mulaw -ar 8000"),
    (&["sln", "slin", "raw", "pcm"], "-f s16le -ar 8000"),
    (&["sln12"], "-f s16le -ar 12000"),
    (&["sln16"], "-f s16le -ar 16000"),
    (&["sln24"], "-f s16le -ar 24000"),
    (&["sln32"], "-f s16le -ar 32000"),
    (&["sln44"], "-f s16le -ar 44100"),
    (&["sln48"], "-f s16le -ar 48000"),
    (&["gsm"], "-f gsm"),
    (&["g722"], "-f g722"),
    (&["g723"], "-f g723_1"),
    (&["g729"], "-f g729"),
];

/// For a file whose content tells ffmpeg its format.
pub(crate) fn by_content(name: &str) -> String {
    format!("ffmpeg -i {} converted.flac", quoted(name))
}

/// For a file without a header, if its ending tells its format.
pub(crate) fn by_ending(name: &str) -> Option<String> {
    let ending = Path::new(name).extension()?.to_str()?.to_lowercase();
    let (_, options) = HEADERLESS.iter().find(|(all, _)| all.contains(&&*ending))?;
    let (from, to) = (quoted(name), quoted(&format!("{name}.flac")));
    Some(format!("ffmpeg {options} -i {from} {to}"))
}

fn quoted(name: &str) -> String {
    format!("'{}'", name.replace('\'', r"'\''"))
}

//! Enrol two speakers, and ask who speaks in three clips. Run it from the repository's root:
//!
//! ```text
//! cargo run --example quick_start
//! ```

#![allow(clippy::print_stdout)]

use sonoid::{Audio, Corpus, Decision, Gallery, Progress};

fn main() -> sonoid::Result<()> {
    let mut gallery = Gallery::pretrained()?;
    for speaker in gallery.enroll_all(&Corpus::open("samples/enroll")?, Progress::SILENT)? {
        println!(
            "{}: {:.0} s of speech",
            speaker.name(),
            speaker.speech_seconds()
        );
    }

    for clip in ["linda", "john", "stranger"] {
        let result = gallery.identify(&Audio::open(format!("samples/test/{clip}.flac"))?)?;
        match result.decision() {
            Decision::Known(who) => println!("{clip}.flac: {} ({:.1})", who.speaker(), who.score()),
            other => println!("{clip}.flac: {other}"),
        }
    }
    Ok(())
}

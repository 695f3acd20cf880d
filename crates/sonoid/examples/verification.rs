//! Accept or reject the claim to be one speaker. Run it from the repository's root:
//!
//! ```text
//! cargo run --example verification
//! ```

#![allow(clippy::print_stdout)]

use sonoid::{Audio, Corpus, Gallery, Progress};

/// One false claim in ten thousand may get through.
const FALSE_ACCEPT: f64 = 1e-4;

fn main() -> sonoid::Result<()> {
    let mut gallery = Gallery::pretrained()?;
    gallery.enroll_all(&Corpus::open("samples/enroll")?, Progress::SILENT)?;

    for clip in ["linda", "stranger"] {
        let audio = Audio::open(format!("samples/test/{clip}.flac"))?;
        let claim = gallery.verify_with("linda", &audio, FALSE_ACCEPT)?;
        println!("is {clip}.flac linda? {}", claim.is_accepted());
    }
    Ok(())
}

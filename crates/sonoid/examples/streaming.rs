//! Follow a conversation as it arrives. Run it from the repository's root:
//!
//! ```text
//! cargo run --example streaming
//! ```

#![allow(clippy::print_stdout)]

use sonoid::{Audio, Corpus, Gallery, Progress};

fn main() -> sonoid::Result<()> {
    let mut gallery = Gallery::pretrained()?;
    gallery.enroll_all(&Corpus::open("samples/enroll")?, Progress::SILENT)?;

    // A file stands in for the microphone.
    let (samples, sample_rate) = Audio::open("samples/conversation.ogg")?.to_vec()?;
    let mut listener = gallery.listen(sample_rate)?;
    for (second, buffer) in (1..).zip(samples.chunks(sample_rate as usize)) {
        listener.push(buffer)?;
        println!("{second:2} s: {}", listener.recent(2.0)?.decision());
    }
    Ok(())
}

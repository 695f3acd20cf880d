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

    // A file and a second of silence stand in for the microphone; `examples/microphone` has a real one.
    let (mut samples, sample_rate) = Audio::open("samples/conversation.ogg")?.to_vec()?;
    samples.resize(samples.len() + sample_rate as usize, 0.0);
    let mut listener = gallery.listen(sample_rate)?;
    for buffer in samples.chunks(sample_rate as usize / 50) {
        listener.push(buffer)?;
        while let Some(turn) = listener.next_turn() {
            let who = turn.speaker().unwrap_or("unknown");
            println!("{:.1?}: voice {}, {who}", turn.seconds(), turn.voice());
        }
    }
    Ok(())
}

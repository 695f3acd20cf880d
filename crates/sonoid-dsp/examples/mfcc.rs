//! MFCCs alone, with no other part of Sonoid. Run it from the repository's root:
//!
//! ```text
//! cargo run --example mfcc
//! ```

#![allow(clippy::print_stdout)]

use std::f32::consts::TAU;

use sonoid_dsp::{Mfcc, MfccSettings, append_deltas, resample};

fn main() -> Result<(), sonoid_dsp::Error> {
    // One second of a 220 Hz tone at 44.1 kHz stands in for your samples.
    let tone = |n: u16| (TAU * 220.0 * f32::from(n) / 44_100.0).sin();
    let recording: Vec<f32> = (0..44_100).map(tone).collect();

    let settings = MfccSettings {
        cepstra: 13,
        ..MfccSettings::default()
    };
    let samples = resample(&recording, 44_100, settings.mel.sample_rate)?;
    let cepstra = Mfcc::new(settings)?.cepstra(&samples)?;
    let features = append_deltas(cepstra.view(), 13, 2)?;
    println!(
        "{:?} features; frame 10 is {:.1}",
        features.dim(),
        features.row(10)
    );
    Ok(())
}

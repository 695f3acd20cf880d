//! Voice activity detection (VAD): for each 10 ms of audio, the probability that somebody speaks.
//!
//! ```
//! let hum: Vec<f32> = (0..48_000).map(|n| (n as f32 * 0.05).sin()).collect();
//! let energies = sonoid_vad::plan().energies(&hum)?;
//! let probabilities = sonoid_vad::probabilities(energies.view())?;
//! assert_eq!(probabilities.len(), energies.nrows());
//! assert!(probabilities.iter().all(|&p| p < 0.5));
//! # Ok::<(), sonoid_dsp::Error>(())
//! ```
//!
//! The input is the mel energies that [`plan`] makes of 16 kHz audio. Use [`probabilities`] for a
//! clip and a [`Vad`] for a stream; they give the same bits.
//!
//! # Method
//!
//! 1. Every second frame becomes two log spectra that do not depend on the level: its own shape,
//!    and its difference from the mean of the last second.
//! 2. Every 40 ms, 32 learnt filters slide along the frequency axis of the last 80 ms. They see
//!    how harmonics and formants move.
//! 3. Five residual convolutions over time, dilated up to 12 and 64 channels wide, weigh the 1.7 s
//!    before a frame and the 0.24 s after it.
//!
//! Digital silence has no activations, so it acts exactly as the start or the end of a stream does.
//! The network has 84,000 weights, and takes 2.9 million multiply-adds for a second of audio.
//!
//! `train.py` in the crate's source makes the weights, from the recordings in `CREDITS.md`. Its
//! speech is model-labelled, by Silero VAD, while clean. It is then put in rooms, clipped,
//! band-limited and mixed with music, noise and babble down to −4 dB.

#![forbid(unsafe_code)]

mod features;
mod layers;
mod network;
mod stream;

use std::sync::LazyLock;

use ndarray::ArrayView2;
use sonoid_dsp::{Error, MelPlan, MelSettings};

pub use stream::Vad;

/// The front end that the detector was trained on: the default [`MelSettings`], with frames of
/// 40 ms and an FFT of 1,024.
pub fn plan() -> &'static MelPlan {
    static PLAN: LazyLock<MelPlan> = LazyLock::new(|| {
        let settings = MelSettings {
            frame_length: 640,
            fft_size: 1_024,
            ..MelSettings::default()
        };
        MelPlan::new(settings).expect("the settings are in range")
    });
    &PLAN
}

/// The probability of speech in each frame of a clip's energies, as [`plan`] gives them.
///
/// # Errors
///
/// If there are not 80 columns, or an energy is not from 0 to 1e32.
pub fn probabilities(energies: ArrayView2<'_, f32>) -> Result<Vec<f32>, Error> {
    let mut vad = Vad::new();
    let mut probabilities = vad.push(energies)?;
    probabilities.extend(vad.finish());
    Ok(probabilities)
}

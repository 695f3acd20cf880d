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
//! That is about 70 µs on one thread of a busy AMD EPYC (Zen 5), in a build with `opt-level = 2`.
//!
//! `train.py` in the crate's source makes the weights, from the recordings in `CREDITS.md`. Its
//! speech is model-labelled, by Silero VAD, while clean. It is then put in rooms, clipped,
//! band-limited and mixed with music, noise and babble down to −4 dB.
//!
//! # Accuracy
//!
//! A frame counts as speech above 0.5, and a clip is lost if it has under 0.2 s of speech. None of
//! these recordings was trained on. The music and noises did guide the training mix and the choice
//! of weights, so their figures flatter.
//!
//! | No voice of its own | Taken for speech |
//! |---|--:|
//! | jazz, strings and celesta | 1.5% |
//! | the same through a simulated telephone | 0.0% |
//! | a car, an office | 0.0% |
//! | an airport lobby with announcements | 8.5% |
//! | a bus with passengers | 24.5% |
//! | a restaurant, where single voices stand out | 39.4% |
//!
//! | 490 audiobook clips of 3 s | Frames missed that are speech when clean | Clips lost |
//! |---|--:|--:|
//! | those noises at 0 dB | 14.4% | 0.8% |
//! | that music at 0 dB | 7.5% | 0.2% |
//! | a simulated telephone | 1.4% | 0.0% |
//! | a fifth of the samples clipped | 0.7% | 0.0% |
//! | a synthetic room of 0.8 s, with the echo 3 dB above the voice | 19.2% | 1.0% |
//!
//! | Other speech | Clips lost |
//! |---|--:|
//! | children, actors, Common Voice, AN4 | 0.0% |
//! | real telephone calls, of which a few hold little speech | 2.3% |
//! | 673 words and scraps of 0.3 to 0.8 s, cut from those with nothing around them | 0.7% |
//!
//! In excerpts of AMI meetings and a call, it misses 20.4% of the labelled turns, which include
//! their pauses, and takes 10.1% of the remaining time for speech. Distant speech is the weak
//! point, since a voice that arrives only as echo is taught as babble. Singing and whispering were
//! not measured.
//!
//! ```sh
//! SONOID_CORPUS=… SONOID_FIELD=… cargo test -p sonoid-vad --test it -- --ignored --nocapture
//! cargo bench -p sonoid-benches --bench vad
//! ```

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

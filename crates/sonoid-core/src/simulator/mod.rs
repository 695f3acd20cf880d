//! Speech as it would sound in other settings, to train and calibrate with.

mod noises;

use std::ops::Range;

use rand::{Rng, RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_dsp::augment;

use crate::{Audio, Corpus, Reservoir, Result, SampleReader, parallel};

const MAX_ROOMS: usize = 1024;
/// An impulse response is cut off after this long.
const ROOM_SECONDS: f32 = 0.75;
/// The shares of settings that have a room, and that are overloaded.
const ROOM_SHARE: f64 = 0.55;
const CLIPPED_SHARE: f64 = 0.14;

/// Recordings that make training copies of speech more real. Both may be empty, since babble,
/// coloured noise and synthetic rooms are always made up.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Augmentation {
    /// Noise and music, of any length.
    pub noise: Vec<Audio>,
    /// Measured impulse responses of rooms.
    pub rooms: Vec<Audio>,
}

impl Augmentation {
    /// The [warnings](Audio::warnings) of the recordings that have been read.
    pub fn warnings(&self) -> Vec<sonoid_audio::Warning> {
        let sounds = self.noise.iter().chain(&self.rooms);
        sounds.flat_map(Audio::warnings).collect()
    }
}

impl From<&[Audio]> for Augmentation {
    /// Noise alone.
    fn from(noise: &[Audio]) -> Self {
        Self {
            noise: noise.to_vec(),
            rooms: Vec::new(),
        }
    }
}

/// Puts speech into random settings: a room, a noise, a microphone or a line, and perhaps clipping.
///
/// It holds a bounded stock, drawn from all of an [`Augmentation`].
#[derive(Debug, Clone)]
pub struct Simulator {
    sample_rate: u32,
    noises: Vec<Vec<f32>>,
    rooms: Vec<Vec<f32>>,
}

impl Simulator {
    /// Takes the babble's talkers from `corpus`.
    ///
    /// # Errors
    ///
    /// If a recording cannot be read, or the rate is out of range.
    pub fn new(corpus: &Corpus, augmentation: &Augmentation, sample_rate: u32) -> Result<Self> {
        let mut rooms = Reservoir::new(MAX_ROOMS);
        rooms.extend(&augmentation.rooms);
        let length = (ROOM_SECONDS * sample_rate as f32) as usize;
        let read = |audio: &&Audio| SampleReader::new(audio, sample_rate)?.read(length);
        let mut rooms = parallel::try_map(&rooms.into_vec(), read)?;
        rooms.retain(|response| response.iter().any(|&sample| sample != 0.0));
        Ok(Self {
            sample_rate,
            noises: noises::stock(corpus, &augmentation.noise, sample_rate)?,
            rooms,
        })
    }

    /// `length` samples of one noise of the stock.
    ///
    /// # Errors
    ///
    /// If `length` is above 2²⁸.
    pub fn noise(&self, length: usize, rng: &mut impl Rng) -> Result<Vec<f32>> {
        let noise = self.noises.choose(rng).expect("the stock is never empty");
        Ok(augment::excerpt(noise, length, rng)?)
    }

    /// The samples in the setting with the number `setting`, with its noise at `snr_db`.
    ///
    /// Clips that are given one number share their room, microphone and source of noise. `rng`
    /// decides only where the noise starts.
    ///
    /// # Errors
    ///
    /// If a sample or `snr_db` is out of range.
    pub fn record(
        &self,
        samples: &[f32],
        setting: u64,
        snr_db: f32,
        rng: &mut impl Rng,
    ) -> Result<Vec<f32>> {
        let setting = &mut Xoshiro256PlusPlus::seed_from_u64(setting);
        let source = self
            .noises
            .choose(setting)
            .expect("the stock is never empty");
        let noise = augment::excerpt(source, samples.len(), rng)?;
        let clipped = setting.random_bool(CLIPPED_SHARE);
        let clipped = clipped.then(|| setting.random_range(0.01..0.3));
        let line = Line::random(setting);
        // Drawn apart, because a synthetic room takes more numbers for a longer tail.
        let room = &mut Xoshiro256PlusPlus::from_rng(setting);

        let noisy = augment::mix(&self.reverberate(samples, room)?, &noise, snr_db)?;
        let rate = self.sample_rate;
        let mut heard = augment::channel(&noisy, rate, line.passband_hz, line.order, setting)?;
        if let Some(share) = clipped {
            heard = augment::clip(&heard, share)?;
        }
        if line.is_telephone {
            heard = augment::telephone(&heard, rate)?;
        }
        Ok(heard)
    }

    fn reverberate(&self, samples: &[f32], rng: &mut impl Rng) -> Result<Vec<f32>> {
        if !rng.random_bool(ROOM_SHARE) {
            return Ok(samples.to_vec());
        }
        Ok(match self.rooms.choose(rng) {
            Some(response) if rng.random_bool(0.6) => augment::reverberate(samples, response)?,
            _ => {
                let seconds = rng.random_range(0.15..ROOM_SECONDS);
                let direct_db = rng.random_range(-3.0..15.0);
                augment::room(samples, self.sample_rate, seconds, direct_db, rng)?
            }
        })
    }
}

/// What carries the sound from the microphone on.
struct Line {
    passband_hz: Range<f32>,
    order: usize,
    is_telephone: bool,
}

impl Line {
    fn random(rng: &mut impl Rng) -> Self {
        let kind = rng.random_range(0..100);
        let mut hz = |range: Range<f32>| rng.random_range(range);
        let (passband_hz, order) = match kind {
            // A good microphone; a small one; a lossy codec's low-pass filter.
            0..36 => (0.0..f32::MAX, 2),
            36..66 => (hz(50.0..300.0)..hz(5_000.0..16_000.0), 2 + kind % 3),
            66..76 => (hz(20.0..150.0)..hz(5_000.0..7_500.0), 12),
            // Sampling at 8 kHz; an intercom; a handset on a telephone line.
            76..84 => (hz(50.0..250.0)..hz(3_300.0..3_700.0), 24),
            84..92 => (hz(300.0..650.0)..hz(3_000.0..3_600.0), 12),
            _ => (hz(50.0..300.0)..f32::MAX, 2),
        };
        Self {
            passband_hz,
            order,
            is_telephone: kind >= 92,
        }
    }
}

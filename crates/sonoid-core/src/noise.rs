//! Noise to train and calibrate with.

use rand::{Rng, RngExt};
use sonoid_dsp::augment;

use crate::{Audio, Corpus, Result, SampleReader, parallel};

const MAX_TALKERS: usize = 48;
const TALKER_SECONDS: f64 = 6.0;
/// Talkers are slowed down or sped up, so that no speaker of the corpus is heard in the babble.
const DISGUISES: [f32; 2] = [0.88, 1.12];
const MAX_RECORDINGS: usize = 64;
const RECORDING_SECONDS: f64 = 30.0;

/// Draws recorded noise, babble or coloured noise, from a bounded stock.
#[derive(Debug, Clone)]
pub struct Noises {
    sample_rate: u32,
    talkers: Vec<Vec<f32>>,
    recordings: Vec<Vec<f32>>,
}

impl Noises {
    /// Takes the babble's talkers from `corpus`, and recorded noise from `recordings`.
    ///
    /// # Errors
    ///
    /// If a recording cannot be read, or the rate is out of range.
    pub fn gather(corpus: &Corpus, recordings: &[Audio], sample_rate: u32) -> Result<Self> {
        let firsts = corpus
            .speakers()
            .filter_map(|(_, all)| all.first().cloned());
        let talkers: Vec<_> = firsts.collect();
        let talkers = openings(&talkers, MAX_TALKERS, TALKER_SECONDS, sample_rate)?;
        let disguise = |(talker, speed): (&Vec<_>, f32)| augment::change_speed(talker, speed);
        let talkers = talkers
            .iter()
            .zip(DISGUISES.into_iter().cycle())
            .map(disguise);
        Ok(Self {
            sample_rate,
            talkers: talkers.collect::<Result<_, _>>()?,
            recordings: openings(recordings, MAX_RECORDINGS, RECORDING_SECONDS, sample_rate)?,
        })
    }

    /// `length` samples of one noise, chosen at random.
    ///
    /// # Errors
    ///
    /// If `length` is above 2²⁸.
    pub fn draw(&self, length: usize, rng: &mut impl Rng) -> Result<Vec<f32>> {
        let (stock, layers) = match rng.random_range(0..4) {
            0 if !self.recordings.is_empty() => (&self.recordings, 1),
            1 if !self.talkers.is_empty() => (&self.talkers, rng.random_range(5..10)),
            _ => return Ok(augment::colored_noise(length, self.sample_rate, rng)?),
        };
        let mut noise = vec![0.0; length];
        for _ in 0..layers {
            let source = &stock[rng.random_range(0..stock.len())];
            let layer = augment::excerpt(source, length, rng)?;
            noise.iter_mut().zip(layer).for_each(|(sum, x)| *sum += x);
        }
        Ok(noise)
    }
}

/// The first `seconds` of up to `most` recordings, at unit power and without the silent ones.
fn openings(
    recordings: &[Audio],
    most: usize,
    seconds: f64,
    sample_rate: u32,
) -> Result<Vec<Vec<f32>>> {
    let step = recordings.len().div_ceil(most).max(1);
    let chosen: Vec<_> = recordings.iter().step_by(step).collect();
    let length = (seconds * f64::from(sample_rate)) as usize;
    let openings = parallel::try_map(&chosen, |audio| {
        let opening = SampleReader::new(audio, sample_rate)?.read(length)?;
        let power = opening.iter().map(|x| x * x).sum::<f32>() / opening.len() as f32;
        let gain = power.sqrt().recip();
        Ok(gain
            .is_normal()
            .then(|| opening.iter().map(|x| x * gain).collect()))
    })?;
    Ok(openings.into_iter().flatten().collect())
}

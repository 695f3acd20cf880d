//! Adding a protocol's noise to its clips.

use sonoid_core::{check_count, check_range, parallel};
use sonoid_dsp::{augment, resample};

use super::{Protocol, clip_rng};
use crate::{Audio, Error, Result};

pub(super) struct Mixer<'a> {
    protocol: &'a Protocol,
    /// The samples and rate of each noise that some clip gets.
    noises: Vec<(Vec<f32>, u32)>,
}

impl<'a> Mixer<'a> {
    pub(super) fn new(protocol: &'a Protocol, clips: usize) -> Result<Self> {
        let Protocol {
            noises, snrs_db, ..
        } = protocol;
        if !(noises.is_empty() && snrs_db.is_empty()) {
            check_count("noises to add", noises.len(), 1)?;
            check_range("the number of SNRs", snrs_db.len(), 1..=32)?;
        }
        for &snr_db in snrs_db {
            check_range("an SNR", snr_db, -100.0..=100.0)?;
        }
        let noises = parallel::try_map(&noises[..noises.len().min(clips)], |noise| {
            let (samples, sample_rate) = noise.to_vec()?;
            if samples.iter().all(|&sample| sample == 0.0) {
                let silent = format!("silent ({})", noise.name());
                return Err(Error::setting("a noise", silent, "audible"));
            }
            Ok((samples, sample_rate))
        })?;
        Ok(Self { protocol, noises })
    }

    /// Applies `task` to clip number `index` at each SNR.
    pub(super) fn map_noisy<T>(
        &self,
        index: usize,
        clip: &Audio,
        task: impl Fn(&Audio) -> Result<T>,
    ) -> Result<Vec<T>> {
        if self.noises.is_empty() {
            return Ok(Vec::new());
        }
        let (speech, sample_rate) = clip.to_vec()?;
        let (noise, noise_rate) = &self.noises[index % self.noises.len()];
        let length = (speech.len() as u64 * u64::from(*noise_rate)).div_ceil(sample_rate.into());
        let rng = &mut clip_rng(self.protocol.seed, index);
        let excerpt = augment::excerpt(noise, length as usize, rng)?;
        let mut excerpt = resample(&excerpt, *noise_rate, sample_rate)?;
        excerpt.resize(speech.len(), 0.0);
        let at = |&snr_db| {
            let noisy = augment::mix(&speech, &excerpt, snr_db)?;
            task(&Audio::new(noisy, sample_rate)?)
        };
        self.protocol.snrs_db.iter().map(at).collect()
    }
}

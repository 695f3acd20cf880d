//! A folder's clips in memory, and what can be done to them.

use std::path::Path;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use sonoid::{
    Audio, Corpus, Gallery, Progress, Result,
    audio::audio_files,
    dsp::{augment, resample},
};

pub(crate) const RATE: u32 = 16_000;
pub(crate) const SECOND: usize = RATE as usize;

fn read(audio: &Audio) -> Result<Vec<f32>> {
    let (samples, rate) = audio.to_vec()?;
    Ok(resample(&samples, rate, RATE)?)
}

/// The samples of each file in a folder.
pub(crate) fn sounds(folder: &Path) -> Result<Vec<Vec<f32>>> {
    let files = audio_files(folder)?.into_iter();
    files.map(|file| read(&Audio::open(file)?)).collect()
}

/// What a clip is heard through.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Condition<'a> {
    Clean,
    /// Clip i gets noise i mod their number, at this SNR.
    Noise(&'a [Vec<f32>], f32),
    Telephone,
    /// A synthetic room for each clip: 0.6 s of reverberation, as loud as the direct sound.
    Echo,
    /// One microphone that passes 520 to 3400 Hz.
    Intercom,
    /// The loudest 18% of the samples are cut off.
    Clipped,
    /// One measured room, and one noise at 15 dB.
    Room(&'a [f32], &'a [f32]),
    /// After this sound, at so many decibels below the clip.
    After(&'a [f32], f32),
}

impl Condition<'_> {
    fn apply(self, clip: &[f32], index: usize) -> Result<Vec<f32>> {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(index as u64);
        let mut noisy = |clip: &[f32], noise, snr_db| {
            augment::mix(clip, &augment::excerpt(noise, clip.len(), rng)?, snr_db)
        };
        let level = |samples: &[f32]| {
            (samples.iter().map(|x| x * x).sum::<f32>() / samples.len() as f32).sqrt()
        };
        Ok(match self {
            Self::Clean => clip.to_vec(),
            Self::Noise(noises, snr_db) => noisy(clip, &noises[index % noises.len()], snr_db)?,
            Self::Telephone => augment::telephone(clip, RATE)?,
            Self::Echo => augment::room(clip, RATE, 0.6, 0.0, rng)?,
            Self::Intercom => {
                let same = &mut Xoshiro256PlusPlus::seed_from_u64(3);
                augment::channel(clip, RATE, 520.0..3_400.0, 12, same)?
            }
            Self::Clipped => augment::clip(clip, 0.18)?,
            Self::Room(room, noise) => noisy(&augment::reverberate(clip, room)?, noise, 15.0)?,
            Self::After(sound, below_db) => {
                let gain = level(clip) / level(sound) / 10_f32.powf(below_db / 20.0);
                let sound = sound.iter().map(|x| x * gain);
                sound.chain(clip.iter().copied()).collect()
            }
        })
    }
}

/// Each clip's speaker and samples, in order of speaker.
#[derive(Clone)]
pub(crate) struct Clips(pub(crate) Vec<(String, Vec<f32>)>);

impl Clips {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let corpus = Corpus::open(folder)?;
        let clip = |(name, audio): &(&str, &Audio)| Ok((name.to_string(), read(audio)?));
        let recordings: Vec<_> = corpus.recordings().collect();
        Ok(Self(
            recordings.par_iter().map(clip).collect::<Result<_>>()?,
        ))
    }

    fn by_speaker(&self) -> impl Iterator<Item = &[(String, Vec<f32>)]> {
        self.0.chunk_by(|a, b| a.0 == b.0)
    }

    /// Up to `most` clips of each speaker whose place in the order is `chosen`.
    pub(crate) fn of_speakers(&self, chosen: impl Fn(usize) -> bool, most: usize) -> Self {
        let speakers = self.by_speaker().enumerate();
        let speakers = speakers.filter(|&(place, _)| chosen(place));
        Self(
            speakers
                .flat_map(|(_, own)| own.iter().take(most))
                .cloned()
                .collect(),
        )
    }

    /// Up to `most` clips of `seconds` for each speaker, spread over all their clips joined.
    pub(crate) fn recut(&self, seconds: f32, most: usize) -> Self {
        let mut clips = Vec::new();
        for own in self.by_speaker() {
            let joined: Vec<f32> = own.iter().flat_map(|clip| &clip.1).copied().collect();
            let cuts = joined.chunks_exact(((seconds * RATE as f32) as usize).min(joined.len()));
            let step = (cuts.len() / most).max(1);
            let cuts = cuts.step_by(step).take(most);
            clips.extend(cuts.map(|cut| (own[0].0.clone(), cut.to_vec())));
        }
        Self(clips)
    }

    pub(crate) fn under(&self, condition: Condition<'_>) -> Result<Self> {
        let change = |(index, (name, clip)): (usize, &(String, Vec<f32>))| {
            Ok((name.clone(), condition.apply(clip, index)?))
        };
        let changed = self.0.par_iter().enumerate().map(change);
        Ok(Self(changed.collect::<Result<_>>()?))
    }

    /// Each clip's speaker, and what `task` makes of the clip.
    pub(crate) fn map<T: Send>(
        &self,
        task: impl Fn(Audio) -> Result<T> + Sync,
    ) -> Result<Vec<(String, T)>> {
        let answer = |(name, clip): &(String, Vec<f32>)| {
            Ok((name.clone(), task(Audio::new(&clip[..], RATE)?)?))
        };
        self.0.par_iter().map(answer).collect()
    }

    pub(crate) fn enroll_in(&self, empty: &Gallery) -> Result<Gallery> {
        let mut gallery = empty.clone();
        gallery.enroll_all(&Corpus::from_iter(self.map(Ok)?), Progress::SILENT)?;
        Ok(gallery)
    }
}

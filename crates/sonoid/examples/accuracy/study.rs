//! Clips of a corpus under a condition, and what a gallery makes of them.

use std::path::Path;

use rand::{SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use sonoid::{
    Audio, Corpus, Gallery, Identification, Progress, Result, audio::audio_files, dsp::augment,
    scoring::metrics::DetCurve,
};

const RATE: u32 = 16_000;
/// The galleries that strangers are tried on. The last is all who are enrolled.
pub(crate) const SIZES: [usize; 3] = [1, 5, 50];
/// Random galleries that a figure for fewer than all speakers is averaged over.
const DRAWS: usize = 200;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Condition {
    Clean,
    /// Clip i gets noise i mod 5 at this SNR.
    Noise(f32),
    Telephone,
    /// 0.6 s of reverberation, as loud as the direct sound.
    Room,
    /// One room of 0.4 s and one microphone for every clip.
    OneRoom,
    /// The last of the noises at 10 dB for every clip.
    OneNoise,
}

/// Each clip's speaker and samples.
#[derive(Clone)]
pub(crate) struct Clips(pub(crate) Vec<(String, Vec<f32>)>);

impl Clips {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let corpus = Corpus::open(folder)?;
        let read = |(name, audio): (&str, &Audio)| Ok((name.into(), audio.to_vec()?.0));
        Ok(Self(corpus.recordings().map(read).collect::<Result<_>>()?))
    }

    /// Up to `most` clips of `seconds` for each speaker, spread over all their clips joined.
    pub(crate) fn recut(&self, seconds: usize, most: usize) -> Self {
        let mut clips = Vec::new();
        for own in self.0.chunk_by(|a, b| a.0 == b.0) {
            let joined: Vec<f32> = own.iter().flat_map(|clip| &clip.1).copied().collect();
            let cuts = joined.chunks_exact((seconds * RATE as usize).min(joined.len()));
            let step = (cuts.len() / most).max(1);
            clips.extend(
                cuts.step_by(step)
                    .take(most)
                    .map(|cut| (own[0].0.clone(), cut.to_vec())),
            );
        }
        Self(clips)
    }

    pub(crate) fn under(&self, condition: Condition, root: &Path) -> Result<Self> {
        let read = |file| Ok(Audio::open(file)?.to_vec()?.0);
        let noises: Vec<_> = audio_files(root.join("noise"))?
            .iter()
            .map(read)
            .collect::<Result<_>>()?;
        let change = |(index, (name, clip)): (usize, &(String, Vec<f32>))| {
            let rng = &mut Xoshiro256PlusPlus::seed_from_u64(index as u64);
            let noisy = |noise: usize, snr_db, rng: &mut _| {
                augment::mix(
                    clip,
                    &augment::excerpt(&noises[noise], clip.len(), rng)?,
                    snr_db,
                )
            };
            let changed = match condition {
                Condition::Clean => clip.clone(),
                Condition::Noise(snr_db) => noisy(index % noises.len(), snr_db, rng)?,
                Condition::OneNoise => noisy(noises.len() - 1, 10.0, rng)?,
                Condition::OneRoom => {
                    let same = &mut Xoshiro256PlusPlus::seed_from_u64(3);
                    augment::microphone(
                        &augment::room(clip, RATE, 0.4, 6.0, same)?,
                        RATE,
                        3.0,
                        same,
                    )?
                }
                Condition::Telephone => augment::telephone(clip, RATE)?,
                Condition::Room => augment::room(clip, RATE, 0.6, 0.0, rng)?,
            };
            Ok((name.clone(), changed))
        };
        Ok(Self(
            self.0
                .par_iter()
                .enumerate()
                .map(change)
                .collect::<Result<_>>()?,
        ))
    }

    pub(crate) fn corpus(&self) -> Result<Corpus> {
        let audio =
            |(name, clip): &(String, Vec<f32>)| Ok((name.clone(), Audio::new(&clip[..], RATE)?));
        self.0.iter().map(audio).collect()
    }

    pub(crate) fn enroll_in(&self, empty: &Gallery) -> Result<Gallery> {
        let mut gallery = empty.clone();
        gallery.enroll_all(&self.corpus()?, Progress::SILENT)?;
        Ok(gallery)
    }

    pub(crate) fn identify(&self, gallery: &Gallery) -> Result<Answers> {
        let answer = |(name, clip): &(String, Vec<f32>)| {
            Ok((
                name.clone(),
                gallery.identify(&Audio::new(&clip[..], RATE)?)?,
            ))
        };
        let names: Vec<_> = gallery
            .speakers()
            .map(|speaker| speaker.name().to_owned())
            .collect();
        Ok(Answers {
            clips: self.0.par_iter().map(answer).collect::<Result<_>>()?,
            names,
        })
    }
}

pub(crate) struct Answers {
    clips: Vec<(String, Identification)>,
    names: Vec<String>,
}

fn percent(outcomes: impl Iterator<Item = bool>) -> f64 {
    let (hits, all) = outcomes.fold((0, 0), |(hits, all), hit| (hits + u32::from(hit), all + 1));
    100.0 * f64::from(hits) / f64::from(all)
}

impl Answers {
    /// The share of answers that `counts`, over random galleries of `size` speakers and the clips
    /// of those who are in them, or of those who are not.
    fn share(
        &self,
        size: usize,
        of_enrolled: bool,
        counts: impl Fn(&str, &Identification) -> bool,
    ) -> f64 {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(0);
        let mut outcomes = Vec::new();
        for _ in 0..if size < self.names.len() { DRAWS } else { 1 } {
            let drawn: Vec<&str> = self.names.sample(rng, size).map(String::as_str).collect();
            for (speaker, result) in &self.clips {
                if drawn.contains(&speaker.as_str()) == of_enrolled {
                    outcomes.extend(result.among(&drawn).map(|result| counts(speaker, &result)));
                }
            }
        }
        percent(outcomes.into_iter())
    }

    pub(crate) fn error(&self, size: usize) -> f64 {
        self.share(size, true, |speaker, result| {
            result
                .ranking()
                .first()
                .is_none_or(|best| best.speaker() != speaker)
        })
    }

    pub(crate) fn named_rightly(&self, size: usize) -> f64 {
        self.share(size, true, |speaker, result| {
            result.decision().speaker() == Some(speaker)
        })
    }

    pub(crate) fn strangers_named(&self, size: usize) -> f64 {
        self.share(size, false, |_, result| {
            result.decision().speaker().is_some()
        })
    }

    pub(crate) fn equal_error_rate(&self) -> Result<f64> {
        Ok(100.0 * DetCurve::new(&self.scores(true), &self.scores(false))?.equal_error_rate())
    }

    fn scores(&self, of_own_speaker: bool) -> Vec<f32> {
        let mut scores = Vec::new();
        for (speaker, result) in &self.clips {
            let chosen = result
                .ranking()
                .iter()
                .filter(|who| (who.speaker() == speaker) == of_own_speaker);
            scores.extend(chosen.map(|who| who.score()));
        }
        scores
    }
}

/// How often strangers get through, with one length of enrolment, condition and length of clip.
#[derive(Debug)]
pub(crate) struct Leak {
    pub(crate) enrolled_seconds: usize,
    pub(crate) condition: Condition,
    pub(crate) seconds: usize,
    /// With one, five and all speakers enrolled. The first is also what `verify` accepts.
    pub(crate) named: [f64; 3],
}

pub(crate) fn leaks(
    empty: &Gallery,
    enrolment: &Clips,
    strangers: &Clips,
    root: &Path,
) -> Result<Vec<Leak>> {
    use Condition::{Clean, Noise, Telephone};

    let galleries = [
        (5, enrolment.recut(5, 1).enroll_in(empty)?),
        (30, enrolment.enroll_in(empty)?),
    ];
    let mut leaks = Vec::new();
    for condition in [Clean, Noise(10.0), Noise(0.0), Telephone] {
        for seconds in [1, 3, 10, 24] {
            let clips = strangers.recut(seconds, 8).under(condition, root)?;
            for (enrolled_seconds, gallery) in &galleries {
                let answers = clips.identify(gallery)?;
                leaks.push(Leak {
                    enrolled_seconds: *enrolled_seconds,
                    condition,
                    seconds,
                    named: SIZES.map(|size| answers.strangers_named(size)),
                });
            }
        }
    }
    Ok(leaks)
}

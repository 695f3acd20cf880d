//! The measurements of `docs/accuracy.md`, which the example prints and the tests hold.

mod answers;
mod clips;

use std::{fs, path::Path};

use sonoid::{Audio, Error, Gallery, Progress, Result};

pub(crate) use self::{
    answers::{Answers, Decisions},
    clips::{Clips, Condition},
};
use self::{
    answers::{equal_error_rate, percent},
    clips::{RATE, SECOND, sounds},
};

/// The clips to enrol and to test with.
pub(crate) struct Set {
    pub(crate) name: String,
    pub(crate) enrollment: Clips,
    pub(crate) test: Clips,
}

pub(crate) struct Study {
    pub(crate) empty: Gallery,
    pub(crate) people: Vec<Set>,
    /// Tested on the enrolment's chapters, and on others.
    pub(crate) audiobooks: [Set; 2],
    pub(crate) strangers: Clips,
    pub(crate) noises: Vec<Vec<f32>>,
    pub(crate) music: Vec<Vec<f32>>,
    rooms: Vec<Vec<f32>>,
}

/// What a sound that is no voice does.
#[derive(Debug)]
pub(crate) struct SoundRates {
    pub(crate) taken_for_speech: f64,
    /// With 3 s of it before one speaker's enrolment, and before strangers.
    pub(crate) strangers_after_it: f64,
    /// With 15 s of it before each of ten speakers.
    pub(crate) named_after_it: f64,
}

impl Study {
    pub(crate) fn open(empty: Gallery, corpus: &Path, field: &Path) -> Result<Self> {
        let set = |name: &str, root: &Path, test: &str| -> Result<Set> {
            Ok(Set {
                name: name.into(),
                enrollment: Clips::open(&root.join("enroll"))?,
                test: Clips::open(&root.join(test))?,
            })
        };
        let folders = fs::read_dir(field.join("people")).and_then(Iterator::collect);
        let mut folders: Vec<fs::DirEntry> = folders.map_err(|it| Error::Custom(it.into()))?;
        folders.sort_by_key(fs::DirEntry::path);
        let people = folders.iter();
        let people = people.map(|it| set(&it.file_name().to_string_lossy(), &it.path(), "test"));
        Ok(Self {
            empty,
            people: people.collect::<Result<_>>()?,
            audiobooks: [
                set("audiobooks, same chapter", corpus, "test-same")?,
                set("audiobooks, other chapters", corpus, "test-cross")?,
            ],
            strangers: Clips::open(&corpus.join("strangers"))?,
            noises: sounds(&corpus.join("noise"))?,
            music: sounds(&field.join("music"))?,
            rooms: sounds(&field.join("rooms"))?,
        })
    }

    pub(crate) fn answers(&self, set: &Set) -> Result<Answers> {
        Answers::new(&set.enrollment.enroll_in(&self.empty)?, &set.test)
    }

    /// Twenty-four readers, enrolled and tested in one and the same setting.
    pub(crate) fn settings(&self) -> Result<Vec<(&'static str, Decisions)>> {
        let Set {
            enrollment, test, ..
        } = &self.audiobooks[0];
        let enrollment = enrollment
            .of_speakers(|place| place < 24, usize::MAX)
            .recut(60.0, 1);
        let test = test.of_speakers(|place| place < 24, 5);
        let settings = [
            ("intercom", Condition::Intercom),
            ("clipped", Condition::Clipped),
            (
                "room and noise",
                Condition::Room(&self.rooms[0], &self.noises[0]),
            ),
            ("music under", Condition::Noise(&self.music[..1], 10.0)),
        ];
        let measure = |(name, setting)| {
            let gallery = enrollment.under(setting)?.enroll_in(&self.empty)?;
            Ok((
                name,
                Answers::new(&gallery, &test.under(setting)?)?.decisions(),
            ))
        };
        settings.into_iter().map(measure).collect()
    }

    pub(crate) fn sound_rates(&self, sounds: &[Vec<f32>]) -> Result<SoundRates> {
        let Set {
            enrollment, test, ..
        } = &self.audiobooks[0];
        let enrollment = enrollment
            .of_speakers(|place| place < 10, usize::MAX)
            .recut(60.0, 1);
        let (ten, test) = (
            enrollment.enroll_in(&self.empty)?,
            test.of_speakers(|place| place < 10, 5),
        );
        let (mut speech, mut fooled, mut named) = (0.0, 0.0, 0.0);
        for (host, sound) in sounds.iter().enumerate() {
            let (jingle, wait) = (&sound[..3 * SECOND], &sound[..15 * SECOND]);
            speech += f64::from(ten.identify(&Audio::new(wait, RATE)?)?.speech_seconds()) / 0.15;
            let after_jingle = Condition::After(jingle, 0.0);
            let alone = enrollment
                .of_speakers(|place| place == host, 1)
                .under(after_jingle)?;
            fooled += Answers::new(&alone.enroll_in(&self.empty)?, &test.under(after_jingle)?)?
                .strangers_named(1);
            named += Answers::new(&ten, &test.under(Condition::After(wait, 10.0))?)?.named(10);
        }
        let count = sounds.len() as f64;
        Ok(SoundRates {
            taken_for_speech: speech / count,
            strangers_after_it: fooled / count,
            named_after_it: named / count,
        })
    }

    /// The most of the strangers' clips that get a name among 1, 5 and 50 readers, over clips of 1
    /// to 24 s and enrolments of 5 and 30 s.
    pub(crate) fn most_strangers_named(
        &self,
        conditions: &[Condition<'_>],
    ) -> Result<Vec<[f64; 3]>> {
        let enrollment = &self.audiobooks[0].enrollment;
        let galleries = [
            enrollment.recut(5.0, 1).enroll_in(&self.empty)?,
            enrollment.enroll_in(&self.empty)?,
        ];
        let measure = |&condition| {
            let mut most = [0.0_f64; 3];
            for seconds in [1.0, 3.0, 10.0, 24.0] {
                let clips = self.strangers.recut(seconds, 8).under(condition)?;
                for gallery in &galleries {
                    let answers = Answers::new(gallery, &clips)?;
                    for (most, size) in most.iter_mut().zip([1, 5, 50]) {
                        *most = most.max(answers.strangers_named(size));
                    }
                }
            }
            Ok(most)
        };
        conditions.iter().map(measure).collect()
    }

    /// The equal error rate of the cosine of a test clip's embedding and the mean of a speaker's.
    pub(crate) fn embedding_error(&self, set: &Set) -> Result<f64> {
        let embed = |clips: &Clips| {
            clips.map(|audio| match self.empty.embed(&audio) {
                Err(Error::TooLittleSpeech { .. }) => Ok(None),
                embedding => embedding.map(Some),
            })
        };
        let (enrolled, tests) = (embed(&set.enrollment)?, embed(&set.test)?);
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let mut trials = Vec::new();
        for own in enrolled.chunk_by(|a, b| a.0 == b.0) {
            let vectors: Vec<_> = own.iter().flat_map(|(_, vector)| vector).collect();
            let against = |test: &[f32]| vectors.iter().map(|own| dot(own, test)).sum::<f32>();
            let length = vectors.iter().map(|own| against(own)).sum::<f32>().sqrt();
            for (speaker, test) in &tests {
                trials.extend(
                    test.iter()
                        .map(|it| (*speaker == own[0].0, against(it) / length)),
                );
            }
        }
        equal_error_rate(trials)
    }

    /// The shares of pairs of the same and of different people that `compare` accepts, of each
    /// speaker's first enrolment clip and everybody's first three test clips.
    pub(crate) fn pairs_accepted(&self, set: &Set) -> Result<[f64; 2]> {
        let mut clips = set.enrollment.of_speakers(|_| true, 1).map(Ok)?;
        let firsts = clips.len();
        clips.extend(set.test.of_speakers(|_| true, 3).map(Ok)?);
        let (names, recordings): (Vec<_>, Vec<_>) = clips.into_iter().unzip();
        let pairs = (firsts..names.len()).flat_map(|test| (0..firsts).map(move |it| [it, test]));
        let pairs: Vec<_> = pairs.collect();
        let results = (self.empty).compare_pairs(&recordings, &pairs, 0.01, Progress::SILENT)?;
        Ok([true, false].map(|is_same| {
            let all = pairs.iter().zip(&results);
            let chosen = all.filter(|([a, b], _)| (names[*a] == names[*b]) == is_same);
            percent(chosen.map(|(_, result)| result.is_accepted()))
        }))
    }
}

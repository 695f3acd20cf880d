//! Enrolment: from recordings to voiceprints, and to warnings about whom they hold.

mod checks;
mod excerpt;
mod intake;

use std::{collections::BTreeMap, slice, sync::Arc};

use sonoid_core::{MIN_SPEECH_SECONDS, check_count, parallel};

use self::{checks::Checks, intake::Intake};
use super::{Gallery, Speaker, register::Member, scorer::Utterance};
use crate::{Audio, Corpus, Error, Progress, Recognizer, Result, Warning};

/// The speakers whose probes are held at once.
const BATCH: usize = 64;

/// One speaker's enrolment, before the gallery takes it.
struct Enrolled<R: Recognizer> {
    member: Member<R::Voiceprint>,
    /// A sample of the new speech, and the direction of its embeddings.
    sample: Utterance<R::Probe>,
    embedding: Vec<i8>,
    warnings: Vec<Warning>,
}

impl<R: Recognizer> Gallery<R> {
    /// Enrols a speaker from a recording of them alone, or adds it to what a known name has. Audio
    /// that the speaker was enrolled from before counts once.
    ///
    /// An [open-set](Self::is_open_set) gallery also tells, in the speaker's
    /// [warnings](Speaker::warnings), if the voice is like another speaker's or unlike this one's.
    /// The audio is enrolled all the same. To ask first, enrol into a clone, which is cheap.
    ///
    /// Names are compared, and new ones kept, in Unicode's form NFC and without white space at
    /// their ends.
    ///
    /// # Errors
    ///
    /// If the recording cannot be read or holds no speech, if the name is blank, over 1,024 bytes
    /// or holds a control character, or if the gallery is full.
    pub fn enroll(&mut self, name: &str, audio: &Audio) -> Result<Speaker> {
        let speaker = [(name, slice::from_ref(audio))];
        Ok(self.enroll_each(speaker, Progress::SILENT)?.remove(0))
    }

    /// Enrols every speaker of a corpus, on all cores: all of them, or none.
    ///
    /// Besides those of [`enroll`](Self::enroll), the warnings name each recording that was passed
    /// over for lack of speech. If the gallery is open-set and has an [embedding](Self::embed), they
    /// also name each that sounds like another person than its speaker's others.
    ///
    /// # Errors
    ///
    /// As [`enroll`](Self::enroll), if a speaker has no speech at all, or if `progress` cancels.
    pub fn enroll_all(&mut self, corpus: &Corpus, progress: Progress<'_>) -> Result<Vec<Speaker>> {
        self.enroll_each(corpus.speakers(), progress)
    }

    fn enroll_each<'a>(
        &mut self,
        speakers: impl IntoIterator<Item = (&'a str, &'a [Audio])>,
        progress: Progress<'_>,
    ) -> Result<Vec<Speaker>> {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (name, recordings) in speakers {
            let name = self.voiceprints.spelling(name);
            by_name.entry(name).or_default().extend(recordings);
        }
        self.admit(by_name.keys())?;
        let speakers = Vec::from_iter(by_name);
        let stage = progress.stage("enrolling", speakers.len())?;
        let checks = Checks::new(self)?;

        let (mut members, mut warnings, mut speechless) = (Vec::new(), Vec::new(), Vec::new());
        for batch in speakers.chunks(BATCH) {
            let outcomes = parallel::try_map(batch, |(name, recordings)| {
                let enrolled = self.enrolled(name, recordings, checks.as_ref())?;
                stage.advance()?;
                Ok(enrolled)
            })?;
            let mut ready = Vec::new();
            for ((name, recordings), outcome) in batch.iter().zip(outcomes) {
                match outcome {
                    Ok(enrolled) => {
                        let member = enrolled.member.clone();
                        ready.push((members.len(), enrolled));
                        members.push((Arc::clone(name), member));
                    }
                    Err(seconds) => speechless.push((recordings, seconds)),
                }
            }
            // Each is compared with those before it, as if they were enrolled one by one.
            warnings.extend(parallel::try_map(&ready, |(place, enrolled)| {
                let mut warnings = enrolled.warnings.clone();
                if let Some(checks) = &checks {
                    let (name, before) = (&members[*place].0, &members[..*place]);
                    warnings.extend(checks.against_speakers(name, enrolled, before)?);
                }
                Ok(warnings)
            })?);
        }
        if !speechless.is_empty() {
            let recordings = speechless.iter().flat_map(|(recordings, _)| *recordings);
            return Err(Error::TooLittleSpeech {
                recording: Vec::from_iter(recordings.map(|audio| audio.name())).join(", "),
                found_seconds: speechless.iter().map(|it| it.1).fold(0.0, f32::max),
                needed_seconds: MIN_SPEECH_SECONDS,
            });
        }
        let put = |((name, member), warnings)| Speaker {
            warnings,
            ..self.put(name, member)
        };
        Ok(members.into_iter().zip(warnings).map(put).collect())
    }

    /// The inner error is the most speech in any of the recordings, if that is too little.
    fn enrolled(
        &self,
        name: &str,
        recordings: &[&Audio],
        checks: Option<&Checks<'_, R>>,
    ) -> Result<Result<Enrolled<R>, f32>> {
        check_count("recordings", recordings.len(), 1)?;
        let earlier = self.voiceprints.exact(name);
        let mut summary = earlier.map_or_else(Default::default, |it| (*it.summary).clone());
        let mut intake = Intake::new(self, name, recordings, &mut summary.pieces, checks);
        let voiceprint = match (intake.next().transpose()?, earlier) {
            (Some(first), _) => {
                let earlier = earlier.map(|member| &*member.voiceprint);
                let pieces = [Ok(first)].into_iter().chain(&mut intake);
                let pieces = &mut pieces
                    .inspect(|piece| piece.iter().for_each(|it| summary.acoustics.add(it)));
                Arc::new(self.recognizer.enroll_pieces(earlier, pieces)?)
            }
            (None, Some(earlier)) if intake.most_speech_seconds >= MIN_SPEECH_SECONDS => {
                Arc::clone(&earlier.voiceprint)
            }
            (None, _) => return Ok(Err(intake.most_speech_seconds)),
        };
        let (sample, embedding, warnings) = intake.finish();
        let seconds = |voiceprint| self.recognizer.speech_seconds(voiceprint);
        let before = earlier.map_or(0.0, |member| seconds(&member.voiceprint));
        summary.embedding = excerpt::blend(
            &summary.embedding,
            &embedding,
            before / seconds(&voiceprint),
        );
        Ok(Ok(Enrolled {
            member: Member {
                voiceprint,
                summary: Arc::new(summary),
            },
            sample,
            embedding,
            warnings,
        }))
    }
}

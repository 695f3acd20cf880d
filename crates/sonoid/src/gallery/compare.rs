//! Whether two recordings are of the same voice.

use std::{
    collections::{BTreeMap, BTreeSet},
    slice,
};

use sonoid_core::{check_range, parallel};

use super::{
    Gallery, IdentifyOptions, Verification,
    scorer::{Scorer, Utterance},
    threshold::OperatingPoint,
};
use crate::{Audio, Error, Progress, Recognizer, Result, Warning};

/// The pairs that threads share out at a time.
const BATCH: usize = 256;
/// Bounds the memory for a list of pairs.
const MAX_HELD: usize = 20_000;

/// A recording, read once, as both sides of a claim.
struct Side<R: Recognizer> {
    /// `None` if it has too little speech.
    voiceprint: Option<R::Voiceprint>,
    utterance: Utterance<R::Probe>,
    warnings: Vec<Warning>,
}

impl<R: Recognizer> Gallery<R> {
    /// Tells whether two recordings, of one person each, are of the same voice. Nobody need be
    /// enrolled, and the order of the two changes no bit of the answer.
    ///
    /// Each is enrolled and the other is [verified](Self::verify) against it. The score and the
    /// threshold are the means of the two claims', and the speech is that of the shorter. Without
    /// speech in both there is no score.
    ///
    /// ```
    /// # #[cfg(all(feature = "files", feature = "pretrained"))] {
    /// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples")).unwrap();
    /// use sonoid::{Audio, Gallery};
    ///
    /// let (first, second) = (Audio::open("enroll/john/1.flac")?, Audio::open("test/john.flac")?);
    /// assert!(Gallery::pretrained()?.compare(&first, &second)?.is_accepted());
    /// # }
    /// # Ok::<(), sonoid::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a recording cannot be read, or the gallery is not [open-set](Self::is_open_set).
    pub fn compare(&self, first: &Audio, second: &Audio) -> Result<Verification> {
        self.compare_with(first, second, IdentifyOptions::default())
    }

    /// [`compare`](Self::compare) with another false-accept rate, which is the share of pairs of
    /// different people that may be accepted.
    ///
    /// # Errors
    ///
    /// As [`compare`](Self::compare), if the rate is out of range, or if there is a score rule.
    pub fn compare_with(
        &self,
        first: &Audio,
        second: &Audio,
        options: impl Into<IdentifyOptions>,
    ) -> Result<Verification> {
        let point = self.operating_point(&options.into())?;
        let sides = parallel::try_map(&[first, second], |audio| self.side(audio))?;
        self.compare_sides(&point, &sides[0], &sides[1])
    }

    /// [`compare_with`](Self::compare_with) for a trial list, on all cores. A pair is two indices
    /// into `recordings`, and [`Detection::of_trials`](crate::evaluation::Detection::of_trials)
    /// measures the answers.
    ///
    /// Each recording is read once. What is learnt of it is held from its first pair to its last,
    /// which takes about 0.4 MB with the default recipe.
    ///
    /// # Errors
    ///
    /// As [`compare_with`](Self::compare_with), if an index is out of range, over 20,000 recordings
    /// would be held at once, or `progress` cancels.
    pub fn compare_pairs(
        &self,
        recordings: &[Audio],
        pairs: &[[usize; 2]],
        options: impl Into<IdentifyOptions>,
        progress: Progress<'_>,
    ) -> Result<Vec<Verification>> {
        let point = self.operating_point(&options.into())?;
        let last_batches = last_batches(recordings.len(), pairs)?;
        let stage = progress.stage("comparing", pairs.len())?;
        let (mut held, mut results) = (BTreeMap::new(), Vec::with_capacity(pairs.len()));
        for (index, batch) in pairs.chunks(BATCH).enumerate() {
            let new = batch.iter().flatten().filter(|it| !held.contains_key(*it));
            let new = Vec::from_iter(BTreeSet::from_iter(new.copied()));
            let sides = parallel::try_map(&new, |&new| self.side(&recordings[new]))?;
            held.extend(new.into_iter().zip(sides));
            results.extend(parallel::try_map(batch, |[first, second]| {
                stage.advance()?;
                self.compare_sides(&point, &held[first], &held[second])
            })?);
            held.retain(|&recording, _| last_batches[recording] > index);
        }
        Ok(results)
    }

    fn side(&self, audio: &Audio) -> Result<Side<R>> {
        let (recognizer, mut utterance) = (&*self.recognizer, Utterance::default());
        let pieces = recognizer
            .segmenter()
            .read_enrollment(slice::from_ref(audio))?;
        let mut pieces = pieces.map(|piece| {
            let piece = piece?;
            utterance.add(recognizer, &piece)?;
            Ok(piece)
        });
        let voiceprint = match recognizer.enroll_pieces(None, &mut pieces) {
            Err(Error::TooLittleSpeech { .. }) => None,
            voiceprint => Some(voiceprint?),
        };
        Ok(Side {
            voiceprint,
            utterance,
            warnings: Warning::of_audio(audio).collect(),
        })
    }

    fn compare_sides(
        &self,
        point: &OperatingPoint,
        a: &Side<R>,
        b: &Side<R>,
    ) -> Result<Verification> {
        let claim = |enrolled: &Side<R>, test: &Side<R>| -> Result<Verification> {
            let claimed = enrolled
                .voiceprint
                .iter()
                .map(|it| (it, enrolled.utterance.acoustics));
            let scorer = Scorer::new(&self.recognizer, claimed)?;
            Ok(self.verification(point, &scorer.evidence(&test.utterance)?))
        };
        let (one, other) = (claim(a, b)?, claim(b, a)?);
        Ok(Verification {
            score: one.score.zip(other.score).map(|(a, b)| a.midpoint(b)),
            threshold: one.threshold.midpoint(other.threshold),
            speech_seconds: one.speech_seconds.min(other.speech_seconds),
            warnings: [&a.warnings[..], &other.warnings, &b.warnings, &one.warnings].concat(),
        })
    }
}

/// The last batch that needs each recording.
fn last_batches(recordings: usize, pairs: &[[usize; 2]]) -> Result<Vec<usize>> {
    let mut last = vec![0; recordings];
    for (index, batch) in pairs.chunks(BATCH).enumerate() {
        for &recording in batch.iter().flatten() {
            let allowed = || format!("below the number of recordings, {recordings}");
            let place = last.get_mut(recording);
            *place.ok_or_else(|| Error::setting("an index in a pair", recording, allowed()))? =
                index;
        }
    }
    let mut held = BTreeSet::new();
    for (index, batch) in pairs.chunks(BATCH).enumerate() {
        held.extend(batch.iter().flatten().copied());
        let what = "the number of recordings that the list needs in memory at once";
        check_range(what, held.len(), 0..=MAX_HELD)?;
        held.retain(|&recording| last[recording] > index);
    }
    Ok(last)
}

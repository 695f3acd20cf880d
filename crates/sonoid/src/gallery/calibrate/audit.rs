//! Finding what in a corpus would mislead a calibration: enrolled clips, and wrong names.

use sonoid_core::{Reservoir, parallel};

use crate::{
    Audio, Corpus, Gallery, Progress, Recognizer, Result, Warning,
    gallery::{scorer::Scorer, summary},
};

const MAX_VOICES: usize = 200;
/// The pieces of a voice that are scored.
const SCORED_PIECES: usize = 12;
/// A voice is somebody else's if their score leads by this share of a usual speaker's lead over
/// others. On nine corpora no right name trailed by over 0.06, and 93% of swaps or more were caught.
const WRONG_NAME_LEAD: f32 = 0.4;
/// The same for a stranger. It is high, because strangers who are merely alike are what a
/// calibration must learn from. It catches 7 in 10 second names, and one that is missed only
/// raises the threshold.
const KNOWN_STRANGER_LEAD: f32 = 0.85;
/// Among fewer, a stranger of one speaker's sex leads the rest by as much as that speaker does.
const MIN_SPEAKERS_FOR_STRANGERS: usize = 5;

/// A name in a corpus, and those of its recordings that may be used.
pub(super) struct Voice<'a> {
    pub(super) name: &'a str,
    pub(super) recordings: Vec<&'a Audio>,
}

/// How the speaker who matches a voice best compares with the others.
struct Match {
    speaker: usize,
    /// Over the median speaker, and over the speaker whose name the voice has, if they are enrolled.
    lead: f32,
    lead_over_own: Option<f32>,
}

impl<R: Recognizer> Gallery<R> {
    /// The voices that are fit to calibrate on. `warnings` gets what is amiss.
    pub(super) fn audit<'a>(
        &self,
        corpus: &'a Corpus,
        warnings: &mut Vec<Warning>,
        progress: Progress<'_>,
    ) -> Result<Vec<Voice<'a>>> {
        let mut voices = Reservoir::new(MAX_VOICES);
        voices.extend(corpus.speakers());
        let voices = voices.into_vec();
        let (scorer, speakers) = self.scorer()?;
        let stage = progress.stage("checking names", voices.len())?;
        let heard = parallel::try_map(&voices, |&(name, recordings)| {
            let own = self.voiceprints.find(name).map(|(name, _)| &**name);
            let own = speakers.iter().position(|it| Some(it.name()) == own);
            let (voice, scores, enrolled) = self.hear(name, recordings, scorer)?;
            stage.advance()?;
            Ok((voice, best_match(&scores, own), enrolled))
        })?;

        let matches = heard.iter().filter_map(|(_, best, _)| best.as_ref());
        let enrolled = matches.filter(|best| best.lead_over_own.is_some());
        let usual_lead = median(enrolled.map(|best| best.lead).collect()).filter(|&it| it > 0.0);
        let doubts_strangers = speakers.len() >= MIN_SPEAKERS_FOR_STRANGERS;
        let is_another = |best: &Match| {
            usual_lead.is_some_and(|usual| match best.lead_over_own {
                Some(lead) => lead > WRONG_NAME_LEAD * usual,
                None => doubts_strangers && best.lead > KNOWN_STRANGER_LEAD * usual,
            })
        };
        let mut kept = Vec::new();
        for (voice, best, enrolled) in heard {
            warnings.extend(enrolled);
            let other = best.filter(is_another);
            // A model that was never calibrated may be weak, and leaving out its errors would
            // let strangers in.
            let is_left_out = other.is_some() && self.is_open_set();
            warnings.extend(other.map(|best| Warning::Mislabelled {
                speaker: voice.name.into(),
                other: speakers[best.speaker].name().into(),
                is_left_out,
            }));
            if !is_left_out && !voice.recordings.is_empty() {
                kept.push(voice);
            }
        }
        Ok(kept)
    }

    /// A voice without its enrolled recordings, its mean scores against every speaker, and a
    /// warning for each such recording.
    fn hear<'a>(
        &self,
        name: &'a str,
        all: &'a [Audio],
        scorer: &Scorer<R>,
    ) -> Result<(Voice<'a>, Vec<f32>, Vec<Warning>)> {
        let known = self.voiceprints.find(name).map(|(_, it)| &it.summary);
        let (mut recordings, mut warnings) = (Vec::new(), Vec::new());
        let mut sample = Reservoir::new(SCORED_PIECES);
        for audio in all {
            let mut is_enrolled = false;
            for piece in self.recognizer.segmenter().read(audio)? {
                let piece = piece?;
                is_enrolled = known.is_some_and(|it| it.pieces.contains(&summary::hash(&piece)));
                if is_enrolled {
                    break;
                }
                sample.offer(piece);
            }
            match is_enrolled {
                true => warnings.push(Warning::Enrolled {
                    recording: audio.name().into(),
                }),
                false => recordings.push(audio),
            }
        }

        let (mut means, mut count) = (Vec::new(), 0.0);
        for piece in sample.into_vec() {
            let scores = scorer.score([Ok(piece)])?.scores;
            count += f32::from(!scores.is_empty());
            means.resize(means.len().max(scores.len()), 0.0);
            for (mean, raw) in means.iter_mut().zip(scores) {
                *mean += (raw.score - *mean) / count;
            }
        }
        Ok((Voice { name, recordings }, means, warnings))
    }
}

fn best_match(scores: &[f32], own: Option<usize>) -> Option<Match> {
    let (speaker, best) = scores
        .iter()
        .enumerate()
        .max_by(|a, b| a.1.total_cmp(b.1))?;
    Some(Match {
        speaker,
        lead: best - median(scores.to_vec())?,
        lead_over_own: own.map(|own| best - scores[own]),
    })
}

/// The lower one, of an even number.
fn median(mut values: Vec<f32>) -> Option<f32> {
    values.sort_by(f32::total_cmp);
    values.get(values.len().checked_sub(1)? / 2).copied()
}

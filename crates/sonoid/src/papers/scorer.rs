//! Scoring a recording as it arrives.

use super::front_end::Analysis;
use super::speech::{Speech, Stretches};
use super::{FrontEnd, Roster};
use crate::{Comparison, Error, Evidence, Result, ScoreRule, Scorer, Tally, error::check_range};

/// The scorer of both recognisers.
pub(super) struct StretchScorer<'a> {
    stages: Stages<'a>,
    stretches: Stretches<'a>,
    heard: Heard,
}

#[derive(Clone, Copy)]
struct Stages<'a> {
    front_end: &'a dyn FrontEnd,
    analysis: &'a Analysis,
    roster: &'a Roster,
}

/// Sums over the stretches that have been scored.
struct Heard {
    tally: Box<dyn Tally>,
    frames: u64,
    seconds: f64,
    snr_db_seconds: f64,
}

impl<'a> StretchScorer<'a> {
    pub(super) fn start(
        front_end: &'a dyn FrontEnd,
        analysis: &'a Analysis,
        roster: &'a Roster,
        rule: &dyn ScoreRule,
    ) -> Result<Box<dyn Scorer + 'a>> {
        Ok(Box::new(Self {
            stages: Stages {
                front_end,
                analysis,
                roster,
            },
            stretches: analysis.finder.stretches()?,
            heard: Heard {
                tally: roster.tally(rule)?,
                frames: 0,
                seconds: 0.0,
                snr_db_seconds: 0.0,
            },
        }))
    }
}

impl Heard {
    fn add(&mut self, stages: Stages<'_>, speech: &Speech) -> Result<()> {
        let features = stages
            .analysis
            .features(stages.front_end, &speech.samples)?;
        stages.roster.score_into(self.tally.as_mut(), &features)?;
        self.frames += features[0].nrows() as u64;
        self.seconds += speech.duration.as_secs_f64();
        self.snr_db_seconds += speech.duration.as_secs_f64() * f64::from(speech.snr_db);
        Ok(())
    }
}

impl Scorer for StretchScorer<'_> {
    fn push(&mut self, samples: &[f32]) -> Result<()> {
        self.stretches
            .push(samples, |speech| self.heard.add(self.stages, &speech))
    }

    fn evidence(&self) -> Result<Evidence> {
        let mut heard = Heard {
            tally: self.heard.tally.fork(),
            ..self.heard
        };
        if let Some(speech) = self.stretches.tail()? {
            heard.add(self.stages, &speech)?;
        }
        if heard.frames == 0 {
            return Ok(Evidence::default());
        }
        let (totals, speakers) = (heard.tally.totals()?, self.stages.roster.speakers);
        check_range(
            "the number of a rule's totals",
            totals.len(),
            speakers..=speakers,
        )?;
        let compare = |&total: &f64| match (total / heard.frames as f64) as f32 {
            score if score.is_finite() => Ok(Comparison {
                score,
                bandwidth: 1.0,
            }),
            score => Err(Error::setting("a rule's score", score, "finite")),
        };
        Ok(Evidence {
            comparisons: totals.iter().map(compare).collect::<Result<_>>()?,
            speech_seconds: heard.seconds as f32,
            snr_db: (heard.snr_db_seconds / heard.seconds) as f32,
        })
    }
}

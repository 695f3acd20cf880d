//! The test side of both recognisers.

use ndarray::Array2;
use sonoid_core::{Comparison, Error, Result, check_range};

use crate::{Roster, Tally};

/// What either recogniser keeps of a recording under test: its frames, or once they are
/// [settled](sonoid_core::Recognizer::settle), their tally against one roster.
#[derive(Clone, Default)]
pub struct Probe {
    /// The features of each band, for each piece that is not settled.
    pieces: Vec<Vec<Array2<f32>>>,
    settled: Option<Settled>,
}

struct Settled {
    roster: Roster,
    tally: Box<dyn Tally>,
    frames: u64,
}

impl Probe {
    pub(crate) fn add(&mut self, features: Vec<Array2<f32>>) {
        self.pieces.push(features);
    }

    pub(crate) fn settle(&mut self, roster: &Roster) -> Result<()> {
        self.settled = self.tally(roster)?;
        self.pieces.clear();
        Ok(())
    }

    /// Each speaker's mean score over the frames.
    pub(crate) fn compare(&self, roster: &Roster) -> Result<Vec<Comparison>> {
        let Some(Settled { tally, frames, .. }) = self.tally(roster)?.filter(|it| it.frames > 0)
        else {
            return Ok(Vec::new());
        };
        let (totals, speakers) = (tally.totals()?, roster.speakers);
        check_range(
            "the number of a rule's totals",
            totals.len(),
            speakers..=speakers,
        )?;
        let compare = |&total: &f64| match (total / frames as f64) as f32 {
            score if score.is_finite() => Ok(Comparison {
                score,
                bandwidth: 1.0,
            }),
            score => Err(Error::setting("a rule's score", score, "finite")),
        };
        totals.iter().map(compare).collect()
    }

    /// All frames that can still be scored against `roster`, unless it is empty.
    fn tally(&self, roster: &Roster) -> Result<Option<Settled>> {
        if roster.speakers == 0 {
            return Ok(None);
        }
        let mut all = match &self.settled {
            Some(settled) if settled.roster.is(roster) => settled.clone(),
            _ => Settled {
                roster: roster.clone(),
                tally: roster.tally(&*roster.rule)?,
                frames: 0,
            },
        };
        for features in &self.pieces {
            roster.score_into(all.tally.as_mut(), features)?;
            all.frames += features[0].nrows() as u64;
        }
        Ok(Some(all))
    }
}

impl Clone for Settled {
    fn clone(&self) -> Self {
        Self {
            roster: self.roster.clone(),
            tally: self.tally.fork(),
            frames: self.frames,
        }
    }
}

impl std::fmt::Debug for Probe {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Probe").finish_non_exhaustive()
    }
}

//! Where the voice changes: the best path through the scores of overlapping windows.

use std::{collections::BTreeSet, ops::Range};

use ndarray::Array2;
use sonoid_core::parallel;
use sonoid_scoring::best_path;

use super::pauses::{Pauses, runs_of};
use crate::{Candidate, Identification, Result};

/// The frames from one window to the next.
const STEP: usize = 40;
/// The frames that a window takes in on each side of its step.
const CONTEXT: usize = 40;
/// The speakers that are remembered for a window. All others are given the last one's score.
const SHORTLIST: usize = 16;

/// For an open set, scores are log-likelihood ratios. No window counts for more than this against a
/// label, so that one odd sound cannot make a turn.
const MAX_LOSS: f32 = 12.0;
/// The score of "unknown", as a share of the score that earns a name.
const UNKNOWN_SHARE: f32 = 0.3;
/// Closed-set scores have no unit, so each window's are scaled to give its best speaker this lead.
const CLOSED_SET_LEAD: f32 = 3.0;
const SWITCH_COST: f64 = 6.0;

/// The head of one window's ranking.
struct Window {
    shortlist: Vec<Candidate>,
    threshold: Option<f32>,
}

/// Cuts the speech of a block into runs of frames that have one voice each.
pub(super) fn runs(
    pauses: &Pauses,
    identify: impl Fn(&Range<usize>) -> Result<Identification> + Sync,
) -> Result<Vec<Range<usize>>> {
    let stretches: Vec<_> = pauses.stretches().collect();
    let windows = parallel::try_map(&stretches, |stretch| {
        let starts: Vec<_> = stretch.clone().step_by(STEP).collect();
        parallel::try_map(&starts, |&start| {
            let first = start.saturating_sub(CONTEXT).max(stretch.start);
            let result = identify(&(first..stretch.end.min(start + STEP + CONTEXT)))?;
            Ok(Window {
                shortlist: result.ranking().iter().take(SHORTLIST).cloned().collect(),
                threshold: result.threshold(),
            })
        })
    })?;

    let mut runs = Vec::new();
    for (stretch, windows) in stretches.into_iter().zip(&windows) {
        let path = best_path(table(windows).view(), SWITCH_COST)?;
        let frame = |index| stretch.end.min(stretch.start + index * STEP);
        let mut start = stretch.start;
        for (steps, _) in runs_of(&path).skip(1) {
            let gap = pauses.gap_near(frame(steps.start), start..frame(steps.end));
            runs.push(start..gap.start);
            start = gap.end;
        }
        runs.push(start..stretch.end);
    }
    Ok(runs)
}

/// What each label loses to a window's best, windows by labels. Label 0 is "unknown", and the
/// others are those who are first in some window, so the table is small for any gallery.
fn table(windows: &[Window]) -> Array2<f32> {
    let firsts = windows.iter().filter_map(|window| window.shortlist.first());
    let speakers: BTreeSet<_> = firsts.map(Candidate::speaker).collect();
    let mut table = Array2::zeros((windows.len(), 1 + speakers.len()));
    for (mut row, window) in table.outer_iter_mut().zip(windows) {
        // A window without speech favours nobody.
        let Some(last) = window.shortlist.last() else {
            continue;
        };
        let first = window.shortlist[0].score();
        let lead = first - window.shortlist.get(1).unwrap_or(last).score();
        let (unknown, gain) = match window.threshold {
            Some(threshold) => (UNKNOWN_SHARE * threshold, 1.0),
            None => (f32::NEG_INFINITY, (CLOSED_SET_LEAD / lead).min(f32::MAX)),
        };
        let score = |&speaker: &&str| {
            let listed = window.shortlist.iter().find(|c| c.speaker() == speaker);
            listed.unwrap_or(last).score()
        };
        let best = first.max(unknown);
        let scores = [unknown].into_iter().chain(speakers.iter().map(score));
        for (cell, score) in row.iter_mut().zip(scores) {
            *cell = (gain * (score - best)).max(-MAX_LOSS);
        }
    }
    table
}

//! How well scores tell a clip's own speaker from others.

use std::ops::Range;

use anyhow::Result;
use plotters::{prelude::*, style::text_anchor::HPos};
use sonoid::{
    evaluation::{Detection, Evaluation},
    scoring::metrics::probit,
};

use super::canvas::{Axis, INK, LEGEND_WIDTH, anchored, chart, colour, legend, picture};
use crate::text::{condition, percent};

const DET_TICKS: [f64; 10] = [0.01, 0.1, 1.0, 2.0, 5.0, 10.0, 20.0, 40.0, 60.0, 80.0];
const DET_RATES: Range<f64> = 0.000_05..0.9;
const BINS: usize = 60;

fn detections(results: &[Evaluation]) -> Vec<(&Evaluation, &Detection)> {
    let pairs = results
        .iter()
        .map(|result| Some((result, result.detection.as_ref()?)));
    pairs.flatten().collect()
}

/// The DET curve of each condition, with a dot at its equal error rate.
pub(crate) fn det(results: &[Evaluation]) -> Result<String> {
    let detections = detections(results);
    let axis = |title| {
        let ticks = DET_TICKS.map(|percent| (probit(percent / 100.0), percent.to_string()));
        Axis::new(title, probit(DET_RATES.start)..probit(DET_RATES.end), ticks)
    };
    let height = (70 + 22 * detections.len() as u32).max(580);
    picture(
        "Detection error trade-off",
        (580 + LEGEND_WIDTH, height),
        |area| {
            let entries = detections
                .iter()
                .enumerate()
                .map(|(index, (result, detection))| {
                    let (name, rate) = (
                        condition(result.snr_db),
                        percent(detection.equal_error_rate),
                    );
                    (format!("{name}: EER {rate}"), colour(index))
                });
            let area = legend(area, entries)?;
            let mut chart = chart(&area, axis("False accepts (%)"), axis("Misses (%)"))?;
            let place = |false_accept: f64, miss: f64| {
                let is_inside = DET_RATES.contains(&false_accept) && DET_RATES.contains(&miss);
                is_inside.then(|| (probit(false_accept), probit(miss)))
            };
            let mut is_empty = true;
            for (index, (_, detection)) in detections.iter().enumerate() {
                let points = detection.det_points.iter();
                let line: Vec<_> = points
                    .filter_map(|p| place(p.false_accept, p.miss))
                    .collect();
                let even = place(detection.equal_error_rate, detection.equal_error_rate);
                is_empty &= line.is_empty() && even.is_none();
                chart.draw_series([PathElement::new(line, colour(index).stroke_width(2))])?;
                chart.draw_series(even.map(|at| Circle::new(at, 4, colour(index).filled())))?;
            }
            let note = "No curve lies within these axes";
            let note = Text::new(note, (-1.3, -1.45), anchored(18, HPos::Center));
            chart.draw_series(is_empty.then_some(note))?;
            Ok(())
        },
    )
}

/// Histograms of both kinds of trial, a panel for each condition.
pub(crate) fn scores(results: &[Evaluation]) -> Result<String> {
    let detections = detections(results);
    let all = detections.iter().flat_map(|(result, detection)| {
        let scores = detection
            .target_scores
            .iter()
            .chain(&detection.non_target_scores);
        scores.chain(&result.threshold)
    });
    let range = span(all.copied());
    let is_calibrated = results.iter().all(|result| result.threshold.is_some());
    let title = match is_calibrated {
        true => "Score (log-likelihood ratio)",
        false => "Score (uncalibrated)",
    };
    let size = (820, 60 + 200 * detections.len() as u32);
    picture("Scores of target and non-target trials", size, |area| {
        let entries = [("own speaker", colour(0)), ("other speakers", colour(1))];
        let entries = entries
            .into_iter()
            .chain(is_calibrated.then_some(("threshold", INK)));
        let area = legend(area, entries.map(|(name, colour)| (name.into(), colour)))?;
        let panels = area.split_evenly((detections.len(), 1));
        for (panel, (result, detection)) in panels.iter().zip(&detections) {
            let kinds = [&detection.target_scores, &detection.non_target_scores];
            let outlines = kinds.map(|scores| outline(scores, &range));
            let top = 1.2
                * outlines
                    .iter()
                    .flatten()
                    .fold(1.0, |top, point| point.1.max(top));
            let x = Axis::round(title, range.clone(), 10);
            let mut chart = chart(panel, x, Axis::round("Trials (%)", 0.0..top, 5))?;
            for (index, outline) in outlines.into_iter().enumerate() {
                chart.draw_series([Polygon::new(outline.clone(), colour(index).mix(0.3))])?;
                chart.draw_series([PathElement::new(outline, colour(index))])?;
            }
            chart.draw_series(result.threshold.map(f64::from).map(|threshold| {
                PathElement::new([(threshold, 0.0), (threshold, top)], INK.stroke_width(2))
            }))?;
            let (name, font) = (condition(result.snr_db), anchored(18, HPos::Right));
            chart.draw_series([Text::new(name, (range.end, 0.92 * top), font)])?;
        }
        Ok(())
    })
}

/// A little more than the finite scores cover.
fn span(scores: impl Iterator<Item = f32>) -> Range<f64> {
    let finite = scores
        .filter(|score| score.is_finite())
        .map(|score| (score, score));
    let widen = |a: (f32, f32), b: (f32, f32)| (a.0.min(b.0), a.1.max(b.1));
    let (low, high) = finite.reduce(widen).unwrap_or_default();
    let (low, high) = (f64::from(low), f64::from(high));
    let margin = if high > low { 0.03 * (high - low) } else { 1.0 };
    low - margin..high + margin
}

/// The outline of a histogram, in percent of the scores.
fn outline(scores: &[f32], range: &Range<f64>) -> Vec<(f64, f64)> {
    let width = (range.end - range.start) / BINS as f64;
    let mut shares = [0.0; BINS];
    for &score in scores.iter().filter(|score| score.is_finite()) {
        let bin = ((f64::from(score) - range.start) / width) as usize;
        shares[bin.min(BINS - 1)] += 100.0 / scores.len() as f64;
    }
    let edge = |bin: usize| range.start + width * bin as f64;
    let tops = (0..BINS).flat_map(|bin| [(edge(bin), shares[bin]), (edge(bin + 1), shares[bin])]);
    let ends = [(range.end, 0.0), (range.start, 0.0)];
    ends.into_iter().chain(tops).chain([ends[0]]).collect()
}

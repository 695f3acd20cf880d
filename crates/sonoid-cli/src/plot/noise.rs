//! Error against the ratio of speech to noise.

use anyhow::Result;
use plotters::prelude::*;
use serde::Deserialize;

use super::canvas::{Axis, chart, colour, legend, picture};

/// The part of a line of `evaluate --json` that this plot needs.
#[derive(Deserialize)]
pub(crate) struct ErrorPoint {
    pub(crate) snr_db: Option<f32>,
    pub(crate) error: Interval,
}

#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Interval {
    pub(crate) fraction: f64,
    pub(crate) low: f64,
    pub(crate) high: f64,
}

/// A line for each named series, with the 95% intervals.
pub(crate) fn error_against_snr(series: &[(String, Vec<ErrorPoint>)]) -> Result<String> {
    let points = || series.iter().flat_map(|(_, points)| points);
    let mut snrs: Vec<_> = points().filter_map(|point| point.snr_db).collect();
    snrs.sort_by(f32::total_cmp);
    snrs.dedup();
    let [lowest, highest] = [snrs.first(), snrs.last()].map(|snr| f64::from(*snr.unwrap_or(&0.0)));
    // The clean clips stand a step beyond the highest SNR.
    let step = match snrs.len() {
        0 | 1 => 10.0,
        count => (highest - lowest) / (count - 1).min(8) as f64,
    };
    let clean = highest + step;
    let left = if snrs.is_empty() { clean } else { lowest };
    let ticks = snrs.iter().map(|&snr| (snr.into(), snr.to_string()));
    let x = Axis::new(
        "Signal-to-noise ratio (dB)",
        left - step / 4.0..clean + step / 4.0,
        ticks.chain([(clean, "clean".into())]),
    );
    let top = points().fold(0.01, |top, point| point.error.high.max(top));
    let y = Axis::round(
        "Clips identified wrongly (%)",
        0.0..(105.0 * top).min(100.0),
        10,
    );

    let title = "Identification error in noise, with 95% intervals";
    picture(title, (760, 420), |area| {
        let names = series.iter().enumerate();
        let area = match series {
            [_] => area.clone(),
            _ => legend(area, names.map(|(i, (name, _))| (name.clone(), colour(i))))?,
        };
        let mut chart = chart(&area, x, y)?;
        for (index, (_, points)) in series.iter().enumerate() {
            let place = |point: &ErrorPoint| (point.snr_db.map_or(clean, f64::from), point.error);
            let mut points: Vec<_> = points.iter().map(place).collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            let colour = colour(index);
            let line: Vec<_> = points
                .iter()
                .map(|(x, e)| (*x, 100.0 * e.fraction))
                .collect();
            chart.draw_series(points.iter().map(|&(x, Interval { low, high, .. })| {
                PathElement::new([(x, 100.0 * low), (x, 100.0 * high)], colour)
            }))?;
            chart.draw_series(line.iter().map(|&at| Circle::new(at, 4, colour.filled())))?;
            chart.draw_series([PathElement::new(line, colour.stroke_width(2))])?;
        }
        Ok(())
    })
}

//! Plots with a row for each speaker.

use std::{cmp::Reverse, collections::BTreeMap};

use anyhow::Result;
use plotters::{prelude::*, style::text_anchor::HPos};
use sonoid::{Timeline, Turn, evaluation::Evaluation};

use super::canvas::{
    Axis, INK, LEGEND_WIDTH, anchored, chart, colour, label_width, legend, picture,
};
use crate::text::{NO_SPEECH, condition, shown, stranger};

const MAX_CONFUSED_SPEAKERS: usize = 60;
const MAX_NAME_CHARACTERS: usize = 28;

/// The confusion matrix. Rows are numbered, and columns go by those numbers.
pub(crate) fn confusion(result: &Evaluation) -> Result<String> {
    let (names, is_whole) = most_confused(result);
    let mut title = format!("Confusion matrix, {}", condition(result.snr_db));
    if !is_whole {
        title += &format!(": the {} speakers with most errors", names.len());
    }
    let count = names.len();
    let has_extra_column = result
        .confusions
        .iter()
        .any(|cell| cell.ranked_first.is_none());
    let columns = count + usize::from(has_extra_column);
    let side = (400 / columns as u32).clamp(18, 110);
    let font_size = if side < 28 { 13 } else { 16 };

    let numbers = (1..=count).map(|number| number.to_string());
    let marks = numbers.chain(has_extra_column.then(|| "–".into()));
    let labels = names
        .iter()
        .zip(1..)
        .map(|(name, n)| format!("{} ({n})", brief(name)));
    let mut x = cells("Ranked first (by row number)", marks.collect());
    let mut y = rows("Speaker", labels.collect());
    (x.font_size, y.font_size) = (font_size, font_size);
    let width = label_width(&y) + side * columns as u32 + 36 + LEGEND_WIDTH;

    picture(&title, (width, side * count as u32 + 106), |area| {
        let entries = [
            ("right (clips)".into(), colour(0)),
            ("wrong (clips)".into(), colour(1)),
        ];
        let extra = has_extra_column.then(|| (format!("– {NO_SPEECH}"), INK));
        let area = legend(area, entries.into_iter().chain(extra))?;
        let mut chart = chart(&area, x, y)?;
        let edges = (1..=columns).map(|x| [(x, 0), (x, count)]);
        let edges = edges.chain((1..=count).map(|y| [(0, y), (columns, y)]));
        chart.draw_series(edges.map(|ends| {
            PathElement::new(ends.map(|(x, y)| (x as f64, y as f64)), INK.mix(0.15))
        }))?;

        let place = |name: &str| names.binary_search(&name).ok();
        for row in result.confusions.chunk_by(|a, b| a.speaker == b.speaker) {
            let clips: usize = row.iter().map(|cell| cell.clips).sum();
            for cell in row {
                let column = cell.ranked_first.as_deref().map_or(Some(count), place);
                let Some((row, column)) = place(&cell.speaker).zip(column) else {
                    continue;
                };
                let hue = if column == count {
                    INK
                } else {
                    colour(usize::from(column != row))
                };
                let fill = tint(hue, 0.4 + 0.5 * cell.clips as f64 / clips as f64);
                let (x, y) = (column as f64, (count - 1 - row) as f64);
                let font = anchored(font_size, HPos::Center).color(&BLACK);
                chart.draw_series([Rectangle::new([(x, y), (x + 1.0, y + 1.0)], fill.filled())])?;
                chart.draw_series([Text::new(cell.clips.to_string(), (x + 0.5, y + 0.5), font)])?;
            }
        }
        Ok(())
    })
}

/// `share` of a colour and the rest white. It is opaque, so black digits show on a dark page too.
fn tint(RGBColor(red, green, blue): RGBColor, share: f64) -> RGBColor {
    let lighten = |part: u8| 255 - (share * f64::from(255 - part)) as u8;
    RGBColor(lighten(red), lighten(green), lighten(blue))
}

/// The names to show, in order, and whether that is all of them.
fn most_confused(result: &Evaluation) -> (Vec<&str>, bool) {
    let mut errors = BTreeMap::<&str, usize>::new();
    for cell in &result.confusions {
        let is_wrong = cell.ranked_first.as_ref() != Some(&cell.speaker);
        for name in cell.ranked_first.iter().chain([&cell.speaker]) {
            *errors.entry(name).or_default() += usize::from(is_wrong) * cell.clips;
        }
    }
    let mut names: Vec<_> = errors.keys().copied().collect();
    names.sort_by_key(|name| Reverse(errors[name]));
    names.truncate(MAX_CONFUSED_SPEAKERS);
    names.sort_unstable();
    (names, errors.len() <= MAX_CONFUSED_SPEAKERS)
}

/// A bar for each turn, in its voice's row.
pub(crate) fn turns(timeline: &Timeline) -> Result<String> {
    let count = timeline.voices();
    let turns_of = |voice| {
        timeline
            .turns()
            .iter()
            .filter(move |turn| turn.voice() == voice)
    };
    let label = |turn: &Turn| match turn.speaker() {
        Some(name) => format!("{} ({})", brief(name), turn.voice()),
        None => stranger(turn),
    };
    let firsts = (1..=count).filter_map(|voice| turns_of(voice).next());
    let y = rows("Speaker", firsts.map(label).collect());
    let (title, unit) = match timeline.seconds() {
        ..=300.0 => ("Time (s)", 1.0),
        _ => ("Time (min)", 60.0),
    };
    let x = Axis::round(title, 0.0..timeline.seconds().max(1.0) / unit, 14);
    // No turn is drawn too narrow to see.
    let pixel = x.range.end / 780.0;
    let height = 106 + (24 * count as u32).max(110);
    picture("Who speaks when", (820 + label_width(&y), height), |area| {
        let mut chart = chart(area, x, y)?;
        for row in 0..count {
            let (style, middle) = (colour(row).filled(), (count - row) as f64 - 0.5);
            chart.draw_series(turns_of(row + 1).map(|turn| {
                let (start, end) = (turn.seconds().start / unit, turn.seconds().end / unit);
                let corners = [
                    (start, middle - 0.35),
                    (end.max(start + pixel), middle + 0.35),
                ];
                Rectangle::new(corners, style)
            }))?;
        }
        Ok(())
    })
}

/// An axis of cells that are one unit wide, with a label in the middle of each.
fn cells(title: &'static str, labels: Vec<String>) -> Axis {
    let range = 0.0..labels.len().max(1) as f64;
    let middles = (0..).map(|index| f64::from(index) + 0.5);
    Axis {
        has_grid: false,
        ..Axis::new(title, range, middles.zip(labels))
    }
}

/// [`cells`] from the top down.
fn rows(title: &'static str, mut labels: Vec<String>) -> Axis {
    labels.reverse();
    cells(title, labels)
}

fn brief(name: &str) -> String {
    let name = shown(name);
    match name.char_indices().nth(MAX_NAME_CHARACTERS) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name,
    }
}

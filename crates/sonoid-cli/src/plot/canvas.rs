//! The look that all plots share. They have no background, and every colour is of middling
//! lightness, so one file suits light and dark pages.

use std::ops::Range;

use anyhow::Result;
use plotters::{
    coord::{
        Shift,
        ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter},
        types::RangedCoordf64,
    },
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

pub(crate) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(crate) type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Axis, Axis>>;

pub(crate) const INK: RGBColor = RGBColor(0x78, 0x7e, 0x87);
const COLOURS: [RGBColor; 8] = [
    RGBColor(0x2f, 0x81, 0xd6),
    RGBColor(0xe0, 0x6c, 0x0f),
    RGBColor(0x12, 0x9e, 0x74),
    RGBColor(0xc9, 0x5b, 0xa5),
    RGBColor(0xab, 0x8f, 0x00),
    RGBColor(0x8a, 0x6c, 0xe6),
    RGBColor(0xdd, 0x45, 0x4b),
    RGBColor(0x1c, 0x9f, 0xb8),
];
/// The pixels that a legend takes, to the right of its chart.
pub(crate) const LEGEND_WIDTH: u32 = 190;

pub(crate) fn colour(index: usize) -> RGBColor {
    COLOURS[index % COLOURS.len()]
}

pub(crate) fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

pub(crate) fn anchored(size: u32, side: HPos) -> TextStyle<'static> {
    font(size).pos(Pos::new(side, VPos::Center))
}

/// A picture of `size` pixels, with what `draw` puts under its title.
pub(crate) fn picture(
    title: &str,
    size: (u32, u32),
    draw: impl FnOnce(&Area<'_>) -> Result<()>,
) -> Result<String> {
    let mut svg = String::new();
    {
        let root = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        root.draw_text(title, &anchored(21, HPos::Left), (16, 22))?;
        draw(&root.margin(44, 8, 8, 8))?;
        root.present()?;
    }
    Ok(svg)
}

/// A linear axis with its title and ticks.
#[derive(Clone)]
pub(crate) struct Axis {
    pub(crate) title: &'static str,
    pub(crate) range: Range<f64>,
    pub(crate) ticks: Vec<(f64, String)>,
    pub(crate) has_grid: bool,
    pub(crate) font_size: u32,
}

impl Axis {
    pub(crate) fn new(
        title: &'static str,
        range: Range<f64>,
        ticks: impl IntoIterator<Item = (f64, String)>,
    ) -> Self {
        Self {
            title,
            range,
            ticks: ticks.into_iter().collect(),
            has_grid: true,
            font_size: 16,
        }
    }

    /// With up to `most` ticks, at round numbers.
    pub(crate) fn round(title: &'static str, range: Range<f64>, most: usize) -> Self {
        let places = RangedCoordf64::from(range.clone()).key_points(most);
        // Adding zero turns −0 into 0.
        let tick = |place: f64| (place, ((place * 1e6).round() / 1e6 + 0.0).to_string());
        Self::new(title, range, places.into_iter().map(tick))
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range()).map(value, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let ticks = self.ticks.iter().filter(|_| hint.max_num_points() > 0);
        ticks.map(|&(place, _)| place).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        let tick = self.ticks.iter().find(|(place, _)| place == value);
        tick.map(|(_, label)| label.clone()).unwrap_or_default()
    }
}

/// The pixels that an upright axis needs for its title and labels.
pub(crate) fn label_width(y: &Axis) -> u32 {
    let widths = y
        .ticks
        .iter()
        .map(|(_, label)| unicode_width::UnicodeWidthStr::width(&**label));
    44 + widths.fold(3, usize::max) as u32 * y.font_size / 2
}

/// Draws the axes and the grid.
pub(crate) fn chart<'a, 'b>(area: &'a Area<'b>, x: Axis, y: Axis) -> Result<Chart<'a, 'b>> {
    let mut chart = ChartBuilder::on(area)
        .margin_top(8)
        .margin_right(20)
        .x_label_area_size(46)
        .y_label_area_size(label_width(&y))
        .build_cartesian_2d(x.clone(), y.clone())?;
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0)
        .bold_line_style(INK.mix(0.22))
        .axis_style(INK)
        .x_label_style(font(x.font_size))
        .y_label_style(font(y.font_size))
        .axis_desc_style(font(17))
        .x_desc(x.title)
        .y_desc(y.title);
    if !x.has_grid {
        mesh.disable_x_mesh();
    }
    if !y.has_grid {
        mesh.disable_y_mesh();
    }
    mesh.draw()?;
    Ok(chart)
}

/// Draws a legend at the right of `area`, and returns the rest.
pub(crate) fn legend<'a>(
    area: &Area<'a>,
    entries: impl IntoIterator<Item = (String, RGBColor)>,
) -> Result<Area<'a>> {
    let (rest, side) = area.split_horizontally(area.dim_in_pixel().0 - LEGEND_WIDTH);
    for (y, (label, colour)) in (18..).step_by(22).zip(entries) {
        side.draw(&Rectangle::new([(0, y - 3), (20, y + 3)], colour.filled()))?;
        side.draw_text(&label, &anchored(16, HPos::Left), (28, y))?;
    }
    Ok(rest)
}

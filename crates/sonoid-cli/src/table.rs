//! Columns of text.

use anyhow::Result;
use unicode_width::UnicodeWidthStr;

use crate::output;

/// A longer cell pushes its own row aside, and not all the others.
const MAX_WIDTH: usize = 72;

/// A column's title and alignment.
#[derive(Clone, Copy)]
pub(crate) enum Column {
    Left(&'static str),
    Right(&'static str),
}

/// A table whose widths are settled first, so that rows can be printed as they come.
pub(crate) struct Table(Vec<(Column, usize)>);

impl Table {
    pub(crate) fn new(columns: &[Column]) -> Self {
        let mut table = Self(columns.iter().map(|&column| (column, 0)).collect());
        table.make_room(&table.titles());
        table
    }

    /// Prints a whole table.
    pub(crate) fn print<Row: AsRef<[String]>>(columns: &[Column], rows: &[Row]) -> Result<()> {
        let mut table = Self::new(columns);
        rows.iter().for_each(|row| table.make_room(row.as_ref()));
        table.print_titles()?;
        rows.iter()
            .try_for_each(|row| table.print_row(row.as_ref()))
    }

    pub(crate) fn make_room(&mut self, row: &[impl AsRef<str>]) {
        for ((_, width), cell) in self.0.iter_mut().zip(row) {
            *width = cell.as_ref().width().clamp(*width, MAX_WIDTH);
        }
    }

    pub(crate) fn print_titles(&self) -> Result<()> {
        self.print_row(&self.titles())
    }

    pub(crate) fn print_row(&self, row: &[impl AsRef<str>]) -> Result<()> {
        let cells = self.0.iter().zip(row).map(|(&(column, width), cell)| {
            let cell = cell.as_ref();
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            match column {
                Column::Left(_) => format!("{cell}{padding}"),
                Column::Right(_) => format!("{padding}{cell}"),
            }
        });
        output::line(cells.collect::<Vec<_>>().join("  ").trim_end())
    }

    fn titles(&self) -> Vec<&'static str> {
        let title = |&(Column::Left(title) | Column::Right(title), _): &(_, _)| title;
        self.0.iter().map(title).collect()
    }
}

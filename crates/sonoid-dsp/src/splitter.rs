//! Cutting a stream of frames into bounded stretches.

use ndarray::{Array2, ArrayView2};

use crate::error::{Result, check_count, check_size};
use crate::matrix::{from_rows, row_major};

const MAX_FRAMES: usize = 1 << 24;

/// Cuts a stream of rows into stretches of equal length, however the rows were cut on the way in.
///
/// ```
/// use ndarray::Array2;
///
/// let mut splitter = sonoid_dsp::Splitter::new(300, 20)?;
/// let stretches = splitter.push(Array2::zeros((610, 80)).view())?;
/// assert_eq!(stretches.len(), 1);
/// // The last ten rows are too few to stand alone.
/// assert_eq!(splitter.tail().unwrap().nrows(), 310);
/// # Ok::<(), sonoid_dsp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Splitter {
    frames: usize,
    join: usize,
    /// Set by the first rows.
    columns: Option<usize>,
    pending: Vec<f32>,
}

impl Splitter {
    /// Makes stretches of `frames` rows. A last stretch of at most `join` rows is joined to the
    /// one before it, so each stretch is held back until more than `join` rows follow it.
    ///
    /// # Errors
    ///
    /// If `frames` is not from 1 to 2²⁴, or `join` is more than `frames`.
    pub fn new(frames: usize, join: usize) -> Result<Self> {
        check_count("the length of a stretch", frames, 1..=MAX_FRAMES)?;
        check_count("the length of a joined tail", join, 0..=frames)?;
        Ok(Self {
            frames,
            join,
            columns: None,
            pending: Vec::new(),
        })
    }

    /// Adds rows and returns the stretches that are now final.
    ///
    /// # Errors
    ///
    /// If the rows have no columns, or not as many as earlier ones.
    pub fn push(&mut self, rows: ArrayView2<'_, f32>) -> Result<Vec<Array2<f32>>> {
        check_count("the number of columns", rows.ncols(), 1..=usize::MAX)?;
        let columns = *self.columns.get_or_insert(rows.ncols());
        check_size("columns", rows.ncols(), columns)?;
        let held = self.pending.len() / columns + rows.nrows();
        let ready = held.saturating_sub(self.join + 1) / self.frames;
        let values = row_major(rows);
        let mut rest = &values[..];
        let mut stretches = Vec::with_capacity(ready);
        for _ in 0..ready {
            let size = self.frames * columns;
            let old = self.pending.len().min(size);
            let (new, after) = rest.split_at(size - old);
            stretches.push(from_rows(
                (self.frames, columns),
                [&self.pending[..old], new].concat(),
            ));
            self.pending.drain(..old);
            rest = after;
        }
        self.pending.extend_from_slice(rest);
        Ok(stretches)
    }

    /// The last stretch if the stream ended now, of up to `frames + join` rows. It is `None` only
    /// before the first row.
    pub fn tail(&self) -> Option<ArrayView2<'_, f32>> {
        let columns = self.columns.filter(|_| !self.pending.is_empty())?;
        ArrayView2::from_shape((self.pending.len() / columns, columns), &self.pending).ok()
    }
}

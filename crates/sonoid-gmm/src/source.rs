//! Frames that can be read again.

use ndarray::{ArrayBase, ArrayView2, CowArray, Data, Ix2};

use crate::error::{Error, Result};
use crate::parallel;

/// Why a [`FrameSource`] could not give a part.
pub type SourceError = Box<dyn std::error::Error + Send + Sync>;

/// Training frames in numbered parts, such as one for each file, so that they need not fit in memory.
///
/// Training reads every part once in each iteration, from several threads, and holds about one part
/// for each thread. An array is a source of one part; a slice or vector of arrays has a part for each.
pub trait FrameSource: Sync {
    /// The number of parts.
    fn parts(&self) -> usize;

    /// The frames of one part, which must be the same on every call. There may be none.
    ///
    /// # Errors
    ///
    /// Whatever stops the part from being read. Training passes it on as [`Error::Part`].
    fn read(&self, part: usize) -> std::result::Result<CowArray<'_, f32, Ix2>, SourceError>;
}

impl<S: Data<Elem = f32> + Sync> FrameSource for ArrayBase<S, Ix2> {
    fn parts(&self) -> usize {
        1
    }

    fn read(&self, _: usize) -> std::result::Result<CowArray<'_, f32, Ix2>, SourceError> {
        Ok(self.view().into())
    }
}

impl<S: Data<Elem = f32> + Sync> FrameSource for [ArrayBase<S, Ix2>] {
    fn parts(&self) -> usize {
        self.len()
    }

    fn read(&self, part: usize) -> std::result::Result<CowArray<'_, f32, Ix2>, SourceError> {
        self.get(part).ok_or("there is no such part")?.read(0)
    }
}

impl<S: Data<Elem = f32> + Sync> FrameSource for Vec<ArrayBase<S, Ix2>> {
    fn parts(&self) -> usize {
        self.len()
    }

    fn read(&self, part: usize) -> std::result::Result<CowArray<'_, f32, Ix2>, SourceError> {
        self[..].read(part)
    }
}

/// Maps every part and merges the results in order. The error is that of the first part to fail.
///
/// The first part's length stands for the others' when they are grouped into tasks of about
/// `task_frames`.
pub(crate) fn map_parts<T: Send>(
    source: &(impl FrameSource + ?Sized),
    task_frames: usize,
    map: impl Fn(usize, ArrayView2<'_, f32>) -> Result<T> + Sync,
    merge: impl Fn(T, T) -> T + Sync,
) -> Result<T> {
    let parts = source.parts();
    let visit = |part| {
        let frames = source
            .read(part)
            .map_err(|cause| Error::Part { part, cause })?;
        let value = map(part, frames.view()).map_err(|error| match parts {
            1 => error,
            _ => Error::Part {
                part,
                cause: error.into(),
            },
        })?;
        Ok((value, frames.nrows()))
    };
    if parts == 0 {
        return Err(Error::TooFewFrames {
            found: 0,
            needed: 1,
        });
    }
    let (first, frames) = visit(0)?;
    if parts == 1 {
        return Ok(first);
    }
    let rest = parallel::reduce(
        1..parts,
        (task_frames / frames.max(1)).min(256),
        &|mut parts| {
            let first = visit(parts.start)?.0;
            parts.start += 1;
            parts.try_fold(first, |all, part| Ok(merge(all, visit(part)?.0)))
        },
        &|left: Result<T>, right| Ok(merge(left?, right?)),
    );
    Ok(merge(first, rest?))
}

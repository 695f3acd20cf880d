//! Dividing work. Where it is cut depends on its size alone, so threads never change a result.

use std::ops::Range;

use ndarray::{ArrayView2, Axis};

use crate::arrays::with_slice;

/// The most frames in a task, for a model of this many values: about a third of a millisecond,
/// against which waking a thread costs little.
pub(crate) fn task_frames(components: usize, dimensions: usize) -> usize {
    let work = components
        .next_multiple_of(16)
        .saturating_mul(dimensions + 8);
    ((1 << 25) / work).max(128)
}

fn join<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    #[cfg(feature = "threads")]
    if rayon::current_num_threads() > 1 {
        let set = sonoid_simd::InstructionSet::current();
        return rayon::join(|| set.run(a), || set.run(b));
    }
    (a(), b())
}

/// Halves `range` until pieces are at most `grain` long, and merges their results in order.
pub(crate) fn reduce<T: Send>(
    range: Range<usize>,
    grain: usize,
    task: &(impl Fn(Range<usize>) -> T + Sync),
    merge: &(impl Fn(T, T) -> T + Sync),
) -> T {
    if range.len() <= grain.max(1) {
        return task(range);
    }
    let middle = range.start + range.len() / 2;
    let (left, right) = join(
        || reduce(range.start..middle, grain, task, merge),
        || reduce(middle..range.end, grain, task, merge),
    );
    merge(left, right)
}

/// Calls `kernel` on runs of at most `grain` frames, with their rows of two row-major outputs.
pub(crate) fn fill<A: Send, B: Send>(
    frames: ArrayView2<'_, f32>,
    grain: usize,
    (a, b): (&mut [A], &mut [B]),
    kernel: &(impl Fn(&[f32], &mut [A], &mut [B]) + Sync),
) {
    let rows = frames.nrows();
    if rows <= grain {
        return with_slice(frames, |frames| kernel(frames, a, b));
    }
    // Kernels work on sixteen frames at a time.
    let middle = (rows / 2).next_multiple_of(16);
    let frames = frames.split_at(Axis(0), middle);
    let a = a.split_at_mut(a.len() / rows * middle);
    let b = b.split_at_mut(b.len() / rows * middle);
    join(
        || fill(frames.0, grain, (a.0, b.0), kernel),
        || fill(frames.1, grain, (a.1, b.1), kernel),
    );
}

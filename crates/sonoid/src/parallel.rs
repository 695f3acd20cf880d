//! The one place where this crate meets threads.

use std::sync::atomic::{AtomicUsize, Ordering};

#[cfg(feature = "threads")]
use rayon::prelude::*;

use crate::Result;

/// Maps `items` in order, on all cores. On any number of threads, the error is that of the first
/// item that fails.
pub(crate) fn try_map<T: Sync, U: Send>(
    items: &[T],
    task: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let first_failure = AtomicUsize::new(usize::MAX);
    let attempt = |(index, item)| {
        (index < first_failure.load(Ordering::Relaxed)).then(|| {
            task(item).inspect_err(|_| _ = first_failure.fetch_min(index, Ordering::Relaxed))
        })
    };
    #[cfg(feature = "threads")]
    if items.len() > 1 {
        let results: Vec<_> = items.par_iter().enumerate().filter_map(attempt).collect();
        return results.into_iter().collect();
    }
    items.iter().enumerate().filter_map(attempt).collect()
}

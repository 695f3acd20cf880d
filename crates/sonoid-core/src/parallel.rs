//! Work on all cores, with results that do not depend on how many there are.

use std::sync::atomic::{AtomicUsize, Ordering};

#[cfg(feature = "threads")]
use rayon::prelude::*;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Result;

/// Maps `items` in order, on all cores.
///
/// # Errors
///
/// That of the first item that fails, on any number of threads.
pub fn try_map<T: Sync, U: Send>(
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

/// [`try_map`] on a stream, of which `batch` items are held at a time. `sink` gets each result in
/// order.
///
/// # Errors
///
/// If an item is an error, or `task` or `sink` fails.
pub fn try_map_stream<T: Sync, U: Send>(
    mut items: impl Iterator<Item = Result<T>>,
    batch: usize,
    task: impl Fn(&T) -> Result<U> + Sync,
    mut sink: impl FnMut(U) -> Result<()>,
) -> Result<()> {
    let batch = batch.max(1);
    loop {
        let held: Vec<_> = items.by_ref().take(batch).collect::<Result<_>>()?;
        try_map(&held, &task)?.into_iter().try_for_each(&mut sink)?;
        if held.len() < batch {
            return Ok(());
        }
    }
}

/// A generator that depends only on `seed` and `content`, and so not on the order of work.
pub fn content_rng(seed: u64, content: &[f32]) -> Xoshiro256PlusPlus {
    let hash = crc32fast::hash(bytemuck::cast_slice(content));
    Xoshiro256PlusPlus::seed_from_u64(seed.rotate_left(32) ^ u64::from(hash))
}

//! A bounded random sample of a stream.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Keeps a uniform random sample of any number of items (Vitter's algorithm R). The same items in
/// the same order give the same sample.
///
/// ```
/// let mut reservoir = sonoid_core::Reservoir::new(100);
/// reservoir.extend(0..10_000);
/// let kept = reservoir.into_vec();
/// assert_eq!(kept.len(), 100);
/// assert!(kept.is_sorted() && (4_000..6_000).contains(&kept[50]));
/// ```
#[derive(Debug, Clone)]
pub struct Reservoir<T> {
    capacity: usize,
    offered: u64,
    /// Each with its place in the stream.
    kept: Vec<(u64, T)>,
    rng: Xoshiro256PlusPlus,
}

impl<T> Reservoir<T> {
    /// An empty sample of at most `capacity` items.
    pub fn new(capacity: usize) -> Self {
        Self {
            capacity,
            offered: 0,
            kept: Vec::new(),
            rng: Xoshiro256PlusPlus::seed_from_u64(0),
        }
    }

    /// Offers the next item of the stream.
    pub fn offer(&mut self, item: T) {
        let place = self.offered;
        self.offered += 1;
        if self.kept.len() < self.capacity {
            return self.kept.push((place, item));
        }
        let slot = self.rng.random_range(0..self.offered);
        if slot < self.capacity as u64 {
            self.kept[slot as usize] = (place, item);
        }
    }

    /// The sample, in the order of the stream.
    pub fn into_vec(mut self) -> Vec<T> {
        self.kept.sort_by_key(|&(place, _)| place);
        self.kept.into_iter().map(|(_, item)| item).collect()
    }
}

impl<T> Extend<T> for Reservoir<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.offer(item));
    }
}

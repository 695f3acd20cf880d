//! A bounded random sample of frames that does not depend on the order in which they arrive.

use std::collections::BinaryHeap;

use ndarray::{Array2, aview_mut1};
use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

/// Gives every frame a random key drawn from its piece's seed, and keeps those with the lowest
/// keys. So files and threads may add their pieces in any order.
#[derive(Debug)]
pub(crate) struct FrameSample {
    limit: usize,
    offered: u64,
    /// Each kept frame's key and row, with the highest key on top.
    keys: BinaryHeap<(u64, usize)>,
    /// For each band, its dimensions and its rows.
    bands: Vec<(usize, Vec<f32>)>,
}

impl FrameSample {
    pub(crate) fn new(dimensions: &[usize], limit: usize) -> Self {
        Self {
            limit,
            offered: 0,
            keys: BinaryHeap::new(),
            bands: dimensions.iter().map(|&size| (size, Vec::new())).collect(),
        }
    }

    /// Offers a piece's features, whose bands have equal numbers of frames.
    pub(crate) fn offer(&mut self, features: &[Array2<f32>], seed: u64) {
        let mut random = SplitMix64::seed_from_u64(seed);
        let frames = features[0].nrows();
        self.offered += frames as u64;
        for frame in 0..frames {
            // The frame's own bits keep the keys apart if two pieces have one seed.
            let key = random.next_u64() ^ u64::from(features[0][[frame, 0]].to_bits());
            let Some(row) = self.admit(key) else {
                continue;
            };
            for ((size, rows), band) in self.bands.iter_mut().zip(features) {
                rows.resize(self.keys.len() * *size, 0.0);
                aview_mut1(&mut rows[row * *size..][..*size]).assign(&band.row(frame));
            }
        }
    }

    /// The row for a frame with this key, unless the sample is full of lower keys.
    fn admit(&mut self, key: u64) -> Option<usize> {
        if self.keys.len() < self.limit {
            let row = self.keys.len();
            self.keys.push((key, row));
            return Some(row);
        }
        let mut highest = self.keys.peek_mut().filter(|highest| key < highest.0)?;
        highest.0 = key;
        Some(highest.1)
    }

    /// The number of frames that were offered, kept or not.
    pub(crate) fn offered(&self) -> u64 {
        self.offered
    }

    /// The number of frames that were kept.
    pub(crate) fn kept(&self) -> usize {
        self.keys.len()
    }

    /// Each band's frames, in order of key.
    pub(crate) fn into_bands(self) -> Vec<Array2<f32>> {
        let mut keys = self.keys.into_vec();
        keys.sort_unstable();
        let sorted = |(size, rows): (usize, Vec<f32>)| {
            Array2::from_shape_fn((keys.len(), size), |(frame, column)| {
                rows[keys[frame].1 * size + column]
            })
        };
        self.bands.into_iter().map(sorted).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Offers pieces of 100 frames in which every value is the piece's number.
    fn sampled(pieces: impl Iterator<Item = u8>, limit: usize) -> Vec<Array2<f32>> {
        let mut sample = FrameSample::new(&[2, 1], limit);
        for piece in pieces {
            let band = |size| Array2::from_elem((100, size), f32::from(piece));
            sample.offer(&[band(2), band(1)], piece.into());
        }
        sample.into_bands()
    }

    #[test]
    fn a_full_sample_is_bounded_even_and_free_of_order() {
        let bands = sampled(0..100, 1000);
        assert_eq!(bands, sampled((0..100).rev(), 1000));
        assert_eq!(bands[0].dim(), (1000, 2));
        assert_eq!(bands[0].column(1), bands[1].column(0));
        assert!((bands[1].mean().unwrap() - 49.5).abs() < 3.0);
    }

    #[test]
    fn below_the_limit_every_frame_is_kept() {
        assert_eq!(sampled(0..5, 1000)[1].sum(), 1000.0);
    }
}

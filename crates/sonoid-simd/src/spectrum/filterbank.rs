//! A sparse filterbank on a block of power spectra.
//!
//! A filter covers only a few bins, so lanes across bins would be mostly empty. The block is
//! transposed to put a frame in each lane; then each weight costs one multiply-add for all frames.

use fearless_simd::prelude::*;

use crate::{dispatch, line::transpose};

/// The frames in a block: the lanes of the widest vector.
pub const BLOCK_FRAMES: usize = 16;

/// Weights on a run of neighbouring bins.
#[derive(Clone, Debug)]
pub struct Filter {
    /// The bin of the first weight.
    pub first_bin: usize,
    /// One weight for each bin.
    pub weights: Vec<f32>,
}

/// Applies the filters to the first rows of `power`, writing one row of `out` for each.
///
/// `power` has [`BLOCK_FRAMES`] rows whose length is a multiple of that number, and `scratch` is as
/// large.
///
/// # Panics
///
/// If the shapes differ from that, there is no filter, or a filter reaches past a row.
pub fn apply_filters(filters: &[Filter], power: &[f32], scratch: &mut [f32], out: &mut [f32]) {
    dispatch!(simd => apply(simd, filters, power, scratch, out));
}

#[inline(always)]
fn apply<S: Simd>(simd: S, filters: &[Filter], power: &[f32], bins: &mut [f32], out: &mut [f32]) {
    let (lanes, stride) = (S::f32s::LEN, power.len() / BLOCK_FRAMES);
    let zero = S::f32s::splat(simd, 0.0);
    let groups = power.chunks_exact(lanes * stride);
    for (power, out) in groups.zip(out.chunks_mut(lanes * filters.len())) {
        for (index, bins) in bins[..lanes * stride]
            .chunks_exact_mut(lanes * lanes)
            .enumerate()
        {
            let mut tile = [zero; BLOCK_FRAMES];
            for (frame, row) in tile[..lanes].iter_mut().enumerate() {
                *row = S::f32s::from_slice(simd, &power[frame * stride + index * lanes..][..lanes]);
            }
            for (column, bin) in transpose(tile).iter().zip(bins.chunks_exact_mut(lanes)) {
                column.store_slice(bin);
            }
        }
        for (index, group) in filters.chunks(lanes).enumerate() {
            let mut tile = [zero; BLOCK_FRAMES];
            for (energy, filter) in tile.iter_mut().zip(group) {
                let bins = bins[filter.first_bin * lanes..][..filter.weights.len() * lanes]
                    .chunks_exact(lanes);
                let mut sum = zero;
                for (&weight, bin) in filter.weights.iter().zip(bins) {
                    sum = S::f32s::from_slice(simd, bin).mul_add(weight, sum);
                }
                *energy = sum;
            }
            for (energies, row) in transpose(tile).iter().zip(out.chunks_mut(filters.len())) {
                let row = &mut row[index * lanes..][..group.len()];
                if group.len() == lanes {
                    energies.store_slice(row);
                } else {
                    row.copy_from_slice(&energies.as_slice()[..group.len()]);
                }
            }
        }
    }
}

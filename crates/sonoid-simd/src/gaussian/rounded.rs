//! Costs from 16-bit integers, which take half the instructions of those in f32.
//!
//! With z a frame in units of the mixture's spread, a cost is c + w·t for the terms t = (z, z²).
//! Each w and each t is scaled to one length before it is rounded, so no sum can overflow, and a
//! cost errs by about 1.3 · 10⁻⁵ |w| |t|.

use fearless_simd::{i16x32, i32x16, prelude::*, u32x16};

use super::packing::{Parameters, cost_per_square};
use crate::line::{LANES, Line, Vector, is_wide, load_part};
use crate::math::ROUND;

/// The frames that are scored together.
pub(super) const ROWS: usize = 8;
/// The length of a rounded vector.
const LENGTH: f32 = 32_000.0;
/// The longest w that is taken. Most are about 15 long, and those of silence up to 600.
const LONGEST: f64 = 1000.0;

/// For each of sixteen components, its weights of z and of z² in one dimension.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
struct Pairs([i16; 2 * LANES]);

/// A mixture's components, sixteen to a panel, in an even number of panels.
#[derive(Clone, Debug)]
pub(super) struct Rounded {
    /// Each panel's c, and what 1 stands for in its w.
    panels: Vec<[Line; 2]>,
    weights: Vec<Pairs>,
    /// One over the spread of each dimension.
    gains: Vec<f32>,
}

impl Rounded {
    /// For frames from which `centre` was subtracted. `None` if a component is too narrow or too
    /// remote, or where integers are no quicker.
    pub(super) fn new(parameters: Parameters<'_>, centre: &[f32]) -> Option<Self> {
        cfg!(any(target_arch = "x86", target_arch = "x86_64")).then_some(())?;
        let mut squares = vec![0.0; centre.len()];
        for component in parameters.components() {
            let axes = component.axes().zip(centre);
            for (sum, ((mean, variance), &centre)) in squares.iter_mut().zip(axes) {
                let square = (mean - f64::from(centre)).powi(2) + variance;
                *sum += f64::from(component.weight) * square;
            }
        }
        let spreads: Vec<_> = squares.into_iter().map(f64::sqrt).collect();
        let count = parameters.weights.len().div_ceil(LANES).next_multiple_of(2);
        let mut panels = vec![[Line::INFINITE, Line::ZERO]; count];
        let mut weights = vec![Pairs([0; 2 * LANES]); count * centre.len()];
        let mut own = Vec::new();
        for (index, component) in parameters.components().enumerate() {
            let (panel, lane) = (index / LANES, index % LANES);
            let mut constant = component.cost_at_mean();
            own.clear();
            for (((mean, variance), &centre), spread) in component.axes().zip(centre).zip(&spreads)
            {
                let (mean, cost) = (mean - f64::from(centre), cost_per_square(variance));
                constant += cost * mean * mean;
                own.push([-2.0 * cost * mean * spread, cost * spread * spread]);
            }
            let length = own.as_flattened().iter().map(|w| w * w).sum::<f64>().sqrt();
            (length <= LONGEST).then_some(())?;
            let gain = f64::from(LENGTH) / length;
            panels[panel][0].0[lane] = constant as f32;
            panels[panel][1].0[lane] = gain.recip() as f32;
            for (pairs, own) in weights[panel * centre.len()..].iter_mut().zip(&own) {
                let round = |weight: f64| ((weight * gain) as f32 + ROUND).to_bits() as i16;
                pairs.0.as_chunks_mut().0[lane] = own.map(round);
            }
        }
        Some(Self {
            panels,
            weights,
            gains: spreads.iter().map(|spread| spread.recip() as f32).collect(),
        })
    }

    pub(super) fn count(&self) -> usize {
        self.panels.len()
    }

    /// Room for the terms of [`ROWS`] frames.
    pub(super) fn scratch(&self) -> Vec<[[u32; LANES]; ROWS]> {
        vec![[[0; LANES]; ROWS]; self.gains.len().div_ceil(LANES)]
    }

    /// Writes the costs of [`ROWS`] centred frames for each panel, and lowers `minima` to match.
    #[inline(always)]
    pub(super) fn write_costs<S: Simd>(
        &self,
        simd: S,
        frames: &[f32],
        terms: &mut [[[u32; LANES]; ROWS]],
        out: (&mut [[Line; ROWS]], &mut [Line; ROWS]),
    ) {
        let units = self.round(simd, frames, terms);
        if const { is_wide::<S>() } {
            self.write_tiles::<S, ROWS, 2>(simd, terms, &units, out);
        } else {
            self.write_tiles::<S, 4, 1>(simd, terms, &units, out);
        }
    }

    /// Writes z and z² as the halves of a word, and returns what 1 stands for in each frame.
    #[inline(always)]
    fn round<S: Simd>(
        &self,
        simd: S,
        frames: &[f32],
        terms: &mut [[[u32; LANES]; ROWS]],
    ) -> [f32; ROWS] {
        let (dimensions, mut units) = (self.gains.len(), [0.0; ROWS]);
        for (row, unit) in units.iter_mut().enumerate() {
            let mut squares = Vector::splat(simd, 1e-6);
            for (gains, first) in self
                .gains
                .chunks(LANES)
                .zip((row * dimensions..).step_by(LANES))
            {
                let z = load_part(simd, &frames[first..][..gains.len()]) * load_part(simd, gains);
                squares += (z * z).mul_add(z * z, z * z);
            }
            *unit = squares.reduce_sum().sqrt() / LENGTH;
        }
        for (column, (gains, terms)) in self.gains.chunks(LANES).zip(terms).enumerate() {
            for row in 0..ROWS {
                let values = &frames[row * dimensions + column * LANES..][..gains.len()];
                let z = load_part(simd, values) * load_part(simd, gains);
                let scaled = z * units[row].recip();
                let (low, high) = (scaled + ROUND, scaled.mul_add(z, ROUND));
                ((low.to_bits() & 0xffff) | (high.to_bits() << 16)).store_array(&mut terms[row]);
            }
        }
        units
    }

    #[inline(always)]
    fn write_tiles<S: Simd, const R: usize, const N: usize>(
        &self,
        simd: S,
        terms: &[[[u32; LANES]; ROWS]],
        units: &[f32; ROWS],
        (costs, minima): (&mut [[Line; ROWS]], &mut [Line; ROWS]),
    ) {
        let dimensions = self.gains.len();
        let panels = self.panels.as_chunks::<N>().0.iter();
        let panels = panels.zip(self.weights.chunks_exact(N * dimensions));
        for ((panels, weights), costs) in panels.zip(costs.as_chunks_mut::<N>().0) {
            for top in (0..ROWS / R).map(|tile| tile * R) {
                let mut sums = [[i32x16::splat(simd, 0); N]; R];
                for step in 0..dimensions {
                    let mut lines = [i16x32::splat(simd, 0); N];
                    for (panel, line) in lines.iter_mut().enumerate() {
                        *line = i16x32::load_array_ref(simd, &weights[panel * dimensions + step].0);
                    }
                    let terms = &terms[step / LANES];
                    for row in 0..R {
                        let pair: i16x32<S> =
                            u32x16::splat(simd, terms[top + row][step % LANES]).bitcast();
                        for panel in 0..N {
                            sums[row][panel] += lines[panel].pairwise_dot_product(pair);
                        }
                    }
                }
                for row in 0..R {
                    let mut lowest = minima[top + row].load(simd);
                    for (panel, [constants, scales]) in panels.iter().enumerate() {
                        let sums = sums[row][panel].to_float::<Vector<S>>() * units[top + row];
                        let cost = sums.mul_add(scales.load(simd), constants.load(simd));
                        costs[panel][top + row].store(cost);
                        lowest = lowest.min(cost);
                    }
                    minima[top + row].store(lowest);
                }
            }
        }
    }
}

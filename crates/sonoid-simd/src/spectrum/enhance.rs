//! Kernels that clean energies, given as frames by filters.

use fearless_simd::{prelude::*, u32x16};

use crate::dispatch;
use crate::line::{LANES, Line, Vector, load_part, store_part};

/// Steps along time, for each filter alone, in the order in which they apply.
#[derive(Clone, Copy, Debug)]
pub struct Cleaning {
    /// The frames on each side that are averaged, with the first and last repeated past the ends.
    pub reach: usize,
    /// The noise is the value of this rank, from 0, among every `noise_step`-th frame.
    pub noise_rank: usize,
    /// At least 1.
    pub noise_step: usize,
    /// Of the noise.
    pub noise: Subtraction,
    /// The echo is a decaying mean of the frames that are at least so many earlier.
    pub echo_delay: usize,
    /// The share of that mean which lasts a frame.
    pub echo_decay: f32,
    /// Of the echo.
    pub echo: Subtraction,
}

/// max(x − `factor` · y, `kept` · x).
#[derive(Clone, Copy, Debug)]
pub struct Subtraction {
    /// At 0, nothing is taken.
    pub factor: f32,
    /// From 0 to 1.
    pub kept: f32,
}

impl Subtraction {
    #[inline(always)]
    fn apply<S: Simd>(self, x: Vector<S>, y: Vector<S>) -> Vector<S> {
        (x - y * self.factor).max(x * self.kept)
    }
}

impl Cleaning {
    /// Cleans at least one row of `filters` energies, none negative, in place.
    ///
    /// # Panics
    ///
    /// If there is no row.
    pub fn apply(&self, energies: &mut [f32], filters: usize) {
        let mut lines = vec![Line::ZERO; energies.len() / filters + 2 * self.reach];
        dispatch!(simd => for first in (0..filters).step_by(LANES) {
            for (line, row) in lines[self.reach..].iter_mut().zip(energies.chunks_exact(filters)) {
                line.store(load_part(simd, &row[first..]));
            }
            let lines = self.smooth(simd, &mut lines);
            if self.noise.factor > 0.0 {
                let noise = self.noise_level(simd, lines);
                for line in &mut *lines {
                    line.store(self.noise.apply(line.load(simd), noise));
                }
            }
            let mut echo = Vector::splat(simd, 0.0);
            for (frame, row) in energies.chunks_exact_mut(filters).enumerate() {
                if let Some(earlier) = frame.checked_sub(self.echo_delay) {
                    let fresh = lines[earlier].load(simd) * (1.0 - self.echo_decay);
                    echo = echo.mul_add(self.echo_decay, fresh);
                }
                store_part(self.echo.apply(lines[frame].load(simd), echo), &mut row[first..]);
            }
        });
    }

    /// Takes frames with room for `reach` more at each end.
    #[inline(always)]
    fn smooth<'a, S: Simd>(&self, simd: S, lines: &'a mut [Line]) -> &'a mut [Line] {
        let (reach, frames) = (self.reach, lines.len() - 2 * self.reach);
        if reach > 0 {
            let (first, last) = (lines[reach], lines[reach + frames - 1]);
            lines[..reach].fill(first);
            lines[reach + frames..].fill(last);
            let weight = ((2 * reach + 1) as f32).recip();
            for frame in 0..frames {
                let mut sum = Vector::splat(simd, 0.0);
                for line in &lines[frame..=frame + 2 * reach] {
                    sum += line.load(simd) * weight;
                }
                lines[frame].store(sum);
            }
        }
        &mut lines[..frames]
    }

    /// Energies order as their bits do, so the value of a rank is found a bit at a time, by
    /// counting those below it. Unlike sorting, that is the same work in every lane.
    #[inline(always)]
    fn noise_level<S: Simd>(&self, simd: S, lines: &[Line]) -> Vector<S> {
        const TOGETHER: usize = 4;
        let mut sample: Vec<_> = lines.iter().step_by(self.noise_step).copied().collect();
        sample.resize(sample.len().next_multiple_of(TOGETHER), Line::INFINITE);
        let mut level = u32x16::splat(simd, 0);
        for bit in (0..31).rev() {
            let trial = level | 1 << bit;
            let mut below = [Line::ZERO.load(simd); TOGETHER];
            for lines in sample.as_chunks::<TOGETHER>().0 {
                for (below, line) in below.iter_mut().zip(lines) {
                    let is_below = line.load(simd).simd_lt(Vector::from_bits(trial));
                    *below = is_below.select(*below + 1.0, *below);
                }
            }
            let below = below[0] + below[1] + below[2] + below[3];
            level = below.simd_le(self.noise_rank as f32).select(trial, level);
        }
        Vector::from_bits(level)
    }
}

/// Adds to each row of `filters` energies the `share` of its envelope, which is what `passes` of a
/// ¼, ½, ¼ filter make of it. The first and the last filter are their own envelope.
///
/// # Panics
///
/// If the rows are not whole.
pub fn add_envelope(energies: &mut [f32], filters: usize, passes: usize, share: f32) {
    /// Rows that are filtered as one run. They fill whole lines, within the first cache level.
    const BLOCK: usize = 2 * LANES;
    let mut envelope = vec![Line::ZERO; BLOCK / LANES * filters];
    let mut sides = vec![Line([0.25; LANES]); envelope.len()];
    for edge in (0..BLOCK).flat_map(|row| [row * filters, (row + 1) * filters - 1]) {
        sides[edge / LANES].0[edge % LANES] = 0.0;
    }
    dispatch!(simd => for rows in energies.chunks_mut(BLOCK * filters) {
        for (line, values) in envelope.iter_mut().zip(rows.chunks(LANES)) {
            line.store(load_part(simd, values));
        }
        for _ in 0..passes {
            let (mut before, mut own) = (Line::ZERO.load(simd), envelope[0].load(simd));
            for (index, side) in sides.iter().enumerate() {
                let after = envelope.get(index + 1).unwrap_or(&Line::ZERO).load(simd);
                let (near, side) = (before.slide::<15>(own) + own.slide::<1>(after), side.load(simd));
                envelope[index].store(near.mul_add(side, own * side.mul_add(-2.0, 1.0)));
                (before, own) = (own, after);
            }
        }
        for (line, values) in envelope.iter().zip(rows.chunks_mut(LANES)) {
            store_part(line.load(simd).mul_add(share, load_part(simd, values)), values);
        }
    });
}

/// The sum of energies of speech and of noise, which beat against each other.
///
/// Each row x of `speech` becomes x + n + 2·b·√(x·n), where n is its row of `noise` times `gain`, and
/// b its row of `phases`, as shares of 128, times the `depths` of the filters.
pub fn add_noise(speech: &mut [f32], noise: &[f32], gain: f32, phases: &[i8], depths: &[f32]) {
    // Sixteen rows are whole vectors, however many filters there are.
    let depths = depths.repeat(LANES);
    let parts = noise.chunks(depths.len()).zip(phases.chunks(depths.len()));
    dispatch!(_ => for (speech, (noise, phases)) in speech.chunks_mut(depths.len()).zip(parts) {
        for (((speech, noise), &phase), depth) in speech.iter_mut().zip(noise).zip(phases).zip(&depths) {
            let (noise, beat) = (noise * gain, depth * f32::from(phase) / 128.0);
            *speech += noise + 2.0 * beat * (*speech * noise).sqrt();
        }
    });
}

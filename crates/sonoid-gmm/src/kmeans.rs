//! k-means, which gives EM its start.
//!
//! ```
//! use sonoid_gmm::kmeans;
//!
//! let frames = ndarray::array![[0.0], [2.0], [100.0], [102.0]];
//! let start = kmeans::seed(frames.view(), 2, 7)?;
//! let centres = kmeans::lloyd(frames.view(), start.view(), 10)?;
//! assert!(centres.iter().all(|&centre| centre == 1.0 || centre == 101.0));
//! # Ok::<(), sonoid_gmm::Error>(())
//! ```

use ndarray::{Array2, ArrayView2, Axis};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_simd::gaussian::Centres;

use crate::arrays::{check_finite, flat, with_slice};
use crate::error::{Result, check_all, check_enough, check_equal, check_size};
use crate::{Order, Statistics, parallel};

/// Picks `count` of the frames by k-means++ (Arthur and Vassilvitskii, 2007): each with a
/// probability proportional to its squared distance from the nearest one picked before.
///
/// Frames repeat only if fewer than `count` differ.
///
/// # Errors
///
/// If `count` is 0 or more than there are frames, or a frame is empty or not finite.
pub fn seed(frames: ArrayView2<'_, f32>, count: usize, seed: u64) -> Result<Array2<f32>> {
    check_size((count, frames.ncols()))?;
    check_enough(frames.nrows(), count)?;
    check_finite(frames)?;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let frames = frames.as_standard_layout();
    let (rows, dimensions) = frames.dim();
    let frame = |index: usize| &flat(&frames)[index * dimensions..][..dimensions];
    let mut picks = vec![random.random_range(0..rows)];
    let mut distances = vec![f64::INFINITY; rows];
    let mut settled = 0;

    // Distances only shrink. So drawing by stale ones, and accepting with the ratio of true to
    // stale, has the exact distribution, and a pass over the frames is needed only when most
    // draws fail.
    while picks.len() < count {
        let news = frames.select(Axis(0), &picks[settled..]);
        shrink_distances(frames.view(), news.view(), &mut distances);
        settled = picks.len();
        let mut total = 0.0;
        let running_total = |&distance| {
            total += distance;
            total
        };
        let ends: Vec<f64> = distances.iter().map(running_total).collect();
        if total == 0.0 {
            picks.resize(count, picks[0]);
        }
        let mut patience = 1 + rows / 32;
        while picks.len() < count && patience > 0 {
            let point = total * random.random::<f64>();
            let draw = ends.partition_point(|&end| end <= point).min(rows - 1);
            let bar = distances[draw] * random.random::<f64>();
            let is_far = |&pick: &usize| squared_distance(frame(draw), frame(pick)) > bar;
            if picks[settled..].iter().all(is_far) {
                picks.push(draw);
            } else {
                patience -= 1;
            }
        }
    }
    Ok(frames.select(Axis(0), &picks))
}

/// Lloyd's algorithm: moves each centre to the mean of the frames nearest to it, until none moves
/// or `max_iterations` are done. A centre that no frame is nearest to stays where it is.
///
/// # Errors
///
/// If there are no centres, the dimensions differ, or a value is not finite.
pub fn lloyd(
    frames: ArrayView2<'_, f32>,
    start: ArrayView2<'_, f32>,
    max_iterations: usize,
) -> Result<Array2<f32>> {
    check_size(start.dim())?;
    check_equal("dimensions", frames.ncols(), start.ncols())?;
    check_all("a centre", start, ("finite", f32::is_finite))?;
    check_finite(frames)?;
    let mut centres = start.as_standard_layout().into_owned();
    for _ in 0..max_iterations {
        let clusters = assign(frames, centres.view(), Order::First);
        let mut moved = false;
        for (index, &count) in clusters.counts().indexed_iter().filter(|c| *c.1 > 0.0) {
            let mut centre = centres.row_mut(index);
            centre.zip_mut_with(&clusters.first().row(index), |value, sum| {
                let mean = (sum / count) as f32;
                moved |= mean != *value;
                *value = mean;
            });
        }
        if !moved {
            break;
        }
    }
    Ok(centres)
}

/// Statistics in which each frame belongs wholly to its nearest centre.
pub(crate) fn assign(
    frames: ArrayView2<'_, f32>,
    centres: ArrayView2<'_, f32>,
    order: Order,
) -> Statistics {
    // Short enough that frames are still in cache when they are summed.
    const RUN: usize = 960;
    let dimensions = centres.ncols();
    let packed = with_slice(centres, |centres| Centres::new(centres, dimensions));
    let add = |frames: &[f32], sums: &mut Statistics| {
        let mut moments = sums.moments();
        for (frame, nearest) in with_nearest(&packed, frames, dimensions) {
            moments.add(nearest, 1.0, frame);
        }
    };
    parallel::reduce(
        0..frames.nrows(),
        Statistics::task_frames(centres.dim(), frames.nrows()),
        &|rows| {
            let mut sums = Statistics::zeros(centres.dim(), order);
            for run in frames
                .slice_axis(Axis(0), rows.into())
                .axis_chunks_iter(Axis(0), RUN)
            {
                with_slice(run, |run| add(run, &mut sums));
            }
            sums
        },
        &|left, right| left.plus(&right),
    )
}

fn shrink_distances(frames: ArrayView2<'_, f32>, centres: ArrayView2<'_, f32>, out: &mut [f64]) {
    let (count, dimensions) = centres.dim();
    let grain = parallel::task_frames(count, dimensions);
    with_slice(centres, |centres| {
        let packed = Centres::new(centres, dimensions);
        parallel::fill(frames, grain, (out, &mut [(); 0]), &|frames, out, _| {
            for ((frame, nearest), out) in with_nearest(&packed, frames, dimensions).zip(out) {
                *out = out.min(squared_distance(frame, &centres[nearest * dimensions..]));
            }
        });
    });
}

/// Each frame with the index of its nearest centre.
fn with_nearest<'a>(
    centres: &Centres,
    frames: &'a [f32],
    dimensions: usize,
) -> impl Iterator<Item = (&'a [f32], usize)> + use<'a> {
    let mut nearest = vec![0; frames.len() / dimensions];
    centres.nearest(frames, &mut nearest);
    let nearest = nearest.into_iter().map(|index| index as usize);
    frames.chunks_exact(dimensions).zip(nearest)
}

fn squared_distance(a: &[f32], b: &[f32]) -> f64 {
    let gaps = a.iter().zip(b).map(|(&a, &b)| f64::from(a) - f64::from(b));
    gaps.map(|gap| gap * gap).sum()
}

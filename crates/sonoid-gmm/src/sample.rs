//! A bounded sample of a source, for the k-means start.

use ndarray::{Array2, ArrayView2};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::FrameSource;
use crate::arrays::check_finite;
use crate::error::{Result, check_enough, check_equal, check_size};
use crate::source::map_parts;

const TASK_FRAMES: usize = 1 << 15;

/// Cuts the frames into at most `size` equal stretches and draws one from each, in two passes.
pub(crate) fn draw(
    source: &(impl FrameSource + ?Sized),
    size: usize,
    components: usize,
    seed: u64,
) -> Result<Array2<f32>> {
    if source.parts() == 0 {
        check_enough(0, components)?;
    }
    let shapes = map_parts(
        source,
        TASK_FRAMES,
        |_, frames| check_finite(frames).map(|()| vec![frames.dim()]),
        concatenate,
    )?;
    let (mut starts, mut total) = (Vec::new(), 0);
    for &(frames, _) in &shapes {
        starts.push(total);
        total += frames;
    }
    let dimensions = shapes[0].1;
    check_enough(total, components)?;
    check_size((components, dimensions))?;

    let size = size.clamp(components, total);
    let edge = |stretch: usize| (stretch as u128 * total as u128 / size as u128) as usize;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    // The seeding that follows draws from the start of the same stream.
    random.jump();
    let pick = |stretch| random.random_range(edge(stretch)..edge(stretch + 1));
    let picks: Vec<usize> = (0..size).map(pick).collect();

    let rows_of = |part: usize, frames: ArrayView2<'_, f32>| -> Result<Vec<f32>> {
        check_equal("dimensions", frames.ncols(), dimensions)?;
        check_equal("frames on a second reading", frames.nrows(), shapes[part].0)?;
        let before = |frame| picks.partition_point(|&pick| pick < frame);
        let own = &picks[before(starts[part])..before(starts[part] + frames.nrows())];
        let mut values = Vec::with_capacity(own.len() * dimensions);
        for pick in own {
            values.extend(frames.row(pick - starts[part]));
        }
        Ok(values)
    };
    let values = map_parts(source, TASK_FRAMES, rows_of, concatenate)?;
    Ok(Array2::from_shape_vec((size, dimensions), values).expect("each pick gave one row"))
}

fn concatenate<T>(mut left: Vec<T>, right: Vec<T>) -> Vec<T> {
    left.extend(right);
    left
}

//! Small operations on runs of values and flags.

/// The sum of products, in an order that the compiler can vectorise.
pub(super) fn dot(left: &[f32], right: &[f32]) -> f32 {
    let ((left_chunks, left_rest), (right_chunks, right_rest)) =
        (left.as_chunks::<8>(), right.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (left, right) in left_chunks.iter().zip(right_chunks) {
        add_products(&mut sums, left, right);
    }
    let rest: f32 = left_rest.iter().zip(right_rest).map(|(x, y)| x * y).sum();
    sums.iter().sum::<f32>() + rest
}

pub(super) fn sum(values: &[f32]) -> f32 {
    let (chunks, rest) = values.as_chunks::<8>();
    let mut sums = [0.0; 8];
    chunks.iter().for_each(|chunk| add(&mut sums, chunk));
    sums.iter().sum::<f32>() + rest.iter().sum::<f32>()
}

pub(super) fn add(sums: &mut [f32], values: &[f32]) {
    sums.iter_mut()
        .zip(values)
        .for_each(|(sum, value)| *sum += value);
}

pub(super) fn add_products(sums: &mut [f32], left: &[f32], right: &[f32]) {
    for ((sum, left), right) in sums.iter_mut().zip(left).zip(right) {
        *sum += left * right;
    }
}

/// The largest of values that are not negative.
pub(super) fn max(values: &[f32]) -> f32 {
    values.iter().copied().fold(0.0, f32::max)
}

/// The mean of rows of `columns` values, or zeros if there are none.
pub(super) fn mean_row<'a>(rows: impl Iterator<Item = &'a [f32]>, columns: usize) -> Vec<f32> {
    let mut mean = vec![0.0; columns];
    let count = rows
        .map(|row| add(&mut mean, row))
        .fold(0.0, |count, ()| count + 1.0f32);
    mean.iter_mut().for_each(|sum| *sum /= count.max(1.0));
    mean
}

/// The value that `share` of the others are below. It reorders them, and there must be one.
pub(super) fn quantile(values: &mut [f32], share: f32) -> f32 {
    let rank = ((share * values.len() as f32) as usize).min(values.len() - 1);
    *values.select_nth_unstable_by(rank, f32::total_cmp).1
}

/// Folds each row with the `reach` rows on each side of it, repeating the first and the last.
pub(super) fn slide<T: Copy>(
    values: &[T],
    columns: usize,
    reach: usize,
    fold: impl Fn(T, T) -> T,
) -> Vec<T> {
    let Some(last) = values.len().checked_sub(columns) else {
        return Vec::new();
    };
    let padded = [
        &values[..columns].repeat(reach),
        values,
        &values[last..].repeat(reach),
    ]
    .concat();
    let mut out = padded[..values.len()].to_vec();
    for shift in 1..=2 * reach {
        for (out, &value) in out.iter_mut().zip(&padded[shift * columns..]) {
            *out = fold(*out, value);
        }
    }
    out
}

/// Clears the flags within `reach` of a clear one.
pub(super) fn erode(flags: &[bool], reach: usize) -> Vec<bool> {
    slide(flags, 1, reach, |a, b| a & b)
}

/// Sets the flags within `reach` of a set one.
pub(super) fn dilate(flags: &[bool], reach: usize) -> Vec<bool> {
    slide(flags, 1, reach, |a, b| a | b)
}

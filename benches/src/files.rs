//! The input files of the peer comparison: `NAME.f32` holds a row-major matrix of native `f32`.
//!
//! A model has a row for each component: its weight, its means, its variances.

use std::{fs, path::Path};

use ndarray::{Array2, ArrayView2, Axis, concatenate, s};
use sonoid_gmm::Gmm;

use crate::Result;

/// Reads a matrix.
///
/// # Errors
///
/// If the file cannot be read or does not hold whole rows.
pub fn read(folder: &Path, name: &str, columns: usize) -> Result<Array2<f32>> {
    let path = folder.join(name).with_extension("f32");
    let bytes = fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    let values: Vec<f32> = bytemuck::pod_collect_to_vec(&bytes);
    Ok(Array2::from_shape_vec(
        (values.len() / columns, columns),
        values,
    )?)
}

/// Writes a matrix.
///
/// # Errors
///
/// If the file cannot be written.
pub fn write(folder: &Path, name: &str, matrix: ArrayView2<'_, f32>) -> Result<()> {
    let values: Vec<f32> = matrix.iter().copied().collect();
    let path = folder.join(name).with_extension("f32");
    Ok(fs::write(path, bytemuck::cast_slice(&values))?)
}

/// Reads models of one shape that are stored one after another.
///
/// # Errors
///
/// If the file cannot be read or a model is not valid.
pub fn read_models(
    folder: &Path,
    name: &str,
    (components, dimensions): (usize, usize),
) -> Result<Vec<Gmm>> {
    let rows = read(folder, name, 1 + 2 * dimensions)?;
    let model = |rows: ArrayView2<'_, f32>| {
        let (means, variances) = rows.slice_move(s![.., 1..]).split_at(Axis(1), dimensions);
        Ok(Gmm::new(
            rows.column(0).to_owned(),
            means.to_owned(),
            variances.to_owned(),
        )?)
    };
    rows.axis_chunks_iter(Axis(0), components)
        .map(model)
        .collect()
}

/// Writes one model.
///
/// # Errors
///
/// If the file cannot be written.
pub fn write_model(folder: &Path, name: &str, gmm: &Gmm) -> Result<()> {
    let parts = [
        gmm.weights().insert_axis(Axis(1)),
        gmm.means(),
        gmm.variances(),
    ];
    write(folder, name, concatenate(Axis(1), &parts)?.view())
}

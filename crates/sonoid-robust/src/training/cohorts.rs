//! The Z-norm and T-norm cohorts, as their means and principal axes.

use std::sync::OnceLock;

use ndarray::{Array1, Array2, Axis, concatenate};
use sonoid_adapt::{Packed, PrincipalAxes, Quantized};
use sonoid_core::{Result, parallel};

use crate::{
    band::{Compensation, Extractor, stack, unpack_nap},
    recipe::RobustRecipe,
};

fn unpack<'a>(size: usize, rows: impl Iterator<Item = &'a Quantized<i8>>) -> Array2<f32> {
    stack(size, rows.map(|row| Array1::from_iter(row.to_floats())))
}

/// The principal axes of centred rows, each times its deviation.
fn scaled_axes(centered: &Array2<f32>, rank: usize) -> Result<Array2<f32>> {
    let PrincipalAxes { axes, variances } = PrincipalAxes::fit(centered.view(), rank)?;
    Ok(axes * variances.sqrt().insert_axis(Axis(1)))
}

/// One band's NAP, and the cohort of `probes` after it.
pub(super) fn z_norm(
    recipe: &RobustRecipe,
    nuisance: PrincipalAxes,
    probes: &[Quantized<i8>],
) -> Result<Compensation> {
    // Later steps see the axes as they will be stored.
    let nap_axes = Packed::new(nuisance.axes.view());
    let nap = unpack_nap(&nap_axes, &nuisance.variances, recipe.nap_kept)?;
    let mut probes = unpack(nuisance.axes.ncols(), probes.iter());
    let probe_mean = probes.mean_axis(Axis(0)).expect("a band has probes");
    probes -= &probe_mean;
    nap.remove(probes.view_mut())?;
    let axes = scaled_axes(&probes, recipe.cohort_rank)?;
    let left =
        probes.pow2().sum_axis(Axis(0)) / probes.nrows() as f32 - axes.pow2().sum_axis(Axis(0));
    let left = left.mapv(|variance| variance.max(0.0).sqrt());
    let cohort = concatenate![Axis(0), left.insert_axis(Axis(0)), axes];
    Ok(Compensation {
        nap_axes,
        nap_variances: nuisance.variances,
        nap_kept: recipe.nap_kept,
        probe_mean,
        z_norm_cohort: Packed::new(cohort.view()),
        nap: OnceLock::from(nap),
        z_norm_rows: OnceLock::new(),
    })
}

/// The mean of the `members`, and a centred row for every speaker, member or not. Those who lack the
/// band sit at its mean, and the others are scaled to make up its variance.
fn center(
    members: &Array2<f32>,
    is_member: impl ExactSizeIterator<Item = bool>,
) -> (Array1<f32>, Array2<f32>) {
    let (count, size) = members.dim();
    let mean = members.mean_axis(Axis(0)).unwrap_or(Array1::zeros(size));
    let gain = (is_member.len() as f32 / count as f32).sqrt();
    let mut centered = Array2::zeros((is_member.len(), size));
    let rows = centered.outer_iter_mut().zip(is_member).filter(|it| it.1);
    for ((mut row, _), member) in rows.zip(members.outer_iter()) {
        row.assign(&((&member - &mean) * gain));
    }
    (mean, centered)
}

/// Each band's part of the cohort of `speakers`. The axes are found over all bands together,
/// because a voice that is close to many others is so in every band.
pub(super) fn t_norm(
    recipe: &RobustRecipe,
    extractors: &[Extractor],
    compensations: &[Compensation],
    speakers: &[Vec<Option<Quantized<i8>>>],
) -> Result<Vec<Packed>> {
    let weight = |extractor: &Extractor| {
        extractor.features.recipe.weight + extractor.features.recipe.fallback_weight
    };
    let bands: Vec<_> = extractors.iter().zip(compensations).enumerate().collect();
    let bands = parallel::try_map(&bands, |&(index, (extractor, compensation))| {
        let (size, members) = (extractor.size(), speakers.iter().map(|it| &it[index]));
        let compensated = compensation.compensate(unpack(size, members.clone().flatten()))?;
        let scored = stack(
            size,
            compensated.into_iter().map(|it| it.vector / it.deviation),
        );
        let (mean, centered) = center(&scored, members.map(Option::is_some));
        Ok((mean, centered * weight(extractor)))
    })?;
    let (means, centered): (Vec<_>, Vec<_>) = bands.into_iter().unzip();
    let views: Vec<_> = centered.iter().map(|band| band.view()).collect();
    let joined = concatenate(Axis(1), &views).expect("every band has a row for each speaker");
    drop(centered);

    let axes = scaled_axes(&joined, recipe.cohort_rank)?;
    let mut rest = axes.view();
    let cohort = |(extractor, mean): (&Extractor, Array1<f32>)| {
        let own;
        (own, rest) = rest.split_at(Axis(1), extractor.size());
        let own = &own / weight(extractor);
        Packed::new(concatenate![Axis(0), mean.insert_axis(Axis(0)), own].view())
    };
    Ok(extractors.iter().zip(means).map(cohort).collect())
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn speakers_who_lack_a_band_change_neither_its_mean_nor_its_variance() {
        let members = array![[1.0, 5.0], [3.0, 5.0]];
        let (mean, rows) = center(
            &members,
            [false, true, false, false, true, false, false, false].into_iter(),
        );
        assert_eq!(mean, array![2.0, 5.0]);
        assert_eq!(
            rows.column(0),
            array![0.0, -2.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0]
        );
        assert_eq!(rows.pow2().mean_axis(Axis(0)).unwrap(), array![1.0, 0.0]);
    }
}

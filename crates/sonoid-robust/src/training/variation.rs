//! The second pass: how supervectors vary within a speaker and between speakers.

use std::mem;

use ndarray::{Array1, Array2, Axis};
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_adapt::{BaumWelch, IncrementalAxes, Projection, Quantized};
use sonoid_core::{Reservoir, Result, check_count, parallel};

use super::{Group, Trainer, cohorts};
use crate::{
    band::{BASIS_RANK, Band, Extractor, stack},
    features::SharedEnergies,
};

/// The relevance factor of the speaker's mean that is taken out of their pieces to leave nuisance.
const SPEAKER_RELEVANCE: f32 = 2.0;
/// The residuals in a block of incremental PCA, for each axis.
const BLOCK_PER_AXIS: usize = 12;
/// The members of the Z-norm and the T-norm cohort, and the groups that the embedding is fitted on.
const Z_NORM_PROBES: usize = 2000;
const T_NORM_SPEAKERS: usize = 600;
const EMBEDDING_GROUPS: usize = 4000;
/// A group with this much speech has half the weight in that fit, as its mean is half noise.
const NOISY_SECONDS: f32 = 5.0;

/// What a group gives one band.
struct Summary {
    /// Each version's supervector about the group's mean.
    residuals: Vec<Array1<f32>>,
    /// The probes of a few versions, and the mean of all.
    probes: Vec<Quantized<i8>>,
    mean_probe: Quantized<i8>,
    voiceprint: Quantized<i8>,
}

/// What one band keeps of all groups.
struct Gathered<'a> {
    extractor: &'a Extractor,
    block: Vec<Array1<f32>>,
    nuisance: IncrementalAxes,
    probes: Reservoir<Quantized<i8>>,
    mean_probes: Reservoir<(Quantized<i8>, f32)>,
}

impl Gathered<'_> {
    fn is_full(&self) -> bool {
        self.block.len() >= BLOCK_PER_AXIS * self.extractor.features.recipe.nuisance_rank.max(32)
    }
}

impl Trainer<'_> {
    pub(super) fn bands(&self, extractors: Vec<Extractor>) -> Result<Vec<Band>> {
        let mut bands = Vec::new();
        for extractor in &extractors {
            bands.push(Gathered {
                extractor,
                block: Vec::new(),
                nuisance: IncrementalAxes::new(extractor.features.recipe.nuisance_rank)?,
                probes: Reservoir::new(Z_NORM_PROBES),
                mean_probes: Reservoir::new(EMBEDDING_GROUPS),
            });
        }
        // The speakers with the most speech, and their voiceprint in each band that they have.
        let mut speakers = Vec::<(f32, Vec<_>)>::new();
        let task = |group: &Group, rng: &mut _| {
            let summaries = self.summaries(group, &extractors, rng)?;
            Ok((group.number, group.speech_seconds, summaries))
        };
        self.pass(
            "training subspaces",
            task,
            |(number, seconds, summaries)| {
                let voiceprints = bands.iter_mut().zip(summaries).map(|(band, summary)| {
                    let summary: Summary = summary?;
                    band.block.extend(summary.residuals);
                    band.probes.extend(summary.probes);
                    band.mean_probes.offer((summary.mean_probe, seconds));
                    Some(summary.voiceprint)
                });
                let voiceprints = voiceprints.collect();
                if number == 0 {
                    let place = speakers.partition_point(|&(other, _)| other >= seconds);
                    speakers.insert(place, (seconds, voiceprints));
                    speakers.truncate(T_NORM_SPEAKERS);
                }
                match bands.iter().any(Gathered::is_full) {
                    true => update_nuisance(&mut bands),
                    false => Ok(()),
                }
            },
        )?;
        update_nuisance(&mut bands)?;

        let stage = self.progress.stage("training cohorts", bands.len())?;
        let fitted = parallel::try_map(&bands, |band| {
            let probes = band.probes.clone().into_vec();
            check_count("pieces of speech in a band", probes.len(), 2)?;
            let nuisance = band.nuisance.axes().expect("a probe comes with a residual");
            let compensation = cohorts::z_norm(self.recipe, nuisance, &probes)?;
            let projection = projection(band, &compensation.probe_mean)?;
            stage.advance()?;
            Ok((compensation, projection))
        })?;
        drop(bands);
        let (compensations, projections): (Vec<_>, Vec<_>) = fitted.into_iter().unzip();
        let speakers: Vec<_> = speakers.into_iter().map(|(_, bands)| bands).collect();
        let cohorts = cohorts::t_norm(self.recipe, &extractors, &compensations, &speakers)?;
        let parts = extractors.into_iter().zip(compensations).zip(cohorts);
        let band = |(((extractor, compensation), cohort), projection)| {
            Band::new(extractor, compensation, cohort, projection)
        };
        Ok(parts.zip(projections).map(band).collect())
    }

    fn summaries(
        &self,
        group: &Group,
        extractors: &[Extractor],
        rng: &mut impl Rng,
    ) -> Result<Vec<Option<Summary>>> {
        let takes: Vec<_> = group.takes.iter().map(|it| (it, rng.next_u64())).collect();
        let mut takes = parallel::try_map(&takes, |&(take, seed)| {
            let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
            let mut bands = vec![Vec::new(); extractors.len()];
            for snr_db in self.snrs_db.iter().copied().map(Some).chain([None]) {
                for version in self.versions(take, snr_db, rng)? {
                    let shared = &mut SharedEnergies::new(&version.piece);
                    for (extractor, statistics) in extractors.iter().zip(&mut bands) {
                        if version.trains(&extractor.features) {
                            statistics.push(extractor.statistics(shared)?);
                        }
                    }
                }
            }
            Ok(bands)
        })?;
        let summary = |(index, extractor)| {
            let versions = takes.iter_mut().flat_map(|it| mem::take(&mut it[index]));
            summarize(extractor, versions.collect(), self.recipe.relevance, rng)
        };
        extractors.iter().enumerate().map(summary).collect()
    }
}

fn summarize(
    extractor: &Extractor,
    versions: Vec<BaumWelch>,
    relevance: f32,
    rng: &mut impl Rng,
) -> Result<Option<Summary>> {
    let Some((first, others)) = versions.split_first() else {
        return Ok(None);
    };
    let mut total = first.clone();
    others.iter().try_for_each(|it| total.add_scaled(1.0, it))?;
    let own_mean = &total.sums / (&total.counts + SPEAKER_RELEVANCE).insert_axis(Axis(1));
    let (share, mut mean_probe) = (1.0 / versions.len() as f32, Array1::zeros(extractor.size()));
    let (mut residuals, mut probes) = (Vec::new(), Vec::new());
    for version in versions {
        let sums: Array2<f32> =
            &version.sums - &own_mean * &version.counts.view().insert_axis(Axis(1));
        let counts = version.counts.clone();
        residuals.push(extractor.supervector(BaumWelch { counts, sums }));
        let probe = extractor.probe(version, 1.0);
        mean_probe.scaled_add(share, &probe);
        // Copies of one take are alike, so few of them enter the cohort.
        if probes.is_empty() || rng.random_ratio(1, 8) {
            probes.push(Quantized::bytes(&probe.to_vec()));
        }
    }
    Ok(Some(Summary {
        residuals,
        probes,
        mean_probe: Quantized::bytes(&mean_probe.to_vec()),
        voiceprint: Quantized::bytes(&extractor.adapted(&total, relevance)?.to_vec()),
    }))
}

fn update_nuisance(bands: &mut [Gathered<'_>]) -> Result<()> {
    let updated = parallel::try_map(bands, |band| {
        let mut nuisance = band.nuisance.clone();
        if !band.block.is_empty() {
            nuisance.update(stack(band.extractor.size(), &band.block).view())?;
        }
        Ok(nuisance)
    })?;
    for (band, nuisance) in bands.iter_mut().zip(updated) {
        band.nuisance = nuisance;
        band.block.clear();
    }
    Ok(())
}

fn projection(band: &Gathered<'_>, probe_mean: &Array1<f32>) -> Result<Option<Projection>> {
    let rank = band.extractor.features.recipe.embedding_dimensions;
    if rank == 0 {
        return Ok(None);
    }
    let centered = |(mean, seconds): (Quantized<i8>, f32)| {
        let gain = (seconds / (seconds + NOISY_SECONDS)).sqrt();
        let values = mean
            .to_floats()
            .zip(probe_mean)
            .map(|(x, mean)| gain * (x - mean));
        Quantized::bytes(&Vec::from_iter(values))
    };
    let means = band
        .mean_probes
        .clone()
        .into_vec()
        .into_iter()
        .map(centered);
    let shape = band.extractor.shape();
    Ok(Some(Projection::fit(
        &Vec::from_iter(means),
        shape,
        BASIS_RANK,
        rank,
    )?))
}

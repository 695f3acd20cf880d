//! The recogniser and its voiceprints in and out of records.

use std::sync::{Arc, OnceLock};

use ndarray::{Array1, Array2, Axis};
use serde::{Deserialize, Serialize};
use sonoid_adapt::{Packed, Projection, Quantized, Ubm};
use sonoid_core::{Persistent, Record, Result};
use sonoid_dsp::augment::MelNoises;

use crate::{
    Robust, RobustRecipe, RobustVoiceprint,
    band::{BASIS_RANK, Band, Compensation, Extractor},
    features::FeaturePlan,
    model::Model,
    self_score::SelfScore,
    training::KEPT_NOISES,
    voiceprint::{BandVoiceprint, MAX_SCALE, check_all},
};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct VoiceprintSettings {
    speech_seconds: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    self_score: Option<SelfScore>,
}

impl Persistent for Robust {
    fn to_record(&self) -> Result<Record<'_>> {
        let mut record = Record::new(&self.0.recipe)?.with("noises", self.0.noise_bank.codes());
        for (index, band) in self.0.bands.iter().enumerate() {
            let (compensation, name) = (&band.compensation, |part| format!("{index}.{part}"));
            let background = std::slice::from_ref(band.extractor.ubm.gmm());
            record = record
                .with_mixtures(index, background)?
                .with(
                    name("nuisance.variances"),
                    compensation.nap_variances.view(),
                )
                .with(name("probes.mean"), compensation.probe_mean.view());
            record = with_packed(record, &name("nuisance"), &compensation.nap_axes);
            record = with_packed(record, &name("probes"), &compensation.z_norm_cohort);
            record = with_packed(record, &name("speakers"), &band.t_norm_cohort);
            if let Some((basis, axes)) = band.projection.as_ref().map(Projection::parts) {
                record = with_packed(record, &name("embedding"), axes)
                    .with(name("embedding.basis"), basis);
            }
        }
        Ok(record)
    }

    fn from_record(record: &Record<'_>) -> Result<Self> {
        let recipe: RobustRecipe = record.settings()?;
        let (segmenter, plans) = Model::plan(&recipe)?;
        let band = |(index, plan)| read_band(record, index, plan, &recipe);
        let bands = plans
            .into_iter()
            .enumerate()
            .map(band)
            .collect::<Result<_>>()?;
        let noises = (KEPT_NOISES.0, KEPT_NOISES.1, recipe.mel.filters);
        Ok(Self(Arc::new(Model {
            noise_bank: MelNoises::from_codes(record.array("noises", noises)?)?,
            identity: Arc::default(),
            recipe,
            segmenter,
            bands,
        })))
    }

    fn voiceprint_to_record<'a>(&self, voiceprint: &'a RobustVoiceprint) -> Result<Record<'a>> {
        let bands = &voiceprint.bands;
        let vectors: Vec<_> = bands.iter().map(|band| &band.vector.values[..]).collect();
        let numbers =
            |band: &BandVoiceprint| [band.vector.scale, band.deviation, band.speech_seconds];
        let counts = bands.iter().flat_map(|band| &band.counts).copied();
        let removed = bands.iter().flat_map(|band| &band.removed).copied();
        let settings = VoiceprintSettings {
            speech_seconds: voiceprint.speech_seconds,
            self_score: voiceprint.self_score,
        };
        Ok(Record::new(&settings)?
            .with_copy("vector", &Array1::from(vectors.concat()))
            .with_copy(
                "bands",
                &Array2::from(Vec::from_iter(bands.iter().map(numbers))),
            )
            .with_copy("counts", &Array1::from_iter(counts))
            .with_copy("nuisance", &Array1::from_iter(removed)))
    }

    fn voiceprint_from_record(&self, record: &Record<'_>) -> Result<RobustVoiceprint> {
        let settings: VoiceprintSettings = record.settings()?;
        let lengths = || self.0.bands.iter().map(Band::voiceprint_lengths);
        let total = |part: usize| lengths().map(|lengths| lengths[part]).sum::<usize>();
        let vector = record.array::<i8, _>("vector", total(0))?;
        let counts = record.array::<f32, _>("counts", total(1))?;
        let removed = record.array::<f32, _>("nuisance", total(2))?;
        let numbers = record.array::<f32, _>("bands", (self.0.bands.len(), 3))?;

        let mut ends = [0; 3];
        let band = |(lengths, numbers): ([usize; 3], ndarray::ArrayView1<'_, f32>)| {
            let [values, components, axes] = std::array::from_fn(|part| {
                ends[part] += lengths[part];
                ends[part] - lengths[part]..ends[part]
            });
            BandVoiceprint {
                vector: Quantized {
                    values: vector.slice_axis(Axis(0), values.into()).to_vec().into(),
                    scale: numbers[0],
                },
                deviation: numbers[1],
                speech_seconds: numbers[2],
                counts: counts.slice_axis(Axis(0), components.into()).to_owned(),
                removed: removed.slice_axis(Axis(0), axes.into()).to_owned(),
            }
        };
        let bands = lengths().zip(numbers.outer_iter()).map(band).collect();
        RobustVoiceprint::checked(settings.speech_seconds, settings.self_score, bands)
    }
}

fn read_band(
    record: &Record<'_>,
    index: usize,
    features: FeaturePlan,
    recipe: &RobustRecipe,
) -> Result<Band> {
    let cohort_rank = recipe.cohort_rank;
    let name = |part| format!("{index}.{part}");
    let (components, rank) = (features.recipe.components, features.recipe.nuisance_rank);
    let background = record
        .mixtures(index, (1, components, features.dimensions))?
        .remove(0);
    let extractor = Extractor {
        ubm: Ubm::new(background, features.aligned())?,
        features,
    };
    let size = extractor.size();
    let compensation = Compensation {
        nap_axes: read_packed(record, &name("nuisance"), (rank, size))?,
        nap_variances: record.array(&name("nuisance.variances"), rank)?,
        nap_kept: recipe.nap_kept,
        probe_mean: record.array(&name("probes.mean"), size)?,
        z_norm_cohort: read_packed(record, &name("probes"), (1 + cohort_rank, size))?,
        nap: OnceLock::new(),
        z_norm_rows: OnceLock::new(),
    };
    check_all("a variance", &compensation.nap_variances, 0.0, f32::MAX)?;
    check_all("a mean probe's value", &compensation.probe_mean, -1.0, 1.0)?;
    let t_norm_cohort = read_packed(record, &name("speakers"), (1 + cohort_rank, size))?;
    let (rank, mut projection) = (extractor.features.recipe.embedding_dimensions, None);
    if rank > 0 {
        let basis = record.array(&name("embedding.basis"), (BASIS_RANK, components))?;
        check_all("a basis vector's value", &basis, -2.0, 2.0)?;
        let shape = (rank, BASIS_RANK * extractor.features.dimensions);
        let axes = read_packed(record, &name("embedding"), shape)?;
        projection = Some(Projection::from_parts(basis, axes));
    }
    Ok(Band::new(
        extractor,
        compensation,
        t_norm_cohort,
        projection,
    ))
}

fn with_packed<'a>(record: Record<'a>, name: &str, matrix: &'a Packed) -> Record<'a> {
    let (codes, multipliers, scales) = matrix.parts();
    record
        .with(format!("{name}.codes"), codes)
        .with(format!("{name}.multipliers"), multipliers)
        .with(format!("{name}.scales"), scales)
}

fn read_packed(record: &Record<'_>, name: &str, (rows, columns): (usize, usize)) -> Result<Packed> {
    let widths = Packed::part_widths(columns);
    let codes = record.array(&format!("{name}.codes"), (rows, widths.0))?;
    let multipliers = record.array(&format!("{name}.multipliers"), (rows, widths.1))?;
    let scales = record.array::<f32, _>(&format!("{name}.scales"), rows)?;
    check_all("a scale", &scales, 0.0, MAX_SCALE)?;
    Ok(Packed::from_parts(columns, (codes, multipliers, scales))?)
}

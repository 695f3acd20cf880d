//! The recogniser and its voiceprints in and out of records.

use std::sync::{Arc, OnceLock};

use ndarray::{Array1, Array2, Axis};
use serde::{Deserialize, Serialize};
use sonoid_adapt::Encoder;

use super::{
    Model, Robust, RobustRecipe, RobustVoiceprint,
    augment::NoiseBank,
    band::{Band, BandEncoder, Variation},
    compact::{MAX_SCALE, Packed, Scaled},
    features::FeaturePlan,
    training::KEPT_NOISES,
    voiceprint::BandPrint,
};
use crate::{
    Persistent, Record, Result,
    error::check_range,
    mixtures::{read_mixtures, with_mixtures},
};

const MAX_AMOUNT: f32 = 1e12;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Amount {
    speech_seconds: f32,
}

impl Persistent for Robust {
    fn to_record(&self) -> Result<Record<'_>> {
        let mut record = Record::new(&self.0.recipe)?.with("noises", self.0.noise_bank.0.view());
        for (index, band) in self.0.bands.iter().enumerate() {
            let (variation, name) = (&band.variation, |part| format!("{index}.{part}"));
            let background = std::slice::from_ref(band.encoder.encoder.background());
            record = with_mixtures(record, index, background)
                .with(
                    name("nuisance.variances"),
                    variation.nuisance_variances.view(),
                )
                .with(name("probes.mean"), variation.probe_mean.view());
            record = variation.nuisance_axes.write(record, &name("nuisance"));
            record = variation.probe_spread.write(record, &name("probes"));
            record = band.speakers.write(record, &name("speakers"));
        }
        Ok(record)
    }

    fn from_record(record: &Record<'_>) -> Result<Self> {
        let recipe: RobustRecipe = record.settings()?;
        let (analyzer, plans) = Model::plan(&recipe)?;
        let band = |(index, plan)| read_band(record, index, plan, recipe.cohort_rank);
        let bands = plans
            .into_iter()
            .enumerate()
            .map(band)
            .collect::<Result<_>>()?;
        let noises = (KEPT_NOISES.0, KEPT_NOISES.1, recipe.mel.filters);
        Ok(Self(Arc::new(Model {
            noise_bank: NoiseBank(record.array("noises", noises)?),
            recipe,
            analyzer,
            bands,
        })))
    }

    fn voiceprint_to_record<'a>(&self, voiceprint: &'a RobustVoiceprint) -> Result<Record<'a>> {
        let bands = &voiceprint.bands;
        let vectors: Vec<_> = bands.iter().map(|band| &band.vector.values[..]).collect();
        let numbers = |band: &BandPrint| [band.vector.scale, band.deviation, band.speech_seconds];
        let counts = bands.iter().flat_map(|band| &band.counts).copied();
        let removed = bands.iter().flat_map(|band| &band.removed).copied();
        let speech_seconds = voiceprint.speech_seconds;
        Ok(Record::new(&Amount { speech_seconds })?
            .with_copy("vector", &Array1::from(vectors.concat()))
            .with_copy(
                "bands",
                &Array2::from(Vec::from_iter(bands.iter().map(numbers))),
            )
            .with_copy("counts", &Array1::from_iter(counts))
            .with_copy("nuisance", &Array1::from_iter(removed)))
    }

    fn voiceprint_from_record(&self, record: &Record<'_>) -> Result<RobustVoiceprint> {
        let Amount { speech_seconds } = record.settings()?;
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
            BandPrint {
                vector: Scaled {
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
        RobustVoiceprint::checked(speech_seconds, bands)
    }
}

impl RobustVoiceprint {
    /// Enrolment and loading keep the same limits, so that whatever is saved can be loaded.
    pub(super) fn checked(speech_seconds: f32, bands: Arc<[BandPrint]>) -> Result<Self> {
        check_range("speech_seconds", speech_seconds, 0.0..=MAX_AMOUNT)?;
        for band in bands.iter() {
            check_all("a count", &band.counts, 0.0, MAX_AMOUNT)?;
            check_all("a nuisance term", &band.removed, -MAX_AMOUNT, MAX_AMOUNT)?;
            check_range("a scale", band.vector.scale, 0.0..=MAX_SCALE)?;
            check_range("a deviation", band.deviation, 1e-9..=MAX_AMOUNT)?;
            check_range("a band's seconds", band.speech_seconds, 0.0..=MAX_AMOUNT)?;
        }
        Ok(Self {
            speech_seconds,
            bands,
        })
    }
}

fn read_band(
    record: &Record<'_>,
    index: usize,
    features: FeaturePlan,
    cohort_rank: usize,
) -> Result<Band> {
    let name = |part| format!("{index}.{part}");
    let (components, rank) = (features.recipe.components, features.recipe.nuisance_rank);
    let background = read_mixtures(record, index, (1, components, features.dimensions))?.remove(0);
    let encoder = BandEncoder {
        encoder: Encoder::new(background, features.aligned())?,
        features,
    };
    let size = encoder.size();
    let variation = Variation {
        nuisance_axes: Packed::read(record, &name("nuisance"), (rank, size))?,
        nuisance_variances: record.array(&name("nuisance.variances"), rank)?,
        probe_mean: record.array(&name("probes.mean"), size)?,
        probe_spread: Packed::read(record, &name("probes"), (1 + cohort_rank, size))?,
        nuisance: OnceLock::new(),
    };
    check_all("a variance", &variation.nuisance_variances, 0.0, f32::MAX)?;
    check_all("a mean probe's value", &variation.probe_mean, -1.0, 1.0)?;
    let speakers = Packed::read(record, &name("speakers"), (1 + cohort_rank, size))?;
    Ok(Band::new(encoder, variation, speakers))
}

fn check_all<'a>(
    name: &'static str,
    values: impl IntoIterator<Item = &'a f32>,
    least: f32,
    most: f32,
) -> Result<()> {
    values
        .into_iter()
        .try_for_each(|&value| check_range(name, value, least..=most))
}

#[cfg(all(test, feature = "files", feature = "pretrained"))]
mod tests {
    use super::*;
    use crate::{Audio, Gallery, Recognizer};

    #[test]
    fn enrolment_never_gives_a_voiceprint_that_could_not_be_loaded() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/test/john.flac");
        let clip = [Audio::open(path).unwrap()];
        let gallery = Gallery::pretrained().unwrap();
        let model = gallery.recognizer();
        let voiceprint = model.enroll(None, &clip).unwrap();
        let record = model.voiceprint_to_record(&voiceprint).unwrap();
        let huge = Array1::from_elem(record.tensors["nuisance"].shape[0], MAX_AMOUNT);
        let extreme = model.voiceprint_from_record(&record.with_copy("nuisance", &huge));
        assert!(model.enroll(Some(&extreme.unwrap()), &clip).is_err());
    }
}

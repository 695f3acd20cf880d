//! Enrolment: from pieces to a compact supervector for each band.

use std::sync::Arc;

use ndarray::{Array1, Array2, Axis};
use sonoid_adapt::{BaumWelch, Quantized};
use sonoid_core::{Piece, Pieces, Result, check_count, check_range, parallel};
use sonoid_dsp::augment::{MelAugmenter, MelChannel};

use crate::{band::Band, features::SharedEnergies, model::Model};

/// A voiceprint gains from noise and a little colouring, but reverberation blurs it.
const CHANNEL: MelChannel<'_> = MelChannel {
    ripples: &[(40, 1.0)],
    room_share: 0.0,
};
/// No stored scale comes near this, and with it no score can overflow.
pub(crate) const MAX_SCALE: f32 = 1e4;
const MAX_SUM: f32 = 1e12;
/// Pieces that are gathered before threads share them out.
const BATCH: usize = 16;
/// Sums are kept in integers of this unit, so that their order cannot change a bit of them.
const UNIT: f32 = 1.0 / 65_536.0;

/// What a [`Robust`](crate::Robust) recogniser keeps of a speaker: about 75 KB, and no audio.
#[derive(Debug, Clone, PartialEq)]
pub struct RobustVoiceprint {
    pub(crate) speech_seconds: f32,
    pub(crate) bands: Arc<[BandVoiceprint]>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct BandVoiceprint {
    pub(crate) vector: Quantized<i8>,
    /// The Z-norm divisor: the deviation of the cohort's scores against the vector.
    pub(crate) deviation: f32,
    /// The speech that had this band.
    pub(crate) speech_seconds: f32,
    /// With these two, MAP and NAP can be undone, so that more audio can be added.
    pub(crate) counts: Array1<f32>,
    pub(crate) removed: Array1<f32>,
}

impl RobustVoiceprint {
    /// Enrolment and loading keep the same limits, so that whatever is saved can be loaded.
    pub(crate) fn checked(speech_seconds: f32, bands: Arc<[BandVoiceprint]>) -> Result<Self> {
        check_range("speech_seconds", speech_seconds, 0.0..=MAX_SUM)?;
        for band in bands.iter() {
            check_all("a count", &band.counts, 0.0, MAX_SUM)?;
            check_all("a nuisance term", &band.removed, -MAX_SUM, MAX_SUM)?;
            check_range("a scale", band.vector.scale, 0.0..=MAX_SCALE)?;
            check_range("a deviation", band.deviation, 1e-9..=MAX_SUM)?;
            check_range("a band's seconds", band.speech_seconds, 0.0..=MAX_SUM)?;
        }
        Ok(Self {
            speech_seconds,
            bands,
        })
    }
}

pub(crate) fn check_all<'a>(
    name: &'static str,
    values: impl IntoIterator<Item = &'a f32>,
    least: f32,
    most: f32,
) -> Result<()> {
    values
        .into_iter()
        .try_for_each(|&value| check_range(name, value, least..=most))
}

/// One band's sums over pieces and their copies.
struct Total {
    counts: Array1<i64>,
    sums: Array2<i64>,
    seconds: i64,
}

fn fixed(value: f32) -> i64 {
    (value / UNIT) as i64
}

fn float(value: i64) -> f32 {
    value as f32 * UNIT
}

impl Total {
    fn new(band: &Band) -> Self {
        let shape = band.extractor.shape();
        Self {
            counts: Array1::zeros(shape.0),
            sums: Array2::zeros(shape),
            seconds: 0,
        }
    }

    fn add(&mut self, statistics: &BaumWelch, seconds: f32) {
        let add = |total: &mut i64, &value: &f32| *total = total.wrapping_add(fixed(value));
        self.counts.zip_mut_with(&statistics.counts, add);
        self.sums.zip_mut_with(&statistics.sums, add);
        add(&mut self.seconds, &seconds);
    }
}

impl Model {
    pub(crate) fn enroll(
        &self,
        earlier: Option<&RobustVoiceprint>,
        pieces: Pieces<'_>,
    ) -> Result<RobustVoiceprint> {
        let augmenter = MelAugmenter::new(&self.noise_bank, self.segmenter.mel(), CHANNEL)?;
        let mut totals: Vec<_> = self.bands.iter().map(Total::new).collect();
        let (mut seconds, mut count) = (0, 0);
        let task = |piece: &Piece| {
            let bands = self.augmented_statistics(piece, &augmenter)?;
            Ok((bands, piece.speech_seconds()))
        };
        parallel::try_map_stream(pieces, BATCH, task, |(bands, speech_seconds)| {
            for (band, statistics) in bands {
                totals[band].add(&statistics, speech_seconds);
            }
            seconds += fixed(speech_seconds);
            count += 1;
            Ok(())
        })?;
        check_count("pieces of speech", count, 1)?;

        let mut speech_seconds = float(seconds);
        if let Some(earlier) = earlier {
            speech_seconds += earlier.speech_seconds;
            for ((total, band), print) in totals.iter_mut().zip(&self.bands).zip(&*earlier.bands) {
                total.add(&self.recover(band, print)?, print.speech_seconds);
            }
        }
        let bands: Vec<_> = self.bands.iter().zip(&totals).collect();
        let bands = parallel::try_map(&bands, |(band, total)| self.band_voiceprint(band, total))?;
        RobustVoiceprint::checked(speech_seconds, bands.into())
    }

    /// For each band that a piece has, the statistics of the piece and its noisy copies together.
    fn augmented_statistics(
        &self,
        piece: &Piece,
        augmenter: &MelAugmenter<'_>,
    ) -> Result<Vec<(usize, BaumWelch)>> {
        let clean = piece.energies();
        let mut totals = self.statistics(piece)?;
        let content = clean.to_slice().expect("pieces are row-major");
        let rng = &mut parallel::content_rng(self.recipe.seed, content);
        for &snr_db in &self.recipe.enrollment_snrs_db {
            let copy = augmenter.copy(clean, snr_db, rng)?;
            let shared = &mut SharedEnergies::new(copy.view(), piece.is_speech());
            for (band, total) in &mut totals {
                let statistics = self.bands[*band].extractor.statistics(shared)?;
                total.counts += &statistics.counts;
                total.sums += &statistics.sums;
            }
        }
        Ok(totals)
    }

    fn band_voiceprint(&self, band: &Band, total: &Total) -> Result<BandVoiceprint> {
        let counts = total.counts.mapv(float);
        let ubm = &band.extractor.ubm;
        let gains = ubm.map_gains(counts.view(), self.recipe.relevance)?;
        let compensated = band
            .compensation
            .compensate((total.sums.mapv(float) * gains).into_flat())?;
        Ok(BandVoiceprint {
            vector: Quantized::bytes(&compensated.vector.to_vec()),
            deviation: compensated.deviation,
            speech_seconds: float(total.seconds),
            counts,
            removed: compensated.removed,
        })
    }

    /// The inverse of [`band_voiceprint`](Self::band_voiceprint), but for its rounding.
    fn recover(&self, band: &Band, print: &BandVoiceprint) -> Result<BaumWelch> {
        let mut vector = Array1::from_iter(print.vector.to_floats()).insert_axis(Axis(0));
        let removed = print.removed.view().insert_axis(Axis(0));
        band.compensation
            .nap()?
            .restore(vector.view_mut(), removed)?;
        let sums = vector.into_shape_with_order(band.extractor.shape());
        let ubm = &band.extractor.ubm;
        let gains = ubm.map_gains(print.counts.view(), self.recipe.relevance)?;
        Ok(BaumWelch {
            sums: sums.expect("the voiceprint's shape was checked") / gains,
            counts: print.counts.clone(),
        })
    }
}

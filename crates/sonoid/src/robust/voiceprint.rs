//! Enrolment: from recordings to one compact vector.

use std::sync::Arc;

use ndarray::{Array1, Array2, Axis};
use sonoid_adapt::Deviations;

use super::{
    Model,
    augment::{Augmenter, Purpose},
    band::Band,
    compact::Scaled,
    features::{Views, from_rows},
    pieces::Piece,
};
use crate::{Audio, Result, input, parallel};

/// Pieces that are gathered before threads share them out.
const BATCH: usize = 16;
/// Sums are kept in integers of this unit, so that their order cannot change a bit of them.
const UNIT: f32 = 1.0 / 65_536.0;

/// What a [`Robust`](super::Robust) recogniser keeps of a speaker: about 75 KB, and no audio.
#[derive(Debug, Clone, PartialEq)]
pub struct RobustVoiceprint {
    pub(super) speech_seconds: f32,
    pub(super) bands: Arc<[BandPrint]>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct BandPrint {
    pub(super) vector: Scaled<i8>,
    /// The deviation of other speakers' scores against the vector.
    pub(super) deviation: f32,
    /// The speech that had this band.
    pub(super) speech_seconds: f32,
    /// With these two, the vector gives back the sums that more audio adds to.
    pub(super) counts: Array1<f32>,
    pub(super) removed: Array1<f32>,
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
        let shape = band.encoder.encoder.background().means().dim();
        Self {
            counts: Array1::zeros(shape.0),
            sums: Array2::zeros(shape),
            seconds: 0,
        }
    }

    fn add(&mut self, deviations: &Deviations, seconds: f32) {
        let add = |total: &mut i64, &value: &f32| *total = total.wrapping_add(fixed(value));
        self.counts.zip_mut_with(&deviations.counts, add);
        self.sums.zip_mut_with(&deviations.sums, add);
        add(&mut self.seconds, &seconds);
    }
}

impl Model {
    pub(super) fn enroll(
        &self,
        earlier: Option<&RobustVoiceprint>,
        recordings: &[Audio],
    ) -> Result<RobustVoiceprint> {
        let augmenter = Augmenter::new(&self.noise_bank, &self.analyzer.mel, Purpose::Enrollment);
        let mut totals: Vec<_> = self.bands.iter().map(Total::new).collect();
        let mut add = |batch: &mut Vec<Piece>| -> Result<()> {
            let encoded = parallel::try_map(batch, |piece| self.encode_copies(piece, &augmenter))?;
            for (piece, bands) in batch.drain(..).zip(encoded) {
                for (band, deviations) in bands {
                    totals[band].add(&deviations, piece.speech_seconds);
                }
            }
            Ok(())
        };

        let (mut batch, mut seconds) = (Vec::new(), 0);
        let read = |audio| {
            self.analyzer.read(audio, |piece| {
                seconds += fixed(piece.speech_seconds);
                batch.push(piece);
                if batch.len() == BATCH {
                    add(&mut batch)
                } else {
                    Ok(())
                }
            })
        };
        let amounts = recordings.iter().map(read).collect::<Result<Vec<_>>>()?;
        input::check_speech(recordings, &amounts)?;
        add(&mut batch)?;

        let mut speech_seconds = float(seconds);
        if let Some(earlier) = earlier {
            speech_seconds += earlier.speech_seconds;
            for ((total, band), print) in totals.iter_mut().zip(&self.bands).zip(&*earlier.bands) {
                total.add(&self.recover(band, print)?, print.speech_seconds);
            }
        }
        let bands: Vec<_> = self.bands.iter().zip(&totals).collect();
        let bands = parallel::try_map(&bands, |(band, total)| self.band_print(band, total))?;
        RobustVoiceprint::checked(speech_seconds, bands.into())
    }

    /// For each band that a piece has, the deviations of the piece and its noisy copies together.
    fn encode_copies(
        &self,
        piece: &Piece,
        augmenter: &Augmenter<'_>,
    ) -> Result<Vec<(usize, Deviations)>> {
        let clean = piece.energies.view();
        let mut totals = self.encode(clean, piece.bandwidth)?;
        let content = clean.to_slice().expect("pieces are row-major");
        let rng = &mut input::content_rng(self.recipe.seed, content);
        for &snr_db in &self.recipe.enrollment_snrs_db {
            let copy = augmenter.copy(clean, snr_db, rng)?;
            let views = &mut Views::new(copy.view());
            for (band, total) in &mut totals {
                let deviations = self.bands[*band].encoder.encode(views)?;
                total.counts += &deviations.counts;
                total.sums += &deviations.sums;
            }
        }
        Ok(totals)
    }

    fn band_print(&self, band: &Band, total: &Total) -> Result<BandPrint> {
        let counts = total.counts.mapv(float);
        let gains = band
            .encoder
            .voiceprint_gains(counts.view(), self.recipe.relevance);
        let compensated = band
            .variation
            .compensate((total.sums.mapv(float) * gains).into_flat())?;
        Ok(BandPrint {
            vector: Scaled::bytes(&compensated.vector.to_vec()),
            deviation: compensated.deviation,
            speech_seconds: float(total.seconds),
            counts,
            removed: compensated.removed,
        })
    }

    /// The inverse of [`band_print`](Self::band_print), but for its rounding.
    fn recover(&self, band: &Band, print: &BandPrint) -> Result<Deviations> {
        let mut sums = from_rows(print.vector.to_floats().collect(), band.encoder.size());
        let removed = print.removed.view().insert_axis(Axis(0));
        band.variation
            .nuisance()?
            .restore(sums.view_mut(), removed)?;
        let sums = from_rows(sums.into_iter().collect(), band.encoder.features.dimensions);
        Ok(Deviations {
            sums: sums
                / band
                    .encoder
                    .voiceprint_gains(print.counts.view(), self.recipe.relevance),
            counts: print.counts.clone(),
        })
    }
}

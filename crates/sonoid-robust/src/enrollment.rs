//! Enrolment: from pieces and their noisy copies to a voiceprint.

use std::iter;

use ndarray::{Array1, Array2, Axis};
use rand::Rng;
use sonoid_adapt::{BaumWelch, Quantized};
use sonoid_core::{Piece, Pieces, Result, check_count, parallel};
use sonoid_dsp::augment::MelAugmenter;

use crate::{
    band::{Band, Compensated, stack},
    features::SharedEnergies,
    model::Model,
    self_score::{Fold, HeldOut},
    voiceprint::{BandVoiceprint, RobustVoiceprint},
};

/// Pieces that are gathered before threads share them out.
const BATCH: usize = 16;
/// Sums are kept in integers of this unit, so that their order cannot change a bit of them.
const UNIT: f32 = 1.0 / 65_536.0;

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
        let augmenter = MelAugmenter::new(&self.noise_bank, self.segmenter.mel())?;
        let mut totals: Vec<_> = self.bands.iter().map(Total::new).collect();
        let (mut held_out, mut seconds, mut count) = (HeldOut::default(), 0, 0);
        let task = |piece: &Piece| self.augmented_statistics(piece, &augmenter);
        parallel::try_map_stream(pieces, BATCH, task, |(key, piece)| {
            for (total, statistics) in totals.iter_mut().zip(&piece.with_copies) {
                statistics
                    .iter()
                    .for_each(|it| total.add(it, piece.seconds));
            }
            seconds += fixed(piece.seconds);
            count += 1;
            held_out.offer(key, piece);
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
        let folds = held_out.into_folds(speech_seconds);
        let bands: Vec<_> = totals.iter().enumerate().collect();
        let mut bands = parallel::try_map(&bands, |&(index, total)| {
            Ok(self.band_voiceprints(index, total, &folds)?.into_iter())
        })?;
        let mut next = |seconds| {
            let bands = bands.iter_mut().flat_map(Iterator::next);
            RobustVoiceprint::checked(seconds, None, bands.collect())
        };
        let whole = next(speech_seconds)?;
        let mut self_score = earlier.and_then(|earlier| earlier.self_score);
        for fold in folds {
            let rest = next(speech_seconds - fold.seconds)?;
            self_score = self.with_fold(self_score, fold, &rest, earlier)?;
        }
        RobustVoiceprint::checked(speech_seconds, self_score, whole.bands)
    }

    /// The statistics of a piece, and a random number that depends only on its content.
    fn augmented_statistics(
        &self,
        piece: &Piece,
        augmenter: &MelAugmenter<'_>,
    ) -> Result<(u64, Fold)> {
        let clean = self.kept_statistics(piece)?;
        let weighted = |it: &BaumWelch| BaumWelch {
            counts: &it.counts * self.recipe.clean_weight,
            sums: &it.sums * self.recipe.clean_weight,
        };
        let with_copies = clean.iter().map(|band| band.as_ref().map(weighted));
        let mut with_copies: Vec<_> = with_copies.collect();
        let content = piece.energies().to_slice().expect("pieces are row-major");
        let rng = &mut parallel::content_rng(self.recipe.seed, content);
        let mut frames = vec![Vec::new(); self.bands.len()];
        for &snr_db in &self.recipe.enrollment_snrs_db {
            let copy = augmenter.copy(piece.energies(), snr_db, rng)?;
            let shared = &mut SharedEnergies::of_copy(piece, copy.view());
            for ((band, frames), clean) in self.bands.iter().zip(&mut frames).zip(&clean) {
                let wanted = clean
                    .as_ref()
                    .map(|_| band.extractor.features.frames(shared));
                frames.extend(wanted.transpose()?);
            }
        }
        // Band by band, so that each UBM is fetched into the cache once.
        for ((band, frames), total) in self.bands.iter().zip(frames).zip(&mut with_copies) {
            if let Some(total) = total {
                for frames in frames {
                    total.add_scaled(1.0, &band.extractor.statistics_of(&frames)?)?;
                }
            }
        }
        let fold = Fold {
            clean,
            with_copies,
            seconds: piece.speech_seconds(),
        };
        Ok((rng.next_u64(), fold))
    }

    /// One band of the voiceprint, and then of the voiceprint without each fold.
    fn band_voiceprints(
        &self,
        index: usize,
        total: &Total,
        folds: &[Fold],
    ) -> Result<Vec<BandVoiceprint>> {
        let band = &self.bands[index];
        let whole = BaumWelch {
            counts: total.counts.mapv(float),
            sums: total.sums.mapv(float),
        };
        let (mut vectors, mut amounts) = (Vec::new(), Vec::new());
        let left_out = |fold: &'_ Fold| fold.with_copies[index].is_some().then_some(fold.seconds);
        for fold in iter::once(None).chain(folds.iter().map(Some)) {
            let mut rest = whole.clone();
            if let Some(own) = fold.and_then(|fold| fold.with_copies[index].as_ref()) {
                rest.add_scaled(-1.0, own)?;
                // Rounding can take a count below zero.
                rest.counts.mapv_inplace(|count| count.max(0.0));
            }
            let seconds = float(total.seconds) - fold.and_then(left_out).unwrap_or(0.0);
            vectors.push(band.extractor.adapted(&rest, self.recipe.relevance)?);
            amounts.push((rest.counts, seconds.max(0.0)));
        }
        let vectors = stack(band.extractor.size(), vectors);
        let voiceprint =
            |(compensated, (counts, speech_seconds)): (Compensated, _)| BandVoiceprint {
                vector: Quantized::bytes(&compensated.vector.to_vec()),
                deviation: compensated.deviation,
                speech_seconds,
                counts,
                removed: compensated.removed,
            };
        let compensated = band.compensation.compensate(vectors)?;
        Ok(compensated
            .into_iter()
            .zip(amounts)
            .map(voiceprint)
            .collect())
    }

    /// The statistics behind one band of a voiceprint, but for its rounding.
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

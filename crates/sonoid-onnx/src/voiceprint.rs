//! Enrolment, and what it keeps.

use std::{collections::BTreeMap, fmt, mem, sync::Arc};

use rand::Rng;
use sonoid_core::{Pieces, Result, check_count, parallel};

use crate::{Onnx, Statistics, cohort::Side, recognizer::BATCH};

/// The most pieces that are kept apart, to be left out in turn.
pub(crate) const MAX_FOLDS: usize = 12;
/// Short pieces score low, so they are pooled up to this length, and so much must remain.
const FOLD_SECONDS: f32 = 1.5;

/// What an [`Onnx`] recogniser keeps of a speaker. A clone shares it.
#[derive(Clone)]
pub struct OnnxVoiceprint(pub(crate) Arc<Enrolled>);

pub(crate) struct Enrolled {
    pub(crate) total: Statistics,
    /// Some of the pieces, each on its own.
    pub(crate) folds: Vec<Statistics>,
    pub(crate) side: Side,
    pub(crate) self_score: Option<f32>,
}

impl Onnx {
    pub(crate) fn voiceprint(
        &self,
        earlier: Option<&Enrolled>,
        pieces: Pieces<'_>,
    ) -> Result<OnnxVoiceprint> {
        let mut total = earlier.map_or_else(Statistics::default, |it| it.total.clone());
        // Those with the lowest hashes are kept, which does not depend on their order.
        let mut folds = BTreeMap::new();
        let mut offer = |fold: Statistics| {
            let hash = parallel::content_rng(0, &fold.embedding().to_vec()).next_u64();
            folds.insert(hash, fold);
            if folds.len() > MAX_FOLDS {
                folds.pop_last();
            }
        };
        earlier
            .iter()
            .flat_map(|it| &it.folds)
            .cloned()
            .for_each(&mut offer);
        let (embed, mut count) = (|piece: &_| Statistics::new(&self.network, piece), 0);
        parallel::try_map_stream(pieces, BATCH, embed, |piece| {
            total += &piece;
            count += 1;
            offer(piece);
            Ok(())
        })?;
        check_count("pieces of speech", count, 1)?;

        let folds = Vec::from_iter(folds.into_values());
        Ok(OnnxVoiceprint(Arc::new(Enrolled {
            side: self.cohort.side(&total),
            self_score: self.leave_out(&total, &folds),
            total,
            folds,
        })))
    }

    /// The mean score of the folds, each against the rest of `total`.
    fn leave_out(&self, total: &Statistics, folds: &[Statistics]) -> Option<f32> {
        let (mut pooled, mut sum, mut seconds) = (Statistics::default(), 0.0, 0.0);
        for fold in folds {
            pooled += fold;
            if pooled.seconds() < FOLD_SECONDS {
                continue;
            }
            let fold = mem::take(&mut pooled);
            let rest = Statistics(&total.0 - &fold.0);
            if rest.seconds() >= FOLD_SECONDS {
                sum += fold.seconds() * self.cohort.side(&fold).score(&self.cohort.side(&rest));
                seconds += fold.seconds();
            }
        }
        (seconds > 0.0).then(|| sum / seconds)
    }
}

impl fmt::Debug for OnnxVoiceprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("OnnxVoiceprint")
            .field(&self.0.total)
            .finish()
    }
}

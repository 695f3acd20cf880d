//! Scores relative to other speakers: a cosine, less what each side scores against its
//! neighbours in a cohort.

use ndarray::{Array1, Array2, Axis, aview1};
use rand::{Rng, RngExt};
use sonoid_core::{
    Audio, Augmentation, Corpus, Progress, Reservoir, Result, Segmenter, Simulator, check_count,
    parallel,
};
use sonoid_dsp::augment;

use crate::{
    Network,
    rewrite::Pooling,
    statistics::{Statistics, unit},
};

const MIN_SPEAKERS: usize = 10;
const MAX_SPEAKERS: usize = 400;
/// One in so many of the cohort counts as a neighbour.
const NEIGHBOUR_RATIO: usize = 10;

/// Embeddings of speakers in general. Without any, a score is a plain cosine.
pub(crate) struct Cohort {
    pub(crate) embeddings: Array2<f32>,
    mean: Array1<f32>,
    centered: Array2<f32>,
}

/// One side of a comparison.
#[derive(Clone)]
pub(crate) struct Side {
    pub(crate) vector: Array1<f32>,
    /// Its mean cosine with its neighbours, which is high where the model tells voices apart
    /// badly, as among children or on the telephone.
    pub(crate) offset: f32,
}

impl Cohort {
    pub(crate) fn new(embeddings: Array2<f32>) -> Self {
        let mean = embeddings.sum_axis(Axis(0)) / embeddings.nrows().max(1) as f32;
        let mut centered = &embeddings - &mean;
        for mut row in centered.rows_mut() {
            let direction = unit(row.to_owned());
            row.assign(&direction);
        }
        Self {
            embeddings,
            mean,
            centered,
        }
    }

    /// One piece of each speaker: as it is, in a simulated setting, and on a telephone line.
    pub(crate) fn train(
        network: &Network,
        segmenter: &Segmenter,
        corpus: &Corpus,
        augmentation: &Augmentation,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let simulator = Simulator::new(corpus, augmentation, network.sample_rate())?;
        let mut speakers = Reservoir::new(MAX_SPEAKERS);
        speakers.extend(corpus.speakers().map(|(_, recordings)| recordings));
        let speakers = speakers.into_vec();
        let stage = progress.stage("embedding the cohort", speakers.len())?;
        let rows = parallel::try_map(&speakers, |&recordings: &&[Audio]| {
            let mut rows = Vec::new();
            for audio in recordings {
                let Some(piece) = segmenter.read(audio)?.next().transpose()? else {
                    continue;
                };
                let (samples, rng) = (
                    piece.samples(),
                    &mut parallel::content_rng(0, piece.samples()),
                );
                let simulated =
                    simulator.record(samples, rng.next_u64(), rng.random_range(5.0..30.0), rng)?;
                let call = augment::telephone(samples, network.sample_rate())?;
                for copy in [samples, &simulated, &call] {
                    let own = std::slice::from_ref(&piece);
                    let statistics = Statistics::of_samples(network, copy, own, Pooling::Standard)?;
                    rows.extend(statistics.embedding());
                }
                break;
            }
            stage.advance()?;
            Ok(rows)
        })?;
        let heard = rows.iter().filter(|rows| !rows.is_empty()).count();
        check_count("speakers with speech for the cohort", heard, MIN_SPEAKERS)?;
        let (values, dimensions) = (rows.concat(), network.dimensions());
        let embeddings = Array2::from_shape_vec((values.len() / dimensions, dimensions), values);
        Ok(Self::new(embeddings.expect("the rows are whole")))
    }

    pub(crate) fn center(&self, statistics: &Statistics) -> Array1<f32> {
        unit(statistics.embedding() - &self.mean)
    }

    pub(crate) fn side(&self, statistics: &Statistics) -> Side {
        let vector = self.center(statistics);
        let mut cosines = self.centered.dot(&vector).to_vec();
        cosines.sort_unstable_by(|a, b| b.total_cmp(a));
        let neighbours = aview1(&cosines[..cosines.len().div_ceil(NEIGHBOUR_RATIO)]);
        let offset = neighbours.mean().unwrap_or(0.0);
        Side { vector, offset }
    }
}

impl Side {
    /// AS-norm would also divide by the neighbours' deviation. That is tiny for voices unlike the
    /// cohort's, and lets strangers among them in.
    pub(crate) fn score(&self, other: &Self) -> f32 {
        self.vector.dot(&other.vector) - self.offset.midpoint(other.offset)
    }
}

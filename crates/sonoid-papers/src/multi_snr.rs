//! A Gaussian mixture for each speaker, band and noise level.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sonoid_core::{
    Comparison, Error, Persistent, Piece, Pieces, Recognizer, Record, Result, Segmenter, parallel,
};
use sonoid_gmm::{Bank, Gmm};

use crate::collect::Collector;
use crate::front_end::Analysis;
use crate::roster::Models;
use crate::{Cepstral, FrontEnd, MultiSnrRecipe, Probe, Roster};

/// The multi-SNR subband recogniser, and with one band or one level, the plain GMM recognisers.
///
/// Enrolment adds white noise at each of the recipe's ratios, and trains a mixture on each band of
/// each copy. A speaker's score is the mean log-likelihood of a frame, with each band at the noise
/// level that fits best. There is no background model, so it needs no training and cannot say
/// "unknown".
///
/// A first enrolment needs a frame for each component. Audio that is added later refines the
/// mixtures, which is slightly worse than enrolling all of it at once.
#[derive(Debug, Clone)]
pub struct MultiSnr<F = Cepstral> {
    recipe: MultiSnrRecipe<F>,
    analysis: Analysis,
    band_weights: Vec<f64>,
}

/// What a [`MultiSnr`] recogniser keeps of a speaker.
#[derive(Debug, Clone, PartialEq)]
pub struct MultiSnrVoiceprint {
    /// By band, then by level.
    mixtures: Vec<Vec<Gmm>>,
    enrolled: Enrolled,
}

/// How much went into a voiceprint.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Enrolled {
    /// The weight of the mixtures against audio that is added later.
    frames: u64,
    speech_seconds: f32,
}

impl MultiSnr {
    /// Checks a recipe and plans its front end.
    ///
    /// # Errors
    ///
    /// If a setting is outside its range.
    pub fn new(recipe: &MultiSnrRecipe) -> Result<Self> {
        Self::custom(recipe.with_front_end(Cepstral::new(&recipe.front_end)?))
    }

    /// The recipe that it was made from.
    pub fn recipe(&self) -> MultiSnrRecipe {
        self.recipe
            .with_front_end(self.front_end().settings().clone())
    }
}

impl<F: FrontEnd> MultiSnr<F> {
    /// Checks a recipe that holds [your own front end](MultiSnrRecipe::with_front_end).
    ///
    /// # Errors
    ///
    /// If a setting, or the front end's rate or dimensions, is outside its range.
    pub fn custom(recipe: MultiSnrRecipe<F>) -> Result<Self> {
        let analysis = Analysis::new(&recipe.front_end)?;
        Ok(Self {
            band_weights: recipe.check(analysis.dimensions.len())?,
            recipe,
            analysis,
        })
    }

    /// Its front end.
    pub fn front_end(&self) -> &F {
        &self.recipe.front_end
    }

    /// Each band's levels, components and dimensions.
    fn shapes(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        let (levels, components) = (self.recipe.snrs_db.len(), self.recipe.training.components);
        let sizes = self.analysis.dimensions.iter();
        sizes.map(move |&size| (levels, components, size))
    }

    fn check(&self, voiceprint: &MultiSnrVoiceprint) -> Result<()> {
        let shape = |band: &Vec<Gmm>| (band.len(), band[0].components(), band[0].dimensions());
        if voiceprint.mixtures.iter().map(shape).eq(self.shapes()) {
            return Ok(());
        }
        Err(Error::setting(
            "a voiceprint",
            "of another shape",
            "of this recipe",
        ))
    }
}

impl<F: FrontEnd> Recognizer for MultiSnr<F> {
    type Voiceprint = MultiSnrVoiceprint;
    type Roster = Roster;
    type Probe = Probe;

    fn segmenter(&self) -> &Segmenter {
        &self.analysis.segmenter
    }

    fn has_background(&self) -> bool {
        false
    }

    fn enroll_pieces(
        &self,
        earlier: Option<&MultiSnrVoiceprint>,
        pieces: Pieces<'_>,
    ) -> Result<MultiSnrVoiceprint> {
        earlier.map(|earlier| self.check(earlier)).transpose()?;
        let training = &self.recipe.training;
        let collector = Collector {
            front_end: self.front_end(),
            analysis: &self.analysis,
            snrs_db: &self.recipe.snrs_db,
            max_frames: self.recipe.max_frames,
            seed: training.seed,
        };
        let least_frames = if earlier.is_some() {
            1
        } else {
            training.components
        };
        let new = collector.for_enrollment(pieces, least_frames)?;
        let old = earlier.map_or_else(Enrolled::default, |earlier| earlier.enrolled);
        let offered = new.samples[0].offered();
        // Where the new frames are a sample, the old ones count for as much less.
        let old_weight = old.frames as f64 * new.samples[0].kept() as f64 / offered as f64;
        let levels = new.samples.into_iter().map(|sample| sample.into_bands());
        let levels: Vec<_> = levels.enumerate().collect();

        let bands: Vec<_> = (0..self.analysis.dimensions.len()).collect();
        let mixtures = parallel::try_map(&bands, |&band| {
            parallel::try_map(&levels, |(level, frames)| match earlier {
                Some(earlier) => {
                    let earlier = &earlier.mixtures[band][*level];
                    Ok(training.update(earlier, old_weight, &frames[band])?)
                }
                None => Ok(training.train(&frames[band])?.0),
            })
        })?;
        let enrolled = Enrolled {
            frames: old.frames.saturating_add(offered),
            speech_seconds: old.speech_seconds + new.speech.as_secs_f32(),
        };
        Ok(MultiSnrVoiceprint { mixtures, enrolled })
    }

    fn speech_seconds(&self, voiceprint: &MultiSnrVoiceprint) -> f32 {
        voiceprint.enrolled.speech_seconds
    }

    fn roster(&self, voiceprints: &[&MultiSnrVoiceprint]) -> Result<Roster> {
        voiceprints.iter().try_for_each(|one| self.check(one))?;
        let levels = self.recipe.snrs_db.len();
        let pack = |band: usize| {
            let at = |level: usize| {
                voiceprints
                    .iter()
                    .map(move |one| &one.mixtures[band][level])
            };
            Ok(Models::Separate(Bank::new((0..levels).flat_map(at))?))
        };
        let shape = (levels, voiceprints.len());
        Roster::new(&self.band_weights, shape, self.recipe.rule, pack)
    }

    fn add_piece(&self, probe: &mut Probe, piece: &Piece) -> Result<()> {
        probe.add(self.analysis.features(self.front_end(), piece.samples())?);
        Ok(())
    }

    fn settle(&self, probe: &mut Probe, roster: &Roster) -> Result<()> {
        probe.settle(roster)
    }

    fn compare(&self, probe: &Probe, roster: &Roster) -> Result<Vec<Comparison>> {
        probe.compare(roster)
    }
}

impl<F: FrontEnd + Serialize + DeserializeOwned> Persistent for MultiSnr<F> {
    fn to_record(&self) -> Result<Record<'_>> {
        Record::new(&self.recipe)
    }

    fn from_record(record: &Record<'_>) -> Result<Self> {
        Self::custom(record.settings()?).map_err(Error::damaged)
    }

    fn voiceprint_to_record<'a>(&self, voiceprint: &'a MultiSnrVoiceprint) -> Result<Record<'a>> {
        let add = |record: Record<'a>, (band, mixtures): (_, &Vec<_>)| {
            record.with_mixtures(band, mixtures)
        };
        let record = Record::new(&voiceprint.enrolled)?;
        voiceprint.mixtures.iter().enumerate().try_fold(record, add)
    }

    fn voiceprint_from_record(&self, record: &Record<'_>) -> Result<MultiSnrVoiceprint> {
        let enrolled = Enrolled {
            speech_seconds: record.speech_seconds()?,
            ..record.settings()?
        };
        let read = |(band, shape)| record.mixtures(band, shape);
        let mixtures = self.shapes().enumerate().map(read).collect::<Result<_>>()?;
        Ok(MultiSnrVoiceprint { mixtures, enrolled })
    }
}

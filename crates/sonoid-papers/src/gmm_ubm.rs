//! Speakers adapted from a universal background model.

use std::ops::ControlFlow;
use std::slice;

use ndarray::Array2;
use serde::{Serialize, de::DeserializeOwned};
use sonoid_core::{
    Comparison, Corpus, Error, Persistent, Piece, Pieces, Progress, Recognizer, Record, Result,
    Segmenter, check_range, parallel,
};
use sonoid_gmm::{AdaptedBank, Gmm, Order, Statistics, Training};

use crate::collect::Collector;
use crate::front_end::Analysis;
use crate::roster::Models;
use crate::{Cepstral, FrontEnd, GmmUbmRecipe, Probe, Roster, Rule};

/// The GMM-UBM recogniser: one large mixture of many people's speech, moved towards each speaker
/// by MAP adaptation.
///
/// A speaker's score is the mean over frames of their log-likelihood less the background model's,
/// both on the frame's few best components. A voiceprint holds Baum-Welch statistics, so audio that is
/// added later counts as if it had been there from the start.
#[derive(Debug, Clone)]
pub struct GmmUbm<F = Cepstral> {
    recipe: GmmUbmRecipe<F>,
    analysis: Analysis,
    band_weights: Vec<f64>,
    /// One for each band.
    background: Vec<Gmm>,
}

/// What a [`GmmUbm`] recogniser keeps of a speaker.
#[derive(Debug, Clone, PartialEq)]
pub struct GmmUbmVoiceprint {
    /// One for each band.
    statistics: Vec<Statistics>,
    speech_seconds: f32,
}

impl GmmUbm {
    /// Trains the background model on all of a corpus, whoever speaks. Each recording is read
    /// once, and those without speech are passed over.
    ///
    /// # Errors
    ///
    /// If a setting is outside its range, a recording cannot be read, there are fewer frames of
    /// speech than components, or `progress` cancels.
    pub fn train(recipe: &GmmUbmRecipe, corpus: &Corpus, progress: Progress<'_>) -> Result<Self> {
        let front_end = Cepstral::new(&recipe.front_end)?;
        Self::train_custom(recipe.with_front_end(front_end), corpus, progress)
    }

    /// Takes a background model for each band that was trained elsewhere, on the recipe's
    /// [features](crate::features).
    ///
    /// # Errors
    ///
    /// If a setting is outside its range, or the models do not have the recipe's shape.
    pub fn from_background(recipe: &GmmUbmRecipe, background: Vec<Gmm>) -> Result<Self> {
        let this = Self::untrained(recipe.with_front_end(Cepstral::new(&recipe.front_end)?))?;
        let found = Vec::from_iter(background.iter().map(|gmm| gmm.means().dim()));
        let sizes = this.analysis.dimensions.iter();
        let wanted = Vec::from_iter(sizes.map(|&size| (recipe.training.components, size)));
        if found != wanted {
            let [found, wanted] = [found, wanted].map(|shapes| format!("{shapes:?}"));
            return Err(Error::setting("the background's shape", found, wanted));
        }
        Ok(Self { background, ..this })
    }

    /// The recipe that it was made from.
    pub fn recipe(&self) -> GmmUbmRecipe {
        self.recipe
            .with_front_end(self.front_end().settings().clone())
    }
}

impl<F: FrontEnd> GmmUbm<F> {
    /// [`train`](GmmUbm::train) for a recipe that holds
    /// [your own front end](GmmUbmRecipe::with_front_end).
    ///
    /// # Errors
    ///
    /// As [`train`](GmmUbm::train), or if the front end fails.
    pub fn train_custom(
        recipe: GmmUbmRecipe<F>,
        corpus: &Corpus,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let mut this = Self::untrained(recipe)?;
        let training = this.recipe.training;
        let recordings: Vec<_> = corpus.recordings().map(|(_, audio)| audio).collect();
        let collector = this.collector();
        let mut found = collector.for_training(&recordings, training.components, progress)?;
        for frames in found.samples.remove(0).into_bands() {
            this.background
                .push(train_band(&training, &frames, progress)?);
        }
        Ok(this)
    }

    /// Its front end.
    pub fn front_end(&self) -> &F {
        &self.recipe.front_end
    }

    /// The background model of each band.
    pub fn background(&self) -> &[Gmm] {
        &self.background
    }

    /// A speaker's adapted model for each band.
    ///
    /// # Errors
    ///
    /// If the voiceprint was made by a recogniser of another shape.
    pub fn adapt(&self, voiceprint: &GmmUbmVoiceprint) -> Result<Vec<Gmm>> {
        self.check(voiceprint)?;
        let bands = self.background.iter().zip(&voiceprint.statistics);
        let adapt = |(prior, statistics)| Ok(self.recipe.adaptation.adapt(prior, statistics)?);
        bands.map(adapt).collect()
    }

    fn untrained(recipe: GmmUbmRecipe<F>) -> Result<Self> {
        let analysis = Analysis::new(&recipe.front_end)?;
        Ok(Self {
            band_weights: recipe.check(analysis.dimensions.len())?,
            recipe,
            analysis,
            background: Vec::new(),
        })
    }

    fn collector(&self) -> Collector<'_> {
        Collector {
            front_end: self.front_end(),
            analysis: &self.analysis,
            snrs_db: &[None],
            max_frames: self.recipe.max_frames,
            seed: self.recipe.training.seed,
        }
    }

    /// Finite sums can still give a model that overflows. Enrolment and loading both refuse those,
    /// so that whatever is saved can be loaded.
    fn checked_voiceprint(
        &self,
        statistics: Vec<Statistics>,
        speech_seconds: f32,
    ) -> Result<GmmUbmVoiceprint> {
        let voiceprint = GmmUbmVoiceprint {
            statistics,
            speech_seconds,
        };
        self.adapt(&voiceprint)?;
        Ok(voiceprint)
    }

    fn check(&self, voiceprint: &GmmUbmVoiceprint) -> Result<()> {
        let (found, bands) = (voiceprint.statistics.len(), self.background.len());
        check_range("a voiceprint's number of bands", found, bands..=bands)
    }
}

fn train_band(training: &Training, frames: &Array2<f32>, progress: Progress<'_>) -> Result<Gmm> {
    let report = |done| progress.report("training", done, training.max_iterations);
    report(0)?;
    let start = training.start(frames)?;
    let trained = training.refine(start, frames, |state| match report(state.iterations) {
        Ok(()) => ControlFlow::Continue(()),
        Err(_) => ControlFlow::Break(()),
    });
    match trained {
        Err(sonoid_gmm::Error::Cancelled) => Err(Error::Cancelled),
        trained => Ok(trained?.0),
    }
}

fn scaled(statistics: &Statistics, factor: f64) -> Result<Statistics> {
    let (counts, first) = (&statistics.counts() * factor, &statistics.first() * factor);
    let second = statistics.second().map(|second| &second * factor);
    Ok(Statistics::new(counts, first, second)?)
}

impl<F: FrontEnd> Recognizer for GmmUbm<F> {
    type Voiceprint = GmmUbmVoiceprint;
    type Roster = Roster;
    type Probe = Probe;

    fn segmenter(&self) -> &Segmenter {
        &self.analysis.segmenter
    }

    fn has_background(&self) -> bool {
        true
    }

    fn enroll_pieces(
        &self,
        earlier: Option<&GmmUbmVoiceprint>,
        pieces: Pieces<'_>,
    ) -> Result<GmmUbmVoiceprint> {
        earlier.map(|earlier| self.check(earlier)).transpose()?;
        let mut new = self.collector().for_enrollment(pieces, 1)?;
        let sample = new.samples.remove(0);
        // Where the frames are a sample, each stands for several.
        let factor = sample.offered() as f64 / sample.kept() as f64;
        let order = self.recipe.adaptation.order();
        let gather = |(prior, frames): (&Gmm, Array2<f32>)| {
            scaled(&prior.statistics(frames.view(), order)?, factor)
        };
        let bands = self.background.iter().zip(sample.into_bands());
        let mut statistics = bands.map(gather).collect::<Result<Vec<_>>>()?;
        let mut speech_seconds = new.speech.as_secs_f32();
        if let Some(earlier) = earlier {
            for (new, old) in statistics.iter_mut().zip(&earlier.statistics) {
                new.merge(old)?;
            }
            speech_seconds += earlier.speech_seconds;
        }
        self.checked_voiceprint(statistics, speech_seconds)
    }

    fn speech_seconds(&self, voiceprint: &GmmUbmVoiceprint) -> f32 {
        voiceprint.speech_seconds
    }

    fn roster(&self, voiceprints: &[&GmmUbmVoiceprint]) -> Result<Roster> {
        let speakers = parallel::try_map(voiceprints, |voiceprint| self.adapt(voiceprint))?;
        Roster::new(&self.band_weights, (1, speakers.len()), Rule::Sum, |band| {
            let adapted = speakers.iter().map(|models| &models[band]);
            Ok(Models::Adapted {
                bank: AdaptedBank::new(&self.background[band], adapted)?,
                top: self.recipe.top,
            })
        })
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

impl<F: FrontEnd + Serialize + DeserializeOwned> Persistent for GmmUbm<F> {
    fn to_record(&self) -> Result<Record<'_>> {
        let add = |record: Record<'static>, (band, prior)| {
            record.with_mixtures(band, slice::from_ref(prior))
        };
        let record = Record::new(&self.recipe)?;
        self.background.iter().enumerate().try_fold(record, add)
    }

    fn from_record(record: &Record<'_>) -> Result<Self> {
        let mut this = Self::untrained(record.settings()?).map_err(Error::damaged)?;
        for (band, &size) in this.analysis.dimensions.iter().enumerate() {
            let shape = (1, this.recipe.training.components, size);
            this.background.extend(record.mixtures(band, shape)?);
        }
        Ok(this)
    }

    fn voiceprint_to_record<'a>(&self, voiceprint: &'a GmmUbmVoiceprint) -> Result<Record<'a>> {
        let mut record = Record::of_voiceprint(voiceprint.speech_seconds)?;
        for (band, statistics) in voiceprint.statistics.iter().enumerate() {
            record = record
                .with(format!("{band}.counts"), statistics.counts())
                .with(format!("{band}.first"), statistics.first());
            if let Some(second) = statistics.second() {
                record = record.with(format!("{band}.second"), second);
            }
        }
        Ok(record)
    }

    fn voiceprint_from_record(&self, record: &Record<'_>) -> Result<GmmUbmVoiceprint> {
        let speech_seconds = record.speech_seconds()?;
        let read = |(band, prior): (usize, &Gmm)| {
            let sums = |name| record.array(&format!("{band}.{name}"), prior.means().dim());
            let counts = record.array(&format!("{band}.counts"), prior.components())?;
            let second = (self.recipe.adaptation.order() == Order::Second).then(|| sums("second"));
            Statistics::new(counts, sums("first")?, second.transpose()?).map_err(Error::damaged)
        };
        let statistics = self
            .background
            .iter()
            .enumerate()
            .map(read)
            .collect::<Result<_>>()?;
        self.checked_voiceprint(statistics, speech_seconds)
            .map_err(Error::damaged)
    }
}

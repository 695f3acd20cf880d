//! The recognisers that come with Sonoid, as one type.

use crate::{
    Audio, Corpus, Error, Gallery, Persistent, Progress, Recipe, Recognizer, Record, Result,
    ScoreRule, Scorer,
    papers::{self, GmmUbm, GmmUbmVoiceprint, MultiSnr, MultiSnrVoiceprint},
    robust::{Robust, RobustRoster, RobustVoiceprint},
};

/// One of the recognisers that come with Sonoid: what a [`Gallery`] holds unless it is told
/// otherwise.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Builtin {
    /// The default recogniser.
    Robust(Robust),
    /// A mixture for each speaker, band and noise level.
    MultiSnr(MultiSnr),
    /// Speakers adapted from one background mixture.
    GmmUbm(GmmUbm),
}

/// The voiceprint of a [`Builtin`] recogniser.
#[derive(Debug, Clone)]
pub enum Voiceprint {
    Robust(RobustVoiceprint),
    MultiSnr(MultiSnrVoiceprint),
    GmmUbm(GmmUbmVoiceprint),
}

/// The roster of a [`Builtin`] recogniser.
#[derive(Debug)]
pub enum Roster {
    Robust(RobustRoster),
    MultiSnr(papers::Roster),
    GmmUbm(papers::Roster),
}

/// Evaluates `$body` for whichever recogniser `$builtin` is. In it, `own!(Enum, value)` unwraps a
/// voiceprint or roster of that recogniser, and `wrap!(Enum, value)` wraps one.
macro_rules! delegate {
    ($builtin:expr, |$inner:ident| $body:expr) => {
        delegate!($builtin, $inner, $body, Robust, MultiSnr, GmmUbm)
    };
    ($builtin:expr, $inner:ident, $body:expr, $($variant:ident),*) => {
        match $builtin {$(
            Builtin::$variant($inner) => {
                #[allow(unused_macros)]
                macro_rules! own {
                    ($kind:ident, $value:expr) => {
                        match $value {
                            $kind::$variant(inner) => Ok(inner),
                            _ => Err(Error::foreign_voiceprint()),
                        }
                    };
                }
                #[allow(unused_macros)]
                macro_rules! wrap {
                    ($kind:ident, $value:expr) => {
                        $value.map($kind::$variant)
                    };
                }
                $body
            }
        )*}
    };
}

impl Builtin {
    /// Its recipe.
    pub fn recipe(&self) -> Recipe {
        match self {
            Self::Robust(inner) => Recipe::Robust(inner.recipe().clone()),
            Self::MultiSnr(inner) => Recipe::MultiSnr(inner.recipe()),
            Self::GmmUbm(inner) => Recipe::GmmUbm(inner.recipe()),
        }
    }
}

impl Recognizer for Builtin {
    type Voiceprint = Voiceprint;
    type Roster = Roster;

    fn sample_rate(&self) -> u32 {
        delegate!(self, |inner| inner.sample_rate())
    }

    fn has_background(&self) -> bool {
        delegate!(self, |inner| inner.has_background())
    }

    fn enroll(&self, earlier: Option<&Voiceprint>, recordings: &[Audio]) -> Result<Voiceprint> {
        delegate!(self, |inner| {
            let earlier = earlier
                .map(|earlier| own!(Voiceprint, earlier))
                .transpose()?;
            wrap!(Voiceprint, inner.enroll(earlier, recordings))
        })
    }

    fn speech_seconds(&self, voiceprint: &Voiceprint) -> f32 {
        delegate!(self, |inner| {
            own!(Voiceprint, voiceprint).map_or(0.0, |own| inner.speech_seconds(own))
        })
    }

    fn roster(&self, voiceprints: &[&Voiceprint]) -> Result<Roster> {
        delegate!(self, |inner| {
            let own = voiceprints
                .iter()
                .map(|voiceprint| own!(Voiceprint, voiceprint));
            wrap!(Roster, inner.roster(&own.collect::<Result<Vec<_>>>()?))
        })
    }

    fn scorer<'a>(
        &'a self,
        roster: &'a Roster,
        rule: Option<&dyn ScoreRule>,
    ) -> Result<Box<dyn Scorer + 'a>> {
        delegate!(self, |inner| inner.scorer(own!(Roster, roster)?, rule))
    }
}

impl Persistent for Builtin {
    fn to_record(&self) -> Result<Record<'_>> {
        Ok(Record {
            tensors: delegate!(self, |inner| inner.to_record())?.tensors,
            ..Record::new(&self.recipe())?
        })
    }

    fn from_record(record: &Record<'_>) -> Result<Self> {
        let untagged = |inner: Result<Record<'_>>| {
            inner.map(|inner| Record {
                settings: inner.settings,
                tensors: record.tensors.clone(),
            })
        };
        Ok(match record.settings()? {
            Recipe::Robust(recipe) => {
                Self::Robust(Robust::from_record(&untagged(Record::new(&recipe))?)?)
            }
            Recipe::MultiSnr(recipe) => {
                Self::MultiSnr(MultiSnr::from_record(&untagged(Record::new(&recipe))?)?)
            }
            Recipe::GmmUbm(recipe) => {
                Self::GmmUbm(GmmUbm::from_record(&untagged(Record::new(&recipe))?)?)
            }
        })
    }

    fn voiceprint_to_record<'a>(&self, voiceprint: &'a Voiceprint) -> Result<Record<'a>> {
        delegate!(self, |inner| inner
            .voiceprint_to_record(own!(Voiceprint, voiceprint)?))
    }

    fn voiceprint_from_record(&self, record: &Record<'_>) -> Result<Voiceprint> {
        delegate!(self, |inner| wrap!(
            Voiceprint,
            inner.voiceprint_from_record(record)
        ))
    }
}

impl Gallery {
    /// An empty gallery with the embedded background model and its calibration, ready to enrol.
    ///
    /// # Errors
    ///
    /// Only if this program's own bytes are damaged.
    #[cfg(feature = "pretrained")]
    pub fn pretrained() -> Result<Self> {
        Self::from_bytes(sonoid_model::GALLERY)
    }

    /// An empty gallery for a recipe that needs no training, or for the default recipe, whose
    /// background model is embedded.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or the recipe needs [`train`](Self::train).
    pub fn from_recipe(recipe: &Recipe) -> Result<Self> {
        match recipe {
            Recipe::MultiSnr(recipe) => Ok(Self::new(Builtin::MultiSnr(MultiSnr::new(recipe)?))),
            #[cfg(feature = "pretrained")]
            _ if *recipe == Recipe::default() => Self::pretrained(),
            _ => Err(Error::NeedsTraining),
        }
    }

    /// An empty gallery with a background model of your own, from a corpus of many speakers who
    /// will not be enrolled. It is closed-set until it is [calibrated](Self::calibrate).
    ///
    /// `noise` is recorded noise for the `robust` recipe to train and enrol with, and may be empty.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, the recipe has no background model or no use for noise, a
    /// recording cannot be read, there is too little speech, or `progress` cancels.
    pub fn train(
        recipe: &Recipe,
        corpus: &Corpus,
        noise: &[Audio],
        progress: Progress<'_>,
    ) -> Result<Self> {
        Ok(Self::new(match recipe {
            Recipe::Robust(recipe) => {
                Builtin::Robust(Robust::train(recipe, corpus, noise, progress)?)
            }
            Recipe::GmmUbm(recipe) if noise.is_empty() => {
                Builtin::GmmUbm(GmmUbm::train(recipe, corpus, progress)?)
            }
            Recipe::GmmUbm(_) => {
                let allowed = "0, because only the robust recipe trains with noise";
                return Err(Error::setting("the number of noises", noise.len(), allowed));
            }
            Recipe::MultiSnr(_) => {
                let allowed = "one with a background model; this one enrols without training";
                return Err(Error::setting(
                    "the recipe",
                    recipe.preset_name().unwrap_or("multi-snr"),
                    allowed,
                ));
            }
        }))
    }
}

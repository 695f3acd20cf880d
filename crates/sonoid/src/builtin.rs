//! The recognisers that come with Sonoid, as one type.

use std::{any::Any, sync::Arc};

#[cfg(feature = "onnx")]
use crate::onnx::{Onnx, OnnxVoiceprint, Statistics};
use crate::{
    Comparison, Error, Persistent, Piece, Pieces, Recipe, Recognizer, Record, Result, ScoreRule,
    Segmenter,
    papers::{self, GmmUbm, GmmUbmVoiceprint, MultiSnr, MultiSnrVoiceprint},
    robust::{Robust, RobustProbe, RobustRoster, RobustVoiceprint},
};

/// One of the recognisers that come with Sonoid: what a [`Gallery`](crate::Gallery) holds unless it is told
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
    /// A neural speaker embedding model.
    #[cfg(feature = "onnx")]
    Onnx(Onnx),
}

/// The voiceprint of a [`Builtin`] recogniser.
#[derive(Debug, Clone)]
pub enum Voiceprint {
    Robust(RobustVoiceprint),
    MultiSnr(MultiSnrVoiceprint),
    GmmUbm(GmmUbmVoiceprint),
    #[cfg(feature = "onnx")]
    Onnx(OnnxVoiceprint),
}

/// The roster of a [`Builtin`] recogniser.
#[derive(Debug)]
pub enum Roster {
    Robust(RobustRoster),
    MultiSnr(papers::Roster),
    GmmUbm(papers::Roster),
    #[cfg(feature = "onnx")]
    Onnx(Vec<OnnxVoiceprint>),
}

/// The probe of a [`Builtin`] recogniser, which uses one of the parts.
#[derive(Debug, Clone, Default)]
pub struct Probe {
    robust: RobustProbe,
    papers: papers::Probe,
    #[cfg(feature = "onnx")]
    onnx: Statistics,
}

/// Evaluates `$body` for whichever recogniser `$builtin` is. In it, `own!(Enum, value)` unwraps a
/// voiceprint or roster of that recogniser, `wrap!(Enum, value)` wraps one, and `part!(probe)` is
/// its part of a probe.
macro_rules! delegate {
    ($builtin:expr, |$inner:ident| $body:expr) => {
        delegate!(
            $builtin, $inner, $body,
            Robust: robust, MultiSnr: papers, GmmUbm: papers, #[cfg(feature = "onnx")] Onnx: onnx
        )
    };
    ($builtin:expr, $inner:ident, $body:expr, $($(#[$gate:meta])? $variant:ident: $part:ident),*) => {
        match $builtin {$(
            $(#[$gate])?
            Builtin::$variant($inner) => {
                #[allow(unused_macros)]
                macro_rules! own {
                    ($kind:ident, $value:expr) => {
                        match $value {
                            $kind::$variant(inner) => Ok(inner),
                            _ => Err(Error::setting("a voiceprint", "of another recogniser", "of this one")),
                        }
                    };
                }
                #[allow(unused_macros)]
                macro_rules! wrap {
                    ($kind:ident, $value:expr) => {
                        $value.map($kind::$variant)
                    };
                }
                #[allow(unused_macros)]
                macro_rules! part {
                    ($probe:expr) => {
                        $probe.$part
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
            #[cfg(feature = "onnx")]
            Self::Onnx(inner) => Recipe::Onnx(inner.recipe()),
        }
    }
}

impl Recognizer for Builtin {
    type Voiceprint = Voiceprint;
    type Roster = Roster;
    type Probe = Probe;

    fn segmenter(&self) -> &Segmenter {
        delegate!(self, |inner| inner.segmenter())
    }

    fn has_background(&self) -> bool {
        delegate!(self, |inner| inner.has_background())
    }

    fn enroll_pieces(
        &self,
        earlier: Option<&Voiceprint>,
        pieces: Pieces<'_>,
    ) -> Result<Voiceprint> {
        delegate!(self, |inner| {
            let earlier = earlier
                .map(|earlier| own!(Voiceprint, earlier))
                .transpose()?;
            wrap!(Voiceprint, inner.enroll_pieces(earlier, pieces))
        })
    }

    fn speech_seconds(&self, voiceprint: &Voiceprint) -> f32 {
        delegate!(self, |inner| {
            own!(Voiceprint, voiceprint).map_or(0.0, |own| inner.speech_seconds(own))
        })
    }

    fn self_score(&self, voiceprint: &Voiceprint) -> Option<f32> {
        delegate!(self, |inner| inner
            .self_score(own!(Voiceprint, voiceprint).ok()?))
    }

    fn roster(&self, voiceprints: &[&Voiceprint]) -> Result<Roster> {
        delegate!(self, |inner| {
            let own = voiceprints
                .iter()
                .map(|voiceprint| own!(Voiceprint, voiceprint));
            wrap!(Roster, inner.roster(&own.collect::<Result<Vec<_>>>()?))
        })
    }

    fn add_piece(&self, probe: &mut Probe, piece: &Piece) -> Result<()> {
        delegate!(self, |inner| inner.add_piece(&mut part!(probe), piece))
    }

    fn add_pieces(&self, probe: &mut Probe, pieces: Pieces<'_>, roster: &Roster) -> Result<()> {
        delegate!(self, |inner| {
            inner.add_pieces(&mut part!(probe), pieces, own!(Roster, roster)?)
        })
    }

    fn settle(&self, probe: &mut Probe, roster: &Roster) -> Result<()> {
        delegate!(self, |inner| inner
            .settle(&mut part!(probe), own!(Roster, roster)?))
    }

    fn compare(&self, probe: &Probe, roster: &Roster) -> Result<Vec<Comparison>> {
        delegate!(self, |inner| inner
            .compare(&part!(probe), own!(Roster, roster)?))
    }

    fn embed(&self, pieces: Pieces<'_>) -> Result<Option<Vec<f32>>> {
        delegate!(self, |inner| inner.embed(pieces))
    }

    fn embed_probe(&self, probe: &Probe) -> Result<Option<Vec<f32>>> {
        delegate!(self, |inner| inner.embed_probe(&part!(probe)))
    }
}

impl Persistent for Builtin {
    fn to_record(&self) -> Result<Record<'_>> {
        delegate!(self, |inner| inner.to_record())?.with_settings(&self.recipe())
    }

    fn from_record(record: &Record<'_>) -> Result<Self> {
        #[cfg(not(feature = "onnx"))]
        if record
            .settings::<serde_json::Value>()?
            .get("onnx")
            .is_some()
        {
            return Err(crate::GalleryFault::NeedsFeature("onnx").into());
        }
        let arrays = record.clone();
        match record.settings()? {
            Recipe::Robust(recipe) => {
                Robust::from_record(&arrays.with_settings(&recipe)?).map(Self::Robust)
            }
            Recipe::MultiSnr(recipe) => {
                MultiSnr::from_record(&arrays.with_settings(&recipe)?).map(Self::MultiSnr)
            }
            Recipe::GmmUbm(recipe) => {
                GmmUbm::from_record(&arrays.with_settings(&recipe)?).map(Self::GmmUbm)
            }
            #[cfg(feature = "onnx")]
            Recipe::Onnx(recipe) => {
                Onnx::from_record(&arrays.with_settings(&recipe)?).map(Self::Onnx)
            }
        }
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

/// A roster with another score rule.
///
/// Only the papers' rosters have frame scores for a rule to act on, so the [`Recognizer`] trait
/// knows nothing of rules, and those rosters are told by their type.
pub(crate) fn with_rule<T: Any>(roster: &T, rule: &Arc<dyn ScoreRule>) -> Result<T> {
    let any: &dyn Any = roster;
    let change = |roster: &papers::Roster| roster.with_rule(Arc::clone(rule));
    let changed: Option<Box<dyn Any>> = match (any.downcast_ref(), any.downcast_ref()) {
        (Some(roster), _) => Some(Box::new(change(roster)?)),
        (_, Some(Roster::MultiSnr(roster))) => Some(Box::new(Roster::MultiSnr(change(roster)?))),
        (_, Some(Roster::GmmUbm(roster))) => Some(Box::new(Roster::GmmUbm(change(roster)?))),
        _ => None,
    };
    let changed = changed.and_then(|changed| changed.downcast().ok());
    changed.map(|changed| *changed).ok_or(Error::NoFrameScores)
}

//! Names, decisions and files for any recogniser.

mod acoustics;
mod calibrate;
mod compare;
mod create;
mod decision;
#[cfg(feature = "files")]
mod disk;
mod embed;
mod enroll;
mod entries;
#[cfg(feature = "files")]
mod export;
mod format;
mod identify;
mod listener;
#[cfg(feature = "files")]
mod locked_file;
mod names;
#[cfg(feature = "onnx")]
mod neural;
mod options;
mod register;
mod scorer;
mod serialize;
mod shortlist;
mod speakers;
mod summary;
mod threshold;
mod voiceprint;
mod voices;

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use sonoid_scoring::calibration::Calibration;

pub(crate) use self::identify::{Identifier, Scored};
pub use self::{
    calibrate::{CalibrationReport, HeldOutRates},
    decision::{Candidate, Decision, Identification, Verification},
    listener::Listener,
    options::IdentifyOptions,
    speakers::Speaker,
    voiceprint::Voiceprint,
};
use crate::{Builtin, Fingerprint, Recognizer};

/// A set of named speakers, and the recogniser that tells them apart.
///
/// | To | Call |
/// |---|---|
/// | start | [`pretrained`](Self::pretrained), [`from_recipe`](Self::from_recipe), [`train`](Self::train), or [`new`](Self::new) with your own recogniser |
/// | manage speakers | [`enroll`](Self::enroll), [`enroll_all`](Self::enroll_all), [`speakers`](Self::speakers), [`rename`](Self::rename), [`remove`](Self::remove) |
/// | ask | [`identify`](Self::identify), [`verify`](Self::verify), [`compare`](Self::compare), [`embed`](Self::embed), [`listen`](Self::listen), [`timeline`](Self::timeline) |
/// | move speakers | [`voiceprint`](Self::voiceprint), [`insert`](Self::insert), [`empty`](Self::empty), [`merge`](Self::merge), [`export`](Self::export), [`import`](Self::import) |
/// | tune and measure | [`calibrate`](Self::calibrate), [`evaluate`](Self::evaluate) |
/// | keep | [`save`](Self::save), [`load`](Self::load), [`update`](Self::update), [`to_bytes`](Self::to_bytes) |
///
/// A gallery is `Send + Sync`, and questions take `&self`, so threads can share one. A clone
/// shares the models and voiceprints of the original. A call that fails changes nothing.
pub struct Gallery<R: Recognizer = Builtin> {
    recognizer: Arc<R>,
    /// Computed when it is first needed, once for all galleries that share the recogniser.
    fingerprint: Arc<OnceLock<Fingerprint>>,
    calibration: Option<Calibration>,
    /// Those that it replaced, oldest first.
    earlier_calibrations: Vec<Calibration>,
    /// Ordered by name, so that nothing depends on the order of enrolment.
    voiceprints: register::Register<R::Voiceprint>,
    /// These two are built for the first question after the speakers change.
    scorer: OnceLock<(scorer::Scorer<R>, Arc<[Speaker]>)>,
    index: OnceLock<Arc<shortlist::Index<R>>>,
    speaker_limit: usize,
    #[cfg(feature = "files")]
    versions: disk::Versions,
}

impl<R: Recognizer> Gallery<R> {
    /// An empty, uncalibrated gallery around any recogniser.
    pub fn new(recognizer: R) -> Self {
        Self {
            recognizer: Arc::new(recognizer),
            fingerprint: Arc::default(),
            calibration: None,
            earlier_calibrations: Vec::new(),
            voiceprints: register::Register::new(),
            scorer: OnceLock::new(),
            index: OnceLock::new(),
            speaker_limit: speakers::DEFAULT_LIMIT,
            #[cfg(feature = "files")]
            versions: disk::Versions::default(),
        }
    }

    /// A gallery with the same model, calibration and limit, and nobody enrolled. It shares the
    /// model, so it costs next to nothing.
    #[must_use]
    pub fn empty(&self) -> Self {
        Self {
            recognizer: Arc::clone(&self.recognizer),
            fingerprint: Arc::clone(&self.fingerprint),
            calibration: self.calibration.clone(),
            earlier_calibrations: self.earlier_calibrations.clone(),
            voiceprints: register::Register::new(),
            scorer: OnceLock::new(),
            index: OnceLock::new(),
            speaker_limit: self.speaker_limit,
            #[cfg(feature = "files")]
            versions: disk::Versions::default(),
        }
    }

    /// The recogniser.
    pub fn recognizer(&self) -> &R {
        &self.recognizer
    }

    /// Whether it can answer [`Decision::Unknown`] and [`verify`](Self::verify) a claim, which
    /// takes a background model and a calibration.
    pub fn is_open_set(&self) -> bool {
        self.calibration.is_some()
    }
}

impl<R: Recognizer> Clone for Gallery<R> {
    fn clone(&self) -> Self {
        Self {
            voiceprints: self.voiceprints.clone(),
            scorer: self.scorer.clone(),
            index: self.index.clone(),
            #[cfg(feature = "files")]
            versions: self.versions.clone(),
            ..self.empty()
        }
    }
}

// Voiceprints are personal data, so they stay out of logs.
impl<R: Recognizer> fmt::Debug for Gallery<R> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Gallery")
            .field("speakers", &self.voiceprints.len())
            .field("open_set", &self.is_open_set())
            .finish_non_exhaustive()
    }
}

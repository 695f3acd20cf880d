//! From samples to features.

use ndarray::{Array2, ArrayView2, Axis};
use sonoid_core::{Audio, Error, MIN_SPEECH_SECONDS, Result, Segmenter, Transform, check_range};

const PIECE_SECONDS: f32 = 30.0;
pub(crate) const MAX_BANDS: usize = 64;

/// Turns a piece of speech into features for each of one or more bands.
///
/// Every recording is cut into pieces of at most 40 s without long pauses, and a front end is
/// handed one piece at a time. So a front end keeps no state, and may normalise by all that
/// it is given. A recogniser whose front end is `Serialize` and `Deserialize` can be saved.
pub trait FrontEnd: Send + Sync {
    /// The rate, in hertz, of the samples that it takes, from 8,000 to 96,000.
    fn sample_rate(&self) -> u32;

    /// The number of features in each band: 1 to 64 bands, of 1 to 512 features each and at most
    /// 1,024 in all.
    fn dimensions(&self) -> Vec<usize>;

    /// A matrix of frames by dimensions for each band. All bands have the same frames, and a short
    /// piece may give none. The same samples must give the same features.
    ///
    /// # Errors
    ///
    /// Whatever the front end needs to report, as [`Error::Custom`] if no other kind fits.
    fn features(&self, piece: &[f32]) -> Result<Vec<Array2<f32>>>;
}

/// The features of a whole recording for each band, as a recogniser with this front end would see
/// them. A recording with no speech has no frames.
///
/// # Errors
///
/// If the recording cannot be read, or the front end fails or breaks its contract.
pub fn features(front_end: &impl FrontEnd, audio: &Audio) -> Result<Vec<Array2<f32>>> {
    let analysis = Analysis::new(front_end)?;
    let empty = |&size| Array2::zeros((0, size));
    let mut bands: Vec<_> = analysis.dimensions.iter().map(empty).collect();
    let mut speech_seconds = 0.0;
    for piece in analysis.segmenter.read(audio)? {
        let piece = piece?;
        speech_seconds += piece.speech_seconds();
        let features = analysis.features(front_end, piece.samples())?;
        for (all, new) in bands.iter_mut().zip(features) {
            all.append(Axis(0), new.view())
                .expect("the dimensions were checked");
        }
    }
    if speech_seconds < MIN_SPEECH_SECONDS {
        bands = analysis.dimensions.iter().map(empty).collect();
    }
    Ok(bands)
}

/// What a recogniser plans once for its front end.
#[derive(Debug, Clone)]
pub(crate) struct Analysis {
    pub(crate) dimensions: Vec<usize>,
    pub(crate) segmenter: Segmenter,
}

impl Analysis {
    pub(crate) fn new(front_end: &impl FrontEnd) -> Result<Self> {
        let dimensions = front_end.dimensions();
        check_range("the number of bands", dimensions.len(), 1..=MAX_BANDS)?;
        for &size in &dimensions {
            check_range("a band's dimensions", size, 1..=Transform::MAX_DIMENSIONS)?;
        }
        check_range(
            "the dimensions of all bands",
            dimensions.iter().sum(),
            1..=1024,
        )?;
        let segmenter = Segmenter::new(front_end.sample_rate(), PIECE_SECONDS)?;
        Ok(Self {
            dimensions,
            segmenter,
        })
    }

    /// The front end's features, held to its contract.
    pub(crate) fn features(
        &self,
        front_end: &dyn FrontEnd,
        piece: &[f32],
    ) -> Result<Vec<Array2<f32>>> {
        let bands = front_end.features(piece)?;
        let views: Vec<_> = bands.iter().map(|band| band.view()).collect();
        check_shapes(&views, &self.dimensions)?;
        let finite = |band: &Array2<f32>| band.fold(true, |all, x| all & x.is_finite());
        if !bands.iter().all(finite) {
            return Err(Error::setting("a feature", "NaN or infinite", "finite"));
        }
        Ok(bands)
    }
}

/// Refuses features that are not bands of these dimensions with equal numbers of frames.
pub(crate) fn check_shapes(bands: &[ArrayView2<'_, f32>], dimensions: &[usize]) -> Result<()> {
    let frames = bands.first().map_or(0, |band| band.nrows());
    let found: Vec<_> = bands.iter().map(|band| band.dim()).collect();
    let expected: Vec<_> = dimensions.iter().map(|&size| (frames, size)).collect();
    if found == expected {
        return Ok(());
    }
    let (found, expected) = (format!("{found:?}"), format!("{expected:?}"));
    Err(Error::setting("the shape of the features", found, expected))
}

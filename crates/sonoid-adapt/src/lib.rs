//! MAP adaptation and nuisance removal for Gaussian mixture models.
//!
//! ```
//! use ndarray::{Array2, array};
//! use sonoid_adapt::Map;
//! use sonoid_gmm::Gmm;
//!
//! let background = Gmm::new(array![1.0], array![[0.0]], array![[1.0]])?;
//! let frames = Array2::from_elem((16, 1), 2.0);
//!
//! let map = Map::default();
//! let statistics = background.statistics(frames.view(), map.order())?;
//! let speaker = map.adapt(&background, &statistics)?;
//! assert!((speaker.means()[[0, 0]] - 1.0).abs() < 1e-6); // 16 frames move it halfway
//! # Ok::<(), sonoid_adapt::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | move a background model towards one speaker | [`Map`] |
//! | turn frames into one long vector, a *supervector*, that a dot product can score | [`Ubm`], [`BaumWelch`] |
//! | take noise and microphone out of such vectors | [`PrincipalAxes`] or [`IncrementalAxes`], then [`Nap`] |
//! | shorten them to embeddings | [`Projection`] |
//! | store and multiply them in 16, 8 or 4 bits a value | [`Quantized`], [`Packed`] |
//! | fit an LDA or a whitening | `ScatterMatrices`, with the feature `linalg` |
//!
//! Frames are frames by dimensions; means and sums are components by dimensions; supervectors are
//! rows. [`Map`] works on [`Statistics`](sonoid_gmm::Statistics), never on frames, so audio can be
//! added later by merging them.

#![forbid(unsafe_code)]

mod axes;
mod error;
mod map;
mod nap;
mod product;
mod projection;
mod quantize;
#[cfg(feature = "linalg")]
mod scatter;
mod ubm;

pub use axes::{IncrementalAxes, PrincipalAxes};
pub use error::Error;
pub use map::Map;
pub use nap::Nap;
pub use projection::Projection;
pub use quantize::{Packed, Quantized};
#[cfg(feature = "linalg")]
pub use scatter::ScatterMatrices;
pub use ubm::{BaumWelch, Ubm};

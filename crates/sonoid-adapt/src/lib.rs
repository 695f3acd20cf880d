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
//! Everything here works on [`Statistics`](sonoid_gmm::Statistics), never on frames, so audio can
//! be added later by merging them. Means and sums are components by dimensions.

#![forbid(unsafe_code)]

mod error;
mod map;

pub use error::Error;
pub use map::Map;

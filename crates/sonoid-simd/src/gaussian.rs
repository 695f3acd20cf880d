//! Kernels for diagonal Gaussian mixtures and k-means. `sonoid-gmm` is their checked interface.
//!
//! Frames are row-major slices. Lanes run across components, or across models where there are
//! many, so frames are only ever broadcast and need no transposing. The kernels work with a
//! component's *cost*, which is -log₂ of its weighted density.
//!
//! Slices whose lengths do not fit cause a panic. A frame that is not finite, or whose cost
//! overflows, gets a log density that is not finite.

mod adapted;
mod aligner;
mod bank;
mod block;
mod centres;
mod choice;
mod mixture;
mod moments;
mod packing;
mod partial;
mod rounded;
mod total;

pub use adapted::Adapted;
pub use aligner::Aligner;
pub use bank::Bank;
pub use centres::Centres;
pub use mixture::Mixture;
pub use moments::Moments;
pub use packing::Parameters;

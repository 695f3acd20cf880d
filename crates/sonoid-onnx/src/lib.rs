//! A neural speaker embedding model as a Sonoid recogniser, on the pure-Rust runtime [`rten`].
//!
//! It takes the ONNX files that [sherpa-onnx](https://github.com/k2-fsa/sherpa-onnx) publishes from
//! 3D-Speaker and WeSpeaker. You bring the file. Most programs reach it through
//! `sonoid::Gallery::{from_network, train_network}`.
//!
//! ```no_run
//! use sonoid_onnx::Network;
//!
//! let network = Network::open("campplus.onnx")?;
//! let samples = vec![0.0; 3 * network.sample_rate() as usize];
//! let embedding = network.embed(&samples)?;
//! # Ok::<(), sonoid_core::Error>(())
//! ```
//!
//! # Method
//!
//! 1. The model gets 80 log energies of Kaldi's filterbank, as in sherpa-onnx. Its metadata must give
//!    `framework`, `sample_rate`, `output_dim` and `normalize_samples`, and may give
//!    `feature_normalize_type`.
//! 2. A voiceprint, like a recording under test, is the mean embedding of its pieces of 3 s.
//! 3. Without a cohort, the score is their cosine. With one, both lose the cohort's mean, and the
//!    cosine loses what the two score, on average, against their closest tenth of the cohort. That is
//!    adaptive score normalisation (AS-norm) without its division.
//!
//! On loading, narrow convolutions are rewritten as matrix products, which are faster.
//!
//! If a file's average pooling sets both `ceil_mode` and `count_include_pad`, sherpa-onnx 2.0 fills a
//! last, partial window with zeros, and PyTorch does not. Embeddings follow sherpa-onnx, so that they
//! can be mixed with its own. Voiceprints and scores follow PyTorch, which tells speakers apart better.
//!
//! A model is a program: a file from a stranger can take any amount of time and memory.
//!
//! # Features
//!
//! `threads` (default) embeds pieces on all threads of the current `rayon` pool.

#![forbid(unsafe_code)]

mod cohort;
mod metadata;
mod network;
mod recognizer;
mod rewrite;
mod statistics;
mod storage;
mod voiceprint;

pub use network::Network;
pub use recognizer::Onnx;
pub use statistics::Statistics;
pub use storage::OnnxRecipe;
pub use voiceprint::OnnxVoiceprint;

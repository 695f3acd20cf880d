//! Tests through the public API.

#[cfg(all(feature = "files", feature = "pretrained", feature = "threads"))]
mod accuracy;
#[cfg(all(feature = "files", feature = "pretrained"))]
mod calibration;
#[cfg(feature = "files")]
#[cfg_attr(
    not(all(feature = "pretrained", feature = "threads")),
    allow(dead_code)
)]
mod common;
#[cfg(all(feature = "files", feature = "pretrained"))]
mod compare;
#[cfg(all(feature = "files", feature = "pretrained"))]
mod diarization;
#[cfg(feature = "files")]
mod embed;
#[cfg(all(feature = "files", feature = "pretrained"))]
mod enrollment;
#[cfg(feature = "files")]
mod evaluation;
#[cfg(feature = "files")]
mod files;
#[cfg(feature = "files")]
mod listener;
#[cfg(all(feature = "files", feature = "pretrained"))]
mod mislabelled;
#[cfg(feature = "files")]
mod names;
mod papers;
#[cfg(all(feature = "files", feature = "pretrained"))]
mod pinned;
#[cfg(all(feature = "files", feature = "pretrained"))]
mod robust;
#[cfg(all(feature = "files", feature = "pretrained"))]
mod self_score;
#[cfg(all(feature = "files", feature = "pretrained"))]
mod shortlist;
#[cfg(feature = "files")]
mod speakers;
#[cfg(feature = "files")]
mod stored;
#[cfg(all(feature = "files", feature = "pretrained"))]
mod timeline;
#[cfg(feature = "files")]
mod tones;
#[cfg(feature = "files")]
mod training;
#[cfg(all(feature = "files", feature = "pretrained"))]
mod transcript;
#[cfg(feature = "files")]
mod voiceprints;
#[cfg(all(feature = "files", feature = "pretrained"))]
mod voices;

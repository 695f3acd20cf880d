//! A model file, and the way from samples to its output.

use std::{
    error, fmt,
    sync::{Arc, OnceLock},
    thread,
};

use ndarray::{Array1, Array2};
use rten::{Model, RunOptions, ThreadPool, ValueView};
use rten_onnx::onnx::ModelProto;
use sonoid_core::{Error, Result};
use sonoid_dsp::{MelPlan, MelSettings, subtract_mean};

use crate::{
    metadata::{Metadata, unusable},
    rewrite::{Pooling, rewrite},
};

/// How far below half the sample rate sherpa-onnx ends its filters.
const GUARD_HZ: f32 = 400.0;
/// Shorter input is repeated up to this, since a network pools over many frames.
const MIN_FRAMES: usize = 20;

/// A speaker embedding model as it is, without the voice detector. A clone shares it.
#[derive(Clone)]
pub struct Network(Arc<Loaded>);

struct Loaded {
    bytes: Vec<u8>,
    model: Model,
    /// The same with [`Pooling::Sherpa`], once that is asked for.
    sherpa: OnceLock<Result<Model, String>>,
    metadata: Metadata,
    mel: MelPlan,
}

impl Network {
    /// Reads an ONNX file.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or as [`from_bytes`](Self::from_bytes).
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        match std::fs::read(&path).map(Self::from_bytes) {
            Err(cause) => Err(Error::Io { path, cause }),
            Ok(Err(Error::InvalidModel { reason, .. })) => Err(Error::InvalidModel {
                path: Some(path),
                reason,
            }),
            Ok(network) => network,
        }
    }

    /// Takes the contents of an ONNX file, and tries it on input of two lengths.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidModel`], which says why it is not a model that can be used.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        let network = Self::load(bytes)?;
        for frames in [MIN_FRAMES, MIN_FRAMES + 7] {
            let shape = (frames, network.0.mel.filters());
            network.run(
                &Array2::from_shape_fn(shape, |(t, f)| ((t * f) as f32).sin()),
                Pooling::Standard,
            )?;
        }
        Ok(network)
    }

    pub(crate) fn load(bytes: Vec<u8>) -> Result<Self> {
        if bytes.starts_with(b"version https://git-lfs") {
            return Err(unusable(
                "it is a Git LFS pointer; download the file that it stands for",
            ));
        }
        let model = compile(&bytes, Pooling::Standard).map_err(unusable)?;
        let metadata = Metadata::read(model.metadata())?;
        let mut mel = MelSettings::kaldi(metadata.sample_rate);
        mel.high_hz -= GUARD_HZ;
        Ok(Self(Arc::new(Loaded {
            mel: MelPlan::new(mel).map_err(unusable)?,
            bytes,
            model,
            sherpa: OnceLock::new(),
            metadata,
        })))
    }

    /// The contents of its file.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// The rate of the samples that it takes, in hertz.
    pub fn sample_rate(&self) -> u32 {
        self.0.metadata.sample_rate
    }

    pub(crate) fn dimensions(&self) -> usize {
        self.0.metadata.dimensions
    }

    /// The embedding of a whole clip, pauses and all: sherpa-onnx's, scaled to unit length. The samples
    /// are mono, at the [model's rate](Self::sample_rate), and within about ±1.
    /// Memory grows with their number.
    ///
    /// # Errors
    ///
    /// If there is under 5 ms of them, one is out of range, or the model fails.
    pub fn embed(&self, samples: &[f32]) -> Result<Vec<f32>> {
        self.embed_with(samples, Pooling::Sherpa)
    }

    pub(crate) fn embed_with(&self, samples: &[f32], pooling: Pooling) -> Result<Vec<f32>> {
        let Loaded { mel, metadata, .. } = &*self.0;
        let energies = mel.centered_energies(samples)?;
        sonoid_core::check_count("frames to embed", energies.nrows(), 1)?;
        let gain = metadata.full_scale.powi(2);
        let mut features = energies.mapv_into(|it| (gain * it).clamp(f32::EPSILON, f32::MAX).ln());
        if metadata.subtracts_mean {
            subtract_mean(features.view_mut());
        }
        self.run(&features, pooling)
    }

    fn run(&self, features: &Array2<f32>, pooling: Pooling) -> Result<Vec<f32>> {
        // One thread for each run: clips side by side scale better than one network's layers do.
        thread_local! {
            static POOL: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
        }
        let model = match pooling {
            Pooling::Standard => &self.0.model,
            Pooling::Sherpa => {
                let model = self
                    .0
                    .sherpa
                    .get_or_init(|| compile(&self.0.bytes, pooling));
                model.as_ref().map_err(unusable)?
            }
        };
        let shape = [1, features.nrows().max(MIN_FRAMES), features.ncols()];
        let values = Vec::from_iter(features.iter().copied().cycle().take(shape[1] * shape[2]));
        let input = ValueView::from_shape(shape, &values).expect("the values fill the shape");
        let options = RunOptions::default().with_thread_pool(Some(POOL.with(Arc::clone)));
        let output = isolated(|| model.run_one(input.into(), Some(options))).map_err(unusable)?;
        let output = output.map_err(|error| {
            unusable(format!(
                "it fails on filterbank energies of shape {shape:?}: {error}"
            ))
        })?;

        let expected = [1, self.dimensions()];
        let vector = match output.into_shape_vec::<f32, 2>() {
            Ok((shape, values)) if shape == expected => Array1::from(values),
            Ok((shape, _)) => {
                let reason = format!("its output has the shape {shape:?}, and not {expected:?}");
                return Err(unusable(reason));
            }
            Err(error) => return Err(unusable(format!("its output is no embedding: {error}"))),
        };
        let length = vector.dot(&vector).sqrt();
        if !length.is_normal() {
            return Err(unusable(format!(
                "it gives an embedding of length {length}"
            )));
        }
        Ok((vector / length).to_vec())
    }
}

fn compile(bytes: &[u8], pooling: Pooling) -> Result<Model, String> {
    let read = || -> Result<_, Box<dyn error::Error + Send + Sync>> {
        let mut model = ModelProto::parse_buf(bytes)?;
        if let Some(graph) = &mut model.graph {
            rewrite(graph, pooling);
        }
        Ok(Model::load(model.write_buf()?)?)
    };
    isolated(read)?.map_err(|error| format!("it cannot be read as ONNX: {error}"))
}

/// Runs `work` on a thread of its own. That catches the runtime's panics, and a rayon worker
/// that waited for the runtime's pool itself would take on ever more jobs meanwhile.
fn isolated<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, &'static str> {
    let outcome = thread::scope(|scope| scope.spawn(work).join());
    outcome.map_err(|_| "the runtime cannot handle it")
}

impl fmt::Debug for Network {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Network")
            .field("sample_rate", &self.sample_rate())
            .field("dimensions", &self.dimensions())
            .finish_non_exhaustive()
    }
}

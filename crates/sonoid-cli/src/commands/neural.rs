//! `--model`, in a build with the feature `onnx` and in one without.

pub(super) use model::Model;

#[cfg(feature = "onnx")]
mod model {
    use std::path::Path;

    use sonoid::{
        Augmentation, Builtin, CalibrationReport, Corpus, Gallery, Progress, Result, onnx::Network,
    };

    pub(crate) struct Model(Network);

    impl Model {
        pub(crate) fn open(path: &Path) -> anyhow::Result<Self> {
            Ok(Self(Network::open(path)?))
        }

        pub(crate) fn gallery(&self) -> Result<Gallery> {
            Gallery::from_network(&self.0)
        }

        pub(crate) fn train(
            &self,
            corpus: &Corpus,
            augmentation: &Augmentation,
            progress: Progress<'_>,
        ) -> Result<(Gallery, CalibrationReport)> {
            Gallery::train_network(&self.0, corpus, augmentation, progress)
        }

        pub(crate) fn is_that_of(&self, gallery: &Gallery) -> bool {
            matches!(gallery.recognizer(), Builtin::Onnx(it) if it.network().as_bytes() == self.0.as_bytes())
        }
    }
}

#[cfg(not(feature = "onnx"))]
mod model {
    use std::path::Path;

    use sonoid::{Augmentation, CalibrationReport, Corpus, Gallery, Progress, Result};

    /// There is none.
    pub(crate) enum Model {}

    impl Model {
        pub(crate) fn open(_: &Path) -> anyhow::Result<Self> {
            anyhow::bail!(
                "--model needs the feature `onnx`, which this build lacks; install with `--features onnx`"
            )
        }

        pub(crate) fn gallery(&self) -> Result<Gallery> {
            match *self {}
        }

        pub(crate) fn train(
            &self,
            _: &Corpus,
            _: &Augmentation,
            _: Progress<'_>,
        ) -> Result<(Gallery, CalibrationReport)> {
            match *self {}
        }

        pub(crate) fn is_that_of(&self, _: &Gallery) -> bool {
            match *self {}
        }
    }
}

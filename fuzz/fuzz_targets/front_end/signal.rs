//! Thousands of samples from a few bytes.

use std::sync::LazyLock;

use arbitrary::Arbitrary;
use sonoid_fuzz::{Real, speech};

static SPEECH: LazyLock<Vec<f32>> = LazyLock::new(|| speech("test/john"));

#[derive(Arbitrary, Debug)]
pub struct Signal(Vec<Run>);

#[derive(Arbitrary, Debug)]
struct Run {
    shape: Shape,
    gain: Option<Real>,
    length: u16,
}

#[derive(Arbitrary, Debug)]
enum Shape {
    Speech { start: u16 },
    Tone { step: u8 },
    Constant,
    Cycle(Vec<Real>),
}

impl Signal {
    pub fn samples(&self) -> Vec<f32> {
        self.0.iter().take(4).flat_map(Run::samples).collect()
    }
}

impl Run {
    fn samples(&self) -> impl Iterator<Item = f32> {
        let gain = self.gain.map_or(1.0, Real::get);
        (0..usize::from(self.length % 8192)).map(move |index| gain * self.shape.at(index))
    }
}

impl Shape {
    fn at(&self, index: usize) -> f32 {
        match self {
            Self::Speech { start } => SPEECH[(usize::from(*start) + index) % SPEECH.len()],
            Self::Tone { step } => (index as f32 * f32::from(*step) / 80.0).sin(),
            Self::Constant => 1.0,
            Self::Cycle(values) if values.is_empty() => 0.0,
            Self::Cycle(values) => values[index % values.len()].get(),
        }
    }
}

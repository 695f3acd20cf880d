//! From mel energies to the network's input, which does not depend on their level.

use std::collections::VecDeque;

use sonoid_simd::spectrum::Curve;

// The weights were trained with these values; `train.py` has the same.
pub(crate) const FILTERS: usize = 80;
/// A mean energy below this is digital silence. The last bit of 24-bit audio gives 10⁴ times more.
const SILENCE: f32 = 1e-15;
/// A floor 40 dB under a frame's mean hides the window's leakage into empty bands.
const FLOOR: f32 = 1e-4;
/// The rows that the running mean covers: one second.
const HISTORY: usize = 50;
/// Changes of more than 35 dB all count alike.
const LIMIT: f32 = 8.0;
/// Brings the logarithms to about unit spread.
const SCALE: f32 = 0.25;

pub(crate) type Spectrum = [f32; FILTERS];

/// The features of one frame: its shape, and its change from the running mean.
pub(crate) type Row = [Spectrum; 2];

/// The mean energy of a frame, unless it is digital silence.
pub(crate) fn level(energies: &Spectrum) -> Option<f32> {
    // Summing in lanes lets the compiler vectorise.
    let mut sums = [0.0; 16];
    for part in energies.as_chunks::<16>().0 {
        sums = std::array::from_fn(|lane| sums[lane] + part[lane]);
    }
    Some(sums.iter().sum::<f32>() / FILTERS as f32).filter(|&level| level > SILENCE)
}

/// Makes the rows of a stream, and keeps the running mean of its log energies.
#[derive(Clone, Debug)]
pub(crate) struct Features {
    /// `None` for a silent row, which the mean leaves out.
    recent: VecDeque<Option<Spectrum>>,
    /// In double precision, so that adding and taking away does not drift.
    sum: [f64; FILTERS],
    count: usize,
}

impl Features {
    pub(crate) fn new() -> Self {
        Self {
            recent: VecDeque::with_capacity(HISTORY),
            sum: [0.0; FILTERS],
            count: 0,
        }
    }

    /// The next row, unless the frame is digital silence.
    pub(crate) fn push(&mut self, energies: &Spectrum) -> Option<Row> {
        let Some(level) = level(energies) else {
            self.remember(None);
            return None;
        };
        let mut shape = *energies;
        let curve = Curve {
            gain: level.recip(),
            floor: FLOOR,
            exponent: None,
        };
        curve.apply(&mut shape);
        let log_level = level.ln();
        let mut change = shape.map(|value| value + log_level);
        self.remember(Some(change));

        let weight = (self.count as f64).recip();
        for (value, sum) in change.iter_mut().zip(&self.sum) {
            *value = SCALE * (*value - (sum * weight) as f32).clamp(-LIMIT, LIMIT);
        }
        Some([shape.map(|value| SCALE * value), change])
    }

    fn remember(&mut self, logs: Option<Spectrum>) {
        if self.recent.len() == HISTORY
            && let Some(Some(oldest)) = self.recent.pop_front()
        {
            self.add(&oldest, -1.0);
            self.count -= 1;
        }
        if let Some(logs) = &logs {
            self.add(logs, 1.0);
            self.count += 1;
        }
        self.recent.push_back(logs);
    }

    fn add(&mut self, logs: &Spectrum, sign: f64) {
        for (sum, &value) in self.sum.iter_mut().zip(logs) {
            *sum += sign * f64::from(value);
        }
    }
}

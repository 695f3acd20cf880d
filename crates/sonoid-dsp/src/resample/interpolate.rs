//! Reading an oversampled stream at any rational step.

/// Cubic Lagrange interpolation. The position is kept in integers, so it never drifts.
#[derive(Clone, Debug)]
pub(super) struct Interpolator {
    /// The step and the position are whole samples, and a remainder in 1/`unit` of a sample.
    step: (usize, u64),
    position: (usize, u64),
    unit: u64,
    /// Starts one sample before position 0.
    pending: Vec<f32>,
}

impl Interpolator {
    /// Advances `step / unit` input samples for each output sample.
    pub(super) fn new(step: u64, unit: u64) -> Self {
        Self {
            step: ((step / unit) as usize, step % unit),
            unit,
            position: (0, 0),
            pending: vec![0.0],
        }
    }

    pub(super) fn push(&mut self, samples: &[f32], out: &mut Vec<f32>) {
        self.pending.extend_from_slice(samples);
        let (mut index, mut remainder) = self.position;
        let per_unit = (self.unit as f32).recip();
        while let Some(&[a, b, c, d]) = self.pending.get(index..index + 4) {
            let t = remainder as f32 * per_unit;
            let outer = t * (t - 1.0) * (d * (t + 1.0) - a * (t - 2.0));
            let inner = (t + 1.0) * (t - 2.0) * (b * (t - 1.0) - c * t);
            out.push(outer * (1.0 / 6.0) + inner * 0.5);
            let carry = remainder + self.step.1 >= self.unit;
            remainder = remainder + self.step.1 - u64::from(carry) * self.unit;
            index += self.step.0 + usize::from(carry);
        }
        let used = index.min(self.pending.len());
        self.pending.drain(..used);
        self.position = (index - used, remainder);
    }
}

//! Reading an oversampled stream at any rational step.

/// Cubic Lagrange interpolation. The position is kept in integers, so it never drifts.
#[derive(Clone, Debug)]
pub(super) struct Interpolator {
    step: u64,
    /// The step and the position count in 1/`unit` of an input sample.
    unit: u64,
    position: u64,
    /// Starts one sample before position 0.
    pending: Vec<f32>,
}

impl Interpolator {
    /// Advances `step / unit` input samples for each output sample.
    pub(super) fn new(step: u64, unit: u64) -> Self {
        Self {
            step,
            unit,
            position: 0,
            pending: vec![0.0],
        }
    }

    pub(super) fn push(&mut self, samples: &[f32], out: &mut Vec<f32>) {
        self.pending.extend_from_slice(samples);
        loop {
            let index = (self.position / self.unit) as usize;
            let Some(&[a, b, c, d]) = self.pending.get(index..index + 4) else {
                break;
            };
            let t = (self.position % self.unit) as f32 / self.unit as f32;
            let outer = t * (t - 1.0) * (d * (t + 1.0) - a * (t - 2.0));
            let inner = (t + 1.0) * (t - 2.0) * (b * (t - 1.0) - c * t);
            out.push(outer * (1.0 / 6.0) + inner * 0.5);
            self.position += self.step;
        }
        let used = ((self.position / self.unit) as usize).min(self.pending.len());
        self.pending.drain(..used);
        self.position -= used as u64 * self.unit;
    }
}

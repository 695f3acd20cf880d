//! The mean of the channels, after turning over any that would cancel the others.
//!
//! Channels are added in order. Each is first correlated with the sum of those before it, over
//! the block in hand and a fading memory of earlier ones, so a block is judged before it is mixed.

/// A channel is turned over when adding it would cancel more than this share of the two signals'
/// power, and turned back once adding it would gain power. The gap keeps unrelated channels from
/// flipping to and fro, and a faint channel can never turn over a loud one.
const MAX_CANCELLED: f64 = 0.5;
/// The time in which the evidence of a block fades to 1/e.
const MEMORY_SECONDS: f64 = 10.0;
/// A handful of frames can be opposed by chance.
const MIN_FRAMES: usize = 64;

/// How one channel relates to the sum of those before it.
#[derive(Clone, Debug, Default)]
struct Polarity {
    covariance: f64,
    /// The two variances, added.
    power: f64,
    inverted: bool,
}

impl Polarity {
    fn observe(&mut self, sum: &[f32], channel: &[f32], fade: f64) {
        // Removing the means keeps a shared DC offset from hiding opposed speech.
        let frames = sum.len() as f32;
        let sum_mean = total(sum, channel, |s, _| s) / frames;
        let own_mean = total(sum, channel, |_, c| c) / frames;
        let covariance = total(sum, channel, |s, c| (s - sum_mean) * (c - own_mean));
        let power = total(sum, channel, |s, c| {
            (s - sum_mean).powi(2) + (c - own_mean).powi(2)
        });
        if !power.is_finite() {
            return;
        }
        self.covariance = fade * self.covariance + f64::from(covariance);
        self.power = fade * self.power + f64::from(power);
        if -2.0 * self.covariance > MAX_CANCELLED * self.power {
            self.inverted = true;
        } else if self.covariance > 0.0 {
            self.inverted = false;
        }
    }
}

/// Sums `term` over pairs, in several running sums so that the additions can overlap.
fn total(left: &[f32], right: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    const SUMS: usize = 16;
    let (left_groups, left_rest) = left.as_chunks::<SUMS>();
    let (right_groups, right_rest) = right.as_chunks::<SUMS>();
    let mut sums = [0.0; SUMS];
    for (left, right) in left_groups.iter().zip(right_groups) {
        for i in 0..SUMS {
            sums[i] += term(left[i], right[i]);
        }
    }
    let rest = left_rest.iter().zip(right_rest).map(|(&l, &r)| term(l, r));
    sums.into_iter().chain(rest).sum()
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Downmix(Vec<Polarity>);

impl Downmix {
    /// Replaces the first of `channels`, which have equal lengths, by the mix of them all.
    pub(crate) fn mix(&mut self, channels: &mut [Vec<f32>], sample_rate: u32) {
        let gain = 1.0 / channels.len() as f32;
        let [sum, others @ ..] = channels else { return };
        if others.is_empty() {
            return;
        }
        if self.0.len() != others.len() {
            self.0 = vec![Polarity::default(); others.len()];
        }
        let fade = (-(sum.len() as f64) / (MEMORY_SECONDS * f64::from(sample_rate))).exp();
        for (channel, polarity) in others.iter().zip(&mut self.0) {
            if sum.len() >= MIN_FRAMES {
                polarity.observe(sum, channel, fade);
            }
            let sign = if polarity.inverted { -1.0 } else { 1.0 };
            for (sum, sample) in sum.iter_mut().zip(channel) {
                *sum += sign * sample;
            }
        }
        sum.iter_mut().for_each(|sample| *sample *= gain);
    }
}

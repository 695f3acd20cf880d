//! Changing the sample rate.

mod block;
mod interpolate;

use crate::error::{Result, check_rate, check_samples};
use block::BlockStage;
use interpolate::Interpolator;

/// The least length of a block at the lower rate. It sets the width of the filter's slope.
const BLOCK: usize = 512;

/// A ratio is awkward if its lowest terms both exceed this. 11,025 Hz to 16 kHz is 441 : 640.
const LARGEST_SIMPLE_TERM: usize = 640;

/// At this oversampling, cubic interpolation errs by less than -65 dB up to the band's edge.
const OVERSAMPLING: usize = 8;

/// Input is taken in parts of this length, which bounds the buffers between stages.
const PART: usize = 4_096;

/// A streaming resampler between any two rates in [`SAMPLE_RATES`](crate::SAMPLE_RATES).
///
/// Output sample n is at time n / `to`: there is no delay to allow for. N samples give
/// ⌈N · `to` / `from`⌉, and the same ones however they are cut into pieces. The response is flat up
/// to 95% of the lower Nyquist frequency. Equal rates pass samples through untouched.
///
/// Simple ratios take one FFT stage from [rubato]. A ratio such as 35,467 : 16,000 would need huge
/// blocks, so it goes to a nearby simple rate, is oversampled, and is read at the exact times.
///
/// ```
/// let mut resampler = sonoid_dsp::Resampler::new(44_100, 16_000)?;
/// let mut out = Vec::new();
/// for piece in vec![0.0; 44_100].chunks(1_000) {
///     resampler.push(piece, &mut out)?;
/// }
/// resampler.finish(&mut out);
/// assert_eq!(out.len(), 16_000);
/// # Ok::<(), sonoid_dsp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Resampler {
    from: u32,
    to: u32,
    stages: Vec<Stage>,
    taken: u64,
    given: u64,
}

#[derive(Clone, Debug)]
enum Stage {
    Block(Box<BlockStage>),
    Interpolate(Interpolator),
}

impl Resampler {
    /// A resampler at the start of a stream.
    ///
    /// # Errors
    ///
    /// If a rate is outside [`SAMPLE_RATES`](crate::SAMPLE_RATES).
    pub fn new(from: u32, to: u32) -> Result<Self> {
        check_rate(from)?;
        check_rate(to)?;
        Ok(Self {
            from,
            to,
            stages: stages(from as usize, to as usize),
            taken: 0,
            given: 0,
        })
    }

    /// Appends to `out` the samples that are now final. They lag the input by up to about 0.1 s
    /// at the rates of speech.
    ///
    /// # Errors
    ///
    /// [`Error::BadSample`](crate::Error::BadSample) if a sample is not a number in range. The
    /// stream is then as it was.
    pub fn push(&mut self, samples: &[f32], out: &mut Vec<f32>) -> Result<()> {
        check_samples(samples)?;
        self.taken += samples.len() as u64;
        out.reserve(self.owed());
        let start = out.len();
        for part in samples.chunks(PART) {
            run(&mut self.stages, part, out);
        }
        self.given += (out.len() - start) as u64;
        Ok(())
    }

    /// Appends the rest of the output, as if silence followed. To see it without ending a live
    /// stream, finish a clone.
    pub fn finish(mut self, out: &mut Vec<f32>) {
        let end = out.len() + self.owed();
        while out.len() < end {
            run(&mut self.stages, &[0.0; BLOCK], out);
        }
        out.truncate(end);
    }

    fn owed(&self) -> usize {
        let due = (u128::from(self.taken) * u128::from(self.to)).div_ceil(self.from.into());
        (due - u128::from(self.given)) as usize
    }
}

/// Resamples a whole clip with a [`Resampler`].
///
/// # Errors
///
/// If a rate is outside [`SAMPLE_RATES`](crate::SAMPLE_RATES), or a sample is not a number in range.
pub fn resample(samples: &[f32], from: u32, to: u32) -> Result<Vec<f32>> {
    let mut resampler = Resampler::new(from, to)?;
    let mut out = Vec::new();
    resampler.push(samples, &mut out)?;
    resampler.finish(&mut out);
    Ok(out)
}

fn run(stages: &mut [Stage], samples: &[f32], out: &mut Vec<f32>) {
    match stages {
        [] => out.extend_from_slice(samples),
        [Stage::Block(last)] => last.push(samples, out),
        [Stage::Interpolate(last)] => last.push(samples, out),
        _ => {
            let (first, rest) = stages.split_at_mut(1);
            let mut between = Vec::new();
            run(first, samples, &mut between);
            run(rest, &between, out);
        }
    }
}

fn stages(from: usize, to: usize) -> Vec<Stage> {
    let block = |input, output| Stage::Block(Box::new(BlockStage::new(input, output)));
    if from == to {
        return Vec::new();
    }
    let common = gcd(from, to);
    let (input, output) = (from / common, to / common);
    if input.min(output) <= LARGEST_SIMPLE_TERM {
        // A power of two keeps the transforms quick.
        let times = BLOCK.div_ceil(input.min(output)).next_power_of_two().max(2);
        return vec![block(times * input, times * output)];
    }
    // Two filters in a row would narrow the band, so these are twice as steep.
    let short = 2 * BLOCK;
    let mut stages = Vec::new();
    let mut long = short;
    if from > to {
        long = quick_size((short * from).div_ceil(to));
        stages.push(block(long, short));
    }
    stages.push(block(short, OVERSAMPLING * short));
    let step = from as u64 * (OVERSAMPLING * short) as u64;
    stages.push(Stage::Interpolate(Interpolator::new(
        step,
        to as u64 * long as u64,
    )));
    stages
}

/// The first even size from `least` on with no prime factor above 11.
fn quick_size(least: usize) -> usize {
    let rough_part = |mut size: usize| {
        for prime in [2, 3, 5, 7, 11] {
            while size.is_multiple_of(prime) {
                size /= prime;
            }
        }
        size
    };
    let mut size = least.next_multiple_of(2);
    while rough_part(size) > 1 {
        size += 2;
    }
    size
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

//! Mel filter energies of clips and of streams.

mod engine;
mod filters;
mod settings;
mod stream;

use std::borrow::Cow;
use std::f32::consts::PI;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2};

use crate::error::{Result, check_energies, check_samples, check_size};
use crate::matrix::{from_rows, row_major};
use engine::Engine;
pub(crate) use filters::mel;
pub(crate) use settings::MAX_FILTERS;
pub use settings::{MelSettings, Window};
pub use stream::MelStream;

/// Frames that pass through all stages together, while they are in the cache.
const JOB_FRAMES: usize = 128;

/// Above what any samples in range give, and low enough for sums not to overflow.
const MAX_ENERGY: f32 = 1e32;

/// Turns samples into the power in each mel filter, frame by frame. Clones share their tables.
///
/// ```
/// use sonoid_dsp::{MelPlan, MelSettings};
///
/// let plan = MelPlan::new(MelSettings::default())?;
/// let samples = vec![0.1; 16_000];
/// let whole = plan.energies(&samples)?;
/// assert_eq!(whole.dim(), (97, 80));
///
/// let mut stream = plan.stream();
/// assert_eq!(stream.push(&samples[..500])?.nrows(), 0);
/// assert_eq!(stream.push(&samples[500..])?, whole);
/// # Ok::<(), sonoid_dsp::Error>(())
/// ```
#[derive(Clone)]
pub struct MelPlan(Arc<Engine>);

impl MelPlan {
    /// Checks the settings and builds the tables.
    ///
    /// # Errors
    ///
    /// If a setting is outside the range that its field states, or a filter covers no FFT bin.
    pub fn new(settings: MelSettings) -> Result<Self> {
        Engine::new(settings).map(|engine| Self(Arc::new(engine)))
    }

    /// The settings that the plan was made from.
    pub fn settings(&self) -> &MelSettings {
        &self.0.settings
    }

    /// The number of filters.
    pub fn filters(&self) -> usize {
        self.0.filters.len()
    }

    /// Filter i rises from edge i, peaks at edge i + 1 and ends at edge i + 2.
    pub fn edges_hz(&self) -> &[f32] {
        &self.0.edges_hz
    }

    /// For each filter, the factor that undoes pre-emphasis. A frame's energies times these sum to
    /// its power, up to a constant.
    pub fn de_emphasis(&self) -> Vec<f32> {
        let settings = self.settings();
        let undo = |&hz| emphasis(settings.pre_emphasis, settings.sample_rate, hz).recip();
        self.centers_hz().iter().map(undo).collect()
    }

    pub(crate) fn centers_hz(&self) -> &[f32] {
        &self.edges_hz()[1..=self.filters()]
    }

    /// The filters that peak within a range. There may be none.
    pub(crate) fn filters_within(&self, hz: Range<f32>) -> Range<usize> {
        let below = |hz| self.centers_hz().partition_point(|&center| center < hz);
        below(hz.start)..below(hz.end)
    }

    /// The time from one frame to the next.
    pub fn hop_seconds(&self) -> f32 {
        self.settings().hop as f32 / self.settings().sample_rate as f32
    }

    /// The number of whole frames in so many samples.
    pub fn frames(&self, samples: usize) -> usize {
        let MelSettings {
            frame_length, hop, ..
        } = *self.settings();
        samples
            .checked_sub(frame_length)
            .map_or(0, |spare| spare / hop + 1)
    }

    /// The energies of a clip, frames by filters. A clip shorter than a frame gives no rows.
    ///
    /// # Errors
    ///
    /// [`Error::BadSample`](crate::Error::BadSample) if a sample is not a number in range.
    pub fn energies(&self, samples: &[f32]) -> Result<Array2<f32>> {
        self.energies_after(0.0, samples)
    }

    /// The energies with a frame centred on each hop, as Kaldi gives them when `snip_edges` is off.
    /// The clip is mirrored at its ends, and a last hop counts if half of it is there.
    ///
    /// # Errors
    ///
    /// As [`energies`](Self::energies).
    pub fn centered_energies(&self, samples: &[f32]) -> Result<Array2<f32>> {
        check_samples(samples)?;
        let MelSettings {
            frame_length, hop, ..
        } = *self.settings();
        let frames = (samples.len() + hop / 2) / hop;
        let mirrored = samples.iter().chain(samples.iter().rev()).cycle();
        let overhang = frame_length / 2 - hop / 2;
        let mut padded = Vec::from_iter(mirrored.clone().take(overhang).copied());
        padded.reverse();
        padded.extend(mirrored.take(frames * hop + frame_length - hop - overhang));
        self.energies(&padded)
    }

    /// A stream that takes samples in pieces and gives the frames that the whole would give.
    pub fn stream(&self) -> MelStream {
        MelStream::new(self.clone())
    }

    /// The values of `energies` row by row, once it is clear that this plan could have made them.
    /// They are copied only if their layout is another.
    ///
    /// # Errors
    ///
    /// If the columns are not the plan's filters, or an energy is not from 0 to 1e32.
    pub fn checked_energies<'a>(&self, energies: ArrayView2<'a, f32>) -> Result<Cow<'a, [f32]>> {
        check_size("filters", energies.ncols(), self.filters())?;
        let values = row_major(energies);
        check_energies(&values, MAX_ENERGY)?;
        Ok(values)
    }

    fn energies_after(&self, previous: f32, samples: &[f32]) -> Result<Array2<f32>> {
        self.map_jobs(
            previous,
            samples,
            self.filters(),
            |previous, samples, scratch, out| {
                self.0.run(previous, samples, &mut scratch.engine, out)
            },
        )
    }

    /// Rows of `columns` values that `finish` makes from the energies of a few frames at a time.
    pub(crate) fn map_energies(
        &self,
        samples: &[f32],
        columns: usize,
        finish: impl Fn(&mut [f32], &mut [f32]) + Sync,
    ) -> Result<Array2<f32>> {
        self.map_jobs(0.0, samples, columns, |previous, samples, scratch, out| {
            scratch
                .energies
                .resize(out.len() / columns * self.filters(), 0.0);
            self.0.run(
                previous,
                samples,
                &mut scratch.engine,
                &mut scratch.energies,
            )?;
            finish(&mut scratch.energies, out);
            Some(())
        })
    }

    fn map_jobs(
        &self,
        previous: f32,
        samples: &[f32],
        columns: usize,
        work: impl Fn(f32, &[f32], &mut Scratch, &mut [f32]) -> Option<()> + Sync,
    ) -> Result<Array2<f32>> {
        let (frames, hop) = (self.frames(samples.len()), self.settings().hop);
        let mut out = vec![0.0; frames * columns];
        let job = |scratch: &mut Scratch, (index, out): (usize, &mut [f32])| {
            let (before, rest) = samples.split_at(index * JOB_FRAMES * hop);
            work(*before.last().unwrap_or(&previous), rest, scratch, out)
        };
        // Jobs check their own samples as they read them. Only on a fault is the first one sought.
        let finished = for_each_job(&mut out, JOB_FRAMES * columns, job);
        if finished.is_none() || check_samples(&samples[frames * hop..]).is_err() {
            check_samples(samples)?;
        }
        Ok(from_rows((frames, columns), out))
    }
}

impl fmt::Debug for MelPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MelPlan").field(self.settings()).finish()
    }
}

/// The power gain of pre-emphasis, kept off zero so that it can be undone.
pub(crate) fn emphasis(coefficient: f32, sample_rate: u32, hz: f32) -> f32 {
    let half_angle = PI * hz / sample_rate as f32;
    ((1.0 - coefficient).powi(2) + 4.0 * coefficient * half_angle.sin().powi(2)).max(1e-6)
}

#[derive(Default)]
struct Scratch {
    engine: Vec<f32>,
    energies: Vec<f32>,
}

/// Runs `job` on each numbered chunk of `out` until one fails.
fn for_each_job(
    out: &mut [f32],
    chunk: usize,
    job: impl Fn(&mut Scratch, (usize, &mut [f32])) -> Option<()> + Sync,
) -> Option<()> {
    #[cfg(feature = "threads")]
    {
        use rayon::prelude::*;

        /// Below about a millisecond of work, waking threads gains nothing.
        const THREADED_JOBS: usize = 48;
        if out.len() >= THREADED_JOBS * chunk && rayon::current_num_threads() > 1 {
            let set = sonoid_simd::InstructionSet::current();
            let jobs = out.par_chunks_mut(chunk).enumerate().with_min_len(4);
            return jobs.try_for_each_init(Scratch::default, |scratch, part| {
                set.run(|| job(scratch, part))
            });
        }
    }
    let mut scratch = Scratch::default();
    out.chunks_mut(chunk)
        .enumerate()
        .try_for_each(|part| job(&mut scratch, part))
}

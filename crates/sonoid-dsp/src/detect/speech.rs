//! Finding speech.

use std::ops::Range;

use ndarray::ArrayView2;

use super::series::{dilate, erode, mean_row, quantile, sum};
use super::voice::{Movement, is_tonal};
use super::{Clock, activity, checked_rows, de_emphasis, filters_between};
use crate::MelPlan;
use crate::error::Result;

/// The range that every channel carries and that holds a voice's harmonics.
const VOICE_HZ: (f32, f32) = (110.0, 3_550.0);

/// A longer stretch is judged in equal parts of about this length.
const PART_SECONDS: f32 = 3.0;
const SHORTEST_SECONDS: f32 = 0.15;

/// The rise of a part is the one that it holds for this long in all.
const PEAK_SECONDS: f32 = 0.1;

/// Steady noise rises by about 2.5 dB by chance, and seldom by 4.
const USUAL_RISE_DB: f32 = 2.5;
const CLEAR_RISE_DB: f32 = 4.0;

/// The shares of the part's rise that a frame needs to be evidence of a voice, and to be speech.
const EVIDENCE_SHARE: f32 = 0.25;
const SPEECH_SHARE: f32 = 0.2;

/// Frames 30 dB below the loud ones are no evidence: a tone outside the filters leaks in so faintly.
const FAINT: f32 = 1e-3;

/// The [`Movement::evidence`] that a part of full length needs.
const ENOUGH_EVIDENCE: f32 = 11.0;

/// How long a sound must be more than one or two tones, without a break.
const RICH_SECONDS: f32 = 0.07;

/// Speech reaches this far past the frames that rise clearly, to take in weak consonants.
const MARGIN_SECONDS: f32 = 0.04;

/// What a [`SpeechDetector`] found in a stretch.
#[derive(Clone, Debug, PartialEq)]
pub struct Speech {
    flags: Vec<bool>,
    seconds: f32,
    snr_db: f32,
}

impl Speech {
    /// For each frame, whether it is speech.
    pub fn flags(&self) -> &[bool] {
        &self.flags
    }

    /// The time that the speech frames cover. It is 0 if the stretch has no speech.
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    /// The stretch's mean power above the background, over the background's, from -20 to 60 dB.
    ///
    /// The background is what the quietest tenth of the frames hold, apart from digital silence. So
    /// noise that comes and goes, such as babble, partly counts as signal and reads 5 to 10 dB high.
    pub fn snr_db(&self) -> f32 {
        self.snr_db
    }
}

/// Finds speech in a stretch of mel energies, whatever its level.
///
/// A stretch is judged in parts of about three seconds. A part has speech if
///
/// 1. its bands rise above their own backgrounds for longer than a click, which steady noise and
///    steady tones do not;
/// 2. the fine shape of the spectrum then moves at the pace of syllables, which that of a noise
///    burst, a beep or a chord does not; and
/// 3. the sound is more than one or two tones, which sweeps and dialling are not.
///
/// Its speech frames are then all those that rise, so a cough beside speech counts. Babble, singing,
/// tunes and some street sounds pass as speech. One held vowel, or less than about 0.3 s of speech,
/// may not.
///
/// ```
/// use sonoid_dsp::{MelPlan, MelSettings, SpeechDetector};
///
/// let plan = MelPlan::new(MelSettings::default())?;
/// let tone: Vec<f32> = (0..48_000).map(|n| (n as f32 * 0.2).sin()).collect();
/// let speech = SpeechDetector::new(&plan).detect(plan.energies(&tone)?.view())?;
/// assert_eq!(speech.seconds(), 0.0);
/// # Ok::<(), sonoid_dsp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SpeechDetector {
    clock: Clock,
    hop_seconds: f32,
    voice: Range<usize>,
    /// Weights that give a frame's power before pre-emphasis and without rumble.
    power_weights: Vec<f32>,
    movement: Movement,
}

/// What one part holds.
#[derive(Default)]
struct Part {
    /// Empty if there is no speech.
    flags: Vec<bool>,
    /// Summed over the frames.
    power: f64,
    noise: f64,
}

impl SpeechDetector {
    /// A detector for the energies of `plan`. It is made for frames of 20 to 40 ms and at least
    /// twenty filters in the telephone band; the more, the better it hears speech in noise.
    pub fn new(plan: &MelPlan) -> Self {
        let clock = Clock::new(plan);
        let mut voice = filters_between(plan, VOICE_HZ.0, VOICE_HZ.1);
        if voice.is_empty() {
            voice = 0..plan.filters();
        }
        let mut power_weights: Vec<f32> = de_emphasis(plan).collect();
        power_weights[..voice.start].fill(0.0);
        Self {
            clock,
            hop_seconds: plan.hop_seconds(),
            movement: Movement::new(voice.len(), clock),
            voice,
            power_weights,
        }
    }

    /// Judges a stretch of linear mel energies, frames by filters.
    ///
    /// # Errors
    ///
    /// If the columns are not the plan's filters, or an energy is not from 0 to 1e32.
    pub fn detect(&self, energies: ArrayView2<'_, f32>) -> Result<Speech> {
        let filters = self.power_weights.len();
        let rows = checked_rows(energies, filters)?;
        let frames = self.clock.sample(&rows, filters);
        let totals: Vec<f32> = frames.iter().map(|frame| sum(frame)).collect();
        // Silence is cut out first, so that it moves neither the parts nor their backgrounds.
        let sounding = self.clock.sounding(&totals);
        let usual = self.clock.steps(PART_SECONDS);
        let parts = ((sounding.len() + usual / 2) / usual).max(1);

        let mut flags = vec![false; energies.nrows()];
        let (mut power, mut noise) = (0.0, 0.0);
        for steps in sounding.chunks(sounding.len().div_ceil(parts).max(1)) {
            let (frames, totals): (Vec<_>, Vec<_>) = steps
                .iter()
                .map(|&step| (frames[step], totals[step]))
                .unzip();
            let part = self.judge(&frames, &totals);
            for (&step, flag) in steps.iter().zip(part.flags) {
                let covered = flags[step * self.clock.stride..]
                    .iter_mut()
                    .take(self.clock.stride);
                covered.for_each(|frame| *frame = flag);
            }
            power += part.power;
            noise += part.noise;
        }
        let ratio = (power - noise) / noise.max(f64::MIN_POSITIVE);
        Ok(Speech {
            seconds: flags.iter().filter(|&&flag| flag).count() as f32 * self.hop_seconds,
            flags,
            snr_db: 10.0 * ratio.clamp(1e-2, 1e6).log10() as f32,
        })
    }

    fn judge(&self, frames: &[&[f32]], totals: &[f32]) -> Part {
        if frames.len() < self.clock.steps(SHORTEST_SECONDS) {
            return Part::default();
        }
        let masked = activity::masked(frames, totals, self.voice.clone());
        let rises = activity::rises_db(&masked, self.voice.len(), self.clock);
        let mut ranked = rises.clone();
        let peak_share = self.clock.steps(PEAK_SECONDS) as f32 / frames.len() as f32;
        let peak_db = quantile(&mut ranked, 1.0 - peak_share);
        let quiet_db = quantile(&mut ranked, 0.1);
        let above = |db: f32| rises.iter().map(|&rise| rise > db).collect::<Vec<_>>();

        let quiet = frames
            .iter()
            .zip(&rises)
            .filter_map(|(&frame, &rise)| (rise <= quiet_db).then_some(frame));
        let background = mean_row(quiet, self.power_weights.len());
        let mean = mean_row(frames.iter().copied(), self.power_weights.len());
        let summed_power = |row: &[f32]| {
            let terms = row
                .iter()
                .zip(&self.power_weights)
                .map(|(&x, &weight)| f64::from(x) * f64::from(weight));
            terms.sum::<f64>() * frames.len() as f64
        };

        let mut active = above(USUAL_RISE_DB.max(EVIDENCE_SHARE * peak_db));
        let loudness: Vec<f32> = masked.chunks_exact(self.voice.len()).map(sum).collect();
        let least = FAINT * quantile(&mut loudness.clone(), 1.0 - peak_share);
        active
            .iter_mut()
            .zip(loudness)
            .for_each(|(active, loudness)| *active &= loudness > least);
        let is_speech = peak_db > CLEAR_RISE_DB
            && self.moves_like_a_voice(&masked, &active)
            && self.is_rich(frames, &active, &background);
        let mut flags = Vec::new();
        if is_speech {
            let clear = above(CLEAR_RISE_DB.max(SPEECH_SHARE * peak_db));
            flags = dilate(&clear, self.clock.steps(MARGIN_SECONDS));
        }
        Part {
            flags,
            power: summed_power(&mean),
            noise: summed_power(&background),
        }
    }

    fn moves_like_a_voice(&self, masked: &[f32], active: &[bool]) -> bool {
        // A short part has less evidence to give, and fewer chances for noise to feign it.
        let length = active.len() as f32 / self.clock.steps(PART_SECONDS) as f32;
        // The frames at a sound's edges are a blend of it and the background.
        let evidence = self.movement.evidence(masked, &erode(active, 1));
        evidence > ENOUGH_EVIDENCE * length.max(0.4).sqrt()
    }

    fn is_rich(&self, frames: &[&[f32]], active: &[bool], background: &[f32]) -> bool {
        // The splatter at a tone's two edges is rich too, so the run must outlast both.
        let needed = self.clock.steps(RICH_SECONDS).max(2 * self.clock.apart + 1);
        let mut run = 0;
        frames.iter().zip(active).any(|(frame, &active)| {
            run = if active && !is_tonal(frame, background) {
                run + 1
            } else {
                0
            };
            run >= needed
        })
    }
}

//! Copies of a piece as they might sound on another day, in another place.
//!
//! Everything is done to mel energies, where a microphone is a gain for each filter and noise
//! all but adds, so a copy costs no FFT.

use ndarray::{Array1, Array2, Array3, ArrayView2, Axis, Zip};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use sonoid_dsp::MelPlan;

use crate::{Result, noise::Noises};

/// A noise's energies are stored as bytes, in steps of this many decibels below its peak.
const STEP_DB: f32 = 0.375;

/// Short noises as mel energies: noises by frames by filters.
#[derive(Debug, Clone)]
pub(super) struct NoiseBank(pub(super) Array3<u8>);

impl NoiseBank {
    pub(super) fn record(
        noises: &Noises,
        mel: &MelPlan,
        (count, frames): (usize, usize),
        rng: &mut impl Rng,
    ) -> Result<Self> {
        let length = mel.settings().frame_length + (frames - 1) * mel.settings().hop;
        let mut bank = Array3::zeros((count, frames, mel.filters()));
        for mut codes in bank.outer_iter_mut() {
            let energies = mel.energies(&noises.draw(length, rng)?)?;
            let peak = energies.fold(f32::MIN_POSITIVE, |peak, &energy| peak.max(energy));
            let code = |energy: f32| (-10.0 * (energy / peak).log10() / STEP_DB).round() as u8;
            codes.assign(&energies.mapv(code));
        }
        Ok(Self(bank))
    }
}

/// Whom the copies are for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// The nuisance subspace, which must see every kind of room and microphone.
    Training,
    /// A voiceprint, which gains from noise and a little colouring, but only blurs with a room.
    Enrollment,
}

pub(super) struct Augmenter<'a> {
    bank: &'a NoiseBank,
    purpose: Purpose,
    /// The energy of each byte of the bank.
    levels: [f32; 256],
    de_emphasis: Array1<f32>,
    centres_hz: Array1<f32>,
    /// Speech and noise add with random phases, and a narrow filter does not average those out.
    beat_depths: Array1<f32>,
    hop_seconds: f32,
}

impl<'a> Augmenter<'a> {
    pub(super) fn new(bank: &'a NoiseBank, mel: &MelPlan, purpose: Purpose) -> Self {
        let resolution_hz = mel.settings().sample_rate as f32 / mel.settings().frame_length as f32;
        let beat_depth = |edges_hz: &[f32]| {
            let independent_bins = 0.45 + 0.42 * (edges_hz[2] - edges_hz[0]) / resolution_hz;
            (1.5 / independent_bins).sqrt().min(0.98)
        };
        Self {
            beat_depths: mel.edges_hz().windows(3).map(beat_depth).collect(),
            bank,
            purpose,
            levels: std::array::from_fn(|code| power(-STEP_DB * code as f32)),
            de_emphasis: mel.de_emphasis().into(),
            centres_hz: mel.edges_hz()[1..=mel.filters()].to_vec().into(),
            hop_seconds: mel.hop_seconds(),
        }
    }

    pub(super) fn copy(
        &self,
        clean: ArrayView2<'_, f32>,
        snr_db: f32,
        rng: &mut impl Rng,
    ) -> Result<Array2<f32>> {
        let filters = clean.ncols();
        let mut gains = curve(filters, 3, 2.0, rng) * self.low_cut(rng);
        let mut speech = clean.to_owned();
        match self.purpose {
            Purpose::Training => {
                gains = gains * curve(filters, 12, 2.0, rng) * curve(filters, 40, 2.0, rng);
                self.reverberate(&mut speech, rng);
            }
            Purpose::Enrollment => gains = gains * curve(filters, 40, 1.0, rng),
        }
        speech *= &gains;
        let noise = self.noise(clean.nrows(), rng);
        let power_of = |energies: &Array2<f32>| energies.sum_axis(Axis(0)).dot(&self.de_emphasis);
        let gain = power_of(&speech) / power_of(&noise) / power(snr_db);
        let mut phases = vec![0_u8; speech.len()];
        rng.fill_bytes(&mut phases);
        let frames = speech.outer_iter_mut().zip(noise.outer_iter());
        for ((speech, noise), phases) in frames.zip(phases.chunks(filters)) {
            let filters = Zip::from(speech)
                .and(noise)
                .and(phases)
                .and(&self.beat_depths);
            filters.for_each(|speech, noise, &phase, depth| {
                let (noise, beat) = (noise * gain, depth * f32::from(phase as i8) / 128.0);
                *speech += noise + 2.0 * beat * (*speech * noise).sqrt();
            });
        }
        Ok(speech)
    }

    /// Half the time, a second-order high-pass filter at 60 to 220 Hz.
    fn low_cut(&self, rng: &mut impl Rng) -> Array1<f32> {
        let corner_hz = if rng.random() {
            rng.random_range(60.0..220.0)
        } else {
            0.0
        };
        self.centres_hz
            .mapv(|hz| 1.0 / (1.0 + (corner_hz / hz).powi(4)))
    }

    /// Most of the time, adds the decaying tail of a room.
    fn reverberate(&self, energies: &mut Array2<f32>, rng: &mut impl Rng) {
        if rng.random_bool(0.7) {
            let decay = power(-60.0 * self.hop_seconds / rng.random_range(0.15..0.6));
            let level = power(-rng.random_range(0.0..15.0));
            let mut tail = Array1::<f32>::zeros(energies.ncols());
            for frame in energies.rows_mut() {
                Zip::from(frame).and(&mut tail).for_each(|energy, tail| {
                    let direct = *energy;
                    *energy += level * *tail;
                    *tail = decay * *tail + (1.0 - decay) * direct;
                });
            }
        }
    }

    /// A noise of the bank, looped, recoloured and half the time swelling and fading.
    fn noise(&self, frames: usize, rng: &mut impl Rng) -> Array2<f32> {
        let (count, length, filters) = self.bank.0.dim();
        let codes = self.bank.0.index_axis(Axis(0), rng.random_range(0..count));
        let looped = codes.outer_iter().cycle().skip(rng.random_range(0..length));
        let colour = curve(filters, 6, 6.0, rng);
        let swell_db = if rng.random() { 3.0 } else { 0.0 };
        let envelope = curve(frames, rng.random_range(3..20), swell_db, rng);
        let mut noise = Array2::zeros((frames, filters));
        for ((frame, codes), gain) in noise.outer_iter_mut().zip(looped).zip(envelope) {
            Zip::from(frame)
                .and(codes)
                .and(&colour)
                .for_each(|energy, &code, colour| {
                    *energy = self.levels[usize::from(code)] * colour * gain;
                });
        }
        noise
    }
}

/// Power gains whose decibels run straight between `knots` normal values.
fn curve(length: usize, knots: usize, spread_db: f32, rng: &mut impl Rng) -> Array1<f32> {
    let mut level_db = || spread_db * rng.sample::<f32, _>(StandardNormal);
    let levels_db: Vec<_> = (0..knots).map(|_| level_db()).collect();
    Array1::from_shape_fn(length, |index| {
        let place = (index * (knots - 1)) as f32 / length as f32;
        let (low, high) = (levels_db[place as usize], levels_db[place as usize + 1]);
        power(low + (high - low) * place.fract())
    })
}

fn power(db: f32) -> f32 {
    (db * (std::f32::consts::LN_10 / 10.0)).exp()
}

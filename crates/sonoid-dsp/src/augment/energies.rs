//! Augmentation in the mel domain, where a microphone is a gain for each filter and the energies
//! of speech and noise add, so that a copy costs no FFT.

use ndarray::{Array1, Array2, Array3, ArrayView2, ArrayView3, Axis};
use rand::{Rng, RngExt};
use sonoid_simd::{Matrix, multiply, spectrum::add_noise};

use super::random_knots;
use crate::MelPlan;
use crate::error::{Result, check, check_count, check_size};
use crate::matrix::{from_rows, row_major};

/// A noise's energies are stored as bytes, in steps of this many decibels below its peak.
const STEP_DB: f32 = 0.375;

/// Short noises as mel energies, quantised to a byte each: noises by frames by filters.
#[derive(Debug, Clone)]
pub struct MelNoises(Array3<u8>);

impl MelNoises {
    /// Quantises each noise's energies in steps of 0.375 dB below its peak.
    ///
    /// # Errors
    ///
    /// If there are no energies.
    pub fn new(energies: ArrayView3<'_, f32>) -> Result<Self> {
        let mut codes = Array3::zeros(energies.dim());
        for (mut codes, energies) in codes.outer_iter_mut().zip(energies.outer_iter()) {
            let peak = energies.fold(f32::MIN_POSITIVE, |peak, &energy| peak.max(energy));
            let code = |energy: f32| (-10.0 * (energy / peak).log10() / STEP_DB).round() as u8;
            codes.assign(&energies.mapv(code));
        }
        Self::from_codes(codes)
    }

    /// The inverse of [`codes`](Self::codes).
    ///
    /// # Errors
    ///
    /// If there are no codes.
    pub fn from_codes(codes: Array3<u8>) -> Result<Self> {
        check_count("the number of noise energies", codes.len(), 1..=usize::MAX)?;
        Ok(Self(codes))
    }

    /// The bytes, for storage.
    pub fn codes(&self) -> ArrayView3<'_, u8> {
        self.0.view()
    }
}

/// Makes copies of mel energies as they might be at another microphone, in noise.
///
/// A copy gets a spectral tilt of about 2 dB, a ripple of 1 dB and, half the time, a low cut.
#[derive(Debug, Clone)]
pub struct MelAugmenter<'a> {
    bank: &'a MelNoises,
    /// The energy of each byte of the bank.
    levels: [f32; 256],
    de_emphasis: Array1<f32>,
    centres_hz: Array1<f32>,
    /// The size of the cross term of speech and noise in each filter. Wide filters average it out.
    beat_depths: Vec<f32>,
}

impl<'a> MelAugmenter<'a> {
    /// An augmenter for the energies of `mel`, which adds the noises of `bank`.
    ///
    /// # Errors
    ///
    /// If the noises have other filters than the plan.
    pub fn new(bank: &'a MelNoises, mel: &MelPlan) -> Result<Self> {
        check_size("filters of noise", bank.0.dim().2, mel.filters())?;
        let resolution_hz = mel.settings().sample_rate as f32 / mel.settings().frame_length as f32;
        let beat_depth = |edges_hz: &[f32]| {
            let independent_bins = 0.45 + 0.42 * (edges_hz[2] - edges_hz[0]) / resolution_hz;
            (1.5 / independent_bins).sqrt().min(0.98)
        };
        Ok(Self {
            beat_depths: mel.edges_hz().windows(3).map(beat_depth).collect(),
            bank,
            levels: std::array::from_fn(|code| power(-STEP_DB * code as f32)),
            de_emphasis: mel.de_emphasis().into(),
            centres_hz: mel.edges_hz()[1..=mel.filters()].to_vec().into(),
        })
    }

    /// One random copy of `clean`, frames by filters, with noise at `snr_db`.
    ///
    /// # Errors
    ///
    /// If the filters are not the plan's, or `snr_db` is beyond ±200.
    pub fn copy(
        &self,
        clean: ArrayView2<'_, f32>,
        snr_db: f32,
        rng: &mut impl Rng,
    ) -> Result<Array2<f32>> {
        let filters = self.centres_hz.len();
        check_size("filters", clean.ncols(), filters)?;
        check("snr_db", snr_db, -200.0..=200.0)?;
        let gains = curve(filters, 3, 2.0, rng) * self.low_cut(rng) * curve(filters, 40, 1.0, rng);
        let (mut speech, gains) = (Vec::with_capacity(clean.len()), gains.to_vec());
        for frame in row_major(clean).chunks(filters) {
            speech.extend(frame.iter().zip(&gains).map(|(energy, gain)| energy * gain));
        }
        let mut speech = from_rows(clean.dim(), speech);
        let noise = self.noise(clean.nrows(), rng);
        let power_of = |energies: &Array2<f32>| {
            let (mut sums, frames) = (vec![0.0; filters], energies.nrows());
            let all = Matrix::new(
                energies.as_slice().expect("it is row-major"),
                frames,
                filters,
            );
            multiply(Matrix::new(&vec![1.0; frames], 1, frames), all, &mut sums);
            self.de_emphasis.dot(&Array1::from(sums))
        };
        let gain = power_of(&speech) / power_of(&noise) / power(snr_db);
        let mut phases = vec![0_u8; speech.len()];
        rng.fill_bytes(&mut phases);
        let (phases, depths) = (bytemuck::cast_slice(&phases), &self.beat_depths);
        let values = speech.as_slice_mut().expect("the copy is row-major");
        add_noise(values, &row_major(noise.view()), gain, phases, depths);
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

    /// A noise of the bank, looped, recoloured and half the time swelling and fading.
    fn noise(&self, frames: usize, rng: &mut impl Rng) -> Array2<f32> {
        let (count, length, filters) = self.bank.0.dim();
        let codes = self.bank.0.index_axis(Axis(0), rng.random_range(0..count));
        let looped = codes.outer_iter().cycle().skip(rng.random_range(0..length));
        let colour = curve(filters, 6, 6.0, rng).to_vec();
        let swell_db = if rng.random() { 3.0 } else { 0.0 };
        let envelope = curve(frames, rng.random_range(3..20), swell_db, rng);
        let mut period = Vec::with_capacity(length * filters);
        for codes in looped.take(length.min(frames)) {
            let pairs = codes.iter().zip(&colour);
            period.extend(pairs.map(|(&code, colour)| self.levels[usize::from(code)] * colour));
        }
        let mut noise = Vec::with_capacity(frames * filters);
        for (frame, gain) in period.chunks(filters).cycle().zip(envelope) {
            noise.extend(frame.iter().map(|energy| energy * gain));
        }
        from_rows((frames, filters), noise)
    }
}

/// Power gains whose decibels run straight between `knots` normal values.
fn curve(length: usize, knots: usize, spread_db: f32, rng: &mut impl Rng) -> Array1<f32> {
    let level_db = random_knots(knots, spread_db, rng);
    Array1::from_shape_fn(length, |index| {
        power(level_db((index * (knots - 1)) as f32 / length as f32))
    })
}

fn power(db: f32) -> f32 {
    (db * (std::f32::consts::LN_10 / 10.0)).exp()
}

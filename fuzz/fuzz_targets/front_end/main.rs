//! Any settings and samples give an error or finite features, in pieces as when whole.

#![no_main]

mod signal;

use arbitrary::Arbitrary;
use serde_json::{Value, json};
use sonoid::{
    Audio, Result,
    dsp::{
        BandwidthDetector, Compression, DcBlocker, MelPlan, MelSettings, Mfcc, MfccSettings,
        Resampler, append_deltas, estimate_snr_db, resample, subtract_mean, subtract_noise,
    },
    papers::{Cepstral, CepstralSettings, FrontEnd, features},
    vad,
};
use sonoid_fuzz::{JsonEdit, Real, SAMPLE_RATE, Whole, edit_json};

use crate::signal::Signal;

/// More than this in one output is slow for good reason, and would hide real hangs.
const MAX_VALUES: usize = 200_000;

#[derive(Arbitrary, Debug)]
enum Stage {
    Mel {
        cut: u16,
        subtraction: Real,
    },
    Mfcc {
        root: bool,
        count: Whole,
        reach: Whole,
    },
    Resampler {
        from: (Whole, u8),
        to: (Whole, u8),
        cut: u16,
    },
    Cepstral {
        telephone: bool,
    },
}

libfuzzer_sys::fuzz_target!(|input: (Stage, Signal, Vec<JsonEdit>)| {
    let (stage, signal, edits) = input;
    let _ = run(stage, &signal.samples(), &edits);
});

/// Stops at the first refusal.
fn run(stage: Stage, samples: &[f32], edits: &[JsonEdit]) -> Option<()> {
    let edited = |mut settings: Value| {
        edit_json(&mut settings, edits);
        settings
    };
    let is_small = |mel: &MelSettings| {
        let frames = samples.len() / mel.hop.max(1);
        (frames.saturating_mul(mel.fft_size.max(mel.filters)) <= MAX_VALUES).then_some(())
    };
    let pieces = |cut: u16| <[_; 2]>::from(samples.split_at(samples.len().min(cut.into())));
    match stage {
        Stage::Mel { cut, subtraction } => {
            let settings = serde_json::from_value(edited(json!(MelSettings::default()))).ok()?;
            is_small(&settings)?;
            mel(settings, pieces(cut), subtraction.get()).ok()
        }
        Stage::Mfcc { root, count, reach } => {
            let mut settings = MfccSettings::default();
            if root {
                let (floor, exponent) = (1e-5, 0.1);
                settings.compression = Compression::Power { floor, exponent };
            }
            settings = serde_json::from_value(edited(json!(settings))).ok()?;
            is_small(&settings.mel)?;
            mfcc(settings, samples, count, reach).ok()
        }
        Stage::Resampler { from, to, cut } => {
            let rate = |(base, times): (Whole, u8)| base.get().wrapping_mul(times.into()) as u32;
            let (from, to) = (rate(from), rate(to));
            let length = samples.len() as f64 * f64::from(to) / f64::from(from.max(1));
            (length <= MAX_VALUES as f64).then_some(())?;
            resampler(from, to, pieces(cut)).ok()
        }
        Stage::Cepstral { telephone } => {
            let mut settings = CepstralSettings::subband();
            if telephone {
                settings = CepstralSettings::telephone();
            }
            settings = serde_json::from_value(edited(json!(settings))).ok()?;
            is_small(&settings.mel)?;
            cepstral(&settings, samples).ok()
        }
    }
}

fn mel(settings: MelSettings, pieces: [&[f32]; 2], subtraction: f32) -> Result<()> {
    let plan = MelPlan::new(settings)?;
    let samples = pieces.concat();
    let energies = plan.energies(&samples)?;
    assert_eq!(energies.dim(), (plan.frames(samples.len()), plan.filters()));
    assert_finite(&energies);

    let mut stream = plan.stream();
    let streamed = pieces
        .into_iter()
        .flat_map(|piece| stream.push(piece).unwrap());
    assert!(streamed.eq(energies.iter().copied()));

    let own = vad::plan().energies(&samples)?;
    let probabilities = vad::probabilities(own.view())?;
    assert_eq!(probabilities.len(), own.nrows());
    assert_finite(&probabilities);
    assert_finite(&[estimate_snr_db(&plan, energies.view())?]);
    let band = BandwidthDetector::new(&plan).detect(energies.view())?;
    assert_finite(&[band.low_hz, band.high_hz]);
    assert!(band.low_hz <= band.high_hz, "{band:?}");
    assert_finite(&subtract_noise(energies.view(), subtraction)?);
    Ok(())
}

fn mfcc(settings: MfccSettings, samples: &[f32], count: Whole, reach: Whole) -> Result<()> {
    let mut cepstra = Mfcc::new(settings)?.cepstra(samples)?;
    assert_finite(&cepstra);
    subtract_mean(cepstra.view_mut());
    let (count, reach) = (count.get() as usize, reach.get() as usize);
    assert_finite(&append_deltas(cepstra.view(), count, reach)?);
    Ok(())
}

fn resampler(from: u32, to: u32, pieces: [&[f32]; 2]) -> Result<()> {
    let mut samples = pieces.concat();
    let whole = resample(&samples, from, to)?;
    assert_finite(&whole);

    let (mut resampler, mut streamed) = (Resampler::new(from, to).unwrap(), Vec::new());
    for piece in pieces {
        resampler.push(piece, &mut streamed).unwrap();
    }
    resampler.finish(&mut streamed);
    assert!(streamed == whole);

    DcBlocker::new(from)?.apply(&mut samples)?;
    assert_finite(&samples);
    Ok(())
}

fn cepstral(settings: &CepstralSettings, samples: &[f32]) -> Result<()> {
    let front_end = Cepstral::new(settings)?;
    let bands = front_end.features(samples)?;
    assert!(
        bands
            .iter()
            .map(|band| band.ncols())
            .eq(front_end.dimensions())
    );
    assert_finite(bands.iter().flatten());
    let recording = Audio::new(samples, SAMPLE_RATE)?;
    assert_finite(features(&front_end, &recording)?.iter().flatten());
    Ok(())
}

#[track_caller]
fn assert_finite<'a>(values: impl IntoIterator<Item = &'a f32>) {
    assert_eq!(values.into_iter().find(|value| !value.is_finite()), None);
}

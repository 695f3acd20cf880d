//! Replaces the synthetic `frames`, `ubm` and `enrol` of the peer comparison by real speech.

use std::{io::Write, path::Path, time::Instant};

use ndarray::{Array2, Axis};
use sonoid_audio::{Audio, audio_files};
use sonoid_benches::{Result, files};
use sonoid_dsp::{MelSettings, Mfcc, MfccSettings, append_deltas, resample, subtract_mean};
use sonoid_gmm::Training;

const SAMPLE_RATE: u32 = 8000;
const CEPSTRA: usize = 17;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [background, enrolment, data] = &arguments[..] else {
        return Err("usage: speech-inputs BACKGROUND_FOLDER ENROLMENT_FOLDER DATA".into());
    };
    let frames = features(background.as_ref(), 200_000)?;
    let enrolment = features(enrolment.as_ref(), 10_000)?;
    let started = Instant::now();
    let (ubm, report) = Training {
        components: 512,
        ..Training::default()
    }
    .train(&frames)?;
    writeln!(std::io::stdout(), "{report:?} in {:.1?}", started.elapsed())?;

    files::write(data.as_ref(), "frames", frames.view())?;
    files::write(data.as_ref(), "enrol", enrolment.view())?;
    files::write_model(data.as_ref(), "ubm", &ubm)
}

/// The first `count` frames of a folder: telephone-band cepstra and deltas, 12 ms apart.
fn features(folder: &Path, count: usize) -> Result<Array2<f32>> {
    let mfcc = Mfcc::new(MfccSettings {
        mel: MelSettings {
            sample_rate: SAMPLE_RATE,
            frame_length: 192,
            hop: 96,
            fft_size: 256,
            filters: 24,
            low_hz: 300.0,
            high_hz: 3400.0,
            ..MelSettings::default()
        },
        cepstra: CEPSTRA,
        ..MfccSettings::default()
    })?;
    let mut all = Array2::zeros((0, 2 * CEPSTRA));
    for file in audio_files(folder)? {
        let (samples, sample_rate) = Audio::open(file)?.to_vec()?;
        let mut cepstra = mfcc.cepstra(&resample(&samples, sample_rate, SAMPLE_RATE)?)?;
        subtract_mean(cepstra.view_mut());
        all.append(Axis(0), append_deltas(cepstra.view(), CEPSTRA, 2)?.view())?;
        if all.nrows() >= count {
            return Ok(all.slice_axis_move(Axis(0), (..count).into()));
        }
    }
    let (folder, found) = (folder.display(), all.nrows());
    Err(format!("{folder} gives {found} frames, but {count} are needed").into())
}

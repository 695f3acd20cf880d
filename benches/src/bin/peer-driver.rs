//! Times Sonoid on the workloads of `peers/run.py`, through its public interface.

use std::{hint::black_box, io::Write, path::Path, time::Instant};

use cpu_time::ProcessTime;
use ndarray::{ArrayView2, Axis, s};
use rayon::prelude::*;
use sonoid_adapt::Map;
use sonoid_benches::{Result, files};
use sonoid_dsp::{MelSettings, Mfcc, MfccSettings};
use sonoid_gmm::{AdaptedBank, Bank, Floors, Gmm, em, kmeans};

/// Components and dimensions.
const UBM: (usize, usize) = (512, 34);
const BAND_MODEL: (usize, usize) = (16, 10);
const BANDS: usize = 4;

/// Does the timed work once, and returns a value that every implementation must agree on.
type Job = Box<dyn Fn() -> Result<f64> + Send + Sync>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [_, workload, data, threads, budget] = &arguments[..] else {
        return Err("usage: peer-driver PEER WORKLOAD DATA THREADS SECONDS".into());
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.parse()?);
    pool.build_global()?;
    let job = prepare(workload, data.as_ref())?;
    let mut seconds_left: f64 = budget.parse()?;
    while seconds_left > 0.0 {
        let (wall, cpu) = (Instant::now(), ProcessTime::now());
        let check = job()?;
        let (wall, cpu) = (wall.elapsed().as_secs_f64(), cpu.elapsed().as_secs_f64());
        writeln!(std::io::stdout(), "{wall} {cpu} {check}")?;
        seconds_left -= wall;
    }
    Ok(())
}

fn prepare(workload: &str, data: &Path) -> Result<Job> {
    let ubm = files::read_models(data, "ubm", UBM)?
        .pop()
        .ok_or("ubm.f32 is empty")?;
    let frames = |name| files::read(data, name, UBM.1);
    Ok(match workload {
        "W1" => mfcc(data)?,
        "W2" => {
            let frames = frames("frames")?;
            Box::new(move || {
                Ok(mean(
                    ubm.log_densities(frames.view())?
                        .insert_axis(Axis(0))
                        .view(),
                ))
            })
        }
        "W3" => {
            let frames = frames("frames")?;
            Box::new(move || train(&ubm, frames.view(), 1))
        }
        "W3-kmeans" => {
            let frames = frames("frames")?;
            Box::new(move || {
                let start = frames.slice(s![..UBM.0, ..]);
                Ok(movement(
                    start,
                    kmeans::lloyd(frames.view(), start, 10)?.view(),
                ))
            })
        }
        "W3-seed" => {
            let frames = frames("frames")?;
            Box::new(move || Ok(black_box(kmeans::seed(frames.view(), UBM.0, 0)?).nrows() as f64))
        }
        "W4" => {
            let (frames, map) = (frames("enrol")?, Map::default());
            Box::new(move || {
                let speaker = map.adapt(&ubm, &ubm.statistics(frames.view(), map.order())?)?;
                Ok(movement(ubm.means(), speaker.means()))
            })
        }
        "W5-50" => top_five(data, &ubm, 50)?,
        "W5-1000" => top_five(data, &ubm, 1000)?,
        "W6-score" => score_bands(data)?,
        "W6-train" => train_bands(data)?,
        _ => return Err(format!("there is no workload {workload}").into()),
    })
}

fn mfcc(data: &Path) -> Result<Job> {
    let samples = files::read(data, "audio", 1)?.into_raw_vec_and_offset().0;
    let mfcc = Mfcc::new(MfccSettings {
        mel: MelSettings {
            sample_rate: 16_000,
            frame_length: 512,
            hop: 128,
            fft_size: 512,
            filters: 56,
            low_hz: 0.0,
            high_hz: 8000.0,
            ..MelSettings::default()
        },
        cepstra: 48,
        ..MfccSettings::default()
    })?;
    Ok(Box::new(move || {
        Ok(black_box(mfcc.cepstra(&samples)?).nrows() as f64)
    }))
}

fn top_five(data: &Path, ubm: &Gmm, count: usize) -> Result<Job> {
    let speaker = |means: ArrayView2<'_, f32>| {
        Gmm::new(
            ubm.weights().to_owned(),
            means.to_owned(),
            ubm.variances().to_owned(),
        )
    };
    let means = files::read(data, "speaker_means", UBM.1)?;
    let speakers = means
        .axis_chunks_iter(Axis(0), UBM.0)
        .take(count)
        .map(speaker);
    let bank = AdaptedBank::new(ubm, &speakers.collect::<std::result::Result<Vec<_>, _>>()?)?;
    let frames = files::read(data, "utterance", UBM.1)?;
    Ok(Box::new(move || {
        Ok(mean(bank.score(frames.view(), 5)?.speakers.view()))
    }))
}

fn score_bands(data: &Path) -> Result<Job> {
    let models = files::read_models(data, "band_models", BAND_MODEL)?;
    let banks = models.chunks(models.len() / BANDS).map(Bank::new);
    let banks = banks.collect::<std::result::Result<Vec<_>, _>>()?;
    let frames = files::read(data, "band_utterance", BAND_MODEL.1)?;
    Ok(Box::new(move || {
        mean_over(&banks, frames.view(), |bank, frames| {
            Ok(mean(bank.log_densities(frames)?.view()))
        })
    }))
}

fn train_bands(data: &Path) -> Result<Job> {
    let models = files::read_models(data, "band_models", BAND_MODEL)?;
    let frames = files::read(data, "band_frames", BAND_MODEL.1)?;
    Ok(Box::new(move || {
        mean_over(&models, frames.view(), |start, frames| {
            train(start, frames, 10)
        })
    }))
}

/// Runs EM with the peers' variance floor, and returns the movement of the means.
fn train(start: &Gmm, frames: ArrayView2<'_, f32>, iterations: usize) -> Result<f64> {
    let floors = Floors {
        relative_variance: 0.0,
        absolute_variance: 1e-3,
        ..Floors::default()
    };
    // A copy that was never scored, so that packing it is timed too.
    let mut gmm = start.clone();
    for _ in 0..iterations {
        gmm = em::maximization(&gmm, &em::expectation(&gmm, &frames)?.statistics, &floors)?;
    }
    Ok(movement(start.means(), gmm.means()))
}

/// Gives each item an equal share of the frames, on all threads, and averages the results.
fn mean_over<T: Sync>(
    items: &[T],
    frames: ArrayView2<'_, f32>,
    task: impl Fn(&T, ArrayView2<'_, f32>) -> Result<f64> + Sync,
) -> Result<f64> {
    let shares = frames.axis_chunks_iter(Axis(0), frames.nrows() / items.len());
    let pairs: Vec<_> = items.iter().zip(shares).collect();
    let results = pairs.into_par_iter().map(|(item, share)| task(item, share));
    Ok(results.sum::<Result<f64>>()? / items.len() as f64)
}

fn mean(values: ArrayView2<'_, f32>) -> f64 {
    let total: f64 = values.outer_iter().map(|row| f64::from(row.sum())).sum();
    total / values.len() as f64
}

fn movement(before: ArrayView2<'_, f32>, after: ArrayView2<'_, f32>) -> f64 {
    mean((&after - &before).pow2().view())
}

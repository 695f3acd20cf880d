//! The crate mel_spec on workload W1. It ends at log energies, so a matrix product adds the DCT.

use std::{error::Error, f32::consts::PI, hint::black_box, time::Instant};

use mel_spec::mel::{BatchLogMelConfig, BatchLogMelSpectrogram};
use ndarray::Array2;

const FRAME: usize = 512;
const HOP: usize = 128;
const FILTERS: usize = 56;
/// Pieces of 500 frames stay in cache.
const PIECE: usize = 500 * HOP;

fn main() -> Result<(), Box<dyn Error>> {
    let argument = |index| std::env::args().nth(index).ok_or("too few arguments");
    let bytes = std::fs::read(format!("{}/audio.f32", argument(3)?))?;
    let samples: Vec<f32> = bytemuck::pod_collect_to_vec(&bytes);
    let front_end = BatchLogMelSpectrogram::new(BatchLogMelConfig {
        center: false,
        hop_length: HOP,
        n_mels: FILTERS,
        win_length: FRAME,
        ..BatchLogMelConfig::default()
    })?;
    let cosines = Array2::from_shape_fn((48, FILTERS), |(order, filter)| {
        (PI / FILTERS as f32 * (filter as f32 + 0.5) * order as f32).cos()
    });

    let (began, seconds): (_, f64) = (Instant::now(), argument(5)?.parse()?);
    while began.elapsed().as_secs_f64() < seconds {
        let (wall, cpu, mut frames) = (Instant::now(), cpu_time::ProcessTime::now(), 0);
        for first in (0..samples.len()).step_by(PIECE) {
            let last = samples.len().min(first + PIECE + FRAME - HOP);
            frames += black_box(cosines.dot(&front_end.compute(&samples[first..last])?)).ncols();
        }
        let [wall, cpu] = [wall.elapsed(), cpu.elapsed()].map(|time| time.as_secs_f64());
        println!("{wall} {cpu} {frames}");
    }
    Ok(())
}

//! Draws error against SNR for several galleries, from what `sonoid evaluate --json` printed for
//! each. A line is named after its file.
//!
//! ```text
//! cargo run -p sonoid-cli --example compare_recipes -- robust.json gmm-ubm.json > error.svg
//! ```

#[path = "../src/plot/canvas.rs"]
mod canvas;
#[path = "../src/plot/noise.rs"]
mod noise;

use std::{
    env, fs,
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};

fn main() -> Result<()> {
    let mut series = Vec::new();
    for file in env::args_os().skip(1).map(PathBuf::from) {
        let name = || file.display().to_string();
        let text = fs::read_to_string(&file).with_context(name)?;
        ensure!(!text.trim().is_empty(), "{}: the file is empty", name());
        let points = serde_json::Deserializer::from_str(&text).into_iter();
        let points = points.collect::<Result<_, _>>().with_context(name)?;
        let stem = file.file_stem().unwrap_or_default();
        series.push((stem.to_string_lossy().into(), points));
    }
    ensure!(
        !series.is_empty(),
        "give the output files of `sonoid evaluate --json`"
    );
    Ok(io::stdout().write_all(noise::error_against_snr(&series)?.as_bytes())?)
}

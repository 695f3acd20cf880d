//! Prints the tables of both papers as Markdown, measured on a corpus.
//!
//! ```text
//! cargo run --release -p sonoid --example reproduce -- CORPUS [TABLE]
//! ```
//!
//! `TABLE` is `multi-snr`, `gmm-ubm`, `rules` or `transforms`; by default the first two.
//! `CORPUS` holds `background/`, `enroll/`, `test-same/` and `test-cross/`, each with a folder per
//! speaker, and `noise/` with five FLAC files. `transforms` needs `--features linalg` and OpenBLAS.

#![allow(clippy::print_stdout)]

mod experiment;
mod top_five;
#[cfg(feature = "linalg")]
mod transforms;

use std::path::Path;

use experiment::{FourModels, NOISES, Trials, mean, roster, voiceprints};
use sonoid::papers::{GmmUbm, GmmUbmRecipe, MultiSnr, MultiSnrRecipe, Rule};
use sonoid::scoring::FrameNormalization;
use sonoid::{Corpus, Progress, Recognizer, Result};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let usage = "usage: reproduce CORPUS [multi-snr | gmm-ubm | rules | transforms (with linalg)]";
    let mut arguments = std::env::args_os().skip(1);
    let corpus = arguments.next().ok_or(usage)?;
    let corpus = Path::new(&corpus);
    let enrolled = Corpus::open(corpus.join("enroll"))?;
    match arguments.next().as_ref().map(|table| table.to_str()) {
        None => multi_snr(corpus, &enrolled).and_then(|()| gmm_ubm(corpus, &enrolled))?,
        Some(Some("multi-snr")) => multi_snr(corpus, &enrolled)?,
        Some(Some("gmm-ubm")) => gmm_ubm(corpus, &enrolled)?,
        Some(Some("rules")) => rules(corpus, &enrolled)?,
        #[cfg(feature = "linalg")]
        Some(Some("transforms")) => transforms::table(corpus, &enrolled)?,
        Some(_) => return Err(usage.into()),
    }
    Ok(())
}

fn multi_snr(corpus: &Path, enrolled: &Corpus) -> Result<()> {
    let models = FourModels::enroll(enrolled)?;
    let clean = Trials::open(&corpus.join("test-same"), enrolled)?;
    let mut rules = vec![Rule::Sum];
    rules.extend([1, 20, 60].map(|frames| Rule::Blocks { frames }));
    rules.push(Rule::BestPath { switch_cost: 1.0 });

    header(
        "Noise | dB | Clean fullband | Multi-SNR fullband | Clean subband | Multi-SNR subband \
         | Blocks of 1 | of 20 | of 60 | Best path",
    );
    row("none | ", &models.errors(&clean, &rules)?);
    for snr_db in [40.0, 30.0, 20.0, 10.0, 0.0] {
        let mut rows = Vec::new();
        for noise in NOISES {
            let errors = models.errors(&clean.with_noise(corpus, &[noise], snr_db)?, &rules)?;
            row(&format!("{noise} | {snr_db}"), &errors);
            rows.push(errors);
        }
        row(&format!("**mean** | {snr_db}"), &mean(&rows));
    }
    Ok(())
}

fn gmm_ubm(corpus: &Path, enrolled: &Corpus) -> Result<()> {
    let background = Corpus::open(corpus.join("background"))?;
    let ubm = GmmUbm::train(&GmmUbmRecipe::default(), &background, Progress::SILENT)?;
    let speakers = voiceprints(&ubm, enrolled)?;
    let adapted = ubm.roster(&Vec::from_iter(&speakers))?;
    let baseline = roster(&MultiSnr::new(&MultiSnrRecipe::gmm())?, enrolled)?;
    let usual = FrameNormalization::default();
    let mut rules = vec![Rule::Sum];
    rules.extend([1, 2, 4, 8].map(|exponent| Rule::from(FrameNormalization { exponent, ..usual })));

    header("System | Test | Plain sum | q = 1 | q = 2 | q = 4 | q = 8");
    let mut agreements = Vec::new();
    for test in ["test-same", "test-cross"] {
        let trials = Trials::open(&corpus.join(test), enrolled)?;
        let errors = trials.errors(ubm.front_end(), &[(&baseline, &rules), (&adapted, &rules)])?;
        row(&format!("gmm | {test}"), &errors[..rules.len()]);
        row(&format!("gmm-ubm | {test}"), &errors[rules.len()..]);
        agreements.push(top_five::agreement(&ubm, &speakers, &trials)?);
    }
    header("Clips on which top-5 and full scoring agree | test-same | test-cross");
    row("gmm-ubm", &agreements);
    Ok(())
}

/// Block lengths, switching costs and band weights on the multi-SNR subband model.
fn rules(corpus: &Path, enrolled: &Corpus) -> Result<()> {
    let mut recipe = MultiSnrRecipe::multi_snr_subband();
    let model = MultiSnr::new(&recipe)?;
    let speakers = voiceprints(&model, enrolled)?;
    let speakers = Vec::from_iter(&speakers);
    let equal = model.roster(&speakers)?;
    recipe.band_weights = Some(vec![0.5, 1.0, 1.0, 1.0]);
    let weighted = MultiSnr::new(&recipe)?.roster(&speakers)?;
    let mut rules = vec![Rule::Sum];
    rules.extend([1, 20, 60].map(|frames| Rule::Blocks { frames }));
    rules.extend([1.0, 4.0, 16.0].map(|switch_cost| Rule::BestPath { switch_cost }));

    header(
        "Test | dB | Whole clip | Blocks of 1 | of 20 | of 60 | Path, cost 1 | 4 | 16 \
         | Low band halved | and blocks of 1",
    );
    let (systems, mut rows) = ([(&equal, &rules[..]), (&weighted, &rules[..2])], Vec::new());
    for test in ["test-same", "test-cross"] {
        let clean = Trials::open(&corpus.join(test), enrolled)?;
        let noisy = |snr_db| clean.with_noise(corpus, &NOISES, snr_db);
        for (level, trials) in [
            ("clean", &clean),
            ("10", &noisy(10.0)?),
            ("0", &noisy(0.0)?),
        ] {
            let errors = trials.errors(model.front_end(), &systems)?;
            row(&format!("{test} | {level}"), &errors);
            rows.push(errors);
        }
    }
    row("**mean** | ", &mean(&rows));
    Ok(())
}

fn header(titles: &str) {
    println!(
        "\n| {titles} |\n|{}",
        "---|".repeat(titles.split('|').count())
    );
}

fn row(labels: &str, percentages: &[f64]) {
    let cells: Vec<_> = percentages
        .iter()
        .map(|cell| format!("{cell:.1}"))
        .collect();
    println!("| {labels} | {} |", cells.join(" | "));
}

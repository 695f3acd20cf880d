//! Prints the tables of `docs/accuracy.md`.
//!
//! `cargo run --release --example accuracy -- CORPUS FIELD [GALLERY]`, where the folders are laid
//! out as that page says and `GALLERY` is an empty gallery to use in place of the embedded one.

#![allow(clippy::print_stdout)]

mod study;

use std::{env, error::Error, path::PathBuf};

use sonoid::{Gallery, Result};
use study::{
    Answers,
    Condition::{Clean, Echo, Noise, Telephone},
    Decisions, Study,
};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args_os().skip(1).map(PathBuf::from);
    let folders = arguments.next().zip(arguments.next());
    let (corpus, field) = folders.ok_or("usage: accuracy CORPUS FIELD [GALLERY]")?;
    let empty = arguments
        .next()
        .map_or_else(Gallery::pretrained, Gallery::load)?;
    let study = Study::open(empty, &corpus, &field)?;
    for table in [people, settings, sounds, noise, amounts, strangers, pairs] {
        table(&study)?;
    }
    Ok(())
}

fn heading(columns: &str) {
    println!("\n| {columns} |");
}

fn row(label: &str, figures: &[f64]) {
    let cells = figures.iter().map(|figure| format!("{figure:.1}"));
    println!("| {label} | {} |", Vec::from_iter(cells).join(" | "));
}

const DECISIONS: &str = "Named, of 1 | of 5 | of half | Strangers named, by 1 | by 5 | by half";

fn people(study: &Study) -> Result<()> {
    heading(&format!(
        "Speech | Error | Error, second half | {DECISIONS}"
    ));
    for set in study.people.iter().chain(&study.audiobooks) {
        let answers = study.answers(set)?;
        let Decisions {
            error,
            named,
            strangers,
        } = answers.decisions();
        let errors = [error, answers.of_second_half().error()];
        row(&set.name, &[&errors[..], &named, &strangers].concat());
    }
    Ok(())
}

fn settings(study: &Study) -> Result<()> {
    heading(&format!("Setting | Error | {DECISIONS}"));
    for (name, it) in study.settings()? {
        row(name, &[&[it.error][..], &it.named, &it.strangers].concat());
    }
    Ok(())
}

fn sounds(study: &Study) -> Result<()> {
    heading("Sound | Taken for speech | Strangers named after 3 s of it | Named after 15 s of it");
    for (name, sounds) in [("music", &study.music), ("noise", &study.noises)] {
        let it = study.sound_rates(sounds)?;
        row(
            name,
            &[
                it.taken_for_speech,
                it.strangers_after_it,
                it.named_after_it,
            ],
        );
    }
    Ok(())
}

fn noise(study: &Study) -> Result<()> {
    heading(
        "Test clips | Same chapter: error | second half | named | Other chapters: error | second half | named",
    );
    let gallery = study.audiobooks[0].enrollment.enroll_in(&study.empty)?;
    for (name, condition) in [
        ("clean", Clean),
        ("noise at 10 dB", Noise(&study.noises, 10.0)),
        ("noise at 0 dB", Noise(&study.noises, 0.0)),
        ("telephone line", Telephone),
        ("echoing room", Echo),
    ] {
        let mut figures = Vec::new();
        for set in &study.audiobooks {
            let answers = Answers::new(&gallery, &set.test.under(condition)?)?;
            figures.extend([
                answers.error(),
                answers.of_second_half().error(),
                answers.named(50),
            ]);
        }
        row(name, &figures);
    }
    Ok(())
}

fn amounts(study: &Study) -> Result<()> {
    heading("Enrolled | Test | Same chapter: error | named | Other chapters: error | named");
    for enrolled in [2.0, 5.0, 12.0, 30.0] {
        let enrollment = study.audiobooks[0].enrollment.recut(enrolled, 1);
        let gallery = enrollment.enroll_in(&study.empty)?;
        for seconds in [1.0, 3.0, 10.0] {
            let mut figures = Vec::new();
            for set in &study.audiobooks {
                let answers = Answers::new(&gallery, &set.test.recut(seconds, 10))?;
                figures.extend([answers.error(), answers.named(50)]);
            }
            row(&format!("{enrolled} s | {seconds} s"), &figures);
        }
    }
    Ok(())
}

fn strangers(study: &Study) -> Result<()> {
    heading("Strangers' clips | Most named, by 1 | by 5 | by 50");
    let conditions = [Clean, Noise(&study.noises, 5.0), Telephone];
    let rates = study.most_strangers_named(&conditions)?;
    for (name, rates) in ["clean", "noise at 5 dB", "telephone line"]
        .iter()
        .zip(rates)
    {
        row(name, &rates);
    }
    Ok(())
}

fn pairs(study: &Study) -> Result<()> {
    heading(
        "Speech | Equal error rate: score | embedding | Pairs accepted: one person | two people",
    );
    for set in study.people.iter().chain(&study.audiobooks) {
        let errors = [
            study.answers(set)?.equal_error_rate()?,
            study.embedding_error(set)?,
        ];
        row(&set.name, &[errors, study.pairs_accepted(set)?].concat());
    }
    Ok(())
}

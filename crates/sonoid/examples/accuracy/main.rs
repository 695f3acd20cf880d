//! Prints the tables of `docs/accuracy.md`.
//!
//! `cargo run --release --example accuracy -- CORPUS [GALLERY]`, where `CORPUS` is laid out as
//! that page says and `GALLERY` is an empty gallery to use in place of the embedded one.

#![allow(clippy::print_stdout)]

mod study;

use std::{env, error::Error, path::Path};

use sonoid::{Gallery, Progress, Result};
use study::{
    Clips,
    Condition::{Clean, Noise, OneNoise, OneRoom, Room, Telephone},
    SIZES, leaks,
};

fn main() -> Result<(), Box<dyn Error>> {
    let root = env::args_os()
        .nth(1)
        .ok_or("usage: accuracy CORPUS [GALLERY]")?;
    let root = Path::new(&root);
    let empty = env::args_os()
        .nth(2)
        .map_or_else(Gallery::pretrained, Gallery::load)?;
    let open = |name| Clips::open(&root.join(name));
    let (enrolment, strangers) = (open("enroll")?, open("strangers")?);
    let tests = [open("test-same")?, open("test-cross")?];

    conditions(&enrolment.enroll_in(&empty)?, &tests, root)?;
    amounts(&empty, &enrolment, &tests, root)?;
    println!("\nStrangers, who had no part in the calibration");
    leak_table(&empty, &enrolment, &strangers, root)?;
    settings(&empty, &enrolment, &tests, &strangers, root)?;
    for half in [0, 1] {
        println!("\nCalibrated anew on half {half} of the speakers, and checked on the other");
        held_out(&empty, &enrolment, &tests, &strangers, half, root)?;
    }
    Ok(())
}

fn conditions(gallery: &Gallery, tests: &[Clips; 2], root: &Path) -> Result<()> {
    println!(
        "| Condition | Error, same | cross | EER, same | cross | Named rightly, same | cross |"
    );
    for condition in [Clean, Noise(10.0), Noise(0.0), Telephone, Room] {
        let answers = |test: &Clips| test.under(condition, root)?.identify(gallery);
        let (same, cross, all) = (
            answers(&tests[0])?,
            answers(&tests[1])?,
            gallery.speakers().len(),
        );
        let (same_eer, cross_eer) = (same.equal_error_rate()?, cross.equal_error_rate()?);
        let figures = [
            same.error(all),
            cross.error(all),
            same_eer,
            cross_eer,
            same.named_rightly(all),
            cross.named_rightly(all),
        ];
        row(&format!("{condition:?}"), &figures);
    }
    Ok(())
}

fn amounts(empty: &Gallery, enrolment: &Clips, tests: &[Clips; 2], root: &Path) -> Result<()> {
    println!("\nError with 50 and 5 enrolled, on test-same and then test-cross");
    println!("| Enrolment | Test | 50 | 5 | 50 | 5 |");
    let enrolments = [
        ("2 s", enrolment.recut(2, 1)),
        ("5 s", enrolment.recut(5, 1)),
        ("12 s", enrolment.recut(12, 1)),
        ("12 × 1 s", enrolment.recut(1, 12)),
        ("30 s", enrolment.clone()),
        ("30 s, telephone", enrolment.under(Telephone, root)?),
    ];
    for (name, clips) in enrolments {
        let gallery = clips.enroll_in(empty)?;
        let in_room = (name == "30 s").then_some([(3, Room), (10, Room)]);
        let clean = [(1, Clean), (3, Clean), (10, Clean)];
        for (seconds, condition) in clean.into_iter().chain(in_room.into_iter().flatten()) {
            let mut figures = Vec::new();
            for test in tests {
                let answers = test
                    .recut(seconds, 10)
                    .under(condition, root)?
                    .identify(&gallery)?;
                figures.extend([answers.error(gallery.speakers().len()), answers.error(5)]);
            }
            row(&format!("{name} | {seconds} s, {condition:?}"), &figures);
        }
    }
    Ok(())
}

fn leak_table(empty: &Gallery, enrolment: &Clips, strangers: &Clips, root: &Path) -> Result<()> {
    println!("| Condition | Clip | Enrolment | Named, 1 enrolled | 5 | all |");
    for leak in leaks(empty, enrolment, strangers, root)? {
        let label = format!(
            "{:?} | {} s | {} s",
            leak.condition, leak.seconds, leak.enrolled_seconds
        );
        row(&label, &leak.named);
    }
    Ok(())
}

fn settings(
    empty: &Gallery,
    enrolment: &Clips,
    tests: &[Clips; 2],
    strangers: &Clips,
    root: &Path,
) -> Result<()> {
    println!("\nEnrolment and test in one setting, with 1, 5 and 50 enrolled");
    println!("| Setting | Strangers named | | | Named rightly, same | | | cross | | |");
    for setting in [Clean, Telephone, OneRoom, OneNoise] {
        let gallery = enrolment.under(setting, root)?.enroll_in(empty)?;
        let answers = |clips: &Clips| clips.under(setting, root)?.identify(&gallery);
        let strangers = answers(strangers)?;
        let mut figures = SIZES.map(|size| strangers.strangers_named(size)).to_vec();
        for test in tests {
            let answers = answers(test)?;
            figures.extend(SIZES.map(|size| answers.named_rightly(size)));
        }
        row(&format!("{setting:?}"), &figures);
    }
    Ok(())
}

fn held_out(
    empty: &Gallery,
    enrolment: &Clips,
    tests: &[Clips; 2],
    strangers: &Clips,
    half: usize,
    root: &Path,
) -> Result<()> {
    let speakers = enrolment.0.chunk_by(|a, b| a.0 == b.0).map(|own| &own[0].0);
    let fitted: Vec<_> = speakers.skip(half).step_by(2).collect();
    let part = |clips: &[&Clips], is_fitted| {
        let all = clips.iter().flat_map(|clips| &clips.0);
        Clips(
            all.filter(|clip| fitted.contains(&&clip.0) == is_fitted)
                .cloned()
                .collect(),
        )
    };
    let mut gallery = part(&[enrolment], true).enroll_in(empty)?;
    gallery.calibrate(
        &part(&[&tests[0], &tests[1]], true).corpus()?,
        Progress::SILENT,
    )?;
    fitted.iter().try_for_each(|name| gallery.remove(name))?;

    let others = part(&[enrolment], false);
    conditions(
        &others.enroll_in(&gallery)?,
        &[part(&[&tests[0]], false), part(&[&tests[1]], false)],
        root,
    )?;
    let leaks = leaks(&gallery, &others, strangers, root)?;
    let most = |size: usize| {
        leaks
            .iter()
            .map(|leak| leak.named[size])
            .fold(0.0, f64::max)
    };
    row(
        "Most strangers named, with 1, 5 and 25 enrolled",
        &[0, 1, 2].map(most),
    );
    Ok(())
}

fn row(label: &str, figures: &[f64]) {
    let cells: Vec<_> = figures
        .iter()
        .map(|figure| format!("{figure:.1}"))
        .collect();
    println!("| {label} | {} |", cells.join(" | "));
}

//! Train and calibrate a background model of your own.
//!
//! ```text
//! cargo run --release --example own_background -- BACKGROUND ENROLMENT FRESH GALLERY
//! ```
//!
//! The first three are folders with a sub-folder per speaker: many people to learn speech in
//! general from, the people to enrol, and other recordings of those and of strangers.

#![allow(clippy::print_stdout)]

use std::{env, error::Error, ops::ControlFlow};

use sonoid::{Corpus, Gallery, Progress, Recipe, Step};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [background, enrolment, fresh, output] = &arguments[..] else {
        return Err("usage: own_background BACKGROUND ENROLMENT FRESH GALLERY".into());
    };
    let report = |step: Step| {
        if step.done == 0 {
            println!("{}", step.stage);
        }
        ControlFlow::Continue(())
    };
    let progress = Progress::new(&report);

    let mut gallery = Gallery::train(
        &Recipe::default(),
        &Corpus::open(background)?,
        &[],
        progress,
    )?;
    gallery.enroll_all(&Corpus::open(enrolment)?, progress)?;
    println!("{:#?}", gallery.calibrate(&Corpus::open(fresh)?, progress)?);
    Ok(gallery.save(output)?)
}

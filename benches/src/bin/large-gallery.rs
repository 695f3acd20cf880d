//! Fills a gallery with copies of its speakers, and compares the shortlist with the full search.

use std::{io::Write, time::Duration};

use cpu_time::ProcessTime;
use sonoid::{Audio, Gallery, IdentifyOptions};
use sonoid_audio::audio_files;
use sonoid_benches::Result;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [own, crowd, size, task @ ..] = &arguments[..] else {
        return Err("usage: large-gallery GALLERY CROWD SIZE (--save FILE | FOLDER...)".into());
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()?;
    let (mut gallery, crowd) = (Gallery::load(own)?, Gallery::load(crowd)?);
    let names = Vec::from_iter(crowd.speakers());
    let missing = gallery.speakers().len()..size.parse()?;
    for (index, speaker) in missing.zip(names.iter().cycle()) {
        gallery.insert(&format!("copy {index}"), crowd.voiceprint(speaker.name())?)?;
    }
    match task {
        [flag, file] if flag == "--save" => Ok(gallery.save(file)?),
        folders => folders.iter().try_for_each(|it| compare(&gallery, it)),
    }
}

fn compare(gallery: &Gallery, folder: &str) -> Result<()> {
    let options = [
        IdentifyOptions::default(),
        IdentifyOptions::default().top(5),
    ];
    let (mut times, mut named, mut changed) = ([Duration::ZERO; 2], 0, 0);
    let files = audio_files(folder)?;
    // The first question lays the gallery out, and is not counted.
    for (index, file) in files.iter().take(1).chain(&files).enumerate() {
        let mut answers = Vec::new();
        for (options, time) in options.iter().zip(&mut times) {
            let started = ProcessTime::now();
            let answer = gallery.identify_with(&Audio::open(file)?, options)?;
            *time += started.elapsed() * u32::from(index > 0);
            answers.push(answer.decision().speaker().map(str::to_owned));
        }
        named += usize::from(index > 0 && answers[0].is_some());
        changed += usize::from(index > 0 && answers[0] != answers[1]);
    }
    let [full, short] = times.map(|time| time / files.len().max(1) as u32);
    let counts = format!("{} clips, {named} named, {changed} changed", files.len());
    writeln!(
        std::io::stdout(),
        "{folder}: {counts}; {full:.1?} in full, {short:.1?} by shortlist"
    )?;
    Ok(())
}

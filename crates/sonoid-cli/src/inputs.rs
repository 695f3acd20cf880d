//! From arguments to the library's audio, corpora and options.

use std::{
    io::{self, Read},
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail, ensure};
use clap::Args;
use sonoid::{
    Audio, Augmentation, Corpus, Gallery, IdentifyOptions, Recipe,
    audio::{self, Limits},
    papers::Rule,
};

use crate::output;

const STANDARD_INPUT: &str = "-";

// How audio is read.
#[derive(Args)]
pub(crate) struct Reading {
    /// Take this channel, counted from 1 [default: a mix of all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub(crate) channel: Option<u16>,
    /// Take this audio track, counted from 1 [default: the one that a player would]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    track: Option<u16>,
    /// The longest recording
    #[arg(long, value_name = "SECONDS", help_heading = "Limits")]
    #[arg(default_value_t = Limits::default().max_seconds)]
    max_seconds: u64,
    /// The most silence that may stand for gaps in the timestamps
    #[arg(long, value_name = "SECONDS", help_heading = "Limits")]
    #[arg(default_value_t = Limits::default().max_gap_seconds)]
    max_gap_seconds: u64,
    /// The highest sample rate
    #[arg(long, value_name = "HZ", help_heading = "Limits")]
    #[arg(default_value_t = Limits::default().max_sample_rate)]
    max_sample_rate: u32,
    /// The most channels
    #[arg(long, value_name = "N", help_heading = "Limits")]
    #[arg(default_value_t = Limits::default().max_channels)]
    max_channels: usize,
    /// The largest M4A or CAF from a pipe, which is held in memory
    #[arg(long, value_name = "BYTES", help_heading = "Limits")]
    #[arg(default_value_t = Limits::default().max_buffered_bytes)]
    max_buffered_bytes: u64,
}

impl Reading {
    pub(crate) fn speech(&self, path: &Path) -> Result<Audio> {
        let mut audio = self.open(path)?;
        if let Some(track) = self.track {
            audio = audio.track(track.into());
        }
        Ok(match self.channel {
            Some(channel) => audio.channel(channel.into()),
            None => audio,
        })
    }

    /// `--track` and `--channel` say where the speech is, so they do not apply to noise.
    pub(crate) fn noises(&self, paths: &[PathBuf]) -> Result<Vec<Audio>> {
        let files = all_files(paths)?;
        files.iter().map(|file| self.open(file)).collect()
    }

    pub(crate) fn corpus(&self, folder: &Path) -> Result<Corpus> {
        Ok(self.corpus_and_files(folder)?.0)
    }

    /// Also gives the path of each of the corpus's recordings, in order.
    pub(crate) fn corpus_and_files(&self, folder: &Path) -> Result<(Corpus, Vec<PathBuf>)> {
        let (mut corpus, mut all) = (Corpus::default(), Vec::new());
        output::warnings(audio::headerless_files(folder)?);
        for (speaker, files) in audio::speaker_folders(folder)? {
            for file in files {
                corpus.extend([(speaker.as_str(), self.speech(&file)?)]);
                all.push(file);
            }
        }
        Ok((corpus, all))
    }

    fn open(&self, path: &Path) -> Result<Audio> {
        let audio = if is_standard_input(path) {
            Audio::from_reader(io::stdin(), "standard input")
        } else {
            Audio::open(path)?
        };
        Ok(audio.limits(Limits {
            max_seconds: self.max_seconds,
            max_gap_seconds: self.max_gap_seconds,
            max_sample_rate: self.max_sample_rate,
            max_channels: self.max_channels,
            max_buffered_bytes: self.max_buffered_bytes,
        }))
    }
}

/// The gallery of `--gallery`, or else the embedded model.
pub(crate) fn model(gallery: Option<&Path>) -> Result<Gallery> {
    Ok(gallery.map_or_else(Gallery::pretrained, Gallery::load)?)
}

/// A text file of at most `max_bytes`, in UTF-8 or as its byte-order mark says.
pub(crate) fn text(file: impl Read, max_bytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    let length = file.take(max_bytes + 1).read_to_end(&mut bytes)?;
    ensure!(length as u64 <= max_bytes, "it is over {max_bytes} bytes");
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

pub(crate) fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == STANDARD_INPUT
}

/// The audio files in a folder, or else the path itself.
pub(crate) fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !is_standard_input(path) && path.is_dir() {
        output::warnings(audio::headerless_files(path)?);
        return Ok(audio::audio_files(path)?);
    }
    Ok(vec![path.into()])
}

pub(crate) fn all_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    check_standard_input(paths)?;
    let each = paths.iter().map(|path| files(path));
    Ok(each.collect::<Result<Vec<_>>>()?.concat())
}

pub(crate) fn check_standard_input(paths: &[PathBuf]) -> Result<()> {
    if paths.iter().filter(|path| is_standard_input(path)).count() > 1 {
        bail!("standard input (-) can be read only once");
    }
    Ok(())
}

// How a recording is judged.
#[derive(Args)]
pub(crate) struct Judging {
    #[arg(long, value_name = "RATE")]
    #[arg(help = format!(
        "The share of strangers' recordings that may be given a name [default: {}]",
        IdentifyOptions::DEFAULT_FALSE_ACCEPT
    ))]
    false_accept: Option<f64>,
    /// Choose the noise level anew for each block of frames (paper recipes)
    #[arg(long, value_name = "FRAMES", conflicts_with = "frame_norm")]
    block: Option<usize>,
    /// Normalise each frame's scores across the speakers (paper recipes)
    #[arg(long)]
    frame_norm: bool,
}

impl Judging {
    /// The options, checked against the gallery before any audio is read.
    pub(crate) fn options(&self, gallery: &Gallery) -> Result<IdentifyOptions> {
        if gallery.speakers().len() == 0 {
            return Err(sonoid::Error::EmptyGallery.into());
        }
        self.options_even_if_empty(gallery)
    }

    pub(crate) fn options_even_if_empty(&self, gallery: &Gallery) -> Result<IdentifyOptions> {
        let mut options = IdentifyOptions::default();
        if let Some(rate) = self.false_accept {
            options = options.false_accept(rate);
        }
        if self.block.is_some() || self.frame_norm {
            let normalization = match gallery.recognizer().recipe() {
                Recipe::MultiSnr(recipe) => recipe.frame_normalization,
                Recipe::GmmUbm(recipe) => recipe.frame_normalization,
                _ => bail!(
                    "--block and --frame-norm need frame scores, which only the paper recipes have"
                ),
            };
            let blocks = self.block.map(|frames| Rule::Blocks { frames });
            options = options.rule(blocks.unwrap_or(normalization.into()));
        }
        gallery.listen_with(16_000, &options)?;
        if self.false_accept.is_some() && !self.is_open_set(gallery) {
            output::warning("--false-accept has no effect, because the answers are closed-set");
        }
        Ok(options)
    }

    pub(crate) fn is_open_set(&self, gallery: &Gallery) -> bool {
        gallery.is_open_set() && self.block.is_none() && !self.frame_norm
    }
}

// Which times of a recording are read.
#[derive(Args)]
pub(crate) struct Times {
    /// Take only this time of each file, in seconds or as [H:]M:S; may be repeated
    #[arg(long, value_name = "FROM-TO", value_parser = parse_range)]
    range: Vec<Range<f64>>,
}

impl Times {
    pub(crate) fn of(&self, audio: Audio) -> Audio {
        match self.range[..] {
            [] => audio,
            _ => audio.ranges(self.range.iter().cloned()),
        }
    }
}

/// `FROM-TO`, where either side may be left out.
fn parse_range(text: &str) -> Result<Range<f64>, &'static str> {
    let time = |text: &str, default| match text.trim() {
        "" => Some(default),
        text => parse_time(text),
    };
    let range = text
        .split_once('-')
        .and_then(|(from, to)| Some(time(from, 0.0)?..time(to, f64::INFINITY)?))
        .ok_or("expected two times, such as 12-31.5 or 4:05-4:30")?;
    if range.is_empty() {
        return Err("it must end after it starts");
    }
    Ok(range)
}

fn parse_time(text: &str) -> Option<f64> {
    let mut parts = text.split(':').map(|part| part.parse::<f64>().ok());
    let first = parts.next()?.filter(|part| part.is_finite())?;
    let seconds = parts.by_ref().take(2).try_fold(first, |sum, part| {
        Some(60.0 * sum + part.filter(|part| (0.0..60.0).contains(part))?)
    });
    seconds.filter(|_| parts.next().is_none())
}

/// What the simulated settings of `train` and `calibrate` are made of.
#[derive(Args)]
pub(crate) struct Settings {
    /// Recordings of noise and music to mix into copies of the speech
    #[arg(long, value_name = "DIR")]
    pub(crate) noise: Vec<PathBuf>,
    /// Impulse responses of rooms to play copies of the speech in
    #[arg(long, value_name = "DIR")]
    pub(crate) rooms: Vec<PathBuf>,
}

impl Settings {
    pub(crate) fn augmentation(&self, reading: &Reading) -> Result<Augmentation> {
        let mut augmentation = Augmentation::default();
        augmentation.noise = reading.noises(&self.noise)?;
        augmentation.rooms = reading.noises(&self.rooms)?;
        Ok(augmentation)
    }
}

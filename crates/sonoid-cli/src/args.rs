//! The commands, their arguments and their help.

use std::{num::NonZeroUsize, path::PathBuf};

use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum, value_parser};

use crate::inputs::{Judging, Reading, Settings, Times};

/// Tells who is speaking, even in noise
#[derive(Parser)]
#[command(name = "sonoid", version)]
#[command(after_help = "\
Examples:
  sonoid enroll team.sonoid voices/         voices/ has one sub-folder per speaker
  sonoid identify team.sonoid call.mp3
  sonoid diarize meeting.m4a
  sonoid compare first.wav second.wav

Exit status: 0 for success, 1 when verify or compare does not accept, 2 for an error.")]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// Print results as JSON, one object a line
    #[arg(long, global = true, display_order = 100)]
    pub(crate) json: bool,
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    #[arg(value_parser = value_parser!(u16).range(1..=1024))]
    pub(crate) threads: Option<u16>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    Enroll(Enroll),
    Identify(Identify),
    Verify(Verify),
    Compare(Compare),
    Embed(Embed),
    Diarize(Diarize),
    Timeline(Timeline),
    Listen(Listen),
    /// List the enrolled speakers, and show the model
    List {
        /// The gallery file
        gallery: PathBuf,
    },
    /// Give a speaker another name
    Rename {
        /// The gallery file
        gallery: PathBuf,
        /// The name that they have
        old: String,
        /// The name that they get
        new: String,
    },
    /// Forget speakers, leaving nothing of them in the file
    Remove {
        /// The gallery file
        gallery: PathBuf,
        /// Who to forget
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
    Export(Export),
    Import(Import),
    Evaluate(Evaluate),
    Train(Train),
    Calibrate(Calibrate),
    /// List the preset recipes, or print one as JSON to edit
    #[command(after_help = "\
Example:
  sonoid recipe multi-snr-subband > mine.json
  sonoid enroll team.sonoid voices/ --recipe mine.json")]
    Recipe {
        /// A preset's name, or a recipe file to print with its defaults filled in
        name: Option<PathBuf>,
    },
    /// Print a shell's completion script
    #[command(after_help = "\
Example:
  sonoid completions bash > ~/.local/share/bash-completion/completions/sonoid")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Add speakers to a gallery, or more audio to those in it
///
/// Bring at least 10 s of speech for each speaker; 30 s is better. A file without speech is passed
/// over, and a warning tells of audio that sounds like somebody else. Nothing changes unless every
/// file can be read and every speaker has speech.
#[derive(Args)]
#[command(override_usage = "\
sonoid enroll [OPTIONS] <GALLERY> <DIR>
       sonoid enroll [OPTIONS] <GALLERY> --speaker <NAME> <FILE>...")]
#[command(after_help = "\
Examples:
  sonoid enroll team.sonoid voices/
  sonoid enroll team.sonoid --speaker Ada ada-1.wav ada-2.mp3
  sonoid enroll team.sonoid --speaker Bo meeting.m4a --range 12-31.5 --range 4:05-4:30
  sonoid enroll team.sonoid --speaker Cy meeting.m4a --voice 2")]
#[command(mut_arg("range", |range| range.requires("speaker")))]
pub(crate) struct Enroll {
    /// The gallery file, which is created if need be
    pub(crate) gallery: PathBuf,
    /// A folder with one sub-folder per speaker; with --speaker, files, folders or - for standard input
    #[arg(required = true, value_name = "DIR|FILE")]
    pub(crate) paths: Vec<PathBuf>,
    /// Enrol all the audio as this speaker
    #[arg(long, value_name = "NAME")]
    pub(crate) speaker: Option<String>,
    #[command(flatten)]
    pub(crate) times: Times,
    /// Take only this voice of one file, by the number that `diarize` or `timeline` gives it
    #[arg(long, value_name = "N", requires = "speaker", conflicts_with = "range")]
    pub(crate) voice: Option<usize>,
    /// How many people speak in that file, if `diarize` was told
    #[arg(long, value_name = "N", requires = "voice")]
    pub(crate) speakers: Option<NonZeroUsize>,
    /// The recipe of a new gallery: a preset's name or a file [default: robust]
    #[arg(long, value_name = "R")]
    pub(crate) recipe: Option<PathBuf>,
    /// A neural model for a new, closed-set gallery; needs a build with the feature `onnx`
    #[arg(long, value_name = "FILE.onnx", conflicts_with = "recipe")]
    pub(crate) model: Option<PathBuf>,
    /// The most speakers that the gallery may come to hold [default: 100000]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub(crate) max_speakers: Option<usize>,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

/// Tell who is speaking in recordings of one person each
///
/// A file that cannot be read is reported, the rest go on, and the exit status is 2.
#[derive(Args)]
#[command(after_help = "\
Examples:
  sonoid identify team.sonoid call.mp3 --top 3
  sonoid identify team.sonoid meeting.m4a --range 4:05-4:30
  sonoid identify team.sonoid voicemail/ --json
  arecord -d 5 -f S16_LE -r 16000 | sonoid identify team.sonoid -")]
pub(crate) struct Identify {
    /// The gallery file
    pub(crate) gallery: PathBuf,
    /// Audio files, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// How many of the closest speakers to show [default: 1, or 5 with --json]
    #[arg(long, value_name = "N")]
    pub(crate) top: Option<NonZeroUsize>,
    #[command(flatten)]
    pub(crate) times: Times,
    #[command(flatten)]
    pub(crate) judging: Judging,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

/// Accept or reject the claim that a recording is of one speaker
///
/// The exit status is 0 if the claim is accepted and 1 if it is not. Replayed and cloned voices are
/// not detected, so do not authenticate by this alone.
#[derive(Args)]
#[command(after_help = "\
Example:
  sonoid verify team.sonoid Ada call.mp3 --false-accept 0.001 && echo 'It is Ada'")]
pub(crate) struct Verify {
    /// The gallery file
    pub(crate) gallery: PathBuf,
    /// Who the speaker claims to be
    pub(crate) name: String,
    /// An audio file, or - for standard input
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) times: Times,
    /// The share of false claims that may be accepted
    #[arg(long, value_name = "RATE", default_value_t = sonoid::IdentifyOptions::DEFAULT_FALSE_ACCEPT)]
    pub(crate) false_accept: f64,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

/// Tell whether two recordings are of the same voice, or score a trial list
///
/// For two recordings, the exit status is 0 if the voice is the same and 1 if it is not.
#[derive(Args)]
#[command(override_usage = "\
sonoid compare [OPTIONS] <A> <B>
       sonoid compare [OPTIONS] --trials <LIST> [--root <DIR>]")]
#[command(after_help = "\
Examples:
  sonoid compare monday.wav friday.mp3 && echo 'The same voice'
  sonoid compare --trials veri_test.txt --root voxceleb1/wav/")]
pub(crate) struct Compare {
    /// Two audio files; one may be - for standard input
    #[arg(value_names = ["A", "B"], num_args = 2, action = ArgAction::Set)]
    #[arg(required_unless_present = "trials", conflicts_with_all = ["trials", "root"])]
    pub(crate) files: Vec<PathBuf>,
    /// A list with a pair on each line: `1 A B` as in VoxCeleb, `A B target` as in Kaldi, or `A B`
    #[arg(long, value_name = "LIST")]
    pub(crate) trials: Option<PathBuf>,
    /// The folder that the list's paths start from [default: the current one]
    #[arg(long, value_name = "DIR")]
    pub(crate) root: Option<PathBuf>,
    /// Use this gallery's model and calibration [default: the embedded one]
    #[arg(long, value_name = "G")]
    pub(crate) gallery: Option<PathBuf>,
    /// The share of pairs of different people that may be accepted
    #[arg(long, value_name = "RATE", default_value_t = sonoid::IdentifyOptions::DEFAULT_FALSE_ACCEPT)]
    pub(crate) false_accept: f64,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

/// Give each recording's speaker embedding: a unit vector, for cosines and clustering
#[derive(Args)]
#[command(after_help = "\
Examples:
  sonoid embed clips/ --json
  sonoid embed clips/ --out clips.npy")]
pub(crate) struct Embed {
    /// Audio files of one person each, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Use this gallery's model [default: the embedded one]
    #[arg(long, value_name = "G")]
    pub(crate) gallery: Option<PathBuf>,
    /// Write a NumPy matrix with a row for each file, of NaN where there is no speech
    #[arg(long, value_name = "FILE.npy")]
    pub(crate) out: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

/// Write speakers' voiceprints to a file, without their model
#[derive(Args)]
#[command(after_help = "\
Example:
  sonoid export team.sonoid Ada Bo --out two.voiceprints")]
pub(crate) struct Export {
    /// The gallery file
    pub(crate) gallery: PathBuf,
    /// Whose voiceprints to write
    #[arg(required = true, value_name = "NAME")]
    pub(crate) names: Vec<String>,
    /// The file to write. It replaces only an export that holds nobody else
    #[arg(long, value_name = "FILE")]
    pub(crate) out: PathBuf,
}

/// Add the speakers of exports or of other galleries, which must have the same model
///
/// Nothing changes if a name is enrolled already with a different voiceprint.
#[derive(Args)]
#[command(after_help = "\
Example:
  sonoid import everybody.sonoid two.voiceprints sales.sonoid")]
pub(crate) struct Import {
    /// The gallery file. A new one gets the model of the first FILE that has one, or the embedded one
    pub(crate) gallery: PathBuf,
    /// Exports or galleries
    #[arg(required = true, value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    /// The most speakers that the gallery may come to hold [default: 100000]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub(crate) max_speakers: Option<usize>,
}

/// Tell the voices of a recording apart, with nobody enrolled
///
/// Overlapping speech gets one label.
#[derive(Args)]
#[command(after_help = "\
Examples:
  sonoid diarize meeting.m4a --plot meeting.svg
  sonoid diarize interview.mp3 --speakers 2 --transcript interview.srt
  sonoid enroll team.sonoid --speaker Ada meeting.m4a --voice 2")]
pub(crate) struct Diarize {
    /// Name the voices that are enrolled in this gallery, as `timeline` does
    #[arg(long, value_name = "G")]
    pub(crate) gallery: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) turns: Turns,
}

/// Tell who speaks when in a long recording, by name
///
/// Strangers are told apart too. Overlapping speech gets one label.
#[derive(Args)]
#[command(after_help = "\
Examples:
  sonoid timeline team.sonoid meeting.m4a --plot meeting.svg
  sonoid timeline team.sonoid meeting.m4a --rttm > meeting.rttm
  sonoid timeline team.sonoid meeting.m4a --transcript meeting.vtt > named.vtt")]
pub(crate) struct Timeline {
    /// The gallery file
    pub(crate) gallery: PathBuf,
    #[command(flatten)]
    pub(crate) turns: Turns,
}

// What `diarize` and `timeline` share.
#[derive(Args)]
pub(crate) struct Turns {
    /// An audio file, or - for standard input
    pub(crate) file: PathBuf,
    /// How many people speak [default: found from the recording]
    #[arg(long, value_name = "N")]
    pub(crate) speakers: Option<NonZeroUsize>,
    /// Print the turns as RTTM
    #[arg(long, group = "output")]
    pub(crate) rttm: bool,
    /// Print this transcript with its speakers: SRT, WebVTT or Whisper's JSON
    #[arg(long, value_name = "FILE", group = "output")]
    pub(crate) transcript: Option<PathBuf>,
    /// Print the diarisation error rate against this RTTM file
    #[arg(long, value_name = "FILE", group = "output")]
    pub(crate) reference: Option<PathBuf>,
    /// Leave out of that rate this time on each side of the reference's starts and ends [default: 0]
    #[arg(long, value_name = "SECONDS", requires = "reference")]
    pub(crate) collar: Option<f64>,
    /// Leave out of that rate the time in which several speak
    #[arg(long, requires = "reference")]
    pub(crate) skip_overlap: bool,
    /// Also draw the turns, as SVG
    #[arg(long, value_name = "FILE")]
    pub(crate) plot: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) judging: Judging,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

/// Follow live audio, and print each turn as it ends
#[derive(Args)]
#[command(after_help = "\
Examples:
  arecord -t raw -f S16_LE -r 16000 | sonoid listen team.sonoid --raw s16le --rate 16000
  sox -q -d -t wav - | sonoid listen team.sonoid --json")]
pub(crate) struct Listen {
    /// The gallery file
    pub(crate) gallery: PathBuf,
    /// An audio file or a named pipe, or - for standard input
    #[arg(default_value = "-")]
    pub(crate) file: PathBuf,
    /// Take samples that have no header, which also gives the promptest answers
    #[arg(long, value_name = "FORMAT", requires = "rate")]
    pub(crate) raw: Option<RawFormat>,
    /// Their sample rate
    #[arg(long, value_name = "HZ", requires = "raw")]
    pub(crate) rate: Option<u32>,
    /// Their channels, which are interleaved [default: 1]
    #[arg(long, value_name = "N", requires = "raw", value_parser = value_parser!(u16).range(1..))]
    pub(crate) channels: Option<u16>,
    #[command(flatten)]
    pub(crate) judging: Judging,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

/// Formats of samples, by ffmpeg's names.
#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum RawFormat {
    S16le,
    F32le,
    Mulaw,
}

/// Measure a gallery on recordings whose speakers are known
#[derive(Args)]
#[command(after_help = "\
Examples:
  sonoid evaluate team.sonoid test/ --strangers others/
  sonoid evaluate team.sonoid test/ --noise noises/ --snr 20,10,0 --plot plots/")]
pub(crate) struct Evaluate {
    /// The gallery file
    pub(crate) gallery: PathBuf,
    /// Fresh clips of enrolled speakers, one sub-folder per speaker
    pub(crate) dir: PathBuf,
    /// Clips of people who are not enrolled, one sub-folder per speaker
    #[arg(long, value_name = "DIR")]
    pub(crate) strangers: Option<PathBuf>,
    /// A noise recording or a folder of them, which the clips get in turn; may be repeated
    #[arg(long, value_name = "PATH", requires = "snr")]
    pub(crate) noise: Vec<PathBuf>,
    /// The ratios of speech to noise to test at, besides the clean clips
    #[arg(long, value_name = "DB,...", requires = "noise")]
    #[arg(value_delimiter = ',', allow_hyphen_values = true)]
    pub(crate) snr: Vec<f32>,
    /// Decides which part of its noise each clip gets
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(crate) seed: u64,
    /// Write every trial's score, as CSV
    #[arg(long, value_name = "FILE")]
    pub(crate) scores: Option<PathBuf>,
    /// Write only the scores of each clip's N closest speakers
    #[arg(long, value_name = "N")]
    pub(crate) top: Option<NonZeroUsize>,
    /// Draw the DET curve, error against SNR, the scores and the confusions, as SVG
    #[arg(long, value_name = "DIR")]
    pub(crate) plot: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) judging: Judging,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

/// Make an empty gallery with a background model of your own
///
/// The default recipe has a model built in, so this is only for other languages, channels or
/// recipes, or for a neural model. Without --model, the gallery cannot answer "unknown" until it
/// has been calibrated.
#[derive(Args)]
#[command(after_help = "\
Example:
  sonoid train team.sonoid background/ --noise noises/
  sonoid enroll team.sonoid voices/
  sonoid calibrate team.sonoid fresh-clips/")]
pub(crate) struct Train {
    /// The gallery file to create
    pub(crate) gallery: PathBuf,
    /// Many speakers who will not be enrolled, one sub-folder each
    pub(crate) dir: PathBuf,
    /// A preset's name or a recipe file
    #[arg(long, value_name = "R", default_value = "robust")]
    pub(crate) recipe: PathBuf,
    /// A neural model to make an open-set gallery of; needs a build with the feature `onnx`
    #[arg(long, value_name = "FILE.onnx", conflicts_with = "recipe")]
    pub(crate) model: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) settings: Settings,
    /// Replace the gallery if it exists, with all its speakers
    #[arg(long)]
    pub(crate) force: bool,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

/// Fit a gallery's scores and thresholds to your own recordings
///
/// It takes at least 10 voices in all, and 20 clips of enrolled speakers. A fit that does worse on
/// voices left out than the gallery's calibration is refused.
#[derive(Args)]
#[command(after_help = "\
Examples:
  sonoid calibrate team.sonoid fresh-clips/
  sonoid calibrate team.sonoid --undo")]
pub(crate) struct Calibrate {
    /// The gallery file
    pub(crate) gallery: PathBuf,
    /// Clips that were not used to enrol, one sub-folder per speaker; other names are strangers.
    /// Give several to hold the rate of strangers in each
    #[arg(required_unless_present = "undo", value_name = "DIR")]
    pub(crate) dirs: Vec<PathBuf>,
    /// Go back to the calibration that the last one replaced
    #[arg(long, conflicts_with_all = ["dirs", "noise", "rooms"])]
    pub(crate) undo: bool,
    #[command(flatten)]
    pub(crate) settings: Settings,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

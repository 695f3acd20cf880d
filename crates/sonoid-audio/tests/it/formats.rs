//! The files that `tests/data/make.sh` made with ffmpeg, against the formula of their signal.

use std::io::{self, Read};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_audio::{Audio, Cause, Limits, Warning};

use crate::support::*;

/// The name, the rate, and the least signal-to-noise ratio against the sweep in dB.
const FILES: [(&str, u32, f64); 15] = [
    ("sweep.flac", 8000, 80.0),
    ("sweep.aiff", 8000, 33.0),
    ("mu-law.caf", 8000, 33.0),
    ("ima-adpcm.wav", 8000, 20.0),
    ("sweep.mp3", 16_000, 20.0),
    ("sweep.aac", 16_000, 20.0),
    ("aac.m4a", 16_000, 20.0),
    ("vorbis.ogg", 16_000, 20.0),
    ("silk.opus", 48_000, 6.0),
    ("centre-5.1.opus", 48_000, 20.0),
    ("celt.webm", 48_000, 20.0),
    ("unknown-length.webm", 48_000, 10.0),
    ("vorbis.webm", 8000, 20.0),
    ("alac.caf", 8000, 80.0),
    ("fragments.m4a", 16_000, 10.0),
];

fn names() -> impl Iterator<Item = &'static str> {
    FILES.into_iter().map(|(name, ..)| name)
}

/// Those that tags are put on and that are joined with `cat`.
fn streamed_names() -> impl Iterator<Item = &'static str> {
    names().filter(|name| !name.ends_with(".caf") && !name.ends_with(".m4a"))
}

fn open(name: &str) -> Audio {
    Audio::open(data_path(name)).unwrap()
}

#[test]
fn every_format_gives_the_sweep() {
    for (name, sample_rate, least_db) in FILES {
        let audio = match name {
            "centre-5.1.opus" => open(name).channel(3),
            _ => open(name),
        };
        let (all, rate) = audio.to_vec().unwrap();
        // Bare AAC has nowhere to note the encoder's warm-up.
        let is_bare = matches!(name, "sweep.aac" | "fragments.m4a");
        let found = &all[if is_bare { 1024 } else { 0 }..];
        let expected = sweep(rate as usize * 5 / 2, rate);
        let keeps_padding = [".aac", ".webm", ".wav"]
            .iter()
            .any(|end| name.ends_with(end));
        let extra = if keeps_padding { 0..=1024 } else { 0..=0 };
        assert_eq!(rate, sample_rate, "{name}");
        assert!(
            extra.contains(&(found.len() - expected.len())),
            "{name}: {}",
            found.len()
        );
        assert!(
            snr_db(found, &expected) > least_db,
            "{name}: {}",
            snr_db(found, &expected)
        );
    }
}

#[test]
fn a_trickling_pipe_equals_the_file() {
    struct Trickle(io::Cursor<Vec<u8>>, bool);
    impl Read for Trickle {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.1 = !self.1;
            if self.1 {
                return Err(io::ErrorKind::Interrupted.into());
            }
            self.0.by_ref().take(7).read(buffer)
        }
    }
    for name in names() {
        let pipe = Audio::from_reader(Trickle(io::Cursor::new(data(name)), false), name);
        assert_eq!(samples(&pipe), samples(&open(name)), "{name}");
    }
}

#[test]
fn a_late_range_equals_that_part_of_the_whole() {
    for name in names() {
        let (all, rate) = open(name).to_vec().unwrap();
        for tenths in [3, 17, 23] {
            let part = samples(&open(name).range(tenths as f64 / 10.0..9.0));
            let expected = &all[rate as usize * tenths / 10..];
            assert_eq!(part.len(), expected.len(), "{name}");
            assert!(
                snr_db(&part, expected) > 35.0,
                "{name}: {}",
                snr_db(&part, expected)
            );
        }
        assert!(
            matches!(
                refusal(&open(name).range(9.0..10.0)),
                Cause::RangePastEnd { .. }
            ),
            "{name}"
        );
    }
}

#[test]
fn a_cut_off_file_gives_what_is_there_and_says_so() {
    for name in names() {
        let (bytes, whole) = (data(name), samples(&open(name)));
        for share in [0.7, 0.8, 0.9] {
            let audio = piped(&bytes[..(share * bytes.len() as f64) as usize | 1]);
            // Their index comes last.
            if matches!(name, "aac.m4a" | "alac.caf") {
                assert!(matches!(refusal(&audio), Cause::CutOff), "{name}");
                continue;
            }
            let found = samples_before_early_end(&audio);
            assert!(whole.starts_with(&found), "{name} at {share}");
            // Vorbis has long headers, and an Ogg page that is cut is lost whole.
            let least = if name.contains("vorbis") || name.ends_with("opus") {
                0.2
            } else {
                share - 0.15
            };
            assert!(
                found.len() as f64 >= least * whole.len() as f64,
                "{name} at {share}"
            );
        }
    }
}

#[test]
fn a_cut_in_the_header_is_an_error() {
    for name in names().filter(|name| !matches!(*name, "sweep.aac" | "sweep.mp3")) {
        let cause = refusal(&piped(&data(name)[..30]));
        assert!(matches!(cause, Cause::CutOff), "{name}: {cause}");
    }
}

fn last_position(bytes: &[u8], marker: &[u8]) -> usize {
    bytes
        .windows(marker.len())
        .rposition(|w| w == marker)
        .unwrap()
}

#[test]
fn a_cut_between_two_frames_is_known_from_the_header() {
    for (name, marker) in [
        ("sweep.flac", &b"\xff\xf8"[..]),
        ("sweep.mp3", b"\xff\xf3"),
        ("vorbis.ogg", b"OggS"),
    ] {
        let bytes = data(name);
        let cut = last_position(&bytes[..bytes.len() * 3 / 4], marker);
        let found = samples_before_early_end(&piped(&bytes[..cut]));
        assert!(samples(&open(name)).starts_with(&found), "{name}");
    }
}

#[test]
fn a_voice_note_needs_no_last_page() {
    let bytes = data("silk.opus");
    let found = samples(&piped(&bytes[..last_position(&bytes, b"OggS")]));
    assert!(found.len() > 90_000 && samples(&open("silk.opus")).starts_with(&found));
}

#[test]
fn a_browser_need_not_state_the_length_of_a_cluster() {
    let mut bytes = data("unknown-length.webm");
    let cluster = b"\x1f\x43\xb6\x75";
    let sizes: Vec<_> = (4..bytes.len())
        .filter(|&at| bytes[..at].ends_with(cluster))
        .collect();
    assert!(sizes.len() > 1);
    for at in sizes {
        // A length of all ones means unknown.
        let zeros = bytes[at].leading_zeros() as usize;
        bytes[at..=at + zeros].fill(0xff);
        bytes[at] >>= zeros;
    }
    assert_eq!(
        samples(&piped(&bytes[..])),
        samples(&open("unknown-length.webm"))
    );
    assert!(samples_before_early_end(&piped(&bytes[..bytes.len() - 3])).len() > 115_000);
}

#[test]
fn a_hole_in_the_middle_is_never_passed_over_in_silence() {
    for name in names() {
        let mut bytes = data(name);
        bytes.drain(bytes.len() / 2..bytes.len() / 2 + 333);
        let audio = piped(bytes);
        assert!(
            audio.to_vec().is_err() || !audio.warnings().is_empty(),
            "{name}"
        );
    }
}

#[test]
fn audio_after_a_damaged_stretch_is_read() {
    for (name, keeps_time) in [
        ("sweep.flac", true),
        ("silk.opus", true),
        ("vorbis.ogg", true),
        ("vorbis.webm", true),
        ("aac.m4a", true),
        ("alac.caf", true),
        ("sweep.mp3", false),
        ("sweep.aac", false),
    ] {
        let mut bytes = data(name);
        let place = bytes.len() * if name.contains("vorbis") { 70 } else { 40 } / 100;
        bytes[place..place + 300].fill(0x55);
        let (audio, whole) = (piped(bytes), samples(&open(name)));
        let (found, rate) = audio.to_vec().unwrap();
        let Some(Warning::Damaged { from_seconds, .. }) = audio.warnings().pop() else {
            panic!("{name}: {:?}", audio.warnings());
        };
        assert!((0.4..1.6).contains(&from_seconds), "{name}: {from_seconds}");
        let tenth = rate as usize / 10;
        let slack = if keeps_time { tenth / 2 } else { 3 * tenth };
        assert!(
            found.len().abs_diff(whole.len()) <= slack,
            "{name}: {}",
            found.len()
        );
        let power = |all: &[f32]| {
            all[all.len() - 3 * tenth..]
                .iter()
                .map(|s| s * s)
                .sum::<f32>()
        };
        assert!(
            (0.6..1.4).contains(&(power(&found) / power(&whole))),
            "{name}"
        );
    }
}

/// An ID3v2 tag whose picture, for the worst case, looks like MP3.
fn cover_art() -> Vec<u8> {
    let picture = data("sweep.mp3").repeat(40);
    let size = [21, 14, 7, 0].map(|shift| (picture.len() >> shift & 0x7f) as u8);
    [&b"ID3\x03\0\0"[..], &size, &picture].concat()
}

#[test]
fn tags_before_and_after_change_nothing() {
    let id3v1 = format!("TAG{:125}", "Interview").into_bytes();
    let ape_marker = |flags: u32| {
        [
            b"APETAGEX",
            [2000, 5032, 1, flags, 0, 0]
                .map(u32::to_le_bytes)
                .as_flattened(),
        ]
        .concat()
    };
    let ape = [
        ape_marker(0xa000_0000),
        vec![0xff; 5000],
        ape_marker(0x8000_0000),
    ]
    .concat();
    for name in streamed_names().filter(|name| !name.ends_with(".webm")) {
        for tail in [id3v1.clone(), [&ape[..], &id3v1].concat(), cover_art()] {
            let tagged = [cover_art(), data(name), tail].concat();
            assert_eq!(samples(&piped(tagged)), samples(&open(name)), "{name}");
        }
    }
}

#[test]
fn joined_files_are_read_in_full() {
    for name in streamed_names() {
        let (once, rate) = open(name).to_vec().unwrap();
        let twice = samples(&piped(data(name).repeat(2)));
        assert_eq!(twice.len(), 2 * once.len(), "{name}");
        assert!(snr_db(&twice, &once.repeat(2)) > 20.0, "{name}");
        let late = samples(&piped(data(name).repeat(2)).range(4.5..9.0));
        assert_eq!(late.len(), twice.len() - rate as usize * 9 / 2, "{name}");
    }
    let mixed = [data("sweep.mp3"), cover_art(), data("vorbis.ogg")].concat();
    assert_eq!(samples(&piped(mixed)).len(), 80_000);
    let rates = [data("vorbis.ogg"), data("silk.opus")].concat();
    assert!(matches!(
        refusal(&piped(rates)),
        Cause::RateChange { seconds: 2.5, .. }
    ));
    assert!(matches!(
        refusal(&piped(data("aac.m4a").repeat(2))),
        Cause::Malformed(_)
    ));
}

#[test]
fn an_mp3_may_start_in_mid_frame() {
    let bytes = data("sweep.mp3");
    let found = samples(&piped(&bytes[bytes.len() / 2..]));
    assert!((19_000..22_000).contains(&found.len()), "{}", found.len());
}

/// Every damaged file gives finite samples or an error.
fn mutate(rounds: usize) {
    let short = sweep_16_bit(500);
    let fields = "sample_count -i 500\nsample_rate -i 16000\nsample_byte_format -s2 01";
    let made = [
        ("wav", wav(&short)),
        ("sphere", sphere(fields, &pcm_16(&short))),
    ];
    let limits = Limits {
        max_seconds: 60,
        ..Limits::default()
    };
    let names = names().chain(["gaps.webm", "gaps.opus", "film.mp4", "film.mkv"]);
    for (name, original) in names.map(|name| (name, data(name))).chain(made) {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(5);
        let mut noticed = 0;
        for _ in 0..rounds {
            let mut bytes = original.clone();
            // Headers and indexes lie at the two ends.
            let length = bytes.len();
            let zone =
                [0..80, 0..700, length - 900..length, 0..length][rng.random_range(0..4)].clone();
            for _ in 0..rng.random_range(1..4) {
                bytes[rng.random_range(zone.clone())] =
                    [0, 0x7f, 0xff, rng.random()][rng.random_range(0..4)];
            }
            let audio = piped(bytes).limits(limits).track(1);
            let result = audio.to_vec();
            noticed += usize::from(result.is_err() || !audio.warnings().is_empty());
            assert!(
                result.iter().flat_map(|r| &r.0).all(|s| s.is_finite()),
                "{name}"
            );
        }
        assert!(noticed > 0, "{name}: no damage was noticed");
    }
}

#[test]
fn damaged_files_give_samples_or_an_error() {
    mutate(60);
}

#[test]
#[ignore = "slow"]
fn thousands_of_damaged_files_give_samples_or_an_error() {
    mutate(500);
}

use std::io::{self, Cursor, Read, Write};

use sonoid_audio::{Audio, Cause, Limits};

use crate::support::*;

#[track_caller]
fn passed(audio: &Audio) -> (&'static str, u64, u64) {
    match refusal(audio) {
        Cause::OverLimit {
            unit,
            found,
            allowed,
        } => (unit, found, allowed),
        other => panic!("{other}"),
    }
}

fn silent_wav(channels: u16, sample_rate: u32) -> Audio {
    let data = vec![0; 20 * usize::from(channels)];
    piped(riff(&[
        format_chunk(1, channels, sample_rate, 16),
        chunk(b"data", &data),
    ]))
}

#[test]
fn the_defaults_are_above_real_use_and_can_be_moved() {
    assert_eq!(
        silent_wav(32, 384_000).to_vec().unwrap(),
        (vec![0.0; 10], 384_000)
    );
    assert_eq!(passed(&silent_wav(65_535, 8000)), ("channels", 65_535, 64));
    assert_eq!(
        passed(&silent_wav(1, u32::MAX)),
        ("Hz", u32::MAX.into(), 768_000)
    );
    let wide = Limits {
        max_channels: 100,
        ..Limits::default()
    };
    assert_eq!(samples(&silent_wav(100, 8000).limits(wide)), [0.0; 10]);
}

#[test]
fn a_limit_applies_to_the_audio_that_is_there() {
    let fields = "sample_rate -i 8000\nsample_coding -s4 ulaw\nsample_count -i 8000000000000000";
    let mut flac = data("sweep.flac");
    flac[22..26].fill(0xff);
    for bytes in [sphere(fields, &[0; 20_000]), flac] {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(&bytes).unwrap();
        let audio = Audio::open(file.path()).unwrap();
        assert_eq!(samples_before_early_end(&audio).len(), 20_000);
        assert_eq!(samples_before_early_end(&piped(bytes)).len(), 20_000);
        let limits = Limits {
            max_seconds: 2,
            ..Limits::default()
        };
        let before_any_piece = audio.limits(limits).samples().unwrap_err().to_string();
        assert!(before_any_piece.ends_with("over the limit of 2 seconds"));
    }
}

#[test]
fn an_endless_stream_stops_at_the_limit_or_the_range() {
    let endless = || {
        let header = with_lengths(wav(&[]), u32::MAX, u32::MAX);
        let limits = Limits {
            max_seconds: 5,
            ..Limits::default()
        };
        Audio::from_reader(Cursor::new(header).chain(io::repeat(1)), "live").limits(limits)
    };
    assert_eq!(passed(&endless()), ("seconds", 6, 5));
    assert_eq!(samples(&endless().range(10.0..15.0)).len(), 80_000);
}

#[test]
fn only_a_piped_m4a_is_buffered() {
    let limits = Limits {
        max_buffered_bytes: 1000,
        ..Limits::default()
    };
    assert_eq!(
        passed(&piped(data("aac.m4a")).limits(limits)).0,
        "buffered bytes"
    );
    let file = Audio::open(data_path("aac.m4a")).unwrap().limits(limits);
    assert_eq!(samples(&file).len(), 40_000);
}

#[test]
fn the_end_of_ten_hours_is_reached_by_seeking() {
    const BYTES: u32 = 10 * 3600 * 32_000;
    let voice = sweep_16_bit(16_000);
    // The file system stores no blocks for the gap.
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&with_lengths(wav(&[]), BYTES + 36, BYTES))
        .unwrap();
    io::Seek::seek_relative(&mut file, i64::from(BYTES) - 32_000).unwrap();
    file.write_all(&pcm_16(&voice)).unwrap();
    let audio = Audio::open(file.path()).unwrap().range(35_999.0..36_000.0);
    assert_eq!(samples(&audio), voice);
}

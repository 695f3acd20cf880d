//! Timestamps and tracks, as call and screen recorders leave them.

use sonoid_audio::{Audio, Cause, Limits, Warning};

use crate::support::*;

fn open(name: &str) -> Audio {
    Audio::open(data_path(name)).unwrap()
}

/// Checks the second at which each stretch of sound starts, to within a few packets.
#[track_caller]
fn assert_sound_starts_at(audio: &Audio, expected: &[f64]) {
    let (all, rate) = audio.to_vec().unwrap();
    let loud = (0..all.len()).filter(|&i| all[i].abs() > 0.1);
    let (mut starts, mut latest) = (Vec::new(), f64::MIN);
    for second in loud.map(|i| i as f64 / f64::from(rate)) {
        if second - latest > 0.5 {
            starts.push(second);
        }
        latest = second;
    }
    let is_near = |(found, expected): (&f64, &f64)| (found - expected).abs() < 0.1;
    assert!(
        starts.len() == expected.len() && starts.iter().zip(expected).all(is_near),
        "{}: {starts:?}",
        audio.name()
    );
}

fn positions(bytes: &[u8], marker: &[u8]) -> Vec<usize> {
    let all = 0..bytes.len();
    all.filter(|&at| bytes[at..].starts_with(marker)).collect()
}

/// Fragments of 8,192 samples at 16 kHz, of which all from the third on come `seconds` late.
fn fragments_with_gap(seconds: u64) -> Audio {
    let mut bytes = data("fragments.m4a");
    for at in positions(&bytes, b"tfdt\x01").into_iter().skip(2) {
        let time: &mut [u8; 8] = bytes[at + 8..].first_chunk_mut().unwrap();
        *time = (u64::from_be_bytes(*time) + 16_000 * seconds).to_be_bytes();
    }
    piped(bytes)
}

#[test]
fn gaps_in_the_timestamps_are_silence() {
    for name in ["gaps.webm", "gaps.opus"] {
        assert_sound_starts_at(&open(name), &[0.0, 11.0, 22.0]);
        let all = samples(&open(name));
        for (from, starts) in [(5, &[6.0, 17.0][..]), (11, &[0.0, 11.0]), (22, &[0.0])] {
            let part = open(name).range(from as f64..99.0);
            assert_eq!(samples(&part).len(), all.len() - 48_000 * from, "{name}");
            assert_sound_starts_at(&part, starts);
        }
        assert_eq!(samples(&open(name).range(3.0..4.0)), [0.0; 48_000]);
    }
    assert_sound_starts_at(&fragments_with_gap(7), &[0.0, 8.024]);
}

#[test]
fn a_huge_gap_is_refused_before_it_is_filled_and_costs_nothing_outside_the_range() {
    let mut pass = fragments_with_gap(20 * 3600).samples().unwrap();
    let mut frames = 0;
    let error = loop {
        match pass.next_piece() {
            Ok(piece) => frames += piece.unwrap().len(),
            Err(error) => break error.to_string(),
        }
    };
    assert!(frames <= 16_384, "{frames}");
    assert!(error.contains("72000 seconds of gaps is over the limit of 14400"));

    let billion = 1_000_000_000;
    let end = fragments_with_gap(billion).range(billion as f64..f64::INFINITY);
    assert_sound_starts_at(&end, &[1.024]);
}

#[test]
fn gaps_count_together_against_their_limit() {
    let limited = |max_gap_seconds| {
        open("gaps.webm").limits(Limits {
            max_gap_seconds,
            ..Limits::default()
        })
    };
    assert!(limited(21).to_vec().is_ok());
    assert!(matches!(refusal(&limited(19)), Cause::OverLimit { .. }));
}

#[test]
fn a_film_gives_its_default_track_at_the_time_of_its_pictures() {
    for name in ["film.mp4", "film.mkv"] {
        let film = open(name);
        assert_sound_starts_at(&film, &[3.0]);
        assert!(
            matches!(
                film.warnings()[..],
                [Warning::OtherTracks {
                    track: 2,
                    tracks: 2,
                    ..
                }]
            ),
            "{name}"
        );
        assert_eq!(samples(&open(name).track(2)), film.to_vec().unwrap().0);
        assert_sound_starts_at(&open(name).track(1), &[]);
    }
}

#[test]
fn a_track_that_is_not_there_is_refused() {
    for (name, track, count) in [("film.mkv", 3, 2), ("film.mp4", 0, 2), ("sweep.aiff", 2, 1)] {
        let cause = refusal(&open(name).track(track));
        assert!(matches!(cause, Cause::NoSuchTrack { tracks, .. } if tracks == count));
    }
}

#[test]
fn a_film_with_its_index_first_is_read_up_to_the_cut() {
    let (bytes, whole) = (data("film.mp4"), samples(&open("film.mp4").track(2)));
    let found = samples_before_early_end(&piped(&bytes[..bytes.len() - 1000]).track(2));
    assert!(found.len() > 4 * 16_000 && whole.starts_with(&found));
}

#[test]
fn zeros_in_place_of_a_fragment_end_the_recording() {
    let mut bytes = data("fragments.m4a");
    let whole = piped(bytes.clone()).to_vec().unwrap().0;
    let last = positions(&bytes, b"moof").pop().unwrap() - 4;
    // What follows them is not checked, and must not reach Symphonia.
    let run = positions(&bytes, b"trun").pop().unwrap();
    bytes[run + 12] = 0xf0;
    bytes.splice(last..last, [0; 16]);
    let found = samples_before_early_end(&piped(bytes));
    assert!(!found.is_empty() && found.len() < whole.len() && whole.starts_with(&found));
}

#[test]
fn an_index_that_would_make_symphonia_panic_is_refused_first() {
    let original = data("fragments.m4a");
    // A huge base offset, a negative offset, and four billion packets.
    for (name, offset) in [(b"tfhd", 12), (b"trun", 12), (b"trun", 8)] {
        let mut bytes = original.clone();
        bytes[positions(&original, name)[0] + offset] = 0xf0;
        let cause = refusal(&piped(bytes)).to_string();
        assert!(cause.ends_with("index is damaged"), "{cause}");
    }
}

//! Noise and channels.

use sonoid_dsp::augment::{
    change_speed, channel, clip, colored_noise, excerpt, microphone, mix, reverberate, room,
    telephone, white_noise,
};

use crate::signals::{
    CLIP, RATE, assert_near, difference, outside, power_db, random, stored_signal, tone,
};

fn impulse(at: usize) -> Vec<f32> {
    (0..CLIP).map(|n| f32::from(n == at)).collect()
}

/// Near 0 for white noise, and near 1 for noise that is mostly bass.
fn neighbour_correlation(noise: &[f32]) -> f32 {
    noise.windows(2).map(|pair| pair[0] * pair[1]).sum::<f32>() / noise.len() as f32
}

#[test]
fn noises_have_unit_power_and_follow_their_seed() {
    let white = white_noise(CLIP, &mut random(0)).unwrap();
    assert_near(power_db(&white), 0.0, 0.1);
    assert_near(neighbour_correlation(&white), 0.0, 0.02);
    let colored = |seed| colored_noise(CLIP, RATE, &mut random(seed)).unwrap();
    assert_eq!(colored(0), colored(0));
    let mut correlations = Vec::new();
    for noise in (0..20).map(colored) {
        assert_near(power_db(&noise), 0.0, 0.01);
        assert_near(power_db(&noise[..500]), 0.0, 3.0);
        correlations.push(neighbour_correlation(&noise));
    }
    assert!(correlations.iter().any(|&c| c > 0.95) && correlations.iter().any(|&c| c < 0.5));
}

#[test]
fn excerpts_loop_only_when_they_must() {
    let recording: Vec<f32> = (0..10u8).map(f32::from).collect();
    let mut starts = std::collections::BTreeSet::new();
    for rng in &mut (0..50).map(random).collect::<Vec<_>>() {
        let (short, long) = (
            excerpt(&recording, 8, rng).unwrap(),
            excerpt(&recording, 25, rng).unwrap(),
        );
        assert_eq!((short[7] - short[0], long.len()), (7.0, 25));
        assert!(
            long.windows(2)
                .all(|pair| pair[1] == (pair[0] + 1.0) % 10.0)
        );
        starts.insert(short[0] as u8);
    }
    assert_eq!(starts, [0, 1, 2].into());
}

#[test]
fn mixing_gives_the_snr() {
    let speech = tone(440.0, RATE, 1_001);
    let noise = white_noise(1_001, &mut random(0)).unwrap();
    for snr_db in [-5.0, 0.0, 40.0] {
        let added = difference(&mix(&speech, &noise, snr_db).unwrap(), &speech);
        assert_near(power_db(&speech) - power_db(&added), snr_db, 0.01);
    }
    assert_eq!(mix(&speech, &[0.0; 1_001], 0.0).unwrap(), speech);
}

#[test]
fn a_room_has_its_decay_and_its_ratio() {
    let response = |at| room(&impulse(at), RATE, 0.5, 6.0, &mut random(0)).unwrap();
    let early = response(0);
    assert_near(early[0], 1.0, 1e-4);
    assert_near(
        early[1..].iter().map(|x| x * x).sum(),
        10f32.powf(-0.6),
        1e-3,
    );
    assert_near(
        power_db(&early[1..1_001]) - power_db(&early[4_001..5_001]),
        30.0,
        1.0,
    );
    // The same response across a boundary between blocks.
    assert!(power_db(&difference(&response(22_000)[22_000..], &early[..26_000])) < -130.0);
}

#[test]
fn a_microphone_changes_the_colour_but_not_the_timing() {
    let flat = microphone(&impulse(3_000), RATE, 0.0, &mut random(0)).unwrap();
    assert!(power_db(&difference(&flat, &impulse(3_000))) < -130.0);
    // 8 kHz is the last of the points at which gains are drawn.
    let top: Vec<f32> = (0..3_000).map(|n| (-1f32).powi(n)).collect();
    let gain_db =
        |seed| power_db(&microphone(&top, RATE, 3.0, &mut random(seed)).unwrap()[1_000..2_000]);
    let squares: f32 = (0..200).map(|seed| gain_db(seed).powi(2)).sum();
    assert_near((squares / 200.0).sqrt(), 3.0, 0.4);
}

#[test]
fn the_telephone_line_matches_scipy() {
    let expected: Vec<f32> = outside("telephone");
    let error = difference(&telephone(&stored_signal(600), RATE).unwrap(), &expected);
    // The μ-law noise itself is at -38 dB, so nearly every code must agree.
    assert!(power_db(&error) - power_db(&expected) < -55.0);
    for (hz, expected_db) in [(300.0, -6.0), (1_000.0, -3.0), (150.0, -43.0)] {
        let out = telephone(&tone(hz, 44_100, 22_051), 44_100).unwrap();
        assert_eq!(out.len(), 22_051);
        assert_near(power_db(&out[5_000..15_000]), expected_db, 1.0);
    }
}

#[test]
fn speed_moves_pitch_and_length_together() {
    let fast = change_speed(&tone(400.0, RATE, 11_000), 1.1).unwrap();
    assert!(power_db(&difference(&fast, &tone(440.0, RATE, 10_000))[1_000..9_000]) < -60.0);
}

#[test]
fn tiny_and_silent_clips_work_and_bad_input_is_refused() {
    let rng = &mut random(0);
    for length in [0, 1, 2, 3, 100] {
        let silence = vec![0.0; length];
        assert_eq!(room(&silence, RATE, 0.3, 3.0, rng).unwrap(), silence);
        assert_eq!(microphone(&silence, RATE, 3.0, rng).unwrap(), silence);
        assert_eq!(telephone(&silence, RATE).unwrap(), silence);
        assert_eq!(
            mix(&silence, &colored_noise(length, 1_000, rng).unwrap(), 0.0).unwrap(),
            silence
        );
    }
    for result in [
        white_noise(usize::MAX, rng),
        colored_noise(10, 0, rng),
        excerpt(&[], 1, rng),
        mix(&[1.0], &[1.0, 1.0], 0.0),
        mix(&[1.0], &[1.0], f32::NAN),
        room(&[1.0], RATE, 1e9, 0.0, rng),
        microphone(&[f32::NAN], RATE, 3.0, rng),
        telephone(&[f32::INFINITY], RATE),
        change_speed(&[1.0], 0.0),
    ] {
        assert!(result.is_err());
    }
}

#[test]
fn a_measured_room_adds_its_echo_without_delay() {
    // The response has the energy 25, and its peak comes second.
    let heard = reverberate(&[1.0, 0.0, 0.0, 2.0], &[0.0, 4.0, 0.0, 3.0]).unwrap();
    for (found, expected) in heard.into_iter().zip([0.8, 0.0, 0.6, 1.6]) {
        assert_near(found, expected, 1e-5);
    }
    assert!(reverberate(&[1.0], &[]).is_err());
}

#[test]
fn a_channels_edges_fall_as_a_butterworth_filters_do() {
    let level_db = |hz, passband_hz| {
        let heard = channel(&tone(hz, RATE, CLIP), RATE, passband_hz, 4, &mut random(1));
        power_db(&heard.unwrap()[2000..CLIP - 2000])
    };
    // 10 log₁₀(1 + 2⁸) an octave past an edge, and half the power at it.
    for (hz, expected_db) in [
        (300.0, -24.1),
        (600.0, -3.0),
        (1400.0, 0.0),
        (6000.0, -24.1),
    ] {
        let loss_db = level_db(hz, 600.0..3000.0) - level_db(hz, 0.0..f32::MAX);
        assert_near(loss_db, expected_db, 0.3);
    }
}

#[test]
fn clipping_cuts_off_the_loudest_share() {
    let clipped = clip(&[1.0, -5.0, 2.0, 4.0, -3.0], 0.5).unwrap();
    assert_eq!(clipped, [1.0, -3.0, 2.0, 3.0, -3.0]);
    assert!(clip(&[], 0.5).unwrap().is_empty());
}

//! Synthetic speech and synthetic sounds.

use std::f64::consts::TAU;

use rand::RngExt;
use sonoid_dsp::augment::{colored_noise, mix, room, telephone, white_noise};

use crate::support::{
    RATE, Random, SECOND, clipped, probabilities, random, scaled, seconds_of, sentence,
    speech_seconds,
};

/// Three seconds of a function of time.
fn clip(at: impl Fn(f64) -> f64) -> Vec<f32> {
    (0..3 * SECOND)
        .map(|n| at(n as f64 / f64::from(RATE)) as f32)
        .collect()
}

fn sine(hz: f64, t: f64) -> f64 {
    (TAU * hz * t).sin()
}

/// Plucked major chords, on a new root three times a second.
fn chords(root_hz: f64) -> Vec<f32> {
    clip(|t| {
        let root_hz = root_hz * [1.0, 1.335, 1.498, 0.841][(3.0 * t) as usize % 4];
        let note = |hz: f64| (1..6).map(move |k| sine(hz * f64::from(k), t) / f64::from(k));
        let notes = [1.0, 1.26, 1.498]
            .into_iter()
            .flat_map(|ratio| note(ratio * root_hz));
        notes.sum::<f64>() * (-2.0 * (3.0 * t).fract()).exp()
    })
}

/// One random sound of each kind.
fn voiceless(rng: &mut Random) -> Vec<(&'static str, Vec<f32>)> {
    let mut draw = |low: f64, high: f64| rng.random_range(low.ln()..high.ln()).exp();
    let (hz, root, mains) = (draw(100.0, 7_000.0), draw(110.0, 900.0), draw(50.0, 120.0));
    let (on, off, turn) = (draw(0.04, 0.5), draw(0.04, 0.4), draw(0.2, 2.8));
    let gap = draw(200.0, 16_000.0) as usize;
    let gate = |t: f64| f64::from(t % (on + off) < on);
    let dial = |t: f64| {
        let key = (t / (on + off)) as usize;
        sine([697.0, 941.0, 770.0, 852.0][key % 4], t)
            + sine([1_209.0, 1_477.0, 1_336.0][key % 3], t)
    };
    let hum = |t| {
        (1..8)
            .map(|k| sine(mains * f64::from(k), t) / f64::from(k))
            .sum()
    };
    let noise = colored_noise(3 * SECOND, RATE, rng).unwrap();
    let modulated =
        |by: &dyn Fn(f64) -> f64| clip(by).iter().zip(&noise).map(|(a, b)| a * b).collect();
    vec![
        ("white noise", white_noise(3 * SECOND, rng).unwrap()),
        ("coloured noise", noise.clone()),
        ("noise that starts", modulated(&|t| f64::from(t > turn))),
        ("bursts of noise", modulated(&gate)),
        ("gusts", modulated(&|t| 1.0 + 0.8 * sine(turn, t))),
        ("hum", clip(hum)),
        ("tone", clip(|t| sine(hz, t))),
        ("chords", chords(root)),
        (
            "chords on the telephone",
            telephone(&chords(root), RATE).unwrap(),
        ),
        ("beeps", clip(|t| sine(hz, t) * gate(t))),
        ("buzzer", clip(|t| sine(root, t).signum() * gate(t))),
        ("dialling", clip(|t| dial(t) * gate(t))),
        (
            "sweep",
            clip(|t| sine(100.0 + 3_500.0 * (t % turn) / turn, t % turn)),
        ),
        (
            "siren",
            clip(|t| sine(900.0, t + 0.05 / turn * sine(turn, t))),
        ),
        (
            "clicks",
            (0..3 * SECOND).map(|n| f32::from(n % gap == 100)).collect(),
        ),
    ]
}

#[test]
fn sounds_without_a_voice_are_not_speech() {
    let mut alarms = Vec::new();
    for seed in 0..20 {
        let rng = &mut random(seed);
        for (name, sound) in voiceless(rng) {
            let hiss = white_noise(sound.len(), rng).unwrap();
            let noisy = mix(&sound, &hiss, rng.random_range(15.0..60.0)).unwrap();
            let seconds = [sound, noisy].map(|sound| speech_seconds(&sound));
            if seconds.iter().any(|&seconds| seconds >= 0.25) {
                alarms.push(format!("{name}, seed {seed}: {seconds:?}"));
            }
        }
    }
    assert_eq!(alarms, [""; 0]);
}

#[test]
fn speech_is_kept_in_any_setting() {
    let rng = &mut random(0);
    for speaker in ["john", "linda", "stranger"] {
        let speech = &sentence(speaker)[..3 * SECOND];
        let hiss = white_noise(speech.len(), rng).unwrap();
        for (setting, samples) in [
            ("clean", speech.to_vec()),
            ("white noise", mix(speech, &hiss, 0.0).unwrap()),
            ("chords", mix(speech, &chords(220.0), 0.0).unwrap()),
            ("telephone", telephone(speech, RATE).unwrap()),
            ("clipped", clipped(speech)),
            ("room", room(speech, RATE, 0.7, 0.0, rng).unwrap()),
        ] {
            let seconds = speech_seconds(&samples);
            assert!(seconds > 2.0, "{speaker}, {setting}: {seconds} s");
        }
    }
}

#[test]
fn a_quiet_speaker_is_heard_straight_after_loud_music() {
    let speech = scaled(&sentence("john")[SECOND / 2..][..SECOND], 0.05);
    let found = probabilities(&[&chords(220.0)[..], &speech].concat());
    let (music, after) = found.split_at(296);
    assert_eq!(seconds_of(music), 0.0);
    assert!(seconds_of(after) > speech_seconds(&speech) - 0.1);
}

//! The arithmetic, and what the stream promises.

use ndarray::{Array2, Axis, concatenate, s};
use rand::RngExt;
use sonoid_dsp::augment::white_noise;
use sonoid_vad::Vad;

use crate::support::{SECOND, energies, probabilities, random, scaled, sentence};

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32]) {
    assert_eq!(found.len(), expected.len());
    for (frame, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() < 1e-3,
            "{frame}: {found} is not {expected}"
        );
    }
}

#[test]
fn the_probabilities_are_the_trainers() {
    let rows = include_str!("../data/john.txt").lines();
    let expected: Vec<f32> = rows.map(|line| line.parse().unwrap()).collect();
    assert!(expected.iter().any(|p| (0.1..0.9).contains(p)));
    let found: Vec<f32> = probabilities(&sentence("john"))
        .into_iter()
        .step_by(2)
        .collect();
    assert_close(&found, &expected);
}

#[test]
fn a_stream_gives_the_bits_of_the_whole_and_keeps_up() {
    let gap = vec![0.0; SECOND / 2];
    let samples = [&gap[..], &sentence("john"), &gap, &sentence("linda")].concat();
    let (energies, whole, rng) = (energies(&samples), probabilities(&samples), &mut random(0));
    for largest in [1, 9, 500] {
        let (mut vad, mut given, mut pushed) = (Vad::new(), Vec::new(), 0);
        while pushed < energies.nrows() {
            let end = energies.nrows().min(pushed + rng.random_range(0..=largest));
            given.extend(vad.push(energies.slice(s![pushed..end, ..])).unwrap());
            pushed = end;
            assert!(pushed - given.len() <= Vad::LOOK_AHEAD_FRAMES);
        }
        given.extend(vad.finish());
        assert_eq!(given, whole);
    }
}

#[test]
fn the_level_changes_nothing() {
    let samples = sentence("linda");
    for gain in [1e-3, 1e9] {
        assert_close(
            &probabilities(&scaled(&samples, gain)),
            &probabilities(&samples),
        );
    }
}

#[test]
fn digital_silence_is_not_speech_and_changes_nothing() {
    let speech = energies(&sentence("linda")[SECOND..]);
    let alone = sonoid_vad::probabilities(speech.view()).unwrap();
    for frames in [1, 2, 3, 401] {
        let (silence, zeros) = (Array2::zeros((frames, 80)), vec![0.0; frames]);
        let padded = concatenate![Axis(0), silence, speech, silence];
        let found = sonoid_vad::probabilities(padded.view()).unwrap();
        let end = frames + alone.len();
        assert_eq!(found[..end], [&zeros[..], &alone].concat());
        // A frame shares its probability with the one before it.
        assert_eq!(found[end + 1..], zeros[1..]);
    }
}

#[test]
fn what_lies_three_seconds_back_is_forgotten() {
    let (speech, noise) = (
        sentence("john"),
        white_noise(2 * SECOND, &mut random(0)).unwrap(),
    );
    let after_noise = probabilities(&[&noise[..], &speech].concat());
    let after_speech = probabilities(&[&speech[SECOND..3 * SECOND], &speech].concat());
    assert_close(&after_noise[500..], &after_speech[500..]);
}

#[test]
fn any_energies_give_probabilities() {
    let rng = &mut random(0);
    for frames in [0, 1, 2, 3, 4, 5, 27, 28, 29, 800] {
        for scale in [0.0, 1e-38, 1e-14, 1.0, 1e32] {
            let energies = Array2::from_shape_fn((80, frames), |(_, t)| {
                scale * rng.random::<f32>().powi(1 + (t / 15 % 3 * 400) as i32)
            });
            let found = sonoid_vad::probabilities(energies.t()).unwrap();
            assert_eq!(found.len(), frames);
            assert!(found.iter().all(|p| (0.0..=1.0).contains(p)));
        }
    }
}

#[test]
fn bad_energies_are_refused_and_leave_the_stream_as_it_was() {
    let samples = sentence("john");
    let (energies, mut vad) = (energies(&samples), Vad::new());
    let mut given = vad.push(energies.slice(s![..101, ..])).unwrap();
    for value in [f32::NAN, f32::INFINITY, -1.0] {
        assert!(vad.push(Array2::from_elem((9, 80), value).view()).is_err());
    }
    let error = vad.push(Array2::zeros((9, 40)).view()).unwrap_err();
    assert_eq!(error.to_string(), "found 40 filters, but expected 80");
    given.extend(vad.push(energies.slice(s![101.., ..])).unwrap());
    given.extend(vad.finish());
    assert_eq!(given, probabilities(&samples));
}

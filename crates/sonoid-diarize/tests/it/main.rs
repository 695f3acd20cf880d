//! Tests through the public API, on synthetic speech.

use std::{convert::Infallible, num::NonZeroUsize};

use ndarray::Array2;
use sonoid_audio::Audio;
use sonoid_diarize::{Diarizer, Embeddings, Speech, Voices, cluster, count_distinct, speech_flags};

fn speech(file: &str) -> Speech {
    let path = format!("{}/../../samples/{file}", env!("CARGO_MANIFEST_DIR"));
    Speech::find(&Audio::open(path).unwrap().to_vec().unwrap().0).unwrap()
}

fn no_recognizer(_: &[Vec<usize>]) -> Result<Vec<Embeddings>, Infallible> {
    Ok(Vec::new())
}

/// The voices of each block's turns.
fn turns(files: &[&str], count: usize) -> Vec<Vec<usize>> {
    let mut diarizer = Diarizer::new(NonZeroUsize::new(count));
    for file in files {
        diarizer.push(&speech(file), no_recognizer).unwrap();
    }
    let mut blocks = diarizer.finish();
    blocks.iter_mut().for_each(Vec::dedup);
    blocks
}

#[test]
fn the_network_agrees_with_pytorch_at_any_level() {
    // The first values that PyTorch gives, before the weights are rounded to 16 bits.
    let expected = [
        [0.013, 0.114, 0.098, -0.04, 0.059, 0.022],
        [-0.049, 0.153, 0.0, 0.11, 0.097, -0.05],
    ];
    let energy = |(t, f)| (2.0 * (f as f32 * 0.9 + t as f32 * 0.05).sin() - f as f32 * 0.05).exp();
    for gain in [1e-12, 1.0, 1e12] {
        let energies = Array2::from_shape_fn((32, 80), energy) * gain;
        let speech = Speech::new(energies.view(), &[true; 32]).unwrap();
        assert_eq!(speech.segments(), [0..16, 16..32]);
        for (found, expected) in speech.vectors().outer_iter().zip(expected) {
            let is_close = |(a, b): (&f32, f32)| (a - b).abs() < 0.01;
            assert!(found.iter().zip(expected).all(is_close), "{found}");
        }
    }
}

#[test]
fn no_segment_spans_a_pause_and_bad_input_is_refused() {
    let flags: Vec<_> = (0..99)
        .map(|t| !(18..50).contains(&t) && !(56..96).contains(&t))
        .collect();
    let speech = Speech::new(Array2::zeros((99, 80)).view(), &flags).unwrap();
    assert_eq!(speech.segments(), [0..18, 50..56]);
    assert_eq!(cluster(&speech), [0, 0]);
    assert!(cluster(&Speech::default()).is_empty());
    assert!(Speech::new(Array2::ones((9, 79)).view(), &flags).is_err());
    assert!(Speech::find(&[f32::NAN; 999]).is_err());
}

#[test]
fn doubtful_and_faint_phrases_are_left_out() {
    let phrases = [(0.99, 1.0), (0.9, 1.0), (0.99, 1e-3), (0.99, 1e-2)];
    let energies = Array2::from_shape_fn((400, 80), |(t, _)| phrases[t / 100].1);
    let probability = |t: usize| {
        if t % 100 < 50 {
            phrases[t / 100].0
        } else {
            0.0
        }
    };
    let flags = speech_flags(energies.view(), &Vec::from_iter((0..400).map(probability)));
    let kept = (0..400).filter(|&t| flags[t]);
    assert!(kept.eq((0..50).chain(300..350)));
}

#[test]
fn a_voice_keeps_its_number_across_blocks() {
    let files = [
        "enroll/john/1.flac",
        "conversation.ogg",
        "enroll/linda/2.flac",
    ];
    assert_eq!(turns(&files, 0), [vec![0], vec![1, 0, 2, 1, 2, 0], vec![1]]);
}

#[test]
fn a_count_is_taken_whether_it_is_too_low_or_too_high() {
    for count in 1..=6 {
        let voices = turns(&["conversation.ogg", "enroll/john/1.flac"], count).concat();
        assert_eq!(voices.iter().max(), Some(&(count - 1)));
    }
}

#[test]
fn embeddings_decide_what_d_vectors_leave_in_doubt() {
    let conversation = speech("conversation.ogg");
    // Eight pieces for each cluster: half their own direction, and half the axis of their voice.
    let count = |axis: fn(usize) -> usize| {
        let embed = |groups: &[Vec<usize>]| {
            let mut all = vec![Embeddings::default(); groups.len()];
            for piece in 0..8 * groups.len() {
                let mut vector = [0.0; 256];
                (vector[32 + piece], vector[axis(piece / 8)]) = (0.8, 0.6);
                all[piece / 8] += &Embeddings::new(&vector, 3.0);
            }
            Ok::<_, Infallible>(all)
        };
        count_distinct(&conversation, embed).unwrap()
    };
    assert_eq!(count(|cluster| cluster), 3);
    assert!(count(|_| 0) < 3);
}

#[test]
fn a_voice_is_found_again_and_a_new_one_is_not() {
    let mut voices = Voices::default();
    voices.add(0, &speech("enroll/john/1.flac"), 0..usize::MAX);
    let find = |file, is_allowed| voices.find(&speech(file), 0..usize::MAX, |_| is_allowed);
    assert_eq!(find("enroll/john/2.flac", true), Some(0));
    assert_eq!(find("enroll/john/2.flac", false), None);
    assert_eq!(find("enroll/linda/2.flac", true), None);
}

#[test]
fn stretches_cover_the_segments_and_end_where_the_voice_changes() {
    let mut both = speech("test/john.flac");
    let change = both.segments().len();
    both.append(&speech("test/linda.flac"));
    let stretches = both.stretches(2..usize::MAX);
    let is_at_change = |it: &std::ops::Range<usize>| it.end.abs_diff(change) <= 1;
    assert!(stretches.iter().any(is_at_change), "{change} {stretches:?}");
    assert!(stretches.into_iter().flatten().eq(2..both.segments().len()));
    assert!(both.stretches(3..5).into_iter().eq(std::iter::once(3..5)));
}

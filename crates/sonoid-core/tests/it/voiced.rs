//! From audio to pieces, on the synthetic sample clips.

use std::f32::consts::TAU;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_core::{Audio, MIN_SPEECH_SECONDS, Piece, Segmenter};
use sonoid_dsp::{
    MelSettings,
    augment::{mix, telephone, white_noise},
    resample,
};

const RATE: u32 = 16_000;
const SECOND: usize = RATE as usize;

/// The turns of `conversation.ogg`, as its maker printed them.
const TURNS: [(f32, f32); 6] = [
    (0.30, 4.15),
    (4.45, 9.30),
    (9.60, 13.65),
    (13.95, 17.94),
    (18.24, 21.96),
    (22.26, 26.47),
];

fn sample(name: &str) -> Vec<f32> {
    let path = format!("{}/../../samples/{name}", env!("CARGO_MANIFEST_DIR"));
    Audio::open(path).unwrap().to_vec().unwrap().0
}

fn segmenter() -> Segmenter {
    Segmenter::with_mel(*sonoid_vad::plan().settings(), 3.0).unwrap()
}

/// That of the default recipe, then other rates, frames and hops.
fn segmenters() -> Vec<Segmenter> {
    let slow = MelSettings {
        hop: 448,
        filters: 40,
        ..MelSettings::default()
    };
    let quick = MelSettings { hop: 48, ..slow };
    let by_mel = [slow, quick].map(|mel| Segmenter::with_mel(mel, 3.0).unwrap());
    let by_rate = [8_000, 11_025, 48_000].map(|rate| Segmenter::new(rate, 3.0).unwrap());
    [&[segmenter()][..], &by_mel, &by_rate].concat()
}

fn read(segmenter: &Segmenter, samples: &[f32]) -> Vec<Piece> {
    let pieces = segmenter.read(&Audio::new(samples, RATE).unwrap()).unwrap();
    pieces.map(Result::unwrap).collect()
}

fn hiss(length: usize, gain: f32) -> Vec<f32> {
    let noise = white_noise(length, &mut Xoshiro256PlusPlus::seed_from_u64(0)).unwrap();
    noise.iter().map(|x| gain * x).collect()
}

/// Three seconds of plucked chords.
fn jingle(gain: f32) -> Vec<f32> {
    let at = |n: usize| {
        let t = n as f32 / RATE as f32;
        let root_hz = [262.0, 349.0, 392.0][(3.0 * t) as usize % 3];
        let partials =
            [1.0, 1.26, 1.5, 2.0, 2.52, 3.0].map(|ratio| (TAU * root_hz * ratio * t).sin());
        gain * partials.iter().sum::<f32>() * (-(3.0 * t).fract()).exp()
    };
    (0..3 * SECOND).map(at).collect()
}

#[test]
fn pieces_hold_their_length_of_speech_at_any_rate() {
    let conversation = sample("conversation.ogg");
    let spoken: f32 = TURNS.iter().map(|(start, end)| end - start).sum();
    for segmenter in segmenters() {
        let pieces = read(&segmenter, &conversation);
        let (last, whole) = pieces.split_last().unwrap();
        // Digital silence between words can pass for speech, and is then dropped.
        for seconds in whole.iter().map(Piece::speech_seconds) {
            assert!((2.9..3.02).contains(&seconds), "{seconds}");
        }
        assert!((1.0..=4.0).contains(&last.speech_seconds()));
        let found: f32 = pieces.iter().map(Piece::speech_seconds).sum();
        // The turns include their pauses for breath.
        assert!(
            (0.85..1.0).contains(&(found / spoken)),
            "{found} s of {spoken}"
        );
        for piece in pieces {
            let frames = piece.is_speech().len();
            assert_eq!(piece.energies().nrows(), frames);
            assert_eq!(
                piece.samples().len(),
                frames * segmenter.mel().settings().hop
            );
        }
    }
}

#[test]
fn speech_is_found_where_it_is_at_any_rate() {
    let speech = &sample("test/john.flac")[SECOND / 4..][..2 * SECOND];
    let faint = hiss(20 * SECOND, 1e-3);
    let samples = [&faint[..], speech, &faint[..SECOND]].concat();
    for segmenter in segmenters() {
        let rate = segmenter.sample_rate();
        let activity = segmenter
            .detect(&resample(&samples, RATE, rate).unwrap())
            .unwrap();
        let index = |seconds: f32| (seconds * rate as f32) as usize;
        let probabilities = activity.probabilities();
        let flags = [0, 1_988, 2_006, 2_192, 2_215].map(|frame| probabilities[frame] > 0.5);
        assert_eq!(flags, [false, false, true, true, false]);
        assert_eq!(activity.vad_energies().dim(), (probabilities.len(), 80));

        let halves = [index(10.0)..index(20.5), index(21.5)..usize::MAX];
        let pieces = activity.pieces(halves).unwrap();
        assert!((pieces[0].speech_seconds() - 1.0).abs() < 0.15 && pieces.len() == 1);
        let after = std::iter::once(index(22.5)..usize::MAX);
        assert!(activity.pieces(after).unwrap().is_empty());
    }
}

#[test]
fn a_stream_gives_the_pieces_of_the_whole() {
    let conversation = &sample("conversation.ogg")[..10 * SECOND];
    for segmenter in segmenters() {
        let whole = read(&segmenter, conversation);
        for size in [97, 50_000] {
            let (mut stream, mut pieces) = (segmenter.stream(RATE).unwrap(), Vec::new());
            for samples in conversation.chunks(size) {
                pieces.extend(stream.push(samples).unwrap());
            }
            pieces.extend(stream.finish().unwrap());
            assert_eq!(pieces.len(), whole.len());
            for (piece, expected) in pieces.iter().zip(&whole) {
                assert!(
                    piece.samples() == expected.samples()
                        && piece.is_speech() == expected.is_speech()
                );
            }
        }
    }
}

#[test]
fn a_long_pause_leaves_only_its_margins() {
    let speech = &sample("test/john.flac")[SECOND / 4..][..SECOND];
    let pause = hiss(5 * SECOND, 1e-3);
    let pieces = read(
        &segmenter(),
        &[&pause[..], speech, &pause, speech, &pause].concat(),
    );
    let runs = pieces[0].is_speech().chunk_by(bool::eq);
    let pauses: Vec<_> = runs.filter(|run| !run[0]).map(<[bool]>::len).collect();
    assert_eq!((pieces.len(), &pauses[..]), (1, &[30, 60, 30][..]));
}

#[test]
fn what_comes_before_speech_does_not_change_its_pieces() {
    let speech = [sample("test/john.flac"), sample("test/linda.flac")].concat();
    let call = telephone(&speech, RATE).unwrap();
    let call = mix(
        &call,
        &telephone(&hiss(call.len(), 1.0), RATE).unwrap(),
        20.0,
    )
    .unwrap();
    let alone = read(&segmenter(), &call);
    for (name, before) in [
        ("silence", vec![0.0; 5 * SECOND + 37]),
        ("hiss", hiss(15 * SECOND, 0.02)),
        ("a jingle", jingle(0.05)),
        ("a loud jingle", jingle(1.0)),
    ] {
        assert!(read(&segmenter(), &before).is_empty());
        let pieces = read(&segmenter(), &[&before[..], &call].concat());
        assert_eq!(pieces.len(), alone.len());
        for (piece, expected) in pieces.iter().zip(&alone) {
            let bands = [piece, expected].map(|piece| piece.bandwidth().high_hz);
            assert!(
                (piece.speech_seconds() - expected.speech_seconds()).abs() < 0.2
                    && (piece.snr_db() - expected.snr_db()).abs() < 2.0
                    && (bands[0] - bands[1]).abs() < 300.0,
                "{name}: {piece:?} {expected:?}, {} and {} dB, {bands:?} Hz",
                piece.snr_db(),
                expected.snr_db()
            );
        }
    }
}

#[test]
fn single_words_each_give_a_piece() {
    let speech = sample("enroll/linda/1.flac");
    let words = speech.chunks_exact(3 * SECOND / 10);
    let words: Vec<_> = words.map(|word| Audio::new(word, RATE).unwrap()).collect();
    let segmenter = segmenter();
    let pieces = segmenter
        .read_enrollment(&words)
        .unwrap()
        .map(Result::unwrap);
    let heard = pieces
        .filter(|piece| piece.speech_seconds() >= MIN_SPEECH_SECONDS)
        .count();
    assert!(heard * 10 >= words.len() * 8, "{heard} of {}", words.len());
}

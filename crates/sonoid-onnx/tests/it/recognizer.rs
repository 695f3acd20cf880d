//! Voiceprints, scores and records.

use ndarray::{Array1, Array2, Axis, aview1};
use sonoid_core::{
    Audio, Augmentation, Corpus, Persistent, Piece, Progress, Recognizer, SampleReader,
};
use sonoid_dsp::augment;
use sonoid_onnx::{Network, Onnx, OnnxVoiceprint, Statistics};

use crate::data;

fn samples(name: &str) -> Vec<f32> {
    let path = format!("{}/../../samples/{name}.flac", env!("CARGO_MANIFEST_DIR"));
    let mut reader = SampleReader::new(&Audio::open(path).unwrap(), 16_000).unwrap();
    reader.read(1 << 20).unwrap()
}

fn plain() -> Onnx {
    Onnx::new(&Network::from_bytes(data("3d-speaker.onnx")).unwrap()).unwrap()
}

/// With a cohort of ten, which is thirty embeddings.
fn trained() -> Onnx {
    let stranger = samples("test/stranger");
    let corpus = Corpus::from_iter((0..10).map(|step| {
        let voice = augment::change_speed(&stranger, 0.8 + 0.04 * step as f32).unwrap();
        (step.to_string(), Audio::new(voice, 16_000).unwrap())
    }));
    Onnx::train(
        plain().network(),
        &corpus,
        &Augmentation::default(),
        Progress::SILENT,
    )
    .unwrap()
}

fn pieces(names: &[&str]) -> Vec<Piece> {
    let onnx = plain();
    let cut = |name: &&str| onnx.segmenter().cut(&samples(name)).unwrap();
    names.iter().flat_map(cut).collect()
}

fn enroll(onnx: &Onnx, earlier: Option<&OnnxVoiceprint>, pieces: &[Piece]) -> OnnxVoiceprint {
    onnx.enroll_pieces(earlier, &mut pieces.iter().cloned().map(Ok))
        .unwrap()
}

fn score(onnx: &Onnx, voiceprint: &OnnxVoiceprint, pieces: &[Piece]) -> f32 {
    let (mut probe, roster) = (Statistics::default(), onnx.roster(&[voiceprint]).unwrap());
    onnx.add_pieces(&mut probe, &mut pieces.iter().cloned().map(Ok), &roster)
        .unwrap();
    onnx.compare(&probe, &roster).unwrap()[0].score
}

fn unit(vector: Array1<f32>) -> Array1<f32> {
    &vector / vector.dot(&vector).sqrt()
}

#[test]
fn scores_follow_the_documented_method() {
    let (enrolled, test) = (
        pieces(&["enroll/john/1", "enroll/john/2"]),
        pieces(&["test/linda"]),
    );
    let (plain, trained) = (plain(), trained());
    let [a, b] = [&enrolled, &test].map(|pieces| {
        let weighted = pieces.iter().map(|piece| {
            Array1::from(plain.network().embed(piece.samples()).unwrap()) * piece.speech_seconds()
        });
        unit(weighted.reduce(|sum, next| sum + next).unwrap())
    });
    assert!(!plain.has_background() && trained.has_background());
    let found = score(&plain, &enroll(&plain, None, &enrolled), &test);
    assert!((found - a.dot(&b)).abs() < 1e-5);

    let cohort: Array2<f32> = trained
        .to_record()
        .unwrap()
        .array("cohort", (30, 24))
        .unwrap();
    let mean = cohort.mean_axis(Axis(0)).unwrap();
    let [a, b] = [a, b].map(|vector| unit(vector - &mean));
    let offset = |vector: &Array1<f32>| {
        let mut cosines =
            Vec::from_iter(cohort.outer_iter().map(|it| unit(&it - &mean).dot(vector)));
        cosines.sort_by(f32::total_cmp);
        aview1(&cosines[27..]).mean().unwrap()
    };
    let found = score(&trained, &enroll(&trained, None, &enrolled), &test);
    assert!((found - (a.dot(&b) - (offset(&a) + offset(&b)) / 2.0)).abs() < 1e-4);
}

#[test]
fn the_self_score_is_that_of_each_piece_against_the_rest() {
    let (onnx, mut pieces) = (trained(), pieces(&["enroll/john/1", "enroll/john/2"]));
    pieces.retain(|piece| piece.speech_seconds() == 3.0);
    assert!(pieces.len() >= 2);
    let each = (0..pieces.len()).map(|index| {
        let mut rest = pieces.clone();
        let piece = rest.remove(index);
        score(&onnx, &enroll(&onnx, None, &rest), &[piece])
    });
    let expected = each.sum::<f32>() / pieces.len() as f32;
    let found = onnx.self_score(&enroll(&onnx, None, &pieces)).unwrap();
    assert!((found - expected).abs() < 1e-5);
    assert_eq!(onnx.self_score(&enroll(&onnx, None, &pieces[..1])), None);
}

#[test]
fn a_voiceprint_is_the_same_in_any_order_and_across_storage() {
    let clips = [
        "john/1", "john/2", "john/3", "linda/1", "linda/2", "linda/3",
    ];
    let clips = clips.map(|name| format!("enroll/{name}"));
    let (onnx, mut pieces) = (trained(), pieces(&clips.each_ref().map(String::as_str)));
    assert!(pieces.len() > 12, "some must be left out of the folds");
    let whole = enroll(&onnx, None, &pieces);

    pieces.reverse();
    let loaded = Onnx::from_record(&onnx.to_record().unwrap()).unwrap();
    let first = enroll(&onnx, None, &pieces[..5]);
    let stored = onnx.voiceprint_to_record(&first).unwrap();
    let first = loaded.voiceprint_from_record(&stored).unwrap();
    let in_steps = enroll(&loaded, Some(&first), &pieces[5..]);
    let fingerprint = |it| onnx.voiceprint_to_record(it).unwrap().fingerprint();
    assert_eq!(fingerprint(&in_steps), fingerprint(&whole));

    let huge = stored.with_copy("total", &Array1::from_elem(26, 1e300));
    assert!(loaded.voiceprint_from_record(&huge).is_err());
}

#[test]
fn a_quiet_recording_has_the_embedding_of_a_loud_one() {
    let (onnx, loud) = (plain(), samples("test/john"));
    let [loud, quiet] = [1.0, 1e-3].map(|gain| {
        let samples = Vec::from_iter(loud.iter().map(|it| gain * it));
        let pieces = onnx.segmenter().cut(&samples).unwrap();
        Array1::from(
            onnx.embed(&mut pieces.into_iter().map(Ok))
                .unwrap()
                .unwrap(),
        )
    });
    assert!(loud.dot(&quiet) > 0.999, "{}", loud.dot(&quiet));
}

#[test]
fn only_embeddings_fill_a_partial_window_with_zeros() {
    let (published, mut cleared) = (data("rewritten.onnx"), data("rewritten.onnx"));
    let flag = b"count_include_pad\x18\x01";
    let start = published.windows(flag.len()).position(|it| it == flag);
    cleared[start.unwrap() + flag.len() - 1] = 0;

    let (john, linda) = (pieces(&["test/john"]), pieces(&["test/linda"]));
    let [published, cleared] = [published, cleared].map(|bytes| {
        let onnx = Onnx::new(&Network::from_bytes(bytes).unwrap()).unwrap();
        let embedding = onnx.embed(&mut linda.iter().cloned().map(Ok)).unwrap();
        (score(&onnx, &enroll(&onnx, None, &john), &linda), embedding)
    });
    assert_eq!(published.0, cleared.0);
    assert_ne!(published.1, cleared.1);
}

//! Reading models, and their embeddings.

use sonoid_core::Error;
use sonoid_onnx::Network;

use crate::data;

#[test]
fn embeddings_are_those_of_sherpa_onnx() {
    #[derive(serde::Deserialize)]
    struct Case {
        file: String,
        level: f64,
        embedding: Vec<f32>,
    }
    let cases: Vec<Case> = serde_json::from_slice(&data("sherpa-onnx.json")).unwrap();
    assert_eq!(cases.len(), 6);
    for Case {
        file,
        level,
        embedding,
    } in cases
    {
        let sample = |n: u64| {
            let hash = (n * n * 7919 % 1009) as f64 / 5045.0;
            (level * ((0.00011 * (n * n) as f64).sin() + hash)) as f32
        };
        let network = Network::from_bytes(data(&file)).unwrap();
        let found = network
            .embed(&Vec::from_iter((0..8090).map(sample)))
            .unwrap();
        assert_eq!(found.len(), embedding.len());
        for (found, expected) in found.iter().zip(embedding) {
            assert!(
                (found - expected).abs() < 1e-4,
                "{file} at {level}: {found}, {expected}"
            );
        }
    }
}

#[test]
fn any_samples_give_a_unit_vector_or_an_error() {
    let network = Network::from_bytes(data("wespeaker.onnx")).unwrap();
    let loud = Vec::from_iter((0..800).map(|n| sonoid_dsp::MAX_SAMPLE * (n as f32).sin()));
    for samples in [&[0.1; 80][..], &[0.0; 800], &loud] {
        let squares: f32 = network
            .embed(samples)
            .unwrap()
            .iter()
            .map(|it| it * it)
            .sum();
        assert!((squares - 1.0).abs() < 1e-5);
    }
    assert!(matches!(
        network.embed(&[0.1; 79]),
        Err(Error::TooFew { .. })
    ));
    assert!(matches!(
        network.embed(&[f32::NAN; 800]),
        Err(Error::Dsp(_))
    ));
}

/// The model with `old` changed to `new` of the same length, which leaves it well-formed.
fn edited(old: &str, new: &str) -> Vec<u8> {
    let mut bytes = data("3d-speaker.onnx");
    let start = bytes
        .windows(old.len())
        .rposition(|it| it == old.as_bytes())
        .unwrap();
    bytes[start..][..old.len()].copy_from_slice(new.as_bytes());
    bytes
}

#[test]
fn a_file_that_is_no_such_model_is_refused_with_the_reason() {
    let whole = data("3d-speaker.onnx");
    for (bytes, reason) in [
        (Vec::new(), "cannot be read as ONNX"),
        (b"<!DOCTYPE html>".to_vec(), "cannot be read as ONNX"),
        (
            b"version https://git-lfs.github.com/spec/v1".to_vec(),
            "Git LFS",
        ),
        (whole[..whole.len() / 2].to_vec(), "cannot be read as ONNX"),
        (edited("Relu", "Odd1"), "Odd1"),
        (edited("framework", "something"), "has no \"framework\""),
        (
            edited("3d-speaker", "nemo-titan"),
            "\"nemo-titan\", but must be 3d-speaker or wespeaker",
        ),
        (edited("16000", "fast!"), "sample_rate is \"fast!\""),
        (edited("16000", "00100"), "from 8000 to 96000"),
        (edited("global-mean", "per_feature"), "\"per_feature\""),
        (
            edited("dim\x12\x0224", "dim\x12\x0225"),
            "[1, 24], and not [1, 25]",
        ),
        // The input's last dimension, from 80 to 64.
        (
            edited("\n\x02\x08P", "\n\x02\x08@"),
            "fails on filterbank energies",
        ),
    ] {
        let error = Network::from_bytes(bytes).unwrap_err();
        assert!(matches!(error, Error::InvalidModel { .. }), "{error}");
        assert!(error.to_string().contains(reason), "{reason}: {error}");
    }
}

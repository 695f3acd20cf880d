//! Speaker embeddings.

use approx::assert_abs_diff_eq;
use sonoid::Error;

use crate::{
    common::*,
    stored::stored,
    tones::{ADA, CY, clip, gallery_of},
};

#[test]
fn an_embedding_is_the_recognizers_unit_vector_and_needs_speech() {
    let gallery = gallery_of::<&str>([]);
    let vector = gallery.embed(&clip(&[(ADA, 0.3), (CY, 0.4)])).unwrap();
    assert_abs_diff_eq!(&vector[..], &[0.6, 0.0, 0.8][..], epsilon = 0.01);
    let silence = gallery.embed(&audio(&[0.0; SECOND]));
    assert!(matches!(silence, Err(Error::TooLittleSpeech { .. })));
}

#[test]
fn a_model_without_an_embedding_says_so() {
    let error = stored("gmm-ubm").embed(&audio(&samples("test/john")));
    assert!(matches!(error, Err(Error::NoEmbedding)));
}

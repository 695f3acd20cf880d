use approx::assert_abs_diff_eq;
use ndarray::{Array1, ArrayView2, Axis, array};
use proptest::prelude::*;
use sonoid_scoring::{Error, FrameNormalization, FrameNormalizer};

use crate::random::{config, table};

fn settings(
    exponent: u32,
    offset: f32,
    history_frames: usize,
    smoothing: f32,
) -> FrameNormalization {
    FrameNormalization {
        exponent,
        offset,
        history_frames,
        smoothing,
    }
}

fn totals(settings: FrameNormalization, scores: ArrayView2<'_, f32>) -> Array1<f64> {
    let mut normalizer = FrameNormalizer::new(settings, scores.ncols()).unwrap();
    normalizer.push(scores).unwrap();
    normalizer.totals()
}

#[track_caller]
fn assert_totals(settings: FrameNormalization, scores: ArrayView2<'_, f32>, expected: &[f64]) {
    let got = totals(settings, scores).to_vec();
    assert_abs_diff_eq!(&got[..], expected, epsilon = 1e-6);
}

#[test]
fn equations_12_to_14_scale_and_bend_a_frame() {
    let frame = array![[-10.0, -6.0, -2.0]]; // p = 0, 1/2, 1
    assert_totals(
        settings(1, 1.0, 5, 0.05),
        frame.view(),
        &[0.0, 1.0 / 3.0, 0.5],
    );
    assert_totals(
        settings(3, 0.25, 5, 0.05),
        frame.view(),
        &[0.0, 1.0 / 3.0, 0.8],
    );
    for q in 1..=12 {
        let middle = 1.0 / (1.0 + 2_f64.powi(q as i32));
        assert_totals(settings(q, 1.0, 5, 0.05), frame.view(), &[0.0, middle, 0.5]);
    }
}

#[test]
fn equations_15_to_17_pull_towards_the_recent_mean() {
    //  S                  S' over two frames     after equation 16
    //  0     0.2  0.5     none                   0           0.2  0.5
    //  0.5   0.2  0       0     0.2   0.5        0.4         0.2  0.1
    //  1/17  0.5  0       0.25  0.2   0.25       1/17 + 0.1  0.4  0.1
    //  0.5   0.2  0       0.28  0.35  0          0.4         0.3  0
    let frames = array![
        [-10.0, -6.0, -2.0],
        [-2.0, -6.0, -10.0],
        [-4.0, -1.0, -5.0],
        [-1.0, -3.0, -5.0]
    ];
    let expected = [0.9 + 1.0 / 17.0, 1.1, 0.7];
    assert_totals(settings(2, 1.0, 2, 0.1), frames.view(), &expected);
}

#[test]
fn equation_16_leaves_changes_within_half_of_alpha() {
    // The middle speaker's S goes from 1/3 to 0.2.
    let frames = array![[0.0, 2.0, 4.0], [0.0, 1.0, 4.0]];
    let plain = 1.0 / 3.0 + 0.2;
    assert_totals(settings(1, 1.0, 1, 0.27), frames.view(), &[0.0, plain, 1.0]);
    assert_totals(
        settings(1, 1.0, 1, 0.26),
        frames.view(),
        &[0.0, plain + 0.26, 1.0],
    );
}

#[test]
fn equal_lone_and_extreme_scores_stay_finite() {
    let usual = FrameNormalization::default();
    assert_totals(usual, array![[-3.0, -3.0]].view(), &[0.0, 0.0]);
    assert_totals(usual, array![[-3.0], [-5.0]].view(), &[0.0]);
    assert_totals(usual, array![[], []].view(), &[]);
    assert_totals(usual, array![[f32::MIN, f32::MAX]].view(), &[0.0, 0.5]);
    assert_totals(usual, array![[0.0, 1e-45]].view(), &[0.0, 0.5]);
}

#[test]
fn bad_settings_and_scores_are_refused() {
    for bad in [
        settings(0, 1.0, 5, 0.05),
        settings(1, 0.0, 5, 0.05),
        settings(1, 1.0, 0, 0.05),
        settings(1, 1.0, usize::MAX, 0.05),
        settings(1, 1.0, 5, f32::NAN),
    ] {
        let result = FrameNormalizer::new(bad, 2);
        assert!(matches!(result, Err(Error::OutOfRange { .. })));
    }
    let mut normalizer = FrameNormalizer::new(FrameNormalization::default(), 2).unwrap();
    let infinite = array![[0.0, 1.0], [0.0, f32::NEG_INFINITY]];
    assert_eq!(normalizer.push(infinite.view()), Err(Error::NotFinite));
    assert!(normalizer.push(array![[0.0]].view()).is_err());
    assert_eq!(normalizer.frames(), 0);
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn pieces_equal_whole(
        scores in table(30, 11, 1), q in 1..9_u32, k in 1..8_usize, piece in 1..8_usize,
    ) {
        let scores = scores.index_axis(Axis(2), 0);
        let settings = settings(q, 1.0, k, 0.05);
        let mut normalizer = FrameNormalizer::new(settings, scores.ncols())?;
        for piece in scores.axis_chunks_iter(Axis(0), piece) {
            normalizer.push(piece)?;
        }
        prop_assert_eq!(normalizer.totals(), totals(settings, scores));
    }
}

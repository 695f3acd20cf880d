use approx::assert_abs_diff_eq;
use ndarray::{Array1, Array3, ArrayView3, Axis, ShapeBuilder, array, s};
use proptest::prelude::*;
use sonoid_scoring::LevelSelection::{self, BestPath, Blocks, Whole};
use sonoid_scoring::{Error, LevelSelector, recombine};

use crate::random::{config, table};

fn totals(selection: LevelSelection, scores: ArrayView3<'_, f32>) -> Array1<f64> {
    let (_, levels, speakers) = scores.dim();
    let mut selector = LevelSelector::new(selection, levels, speakers).unwrap();
    selector.push(scores).unwrap();
    selector.totals()
}

/// One speaker's score on five frames at two levels.
fn worked(selection: LevelSelection) -> f64 {
    let levels = array![
        [-1.0, -2.0, -9.0, -1.0, -6.0],
        [-4.0, -1.0, -3.0, -5.0, -2.0]
    ];
    totals(selection, levels.t().insert_axis(Axis(2)))[0]
}

#[test]
fn equation_4_takes_the_best_level_of_the_whole_clip() {
    assert_eq!(worked(Whole), -15.0); // the levels sum to -19 and -15
}

#[test]
fn equation_7_takes_the_best_level_of_each_block_and_of_the_short_last_one() {
    assert_eq!(worked(Blocks { frames: 1 }), -1.0 - 1.0 - 3.0 - 1.0 - 2.0);
    assert_eq!(worked(Blocks { frames: 2 }), -3.0 - 8.0 - 2.0);
    assert_eq!(worked(Blocks { frames: 3 }), -8.0 - 7.0);
    assert_eq!(worked(Blocks { frames: usize::MAX }), -15.0);
}

#[test]
fn a_best_path_switches_only_where_it_pays() {
    let at = |switch_cost| worked(BestPath { switch_cost });
    assert_eq!(at(0.0), -8.0);
    assert_eq!(at(1.0), -8.0 - 3.0); // levels 0 1 1 0 1
    assert_eq!(at(2.5), -12.0 - 2.5); // levels 0 1 1 1 1
    assert_eq!(at(f64::INFINITY), -15.0);
}

#[test]
fn equations_3_and_8_weigh_the_bands() {
    let bands = array![[-8.0, -4.0], [-4.0, -12.0]];
    let weighed = |weights: &[f64]| recombine(bands.view(), weights);
    assert_eq!(weighed(&[0.5, 0.5]), Ok(array![-6.0, -8.0]));
    assert_eq!(weighed(&[0.75, 0.25]), Ok(array![-7.0, -6.0]));
    assert!(matches!(weighed(&[1.0]), Err(Error::Shape { .. })));
    assert!(matches!(weighed(&[1., -1.]), Err(Error::OutOfRange { .. })));
    assert_eq!(weighed(&[f64::MAX, 1.0]), Err(Error::NotFinite));
}

#[test]
fn bad_settings_are_refused() {
    for (selection, levels, speakers) in [
        (Blocks { frames: 0 }, 1, 1),
        (BestPath { switch_cost: -1.0 }, 1, 1),
        (
            BestPath {
                switch_cost: f64::NAN,
            },
            1,
            1,
        ),
        (Whole, 0, 1),
        (Whole, 2, usize::MAX),
    ] {
        let result = LevelSelector::new(selection, levels, speakers);
        assert!(matches!(result, Err(Error::OutOfRange { .. })));
    }
}

#[test]
fn bad_scores_change_nothing() {
    let mut selector = LevelSelector::new(Whole, 1, 2).unwrap();
    let late_nan = array![[[1.0, 2.0]], [[3.0, f32::NAN]]];
    assert_eq!(selector.push(late_nan.view()), Err(Error::NotFinite));
    let error = selector.push(Array3::ones((1, 1, 3)).view()).unwrap_err();
    assert_eq!(error.to_string(), "got 3 speakers, but expected 2");
    assert_eq!((selector.frames(), selector.totals()), (0, array![0., 0.]));
}

#[test]
fn no_speakers_give_no_totals() {
    assert!(totals(Blocks { frames: 1 }, Array3::zeros((3, 2, 0)).view()).is_empty());
}

fn selection() -> impl Strategy<Value = LevelSelection> {
    prop_oneof![
        Just(Whole),
        (1..9_usize).prop_map(|frames| Blocks { frames }),
        (0.0..10.0).prop_map(|switch_cost| BestPath { switch_cost }),
    ]
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn pieces_equal_whole_in_any_layout(
        scores in table(30, 4, 11), selection in selection(), piece in 1..8_usize,
    ) {
        let mut fortran = Array3::zeros(scores.dim().f());
        fortran.assign(&scores);
        let mut selector = LevelSelector::new(selection, scores.dim().1, scores.dim().2)?;
        for piece in fortran.axis_chunks_iter(Axis(0), piece) {
            selector.push(piece)?;
            let so_far = scores.slice(s![..selector.frames() as usize, .., ..]);
            prop_assert_eq!(selector.totals(), totals(selection, so_far));
        }
    }

    #[test]
    fn blocks_match_the_formula(scores in table(30, 4, 11), frames in 1..9_usize) {
        let got = totals(Blocks { frames }, scores.view());
        for (speaker, got) in scores.mapv(f64::from).axis_iter(Axis(2)).zip(got) {
            let expected: f64 = speaker
                .axis_chunks_iter(Axis(0), frames)
                .map(|block| block.sum_axis(Axis(0)).fold(f64::MIN, |a, &b| a.max(b)))
                .sum();
            assert_abs_diff_eq!(got, expected, epsilon = 1e-9);
        }
    }

    #[test]
    fn the_best_path_matches_a_search_of_all_paths(
        scores in table(6, 3, 3), switch_cost in 0.0..15.0,
    ) {
        let got = totals(BestPath { switch_cost }, scores.view());
        for (speaker, got) in scores.axis_iter(Axis(2)).zip(got) {
            let expected = crate::path::best_of_all_paths(speaker, switch_cost);
            assert_abs_diff_eq!(got, expected, epsilon = 1e-9);
        }
    }
}

use approx::assert_abs_diff_eq;
use ndarray::{Array2, ArrayView2, Axis, array};
use proptest::prelude::*;
use sonoid_scoring::{Error, best_path, best_path_with};

use crate::random::{config, table};

fn worth(scores: ArrayView2<'_, f32>, path: &[usize], switch_cost: f64) -> f64 {
    let chosen = scores
        .outer_iter()
        .zip(path)
        .map(|(row, &label)| row[label]);
    let switches = path.windows(2).filter(|pair| pair[0] != pair[1]).count();
    chosen.map(f64::from).sum::<f64>() - switch_cost * switches as f64
}

pub(crate) fn best_of_all_paths(scores: ArrayView2<'_, f32>, switch_cost: f64) -> f64 {
    let (steps, labels) = scores.dim();
    let paths = (0..labels.pow(steps as u32)).map(|code| {
        let digit = |step| code / labels.pow(step as u32) % labels;
        (0..steps).map(digit).collect::<Vec<_>>()
    });
    let worths = paths.map(|path| worth(scores, &path, switch_cost));
    worths.fold(f64::MIN, f64::max)
}

#[test]
fn ties_stay_and_an_infinite_cost_never_switches() {
    let scores = array![[0.0, 1.0], [1.0, 1.0], [0.0, 1.0], [1.5, 0.0]];
    assert_eq!(best_path(scores.view(), 1.0).unwrap(), [1, 1, 1, 0]);
    assert_eq!(best_path(scores.view(), f64::INFINITY).unwrap(), [1; 4]);
    assert_eq!(best_path(Array2::ones((3, 2)).view(), 0.0).unwrap(), [0; 3]);
}

#[test]
fn a_change_moves_to_the_step_where_it_is_cheap() {
    let scores = array![[5.0, 0.0], [0.0, 1.0], [0.0, 1.0], [0.0, 5.0]];
    assert_eq!(best_path(scores.view(), 3.0).unwrap(), [0, 1, 1, 1]);
    let cost = |step| if step == 2 { 1.0 } else { 3.0 };
    assert_eq!(best_path_with(scores.view(), cost).unwrap(), [0, 0, 1, 1]);
    assert!(best_path_with(scores.view(), |_| f64::NAN).is_err());
}

#[test]
fn empty_and_bad_tables_do_not_panic() {
    let of_shape = |shape: (usize, usize)| best_path(Array2::zeros(shape).view(), 1.0);
    assert_eq!(of_shape((0, 0)), Ok(vec![]));
    assert_eq!(of_shape((2, 0)), Err(Error::Empty("labels")));
    let nan = array![[f32::NAN]];
    assert_eq!(best_path(nan.view(), 1.0), Err(Error::NotFinite));
    assert!(best_path(array![[0.0]].view(), -1.0).is_err());
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn no_path_is_worth_more(scores in table(7, 3, 1), switch_cost in 0.0..15.0) {
        let scores = scores.index_axis(Axis(2), 0);
        let path = best_path(scores, switch_cost)?;
        let best = best_of_all_paths(scores, switch_cost);
        assert_abs_diff_eq!(worth(scores, &path, switch_cost), best, epsilon = 1e-9);
    }
}

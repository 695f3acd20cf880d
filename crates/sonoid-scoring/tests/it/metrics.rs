//! Outside numbers are from SciPy 1.17.1 and scikit-learn 1.9.1.

use approx::assert_abs_diff_eq;
use ndarray::array;
use sonoid_scoring::Error;
use sonoid_scoring::metrics::{
    DetCurve, DetectionCost, OpenSetRates, Rate, cllr, identification_error, probit,
};

#[test]
fn wilson_intervals_match_scipy() {
    // binomtest(count, trials).proportion_ci(method="wilson")
    for (count, trials, low, high) in [
        (50, 500, 0.076_677_562_737, 0.129_421_909_632),
        (0, 20, 0.0, 0.161_125_158_053),
        (20, 20, 0.838_874_841_947, 1.0),
        (1, 3, 0.061_491_944_720, 0.792_340_399_198),
    ] {
        let rate = Rate::new(count, trials).unwrap();
        assert_abs_diff_eq!(rate.low, low, epsilon = 1e-11);
        assert_abs_diff_eq!(rate.high, high, epsilon = 1e-11);
    }
    assert_eq!(Rate::new(0, 0), Err(Error::Empty("trials")));
    assert!(Rate::new(2, 1).is_err());
}

#[test]
fn probit_matches_scipy() {
    // norm.ppf
    for (probability, deviate) in [
        (1e-300, -37.047_096_299_361_2),
        (1e-9, -5.997_807_015_007_686),
        (0.001, -3.090_232_306_167_813),
        (0.2, -0.841_621_233_572_914),
        (0.5, 0.0),
        (0.975, 1.959_963_984_540_054),
    ] {
        assert_abs_diff_eq!(probit(probability), deviate, epsilon = 1e-12);
    }
    assert_eq!([0.0, 1.0].map(probit), [f64::NEG_INFINITY, f64::INFINITY]);
    assert!([-0.1, 1.1, f64::NAN].map(probit).iter().all(|x| x.is_nan()));
}

#[test]
fn a_loss_a_tie_and_no_ranking_are_identification_errors() {
    let none = f32::NEG_INFINITY;
    let scores = array![[2.0, 1.0], [0.0, 3.0], [2.0, 1.0], [1.0, 1.0], [none, none]];
    let error = identification_error(scores.view(), &[0, 1, 1, 0, 0]).unwrap();
    assert_eq!((error.count, error.trials, error.fraction), (3, 5, 0.6));
    assert!(identification_error(scores.view(), &[0, 1, 1, 0, 2]).is_err());
    assert!(identification_error(scores.view(), &[0]).is_err());
    let alone = |score: f32| identification_error(array![[score]].view(), &[0]).map(|e| e.count);
    assert_eq!(
        [0.0, none, f32::NAN].map(alone),
        [Ok(0), Ok(1), Err(Error::NotFinite)]
    );
}

#[test]
fn open_set_rates_count_each_outcome() {
    let (a, b) = (Some("a"), Some("b"));
    let clips = [
        (a, a),
        (b, b),
        (a, a),
        (a, b),
        (b, None),
        (b, None),
        (None, a),
        (None, None),
    ];
    let rates = OpenSetRates::new(clips);
    let all = [
        rates.named_rightly,
        rates.named_wrongly,
        rates.missed,
        rates.strangers_named,
    ];
    let counts = all.map(|rate| rate.map(|rate| (rate.count, rate.trials)));
    assert_eq!(counts, [(3, 6), (1, 6), (2, 6), (1, 2)].map(Some));
    assert_eq!(OpenSetRates::new([(a, a)]).strangers_named, None);
}

#[test]
fn a_small_curve_matches_a_hand_count() {
    let curve = DetCurve::new(&[3.0, 1.0], &[1.0, 0.0, -1.0, 2.0]).unwrap();
    let points = curve
        .points()
        .iter()
        .map(|p| (p.threshold, p.false_accept, p.miss));
    let expected = [
        (f64::NEG_INFINITY, 1.0, 0.0),
        (-1.0, 0.75, 0.0),
        (0.0, 0.5, 0.0),
        (1.0, 0.25, 0.5),
        (2.0, 0.0, 0.5),
        (3.0, 0.0, 1.0),
    ];
    assert_eq!(points.collect::<Vec<_>>(), expected);
    assert_abs_diff_eq!(curve.equal_error_rate(), 1.0 / 3.0, epsilon = 1e-12);
    assert_eq!(curve.min_detection_cost(DetectionCost::default()), Ok(0.5));
}

#[test]
fn perfect_useless_and_reversed_scores_give_the_extremes() {
    let rate = |target: f32, other: f32| {
        DetCurve::new(&[target], &[other])
            .unwrap()
            .equal_error_rate()
    };
    assert_eq!(
        [rate(1.0, 0.0), rate(0.0, -0.0), rate(0.0, 1.0)],
        [0.0, 0.5, 1.0]
    );
    assert_eq!(cllr(&[0.0], &[0.0]), Ok(1.0));
    assert_eq!(cllr(&[1e4], &[f64::NEG_INFINITY]), Ok(0.0));
    let misled = cllr(&[-1e4], &[1e4]).unwrap();
    assert_abs_diff_eq!(misled, 1e4 / std::f64::consts::LN_2, epsilon = 1e-6);
}

#[test]
fn detection_metrics_match_scikit_learn() {
    let targets: Vec<_> = (0..60)
        .map(|i| f64::from(i * 37 % 101) / 16.0 - 1.0)
        .collect();
    let others: Vec<_> = (0..300)
        .map(|i| f64::from(i * 53 % 127) / 16.0 - 6.0)
        .collect();
    let curve = DetCurve::new(&targets, &others).unwrap();
    let costly = DetectionCost {
        target_prior: 0.3,
        miss: 10.0,
        false_accept: 2.0,
    };
    // From roc_curve, and from log_loss with the two kinds weighted equally.
    assert_eq!(curve.points().len(), 160);
    for (got, expected) in [
        (curve.equal_error_rate(), 0.204_761_904_762),
        (
            curve.min_detection_cost(DetectionCost::default()).unwrap(),
            0.466_666_666_667,
        ),
        (curve.min_detection_cost(costly).unwrap(), 0.366_666_666_667),
        (cllr(&targets, &others).unwrap(), 0.512_455_258_238),
    ] {
        assert_abs_diff_eq!(got, expected, epsilon = 1e-11);
    }
}

#[test]
fn plot_points_are_few_evenly_spread_and_reach_both_tails() {
    let normal = |shift: f64| (1..5000).map(move |i| shift + probit(f64::from(i) / 5000.0));
    let (targets, others): (Vec<_>, Vec<_>) = normal(2.0).zip(normal(0.0)).unzip();
    let curve = DetCurve::new(&targets, &others).unwrap();
    let points = curve.plot_points(20);
    assert_eq!(points.len(), 20);
    assert_eq!([points[0].miss, points[19].false_accept], [1.0 / 4999.0; 2]);
    for pair in points.windows(2) {
        let step = probit(pair[1].miss) - probit(pair[0].miss);
        assert!((0.1..0.45).contains(&step), "{step}");
    }
    assert!(curve.plot_points(0).is_empty());
    assert!(
        DetCurve::new(&[1.0], &[0.0])
            .unwrap()
            .plot_points(9)
            .is_empty()
    );
}

#[test]
fn bad_trials_and_costs_are_refused() {
    assert_eq!(cllr(&[], &[1.0]), Err(Error::Empty("target trials")));
    assert_eq!(DetCurve::new(&[1.0], &[f32::NAN]), Err(Error::NotFinite));
    let curve = DetCurve::new(&[1.0], &[0.0]).unwrap();
    for (target_prior, miss) in [(0.0, 1.0), (1.0, 1.0), (0.5, 0.0), (0.5, f64::NAN)] {
        let cost = DetectionCost {
            target_prior,
            miss,
            false_accept: 1.0,
        };
        assert!(curve.min_detection_cost(cost).is_err());
    }
}

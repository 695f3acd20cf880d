//! Calibration, on normal scores whose true likelihood ratios are known.

use approx::assert_abs_diff_eq;
use sonoid_scoring::{
    calibration::{Calibration, Conditions, Trial},
    metrics::probit,
};

fn at(snr_db: f32) -> Conditions {
    Conditions {
        speech_seconds: 3.0,
        enrolled_seconds: 30.0,
        snr_db,
        bandwidth: 1.0,
    }
}

/// Scores at the even quantiles of a normal distribution.
fn normal(count: usize, (mean, deviation): (f64, f64), snr_db: f32, is_target: bool) -> Vec<Trial> {
    let trial = |index: usize| Trial {
        score: (mean + deviation * probit((index as f64 + 0.5) / count as f64)) as f32,
        conditions: at(snr_db),
        is_target,
    };
    (0..count).map(trial).collect()
}

/// The SNR, the non-targets' mean, the targets' mean and the deviation of both.
const CONDITIONS: [(f32, f64, f64, f64); 2] = [(30.0, 10.0, 18.0, 2.0), (0.0, 12.0, 18.0, 3.0)];

fn trials() -> Vec<Trial> {
    let class = |(snr_db, others, own, deviation)| {
        let targets = normal(2000, (own, deviation), snr_db, true);
        [targets, normal(20_000, (others, deviation), snr_db, false)].concat()
    };
    CONDITIONS.into_iter().flat_map(class).collect()
}

fn false_accepts(calibration: &Calibration, trials: &[Trial], snr_db: f32, rate: f64) -> f64 {
    let others = trials
        .iter()
        .filter(|trial| !trial.is_target && trial.conditions.snr_db == snr_db);
    let threshold = calibration.threshold(rate, 1);
    let accepted = |trial: &&Trial| {
        calibration.log_likelihood_ratio(trial.score, &trial.conditions) >= threshold
    };
    others.clone().filter(accepted).count() as f64 / others.count() as f64
}

#[test]
fn the_fit_finds_the_true_ratio_in_each_condition() {
    let calibration = Calibration::fit(&trials()).unwrap();
    for (snr_db, others, own, deviation) in CONDITIONS {
        for score in [14.0, 16.0, 18.0] {
            let truth = (own - others) / deviation.powi(2) * (score - (own + others) / 2.0);
            let found = calibration.log_likelihood_ratio(score as f32, &at(snr_db));
            assert_abs_diff_eq!(f64::from(found), truth, epsilon = 0.15);
        }
    }
}

#[test]
fn one_threshold_holds_the_rate_in_easy_and_hard_conditions() {
    let trials = trials();
    let calibration = Calibration::fit(&trials).unwrap();
    // Q⁻¹(0.01)²/2 and Q⁻¹(0.0002)²/2, from a table of the normal distribution.
    assert_abs_diff_eq!(calibration.threshold(0.01, 1), 2.706, epsilon = 0.1);
    assert_abs_diff_eq!(calibration.threshold(0.01, 50), 6.266, epsilon = 0.1);
    assert_eq!(calibration.threshold(0.0, 1), f32::INFINITY);
    assert!(false_accepts(&calibration, &trials, 30.0, 0.01) < 0.005);
    assert!((0.007..=0.01).contains(&false_accepts(&calibration, &trials, 0.0, 0.01)));
}

#[test]
fn a_heavy_tail_raises_the_threshold_until_the_rate_holds() {
    let trials = [trials(), normal(600, (24.0, 3.0), 0.0, false)].concat();
    let calibration = Calibration::fit(&trials).unwrap();
    assert!(false_accepts(&calibration, &trials, 0.0, 0.01) <= 0.0101);
}

#[test]
fn a_few_separable_trials_give_no_certainty() {
    let trials = [
        normal(5, (9.0, 0.1), 0.0, true),
        normal(20, (0.0, 1.0), 0.0, false),
    ]
    .concat();
    let ratio = Calibration::fit(&trials)
        .unwrap()
        .log_likelihood_ratio(9.0, &at(0.0));
    assert!((3.0..20.0).contains(&ratio), "{ratio}");
}

#[test]
fn trials_that_teach_nothing_are_refused() {
    let (high, low) = (
        normal(9, (5.0, 1.0), 0.0, false),
        normal(9, (0.0, 1.0), 0.0, true),
    );
    let not_a_number = normal(9, (f64::NAN, 1.0), 0.0, true);
    for trials in [
        vec![],
        high.clone(),
        low.clone(),
        [&high[..], &low].concat(),
        [high, not_a_number].concat(),
    ] {
        assert!(Calibration::fit(&trials).is_err());
    }
}

#[test]
fn the_allowance_follows_the_other_speakers_scores() {
    // A slope of e⁰ = 1, and non-targets at 10 ± 2.
    let zeros = [0.0; 7];
    let calibration: Calibration = serde_json::from_value(serde_json::json!({
        "log_slope": zeros, "even_score": zeros, "margin": 0.0,
        "non_target_mean": 10.0, "non_target_deviation": 2.0,
    }))
    .unwrap();
    let allowance = |others: &[f32]| calibration.allowance(&at(0.0), others.iter().copied());
    assert_abs_diff_eq!(allowance(&[]), 2.6 * (2.0 - 0.5), epsilon = 1e-5);
    let narrow = Conditions {
        bandwidth: 0.25,
        ..at(0.0)
    };
    assert_abs_diff_eq!(
        calibration.allowance(&narrow, []),
        2.6 * (1.0 - 0.5),
        epsilon = 1e-5
    );
    assert_eq!(allowance(&[10.0; 50]), 0.0);
    assert_abs_diff_eq!(allowance(&[14.0; 5000]), 2.6 * (4.0 - 0.5), epsilon = 0.01);
    assert_eq!(allowance(&[1000.0]), allowance(&[17.0]));
}

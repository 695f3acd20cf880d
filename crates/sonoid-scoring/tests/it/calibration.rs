//! Calibration, on normal scores whose true likelihood ratios are known.

use approx::assert_abs_diff_eq;
use sonoid_scoring::{
    calibration::{Calibration, Conditions, Search, Searches, Trial},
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

/// Searches among `size` in a setting that lifts every score by `lift`. A stranger's scores have
/// the mean 10 + `lift` and the deviation 2, and the true speaker's are 12 higher.
fn searches(size: usize, lift: f64, seed: u64) -> Searches {
    let mut state = seed;
    let mut score = |mean: f64| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        let uniform = ((state >> 40) as f64 + 0.5) / f64::from(1 << 24);
        (mean + lift + 2.0 * probit(uniform)) as f32
    };
    let mut search = |first_mean| {
        let mut others: Vec<_> = (1..size).map(|_| score(10.0)).collect();
        others.push(score(first_mean));
        others.sort_by(f32::total_cmp);
        Search {
            score: others.pop().unwrap(),
            conditions: at(30.0),
            self_score: Some(22.0 + lift as f32),
            enrolled_snr_db: None,
            narrowing: 0.0,
            others,
        }
    };
    Searches {
        targets: (0..2000).map(|_| search(22.0)).collect(),
        strangers: (0..2000).map(|_| search(10.0)).collect(),
        weight: 200.0,
        is_held: true,
    }
}

fn share_named(calibration: &Calibration, searches: &[Search], allows: bool) -> f64 {
    let is_named = |search: &&Search| {
        let threshold = calibration.threshold(0.01, 1 + search.others.len());
        let allowance = if allows {
            calibration.allowance(search)
        } else {
            0.0
        };
        calibration.log_likelihood_ratio(search.score, &search.conditions) >= threshold + allowance
    };
    searches.iter().filter(is_named).count() as f64 / searches.len() as f64
}

#[test]
fn a_fitted_allowance_holds_the_rate_in_a_setting_that_it_has_not_seen() {
    let mut calibration = Calibration::fit(&trials()).unwrap();
    let fitted = [(1, 0.0), (1, 6.0), (5, 0.0), (5, 6.0), (20, 0.0), (20, 6.0)];
    let fitted = fitted.map(|(size, lift)| searches(size, lift, size as u64));
    calibration.fit_allowance(&fitted).unwrap();
    for size in [1, 5, 20] {
        let Searches {
            targets, strangers, ..
        } = searches(size, 4.0, 99);
        assert!(share_named(&calibration, &strangers, false) > 0.1);
        assert!(share_named(&calibration, &strangers, true) <= 0.01);
        let named = share_named(&calibration, &targets, true);
        assert!(named >= 0.85, "{named} of {size}");
    }
}

#[test]
fn an_adapted_threshold_falls_by_its_share_but_rises_all_that_is_needed() {
    let (trials, usual) = (trials(), searches(1, 8.0, 1));
    let mut calibration = Calibration::fit(&trials).unwrap();
    calibration.fit_allowance([&usual]).unwrap();
    let adapt = |searches: &Searches, share| calibration.adapt(&trials, [searches], share);
    let moved = |by: f32| {
        let mut searches = searches(1, 8.0, 2);
        searches.strangers.iter_mut().for_each(|it| it.score += by);
        searches
    };

    let (far, near) = (moved(-20.0), moved(4.0));
    let named =
        |calibration, searches: &Searches| share_named(calibration, &searches.strangers, true);
    let (unmoved, lowered) = (adapt(&far, 0.0).unwrap(), adapt(&far, 1.0).unwrap());
    assert_eq!(unmoved, calibration);
    assert!(named(&lowered, &near) > named(&calibration, &near));

    let raised = adapt(&near, 0.0).unwrap();
    let (before, after) = (named(&calibration, &near), named(&raised, &near));
    assert!(before > 0.03 && after <= 0.011, "{before} to {after}");
    assert!(adapt(&near, 1.1).is_err());
}

#[test]
fn searches_that_teach_nothing_are_refused() {
    let mut calibration = Calibration::fit(&trials()).unwrap();
    let before = calibration.clone();
    let faults: [fn(&mut Searches); 4] = [
        |searches| searches.targets.clear(),
        |searches| searches.strangers.clear(),
        |searches| searches.strangers[0].score = f32::NAN,
        |searches| searches.weight = 0.0,
    ];
    for fault in faults {
        let mut searches = searches(2, 0.0, 1);
        fault(&mut searches);
        assert!(calibration.fit_allowance([&searches]).is_err());
    }
    assert_eq!(calibration, before);
}

#[test]
fn the_plain_allowance_follows_the_others_and_the_self_score() {
    // Scores are their own likelihood ratios, and in deviations.
    let stored = serde_json::json!({
        "log_slope": vec![0.0; 7], "even_score": vec![0.0; 7], "allowance": [0.0],
        "non_target_mean": 0.0, "non_target_deviation": 1.0,
    });
    let calibration: Calibration = serde_json::from_value(stored).unwrap();
    let calibration = calibration.with_plain_allowance();
    let bar = |self_score, others: &[f32]| {
        let search = Search {
            score: 0.0,
            conditions: Conditions {
                speech_seconds: 3.0,
                enrolled_seconds: 30.0,
                snr_db: 30.0,
                bandwidth: 1.0,
            },
            self_score,
            enrolled_snr_db: None,
            narrowing: 0.0,
            others: others.to_vec(),
        };
        calibration.allowance(&search) + calibration.threshold(0.01, 1 + others.len())
    };
    // The normal tail has 1% above 2.3263, and a seventh of that above 2.9827.
    let [alone, among_seven] = [2.3263f32, 2.9827].map(|it| 0.15 * it * it - 0.7);
    for (found, expected) in [
        (bar(Some(7.0), &[]), alone + 0.8 * 2.75 + 0.4 * 7.0),
        (bar(None, &[]), alone + 0.8 * 2.75 + 0.4 * 6.0),
        (
            bar(Some(7.0), &[1.0; 6]),
            among_seven + 0.8 * (0.8 + 0.2 * 2.75) + 0.4 * 7.0,
        ),
        (bar(Some(7.0), &[-6.0; 6]), 2.6),
    ] {
        assert!((found - expected).abs() < 1e-3, "{found}, {expected}");
    }
}

//! MAP adaptation against hand-worked cases.

use approx::assert_relative_eq;
use ndarray::{Array2, array};
use sonoid_adapt::{Error, Map};
use sonoid_gmm::{Gmm, Order, Statistics};

fn everything(relevance: f64) -> Map {
    Map {
        relevance,
        weights: true,
        means: true,
        variances: true,
    }
}

fn prior() -> Gmm {
    Gmm::new(
        array![0.5, 0.5],
        array![[0.0], [10.0]],
        array![[1.0], [4.0]],
    )
    .unwrap()
}

/// The components get the frames 1, 2, 3 and 12.
fn statistics() -> Statistics {
    Statistics::new(
        array![3.0, 1.0],
        array![[6.0], [12.0]],
        Some(array![[14.0], [144.0]]),
    )
    .unwrap()
}

/// Equations 5 to 7 of Zheng, Zhang and Xu with r = 1, so α is ¾ and ½.
#[test]
fn each_parameter_moves_as_worked_by_hand_or_not_at_all() {
    for switches in 0..8 {
        let [weights, means, variances] = [1, 2, 4].map(|bit| switches & bit != 0);
        let map = Map {
            relevance: 1.0,
            weights,
            means,
            variances,
        };
        let gmm = map.adapt(&prior(), &statistics()).unwrap();
        // ¾·¾ + ¼·½ = 11/16 and ½·¼ + ½·½ = 6/16.
        let expected_weights = if weights {
            [11.0 / 17.0, 6.0 / 17.0]
        } else {
            [0.5, 0.5]
        };
        let expected_means = if means { [1.5, 11.0] } else { [0.0, 10.0] };
        let expected_variances = match (variances, means) {
            // 14/4 + ¼·1 - 1.5² and ½·144 + ½·104 - 11².
            (true, true) => [1.5, 3.0],
            // About the old means: 14/4 + ¼·1 and ½·2² + ½·4.
            (true, false) => [3.75, 4.0],
            (false, _) => [1.0, 4.0],
        };
        for k in 0..2 {
            assert_relative_eq!(gmm.weights()[k], expected_weights[k]);
            assert_relative_eq!(gmm.means()[[k, 0]], expected_means[k]);
            assert_relative_eq!(gmm.variances()[[k, 0]], expected_variances[k]);
        }
    }
}

#[test]
fn a_huge_relevance_factor_keeps_the_prior() {
    for (mean, relevance) in [(3.0, 1e12), (3.0, f64::MAX), (10_000.0, 1e12)] {
        let prior = Gmm::new(array![1.0], array![[mean]], array![[1.0]]).unwrap();
        let frames = array![[5.0], [-1.0], [9.0]] + mean;
        let statistics = prior.statistics(frames.view(), Order::Second).unwrap();
        assert_eq!(
            everything(relevance).adapt(&prior, &statistics).unwrap(),
            prior
        );
    }
}

#[test]
fn no_frames_keep_the_prior() {
    let none = prior()
        .statistics(Array2::zeros((0, 1)).view(), Order::Second)
        .unwrap();
    assert_eq!(everything(1e-320).adapt(&prior(), &none).unwrap(), prior());
}

#[test]
fn equal_frames_leave_a_thousandth_of_the_variance() {
    let frames = Array2::from_elem((100, 1), 12.0);
    let statistics = prior().statistics(frames.view(), Order::Second).unwrap();
    let gmm = everything(1e-9).adapt(&prior(), &statistics).unwrap();
    assert_relative_eq!(gmm.means()[[1, 0]], 12.0);
    assert_relative_eq!(gmm.variances()[[1, 0]], 0.004);
}

#[test]
fn bad_settings_and_statistics_are_refused() {
    for relevance in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        let result = everything(relevance).adapt(&prior(), &statistics());
        assert!(matches!(
            result,
            Err(Error::OutOfRange {
                name: "relevance",
                ..
            })
        ));
    }
    let small = Statistics::new(array![1.0], array![[1.0]], None).unwrap();
    let result = Map::default().adapt(&prior(), &small);
    assert!(matches!(
        result,
        Err(Error::Shape {
            found: (1, 1),
            expected: (2, 1)
        })
    ));

    let first = prior()
        .statistics(array![[1.0]].view(), Map::default().order())
        .unwrap();
    let result = everything(1.0).adapt(&prior(), &first);
    assert!(matches!(
        result,
        Err(Error::Gmm(sonoid_gmm::Error::NoSecondOrder))
    ));
}

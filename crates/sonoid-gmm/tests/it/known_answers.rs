//! Numbers from outside this crate.

use ndarray::{Array1, Array2, array};
use sonoid_gmm::{Floors, Gmm, Order, em};

use crate::support::assert_close;

/// Equations 1 to 4 and 8 to 10 of Zheng, Zhang and Xu.
#[test]
fn hand_worked_densities_posteriors_and_sums() {
    let gmm = Gmm::new(
        array![0.25, 0.75],
        array![[0.0, 0.0], [2.0, 0.0]],
        array![[1.0, 1.0], [1.0, 4.0]],
    )
    .unwrap();
    let frames = array![[1.0, 0.0], [0.0, 2.0]];
    // In units of 1/2π, the weighted densities are ¼e^-½ and ⅜e^-½, then ¼e^-2 and ⅜e^-2½.
    let logs = gmm.log_densities(frames.view()).unwrap();
    assert_close(&logs, &array![-2.807_881, -4.577_175], 2e-6);
    let posteriors = gmm.posteriors(frames.view()).unwrap();
    assert_close(
        &posteriors,
        &array![[0.4, 0.6], [0.523_616, 0.476_384]],
        5e-6,
    );

    let sums = gmm.statistics(frames.view(), Order::Second).unwrap();
    assert_close(&sums.counts(), &array![0.923_616, 1.076_384], 5e-6);
    assert_close(
        &sums.first(),
        &array![[0.4, 1.047_232], [0.6, 0.952_768]],
        1e-5,
    );
    assert_close(
        &sums.second().unwrap(),
        &array![[0.4, 2.094_464], [0.6, 1.905_536]],
        1e-5,
    );

    let next = em::maximization(&gmm, &sums, &Floors::default()).unwrap();
    assert_close(&next.weights(), &array![0.461_808, 0.538_192], 5e-6);
    assert_close(
        &next.means(),
        &array![[0.433_080, 1.133_839], [0.557_422, 0.885_156]],
        1e-5,
    );
}

#[test]
fn scikit_learn_scores_and_em_step() {
    let stored: serde_json::Value =
        serde_json::from_str(include_str!("../vectors/sklearn_step.json")).unwrap();
    let vector = |name: &str| -> Array1<f32> {
        serde_json::from_value::<Vec<f32>>(stored[name].clone())
            .unwrap()
            .into()
    };
    let matrix = |name, columns| -> Array2<f32> {
        let values = vector(name);
        values
            .to_shape((values.len() / columns, columns))
            .unwrap()
            .to_owned()
    };
    let frames = matrix("frames", 3);
    let start = Gmm::new(
        vector("weights"),
        matrix("means", 3),
        matrix("variances", 3),
    )
    .unwrap();
    assert_close(
        &start.log_densities(frames.view()).unwrap(),
        &vector("log_densities"),
        2e-6,
    );
    assert_close(
        &start.posteriors(frames.view()).unwrap(),
        &matrix("posteriors", 5),
        5e-6,
    );

    let pass = em::expectation(&start, &frames).unwrap();
    let next = em::maximization(&start, &pass.statistics, &Floors::default()).unwrap();
    assert_close(&next.weights(), &vector("next_weights"), 1e-5);
    assert_close(&next.means(), &matrix("next_means", 3), 1e-4);
    assert_close(&next.variances(), &matrix("next_variances", 3), 2e-4);
    assert_close(
        &next.log_densities(frames.view()).unwrap(),
        &vector("next_log_densities"),
        1e-4,
    );
}

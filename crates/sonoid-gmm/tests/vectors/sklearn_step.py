"""Writes sklearn_step.json: scores and one EM step of scikit-learn's diagonal mixture."""

import json
import warnings
from pathlib import Path

import numpy as np
import sklearn
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture


def main() -> None:
    rng = np.random.default_rng(0)
    weights = np.array([0.125, 0.25, 0.0625, 0.375, 0.1875])
    means = rng.normal(0, 1.5, (5, 3)).round(2)
    variances = rng.uniform(0.5, 2, (5, 3)).round(2)
    frames = rng.normal(means[rng.choice(5, 60)], 1.2).round(2)

    start = GaussianMixture(5, covariance_type="diag")
    start.weights_, start.means_, start.precisions_cholesky_ = weights, means, variances**-0.5
    step = GaussianMixture(
        5,
        covariance_type="diag",
        reg_covar=0,
        max_iter=1,
        weights_init=weights,
        means_init=means,
        precisions_init=1 / variances,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        step.fit(frames)

    arrays = {
        "frames": frames,
        "weights": weights,
        "means": means,
        "variances": variances,
        "log_densities": start.score_samples(frames),
        "posteriors": start.predict_proba(frames),
        "next_weights": step.weights_,
        "next_means": step.means_,
        "next_variances": step.covariances_,
        "next_log_densities": step.score_samples(frames),
    }
    lines = [f'"scikit-learn": "{sklearn.__version__}"']
    lines += [f'"{name}": {json.dumps(a.round(7).ravel().tolist())}' for name, a in arrays.items()]
    Path(__file__).with_suffix(".json").write_text("{\n  " + ",\n  ".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()

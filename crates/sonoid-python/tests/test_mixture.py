"""`GaussianMixture`, against scikit-learn's."""

# mypy: allow-untyped-decorators

import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import sklearn.mixture
import sonoid
from numpy.testing import assert_allclose
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks
from sonoid import GaussianMixture

pytestmark = pytest.mark.filterwarnings("ignore:.*did not converge")

RNG = np.random.default_rng(0)
CENTRES = 3 * RNG.normal(size=(4, 5))
X = CENTRES[RNG.integers(4, size=3000)] + RNG.normal(size=(3000, 5)) * [1, 2, 3, 0.5, 1]
START: dict[str, Any] = {
    "weights_init": np.full(4, 0.25),
    "means_init": X[:4],
    "precisions_init": np.ones((4, 5)),
}


@parametrize_with_checks([GaussianMixture(), GaussianMixture(2, n_init=2)])
def test_estimator_checks(estimator: GaussianMixture, check: Callable[[Any], None]) -> None:
    check(estimator)


def test_from_one_start_it_is_scikit_learns() -> None:
    ours = GaussianMixture(4, tol=0, max_iter=7, **START)
    theirs = sklearn.mixture.GaussianMixture(**ours.get_params()).fit(X)
    with pytest.warns(sonoid.ConvergenceWarning):
        ours.fit(X)
    for name in [
        "weights_",
        "means_",
        "covariances_",
        "precisions_",
        "precisions_cholesky_",
        "n_iter_",
    ]:
        assert_allclose(getattr(ours, name), getattr(theirs, name), 1e-3, 1e-4, err_msg=name)
    for name in ["score_samples", "predict_proba", "predict", "score", "aic", "bic"]:
        assert_allclose(getattr(ours, name)(X), getattr(theirs, name)(X), 1e-4, 1e-3, err_msg=name)
    assert ours.lower_bound_ == pytest.approx(theirs.score(X))


def test_a_search_finds_the_clusters() -> None:
    search = GridSearchCV(GaussianMixture(n_init=3, random_state=0), {"n_components": [1, 2, 4]})
    best = search.fit(X).best_estimator_
    distances = np.linalg.norm(best.means_[:, None] - CENTRES, axis=2)
    assert best.converged_ and distances.min(axis=0).max() < 0.4
    samples, labels = best.sample(40_000)
    assert_allclose(np.bincount(labels) / len(labels), best.weights_, atol=0.01)
    assert_allclose(samples.var(axis=0), X.var(axis=0), rtol=0.05)


def test_a_warm_start_goes_on() -> None:
    twice = GaussianMixture(4, tol=0, max_iter=2, warm_start=True, **START).fit(X).fit(X)
    assert_allclose(twice.means_, GaussianMixture(4, tol=0, max_iter=4, **START).fit(X).means_)


def test_statistics_add_and_adapt_by_the_formula() -> None:
    prior, own = GaussianMixture(4, **START).fit(X), X[:50] + 1
    statistics = pickle.loads(pickle.dumps(prior.statistics(own[:20]) + prior.statistics(own[20:])))
    assert statistics.log_likelihood == pytest.approx(50 * prior.score(own))

    posteriors = prior.predict_proba(own)
    counts = posteriors.sum(axis=0)[:, None]
    means = (posteriors.T @ own + 8 * prior.means_) / (counts + 8)
    squares = (posteriors.T @ own**2 + 8 * (prior.covariances_ + prior.means_**2)) / (counts + 8)
    adapted = prior.adapt(statistics, relevance=8, params="mc")
    assert_allclose(adapted.means_, means, atol=1e-4)
    assert_allclose(adapted.covariances_, squares - means**2, atol=1e-3)
    assert_allclose(adapted.weights_, prior.weights_)
    assert_allclose(prior.adapt(own, relevance=8).means_, means, atol=1e-4)
    assert_allclose(prior.adapt(own).covariances_, prior.covariances_)


def test_layout_and_blocks_change_nothing() -> None:
    mixture, many = GaussianMixture(4, **START).fit(X), np.tile(X, (50, 1))
    scores = mixture.score_samples(X)
    assert np.array_equal(mixture.score_samples(many)[-len(X) :], scores)
    assert np.array_equal(mixture.score_samples(np.asfortranarray(X, "f")[::-2]), scores[::-2])
    assert_allclose(GaussianMixture(4, **START).fit(many).means_, mixture.means_, atol=1e-3)


def test_arrays_need_not_be_aligned() -> None:
    def sent(value: Any) -> Any:
        """As Dask sends it: its arrays are views of the message, wherever they lie."""
        buffers: list[pickle.PickleBuffer] = []
        data = pickle.dumps(value, 5, buffer_callback=buffers.append)
        return pickle.loads(data, buffers=[memoryview(b"0" + it.raw())[1:] for it in buffers])

    mixture = GaussianMixture(4, **START).fit(X)
    statistics = sent(sent(mixture).statistics(sent(X.astype(np.float32))))
    assert not statistics.first.flags.aligned
    assert np.array_equal(sent(mixture).adapt(statistics).means_, mixture.adapt(X).means_)


@pytest.mark.parametrize(
    "setting",
    [
        {"covariance_type": "full"},
        {"n_components": 0},
        {"n_components": 2.5},
        {"max_iter": -1},
        {"tol": np.nan},
        {"means_init": np.zeros((2, 5))},
        {"weights_init": [0.5]},
    ],
)
def test_a_bad_setting_is_refused(setting: dict[str, Any]) -> None:
    with pytest.raises(sonoid.InputError):
        GaussianMixture(**setting).fit(X)


def test_numpy_is_all_that_it_needs() -> None:
    program = """
import sys
sys.modules.update(sklearn=None, scipy=None, dask=None)
import sonoid
print(sonoid.GaussianMixture().fit([[1], [3]]).means_)
"""
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b"[[2.]]"

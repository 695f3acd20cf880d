"""A fast diagonal Gaussian mixture, with scikit-learn's interface."""

import copy
import operator
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from numbers import Integral, Real
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _input, _native
from ._estimator import DensityEstimator
from ._input import Floats
from .errors import ConvergenceWarning, InputError

# Weights, means and variances.
Model: TypeAlias = tuple[Floats, Floats, Floats]

# Ctrl-C is heard between blocks of so many frames.
BLOCK_FRAMES = 1 << 17
# The most frames that k-means sees.
SAMPLE_FRAMES = 100_000


@dataclass(frozen=True, eq=False)
class Statistics:
    """Baum-Welch statistics: each component's Σp, Σp·x and Σp·x², where p is its posterior.

    Those of separate frames under one mixture add, with `+`. `log_likelihood` is a sum too.
    """

    counts: NDArray[np.float64]
    first: NDArray[np.float64]
    second: NDArray[np.float64]
    frames: int
    log_likelihood: float

    def __add__(self, other: "Statistics") -> "Statistics":
        if self.first.shape != other.first.shape:
            raise InputError(f"statistics of {self.first.shape} and {other.first.shape} do not add")
        return Statistics(**{name: own + vars(other)[name] for name, own in vars(self).items()})


class GaussianMixture(DensityEstimator):
    """A Gaussian mixture with diagonal covariances, fitted by k-means and EM in `float32`.

    Its arguments, methods and fitted attributes are those of scikit-learn's class of this name.
    `init_params` and `verbose` are missing, and `reg_covar` is a floor under the variances.
    """

    weights_: Floats
    means_: Floats
    covariances_: Floats
    converged_: bool
    n_iter_: int
    lower_bound_: float

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "diag",
        tol: float = 1e-3,
        reg_covar: float = 1e-6,
        max_iter: int = 100,
        n_init: int = 1,
        weights_init: ArrayLike | None = None,
        means_init: ArrayLike | None = None,
        precisions_init: ArrayLike | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        warm_start: bool = False,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.tol = tol
        self.reg_covar = reg_covar
        self.max_iter = max_iter
        self.n_init = n_init
        self.weights_init = weights_init
        self.means_init = means_init
        self.precisions_init = precisions_init
        self.random_state = random_state
        self.warm_start = warm_start

    @property
    def precisions_(self) -> Floats:
        """The reciprocals of the variances."""
        return np.reciprocal(self.covariances_)

    @property
    def precisions_cholesky_(self) -> Floats:
        """The reciprocals of the standard deviations."""
        return np.sqrt(self.precisions_)

    @property
    def n_features_in_(self) -> int:
        """The number of values in a sample."""
        return int(np.shape(self.means_)[1])

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Fits it to samples by features."""
        frames = _input.frames(X)
        return self._fit(frames, partial(gather, frames=frames))

    def fit_predict(self, X: ArrayLike, y: object = None) -> NDArray[np.int64]:
        """Fits it, and returns each sample's most probable component."""
        return self.fit(X).predict(X)

    def predict(self, X: ArrayLike) -> NDArray[np.int64]:
        """Each sample's most probable component."""
        return self._map(_native.labels, X)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each component's probability, as samples by components."""
        return self._map(_native.posteriors, X)

    def score_samples(self, X: ArrayLike) -> Floats:
        """Each sample's natural log density."""
        return self._map(_native.log_densities, X)

    def score(self, X: ArrayLike, y: object = None) -> float:
        """The mean natural log density."""
        return float(self.score_samples(X).mean(dtype=np.float64))

    def aic(self, X: ArrayLike) -> float:
        """Akaike's information criterion; lower is better."""
        return self._criterion(X, 2)

    def bic(self, X: ArrayLike) -> float:
        """The Bayesian information criterion; lower is better."""
        return self._criterion(X, np.log(np.shape(X)[0]))

    def sample(self, n_samples: int = 1) -> tuple[Floats, NDArray[np.int64]]:
        """Random samples, and the component that each came from."""
        (weights, means, variances), rng = self._model(), self._rng()
        labels = np.sort(rng.choice(len(weights), n_samples, p=weights / weights.sum()))
        noise = rng.standard_normal((n_samples, means.shape[1]), dtype=np.float32)
        samples = means[labels] + np.sqrt(variances[labels]) * noise
        return samples.astype(np.float32), labels

    def statistics(self, X: ArrayLike) -> Statistics:
        """The samples' Baum-Welch statistics under this mixture."""
        return gather(self._model(), self._frames(X))

    def adapt(
        self, X: ArrayLike | Statistics, *, relevance: float = 16.0, params: str = "m"
    ) -> Self:
        """A copy that is moved towards samples or their `statistics`, by MAP adaptation.

        `relevance` is how many samples a component needs to move halfway. `params` chooses among
        weights, means and covariances, by the letters w, m and c.
        """
        if set(params) - set("wmc"):
            raise InputError(f"params is {params!r}, but may hold only w, m and c")
        statistics = X if isinstance(X, Statistics) else self.statistics(X)
        parts = ("w" in params, "m" in params, "c" in params)
        adapted = copy.copy(self)
        model = _native.adapt(self._model(), statistics, relevance, parts)
        adapted.weights_, adapted.means_, adapted.covariances_ = model
        return adapted

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "means_")

    def _fit(self, frames: Any, gather: Callable[[Model], Statistics]) -> Self:
        """`frames` may be on other machines: only a sample of them is fetched."""
        self._check(len(frames))
        if self.warm_start and self.__sklearn_is_fitted__():
            starts = iter([self._model()])
        else:
            starts = (self._start(frames, rng) for rng in [self._rng()] * self.n_init)
        fits = (
            _native.refine(it, gather, self.reg_covar, self.max_iter, self.tol) for it in starts
        )
        model, self.n_iter_, self.converged_, self.lower_bound_ = max(fits, key=lambda it: it[3])
        self.weights_, self.means_, self.covariances_ = model
        if self.max_iter and not self.converged_:
            message = f"EM did not converge in {self.max_iter} iterations; raise max_iter or tol"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self

    def _check(self, samples: int) -> None:
        if self.covariance_type != "diag":
            raise InputError(f"covariance_type is {self.covariance_type!r}, but must be 'diag'")
        counts = [("n_components", Integral, 1), ("n_init", Integral, 1), ("max_iter", Integral, 0)]
        for name, kind, least in [*counts, ("tol", Real, 0), ("reg_covar", Real, 0)]:
            value: Any = getattr(self, name)
            if not isinstance(value, kind) or not least <= float(value) < 2**63:
                wanted = "a whole number" if kind is Integral else "a number"
                raise InputError(f"{name} is {value!r}, but must be {wanted} from {least} up")
        if samples < (needed := max(2, self.n_components)):
            raise InputError(f"X has {samples} sample(s), but at least {needed} are needed")

    def _start(self, frames: Any, rng: np.random.Generator) -> Model:
        variances = None if self.precisions_init is None else 1 / np.asarray(self.precisions_init)
        parts: list[Any] = [self.weights_init, self.means_init, variances]
        if any(part is None for part in parts):
            if len(frames) > (size := max(SAMPLE_FRAMES, self.n_components)):
                frames = frames[np.sort(rng.choice(len(frames), size, replace=False))]
            seed = int(rng.integers(2**63))
            found = _native.start(_input.frames(frames), self.n_components, self.reg_covar, seed)
            parts = [own if given is None else given for own, given in zip(found, parts)]
        if len(parts[0]) != self.n_components:
            raise InputError(
                f"there are {len(parts[0])} weights for {self.n_components} components"
            )
        return as_model(*parts)

    def _rng(self) -> np.random.Generator:
        state = self.random_state
        if state is None or isinstance(state, np.random.RandomState):
            return np.random.default_rng((state or np.random).randint(2**31 - 1))
        return np.random.default_rng(state)

    def _model(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise self._not_fitted()
        return as_model(self.weights_, self.means_, self.covariances_)

    def _frames(self, X: ArrayLike) -> Floats:
        frames = _input.frames(X)
        if frames.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {frames.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return frames

    def _map(self, step: Callable[[Model, Floats], NDArray[Any]], X: ArrayLike) -> NDArray[Any]:
        model = self._model()
        return np.concatenate([step(model, block) for block in blocks(self._frames(X))])

    def _criterion(self, X: ArrayLike, penalty: float) -> float:
        deviance = -2 * self.score_samples(X).sum(dtype=np.float64)
        return float(deviance + penalty * (2 * np.size(self.means_) + len(self.weights_) - 1))


def as_model(weights: ArrayLike, means: ArrayLike, variances: ArrayLike) -> Model:
    weights, means, variances = (np.asarray(it, np.float32) for it in (weights, means, variances))
    if (weights.ndim, means.ndim, variances.ndim) != (1, 2, 2):
        raise InputError("weights have one axis, and means and diagonal covariances have two")
    return weights, means, variances


def blocks(frames: Floats) -> Iterator[Floats]:
    return (frames[start : start + BLOCK_FRAMES] for start in range(0, len(frames), BLOCK_FRAMES))


def gather(model: Model, frames: Floats) -> Statistics:
    """The E step."""
    parts = (Statistics(*_native.expectation(model, block)) for block in blocks(frames))
    return reduce(operator.add, parts)

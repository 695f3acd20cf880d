"""scikit-learn, in pieces of 1,000 frames where that is faster."""

import numpy as np
from driver import ITERATIONS, RELEVANCE, Job, movement, pieces, serve
from inputs import BAND_MODELS, COMPONENTS, Floats, Inputs, Model
from sklearn.cluster import kmeans_plusplus
from sklearn.mixture import GaussianMixture


def mixture(model: Model) -> GaussianMixture:
    fitted = GaussianMixture(len(model.weights), covariance_type="diag")
    fitted.weights_, fitted.means_ = model.weights, model.means
    fitted.precisions_cholesky_ = 1 / np.sqrt(model.variances)
    return fitted


def run_em(start: Model, frames: Floats, iterations: int) -> float:
    """Uses the private steps, since `fit` would add a start and a last E step."""
    fitted = mixture(start)
    for _ in range(iterations):
        _, log_posteriors = fitted._e_step(frames)
        fitted._m_step(frames, log_posteriors)
    return movement(start.means, fitted.means_)


def score(inputs: Inputs) -> Job:
    ubm, frames = mixture(inputs.ubm()), inputs.frames()
    return lambda: float(np.mean([ubm.score(piece) for piece in pieces(frames, 1000)]))


def em_step(inputs: Inputs) -> Job:
    ubm, frames = inputs.ubm(), inputs.frames()
    return lambda: run_em(ubm, frames, 1)


def seed(inputs: Inputs) -> Job:
    frames = inputs.frames()
    return lambda: len(kmeans_plusplus(frames, COMPONENTS, random_state=0)[0])


def adapt(inputs: Inputs) -> Job:
    """The library gives the posteriors; it has no MAP adaptation."""
    ubm, frames = mixture(inputs.ubm()), inputs.frames("enrol")

    def job() -> float:
        counts, sums = np.full(COMPONENTS, float(RELEVANCE)), RELEVANCE * ubm.means_
        for piece in pieces(frames, 1000):
            posteriors = ubm.predict_proba(piece).T
            counts += posteriors.sum(axis=1)
            sums += posteriors @ piece
        return movement(ubm.means_, sums / counts[:, None])

    return job


def train_bands(inputs: Inputs) -> Job:
    starts = [Model(*parts) for parts in zip(*inputs.band_models())]
    sets = inputs.band_frames("band_frames", BAND_MODELS)
    return lambda: float(np.mean([run_em(m, x, ITERATIONS) for m, x in zip(starts, sets)]))


if __name__ == "__main__":
    serve({"W2": score, "W3": em_step, "W3-seed": seed, "W4": adapt, "W6-train": train_bands})

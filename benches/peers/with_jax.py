"""Hand-tuned JAX: a log density is a product with [1, x, x²], taken in cache-sized blocks.

Compiling is not timed.
"""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from driver import ITERATIONS, RELEVANCE, Job, serve
from inputs import BAND_COMPONENTS, BAND_MODELS, BANDS, DIMENSIONS, Floats, Model
from jax import Array

Mixture = tuple[Array, Array, Array]
BLOCK = 2000


def powers(x: Array) -> Array:
    return jnp.hstack([jnp.ones((len(x), 1)), x, x**2])


def factors(mixture: Mixture) -> Array:
    """For each component, what multiplies the powers."""
    weights, means, variances = mixture
    spread = jnp.sum(jnp.log(2 * jnp.pi * variances) + means**2 / variances, -1, keepdims=True)
    constant = jnp.log(weights)[..., None] - spread / 2
    return jnp.concatenate([constant, means / variances, -0.5 / variances], axis=-1)


def best_fit(sums: Array) -> Mixture:
    means, squares = jnp.hsplit(sums[:, 1:] / sums[:, :1], 2)
    return sums[:, 0] / jnp.sum(sums[:, 0]), means, jnp.maximum(squares - means**2, 1e-3)


def weighted_powers(ubm: Mixture, frames: Array, order: int) -> Array:
    table, columns = factors(ubm).T, 1 + order * DIMENSIONS

    def add_block(sums: Array, block: Array) -> tuple[Array, None]:
        x = powers(block)
        return sums + x[:, :columns].T @ jax.nn.softmax(x @ table), None

    blocks = frames.reshape(-1, BLOCK, DIMENSIONS)
    return jax.lax.scan(add_block, jnp.zeros((columns, len(ubm[0]))), blocks)[0].T


def score(ubm: Mixture, frames: Array) -> Array:
    table, blocks = factors(ubm).T, frames.reshape(-1, BLOCK, DIMENSIONS)
    return jnp.mean(jax.lax.map(lambda x: jax.nn.logsumexp(powers(x) @ table, axis=1), blocks))


def em_step(ubm: Mixture, frames: Array) -> Array:
    return jnp.mean((best_fit(weighted_powers(ubm, frames, 2))[1] - ubm[1]) ** 2)


def adapt(ubm: Mixture, frames: Array) -> Array:
    counts, sums = jnp.hsplit(weighted_powers(ubm, frames, 1), [1])
    return jnp.mean(((sums - counts * ubm[1]) / (counts + RELEVANCE)) ** 2)


def score_bands(models: Mixture, frames: Array) -> Array:
    def one_band(pair: tuple[Array, Array]) -> Array:
        table, x = pair
        logs = (table @ powers(x).T).reshape(-1, BAND_COMPONENTS, len(x))
        return jnp.mean(jax.nn.logsumexp(logs, axis=1), axis=1)

    tables = factors(models)
    return jnp.mean(jax.lax.map(one_band, (tables.reshape(BANDS, -1, tables.shape[-1]), frames)))


def train_bands(models: Mixture, frames: Array) -> Array:
    def one_model(pair: tuple[Mixture, Array]) -> Array:
        start, x = pair[0], powers(pair[1])
        transposed = x.T

        def iterate(_: int, mixture: Mixture) -> Mixture:
            return best_fit(jax.nn.softmax(factors(mixture) @ transposed, axis=0) @ x)

        return jnp.mean((jax.lax.fori_loop(0, ITERATIONS, iterate, start)[1] - start[1]) ** 2)

    return jnp.mean(jax.lax.map(one_model, (models, frames)))


def jit(function: Callable[[Mixture, Array], Array], model: Model, frames: Floats) -> Job:
    arguments = jax.device_put((tuple(model), frames))
    executable = jax.jit(function).lower(*arguments).compile()
    return lambda: float(executable(*arguments))


if __name__ == "__main__":
    serve(
        {
            "W2": lambda i: jit(score, i.ubm(), i.frames()),
            "W3": lambda i: jit(em_step, i.ubm(), i.frames()),
            "W4": lambda i: jit(adapt, i.ubm(), i.frames("enrol")),
            "W6-score": lambda i: jit(
                score_bands, i.band_models(), i.band_frames("band_utterance", BANDS)
            ),
            "W6-train": lambda i: jit(
                train_bands, i.band_models(), i.band_frames("band_frames", BAND_MODELS)
            ),
        }
    )

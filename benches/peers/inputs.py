"""The workloads' inputs. Run with a folder, this writes synthetic ones there.

NAME.f32 is a row-major float32 array. A model has a row for each component: weight, means,
variances.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

COMPONENTS, DIMENSIONS = 512, 34
BANDS, MODELS_PER_BAND, BAND_COMPONENTS, BAND_DIMENSIONS = 4, 210, 16, 10
BAND_MODELS = BANDS * MODELS_PER_BAND


class Model(NamedTuple):
    """One mixture, or many along a first axis."""

    weights: Floats
    means: Floats
    variances: Floats


class Inputs:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def array(self, name: str, *shape: int) -> Floats:
        """An array whose first axis takes whatever `shape` leaves."""
        return np.fromfile(self.folder / f"{name}.f32", np.float32).reshape(-1, *shape)

    def frames(self, name: str = "frames") -> Floats:
        return self.array(name, DIMENSIONS)

    def band_frames(self, name: str, sets: int) -> Floats:
        return self.array(name).reshape(sets, -1, BAND_DIMENSIONS)

    def ubm(self) -> Model:
        return unpack(self.array("ubm", 1 + 2 * DIMENSIONS))

    def band_models(self) -> Model:
        return unpack(self.array("band_models", BAND_COMPONENTS, 1 + 2 * BAND_DIMENSIONS))


def unpack(rows: Floats) -> Model:
    means, variances = np.split(rows[..., 1:], 2, axis=-1)
    return Model(rows[..., 0].copy(), means.copy(), variances.copy())


def write_synthetic(folder: Path) -> None:
    random = np.random.default_rng(1)

    def save(name: str, values: object) -> None:
        np.asarray(values, np.float32).tofile(folder / f"{name}.f32")

    def new_model(shape: tuple[int, int], spread: float) -> Floats:
        weights = random.dirichlet([10.0] * shape[0])[:, None]
        parts = weights, spread * random.standard_normal(shape), 0.5 + random.random(shape)
        return np.hstack(parts)

    def moved(rows: Floats, spread: float) -> Model:
        model = unpack(rows)
        return model._replace(means=random.normal(model.means, spread).astype(np.float32))

    def sample(model: Model, count: int) -> Floats:
        owners = random.choice(len(model.weights), count, p=model.weights)
        return random.normal(model.means[owners], model.variances[owners] ** 0.5).astype(np.float32)

    folder.mkdir(parents=True, exist_ok=True)
    save("audio", 0.1 * random.standard_normal(600 * 16_000))

    ubm = new_model((COMPONENTS, DIMENSIONS), 0.55)
    speakers = [moved(ubm, 0.2) for _ in range(1000)]
    save("ubm", ubm)
    save("frames", sample(unpack(ubm), 200_000))
    save("speaker_means", [speaker.means for speaker in speakers])
    save("enrol", sample(speakers[0], 10_000))
    save("utterance", sample(speakers[0], 1000))

    small = [new_model((BAND_COMPONENTS, BAND_DIMENSIONS), 0.8) for _ in range(BAND_MODELS)]
    save("band_models", small)
    save("band_utterance", [sample(unpack(rows), 250) for rows in small[::MODELS_PER_BAND]])
    save("band_frames", [sample(moved(rows, 0.5), 4000) for rows in small])


if __name__ == "__main__":
    write_synthetic(Path(sys.argv[1]))

"""Hand-tuned NumPy and SciPy: float32 throughout, with the heavy work in cache-sized BLAS calls."""

import numpy as np
import scipy.fft
import scipy.sparse
from driver import ITERATIONS, Job, movement, pieces, serve
from inputs import COMPONENTS, DIMENSIONS, Floats, Inputs

TOP = 5


def mfcc(inputs: Inputs) -> Job:
    size, hop, filters, cepstra = 512, 128, 56, 48
    frames = np.lib.stride_tricks.sliding_window_view(inputs.array("audio"), size)[::hop]
    window = np.hamming(size).astype(np.float32)
    # A row for the real and one for the imaginary part of each bin, so the product adds them.
    mels = np.log1p(np.linspace(0, 8000, size // 2 + 1).repeat(2) / 700)
    places = mels[:, None] / mels[-1] * (filters + 1) - np.arange(1, filters + 1)
    triangles = np.maximum(1 - np.abs(places), 0).astype(np.float32)
    cosines = np.ascontiguousarray(scipy.fft.dct(np.eye(filters), norm="ortho")[:, :cepstra], "f")

    def transform(piece: Floats) -> int:
        squares = scipy.fft.rfft(piece * window).view(np.float32)
        squares *= squares
        energies = squares @ triangles
        energies += 1e-10
        return len(np.log(energies, out=energies) @ cosines)

    return lambda: sum(map(transform, pieces(frames, 500)))


def lloyd(inputs: Inputs) -> Job:
    frames = inputs.frames()

    def job() -> float:
        x, centres = np.insert(frames, 0, 1, axis=1), frames[:COMPONENTS]
        ones, columns = np.ones(len(x), np.float32), np.arange(len(x) + 1)
        for _ in range(ITERATIONS):
            closeness = np.insert(centres, 0, -np.sum(centres**2, axis=1) / 2, axis=1).T.copy()
            owners = np.hstack([np.argmax(p @ closeness, axis=1) for p in pieces(x, 1024)])
            sums = scipy.sparse.csc_array((ones, owners, columns), (COMPONENTS, len(x))) @ x
            centres = sums[:, 1:] / sums[:, :1].clip(min=1)
        return movement(frames[:COMPONENTS], centres)

    return job


def top_five(inputs: Inputs, count: int) -> Job:
    """Takes one product for each component: the frames that chose it, by all speakers."""
    (weights, means, variances), frames = inputs.ubm(), inputs.frames("utterance")
    curvature = -0.5 / variances
    scale = np.log(weights) - np.log(2 * np.pi * variances).sum(axis=1) / 2

    def linear(means: Floats) -> Floats:
        """What multiplies [x, 1]."""
        constant = scale + np.sum(curvature * means**2, axis=-1)
        return np.concatenate([means / variances, constant[..., None]], axis=-1)

    ubm = np.hstack([linear(means), curvature]).T
    speakers = linear(inputs.array("speaker_means", COMPONENTS, DIMENSIONS)[:count])
    # A last row of ones adds the x² term, which all speakers share.
    tables = np.insert(speakers, DIMENSIONS + 1, 1, axis=2).transpose(1, 2, 0).copy()
    scores = np.empty((len(frames) * TOP, count), np.float32)

    def choose(powers: Floats) -> list[Floats]:
        logs, ranks = powers @ ubm, []
        for _ in range(TOP):
            ranks.append(logs.argmax(axis=1))
            logs[np.arange(len(logs)), ranks[-1]] = -np.inf
        return ranks

    def job() -> float:
        powers = np.column_stack([frames, np.ones(len(frames), np.float32), frames**2])
        chosen = np.hstack([choose(piece) for piece in pieces(powers, 250)]).astype(np.int16)
        order = np.argsort(chosen, axis=None, kind="stable")
        components, rows = chosen.ravel()[order], powers[order % len(frames)]
        shared = np.einsum("pd,pd->p", rows[:, DIMENSIONS + 1 :], curvature[components])
        rows = rows[:, : DIMENSIONS + 2].copy()
        rows[:, -1] = shared
        edges = np.searchsorted(components, np.arange(COMPONENTS + 1)).tolist()
        for table, first, last in zip(tables, edges, edges[1:]):
            np.dot(rows[first:last], table, out=scores[first:last])

        places = np.empty(chosen.shape, np.intp)
        places.ravel()[order] = np.arange(len(order))
        total, step = np.zeros(count, np.float32), 25_000 // count
        for first in range(0, len(frames), step):
            logs = scores[places[:, first : first + step]]
            best = logs.max(axis=0)
            logs -= best
            total += np.sum(np.log(np.exp(logs, out=logs).sum(axis=0)) + best, axis=0)
        return float(total.mean()) / len(frames)

    return job


if __name__ == "__main__":
    serve(
        {
            "W1": mfcc,
            "W3-kmeans": lloyd,
            "W5-50": lambda inputs: top_five(inputs, 50),
            "W5-1000": lambda inputs: top_five(inputs, 1000),
        }
    )

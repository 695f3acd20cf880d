"""Times the Python package against the command and scikit-learn, for docs/python.md.

Usage: python benches/python_package.py COMMAND CORPUS
"""

import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import sklearn.mixture
import sonoid

# Samples, features and components.
SIZES = [(1_000, 8, 4), (10_000, 20, 16), (100_000, 34, 128)]


def race(*jobs: Callable[[], object], rounds: int = 3) -> list[float]:
    """The least seconds of each job, which take turns."""

    def seconds(job: Callable[[], object]) -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return list(np.min([[seconds(job) for job in jobs] for _ in range(rounds)], axis=0))


def identification(command: str, corpus: Path, file: Path) -> None:
    subprocess.run([command, "enroll", file, corpus / "enroll"], capture_output=True, check=True)
    gallery, clips = sonoid.Gallery.load(file), sorted(corpus.glob("test-same/*/*"))

    def run(clips: list[Path]) -> None:
        line = [command, "identify", str(file), *map(str, clips), "--threads", "1"]
        subprocess.run(line, stdout=subprocess.DEVNULL, check=False)

    def ask(threads: int) -> None:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(gallery.identify, clips))

    start, whole, loop, one, two = race(
        partial(run, clips[:1]),
        partial(run, clips),
        lambda: [gallery.identify(clip).ranking for clip in clips],
        partial(ask, 1),
        partial(ask, 2),
    )
    print(f"{len(clips)} clips: the command {whole - start:.3f} s after its start")
    print(f"a loop {loop:.3f} s, one thread {one:.3f} s, two {two:.3f} s")


def mixtures(samples: int, features: int, components: int) -> None:
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(components, features))
    frames = centres[rng.integers(components, size=samples)] + rng.normal(size=(samples, features))
    settings: dict[str, Any] = {"covariance_type": "diag", "tol": 0, "max_iter": 20}
    ours = sonoid.GaussianMixture(components, random_state=0, **settings)
    theirs = sklearn.mixture.GaussianMixture(components, random_state=0, **settings)
    fits: list[tuple[Any, Any]] = [
        (ours, frames),
        (theirs, frames),
        (theirs, frames.astype(np.float32)),
    ]
    times = race(*(partial(it.fit, data) for it, data in fits), rounds=2 + 10_000 // samples)
    print(
        f"{samples} x {features}, {components} components: {1e3 * times[0]:.1f} ms; scikit-learn",
        f"{1e3 * times[1]:.1f} ms, in float32 {1e3 * times[2]:.1f} ms;",
        f"scores {ours.score(frames):.3f} and {theirs.score(frames):.3f}",
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        identification(sys.argv[1], Path(sys.argv[2]), Path(folder) / "gallery.sonoid")
    for size in SIZES:
        mixtures(*size)

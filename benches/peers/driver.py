"""What the Python drivers share. README.md describes their arguments and output."""

import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from inputs import Floats, Inputs

Job = Callable[[], float]
"""Does the timed work once, and returns its check value."""

RELEVANCE = 16
ITERATIONS = 10


def pieces(rows: Floats, length: int) -> Iterator[Floats]:
    return (rows[first : first + length] for first in range(0, len(rows), length))


def movement(old_means: Floats, new_means: Floats) -> float:
    return float(np.mean((new_means - old_means) ** 2))


def serve(workloads: dict[str, Callable[[Inputs], Job]]) -> None:
    _, workload, folder, _, seconds = sys.argv[1:]
    job = workloads[workload](Inputs(Path(folder)))
    deadline = time.perf_counter() + float(seconds)
    while (wall := time.perf_counter()) < deadline:
        cpu = time.process_time()
        check = job()
        print(time.perf_counter() - wall, time.process_time() - cpu, check)

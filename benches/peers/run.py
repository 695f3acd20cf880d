#!/usr/bin/env python3
"""Times Sonoid, the fastest library and hand-tuned code, and prints a Markdown table.

Each figure is the best wall time. The run fails if a peer's result is not within 0.1% of Sonoid's.
"""

import argparse
import math
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

# The fastest library and the hand-tuned baseline of each workload.
PEERS = {
    "W1": ("mel_spec", "numpy"),
    "W2": ("sklearn", "jax"),
    "W3": ("sklearn", "jax"),
    "W3-kmeans": ("faiss", "numpy"),
    "W3-seed": ("sklearn", None),
    "W4": ("sklearn", "jax"),
    "W5-50": ("kaldi", "numpy"),
    "W5-1000": ("kaldi", "numpy"),
    "W6-score": ("kaldi", "jax"),
    "W6-train": ("sklearn", "jax"),
}

ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # glibc then reuses freed arrays, so nobody is timed on page faults.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
}


class Timing(NamedTuple):
    milliseconds: float
    check: float


def program(options: argparse.Namespace, name: str) -> list[str | Path]:
    native = {"kaldi": "kaldi", "mel_spec": "mel-spec-driver"}
    if name == "sonoid":
        return [options.driver.resolve()]
    if name in native:
        return [options.peers / "bin" / native[name]]
    python = options.peers / ("conda" if name == "faiss" else "venv") / "bin" / "python"
    return [python, "-B", Path(__file__).with_name(f"with_{name}.py")]


def measure(options: argparse.Namespace, name: str, workload: str, threads: int = 1) -> Timing:
    # Pinning also limits JAX, which has no setting for its threads.
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[-threads:]))
    data = options.data or options.peers / "data"
    arguments = [name, workload, data, str(threads), str(options.seconds)]
    # OpenBLAS must choose its own kernels.
    inherited = {key: value for key, value in os.environ.items() if "OPENBLAS" not in key}
    command = ["taskset", "--cpu-list", cores, *program(options, name), *arguments]
    lines = subprocess.check_output(command, env=inherited | ENVIRONMENT, text=True).splitlines()
    wall, _, check = min([float(field) for field in line.split()] for line in lines)
    return Timing(1000 * wall, check)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="the folder that setup.sh filled")
    parser.add_argument("driver", type=Path, help="Sonoid's peer-driver")
    parser.add_argument("--only", nargs="+", choices=PEERS, default=PEERS, metavar="WORKLOAD")
    parser.add_argument("--data", type=Path, help="another folder of inputs")
    parser.add_argument("--seconds", type=float, default=2, help="how long each is repeated")
    options = parser.parse_args()

    print("| Workload | Sonoid, ms | 2 threads, ms | Library, ms | Ratio | Tuned, ms | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for workload in options.only:
        ours, threaded = (measure(options, "sonoid", workload, threads) for threads in (1, 2))
        cells = [workload, f"{ours.milliseconds:.3g}", f"{threaded.milliseconds:.3g}"]
        for name in PEERS[workload]:
            if name is None:
                cells += ["", ""]
                continue
            milliseconds, check = measure(options, name, workload)
            if not math.isclose(check, ours.check, rel_tol=1e-3):
                sys.exit(f"{workload}: {name} gives {check}, but Sonoid gives {ours.check}")
            cells += [f"{name} {milliseconds:.4g}", f"{milliseconds / ours.milliseconds:.2f}"]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()

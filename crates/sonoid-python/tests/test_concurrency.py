"""Threads, forks and Ctrl-C. A test that fails here hangs, until pytest's timeout ends it."""

# mypy: allow-untyped-decorators

import copy
import multiprocessing
import os
import signal
import struct
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import sonoid
from conftest import JOHN, LINDA, RATE, SAMPLES, STRANGER
from numpy.typing import NDArray
from sonoid import Gallery, GaussianMixture

# A WAV file of unknown length.
HEADER = b"RIFF\xff\xff\xff\xffWAVEfmt " + struct.pack("<IHHIIHH", 16, 1, 1, RATE, 2 * RATE, 2, 16)
HEADER += b"data\xff\xff\xff\xff"

CALLS: dict[str, Callable[[Gallery, Path], object]] = {
    "identify": lambda gallery, path: gallery.identify(path),
    "verify": lambda gallery, path: gallery.verify("john", path),
    "compare": lambda gallery, path: gallery.compare(JOHN, path),
    "embed": lambda gallery, path: gallery.embed(path),
    "timeline": lambda gallery, path: gallery.timeline(path),
    "enroll": lambda gallery, path: gallery.enroll("ada", path),
    "enroll_all": lambda gallery, path: gallery.enroll_all({"ada": STRANGER, "bo": path}),
    "train": lambda gallery, path: gallery.train("gmm-ubm", {"ada": path}),
    "features": lambda _, path: sonoid.features(path),
}


@pytest.mark.parametrize("call", CALLS)
def test_a_long_call_frees_the_lock_and_stops_on_ctrl_c(
    gallery: Gallery, john: NDArray[np.int16], tmp_path: Path, call: str
) -> None:
    """A Python thread feeds the call through a pipe, which it cannot without the lock."""
    os.mkfifo(pipe := tmp_path / "pipe")
    is_all_read = threading.Event()

    def feed() -> None:
        with suppress(BrokenPipeError), pipe.open("wb") as file:
            file.write(HEADER + john.tobytes())
            signal.raise_signal(signal.SIGINT)
            for _ in range(3600 * RATE // len(john)):
                file.write(john.tobytes())
            is_all_read.set()

    (feeder := threading.Thread(target=feed, daemon=True)).start()
    with pytest.raises(KeyboardInterrupt):
        CALLS[call](gallery, pipe)
    feeder.join()
    assert not is_all_read.is_set() and len(gallery.speakers) == 2


def test_fitting_stops_on_ctrl_c() -> None:
    mixture = GaussianMixture(8, tol=0, max_iter=10**12)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
        mixture.fit(np.random.default_rng(0).normal(size=(1000, 4)))
    assert not hasattr(mixture, "means_")


def test_threads_ask_while_others_enrol(gallery: Gallery) -> None:
    shared, expected = copy.copy(gallery), gallery.verify("john", JOHN)

    def work(index: int) -> sonoid.Verification:
        shared.insert(str(index), gallery.voiceprint("linda"))
        return shared.verify("john", JOHN)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(work, range(40))) == {expected}
    assert len(shared.speakers) == 42


def enroll_and_identify(path: Path) -> sonoid.Identification:
    gallery = Gallery.pretrained()
    gallery.enroll_all(SAMPLES / "enroll")
    return gallery.identify(path)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_works_after_its_parent_has_used_threads(gallery: Gallery) -> None:
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(enroll_and_identify, [LINDA]) == gallery.identify(LINDA)

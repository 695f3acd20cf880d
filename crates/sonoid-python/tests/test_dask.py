"""On a cluster of worker processes on loopback."""

# mypy: allow-untyped-decorators

import os
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dask.array
import numpy as np
import pytest
import sonoid
import sonoid.dask
from conftest import JOHN, LINDA, RATE, SAMPLES, STRANGER, write_wav
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose
from sonoid import Gallery, GaussianMixture

pytestmark = pytest.mark.filterwarnings("ignore::sonoid.ConvergenceWarning")


@pytest.fixture(scope="module")
def client() -> Iterator[Client]:
    loopback: dict[str, Any] = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as it, Client(it) as client:
        yield client


@pytest.fixture
def archive(tmp_path: Path) -> list[Path]:
    (tmp_path / "text.wav").write_text("no audio")
    write_wav(tmp_path / "silence.wav", np.zeros(RATE, np.int16))
    bad = [tmp_path / name for name in ("text.wav", "missing.wav", "silence.wav")]
    return [JOHN, LINDA, *bad, STRANGER]


def assert_same(ours: GaussianMixture, single: GaussianMixture) -> None:
    for name in ("weights_", "means_", "covariances_", "lower_bound_", "n_iter_"):
        assert_allclose(getattr(ours, name), getattr(single, name), 1e-4, 1e-4, err_msg=name)


@pytest.mark.parametrize("kills_a_worker", [False, True])
def test_training_gives_the_single_machines_model(
    client: Client, monkeypatch: pytest.MonkeyPatch, kills_a_worker: bool
) -> None:
    noise = dask.array.random.default_rng(0).normal(size=(150_000, 6), chunks=(7_000, 4))
    frames = noise + 3 * (dask.array.arange(150_000, chunks=7_000) % 5)[:, None]
    settings: dict[str, Any] = {"n_components": 8, "tol": 0, "max_iter": 6, "random_state": 1}
    single = GaussianMixture(**settings).fit(frames.compute())

    refine, steps, killed = sonoid._native.refine, [], []

    def refine_and_kill(model: Any, gather: Any, *rest: Any) -> Any:
        def step(model: Any) -> Any:
            steps.append(model)
            if kills_a_worker and len(steps) == 3:
                holder, blocks = max(client.has_what().items(), key=lambda it: len(it[1]))
                assert blocks
                killed.append(client.run(os.getpid, workers=[holder])[holder])
                os.kill(killed[0], signal.SIGKILL)
            return gather(model)

        return refine(model, step, *rest)

    monkeypatch.setattr(sonoid._native, "refine", refine_and_kill)
    assert_same(sonoid.dask.fit(GaussianMixture(**settings), frames), single)
    assert len(killed) == kills_a_worker
    client.wait_for_workers(2)


def test_files_become_a_background_and_that_a_gallery(client: Client, archive: list[Path]) -> None:
    with pytest.warns(sonoid.SonoidWarning, match="passed over .*(text|missing).wav") as caught:
        frames = sonoid.dask.features(archive, batch=2)
    assert sum(it.category is sonoid.SonoidWarning for it in caught) == 2
    mixture = sonoid.dask.fit(GaussianMixture(4, random_state=0), frames)
    local = np.concatenate([sonoid.features(it) for it in (JOHN, LINDA, STRANGER)])
    assert_same(mixture, GaussianMixture(4, random_state=0).fit(local))

    gallery = Gallery.from_background(mixture)
    gallery.enroll_all(SAMPLES / "enroll")
    assert [gallery.identify(it).speaker for it in (JOHN, LINDA)] == ["john", "linda"]
    with pytest.raises(sonoid.InputError, match=r"\(4, 3\).*\(4, 34\)"):
        Gallery.from_background(GaussianMixture(4).fit(local[:, :3]))


def test_a_bad_file_is_a_row(client: Client, gallery: Gallery, archive: list[Path]) -> None:
    rows = sonoid.dask.identify(gallery, archive, top=1, batch=2).compute()
    assert [row["file"] for row in rows] == list(map(str, archive))
    assert [it["decision"] for it in rows] == ["known", "known", None, None, "no-speech", "unknown"]
    assert "not audio" in rows[2]["error"] and "missing.wav" in rows[3]["error"]
    assert rows[0]["ranking"] == [gallery.identify(JOHN).ranking[0]._asdict()]
    assert rows[0].keys() == rows[2].keys()

    rows = sonoid.dask.embed(gallery, archive).compute()
    assert [row["error"] is None for row in rows] == [True, True, False, False, False, True]
    assert np.array_equal(rows[1]["embedding"], gallery.embed(LINDA))
    with pytest.raises(sonoid.NotEnrolledError):
        sonoid.dask.identify(gallery.empty(), archive[:1]).compute()

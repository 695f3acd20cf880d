"""Audio in the forms that Python programs have it."""

# mypy: allow-untyped-decorators

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import JOHN, RATE
from numpy.typing import NDArray
from sonoid import AudioError, Gallery

FORMS: dict[str, Callable[[Any], Any]] = {
    "int16": lambda x: x,
    "big-endian": lambda x: x.astype(">i2"),
    "int32": lambda x: x.astype(np.int32) << 16,
    "uint16": lambda x: (x.astype(np.int32) + 2**15).astype(np.uint16),
    "float32": lambda x: np.float32(x / 2**15),
    "float64": lambda x: x / 2**15,
    "list": lambda x: (x / 2**15).tolist(),
    "strided": lambda x: np.float32(x / 2**15).repeat(3)[::3],
    "reversed": lambda x: (x[::-1] / 2**15).astype("f")[::-1],
    "unaligned": lambda x: np.frombuffer(b"0" + np.float32(x / 2**15).tobytes(), "f", offset=1),
    "column": lambda x: x[:, None],
    "row": lambda x: x[None],
    "frames by channels": lambda x: np.c_[x, x],
    "channels by frames": lambda x: np.array([x, x]),
    "Fortran": lambda x: np.asfortranarray(np.c_[x, x], np.float32) / 2**15,
}
ROUGH_FORMS: dict[str, Callable[[Any], Any]] = {
    "int64": lambda x: x.tolist(),
    "16 bits in int32": lambda x: x.astype(np.int32),
    "unscaled floats": np.float32,
    "float16": lambda x: np.float16(x / 2**15),
    "one silent channel": lambda x: np.array([0 * x, x]),
}


@pytest.mark.parametrize("form", FORMS)
def test_an_array_gives_the_files_answer(
    gallery: Gallery, john: NDArray[np.int16], form: str
) -> None:
    assert gallery.identify((FORMS[form](john), RATE)) == gallery.identify(JOHN)


@pytest.mark.parametrize("form", ROUGH_FORMS)
def test_level_and_rounding_hardly_count(
    gallery: Gallery, john: NDArray[np.int16], form: str
) -> None:
    best = gallery.identify((ROUGH_FORMS[form](john), float(RATE))).ranking[0]
    assert best.score == pytest.approx(gallery.identify(JOHN).ranking[0].score, abs=0.5)


def test_paths_and_bytes_give_one_answer(gallery: Gallery, tmp_path: Path) -> None:
    data = JOHN.read_bytes()
    (tmp_path / "señor ü.mp3").write_bytes(data)
    forms: list[Any] = [
        str(JOHN),
        tmp_path / "señor ü.mp3",
        data,
        bytearray(data),
        memoryview(data),
    ]
    assert {gallery.identify(it) for it in forms} == {gallery.identify(JOHN)}


@pytest.mark.parametrize(
    ("audio", "error", "words"),
    [
        (np.zeros(9), TypeError, r"pair \(samples, rate\), not ndarray"),
        ((RATE, np.zeros(9)), TypeError, r"not \(int, ndarray\)"),
        ((np.zeros(9, complex), RATE), TypeError, "complex"),
        ((np.zeros((1, 1, 9)), RATE), AudioError, "not 3"),
        ((np.zeros((9, 0)), RATE), AudioError, "channels"),
        ((np.zeros((99, 99)), RATE), AudioError, "99 channels"),
        ((np.full(9, np.nan), RATE), AudioError, "not a finite number"),
        ((np.zeros(9), 16), AudioError, "16"),
        ((np.zeros(9), -1), AudioError, "-1"),
        ((np.zeros(9), 44.1), AudioError, "44.1"),
    ],
)
def test_what_is_no_audio_is_refused(
    gallery: Gallery, audio: Any, error: type[Exception], words: str
) -> None:
    with pytest.raises(error, match=words):
        gallery.identify(audio)

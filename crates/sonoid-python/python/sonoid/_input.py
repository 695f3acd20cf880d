"""Puts arguments into the plain forms that the compiled module takes."""

import os
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import AudioError, InputError

Path: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = bytes | bytearray | memoryview
Audio: TypeAlias = Path | Data | tuple[ArrayLike, float]
Corpus: TypeAlias = Path | Mapping[str, Audio | Sequence[Audio]]
Floats: TypeAlias = NDArray[np.float32]

# An axis that is longer than this is time, and not channels.
MAX_CHANNELS = 64


def audio(value: Any) -> str | bytes | tuple[Floats, int]:
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Data):
        return bytes(value)
    if is_pair(value):
        return samples(value[0]), rate(value[1])
    found = type(value).__name__
    if isinstance(value, tuple):
        found = f"({', '.join(type(item).__name__ for item in value[:3])})"
    raise TypeError(f"audio is a path, a file's bytes or a pair (samples, rate), not {found}")


def is_pair(value: Any) -> bool:
    return isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], Real)


def samples(value: ArrayLike) -> Floats:
    """Frames by channels, with full scale at 1."""
    array = np.asarray(value)
    if array.dtype.kind not in "fiu":
        raise TypeError(f"samples are real numbers, not {array.dtype}")
    if array.ndim not in (1, 2):
        raise AudioError(f"samples have one axis, or two with channels, not {array.ndim}")
    if array.ndim == 1:
        array = array[:, None]
    elif array.shape[1] > MAX_CHANNELS >= array.shape[0]:
        array = array.T
    # No audio has 64 bits, so such integers come from a list or from arithmetic.
    if array.dtype.kind != "f" and array.itemsize < 8:
        scale = 2 ** (8 * array.itemsize - 1)
        array = array.astype(np.float32) / scale - (array.dtype.kind == "u")
    with np.errstate(over="ignore"):
        return np.require(array, np.float32, ["C", "A"])


def rate(value: float) -> int:
    if not 0 < value < 2**32 or value != int(value):
        raise AudioError(f"the sample rate is {value}, but must be a whole number of hertz")
    return int(value)


def data(value: Data) -> bytes:
    return value if isinstance(value, bytes) else bytes(memoryview(value))


def corpus(value: Any) -> str | list[tuple[str, Any]]:
    if not isinstance(value, Mapping):
        return os.fsdecode(value)
    recordings = []
    for name, given in value.items():
        if not isinstance(name, str):
            raise TypeError(f"a speaker's name is a str, not {type(name).__name__}")
        is_one = isinstance(given, str | os.PathLike | Data | np.ndarray) or is_pair(given)
        own = [given] if is_one else list(given)
        if not own:
            raise InputError(f"{name!r} has no recordings")
        recordings += [(name, recording) for recording in own]
    return recordings


def frames(value: Any) -> Floats:
    """Frames by dimensions. The messages hold the words that scikit-learn's checks look for."""
    if hasattr(value, "tocsr"):
        raise TypeError("X is sparse, but must be dense")
    array = np.asarray(value)
    if array.dtype.kind == "c":
        raise InputError("Complex data not supported")
    if array.ndim != 2:
        raise InputError(f"X has the shape {array.shape}. Reshape your data to samples by features")
    for size, name in zip(array.shape, ("sample", "feature")):
        if size == 0:
            raise InputError(
                f"X has 0 {name}(s) (shape={array.shape}) while a minimum of 1 is required."
            )
    with np.errstate(over="ignore"):
        array = np.require(array, np.float32, "A")
    if not np.isfinite([array.min(), array.max()]).all():
        raise InputError("X contains NaN, infinity or a value too large for float32")
    return array

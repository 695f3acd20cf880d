"""Training and archives on a Dask cluster. It needs the extra: `pip install sonoid[dask]`.

Work runs on the current `distributed.Client`, or else on this machine. Paths must be the same for
every worker.
"""

import operator
import os
import warnings
from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import Any, TypeAlias

import dask
import dask.array
import dask.bag
import numpy as np

from . import _input, _native
from ._input import Floats, Path
from ._native import Gallery
from .errors import AudioError, FileError, InputError, NoSpeechError, SonoidWarning
from .mixture import GaussianMixture, Model, Statistics, gather

__all__ = ["embed", "features", "fit", "identify"]

Row: TypeAlias = dict[str, Any]

# So many blocks' statistics are added in one task.
FAN_IN = 8
# What one bad file can raise. Anything else would be wrong with every file, and stops the job.
FILE_ERRORS = (AudioError, FileError, NoSpeechError)


def features(paths: Iterable[Path], *, batch: int = 100) -> Any:
    """Has the workers compute and hold the `sonoid.features` of files, as one Dask array.

    A block has `batch` files. One that cannot be read is passed over, with a warning.
    """
    parts = dask.persist(*map(dask.delayed(_read), _bag(paths, batch).to_delayed()))
    summaries = dask.compute(*[(part[0].shape, part[1]) for part in parts])
    blocks = []
    for part, (shape, errors) in zip(parts, summaries):
        for error in errors:
            warnings.warn(f"passed over {error}", SonoidWarning, stacklevel=2)
        if shape[0]:
            blocks.append(dask.array.from_delayed(part[0], shape, np.float32))
    if not blocks:
        raise NoSpeechError("none of the files holds speech")
    return dask.array.concatenate(blocks)


def fit(mixture: GaussianMixture, frames: Any) -> GaussianMixture:
    """`mixture.fit` for a Dask array of frames by dimensions, which the workers hold.

    One sample of 100,000 frames comes here for k-means. After that only the model and the
    statistics travel. If a worker is lost, others compute its blocks again.
    """
    if frames.ndim != 2:
        raise InputError(f"the frames have {frames.ndim} axes, but must have 2")
    frames = frames.rechunk({1: -1}).persist()
    if np.isnan(frames.shape).any():
        frames.compute_chunk_sizes()
    sized = zip(frames.to_delayed().ravel(), frames.chunks[0])
    blocks = [block for block, length in sized if length]

    def step(model: Model) -> Statistics:
        shared = dask.delayed(model, traverse=False)
        sums = [dask.delayed(_gather)(shared, block) for block in blocks]
        while len(sums) > 1:
            groups = range(0, len(sums), FAN_IN)
            sums = [dask.delayed(reduce)(operator.add, sums[it : it + FAN_IN]) for it in groups]
        total: Statistics = sums[0].compute()
        return total

    return mixture._fit(frames, step)


def identify(
    gallery: Gallery,
    paths: Iterable[Path],
    *,
    false_accept: float = 0.01,
    top: int = 3,
    batch: int = 100,
) -> Any:
    """A Dask bag with a dict for each file, in order.

    Its keys are `file`, `decision`, `speaker`, `speech_seconds`, `ranking` with the `top` best,
    `warnings` and `error`. For a bad file, all but the first and the last are None.
    """
    answer = partial(_identify, false_accept=false_accept, top=top)
    keys = ("decision", "speaker", "speech_seconds", "ranking", "warnings")
    return _rows(gallery, _bag(paths, batch), answer, keys)


def embed(gallery: Gallery, paths: Iterable[Path], *, batch: int = 100) -> Any:
    """A Dask bag with a dict for each file, in order: `file`, `model`, `embedding` and `error`.

    For a bad file, or one without speech, all but the first and the last are None.
    """
    return _rows(gallery.empty(), _bag(paths, batch), _embed, ("model", "embedding"))


def _bag(paths: Iterable[Path], batch: int) -> Any:
    if isinstance(paths, str | os.PathLike):
        raise TypeError("paths is one path, but must be a list of files")
    if batch < 1:
        raise InputError(f"batch is {batch}, but must be 1 or more")
    return dask.bag.from_sequence([os.fspath(it) for it in paths], partition_size=batch)


def _rows(
    gallery: Gallery, files: Any, answer: Callable[[Gallery, str], Row], keys: tuple[str, ...]
) -> Any:
    def row(file: str, gallery: Gallery) -> Row:
        try:
            return {"file": file, **answer(gallery, file), "error": None}
        except FILE_ERRORS as error:
            return {"file": file, **dict.fromkeys(keys), "error": str(error)}

    # As a task of its own, the gallery goes to each worker once.
    return files.map(row, dask.delayed(Gallery.from_bytes)(gallery.to_bytes()))


def _identify(gallery: Gallery, file: str, false_accept: float, top: int) -> Row:
    result = gallery.identify(file, false_accept=false_accept)
    return {
        "decision": result.decision,
        "speaker": result.speaker,
        "speech_seconds": result.speech_seconds,
        "ranking": [candidate._asdict() for candidate in result.ranking[:top]],
        "warnings": list(result.warnings),
    }


def _embed(gallery: Gallery, file: str) -> Row:
    return {"model": gallery.fingerprint, "embedding": gallery.embed(file)}


def _read(files: list[str]) -> tuple[Floats, list[str]]:
    found, errors = [], []
    for file in files:
        try:
            found.append(_native.features(file))
        except FILE_ERRORS as error:
            errors.append(str(error))
    return np.concatenate(found or [np.empty(0, np.float32)]), errors


def _gather(model: Model, block: Any) -> Statistics:
    return gather(model, _input.frames(block))

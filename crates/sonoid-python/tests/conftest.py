"""The synthetic voices of `samples/`, and the command to compare with."""

# mypy: allow-untyped-decorators

import json
import os
import subprocess
import wave
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray
from sonoid import Gallery

SAMPLES = Path(__file__).parents[3] / "samples"
JOHN, LINDA, STRANGER = (SAMPLES / "test" / f"{it}.flac" for it in ("john", "linda", "stranger"))
CONVERSATION = SAMPLES / "conversation.ogg"
RATE = 16_000


def command(*arguments: str | Path) -> list[dict[str, Any]]:
    """The JSON lines of the program that SONOID_COMMAND names."""
    line = [os.environ["SONOID_COMMAND"], *arguments, "--json"]
    run = subprocess.run(line, capture_output=True, text=True, check=False)
    assert run.returncode in (0, 1), run.stderr
    return [json.loads(it) for it in run.stdout.splitlines()]


def decode(path: Path) -> NDArray[np.int16]:
    line = ["ffmpeg", "-v", "error", "-i", str(path), "-ar", str(RATE), "-f", "s16le", "-"]
    return np.frombuffer(subprocess.check_output(line), "<i2")


def write_wav(path: Path, samples: NDArray[np.int16], repeats: int = 1) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        for _ in range(repeats):
            file.writeframes(samples.tobytes())


@pytest.fixture(scope="session")
def gallery() -> Gallery:
    """John and Linda. Tests that change it take a copy."""
    gallery = Gallery.pretrained()
    gallery.enroll_all(SAMPLES / "enroll")
    return gallery


@pytest.fixture(scope="session")
def john() -> NDArray[np.int16]:
    return decode(JOHN)

"""Synthesise the sample clips and print the conversation's turns.

Usage: pip install piper-tts huggingface_hub soundfile soxr && python samples/make.py

Piper draws fresh noise for every sentence, so each run gives slightly different clips.
"""

from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from piper import PiperVoice

Samples = NDArray[np.float32]

HERE = Path(__file__).parent
SAMPLE_RATE = 16_000
PEAK = 0.35
PAUSE_SECONDS = 0.3

VOICES = {
    "linda": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "stranger": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}

ENROLMENT = {
    "linda": [
        (
            "The ferry leaves the harbour at a quarter past seven, "
            "and on a clear morning you can watch the gulls follow it out to the lighthouse."
        ),
        (
            "My neighbour grows beans, garlic and yellow peppers behind the garage, "
            "although she usually gives most of them away before autumn."
        ),
        (
            "Would you measure the kitchen window for me? "
            "I think the new shelf is just a little too wide to fit underneath it."
        ),
    ],
    "john": [
        (
            "We changed the front tyre beside a muddy field, "
            "then pushed the bicycles up the hill and shared a bag of oranges at the top."
        ),
        (
            "The library on Church Street has a room full of old maps, "
            "which show how the river has moved over the last three hundred years."
        ),
        (
            "Should the choir rehearse on Thursday or on Friday? "
            "Either evening is good for me, as long as somebody brings the usual music."
        ),
    ],
}

TEST = {
    "linda": "Please leave the parcel by the blue door if nobody answers the bell.",
    "john": "A cold wind blew across the square while the market was closing.",
    "stranger": "I found your umbrella on the train and took it to the ticket office.",
}

CONVERSATION = [
    (
        "linda",
        "Good morning, everyone. Have we decided where to hold the summer picnic?",
    ),
    (
        "john",
        "I walked around the lake yesterday, and the north shore has plenty of shade.",
    ),
    (
        "stranger",
        "That sounds lovely, but the last bus back to town leaves rather early.",
    ),
    ("linda", "Then we could start at noon, and I will borrow a van for the tables."),
    ("stranger", "In that case I shall bake two lemon cakes and bring a flask of tea."),
    ("john", "Fine, I will write to the others tonight and ask who else is coming."),
]


@cache
def voice(speaker: str) -> PiperVoice:
    model, config = (
        hf_hub_download("rhasspy/piper-voices", VOICES[speaker] + suffix)
        for suffix in ("", ".json")
    )
    return PiperVoice.load(model, config)


def speak(speaker: str, text: str) -> Samples:
    piper = voice(speaker)
    spoken = np.concatenate([part.audio_float_array for part in piper.synthesize(text)])
    samples: Samples = soxr.resample(spoken, piper.config.sample_rate, SAMPLE_RATE)
    samples *= PEAK / np.abs(samples).max()
    return samples


def save(name: str, samples: Samples) -> None:
    path = HERE / name
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, SAMPLE_RATE)


def conversation() -> Samples:
    pause = np.zeros(round(PAUSE_SECONDS * SAMPLE_RATE), np.float32)
    samples = pause
    for speaker, text in CONVERSATION:
        turn = speak(speaker, text)
        start, end = len(samples), len(samples) + len(turn)
        print(f"| {start / SAMPLE_RATE:.2f} | {end / SAMPLE_RATE:.2f} | {speaker} |")
        samples = np.concatenate([samples, turn, pause])
    return samples


def main() -> None:
    for speaker, texts in ENROLMENT.items():
        for number, text in enumerate(texts, start=1):
            save(f"enroll/{speaker}/{number}.flac", speak(speaker, text))
    for speaker, text in TEST.items():
        save(f"test/{speaker}.flac", speak(speaker, text))
    save("conversation.ogg", conversation())


if __name__ == "__main__":
    main()

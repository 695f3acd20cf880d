#!/usr/bin/env python3
"""Trains the voice detector and writes its weights. It takes about 20 minutes on one core.

The MATERIAL folders hold, between them, audio files in speech/SPEAKER/, noise/, music/ and rooms/
(impulse responses). More music is rendered from random MIDI, and more noise is synthesised.

Needs numpy, scipy, soundfile, soxr, mido, torch, onnxruntime and silero-vad, and FluidSynth with
the FluidR3_GM sound font.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import mido
import numpy as np
import soundfile
import soxr
import torch
from numpy.typing import NDArray
from scipy import ndimage, signal
from silero_vad import load_silero_vad
from torch import Tensor
from torch.nn import functional

Array = NDArray[Any]
Weights = dict[str, Tensor]
T = TypeVar("T")

# These must agree with src/features.rs and src/network.rs. A row is every second frame, 20 ms, and
# a step of the network is two rows.
RATE, FRAME, HOP, FFT, FILTERS = 16_000, 640, 320, 1024, 80
SILENCE, FLOOR, HISTORY, LIMIT, SCALE = 1e-15, 1e-4, 50, 8.0, 0.25
PATCH, PATCH_HOP, PATCHES, PATCH_CHANNELS, CHANNELS = 16, 8, 9, 32, 64
# For each convolution: its dilation, and how many steps it looks ahead.
LAYERS = ((1, 1), (2, 2), (6, 0), (12, 0), (3, 3))

BATCH, EXAMPLE_ROWS, LEARNING_RATE = 40, 240, 0.012
# Training stops before the rate has decayed. Sums of mel energies are smoother than real mixtures;
# a longer run comes to rely on that, and loses more speech in real noise.
STEPS, DECAY_STEPS = 14_000, 24_000
SOUND_FONT = "/usr/share/sounds/sf2/FluidR3_GM.sf2"
# The label of a row that is left out of the loss.
UNSURE = -1

rng = np.random.default_rng(0)


def chance(probability: float) -> bool:
    return rng.random() < probability


def between(low: int, high: int) -> int:
    return int(rng.integers(low, high + 1))


def log_uniform(low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def decibels(low: float, high: float) -> float:
    """A random ratio of powers."""
    return float(10 ** (rng.uniform(low, high) / 10))


def pick(items: Sequence[T]) -> T:
    return items[between(0, len(items) - 1)]


def wander(length: int, knots: float) -> Array:
    """A random curve of about unit spread, with so many turns."""
    count = int(knots) + 2
    return np.interp(np.linspace(0, count - 1, length), np.arange(count), rng.normal(size=count))


def unit(samples: Array) -> Array:
    return np.asarray(samples / (samples.std() + 1e-12), np.float32)


def read(path: Path) -> Array:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return np.asarray(
        soxr.resample(samples.mean(1), rate, RATE) if rate != RATE else samples.mean(1)
    )


def entries(material: list[Path], kind: str) -> list[Path]:
    return [path for folder in material for path in sorted(folder.glob(f"{kind}/*"))]


def recordings(material: list[Path], kind: str) -> list[Array]:
    return [samples for path in entries(material, kind) if (samples := read(path)).any()]


def excerpt(samples: Array, length: int) -> Array:
    start = between(0, max(0, len(samples) - length))
    return samples[start : start + length]


# The front end


def mel(hz: Any) -> Array:
    return np.asarray(1127 * np.log1p(hz / 700))


EDGES = np.linspace(mel(50), mel(7600), FILTERS + 2)
CENTERS_HZ = 700 * np.expm1(EDGES[1:-1] / 1127)
DISTANCES = (mel(np.fft.rfftfreq(FFT, 1 / RATE))[:, None] - EDGES[1:-1]) / (EDGES[1] - EDGES[0])
FILTERBANK = torch.tensor(np.maximum(0, 1 - np.abs(DISTANCES)), dtype=torch.float32)
WINDOW = torch.hamming_window(FRAME, periodic=False)
DE_EMPHASIS = np.float32(1) / np.abs(1 - 0.97 * np.exp(2j * np.pi * CENTERS_HZ / RATE)) ** 2


def energies(samples: Array, hop: int = HOP) -> Array:
    x = torch.tensor(samples, dtype=torch.float32)
    x[1:] -= 0.97 * x[:-1]
    spectrum = torch.fft.rfft(x.unfold(0, FRAME, hop) * WINDOW, FFT)
    return np.asarray((spectrum.real.square() + spectrum.imag.square()) @ FILTERBANK)


def power(rows: Array) -> Array:
    return np.asarray(rows @ DE_EMPHASIS.astype(np.float32))


# Recordings and what may happen to them


def speed_up(samples: Array, factor: float) -> Array:
    return np.asarray(soxr.resample(samples, round(RATE * factor, -2), RATE, "LQ"))


def diffuse(seconds: float) -> Array:
    """The response of a room that falls by 60 dB in so long, without the direct sound."""
    length = int(seconds * RATE)
    return unit(rng.normal(size=length) * np.exp(-6.9 * np.arange(length) / length))


def reverberate(samples: Array, rooms: list[Array]) -> Array:
    if chance(0.6):
        room = pick(rooms)[: RATE // 2].copy()
        room[40:] *= log_uniform(0.7, 4)  # Further from the microphone.
    else:
        room = diffuse(log_uniform(0.2, 1.3))
        room[0] = np.sqrt((room**2).sum() * decibels(-8, 8))
    return np.asarray(signal.fftconvolve(samples, room)[: len(samples)])


def transmit(samples: Array, rooms: list[Array], reverberant: float) -> Array:
    """The changes that cannot be made to mel energies: echo, clipping and a telephone's codec."""
    if chance(reverberant):
        samples = reverberate(samples, rooms)
    if chance(0.12):
        limit = np.quantile(np.abs(samples[::7]), rng.uniform(0.55, 0.99))
        samples = np.clip(samples, -limit, limit)
    if chance(0.12):
        band = (rng.uniform(100, 650), rng.uniform(3000, 3800))
        sections = signal.butter(between(2, 8), band, "bandpass", fs=RATE, output="sos")
        narrow = signal.sosfilt(sections, samples + 1e-9)[::2]
        narrow /= np.abs(narrow).max() + 1e-12
        levels = log_uniform(12, 128) / np.log(256)
        coded = np.round(np.log1p(255 * np.abs(narrow)) * levels) / levels
        samples = soxr.resample(np.sign(narrow) * np.expm1(coded), RATE // 2, RATE)[: len(samples)]
    return unit(samples)


def keep_formants(rows: Array, speed: float) -> Array:
    """Moves the envelope of sped-up speech back, which leaves a raised voice."""
    smooth = ndimage.gaussian_filter1d(np.eye(FILTERS), 4, mode="nearest")
    moved = np.array([np.interp(CENTERS_HZ * speed, CENTERS_HZ, row) for row in smooth.T])
    logs = np.log(rows + FLOOR * rows.mean(1, keepdims=True) + SILENCE)
    return np.asarray(rows * np.exp(logs @ (moved - smooth.T)), np.float32)


@dataclass
class Clip:
    """Mel energies, scaled so that the speech, or else the whole, has unit power."""

    packed: Tensor
    labels: Array

    @staticmethod
    def of(rows: Array, labels: Array | None = None) -> "Clip":
        level = power(rows if labels is None else rows[labels == 1]).mean() + 1e-20
        packed = torch.tensor(rows / level).bfloat16()
        return Clip(packed, np.zeros(len(rows), np.int8) if labels is None else labels)

    def rows(self, start: int, stop: int) -> Array:
        return np.asarray(self.packed[start:stop].float().numpy())


def label(rows: Array, heard: Array) -> Array:
    """Silero says which sounds are speech; the energy says where they begin and end."""
    level = ndimage.uniform_filter1d(np.sqrt(power(rows) * rows.sum(1)), 2) + 1e-20
    near = ndimage.maximum_filter1d(heard, 7, origin=-1)
    peak = level[near].max(initial=0)
    floor = min(max(peak * 10**-3.7, 3 * np.quantile(level, 0.05)), peak / 50)
    speech = np.pad(near & (level > floor), 8)
    speech = ndimage.binary_closing(speech, np.ones(8))[8:-8]
    unsure = ndimage.maximum_filter1d(speech, 3) | (level > peak / 30)
    return np.where(speech, 1, np.where(unsure, UNSURE, 0)).astype(np.int8)


def utterances(speakers: list[Path]) -> Iterator[tuple[Array, Array, Array]]:
    """The samples, energies and labels of a few recordings of each speaker."""
    silero = load_silero_vad(sequence=True)
    lead = 8 * 512
    for speaker in speakers:
        for path in sorted(speaker.iterdir())[:12]:
            samples = np.trim_zeros(read(path)[: 12 * RATE])
            if len(samples) < RATE // 3:
                continue
            samples = unit(samples)
            rows = energies(samples)
            heard = silero.audio_forward(np.pad(0.05 * samples, lead)) > 0.5
            labels = label(rows, heard[(lead + FRAME // 2 + HOP * np.arange(len(rows))) // 512])
            if (labels == 1).sum() >= 8:
                yield samples, rows, labels


def spoken_copy(samples: Array, labels: Array, rooms: list[Array]) -> Clip | None:
    """Another voice, pace, room and line."""
    raised = chance(0.2)
    speed = round(rng.uniform(1.2, 1.8) if raised else log_uniform(0.82, 1.25), 1 if raised else 2)
    hop = int(HOP / speed * log_uniform(0.7, 1.25))
    rows = energies(transmit(speed_up(samples, speed), rooms, 0.5), hop)
    places = ((hop * np.arange(len(rows)) + FRAME / 2) * speed - FRAME / 2) / HOP
    labels = labels[np.clip(places.round().astype(int), 0, len(labels) - 1)]
    # An echo is neither speech nor its absence.
    echo = ndimage.maximum_filter1d(labels == 1, 5, origin=2) & (labels == 0)
    labels = np.where(echo, UNSURE, labels).astype(np.int8)
    if not (labels == 1).any():
        return None
    return Clip.of(keep_formants(rows, speed) if raised else rows, labels)


def room_tone(rows: Array, labels: Array) -> Clip | None:
    """The longest pause of a recording, which is some real room through some real microphone."""
    runs, count = ndimage.label(ndimage.minimum_filter1d(labels == 0, 13))
    if count == 0:
        return None
    pause = rows[runs == 1 + np.bincount(runs)[1:].argmax()]
    return Clip.of(np.concatenate([pause, pause[::-1]] * 2)) if len(pause) >= 25 else None


def babble(talkers: list[Array], rooms: list[Array]) -> Array:
    """Many people at once, or a few who are so far off in a hall that only their echo arrives."""
    total, in_hall = np.zeros(8 * RATE, np.float32), chance(0.25)
    count = int(
        log_uniform(1, 5) if in_hall else log_uniform(3, 7) if chance(0.5) else between(5, 30)
    )
    for _ in range(count):
        voice = np.resize(pick(talkers), len(total)) * rng.uniform(0.55, 1)
        total += np.roll(voice, between(0, len(total)))
    if in_hall:
        return np.asarray(signal.fftconvolve(total, diffuse(log_uniform(1.5, 4)))[: len(total)])
    return reverberate(total, rooms) if count < 5 or chance(0.8) else total


# Synthetic noise

TIME = np.arange(6 * RATE) / RATE


def hiss(length: int = len(TIME)) -> Array:
    spectrum = np.fft.rfft(rng.standard_normal(length, np.float32))
    tilt = (1 + np.linspace(0, 100, len(spectrum))) ** rng.uniform(-1.2, 0.2)
    return unit(np.fft.irfft(spectrum * tilt * np.exp(wander(len(spectrum), 30) * rng.random())))


def harmonics(hz: Array) -> Array:
    """A tone of one random timbre that follows a pitch."""
    count = max(1, min(int(log_uniform(1, 90)), int(RATE / 2 / hz.max())))
    strengths = np.arange(1, count + 1) ** -rng.uniform(0, 2) * np.exp(rng.normal(size=count))
    cycle = np.fft.irfft(np.r_[0, strengths * np.exp(2j * np.pi * rng.random(count))], 8192)
    return unit(cycle[(np.cumsum(hz) * (8192 / RATE)).astype(int) % 8192])


def events(make: Callable[[int], Array], seconds: float) -> Array:
    """Short sounds, one after another, regularly or not."""
    out, start = np.zeros(len(TIME) + 4 * RATE), 0
    gap, jitter = log_uniform(0.03, 1.2), pick((0, 0.3, 0.8))
    while start < len(TIME):
        length = 2 * int(min(3, seconds * np.exp(jitter * rng.normal() / 2)) * RATE / 2 + 16)
        out[start : start + length] += make(length) * np.exp(jitter * rng.normal())
        start += int(length * 0.7 + gap * RATE * np.exp(jitter * rng.normal()))
    return out[: len(TIME)]


def machine() -> Array:
    hz = log_uniform(20, 900) * np.exp(log_uniform(0.001, 0.2) * wander(len(TIME), between(1, 12)))
    beat = 1 + rng.random() * np.sin(2 * np.pi * log_uniform(0.5, 40) * TIME)
    return np.asarray((harmonics(hz) + hiss() * log_uniform(0.03, 3)) * beat)


def gusts() -> Array:
    layers = (hiss() * np.exp(wander(len(TIME), log_uniform(2, 60)) * rng.random()) for _ in "ab")
    return np.asarray(sum(layers))


def knocks() -> Array:
    """Clicks, steps, keys and crockery."""
    source, ringing = hiss(), chance(0.5)

    def knock(length: int) -> Array:
        sound = excerpt(source, length) * (0.2 if ringing else 1)
        for _ in range(4 if ringing else 0):
            sound = sound + np.sin(2 * np.pi * log_uniform(100, 7000) / RATE * np.arange(length))
        return np.asarray(sound * np.exp(-np.linspace(0, 7, length)))

    return events(knock, log_uniform(0.01, 0.6))


def breaths() -> Array:
    """Rustling, scraping and breathing."""
    return events(lambda length: hiss(length) * np.hanning(length), log_uniform(0.1, 1))


def beeps() -> Array:
    pitches = [[log_uniform(150, 3500) for _ in range(between(1, 2))] for _ in range(between(1, 6))]
    tones = [np.sum([harmonics(np.full(len(TIME), hz)) for hz in chord], 0) for chord in pitches]
    return events(lambda length: pick(tones)[:length], log_uniform(0.05, 1.2))


def calls() -> Array:
    """Birds, squeaks and howls: a pitch that glides, under a timbre that does not."""
    hz, depth = log_uniform(350, 4500), log_uniform(0.03, 0.3)

    def call(length: int) -> Array:
        pitch = np.minimum(hz * np.exp(depth * wander(length, between(0, 4))), 7000)
        return np.asarray(harmonics(pitch) * np.hanning(length) ** 0.5)

    return events(call, log_uniform(0.06, 1.5))


def siren() -> Array:
    sweep = signal.sawtooth(2 * np.pi * log_uniform(0.15, 8) * TIME, rng.random())
    return harmonics(log_uniform(200, 1500) * np.exp(log_uniform(0.02, 0.5) * sweep))


def sweeps() -> Array:
    """Test signals and whistles: a thin tone that crosses much of the spectrum."""
    ramp = signal.sawtooth(2 * np.pi * log_uniform(0.15, 8) * TIME, pick((0, 0.5, 1))) / 2 + 0.5
    low, high = log_uniform(30, 1000), rng.uniform(1200, 7800)
    hz = low + (high - low) * ramp if chance(0.5) else low * (high / low) ** ramp
    return np.asarray(np.sin(2 * np.pi * np.cumsum(hz) / RATE)) if chance(0.7) else harmonics(hz)


# Synthetic music

PIECE_SECONDS = 8
SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10), (0, 3, 5, 6, 7, 10), tuple(range(12)))
DRUM_CHANNEL = 9
Event = tuple[float, str, dict[str, int]]


def note(start: float, length: float, key: int, velocity: int) -> Iterator[Event]:
    key = min(108, max(21, key))
    yield start, "note_on", {"note": key, "velocity": velocity}
    yield min(start + length, PIECE_SECONDS - 0.01), "note_off", {"note": key}


def drums(beat: float) -> Iterator[Event]:
    yield 0, "program_change", {"program": pick((0, 8, 16, 24, 25, 32, 40, 48))}
    for key in [36, 38, 42, *(between(35, 81) for _ in range(between(0, 3)))]:
        pattern = rng.random(16) < rng.uniform(0.1, 0.6)
        for index in range(int((PIECE_SECONDS - 0.1) / beat * 4)):
            if pattern[index % 16]:
                yield from note(index * beat / 4, 0.1, key, between(50, 120))


def part(role: str, beat: float, keys: list[int]) -> Iterator[Event]:
    """A melody, a bass line or chords, with a player's bends, vibrato and swells."""
    # Bowed and blown instruments are the most like a voice, so they get extra turns.
    program = between(40, 87) if chance(0.4) else between(0, 127)
    if role == "bass" and chance(0.7):
        program = between(32, 39)
    yield 0, "program_change", {"program": program}
    yield 0, "control_change", {"control": 1, "value": between(0, 127) * chance(0.4)}
    yield 0, "control_change", {"control": 91, "value": between(0, 127)}
    times = np.arange(0, PIECE_SECONDS - 0.1, 0.025)
    bend = wander(len(times), log_uniform(6, 50)) * log_uniform(200, 3500) * chance(0.4)
    bend += np.sin(2 * np.pi * rng.uniform(4, 7) * times) * log_uniform(300, 2500) * chance(0.3)
    swell = 100 + wander(len(times), log_uniform(4, 40)) * 22 * chance(0.5)
    for time, pitch, volume in zip(times, np.clip(bend, -8000, 8000), np.clip(swell, 30, 127)):
        yield time, "pitchwheel", {"pitch": int(pitch)}
        yield time, "control_change", {"control": 11, "value": int(volume)}

    center = between(28, 45) if role == "bass" else between(45, 80)
    place, start = int(np.searchsorted(keys, center)), 0.0
    pace, legato = (
        pick((0.5, 1, 2, 4) if role == "chords" else (0.25, 0.5, 1)),
        rng.uniform(0.4, 1.4),
    )
    while start < PIECE_SECONDS - 0.2:
        length = beat * pace * pick((0.5, 1, 1, 1, 1.5, 2, 3))
        place = min(len(keys) - 9, max(0, place + between(-2, 2)))
        for step in range(0 if chance(0.1) else between(2, 4) if role == "chords" else 1):
            onset = start + 0.03 * rng.random()
            yield from note(
                onset, length * min(1, legato), keys[place + 2 * step], between(55, 120)
            )
        start += length


def rendered_music(pieces: int) -> Iterator[Array]:
    timed = []
    for piece in range(pieces):
        beat, tonic, scale = 60 / rng.uniform(55, 180), between(0, 11), pick(SCALES)
        keys = [key for key in range(24, 108) if (key - tonic) % 12 in scale]
        roles = [pick(("melody", "melody", "chords", "bass")) for _ in range(pick((1, 1, 2, 3, 4)))]
        parts = {channel: part(role, beat, keys) for channel, role in enumerate(roles)}
        if chance(0.4):
            parts = ({} if chance(0.15) else parts) | {DRUM_CHANNEL: drums(beat)}
        for channel, played in parts.items():
            timed += [(piece * PIECE_SECONDS + t, kind, channel, data) for t, kind, data in played]
    track, now = mido.MidiTrack(), 0
    for time, kind, channel, data in sorted(timed, key=lambda event: event[0]):
        tick = round(time * 960)  # MIDI's default: 480 ticks a beat, two beats a second.
        track.append(mido.Message(kind, skip_checks=True, channel=channel, time=tick - now, **data))
        now = tick
    with tempfile.TemporaryDirectory() as folder:
        score, sound = Path(folder, "music.mid"), Path(folder, "music.wav")
        mido.MidiFile(tracks=[track]).save(score)
        options = ["-niq", "-C0", "-r", str(RATE), "-O", "float", "-o", "synth.polyphony=48"]
        subprocess.run(["fluidsynth", *options, "-F", sound, SOUND_FONT, score], check=True)
        for block in soundfile.blocks(sound, PIECE_SECONDS * RATE, dtype="float32"):
            if len(block) > RATE and block.std() > 1e-5:
                yield block.mean(1)


# The material, as mel energies

Bank = dict[str, list[Clip]]
# How often each kind of sound is a scene's background.
BACKGROUNDS = {"noise": 25, "synthetic": 14, "babble": 18, "rendered": 24, "music": 12, "tone": 7}


def copies(sounds: list[Array], count: int, speeds: float, rooms: list[Array]) -> list[Clip]:
    """So many changed excerpts. A long recording gets more of them, but not in proportion."""
    shares = np.sqrt([len(sound) for sound in sounds])
    clips = []
    for index in rng.choice(len(sounds), count, p=shares / shares.sum()) if sounds else ():
        speed = speeds ** rng.triangular(-1, 0, 1)
        samples = excerpt(sounds[index], int(6 * RATE * speed))
        samples = speed_up(np.resize(samples, max(len(samples), RATE // 2)), speed)
        samples = samples[::-1] if chance(0.15) else samples
        clips.append(Clip.of(energies(transmit(samples, rooms, 0.3))))
    return clips


def prepare_speech(material: list[Path], rooms: list[Array]) -> Bank:
    speech, tones, talkers = [], [], []
    for samples, rows, labels in utterances(entries(material, "speech")):
        speech += [Clip.of(rows, labels), spoken_copy(samples, labels, rooms)]
        tones.append(room_tone(rows, labels))
        spoken = np.flatnonzero(labels == 1)
        if len(spoken) > 120 and chance(0.3):
            talkers.append(unit(samples[spoken[0] * HOP : spoken[-1] * HOP]))
    crowds = (transmit(babble(talkers, rooms), rooms, 0) for _ in range(2500))
    return {
        "speech": [clip for clip in speech if clip],
        "tone": [clip for clip in tones if clip],
        "babble": [Clip.of(energies(crowd)) for crowd in crowds],
    }


def prepare_synthetic(rooms: list[Array]) -> Bank:
    kinds = (hiss, machine, machine, gusts, knocks, knocks, breaths, beeps, calls, siren, sweeps)
    noises = (transmit(unit(pick(kinds)()), rooms, 0.5) for _ in range(2200))
    pieces = [piece for _ in range(14) for piece in rendered_music(110)]
    return {
        "synthetic": [Clip.of(energies(noise)) for noise in noises],
        "rendered": copies(pieces, 4500, 1.4, rooms),
    }


def prepare_recorded(material: list[Path], rooms: list[Array]) -> Bank:
    return {
        "noise": copies(recordings(material, "noise"), 6000, 2.5, rooms),
        "music": copies(recordings(material, "music"), 3000, 1.6, rooms),
    }


# Examples, mixed afresh for every batch


def coloring(spread_db: float) -> Array:
    tilt = rng.normal() * np.linspace(-1, 1, FILTERS)
    curve = tilt + 0.7 * wander(FILTERS, between(2, 14))
    return np.asarray(10 ** (spread_db * rng.random() * curve / 10), np.float32)


def passband() -> Array:
    low_hz = log_uniform(80, 700) if chance(0.7) else 1
    high_hz = rng.uniform(3000, 4000) if chance(0.7) else rng.uniform(2200, 8000)
    gain = 1 / (1 + (low_hz / CENTERS_HZ) ** between(4, 24))
    gain /= 1 + (CENTERS_HZ / high_hz) ** between(12, 80)
    return np.asarray(gain + decibels(-70, -40), np.float32)


def white_noise(length: int) -> Array:
    """The energies of white noise of unit power. A filter of few bins varies the more."""
    bins = FILTERBANK.sum(0).numpy()
    rows = rng.standard_gamma(1 + bins / 3, (length, FILTERS)) * bins / (1 + bins / 3) / DE_EMPHASIS
    return np.asarray(rows / bins.sum(), np.float32)


def background(bank: Bank, length: int) -> Array:
    """Sound of unit power that is no voice."""
    clip = pick(bank[pick([k for k, n in BACKGROUNDS.items() if bank[k] for _ in range(n)])])
    rows = clip.rows(0, len(clip.labels))
    start = between(0, max(len(rows) - length, len(rows) // 4))
    rows = rows.take(np.arange(start, start + length), 0, mode="wrap") * coloring(10)
    if chance(0.2):
        rows *= np.exp(wander(length, length * log_uniform(0.005, 0.15)) * rng.random())[:, None]
    return np.asarray(rows / (power(rows).mean() + 1e-9))


def talk(bank: Bank, length: int) -> tuple[Array, Array]:
    """Utterances of about unit power, with or without pauses between them."""
    rows, labels = np.zeros((length, FILTERS), np.float32), np.zeros(length, np.int8)
    at = 0 if chance(0.65) else between(0, length * 2 // 3)
    while at < length - 8:
        clip = pick(bank["speech"])
        # Single words are numerous, but most speech is not like them.
        clip = pick(bank["speech"]) if len(clip.labels) < 70 else clip
        spoken = np.flatnonzero(clip.labels == 1)
        start = pick((0, spoken[0], spoken[between(0, len(spoken) // 2)]))
        stop = min(pick((len(clip.labels), spoken[-1] + 1)), start + length - at)
        rows[at : at + stop - start] = clip.rows(start, stop) * decibels(-3, 3)
        labels[at : at + stop - start] = clip.labels[start:stop]
        at += stop - start + (0 if chance(0.5) else between(0, 80))
    before = power(rows).sum()
    rows *= coloring(8)
    return rows * (before / (power(rows).sum() + 1e-9)), labels


def word(bank: Bank, length: int) -> tuple[Array, Array]:
    """A word, or a scrap of a sentence, with nothing before or after it."""
    clip = pick(bank["speech"])
    spoken = np.flatnonzero(clip.labels == 1)
    start, stop = spoken[0], min(spoken[-1] + 1, spoken[0] + length)
    return clip.rows(start, stop) * coloring(6), clip.labels[start:stop]


def scene(bank: Bank, length: int, short: bool) -> tuple[Array, Array]:
    """One setting at one level, with or without somebody speaking in it."""
    spoken = chance(0.7 if short else 0.58)
    if spoken:
        rows, labels = (word if short else talk)(bank, length)
        if not short and chance(0.08):
            other, interruptions = talk(bank, length)
            rows += other * decibels(-8, 0)
            labels = np.where(interruptions == 1, 1, labels)
        noise_db = pick(((5, 35), (20, 70)) if short else ((-4, 6), (-2, 12), (5, 25), (20, 60)))
    else:
        rows, labels = np.zeros((length, FILTERS), np.float32), np.zeros(length, np.int8)
        noise_db = (0, 0)
    noise = background(bank, len(rows))
    if chance(0.45):
        noise += background(bank, len(rows)) * decibels(-25, 0)
        noise /= power(noise).mean() + 1e-9
    rows = rows + noise / decibels(*noise_db)
    if chance(0.3):
        rows *= passband()
        if chance(0.3):  # Hiss that arises after the line.
            rows += power(rows).mean() * decibels(-60, -20) * white_noise(len(rows))
    if chance(0.08):  # Automatic gain control.
        level = ndimage.uniform_filter1d(power(rows), between(3, 40))
        rows *= ((np.abs(level) + 1e-4) ** -rng.uniform(0.2, 0.7))[:, None]
    return rows * decibels(-20, 20), labels


def example(bank: Bank) -> tuple[Array, Array]:
    """Scenes that follow each other abruptly, or with digital silence between them."""
    rows, labels = np.zeros((EXAMPLE_ROWS, FILTERS), np.float32), np.zeros(EXAMPLE_ROWS, np.int8)
    at, short = between(0, 1), chance(0.1)
    while at < EXAMPLE_ROWS - 12:
        length = between(12, 40) if short else between(50, 450)
        part_rows, part_labels = scene(bank, min(length, EXAMPLE_ROWS - at), short)
        rows[at : at + len(part_rows)], labels[at : at + len(part_rows)] = part_rows, part_labels
        at += len(part_rows) + (between(45, 70) if short else between(2, 60) * chance(0.2))
    if chance(0.2):  # A noise gate or a codec leaves a faint floor, and not quite silence.
        rows += background(bank, EXAMPLE_ROWS) * decibels(-100, -50)
    elif chance(0.5):  # A high-pass filter rings on into silence.
        ringing = signal.lfilter([1], [1, -0.08], rows.mean(1)) * decibels(-60, -35)
        rows += ringing[:, None] * (CENTERS_HZ[0] / CENTERS_HZ) ** 2
    return rows, labels


# The network


def features(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Each row's shape and its change from the last second, and which rows are audible."""
    level = rows.mean(2, keepdim=True)
    audible = (level > SILENCE).to(rows.dtype)
    level = level.clamp_min(SILENCE)
    shape = (rows / level + FLOOR).log_()
    logs = (shape + level.log()).mul_(audible)
    recent = torch.ones(rows.shape[1], rows.shape[1], dtype=rows.dtype).tril().triu(1 - HISTORY)
    change = (logs - recent @ logs / (recent @ audible).clamp_min(1)).clamp_(-LIMIT, LIMIT)
    return torch.cat([shape, change], 2).mul_(SCALE * audible), audible[..., 0]


def initial_weights() -> Weights:
    """Outputs by inputs, in the order of the weights file."""
    shapes = {"patch": (PATCH_CHANNELS, 8 * PATCH), "merge": (CHANNELS, PATCHES * PATCH_CHANNELS)}
    shapes |= {f"layer {i}": (CHANNELS, 3 * CHANNELS) for i in range(len(LAYERS))}
    weights = {}
    for name, (outputs, inputs) in (shapes | {"output": (2, CHANNELS)}).items():
        weights[name] = (torch.randn(outputs, inputs) / inputs**0.5).requires_grad_()
        weights[f"{name} bias"] = torch.zeros(outputs, requires_grad=True)
    return weights


def logits(weights: Weights, rows: Tensor, precision: torch.dtype) -> tuple[Tensor, Tensor]:
    """For a batch of an even number of rows: the log odds of speech, and which are audible."""

    def dense(name: str, x: Tensor) -> Tensor:
        matrix, bias = weights[name].to(precision), weights[f"{name} bias"].to(precision)
        return functional.linear(x, matrix, bias)

    x, audible = features(rows)
    batch, steps = len(rows), rows.shape[1] // 2
    # A silent step has no activations, so silence is the same as the padding at either end.
    live = audible.view(batch, steps, 2).amax(2, keepdim=True).to(precision)
    x = functional.pad(x.to(precision).view(batch, -1, FILTERS), (0, 0, 4, 0))
    x = x.unfold(1, 8, 4).unfold(2, PATCH, PATCH_HOP).reshape(batch, steps, PATCHES, -1)
    x = dense("merge", dense("patch", x).relu().flatten(2)) * live
    for index, (dilation, ahead) in enumerate(LAYERS):
        padded = functional.pad(x.relu(), (0, 0, 2 * dilation - ahead, ahead))
        taps = torch.cat([padded[:, tap * dilation :][:, :steps] for tap in range(3)], 2)
        x = torch.addcmul(x, dense(f"layer {index}", taps), live)
    return dense("output", x.relu()).flatten(1).to(rows.dtype), audible


def train(bank: Bank, weights: Weights, out: Path) -> None:
    hidden = [w for name, w in weights.items() if w.ndim == 2 and name != "output"]
    others = [w for name, w in weights.items() if w.ndim == 1 or name == "output"]
    optimizers = (
        torch.optim.Muon(hidden, lr=LEARNING_RATE, weight_decay=0.03),
        torch.optim.AdamW(others, lr=LEARNING_RATE / 4),
    )
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(o, lambda i: min((i + 1) / 50, 1 - i / DECAY_STEPS))
        for o in optimizers
    ]
    losses = []
    for step in range(1, STEPS + 1):
        examples = zip(*(example(bank) for _ in range(BATCH)))
        rows, labels = (torch.from_numpy(np.stack(column)) for column in examples)
        odds, audible = logits(weights, rows, torch.bfloat16)
        counted = audible * (labels != UNSURE)
        loss = functional.binary_cross_entropy_with_logits(odds, (labels == 1).float(), counted)
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        for optimizer, schedule in zip(optimizers, schedules):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        losses.append(loss.item())
        if step % 250 == 0:
            print(f"step {step}: loss {np.mean(losses[-250:]):.4f}", flush=True)
            save(weights, out)


def save(weights: Weights, path: Path) -> None:
    """Little-endian bfloat16. A matrix is inputs by outputs, and its bias follows it."""
    values = torch.cat([w.detach().t().flatten() for w in weights.values()])
    path.write_bytes(values.bfloat16().view(torch.int16).numpy().astype("<i2").tobytes())


def load(path: Path) -> Weights:
    values = torch.tensor(np.fromfile(path, "<i2")).view(torch.bfloat16).float()
    shapes = {name: w.t().shape for name, w in initial_weights().items()}
    parts = torch.split(values, [shape.numel() for shape in shapes.values()])
    return {name: part.view(shapes[name]).t() for name, part in zip(shapes, parts)}


def write_reference(weights: Weights, samples: Array, path: Path) -> None:
    """The probability of each row in double precision, which the crate's tests compare with."""
    rows = torch.tensor(energies(samples)).double()
    odds, audible = logits(
        weights, functional.pad(rows, (0, 0, 0, len(rows) % 2))[None], rows.dtype
    )
    np.savetxt(path, (odds.sigmoid() * audible)[0, : len(rows)].numpy(), "%.6f")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("material", type=Path, nargs="+", metavar="MATERIAL")
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)

    crate, rooms = Path(__file__).resolve().parent, recordings(args.material, "rooms")
    bank = prepare_speech(args.material, rooms)
    bank |= prepare_synthetic(rooms) | prepare_recorded(args.material, rooms)
    train(bank, initial_weights(), crate / "weights.bin")
    clip = read(crate / "../../samples/test/john.flac")
    write_reference(load(crate / "weights.bin"), clip, crate / "tests/data/john.txt")


if __name__ == "__main__":
    main()

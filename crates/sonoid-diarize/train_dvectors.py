#!/usr/bin/env python3
"""Trains the d-vector network and writes its weights. It takes about 6 minutes on one core.

The MATERIAL folders hold, between them, audio files in speech/SPEAKER/, noise/ and rooms/ (impulse
responses). The network learns to name the speaker of about a second of speech.

Needs numpy, scipy, soundfile, soxr and torch.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr
import torch
from numpy.typing import NDArray
from scipy import signal
from torch import Tensor, nn
from torch.nn import functional

Array = NDArray[Any]
# A speaker's log energies, dry and in a room, with a row for each 20 ms.
Speaker = list[Array]

# These must agree with src/network.rs.
RATE, FRAME, HOP, FFT, FILTERS, FLOOR = 16_000, 640, 320, 1024, 80, 1e-4
CHANNELS, HIDDEN, DIMENSIONS, DILATIONS = 128, 512, 96, (1, 2)

# Brings the log spectra to about zero mean and unit variance.
SHIFT, GAIN = 3.0, 0.4
# Each speed makes another speaker.
SPEEDS = 1.0, 0.9, 1.1
LEAST_SECONDS, MOST_SECONDS = 3, 90
STEPS, BATCH, ROWS, LEARNING_RATE = 6_000, 256, (32, 48, 64), 0.006
# Folders that start so are drawn more often: they hold the most adults with long speech.
FAVOURED = {"an4": 2.0, "librispeech": 1.5}
# Of the additive-margin softmax.
SCALE, MARGIN = 24.0, 0.15

rng = np.random.default_rng(0)


def read(path: Path) -> Array:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return np.asarray(soxr.resample(samples.mean(1), rate, RATE))


def energies(samples: Array) -> Array:
    """Mel energies with a mean of 1."""
    bins = np.log1p(np.fft.rfftfreq(FFT, 1 / RATE) / 700)
    low, high = np.log1p(50 / 700), np.log1p(7600 / 700)
    edges, width = np.linspace(low, high, FILTERS + 2, retstep=True)
    filterbank = np.maximum(0, 1 - np.abs(bins[:, None] - edges[1:-1]) / width)
    frames = torch.tensor(np.r_[samples[0], samples[1:] - 0.97 * samples[:-1]]).float()
    frames = frames.unfold(0, FRAME, HOP) * torch.hamming_window(FRAME, periodic=False)
    rows = torch.fft.rfft(frames, FFT).abs().square() @ torch.tensor(filterbank).float()
    return np.asarray(rows / rows.mean())


def without_pauses(samples: Array) -> Array:
    """The loud parts of a clip and their surroundings, at one level."""
    frames = samples[: len(samples) // 160 * 160].reshape(-1, 160)
    if len(frames) < 30:
        return samples[:0]
    power = frames.var(1)
    loud = power > max(np.quantile(power, 0.95) / 100, np.quantile(power, 0.1) * 4)
    if loud.sum() < 15:
        return samples[:0]
    kept = frames[np.convolve(loud, np.ones(15), "same") > 0].ravel()
    return np.asarray(kept / kept.std())


def speakers_of(folder: Path, rooms: list[Array]) -> list[Speaker]:
    clips = [without_pauses(read(path)) for path in sorted(folder.iterdir())]
    speech = np.concatenate([np.zeros(0), *clips])[: MOST_SECONDS * RATE]
    speakers = []
    for speed in SPEEDS if len(speech) >= LEAST_SECONDS * RATE else ():
        dry = soxr.resample(speech, RATE * speed, RATE, "LQ")
        wet = signal.oaconvolve(dry, rooms[rng.integers(len(rooms))][: RATE // 2])[: len(dry)]
        speakers.append([np.log(energies(x) + 1e-8).astype(np.float16) for x in (dry, wet)])
    return speakers


class Pool:
    """Recordings laid end to end, from which excerpts are drawn."""

    def __init__(self, recordings: list[Array]) -> None:
        self.rows = torch.from_numpy(np.concatenate(recordings))
        self.lengths = np.array([len(rows) for rows in recordings])
        self.starts = np.cumsum(self.lengths) - self.lengths

    def excerpts(self, chosen: Array, rows: int) -> Tensor:
        starts = self.starts[chosen] + rng.integers(self.lengths[chosen] - rows)
        return self.rows[torch.from_numpy(starts[:, None] + np.arange(rows))].float()


def colours(count: int, spread: float) -> Tensor:
    """Random smooth frequency responses."""
    orders = torch.arange(1, 7)[:, None]
    curves = torch.cos(orders * torch.linspace(0, np.pi, FILTERS)) / orders**0.7
    return (spread * torch.randn(count, 1, 6) @ curves).exp()


def degrade(speech: Tensor, noises: Pool) -> Tensor:
    """Adds noise at 5 to 30 dB to some, gives all a microphone, and makes a few telephone calls."""
    count, rows = 2 * len(speech) // 5, speech.shape[1]
    noise = noises.excerpts(rng.integers(len(noises.lengths), size=count), rows)
    noise *= colours(count, 1.0)
    level = 10 ** (-0.5 - 2.5 * torch.rand(count, 1, 1))
    speech[:count] += noise * (level / (noise.mean((1, 2), keepdim=True) + 1e-9))

    response, filters = colours(len(speech), 0.35), torch.arange(FILTERS)
    low, high, chance = torch.rand(3, len(speech), 1, 1)
    line = torch.sigmoid(1.2 * (filters - 9 * low)) * torch.sigmoid(2.5 * (57 + 3 * high - filters))
    return speech * torch.where(chance < 0.12, response * (line + 1e-6), response)


class Layer(nn.Module):  # type: ignore[misc, unused-ignore]
    """A dense layer with batch normalisation, which is folded into it for export."""

    def __init__(self, inputs: int, outputs: int, affine: bool = True) -> None:
        super().__init__()
        self.dense, self.norm = nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs, affine=affine)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(self.dense(x).flatten(0, -2)).view(*x.shape[:-1], -1)


class Network(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self.input = Layer(2 * FILTERS, CHANNELS)
        self.convolutions = nn.ModuleList(Layer(3 * CHANNELS, CHANNELS) for _ in DILATIONS)
        self.hidden = nn.Linear(CHANNELS, HIDDEN)
        self.pooled = nn.BatchNorm1d(HIDDEN)
        self.output = Layer(HIDDEN, DIMENSIONS, affine=False)

    def forward(self, rows: Tensor) -> Tensor:
        shapes = torch.log(rows / (rows.mean(-1, keepdim=True) + 1e-12) + FLOOR)
        with torch.autocast("cpu", torch.bfloat16):
            x = self.input(GAIN * (shapes + SHIFT).view(len(rows), -1, 2 * FILTERS)).relu()
            for layer, dilation in zip(self.convolutions, DILATIONS, strict=True):
                padded = functional.pad(x, (0, 0, dilation, dilation))
                taps = padded[:, : -2 * dilation], x, padded[:, 2 * dilation :]
                x = x + layer(torch.cat(taps, -1)).relu()
            x = self.hidden(x).relu().mean(1)
        return functional.normalize(self.output(self.pooled(x.float())))


def train(speakers: list[Speaker], weights: list[float], noises: list[Array]) -> Network:
    torch.manual_seed(0)
    speech, noise = Pool([rows for speaker in speakers for rows in speaker]), Pool(noises)
    # A speaker with little speech is drawn less often, or their words would be learnt.
    chances = speech.lengths[::2] ** 0.85 * weights
    network, classes = Network(), nn.Parameter(0.1 * torch.randn(len(speakers), DIMENSIONS))
    optimizer = torch.optim.AdamW(
        [*network.parameters(), classes], LEARNING_RATE, (0.9, 0.98), weight_decay=0.05, fused=True
    )
    for step in range(STEPS):
        rate = LEARNING_RATE * min(1, (step + 1) / 100) * (1 - step / STEPS)
        optimizer.param_groups[0]["lr"] = rate
        who = rng.choice(len(speakers), BATCH, p=chances / chances.sum())
        batch = speech.excerpts(2 * who + (rng.random(BATCH) < 0.55), rng.choice(ROWS)).exp()
        vectors = network(degrade(batch, noise))
        with torch.autocast("cpu", torch.bfloat16):
            cosines = (vectors @ functional.normalize(classes).T).float()
        cosines[np.arange(BATCH), who] -= MARGIN * min(1, 2 * step / STEPS)
        loss = functional.cross_entropy(SCALE * cosines, torch.from_numpy(who))
        optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call, unused-ignore]
        optimizer.step()
        if step % 500 == 0:
            print(f"step {step}: loss {loss.item():.2f}", flush=True)
    return network


def export(network: Network) -> bytes:
    """Each layer's weights, inputs by outputs, and then its bias, as bfloat16."""

    def linear(norm: Any) -> tuple[Tensor, Tensor]:
        gain = (norm.running_var + norm.eps).rsqrt() * (norm.weight if norm.affine else 1)
        return gain, (norm.bias if norm.affine else 0) - gain * norm.running_mean

    def fold(layer: Any, before: tuple[Any, Any] = (1, 0)) -> list[Tensor]:
        """Takes in the layer's normalisation, and a gain and a shift of its inputs."""
        weights, (gain, shift) = layer.dense.weight, linear(layer.norm)
        bias = layer.dense.bias + (weights * before[1]).sum(1)
        return [(weights * before[0]).T * gain, bias * gain + shift]

    parts = fold(network.input, (GAIN, GAIN * SHIFT))
    parts += [part for layer in network.convolutions for part in fold(layer)]
    parts += [network.hidden.weight.T, network.hidden.bias]
    parts += fold(network.output, linear(network.pooled))
    values = torch.cat([part.detach().flatten() for part in parts])
    return bytes(values.bfloat16().view(torch.int16).numpy().astype("<i2").tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("material", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("weights.bin"))
    args = parser.parse_args()

    def entries(kind: str) -> list[Path]:
        return [path for folder in args.material for path in sorted(folder.glob(f"{kind}/*"))]

    rooms = [read(path) for path in entries("rooms")]
    speakers, weights = [], []
    for folder in entries("speech"):
        for speaker in speakers_of(folder, rooms):
            speakers.append(speaker)
            weights.append(FAVOURED.get(folder.name.split("-")[0], 1.0))
    noises = [read(path)[: 60 * RATE] for path in entries("noise")]
    noises = [energies(noise) for noise in noises if len(noise) > 3 * RATE]
    args.out.write_bytes(export(train(speakers, weights, noises)))


if __name__ == "__main__":
    main()

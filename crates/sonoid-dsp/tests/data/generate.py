"""Writes outside.json: what other tools make of the signal that the tests also compute.

Needs kaldi-native-fbank, NumPy and SciPy.
"""

import json
from pathlib import Path
from typing import Any

import kaldi_native_fbank as knf
import numpy as np
from numpy.typing import NDArray
from scipy.signal import butter, resample_poly, sosfilt

Signal = NDArray[np.float64]


def signal(length: int) -> Signal:
    """A sweep over a hash that sounds like noise."""
    n = np.arange(length)
    return np.asarray(0.5 * np.sin(0.0011 * n * n) + (n * n * 7919 % 1009) / 5045 - 0.1)


def kaldi(mel: dict[str, Any], cepstra: int) -> dict[str, Any]:
    rate = mel["sample_rate"]
    samples = signal(mel["frame_length"] + 2 * mel["hop"])
    # Kaldi emphasises each frame alone, so the whole signal is emphasised here instead.
    samples[1:] -= mel["pre_emphasis"] * samples[:-1]
    fbank, mfcc = knf.FbankOptions(), knf.MfccOptions()
    for options in (fbank, mfcc):
        frame, bank = options.frame_opts, options.mel_opts
        frame.samp_freq, frame.dither, frame.preemph_coeff = rate, 0, 0
        frame.frame_length_ms = 1000 * mel["frame_length"] / rate
        frame.frame_shift_ms = 1000 * mel["hop"] / rate
        frame.window_type = {"hann": "hanning"}.get(mel["window"], mel["window"])
        frame.remove_dc_offset, options.use_energy = False, False
        bank.num_bins, bank.low_freq, bank.high_freq = (
            mel["filters"],
            mel["low_hz"],
            mel["high_hz"],
        )
    fbank.use_log_fbank, mfcc.num_ceps, mfcc.cepstral_lifter = False, cepstra, 0
    case: dict[str, Any] = {"mel": mel}
    for name, stream in (
        ("energies", knf.OnlineFbank(fbank)),
        ("cepstra", knf.OnlineMfcc(mfcc)),
    ):
        stream.accept_waveform(rate, samples.tolist())
        case[name] = [rounded(stream.get_frame(t)) for t in range(stream.num_frames_ready)]
    return case


def fbank(rate: int, length: int) -> dict[str, Any]:
    """Kaldi's own defaults, on a signal with an offset, and with frames that overhang its ends."""
    options = knf.FbankOptions()
    options.frame_opts.samp_freq, options.frame_opts.dither = rate, 0
    options.frame_opts.snip_edges, options.mel_opts.num_bins = False, 80
    stream = knf.OnlineFbank(options)
    stream.accept_waveform(rate, (signal(length) + 0.3).tolist())
    stream.input_finished()
    frames = [rounded(stream.get_frame(t)) for t in range(stream.num_frames_ready)]
    return {"sample_rate": rate, "length": length, "log_energies": frames}


def telephone(samples: Signal) -> Signal:
    band = sosfilt(butter(6, (300, 3400), "bandpass", fs=16000, output="sos"), samples)
    line = resample_poly(band, 1, 2)
    full_scale = 2 * np.abs(line).max()
    code = np.round(127 * np.log1p(255 * np.abs(line) / full_scale) / np.log(256))
    decoded = np.sign(line) * (256 ** (code / 127) - 1) / 255 * full_scale
    return np.asarray(resample_poly(decoded, 2, 1))


def rounded(values: Any) -> list[float]:
    return [float(f"{value:.6g}") for value in values]


def main() -> None:
    names = "sample_rate frame_length hop fft_size filters low_hz high_hz pre_emphasis window"
    cases = [
        ((16000, 512, 160, 512, 80, 50, 7600, 0.97, "hamming"), 24),
        ((16000, 512, 128, 512, 56, 0, 8000, 0.97, "hamming"), 48),
        ((8000, 192, 96, 256, 24, 300, 3400, 0.0, "hann"), 17),
    ]
    outside = {
        "kaldi": [kaldi(dict(zip(names.split(), mel)), cepstra) for mel, cepstra in cases],
        "fbank": [fbank(*case) for case in ((16000, 720), (16000, 90), (16000, 79), (8000, 279))],
        "telephone": rounded(telephone(signal(600))),
    }
    Path(__file__).with_name("outside.json").write_text(json.dumps(outside) + "\n")


if __name__ == "__main__":
    main()

"""fbank, with the arguments and the results of torchaudio.compliance.kaldi's."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from ._arrays import take
from ._chain import Chain
from ._steps import Fft, Frames, Mel

_WINDOWS = {"povey": "povey", "hamming": "hamming", "hanning": "hann", "rectangular": "rectangular"}
# The only values that these may have.
_FIXED = {"dither": 0, "use_energy": False, "use_power": True, "vtln_warp": 1}
# These have no effect without one of those, or are the same either way.
_IDLE = {"energy_floor", "htk_compat", "raw_energy", "vtln_high", "vtln_low"}
_FULL_SCALES = {"int8": 2.0**7, "int16": 2.0**15}


@functools.lru_cache(32)
def _chain(frames: tuple[tuple[str, Any], ...], blackman: float | None, mel: tuple[tuple[str, Any], ...]) -> Chain:
    settings = dict(frames)
    if blackman is not None:
        turns = np.linspace(0, 2 * np.pi, settings["frame_size"])
        settings["window"] = blackman - 0.5 * np.cos(turns) + (0.5 - blackman) * np.cos(2 * turns)
    chain: Chain = Frames(**settings) | Fft() | Mel(mel_scale="kaldi", norm="none", floor=2.0**-23, **dict(mel))
    return chain


def _mirrored(xp: Any, x: Any, size: int, hop: int) -> Any:
    """So that frame k is centred in hop k. Kaldi's mirror repeats the end samples."""
    length = x.shape[-1]
    first = hop // 2 - size // 2
    end = first + ((length + hop // 2) // hop - 1) * hop + size
    places = np.arange(first, max(first, end)) % (2 * length)
    places = np.minimum(places, 2 * length - 1 - places)
    before, after = max(0, -first), max(0, end - length)
    pieces = [
        x[..., places[:before].tolist()],
        x[..., max(first, 0) : end],
        x[..., places[len(places) - after :].tolist()],
    ]
    return xp.concatenate(pieces, -1)


def fbank(
    waveform: Any,
    *,
    blackman_coeff: float = 0.42,
    channel: int = -1,
    frame_length: float = 25.0,
    frame_shift: float = 10.0,
    high_freq: float = 0.0,
    low_freq: float = 20.0,
    min_duration: float = 0.0,
    num_mel_bins: int = 23,
    preemphasis_coefficient: float = 0.97,
    remove_dc_offset: bool = True,
    round_to_power_of_two: bool = True,
    sample_frequency: float = 16000.0,
    snip_edges: bool = True,
    subtract_mean: bool = False,
    use_log_fbank: bool = True,
    window_type: str = "povey",
    **others: Any,
) -> Any:
    """As Kaldi's fbank: (samples,) or (..., channels, samples) to (..., frames, num_mel_bins), in float32.

    Samples count as they are, so floats need a factor of 32768 to give what Kaldi gives for a WAV file.
    """
    for name, value in others.items():
        if name not in _FIXED and name not in _IDLE:
            raise TypeError(f"fbank has no argument {name!r}")
        if value != _FIXED.get(name, value):
            raise ValueError(f"{name}={value!r} is not supported: use {_FIXED[name]!r}")
    if window_type not in (*_WINDOWS, "blackman"):
        raise ValueError(f"window_type={window_type!r} is no choice: use blackman, {', '.join(_WINDOWS)}")
    library, x = take(waveform)
    if x.ndim == 0 or library.dtype(x).startswith("complex") or (x.ndim > 1 and channel >= x.shape[-2]):
        raise ValueError(
            f"the waveform is {library.dtype(x)} of the shape {tuple(x.shape)}, with no real channel {max(channel, 0)}"
        )
    x = x[..., max(channel, 0), :] if x.ndim > 1 else x
    if library.dtype(x) not in ("float32", *_FULL_SCALES):
        x = library.astype(x, "float32")
    size, hop = (int(sample_frequency * each * 0.001) for each in (frame_length, frame_shift))
    if size < 2 or hop < 1:
        raise ValueError(
            f"frame_length={frame_length} and frame_shift={frame_shift} are too short for the sample_frequency"
        )
    if x.shape[-1] < min_duration * sample_frequency:
        x = x[..., :0]
    if not snip_edges and x.shape[-1] > 0:
        x = _mirrored(library.xp, x, size, hop)
    frames = {
        "frame_size": size,
        "hop_size": hop,
        "fft_size": -1 if round_to_power_of_two else 0,
        "window": _WINDOWS.get(window_type),
        "symmetric": True,
        "center": False,
        "remove_mean": bool(remove_dc_offset),
        "pre_emphasis": preemphasis_coefficient,
    }
    mel = {
        "bands": num_mel_bins,
        "min_frequency": low_freq,
        "max_frequency": high_freq if high_freq > 0 else sample_frequency / 2 + high_freq,
        "output": "ln" if use_log_fbank else "power",
        "gain": _FULL_SCALES.get(library.dtype(x), 1.0) ** 2,
    }
    chain = _chain(tuple(frames.items()), blackman_coeff if window_type == "blackman" else None, tuple(mel.items()))
    bands = chain._apply(x, sample_frequency)
    return bands - library.mean(bands, -2)[..., None, :] if subtract_mean and bands.shape[-2] > 0 else bands

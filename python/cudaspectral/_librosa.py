"""stft, istft, melspectrogram and mfcc, with the arguments and the results of librosa's."""

from __future__ import annotations

import functools
import numbers
import warnings
from typing import Any

import numpy as np

from ._arrays import Library, as_floats, take
from ._chain import Chain, Step
from ._rows import apply_step, invert
from ._steps import Bands, Fft, Frames
from ._windows import window_bytes

_PAD_MODES = {"constant": "zero", "reflect": "reflect"}


def _positive(name: str, value: Any) -> int:
    if not isinstance(value, numbers.Integral) or value < 1:
        raise ValueError(f"{name}={value!r} is not a positive integer")
    return int(value)


def _check_result(dtype: Any, single: str, out: Any = None) -> None:
    if dtype is not None and str(dtype) != f"torch.{single}" and np.dtype(dtype) != single:
        raise ValueError(f"dtype={dtype!r} is not supported: results are {single}")
    if out is not None:
        raise ValueError("out is not supported: use the array that is returned")


@functools.lru_cache(32)
def _frames(n_fft: int, hop_length: int, window: bytes, center: bool, pad_mode: str) -> Chain:
    values = np.frombuffer(window)
    if len(values) > n_fft:
        raise ValueError(f"win_length={len(values)} is more than n_fft={n_fft}")
    frames: Chain = Frames(
        window=values, hop_size=hop_length, fft_size=n_fft, window_align="center", center=center, pad_mode=pad_mode
    )
    return frames


def _framing(
    n_fft: int, hop_length: int | None, win_length: int | None, window: Any, center: bool, pad_mode: Any
) -> tuple[Any, ...]:
    """The arguments of _frames()."""
    n_fft = _positive("n_fft", n_fft)
    win_length = n_fft if win_length is None else _positive("win_length", win_length)
    hop_length = _positive("hop_length", win_length // 4 if hop_length is None else hop_length)
    if center and pad_mode not in _PAD_MODES:
        raise ValueError(f"pad_mode={pad_mode!r} is not supported: use constant or reflect")
    return n_fft, hop_length, window_bytes(window, win_length), bool(center), _PAD_MODES[pad_mode] if center else "zero"


@functools.lru_cache(32)
def _transform(framing: tuple[Any, ...], output: str = "complex", bank: tuple[Any, ...] | None = None) -> Chain:
    spectra: Chain = _frames(*framing) | Fft(output=output)
    return spectra if bank is None else spectra | _mel_bank(*bank)


def _analyze(chain: Chain, y: Any, framing: tuple[Any, ...]) -> Any:
    library, y = take(y)
    n_fft, center = framing[0], framing[3]
    if y.ndim == 0 or y.shape[-1] == 0 or library.dtype(y).startswith("complex"):
        raise ValueError(
            f"y is {library.dtype(y)} of the shape {tuple(y.shape)}, and not real samples along its last axis"
        )
    if n_fft > y.shape[-1]:
        if not center:
            raise ValueError(
                f"n_fft={n_fft} is more than the {y.shape[-1]} samples of y, which center=False leaves as they are"
            )
        warnings.warn(f"n_fft={n_fft} is more than the {y.shape[-1]} samples of y", stacklevel=3)
    return chain._apply(y, 1)


def stft(
    y: Any,
    *,
    n_fft: int = 2048,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Any = "hann",
    center: bool = True,
    dtype: Any = None,
    pad_mode: str = "constant",
    out: None = None,
) -> Any:
    """As librosa.stft: (..., samples) to (..., 1 + n_fft // 2, frames), in complex64. Integers have full scale 1."""
    _check_result(dtype, "complex64", out)
    framing = _framing(n_fft, hop_length, win_length, window, center, pad_mode)
    return _analyze(_transform(framing), y, framing).swapaxes(-1, -2)


def istft(
    stft_matrix: Any,
    *,
    hop_length: int | None = None,
    win_length: int | None = None,
    n_fft: int | None = None,
    window: Any = "hann",
    center: bool = True,
    dtype: Any = None,
    length: int | None = None,
    out: None = None,
) -> Any:
    """As librosa.istft: (..., bins, frames) to (..., samples), in float32."""
    _check_result(dtype, "float32", out)
    library, spectra = take(stft_matrix)
    if spectra.ndim < 2:
        raise ValueError(f"stft_matrix has the shape {tuple(spectra.shape)}, and not (..., bins, frames)")
    bins, frames = spectra.shape[-2:]
    framing = _framing(2 * (bins - 1) if n_fft is None else n_fft, hop_length, win_length, window, center, "constant")
    n_fft, hop = framing[:2]
    spectra = as_floats(library, spectra, is_complex=True).swapaxes(-1, -2)
    spectra = library.pad(spectra[..., : n_fft // 2 + 1], 0, max(0, n_fft // 2 + 1 - bins))
    length = length or max(0, hop * (frames - 1) + (n_fft % 2 if center else n_fft))
    return invert(_transform(framing), spectra, 1, length, None, {}, least_share=0)


def _mel_corners(low: float, high: float, count: int, htk: bool) -> Any:
    """In Hz. Slaney's scale has 15 even steps up to 1 kHz, and from there 27 for each factor of 6.4."""
    ends = np.array([low, high], float)
    if htk:
        return 700 * np.expm1(np.linspace(*np.log1p(ends / 700), count))
    growth = np.log(6.4) / 27
    mels = np.linspace(*(np.minimum(ends, 1000) * 0.015 + np.log(np.maximum(ends, 1000) / 1000) / growth), count)
    return np.minimum(mels, 15) / 0.015 * np.exp(growth * np.maximum(mels - 15, 0))


@functools.lru_cache(32)
def _mel_bank(sr: float, n_fft: int, n_mels: int, fmin: float, fmax: float, htk: bool, norm: Any) -> Step:
    """Mel takes neither a rate that is no whole number nor a norm that is a number, so these are weights."""
    if not (0 < sr < np.inf and -700 < fmin < fmax < np.inf):
        raise ValueError(f"sr={sr}, fmin={fmin} and fmax={fmax} leave no room for mel bands")
    corners = _mel_corners(fmin, fmax, n_mels + 2, htk)
    hz = np.fft.rfftfreq(n_fft, 1 / sr)
    weights = np.array([np.interp(hz, corners[band : band + 3], [0, 1, 0]) for band in range(n_mels)])
    if norm == "slaney":
        weights *= 2 / (corners[2:] - corners[:-2])[:, None]
    elif isinstance(norm, numbers.Real) and (float(norm) >= 0 or norm == -np.inf):
        lengths = np.linalg.norm(weights, float(norm), axis=1, keepdims=True)
        weights /= np.where(lengths > 0, lengths, 1)
    elif norm is not None:
        raise ValueError(f"norm={norm!r} is not supported: use 'slaney', None or the order of a norm")
    if empty := np.count_nonzero(~weights.any(axis=1)):
        warnings.warn(f"{empty} of {n_mels} mel bands are empty: raise n_fft, or lower n_mels or fmax", stacklevel=2)
    bank: Step = Bands(weights=weights)
    return bank


def _rows_of(S: Any, axis: str) -> tuple[Library, Any]:
    """(..., `axis`, frames) as floats, with the frames first."""
    library, S = take(S)
    if S.ndim < 2 or library.dtype(S).startswith("complex"):
        raise ValueError(f"S is {library.dtype(S)} of the shape {tuple(S.shape)}, and not real (..., {axis}, frames)")
    return library, as_floats(library, S).swapaxes(-1, -2)


def _through_bank(bank: Step, n_fft: int, library: Library, rows: Any) -> Any:
    """Takes the rows for the powers of `n_fft` points, and gives (..., bands, frames)."""
    powers = _transform(_framing(n_fft, 1, None, "boxcar", False, None), "power")
    return apply_step(powers, "float32", bank, library, rows).swapaxes(-1, -2)


def melspectrogram(
    *,
    y: Any = None,
    sr: float = 22050,
    S: Any = None,
    n_fft: int = 2048,
    hop_length: int | None = 512,
    win_length: int | None = None,
    window: Any = "hann",
    center: bool = True,
    pad_mode: str = "constant",
    power: float = 2.0,
    n_mels: int = 128,
    fmin: float = 0.0,
    fmax: float | None = None,
    htk: bool = False,
    norm: str | float | None = "slaney",
    dtype: Any = np.float32,
) -> Any:
    """As librosa.feature.melspectrogram: (..., samples) or a spectrogram `S` to (..., n_mels, frames), in float32."""
    _check_result(dtype, "float32")
    if (y is None) == (S is None):
        raise ValueError("melspectrogram takes either y or S")
    mel = (_positive("n_mels", int(n_mels)), float(fmin), float(sr / 2 if fmax is None else fmax), bool(htk), norm)
    if S is None:
        framing = _framing(n_fft, hop_length, win_length, window, center, pad_mode)
        if power == 2:
            return _analyze(_transform(framing, bank=(float(sr), n_fft, *mel)), y, framing).swapaxes(-1, -2)
        library, rows = take(_analyze(_transform(framing, "magnitude"), y, framing))
        rows = rows if power == 1 else rows ** float(power)
    else:
        library, rows = _rows_of(S, "bins")
        n_fft = n_fft if n_fft is not None and n_fft // 2 + 1 == rows.shape[-1] else 2 * (rows.shape[-1] - 1)
    return _through_bank(_mel_bank(float(sr), n_fft, *mel), n_fft, library, rows)


@functools.lru_cache(32)
def _cosines(count: int, bands: int, dct_type: int, norm: str | None, lifter: float) -> Step:
    from scipy import fft

    weights = fft.dct(np.eye(bands), dct_type, axis=0, norm=norm)[:count]
    if lifter > 0:
        weights *= 1 + lifter / 2 * np.sin(np.pi * np.arange(1, len(weights) + 1) / lifter)[:, None]
    bank: Step = Bands(weights=weights)
    return bank


def mfcc(
    *,
    y: Any = None,
    sr: float = 22050,
    S: Any = None,
    n_mfcc: int = 20,
    dct_type: int = 2,
    norm: str | None = "ortho",
    lifter: float = 0,
    mel_norm: str | float | None = "slaney",
    **kwargs: Any,
) -> Any:
    """As librosa.feature.mfcc: (..., samples) or mel bands `S` in dB to (..., n_mfcc, frames), in float32.

    Like that, it clamps at 80 dB under the maximum of the whole array. Other arguments go to melspectrogram().
    """
    if not lifter >= 0:
        raise ValueError(f"lifter={lifter} is out of range: use 0 or more")
    library, rows = _rows_of(melspectrogram(y=y, sr=sr, norm=mel_norm, **kwargs) if S is None else S, "bands")
    if S is None and 0 not in rows.shape:
        rows = 10 * library.xp.log10(rows.clip(1e-10, None))
        rows = library.xp.maximum(rows, rows.max() - 80)
    bands = rows.shape[-1]
    cosines = _cosines(_positive("n_mfcc", n_mfcc), bands, dct_type, norm, float(lifter))
    return _through_bank(cosines, 2 * bands - 1, library, rows)

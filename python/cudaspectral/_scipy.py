"""welch, csd, coherence and spectrogram, with the arguments and the results of SciPy's."""

from __future__ import annotations

import functools
import math
import operator
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Library, as_floats, take
from ._chain import Chain
from ._steps import Fft, Frames
from ._windows import is_named, window_bytes

Detrend = str | bool | Callable[[Any], Any] | None

_OUTPUTS = {"psd": "power", "complex": "complex", "magnitude": "magnitude", "angle": "complex", "phase": "complex"}


class _Segments(NamedTuple):
    window: bytes
    hop: int
    nfft: int

    @property
    def size(self) -> int:
        return len(self.window) // 8


def _segments(
    length: int, window: Any, nperseg: int | None, noverlap: int | None, nfft: int | None, overlap_divisor: int
) -> _Segments:
    if nperseg is not None and (nperseg := int(nperseg)) < 1:
        raise ValueError(f"nperseg={nperseg} is not a positive integer")
    if is_named(window) and (nperseg := nperseg or 256) > length:
        warnings.warn(f"nperseg={nperseg} is more than the {length} samples, and becomes that", stacklevel=3)
        nperseg = length
    values = window_bytes(window, nperseg)
    size = len(values) // 8
    noverlap = size // overlap_divisor if noverlap is None else int(noverlap)
    nfft = size if nfft is None else int(nfft)
    if size > length:
        raise ValueError(f"the window has {size} values, and the signal only {length} samples")
    if noverlap >= size or nfft < size:
        raise ValueError(f"nperseg={size} must be more than noverlap={noverlap}, and no more than nfft={nfft}")
    return _Segments(values, size - noverlap, nfft)


@functools.lru_cache(32)
def _cutter(size: int, hop: int, remove_mean: bool) -> Chain:
    frames: Chain = Frames(frame_size=size, hop_size=hop, window="rectangular", center=False, remove_mean=remove_mean)
    return frames


@functools.lru_cache(32)
def _transform(segments: _Segments, remove_mean: bool, output: str, fs: float, scaling: str) -> tuple[Chain, float]:
    """And the factor that its powers still need. Other outputs have theirs in the window."""
    window = np.frombuffer(segments.window)
    squares = float(window @ window)
    divisor = fs * squares if scaling == "density" else float(window.sum()) ** 2
    if not divisor > 0:
        raise ValueError(f"the window sums to 0, so scaling={scaling!r} has no meaning")
    is_power = output == "power"
    frames = Frames(
        window=window / math.sqrt(squares if is_power else divisor),
        hop_size=segments.hop,
        fft_size=segments.nfft,
        center=False,
        remove_mean=remove_mean,
    )
    return frames | Fft(output=output, scaling="density" if is_power else "none"), squares / divisor if is_power else 1


def _spectra(
    library: Library,
    x: Any,
    fs: float,
    segments: _Segments,
    detrend: Detrend,
    is_onesided: bool,
    scaling: str,
    output: str,
) -> tuple[Any, Any, float]:
    """The frequencies, the spectra of (..., samples) as (..., segments, bins), and the factor that those still need."""
    if scaling not in ("density", "spectrum"):
        raise ValueError(f"scaling={scaling!r} is no choice: use density or spectrum")
    if not 0 < fs < math.inf:
        raise ValueError(f"fs={fs} is out of range: use more than 0")
    if detrend and not callable(detrend) and detrend not in ("constant", "c", "linear", "l"):
        raise ValueError(f"detrend={detrend!r} is no choice: use constant, linear, False or a function")
    if detrend and not callable(detrend) and library.dtype(x) in ("float64", "complex128", "int32", "int64"):
        # Single precision would lose a small signal on a large offset.
        x = 1.0 * x
        x -= library.xp.nan_to_num(x.mean(-1)[..., None], posinf=0, neginf=0)
    x = as_floats(library, x)
    if callable(detrend):
        x = as_floats(library, detrend(_cutter(segments.size, segments.hop, False)(x)))
    elif detrend in ("linear", "l"):
        x = _cutter(segments.size, segments.hop, True)(x)
        ramp = library.arange(segments.size, x) - (segments.size - 1) / 2
        x = x - (x * ramp).sum(-1)[..., None] * (ramp * (12 / max(segments.size**3 - segments.size, 1)))
    is_cut = callable(detrend) or detrend in ("linear", "l")
    chain, factor = _transform(segments, bool(detrend) and not is_cut, output, float(fs), scaling)
    spectra = chain(as_floats(library, x, is_complex=not is_onesided))
    spectra = spectra[..., 0, :] if is_cut else spectra
    if is_onesided:
        return np.fft.rfftfreq(segments.nfft, 1 / fs), spectra, factor
    return np.fft.fftfreq(segments.nfft, 1 / fs), library.xp.roll(spectra, -(segments.nfft // 2), -1), factor


def _along_last(x: Any, axis: int) -> tuple[Library, Any, int]:
    """With `axis` last, and its number from the start."""
    library, x = take(x)
    if not -x.ndim <= operator.index(axis) < x.ndim:
        raise ValueError(f"axis={axis} names no axis: x has {x.ndim}")
    return library, x if math.prod(x.shape) == 0 else library.xp.moveaxis(x, axis, -1), axis % x.ndim


def _median(library: Library, powers: Any) -> Any:
    """Over the segments, with the bias removed that it has for the powers of Gaussian noise."""
    count = powers.shape[-2]
    ordered = library.sort(powers, -2)
    # NaN sorts last, and is to spread.
    middle = (ordered[..., (count - 1) // 2, :] + ordered[..., count // 2, :]) / 2 + 0 * ordered[..., -1, :]
    terms = np.arange(1, count + count % 2)
    return middle / float(np.sum((-1.0) ** (terms + 1) / terms))


def _average(library: Library, segments: Any, average: str) -> Any:
    return library.mean(segments, -2) if average == "mean" else _median(library, segments)


def _check_average(average: str) -> None:
    if average not in ("mean", "median"):
        raise ValueError(f"average={average!r} is no choice: use mean or median")


def _by_segment(library: Library, detrend: Detrend) -> Detrend:
    """A function gets one segment at a time."""
    if not callable(detrend):
        return detrend
    return lambda rows: library.xp.stack([detrend(rows[..., index, :]) for index in range(rows.shape[-2])], -2)


def welch(
    x: Any,
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    average: str = "mean",
) -> tuple[Any, Any]:
    """As scipy.signal.welch: the frequencies, in NumPy, and the power along `axis`, in float32."""
    _check_average(average)
    library, x, axis = _along_last(x, axis)
    if math.prod(x.shape) == 0:
        return np.empty(x.shape), as_floats(library, x.real)
    segments = _segments(x.shape[-1], window, nperseg, noverlap, nfft, overlap_divisor=2)
    is_onesided = return_onesided and not library.dtype(x).startswith("complex")
    frequencies, powers, factor = _spectra(
        library, x, fs, segments, _by_segment(library, detrend), is_onesided, scaling, "power"
    )
    power = _average(library, powers, average)
    return frequencies, library.xp.moveaxis(power * factor, -1, axis)


class _Pair(NamedTuple):
    """The complex spectra of two signals, as (..., segments, bins)."""

    library: Library
    axis: int  # Of the result's frequencies, from the end.
    frequencies: Any
    x: Any
    y: Any
    sides: Any  # For how many bins of the whole spectrum each stands.


def _pair(
    x: Any,
    y: Any,
    fs: float,
    cutting: tuple[Any, int | None, int | None, int | None],
    detrend: Detrend,
    return_onesided: bool,
    scaling: str,
    axis: int,
) -> _Pair:
    """The shorter one is filled up with zeros. `cutting` is the window, nperseg, noverlap and nfft."""
    library, x, position = _along_last(x, axis)
    other, y, _ = _along_last(y, axis)
    if other is not library or library.device(x) != library.device(y):
        raise TypeError("x and y are of different libraries or on different devices: move one of them")
    if 0 in (*x.shape, *y.shape):
        raise ValueError(f"x and y have the shapes {tuple(x.shape)} and {tuple(y.shape)}, and one is empty")
    length = max(x.shape[-1], y.shape[-1])
    segments = _segments(length, *cutting, overlap_divisor=2)
    is_onesided = return_onesided and not any(library.dtype(each).startswith("complex") for each in (x, y))
    (frequencies, first, _), (_, second, _) = (
        _spectra(
            library,
            library.pad(each, 0, length - each.shape[-1]),
            fs,
            segments,
            _by_segment(library, detrend),
            is_onesided,
            scaling,
            "complex",
        )
        for each in (x, y)
    )
    bins = np.arange(len(frequencies))
    sides = library.from_numpy(np.float32(1 + (is_onesided & (bins > 0) & (2 * bins < segments.nfft))), first)
    return _Pair(library, position - x.ndim, frequencies, first, second, sides)


def _product(library: Library, x: Any, y: Any, average: str = "mean") -> Any:
    """The average of conj(x) y over the segments."""
    products = x.conj() * y
    return _average(library, products.real, average) + 1j * _average(library, products.imag, average)


def csd(
    x: Any,
    y: Any,
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    average: str = "mean",
) -> tuple[Any, Any]:
    """As scipy.signal.csd: the frequencies, in NumPy, and the cross power along `axis`, in complex64."""
    _check_average(average)
    pair = _pair(x, y, fs, (window, nperseg, noverlap, nfft), detrend, return_onesided, scaling, axis)
    power = _product(pair.library, pair.x, pair.y, average)
    return pair.frequencies, pair.library.xp.moveaxis(power * pair.sides, -1, pair.axis)


def coherence(
    x: Any,
    y: Any,
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    axis: int = -1,
) -> tuple[Any, Any]:
    """As scipy.signal.coherence: the frequencies, in NumPy, and the squared coherence along `axis`, in float32."""
    pair = _pair(x, y, fs, (window, nperseg, noverlap, nfft), detrend, True, "density", axis)
    library = pair.library
    cross = abs(_product(library, pair.x, pair.y))
    # Each ratio by itself stays within the range of floats.
    first, second = (cross / library.mean(abs(spectra) ** 2, -2) for spectra in (pair.x, pair.y))
    return pair.frequencies, library.xp.moveaxis(first * second, -1, pair.axis)


def spectrogram(
    x: Any,
    fs: float = 1.0,
    window: Any = ("tukey", 0.25),
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    mode: str = "psd",
) -> tuple[Any, Any, Any]:
    """As scipy.signal.spectrogram: frequencies and times, in NumPy, and spectra along `axis` with time last."""
    if mode not in _OUTPUTS:
        raise ValueError(f"mode={mode!r} is no choice: use one of {', '.join(_OUTPUTS)}")
    library, x, position = _along_last(x, axis)
    xp = library.xp
    if math.prod(x.shape) == 0:
        return np.empty(x.shape), np.empty(x.shape), as_floats(library, x.real)
    segments = _segments(x.shape[-1], window, nperseg, noverlap, nfft, overlap_divisor=8)
    if return_onesided and library.dtype(x).startswith("complex"):
        warnings.warn("x is complex, so return_onesided becomes False", stacklevel=2)
        return_onesided = False

    def detrend_along_axis(rows: Any) -> Any:
        assert callable(detrend)
        return xp.moveaxis(detrend(xp.moveaxis(rows, -1, axis)), axis, -1)

    frequencies, spectra, factor = _spectra(
        library,
        x,
        fs,
        segments,
        detrend_along_axis if callable(detrend) else detrend,
        return_onesided,
        scaling,
        _OUTPUTS[mode],
    )
    if factor != 1:
        spectra *= factor
    if mode in ("angle", "phase"):
        # Adding 0 turns -0 into 0, so that a real bin below 0 has the angle pi.
        spectra = xp.arctan2(spectra.imag + 0.0, spectra.real)
    if mode == "phase":
        turns = xp.cumsum(xp.round(xp.diff(spectra) / (2 * math.pi)), -1)
        spectra = spectra - 2 * math.pi * library.pad(turns, 1, 0)
    times = (segments.size / 2 + segments.hop * np.arange(spectra.shape[-2])) / fs
    return frequencies, times, xp.moveaxis(spectra, -1, position)

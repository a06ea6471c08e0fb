"""fftconvolve, with the arguments and the results of SciPy's."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._arrays import NUMPY, Library, as_floats, take
from ._chain import Chain
from ._rows import apply_step
from ._steps import Fft, Frames, Ifft

_LEAST_BLOCK = 1024
_MOST_BLOCK = 1 << 24
_IFFT = Ifft()


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()


@functools.lru_cache(32)
def _blocks(size: int, hop: int) -> Chain:
    blocks: Chain = Frames(frame_size=size, hop_size=hop, window="rectangular", center=False, tail="pad") | Fft()
    return blocks


def _convolve(library: Library, signal: Any, taps: Any, axes: int) -> Any:
    """In full along the first `axes` axes, each by overlap-save. Sizes are few, as each is a kernel to compile."""
    if axes == 0:
        return signal * taps
    if len(signal) < len(taps):
        signal, taps = taps, signal
    length = len(signal) + len(taps) - 1
    overlap = _power_of_two(len(taps))
    size = min(max(8 * overlap, _LEAST_BLOCK), _MOST_BLOCK)
    if length <= size:
        grain = max(2, _power_of_two(length) // 8)
        size, overlap = -(-length // grain) * grain, 0
    elif overlap >= size:
        raise ValueError(f"the shorter input has {len(taps)} values along an axis, and the limit is {_MOST_BLOCK // 2}")
    blocks, dtype, xp = _blocks(size, size - overlap), library.dtype(signal), library.xp
    padded = library.pad(xp.moveaxis(signal, 0, -1), overlap, len(taps) - 1 if overlap else 0)
    spectra = _convolve(library, blocks._apply(padded), blocks._apply(xp.moveaxis(taps, 0, -1)), axes - 1)
    kept = apply_step(blocks, dtype, _IFFT, library, spectra)[..., overlap:]
    return xp.moveaxis(kept.reshape((*kept.shape[:-2], -1))[..., :length], -1, 0)


def _named_axes(axes: int | Sequence[int] | None, dimensions: int) -> list[int]:
    if axes is None:
        return list(range(dimensions))
    named = [operator.index(axis) for axis in np.ravel(axes)]
    if not all(-dimensions <= axis < dimensions for axis in named) or not 0 < len(named) == len(
        {axis % dimensions for axis in named}
    ):
        raise ValueError(f"axes={axes} are not one or more of the {dimensions} axes, each once")
    return [axis % dimensions for axis in named]


def fftconvolve(in1: Any, in2: Any, mode: str = "full", axes: int | Sequence[int] | None = None) -> Any:
    """As scipy.signal.fftconvolve, in single precision. A NumPy array goes to the library and device of the other."""
    if mode not in ("full", "same", "valid"):
        raise ValueError(f"mode={mode!r} is no choice: use full, same or valid")
    (library, in1), (other, in2) = take(in1), take(in2)
    is_complex = "complex" in library.dtype(in1) + other.dtype(in2)
    in1, in2 = as_floats(library, in1, is_complex), as_floats(other, in2, is_complex)
    if library is NUMPY:
        library, in1 = other, other.from_numpy(in1, in2)
    elif other is NUMPY:
        in2 = library.from_numpy(in2, in1)
    elif other.xp is not library.xp or library.device(in1) != other.device(in2):
        raise TypeError("in1 and in2 are of different libraries, or on different devices")
    first, second = tuple(in1.shape), tuple(in2.shape)
    if len(first) != len(second):
        raise ValueError(f"in1 and in2 have the shapes {first} and {second}, and need as many axes")
    if math.prod(first) * math.prod(second) == 0:
        return library.zeros((0,), in1)
    # Along an axis of one value, a convolution is a product.
    along = [axis for axis in _named_axes(axes, len(first)) if first[axis] > 1 and second[axis] > 1]
    if any(
        a != b and min(a, b) > 1 for axis, (a, b) in enumerate(zip(first, second, strict=True)) if axis not in along
    ):
        raise ValueError(
            f"in1 and in2 have the shapes {first} and {second}, which do not broadcast outside axes={axes}"
        )
    excess = [first[axis] - second[axis] for axis in along]
    if mode == "valid" and min(excess, default=0) < 0 < max(excess):
        raise ValueError(f"mode='valid' needs one of {first} and {second} to be as large as the other along each axis")

    # The last axis first, as it lies in memory.
    along.sort(reverse=True)
    moved = (tuple(along), tuple(range(len(along))))
    full = _convolve(library, library.xp.moveaxis(in1, *moved), library.xp.moveaxis(in2, *moved), len(along))
    full = library.xp.moveaxis(full, *reversed(moved))
    kept = list(first if mode == "same" else full.shape)
    if mode == "valid":
        for axis in along:
            kept[axis] = abs(first[axis] - second[axis]) + 1
    middle = tuple(
        slice((whole - size) // 2, (whole + size) // 2) for whole, size in zip(full.shape, kept, strict=True)
    )
    return library.dense(full[middle]) if middle else full

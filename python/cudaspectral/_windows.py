"""Windows as librosa and SciPy take them."""

from __future__ import annotations

import functools
import numbers
from typing import Any

import numpy as np

from ._arrays import to_numpy


def is_named(window: object) -> bool:
    return isinstance(window, str | tuple | numbers.Real)


@functools.lru_cache(32)
def _named(window: Any, size: int) -> bytes:
    from scipy import signal

    return bytes(np.asarray(signal.get_window(window, size), float).tobytes())


def window_bytes(window: Any, size: int | None) -> bytes:
    """The doubles of a window, in a form that can be a cache's key. Only an array needs no `size`."""
    if is_named(window):
        # Some windows have a list of weights among their parameters.
        parts = window if isinstance(window, tuple) else ()
        return _named(tuple(tuple(part) if np.ndim(part) else part for part in parts) or window, size)
    values = to_numpy(window(size) if callable(window) else window)
    if values.ndim != 1 or values.dtype.kind not in "biuf" or size not in (None, len(values)):
        raise ValueError(
            f"the window is {values.dtype} of the shape {values.shape}, and not {size or 'some'} real values"
        )
    return bytes(values.astype(float).tobytes())

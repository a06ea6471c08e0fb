"""Which axes of a caller's array are a batch, time and channels."""

from __future__ import annotations

import math
import operator
from typing import Any, NamedTuple

from ._arrays import Library, Shape

MAX_CHANNELS = 1024

_SAMPLES = {"uint8", "int8", "int16", "int32", "float32", "float64", "complex64", "complex128"}
_PIXELS = {"uint8", "uint16", "float32"}


class Form(NamedTuple):
    """An array as the extension reads it: (*items, length, *unit)."""

    dtype: str
    items: Shape
    length: int
    unit: Shape  # Of a sample or a picture, with any channels last.
    channel_axis: int | None = None  # Where the caller has those, from the end.
    has_time: bool = True  # Otherwise each item is one picture, and the caller's array has no axis for `length`.


def readable(library: Library, array: Any, is_picture: bool) -> tuple[Any, str]:
    """In a type that the kernels read, and the name of that."""
    dtype = library.dtype(array)
    if dtype in (_PIXELS if is_picture else _SAMPLES):
        return array, dtype
    if dtype.startswith(("float", "bfloat")):
        return library.astype(array, "float32"), "float32"
    if dtype == "int16":
        return library.astype(array, "float32") / 32768, "float32"
    what, known = (
        ("pictures", "uint8, uint16, int16 or floats")
        if is_picture
        else ("samples", "uint8, int8, int16, int32, floats or complex numbers")
    )
    raise TypeError(f"{what} of {dtype} have no known full scale: use {known}")


def _from_the_end(axis: int, dimensions: int) -> int:
    if not -dimensions <= operator.index(axis) < dimensions:
        raise ValueError(f"channel_axis={axis} names no axis: the array has {dimensions}")
    return axis - dimensions if axis >= 0 else axis


def form_of(shape: Shape, dtype: str, dimensions: int, channel_axis: int | None, keeps_time: bool) -> Form:
    """`dimensions` is 1 for signals and 2 for pictures, which follow each other in time if the chain `keeps_time`."""
    unit: Shape = ()
    if channel_axis is not None:
        channel_axis = _from_the_end(channel_axis, len(shape))
        unit = (shape[channel_axis],)
        shape = shape[:channel_axis] + shape[len(shape) + channel_axis + 1 :]
    if len(shape) < dimensions:
        needed = "(..., samples)" if dimensions == 1 else "(..., height, width)"
        raise ValueError(f"the array has the shape {shape}{' besides its channels' if unit else ''}, and not {needed}")
    if dimensions == 1:
        return Form(dtype, shape[:-1], shape[-1], unit, channel_axis)
    if keeps_time and len(shape) > 2:
        return Form(dtype, shape[:-3], shape[-3], shape[-2:] + unit, channel_axis)
    return Form(dtype, shape[:-2], 1, shape[-2:] + unit, channel_axis, has_time=False)


def arranged(library: Library, array: Any, form: Form) -> Any:
    """With its channels last, and no gaps within an item. That takes a copy only if it has such gaps."""
    if form.channel_axis not in (None, -1):
        array = library.xp.moveaxis(array, form.channel_axis, -1)
    if library.is_dense(array):
        return array
    items = array.reshape((math.prod(form.items), form.length, *form.unit))
    return items if len(items) > 0 and library.is_dense(items[0]) else library.dense(items)

"""A chain for one kind of input: its plans, and the shape of its results."""

from __future__ import annotations

import bisect
import functools
import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from ._arrays import HOST, Library, Shape, load_cuda_libraries, native
from ._axis import Axis
from ._forms import Form, arranged
from ._peaks import PeakTable
from ._settings import Kind

PLACEMENT = Kind(native.placement())

Placement = dict[str, Any]


def _coordinates(size: int, start: float, step: float, values: list[float]) -> Any:
    return np.array(values) if values else start + step * np.arange(size)


class Recipe:
    def __init__(self, checked: Any, rate: float, dimensions: int, is_mix: bool = False) -> None:
        self.checked = checked
        self.is_row_by_row: bool = checked.is_row_by_row
        self._rate = rate
        self._dimensions = dimensions
        self._is_mix = is_mix
        self._gives_source: bool = checked.gives_source
        self._peak_columns: dict[str, int] = checked.peak_columns
        self._dtype = "complex64" if checked.is_complex else "float32"
        self.frame_shape: Shape = tuple(axis[1] for axis in checked.axes)
        self._channel = 0 if dimensions == 1 else 2  # Where channels or components lie in a frame.
        self._idle: dict[tuple[Any, ...], list[Any]] = {}  # Runners. A thread takes one, or makes another.

    def make_runner(
        self, device: int, placement: Placement, is_live: bool = False, least_share: float | None = None
    ) -> Any:
        """With `least_share`, one for the inverse."""
        wish, kept = PLACEMENT.configure("the call", placement)
        if device != HOST or kept.get("backend") == "cuda":
            load_cuda_libraries()
        if least_share is None:
            runner = native.make_runner(self.checked, wish, device, is_live)
        else:
            runner = native.make_inverse(self.checked, wish, device, least_share)
        for warning in filter(None, [*self.checked.advice, runner.take_warning()]):
            warnings.warn(warning, stacklevel=3 if is_live else 6)
        return runner

    def fill(
        self,
        library: Library,
        array: Any,
        form: Form,
        shape: Shape,
        dtype: str,
        count: int,
        placement: Placement,
        least_share: float | None = None,
    ) -> Any:
        """A new array of `shape`, with `count` results for each item."""
        device = library.device(array)
        idle = self._idle.setdefault((device, least_share, *placement.items()), [])
        try:
            runner = idle.pop()
        except IndexError:
            runner = self.make_runner(device, placement, least_share=least_share)
        array = arranged(library, array, form)
        room = library.empty(shape, dtype, device)
        runner.run(
            library.export(array),
            library.export(room),
            math.prod(form.items),
            form.length,
            count,
            library.stream(device),
        )
        idle.append(runner)
        return library.finish(room, array)

    def for_arrays_of(self, form: Form) -> Callable[[Library, Any, Placement], Any]:
        """The chain as a function of such an array."""
        count = self.checked.cadence(form.length)[2]
        if not form.has_time and count != 1:
            raise ValueError("one picture gives no result: put several along the axis before the height")
        shape, dtype = self.room(form, count)
        return lambda library, array, placement: self.present(
            library, self.fill(library, array, form, shape, dtype, count, placement), form, count
        )

    def shortest(self, count: int) -> int:
        """The fewest samples that give so many results."""
        return bisect.bisect_left(range(2**53), count, key=lambda length: self.checked.cadence(length)[2])

    def _keeps_channels(self, form: Form) -> bool:
        has_own = self._dimensions == 1 and form.channel_axis is not None and not self._is_mix
        return has_own or self.frame_shape[self._channel] > 1

    def _unit(self, form: Form) -> Shape:
        """Of a sample or a picture that it gives. A convolution may change the count of channels."""
        if self._dimensions == 2 or form.dtype.startswith("complex"):
            return form.unit
        return self.frame_shape if form.unit or self.frame_shape != (1,) else ()

    def _channel_axis(self, form: Form) -> int | None:
        """Where the caller gets the channels of those. New ones come before time."""
        return -2 if self._dimensions == 1 and self._unit(form) and not form.unit else form.channel_axis

    def room(self, form: Form, count: int) -> tuple[Shape, str]:
        """The shape and the type of results as the extension writes them."""
        lead = (*form.items, count) if form.has_time else form.items
        is_complex = form.dtype.startswith("complex")
        if self._gives_source:
            return lead + self._unit(form), "float32" if self.checked.gives_floats and not is_complex else form.dtype
        frame = self.frame_shape
        return lead + (
            frame if self._keeps_channels(form) else frame[: self._channel] + frame[self._channel + 1 :]
        ), self._dtype

    def present(self, library: Library, result: Any, form: Form, count: int, first: int = 0) -> Any:
        """Those as the caller gets them. They are numbered from `first` on."""
        if self._gives_source:
            axis = self._channel_axis(form)
            return result if axis is None else library.xp.moveaxis(result, -1, axis)
        if self._dimensions == 1 and self._keeps_channels(form):
            result = library.xp.swapaxes(result, len(form.items), len(form.items) + 1)
        if not self._peak_columns:
            return result
        axes = functools.partial(self.axes, form, count, first)
        checked = self.checked
        return PeakTable(result, self._peak_columns, checked.frequency_offset, axes, first, checked.lists_empty_rows)

    def times(self, form: Form, count: int, first: int = 0) -> Any:
        start, stride, _ = self.checked.cadence(form.length)
        frames = start + stride * np.arange(first, first + count)
        if self._dimensions == 1 and not self._gives_source:
            return (self.checked.first_center + self.checked.hop * frames) / self._rate
        return frames / self._rate

    def axes(self, form: Form, count: int, first: int = 0) -> tuple[Axis, ...]:
        """Of what present() gives."""
        lead = [Axis("item", "", np.arange(size)) for size in form.items]
        time = [Axis("time", "s", self.times(form, count, first))] if form.has_time else []
        if self._gives_source:
            names = ["y", "x", "component"] if self._dimensions == 2 else ["channel"]
            sizes = zip(names, self._unit(form), strict=False)
            axes = lead + time + [Axis(name, "", np.arange(size)) for name, size in sizes]
            if (axis := self._channel_axis(form)) is not None:
                axes.insert(len(axes) + axis, axes.pop())
            return tuple(axes)
        frame = [Axis(name, unit, _coordinates(size, *rest)) for name, size, unit, *rest in self.checked.axes]
        if not self._keeps_channels(form):
            del frame[self._channel]
            if self._dimensions == 1 and lead and form.channel_axis is None:
                lead[-1] = lead[-1]._replace(name="channel")
        elif self._dimensions == 1:
            lead.append(frame.pop(0))
        return (*lead, *time, *frame)

from __future__ import annotations

import functools
import numbers
import operator
import warnings
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

import numpy as np

from ._arrays import HOST, NUMPY, Library, Shape, native, take
from ._axis import Axis
from ._forms import MAX_CHANNELS, Form, form_of, readable
from ._recipe import Placement, Recipe
from ._rows import invert
from ._settings import Kind
from ._stream import Stream

_MAX_RATE = 2**31 - 1
_KEPT_RECIPES = 16

_Step = TypeVar("_Step", bound="Step")
_Value = TypeVar("_Value")


def _whole_rate(rate: float | None) -> int:
    if rate is not None and not (isinstance(rate, numbers.Real) and 1 <= rate <= _MAX_RATE and rate == int(rate)):
        raise ValueError(f"rate={rate!r} is out of range: use a whole number from 1 to {_MAX_RATE}")
    return int(rate or 1)


class Chain:
    """Frames or Tiles and the steps after them, joined by `|`. It cannot change, and threads may share it.

    It keeps its plans, so the first call on a kind of input is the slow one.
    """

    __slots__ = ("_steps", "_cache", "_latest", "__weakref__")

    _steps: tuple[Step, ...]
    _cache: dict[Any, Any]
    _latest: tuple[Any, Callable[[Library, Any, Placement], Any]]  # What the last call was given, and what ran it.

    def __init__(self, *parts: Chain) -> None:
        object.__setattr__(self, "_steps", tuple(step for part in parts for step in part.steps))
        object.__setattr__(self, "_cache", {})
        object.__setattr__(self, "_latest", (None, None))
        for step in self._steps[1:]:
            if step._kind.dimensions:
                raise ValueError(f"{type(step).__name__} can only start a chain")

    @property
    def steps(self) -> tuple[Step, ...]:
        return self._steps

    def __call__(
        self, array: Any, rate: float | None = None, *, channel_axis: int | None = None, **placement: Any
    ) -> Any:
        """Takes (..., samples) to (..., frames, bins), or (..., height, width) to (..., tile_y, tile_x, y, x).

        The result is of the array's library, on its device. `rate` is in samples or pictures a second. `channel_axis`
        names the axis of channels or colours. `backend`, `cuda_device_id` and `n_threads` say where an array on the
        host is computed.
        """
        self._doubt(getattr(array, "shape", ()), channel_axis)
        return self._apply(array, rate, channel_axis, placement)

    def stream(self, rate: float | None = None, *, channel_axis: int | None = None, **placement: Any) -> Stream:
        """For input that arrives block by block. The arguments are those of a call."""
        return Stream(self, rate, channel_axis, placement)

    def inverse(
        self,
        spectra: Any,
        rate: float | None = None,
        *,
        length: int | None = None,
        shape: tuple[int, int] | None = None,
        **placement: Any,
    ) -> Any:
        """From complex spectra such as this chain gives, edited or not, back to floats.

        A signal has `length` samples, or else the fewest that give as many frames. A picture needs its `shape`.
        """
        return invert(self, spectra, rate, length, shape, placement)

    def axes(
        self, shape: int | Shape, rate: float | None = None, *, dtype: Any = "float32", channel_axis: int | None = None
    ) -> tuple[Axis, ...]:
        """Those of the result for an array of `shape`, with their names, units and coordinates."""
        dtype = readable(NUMPY, np.empty(0, dtype), self._dimensions() == 2)[1]
        if not isinstance(shape, tuple | list):
            if self._dimensions() == 2:
                raise ValueError("tiles need the shape of their pictures, such as shape=(480, 640)")
            shape = (2, shape) if self._joins_channels(dtype, rate) is None else (shape,)
        recipe, form = self._prepare(tuple(map(operator.index, shape)), dtype, rate, channel_axis)
        return recipe.axes(form, recipe.checked.cadence(form.length)[2])

    def frequencies(self, rate: float | None = None, *, shape: int | Shape = 0, dtype: Any = "float32") -> Any:
        """Of each bin or band, in Hz. For pictures of `shape`, those along y and along x, in cycles a pixel."""
        found = [
            axis.coordinates for axis in self.axes(shape, rate, dtype=dtype) if axis.unit in ("Hz", "cycles a pixel")
        ]
        if not found:
            raise ValueError(f"the results of {self!r} have no axis of frequencies")
        return found[0] if len(found) == 1 else tuple(found)

    def times(self, shape: int | Shape, rate: float | None = None, *, dtype: Any = "float32") -> Any:
        """Of each result for so many samples, or for an array of `shape`, in seconds. A frame has its centre's."""
        for axis in self.axes(shape, rate, dtype=dtype):
            if axis.name == "time":
                return axis.coordinates
        raise ValueError(f"{self!r} takes each picture by itself, so its results have no times")

    def __or__(self, other: Chain) -> Chain:
        return Chain(self, other) if isinstance(other, Chain) else NotImplemented

    def __eq__(self, other: object) -> bool:
        return self._identity() == other._identity() if isinstance(other, Chain) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        return " | ".join(map(repr, self._steps))

    def __reduce__(self) -> tuple[Any, ...]:
        return Chain, self._steps

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a chain cannot change: make another, such as with step.replace({name}=...)")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def _apply(
        self, array: Any, rate: float | None = None, channel_axis: int | None = None, placement: Placement | None = None
    ) -> Any:
        library, array = take(array)
        array, dtype = readable(library, array, self._dimensions() == 2)
        given = tuple(array.shape), dtype, rate, channel_axis, library.device(array) != HOST
        known, run = self._latest
        if given != known:
            recipe, form = self._prepare(*given)
            run = recipe.for_arrays_of(form)
            object.__setattr__(self, "_latest", (given, run))
        return run(library, array, placement or {})

    def _doubt(self, shape: Shape, channel_axis: int | None) -> None:
        """Warns of what looks like (samples, channels), as files and microphones give it."""
        if len(shape) > 1 and 0 < shape[-1] <= 8 and shape[-2] >= 256 and channel_axis is None:
            if self._dimensions() == 1 and self.steps[0]._setting("frame_size", 256) > shape[-1]:
                advice = "if the last axis has channels, pass channel_axis=-1"
                warnings.warn(f"the array is taken as signals of {shape[-1]} samples: {advice}", stacklevel=3)

    def _identity(self) -> tuple[Any, ...]:
        return tuple(step._values() for step in self.steps)

    def _kept(self, key: Any, make: Callable[[], _Value]) -> _Value:
        """What `make` gave for `key`, unless that is among the oldest."""
        entry: tuple[_Value] | None = self._cache.get(key)
        if entry is None:
            for oldest in list(self._cache)[:-_KEPT_RECIPES]:
                self._cache.pop(oldest, None)
            entry = self._cache[key] = (make(),)
        return entry[0]

    def _dimensions(self) -> int:
        steps = self.steps
        if not steps or not steps[0]._kind.dimensions:
            raise ValueError(
                "a chain starts with Frames or Tiles, or is a Pitch, Convolve, Denoise, Register or Piv. "
                "To go back from spectra, use their chain's inverse()"
            )
        return steps[0]._kind.dimensions

    def _recipe(self, dtype: str, unit: Shape, rate: float | None) -> Recipe:
        return self._kept((dtype, unit, rate), lambda: self._check(dtype, unit, rate))

    def _check(self, dtype: str, unit: Shape, rate: float | None) -> Recipe:
        parts = [step._native for step in self.steps]
        if self._dimensions() == 2:
            if rate is not None and not rate > 0:
                raise ValueError(f"rate={rate!r} is out of range: use more than 0")
            try:
                return Recipe(native.Recipe.for_picture(parts, dtype, *(*unit, 1)[:3]), rate or 1, 2)
            except ValueError as error:
                if unit[1:] in ((3,), (4,)):
                    raise ValueError(f"{error}. If the last axis has colours, pass channel_axis=-1") from None
                raise
        lacks_rate = ValueError(f"{self!r} needs the rate of its input, such as rate=16000")
        if rate is None and any(step._needs_rate() for step in self.steps):
            raise lacks_rate
        try:
            checked = native.Recipe.for_signal(parts, dtype, unit[0] if unit else 1, _whole_rate(rate))
        except ValueError as error:
            raise lacks_rate if rate is None and " Hz" in str(error) else error from None
        if rate is None and checked.has_bands:
            raise lacks_rate
        return Recipe(checked, rate or 1, 1, self.steps[0]._setting("channels", "all") == "mix")

    def _joins_channels(self, dtype: str, rate: float | None) -> bool | None:
        """Whether channels are other than a batch to it. None if it refuses one channel or two."""

        def find() -> bool | None:
            try:
                return not all(self._check(dtype, (count,), rate).checked.has_rows(count) for count in (1, 2))
            except ValueError:
                return None

        return self._kept((dtype, rate), find)

    def _prepare(
        self,
        shape: Shape,
        dtype: str,
        rate: float | None,
        channel_axis: int | None,
        on_gpu: bool = False,
        is_live: bool = False,
    ) -> tuple[Recipe, Form]:
        if self._dimensions() == 2:
            form = form_of(shape, dtype, 2, channel_axis, keeps_time=is_live)
            recipe = self._recipe(dtype, form.unit, rate)
            return recipe, form if recipe.is_row_by_row else form_of(shape, dtype, 2, channel_axis, keeps_time=True)
        if channel_axis is None and len(shape) > 1:
            joins = self._joins_channels(dtype, rate)
            # Where items go through a Stream in turn, they share its launches as its channels.
            shares = joins is None or is_live or (on_gpu and not self._recipe(dtype, (), rate).is_row_by_row)
            if joins or (shares and 1 <= shape[-2] <= MAX_CHANNELS):
                channel_axis = -2
        form = form_of(shape, dtype, 1, channel_axis, keeps_time=True)
        return self._recipe(dtype, form.unit, rate), form


class Step(Chain):
    """One source or step. Its settings are its attributes."""

    __slots__ = ("_native", "_given")

    _kind: ClassVar[Kind]
    _native: Any
    _given: dict[str, Any]

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        configured, given = self._kind.configure(type(self).__name__, settings)
        object.__setattr__(self, "_native", configured)
        object.__setattr__(self, "_given", given)

    @property
    def steps(self) -> tuple[Step, ...]:
        return (self,)

    def replace(self: _Step, **settings: Any) -> _Step:
        """The same step with other settings."""
        return type(self)(**(self._given | settings))

    def __repr__(self) -> str:
        def show(value: Any) -> str:
            if not isinstance(value, np.ndarray):
                return repr(value)
            return (
                np.array2string(value, separator=", ").replace("\n", "")
                if value.size <= 8
                else f"<array of shape {value.shape}>"
            )

        return f"{type(self).__name__}({', '.join(f'{name}={show(value)}' for name, value in self._given.items())})"

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self), **self._given), ()

    def _setting(self, name: str, otherwise: Any = None) -> Any:
        if name not in self._kind.settings:
            return otherwise
        return self._given[name] if name in self._given else self._kind.settings[name].read(self._native)

    def _values(self) -> tuple[Any, ...]:
        values = map(self._setting, self._kind.settings)
        return type(self), *((each.shape, each.tobytes()) if isinstance(each, np.ndarray) else each for each in values)

    def _needs_rate(self) -> bool:
        settings = self._kind.settings
        # How long noise lasts is in seconds, and a sound file has a rate of its own.
        if self._setting("sigma") == -1 or not (self._setting("location", "") or ".npy").endswith(".npy"):
            return True
        return any(
            value != settings[name].default
            for name, value in self._given.items()
            if settings[name].unit.startswith(("Hz", "seconds"))
        )

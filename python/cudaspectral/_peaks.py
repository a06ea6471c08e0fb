from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from ._arrays import Shape, take, to_numpy
from ._axis import Axis

_LEVEL = 2  # In a slot.
_COLUMN_OF_AXIS = {"tile-x": "x", "tile-y": "y"}


# pandas takes a dict by its names, and no other mapping. The dict itself stays empty.
class PeakTable(Mapping[str, Any], dict[str, Any]):  # type: ignore[misc, metaclass]
    """Peaks by name, in two forms.

    An attribute, such as `peaks.frequency` or `peaks.dx`, is an array of the input's library on its device. It has the
    shape (..., rank), and NaN where there is no such peak. A pitch has no rank, and a shift no tile either.

    An item, such as `peaks["time"]`, is a NumPy column with a row for each peak that was found, so that
    `pandas.DataFrame(peaks)` is their table. A pitch and a shift have a row for each frame, and PIV for each tile.
    The first of these waits for a GPU.
    """

    def __init__(
        self,
        slots: Any,
        places: dict[str, int],
        offset: float,
        axes: Callable[[], tuple[Axis, ...]],
        first: int,
        is_full: bool,
    ) -> None:
        self._slots = slots
        self._places = places
        self._offset = offset
        self._axes = axes
        self._first = first
        self._fields = {name: place for name, place in places.items() if place >= 0}
        self._is_full = is_full
        # The last axes that have one place, and that the table leaves out.
        self._dropped = 0 if "rank" in places else 1 if "channel" in places else 3

    @property
    def shape(self) -> Shape:
        """Of the attributes."""
        return tuple(self._ranked().shape[:-1])

    @property
    def axes(self) -> tuple[Axis, ...]:
        """Of the attributes."""
        return self._axes()[: len(self.shape)]

    def _ranked(self) -> Any:
        return self._slots[(..., *[0] * self._dropped, slice(None))]

    def _field(self, slots: Any, name: str) -> Any:
        values = slots[..., self._fields[name]]
        if self._offset == 0 or self._fields[name] != 0:
            return values
        # Single precision does not hold a radio's frequency.
        return take(values)[0].astype(values, "float64") + self._offset

    def __getattr__(self, name: str) -> Any:
        if name not in self.__dict__.get("_fields", ()):
            raise AttributeError(f"the peaks have no {name!r}, but {', '.join(self.__dict__.get('_fields', ()))}")
        return self._field(self._ranked(), name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    @functools.cached_property
    def _columns(self) -> dict[str, Any]:
        slots = to_numpy(self._ranked())
        found = np.nonzero(~np.isnan(slots[..., _LEVEL]) | self._is_full)
        zeros = np.zeros(len(found[0]), np.int64)
        columns = {name: zeros.astype(float if name == "time" else int) for name in self._places}
        for axis, index in zip(self.axes, found, strict=True):
            if axis.name == "item":
                columns = {"item": zeros} | columns
                columns["item"] = columns["item"] * len(axis.coordinates) + index
            elif axis.name == "time":
                columns |= {"frame": self._first + index, "time": axis.coordinates[index]}
            else:
                values = axis.coordinates[index]
                columns[_COLUMN_OF_AXIS.get(axis.name, axis.name)] = values if axis.unit == "m" else values.astype(int)
        slots = slots[found]
        return columns | {name: self._field(slots, name) for name in self._fields}

    def __getitem__(self, name: str) -> Any:
        return self._columns[name]

    def __setitem__(self, name: str, column: Any) -> None:
        self._columns[name] = column

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def copy(self) -> dict[str, Any]:
        return dict(self._columns)

    def __repr__(self) -> str:
        return f"<PeakTable of {', '.join(self._fields)} with the shape {self.shape}>"

    def __reduce__(self) -> tuple[Any, ...]:
        axes = functools.partial(tuple, self._axes())
        return PeakTable, (self._slots, self._places, self._offset, axes, self._first, self._is_full)

"""The library's descriptions of settings, in Python's terms. The build also reads this, so it imports no neighbour."""

from __future__ import annotations

import numbers
import operator
import os
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Setting:
    name: str
    help: str
    unit: str = ""
    choices: dict[str, str] = field(default_factory=dict)  # With the help of each.
    index: int | None = None  # Among the description's settings,
    array_index: int | None = None  # and among its arrays.
    default: Any = None

    def read(self, native: Any) -> Any:
        if self.index is None:
            return None
        value = native.get(self.index)
        return list(self.choices)[value] if self.choices else None if value == [] else value

    @property
    def annotation(self) -> str:
        if self.default is None:
            return "ArrayLike | None"
        if self.choices:
            return f"Literal{list(self.choices)}" + (" | ArrayLike" if self.array_index is not None else "")
        if isinstance(self.default, str):
            return "str | Sequence[int | str]" if self.default else "str | PathLike[str]"
        return type(self.default).__name__

    @property
    def default_code(self) -> str:
        return "..." if self.default in (float("inf"), float("-inf")) else repr(self.default)

    @property
    def doc(self) -> str:
        head = textwrap.fill(f"{self.name}={self.default!r}: {self.help}", 100, subsequent_indent="    ")
        return "\n".join([head, *(f"    {name!r}: {meaning}" for name, meaning in self.choices.items())])

    def write(self, native: Any, value: Any) -> Any:
        """Returns the value as it is kept: a plain one, or an array that cannot change."""
        if value is None and self.default is None:
            return None
        if self.default is None or (self.array_index is not None and not isinstance(value, str)):
            return self._write_array(native, value)
        value = self._plain(value)
        native.set(self.index, list(self.choices).index(value) if self.choices else value)
        return value

    def _plain(self, value: Any) -> Any:
        # NumPy's scalars.
        value = value.item() if getattr(value, "shape", None) == () else value
        if self.choices:
            if not isinstance(value, str) or value.replace("_", "-") not in self.choices:
                raise ValueError(f"{self.name}={value!r} is no choice: use one of {', '.join(self.choices)}")
            return value.replace("_", "-")
        if isinstance(self.default, str):
            if isinstance(value, str | os.PathLike):
                return os.fspath(value)
            if self.default:
                return ",".join(map(str, value)) if hasattr(value, "__iter__") else str(value)
        elif isinstance(self.default, bool):
            if isinstance(value, bool):
                return value
        elif isinstance(value, numbers.Real) and not isinstance(value, bool):
            if isinstance(self.default, float):
                return float(value)
            if isinstance(value, numbers.Integral):
                return operator.index(value)
        raise TypeError(f"{self.name} takes {self.annotation}, not {value!r}")

    def _write_array(self, native: Any, value: Any) -> Any:
        import numpy as np

        from ._arrays import to_numpy

        array = np.array(to_numpy(value))
        if array.dtype.kind not in "biufc" or array.ndim not in (1, 2):
            raise ValueError(f"{self.name} takes an array of numbers with one or two axes, not {value!r}")
        array = array.astype(np.complex64 if array.dtype.kind == "c" else np.float32, order="C")
        array.flags.writeable = False
        if self.array_index is None:
            native.set(self.index, array.tolist())
        else:
            native.set_array(self.array_index, np.atleast_2d(array).astype(np.complex64), array.dtype.kind == "c")
        return array


class Kind:
    """A kind of source or step, or the placement."""

    def __init__(self, defaults: Any) -> None:
        self.defaults = defaults
        self.dimensions: int = defaults.dimensions  # Of the arrays that it takes, if it starts a chain. Otherwise 0.
        self.settings: dict[str, Setting] = {}
        for index, (name, meaning, unit, choices) in enumerate(defaults.settings):
            setting = Setting(name.replace("-", "_"), meaning, unit, choices, index)
            setting.default = setting.read(defaults)
            self.settings[setting.name] = setting
        for index, (name, meaning) in enumerate(defaults.arrays.items()):
            setting = self.settings.setdefault(name.replace("-", "_"), Setting(name.replace("-", "_"), ""))
            setting.help = meaning if setting.default is None else f"{setting.help}. Or an array. {meaning}"
            setting.array_index = index

    @property
    def doc(self) -> str:
        return "\n".join([f"{self.defaults.summary}.", "", *(setting.doc for setting in self.settings.values())])

    def configure(self, owner: str, given: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
        """The library's struct of settings, and the values that were given, as they are kept."""
        if unknown := given.keys() - self.settings.keys():
            raise TypeError(f"{owner} has no setting {min(unknown)!r}: it has {', '.join(self.settings) or 'none'}")
        native = self.defaults.copy()
        # An array may change the defaults of other settings.
        arrays_first = sorted(given, key=lambda name: self.settings[name].array_index is None)
        kept = {name: self.settings[name].write(native, given[name]) for name in arrays_first}
        return native, {name: kept[name] for name in self.settings if kept.get(name) is not None}


def kinds_in(native: Any) -> dict[str, Kind]:
    """By their names. Rows in memory have no settings, and Chain.inverse() stands for them."""
    sources = {name: Kind(each) for name, each in native.sources().items() if each.settings}
    return sources | {name: Kind(each) for name, each in native.steps().items()}

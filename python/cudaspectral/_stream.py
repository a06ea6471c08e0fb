from __future__ import annotations

import math
import threading
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ._arrays import Library, take
from ._forms import Form, arranged, readable
from ._recipe import PLACEMENT, Placement, Recipe

if TYPE_CHECKING:
    from ._chain import Chain


class _Input(NamedTuple):
    """What the blocks of one signal or video have in common."""

    library: Library
    device: int
    form: Form  # With a length of 0.

    def __str__(self) -> str:
        place = "the host" if self.device < 0 else f"GPU {self.device}"
        sizes = f"leading axes {self.form.items} and {self.form.unit} for each time"
        return f"{self.form.dtype} of {self.library.xp.__name__} on {place}, with {sizes}"


class Stream:
    """A chain on input that arrives block by block. However that is cut, the results join to those of one call."""

    def __init__(self, chain: Chain, rate: float | None, channel_axis: int | None, placement: Placement) -> None:
        self._is_of_pictures = chain._dimensions() == 2
        PLACEMENT.configure("the stream", placement)
        self._chain, self._rate, self._channel_axis, self._placement = chain, rate, channel_axis, placement
        self._lock = threading.RLock()
        self._current: tuple[_Input, Recipe, Any] | None = None  # With its runner.
        self._has_begun = False
        self._has_failed = False
        self._count = 0

    @property
    def count(self) -> int:
        """How many results it has given of the present input."""
        return self._count

    def push(self, block: Any) -> Any:
        """The results now complete. A block is (..., samples), one picture or (..., pictures, height, width)."""
        library, block = take(block)
        self._chain._doubt(block.shape, self._channel_axis)
        block, dtype = readable(library, block, self._is_of_pictures)
        recipe, form = self._chain._prepare(tuple(block.shape), dtype, self._rate, self._channel_axis, is_live=True)
        given = _Input(library, library.device(block), form._replace(length=0, has_time=True))
        with self._lock:
            if self._current is None or self._current[0] != given:
                if self._current is not None and self._has_begun:
                    raise ValueError(f"the block is {given}, and those before were {self._current[0]}")
                self._current = given, recipe, recipe.make_runner(given.device, self._placement, is_live=True)
            self._has_begun = True
            return self._advance(arranged(library, block, form), form.length)

    def finish(self) -> Any:
        """Ends the input, and gives its last results. What is pushed next is another signal or video."""
        with self._lock:
            if self._current is None:
                if self._is_of_pictures or self._channel_axis is not None:
                    raise ValueError("nothing was pushed, so the results have no shape")
                self.push(np.empty(0, np.float32))
            results = self._advance(None, 0)
            self._has_begun, self._count = False, 0
            return results

    def reset(self) -> None:
        """Forgets the input."""
        with self._lock:
            self._current, self._has_begun, self._has_failed, self._count = None, False, False, 0

    def __repr__(self) -> str:
        return f"<Stream of {self._chain!r}>"

    def _advance(self, block: Any, length: int) -> Any:
        if self._has_failed:
            raise RuntimeError("an earlier call was cut short, and its results are lost: reset() starts anew")
        assert self._current is not None
        (library, device, form), recipe, runner = self._current
        items, stream = math.prod(form.items), library.stream(device)
        self._has_failed = True
        count = runner.push(None if block is None else library.export(block), items, length, stream)
        room = library.empty(*recipe.room(form, count), device)
        runner.take(library.export(room), items, count, stream)
        results = recipe.present(library, library.finish(room, block), form, count, self._count)
        self._count += count
        self._has_failed = False
        return results

"""Goes on from the spectra of a chain, which the caller may have edited."""

from __future__ import annotations

import functools
import math
import operator
from typing import TYPE_CHECKING, Any

from ._arrays import Library, Shape, as_floats, take
from ._forms import Form
from ._recipe import Placement, Recipe

if TYPE_CHECKING:
    from ._chain import Chain, Step

# Spectra are taken one channel at a time, and do not tell the means that were removed.
_FORGOTTEN = ("channels", "components", "remove_mean")


def _alone(chain: Chain) -> Chain:
    source, *steps = chain.steps
    given = {name: value for name, value in source._given.items() if name not in _FORGOTTEN}
    alone: Chain = functools.reduce(operator.or_, steps, type(source)(**given))
    return alone


def invert(
    chain: Chain,
    spectra: Any,
    rate: float | None,
    length: int | None,
    shape: Shape | None,
    placement: Placement,
    least_share: float = 1e-4,
) -> Any:
    """Samples under less than `least_share` of the highest sum of squared windows are 0, as for an OverlapAdd."""
    library, spectra = take(spectra)
    if not library.dtype(spectra).startswith("complex"):
        raise TypeError(f"the inverse takes complex spectra, not {library.dtype(spectra)}")
    given = tuple(spectra.shape)
    dtype, unit = "float32", tuple(shape or ())
    if chain._dimensions() == 2:
        if len(unit) != 2 or length is not None:
            raise ValueError("the inverse of tiles needs shape=(height, width), and takes no length")
    elif shape is not None:
        raise ValueError("the inverse of frames takes a length, and no shape")
    if not chain.steps[1:]:
        raise ValueError(f"{chain!r} has no inverse: that takes a chain that gives complex spectra")
    alone = chain._kept("alone", lambda: _alone(chain))
    if not unit and (chain.steps[0]._setting("iq") or alone._recipe(dtype, unit, rate).frame_shape[-1:] != given[-1:]):
        dtype = "complex64"
    recipe = alone._recipe(dtype, unit, rate)
    if not (recipe.is_row_by_row and recipe.checked.is_complex):
        raise ValueError(f"{chain!r} has no inverse: that takes a chain that gives complex spectra")
    frame = recipe.room(Form(dtype, (), 1, unit, has_time=False), 1)[0]
    lead = given[: -len(frame)]
    if given[len(lead) :] != frame or not (lead or unit):
        expected = f"(..., {str(frame)[1:]}" if unit else "(..., frames, bins), with as many bins as the chain gives"
        raise ValueError(f"the spectra have the shape {given}, and not {expected}")
    spectra = library.dense(as_floats(library, spectra))
    if unit:
        form, count, result = Form("complex64", lead, 1, frame), 1, lead + unit
    else:
        count = recipe.shortest(lead[-1]) if length is None else operator.index(length)
        if count < 0:
            raise ValueError(f"length={length} is out of range: use 0 or more")
        form, result = Form("complex64", lead[:-1], lead[-1], frame), (*lead[:-1], count)
    return recipe.fill(library, spectra, form, result, dtype, count, placement, least_share)


def apply_step(chain: Chain, dtype: str, step: Step, library: Library, rows: Any) -> Any:
    """`step` on (..., bins), which are as `chain` gives them for a signal of `dtype`."""
    # The step is kept too, so that no other gets its id.
    recipe, _ = chain._kept(
        (dtype, "then", id(step)),
        lambda: (Recipe(chain._recipe(dtype, (), 1).checked.continued([step._native]), 1, 1), step),
    )
    lead = tuple(rows.shape[:-1])
    form = Form(library.dtype(rows), (), math.prod(lead), tuple(rows.shape[-1:]))
    shape, result_type = recipe.room(form, form.length)
    return recipe.fill(library, library.dense(rows), form, lead + shape[1:], result_type, form.length, {})

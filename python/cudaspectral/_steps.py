"""A class for each source and step of the library. The build writes their stubs."""

import importlib
import inspect
from typing import TYPE_CHECKING, Any

from ._chain import Step
from ._settings import Kind, kinds_in


def _make_class(name: str, kind: Kind) -> type:
    keywords = [
        inspect.Parameter(each.name, inspect.Parameter.KEYWORD_ONLY, default=each.default)
        for each in kind.settings.values()
    ]
    members = {"__doc__": kind.doc, "__module__": __package__, "__signature__": inspect.Signature(keywords)}
    properties = {
        key: property(lambda step, key=key: step._setting(key), doc=each.doc)  # type: ignore[misc]
        for key, each in kind.settings.items()
    }
    return type(name, (Step,), {"__slots__": (), "_kind": kind, **members, **properties})


_classes = {
    name: _make_class(name, kind) for name, kind in kinds_in(importlib.import_module("._native", __package__)).items()
}
globals().update(_classes)
__all__ = list(_classes)

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...

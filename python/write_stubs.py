"""Writes the type stubs of the steps from their descriptions: write_stubs.py EXTENSION _settings.py OUTPUT."""

import importlib.util
import sys
import textwrap
from pathlib import Path
from typing import Any

HEAD = """\
from collections.abc import Sequence
from os import PathLike
from typing import Literal

from numpy.typing import ArrayLike

from ._chain import Step
"""


def load(name: str, path: str) -> Any:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def stub_of(name: str, kind: Any) -> str:
    settings = kind.settings.values()
    keywords = [f"{each.name}: {each.annotation} = {each.default_code}" for each in settings]
    parameters = "".join(f"    {each},\n" for each in ["self", *(["*", *keywords] if keywords else [])])
    lines = [
        f'"""{kind.doc}"""\n',
        f"def __init__(\n{parameters}) -> None: ...",
        *(f"@property\ndef {each.name}(self) -> {each.annotation}: ..." for each in settings),
    ]
    return f"class {name}(Step):\n" + textwrap.indent("\n".join(lines), "    ") + "\n"


def main(extension: str, settings: str, output: str) -> None:
    sys.dont_write_bytecode = True
    kinds = load("_settings", settings).kinds_in(load("_native", extension))
    parts = [HEAD, f"__all__ = {list(kinds)}\n", *(stub_of(name, kind) for name, kind in kinds.items())]
    Path(output).write_text("\n".join(parts))


main(*sys.argv[1:])

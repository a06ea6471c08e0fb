"""Rules of the architecture page that the compiler does not see."""

import re
from pathlib import Path

LIB = Path(__file__).resolve().parents[2] / "lib"


def test_the_core_and_the_back_ends_include_no_step():
    files = [path for folder in ("core", "cpu", "cuda") for path in (LIB / folder).iterdir() if path.is_file()]
    assert files
    assert [path.name for path in files if re.search(r'#include [<"].*steps/', path.read_text())] == []

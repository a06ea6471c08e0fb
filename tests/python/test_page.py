"""The manual's Python, as it is written."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import need_gpu

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "docs/python.md"]
EXAMPLES = [block for page in PAGES for block in re.findall(r"```python\n(.*?)```", page.read_text(), re.S)]


def first_line(example):
    return next(line for line in example.splitlines() if "cs." in line or "map_files(" in line)[:30]


@pytest.mark.parametrize("example", EXAMPLES, ids=first_line)
def test_an_example_prints_what_its_comments_say(example, tmp_path):
    for module in re.findall(r"^import (\w+)", example, re.M):
        pytest.importorskip(module)
    if ".cuda" in example:
        need_gpu()
    (tmp_path / "example.py").write_text(example)
    done = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    expected = re.findall(r"^ *print\(.*  # (.*)", example, re.M)
    assert expected and [line for line in done.stdout.splitlines() if line in expected] == expected, done.stdout


def test_a_type_checker_knows_the_steps(tmp_path):
    pytest.importorskip("mypy")
    lines = [
        "import cudaspectral as cs",
        "mel: cs.Chain = cs.Frames(frame_size=400) | cs.Fft() | cs.Mel(output='ln')",
        "cs.Mel(output='lin')",
        "cs.Frames(hop=1)",
    ]
    (tmp_path / "use.py").write_text("\n".join(lines))
    done = subprocess.run([sys.executable, "-m", "mypy", "use.py"], cwd=tmp_path, capture_output=True, text=True)
    assert re.findall(r"use.py:(\d): error", done.stdout) == ["3", "4"], done.stdout

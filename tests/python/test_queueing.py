"""What a warm call asks of the driver. The mock driver computes nothing, so this needs no GPU."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
MOCK_DRIVER = HERE.parents[1] / "build/tests/mock"


@pytest.mark.skipif(not (MOCK_DRIVER / "libcuda.so.1").exists(), reason="the build has no mock driver")
def test_all_work_is_queued_on_the_callers_stream_and_nothing_waits():
    variables = {"MOCK_CAPABILITY": "86", "MOCK_DRIVER_VERSION": "99000", "MOCK_TRACE": "1"}
    variables["LD_LIBRARY_PATH"] = f"{MOCK_DRIVER}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    done = subprocess.run(
        [sys.executable, HERE / "queued_work.py"], env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    traces = {
        name: lines.splitlines() for name, lines in re.findall(r"^<([a-z ]+)>\n(.*?)</>", done.stderr, re.S | re.M)
    }
    assert len(traces) == 13
    for name, trace in traces.items():
        assert "launch 77" in trace and set(trace) <= {"launch 77", "copy 77", "order 77"}, name
    for name in "clips", "clips with gaps between them", "pictures":
        assert traces[name] == ["launch 77"]
    assert traces["inverse"] == ["order 77", "launch 77", "launch 77"]

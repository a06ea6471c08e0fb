"""What the benchmarks in Python share. Each library gets one thread, so this is imported before any of them."""

import os
import re
import statistics
import time
import timeit
from pathlib import Path

for variable in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS":
    os.environ[variable] = "1"


def processor():
    return re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text() + "model name: a processor")[1]


def median_seconds(job, waits=lambda: None):
    """Runs it for about a second, and at least five times."""
    times = []
    while len(times) < 5 or sum(times) < 1:
        waits()
        start = time.perf_counter()
        result = job()
        waits()
        times.append(time.perf_counter() - start)
        del result
    return statistics.median(times)


def medians_in_turn(jobs, rounds=31):
    """For jobs of like length, so that a machine whose speed drifts treats them alike."""
    times = [[timeit.timeit(job, number=1) for job in jobs] for _ in range(rounds)]
    return [statistics.median(each) for each in zip(*times, strict=True)]


def table(*columns):
    print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")


def row(*cells):
    print(
        "| "
        + " | ".join(
            cell if isinstance(cell, str) else f"{cell:.3g}" if cell < 100 else f"{cell:.0f}" for cell in cells
        )
        + " |",
        flush=True,
    )

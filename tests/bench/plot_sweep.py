"""Plots the table of `bench sweep` with Matplotlib: plot_sweep.py TABLE PICTURE"""

import sys
from pathlib import Path

from matplotlib import pyplot

lines = [[cell.strip() for cell in line.split("|")[1:-1]] for line in Path(sys.argv[1]).read_text().splitlines()]
names = next(line for line in lines if line[:1] == ["size"])
rows = [dict(zip(names, line, strict=True)) for line in lines if line and line[0].isdigit()]
rows.sort(key=lambda row: int(row["size"]))
figure, panels = pyplot.subplots(2, 2, figsize=(10, 7), sharex=True, sharey="row", layout="constrained")
for column, kind in enumerate(["real", "complex"]):
    for panel, series in zip(
        panels[:, column], [["GPU", "copy + cuFFT", "GPU with transfers", "CPU", "FFTW"], names[-2:]], strict=True
    ):
        for index, name in enumerate(series):
            for is_power, style in [(True, "-"), (False, ".")]:
                own = [row for row in rows if row["input"] == kind and (int(row["size"]).bit_count() == 1) == is_power]
                points = [[float(row[key]) for row in own] for key in ("size", name)]
                panel.loglog(*points, f"C{index}{style}", label=name if is_power else None)
        panel.grid(alpha=0.3)
    panels[0, column].set_title(f"{kind} input")
    panels[1, column].set_xlabel("size (lines are powers of two, and dots other sizes)")
for panel, label in zip(panels[:, 0], ["GFlop/s", "microseconds for one transform"], strict=True):
    panel.set_ylabel(label)
    panel.legend(fontsize="small", ncols=2)
figure.savefig(sys.argv[2], dpi=90)

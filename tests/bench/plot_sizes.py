"""Plots the table of `bench sizes` with Matplotlib: plot_sizes.py TABLE PICTURE"""

import sys
from pathlib import Path

from matplotlib import pyplot, ticker

KINDS = {"frames": "Real frames", "iq": "IQ frames", "tiles": "Tiles and pictures", "pictures": "Tiles and pictures"}

points = {label: [] for label in KINDS.values()}
for line in Path(sys.argv[1]).read_text().splitlines():
    cells = [cell.strip() for cell in line.split("|")[1:-1]]
    if not cells or ":" not in cells[0]:
        continue
    kind, *sizes = cells[0].split(":")
    height = {"tiles": sizes[0], "pictures": sizes[1]}.get(kind, 1)
    points[KINDS[kind]].append((int(sizes[0]) * int(height), float(cells[4].removesuffix("x"))))

figure, panel = pyplot.subplots(figsize=(9, 4.2), layout="constrained")
for index, (label, own) in enumerate(points.items()):
    for is_power, style in [(True, ".-"), (False, "x")]:
        sizes, gains = zip(*sorted(point for point in own if (point[0].bit_count() == 1) == is_power), strict=True)
        panel.plot(sizes, gains, f"C{index}{style}", markersize=5, label=label if is_power else None)
panel.axhline(1, color="black", linewidth=0.8)
panel.set_xscale("log", base=2)
panel.set_yscale("log")
panel.set_ylim(0.85, 8)
panel.set_yticks([1, 1.5, 2, 3, 4, 6, 8])
panel.yaxis.set_major_formatter("{x:g}x")
panel.yaxis.set_minor_locator(ticker.NullLocator())
panel.set_xlabel("Points in a transform (lines join powers of two, and crosses are other sizes)")
panel.set_ylabel("Speed-up over copy + cuFFT")
panel.grid(alpha=0.3)
panel.legend()
figure.savefig(sys.argv[2], dpi=100)

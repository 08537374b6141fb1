#!/usr/bin/env python3
"""Draws docs/performance.svg from the bold ratios and shares in the tables of docs/performance.md.

A bar is named by its section and the first cell of its row. It needs matplotlib.
"""

from __future__ import annotations

import io
import re
from pathlib import Path
from typing import NamedTuple

from sonde_tools.files import write_whole

DOCS = Path(__file__).resolve().parents[1] / "docs"
AXES = {"×": "times as fast", "%": "% of the roof that a copy sets for one step a pass"}


class Bar(NamedTuple):
    name: str
    figure: str
    unit: str


def bars_of(page: str) -> list[Bar]:
    bars = []
    section = ""
    for line in page.replace("`", "").splitlines():
        if line.startswith("## "):
            section = line[3:]
        elif line.startswith("|") and (bold := re.search(r"\*\*([\d.]+)([×%])\*\*", line)):
            bars.append(Bar(f"{section}: {line.split('|')[1].strip()}", bold[1], bold[2]))
    return bars


def plot(bars: list[Bar]) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "sonde", "font.size": 9})
    groups = {unit: [bar for bar in bars if bar.unit == unit] for unit in AXES}
    figure = Figure(figsize=(9, 1.2 + 0.27 * len(bars)), layout="constrained")
    panels = figure.subplots(2, height_ratios=[len(group) for group in groups.values()])
    for panel, (unit, group) in zip(panels, groups.items()):
        drawn = panel.barh([bar.name for bar in group], [float(bar.figure) for bar in group])
        panel.bar_label(drawn, [bar.figure + unit for bar in group], padding=-30, color="white")
        panel.axvline(100 if unit == "%" else 1, color="grey", linestyle=":", zorder=0)
        panel.set(xlabel=AXES[unit], ylim=(len(group) - 0.5, -0.5))
        panel.spines[["top", "right"]].set_visible(False)
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata=dict.fromkeys(("Date", "Creator")))
    return image.getvalue()


if __name__ == "__main__":
    write_whole(DOCS / "performance.svg", plot(bars_of((DOCS / "performance.md").read_text())))

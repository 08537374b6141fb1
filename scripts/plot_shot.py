#!/usr/bin/env python3
"""Draws the shot record of an `acoustic --output` file and, if it has snapshots, a wavefield slice.

A 3-D grid is cut through the source, along x. Needs h5py and matplotlib.
"""

from __future__ import annotations

import argparse
import io
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sonde_tools.files import Stop, write_whole


def draw(axes: Axes, values: Any, across: tuple[float, float], down: tuple[float, float]) -> None:
    """Clipped, since the direct wave near the source is far stronger than any reflection."""
    limit = float(np.percentile(np.abs(values), 97)) or 1.0
    extent = (*across, down[1], down[0])
    axes.imshow(values, cmap="RdBu_r", vmin=-limit, vmax=limit, extent=extent, aspect="auto")
    axes.set_xlabel("x (m)")


def span(file: Any, axis: str) -> tuple[float, float]:
    """The places of the first and the last point along an axis."""
    origin = float(file.attrs.get(f"origin_{axis}", 0))
    spacing = float(file.attrs.get(f"spacing_{axis}", file.attrs.get("spacing")))
    return origin, origin + max(int(file.attrs[f"n{axis}"]) - 1, 1) * spacing


def plot(file: Any, time: float | None, shot: int) -> Figure:
    has_shots = "sources" in file
    if not 1 <= shot <= file.attrs.get("shots", 1):
        raise ValueError(f"it has no shot {shot}")
    title = f"Shot {shot}" if has_shots else "Shot record"
    cut: tuple[int, ...] = ()
    if "ny" in file.attrs:
        y = file["sources"][shot - 1, 1] if has_shots else file.attrs["source_y"]
        first, last = span(file, "y")
        cut = (max(int((y - first) / (last - first) * (int(file.attrs["ny"]) - 1)), 0),)
    snapshots = list(file.get("snapshots", {}).values())
    figure = Figure(figsize=(10 if snapshots else 5, 4), layout="constrained")

    record = figure.add_subplot(1, 2 if snapshots else 1, 1)
    end = float(file["time"][-1])
    rows = ((shot - 1,) if has_shots else ()) + (slice(None), slice(None))
    if "receivers" in file:
        draw(record, file["traces"][rows], (0.5, len(file["receivers"]) + 0.5), (0, end))
        record.set_xlabel("receiver")
    else:
        draw(record, file["traces"][rows + cut], span(file, "x"), (0, end))
        title += f" at y = {y:g} m" if cut else ""
    record.set(title=title, ylabel="time (ms)")
    if snapshots:
        wanted = end / 2 if time is None else time
        snapshot = min(snapshots, key=lambda each: abs(each.attrs["time"] - wanted))
        section = figure.add_subplot(1, 2, 2)
        draw(section, snapshot[(slice(None), *cut)].T, span(file, "x"), span(file, "z"))
        section.set(title=f"Wavefield at {snapshot.attrs['time']:.0f} ms", ylabel="depth (m)")
        velocity = file["velocity"][(slice(None), *cut)].T
        if min(velocity.shape) > 1 and np.ptp(velocity) > 0:
            levels = np.linspace(velocity.min(), velocity.max(), 4)[1:-1]
            extent = (*span(file, "x"), *span(file, "z"))
            section.contour(velocity, levels, colors="k", linewidths=0.5, extent=extent)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("-o", "--output", type=Path, help="default: the file's name with .png")
    parser.add_argument("--time", type=float, help="of the snapshot, in ms (default: halfway)")
    parser.add_argument("--shot", type=int, default=1, help="of a run with --shots (default: 1)")
    options = parser.parse_args()
    output = options.output or options.file.with_suffix(".png")
    picture = io.BytesIO()
    try:
        with h5py.File(options.file) as file:
            if (file.attrs.get("format"), file.attrs.get("app")) != ("sonde-output", "acoustic"):
                parser.error(f"{options.file} is not an output of acoustic")
            figure = plot(file, options.time, options.shot)
            figure.savefig(picture, format=output.suffix[1:] or "png", dpi=90)
        write_whole(output, picture.getvalue())
    except (Stop, OSError, KeyError, ValueError) as error:
        parser.error(f"cannot draw {options.file} as {output}: {error}")
    print(f"wrote {output}")


if __name__ == "__main__":
    main()

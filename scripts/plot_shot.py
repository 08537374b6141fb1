#!/usr/bin/env python3
"""Draws the shot record of an `acoustic --output` file and, if it has snapshots, a wavefield slice.

Both are cut through the source, along x. Needs h5py and matplotlib.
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


def draw(axes: Axes, values: Any, width: float, height: float) -> None:
    """Clipped, since the direct wave near the source is far stronger than any reflection."""
    limit = float(np.percentile(np.abs(values), 97)) or 1.0
    extent = (0, width, height, 0)
    axes.imshow(values, cmap="RdBu_r", vmin=-limit, vmax=limit, extent=extent, aspect="auto")
    axes.set_xlabel("x (m)")


def plot(file: Any, time: float | None) -> Figure:
    spacing = float(file.attrs["spacing"])
    j = int(file.attrs["source_y"] / spacing)
    width, depth = (max(int(file.attrs[side]) - 1, 1) * spacing for side in ("nx", "nz"))
    snapshots = list(file.get("snapshots", {}).values())
    figure = Figure(figsize=(10 if snapshots else 5, 4), layout="constrained")

    record = figure.add_subplot(1, 2 if snapshots else 1, 1)
    end = float(file["time"][-1])
    draw(record, file["traces"][:, :, j], width, end)
    record.set(title=f"Shot record at y = {j * spacing:g} m", ylabel="time (ms)")
    if snapshots:
        wanted = end / 2 if time is None else time
        snapshot = min(snapshots, key=lambda each: abs(each.attrs["time"] - wanted))
        section = figure.add_subplot(1, 2, 2)
        draw(section, snapshot[:, j, :].T, width, depth)
        section.set(title=f"Wavefield at {snapshot.attrs['time']:.0f} ms", ylabel="depth (m)")
        velocity = file["velocity"][:, j, :].T
        if min(velocity.shape) > 1 and np.ptp(velocity) > 0:
            levels = np.linspace(velocity.min(), velocity.max(), 4)[1:-1]
            section.contour(
                velocity, levels, colors="k", linewidths=0.5, extent=(0, width, 0, depth)
            )
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("-o", "--output", type=Path, help="default: the file's name with .png")
    parser.add_argument("--time", type=float, help="of the snapshot, in ms (default: halfway)")
    options = parser.parse_args()
    output = options.output or options.file.with_suffix(".png")
    picture = io.BytesIO()
    try:
        with h5py.File(options.file) as file:
            if (file.attrs.get("format"), file.attrs.get("app")) != ("sonde-output", "acoustic"):
                parser.error(f"{options.file} is not an output of acoustic")
            plot(file, options.time).savefig(picture, format=output.suffix[1:] or "png", dpi=90)
        write_whole(output, picture.getvalue())
    except (Stop, OSError, KeyError, ValueError) as error:
        parser.error(f"cannot draw {options.file} as {output}: {error}")
    print(f"wrote {output}")


if __name__ == "__main__":
    main()

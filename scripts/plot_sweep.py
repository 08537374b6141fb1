#!/usr/bin/env python3
"""Plots the rate and the parallel efficiency over the ranks, from the miniapps' --json files.

There is a line for each miniapp, backend and variant. Of several runs with one number of ranks,
the median is taken. It needs matplotlib.
"""

from __future__ import annotations

import argparse
import io
import json
import sys
from pathlib import Path
from statistics import median

from sonde_tools.files import Stop, write_whole

Series = dict[str, dict[int, list[float]]]


def read(paths: list[Path]) -> Series:
    series: Series = {}
    for path in paths:
        try:
            result = json.loads(path.read_bytes())
            if (result["format"], result["version"]) != ("sonde-result", 1):
                raise ValueError("it is no sonde-result of version 1")
            if not result["rate_valid"] or not result["rate"] > 0:
                raise ValueError("its rate is not valid")
            name = f"{result['app']} {result['backend']} {result['variant']}, {result['rate_unit']}"
            series.setdefault(name, {}).setdefault(result["parameters"]["ranks"], []).append(
                result["rate"]
            )
        except (OSError, ValueError, KeyError, TypeError) as error:
            why = f"it has no {error}" if isinstance(error, KeyError) else error
            print(f"plot_sweep: {path}: {why}", file=sys.stderr)
            sys.exit(3 if isinstance(error, OSError) else 2)
    return series


def plot(series: Series, image_format: str) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4), layout="constrained")
    rates, shares = figure.subplots(1, 2, sharex=True)
    for name, runs in series.items():
        ranks = sorted(runs)
        found = [median(runs[count]) for count in ranks]
        ideal = [found[0] * count / ranks[0] for count in ranks]
        percent = [100 * rate / best for rate, best in zip(found, ideal)]
        (line,) = rates.loglog(ranks, found, "o-", label=name)
        rates.loglog(ranks, ideal, ":", color=line.get_color())
        shares.plot(ranks, percent, "o-")
        for count, rate, share in zip(ranks, found, percent):
            print(f"{name}: {count} ranks, {rate:.4g}, {share:.0f}%")
    ticks = sorted({count for runs in series.values() for count in runs})
    rates.set(xlabel="ranks", ylabel="rate; dotted: ideal")
    shares.set(xlabel="ranks", ylabel="parallel efficiency, %", ylim=(0, None))
    rates.set_xticks(ticks, [str(count) for count in ticks])
    rates.set_xticks([], minor=True)
    rates.legend()
    image = io.BytesIO()
    figure.savefig(image, format=image_format)
    return image.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("sweep.png"), help=".png, .svg or .pdf"
    )
    options = parser.parse_args()
    if options.output.suffix not in (".png", ".svg", ".pdf"):
        parser.error("the output must end in .png, .svg or .pdf")
    try:
        write_whole(options.output, plot(read(options.results), options.output.suffix[1:]))
    except (Stop, ImportError) as error:
        print(f"plot_sweep: {error}", file=sys.stderr)
        sys.exit(3)


if __name__ == "__main__":
    main()

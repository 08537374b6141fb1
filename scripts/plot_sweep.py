#!/usr/bin/env python3
"""Plots the rate and the parallel efficiency from miniapps' --json files that you have already.

Runs are on one line if they differ only in their ranks or their threads, or also in a size that
grows with those. Of repeated runs the median is taken. It needs matplotlib. `sonde sweep` makes
the runs too.
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tools"))

from sonde_tools.files import Stop, one_line, run_command, write_whole
from sonde_tools.sweep.chart import SUFFIXES, scaling_chart
from sonde_tools.sweep.results import (
    Facts,
    Result,
    differing,
    has_rate,
    label_of,
    read_result,
    rows_of,
)
from sonde_tools.sweep.scaling import Series, scaling_series, without

NAMED = ("app", "backend", "variant")


def read_valid(path: Path) -> Result:
    result = read_result(path)
    if not has_rate(result):
        raise Stop(2, f"{path}: its rate is not valid")
    return result


def named(series: list[Series]) -> list[tuple[str, Series]]:
    """Each name has the facts that tell its line from the others of that miniapp and variant."""

    def start_of(one: Series) -> str:
        return " ".join(str(one.rows[0].facts[key]) for key in NAMED)

    def facts_of(one: Series) -> Facts:
        return {key: value for key, value in one.rows[0].facts.items() if key != one.axis}

    lines = []
    for one in series:
        keys = differing(facts_of(other) for other in series if start_of(other) == start_of(one))
        apart = label_of({key: value for key, value in facts_of(one).items() if key in keys})
        parts = (start_of(one), apart, "weak scaling" if one.is_weak else "", one.rows[0].rate_unit)
        lines.append((", ".join(filter(None, parts)), one))
    return lines


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("sweep.png"), help=".png, .svg or .pdf"
    )
    options = parser.parse_args()
    if options.output.suffix not in SUFFIXES:
        parser.error("the output must end in .png, .svg or .pdf")
    rows = rows_of(map(read_valid, options.results), {})
    series = scaling_series(rows)
    alone = without(rows, series)
    lines = named(series + [Series([row], series[0].axis if series else "ranks") for row in alone])
    for name, one in lines:
        for row in one.rows:
            share = f"{one.efficiency(row):.0%}" if one.rows[1:] else "no like run to compare with"
            print(
                one_line(f"{name}: {row.count(one.axis)} {one.axis}, {row.job_rate:.4g}, {share}")
            )
    try:
        write_whole(options.output, scaling_chart(lines, "", options.output))
    except ImportError as error:
        raise Stop(3, str(error)) from None
    return 0


if __name__ == "__main__":
    run_command("plot_sweep", main)

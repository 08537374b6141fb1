#!/usr/bin/env python3
"""Runs one program as built with Caliper and as built with Sonde, and compares regions and calls.

    scripts/compare_caliper.py with-caliper/lulesh2.0 with-sonde/lulesh2.0 -- -i 20 -P {}

The configuration takes the place of {} in the arguments, or else goes into CALI_CONFIG. The exit
status is 1 if the two differ.
"""

from __future__ import annotations

import argparse
import re
import shlex
import sys
import tempfile
from pathlib import Path

from measures.bench import run

Calls = dict[tuple[str, ...], int]


def read_calls(report: str) -> Calls:
    """Caliper counts each iteration as a call of its loop, so Sonde's are added to its calls."""
    heading, *lines = report.split("\n\n")[0].splitlines()
    first_number = re.search(r"\S+(?: time/rank| \(E\))", heading)
    if first_number is None:
        sys.exit(f"this is no runtime-report:\n{report}")

    def cell(line: str, title: str) -> float:
        found = re.search(f"{re.escape(title)}(?= [^(]| ?$)", heading)
        return float(line.ljust(found.end())[: found.end()].split(" ")[-1] or 0) if found else 0

    calls: Calls = {}
    path: tuple[str, ...] = ()
    for line in lines:
        label = line[: first_number.end()].rpartition(" ")[0].rstrip()
        if not label or line.startswith("Note: "):
            continue
        path = (*path[: (len(label) - len(label.lstrip())) // 2], label.lstrip())
        total = cell(line, "Calls (total)")
        ranks = round(total / cell(line, "Calls/rank (avg)")) if total else 1
        iterations = cell(line, "Iterations") + ranks * cell(line, "Iterations (avg)")
        calls[path] = round(total + cell(line, "Calls") + iterations)
    return calls


def measure(command: list[str]) -> Calls:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report")
        config = f"runtime-report,region.count,max_column_width=500,output={report}"
        variable = "" if "{}" in command else config
        run([config if word == "{}" else word for word in command], CALI_CONFIG=variable)
        if not report.exists():
            sys.exit(f"{shlex.join(command)} wrote no report")
        return read_calls(report.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--launcher", default="", help="such as 'mpirun -n 8'")
    parser.add_argument("caliper", help="the program, built with Caliper")
    parser.add_argument("sonde", help="the same, built with Sonde")
    parser.add_argument("arguments", nargs="*", help="for both, after --")
    options = parser.parse_args()
    theirs, ours = (
        measure([*shlex.split(options.launcher), program, *options.arguments])
        for program in (options.caliper, options.sonde)
    )
    differing = [path for path in {**theirs, **ours} if theirs.get(path) != ours.get(path)]
    for path in differing:
        print(f"{'/'.join(path)}: Caliper {theirs.get(path, '-')}, Sonde {ours.get(path, '-')}")
    print(f"{len(theirs)} regions, {sum(theirs.values())} calls: {len(differing)} differ")
    sys.exit(1 if differing else 0)


if __name__ == "__main__":
    main()

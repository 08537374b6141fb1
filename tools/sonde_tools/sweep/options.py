"""The command line of `sonde sweep`."""

from __future__ import annotations

import argparse
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from ..files import Stop
from .chart import SUFFIXES

MOST_RUNS = 100_000
COUNTS = ("threads", "ranks")

EXAMPLES = """\
Examples:
  sonde sweep --vary backend=cuda,kokkos --vary k=0,6,7 -o lookups.csv -- XSBench -m event
  sonde sweep --ranks 1,2,4,8 --weak -o scaling.csv -- acoustic -d 200 200 200
  sonde sweep --threads 1,2,4 --vary variant=plain,tuned --vary d=64,128 -- heat

In the command, {NAME} stands for the value of --vary NAME; {ranks}, {threads} and {run} work too.
To resume a sweep, or to add values or runs to it, give the command again with the same -o.

Exit status: 0 done, 1 a point failed, 2 bad input, 3 a missing program or file."""


@dataclass(frozen=True)
class Axis:
    name: str
    values: list[str]
    is_variable: bool = False  # of the environment


@dataclass(frozen=True)
class Options:
    command: list[str]
    axes: list[Axis]  # the last changes fastest
    is_weak: bool
    runs: int
    timeout: float | None
    launcher: list[str]
    ranks_per_node: int | None
    output: Path
    chart: Path
    is_fresh: bool
    retries: bool
    is_dry: bool

    def varies(self, name: str) -> bool:
        return any(axis.name == name for axis in self.axes)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Stop(2, f"{message} (see 'sonde sweep --help')")


def count(text: str) -> int:
    if not re.fullmatch("[0-9]{1,7}", text) or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not '{text}'")
    return int(text)


def seconds(text: str) -> float:
    if not re.fullmatch(r"[0-9]*\.?[0-9]+", text) or float(text) == 0:
        raise argparse.ArgumentTypeError(f"expected seconds above 0, not '{text}'")
    return float(text)


def values_in(text: str) -> list[str]:
    r"""Commas separate them, `\,` is a comma within one, and 2..4 stands for 2,3,4."""
    values: list[str] = []
    for piece in re.split(r"(?<!\\),", text):
        value = piece.replace("\\,", ",").strip()
        if span := re.fullmatch(r"([0-9]{1,18})\.\.([0-9]{1,18})", value):
            first, last = int(span[1]), int(span[2])
            if not 0 <= last - first < MOST_RUNS:
                raise argparse.ArgumentTypeError(f"{value} must rise, by less than {MOST_RUNS}")
            values += map(str, range(first, last + 1))
        elif value:
            values.append(value)
        else:
            raise argparse.ArgumentTypeError(f"'{text}' has an empty value")
    if len(set(values)) < len(values):
        raise argparse.ArgumentTypeError(f"'{text}' has a value twice")
    return values


def counts_axis(name: str, text: str) -> Axis:
    return Axis(name, [str(one) for one in sorted(set(map(count, values_in(text))))])


def option_axis(text: str) -> Axis:
    found = re.fullmatch(r" *-*([A-Za-z][\w-]*) *=(.*)", text, re.S | re.A)
    if not found:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE,VALUE,..., not '{text}'")
    name = "threads" if found[1] == "t" else found[1]
    return counts_axis(name, found[2]) if name in COUNTS else Axis(name, values_in(found[2]))


def variable_axis(text: str) -> Axis:
    name, _, values = text.partition("=")
    if not values or not re.fullmatch(r"[A-Za-z_]\w*", name, re.A) or name in COUNTS:
        raise argparse.ArgumentTypeError(f"expected VARIABLE=VALUE,VALUE,..., not '{text}'")
    return Axis(name, values_in(values), is_variable=True)


def make_parser() -> Parser:
    parser = Parser(
        prog="sonde sweep",
        usage="sonde sweep [OPTION...] -- MINIAPP [ARGUMENT...]",
        description="Run a miniapp for every combination of some values, and compare the results.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(axes=[])
    for name, metavar, kind, text in (
        ("--vary", "NAME=LIST", option_axis, "values of a miniapp's option, such as k=0,6,7"),
        ("--env", "NAME=LIST", variable_axis, "values of an environment variable"),
        ("--ranks", "LIST", lambda text: counts_axis("ranks", text), "numbers of MPI ranks"),
        ("--threads", "LIST", lambda text: counts_axis("threads", text), "numbers of threads"),
    ):
        parser.add_argument(
            name, dest="axes", action="append", metavar=metavar, type=kind, help=text
        )
    add = parser.add_argument
    add("--weak", action="store_true", help="the size is for each rank, or else for each thread")
    add("--runs", "--repeat", type=count, default=4, metavar="N", help="of each point (default 4)")
    add("--timeout", type=seconds, metavar="SECONDS", help="a longer run has failed")
    add("--launcher", metavar="COMMAND", help="default: $SONDE_MPIEXEC, or 'mpiexec -n'")
    add("--ranks-per-node", type=count, metavar="N", help="gives {nodes}, for the launcher")
    add("-o", "--output", default="sweep.csv", metavar="FILE", help="default: sweep.csv")
    add("--chart", metavar="FILE", help=".png, .svg or .pdf (default: a .png beside the CSV)")
    add("--retry", action="store_true", help="run the points that failed before again")
    add("--fresh", action="store_true", help="discard the runs that are kept for this output")
    add("--dry-run", action="store_true", help="print the command of each point, and run none")
    add("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    return parser


def launcher_of(given: str | None) -> list[str]:
    """With {ranks} where their number goes."""
    text = given if given is not None else os.environ.get("SONDE_MPIEXEC") or "mpiexec -n"
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise Stop(2, f"the launcher '{text}': {error}") from None
    if not words:
        raise Stop(2, "the launcher is empty")
    return words if "{ranks}" in text else [*words, "{ranks}"]


def parse(arguments: list[str]) -> Options:
    parser = make_parser()
    given = parser.parse_args(arguments)
    command = given.command[1:] if given.command[:1] == ["--"] else given.command
    if not command:
        parser.error("name the miniapp to run, as in 'sonde sweep --threads 1,2 -- heat'")
    # Threads and then ranks change fastest, so that the rows of a scaling study follow one another.
    axes = sorted(given.axes, key=lambda axis: [axis.name == name for name in reversed(COUNTS)])
    names = [axis.name for axis in axes]
    for name in names:
        if names.count(name) > 1:
            parser.error(f"{name} is varied twice; give all of its values in one list")
    if given.weak and not set(names) & set(COUNTS):
        parser.error("--weak needs --ranks or --threads")
    if (given.launcher is not None or given.ranks_per_node) and "ranks" not in names:
        parser.error("--launcher and --ranks-per-node need --ranks")
    launcher = launcher_of(given.launcher) if "ranks" in names else []
    if any("{nodes}" in word for word in [*launcher, *command]) != bool(given.ranks_per_node):
        parser.error("give both --ranks-per-node and a launcher with {nodes}, or neither")
    output = Path(given.output)
    if output.suffix.lower() != ".csv":
        parser.error(f"-o: '{given.output}' must end in .csv")
    chart = output.with_suffix(".png") if given.chart is None else Path(given.chart)
    if chart.suffix not in SUFFIXES:
        parser.error(f"--chart: '{given.chart}' must end in .png, .svg or .pdf")
    return Options(
        command=command,
        axes=axes,
        is_weak=given.weak,
        runs=given.runs,
        timeout=given.timeout,
        launcher=launcher,
        ranks_per_node=given.ranks_per_node,
        output=output,
        chart=chart,
        is_fresh=given.fresh,
        retries=given.retry,
        is_dry=given.dry_run,
    )

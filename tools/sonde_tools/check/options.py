"""The command lines of `sonde check` and of scripts/node-check.sh."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path

from ..arguments import Parser, number
from ..hosts import host_list
from ..programs import prefix

COMMAND = """\
Verifies every miniapp on every GPU and the processor. Compares the times and the node's
inventory with a baseline, and each GPU with what its own clocks and links promise."""

EXAMPLES = """\
Examples:
  sonde check --record              once, on a node that you trust
  srun --ntasks-per-node=1 sonde check --out results && sonde fleet results
  sonde check --soak 10
  sonde check --pairs 'gpu[01-16]' --out results

"""

SCRIPT = """\
Verifies every miniapp on every GPU and the processor, and compares a suite's times with a
baseline. 'sonde check' is stricter, and also checks the inventory and the GPUs' health."""

STATUSES = "Exit status: 0 passed, 1 failed, 2 bad input, 3 a program or a file is missing."


@dataclass
class Options:
    is_strict: bool
    suite: Path
    baselines: Path
    out: Path = Path()
    record: bool = False
    require_baseline: bool = False
    only: str | None = None
    gpus: int | None = None
    has_named_baselines: bool = False
    soak: float | None = None  # minutes
    skip: list[str] = field(default_factory=list)
    pairs: list[str] = field(default_factory=list)


def add_common(parser: Parser, baselines: str) -> None:
    add = parser.add_argument
    add("--record", action="store_true", help="save this node as the baseline of its hardware")
    add("--suite", type=Path, metavar="FILE", help="the cases; default: node-check.json of Sonde")
    add("--baselines", type=Path, metavar="DIR", help=f"default: {baselines}")
    add("--out", type=Path, default=Path(), metavar="DIR", help="for node-check-HOST.xml and .json")
    add("--only", choices=("cpu", "gpu"), help="leave the other out")
    add(
        "--gpus",
        type=number(int, 0, 1024),
        metavar="N",
        help="fail with fewer; default: 1 if there is an NVIDIA driver",
    )
    add("--require-baseline", action="store_true", help="fail if a case has none")


def of_script(checkout: Path) -> Options:
    parser = Parser("node-check.sh", SCRIPT, STATUSES)
    add_common(parser, "configs/baselines")
    parser.set_defaults(
        suite=checkout / "configs/node-check.json", baselines=checkout / "configs/baselines"
    )
    return Options(is_strict=False, **vars(parser.parse_args()))


def of_command() -> Options:
    parser = Parser("sonde check", COMMAND, EXAMPLES + STATUSES)
    add_common(parser, "~/.local/share/sonde/baselines")
    add = parser.add_argument
    add(
        "--soak",
        type=number(float, 0.001, 4320),
        metavar="MINUTES",
        help="then load all devices at once, and fail if a rate sags",
    )
    add("--skip", action="append", default=[], metavar="CASE", help="leave a row out; repeatable")
    add(
        "--pairs",
        metavar="HOSTS",
        help="check only the links between these hosts, such as n[01-16] or @FILE",
    )
    given = parser.parse_args()
    if given.pairs is None:
        given.pairs = []
    else:
        for name in ("suite", "only", "gpus", "soak", "skip"):
            if getattr(given, name) not in (None, []):
                parser.error(f"--{name} is for the check of a node, and not for --pairs")
        given.pairs = host_list("--pairs", given.pairs)
        if len(given.pairs) < 2:
            parser.error("--pairs needs at least two hosts")
    has_named_baselines = given.baselines is not None
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    given.baselines = given.baselines or Path(data, "sonde/baselines")
    given.suite = given.suite or prefix() / "share/sonde/node-check.json"
    return Options(is_strict=True, has_named_baselines=has_named_baselines, **vars(given))

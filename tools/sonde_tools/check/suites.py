"""Suites and baselines, which people edit. docs/formats.md describes them."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..files import Stop, printable, read_json, write_json


@dataclass(frozen=True)
class Case:
    name: str
    on: str
    verify: str
    measure: str
    region: str
    tolerance: float  # percent
    ranks: int = 0  # 0: without a launcher

    @property
    def command(self) -> str:
        """All that a time depends on, besides the hardware."""
        return f"{self.measure} (on {self.ranks} ranks)" if self.ranks else self.measure


@dataclass(frozen=True)
class Measured:
    command: str
    seconds: float  # of one run
    parts: dict[str, float]  # sums over all runs, with the warm-up


def is_amount(value: Any) -> bool:
    return type(value) in (int, float) and -1 < value < 1e12


# What a value must be, in words and as a test.
Rule = tuple[str, Callable[[Any], bool]]
TEXT: Rule = ("a text", lambda v: isinstance(v, str) and bool(v.strip()) and "\0" not in v)
POSITIVE: Rule = ("a number above 0", lambda v: is_amount(v) and v > 0)
COUNT: Rule = ("a whole number from 1 to 4096", lambda v: type(v) is int and 1 <= v <= 4096)
KIND: Rule = ("cpu or gpu", lambda v: v in ("cpu", "gpu"))
AMOUNTS: Rule = (
    "an object of numbers",
    lambda v: isinstance(v, dict) and all(map(is_amount, v.values())),
)


def cases_in(path: Path, kind: str, optional: str = "", **rules: Rule) -> dict[str, dict[str, Any]]:
    """Each has exactly these keys, but may lack the optional one."""
    cases = read_json(path, kind).get("cases")
    if not isinstance(cases, dict) or not cases:
        raise Stop(2, f"{path}: 'cases' must be an object with at least one member")
    needed = [key for key in rules if key != optional]
    for name, case in cases.items():
        keys = list(case) if isinstance(case, dict) else []
        faults = [f"has '{key}'" for key in keys if key not in rules]
        if faults := faults + [f"lacks '{key}'" for key in needed if key not in keys]:
            allowed = ", ".join(needed) + (f" and perhaps {optional}" if optional else "")
            raise Stop(2, f"{path}: case '{name}' {faults[0]}; it takes just the keys {allowed}")
        for key, value in case.items():
            wanted, holds = rules[key]
            if not holds(value):
                raise Stop(2, f"{path}: '{key}' of case '{name}' must be {wanted}")
    return cases


def read_suite(path: Path) -> list[Case]:
    rules = dict(on=KIND, verify=TEXT, measure=TEXT, region=TEXT, tolerance=POSITIVE, ranks=COUNT)
    stored = cases_in(path, "sonde-suite", "ranks", **rules)
    cases = [Case(name, **case) for name, case in stored.items()]
    for case in cases:
        try:
            shlex.split(case.verify), shlex.split(case.measure)
        except ValueError as error:
            raise Stop(2, f"{path}: a command of case '{case.name}': {error}") from None
    return cases


def baseline_path(directory: Path, hardware: str) -> Path:
    return directory / f"{re.sub('[^a-z0-9]+', '-', hardware.lower()).strip('-')[:200]}.json"


def read_baseline(path: Path) -> dict[str, Measured]:
    """Empty if there is none."""
    if not os.path.exists(path):
        return {}
    stored = cases_in(path, "sonde-baseline", command=TEXT, seconds=POSITIVE, parts=AMOUNTS)
    return {name: Measured(**case) for name, case in stored.items()}


def write_baseline(path: Path, cases: dict[str, Measured], **about: object) -> None:
    stored = {name: asdict(case) for name, case in cases.items()}
    write_json(path, "sonde-baseline", **about, cases=stored)
    print(printable(f"Recorded {path}"))

"""The miniapps' --json results, and rows that join the repeats of one run and nothing else."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any, Union

from ..files import Stop, read_json

Fact = Union[str, int, float]
Facts = dict[str, Fact]

SETUP = ("app", "backend", "variant", "device")
# Results of older versions of Sonde lack these.
BUILD = ("cpu", "driver", "compiler", "compiler_flags", "cuda_compiler", "sonde_version")
# The parameters that say how the work is done, and not what it is. The same list is in
# profiler/input/result.cpp.
TUNING = (
    *("threads", "ranks", "split", "simd", "async", "batch", "grid", "bins", "halo", "autotune"),
    *("bytes_per_point", "flops_per_point", "timed_passes", "ring_bytes", "streams", "chunks"),
)


@dataclass(frozen=True)
class Result:
    facts: Facts  # all that repeats have in common
    host: str
    date: str
    seconds: float
    rate: float
    rate_unit: str
    is_valid: bool
    verification: str
    figures: dict[str, float]


def is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < 1e100


def read_result(path: Path) -> Result:
    stored = read_json(path, "sonde-result")

    def member(of: dict[str, Any], key: str, kinds: tuple[type, ...], wanted: str) -> Any:
        if key not in of:
            raise Stop(2, f"{path}: it has no '{key}'")
        if type(of[key]) not in kinds or (kinds == (int, float) and not is_amount(of[key])):
            raise Stop(2, f"{path}: '{key}' must be {wanted}")
        return of[key]

    def text(key: str, of: dict[str, Any] = stored) -> str:
        return str(member(of, key, (str,), "a text"))

    def has(key: str) -> bool:
        return stored.get(key) is not None

    parameters = {"ranks": 1} | member(stored, "parameters", (dict,), "an object")
    for key in ("ranks", "threads"):
        if not 0 < member(parameters, key, (int,), "a whole number") < 2**31:
            raise Stop(2, f"{path}: '{key}' is out of range")
    facts: Facts = {key: text(key) for key in SETUP}
    for key in parameters:
        facts.setdefault(key, member(parameters, key, (str, int, float), "a text or a number"))
    facts |= {key: text(key) for key in BUILD if has(key)}
    figures = member(stored, "figures", (dict,), "an object") if has("figures") else {}
    return Result(
        facts=facts,
        host=text("host") if has("host") else "",
        date=text("date") if has("date") else "",
        seconds=member(stored, "seconds", (int, float), "a number, 0 or more"),
        rate=member(stored, "rate", (int, float), "a number, 0 or more"),
        rate_unit=text("rate_unit"),
        is_valid=member(stored, "rate_valid", (bool,), "true or false"),
        verification=text("status", member(stored, "verification", (dict,), "an object")),
        figures={name: value for name, value in figures.items() if type(value) in (int, float)},
    )


def has_rate(result: Result) -> bool:
    return result.is_valid and result.rate > 1e-100 and result.seconds > 0


def label_of(values: Mapping[str, Fact]) -> str:
    return " ".join(f"{name}={value}" for name, value in values.items())


def is_problem(key: str) -> bool:
    """Whether a fact decides the work."""
    return key == "app" or key not in (*SETUP, *BUILD, *TUNING)


def differing(all_facts: Iterable[Facts]) -> list[str]:
    """The keys that do not have one value in all."""
    rows = list(all_facts)
    keys = dict.fromkeys(key for facts in rows for key in facts)
    return [key for key in keys if len({facts.get(key) for facts in rows}) > 1]


@dataclass(eq=False)
class Row:
    """A point of a sweep, with its repeats. One that failed or has not run has no results."""

    settings: dict[str, str] = field(default_factory=dict)
    results: list[Result] = field(default_factory=list)
    failure: str = ""
    command: str = ""
    apart: Facts = field(default_factory=dict)  # what tells it from others of the same settings

    @property
    def facts(self) -> Facts:
        return self.results[0].facts if self.results else {}

    @property
    def label(self) -> str:
        return label_of({**self.settings, **self.apart})

    @property
    def seconds(self) -> float:
        return median(result.seconds for result in self.results)

    @property
    def rate(self) -> float:
        """That of the median time."""
        return 1 / median(1 / result.rate for result in self.results)

    @property
    def rate_unit(self) -> str:
        return self.results[0].rate_unit

    def count(self, axis: str) -> int:
        return int(self.facts[axis])

    @property
    def copies(self) -> int:
        """How many times the job does the problem: some miniapps do all of it on each rank."""
        is_replicated = self.facts.get("split") == 0 or self.facts["app"] == "transfer"
        return self.count("ranks") if is_replicated else 1

    @property
    def job_rate(self) -> float:
        """Of all ranks. The rate of `transfer` is the first rank's."""
        return self.rate * (self.count("ranks") if self.facts["app"] == "transfer" else 1)

    @property
    def problem(self) -> frozenset[tuple[str, Fact]]:
        work = {key: value for key, value in self.facts.items() if is_problem(key)}
        return frozenset((work | {"copies of the problem": self.copies}).items())


def rows_of(results: Iterable[Result], settings: dict[str, str], command: str = "") -> list[Row]:
    """One row if the results are repeats, and else one for each kind of them."""
    rows: dict[object, Row] = {}
    for result in results:
        key = (frozenset(result.facts.items()), result.rate_unit)
        rows.setdefault(key, Row(settings, command=command)).results.append(result)
    keys = differing(row.facts for row in rows.values())
    for row in rows.values():
        row.apart = {key: row.facts[key] for key in keys if key in row.facts}
    return list(rows.values())

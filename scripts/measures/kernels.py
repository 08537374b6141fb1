"""Advice on kernels with planted faults, against what their cures really gain."""

from __future__ import annotations

import json
import re
import statistics
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .bench import Bench, run
from .waits import line

SOURCES = Path(__file__).parents[2] / "benchmarks/kernels"
# These are about a whole kernel, so their line is its first.
OF_WHOLE_KERNEL = ("low-occupancy", "partial-wave")
# A fault that costs less than this share of its kernel's time is hidden behind another limit.
LEAST_GAIN = 0.1


@dataclass(frozen=True)
class Outcome:
    name: str
    rule: str  # empty for a healthy kernel
    real: float  # the share of the kernel's time that the cure saves
    finding: Mapping[str, Any] | None
    predicted: float

    @property
    def needs_advice(self) -> bool:
        return self.real >= LEAST_GAIN

    @property
    def is_right(self) -> bool:
        if self.finding is None or not self.needs_advice:
            return self.finding is None and not self.needs_advice
        if self.finding["rule"] != self.rule or self.finding["line"] is None:
            return False
        lines = (SOURCES / Path(self.finding["file"]).name).read_text().splitlines()
        mark = "__global__" if self.rule in OF_WHOLE_KERNEL else f"fault: {self.rule}"
        return mark in lines[self.finding["line"] - 1]

    @property
    def error(self) -> float:
        return self.predicted / self.real - 1


def outcome_of(name: str, rule: str, real: float, sonde: Path, profile: Path) -> Outcome:
    """Of the profile of one case."""

    def report(recipe: str) -> Any:
        return json.loads(
            run([sonde, "report", profile, "-P", f"{recipe}(output.format=json)"]).text
        )

    kernel = report("kernel-report")["kernels"][0]
    findings = [one for one in report("advice")["findings"] if one["kernel"] == one["function"]]
    if not findings:
        return Outcome(name, rule, real, None, 0)
    return Outcome(name, rule, real, findings[0], findings[0]["gain_seconds"] / kernel["seconds"])


def summary_of(outcomes: Sequence[Outcome]) -> dict[str, float]:
    faulty = [one for one in outcomes if one.needs_advice]
    return {
        "faults": len(faulty),
        "right": sum(one.is_right for one in faulty),
        "median error": statistics.median([abs(one.error) for one in faulty] or [0]),
        "healthy": len(outcomes) - len(faulty),
        "false alarms": sum(not one.is_right for one in outcomes if not one.needs_advice),
    }


def launch_seconds(program: Path, form: str, names: Sequence[str]) -> dict[str, float]:
    rows = (text.split() for text in run([program, "0.05", form, *names]).text.splitlines())
    return {name: float(seconds) for name, _, seconds in rows}


def predictions(bench: Bench, pattern: re.Pattern[str], record: Path | None = None) -> None:
    """With `record`, the profiles and the real gains are kept in that folder."""
    program, sonde = bench.build / "bin/kernel_faults", bench.build / "bin/sonde"
    if not program.exists():
        sys.exit(
            f"{bench.build} has no bin/kernel_faults; it takes a build with CUDA and the tests."
        )
    listed = (text.partition(" ") for text in run([program]).text.splitlines())
    rules = {name: rule for name, _, rule in listed if pattern.search(name)}
    if not rules:
        sys.exit(f"No case matches '{pattern.pattern}'; bin/kernel_faults lists them.")
    faulty, cured = (launch_seconds(program, form, list(rules)) for form in ("faulty", "cured"))
    line("Case", "Slower by", "Real gain", "First finding", "Verdict", "Predicted gain", "Error")
    print("|---|--:|--:|---|---|--:|--:|")
    outcomes = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, rule in rules.items():
            profile = (record or Path(scratch)) / f"{name}.json"
            recipe = f'sonde-profile(output="{profile}",cuda.stalls,cuda.metrics)'
            run(
                [
                    sonde,
                    "run",
                    "-P",
                    f"{recipe},metadata(hostname=node)",
                    program,
                    "0.25",
                    "faulty",
                    name,
                ]
            )
            left = cured.get(name, faulty[name]) / faulty[name]
            one = outcome_of(name, rule, 1 - left, sonde, profile)
            outcomes.append(one)
            line(
                name,
                f"{1 / left:.2f}" if rule else "",
                f"{one.real:.0%}" if rule else "",
                f"{one.finding['rule']}, line {one.finding['line']}" if one.finding else "none",
                "right" if one.is_right else "wrong",
                f"{one.predicted:.0%}" if one.finding else "",
                f"{one.error:+.0%}" if one.needs_advice else "",
            )
    if record:
        real = {one.name: [one.rule, round(one.real, 4)] for one in outcomes}
        (record / "gains.json").write_text(json.dumps(real))
    print("\n" + ", ".join(f"{key}: {value:.3g}" for key, value in summary_of(outcomes).items()))

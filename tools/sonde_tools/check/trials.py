"""Running one case on one device, and judging it."""

from __future__ import annotations

import json
import shlex
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import profiles
from .files import Case, Measured
from .machine import Device, prefix, run

TRIES = 3
LONGEST_SECONDS = 60
FAILURES = ("wrong", "error", "slow")


@dataclass
class Outcome:
    device: Device
    case: Case
    status: str = "verified"  # or one of FAILURES, or passed, recorded or no baseline
    detail: str = ""
    rate: str = ""
    measured: Measured | None = None
    baseline: float | None = None


class Failed(Exception):
    """Its arguments are a status and a detail."""


def result_of(command: str, device: Device, *more: str) -> Any:
    program, *words = shlex.split(command)
    path = prefix() / "bin" / program
    done = run([path, *words, *device.options, *more, "--json", "-"], LONGEST_SECONDS)
    last_words = " ".join(done.stderr.strip().splitlines()[-2:])
    if done.returncode != 0:
        status = "wrong" if done.returncode == 1 else "error"
        raise Failed(status, f"'{command}' ended with status {done.returncode}: {last_words}")
    try:
        return json.loads(done.stdout)
    except ValueError:
        raise Failed("error", f"'{command}' gave no result") from None


def verify(device: Device, case: Case) -> Outcome:
    try:
        if result_of(case.verify, device)["verification"]["status"] != "passed":
            raise Failed("error", f"'{case.verify}' verifies nothing; add --verify")
    except Failed as failure:
        return Outcome(device, case, *failure.args)
    return Outcome(device, case)


def measure_once(device: Device, case: Case) -> tuple[Measured, str]:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "profile.json")
        config = f'sonde-profile,output="{file}"' + (
            ",profile.cuda" if device.kind == "gpu" else ""
        )
        result = result_of(case.measure, device, "-P", config)
        parts = profiles.load(file)[0].parts(case.region) if file.exists() else {}
    if not parts:
        raise Failed("error", f"'{case.measure}' has no region {case.region}")
    parts = {name: round(seconds, 6) for name, seconds in parts.items()}
    return Measured(
        case.measure, result["seconds"], parts
    ), f"{result['rate']:.3g} {result['rate_unit']}"


def culprit(now: Measured, then: Measured, region: str) -> str:
    """The part that has grown most, if that is a good share of what the whole has."""
    name = max(now.parts, key=lambda part: now.parts[part] - then.parts.get(part, 0))
    grown = now.parts[name] - then.parts.get(name, 0)
    if grown < 0.25 * (now.seconds / then.seconds - 1) * sum(then.parts.values()):
        return f"in {region}, between its kernels and copies"
    return f"{name} took {now.parts[name]:.3g} s, not {then.parts.get(name, 0):.3g}"


def measure(outcome: Outcome, baseline: Measured | None, is_recording: bool) -> None:
    """A record is the middle one of its tries. A slowdown must show in every try."""
    device, case = outcome.device, outcome.case
    if baseline and baseline.command != case.measure and not is_recording:
        outcome.detail, baseline = "the baseline is of another command", None
    limit = baseline.seconds * (1 + case.tolerance / 100) if baseline else float("inf")
    tries = []
    try:
        for _ in range(TRIES):
            tries.append(measure_once(device, case))
            if not is_recording and tries[-1][0].seconds <= limit:
                break
    except Failed as failure:
        outcome.status, outcome.detail = failure.args
        return
    tries.sort(key=lambda one: one[0].seconds)
    outcome.measured, outcome.rate = tries[TRIES // 2 if is_recording else 0]
    outcome.baseline = baseline.seconds if baseline else None
    if is_recording or not baseline:
        outcome.status = "recorded" if is_recording else "no baseline"
    elif outcome.measured.seconds > limit:
        outcome.status, outcome.detail = "slow", culprit(outcome.measured, baseline, case.region)
    else:
        outcome.status = "passed"

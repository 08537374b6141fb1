"""Running one case of a suite on one device, and judging it."""

from __future__ import annotations

import shlex
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .. import profiles
from . import health
from .devices import Device
from .launch import Failed, Result, result_of
from .monitor import Monitor, Watched
from .options import Options
from .outcomes import Outcome
from .suites import Case, Measured

TRIES = 3
# A case is suspect if its rate is above the baseline's by this many tolerances.
TOLERANCES_TO_SUSPECT = 3


@dataclass(frozen=True)
class Try:
    result: Result
    measured: Measured
    runs_in_parts: int
    watched: Watched


def verify(device: Device, case: Case) -> Outcome:
    outcome = Outcome(device, case.name)
    try:
        result = result_of(case.verify, device.options(case.ranks), case.ranks)
    except Failed as failure:
        return outcome.conclude(failure.status, failure.detail)
    if result.verification != "passed":
        return outcome.conclude("error", f"'{case.verify}' verifies nothing; add --verify")
    return outcome


def measure_once(device: Device, case: Case, monitor: Monitor) -> Try:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "profile.json")
        config = f'sonde-profile,output="{file}"' + ",profile.cuda" * (device.kind == "gpu")
        with monitor.watch(device) as watched:
            result = result_of(
                case.measure, [*device.options(case.ranks), "-P", config], case.ranks
            )
        profile = profiles.load(file)[0] if file.exists() else None
    if not profile or not (parts := profile.parts(case.region)):
        raise Failed("error", f"'{case.measure}' has no region {case.region}")
    if result.seconds <= 0:
        raise Failed("error", f"'{case.measure}' took no time")
    if case.ranks:  # a launcher's ranks need not count as this process's children
        watched.others_share = 0
    parts = {name: round(seconds, 6) for name, seconds in parts.items()}
    warms_up = any(word.startswith("--repeat") for word in shlex.split(case.measure))
    runs = result.runs + (warms_up and "main/warm_up" not in profile.rows)
    return Try(result, Measured(case.command, result.seconds, parts), runs, watched)


def parts_of_one_run(measured: Measured, runs: int, fill_the_run: bool) -> dict[str, float]:
    """Parts are sums over all runs, and `seconds` is the median run. These fit into `seconds`."""
    parts = {name: max(seconds, 0) for name, seconds in measured.parts.items()}
    to_fill = measured.seconds / (sum(parts.values()) or 1)
    scale = to_fill if fill_the_run else min(to_fill, 1 / max(runs, 1))
    return {name: scale * seconds for name, seconds in parts.items()}


def culprit(slow: Try, baseline: Measured, case: Case) -> str:
    """The part that has grown most, if that is a good share of what the whole has."""
    now, then = (
        parts_of_one_run(one, slow.runs_in_parts, fill_the_run=case.on == "cpu")
        for one in (slow.measured, baseline)
    )
    name = max(now, key=lambda part: now[part] - then.get(part, 0))
    if now[name] - then.get(name, 0) >= 0.25 * (slow.measured.seconds - baseline.seconds):
        return f"{name} took {now[name]:.3g} s, not {then.get(name, 0):.3g}"
    where = "between its kernels and copies" if case.on == "gpu" else "in many of its parts"
    return f"in {case.region}, {where}"


def measure(
    outcome: Outcome, case: Case, baseline: Measured | None, options: Options, monitor: Monitor
) -> Result | None:
    """A record is the median of its tries. A time that is out of bounds must be so in every try."""
    device, remark = outcome.device, ""
    if baseline and baseline.command != case.command and not options.record:
        remark, baseline = "the baseline is of another command", None
    least, most = 0.0, float("inf")
    if baseline:
        most = baseline.seconds * (1 + case.tolerance / 100)
        if options.is_strict:
            least = baseline.seconds / (1 + TOLERANCES_TO_SUSPECT * case.tolerance / 100)
    tries: list[Try] = []
    try:
        while len(tries) < TRIES:
            tries.append(kept := measure_once(device, case, monitor))
            if not options.record and least <= kept.measured.seconds <= most:
                break
        else:
            tries.sort(key=lambda one: one.measured.seconds)
            kept = tries[TRIES // 2 if options.record else 0]
    except Failed as failure:
        outcome.conclude(failure.status, failure.detail)
        return None
    outcome.measured, outcome.baseline = kept.measured, baseline.seconds if baseline else None
    outcome.rate, outcome.rate_unit = kept.result.rate, kept.result.rate_unit
    if options.record or not baseline:
        outcome.conclude("recorded" if options.record else "no baseline", remark)
    elif kept.measured.seconds > most:
        facts = monitor.facts[device.gpu or 0]
        causes = health.causes(facts, kept.watched, is_gpu=case.on == "gpu")
        outcome.conclude("slow", culprit(kept, baseline, case), *causes)
    elif kept.measured.seconds < least:
        outcome.conclude(
            "suspect",
            f"{baseline.seconds / kept.measured.seconds:.3g} times as fast as the baseline, which "
            "may be from a slow node or another build",
        )
    else:
        outcome.conclude("passed")
    return kept.result

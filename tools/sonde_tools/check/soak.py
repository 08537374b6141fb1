"""All devices under load at once, with every run verified, to catch a rate that sags."""

from __future__ import annotations

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from statistics import median

from . import health
from .baselines import Baselines
from .devices import Device
from .launch import Failed, Result, result_of
from .monitor import Monitor, Watched
from .outcomes import Outcome
from .suites import Case, Measured

LEAST_RUNS = 4
LONGEST_RUN_SECONDS = 5
SHOWN_STEPS = 8


@dataclass
class Load:
    """A case on a device, whose runs are made longer, so that little of the time is set-up."""

    outcome: Outcome
    case: Case
    alone: Result
    factor: int
    rates: list[float] = field(default_factory=list)
    series: list[dict[str, object]] = field(default_factory=list)
    last_watched: Watched = field(default_factory=Watched)

    def command(self) -> str:
        """A stencil verifies only its last repetition, so it takes more steps in a single one."""
        once = re.sub(r"\s--repeat[\s=]+\S+", "", self.case.measure)
        if steps := self.alone.parameters.get("timed_steps"):
            # A reference on the processor would take too long, and --tn sets the steps itself.
            is_fixed = self.factor == 1 or re.search(r"\s--(verify|tn)\b", once)
            return once if is_fixed else f"{once} --steps {steps * self.factor}"
        return f"{once} --repeat {self.factor}"

    def run_once(self, spared_threads: int, monitor: Monitor, start: float) -> None:
        device = self.outcome.device
        try:
            with monitor.watch(device, sample_seconds=1) as watched:
                result = result_of(self.command(), device.options(0, spared_threads))
        except Failed as failure:
            when = f"after {time.monotonic() - start:.0f} s"
            self.outcome.conclude(failure.status, f"{when}, {failure.detail}")
            return
        if result.verification == "passed":
            self.last_watched = watched
            self.rates.append(result.rate)
            peaks = {key: health.peak(watched.samples, key) for key in ("sm_mhz", "celsius")}
            seconds = round(time.monotonic() - start, 1)
            self.series.append({"seconds": seconds, "rate": result.rate, **peaks})
        elif self.factor > 1:  # the answer of so long a run is not known
            self.factor = max(self.factor // 4, 1)
        else:
            self.outcome.conclude("error", f"'{self.command()}' verifies nothing")


def in_steps(rates: list[float]) -> list[float]:
    """The medians of a few spans of time."""
    steps = min(SHOWN_STEPS, len(rates))
    ends = [len(rates) * step // steps for step in range(steps + 1)]
    return [median(rates[first:last]) for first, last in zip(ends, ends[1:])]


def judge(load: Load, monitor: Monitor) -> Outcome:
    """Compares the worst third of the time with the better of the first two runs."""
    outcome, rates = load.outcome, load.rates
    outcome.more["series"] = load.series
    if outcome.has_failed:
        return outcome
    early, span = max(rates[:2]), max(len(rates) // 3, 2)
    starts = {*range(0, len(rates) - span, max(span // 4, 1)), len(rates) - span}
    worst = min(median(rates[first : first + span]) for first in starts)
    outcome.rate, outcome.rate_unit = worst, load.alone.rate_unit
    seconds = load.alone.seconds * load.alone.rate / worst
    outcome.measured = Measured(load.case.command, seconds, {})
    course = " ".join(f"{100 * rate / early:.0f}" for rate in in_steps(rates))
    words = f"{len(rates)} runs, at {course}% of the first rate"
    if early / worst <= 1 + load.case.tolerance / 100:
        return outcome.conclude("passed", words)
    causes = []
    if (gpu := outcome.device.gpu) is not None:
        causes = health.causes(monitor.facts[gpu], load.last_watched, is_gpu=True)
    return outcome.conclude("slow", f"it sags: {words}", *causes)


def compare(load: Load, baselines: Baselines, is_recording: bool) -> None:
    """A node that is slow under a full load from the first run on has no rate that sags."""
    one = load.outcome
    known = baselines.cases[one.device.hardware].get(one.name)
    if one.has_failed or not one.measured:
        return
    if is_recording:
        one.status = "recorded"
    elif known and known.command == one.measured.command:
        one.baseline = known.seconds
        if one.measured.seconds > known.seconds * (1 + load.case.tolerance / 100):
            one.conclude("slow", "under full load, it is slower than the baseline", one.detail)


def soak(
    measured: dict[Device, list[tuple[Case, Result]]],
    minutes: float,
    baselines: Baselines,
    is_recording: bool,
    monitor: Monitor,
) -> list[Outcome]:
    """Each device takes its cases in turn: those whose timed run is verified."""
    loads: dict[Device, list[Load]] = {}
    outcomes = []
    for device, runs in measured.items():
        usable = [(case, alone) for case, alone in runs if alone.verification == "passed"]
        if not usable:
            why = "no case of the suite has a timed run that was verified"
            outcomes.append(Outcome(device, "soak").conclude("error", why))
            continue
        seconds = min(LONGEST_RUN_SECONDS, 60 * minutes / (2 * LEAST_RUNS * len(usable)))
        loads[device] = [
            Load(
                Outcome(device, f"soak:{case.name}"),
                case,
                alone,
                factor=min(max(int(seconds / alone.seconds), 1), 100_000),
            )
            for case, alone in usable
        ]
    start, is_interrupted = time.monotonic(), threading.Event()
    gpus = sum(device.kind == "gpu" for device in loads)  # each keeps a thread of the host busy

    def keep_busy(of_device: list[Load]) -> None:
        while due := [
            load
            for load in of_device
            if not load.outcome.has_failed
            and (time.monotonic() < start + 60 * minutes or len(load.rates) < LEAST_RUNS)
        ]:
            for load in due:
                if is_interrupted.is_set():
                    return
                load.run_once(gpus, monitor, start)

    with ThreadPoolExecutor(max(len(loads), 1)) as pool:
        try:
            list(pool.map(keep_busy, loads.values()))
        finally:
            is_interrupted.set()
    for load in (load for of_device in loads.values() for load in of_device):
        outcomes.append(judge(load, monitor))
        compare(load, baselines, is_recording)
    return outcomes

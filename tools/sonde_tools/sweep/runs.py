"""Running the points of a sweep, one run at a time."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import mean

from ..files import Stop, one_line
from .options import COUNTS, Options
from .plan import Plan, Point, filled, schedule
from .results import Result, has_rate, read_result
from .store import Store

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
GRACE_SECONDS = 10  # for a launcher to end its ranks
LOG_BYTES = 1 << 16


class Failed(Exception):
    """A run gave no result that can be used. A failure that does not last is not recorded."""

    def __init__(self, reason: str, lasts: bool = True) -> None:
        super().__init__(reason)
        self.lasts = lasts


def tell(text: str, end: str = "\n") -> None:
    with contextlib.suppress(OSError):  # a closed terminal must not cost the results
        print(one_line(text), end=end, file=sys.stderr, flush=True)


def as_duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def lines_of(log: Path) -> list[str]:
    """The first and the last ones, of a long log."""
    with contextlib.suppress(FileNotFoundError), log.open("rb") as file:
        start = file.read(LOG_BYTES)
        file.seek(max(file.tell(), log.stat().st_size - LOG_BYTES))
        return (start + file.read()).decode(errors="replace").splitlines()
    return []


def message_in(log: Path, app: str) -> str:
    """The miniapp's own, or else the start of Open MPI's framed message, or else the last line."""
    lines = lines_of(log)
    if own := [line for line in lines if line.startswith(f"{app}: ")]:
        return own[-1].removeprefix(f"{app}: ")[:500]
    if frame := re.search(r"^-{20,}\n(.+?)\n(?:\n|-{20,})", "\n".join(lines), re.M | re.S):
        return " ".join(frame[1].split())[:500]
    return next((line.strip()[:500] for line in reversed(lines) if line.strip()), "")


def end_group(process: subprocess.Popen[bytes]) -> None:
    for number in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, number)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(GRACE_SECONDS)


def check_counts(point: Point, result: Result) -> None:
    for name in COUNTS:
        if name in point.settings and int(point.settings[name]) != result.facts[name]:
            why = {
                "ranks": "the miniapp has no MPI, or the launcher is of another MPI",
                "threads": "this backend cannot use them",
            }
            raise Failed(f"it ran with {name}={result.facts[name]}: {why[name]}")


class Runner:
    def __init__(self, options: Options, plan: Plan, store: Store) -> None:
        self.options, self.plan, self.store = options, plan, store
        self.signal = 0  # that has asked the sweep to stop
        self.failures = {point.label: store.failure(point) for point in plan.points}
        self.durations: dict[str, float] = {}  # of each point's latest run

    def catch_signals(self) -> None:
        def stop(number: int, _frame: object) -> None:
            self.signal = number

        for number in STOP_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, stop)

    def execute(self, words: list[str], log: Path) -> int:
        """In a session of its own, so that all of a run's processes can be ended."""
        with log.open("wb") as output:
            try:
                process = subprocess.Popen(
                    words,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
            except OSError as error:
                raise Failed(f"cannot run '{words[0]}': {error.strerror}") from None
        deadline = time.monotonic() + (self.options.timeout or float("inf"))
        while not self.signal and time.monotonic() < deadline:
            with contextlib.suppress(subprocess.TimeoutExpired):
                return process.wait(min(0.25, deadline - time.monotonic()))
        end_group(process)
        if self.signal:
            raise Failed("interrupted", lasts=False)
        raise Failed(f"it did not end within {self.options.timeout:g} s")

    def judge(self, point: Point, status: int, draft: Path, log: Path) -> Result:
        try:
            result = read_result(draft) if draft.exists() else None
        except Stop as stop:
            raise Failed(str(stop)) from None
        if result and not result.is_valid:
            raise Failed("its verification failed")
        if status < 0:
            # A scheduler signals all processes of a job, and the miniapp may be the first.
            name = signal.strsignal(-status)
            raise Failed(f"signal {-status} ended it ({name})", lasts=-status not in STOP_SIGNALS)
        if status != 0:
            message = message_in(log, self.plan.miniapp.name)
            raise Failed(
                f"{message} (status {status})".lstrip(), lasts=status - 128 not in STOP_SIGNALS
            )
        if not result:
            raise Failed(f"it wrote no result; does its first rank see '{self.store.folder}'?")
        if not has_rate(result):
            raise Failed("it timed no work")
        check_counts(point, result)
        return result

    def measure(self, point: Point, run: int) -> Result:
        """The result gets its name only once it is known to be good."""
        log = self.store.path(point, run, ".log")
        log.parent.mkdir(exist_ok=True)
        draft = self.store.draft
        command = filled(point.command[1:], {"run": str(run)})
        words = [*point.launcher, str(self.plan.miniapp.program), *command, f"--json={draft}"]
        try:
            result = self.judge(point, self.execute(words, log), draft, log)
        except Failed:
            if draft.exists():
                draft.replace(log.with_suffix(".failed"))
            raise
        draft.replace(log.with_suffix(".json"))
        log.with_suffix(".failed").unlink(missing_ok=True)
        return result

    def time_left(self, remaining: dict[str, int]) -> str:
        usual = mean(self.durations.values())
        left = sum(runs * self.durations.get(label, usual) for label, runs in remaining.items())
        return f"; about {as_duration(left)} left" if left > 0 else ""

    def pending(self) -> list[tuple[Point, int]]:
        return [
            (point, run)
            for point, run in schedule(self.plan.points, self.options.runs)
            if not self.failures[point.label] and not self.store.path(point, run, ".json").exists()
        ]

    def run_all(self) -> None:
        pending = self.pending()
        total = len(self.plan.points) * self.options.runs
        done = total - len(pending)
        if not pending:
            tell(f"No run is left to do in '{self.store.folder}'; --fresh measures anew.")
            return
        if self.options.launcher and not shutil.which(launcher := pending[0][0].launcher[0]):
            raise Stop(3, f"there is no launcher '{launcher}'; name yours with --launcher")
        if done:
            tell(f"Resuming from '{self.store.folder}': {len(pending)} of {total} runs are left.")
        remaining = Counter(point.label for point, _ in pending)
        self.catch_signals()
        for point, run in pending:
            if self.signal:
                return
            if self.failures[point.label]:
                continue
            tell(f"[{total - sum(remaining.values()) + 1}/{total}] {point.label}: ", end="")
            start = time.monotonic()
            try:
                result = self.measure(point, run)
            except Failed as failed:
                self.fail(point, run, failed)
                del remaining[point.label]
                continue
            remaining[point.label] -= 1
            self.durations[point.label] = time.monotonic() - start
            tell(f"{result.rate:.3e} {result.rate_unit}{self.time_left(remaining)}")

    def fail(self, point: Point, run: int, failed: Failed) -> None:
        if self.signal:
            tell("interrupted")
            return
        tell(f"failed: {failed}")
        self.failures[point.label] = f"{failed}; see {self.store.path(point, run, '.log')}"
        if failed.lasts:
            self.store.record_failure(point, self.failures[point.label])

"""Running programs, and printing the table's rows."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Output:
    text: str
    errors: str
    seconds: float


def run(command: Sequence[str | Path], **variables: str) -> Output:
    environment = {k: v for k, v in os.environ.items() if k not in ("SONDE_CONFIG", "CALI_CONFIG")}
    start = time.perf_counter()
    done = subprocess.run(command, env=environment | variables, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(f"{command} ended with status {done.returncode}:\n{done.stdout}{done.stderr}")
    return Output(done.stdout, done.stderr, seconds)


def run_for_peak(command: Sequence[str], **variables: str) -> tuple[Output, float]:
    """Also the most resident memory, in MB."""
    waiter = (
        "import os, subprocess, sys; "
        "_, status, used = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0); "
        "print(used.ru_maxrss); sys.exit(status != 0)"
    )
    done = run([sys.executable, "-S", "-c", waiter, *command], **variables)
    done.text, _, peak_kib = done.text.rstrip().rpartition("\n")
    return done, int(peak_kib) * 1024 / 1e6


def row(what: str, ours: str, peer: str = "", ratio: float | None = None) -> None:
    print(f"| {what} | {ours} | {peer} | {f'{ratio:.2f}×' if ratio else ''} |", flush=True)


@dataclass
class Bench:
    build: Path
    rounds: int

    def result(self, command: str, launcher: Sequence[str] = ()) -> Any:
        """The --json of a miniapp, which ends with status 0 only if it has not failed."""
        app, *arguments = command.split()
        return json.loads(
            run([*launcher, self.build / "bin" / app, *arguments, "--json", "-"]).text
        )

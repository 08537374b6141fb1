"""Finding Sonde's programs, and running a program for a limited time."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from .files import Stop

TIMED_OUT = 124
NOT_STARTED = 127
GRACE_SECONDS = 5


def prefix() -> Path:
    """Of the sonde that started this command, or else of the one on PATH."""
    if folder := os.environ.get("SONDE_BIN_DIR"):
        return Path(folder).parent
    program = shutil.which("sonde")
    if not program:
        raise Stop(
            3, "there is no sonde on PATH; first run '. setup-env.sh', with cuda or mpi as needed"
        )
    return Path(program).resolve().parents[1]


def launcher(ranks: int, default: str = "mpiexec -n") -> list[str]:
    try:
        words = shlex.split(os.environ.get("SONDE_MPIEXEC", "")) or shlex.split(default)
    except ValueError as error:
        raise Stop(2, f"SONDE_MPIEXEC: {error}") from None
    return [*words, str(ranks)]


def end(process: subprocess.Popen[bytes]) -> None:
    """A launcher gets time to end its ranks. A process that is stuck in a driver is left behind."""
    for send_signal in (process.terminate, process.kill):
        send_signal()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(GRACE_SECONDS)


def text_of(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")


def run(
    command: Sequence[str | Path],
    seconds: float,
    environment: Mapping[str, str] = os.environ,
    **variables: str,
) -> subprocess.CompletedProcess[str]:
    """A program that cannot start, or that takes longer, has failed like any other."""
    inherited = {k: v for k, v in environment.items() if k not in ("SONDE_CONFIG", "CALI_CONFIG")}
    try:
        # Files, since a pipe stays open for as long as any descendant lives.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            process = subprocess.Popen(
                command,
                env=inherited | variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
            )
            try:
                status = process.wait(seconds)
            finally:
                end(process)
            return subprocess.CompletedProcess(command, status, text_of(output), text_of(errors))
    except subprocess.TimeoutExpired:
        complaint = f"it did not end within {seconds:g} s"
        return subprocess.CompletedProcess(command, TIMED_OUT, "", complaint)
    except (OSError, UnicodeError) as error:
        return subprocess.CompletedProcess(command, NOT_STARTED, "", str(error))


def device_of(backend: str, *options: str, environment: Mapping[str, str] = os.environ) -> str:
    """Its name, or 'not available: ' and why."""
    done = run([prefix() / "bin/heat", "--list", *options], 60, environment)
    found = re.search(f"^ +{backend} +(.*)", done.stdout, re.M)
    return found[1] if found else f"not available: {done.stderr.strip()}"

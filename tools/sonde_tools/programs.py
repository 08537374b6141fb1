"""The programs and the devices of this node."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Stop(Exception):
    """Ends a script with a message: status 2 for bad input, and 3 for something that is missing."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Device:
    label: str  # "GPU 0" or "CPU"
    hardware: str
    options: tuple[str, ...]  # that send a miniapp there

    @property
    def kind(self) -> str:
        return self.label[:3].lower()


def prefix() -> Path:
    """Of the Sonde that setup-env.sh has put on PATH."""
    program = shutil.which("sonde")
    if not program:
        raise Stop(
            3, "there is no sonde on PATH; first run '. setup-env.sh', with cuda or mpi as needed"
        )
    return Path(program).resolve().parents[1]


def launcher(ranks: int) -> list[str]:
    return [*shlex.split(os.environ.get("SONDE_MPIEXEC") or "mpiexec -n"), str(ranks)]


def run(
    command: Sequence[str | Path], seconds: float, cwd: Path | None = None, **variables: str
) -> subprocess.CompletedProcess[str]:
    """A program that cannot start, or that takes longer, has failed like any other."""
    inherited = {k: v for k, v in os.environ.items() if k not in ("SONDE_CONFIG", "CALI_CONFIG")}
    try:
        return subprocess.run(
            command,
            cwd=cwd,
            env=inherited | variables,
            capture_output=True,
            errors="replace",
            timeout=seconds,
            stdin=subprocess.DEVNULL,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 124, "", f"it did not end within {seconds:g} s")
    except OSError as error:
        return subprocess.CompletedProcess(command, 127, "", str(error))


def device_of(backend: str, *options: str) -> str:
    """Its name, or 'not available: ' and why."""
    done = run([prefix() / "bin/heat", "--list", *options], 60)
    found = re.search(f"^ +{backend} +(.*)", done.stdout, re.M)
    return found[1] if found else f"not available: {done.stderr.strip()}"


def processor() -> Device:
    threads = len(os.sched_getaffinity(0))
    return Device(
        "CPU",
        f"{device_of('openmp')}, {threads} threads",
        ("--backend", "openmp", "-t", str(threads)),
    )


def gpus() -> tuple[list[Device], str]:
    """Those that answer, and why there are no more."""
    found: list[Device] = []
    while not (name := device_of("cuda", "--device", str(len(found)))).startswith("not available"):
        found.append(
            Device(f"GPU {len(found)}", name, ("--backend", "cuda", "--device", str(len(found))))
        )
    return found, name.partition(": ")[2]


def has_gpu_driver() -> bool:
    return Path("/dev/nvidiactl").exists()

"""The devices of this node, as the miniapps see them."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from .. import programs
from .launch import outside_the_step


@dataclass(frozen=True)
class Device:
    label: str  # "GPU 0" or "CPU"; "GPUs" for a case with ranks; "Node" or "Link"
    hardware: str
    gpu: int | None = None  # CUDA's number

    @property
    def kind(self) -> str:
        return self.label[:3].lower()

    def options(self, ranks: int = 0, spared_threads: int = 0) -> list[str]:
        """Those that send a miniapp there. Ranks take the GPUs in turn by themselves."""
        if self.kind == "gpu":
            return ["--backend", "cuda", *([] if self.gpu is None else ["--device", str(self.gpu)])]
        share = (threads() - spared_threads) // max(ranks, 1)
        return ["--backend", "openmp", "-t", str(max(share, 1))]


def threads() -> int:
    return len(os.sched_getaffinity(0))


def processor_name() -> str:
    return programs.device_of("openmp", environment=outside_the_step())


def processor(name: str) -> Device:
    return Device("CPU", f"{name}, {threads()} threads")


def gpus() -> tuple[list[Device], str]:
    """Those that answer, and why there are no more."""
    found: list[Device] = []
    while True:
        number = len(found)
        name = programs.device_of("cuda", "--device", str(number), environment=outside_the_step())
        if name.startswith("not available"):
            return found, name.partition(": ")[2]
        found.append(Device(f"GPU {number}", name, number))


def has_gpu_driver() -> bool:
    return Path("/dev/nvidiactl").exists()

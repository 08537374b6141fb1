"""Watching what else decides a time: the state of a GPU, and other processes."""

from __future__ import annotations

import contextlib
import json
import os
import resource
import select
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .. import programs
from .devices import Device

PATIENCE_SECONDS = 60  # NVML starts slowly where the driver is not persistent

Reading = dict[str, Any]  # with the keys of nvml.py, as far as NVML answered


@dataclass
class Watched:
    """What was seen during one run."""

    samples: list[Reading] = field(default_factory=list)
    other_pids: list[int] = field(default_factory=list)  # on the GPU, just before the run
    others_share: float = 0  # of the time of this process's cores


def busy_seconds_of_others() -> float:
    """A rising total for this process's cores, with the time that a hypervisor has stolen."""
    ours = {f"cpu{core}" for core in os.sched_getaffinity(0)}
    ticks = 0
    with contextlib.suppress(OSError, ValueError):
        for name, *counts in map(str.split, Path("/proc/stat").read_text().splitlines()):
            if name in ours:
                ticks += sum(map(int, counts[:3] + counts[7:8]))  # user, nice, system, steal
    used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return ticks / os.sysconf("SC_CLK_TCK") - sum(one.ru_utime + one.ru_stime for one in used)


class Monitor:
    """Any thread may call it. Once NVML has failed, `problem` says why, and answers are empty."""

    def __init__(self, reads_gpus: bool) -> None:
        self.problem = ""
        self.driver: str | None = None
        self.facts: dict[int, Reading] = defaultdict(dict)  # by CUDA's number
        self.samples: dict[int, list[Reading]] = defaultdict(list)
        self.lock = threading.Lock()
        self.reader: subprocess.Popen[bytes] | None = None
        if reads_gpus:
            self.reader = subprocess.Popen(
                [sys.executable, "-I", "-B", Path(__file__).with_name("nvml.py")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            self.refresh()

    def close(self) -> None:
        if self.reader:
            programs.end(self.reader)
            for pipe in filter(None, (self.reader.stdin, self.reader.stdout)):
                pipe.close()
            self.reader = None

    def ask(self, request: str) -> Reading:
        with self.lock:
            if not (self.reader and self.reader.stdin and self.reader.stdout):
                return {}
            with contextlib.suppress(BrokenPipeError):  # it may have left its reason behind
                os.write(self.reader.stdin.fileno(), f"{request}\n".encode())
            reply: Reading = {"problem": f"it did not answer within {PATIENCE_SECONDS:g} s"}
            if select.select([self.reader.stdout], [], [], PATIENCE_SECONDS)[0]:
                line = self.reader.stdout.readline()
                reply = json.loads(line) if line.endswith(b"\n") else {"problem": "it crashed"}
            if "problem" not in reply:
                return reply
            self.problem = reply["problem"]
            self.close()
            return {}

    def refresh(self) -> None:
        """Reads the facts again, since the counts of errors may have risen."""
        reply = self.ask("describe")
        self.driver = reply.get("driver", self.driver)
        for number, facts in enumerate(reply.get("gpus", [])):
            self.facts[number].update(facts)

    @contextlib.contextmanager
    def watch(self, device: Device, sample_seconds: float = 0.1) -> Iterator[Watched]:
        watched, has_ended = Watched(), threading.Event()
        if device.gpu is None or not self.reader:
            start, before = time.monotonic(), busy_seconds_of_others()
            yield watched
            seconds = time.monotonic() - start
            if seconds > 0.2:  # the kernel counts in hundredths
                cores = len(os.sched_getaffinity(0))
                watched.others_share = min((busy_seconds_of_others() - before) / seconds / cores, 1)
            return

        def take_samples() -> None:
            while sample := self.ask(f"sample {device.gpu}"):
                del sample["unavailable"]
                watched.samples.append(sample)
                if has_ended.wait(sample_seconds):
                    return

        watched.other_pids = self.ask(f"processes {device.gpu}").get("pids", [])
        sampler = threading.Thread(target=take_samples, daemon=True)
        sampler.start()
        try:
            yield watched
        finally:
            has_ended.set()
            sampler.join()
            self.samples[device.gpu] += watched.samples

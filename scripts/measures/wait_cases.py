"""The cases of tests/programs/waits_*, and what advice should say of each."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Program:
    name: str
    ranks: int  # 0 without MPI

    @property
    def needs_gpu(self) -> bool:
        return self.name.startswith("waits_gpu")


@dataclass(frozen=True)
class WaitCase:
    """`rules` and `functions` list the right answers, with spaces between them."""

    name: str
    program: Program
    rules: str = ""  # none for a healthy program
    functions: str = ""
    rank: int | None = None
    thread: int | None = None
    faults: int = 1  # that the cure removes, and that may each be a finding

    def arguments(self, is_cured: bool = False, scale: float = 1) -> list[str]:
        return [self.name, "cured" if is_cured else "plain", str(scale)]

    def mistakes_in(self, finding: Mapping[str, Any]) -> list[str]:
        """What a finding of a sonde-advice file has wrong."""
        place = re.findall(r"\w+", f"{finding['function']} {finding['region']}")
        named = re.search(r"\b[Tt]hread (\d+)", finding["seen"])
        thread = finding.get("thread", int(named[1]) if named else None)
        is_right = {
            "rule": finding["rule"] in self.rules.split(),
            "place": not set(place).isdisjoint(self.functions.split()),
            "rank": self.rank in (None, finding["rank"]),
            "thread": self.thread in (None, thread),
        }
        return [part for part, right in is_right.items() if not right]


RANKS = Program("waits_ranks", 4)
TWO_RANKS = Program("waits_ranks", 2)
MESSAGES = Program("waits_messages", 4)
THREADS = Program("waits_threads", 0)
GPU = Program("waits_gpu", 0)
GPU_RANKS = Program("waits_gpu_ranks", 2)

STATIC = "rank-imbalance"
MOVING = "moving-imbalance"
UNEVEN = "thread-imbalance"
LOCK = "lock-contention"
PHASES = "move_particles solve_field"
EDGE = "update_cells send_edge receive_edge"
BLOCK = "update_cells send_block receive_block"

FAULTS = [
    WaitCase("static-strong", RANKS, STATIC, "compute_forces", rank=2),
    WaitCase("static-mild", RANKS, STATIC, "compute_forces", rank=1),
    WaitCase("static-graded", RANKS, STATIC, "compute_forces", rank=3),
    WaitCase("static-hidden", RANKS, STATIC, "compute_forces", rank=2),
    WaitCase("static-chain", RANKS, STATIC, "compute_forces", rank=0),
    WaitCase("static-ring", RANKS, STATIC, "compute_forces", rank=3),
    WaitCase("static-pair", RANKS, STATIC, "compute_forces", rank=3),
    WaitCase("static-pair-hidden", RANKS, STATIC, "compute_forces", rank=3),
    WaitCase("moving-strong", RANKS, MOVING, "move_particles"),
    WaitCase("moving-mild", RANKS, MOVING, "move_particles"),
    WaitCase("moving-ring", RANKS, MOVING, "move_particles"),
    WaitCase("phases-strong", RANKS, f"{STATIC} {MOVING}", PHASES, faults=2),
    WaitCase("phases-mild", RANKS, f"{STATIC} {MOVING}", PHASES, faults=2),
    WaitCase("root-strong", RANKS, f"{STATIC} serial-code", "read_input", rank=0),
    WaitCase("root-mild", RANKS, f"{STATIC} serial-code", "read_input", rank=0),
    WaitCase("root-gather", RANKS, f"{STATIC} serial-code", "update_table", rank=0),
    WaitCase("tiny-allreduces", RANKS, "tiny-collectives", "sum_bins"),
    WaitCase("tiny-allgathers", RANKS, "tiny-collectives", "share_counts"),
    WaitCase("chain-strong", MESSAGES, "late-sender", EDGE),
    WaitCase("chain-mild", MESSAGES, "late-sender", EDGE),
    WaitCase("chain-test", MESSAGES, "late-sender", EDGE),
    WaitCase("chain-iprobe", MESSAGES, "late-sender", EDGE),
    WaitCase("sender-late", MESSAGES, "late-sender", EDGE, rank=1),
    WaitCase("sender-hidden", MESSAGES, "late-sender", EDGE, rank=1),
    WaitCase("receiver-large", MESSAGES, "late-receiver", BLOCK, rank=1),
    WaitCase("receiver-synchronous", MESSAGES, "late-receiver", BLOCK, rank=1),
    WaitCase("receiver-hidden", MESSAGES, "late-receiver", BLOCK, rank=1),
    WaitCase("threads-triangle", THREADS, UNEVEN, "smooth_row triangle", thread=3),
    WaitCase("threads-mild", THREADS, UNEVEN, "smooth_row slow_thread", thread=1),
    WaitCase("threads-barrier", THREADS, UNEVEN, "smooth_row slow_thread_at_barrier", thread=2),
    WaitCase("threads-hidden", THREADS, UNEVEN, "smooth_row hidden_slow_thread", thread=3),
    WaitCase("threads-task", THREADS, UNEVEN, "assemble large_task"),
    WaitCase("serial-strong", THREADS, "serial-code", "update_table"),
    WaitCase("serial-mild", THREADS, "serial-code", "update_table"),
    WaitCase("lock-critical", THREADS, LOCK, "update_table critical_section"),
    WaitCase("lock-critical-mild", THREADS, LOCK, "update_table critical_section"),
    WaitCase("lock-named", THREADS, LOCK, "update_table named_critical_in_loop"),
    WaitCase("lock-one", THREADS, LOCK, "update_table add_to_bin"),
    WaitCase("lock-hidden", THREADS, LOCK, "update_table add_to_bin"),
    WaitCase("lock-ordered", THREADS, LOCK, "write_log ordered_loop"),
    WaitCase("core-threads", THREADS, "shared-core", "integrate threads_on_one_core"),
    WaitCase("core-threads-mild", THREADS, "shared-core", "integrate threads_on_one_core"),
    WaitCase("core-ranks", TWO_RANKS, "shared-core", "integrate"),
    WaitCase("core-ranks-mild", TWO_RANKS, "shared-core", "integrate"),
    WaitCase("hybrid-rank", TWO_RANKS, STATIC, "compute_forces hybrid_slow_rank", rank=1),
    WaitCase("hybrid-thread", TWO_RANKS, UNEVEN, "compute_forces hybrid_slow_thread", 1, thread=1),
    WaitCase("hybrid-serial", TWO_RANKS, "serial-code", "update_table"),
    WaitCase("hybrid-critical", TWO_RANKS, LOCK, "update_table hybrid_critical"),
    WaitCase("gpu-pageable", GPU, "pageable-copies", "upload_field"),
    WaitCase("gpu-pageable-mild", GPU, "pageable-copies", "upload_field"),
    WaitCase("gpu-blocking-async", GPU, "blocking-async-copies", "upload_beside_work"),
    WaitCase("gpu-small-copies", GPU, "small-copies", "upload_rows"),
    WaitCase("gpu-allocation", GPU, "allocation-in-loop", "use_scratch"),
    WaitCase("gpu-sync", GPU, "sync-after-launch", "wait_for_each"),
    WaitCase("gpu-sync-host-work", GPU, "sync-after-launch", "wait_for_each"),
    WaitCase("gpu-launches", GPU, "launch-bound", "launch_many"),
    WaitCase("gpu-idle", GPU, "idle-gpu", "prepare_input"),
    WaitCase("gpu-idle-long", GPU, "idle-gpu", "prepare_input"),
    WaitCase("gpu-no-overlap", GPU, "no-overlap", "stream_chunk"),
    WaitCase("gpu-few-blocks", GPU, "few-blocks", "use_few_blocks"),
    WaitCase("gpu-kernel", GPU, "uncoalesced-access", "reorder"),
    WaitCase("gpu-kernel-beside-host", GPU, "uncoalesced-access", "reorder"),
    WaitCase("gpu-kernel-beside-stream", GPU, "uncoalesced-access", "reorder"),
    WaitCase("gpu-kernel-polled", GPU, "uncoalesced-access", "reorder"),
    WaitCase("gpu-halo", GPU_RANKS, "idle-gpu-in-exchange", "exchange_halo"),
    WaitCase("gpu-halo-long", GPU_RANKS, "idle-gpu-in-exchange", "exchange_halo"),
    WaitCase("gpu-uneven-kernels", GPU_RANKS, STATIC, "relax", rank=1),
    WaitCase("gpu-uneven-hosts", GPU_RANKS, STATIC, "prepare_input", rank=1),
]
HEALTHY = [
    WaitCase("healthy-farm", MESSAGES),
    WaitCase("healthy-halo", MESSAGES),
    WaitCase("healthy-pipeline", MESSAGES),
    WaitCase("healthy-overlap", MESSAGES),
    WaitCase("healthy-solver", RANKS),
    WaitCase("healthy-hybrid", TWO_RANKS),
    WaitCase("healthy-loops", THREADS),
    WaitCase("healthy-dynamic", THREADS),
    WaitCase("healthy-tasks", THREADS),
    WaitCase("healthy-locks", THREADS),
    WaitCase("healthy-gpu-hidden-kernel", GPU),
    WaitCase("healthy-gpu-hidden-copy", GPU),
    WaitCase("healthy-gpu-ahead", GPU),
    WaitCase("healthy-gpu-halo", GPU_RANKS),
]

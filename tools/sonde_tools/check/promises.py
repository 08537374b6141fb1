"""Judging a GPU without a baseline, by the rates that its own clocks and widths promise."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from . import health
from .devices import Device
from .launch import Failed, result_of
from .monitor import Monitor, Reading
from .outcomes import Outcome
from .suites import Measured
from .trials import TRIES

# Bytes a second of one PCIe lane, by generation, after the line code.
LANE_RATES = {1: 0.25e9, 2: 0.5e9, 3: 0.985e9, 4: 1.969e9, 5: 3.938e9, 6: 7.563e9}


def of_memory(facts: Reading) -> tuple[float, str]:
    """Memory moves data on both edges of its clock."""
    mhz, bits = facts.get("max_memory_mhz", 0), facts.get("bus_bits", 0)
    return 2 * mhz * 1e6 * bits / 8, f"{bits} bits at {mhz} MHz"


def of_link(facts: Reading) -> tuple[float, str]:
    generation, width = facts.get("max_pcie_generation", 0), facts.get("max_pcie_width", 0)
    return LANE_RATES.get(generation, 0) * width, f"PCIe {generation} x{width}"


@dataclass(frozen=True)
class Promise:
    name: str
    command: str
    moves: int  # how often each copied byte crosses the bus
    rate_of: Callable[[Reading], tuple[float, str]]
    least_share: float
    most_share: float


PROMISES = (
    # A sound H100 or H200 reaches about 90%. GDDR memory with ECC reaches less.
    Promise(
        "memory-rate", "transfer -m on-device -n 134217728 -c 4 --repeat 5", 2, of_memory, 0.6, 1.25
    ),
    # Half the lanes cannot reach half. A GPU may have a faster way to its host than PCIe.
    Promise("link-rate", "transfer -n 25000000 -c 5 --repeat 3", 1, of_link, 0.5, float("inf")),
)


def judge(promise: Promise, device: Device, monitor: Monitor) -> Outcome:
    outcome = Outcome(device, promise.name)
    facts = monitor.facts[device.gpu or 0]
    promised, source = promise.rate_of(facts)
    if facts.get("has_mig"):
        return outcome.conclude("unavailable", "a MIG instance has only a part of the GPU")
    if not promised:
        return outcome.conclude("unavailable", "NVML does not say what the GPU promises")
    outcome.more["promised_rate"] = promised
    for _ in range(TRIES):
        try:
            with monitor.watch(device) as watched:
                result = result_of(promise.command, device.options())
        except Failed as failure:
            return outcome.conclude(failure.status, failure.detail)
        outcome.measured = Measured(promise.command, result.seconds, {})
        outcome.rate, outcome.rate_unit = promise.moves * result.rate, result.rate_unit
        share = outcome.rate / promised
        words = f"{share:.0%} of the {promised / 1e9:.0f} GB/s of {source}"
        if promise.least_share <= share <= promise.most_share:
            return outcome.conclude("passed", words)
    if share > promise.most_share:
        return outcome.conclude("suspect", words)
    return outcome.conclude("slow", words, *health.causes(facts, watched, is_gpu=True))

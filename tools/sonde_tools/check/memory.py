"""The pattern over a GPU's memory."""

from __future__ import annotations

from .devices import Device
from .launch import Failed, result_of
from .outcomes import Outcome

NAME = "memory-pattern"
LEAST_SHARE = 0.75


def judge(gpu: Device) -> Outcome:
    outcome = Outcome(gpu, NAME)
    try:
        figures = result_of("transfer -m memory", gpu.options()).figures
    except Failed as failure:
        return outcome.conclude(failure.status, failure.detail)
    share = figures.get("memory.share", 0)
    words = f"{figures.get('memory.bytes', 0) / 1e9:.0f} GB, {share:.0%} of its memory"
    if share < LEAST_SHARE:
        return outcome.conclude("error", f"only {words}, could be tested; is the rest in use?")
    return outcome.conclude("passed", words)

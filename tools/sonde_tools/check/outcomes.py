"""A row of a check's table."""

from __future__ import annotations

from dataclasses import dataclass, field

from .devices import Device
from .suites import Measured

FAILURES = ("wrong", "error", "slow", "suspect", "differs", "unhealthy")
UNJUDGED = ("no baseline", "unavailable")


@dataclass
class Outcome:
    device: Device
    name: str
    status: str = "verified"  # or passed, recorded, or one of FAILURES or UNJUDGED
    detail: str = ""
    measured: Measured | None = None
    rate: float | None = None
    rate_unit: str | None = None
    baseline: float | None = None  # seconds
    more: dict[str, object] = field(default_factory=dict)  # keys of only some rows of the file

    @property
    def has_failed(self) -> bool:
        return self.status in FAILURES

    @property
    def ratio(self) -> float | None:
        return self.measured.seconds / self.baseline if self.measured and self.baseline else None

    def conclude(self, status: str, *details: str) -> Outcome:
        self.status, self.detail = status, "; ".join(filter(None, details))
        return self

"""A fleet as plain values: its nodes, their groups, and what was found about each."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime

from ..check.inventory import Inventory
from .results import Key, Result

# The kinds of findings, the gravest first, with the titles of their lists.
KINDS = {
    "no result": "No result",
    "failed": "Failed their own check",
    "slow": "Slower than their group",
    "suspect": "Far faster than their group",
    "inventory": "Inventory differs",
    "version": "Driver or Sonde differs",
}

Series = tuple[str, ...]  # a Key without its device


@dataclass(frozen=True)
class Finding:
    kind: str
    text: str
    is_bad: bool = True
    # Of an outlier:
    ratio: float | None = None  # of its time to the median
    score: float | None = None  # robust standard deviations
    keys: tuple[Key, ...] = ()


@dataclass
class Group:
    number: int
    inventory: Inventory  # the most common
    nodes: list[Node] = field(default_factory=list)
    medians: dict[Series, float] = field(default_factory=dict)  # logarithms of seconds
    trend: list[float] = field(default_factory=list)  # of the median node


@dataclass
class Node:
    host: str
    history: dict[str, list[Result]] = field(default_factory=dict)  # by check; the oldest first
    current: dict[str, Result] = field(default_factory=dict)  # by check
    group: int | None = None
    findings: list[Finding] = field(default_factory=list)  # the gravest first
    trend: list[tuple[datetime, float]] = field(default_factory=list)

    @property
    def is_bad(self) -> bool:
        return any(finding.is_bad for finding in self.findings)

    @property
    def status(self) -> str:
        return next((finding.kind for finding in self.findings if finding.is_bad), "ok")

    @property
    def outlier(self) -> Finding | None:
        return next((finding for finding in self.findings if finding.keys), None)

    @property
    def latest(self) -> Result | None:
        """Of the node itself, or else of its links."""
        results = self.history.get("node") or self.history.get("links")
        return results[-1] if results else None

    @property
    def inventory(self) -> Inventory:
        return self.current["node"].inventory if "node" in self.current else {}


@dataclass
class Fleet:
    nodes: list[Node]  # by name
    groups: list[Group]
    problems: list[str]  # files that could not be read

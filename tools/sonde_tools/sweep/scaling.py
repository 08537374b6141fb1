"""Which rows may be compared, and their speed-up and efficiency."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from .results import Row, is_problem

SIDES = ("nx", "ny", "nz")
SIZES = (*SIDES, "lookups", "particles")
WEAK_TOLERANCE = 0.05  # a cube cannot be doubled in whole points


@dataclass(frozen=True)
class Series:
    """Rows that are compared with the first of them."""

    rows: list[Row]
    axis: str = ""  # ranks or threads; none for different ways to do one problem
    is_weak: bool = False

    @property
    def kind(self) -> str:
        if self.axis == "threads":
            return "weak threads" if self.is_weak else "threads"
        return "" if not self.axis else "weak" if self.is_weak else "strong"

    def speedup(self, row: Row) -> float:
        return row.job_rate / self.rows[0].job_rate

    def ideal(self, row: Row) -> float:
        return row.count(self.axis) / self.rows[0].count(self.axis)

    def efficiency(self, row: Row) -> float:
        return self.speedup(row) / self.ideal(row)


def grouped(rows: list[Row], key: Callable[[Row], Hashable]) -> list[list[Row]]:
    groups: dict[Hashable, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return list(groups.values())


def alike(rows: list[Row], axis: str, is_free: Callable[[str], bool]) -> list[list[Row]]:
    """Groups that differ only along the axis and in free facts, each in the order of the axis."""
    # A variable sets the number of threads as well as -t does.
    along = (axis, "OMP_NUM_THREADS") if axis == "threads" else (axis,)

    def key(row: Row) -> Hashable:
        settings = [item for item in row.settings.items() if item[0] not in along]
        facts = [item for item in row.facts.items() if item[0] != axis and not is_free(item[0])]
        return frozenset(settings), frozenset(facts), row.rate_unit

    return [sorted(group, key=lambda row: row.count(axis)) for group in grouped(rows, key)]


def grows_evenly(first: Row, row: Row, axis: str) -> bool:
    """Whether the work keeps step with the axis, or the grid without its absorbing layers does."""

    def sizes(one: Row) -> list[float]:
        sides = [one.facts[key] for key in SIDES if key in one.facts]
        numbers = [side for side in sides if isinstance(side, int) and 0 < side < 2**63]
        return [one.job_rate * one.seconds, *([math.prod(numbers)] if numbers else [])]

    growth = row.count(axis) / first.count(axis)
    return any(
        math.isclose(size, growth * base, rel_tol=WEAK_TOLERANCE)
        for base, size in zip(sizes(first), sizes(row))
    )


def strong_series(rows: list[Row], axis: str) -> list[Series]:
    """Of one problem. If each rank does all of it, that is weak scaling after all."""
    return [
        Series(group, axis, is_weak=group[-1].copies > group[0].copies)
        for group in alike(rows, axis, lambda _: False)
        if group[-1].count(axis) > group[0].count(axis)
    ]


def weak_series(rows: list[Row], axis: str, is_free: Callable[[str], bool]) -> list[Series]:
    found = []
    for group in alike(rows, axis, is_free):
        chains: list[list[Row]] = []
        for row in group:
            for chain in chains:
                if row.count(axis) > chain[-1].count(axis) and grows_evenly(chain[0], row, axis):
                    chain.append(row)
                    break
            else:
                chains.append([row])
        found += [Series(chain, axis, is_weak=True) for chain in chains if len(chain) > 1]
    return found


def without(rows: list[Row], series: list[Series]) -> list[Row]:
    taken = {row for one in series for row in one.rows}
    return [row for row in rows if row not in taken]


def scaling_series(rows: list[Row], was_grown: bool = False) -> list[Series]:
    """A row is in one series at most. `was_grown` says that the commands differed in size alone."""
    is_free = is_problem if was_grown else SIZES.__contains__
    measured = [row for row in rows if row.results]
    found: list[Series] = []
    for axis in ("ranks", "threads"):
        found += strong_series(without(measured, found), axis)
        found += weak_series(without(measured, found), axis, is_free)
    return found


def comparisons(rows: list[Row]) -> list[Series]:
    """A series for each problem that was done in more than one way."""
    groups = grouped([row for row in rows if row.results], lambda row: row.problem)
    return [Series(group) for group in groups if len(group) > 1]

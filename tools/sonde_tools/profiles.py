"""A sonde-profile, by paths such as 'main/solve'."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any


class Rank:
    """Every sum is over the rows at or below the path `under`, or over all."""

    def __init__(self, stored: Any) -> None:
        self.metadata: dict[str, str] = stored["metadata"]
        self.rows: dict[str, Any] = {}
        paths = [""]
        for row in stored["rows"][1:]:
            paths.append(f"{paths[row['parent']]}/{row['name']}".removeprefix("/"))
            self.rows[paths[-1]] = row

    def below(self, under: str) -> dict[str, Any]:
        return {
            path: row
            for path, row in self.rows.items()
            if not under or f"{path}/".startswith(f"{under}/")
        }

    def total(self, key: str, under: str = "") -> int:
        return sum(row.get(key, 0) for row in self.below(under).values())

    def metric(self, key: str, under: str = "") -> float:
        return sum(row.get("tallies", {}).get(key, 0) for row in self.below(under).values())

    def calls(self, part_of_name: str, under: str = "") -> int:
        return sum(
            row["visits"] for row in self.below(under).values() if part_of_name in row["name"]
        )

    def gpu(self, key: str, under: str = "", **wanted: object) -> int:
        return sum(
            work.get(key, 0)
            for row in self.below(under).values()
            for work in row.get("gpu", [])
            if wanted.items() <= work.items()
        )

    def parts(self, under: str) -> dict[str, float]:
        """The seconds of each kernel and each sort of copy, or if there is none, each row's own."""
        rows = self.below(under)
        seconds: dict[str, float] = {}
        for path, row in rows.items():
            for work in row.get("gpu", []):
                name = work["kernel"].replace("(anonymous namespace)::", "").removeprefix("void ")
                name = name.partition("(")[0].partition("<")[0] or work["kind"]
                key = f"{name} in {path.rpartition('/')[0]}"
                seconds[key] = seconds.get(key, 0) + work["ns"] / 1e9
        if seconds:
            return seconds
        if under not in rows:
            return {}
        # A row's wall time is that of its slowest thread, which need not be the same in each row.
        thread = max(rows[under]["ns_by_thread"], key=lambda pair: pair[1], default=(0, 0))[0]
        for path, row in rows.items():
            inclusive = dict(row["ns_by_thread"]).get(thread, 0) / 1e9
            seconds[path] = seconds.get(path, 0) + inclusive
            if (parent := path.removesuffix(f"/{row['name']}")) != path and parent in rows:
                seconds[parent] -= inclusive
        return {path: max(own, 0) for path, own in seconds.items()}


def load(path: Path) -> list[Rank]:
    stored = json.loads(path.read_text(encoding="utf-8"))
    return [Rank(rank) for rank in stored.get("ranks", [stored])]

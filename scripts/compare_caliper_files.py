#!/usr/bin/env python3
"""Reads a folder of Caliper's files with Sonde and with caliper-reader, and compares the values.

    scripts/compare_caliper_files.py FOLDER [--sonde PATH]

Every distinct .cali and json-split file below FOLDER goes through `sonde report`, `convert`, `diff`
and `html`. It needs `pip install caliper-reader`. The exit status is 1 if any file is refused or
misread.
"""

from __future__ import annotations

import argparse
import importlib
import json
import math
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

Record = dict[str, Any]
Steps = tuple[str, ...]
Times = dict[tuple[int, Steps], float]  # by rank and path; the empty path is the whole run

CALL_PATH = "source.function#callpath.address"
# Host times, the best first: the name, whether it is inclusive, and its unit in seconds. A unit of
# None is microseconds in a file of whole numbers, and otherwise seconds.
HOST_TIMES: list[tuple[str, bool, float | None]] = [
    ("avg#inclusive#sum#time.duration", True, 1),
    ("inclusive#sum#time.duration.ns", True, 1e-9),
    ("inclusive#scale#sum#cupti.host.duration", True, 1),
    ("scale#sum#cupti.host.duration", False, 1),
    ("sum#sum#time.duration", False, 1),
    ("sum#time.duration.ns", False, 1e-9),
    ("time.duration.ns", False, 1e-9),
    ("sum#time.duration", False, None),
    ("time", False, 1),
]
SLOWEST = "max#inclusive#sum#time.duration"
GPU_TIMES = ("scale#cupti.activity.duration", "sum#scale#cupti.activity.duration", "time (gpu)")


class Refused(Exception):
    pass


class Misread(Exception):
    pass


def read_records(file: Path) -> list[Record]:
    """Each has its regions and its sampled functions as the tuple `path`."""
    records: list[Record] = []
    if file.read_bytes().startswith(b"__rec="):
        reader = importlib.import_module("caliperreader").CaliperReader()
        reader.read(str(file))
        records = reader.records
    else:
        table = json.loads(file.read_text())
        chains: list[list[str]] = []
        for node in table["nodes"]:
            chains.append([*(chains[node["parent"]] if "parent" in node else []), node["label"]])
        for row in table["data"]:
            cells = zip(table["columns"], table["column_metadata"], row)
            records.append(
                {
                    name: cell if about["is_value"] else chains[cell]
                    for name, about, cell in cells
                    if cell is not None
                }
            )
    for record in records:
        calls = record.pop(CALL_PATH, [])
        record["path"] = (*record.get("path", []), *([calls] if isinstance(calls, str) else calls))
    return records


def rank_of(record: Record) -> int:
    return int(record.get("mpi.rank", 0))


def times_of(records: list[Record], name: str, is_inclusive: bool, unit: float | None) -> Times:
    values = [(one, float(one[name])) for one in records if name in one]
    if unit is None:
        unit = 1e-6 if all(value.is_integer() for _, value in values) else 1
    times: Times = defaultdict(float)
    for record, value in values:
        path = record["path"]
        depths = {len(path), 0} if len(path) == 1 else {len(path)}
        for depth in depths if is_inclusive else range(len(path) + 1):
            times[rank_of(record), path[:depth]] += value * unit
    return times


def over_ranks(times: Times) -> dict[Steps, list[float]]:
    found = defaultdict(list)
    for (_, path), seconds in times.items():
        found[path].append(seconds)
    return found


def paths_of(rows: list[tuple[int, str]]) -> list[Steps]:
    """From the parent and the name of each row; the first is the root."""
    paths: list[Steps] = [()]
    for parent, name in rows[1:]:
        paths.append((*paths[parent], name))
    return paths


def expect(what: str, found: dict[Any, float], wanted: dict[Any, float]) -> None:
    """Files round each value to a microsecond, which adds up in sums."""
    for key, value in wanted.items():
        if not math.isclose(found.get(key, math.nan), value, rel_tol=1e-6, abs_tol=1e-5):
            raise Misread(f"{what}: {key} has {found.get(key)}, and not {value}")


class Comparison:
    def __init__(self, sonde: str, file: Path, scratch: Path) -> None:
        self.command, self.file, self.scratch = sonde, file, scratch
        self.all_records = read_records(file)
        self.records = [
            one for one in self.all_records if one.get("spot.channel") in (None, "regionprofile")
        ]
        self.names = {name for record in self.records for name in record}
        known = [one for one in HOST_TIMES if one[0] in self.names]
        self.times = times_of(self.records, *known[0]) if known else {}

    def sonde(self, *words: str | Path) -> str:
        done = subprocess.run([self.command, *words], capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise Refused(f"{words[0]}: {done.stderr.strip()}")
        return done.stdout

    def check_report(self) -> None:
        self.sonde("report", self.file)
        options = "runtime-report,profile.mpi,profile.cuda,max_column_width=4000"
        heading, *lines = self.sonde("report", self.file, "-P", options).splitlines()
        title = re.search(r"Time \(I\)|Avg time/rank", heading)
        assert title is not None
        means = {path: sum(v) / len(v) for path, v in over_ranks(self.times).items() if path}
        found: dict[Steps, float] = {}
        path: Steps = ()
        for line in lines:
            row = re.match(r"( *)(.*?) +(?:\d+\.\d{6}|n/a)(?: |$)", line)
            if row is None or line.startswith("Note: "):
                continue
            path = (*path[: len(row[1]) // 2], row[2])
            found[path] = float(line[: title.end()].split()[-1].replace("n/a", "nan"))
        expect("report", found, means)

    def check_profile(self, source: Path) -> None:
        saved = json.loads(self.sonde("convert", "--to", "sonde-profile", source, "-"))
        found: Times = {}
        gpu_ns = 0
        for profile in saved.get("ranks", [saved]):
            rows = profile["rows"]
            for path, row in zip(paths_of([(r["parent"], r["name"]) for r in rows]), rows):
                found[profile.get("rank", 0), path] = row["wall_ns"] / 1e9
                gpu_ns += sum(work["ns"] for work in row.get("gpu", []))
        expect(f"sonde-profile of {source.name}", found, self.times)
        gpu = sum(float(one.get(name, 0)) for one in self.records for name in GPU_TIMES)
        expect(f"sonde-profile of {source.name}", {"GPU": gpu_ns / 1e9}, {"GPU": gpu})

    def check_conversions(self) -> None:
        for encoding in ("json-split", "json", "csv", "spot", "cali"):
            converted = self.scratch / f"converted.{encoding}"
            self.sonde("convert", "--to", encoding, self.file, converted)
            if encoding != "spot":
                self.check_profile(converted)

        def metrics_of(records: list[Record]) -> dict[Any, list[float]]:
            found = defaultdict(list)
            for one in records:
                place = (rank_of(one), one["path"], one.get("cupti.kernel.name"), one.get("block"))
                for name, value in one.items():
                    is_metric = re.match(
                        "(sum|min|max|avg|any|scale|inclusive)#|(time|count)$", name
                    )
                    if is_metric and not name.endswith("aggregate.slot"):
                        found[(*place, name)].append(float(value))
            return found

        # Sonde combines the records of a path, so only sums can be compared where it has several.
        wanted = {
            key: sum(values)
            for key, values in metrics_of(self.all_records).items()
            if len(values) == 1 or not re.match("min|max|avg|any", key[-1])
        }
        written = metrics_of(read_records(self.scratch / "converted.cali"))
        expect("cali", {key: sum(values) for key, values in written.items()}, wanted)

    def check_diff(self) -> None:
        rows = json.loads(self.sonde("diff", "-f", "json", self.file, self.file))["paths"]
        paths = paths_of([(row["parent"], row["name"]) for row in rows])
        found = {p: (row["seconds"]["a"] or {"max": 0})["max"] for p, row in zip(paths, rows)}
        times = times_of(self.records, SLOWEST, True, 1) if SLOWEST in self.names else self.times
        expect("diff", found, {path: max(v) for path, v in over_ranks(times).items()})

    def check_page(self) -> None:
        data = re.search(r'id="data"[^>]*>(.*?)</script>', self.sonde("html", self.file, "-o", "-"))
        assert data is not None
        rows = json.loads(data[1])["runs"][0]["rows"]
        paths = paths_of([(row[0], row[1]) for row in rows])
        found = {path: row[3] / 1e9 for path, row in zip(paths, rows) if row[3] is not None}
        expect("html", found, {p: sum(v) / len(v) for p, v in over_ranks(self.times).items()})

    def outcome(self) -> tuple[str, str]:
        try:
            self.check_report()
            self.check_profile(self.file)
            self.check_diff()
            self.check_page()
            self.check_conversions()
        except Refused as error:
            return "refused", str(error)
        except Misread as error:
            return "misread", str(error)
        if not self.times:
            return "read but not compared", "this script knows none of its times"
        return "equal", ""


def distinct_files(folder: Path) -> list[Path]:
    files: dict[bytes, Path] = {}
    for file in sorted([*folder.rglob("*.cali"), *folder.rglob("*.json")]):
        content = file.read_bytes()
        if content.startswith(b"__rec=") or b'"column_metadata"' in content:
            files.setdefault(content, file)
    return list(files.values())


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sonde", default="sonde", help="the command to test")
    arguments = parser.parse_args()
    files = distinct_files(arguments.folder)
    if not files:
        parser.error(f"there is no .cali or json-split file below '{arguments.folder}'")
    counts: Counter[str] = Counter()
    for file in files:
        with tempfile.TemporaryDirectory() as scratch:
            outcome, detail = Comparison(arguments.sonde, file, Path(scratch)).outcome()
        counts[outcome] += 1
        if detail:
            print(f"{file}: {outcome}: {detail}")
    print(f"{len(files)} files: " + ", ".join(f"{n} {word}" for word, n in counts.most_common()))
    return 1 if counts["refused"] or counts["misread"] else 0


if __name__ == "__main__":
    sys.exit(main())

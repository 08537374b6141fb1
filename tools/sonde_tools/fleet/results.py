"""Finding and reading the files of `sonde check`. A bad one is noted, and stops nothing."""

from __future__ import annotations

import math
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, NamedTuple

from ..check import inventory
from ..check.inventory import Inventory
from ..check.reports import EARLIER
from ..files import Stop, read_json
from ..hosts import HOST

NAME = re.compile(r"(node|link)-check-(.+?)(-\d{8}T\d{6}\.\d+Z+)?\.json")
HARMLESS = frozenset(("passed", "recorded", "verified", "no baseline", "unavailable"))


class Key(NamedTuple):
    """What was timed. Times are comparable if all but the device agree."""

    device: str
    hardware: str
    case: str
    command: str


@dataclass
class Result:
    host: str
    check: str  # "node" or "links"
    date: datetime
    is_earlier: bool  # a later check has put it aside
    failures: list[str]
    times: dict[Key, float]  # logarithms of seconds
    inventory: Inventory
    matches_its_baseline: bool  # in its inventory
    versions: dict[str, str]  # of the driver and of Sonde


@dataclass
class Found:
    results: list[Result] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    unreadable_hosts: set[str] = field(default_factory=set)


def text_of(holder: dict[str, Any], key: str, place: object, is_optional: bool = False) -> str:
    value = holder.get(key)
    if isinstance(value, str):
        return value
    if value is None and is_optional:
        return ""
    raise Stop(2, f"{place}: '{key}' must be a text")


def date_of(stored: dict[str, Any], path: Path) -> datetime:
    try:
        date = datetime.fromisoformat(text_of(stored, "date", path).replace("Z", "+00:00"))
        return date.replace(tzinfo=date.tzinfo or timezone.utc).astimezone(timezone.utc)
    except (ValueError, OverflowError):
        raise Stop(2, f"{path}: 'date' must be such as 2026-12-25T16:08:53Z") from None


def inventory_in(rows: list[dict[str, Any]]) -> Inventory:
    """Of a file from before there were inventories."""
    hardware = {row["device"]: row["hardware"] for row in rows if row["hardware"] != "none"}
    found: Inventory = {name: kind for name, kind in hardware.items() if name.startswith("GPU ")}
    if found:
        found["GPUs"] = len(found)
    if processor := re.fullmatch(r"(.*), (\d{1,9}) threads", hardware.get("CPU", "")):
        found |= {"processor": processor[1], "threads": int(processor[2])}
    return found


def read(path: Path, is_earlier: bool, keys: dict[tuple[Any, ...], Key]) -> Result:
    """`keys` holds those that have been checked, so that all results share them."""
    stored = read_json(path, "sonde-node-check", newest=2)
    host, rows = text_of(stored, "host", path), stored.get("results")
    if not HOST.fullmatch(host):
        raise Stop(2, f"{path}: '{host}' is no name of a host")
    if (check := stored.get("check", "node")) not in ("node", "links"):
        raise Stop(2, f"{path}: 'check' must be node or links")
    if not isinstance(rows, list) or not rows:
        raise Stop(2, f"{path}: 'results' must be a list with at least one member")
    failures, times, matches = [], {}, False
    for number, row in enumerate(rows):
        try:
            key = keys[row["device"], row["hardware"], row["case"], row.get("command")]
        except (LookupError, TypeError):
            place = f"{path}: results[{number}]"
            if not isinstance(row, dict):
                raise Stop(2, f"{place} must be an object") from None
            key = Key(*(text_of(row, name, place, name == "command") for name in Key._fields))
            keys[(*key[:3], row.get("command"))] = key
        status, seconds = row.get("status"), row.get("seconds")
        if not isinstance(status, str) or status not in HARMLESS:
            place = f"{path}: results[{number}]"
            words = (text_of(row, "status", place), text_of(row, "detail", place, True))
            failures.append(f"{key.case} on {key.device}: {': '.join(filter(None, words))}")
        matches = matches or (key.device == "Node" and status in ("passed", "recorded"))
        if seconds is not None:
            if type(seconds) not in (int, float) or not 1e-12 < seconds < 1e12:
                raise Stop(2, f"{path}: results[{number}]: 'seconds' must be a number above 0")
            if key.case != "latency" or check != "links":  # which varies with the route
                times[key] = math.log(seconds)
    if stored.get("passed") is False and not failures:
        failures.append("its file says that it did not pass")
    made_of = stored["inventory"] if "inventory" in stored else inventory_in(rows)
    versions = {
        name: text_of(stored, key, path, is_optional=True)
        for name, key in (("driver", "driver"), ("Sonde", "sonde_version"))
    }
    return Result(
        host,
        check,
        date_of(stored, path),
        is_earlier,
        failures,
        times,
        inventory.checked(made_of, str(path)),
        matches,
        versions,
    )


def files_in(place: Path, nights: int, problems: list[str]) -> Iterator[tuple[Path, bool]]:
    """Each with whether it was put aside. Of those, only a host's newest are worth reading."""
    if not os.path.exists(place):
        raise Stop(3, f"there is no folder '{place}'")
    if not place.is_dir():
        yield place, False
        return

    def note(error: OSError) -> None:
        problems.append(f"cannot read '{error.filename}': {error.strerror}")

    for folder, subfolders, names in os.walk(place, onerror=note):
        subfolders.sort()
        is_earlier = folder != str(place) and os.path.basename(folder) == EARLIER
        by_host = defaultdict(list)
        for name in sorted(names):
            if found := NAME.fullmatch(name):
                by_host[found[1], found[2]].append(name)
        for of_host in by_host.values():
            yield from ((Path(folder, name), is_earlier) for name in of_host[-nights:])


def read_all(places: list[Path], nights: int) -> Found:
    found = Found()
    keys: dict[tuple[Any, ...], Key] = {}
    files = [file for place in places for file in files_in(place, nights, found.problems)]
    seen = set()
    for path, is_earlier in files:
        try:
            result = read(path, is_earlier, keys)
        except Stop as stop:
            found.problems.append(str(stop))
            named = NAME.fullmatch(path.name)
            if named and not is_earlier and HOST.fullmatch(named[2]):
                found.unreadable_hosts.add(named[2])
            continue
        # Folders may overlap, or hold copies.
        identity = (result.host, result.check, result.date, is_earlier, *result.failures)
        if (identity, total := sum(result.times.values())) not in seen:
            seen.add((identity, total))
            found.results.append(result)
    found.problems = list(dict.fromkeys(found.problems))
    return found

"""Suites and baselines, which people edit. docs/formats.md describes them."""

from __future__ import annotations

import json
import os
import re
import shlex
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .machine import Stop

VERSION = 1


@dataclass(frozen=True)
class Case:
    name: str
    on: str
    verify: str
    measure: str
    region: str
    tolerance: float  # percent


@dataclass(frozen=True)
class Measured:
    command: str
    seconds: float
    parts: dict[str, float]


def write_whole(path: Path, content: str | bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Stop(3, f"cannot write '{path}': {error.strerror}") from None


def check_writable(directory: Path) -> None:
    probe = directory / f".node-check-{os.getpid()}"
    write_whole(probe, "")
    probe.unlink()


def write_json(path: Path, kind: str, **content: object) -> None:
    write_whole(path, json.dumps({"format": kind, "version": VERSION, **content}, indent=1) + "\n")


def without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    """A case that was copied and not renamed would otherwise take the place of the first."""
    found: dict[str, Any] = {}
    for key, value in members:
        if key in found:
            raise ValueError(f"the key '{key}' stands twice in one object")
        found[key] = value
    return found


def read_json(path: Path, kind: str) -> Any:
    try:
        stored = json.loads(path.read_bytes(), object_pairs_hook=without_repeats)
    except OSError as error:
        raise Stop(3, f"cannot read '{path}': {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise Stop(2, f"{path}: {error}") from None
    if not isinstance(stored, dict) or stored.get("format") != kind:
        raise Stop(2, f"{path}: it is no {kind}")
    if (version := stored.get("version")) != VERSION:
        raise Stop(2, f"{path}: it has version {version!r}, and this Sonde reads up to {VERSION}")
    return stored


def is_amount(value: object) -> bool:
    return type(value) in (int, float) and isinstance(value, (int, float)) and -1 < value < 1e12


def cases_in(path: Path, kind: str, **fields: type) -> dict[str, dict[str, Any]]:
    """Each has exactly these fields."""
    cases = read_json(path, kind).get("cases")
    if not isinstance(cases, dict) or not cases:
        raise Stop(2, f"{path}: 'cases' must be an object with at least one member")
    for name, case in cases.items():
        if not isinstance(case, dict) or case.keys() != fields.keys():
            raise Stop(2, f"{path}: case '{name}' must have just the keys {', '.join(fields)}")
        for key, wanted in fields.items():
            value = case[key]
            if wanted is float and not (is_amount(value) and value > 0):
                raise Stop(2, f"{path}: '{key}' of case '{name}' must be a number above 0")
            if wanted is str and not (
                isinstance(value, str) and value.strip() and "\0" not in value
            ):
                raise Stop(2, f"{path}: '{key}' of case '{name}' must be a text")
            if wanted is dict and not (
                isinstance(value, dict) and all(map(is_amount, value.values()))
            ):
                raise Stop(2, f"{path}: '{key}' of case '{name}' must be an object of numbers")
    return cases


def read_suite(path: Path) -> list[Case]:
    stored = cases_in(
        path, "sonde-suite", on=str, verify=str, measure=str, region=str, tolerance=float
    )
    cases = [Case(name, **case) for name, case in stored.items()]
    for case in cases:
        if case.on not in ("cpu", "gpu"):
            raise Stop(2, f"{path}: 'on' of case '{case.name}' must be cpu or gpu")
        try:
            shlex.split(case.verify), shlex.split(case.measure)
        except ValueError as error:
            raise Stop(2, f"{path}: a command of case '{case.name}': {error}") from None
    return cases


def baseline_path(directory: Path, hardware: str) -> Path:
    return directory / f"{re.sub('[^a-z0-9]+', '-', hardware.lower()).strip('-')}.json"


def read_baseline(path: Path) -> dict[str, Measured]:
    """Empty if there is none."""
    if not path.exists():
        return {}
    stored = cases_in(path, "sonde-baseline", command=str, seconds=float, parts=dict)
    return {name: Measured(**case) for name, case in stored.items()}


def write_baseline(path: Path, cases: dict[str, Measured], **about: str) -> None:
    write_json(
        path, "sonde-baseline", **about, cases={name: asdict(case) for name, case in cases.items()}
    )

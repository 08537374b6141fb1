"""The folder in which a sweep keeps its runs, so that it can resume. See docs/sweep.md."""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import re
import secrets
import shlex
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..files import Stop, check_writable, read_json, write_json
from .plan import Point

FORMAT = "sonde-sweep"
VERSION = 1
LONGEST_NAME = 150
START_AGAIN = "name another output with -o, or discard those runs with --fresh"


def name_of(point: Point) -> str:
    """Of its folder. Different settings give different names."""
    name = ",".join(
        f"{key}={quote(value, safe='', errors='surrogateescape')}"
        for key, value in point.settings.items()
    )
    if len(name) > LONGEST_NAME:
        return f"{name[:LONGEST_NAME]}-{hashlib.sha256(name.encode()).hexdigest()[:16]}"
    return name or "run"


def digest_of(program: Path) -> str:
    try:
        return hashlib.sha256(program.read_bytes()).hexdigest()
    except OSError as error:
        raise Stop(3, f"cannot read '{program}': {error.strerror}") from None


def is_words(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(word, str) for word in value)


def is_point(value: object) -> bool:
    return (
        isinstance(value, dict)
        and is_words(value.get("command"))
        and isinstance(value.get("failure", ""), str)
    )


class Store:
    """A run is done once its result is in its point's folder. sweep.json has the rest."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.index = folder / "sweep.json"
        # Where a run writes its result. A miniapp would expand the % in a point's name. The name
        # is new for each sweep, in case a run has outlived one that was killed.
        self.draft = folder / f".running-{secrets.token_hex(4)}"
        self.content: dict[str, Any] = {}
        if str(folder).count("%") > 1:
            raise Stop(2, f"-o: the miniapp would expand what is between the % in '{folder}'")
        check_writable(folder)
        self.lock = (folder / ".lock").open("a")
        try:
            fcntl.flock(self.lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Stop(3, f"another sweep is using '{folder}'") from None
        except OSError:
            pass  # some parallel file systems have no locks
        for stale in folder.glob(".running-*"):
            stale.unlink()

    def kept_files(self) -> list[Path]:
        """The results and the logs of all points, and nothing that a user has put there."""
        return [
            path
            for path in self.folder.glob("*/*")
            if re.fullmatch(r"[0-9]+\.(json|log|failed)", path.name)
            and ("=" in path.parent.name or path.parent.name == "run")
            and not path.parent.is_symlink()
        ]

    def discard(self) -> None:
        for path in self.kept_files():
            path.unlink()
            with contextlib.suppress(OSError):  # until it is empty
                path.parent.rmdir()
        self.index.unlink(missing_ok=True)

    def read_index(self) -> dict[str, Any]:
        stored = read_json(self.index, FORMAT, VERSION)
        points = stored.get("points")
        if not (
            is_words(stored.get("command"))
            and isinstance(stored.get("program_sha256"), str)
            and isinstance(points, dict)
            and all(map(is_point, points.values()))
        ):
            raise Stop(2, f"{self.index} is damaged; {START_AGAIN}")
        return {key: stored[key] for key in ("command", "program_sha256", "points")}

    def begin(self, command: list[str], program: Path, points: list[Point]) -> None:
        """Takes over the runs that are kept, unless they would be unlike the new ones."""
        self.content = {"command": command, "program_sha256": digest_of(program), "points": {}}
        has_results = any(path.suffix == ".json" for path in self.kept_files())
        if self.index.exists():
            stored = self.read_index()
            if reason := self.conflict_with(stored, points):
                if has_results:
                    raise Stop(2, f"the runs in '{self.folder}' {reason}; {START_AGAIN}")
                self.discard()  # nothing was measured, as after a mistake in the command
            else:
                self.content = stored
        elif has_results:
            raise Stop(2, f"'{self.folder}' has runs, but no {self.index.name}; {START_AGAIN}")
        for point in points:
            if self.entry(point).get("command") != point.words:
                self.content["points"][name_of(point)] = {"command": point.words}
        self.save()

    def conflict_with(self, stored: dict[str, Any], points: list[Point]) -> str:
        if stored["command"] != self.content["command"]:
            return f"are of '{shlex.join(stored['command'])}'"
        if stored["program_sha256"] != self.content["program_sha256"]:
            return f"are of another build of {stored['command'][0]}"
        for point in points:
            words = stored["points"].get(name_of(point), {}).get("command")
            if words != point.words and any(self.place_of(point).glob("*.json")):
                known = f"'{shlex.join(words)}'" if words else "an unknown command"
                return f"for {point.label} are of {known}, not '{shlex.join(point.words)}'"
        return ""

    def save(self) -> None:
        write_json(self.index, FORMAT, VERSION, **self.content)

    def entry(self, point: Point) -> dict[str, Any]:
        found: dict[str, Any] = self.content["points"].get(name_of(point), {})
        return found

    def place_of(self, point: Point) -> Path:
        return self.folder / name_of(point)

    def path(self, point: Point, run: int, suffix: str) -> Path:
        return self.place_of(point) / f"{run}{suffix}"

    def failure(self, point: Point) -> str:
        return str(self.entry(point).get("failure", ""))

    def record_failure(self, point: Point, failure: str) -> None:
        self.entry(point)["failure"] = failure
        self.save()

    def forget_failures(self, points: list[Point]) -> None:
        for point in points:
            self.entry(point).pop("failure", None)
        self.save()

"""What every command shares: ending with a message, whole files, JSON, and safe text."""

from __future__ import annotations

import csv
import io
import json
import os
import secrets
import signal
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NoReturn


class Stop(Exception):
    """Ends a command with a message. Status 2 is for bad input, and 3 for something missing."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def run_command(name: str, main: Callable[[], int]) -> NoReturn:
    """Exits with the status of `main`, or with that of a Stop, whose message follows `name`."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # the locale may be ASCII
    try:
        status = main()
        sys.stdout.flush()
    except Stop as stop:
        print(printable(f"{name}: {stop}"), file=sys.stderr)
        status = stop.status
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except BrokenPipeError:  # as after `| head`
        os._exit(128 + signal.SIGPIPE)
    sys.exit(status)


def write_whole(path: Path, content: str | bytes) -> None:
    """A reader sees the old file or the new one. A device or a pipe is written in place."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        # A process id would not do: nodes that share a folder often have the same ones.
        draft = target.with_name(f".sonde-{secrets.token_hex(8)}")
        try:
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Stop(3, f"cannot write '{path}': {error.strerror}") from None


def check_writable(directory: Path) -> None:
    """Makes the folder, and stops if no file can be written in it."""
    probe = directory / f".sonde-{secrets.token_hex(8)}"
    try:
        directory.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise Stop(3, f"cannot write in '{directory}': {error.strerror}") from None


def write_json(path: Path, kind: str, version: int = 1, /, **content: object) -> None:
    write_whole(path, json.dumps({"format": kind, "version": version, **content}, indent=1) + "\n")


def without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    """A member that was copied and not renamed would otherwise take the place of the first."""
    found = dict(members)
    if len(found) < len(members):
        seen = set()
        for key, _ in members:
            if key in seen:
                raise ValueError(f"the key '{key}' stands twice in one object")
            seen.add(key)
    return found


def read_json(path: Path, kind: str, newest: int = 1) -> dict[str, Any]:
    """A file whose `format` is `kind`. An error of syntax names the file, line and column."""
    try:
        stored = json.loads(path.read_bytes(), object_pairs_hook=without_repeats)
    except OSError as error:
        raise Stop(3, f"cannot read '{path}': {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise Stop(2, f"{path}: {error}") from None
    if not isinstance(stored, dict) or stored.get("format") != kind:
        raise Stop(2, f"{path}: it is no {kind}")
    if (version := stored.get("version")) not in range(1, newest + 1):
        raise Stop(2, f"{path}: it has version {version!r}, and this Sonde reads up to {newest}")
    return stored


def printable(text: str) -> str:
    """With control characters escaped, other than line feeds: a terminal would obey them."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def one_line(text: str) -> str:
    """For a cell of a table on a terminal, where a line feed would forge a row."""
    return printable(text).replace("\n", "\\n")


def text_table(rows: Iterable[Iterable[str]]) -> str:
    """Columns that are aligned on the left, safe for a terminal."""
    lines = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def csv_cell(value: object) -> object:
    """A text that a spreadsheet would take for a formula gets an apostrophe. Numbers stay."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """None gives an empty cell."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(csv_cell, row) for row in rows)
    return text.getvalue()

"""The rows of a sweep as a table for the terminal, and as CSV."""

from __future__ import annotations

from statistics import median

from ..files import csv_text, one_line
from .results import BUILD, SETUP, Row, differing, label_of
from .scaling import Series

CSV_VERSION = 1
FIGURES = (
    *("status", "runs", "seconds", "seconds_min", "seconds_max", "rate", "rate_unit"),
    *("speedup", "efficiency", "scaling", "baseline", "verification"),
)
LAST = ("host", "date", "command", "error", "sonde.format.version")
OWN_COLUMNS = (*FIGURES, *LAST)

SCALING = {
    "strong": "Strong scaling: the ranks share one problem.",
    "weak": "Weak scaling: each rank has the same work.",
    "threads": "Thread scaling: the threads share one problem.",
    "weak threads": "Weak thread scaling: each thread has the same work.",
}


def status_of(row: Row) -> str:
    return "failed" if row.failure else "ok" if row.results else "not run"


def verification_of(row: Row) -> str:
    return " ".join(sorted({result.verification for result in row.results}))


def series_by_row(series: list[Series]) -> dict[Row, Series]:
    return {row: one for one in series for row in one.rows}


def heading(rows: list[Row]) -> str:
    """What all measured rows have in common."""
    measured = [row for row in rows if row.results]
    if not measured:
        return ""
    unlike = differing(row.facts for row in measured)
    shared = {key: value for key, value in measured[0].facts.items() if key not in unlike}
    parts = [f"{key} {shared[key]}" for key in SETUP[1:] if key in shared]
    return one_line(", ".join([str(measured[0].facts["app"]), *parts])) + "\n"


def figures_of(row: Row, series: Series | None) -> dict[str, str]:
    if not row.results:
        return {"Status": status_of(row)}
    times = [result.seconds for result in row.results]
    return {
        "Runs": str(len(times)),
        "Seconds": f"{row.seconds:.6f}",
        "Spread": f"{(max(times) - min(times)) / row.seconds:.1%}" if len(times) > 1 else "",
        row.rate_unit: f"{row.rate:.3e}",
        "Speed-up": f"{series.speedup(row):.2f}" if series else "",
        "Efficiency": f"{series.efficiency(row):.0%}" if series and series.axis else "",
        "Status": "verified" if verification_of(row) == "passed" else "unverified",
    }


def size_of(row: Row) -> str:
    """Shown where the sweep has grown it."""
    sides = [str(row.facts[key]) for key in ("nx", "ny", "nz") if key in row.facts]
    return "x".join(sides) or str(row.facts.get("lookups", ""))


def table(rows: list[Row], series: list[Series]) -> str:
    """Without the columns that would be empty."""
    by_row = series_by_row(series)
    has_grown = any(one.is_weak for one in series)
    unlike = differing(row.facts for row in rows if row.results)
    # A reader who compares two rates must see that one had more threads, or another device.
    shown = [key for key in ("backend", "device", "ranks", "threads") if key in unlike]
    names = [
        row.settings
        | {key.title(): str(row.facts.get(key, "")) for key in shown if key not in row.settings}
        | {"Size": size_of(row) if has_grown else ""}
        | {"Differs in": label_of({k: v for k, v in row.apart.items() if k not in shown})}
        for row in rows
    ]
    figures = [figures_of(row, by_row.get(row)) for row in rows]
    numbers = dict.fromkeys(title for cells in figures for title in cells if title != "Status")
    columns = []
    for titles, lines, align in (
        (list(names[0]), names, str.ljust),
        (list(numbers), figures, str.rjust),
        (["Status"], figures, str.ljust),
    ):
        for title in titles:
            cells = [one_line(cell) for cell in (title, *(line.get(title, "") for line in lines))]
            if any(cells[1:]):
                width = max(map(len, cells))
                columns.append([align(cell, width) for cell in cells])
    return heading(rows) + "\n".join("  ".join(line).rstrip() for line in zip(*columns))


def explanations(series: list[Series]) -> list[str]:
    found = []
    for one in series:
        if one.axis:
            base = f"{one.axis}={one.rows[0].count(one.axis)}"
            found.append(f"{SCALING[one.kind]} Speed-up is the rate over that with {base}.")
        else:
            found.append("Speed-up is the rate over that of the first row with the same problem.")
    return list(dict.fromkeys(found))


def record_of(row: Row, series: Series | None) -> dict[str, object]:
    record: dict[str, object] = {
        "status": status_of(row),
        "runs": len(row.results),
        "command": row.command,
        "error": row.failure,
        "sonde.format.version": CSV_VERSION,
    }
    if row.results:
        record |= {
            "seconds": row.seconds,
            "seconds_min": min(result.seconds for result in row.results),
            "seconds_max": max(result.seconds for result in row.results),
            "rate": row.rate,
            "rate_unit": row.rate_unit,
            "verification": verification_of(row),
            "host": " ".join(sorted({result.host for result in row.results})),
            "date": min(result.date for result in row.results),
        }
    if series:
        record |= {
            "speedup": series.speedup(row),
            "efficiency": series.efficiency(row) if series.axis else None,
            "scaling": series.kind,
            "baseline": series.rows[0].label,
        }
    return record


def as_csv(rows: list[Row], series: list[Series]) -> str:
    """The settings, the figures, and then all that the results say of the runs."""
    by_row = series_by_row(series)
    settings = list(rows[0].settings)
    keys = dict.fromkeys(key for row in rows for key in row.facts)
    facts = {}  # by the titles of their columns
    for key in sorted(keys, key=BUILD.__contains__):
        if key not in (*settings, *OWN_COLUMNS):
            facts[key] = key
        elif any(str(row.facts[key]) != row.settings.get(key) for row in rows if key in row.facts):
            facts[f"result.{key}"] = key
    figures = dict.fromkeys(name for row in rows for one in row.results for name in one.figures)
    lines: list[list[object]] = [
        [*settings, *FIGURES, *facts, *(f"figures.{name}" for name in figures), *LAST]
    ]
    for row in rows:
        record = record_of(row, by_row.get(row))
        samples = [[one.figures[n] for one in row.results if n in one.figures] for n in figures]
        lines.append(
            [
                *row.settings.values(),
                *map(record.get, FIGURES),
                *map(row.facts.get, facts.values()),
                *(median(values) if values else None for values in samples),
                *map(record.get, LAST),
            ]
        )
    return csv_text(lines)

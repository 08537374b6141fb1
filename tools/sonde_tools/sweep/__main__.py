"""`sonde sweep`: plans the runs, does those that are not done yet, and reports on all."""

from __future__ import annotations

import shlex
import sys

from ..files import Stop, check_writable, one_line, run_command, write_whole
from . import chart, tables
from .options import COUNTS, Options, parse
from .plan import Plan, Point, make_plan
from .results import Result, Row, differing, has_rate, label_of, read_result, rows_of
from .runs import Runner, lines_of, tell
from .scaling import Series, comparisons, scaling_series, without
from .store import Store


def results_of(point: Point, store: Store, runs: int) -> list[Result]:
    results = []
    for path in (store.path(point, run, ".json") for run in range(1, runs + 1)):
        if path.exists():
            results.append(read_result(path))
            if not has_rate(results[-1]):
                raise Stop(2, f"{path}: its rate is not valid; delete it to run it again")
    return results


def rows_in(store: Store, plan: Plan, runs: int, failures: dict[str, str]) -> list[Row]:
    """A point that has failed once has no figures, whatever its other runs gave."""
    rows = []
    for point in plan.points:
        command, failure = shlex.join(point.words), failures[point.label]
        results = [] if failure else results_of(point, store, runs)
        rows += rows_of(results, point.settings, command) or [
            Row(point.settings, failure=failure, command=command)
        ]
    return rows


def notes_of_miniapp(store: Store, plan: Plan) -> list[str]:
    """Such as that it has ignored an option, with the points that it said so for."""
    points: dict[str, list[str]] = {}
    measured = [point for point in plan.points if store.path(point, 1, ".json").exists()]
    for point in measured:
        for line in set(lines_of(store.path(point, 1, ".log"))):
            if line.startswith(("Note: ", "Using the ")):
                points.setdefault(line.removeprefix("Note: "), []).append(point.label)
    notes = []
    for note, labels in sorted(points.items()):
        which = ", ".join(labels[:3]) + (f" and {len(labels) - 3} more" if labels[3:] else "")
        notes.append(note if len(labels) == len(measured) else f"For {which}: {note}")
    return notes


def notes_on_rows(plan: Plan, rows: list[Row], series: list[Series]) -> list[str]:
    notes = []
    measured = [row for row in rows if row.results]
    for axis in COUNTS:
        counts = {row.settings.get(axis) for row in measured}
        if len(counts) > 1 and not any(one.axis for one in series):
            others = [key for key in differing(row.facts for row in measured) if key != axis]
            notes.append(
                f"There is no efficiency, since the runs also differ in {', '.join(others)}."
            )
    if any(row.apart for row in rows):
        notes.append("Some runs of one point were unlike each other, and have rows of their own.")
    for row in rows:
        for name, value in row.settings.items():
            option = plan.miniapp.option_named(name)
            key = option.name.lstrip("-") if option else ""
            actual = str(row.facts.get(key, value))
            if key in ("variant", "grid") and value.lower() not in (actual.lower(), "best"):
                notes.append(f"{row.label} ran with {key} {actual}.")
    return notes


def draw(options: Options, rows: list[Row], series: list[Series]) -> bytes:
    title = shlex.join(options.command)
    if not any(one.axis for one in series):
        return chart.bar_chart(rows, title, options.chart)
    alone = without([row for row in rows if row.results], series)
    lines = []
    for one in series + [Series([row], series[0].axis) for row in alone]:
        others = {**one.rows[0].settings, **one.rows[0].apart}
        others.pop(one.axis, None)
        kind = tables.SCALING[one.kind].partition(":")[0].lower() if one.rows[1:] else ""
        lines.append((", ".join(filter(None, [label_of(others), kind])), one))
    return chart.scaling_chart(lines, title, options.chart)


def write_files(options: Options, rows: list[Row], series: list[Series]) -> str:
    """Returns a line that says what was written."""
    write_whole(options.output, tables.as_csv(rows, series))
    try:
        if any(row.results for row in rows):
            write_whole(options.chart, draw(options, rows, series))
            return f"Wrote {options.output} and {options.chart}."
        why = "no point has a result"
    except ImportError:
        why = "Python has no matplotlib"
    stale = f" {options.chart} is an earlier one." if options.chart.is_file() else ""
    return f"Wrote {options.output}, but no chart: {why}.{stale}"


def report(options: Options, plan: Plan, store: Store, failures: dict[str, str]) -> None:
    rows = rows_in(store, plan, options.runs, failures)
    series = scaling_series(rows, options.is_weak) or comparisons(rows)
    written = write_files(options, rows, series)
    notes = [*plan.notes, *notes_of_miniapp(store, plan), *notes_on_rows(plan, rows, series)]
    lines = [*tables.explanations(series), *(f"Note: {note}" for note in notes)]
    lines += [f"Failed: {row.label or 'run'}: {row.failure}" for row in rows if row.failure]
    if any(store.failure(point) for point in plan.points):
        lines.append("A point that has failed is run again only with --retry.")
    print(tables.table(rows, series), "", *map(one_line, [*lines, written]), sep="\n")


def sweep(options: Options, plan: Plan) -> int:
    for path in (options.output, options.chart):
        if path.is_dir():
            raise Stop(3, f"cannot write '{path}': it is a folder")
        check_writable(path.parent)
    store = Store(options.output.with_suffix(".runs"))
    if options.is_fresh:
        store.discard()
    store.begin(options.command, plan.miniapp.program, plan.points)
    if options.retries:
        store.forget_failures(plan.points)
    for point in plan.points:  # a damaged result is reported before hours of runs, not after
        results_of(point, store, options.runs)
    runner = Runner(options, plan, store)
    runner.run_all()
    report(options, plan, store, runner.failures)
    if runner.signal and runner.pending():
        tell("The sweep was interrupted. Give the command again, without --fresh, to resume it.")
        return 128 + runner.signal
    return 1 if any(runner.failures.values()) else 0


def main() -> int:
    options = parse(sys.argv[1:])
    plan = make_plan(options)
    if options.is_dry:
        print(*(one_line(shlex.join(point.words)) for point in plan.points), sep="\n")
        return 0
    try:
        return sweep(options, plan)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Stop(3, f"cannot use '{error.filename or 'stdout'}': {error.strerror}") from None


run_command("sonde sweep", main)

"""Charts of rows. Only drawing one needs matplotlib, and raises ImportError without it."""

from __future__ import annotations

import io
import textwrap
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from ..files import one_line
from .results import Row
from .scaling import Series

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf")
MOST_BARS = 200
MOST_LINES = 40
MARKERS = "os^D"


def plain(text: str) -> str:
    """matplotlib would read what is between two dollar signs as a formula."""
    lines = textwrap.wrap(one_line(text), 100, max_lines=3)
    return "\n".join(lines).replace("$", r"\$")


def new_figure(height: float, title: str) -> Figure:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, height), constrained_layout=True)
    figure.suptitle(plain(title))
    return figure


def image_of(figure: Figure, path: Path) -> bytes:
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of letters that the font lacks
        figure.savefig(image, format=path.suffix[1:])
    return image.getvalue()


def with_limit(title: str, count: int, most: int) -> str:
    return title if count <= most else f"{title} (the first {most} of {count})"


def ranges_of(rows: list[Row]) -> list[list[float]]:
    """From each row's rate down to that of its slowest run, and up to that of its fastest."""
    return [
        [
            max(0, row.job_rate * (1 - min(one.rate for one in row.results) / row.rate))
            for row in rows
        ],
        [
            max(0, row.job_rate * (max(one.rate for one in row.results) / row.rate - 1))
            for row in rows
        ],
    ]


def units_of(rows: list[Row]) -> str:
    return plain(", ".join(dict.fromkeys(row.rate_unit for row in rows)))


def scaling_chart(lines: list[tuple[str, Series]], title: str, path: Path) -> bytes:
    """The rate and the efficiency of each named series. One of a single row has no efficiency."""
    title = with_limit(title, len(lines), MOST_LINES)
    lines = lines[:MOST_LINES]
    names = [plain(name) for name, _ in lines]
    legend_inches = 0.1 + 0.22 * sum(name.count("\n") + 1 for name in names)
    figure = new_figure(4.2 + legend_inches, title)
    grid = figure.add_gridspec(2, 2, height_ratios=(3.4, legend_inches))
    rates, legend = figure.add_subplot(grid[0, 0]), figure.add_subplot(grid[1, :])
    shares = figure.add_subplot(grid[0, 1], sharex=rates)
    rates.set_xscale("log")
    rates.set_yscale("log")
    handles = []
    highest = 100.0
    for number, (_, series) in enumerate(lines):
        counts = [row.count(series.axis) for row in series.rows]
        found = [row.job_rate for row in series.rows]
        color, style = f"C{number % 10}", f"{MARKERS[number // 10]}-"
        handles.append(
            rates.errorbar(counts, found, ranges_of(series.rows), fmt=style, color=color, capsize=3)
        )
        if len(counts) > 1:
            rates.plot(counts, [found[0] * series.ideal(row) for row in series.rows], f":{color}")
            percent = [100 * series.efficiency(row) for row in series.rows]
            shares.plot(counts, percent, style, color=color)
            highest = max(highest, *percent)
    axis = " or ".join(dict.fromkeys(series.axis for _, series in lines))
    units = units_of([series.rows[0] for _, series in lines])
    rates.set(xlabel=axis, ylabel=f"{units}; dotted: ideal")
    shares.axhline(100, linestyle=":", color="grey")
    shares.set(xlabel=axis, ylabel="parallel efficiency, %", ylim=(0, 1.08 * highest))
    ticks = sorted({row.count(series.axis) for _, series in lines for row in series.rows})
    if len(ticks) > 12:  # their labels would overlap
        ticks = [2**n for n in range(32) if ticks[0] <= 2**n <= ticks[-1]] or ticks[
            :: len(ticks) // 4
        ]
    rates.set(xticks=ticks, xticklabels=[str(count) for count in ticks])
    rates.set_xticks([], minor=True)
    legend.axis("off")
    legend.legend(handles, [f" {name}" for name in names], loc="center")  # it hides a leading _
    return image_of(figure, path)


def bar_chart(rows: list[Row], title: str, path: Path) -> bytes:
    """A bar for each row, in the colour of its first setting. A failed row keeps its place."""
    title = with_limit(title, len(rows), MOST_BARS)
    rows = rows[:MOST_BARS]
    figure = new_figure(1.4 + 0.3 * len(rows), title)
    bars = figure.subplots()
    firsts = [next(iter(row.settings.values()), "") for row in rows]
    groups = list(dict.fromkeys(firsts))
    for place, (row, first) in enumerate(zip(rows, firsts)):
        text, end = "failed" if row.failure else "not run", 0.0
        if row.results:
            spread = ranges_of([row])
            color = f"C{groups.index(first) % 10}"
            bars.barh(place, row.job_rate, xerr=spread, color=color, capsize=3)
            text, end = f"{row.job_rate:.3g}", row.job_rate + spread[1][0]
        bars.annotate(text, (end, place), (5, 0), textcoords="offset points", va="center")
    bars.set(yticks=range(len(rows)), yticklabels=[plain(row.label) for row in rows])
    bars.margins(x=0.15)
    units = units_of([row for row in rows if row.results])
    bars.set(xlabel=f"{units}; whiskers: slowest and fastest run", ylim=(len(rows) - 0.4, -0.6))
    bars.set_xlim(left=0)
    return image_of(figure, path)

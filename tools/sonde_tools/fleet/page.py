"""A fleet as one web page, which has no script and needs no other file."""

from __future__ import annotations

import math
from collections.abc import Iterable
from html import escape

from ..files import one_line
from . import tables
from .nodes import KINDS, Fleet, Node
from .summary import shown

STYLE = """
:root { color-scheme: light dark; --bad: #d23c32; --line: #3878c8; --faint: #8884; }
body { font: 15px/1.4 system-ui, sans-serif; margin: 2em auto; max-width: 80em; padding: 0 1em; }
table { border-collapse: collapse; width: 100%; }
th, td { border-bottom: 1px solid var(--faint); padding: .25em .6em; text-align: left; }
td:first-child { white-space: nowrap; }
td, li { overflow-wrap: anywhere; }
.bad td:first-child { color: var(--bad); font-weight: 600; }
svg { width: 120px; height: 32px; vertical-align: middle; overflow: visible; }
path { stroke: var(--faint); stroke-width: 1; }
polyline { fill: none; stroke: var(--line); stroke-width: 2; }
circle { fill: var(--line); }
summary { cursor: pointer; margin: .5em 0; }
"""
LEGEND = (
    "A trend shows the time of each check over today's median of the group, the oldest first. "
    "The grey line is the median, and higher is slower. A score is the distance from the median "
    "in robust standard deviations."
)
LEAST_REACH = math.log(1.25)  # of a plot, so that noise looks like noise


class Markup(str):
    """A cell that is not to be escaped."""


def safe(text: str) -> str:
    return text if isinstance(text, Markup) else escape(one_line(text))


def sparkline(ratios: list[float], labels: Iterable[str]) -> Markup:
    if not ratios:
        return Markup()
    reach = max(LEAST_REACH, *(abs(math.log(ratio)) for ratio in ratios))
    step = 120 / max(len(ratios) - 1, 1)
    points = [
        (round(120 - step * age), round(16 - 15 * math.log(ratio) / reach))
        for age, ratio in enumerate(reversed(ratios))
    ]
    line = " ".join(f"{x},{y}" for x, y in points)
    title = "\n".join(f"{label}{ratio:.2f}" for label, ratio in zip(labels, ratios))
    return Markup(
        f'<svg viewBox="0 0 120 32" role="img"><title>{title}</title><path d="M0 16h120"/>'
        f'<polyline points="{line}"/><circle cx="120" cy="{points[0][1]}" r="2.5"/></svg>'
        f"&nbsp;&nbsp;{ratios[-1]:.2f}"
    )


def trend(node: Node) -> Markup:
    labels = (f"{shown(date)}: " for date, _ in node.trend)
    return sparkline([ratio for _, ratio in node.trend], labels)


def table(heading: list[str], rows: Iterable[tuple[bool, list[str]]]) -> str:
    lines = ["<table><tr>" + "".join(f"<th>{title}" for title in heading)]
    for is_bad, cells in rows:
        start = "<tr class=bad>" if is_bad else "<tr>"
        lines.append(start + "".join(f"<td>{safe(cell)}" for cell in cells))
    return "\n".join([*lines, "</table>"])


def html(fleet: Fleet) -> str:
    parts = [
        '<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>Fleet: {tables.headline(fleet)}</title><style>{STYLE}</style>",
        f"<h1>{tables.headline(fleet)}</h1><p>{LEGEND}</p>",
    ]
    for kind, title in KINDS.items():
        if found := tables.listed(fleet, kind):
            has_scores = bool(found[0][1][0].keys)
            heading = ["Host", "Group", *["Score"] * has_scores, "Finding", "Trend"]
            rows = []
            for node, findings in found:
                score = [f"{findings[0].score:.1f}"] if has_scores else []
                text = "; ".join(finding.text for finding in findings)
                cells = [node.host, str(node.group or ""), *score, text, trend(node)]
                rows.append((findings[0].is_bad, cells))
            parts += [f"<h2>{title} ({len(found):,})</h2>", table(heading, rows)]
    if fleet.problems:
        parts.append(f"<h2>Files that were not read ({len(fleet.problems):,})</h2><ul>")
        parts += [*(f"<li>{safe(problem)}" for problem in fleet.problems), "</ul>"]
    members: dict[int | None, list[tuple[bool, list[str]]]] = {}
    for node in fleet.nodes:
        if latest := node.latest:
            cells = [node.host, node.status, shown(latest.date), latest.versions["driver"]]
            members.setdefault(node.group, []).append((node.is_bad, [*cells, trend(node)]))
    for group in fleet.groups:
        parts += [
            f"<h2>Group {group.number}</h2><p>{safe(tables.about(group))}</p>",
            f"<p>Its median node: {sparkline(group.trend, [''] * len(group.trend))}</p>",
            f"<details><summary>{tables.counted(len(group.nodes), 'node')}</summary>",
            table(["Host", "Status", "Date (UTC)", "Driver", "Trend"], members[group.number]),
            "</details>",
        ]
    return "\n".join([*parts, "</html>\n"])

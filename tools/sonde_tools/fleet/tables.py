"""A fleet as text for a terminal, and as CSV."""

from __future__ import annotations

from collections.abc import Iterable

from ..files import csv_text, one_line, text_table
from . import groups
from .nodes import KINDS, Finding, Fleet, Group, Node
from .outliers import LEAST_PEERS

CSV_FORMAT = "sonde-fleet-1"
MOST_FINDINGS = 3  # of one host in a line of text


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def headline(fleet: Fleet) -> str:
    bad = sum(node.is_bad for node in fleet.nodes)
    verdict = f"{bad:,} {'is' if bad == 1 else 'are'} bad" if bad else "none is bad"
    return (
        f"{counted(len(fleet.nodes), 'host')} in {counted(len(fleet.groups), 'group')}; {verdict}"
    )


def ratios(values: Iterable[float]) -> str:
    return " ".join(f"{value:.2f}" for value in values)


def about(group: Group) -> str:
    is_alone = len(group.nodes) < LEAST_PEERS
    return groups.description(group) + " (too few to compare with each other)" * is_alone


def listed(fleet: Fleet, kind: str) -> list[tuple[Node, list[Finding]]]:
    """The nodes with such findings: outliers by their score, and others by name."""
    found = [(node, [one for one in node.findings if one.kind == kind]) for node in fleet.nodes]
    return sorted((one for one in found if one[1]), key=lambda one: -abs(one[1][0].score or 0))


def line_of(node: Node, findings: list[Finding]) -> list[str]:
    text = "; ".join(finding.text for finding in findings[:MOST_FINDINGS])
    if more := findings[MOST_FINDINGS:]:
        text += f"; and {len(more)} more"
    if not findings[0].keys:
        return [node.host, text + " (not bad in itself)" * (not findings[0].is_bad)]
    trend = ratios(ratio for _, ratio in node.trend)
    return [node.host, str(node.group), f"{findings[0].score:.1f}", text, trend]


def text(fleet: Fleet, top: int) -> str:
    def section(title: str, heading: list[str], rows: list[list[str]]) -> str:
        lines = text_table([heading] * bool(heading) + rows[:top]).splitlines()
        lines += [f"and {len(rows) - top:,} more; see --top"] * (len(rows) > top)
        return f"\n{title} ({len(rows):,})\n" + "".join(f"  {line}\n" for line in lines)

    rows = [[str(g.number), f"{len(g.nodes):,}", ratios(g.trend), about(g)] for g in fleet.groups]
    parts = [f"{one_line(headline(fleet))}.\n"]
    parts += [section("Groups", ["Group", "Nodes", "Trend", "Hardware"], rows)] * bool(rows)
    for kind, title in KINDS.items():
        if found := listed(fleet, kind):
            heading = ["Host", "Group", "Score", "Where", "Trend"] * bool(found[0][1][0].keys)
            parts.append(section(title, heading, [line_of(*one) for one in found]))
    if fleet.problems:
        parts.append(section("Files that were not read", [], [[one] for one in fleet.problems]))
    return "".join(parts)


def csv(fleet: Fleet) -> str:
    heading = "host status group date ratio score driver sonde_version findings trend format"
    rows: list[Iterable[object]] = [heading.split()]
    for node in fleet.nodes:
        latest, outlier = node.latest, node.outlier
        ratio = outlier.ratio if outlier else node.trend[-1][1] if node.trend else None
        rows.append(
            [
                node.host,
                node.status,
                node.group,
                latest and f"{latest.date:%Y-%m-%dT%H:%M:%SZ}",
                round(ratio, 4) if ratio and node.current else None,
                round(outlier.score, 1) if outlier and outlier.score else None,
                latest and latest.versions["driver"],
                latest and latest.versions["Sonde"],
                "; ".join(finding.text for finding in node.findings),
                ratios(ratio for _, ratio in node.trend),
                CSV_FORMAT,
            ]
        )
    return csv_text(rows)

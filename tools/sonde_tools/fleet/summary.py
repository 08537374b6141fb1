"""From results to a fleet: who has a current result, who is bad, and each node's trend."""

from __future__ import annotations

import math
import re
from collections import ChainMap, defaultdict
from collections.abc import Mapping
from datetime import datetime
from statistics import fmean, median, median_high

from . import groups, outliers
from .nodes import KINDS, Finding, Fleet, Group, Node, Series
from .results import Found, Key, Result


def in_natural_order(host: str) -> list[object]:
    """n2 comes before n10."""
    return [int(part) if n % 2 else part for n, part in enumerate(re.split("([0-9]+)", host))]


def shown(date: datetime) -> str:
    return f"{date:%Y-%m-%d %H:%M}"


def gather(found: Found, expected: list[str], nights: int) -> list[Node]:
    nodes: dict[str, Node] = {}
    for result in sorted(found.results, key=lambda result: (result.date, not result.is_earlier)):
        node = nodes.get(result.host) or nodes.setdefault(result.host, Node(result.host))
        history = node.history.setdefault(result.check, [])
        history.append(result)
        del history[:-nights]
    # A list may have 'n1' where the node calls itself 'n1.cluster', or the other way round.
    short = {host.partition(".")[0] for host in nodes}
    for host in (*expected, *found.unreadable_hosts):
        if host not in nodes and host not in short and host.partition(".")[0] not in nodes:
            nodes[host] = Node(host)
    return sorted(nodes.values(), key=lambda node: in_natural_order(node.host))


def choose_current(nodes: list[Node], unreadable: set[str], stale_hours: float) -> None:
    """Ages count from the median date, so that one wrong clock does not make all others stale."""
    checks = sorted({check for node in nodes for check in node.history}, reverse=True)
    for check in checks:
        usual = median_high(
            [n.history[check][-1].date.timestamp() for n in nodes if check in n.history]
        )
        what = "" if check == "node" else " of its links"
        for node in nodes:
            latest = node.history[check][-1] if check in node.history else None
            is_old = latest and usual - latest.date.timestamp() > 3600 * stale_hours
            if latest and not latest.is_earlier and not is_old:
                node.current[check] = latest
                node.findings += [Finding("failed", text) for text in latest.failures]
                continue
            if not latest and check != checks[0]:  # links are not expected of every node
                continue
            if node.host in unreadable:
                why = "its file cannot be read"
            elif not latest:
                why = "it has no file"
            elif latest.is_earlier:
                why = f"a check{what} began after {shown(latest.date)}, and has not ended"
            else:
                why = f"its last result{what} is from {shown(latest.date)}"
            node.findings.append(Finding("no result", why))


def trend_of(
    results: list[Result], medians: Mapping[Series, float], keys: tuple[Key, ...] | None = None
) -> list[tuple[datetime, float]]:
    """Times over today's medians, so that a change of the whole fleet shows too."""
    trend = []
    for result in results:
        excess = [
            result.times[key] - middle
            for key in keys or result.times
            if key in result.times and (middle := medians.get(key[1:])) is not None
        ]
        if excess:
            trend.append((result.date, math.exp(fmean(excess))))
    return trend


def note_trends(nodes: list[Node], formed: list[Group]) -> None:
    """An outlier's trend is of the cases in which it stands out."""
    of_any_group = dict(ChainMap(*(group.medians for group in formed)))
    by_age: dict[int, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for node in nodes:
        medians = formed[node.group - 1].medians if node.group else of_any_group
        node.trend = trend_of(node.history.get("node") or node.history.get("links", []), medians)
        for age, (_, ratio) in enumerate(reversed(node.trend)):
            by_age[node.group or 0][age].append(ratio)
        if outlier := node.outlier:
            check = "links" if outlier.keys[0].device == "Link" else "node"
            node.trend = trend_of(node.history.get(check, []), medians, outlier.keys) or node.trend
    for group in formed:
        nights = reversed(by_age[group.number].values())
        group.trend = [median(ratios) for ratios in nights if 2 * len(ratios) > len(group.nodes)]


def summarise(
    found: Found, expected: list[str], tolerance: float, stale_hours: float, nights: int
) -> Fleet:
    nodes = gather(found, expected, nights)
    choose_current(nodes, found.unreadable_hosts, stale_hours)
    formed = groups.form([node for node in nodes if node.current])
    outliers.note(formed, tolerance)
    order = list(KINDS)
    for node in nodes:
        node.findings.sort(key=lambda one: (order.index(one.kind), -abs(one.score or 0)))
    note_trends(nodes, formed)
    return Fleet(nodes, formed, found.problems)

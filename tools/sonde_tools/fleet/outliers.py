"""Finding the nodes whose times stand out from their group's.

A score is a distance from the median in robust standard deviations: 1.4826 times the median
absolute deviation (MAD), of the logarithms of the times. Slow nodes hardly move either. Each case
is scored, and so are each device and each node over all its cases, where the noise is less.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from statistics import NormalDist, fmean, median

from .nodes import Finding, Group, Node
from .results import Key

LEAST_PEERS = 3
LEAST_SCORE = 3.5
LEAST_SPREAD = 0.001
# How many sound values may pass the limit, at each level, if the noise is normal.
FALSE_ALARMS = 0.2
SUSPECT_RATIO = 0.7

Value = tuple[float, Node, tuple[Key, ...]]  # a logarithm, and what it is of
Pools = dict[object, list[Value]]  # of values that are comparable


def standing_out(pools: Pools, tolerance: float) -> Iterator[tuple[Value, float, float]]:
    """Each with its ratio and score. The limit rises with the number of values."""
    count = sum(map(len, pools.values()))
    limit = max(LEAST_SCORE, -NormalDist().inv_cdf(FALSE_ALARMS / max(count, 1)))
    for pool in pools.values():
        if len(pool) < LEAST_PEERS:
            continue
        middle = median([value[0] for value in pool])
        spread = max(1.4826 * median([abs(value[0] - middle) for value in pool]), LEAST_SPREAD)
        reach = limit * spread * (1 + 4 / len(pool))  # the MAD of a few values is itself uncertain
        most = middle + max(reach, math.log1p(tolerance / 100))
        least = middle - max(reach, -math.log(SUSPECT_RATIO))
        for value in pool:
            if not least <= value[0] <= most:
                yield value, math.exp(value[0] - middle), (value[0] - middle) / spread


def pools_of(groups: list[Group]) -> tuple[Pools, Pools, Pools]:
    """Of cases, devices and nodes. Also notes the medians in each group."""
    cases: Pools = defaultdict(list)
    devices: Pools = defaultdict(list)
    nodes: Pools = defaultdict(list)
    for group in groups:
        series = defaultdict(list)
        for node in group.nodes:
            for result in node.current.values():
                for key, time in result.times.items():
                    series[key[1:]].append((time, node, (key,)))
        for name, pool in series.items():
            cases[group.number, name] += pool
            group.medians[name] = median([value[0] for value in pool])
        for node in group.nodes:
            if "node" not in node.current:
                continue
            excess: dict[str, dict[Key, float]] = defaultdict(dict)
            for key, time in node.current["node"].times.items():
                if len(series[name := key[1:]]) >= LEAST_PEERS:
                    excess[key.device][key] = time - group.medians[name]
            every: dict[Key, float] = {}
            for of_device in excess.values():
                every |= of_device
                if len(keys := tuple(of_device)) > 1:
                    value = (median(of_device.values()), node, keys)
                    devices[group.number, keys[0].hardware].append(value)
            if len(excess) > 1:
                nodes[group.number].append((fmean(every.values()), node, tuple(every)))
    return cases, devices, nodes


def note(groups: list[Group], tolerance: float) -> None:
    """Gives each outlier its findings. A slow device is named once, not for each case."""
    cases, devices, nodes = pools_of(groups)
    named: dict[str, dict[str, float]] = defaultdict(dict)  # by host and device: the ratio
    for pools in (devices, cases, nodes):
        for (_, node, keys), ratio, score in standing_out(pools, tolerance):
            device, known = keys[0].device, named[node.host]
            if pools is nodes:
                subject, is_news = "all cases", node.outlier is None
            elif pools is devices:
                subject, is_news = device, True
                known[device] = ratio
            else:
                subject = f"{keys[0].case} on {device}"
                is_news = device not in known or not 0.8 < ratio / known[device] < 1.25
            if is_news:
                text = f"{subject}: {ratio:.2f} times the median time"
                kind = "slow" if ratio > 1 else "suspect"
                node.findings.append(Finding(kind, text, True, ratio, score, keys))

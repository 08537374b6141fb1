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
# How many sound values may pass the limit, if the noise is normal. Whole nodes get the most,
# since noise that is common to a node's cases does not average out.
FALSE_CASES, FALSE_DEVICES, FALSE_NODES = 0.02, 0.02, 0.2
SUSPECT_RATIO = 0.7

Value = tuple[float, Node, tuple[Key, ...]]  # a logarithm, and what it is of
Pools = dict[object, list[Value]]  # of values that are comparable


def standing_out(
    pools: Pools, tolerance: float, false_alarms: float
) -> Iterator[tuple[Value, float, float]]:
    """Each with its ratio and score. The limit rises with the number of values."""
    count = sum(map(len, pools.values()))
    limit = max(LEAST_SCORE, -NormalDist().inv_cdf(false_alarms / max(count, 1)))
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
                if len(series[key[1:]]) >= LEAST_PEERS:
                    excess[key.device][key] = time - group.medians[key[1:]]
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
    """Gives each outlier its findings. What is slow as a whole is named once, not for each part."""
    cases, devices, nodes = pools_of(groups)
    least_of_devices: dict[str, float] = {}
    for time, node, _ in (value for pool in devices.values() for value in pool):
        least_of_devices[node.host] = min(time, least_of_devices.get(node.host, time))
    named: dict[tuple[str, str], float] = {}  # by host and device: the ratio

    def add(subject: str, value: Value, ratio: float, score: float) -> None:
        _, node, keys = value
        known = named.get((node.host, keys[0].device))
        if not known or not 0.8 < ratio / known < 1.25:
            text = f"{subject}: {ratio:.2f} times the median time"
            kind = "slow" if ratio > 1 else "suspect"
            node.findings.append(Finding(kind, text, True, ratio, score, keys))
            if len(keys) > 1:
                named.update({(node.host, key.device): ratio for key in keys})

    whole = list(standing_out(nodes, tolerance, FALSE_NODES))
    for value, ratio, score in whole:
        if least_of_devices.get(value[1].host, 0) > math.log(ratio) / 2 > 0:
            add("all cases", value, ratio, score)
    for value, ratio, score in standing_out(devices, tolerance, FALSE_DEVICES):
        add(value[2][0].device, value, ratio, score)
    for value, ratio, score in standing_out(cases, tolerance, FALSE_CASES):
        add(f"{value[2][0].case} on {value[2][0].device}", value, ratio, score)
    for value, ratio, score in whole:
        if not value[1].outlier:
            add("the mean of its cases", value, ratio, score)

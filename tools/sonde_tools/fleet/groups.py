"""Sorting nodes into groups of like ones, and finding those that differ from their group."""

from __future__ import annotations

from collections import Counter, defaultdict

from ..check.inventory import Inventory, differences, differing
from .nodes import Finding, Group, Node

# Nodes with the same models but another inventory are a kind of their own if they are this many.
LEAST_NODES, LEAST_SHARE = 3, 0.25
MOST_KINDS = 20
UNITS = {"threads": "threads", "memory GiB": "GiB"}
NETWORKS = ("InfiniBand", "Ethernet")


def kinds_among(nodes: list[Node]) -> list[tuple[Inventory, list[Node]]]:
    """The most common inventory first, and in a tie the richer one."""
    exact = defaultdict(list)
    for node in nodes:
        exact[tuple(node.inventory.items())].append(node)

    def rank(members: list[Node]) -> tuple[int, float]:
        amounts = [value for value in members[0].inventory.values() if not isinstance(value, str)]
        return len(members), sum(amounts)

    kinds: list[tuple[Inventory, list[Node]]] = []
    for members in sorted(exact.values(), key=rank, reverse=True):
        own = members[0].inventory
        for usual, like in kinds[:MOST_KINDS]:
            if not differing(own, usual):
                like += members
                usual |= own | usual  # one may know more, as a newer result does
                break
        else:
            kinds.append((dict(own), members))
    return sorted(kinds, key=lambda kind: rank(kind[1]), reverse=True)


def has_less(found: Inventory, usual: Inventory) -> bool:
    """Anything but a larger amount counts, such as another model or a slower port."""

    def is_more(value: int | float | str, other: int | float | str) -> bool:
        return not isinstance(value, str) and not isinstance(other, str) and value > other

    return not all(is_more(found[name], usual[name]) for name in differing(found, usual))


def note_versions(group: Group) -> None:
    results = [(node, node.current["node"]) for node in group.nodes if "node" in node.current]
    for name in ("driver", "Sonde"):
        known = [(node, version) for node, one in results if (version := one.versions[name])]
        for usual, _ in Counter(version for _, version in known).most_common(1):
            for node, version in known:
                if version != usual:
                    text = f"{name}: {version}, not {usual}"
                    node.findings.append(Finding("version", text, is_bad=False))


def with_the_same_models(nodes: list[Node]) -> list[list[Node]]:
    """The odd node without GPUs, among many with its processor that have some, has lost them."""
    by_models = defaultdict(list)
    for node in nodes:
        by_models[node.inventory.get("processor"), node.inventory.get("GPU 0")].append(node)
    for (processor, gpu), alike in sorted(by_models.items(), key=lambda item: -len(item[1])):
        if gpu and len(alike) >= LEAST_NODES:
            bare = by_models.get((processor, None), [])
            is_odd = len(bare) < max(LEAST_NODES, 0.01 * len(alike))
            if is_odd and all(node.inventory.get("GPUs") == 0 for node in bare):
                alike += bare
                bare.clear()
    return [alike for alike in by_models.values() if alike]


def form(nodes: list[Node]) -> list[Group]:
    """The largest first. Gives each node its group, and its findings of inventory and versions."""
    groups = []
    for alike in with_the_same_models(nodes):
        kinds = kinds_among(alike)
        least = max(LEAST_NODES, LEAST_SHARE * len(alike))
        count = max(sum(len(members) >= least for _, members in kinds), 1)
        own = [Group(0, usual, members) for usual, members in kinds[:count]]
        for node in (node for _, members in kinds[count:] for node in members):
            group = min(own, key=lambda one: len(differing(node.inventory, one.inventory)))
            group.nodes.append(node)
            if text := "; ".join(differences(node.inventory, group.inventory)):
                # A node that has passed its own baseline's inventory is meant to be so.
                is_meant = node.current["node"].matches_its_baseline
                is_bad = has_less(node.inventory, group.inventory) and not is_meant
                node.findings.append(Finding("inventory", text, is_bad))
        groups += own
    groups.sort(key=lambda group: -len(group.nodes))
    for number, group in enumerate(groups, 1):
        group.number = number
        for node in group.nodes:
            node.group = number
        note_versions(group)
    return groups


def description(group: Group) -> str:
    known = group.inventory
    parts = [str(known.get("processor", ""))]
    parts += [f"{known[name]} {unit}" for name, unit in UNITS.items() if name in known]
    if "GPU 0" in known:
        parts.append(f"{known.get('GPUs', '?')} x {known['GPU 0']}")
    parts += [f"{name} {known[name]}" for name in NETWORKS if known.get(name, "none") != "none"]
    return ", ".join(filter(None, parts)) or "with no inventory"

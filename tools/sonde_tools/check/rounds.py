"""Singling out bad hosts by measuring pairs of them, in a few rounds.

A pair is as slow as its worse host, so one sound pair clears both. The first rounds pair each host
with its two neighbours. A host that is not cleared by then meets a cleared one, which settles it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

Pair = tuple[str, str]

LEAST_RATE_SHARE = 0.75
MOST_LATENCY_FACTOR = 2  # a route through more switches takes longer


@dataclass(frozen=True)
class Figures:
    seconds: float  # of the messages whose rate is measured
    latency: float


@dataclass(frozen=True)
class Trial:
    """Of a pair: its figures, or else a status and a detail."""

    figures: Figures | None
    status: str = ""
    detail: str = ""


@dataclass
class Findings:
    trials: list[tuple[Pair, Trial]] = field(default_factory=list)
    rounds: int = 0
    reference: Figures | None = None
    cleared: set[str] = field(default_factory=set)

    def is_sound(self, trial: Trial) -> bool:
        return bool(trial.figures) and not self.shortfalls(trial)

    def shortfalls(self, trial: Trial) -> list[str]:
        """Which of 'bandwidth' and 'latency' are out of bounds."""
        found, usual = trial.figures, self.reference
        if not found or not usual:
            return []
        is_narrow = usual.seconds / found.seconds < LEAST_RATE_SHARE
        is_late = found.latency > MOST_LATENCY_FACTOR * usual.latency
        return ["bandwidth"] * is_narrow + ["latency"] * is_late


def ring(hosts: list[str]) -> list[list[Pair]]:
    """Rounds in which each host meets both neighbours, and is in at most one pair at a time."""
    neighbours = list(zip(hosts, hosts[1:]))
    rounds, closing = [neighbours[0::2], neighbours[1::2]], (hosts[-1], hosts[0])
    if len(hosts) == 2:
        return rounds[:1]
    return [*rounds, [closing]] if len(hosts) % 2 else [rounds[0], [*rounds[1], closing]]


def typical(trials: list[Trial]) -> Figures | None:
    """What the best eighth of the pairs reach. The median would not do: a bad host spoils two."""
    found = [trial.figures for trial in trials if trial.figures]
    if not found:
        return None
    place = (len(found) - 1) // 8
    return Figures(
        sorted(one.seconds for one in found)[place], sorted(one.latency for one in found)[place]
    )


def meetings(doubtful: list[str], hosts: list[str], findings: Findings) -> list[Pair]:
    """One round. Each takes the nearest free cleared host, and a new one if there is any."""
    place = {host: number for number, host in enumerate(hosts)}
    met = {frozenset(pair) for pair, _ in findings.trials}
    free, pairs = set(findings.cleared), []
    for host in doubtful[: len(free)]:
        *_, partner = min(
            (frozenset((host, other)) in met, abs(place[other] - place[host]), other)
            for other in free
        )
        free.remove(partner)
        pairs.append((host, partner))
    return pairs


def single_out(
    hosts: list[str], measure: Callable[[list[Pair]], list[Trial]], baseline: Figures | None
) -> Findings:
    """`measure` runs the pairs of one round at once. Without a baseline, they judge each other."""
    findings = Findings()

    def run(pairs: list[Pair]) -> None:
        findings.trials += zip(pairs, measure(pairs))
        findings.rounds += 1

    def clear() -> None:
        for pair, trial in findings.trials:
            if findings.is_sound(trial):
                findings.cleared.update(pair)

    for pairs in ring(hosts):
        run(pairs)
    findings.reference = baseline or typical([trial for _, trial in findings.trials])
    clear()
    doubtful = [host for host in hosts if host not in findings.cleared]
    while pairs := meetings(doubtful, hosts, findings):
        run(pairs)
        clear()
        doubtful = doubtful[len(pairs) :]
    return findings

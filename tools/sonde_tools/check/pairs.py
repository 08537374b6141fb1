"""`sonde check --pairs`: the network between hosts, with a result for each host."""

from __future__ import annotations

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from shutil import which

from .. import programs
from ..files import Stop, check_writable, printable, text_table
from . import reports, rounds
from .baselines import LINKS, Baselines
from .devices import Device
from .launch import Failed, launcher_for, result_of
from .options import Options
from .outcomes import Outcome
from .rounds import Figures, Findings, Pair, Trial
from .suites import Measured, is_amount

FLOATS, COPIES = 1048576, 32
BYTES = 4 * FLOATS * COPIES
COMMAND = f"transfer -m ranks -n {FLOATS} -c {COPIES} --repeat 5"
LINK = Device("Link", LINKS)
MOST_LAUNCHERS = 64

Meetings = list[tuple[str, Trial]]  # a host's partners, and how each pair did


def measure_pair(pair: Pair) -> Trial:
    try:
        result = result_of(COMMAND, [], ranks=2, hosts=pair)
    except Failed as failure:
        return Trial(None, failure.status, failure.detail)
    if result.figures.get("ranks_on_node") != 1:  # they would have measured its memory
        return Trial(None, "error", "the launcher put both ranks on one node")
    latency = result.figures.get("latency_seconds", 0)
    if not (is_amount(latency) and latency > 0 and result.seconds > 0):
        return Trial(None, "error", f"'{COMMAND}' gave no times")
    return Trial(Figures(result.seconds, latency))


def measure_round(pairs: list[Pair]) -> list[Trial]:
    print(f"Measuring {len(pairs)} pair{'s' * (len(pairs) != 1)}", flush=True)
    with ThreadPoolExecutor(MOST_LAUNCHERS) as pool:
        return list(pool.map(measure_pair, pairs))


def baseline_in(baselines: Baselines) -> Figures | None:
    cases = [baselines.cases[LINKS].get(name) for name in ("bandwidth", "latency")]
    seconds = [case.seconds for case in cases if case and case.command == COMMAND]
    return Figures(*seconds) if len(seconds) == 2 else None


def in_words(figures: Figures, name: str) -> str:
    if name == "bandwidth":
        return f"{BYTES / figures.seconds / 1e9:.3g} GB/s"
    return f"{1e6 * figures.latency:.3g} us"


def outcomes_of(met: Meetings, findings: Findings, status: str) -> list[Outcome]:
    """A host is judged by its best sound pair, or else by its last, which had a cleared partner."""
    sound = [one for one in met if findings.is_sound(one[1])]
    # Data that arrives wrong may do so only now and then, so a sound pair does not make up for it.
    wrong = [one for one in met if one[1].status == "wrong" and one[0] in findings.cleared]
    best = min(sound, key=lambda one: one[1].figures.seconds if one[1].figures else 0, default=None)
    partner, trial = wrong[0] if wrong else best or met[-1]
    partners = ", ".join(dict.fromkeys(name for name, _ in met))
    scope = f"it failed with {partners}"
    if not findings.cleared:
        scope += "; no pair was sound, so none is singled out"
    if not trial.figures or not findings.reference:
        failure = Outcome(LINK, "bandwidth", more={"partner": partner})
        return [
            failure.conclude(trial.status, f"with {partner}, {trial.detail}", scope * (not best))
        ]
    odd = [name for name, one in met if name in findings.cleared and not findings.is_sound(one)]
    remark = f"only the route to {', '.join(odd)} was slow or failed" if odd and best else ""
    outcomes = []
    for name, seconds, usual in (
        ("bandwidth", trial.figures.seconds, findings.reference.seconds),
        ("latency", trial.figures.latency, findings.reference.latency),
    ):
        one = Outcome(LINK, name, status, remark, Measured(COMMAND, seconds, {}), baseline=usual)
        one.more["partner"] = partner
        if name == "bandwidth":
            one.rate, one.rate_unit = BYTES / seconds, "bytes/s"
        if name in findings.shortfalls(trial):
            found, expected = in_words(trial.figures, name), in_words(findings.reference, name)
            one.conclude("slow", f"{found}, not {expected}", scope)
        outcomes.append(one)
    return outcomes


def table(by_host: dict[str, list[Outcome]]) -> str:
    rows = [["Host", "Partner", "GB/s", "Latency (us)", "Result"]]
    for host, outcomes in by_host.items():
        rate, latency = outcomes[0].rate, outcomes[-1].measured
        rows.append(
            [
                host,
                str(outcomes[0].more["partner"]),
                f"{rate / 1e9:.2f}" if rate else "",
                f"{1e6 * latency.seconds:.2f}" if latency else "",
                reports.verdict_of(max(outcomes, key=lambda one: one.has_failed)),
            ]
        )
    return text_table(rows)


def check(options: Options) -> int:
    start, hosts = time.monotonic(), options.pairs
    baselines = Baselines(options)
    baselines.load([LINKS])
    baseline = None if options.record else baseline_in(baselines)
    (launcher, *_), _ = launcher_for(2, hosts[:2])
    for program in (launcher, str(programs.prefix() / "bin/transfer")):
        if not which(program):
            raise Stop(3, f"--pairs needs {program}, and there is none")
    if not (programs.prefix() / "lib/libsonde-mpi.so.0").exists():
        raise Stop(3, "--pairs needs a build with MPI; run '. setup-env.sh mpi' or cuda-mpi")
    if baselines.are_required and not baseline and not options.record:
        raise Stop(3, f"'{options.baselines}' has no baseline of these pairs; use --record")
    for directory in (options.out, *[options.baselines] * options.record):
        check_writable(directory)
    stems = {host: options.out / f"link-check-{host}" for host in hosts}
    for stem in stems.values():
        reports.keep_earlier(stem)
    about = reports.about_this_run()

    findings = rounds.single_out(hosts, measure_round, baseline)
    met: dict[str, Meetings] = defaultdict(list)
    for (first, second), trial in findings.trials:
        met[first].append((second, trial))
        met[second].append((first, trial))
    # A single pair has no other to be compared with.
    status = "recorded" if options.record else "passed" if baseline or hosts[2:] else "no baseline"
    by_host = {host: outcomes_of(met[host], findings, status) for host in hosts}
    every = [one for outcomes in by_host.values() for one in outcomes]
    baselines.settle(every)
    seconds = time.monotonic() - start
    for host, outcomes in by_host.items():
        reports.write_junit(stems[host], outcomes, host, seconds, 2)
        reports.write_results(stems[host], outcomes, 2, host=host, **about, check="links")
    print(f"\n{table(by_host)}\n")
    failed = [host for host in hosts if any(one.has_failed for one in by_host[host])]
    if options.record and not failed:
        baselines.record(every, host=hosts[0], **about)
    verdict = "Passed" if baseline or options.record else "Passed, with no baseline"
    if failed:
        verdict = f"FAILED: {', '.join(failed)}" + "; nothing is recorded" * options.record
    rounds_taken = f"{findings.rounds} round{'s' * (findings.rounds != 1)}"
    files = options.out / "link-check-HOST"
    print(printable(f"{verdict} ({rounds_taken}, {seconds:.0f} s). See {files}.xml and .json."))
    return 1 if failed else 0

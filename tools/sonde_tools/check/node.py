"""The check of one node, from its devices to its files."""

from __future__ import annotations

import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from .. import programs
from ..files import Stop, check_writable, one_line, printable
from . import devices, health, inventory, memory, promises, reports, soak, suites, trials
from .baselines import Baselines
from .devices import Device
from .launch import Result
from .monitor import Monitor
from .options import Options
from .outcomes import Outcome
from .suites import Case

BUILT_IN = ("inventory", "health", memory.NAME, *(promise.name for promise in promises.PROMISES))
NODE = Device("Node", "node")


def cases_of(options: Options) -> list[Case]:
    suite = suites.read_suite(options.suite)
    names = [case.name for case in suite]
    if options.is_strict and (taken := sorted(set(names) & set(BUILT_IN))):
        raise Stop(
            2, f"{options.suite}: a case may not be named '{taken[0]}', as a row of Sonde is"
        )
    for name in options.skip:
        if name not in (*BUILT_IN, *names):
            raise Stop(
                2, f"--skip: there is no case '{name}', only {', '.join([*BUILT_IN, *names])}"
            )
    return [case for case in suite if case.name not in options.skip]


def missing_gpus(options: Options, found: int, why: str) -> list[Outcome]:
    is_expected = options.only == "gpu" or devices.has_gpu_driver()
    if options.only == "cpu" or found >= (is_expected if options.gpus is None else options.gpus):
        return []
    return [Outcome(Device(f"GPU {found}", "none"), "present", "error", why)]


def plan(suite: list[Case], chosen: list[Device]) -> dict[Device, list[Case]]:
    """The ranks of a case spread over all GPUs, so such a case runs once."""
    work = {
        device: [c for c in suite if c.on == device.kind and not (c.ranks and c.on == "gpu")]
        for device in chosen
    }
    if gpus := [device for device in chosen if device.kind == "gpu"]:
        work[Device("GPUs", gpus[0].hardware)] = [c for c in suite if c.ranks and c.on == "gpu"]
    return {device: cases for device, cases in work.items() if cases}


def judge_inventory(options: Options, found: inventory.Inventory) -> Outcome:
    outcome = Outcome(NODE, "inventory")
    if options.record:
        return outcome.conclude("recorded")
    if not (record := inventory.nearest(options.baselines, found, options.only)):
        return outcome.conclude("no baseline")
    path, expected = record
    if differences := inventory.differences(found, expected):
        return outcome.conclude("differs", f"{'; '.join(differences)} (see {path.name})")
    unread = [name for name in expected if name not in found]
    return outcome.conclude("passed", f"unavailable: {', '.join(unread)}" if unread else "")


def judge_health(gpu: Device, monitor: Monitor) -> Outcome:
    facts, samples = monitor.facts[gpu.gpu or 0], monitor.samples[gpu.gpu or 0]
    outcome = Outcome(gpu, "health")
    problem = monitor.problem and f"NVML: {monitor.problem}"
    if faults := health.faults(facts, samples):
        return outcome.conclude("unhealthy", *faults)
    if not health.is_known(facts, samples):
        cause = next(iter(facts.get("unavailable", {}).values()), "it does not know this GPU")
        return outcome.conclude("unavailable", problem or f"NVML: {cause}")
    return outcome.conclude("passed", *health.remarks(facts, samples), problem)


def run_all(
    work: dict[Device, list[Case]],
    gpus: list[Device],
    baselines: Baselines,
    options: Options,
    monitor: Monitor,
) -> list[Outcome]:
    """Devices verify side by side, but are measured one at a time, since they share the host."""

    def verify_all(device: Device) -> list[tuple[Case, Outcome]]:
        return [(case, trials.verify(device, case)) for case in work[device]]

    side_by_side = [device for device in work if device.label != "GPUs"]
    with ThreadPoolExecutor(max(len(side_by_side), 1)) as pool:
        verified = dict(zip(side_by_side, pool.map(verify_all, side_by_side)))
    outcomes = []
    measured: dict[Device, list[tuple[Case, Result]]] = {device: [] for device in side_by_side}
    for device in work:
        for case, one in verified.get(device) or verify_all(device):
            outcomes.append(one)
            if one.has_failed:
                continue
            baseline = baselines.cases[device.hardware].get(case.name)
            if (result := trials.measure(one, case, baseline, options, monitor)) and not case.ranks:
                measured[device].append((case, result))
    if not options.is_strict:
        return outcomes
    wanted = [promise for promise in promises.PROMISES if promise.name not in options.skip]
    outcomes += [promises.judge(promise, gpu, monitor) for gpu in gpus for promise in wanted]
    outcomes += [memory.judge(gpu) for gpu in gpus if memory.NAME not in options.skip]
    if options.soak:
        print(f"Soaking for {options.soak:g} min", flush=True)
        outcomes += soak.soak(measured, options.soak, baselines, options.record, monitor)
    monitor.refresh()
    return outcomes + [judge_health(gpu, monitor) for gpu in gpus if "health" not in options.skip]


def conclusion(outcomes: list[Outcome], options: Options) -> list[str]:
    lines = [
        f"There is no baseline for {hardware}, so its speed is not judged. "
        "Use --record on a good node."
        for hardware in dict.fromkeys(
            one.device.hardware
            for one in outcomes
            if one.status == "no baseline" and one.device != NODE
        )
    ]
    if failed := [f"{one.name} on {one.device.label}" for one in outcomes if one.has_failed]:
        return [*lines, f"FAILED: {', '.join(failed)}" + "; nothing is recorded" * options.record]
    is_unjudged = options.is_strict and any(one.status == "no baseline" for one in outcomes)
    return [*lines, f"Passed, with no baseline in {options.baselines}" if is_unjudged else "Passed"]


def check(options: Options) -> int:
    start = time.monotonic()
    suite, baselines = cases_of(options), Baselines(options)
    if options.is_strict and not (programs.prefix() / "bin/heat").exists():
        raise Stop(3, f"the check runs the miniapps, and {programs.prefix()}/bin has none")
    # Slurm drains a node by its own name for it.
    host = (options.is_strict and os.environ.get("SLURMD_NODENAME")) or socket.gethostname()
    about = {"host": host, **reports.about_this_run()}
    # A record has the whole inventory, whatever is measured.
    needs_gpus = options.only != "cpu" or (options.record and options.is_strict)
    all_gpus, why_no_more = devices.gpus() if needs_gpus else ([], "")
    gpus = all_gpus if options.only != "cpu" else []
    processor = devices.processor_name()
    work = plan(suite, gpus + ([] if options.only == "gpu" else [devices.processor(processor)]))
    outcomes = missing_gpus(options, len(gpus), why_no_more)
    if not work and not outcomes and not (options.is_strict and gpus):
        raise Stop(2, f"{options.suite} has no case for a device of this node")
    baselines.load({device.hardware for device in work})
    for directory in (options.out, *[options.baselines] * options.record):
        check_writable(directory)
    stem = options.out / f"node-check-{host}"

    with closing(Monitor(reads_gpus=options.is_strict and bool(all_gpus))) as monitor:
        found = inventory.of_host(processor, os.sched_getaffinity(0))
        found |= inventory.of_gpus(all_gpus, monitor.facts) if needs_gpus else {}
        takes_inventory = options.is_strict and "inventory" not in options.skip
        if takes_inventory:
            outcomes.insert(0, judge_inventory(options, found))
        if options.is_strict:
            reports.keep_earlier(stem)
        for device in work:
            if device.label != "GPUs":
                print(one_line(f"{device.label}: {device.hardware}"), flush=True)
        outcomes += run_all(work, gpus, baselines, options, monitor)

    baselines.settle(outcomes)
    more: dict[str, object] = {"inventory": inventory.part_of(found, options.only)}
    if options.is_strict:
        facts = [{"device": gpu.label, **monitor.facts[n]} for n, gpu in enumerate(gpus)]
        more |= {"check": "node", "driver": monitor.driver, "gpus": facts}
        for one in outcomes:
            if one.device.gpu is not None:
                one.more["uuid"] = monitor.facts[one.device.gpu].get("uuid")
    seconds, version = time.monotonic() - start, 2 if options.is_strict else 1
    reports.write_junit(stem, outcomes, host, seconds, version)
    reports.write_results(stem, outcomes, version, **about, **more)
    print(f"\n{reports.table(outcomes)}\n")
    has_failed = any(one.has_failed for one in outcomes)
    if options.record and not has_failed:
        baselines.record(outcomes, **about)
        if takes_inventory:
            print(printable(f"Recorded {inventory.record(options.baselines, found, **about)}"))
    text = "\n".join(conclusion(outcomes, options))
    print(printable(f"{text} ({seconds:.0f} s). See {stem}.xml and .json."))
    return 1 if has_failed else 0

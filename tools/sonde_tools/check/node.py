"""Verifies every miniapp on every GPU and the CPU, and compares a suite's times with a baseline.

Exit status: 0 passed; 1 a wrong answer, a slowdown, or a device that failed; 2 bad input;
3 a program or a file is missing. docs/node-check.md says more.
"""

from __future__ import annotations

import argparse
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import files, machine, reports, trials
from .machine import ROOT, Device, Stop
from .trials import Outcome


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="node-check.sh", description=__doc__)
    add = parser.add_argument
    add("--record", action="store_true", help="save this node's times as its hardware's baseline")
    add("--suite", type=Path, default=ROOT / "configs/node-check.json", metavar="FILE")
    add("--baselines", type=Path, default=ROOT / "configs/baselines", metavar="DIR")
    add("--out", type=Path, default=Path(), metavar="DIR", help="for node-check-HOST.xml and .json")
    add("--only", choices=("cpu", "gpu"))
    add(
        "--gpus",
        type=int,
        metavar="N",
        help="fail with fewer; default: 1 if there is an NVIDIA driver",
    )
    add("--require-baseline", action="store_true", help="fail if a case has none")
    return parser.parse_args()


def devices_for(options: argparse.Namespace) -> tuple[list[Device], list[Outcome]]:
    """Those to check, and an outcome for GPUs that are missing."""
    if options.only == "cpu":
        return [machine.processor()], []
    gpus, why = machine.gpus()
    expected = (
        options.gpus
        if options.gpus is not None
        else options.only == "gpu" or machine.has_gpu_driver()
    )
    missing = []
    if len(gpus) < expected:
        case = files.Case("present", "gpu", "", "", "", 0)
        missing.append(Outcome(Device(f"GPU {len(gpus)}", "none", ()), case, "error", why))
    return gpus + ([] if options.only else [machine.processor()]), missing


def record(outcomes: list[Outcome], paths: dict[str, Path], **about: str) -> None:
    """Of like GPUs the middle one is kept. Cases of other suites stay in the file."""
    for hardware, path in paths.items():
        cases = files.read_baseline(path)
        for name in dict.fromkeys(
            one.case.name for one in outcomes if one.device.hardware == hardware
        ):
            alike = [
                one.measured
                for one in outcomes
                if one.measured and (one.device.hardware, one.case.name) == (hardware, name)
            ]
            cases[name] = sorted(alike, key=lambda measured: measured.seconds)[
                (len(alike) - 1) // 2
            ]
        if cases:
            files.write_baseline(path, cases, hardware=hardware, **about)
            print(f"Recorded {path}")


def check(options: argparse.Namespace) -> int:
    start = time.monotonic()
    about = {
        "host": socket.gethostname(),
        "date": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
    }
    suite = files.read_suite(options.suite)
    devices, outcomes = devices_for(options)
    devices = [device for device in devices if any(case.on == device.kind for case in suite)]
    if not devices and not outcomes:
        raise Stop(2, f"{options.suite} has no case for a device of this node")
    paths = {
        device.hardware: files.baseline_path(options.baselines, device.hardware)
        for device in devices
    }
    baselines = {hardware: files.read_baseline(path) for hardware, path in paths.items()}
    stem = options.out / f"node-check-{about['host']}"
    for directory in (options.out, *[options.baselines] * options.record):
        files.check_writable(directory)
    for device in devices:
        print(f"{device.label}: {device.hardware}", flush=True)

    # Devices verify side by side, but are measured one at a time, since they share the host.
    def verify_all(device: Device) -> list[Outcome]:
        return [trials.verify(device, case) for case in suite if case.on == device.kind]

    with ThreadPoolExecutor(max(len(devices), 1)) as pool:
        outcomes += [one for of_device in pool.map(verify_all, devices) for one in of_device]
    for one in outcomes:
        if one.status == "verified":
            trials.measure(one, baselines[one.device.hardware].get(one.case.name), options.record)
        if one.status == "no baseline" and options.require_baseline:
            one.status, one.detail = "error", one.detail or "there is no baseline"

    failed = [one for one in outcomes if one.status in trials.FAILURES]
    if options.record and failed:
        for one in outcomes:
            one.status = one.status.replace("recorded", "verified")
    seconds = time.monotonic() - start
    print(f"\n{reports.printable(reports.table(outcomes))}\n")
    reports.write_junit(Path(f"{stem}.xml"), outcomes, about["host"], seconds)
    reports.write_results(Path(f"{stem}.json"), outcomes, **about, passed=not failed)
    if options.record and not failed:
        record(outcomes, paths, **about)
    for hardware in dict.fromkeys(
        one.device.hardware for one in outcomes if one.status == "no baseline"
    ):
        print(
            f"There is no baseline for {hardware}, so its speed is not judged. "
            "Use --record on a good node."
        )
    names = ", ".join(f"{one.case.name} on {one.device.label}" for one in failed)
    verdict = (
        f"FAILED: {names}" + ("; nothing is recorded" if options.record else "")
        if failed
        else "Passed"
    )
    print(reports.printable(f"{verdict} ({seconds:.0f} s). See {stem}.xml and .json."))
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(check(parse()))
    except Stop as stop:
        print(reports.printable(f"node-check: {stop}"), file=sys.stderr)
        sys.exit(stop.status)

"""The lookup miniapps against their originals."""

from __future__ import annotations

import json
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from .bench import Bench, row, run


@dataclass
class Lookups:
    """Medians over fresh processes."""

    rate: float
    process_seconds: float


@dataclass
class LookupBench(Bench):
    def lookups(self, program: Path, arguments: str) -> Lookups:
        """Both programs print the same lines, and end with status 0 only for a valid checksum."""
        outputs = [run([program, "-m", "event", *arguments.split()]) for _ in range(self.rounds)]
        rates = [re.findall(r"Lookups/s: +([\d,]+)", output.text)[0] for output in outputs]
        return Lookups(
            median(int(rate.replace(",", "")) for rate in rates),
            median(output.seconds for output in outputs),
        )

    def fresh(self, arguments: str) -> Lookups:
        return self.lookups(self.build / "bin/XSBench", arguments)

    def repeated(self, arguments: str) -> Any:
        return self.result(f"XSBench -m event {arguments} --repeat 15")

    def kernel_rate(self, peer: Path, arguments: str) -> float:
        """The peer's rate if only its kernels took time, from Sonde preloaded into it."""
        with tempfile.TemporaryDirectory() as scratch:
            output = run(
                [peer, "-m", "event", *arguments.split()],
                LD_PRELOAD=str(self.build / "lib/libsonde.so"),
                SONDE_CONFIG=f"sonde-profile,cuda.gputime,output={scratch}/p.json",
            )
            rows = json.loads(Path(scratch, "p.json").read_text())["rows"]
        work = [work for row in rows for work in row.get("gpu", []) if work["kind"] == "kernel"]
        lookups = int(re.findall(r"\nLookups: +([\d,]+)", output.text)[0].replace(",", ""))
        return lookups / float(sum(kernel["ns"] for kernel in work) / 1e9)


def compare(what: str, ours: float, theirs: float) -> None:
    row(what, f"{ours / 1e6:,.2f} M/s", f"{theirs / 1e6:,.2f} M/s", ours / theirs)


def gpu_lookups(common: Bench, peer: Path) -> None:
    bench = LookupBench(common.build, common.rounds)
    for size in ("large", "small"):
        ours = f"--backend cuda -s {size}"
        theirs = {k: bench.lookups(peer, f"-s {size} -k {k}") for k in (0, 6)}
        tuned, fresh = bench.repeated(f"{ours} -k 7"), bench.fresh(f"{ours} -k 7")
        row(f"**{size}, on {tuned['device']}**", "")
        compare("`-k 7` against `-k 6`", tuned["rate"], theirs[6].rate)
        compare("… a single run in a fresh process", fresh.rate, theirs[6].rate)
        compare(
            "… against its kernels alone", tuned["rate"], bench.kernel_rate(peer, f"-s {size} -k 6")
        )
        mine, other = fresh.process_seconds, theirs[6].process_seconds
        row("… whole process", f"{mine:.2f} s", f"{other:.2f} s", other / mine)
        for k, same in theirs.items():
            compare(
                f"`-k {k}` against `-k {k}`", bench.repeated(f"{ours} -k {k}")["rate"], same.rate
            )
            compare(
                "… a single run in a fresh process", bench.fresh(f"{ours} -k {k}").rate, same.rate
            )


def cpu_lookups(common: Bench, peer: Path) -> None:
    bench = LookupBench(common.build, common.rounds)
    ours = "--backend openmp -s large -k 7"
    tuned = bench.repeated(ours)
    threads, simd = tuned["parameters"]["threads"], tuned["parameters"]["simd"]
    theirs = bench.lookups(peer, f"-s large -k 1 -t {threads}")
    row(f"**large, on {threads} threads of {tuned['device']} ({simd})**", "")
    compare("`-k 7` against `-k 1`", tuned["rate"], theirs.rate)
    compare("… a single run in a fresh process", bench.fresh(ours).rate, theirs.rate)


def multipole(common: Bench, peer: Path, backend: str, repeat: int) -> None:
    bench = LookupBench(common.build, common.rounds)
    for size in ("large", "small"):
        ours = f"rsbench --backend {backend} -m event -s {size}"
        tuned = bench.result(f"{ours} -k 7 --repeat {repeat}")
        threads = tuned["parameters"]["threads"]
        more = f"-t {threads}" if backend == "openmp" else ""
        place = f"{threads} threads of " if backend == "openmp" else ""
        theirs = bench.lookups(peer, f"-s {size} -k 1 {more}")
        fresh = bench.lookups(bench.build / "bin/rsbench", f"--backend {backend} -s {size} -k 7")
        row(f"**rsbench {size}, on {place}{tuned['device']}**", "")
        compare("`-k 7` against `-k 1`", tuned["rate"], theirs.rate)
        compare("… a single run in a fresh process", fresh.rate, theirs.rate)
        if backend == "cuda":
            compare(
                "`-k 1` against `-k 1`",
                bench.result(f"{ours} -k 1 --repeat 3")["rate"],
                theirs.rate,
            )
            plain = bench.result(f"{ours} -k 0 --repeat 3")
            compare("`-k 0` against `-k 0`", plain["rate"], bench.lookups(peer, f"-s {size}").rate)


def gpu_multipole(bench: Bench, peer: Path) -> None:
    multipole(bench, peer, "cuda", 15)


def cpu_multipole(bench: Bench, peer: Path) -> None:
    multipole(bench, peer, "openmp", 1)


def histories(bench: Bench) -> None:
    """The originals have no history mode on a GPU."""
    row("**history mode: `-k 7` against `-k 0`**", "")
    for app in ("XSBench", "rsbench"):
        for size in ("large", "small"):
            command = f"{app} --backend cuda -m history -s {size} --repeat 3"
            tuned, plain = (bench.result(f"{command} -k {k}") for k in (7, 0))
            compare(f"{app} {size}, on {tuned['device']}", tuned["rate"], plain["rate"])


def kokkos_lookups(bench: Bench) -> None:
    row("**Kokkos against CUDA**", "")
    for command in (
        *(f"XSBench -m event -s {size} -k {k}" for size in ("large", "small") for k in (0, 4, 6)),
        "XSBench -m event -k 7",
        "XSBench -m event -G hash",
        "XSBench -m event -G nuclide",
        "XSBench -m history",
        "rsbench -m event -k 0",
        "rsbench -m event -k 1",
        "rsbench -m event -k 7",
    ):
        kokkos, cuda = (
            bench.result(f"{command} --repeat 5 --backend {b}") for b in ("kokkos", "cuda")
        )
        if kokkos["device"] != cuda["device"]:
            sys.exit(f"the Kokkos of {bench.build} is not on the GPU")
        compare(f"`{command}`", kokkos["rate"], cuda["rate"])

#!/usr/bin/env python3
"""Measures Sonde beside its peers, in one run on one machine, and prints a Markdown table.

Build first with `scripts/build.sh CONFIG -DSONDE_TESTS=ON`. Each part runs if its peer is given;
docs/performance.md describes the method.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

ROOT = Path(__file__).resolve().parents[1]


@dataclass
class Output:
    text: str
    seconds: float


def run(command: Sequence[str | Path], **variables: str) -> Output:
    environment = {k: v for k, v in os.environ.items() if k not in ("SONDE_CONFIG", "CALI_CONFIG")}
    start = time.perf_counter()
    done = subprocess.run(command, env=environment | variables, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(f"{command} ended with status {done.returncode}:\n{done.stdout}{done.stderr}")
    return Output(done.stdout, seconds)


def row(what: str, ours: str, peer: str = "", ratio: float | None = None) -> None:
    print(f"| {what} | {ours} | {peer} | {f'{ratio:.2f}×' if ratio else ''} |", flush=True)


@dataclass
class Lookups:
    """Medians over fresh processes."""

    rate: float
    process_seconds: float


@dataclass
class Bench:
    build: Path
    rounds: int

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
        command = ["-m", "event", *arguments.split(), "--repeat", "15", "--json", "-"]
        return json.loads(run([self.build / "bin/XSBench", *command]).text)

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
    row(what, f"{ours / 1e6:,.1f} M/s", f"{theirs / 1e6:,.1f} M/s", ours / theirs)


def gpu_lookups(bench: Bench, peer: Path) -> None:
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


def cpu_lookups(bench: Bench, peer: Path) -> None:
    ours = "--backend openmp -s large -k 7"
    tuned = bench.repeated(ours)
    threads, simd = tuned["parameters"]["threads"], tuned["parameters"]["simd"]
    theirs = bench.lookups(peer, f"-s large -k 1 -t {threads}")
    row(f"**large, on {threads} threads of {tuned['device']} ({simd})**", "")
    compare("`-k 7` against `-k 1`", tuned["rate"], theirs.rate)
    compare("… a single run in a fresh process", bench.fresh(ours).rate, theirs.rate)


def region_pairs(bench: Bench, caliper: Path) -> None:
    library = next(caliper.glob("lib*/libcaliper.so")).parent
    with tempfile.TemporaryDirectory() as scratch:
        peer = Path(scratch, "region_pair")
        compiler = [os.environ.get("CXX", "c++"), "-O3", "-DWITH_CALIPER", f"-I{caliper}/include"]
        linker = [f"-L{library}", f"-Wl,-rpath,{library}", "-lcaliper"]
        run([*compiler, ROOT / "benchmarks/region_pair.cpp", *linker, "-o", peer])
        row("**a region's begin and end**", "")
        for what, config in (
            ("under `runtime-report`", "runtime-report"),
            ("with profiling off", ""),
        ):
            ours, theirs = (
                median(float(run([program], CALI_CONFIG=config).text) for _ in range(bench.rounds))
                for program in (bench.build / "bin/region_pair", peer)
            )
            row(what, f"{ours:.1f} ns", f"{theirs:.1f} ns", theirs / ours)


def launches(bench: Bench) -> None:
    def measure(mode: str, count: int) -> Any:
        return json.loads(run([bench.build / "bin/launch_cost", mode, str(count)]).text)

    modes = ("bare", "cupti", "sonde")
    trials = [
        [measure(mode, 200_000)["launch_us"] for mode in modes] for _ in range(bench.rounds + 2)
    ]
    bare, cupti, sonde = (median(times) for times in zip(*trials))
    few, many = measure("sonde", 1000), measure("sonde", 3_000_000)
    row("**launches under `cuda-activity-report`**", "")
    row(
        f"cost against bare CUPTI (unprofiled: {bare:.2f} µs)",
        f"{sonde:.2f} µs",
        f"{cupti:.2f} µs",
        sonde / cupti,
    )
    row("flush after 3 million", f"{many['flush_s']:.3f} s")
    row("peak memory above that of 1,000", f"{many['peak_mb'] - few['peak_mb']:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build/cuda", help="a build folder")
    parser.add_argument("--xsbench-cuda", type=Path, metavar="PROGRAM", help="XSBench 20 for CUDA")
    parser.add_argument("--xsbench-openmp", type=Path, metavar="PROGRAM", help="... for OpenMP")
    parser.add_argument("--caliper", type=Path, metavar="PREFIX", help="an installed Caliper")
    parser.add_argument("--launches", action="store_true", help="the profiler's cost on a GPU")
    parser.add_argument("--rounds", type=int, default=3, help="processes for each figure")
    options = parser.parse_args()
    parts: list[tuple[Callable[[Bench, Path], None], Path | None]] = [
        (gpu_lookups, options.xsbench_cuda),
        (cpu_lookups, options.xsbench_openmp),
        (region_pairs, options.caliper),
    ]
    peers = [peer for _, peer in parts if peer]
    if not peers and not options.launches:
        parser.error("give at least one peer, or --launches")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    for path in (options.build / "bin/region_pair", *peers):
        if not path.exists():
            parser.error(f"{path} does not exist")

    bench = Bench(options.build.resolve(), options.rounds)
    print("| | Sonde | Peer | Ratio |\n|---|--:|--:|--:|")
    for part, peer in parts:
        if peer:
            part(bench, peer.resolve())
    if options.launches:
        launches(bench)


if __name__ == "__main__":
    main()

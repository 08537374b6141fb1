#!/usr/bin/env python3
"""Measures Sonde beside its peers, in one run on one machine, and prints a Markdown table.

Build first with `scripts/build.sh CONFIG -DSONDE_TESTS=ON`. Each part runs if it is named;
docs/performance.md describes the method.
"""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable
from pathlib import Path

from measures import kernels, lookups, profiler, reports, scale, stencils, transfers, waits
from measures.bench import ROOT, Bench

WITH_PEER: dict[str, tuple[Callable[[Bench, Path], None], str, str]] = {
    "--xsbench-cuda": (lookups.gpu_lookups, "PROGRAM", "XSBench 20 for CUDA"),
    "--xsbench-openmp": (lookups.cpu_lookups, "PROGRAM", "XSBench 20 for OpenMP"),
    "--rsbench-cuda": (lookups.gpu_multipole, "PROGRAM", "RSBench 13 for CUDA"),
    "--rsbench-openmp": (lookups.cpu_multipole, "PROGRAM", "RSBench 13 for OpenMP"),
    "--devito": (stencils.devito, "SCRIPT", "Devito's acoustic_example.py"),
    "--caliper": (profiler.region_pairs, "PREFIX", "an installed Caliper"),
}
ALONE: dict[str, tuple[Callable[[Bench], None], str]] = {
    "--stencils": (stencils.gpu_stencils, "acoustic and heat on a GPU"),
    "--orders": (stencils.orders, "acoustic's orders and two-step, and CUDA graphs, on a GPU"),
    "--acoustic": (stencils.acoustic_on_cpu, "acoustic's two-step variant on the CPU"),
    "--heat": (stencils.heat_on_cpu, "heat's two-step variant on the CPU"),
    "--ranks": (stencils.ranks, "MPI against OpenMP; the launcher is $MPIEXEC or 'mpiexec -n'"),
    "--history": (lookups.histories, "tuned history mode against plain, on a GPU"),
    "--kokkos": (lookups.kokkos_lookups, "XSBench and rsbench on Kokkos against CUDA"),
    "--transfers": (transfers.ring, "transfer's ring against plain copies"),
    "--launches": (profiler.launches, "the profiler's cost on a GPU"),
    "--many-launches": (scale.launches, "its time and memory for 30 million launches"),
    "--mpi-calls": (profiler.mpi_calls, "its cost for an MPI call"),
    "--call-sites": (profiler.call_sites, "its cost for a call site"),
    "--locks": (profiler.locks, "its cost for a free lock of OpenMP"),
    "--events": (profiler.events, "a trace of 50 million events"),
    "--sampling": (profiler.sampling, "the cost of sampling"),
    "--diffs": (reports.diffs, "false alarms and catches of `sonde diff`"),
    "--page": (reports.page, "a large web page, in Chromium through Playwright"),
    "--scale": (scale.growth, "a million paths, a depth of 10,000, and 256 threads"),
    "--merges": (profiler.merges, "merging up to 10,000 synthetic ranks"),
}


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"'{text}' is no regular expression: {error}") from None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build/cuda", help="a build folder")
    parser.add_argument("--rounds", type=int, default=3, help="processes for each figure")
    for option, (_, metavar, text) in WITH_PEER.items():
        parser.add_argument(option, dest=option, type=Path, metavar=metavar, help=text)
    for option, (_, text) in ALONE.items():
        parser.add_argument(option, dest=option, action="store_true", help=text)
    parser.add_argument(
        "--waits",
        nargs="?",
        const="",
        type=pattern,
        metavar="REGEX",
        help="advice on planted waits against their cures: all cases, or those that match",
    )
    parser.add_argument(
        "--kernels",
        nargs="?",
        const="",
        type=pattern,
        metavar="REGEX",
        help="advice on kernels with planted faults against their cures, likewise",
    )
    parser.add_argument("--record", type=Path, metavar="DIR", help="keep the profiles of --kernels")
    options = parser.parse_args()
    given = {option: value for option, value in vars(options).items() if value}
    peers = {option: given[option] for option in WITH_PEER if option in given}
    alone = [option for option in ALONE if option in given]
    if not peers and not alone and not options.waits and not options.kernels:
        parser.error("name at least one part")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    program = "bin/region_pair" if peers or alone else "bin/sonde"
    for path in (options.build / program, *peers.values()):
        if not path.exists():
            parser.error(f"{path} does not exist")

    bench = Bench(options.build.resolve(), options.rounds)
    if options.waits:
        waits.predictions(bench, options.waits)
        print()
    if options.kernels:
        kernels.predictions(bench, options.kernels, options.record)
        print()
    if peers or alone:
        print("| | Sonde | Peer | Ratio |\n|---|--:|--:|--:|")
    for option, peer in peers.items():
        WITH_PEER[option][0](bench, peer.resolve())
    for option in alone:
        ALONE[option][0](bench)


if __name__ == "__main__":
    main()

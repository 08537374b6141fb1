"""What the profiler costs."""

from __future__ import annotations

import json
import os
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from .bench import ROOT, Bench, row, run, run_for_peak


def region_pairs(bench: Bench, caliper: Path) -> None:
    library = next(caliper.glob("lib*/libcaliper.so")).parent
    with tempfile.TemporaryDirectory() as scratch:
        peer = Path(scratch, "region_pair")
        compiler = [os.environ.get("CXX", "c++"), "-O3", "-DWITH_CALIPER"]
        compiler += [f"-I{caliper}/include", f"-I{ROOT}"]
        linker = [f"-L{library}", f"-Wl,-rpath,{library}", "-lcaliper"]
        run([*compiler, ROOT / "benchmarks/region_pair.cpp", *linker, "-o", peer])
        row("**a region's begin and end**", "")
        for what, config in (
            ("under `runtime-report`", "runtime-report"),
            ("with profiling off", ""),
        ):
            programs = (bench.build / "bin/region_pair", bench.build / "bin/region_pair_cali", peer)
            ours, as_caliper, theirs = (
                median(float(run([program], CALI_CONFIG=config).text) for _ in range(bench.rounds))
                for program in programs
            )
            for how, ns in ((what, ours), (f"{what}, through the `CALI_` macros", as_caliper)):
                row(how, f"{ns:.1f} ns", f"{theirs:.1f} ns", theirs / ns)


def launch_cost(bench: Bench, mode: str, count: int) -> Any:
    return json.loads(run([bench.build / "bin/launch_cost", mode, str(count)]).text)


def launches(bench: Bench) -> None:
    modes = ("bare", "cupti", "sonde")
    trials = [
        [launch_cost(bench, mode, 200_000)["launch_us"] for mode in modes]
        for _ in range(bench.rounds + 2)
    ]
    bare, cupti, sonde = (median(times) for times in zip(*trials))
    row("**launches under `cuda-activity-report`**", "")
    row(
        f"cost against bare CUPTI (unprofiled: {bare:.2f} µs)",
        f"{sonde:.2f} µs",
        f"{cupti:.2f} µs",
        sonde / cupti,
    )


def mpi_calls(bench: Bench) -> None:
    kinds = ("`Irecv`, `Isend`, `Waitall`", "`Send`, `Recv`", "`Allreduce`")
    row("**added to an MPI call by `mpi-report`**", "")
    for level, argument in (("", []), (", `MPI_THREAD_MULTIPLE`", ["multiple"])):
        command = [str(bench.build / "bin/sonde"), "run", "-P", "mpi-report,output=stderr"]
        command += [str(bench.build / "bin/mpi_call"), *argument]
        trials = [map(float, run(command).text.split()) for _ in range(bench.rounds)]
        for kind, added in zip(kinds, zip(*trials)):
            row(kind + level, f"{median(added):.0f} ns")


def call_sites(bench: Bench) -> None:
    def nanoseconds(options: str) -> list[float]:
        command = [
            str(bench.build / "bin/sonde"),
            "run",
            "-P",
            f"mpi-report,output=stderr{options}",
        ]
        return [
            float(word) for word in run([*command, bench.build / "bin/call_site_cost"]).text.split()
        ]

    trials = [
        [
            with_sites - without
            for with_sites, without in zip(nanoseconds(",callsite"), nanoseconds(""))
        ]
        for _ in range(bench.rounds)
    ]
    row("**added to a call by `callsite`, 15 frames deep**", "")
    for what, added in zip(("one site", "eight sites in turn"), zip(*trials)):
        row(what, f"{median(added):.0f} ns")


def events(bench: Bench) -> None:
    """The trace goes to the temporary directory, and takes 2.8 GB there."""
    command = [str(bench.build / "bin/region_pair"), "1785715"]
    with tempfile.TemporaryDirectory() as scratch:
        done, megabytes = run_for_peak(command, SONDE_CONFIG=f"event-trace,outdir={scratch}")
        size = Path(scratch, "trace.json").stat().st_size
    row("**50 million events under `event-trace`**", "")
    row("an event", f"{float(done.text) / 2:.1f} ns")
    row("peak memory of the process, writing included", f"{megabytes:.1f} MB")
    row(f"the whole process, with {size / 1e9:.1f} GB of JSON", f"{done.seconds:.1f} s")


def sampling(bench: Bench) -> None:
    row("**slowdown by `sample-report` at 200 Hz**", "")
    for what, option in (("functions", ""), ("with `callpath`, 30 deep", ",callpath")):
        command = [str(bench.build / "bin/sampling_cost"), f"sample-report{option}"]
        row(what, f"{median(float(run(command).text) for _ in range(bench.rounds)):.2f}%")
    ours, theirs = run([bench.build / "bin/unwind_cost"]).text.split()
    row("unwinding 15 frames", f"{ours} ns; {theirs} ns with `backtrace`")


def merges(bench: Bench) -> None:
    row("**merging `runtime-report,mpi.matrix`, 200 paths**", "")
    for ranks in (10, 100, 1000, 10_000):
        found = json.loads(run([bench.build / "bin/merge_ranks", str(ranks)]).text)
        row(
            f"{ranks} ranks",
            f"longest chain {found['chain_ms']:.1f} ms; all ranks {found['total_s']:.2f} s; "
            f"a rank holds {found['held_kb']} kB and receives {found['messages']} messages",
        )


def locks(bench: Bench) -> None:
    def best(*tool: str | Path) -> list[float]:
        command = [*tool, bench.build / "bin/openmp_joins", "cost"]
        rounds = [map(float, run(command).text.split()[:3]) for _ in range(bench.rounds)]
        return [min(times) for times in zip(*rounds)]

    traced = best(
        bench.build / "bin/sonde", "run", "-P", "event-trace(output=/dev/null),trace.openmp"
    )
    row("**a free lock of OpenMP, taken and freed: traced, and without Sonde**", "")
    kinds = ("`critical`", "`critical(name)`", "`omp_set_lock`")
    for kind, ours, bare in zip(kinds, traced, best()):
        row(kind, f"{ours:.1f} ns", f"{bare:.1f} ns")

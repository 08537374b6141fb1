"""What the profiler costs."""

from __future__ import annotations

import json
import os
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from .bench import ROOT, Bench, row, run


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

"""How the profiler's time and memory grow, from the usual sizes to ten times those."""

from __future__ import annotations

import tempfile
from pathlib import Path

from .bench import Bench, row, run_for_peak
from .profiler import launch_cost

SHAPES = {"paths": 1_000_000, "depth": 10_000, "threads": 256}
RECIPES = (
    "runtime-report",
    "advice",
    "sonde-profile",
    "runtime-profile",
    "hatchet-region-profile",
    "html-report",
    "event-trace",
)


def growth(bench: Bench) -> None:
    for shape, size in SHAPES.items():
        row(f"**{shape}: {size // 10:,}, then {size:,}**", "")
        figures: dict[str, list[tuple[float, float]]] = {}
        for count in (size // 10, size):
            with tempfile.TemporaryDirectory() as scratch:
                guest = [str(bench.build / "bin/large_guest"), shape, str(count)]
                trials = {
                    recipe: (guest, f"{recipe},output={scratch}/{recipe}") for recipe in RECIPES
                }
                for name in ("sonde-profile.json", "runtime-profile.cali"):
                    file = str(Path(scratch, name))
                    report = [
                        str(bench.build / "bin/sonde"),
                        "report",
                        "-P",
                        "output=/dev/null",
                        file,
                    ]
                    trials[f"sonde report {name}"] = (report, "")
                for what, (command, config) in trials.items():
                    done, megabytes = run_for_peak(command, SONDE_CONFIG=config)
                    figures.setdefault(what, []).append((done.seconds, megabytes))
        for what, pairs in figures.items():
            row(f"`{what}`", "; ".join(f"{seconds:.2f} s, {mb:.0f} MB" for seconds, mb in pairs))


def launches(bench: Bench) -> None:
    row("**launches under `cuda-activity-report`**", "")
    for count in (1000, 3_000_000, 30_000_000):
        found = launch_cost(bench, "sonde", count)
        row(
            f"{count:,}",
            f"{found['launch_us']:.2f} µs each; the flush {found['flush_s']:.3f} s; "
            f"peak {found['peak_mb']:.1f} MB",
        )

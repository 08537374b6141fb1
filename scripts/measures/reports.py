"""How well `sonde diff` judges, and how smooth the web page is."""

from __future__ import annotations

import json
import shutil
import sys
import tempfile
import time
from pathlib import Path

from .bench import Bench, row, run

RUNS_A_SIDE = 5

MANY_REGIONS = """
import sonde
for n in range(200_000):
    with sonde.region(f"group {n % 100}"), sonde.region(f"region {n % 10_000}"):
        pass
"""

# The milliseconds of the slowest and of the median frame, over 60 frames that each follow a key.
FRAMES = """async ([selector, keys]) => {
  const times = [];
  for (let frame = 0; frame < 60; ++frame) {
    const start = performance.now();
    const key = keys[frame % keys.length];
    document.querySelector(selector).dispatchEvent(new KeyboardEvent('keydown', {key}));
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - start);
  }
  return [times.sort((a, b) => a - b)[30], times[59]];
}"""


def slower_paths(bench: Bench, sides: tuple[int, int]) -> list[str]:
    """Compares fresh runs of heat on grids of these lengths, taken in turn."""
    with tempfile.TemporaryDirectory() as scratch:
        for index in range(RUNS_A_SIDE):
            for side, length in zip("ab", sides):
                config = f"sonde-profile,output={scratch}/{side}/{index}"
                bench.result(
                    f"heat -d {length} 24 24 --steps 8000 -t 1 --backend openmp -P {config}"
                )
        command = [
            str(bench.build / "bin/sonde"),
            "diff",
            "-f",
            "json",
            f"{scratch}/a",
            f"{scratch}/b",
        ]
        paths = json.loads(run(command).text)["paths"]
    return [one["path"] for one in paths if one["outcome"] == "slower"]


def diffs(bench: Bench) -> None:
    alarms = sum(bool(slower_paths(bench, (40, 40))) for _ in range(50))
    caught = sum(
        any("time_loop" in path for path in slower_paths(bench, (40, 48))) for _ in range(20)
    )
    row(f"**`sonde diff` at 10%, {RUNS_A_SIDE} runs a side**", "")
    row("false alarms between identical runs", f"{alarms} of 50")
    row("a fifth more work, caught and named", f"{caught} of 20")


def page(bench: Bench) -> None:
    from playwright.sync_api import sync_playwright

    modules = str(Path(__file__).parents[2] / "profiler/bindings/python")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as driver:
        run(
            [sys.executable, "-c", MANY_REGIONS],
            PYTHONPATH=modules,
            LD_LIBRARY_PATH=str(bench.build / "lib"),
            SONDE_CONFIG=f"html-report,html.timeline,outdir={scratch}",
        )
        file = Path(scratch, "report.html")
        tab = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        tab.goto(file.as_uri())
        row("**a page of 10,100 paths and 400,000 slices**", "")
        row(
            f"opening its {file.stat().st_size / 1e6:.1f} MB",
            f"{time.perf_counter() - start:.2f} s",
        )
        for what, selector, keys in (
            ("scrolling the tree", "#Regions .grid", ["PageDown"]),
            ("zooming the timeline", "#Timeline canvas", [*"++++++++++----------"]),
        ):
            tab.locator(selector).scroll_into_view_if_needed()
            middle, worst = tab.evaluate(FRAMES, [selector, keys])
            row(f"a frame, {what}", f"{middle:.0f} ms, at worst {worst:.0f}")

"""Sweeps of a stand-in miniapp whose figures are known, so that no test depends on the clock."""

import csv
import os
import shlex
import sys
from pathlib import Path

from harness import BIN, Case

# It has heat's options. The test's lines may change `result`, `parameters` and `seconds`.
STAND_IN = """#!{python} -S
import json, os, sys, time
if "--help" in sys.argv:
    os.execv("{heat}", ["heat", "--help"])
words = sys.argv[1:]
def given(name, default, count=1):
    at = words.index(name) + 1 if name in words else None
    return words[at : at + count] if at else default
with open("calls", "a+") as calls:
    print(*words[:-1], file=calls)
    calls.seek(0)
    call = len(calls.readlines())
nx, ny, nz = map(int, given("-d", [10, 10, 10], 3))
ranks, steps = int(os.environ.get("RANKS", 1)), int(given("--steps", [1])[0])
threads = int(given("--threads", given("-t", [os.environ.get("OMP_NUM_THREADS", 1)]))[0])
parameters = dict(threads=threads, ranks=ranks, nx=nx, ny=ny, nz=nz, steps=steps)
variant = given("--variant", ["tuned"])[0]
result = dict(format="sonde-result", version=1, app="heat", backend="openmp", variant=variant,
    device="CPU", parameters=parameters, runs=1, rate_unit="points/s", rate_valid=True,
    verification=dict(status="passed", value=0), host="node1", compiler="GNU 12")
work = nx * ny * nz * steps
seconds = work / 1000
{lines}
result.update(seconds=seconds, seconds_min=seconds, seconds_max=seconds, rate=work / seconds)
with open(words[-1].partition("=")[2], "w") as file:
    json.dump(result, file)
sys.exit(0 if result["rate_valid"] else 1)
"""
LAUNCHER = "--launcher 'env RANKS={ranks}'"


class SweepCase(Case):
    def setUp(self):
        super().setUp()
        # Importing matplotlib takes longer than most of these tests.
        (self.dir / "hidden").mkdir()
        (self.dir / "hidden/matplotlib.py").write_text("raise ImportError")
        self.has_chart = False

    def launch_of(self, command, limits, ranks, variables):
        launch = super().launch_of(command, limits, ranks, variables)
        path = f"{BIN}:{Path(sys.executable).parent}:{os.environ['PATH']}"
        launch["env"] |= {"PATH": path} | ({} if self.has_chart else {"PYTHONPATH": "hidden"})
        if "OMP_NUM_THREADS" not in variables:
            launch["env"].pop("OMP_NUM_THREADS", None)
        return launch

    def stand_in(self, *lines):
        text = STAND_IN.format(python=sys.executable, heat=BIN / "heat", lines="\n".join(lines))
        (self.dir / "heat").write_text(text)
        (self.dir / "heat").chmod(0o755)

    def sweep(self, arguments, status=0, **variables):
        return self.run_program(f"sonde sweep {arguments}", status, **variables)

    def commands(self, arguments):
        return [
            " ".join(shlex.split(line))
            for line in self.sweep(f"--dry-run {arguments}").stdout.splitlines()
        ]

    def calls(self):
        path = self.dir / "calls"
        return path.read_text().splitlines() if path.exists() else []

    def column(self, title, name="sweep.csv"):
        """Its cells, as numbers of six digits if they are numbers."""

        def value(cell):
            try:
                return float(f"{float(cell):.6g}")
            except ValueError:
                return cell

        with (self.dir / name).open(newline="", encoding="utf-8") as file:
            return [value(row[title]) for row in csv.DictReader(file)]

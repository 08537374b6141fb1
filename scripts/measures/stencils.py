"""acoustic and heat against the memory's bandwidth, Devito, and themselves."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path
from statistics import median
from typing import Any

from .bench import Bench, row, run

ON_GPU = (
    "acoustic -d 432 432 432 -so 8 --steps 200 --start noise",  # 512 a side with the padding
    "heat -d 512 512 512 --steps 200",
)
SMALL = (
    "acoustic -d 100 100 100 --tn 500",
    "acoustic -d 20 20 20 --nbl 10 --steps 3200",
    "heat -d 64 64 64 --steps 2000",
)
DEVITOS_CASE = "-d 256 256 256 -so 8 --tn 300"


def compare(what: str, ours: float, theirs: float) -> None:
    row(what, f"{ours / 1e9:,.3g} Gpoints/s", f"{theirs / 1e9:,.3g} Gpoints/s", ours / theirs)


def gpu_stencils(bench: Bench) -> None:
    def best(command: str) -> Any:
        return bench.result(f"{command} --repeat 5")

    has_kokkos = bool(re.search(r"kokkos +NVIDIA", run([bench.build / "bin/heat", "--list"]).text))
    for command in ON_GPU:
        copy = float(run([bench.build / "bin/copy_bandwidth"]).text)
        tuned, plain = (best(f"{command} --backend cuda --variant {v}") for v in ("tuned", "plain"))
        roof = copy / tuned["parameters"]["bytes_per_point"]
        row(f"**`{command}`, on {tuned['device']}; a copy does {copy / 1e9:,.0f} GB/s**", "")
        compare("tuned against the copy", tuned["rate"], roof)
        compare("plain against the copy", plain["rate"], roof)
        if command.startswith("heat"):
            twice = best(f"{command} --backend cuda --variant two-step")
            compare("two-step against the copy", twice["rate"], roof)
        if not has_kokkos:
            row("Kokkos against CUDA", "this build's Kokkos is not on the GPU")
            continue
        kokkos = f"{command} --backend kokkos --variant"
        compare("plain Kokkos against CUDA", best(f"{kokkos} plain")["rate"], plain["rate"])
        if command.startswith("acoustic"):
            compare("tuned Kokkos against CUDA", best(f"{kokkos} tuned")["rate"], tuned["rate"])


def orders(bench: Bench) -> None:
    def rate(command: str) -> float:
        return float(bench.result(f"{command} --backend cuda --repeat 3")["rate"])

    roof = float(run([bench.build / "bin/copy_bandwidth"]).text) / 16
    large = "acoustic -d 432 432 432 --steps 60 --start noise -a max"
    row(f"**`{large}`**", "")
    for order in (2, 4, 8, 12, 16):
        once = rate(f"{large} -so {order} --variant tuned")
        compare(f"order {order}: tuned against the copy", once, roof)
        if order <= 8:
            twice = rate(f"{large} -so {order} --variant two-step")
            compare(f"order {order}: two-step against tuned", twice, once)
    row(f"**`{SMALL[0]}`**", "")
    compare("the default variant against the copy", rate(SMALL[0]), roof)
    compare("… with `--start noise`", rate(f"{SMALL[0]} --start noise"), roof)
    compare("tuned against the copy", rate(f"{SMALL[0]} --variant tuned"), roof)
    row("**`--launch graph` against `stream`**", "")
    for small in SMALL:
        compare(f"`{small}`", rate(f"{small} --launch graph"), rate(small))


def two_steps_on_cpu(bench: Bench, problem: str) -> None:
    """The variants take turns, so that noise hits both."""
    command = f"{problem} --backend openmp --variant"
    pairs = [
        (bench.result(f"{command} two-step"), bench.result(f"{command} tuned"))
        for _ in range(bench.rounds)
    ]
    first = pairs[0][0]
    row(f"**`{command} …`, on {first['parameters']['threads']} threads of {first['device']}**", "")
    twice, once = (median(result["rate"] for result in column) for column in zip(*pairs))
    compare("two-step against tuned", twice, once)


def heat_on_cpu(bench: Bench) -> None:
    two_steps_on_cpu(bench, "heat -d 400 400 400 --steps 40")


def acoustic_on_cpu(bench: Bench) -> None:
    two_steps_on_cpu(bench, "acoustic -d 432 432 432 --steps 20 --start noise -a basic")


def devito(bench: Bench, example: Path) -> None:
    """Devito must be installed for this Python. The two take turns, so that noise hits both."""
    rates: list[tuple[float, float, float, float]] = []
    for _ in range(bench.rounds):
        ours = bench.result(f"acoustic --backend openmp {DEVITOS_CASE}")
        noisy = bench.result(f"acoustic --backend openmp {DEVITOS_CASE} --start noise")
        threads = ours["parameters"]["threads"]
        log = run(
            [sys.executable, example, *DEVITOS_CASE.split(), "-a", "aggressive"],
            DEVITO_LANGUAGE="openmp",
            DEVITO_LOGGING="PERF",
            OMP_NUM_THREADS=str(threads),
        )
        # The last of each line is the forward run's: the whole step, then the stencil alone.
        whole, stencil = (
            1e9 * float(re.findall(rf"{start}.* ([\d.]+) GPts/s", log.text + log.errors)[-1])
            for start in ("Global performance: ", "section0 ran")
        )
        rates.append((ours["rate"], noisy["rate"], whole, stencil))
    rate, on_noise, whole, stencil = (median(column) for column in zip(*rates))
    row(f"**`acoustic {DEVITOS_CASE}`, on {threads} threads of {ours['device']}**", "")
    compare("against autotuned Devito", rate, whole)
    compare("… with `--start noise`", on_noise, whole)
    compare("… against Devito's stencil loop alone", rate, stencil)


def ranks(bench: Bench) -> None:
    launcher = os.environ.get("MPIEXEC", "mpiexec -n").split()
    command = f"acoustic --backend openmp {DEVITOS_CASE} --start noise"
    pairs = [
        (bench.result(f"{command} -t 1", [*launcher, "2"]), bench.result(f"{command} -t 2"))
        for _ in range(bench.rounds)
    ]
    if pairs[0][0]["parameters"]["ranks"] != 2:
        sys.exit(f"{bench.build} has no MPI")
    row(f"**`{command}`, on {pairs[0][0]['device']}**", "")
    two, one = (median(result["rate"] for result in column) for column in zip(*pairs))
    compare("2 ranks of 1 thread against 1 rank of 2", two, one)

"""What each exercise must print, and what its profile must show."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from sonde_tools.profiles import Rank

# Each wish that is not met yet is true.
Missing = dict[str, bool]


@dataclass(frozen=True)
class Exercise:
    hint: str
    judge: Callable[[list[Rank]], Missing]
    ranks: int = 1
    takes_option: bool = False  # -P, in place of SONDE_CONFIG
    rules: tuple[str, ...] = ()  # of advice, which must find nothing in the kernels
    speed_up: float = 0  # over the starter; only the last exercise is judged by its time


def marked(ranks: list[Rank]) -> Missing:
    run = ranks[0]
    paths = ("main", "main/assemble", "main/solve", "main/check")
    return {
        **{
            f"a region {path}, from the function {path.rpartition('/')[2]}": path not in run.rows
            for path in paths
        },
        "50 iterations counted in main/solve": run.total("iterations", "main/solve") != 50,
    }


def set_up_first(ranks: list[Rank]) -> Missing:
    run = ranks[0]
    calls = run.calls("Malloc", "main/solve") + run.calls("Free", "main/solve")
    return {
        "the context made before main/solve": run.metric("context_ns", "main/solve") > 0,
        f"at most one allocation and one free in main/solve, not {calls} calls": calls > 2,
        "all 200 kernels in main/solve": run.gpu("count", "main/solve", kind="kernel") != 200,
    }


def running_ahead(ranks: list[Rank]) -> Missing:
    run = ranks[0]
    waits, copies = run.calls("Synchronize"), run.gpu("count", direction="to_host")
    return {
        f"at most one synchronisation, not {waits}": waits > 1,
        f"one copy to the host, not {copies}": copies != 1,
        "all 200 kernels": run.gpu("count", kind="kernel") != 200,
    }


def one_launch(ranks: list[Rank]) -> Missing:
    launches = ranks[0].gpu("count", kind="kernel")
    return {f"one launch, not {launches}": launches != 1}


def overlapped(ranks: list[Rank]) -> Missing:
    run = ranks[0]
    return {
        "copies from pinned memory": run.gpu("count", direction="to_device", pageable=True) > 0,
        "asynchronous copies": run.calls("MemcpyAsync") < 2,
        "a copy and a kernel that run at once": run.gpu("overlap_ns") == 0,
    }


def on_the_roofline(ranks: list[Rank]) -> Missing:
    run = ranks[0]
    points = 20 * 4_000_000
    reused = sum(row.get("metrics", {}).get("steps_without_a_copy", 0) for row in run.rows.values())
    return {
        "the bytes that main/update must move": run.metric("bytes", "main/update") != 16 * points,
        "its fp64 operations": run.metric("fp64_flops", "main/update") != 4 * points,
        "no copy between the steps, so that update reads the array which it wrote last; "
        "exercise_watch tells": reused != 19,
    }


def balanced(ranks: list[Rank]) -> Missing:
    points = [rank.total("iterations") for rank in ranks]
    return {
        f"one job of 2 ranks, not {len(ranks)}; do mpicxx and the launcher belong to the MPI "
        "that Sonde was built with?": len(ranks) != 2,
        "every point counted once": sum(points) != 1_999_000,
        f"shares within 10% of each other, not {points}": max(points) > 1.1 * min(points),
    }


def as_before(ranks: list[Rank]) -> Missing:
    run = ranks[0]
    return {
        "the calls of recorded/8-before.json": (run.calls("build_table"), run.calls("step"))
        != (1, 30),
        "the metadata steps=30": run.metadata.get("steps") != "30",
    }


def with_an_option(ranks: list[Rank]) -> Missing:
    return {"a region count_primes": ranks[0].calls("count_primes") != 1}


def all_launches(least: int) -> Callable[[list[Rank]], Missing]:
    return lambda ranks: {f"at least {least} kernels": ranks[0].gpu("count", kind="kernel") < least}


EXERCISES = {
    1: Exercise(
        "SONDE_FUNCTION() names a region after its function. "
        "A loop takes SONDE_LOOP_SCOPE before it and SONDE_ITERATION() inside.",
        marked,
    ),
    2: Exercise(
        "Any CUDA call that needs the context makes it. One scratch array will do for all steps.",
        set_up_first,
    ),
    3: Exercise(
        "Kernels of one stream run in order, and cudaMemcpy waits for them by itself.",
        running_ahead,
    ),
    4: Exercise("The kernel can work out the material that it is given.", one_launch),
    5: Exercise(
        "You need cudaMallocHost, cudaMemcpyAsync and two streams. "
        "A chunk's kernel belongs in the stream of its copy.",
        overlapped,
    ),
    6: Exercise(
        "A point's neighbours come from the cache, so it reads one double and writes one. "
        "Two vectors can be swapped.",
        on_the_roofline,
    ),
    7: Exercise("Neighbouring rows cost nearly the same.", balanced, ranks=2),
    8: Exercise(
        "Look at the column Calls of sonde diff. sonde::set_metadata takes a key and a value.",
        as_before,
    ),
    9: Exercise(
        "docs/api.md has the five calls of a manager that you need: "
        "create, add, message, start and destroy.",
        with_an_option,
        takes_option=True,
    ),
    10: Exercise(
        "The 32 threads of a warp differ in threadIdx.x. Which index should that be?",
        all_launches(800),
        rules=("uncoalesced-access",),
    ),
    11: Exercise(
        "The rates never change. A block can count in shared memory, and add its counts once.",
        all_launches(400),
        rules=("uncoalesced-access",),
        speed_up=5,
    ),
}

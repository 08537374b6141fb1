"""Builds an exercise of the tutorial, runs it, and says what is still missing.

The first call copies it to my-exercises/, where you edit it. Exit status: 0 solved; 1 not yet;
2 bad input; 3 it needs something that this machine lacks.
"""

from __future__ import annotations

import argparse
import difflib
import functools
import json
import os
import random
import shlex
import shutil
import sys
import tempfile
import time
from pathlib import Path

from sonde_tools import profiles, programs
from sonde_tools.files import Stop

from .criteria import EXERCISES, Exercise

ROOT = Path(__file__).resolve().parents[2]
TUTORIAL = ROOT / "docs/tutorial"
SECONDS = 300
SEE_RECORDED = "Add --recorded to see a real run judged"


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="exercise.sh", description=__doc__)
    add = parser.add_argument
    add("number", type=int, choices=sorted(EXERCISES), metavar="N", help="the chapter, 1 to 11")
    add("--hint", action="store_true")
    add("--solution", action="store_true", help="show the solution, and judge that instead")
    add(
        "--recorded",
        action="store_true",
        help="for a GPU exercise without a GPU: judge a recorded run",
    )
    return parser.parse_args()


@functools.cache
def why_no_gpu() -> str:
    return programs.device_of("cuda").partition("not available: ")[2]


def compiler_for(source: Path, exercise: Exercise) -> list[str]:
    library = programs.prefix() / "lib"
    if source.suffix == ".cu":
        if why_no_gpu() and not shutil.which("nvcc"):
            raise Stop(3, f"this needs a GPU, and {why_no_gpu()}. {SEE_RECORDED}")
        return [
            "nvcc",
            "-std=c++17",
            "-g",
            "-lineinfo",
            *["-arch=native"] * (not why_no_gpu()),
            "-lsonde",
        ]
    if exercise.ranks > 1:
        if not (library / "libsonde-mpi.so").exists():
            raise Stop(3, "this needs MPI; run '. setup-env.sh mpi' or cuda-mpi")
        return [os.environ.get("MPICXX", "mpicxx"), "-std=c++17", "-lsonde-mpi", "-lsonde"]
    if source.suffix == ".c":
        return [os.environ.get("CC", "cc"), "-lsonde"]
    return [os.environ.get("CXX", "c++"), "-std=c++17", "-lsonde"]


def build(source: Path, exercise: Exercise, program: Path) -> str:
    """Returns the compiler's complaint."""
    library = programs.prefix() / "lib"
    compiler, *flags = compiler_for(source, exercise)
    paths = [f"-I{ROOT}/profiler/include", f"-I{TUTORIAL}/exercises"]
    paths += [f"-L{library}", "-Xlinker", f"-rpath={library}"]
    done = programs.run(
        [*shlex.split(compiler), "-O2", source, *paths, *flags, "-o", program], SECONDS
    )
    if done.returncode == 127:
        raise Stop(3, done.stderr)
    return done.stderr or "the compiler failed" if done.returncode != 0 else ""


def timed_run(program: Path, exercise: Exercise, given: str) -> tuple[str, float]:
    """All that it prints without the profiler, and its seconds."""
    start = time.monotonic()
    done = programs.run([*launcher_for(exercise), program], SECONDS, EXERCISE_INPUT=given)
    return done.stdout + done.stderr, time.monotonic() - start


def starters_run(starter: Path, exercise: Exercise, scratch: str, given: str) -> tuple[str, float]:
    """The line with its result, and its seconds."""
    program = Path(scratch, "starter").resolve()
    if complaint := build(starter, exercise, program):
        raise Stop(3, f"{starter} does not compile:\n{complaint}")
    printed, seconds = timed_run(program, exercise, given)
    for line in printed.splitlines():
        if line.startswith("result "):
            return line, seconds
    raise Stop(3, f"{starter} gave no result:\n{printed}")


def report_of(saved: Path, config: str = "") -> str:
    sonde = programs.prefix() / "bin/sonde"
    return programs.run([sonde, "report", saved, *["-P", config] * bool(config)], SECONDS).stdout


def faults_left(saved: Path, exercise: Exercise) -> list[str]:
    """A profile has no samples of kernels where the GPU's counters may not be read."""
    advice = json.loads(report_of(saved, "advice(output.format=json,advice.maxrows=0)"))
    if "inside_kernels" not in json.loads(saved.read_text()) and not exercise.speed_up:
        raise Stop(3, " ".join([*advice["notes"][1:], SEE_RECORDED]))
    return [
        f"no {one['rule']} in {one['function']}"
        for one in advice["findings"]
        if one["rule"] in exercise.rules
    ]


def launcher_for(exercise: Exercise) -> list[str]:
    return programs.launcher(exercise.ranks) if exercise.ranks > 1 else []


def try_out(source: Path, starter: Path, exercise: Exercise, saved: Path) -> list[str]:
    """Leaves the profile in `saved`, and returns what is missing."""
    saved.unlink(missing_ok=True)
    config = f'sonde-profile,output="{saved}"'
    config += ",profile.cuda" if source.suffix == ".cu" else ",profile.mpi" * (exercise.ranks > 1)
    config += ",callsite,cuda.stalls,cuda.metrics,advice(output=stderr)" * bool(exercise.rules)
    with tempfile.TemporaryDirectory(dir=saved.parent) as scratch:
        program = Path(scratch, source.stem).resolve()
        if complaint := build(source, exercise, program):
            return [f"a program that compiles:\n{complaint}"]
        if source.suffix == ".cu" and why_no_gpu():
            raise Stop(
                3,
                f"{source} compiles, but it needs a GPU, and {why_no_gpu()}. {SEE_RECORDED}",
            )
        missing = []
        given = str(random.randrange(100, 10_000))
        if exercise.takes_option:
            done = programs.run([program, "-P", config], SECONDS, EXERCISE_INPUT=given)
            refusal = programs.run([program, "-P", "runtime-reprot"], SECONDS)
            if refusal.returncode != 2 or "runtime-report" not in refusal.stderr:
                missing.append("status 2 and Sonde's message for a wrong -P")
        else:
            # A program that calls nothing of Sonde's is not linked to it.
            preload = [str(programs.prefix() / "bin/sonde"), "run", "-P", config] * bool(
                exercise.rules
            )
            command = [*launcher_for(exercise), *preload, str(program)]
            done = programs.run(command, SECONDS, EXERCISE_INPUT=given, SONDE_CONFIG=config)
        if done.returncode != 0:
            return [f"a run that ends well, not with status {done.returncode}:\n{done.stderr}"]
        print(done.stderr if exercise.rules else "", end="")
        expected, before = starters_run(starter, exercise, scratch, given)
        if exercise.speed_up:
            ratio = before / timed_run(program, exercise, given)[1]
            print(f"Without the profiler, it is {ratio:.1f} times as fast as the starter.")
            missing += [f"{exercise.speed_up:g} times that speed"] * (ratio < exercise.speed_up)
    if expected not in done.stdout.splitlines():
        missing.append(f"the line '{expected}', not {done.stdout.strip()!r}")
    if saved.exists():
        return missing
    return [*missing, f"a profile; none was written. {exercise.hint}"]


def attempt(options: argparse.Namespace) -> int:
    exercise = EXERCISES[options.number]
    if options.hint:
        print(exercise.hint)
        return 0
    (starter,) = (TUTORIAL / "exercises").glob(f"{options.number}.*")
    own = Path("my-exercises", starter.name)
    source = starter.with_stem(f"{starter.stem}-solution") if options.solution else own
    if options.solution:
        before, after = (path.read_text().splitlines(keepends=True) for path in (starter, source))
        sys.stdout.writelines(difflib.unified_diff(before, after, starter.name, source.name))

    saved = own.with_name(f"{source.stem}.json")
    missing = []
    if options.recorded:
        if starter.suffix != ".cu":
            raise Stop(2, f"exercise {options.number} needs no GPU, and has no recorded run")
        saved = TUTORIAL / "recorded" / saved.name
        gpu = profiles.load(saved)[0].metadata["gpu.name"]
        version = "solution" if options.solution else "starter"
        print(f"This is the {version} as recorded on an {gpu}, not your copy.")
    else:
        own.parent.mkdir(exist_ok=True)
        if not own.exists():
            shutil.copyfile(starter, own)
            task = starter.read_text().partition("#include")[0]
            print(f"Your copy is {own}. Edit it, and run this command again. Your task:\n{task}")
        missing = try_out(source, starter, exercise, saved)
    if saved.exists():
        if options.recorded or not exercise.rules:
            print(report_of(saved, "advice" * bool(exercise.rules)))
        missing += faults_left(saved, exercise) if exercise.rules else []
        missing += [wish for wish, lacks in exercise.judge(profiles.load(saved)).items() if lacks]
        print(f"That profile is {os.path.relpath(saved)}.")
    print(
        "Still missing:" if missing else f"Exercise {options.number} is solved.",
        *missing,
        sep="\n  - ",
    )
    return 1 if missing else 0


if __name__ == "__main__":
    try:
        sys.exit(attempt(parse()))
    except (Stop, OSError) as stop:
        print(f"exercise: {stop}", file=sys.stderr)
        sys.exit(stop.status if isinstance(stop, Stop) else 3)

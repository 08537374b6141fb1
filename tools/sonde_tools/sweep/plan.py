"""The points of a sweep, their commands, and the order of their runs."""

from __future__ import annotations

import itertools
import math
import os
import re
from dataclasses import dataclass

from ..files import Stop
from .miniapp import Command, Miniapp, ask_for_help
from .options import MOST_RUNS, Axis, Options
from .results import label_of
from .tables import OWN_COLUMNS
from .weak import grow

ON = ("on", "yes", "true", "1")
OFF = ("off", "no", "false", "0")
NO_RESULT = ("--help", "--version", "--list")


@dataclass(frozen=True)
class Point:
    settings: dict[str, str]  # a value of each axis
    launcher: list[str]  # with the variables of the environment
    command: list[str]  # {run} is still to be filled in

    @property
    def label(self) -> str:
        return label_of(self.settings) or "run"

    @property
    def words(self) -> list[str]:
        return [*self.launcher, *self.command]


@dataclass(frozen=True)
class Plan:
    miniapp: Miniapp
    points: list[Point]
    notes: list[str]  # on what was added to the user's command


def filled(words: list[str], values: dict[str, str]) -> list[str]:
    """Braces around any other name stay."""
    return [
        re.sub(r"\{([\w-]+)\}", lambda found: values.get(found[1], found[0]), word)
        for word in words
    ]


def placeholders(options: Options, settings: dict[str, str]) -> dict[str, str]:
    if not options.ranks_per_node:
        return settings
    return settings | {"nodes": str(math.ceil(int(settings["ranks"]) / options.ranks_per_node))}


def set_option(command: Command, name: str, value: str) -> None:
    spelling = f"--{name}" if f"--{name}" in command.miniapp.options else f"-{name}"
    option = command.miniapp.options[spelling]
    if option.is_flag:
        if value.lower() not in ON + OFF:
            raise Stop(
                2, f"--vary {name}: {spelling} is a flag, so expected on or off, not '{value}'"
            )
        command.remove(option.name)
        if value.lower() in ON:
            command.add(spelling)
    elif option.name == "--shape":
        sides = re.split(r"[ xX]+", value)
        dimensions = len(command.get("--shape") or option.default)
        command.replace(spelling, *(sides * dimensions if len(sides) == 1 else sides))
    elif option.name == "--profile":  # its mentions add up
        command.add(spelling, value)
    else:
        command.replace(spelling, value)


def check_axes(options: Options, miniapp: Miniapp) -> dict[str, Axis]:
    """Those that are options of the miniapp, by their long names."""
    found: dict[str, Axis] = {}
    for axis in options.axes:
        if axis.name in (*OWN_COLUMNS, "run", "nodes"):
            raise Stop(2, f"the sweep itself uses the name {axis.name}; choose another")
        if axis.is_variable or axis.name == "ranks":
            continue
        if option := miniapp.option_named(axis.name):
            if option.name in (*NO_RESULT, "--json"):
                raise Stop(2, f"--vary {axis.name}: {option.name} cannot be varied")
            if found.setdefault(option.name, axis) is not axis:
                raise Stop(2, f"{found[option.name].name} and {axis.name} are the same option")
        elif not any(f"{{{axis.name}}}" in word for word in options.command + options.launcher):
            raise Stop(
                2,
                f"--vary {axis.name}: {miniapp.name} has no such option (see '{miniapp.name} "
                f"--help'), and the command has no {{{axis.name}}}",
            )
    return found


def check_command(command: Command) -> None:
    if command.get("--json") is not None:
        raise Stop(2, "leave out --json: the sweep keeps each run's result in a folder of its own")
    for name in NO_RESULT:
        if command.get(name) is not None:
            raise Stop(2, f"with {name}, {command.miniapp.name} gives no result")


def additions(options: Options, command: Command, varied: dict[str, Axis]) -> dict[str, str]:
    """The options without which the points of --ranks would be unlike, and a note on each."""
    found: dict[str, str] = {}
    if not options.varies("ranks"):
        return found

    def is_open(name: str) -> bool:
        return name in command.miniapp.options and name not in varied and command.get(name) is None

    has_variable = "OMP_NUM_THREADS" in os.environ or options.varies("OMP_NUM_THREADS")
    if is_open("--threads") and not has_variable:
        found["-t 1"] = "Each rank has one thread; give the miniapp -t N for more."
    if is_open("--split") and not options.is_weak:
        found["--split"] = "With --split the ranks divide one problem; with --weak each does all."
    return found


def make_plan(options: Options) -> Plan:
    runs = options.runs * math.prod(len(axis.values) for axis in options.axes)
    if runs > MOST_RUNS:
        raise Stop(2, f"that makes {runs} runs, and the limit is {MOST_RUNS}")
    first = placeholders(options, {axis.name: axis.values[0] for axis in options.axes})
    if "{" in options.command[0]:
        raise Stop(2, "a sweep is of one program; compare two builds with 'sonde diff'")
    sample = filled(options.command, first | {"run": "1"})
    miniapp = ask_for_help(sample)
    check_command(Command(miniapp, sample))
    varied = check_axes(options, miniapp)
    added = additions(options, Command(miniapp, sample), varied)

    points = []
    for values in itertools.product(*(axis.values for axis in options.axes)):
        settings = {axis.name: value for axis, value in zip(options.axes, values)}
        known = placeholders(options, settings)
        command = Command(miniapp, filled(options.command, known))
        for axis in varied.values():
            set_option(command, axis.name, settings[axis.name])
        for words in added:
            command.add(*words.split())
        if options.is_weak:
            count = "ranks" if "ranks" in settings else "threads"
            grow(command, count, int(settings[count]))
        launcher = filled(options.launcher, known)
        # After the launcher, the variables reach the ranks on other nodes too.
        variables = [f"{one.name}={settings[one.name]}" for one in options.axes if one.is_variable]
        launcher += ["env", *variables] if variables else []
        points.append(Point(settings, launcher, command.words()))
    return Plan(miniapp, points, list(added.values()))


def schedule(points: list[Point], runs: int) -> list[tuple[Point, int]]:
    """Each round runs every point once, and every other round goes backwards.

    The median of an even number of runs then comes from two rounds that mirror each other, so a
    steady drift of the machine adds the same to every point.
    """
    return [
        (point, run)
        for run in range(1, runs + 1)
        for point in (points if run % 2 else reversed(points))
    ]

"""A miniapp's options, as its --help lists them, and command lines made of them."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ..files import Stop

HELP_SECONDS = 60
OPTION = re.compile(r"^ {2,14}(-[-\w]+(?:, *-[-\w]+)*)((?: \S+)*)(.*(?:\n {15,}[^-\s].*)*)", re.M)


@dataclass(frozen=True)
class Option:
    name: str  # the long one, with its dashes
    is_flag: bool
    default: list[str]  # if the help gives it as whole numbers


@dataclass(frozen=True)
class Miniapp:
    name: str
    program: Path  # the first word of the command, which may be a wrapper such as numactl
    options: dict[str, Option]  # by each spelling

    def option_named(self, name: str) -> Option | None:
        return self.options.get(f"--{name}") or self.options.get(f"-{name}")


def find_program(word: str) -> Path:
    """The miniapps beside this `sonde` come before those of another build on PATH."""
    beside = os.environ.get("SONDE_BIN_DIR")
    found = (beside and shutil.which(word, path=beside)) or shutil.which(word)
    if not found:
        raise Stop(3, f"there is no program '{word}'")
    return Path(found).absolute()


def options_in(help_text: str) -> dict[str, Option]:
    options: dict[str, Option] = {}
    for names, value, description in OPTION.findall(help_text.partition("\nExamples:")[0]):
        spellings = re.split(", *", names)
        default = re.search(r"\(default\s+([0-9\s]+)\)", description)
        option = Option(spellings[-1], not value, default[1].split() if default else [])
        options |= dict.fromkeys(spellings + re.findall(r"\bOr (-\w+)\.", description), option)
    return options


def ask_for_help(command: list[str]) -> Miniapp:
    program = find_program(command[0])
    try:
        done = subprocess.run(
            [program, *command[1:], "--help"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=HELP_SECONDS,
            check=False,
        )
    except OSError as error:
        raise Stop(3, f"cannot run '{command[0]}': {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise Stop(2, f"'{command[0]}' did not answer --help; is it a miniapp?") from None
    if done.returncode != 0 and done.stderr.strip():
        raise Stop(2 if done.returncode == 2 else 3, done.stderr.strip()[-1000:])
    options = options_in(done.stdout)
    usage = re.search(r"(\S+) \[OPTIONS\]", done.stdout)
    if not usage or not {"--json", "--threads"} <= options.keys():
        raise Stop(2, f"'{command[0]}' is no miniapp: its --help lacks --json or --threads")
    return Miniapp(Path(usage[1]).name, program, options)


@dataclass
class Argument:
    option: str | None  # its long name
    values: list[str]
    words: list[str]  # as they are typed


class Command:
    """A command line whose options can be read and replaced by their long names."""

    def __init__(self, miniapp: Miniapp, words: list[str]) -> None:
        self.miniapp = miniapp
        names = [Path(word).name for word in words]
        # The options before the miniapp's name are a wrapper's.
        start = names.index(miniapp.name) + 1 if miniapp.name in names else 1
        self.arguments = [Argument(None, [], words[:start])]
        for word in words[start:]:
            if argument := self.option_in(word):
                self.arguments.append(argument)
            else:
                self.arguments[-1].values.append(word)
                self.arguments[-1].words.append(word)

    def option_in(self, word: str) -> Argument | None:
        """Takes --name, --name=VALUE, -n and -nVALUE."""
        spelling, _, value = word.partition("=")
        if spelling not in self.miniapp.options and not word.startswith("--"):
            spelling, value = word[:2], word[2:]
        if option := self.miniapp.options.get(spelling):
            return Argument(option.name, [value] if value else [], [word])
        if word.startswith("--") and word != "--":
            raise Stop(
                2,
                f"{self.miniapp.name} has no option {spelling}; "
                "those of the sweep go before the miniapp's name",
            )
        return None

    def words(self) -> list[str]:
        return [word for argument in self.arguments for word in argument.words]

    def get(self, name: str) -> list[str] | None:
        """The values of an option. As in the miniapps, its last mention counts."""
        return next((one.values for one in reversed(self.arguments) if one.option == name), None)

    def remove(self, name: str) -> None:
        self.arguments = [one for one in self.arguments if one.option != name]

    def add(self, spelling: str, *values: str) -> None:
        name = self.miniapp.options[spelling].name
        self.arguments.append(Argument(name, list(values), [spelling, *values]))

    def replace(self, spelling: str, *values: str) -> None:
        self.remove(self.miniapp.options[spelling].name)
        self.add(spelling, *values)

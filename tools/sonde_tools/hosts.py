"""Lists of hosts as Slurm and pdsh write them, such as 'gpu[001-016,020],login1'."""

from __future__ import annotations

import itertools
import math
import re
from pathlib import Path

from .files import Stop

# It ends up in command lines, so it holds nothing that a shell or a launcher would interpret.
HOST = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,199}")
MOST_HOSTS = 1_000_000


def numbers_in(ranges: str) -> list[str]:
    numbers: list[str] = []
    for piece in ranges.split(","):
        found = re.fullmatch(r"\s*([0-9]{1,9})(?:-([0-9]{1,9}))?\s*", piece)
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
        if not found or not span or len(numbers) + len(span) > MOST_HOSTS:
            raise ValueError(f"'[{ranges}]' is no range of hosts, such as [01-16,20]")
        numbers += [str(number).zfill(len(found[1])) for number in span]
    return numbers


def expand(text: str) -> list[str]:
    hosts: list[str] = []
    for word in re.findall(r"(?:\[[^\[\]]*\]|[^\s,])+", text):
        pieces = re.split(r"\[([^\[\]]*)\]", word)
        choices = [numbers_in(piece) if n % 2 else [piece] for n, piece in enumerate(pieces)]
        if len(hosts) + math.prod(map(len, choices)) > MOST_HOSTS:
            raise ValueError(f"'{word}' makes more than {MOST_HOSTS} hosts")
        for host in map("".join, itertools.product(*choices)):
            if not HOST.fullmatch(host):
                raise ValueError(f"'{host}' is no name of a host")
            hosts.append(host)
    return hosts


def host_list(option: str, given: str) -> list[str]:
    """Each host once. '@FILE' stands for the lists in that file, in which '#' begins a comment."""
    lines = {option: given}
    if given.startswith("@"):
        try:
            text = Path(given[1:]).read_text(encoding="utf-8-sig")
        except OSError as error:
            raise Stop(3, f"cannot read '{given[1:]}': {error.strerror}") from None
        except UnicodeError:
            raise Stop(2, f"{given[1:]}: it is not UTF-8") from None
        lines = {
            f"{given[1:]}: line {number}": line.partition("#")[0]
            for number, line in enumerate(text.splitlines(), 1)
        }
    hosts: list[str] = []
    for place, line in lines.items():
        try:
            hosts += expand(line)
        except ValueError as error:
            raise Stop(2, f"{place}: {error}") from None
    if not hosts:
        raise Stop(2, f"{option}: '{given}' names no host")
    return list(dict.fromkeys(hosts))

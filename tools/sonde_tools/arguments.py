"""Command lines whose errors are those of `sonde`: one line, and status 2."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import NoReturn, TypeVar

from .files import Stop

Number = TypeVar("Number", int, float)


class Parser(argparse.ArgumentParser):
    def __init__(self, name: str, description: str, footer: str) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(name, description=description, epilog=footer, formatter_class=formatter)

    def error(self, message: str) -> NoReturn:
        raise Stop(2, f"{message}; see '{self.prog} --help'")


def number(kind: type[Number], least: float, most: float) -> Callable[[str], Number]:
    def parse(text: str) -> Number:
        try:
            if least <= (value := kind(text)) <= most:
                return value
        except ValueError:
            pass
        whole = "whole " if kind is int else ""
        raise argparse.ArgumentTypeError(
            f"expected a {whole}number from {least:g} to {most:g}, not '{text}'"
        )

    return parse

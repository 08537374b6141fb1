"""Growing a problem with the ranks or the threads, for weak scaling."""

from __future__ import annotations

from ..files import Stop
from .miniapp import Command


def prime_factors(number: int) -> list[int]:
    """The largest first."""
    factors: list[int] = []
    divisor = 2
    while number > 1:
        while number % divisor == 0:
            factors.insert(0, divisor)
            number //= divisor
        divisor += 1
    return factors


def multiples_for(factor: int, dimensions: int) -> list[int]:
    """As even as they can be: 2 gives 2, 1, 1, and 12 gives 3, 2, 2."""
    multiples = [1] * dimensions
    for prime in prime_factors(factor):
        multiples[multiples.index(min(multiples))] *= prime
    return multiples


def numbers_of(command: Command, name: str) -> list[int]:
    values = command.get(name) or command.miniapp.options[name].default
    if not values or not all(value.isascii() and value.isdigit() for value in values):
        raise Stop(2, f"--weak needs whole numbers for {name} in the miniapp's command")
    return [int(value) for value in values]


def grow_grid(command: Command, factor: int) -> None:
    """Absorbing layers are work too, so it is the grid with them that grows by the factor."""
    if command.get("--model") is not None:
        raise Stop(2, "--weak cannot grow the grid of a --model file")
    shape = numbers_of(command, "--shape")
    layer = numbers_of(command, "--nbl")[0] if "--nbl" in command.miniapp.options else 0
    padding = [2 * layer] * len(shape)
    if command.get("--fs") is not None:  # a free surface has no layer above it
        padding[-1] = layer
    sides = zip(shape, padding, multiples_for(factor, len(shape)))
    command.replace("-d", *(str((side + pad) * times - pad) for side, pad, times in sides))


def grow_lookups(command: Command, factor: int) -> None:
    is_event = [mode.lower() for mode in command.get("--mode") or []] == ["event"]
    name = "--lookups" if is_event else "--particles"
    command.replace(name, str(numbers_of(command, name)[0] * factor))


def grow(command: Command, axis: str, factor: int) -> None:
    """From the problem of one rank or thread to that of `factor` of them."""
    options = command.miniapp.options
    if "--shape" in options:
        grow_grid(command, factor)
    elif axis == "ranks" and command.get("--split") is None:
        return  # each rank does the whole problem as it is
    elif "--lookups" in options:
        grow_lookups(command, factor)
    else:
        raise Stop(2, f"--weak knows no size of {command.miniapp.name} that grows with {axis}")

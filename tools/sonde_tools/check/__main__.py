from ..files import run_command
from . import node, options, pairs


def main() -> int:
    given = options.of_command()
    return pairs.check(given) if given.pairs else node.check(given)


run_command("sonde check", main)

"""scripts/node-check.sh: the lenient check, which judges only answers and times."""

from pathlib import Path

from ..files import run_command
from . import node, options

CHECKOUT = Path(__file__).resolve().parents[3]

run_command("node-check", lambda: node.check(options.of_script(CHECKOUT)))

import argparse
import gc
import sys
from pathlib import Path

from ..arguments import Parser, number
from ..files import Stop, check_writable, one_line, run_command, write_whole
from ..hosts import host_list
from . import page, results, summary, tables

DESCRIPTION = """\
Reads the results of 'sonde check' in folders and their subfolders. It compares like nodes with
each other, so it needs no baseline."""

FOOTER = """\
Examples:
  sonde fleet results --hosts 'gpu[001-200]' --html fleet.html
  sonde fleet node-check-*/ --csv fleet.csv
  sonde fleet results --drain

Exit status: 0 no host is bad, or --drain was given; 1 some are; 2 bad input; 3 no result was read,
or a file cannot be written."""


def parse() -> argparse.Namespace:
    parser = Parser("sonde fleet", DESCRIPTION, FOOTER)
    add = parser.add_argument
    add("places", type=Path, nargs="+", metavar="DIR", help="or a single result")
    add("--hosts", metavar="HOSTS", help="those that should have a result, as n[01-16] or @FILE")
    add("--drain", action="store_true", help="print only the bad hosts, one to a line")
    add("--csv", metavar="FILE", help="write a row for each host; - for stdout")
    add("--html", metavar="FILE", help="write one web page; - for stdout")
    for name, kind, least, default, unit, words in (
        ("--tolerance", float, 0, 5, "PERCENT", "never call a node slow that is within this"),
        ("--stale", float, 0, 20, "HOURS", "a result so much older than most counts as none"),
        ("--nights", int, 1, 10, "N", "the most results of a host in its trend"),
        ("--top", int, 1, 20, "N", "the most lines in each list of the text"),
    ):
        parse_number = number(kind, least, 1e6)
        add(name, type=parse_number, default=default, metavar=unit, help=f"{words} ({default})")
    given = parser.parse_intermixed_args()
    if given.drain + (given.csv == "-") + (given.html == "-") > 1:
        parser.error("only one of --drain, --csv - and --html - can have stdout")
    if "" in (given.csv, given.html):
        parser.error("the name of a file is empty")
    return given


def main() -> int:
    given = parse()
    expected = [] if given.hosts is None else host_list("--hosts", given.hosts)
    for name in (given.csv, given.html):
        if name and name != "-" and not Path(name).exists():
            check_writable(Path(name).parent)
    gc.disable()  # millions of values are kept, and none is in a cycle
    found = results.read_all(given.places, given.nights)
    is_text = not given.drain and "-" not in (given.csv, given.html)
    if not is_text or not found.results:
        for problem in found.problems:
            print(one_line(f"sonde fleet: {problem}"), file=sys.stderr)
    if not found.results:
        places = ", ".join(map(str, given.places))
        raise Stop(3, f"no result of 'sonde check' in {places} could be read")
    fleet = summary.summarise(found, expected, given.tolerance, given.stale, given.nights)
    for name, make in ((given.csv, tables.csv), (given.html, page.html)):
        if name == "-":
            sys.stdout.write(make(fleet))
        elif name:
            write_whole(Path(name), make(fleet))
    bad = [node.host for node in fleet.nodes if node.is_bad]
    if given.drain:
        sys.stdout.writelines(f"{host}\n" for host in bad)
        return 0
    if is_text:
        sys.stdout.write(tables.text(fleet, given.top))
    return 1 if bad else 0


run_command("sonde fleet", main)

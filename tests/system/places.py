"""Reading call sites in reports, and finding the lines that they should name."""

import re

from harness import ROOT


def line_of(program, mark):
    """The number of the line of a test program that ends in the comment `site MARK`."""
    lines = (ROOT / "tests/programs" / program).read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"// site {mark}"))
    return number


def sites_in(report, call):
    """For each site of a call in a table, the first number of its row; sums of rows that recur."""
    found = {}
    for site, number in re.findall(rf"^ *{call} +(\S+(?: \S+:\d+)?) +([\d.]+) ", report, re.M):
        found[site] = found.get(site, 0) + float(number)
    return found

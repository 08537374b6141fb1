"""Includes go one way, as the table in docs/architecture.md says."""

import graphlib
import re

from harness import ROOT, Case

SOURCES = (".c", ".h", ".cpp", ".hpp", ".cu", ".cuh", ".inc")


def allowed_by_the_manual():
    section = (ROOT / "docs/architecture.md").read_text().partition("| May include |")[2]
    allowed = {}
    for line in section.partition("\n\n")[0].splitlines()[2:]:
        parts, others = (re.findall("`(.*?)`", cell) for cell in line.split("|")[1:3])
        allowed |= dict.fromkeys(parts, others)
    reach = {}
    for part in graphlib.TopologicalSorter(allowed).static_order():  # which refuses a cycle
        reach[part] = {part}.union(*(reach[other] for other in allowed[part]))
    return reach


def part_of(path):
    first, second, *_ = path.split("/")
    return second if first in ("profiler", "miniapps") else first


class Layers(Case):
    def test_includes_go_one_way(self):
        reach = allowed_by_the_manual()
        seen = 0
        for top in ("profiler", "miniapps", "support"):
            for file in (one for one in (ROOT / top).rglob("*") if one.suffix in SOURCES):
                own = part_of(file.relative_to(ROOT).as_posix())
                for path in re.findall(r'^#include ["<](\w+/.*)[">]', file.read_text(), re.M):
                    if path.startswith("sonde/"):
                        path = f"include/{path}"
                    if any((base / path).exists() for base in (ROOT, ROOT / "profiler")):
                        seen += 1
                        self.assertIn(part_of(path), reach[own], f"{file} includes {path}")
        self.assertGreater(seen, 500)

"""Includes go one way, as the table in docs/architecture.md says."""

import graphlib
import re
import shutil

from harness import ROOT, Case

MANUAL = "docs/architecture.md"
TOPS = ("profiler", "miniapps", "support")
SOURCES = re.compile(r"\.(c|h|cpp|hpp|cu|cuh|inc)(\.in)?$")
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.*?)[">]', re.M)
SEARCHED = (".", "profiler", "profiler/include", "profiler/compat/include")
# The only places for the headers of libraries that a build may lack.
OPTIONAL = {
    "mpi.h": (
        "miniapps/common/mpi/",
        "profiler/sources/mpi/",
        "profiler/compat/adiak_job.cpp",
        "profiler/compat/include/caliper/cali-mpi.h",
    ),
    "hdf5.h": ("miniapps/common/hdf5/file.cpp",),
    "cupti.h": ("profiler/sources/cuda/",),
}
GPU_LAYER = "profiler/sources/gpu"
VENDOR = re.compile(r"cuda|cupti|cubin|nvidia|nvml|nvtx|\bcu(?-i:[A-Z]\w+)|\b(?-i:CU)\w+", re.I)


def allowed_by_the_manual(root):
    section = (root / MANUAL).read_text(encoding="utf-8").partition("| May include |")[2]
    allowed = {}
    for line in section.partition("\n\n")[0].splitlines()[2:]:
        parts, others = (re.findall("`(.*?)`", cell) for cell in line.split("|")[1:3])
        allowed |= dict.fromkeys(parts, others)
    reach = {}
    for part in graphlib.TopologicalSorter(allowed).static_order():  # which refuses a cycle
        reach[part] = {part}.union(*(reach[other] for other in allowed[part]))
    return reach


def part_of(path):
    first, second, *_ = path.parts
    return second if first in ("profiler", "miniapps") else first


def faults_in(root):
    reach = allowed_by_the_manual(root)
    files = [one for top in TOPS for one in (root / top).rglob("*") if SOURCES.search(one.name)]
    parts = {part_of(file.relative_to(root)) for file in files}
    faults = [f"the table lacks {part}" for part in parts - reach.keys()]
    faults += [f"there is no folder {part}" for part in reach.keys() - parts]
    for file in files:
        name = file.relative_to(root)
        for header in INCLUDE.findall(file.read_text(encoding="utf-8")):
            places = [base / header for base in (file.parent, *(root / one for one in SEARCHED))]
            if found := next((place for place in places if place.is_file()), None):
                part = part_of(found.resolve().relative_to(root))
                is_allowed = part in reach.get(part_of(name), parts)
            else:
                is_allowed = str(name).startswith(OPTIONAL.get(header, ""))
            if not is_allowed:
                faults.append(f"{name} includes {header}")
    return faults


def vendors_in_the_gpu_layer(root):
    """An include of sources/cuda has the vendor's name too."""
    return [
        f"{file.name} names {word}"
        for file in sorted((root / GPU_LAYER).iterdir())
        for word in VENDOR.findall(file.read_text(encoding="utf-8"))
    ]


class Layers(Case):
    def test_the_gpu_layer_knows_no_vendor(self):
        self.assertEqual(vendors_in_the_gpu_layer(ROOT), [])
        copy = shutil.copytree(ROOT / GPU_LAYER, self.dir / GPU_LAYER)
        (copy / "new.hpp").write_text('#include "../cuda/calls.hpp"\nCUcontext current; // cuInit')
        self.assertEqual(
            vendors_in_the_gpu_layer(self.dir),
            [f"new.hpp names {word}" for word in ("cuda", "CUcontext", "cuInit")],
        )

    def test_includes_go_one_way(self):
        self.assertEqual(faults_in(ROOT), [], f"see {MANUAL}")

    def test_each_kind_of_breach_is_found(self):
        root = self.dir.resolve()
        for top in TOPS:
            shutil.copytree(ROOT / top, root / top)
        (root / "docs").mkdir()
        shutil.copy(ROOT / MANUAL, root / MANUAL)
        breaches = {
            "profiler/model/up.hpp": '#include "output/page.hpp"',
            "profiler/core/around.cpp": '#include "../output/page.hpp"',
            "profiler/core/public.cpp": "#  include <caliper/cali.h>",
            "profiler/session/library.cpp": "#include <mpi.h>",
            "miniapps/heat/private.cu": '#include "profiler/core/clock.hpp"',
            "miniapps/heat/across.cpp": '#include "miniapps/acoustic/physics.hpp"',
        }
        for name, line in breaches.items():
            (root / name).write_text(line)
        (root / "miniapps/transfer").rename(root / "miniapps/renamed")
        self.assertCountEqual(
            faults_in(root),
            [f"{name} includes {INCLUDE.match(line)[1]}" for name, line in breaches.items()]
            + ["the table lacks renamed", "there is no folder transfer"],
        )

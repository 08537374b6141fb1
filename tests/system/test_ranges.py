"""NVTX's ranges and Kokkos's sections, which need not nest."""

import re
import sys

from harness import BIN, HAS_CUDA, Case

STARTED = "(NVTX start/end ranges)"
# The calls that Kokkos makes of its tool.
SECTIONS = """
import ctypes, sys, threading, time
tool = ctypes.CDLL(sys.argv[1])
tool.kokkosp_init_library(0, 0, 0, None)
def create(name):
    section = ctypes.c_uint32()
    tool.kokkosp_create_profile_section(name, ctypes.byref(section))
    return section
solver, output, unused = create(b"solver"), create(b"output"), create(b"unused")
def timed(call, argument):
    before = time.monotonic_ns()
    call(argument)
    after = time.monotonic_ns()
    time.sleep(0.01)
    return before, after
def report(name, begin, end):
    print(name, end[0] - begin[1], end[1] - begin[0])
region = timed(tool.kokkosp_push_profile_region, b"region")
first = timed(tool.kokkosp_start_profile_section, solver)
second = timed(tool.kokkosp_start_profile_section, output)
report("region", region, timed(tool.kokkosp_pop_profile_region, None))
report("solver", first, timed(tool.kokkosp_stop_profile_section, solver))
other = threading.Thread(
    target=lambda: report("output", second, timed(tool.kokkosp_stop_profile_section, output)))
other.start()
other.join()
again = create(b"again")
for call in ("start", "stop", "stop", "start", "destroy"):
    getattr(tool, f"kokkosp_{call}_profile_section")(again)
"""


class Ranges(Case):
    def measure(self, command, options=""):
        done = self.run_program(f"sonde run -P runtime-report,sonde-profile,{options} -- {command}")
        self.bounds = {
            name: (int(least), int(most))
            for name, least, most in map(str.split, done.stdout.splitlines())
        }
        self.report = done.stderr
        self.notes = re.findall("^Note: (.*)", done.stderr, re.M)
        return self.profile()

    def nvtx(self, scenario, options=""):
        if not HAS_CUDA:
            self.skipTest("this build has no CUDA")
        return self.measure(f"nvtx_guest {scenario}", options)

    def assert_within_bounds(self, name, ns=None):
        if ns is None:
            rows = [row for row in self.profile().rows.values() if row["name"] == name]
            ns = sum(ns for row in rows for _, ns in row["ns_by_thread"])
        least, most = self.bounds[name]
        self.assertTrue(0.95 * least <= ns <= 1.05 * most, (name, least, ns, most))

    def test_start_and_end_ranges_overlap_and_end_on_any_thread(self):
        self.assertEqual(
            self.nvtx("start_and_end").visits(),
            {
                "region": 1,
                STARTED: 5,
                f"{STARTED}/a": 1,
                f"{STARTED}/io:a": 1,
                f"{STARTED}/short": 3,
            },
        )
        for name in ("region", "a", "io:a"):
            self.assert_within_bounds(name)
        self.assertRegex(self.report, r"\nregion +(\S+) +\1 ")
        self.assertEqual(self.notes, [])

    def test_ranges_of_one_name_count_once_where_they_overlap(self):
        profile = self.nvtx("one_name")
        self.assertEqual(profile.visits()[f"{STARTED}/request"], 2)
        self.assert_within_bounds("request")
        seconds = re.search(r"of one name overlapped.*: ([\d.]+)\.", self.report)[1]
        self.assert_within_bounds("overlap", float(seconds) * 1e9)
        self.assertIn("Ends of NVTX ranges that were not open: 1.", self.notes)
        self.assertRegex(self.report, r"endless \(open\)")

    def test_a_timeline_says_that_it_lacks_them(self):
        self.nvtx("start_and_end", "event-trace")
        self.assertIn("NVTX start/end ranges, which a timeline leaves out: 5.", self.report)
        self.assertEqual(self.notes, [])

    def test_domains_need_not_nest(self):
        self.assertEqual(
            self.nvtx("domains").visits(),
            {
                "outer": 1,
                "outer/one:step": 1,
                "outer/one:step/two:step": 1,
                "outer/two:step": 0,
                "outer/two:step/inner": 1,
            },
        )
        self.assert_within_bounds("one:step")
        self.assert_within_bounds("two:step")
        self.assertEqual(self.bounds["level"], (1, -1))
        self.assertRegex("".join(self.notes), r"^NVTX ranges that outlasted [^:]*: 1\.$")

    def test_ranges_that_are_too_deep_are_counted(self):
        self.assertEqual(len(self.nvtx("deep").rows), 256)
        self.assertRegex(self.notes[-1], r"^NVTX ranges under 256 others[^:]*: 44\.$")

    def test_kokkos_sections(self):
        self.require_no_sanitizer("cannot be loaded into Python")
        (self.dir / "sections.py").write_text(SECTIONS)
        tool = BIN.parent / "lib/libsonde-kokkos.so"
        profile = self.measure(f"{sys.executable} sections.py {tool}", "profile.kokkos")
        group = "(Kokkos sections)"
        self.assertEqual(
            profile.visits(),
            {
                "region": 1,
                group: 4,
                f"{group}/solver": 1,
                f"{group}/output": 1,
                f"{group}/again": 2,
            },
        )
        for name in ("region", "solver", "output"):
            self.assert_within_bounds(name)
        self.assertEqual(self.notes, ["Stops of Kokkos sections that were not running: 1."])

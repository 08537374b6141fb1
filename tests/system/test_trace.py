"""event-trace, in one process."""

import re
import shutil

from harness import AWKWARD_NAMES, HAS_OTF2, ROOT, Case
from traces import ChromeTrace


class Trace(Case):
    def trace(self, scenario, options="", name="trace.json", **keywords):
        config = f"event-trace({options}),sonde-profile"
        self.done = self.run_program(f"host_guest {scenario}", SONDE_CONFIG=config, **keywords)
        return ChromeTrace(self.dir / name)

    def require_otf2(self):
        if not HAS_OTF2 or not shutil.which("otf2-print"):
            self.skipTest("this build has no OTF2, or there is no otf2-print")

    def test_slices_nest_and_add_up_to_the_profile(self):
        trace = self.trace("nested")
        self.assertEqual(trace.counts(), dict(nested=1, setup=1, steps=1, halo=10, solve=5))
        (steps,) = (one for one in trace.slices if one["name"] == "steps")
        solves = [one for one in trace.slices if one["name"] == "solve"]
        self.assertTrue(all(steps["begin"] < s["begin"] < s["end"] < steps["end"] for s in solves))
        total = self.profile().rows["nested/steps/solve"]["wall_ns"]
        self.assertAlmostEqual(sum(s["end"] - s["begin"] for s in solves) / total, 1, places=3)
        self.assertEqual(trace.file["otherData"]["case"], "demo")

    def test_spilled_events_all_come_back_and_leave_no_file(self):
        trace = self.trace("many_events", "output=out/t.json.gz", "out/t.json.gz")
        for track in ("main thread", "thread 1"):
            self.assertEqual(trace.counts(track=track)["r"], 50_000)
        self.assertEqual(self.files(), ["out/t.json.gz", "sonde_profile.json"])

    def test_a_full_disk_is_told_and_leaves_no_part_of_a_file(self):
        config = "event-trace,runtime-report"
        done = self.run_program("host_guest many_events", SONDE_CONFIG=config, limits="-f 200")
        self.assertRegex(done.stderr, r"(?s)there is no trace: .*File too large.*\nPath")
        self.assertEqual(self.files(), [])
        config = "event-trace,output=stdout"
        done = self.run_program("host_guest many_events", SONDE_CONFIG=config, limits="-f 200")
        self.assertRegex(done.stderr, r"Events lost, for want of room: \d{6}\.")
        self.assertRegex(done.stdout, r'"notes":\["Events lost')

    def test_a_descriptor_that_the_program_took_over_is_not_written_to(self):
        done = self.run_program("host_guest closing_descriptors", SONDE_CONFIG="event-trace")
        self.assertIn("the program may have closed it", done.stderr)
        self.assertEqual((self.dir / "own").read_bytes(), b"")

    def test_only_what_lies_between_start_and_stop_is_there(self):
        self.run_program("host_guest start_and_stop event-trace(output=a) event-trace(output=b)")
        self.assertEqual(ChromeTrace(self.dir / "a.json").counts(), {"main": 2, "both spans": 7})
        self.assertEqual(
            ChromeTrace(self.dir / "b.json").counts(), {"main": 1, "both spans": 5, "between": 3}
        )

    def test_filters_and_open_regions(self):
        self.assertEqual(
            set(self.trace("nested", "include_branches=steps,exclude_regions=halo").counts()),
            {"steps", "solve"},
        )
        self.run_program("host_guest early_exit event-trace", status=3)
        self.assertEqual(
            set(ChromeTrace(self.dir / "trace.json").counts()), {"outer", "thrower", "inner"}
        )

    def test_flushing_under_load_loses_no_event(self):
        self.run_program("host_guest flush_under_load event-trace")
        self.assertEqual(set(ChromeTrace(self.dir / "trace.json").counts().values()), {12_000})

    def test_any_name_stays_text(self):
        self.run_program(
            ["host_guest", "named_regions", *AWKWARD_NAMES, b"\xff"], SONDE_CONFIG="event-trace"
        )
        self.assertEqual(
            list(ChromeTrace(self.dir / "trace.json").counts()), [*AWKWARD_NAMES, "\\xff"]
        )

    def test_otf2_is_read_by_its_own_tool_and_replaces_nothing(self):
        self.require_otf2()
        (self.dir / "trace").write_text("mine")
        done = self.run_program(
            "host_guest many_events", SONDE_CONFIG="event-trace,output.format=otf2"
        )
        self.assertIn("trace.1.otf2", done.stderr)
        self.assertEqual((self.dir / "trace").read_text(), "mine")
        printed = self.run_program("otf2-print --warnings-as-errors trace.1.otf2")
        self.assertEqual((printed.stdout.count('Region: "r"'), printed.stderr), (200_000, ""))

    def test_any_name_stays_distinct_in_otf2(self):
        self.require_otf2()
        self.run_program(
            ["host_guest", "named_regions", *AWKWARD_NAMES, b"\xff"],
            SONDE_CONFIG="event-trace,output.format=otf2",
        )
        printed = self.run_program("otf2-print --warnings-as-errors trace.otf2").stdout
        entered = re.findall(r'^ENTER .*?Region: "(.*?)" <\d+>$', printed, re.M)
        escaped = [name.replace("\n", "\\x0a") for name in AWKWARD_NAMES]
        self.assertEqual(entered, [*escaped, "\\xff"])

    def test_version_1_opens(self):
        trace = ChromeTrace(ROOT / "tests/samples/sonde-trace-v1.json")
        self.assertEqual((trace.file["format"], trace.file["version"]), ("sonde-trace", 1))
        self.assertEqual(
            {(a["rank"], b["rank"]) for a, b in trace.arrows("message")}, {(0, 1), (1, 0)}
        )

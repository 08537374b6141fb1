"""Short memory costs the report, and never the program's output or status."""

import re
import shutil

from harness import BIN, HAS_OTF2, Case, strict_json

MB = 1_000_000
TEXTS = "runtime-report,advice,roofline,loop-report(output=stderr),output=report.txt"
TEXTS += ",roofline.calibrate=false,min_share=1"
FILES = "hatchet-region-profile,runtime-profile(output.format=json,output=j.json.gz),spot(output=s)"
OTHERS = (TEXTS, FILES, "html-report,event-trace", "runtime-profile,output.format=csv")
OTF2 = ("event-trace,output.format=otf2",) if HAS_OTF2 else ()
OPTIONS = 'sonde-profile,metadata(file=../m.json),exclude_regions="regex(x+)",mem.highwatermark'
FOREVER = 10**9


class ShortMemory(Case):
    def setUp(self):
        self.require_no_sanitizer("needs memory of its own")
        super().setUp()
        (self.dir / "m.json").write_text('{"a": {"b": [1, {"c": 2.5}]}}')
        self.dir /= "run"
        self.dir.mkdir()

    def check_files(self):
        """They are whole, and no drafts. Returns their names, and removes them."""
        names = sorted(path.name for path in self.dir.iterdir())
        self.assertEqual([name for name in names if name.startswith(".")], [])
        for path in self.dir.glob("*.json"):
            strict_json(path.read_text())
        shutil.rmtree(self.dir)
        self.dir.mkdir()
        return names

    def starved(self, config, first, last):
        # As under `sonde run`, CUPTI is not loaded before CUDA starts: it aborts if a malloc fails.
        cuda = str(BIN.parent / "lib/libsonde-cuda.so")
        command = ["starved_guest", config, str(first), str(last)]
        return self.run_program(command, 7, timeout=60, CUDA_INJECTION64_PATH=cuda)

    def starve(self, config, runs):
        """At that many places in a run, first one allocation fails, and then all from there."""
        whole = self.starved(config, 0, 0).stderr
        count = int(re.search(r"allocations: (\d+)", whole)[1])
        expected = self.check_files()
        self.assertNotEqual(expected, [])
        for first in range(1, count + 1, max(count // runs, 1)):
            for last in (first, FOREVER):
                with self.subTest(config=config, first=first, last=last):
                    done = self.starved(config, first, last)
                    self.assertEqual(done.stdout, "result\n")
                    self.assertNotRegex(done.stderr, "internal error|bad_alloc|while '|no region o")
                    if (names := self.check_files()) != expected:
                        self.assertRegex(
                            done.stderr, "(?m)^(sonde|not added): .*(memory|alloc|loaded)"
                        )
                    self.assertIn(len({"trace", "trace.def", "trace.otf2"} & set(names)), (0, 3))

    def test_allocations_that_fail_while_measuring_and_reporting(self):
        for config in (OPTIONS, *OTHERS):
            self.starve(config, runs=25)
        for config in OTF2:  # its exceptions pass from one library to another
            self.starve(config, runs=150)

    def test_at_length_every_allocation_fails_in_turn(self):
        for config in (OPTIONS, *OTHERS, *OTF2):
            self.starve(config, runs=FOREVER)

    def test_a_profile_that_misses_visits_says_so(self):
        whole = self.starved("sonde-profile", 0, 0).stderr
        visits = self.profile().visits()
        noted = 0
        for first in range(1, int(re.search(r"allocations: (\d+)", whole)[1])):
            self.check_files()
            self.starved("sonde-profile", first, first)
            if self.files() and self.profile().visits() != visits:
                self.assertIn(
                    "for lack of memory", str(self.profile().file.get("omissions")), first
                )
                noted += 1
        self.assertGreater(noted, 0)

    def test_tables_leave_the_program_its_memory(self):
        for limit in ("-v", "-d"):
            for threads in (0, 3):
                done = self.run_program(
                    f"greedy_guest memory 200000 {threads} {220 * MB}",
                    limits=f"{limit} 320000",
                    SONDE_CONFIG="sonde-profile",
                )
                self.assertEqual(done.stdout, "result\n")
                self.assertRegex(done.stderr, "^sonde: there is not enough memory to measure every")
                self.check_files()

    def test_threads_and_libraries_leave_the_program_its_memory(self):
        done = self.run_program(
            f"greedy_guest memory 1 0 {36 * MB}",
            limits="-v 56000",
            SONDE_CONFIG="sonde-profile,sampling,mem.highwatermark,flush.interval=1",
        )
        self.assertRegex(done.stderr, "flush.interval has no effect: there is not enough memory")
        reasons = self.profile().file["unmeasured"]
        self.assertEqual(set(reasons), {"samples", "host_memory"})
        self.assertTrue(all("not enough memory" in reason for reason in reasons.values()))

    def test_folded_visits_are_counted_and_noted(self):
        self.run_program(
            "greedy_guest memory 50000 0 1", limits="-v 100000", SONDE_CONFIG="sonde-profile"
        )
        visits = self.profile().visits()
        (omission,) = self.profile().file["omissions"]
        self.assertEqual(sum(visits.values()), 50_000)
        self.assertAlmostEqual(omission["amount"], visits["(too many paths)"], delta=1)
        self.assertGreater(len(visits), 1000)

    def test_a_report_that_does_not_fit_is_lost_in_one_line(self):
        done = self.run_program(
            f"greedy_guest memory 30000 0 {192 * MB}",
            limits="-d 200000",
            SONDE_CONFIG="sonde-profile",
        )
        lost = "sonde: sonde-profile: the report is lost: there is not enough memory\n"
        self.assertEqual((done.stdout, done.stderr, self.files()), ("result\n", lost, []))

    def test_the_nodes_free_memory_counts_though_no_allocation_would_fail(self):
        (self.dir / "../meminfo").write_text("MemAvailable: 6000 kB\n")
        mount = "mount --bind ../meminfo /proc/meminfo"
        self.require_mount(mount)
        script = f"{mount} && SONDE_CONFIG=sonde-profile greedy_guest memory 50000 0 1"
        done = self.run_program(["unshare", "-rm", "sh", "-c", script])
        self.assertEqual((done.stdout, self.files()), ("result\n", []))
        self.assertIn("the report is lost: there is not enough memory", done.stderr)

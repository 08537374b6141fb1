"""sample-report. The guest burns CPU time by its own clock, so a busy machine changes nothing."""

import shutil
import sys

from harness import BIN, Case, table

PLUGIN = BIN.parent / "lib/libplain_plugin.so"


class Sampler(Case):
    def sample(self, command, options=""):
        self.done = self.run_program(
            f"sonde run -P sample-report,{options} -- {command}", timeout=120
        )
        return self.done.stderr

    def test_known_shares_are_read_within_three_points(self):
        report = self.sample("plain_guest shares", "callpath")
        functions = table(report, "Function")
        for name, share in (("sixty", 60), ("thirty", 30), ("ten", 10)):
            self.assertAlmostEqual(functions[name]["Time %"], share, delta=3, msg=report)
        self.assertAlmostEqual(table(report, "Module")["plain_guest"]["Time (sec)"], 2, delta=0.1)
        self.assertAlmostEqual(table(report, "Call path")["caller"]["Time %"], 40, delta=3)
        self.assertRegex(report, r"\n( +)caller .*\n\1  thirty .*\n(\1    .*\n)*\1  ten ")

    def test_each_thread_is_sampled(self):
        report = self.sample("plain_guest two_threads", "show_threads")
        self.assertRegex(report, r"thread 0 .*\n  \|- sixty .*\n(.*\n)*thread 1 .*\n  \|- thirty ")
        self.assertAlmostEqual(table(report, "Function")["thirty"]["Time (sec)"], 0.3, delta=0.1)

    def test_a_library_loaded_late_resolves_even_once_it_is_gone(self):
        shutil.copy(PLUGIN, self.dir / "late.so")
        report = self.sample("plain_guest late_library ./late.so")
        self.assertRegex(report, r"\nlate_hotspot +late\.so ")
        self.assertGreater(table(report, "Function")["late_hotspot"]["Time %"], 85)

    def test_samples_fall_to_the_region_that_was_open(self):
        done = self.run_program(
            "heat -d 64 64 64 --steps 3000 -t 2 --backend openmp -P sample-report,sonde-profile"
        )
        self.assertRegex(done.stderr, r"(?s)\nPath .*\n  time_loop .*\|- ")
        profile = self.profile()
        counts = {
            path: sum(s["count"] for s in row.get("samples", []))
            for path, row in profile.rows.items()
        }
        self.assertTrue(max(counts, key=counts.get).startswith("main/time_loop"), counts)

    def test_throws_loads_allocations_and_polls_come_to_no_harm(self):
        report = self.sample(
            f"plain_guest hostile_to_samplers {PLUGIN}", "callpath,sample.frequency=1000"
        )
        self.assertEqual(self.done.stdout, "0 calls were interrupted\n")
        self.assertRegex(report, r"libgcc_s|libunwind")

    def test_forked_children_neither_report_nor_hang(self):
        report = self.sample("plain_guest forking", "callpath,sample.frequency=1000")
        self.assertEqual(report.count("Function "), 1)

    def test_a_run_too_short_says_so(self):
        self.assertIn("too short for a sample", self.sample("true", "sample.frequency=1"))

    def test_the_programs_own_handlers_are_left_alone(self):
        self.require_no_sanitizer("fails Python for its leaks")
        script = f"""
import ctypes, os, signal
for number in (signal.SIGURG, signal.SIGPROF):
    signal.signal(number, print)
os.environ["SONDE_CONFIG"] = "sample-report"
ctypes.CDLL("{BIN.parent}/lib/libsonde.so")
ctypes.CDLL("{PLUGIN}").late_hotspot()"""
        done = self.run_program([sys.executable, "-c", script])
        self.assertEqual(done.stdout, "")
        self.assertIn("\nlate_hotspot ", done.stderr)

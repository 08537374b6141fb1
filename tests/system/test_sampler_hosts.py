"""The sampler changes nothing in a fragile program, and says what it has missed."""

import platform
import re
import shutil
import sys

from harness import BIN, Case, module, table

CONFIG = "sample-report,callpath,sample.frequency=1000"


class SamplerHosts(Case):
    def setUp(self):
        self.require_no_sanitizer("needs more stack, and has signals and an allocator of its own")
        super().setUp()

    def sample(self, command, config=CONFIG):
        """The report; the program prints the same as it does alone."""
        done = self.run_program(f"sonde run -P {config} -- {command}", timeout=60)
        self.assertEqual(done.stdout, self.run_program(command).stdout)
        return done.stderr

    def assert_seconds(self, report, function, seconds):
        found = table(report, "Function")[function]["Time (sec)"]
        self.assertAlmostEqual(found, seconds, delta=seconds / 4, msg=report)

    def test_coroutines_with_a_stack_of_one_kilobyte(self):
        self.assert_seconds(self.sample("fragile_guest small_stacks"), "lasting", 0.6)

    def test_the_same_when_the_sampler_is_loaded_and_not_preloaded(self):
        library = BIN.parent / "lib/libsonde.so"
        for scenario in ("small_stacks", "own_signal_stacks"):
            done = self.run_program(
                f"fragile_guest {scenario}", LD_PRELOAD=str(library), SONDE_CONFIG=CONFIG
            )
            self.assertEqual(done.stdout, self.run_program(f"fragile_guest {scenario}").stdout)
            self.assertIn("\nlasting ", done.stderr)

    def test_the_program_sees_only_its_own_signal_stack(self):
        self.assert_seconds(self.sample("fragile_guest own_signal_stacks"), "lasting", 0.9)

    def test_a_stack_that_cannot_be_followed_is_marked(self):
        report = self.sample("fragile_guest bad_return_address")
        self.assertGreater(table(report, "Call path")["(callers unknown)"]["Time %"], 80)
        self.assertRegex(report, r"Note: Samples whose call path is cut.*: \d+\.")

    def test_a_deep_stack_keeps_both_ends(self):
        report = self.sample("fragile_guest deep_stack", f"{CONFIG},max_column_width=1000")
        self.assertRegex(report, r"(?s)\n_start .* deep_phase .* \(frames left out\) .* lasting ")
        self.assertNotRegex(report.partition("Call path")[2], "\ndescend")
        self.assertIn("Note: Samples whose call path is cut", report)

    def test_greenlets(self):
        module(self, "greenlet")
        (self.dir / "switch.py").write_text("""
import greenlet, time
main = greenlet.getcurrent()
def nest(depth):
    if depth:
        return list(map(nest, [depth - 1]))
    while True:
        main.switch()
coroutines = [greenlet.greenlet(nest) for _ in range(8)]
for index, one in enumerate(coroutines):
    one.switch(5 * index)
while time.process_time() < 1:
    for one in coroutines * 100:
        one.switch()""")
        self.assertIn("_greenlet", self.sample(f"{sys.executable} switch.py"))

    def test_no_signal_reaches_the_program_and_blocking_them_hides_nothing(self):
        report = self.sample("fragile_guest watches_all_signals")
        self.assert_seconds(report, "hidden", 0.3)
        self.assert_seconds(report, "lasting", 0.3)

    def test_setuid_still_reaches_every_thread(self):
        self.assert_seconds(self.sample("fragile_guest changes_user"), "lasting", 0.3)

    def test_no_signal_outlives_an_exec(self):
        self.sample("fragile_guest replaces_itself 100")

    def test_exit_from_a_signal_handler(self):
        """Alone, the program is mostly taking the loader's lock, and may hang in exit()."""
        for _ in range(10):
            command = f"sonde run -P {CONFIG} -- fragile_guest exits_from_a_handler"
            done = self.run_program(command, timeout=60)
            self.assertEqual(done.stdout, "")
            self.assertRegex(done.stderr, "Function |malloc")

    def test_exit_from_a_handler_that_interrupted_malloc(self):
        reports = "".join(self.sample("fragile_guest exits_inside_malloc") for _ in range(20))
        if platform.machine() == "x86_64":
            self.assertIn("interrupted malloc or free", reports)

    def test_dlclose_under_the_loaders_lock(self):
        self.assertIn("Function ", self.sample("fragile_guest closes_libraries_in_a_scan"))

    def test_a_handler_that_switches_context_keeps_its_frames(self):
        self.sample("fragile_guest switches_in_a_handler")

    def test_the_program_keeps_room_for_its_threads_and_timers(self):
        for limit in ("--as=500000000", "--sigpending=1000"):
            done = self.run_program(
                f"prlimit {limit} sonde run -P sample-report fragile_guest many_threads"
            )
            self.assertEqual(done.stdout, "2000 threads, timer 0\n", limit)

    def test_names_are_right_or_marked_whatever_becomes_of_a_library(self):
        for scenario, row in (
            ("leaves_its_library_behind", "late_hotspot"),
            ("rewrites_its_library", r"\(file rewritten\)"),
        ):
            shutil.copy(BIN.parent / "lib/libplain_plugin.so", self.dir / "p.so")
            done = self.run_program(f"sonde run -P sample-report fragile_guest {scenario} ./p.so")
            self.assertRegex(done.stderr, rf"^Function .*\n{row} +p\.so ")

    def test_forks_with_any_allocator(self):
        for command in ("forking_allocator", "forking_allocator locks"):
            self.assertIn("\nspin ", self.sample(command))

    def test_threads_shorter_than_a_tick_are_sampled(self):
        """On a busy machine some run between two ticks, and are in the note."""
        report = self.sample("fragile_guest short_threads", "sample-report")
        noted = re.search(r"no sample covers: ([\d.]+)\.\n", report)
        self.assertGreater(table(report, "Function")["brief"]["Time (sec)"], 0.1)
        self.assert_seconds(report, "brief", 1.3 - float(noted[1] if noted else 0))
        self.assert_seconds(report, "lasting", 0.3)

    def test_cpu_time_without_samples_is_noted(self):
        report = self.sample("fragile_guest hides_from_samples")
        for what, seconds in (("that no sample covers", 0.3), ("in child processes", 0.2)):
            noted = re.search(rf"Note: Seconds of CPU time {what}.*: ([\d.]+)\.\n", report)
            self.assertAlmostEqual(float(noted[1]), seconds, delta=0.08)
        self.assertNotIn("Note: Seconds", self.sample("plain_guest two_threads", "sample-report"))

    def test_cpu_time_before_a_preloaded_sampler_is_noted(self):
        command = ["sonde", "run", "-P", "sample-report", "plain_guest", "two_threads"]
        script = (
            f"import os, time\nwhile time.process_time() < 0.5: pass\nos.execvp('sonde', {command})"
        )
        report = self.run_program([sys.executable, "-c", script]).stderr
        self.assertGreater(float(re.search(r"no sample covers: ([\d.]+)\.\n", report)[1]), 0.4)

    def test_samples_stay_with_a_library_that_another_replaces(self):
        for name in ("busy.so", "idle.so"):
            shutil.copy(BIN.parent / "lib/libplain_plugin.so", self.dir / name)
        report = self.sample("fragile_guest swaps_libraries ./busy.so ./idle.so")
        self.assertRegex(report, r"\nbrief_hotspot +busy\.so ")
        self.assertNotRegex(report, r"brief_hotspot +idle\.so")

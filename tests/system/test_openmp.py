"""The OpenMP source, on GCC's runtime and, where there is one, on LLVM's."""

import re
import shutil
import sys
from pathlib import Path

from harness import BIN, STEADY_ADDRESSES, Case, table
from traces import ChromeTrace

OFF = {"LD_PRELOAD": str(BIN.parent / "lib/libsonde-openmp.so")}
ON = {**OFF, "SONDE_CONFIG": "sonde-profile,profile.openmp,sampling"}
STRESSED = f"{ON['SONDE_CONFIG']},sample.frequency=1000,mem.highwatermark,flush.interval=0.05"
STRESSED += ",event-trace,trace.openmp"


class Openmp(Case):
    variables = {}

    def use_llvm(self):
        """LLVM's runtime has GCC's entry points, and can stand in for it."""
        found = sorted(Path("/usr/lib").glob("llvm-*/lib/libomp.so.5"))
        if not found:
            self.skipTest("there is no libomp")
        (self.dir / "libgomp.so.1").symlink_to(found[-1])
        self.variables = {"LD_LIBRARY_PATH": str(self.dir)}

    def measure(self, scenario, config):
        return self.run_program(f"sonde run -P {config} plain_guest {scenario}", **self.variables)

    def check_uneven_team(self, name):
        report = self.measure(
            "uneven_team", "openmp-report,show_threads,event-trace,trace.openmp"
        ).stderr
        rows = table(report, "Path")
        region = next(iter(rows))
        self.assertRegex(region, name)
        self.assertEqual(rows[region]["#Threads"], 3)
        for thread, work in (("thread 0", 0.1), ("thread 1", 0), ("thread 2", 0.2)):
            self.assertGreaterEqual(rows[thread]["Time (work)"], 0.99 * work, report)
            self.assertGreaterEqual(rows[thread]["Time (barrier)"], 0.5 * (0.3 - work), report)
            self.assertLessEqual(rows[thread]["Time (thread)"], rows[region]["Time (thread)"])
        self.assertAlmostEqual(rows[region]["Work %"] + rows[region]["Barrier %"], 100, places=1)
        trace = ChromeTrace(self.dir / "trace.json")
        self.assertEqual(trace.counts(track="thread 1"), {region: 1, "omp barrier": 2})
        last = max(trace.slices, key=lambda one: one["end"])
        self.assertEqual(last["track"], "main thread")  # idling afterwards is not waiting

    def check_tasks(self):
        rows = table(self.measure("tasks", "openmp-report,sonde-profile").stderr, "Path")
        self.assertGreaterEqual(next(iter(rows.values()))["Time (work)"], 0.399)
        visits = self.profile().visits()
        self.assertEqual(sum(n for path, n in visits.items() if path.endswith("omp task")), 8)

    def check_constructs(self):
        done = self.measure("constructs", "sonde-profile,profile.openmp,event-trace,trace.openmp")
        self.assertEqual((done.stdout, done.stderr), ("21 5243\n", ""))
        profile = self.profile()
        nested = [
            n
            for path, n in profile.visits().items()
            if re.fullmatch("omp parallel[^/]*/omp parallel[^/]*", path)
        ]
        self.assertEqual(nested, [200])
        self.assertFalse(any(row.get("left_open") for row in profile.rows.values()))

    def test_work_and_waiting_of_each_thread(self):
        self.check_uneven_team(r"omp parallel uneven_team #\d")

    def test_work_and_waiting_through_ompt(self):
        self.require_no_sanitizer("puts a frame between libomp and its caller")
        self.use_llvm()
        self.check_uneven_team(r"omp parallel uneven_team\+0x")

    def test_a_task_run_at_a_barrier_is_work(self):
        self.check_tasks()

    def test_tasks_through_ompt(self):
        self.use_llvm()
        self.check_tasks()

    def test_every_construct_keeps_its_result(self):
        self.check_constructs()

    def test_constructs_through_ompt(self):
        self.use_llvm()
        self.check_constructs()

    def test_thousands_of_rounds_are_right_with_the_profiler_absent_off_and_on(self):
        self.require_no_sanitizer("must be the first library")
        for variables in ({}, OFF, ON):
            done = self.run_program("openmp_rounds 3000", OMP_NUM_THREADS="4", **variables)
            self.assertEqual(done.stdout, "3000 3000 3000 3000 3000\n", variables)
        visits = self.profile().visits()
        tasks = sum(n for path, n in visits.items() if re.match(".* tasks #.*omp task$", path))
        self.assertEqual(tasks, 3000 * 464)
        waits = sum(n for path, n in visits.items() if re.match(".* dependences .*taskwait$", path))
        self.assertEqual(waits, 3000 * 6)

    def test_no_entry_point_writes_to_its_callers_frame(self):
        self.require_no_sanitizer("must be the first library")
        alone = self.run_program("guarded_frame").stdout
        if "not known" in alone:
            self.skipTest(alone)
        for variables in (OFF, ON):
            self.assertEqual(self.run_program("guarded_frame", **variables).stdout, "2 calls\n")

    def test_the_source_and_the_sampler_under_thread_sanitizer(self):
        if not (BIN / "sources_stress").exists():
            self.skipTest("this build has no ThreadSanitizer of its own")
        self.run_program(
            f"{STEADY_ADDRESSES} env SONDE_CONFIG={STRESSED} sources_stress",
            TSAN_OPTIONS="halt_on_error=1",
        )
        rows = self.profile().rows
        tasks = sum(row["visits"] for path, row in rows.items() if path.endswith("task/in a task"))
        self.assertEqual(tasks, 300)
        self.assertLessEqual({"omp critical", "omp lock"}, {row["name"] for row in rows.values()})
        self.assertGreater(sum(one["count"] for one in rows["step"]["samples"]), 100)

    def test_a_region_is_not_named_after_a_library_that_was_there_before(self):
        self.require_no_sanitizer("fails Python for its leaks")
        plugin = (BIN.parent / "lib/libplain_plugin.so").read_bytes()
        (self.dir / "a.so").write_bytes(plugin)
        (self.dir / "b.so").write_bytes(plugin.replace(b"numbers._omp_fn", b"numberz._omp_fn"))
        script = """
import ctypes, _ctypes
for name in ("./a.so", "./b.so"):
    library = ctypes.CDLL(name)
    library.sum_of_thread_numbers()
    _ctypes.dlclose(library._handle)"""
        done = self.run_program(
            ["sonde", "run", "-P", "openmp-report", sys.executable, "-c", script]
        )
        self.assertEqual(re.findall(r"sum_of_thread_(\w+)", done.stderr), ["numbers", "numberz"])

    def test_a_miniapp_needs_no_sonde_run_and_other_reports_keep_their_shape(self):
        command = (
            "heat -d 20 20 20 --steps 5 -t 2 --backend openmp -P runtime-report(output=stdout)"
        )
        plain, both = (self.run_program(command + more) for more in ("", ",openmp-report"))
        self.assertEqual(list(table(both.stdout, "Path")), list(table(plain.stdout, "Path")))
        self.assertRegex(both.stderr, r"(?s)time_loop +2 .*omp parallel ")

    def test_each_library_keeps_the_runtime_that_it_was_bound_to(self):
        plugin = BIN.parent / "lib/libplain_plugin.so"
        needed = re.search(r"libgomp.so.1 => (\S+)", self.run_program(["ldd", plugin]).stdout)
        if not needed:
            self.skipTest("the tests were not built with libgomp")
        for source, name in ((needed[1], "libgomq.so.1"), (plugin, "second.so")):
            (self.dir / name).write_bytes(
                Path(source).read_bytes().replace(b"libgomp.so.1", b"libgomq.so.1")
            )
        shutil.copy(self.dir / "second.so", self.dir / "third.so")
        script = f"""
from ctypes import CDLL, RTLD_GLOBAL
own = CDLL("./second.so")
first = CDLL("{plugin}", RTLD_GLOBAL)
overruled = CDLL("./third.so")
print([library.sum_of_thread_numbers() for library in (own, first, overruled)])"""
        done = self.run_program(
            ["sonde", "run", "-P", "openmp-report", sys.executable, "-c", script],
            LD_LIBRARY_PATH=".",
        )
        self.assertEqual(done.stdout, "[6, 6, 6]\n")
        self.assertIn("omp parallel sum_of_thread_numbers", done.stderr)

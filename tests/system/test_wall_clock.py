"""sample.clock=wall. A busy machine makes waits longer, so the tests ask only for least times."""

import os
import re
import sys

from harness import BIN, ROOT, Case, table
from sampled import Stacks, marked_lines

LINES = marked_lines((ROOT / "tests/programs/blocking_guest.cpp").read_text())
MOST_OF_A_WAIT = 0.12


class WallClock(Case):
    def require_stacks_of_blocked_threads(self):
        if not os.path.exists("/proc/self/syscall") or os.uname().machine != "x86_64":
            self.skipTest("this system does not show the whole stack of a blocked thread")

    def test_each_wait_is_under_its_function_and_none_ends_early(self):
        self.require_stacks_of_blocked_threads()
        report = self.run_program(
            "sonde run -P sample-report,sonde-profile,sample.clock=wall -- blocking_guest",
            OMP_WAIT_POLICY="passive",
        ).stderr
        profile = self.profile()
        stacks = Stacks(profile)
        for call in ("nanosleep", "poll", "select", "epoll_wait", "pthread_join"):
            path = rf";main;in_{call};in_{call} \[blocked[ \w]*\]$"
            self.assertGreater(stacks.seconds(path), MOST_OF_A_WAIT, f"{call}\n{stacks}")
        self.assertGreater(stacks.seconds(r"in_sem_timedwait \[blocked"), MOST_OF_A_WAIT)
        self.assertGreater(stacks.seconds(line=LINES["nanosleep"]), MOST_OF_A_WAIT)
        self.assertGreater(stacks.seconds(";main;compute"), MOST_OF_A_WAIT)
        self.assertRegex(report, r"\nin_poll \[blocked in poll\] ")
        self.assertRegex(report, r"\nin_pthread_join \[block")

        # The idle team is in a note, and not in the tables.
        wall = profile.root["wall_ns"] / 1e9
        self.assertAlmostEqual(stacks.seconds(";main;") / wall, 1, delta=0.2)
        self.assertLess(stacks.seconds(), 1.5 * wall)
        self.assertGreater(float(re.search(r"helper threads.*: (\d+)", report)[1]), 1)

        self.assertEqual(profile.file["metadata"]["sample.clock"], "wall")
        saved = self.run_program("sonde report -P sample-report sonde_profile.json").stdout
        self.assertIn("These samples are of wall time", saved)

    def test_reports_of_both_clocks_in_one_run(self):
        self.run_program(
            "sonde run -P 'sample-report(output=cpu),sonde-profile(sample.clock=cpu),"
            "sample-report(output=wall,sample.clock=wall)' -- blocking_guest"
        )
        cpu, wall = ((self.dir / name).read_text() for name in ("cpu", "wall"))
        self.assertIn("[blocked", wall)
        self.assertNotIn("[blocked", cpu + (self.dir / "sonde_profile.json").read_text())
        self.assertAlmostEqual(
            table(cpu, "Module")["blocking_guest"]["Time (sec)"], 0.2, delta=0.06
        )
        coverage = re.search(r"These .* CPU time, and cover (\d+)% .*sample.clock=wall .*", cpu)
        self.assertLess(int(coverage[1]), 30)
        saved = self.run_program("sonde report -P sample-report sonde_profile.json").stdout
        self.assertIn(coverage[0], saved)
        asked = self.run_program(
            "sonde report -P sample-report,sample.clock=wall sonde_profile.json"
        )
        self.assertIn("this profile was saved without sample.clock=wall", asked.stdout)

    def test_time_without_a_core_is_in_the_function_that_wanted_one(self):
        core = min(os.sched_getaffinity(0))
        rival = self.start(["taskset", "-c", str(core), "sh", "-c", "while :; do :; done"])
        report = self.run_program(
            f"sonde run -P sample-report,sonde-profile,sample.clock=wall -- "
            f"taskset -c {core} plain_guest two_threads"
        ).stderr
        rival.terminate()
        self.assertGreater(Stacks(self.profile()).seconds(";sixty"), 1.5 * 0.6, report)
        self.assertIn("was ready to run, and had no core", report)

    def test_without_registers_a_wait_keeps_its_region_and_its_python_line(self):
        self.require_no_sanitizer("fails Python for its leaks")
        if not (3, 10) <= sys.version_info[:2] <= (3, 13):
            self.skipTest("Sonde does not read the frames of this Python")
        hide = "mount --bind /dev/null /proc/$$/task/$$/syscall"
        self.require_mount(f"sh -c '{hide}'")
        (self.dir / "nap.py").write_text(
            "import ctypes, time\n"
            f"ctypes.CDLL('{BIN.parent}/lib/libsonde.so').sonde_detail_begin(b'rest', 4)\n"
            "time.sleep(0.2)\n"
        )
        run = (
            f"sonde run -P sample-report,sonde-profile,sample.clock=wall -- {sys.executable} nap.py"
        )
        report = self.run_program(["unshare", "-rm", "sh", "-c", f"{hide} && exec {run}"]).stderr
        stacks = Stacks(self.profile())
        found = stacks.seconds(r"<module> \[blocked\]$", row="rest", line=3)
        self.assertGreater(found, MOST_OF_A_WAIT, stacks)
        self.assertIn("blocked time with no native stack", report)

    def test_the_tools_of_a_job_script_do_not_report(self):
        done = self.run_program("sonde run -P sample-report,sample.clock=wall sh -c 'sleep 0.2; :'")
        self.assertEqual(done.stderr, "")

    def test_another_clock_is_refused(self):
        done = self.run_program("sonde run -P sample-report,sample.clock=gpu -- true", status=2)
        self.assertIn("expected cpu or wall, not 'gpu'", done.stderr)

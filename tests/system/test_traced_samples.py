"""The samples in a trace. A busy machine makes waits longer, so only least times are asked for."""

import os
import sys

from harness import ROOT, Case
from played import played
from sampled import Stacks, marked_lines

LINES = marked_lines((ROOT / "tests/programs/blocking_guest.cpp").read_text())
MOST_OF_A_WAIT = 0.12


class TracedSamples(Case):
    def setUp(self):
        super().setUp()
        if not os.path.exists("/proc/self/syscall") or os.uname().machine != "x86_64":
            self.skipTest("this system does not show the whole stack of a blocked thread")

    def samples(self, name="trace.json"):
        return [one for one in played(self, name) if one.kind == "sample"]

    def seconds(self, samples, name, is_blocked):
        return sum(s.bytes for s in samples if (s.frame.name, s.tag) == (name, is_blocked)) / 1e9

    def test_waits_are_named_in_the_trace_and_in_no_other_report(self):
        self.run_program(
            "sonde run -P 'event-trace(sampling,trace.openmp),sonde-profile(sampling),"
            "event-trace(output=plain.json)' -- blocking_guest",
            OMP_WAIT_POLICY="passive",
        )
        samples = self.samples()
        waits = ["in_nanosleep", "in_poll", "in_select", "in_epoll_wait", "in_pthread_join"]
        for name in waits:
            self.assertGreater(self.seconds(samples, name, True), MOST_OF_A_WAIT, name)
        blocked = [one for one in samples if one.tag and one.frame.name in waits]
        self.assertEqual(list(dict.fromkeys(one.frame.name for one in blocked)), waits)
        self.assertEqual(blocked[0].frame.line, LINES["nanosleep"])
        self.assertGreater(sum(one.bytes for one in samples if not one.tag) / 1e9, MOST_OF_A_WAIT)
        # The team's workers only idle.
        self.assertLess(sum(one.bytes for one in samples if one.track and one.tag) / 1e9, 0.5)
        self.assertEqual(self.samples("plain.json"), [])
        stacks = Stacks(self.profile())
        self.assertEqual(stacks.seconds("blocked"), 0)
        self.assertAlmostEqual(stacks.seconds(";compute"), 0.2, delta=0.06)

    def test_python_functions_on_their_threads_and_in_their_regions(self):
        self.require_no_sanitizer("fails Python for its leaks")
        if not (3, 10) <= sys.version_info[:2] <= (3, 13):
            self.skipTest("Sonde does not read the frames of this Python")
        (self.dir / "naps.py").write_text(
            "import ctypes, threading, time\n"
            "sonde = ctypes.CDLL(None)\n"
            "def nap(): time.sleep(0.3)\n"
            "def load():\n"
            "    sonde.sonde_detail_begin(b'input', 5); nap()\n"
            "    sonde.sonde_detail_end(b'input', 5)\n"
            "worker = threading.Thread(target=load)\n"
            "worker.start(); worker.join()\n"
        )
        for option, name, line in ("", "nap", 3), (",callsite.skip=nap", "load", 5):
            self.run_program(
                f"sonde run -P event-trace,sampling{option} -- {sys.executable} naps.py"
            )
            samples = [
                s for s in self.samples() if (s.track, s.row, s.frame.line) == (1, "input", line)
            ]
            self.assertGreater(self.seconds(samples, name, True), MOST_OF_A_WAIT)

"""`sonde check` with its own suite, in real time. It needs a quiet node."""

import subprocess

from harness import BIN, Case, gpu_problem


class NodeCheckPerf(Case):
    def check(self, status, *options):
        return self.run_program(["sonde", "check", "--baselines=kept", *options], status).stdout

    def catches(self, kind, rival):
        self.check(0, "--only", kind, "--record")
        self.assertNotIn("no baseline", self.check(0, "--only", kind))
        with subprocess.Popen([BIN / "heat", *rival.split()], stdout=subprocess.DEVNULL) as process:
            try:
                return self.check(1, "--only", kind)
            finally:
                process.kill()

    def test_this_node_passes(self):
        """Against the baselines in the usual place, if there are any."""
        self.assertIn("\nPassed", self.run_program("sonde check").stdout)

    def test_a_competing_process_on_the_cpu(self):
        report = self.catches("cpu", "-d 300 300 300 --steps 1000000 --backend openmp")
        self.assertRegex(report, "heat-cpu .* SLOW: main/time_loop.*; other processes took")

    def test_a_competing_process_on_the_gpu(self):
        if gpu_problem():
            self.skipTest(gpu_problem())
        self.assertRegex(
            self.catches("gpu", "-d 512 512 512 --steps 1000000"), "heat .* SLOW: .*main/time_loop"
        )

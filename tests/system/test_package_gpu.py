"""The main job on a GPU, from an installed tree."""

from harness import GpuCase, table
from installed import MAIN_JOB, InstalledCase


class PackageGpu(GpuCase, InstalledCase):
    def test_the_main_job_runs_from_a_moved_tree(self):
        program = self.install("miniapps") / "bin/XSBench"
        self.assert_runs_from_the_tree(program)
        done = self.run_program([program, *MAIN_JOB, "cuda-activity-report"])
        self.assertIn("(Valid)", done.stdout)
        self.assertGreater(table(done.stderr, "Path")["simulation"]["GPU Time"], 0)

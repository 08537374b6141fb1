"""The parts of the README and the tutorial that need a GPU."""

import importlib.util

from harness import GpuCase
from manual import GPU_EXERCISES, ManualCase


class TutorialGpu(GpuCase, ManualCase):
    def test_commands(self):
        self.run_blocks(lambda needs: needs == {"gpu"})

    def test_commands_with_kokkos(self):
        self.require_kokkos()
        self.run_blocks(lambda needs: "kokkos" in needs)

    def test_commands_with_pytorch(self):
        if not importlib.util.find_spec("torch"):
            self.skipTest("Python has no torch")
        self.run_blocks(lambda needs: "torch" in needs)

    def test_starters_fail_and_solutions_pass(self):
        for number in GPU_EXERCISES:
            with self.subTest(number):
                self.check_exercise(number)

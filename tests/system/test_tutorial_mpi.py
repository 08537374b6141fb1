"""The parts of the README and the tutorial that need MPI."""

from manual import ManualCase


class TutorialMpi(ManualCase):
    def setUp(self):
        super().setUp()
        self.require_mpi()

    def test_commands(self):
        self.run_blocks(lambda needs: "mpi" in needs and "gpu" not in needs)

    def test_the_starter_fails_and_the_solution_passes(self):
        self.check_exercise(7)

    def test_a_single_rank_is_no_solution(self):
        """That is what the launcher of another MPI library starts."""
        alone = "sh -c 'exec \"$1\"'"
        done = self.run_program(["scripts/exercise.sh", "7"], 1, SONDE_MPIEXEC=alone)
        self.assertIn("one job of 2 ranks, not 1", done.stdout)

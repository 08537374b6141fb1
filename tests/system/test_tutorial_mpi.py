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

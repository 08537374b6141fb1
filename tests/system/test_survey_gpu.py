"""A survey of the user's own, and 2-D grids, on a real GPU."""

from harness import GpuCase
from stencil_cases import HALO_MODES
from survey_cases import DEVITO, SurveyCase


class SurveyGpu(GpuCase, SurveyCase):
    backend = "--backend cuda"

    def test_devitos_figures(self):
        self.check_devitos_figures()
        self.check_devitos_figures("--variant plain", cases=DEVITO[::2])

    def test_every_order_and_tuning_in_2d(self):
        self.check_every_order_in_2d()
        self.assert_verified("acoustic -d 3000 2100 -so 8 --steps 9 --start noise -a max")
        self.assert_verified("acoustic -d 1 3 --nbl 0 -so 16 --fs -k OT4 --steps 50")

    def test_shots(self):
        self.check_shots()

    def test_ranks_agree_in_2d(self):
        self.require_mpi()
        command = "acoustic -d 30 27 --spacing 12 9 --nbl 3 --steps 12 --start noise -k OT4 --fs"
        self.check_ranks_agree(command, [(4, mode) for mode in HALO_MODES[::3]])
        self.check_devitos_figures(ranks=4, cases=[DEVITO[1], DEVITO[5]])

"""A survey of the user's own, and 2-D grids, over ranks."""

from stencil_cases import HALO_MODES
from survey_cases import DEVITO, SurveyCase


class SurveyMpi(SurveyCase):
    def setUp(self):
        self.require_mpi()
        super().setUp()

    def test_devitos_figures_with_receivers_across_the_cuts(self):
        self.check_devitos_figures(ranks=4, cases=[DEVITO[1], *DEVITO[5:]])

    def test_ranks_agree_in_2d(self):
        command = "acoustic -d 30 27 --spacing 12 9 --nbl 3 -interp sinc --steps 12 --start noise"
        self.check_ranks_agree(f"{command} -k OT4 --fs", list(zip((4, 6, 4, 4), HALO_MODES)))

    def test_shots_are_divided_and_the_last_round_is_short(self):
        self.check_shots(2)

    def test_ranks_that_outnumber_the_shots_share_each(self):
        self.check_shots(4)

    def test_restart_with_listed_receivers(self):
        command = f"{self.survey(2, interp='sinc')} -dtype float64 --start noise"
        self.solve(f"{command} --steps 9 --checkpoint c.h5 --checkpoint-every 4", 4)
        resumed = self.traces(f"{command} --steps 20 --restart c.h5", 3)
        self.np.testing.assert_allclose(resumed, self.traces(f"{command} --steps 20"), atol=1e-11)

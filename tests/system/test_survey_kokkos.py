"""A survey of the user's own, and 2-D grids, on whichever device this build's Kokkos has."""

from survey_cases import SurveyCase


class SurveyKokkos(SurveyCase):
    backend = "--backend kokkos"

    def setUp(self):
        self.require_kokkos()
        super().setUp()

    def test_devitos_figures(self):
        self.check_devitos_figures()

    def test_every_order_in_2d(self):
        self.check_every_order_in_2d()

    def test_shots(self):
        self.check_shots()

"""What the tests of acoustic's two-step variant share, on every backend that has it."""

from survey_cases import SurveyCase

TWO_STEP = "--variant two-step"


class TwoStepCase(SurveyCase):
    def assert_same_bits(self, command, others):
        """As the tuned variant on one rank. `others` are pairs of options and a rank count."""
        self.solve(f"{command} --variant tuned --checkpoint one.h5")
        for options, ranks in others:
            with self.subTest(command, options=options, ranks=ranks):
                result = self.solve(f"{command} {options} --checkpoint other.h5", ranks)
                self.assert_same_state("one.h5", "other.h5")
        return result

    def check_every_order_in_pairs(self, more=("",)):
        """The sides are no multiple of any tile, and an odd step is left over."""
        for order in (2, 4, 6, 8):
            surfaces = ("", "--fs") if order % 4 else ("--fs", "")
            for dtype, surface in zip(("float32", "float64"), surfaces):
                command = f"acoustic -d 19 61 131 --nbl 4 --steps 9 --start noise -so {order}"
                result = self.assert_same_bits(
                    f"{command} -dtype {dtype} -interp sinc {surface}",
                    [(f"{TWO_STEP} {options}", None) for options in more],
                )
                self.assertEqual(result["variant"], "two-step")
                self.assertEqual(result["parameters"]["timed_passes"], 5)

    def check_surveys_in_pairs(self):
        self.assert_same_bits(f"{self.survey(3, fs=True)} --steps 40", [(TWO_STEP, None)])
        thin = "acoustic -d 1 2 3 --nbl 0 -so 8 --fs --steps 30"
        self.assert_same_bits(thin, [(f"{TWO_STEP} -a max --repeat 2", None)])
        self.check_restart(f"acoustic -d 11 12 13 --nbl 3 --fs --start noise {TWO_STEP}")

    def check_pairs_over_ranks(self):
        self.require_mpi()
        cube = "acoustic -d 20 20 25 --nbl 3 -interp sinc --steps 13 --start noise"
        modes = [(8, "overlap"), (4, "basic"), (3, "full"), (8, "diag")]
        runs = [(f"{TWO_STEP} --halo {mode}", ranks) for ranks, mode in modes]
        self.assert_same_bits(f"{cube} --fs --source 142 143 160", runs)
        deep = "acoustic -d 9 10 300 --nbl 1 -so 2 --fs --steps 8 --start noise"
        self.assert_same_bits(deep, [(TWO_STEP, 2)])
        self.check_restart(f"acoustic -d 21 22 23 --nbl 3 --start noise {TWO_STEP}", 2, 3)

"""acoustic's two-step variant on the CPU, and the choice of the default variant."""

from harness import Profile
from two_step_cases import TWO_STEP, TwoStepCase


class TwoStep(TwoStepCase):
    def test_every_order_gives_the_bits_of_tuned_on_any_threads(self):
        self.check_every_order_in_pairs(("-t 1", "-t 6"))

    def test_many_strips_and_threads_with_thin_blocks(self):
        command = "acoustic -d 9 150 2500 --nbl 2 --steps 4 --start noise"
        self.assert_same_bits(command, [(f"{TWO_STEP} -t {n}", None) for n in (1, 2)])
        command = "acoustic -d 7 6 9 --nbl 1 -so 8 --steps 4 --start noise"
        self.assert_same_bits(command, [(f"{TWO_STEP} -t {n}", None) for n in (7, 16)])

    def test_surveys_and_restarts(self):
        self.check_surveys_in_pairs()

    def test_ranks_agree(self):
        self.check_pairs_over_ranks()

    def test_it_halves_the_messages(self):
        self.require_mpi()
        self.solve(
            f"acoustic -d 40 9 9 --nbl 0 --steps 10 {TWO_STEP} -P sonde-profile,output=p%rank%", 2
        )
        self.assertEqual(Profile(self.dir / "p0.json").rows["main/time_loop/send"]["visits"], 5)

    def test_it_is_the_default_for_large_grids_of_low_order(self):
        large = "acoustic -d 90 90 90 --steps 2"
        for command, variant in {
            large: "two-step",
            f"{large} -so 6": "tuned",
            f"{large} -k OT4": "tuned",
            "acoustic -d 20 20 20 --steps 2": "tuned",
        }.items():
            self.assertEqual(self.solve(command)["variant"], variant, command)

    def test_what_it_cannot_do_is_refused(self):
        for options, reason in {"-nd 2": "3-D grids", "-k OT4": "OT2", "-so 10": "up to 8"}.items():
            self.assert_refused(f"acoustic {self.backend} {TWO_STEP} {options}", reason)

    def test_graphs_are_for_cuda(self):
        for app in ("acoustic", "heat"):
            self.assert_refused(f"{app} {self.backend} --launch graph", "is for the cuda backend")

    def test_a_rate_from_rest_says_so(self):
        command = f"acoustic {self.backend} -d 9 9 9 --nbl 2 --steps 2"
        self.assertRegex(self.run_program(command).stdout, r"Rate: .*\nNote: .*mostly on zeros")
        self.assertNotIn("zeros", self.run_program(f"{command} --start noise").stdout)

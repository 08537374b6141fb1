"""acoustic's two-step variant, and the CUDA graphs of both stencils, on a real GPU."""

import itertools

from harness import GpuCase
from two_step_cases import TWO_STEP, TwoStepCase

GRAPH = "--launch graph"


class TwoStepGpu(GpuCase, TwoStepCase):
    backend = "--backend cuda"

    def test_every_order_gives_the_bits_of_tuned(self):
        self.check_every_order_in_pairs()

    def test_long_marches_and_the_default(self):
        """The first grid suits the wide tiles, and the second the narrow ones."""
        for grid, order in itertools.product(("300 276 246", "300 254 182"), (2, 4)):
            command = f"acoustic -d {grid} --nbl 5 -so {order} --steps 4 --start noise"
            result = self.assert_same_bits(command, [(f"{TWO_STEP} -a max", None), ("", None)])
            self.assertEqual(result["variant"], "two-step")

    def test_surveys_and_restarts(self):
        self.check_surveys_in_pairs()

    def test_ranks_agree(self):
        self.check_pairs_over_ranks()

    def test_graphs_give_the_bits_of_streams(self):
        graphs = [
            (f"{GRAPH} --repeat 2", None),
            (f"{GRAPH} {TWO_STEP} --checkpoint-every 77", None),
        ]
        self.assert_same_bits(f"{self.survey(3, fs=True)} --steps 201", graphs)
        self.assert_same_bits("acoustic -d 9 14 31 --nbl 4 --steps 201", graphs)
        self.assert_same_bits("acoustic -d 50 60 -k OT4 --steps 99", graphs[:1])
        self.assert_same_bits("heat -d 20 21 22 --steps 250", graphs[:1])
        self.assert_verified(f"heat -d 20 21 22 --steps 250 {GRAPH} {TWO_STEP}")

    def test_each_shot_gets_graphs_of_its_own(self):
        self.write_places("s.csv", [(15, 30, 45), (100, 120, 60)])
        self.assert_verified(f"acoustic -d 12 12 12 --nbl 3 --steps 70 --shots s.csv {GRAPH}")

    def test_a_graph_is_captured_once_and_holds_32_steps(self):
        self.solve(f"acoustic -d 9 9 9 --steps 320 {GRAPH} -P sonde-profile,profile.cuda")
        profile = self.profile()
        calls = {
            name: profile.rows[f"main/time_loop/{name}"]["visits"]
            for name in ("cudaGraphInstantiate", "cudaGraphLaunch")
        }
        self.assertEqual(calls, {"cudaGraphInstantiate": 1, "cudaGraphLaunch": 10})
        self.assertEqual(profile.gpu("count", "main/time_loop", kernel="sweep_tuned"), 320)

    def test_graphs_are_for_one_rank(self):
        self.require_mpi()
        done = self.run_program(f"heat {self.backend} {GRAPH}", ranks=2, status=2)
        self.assertIn("is for one rank", done.stderr)

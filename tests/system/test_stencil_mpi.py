"""The stencils over MPI, on the CPU."""

import random

from harness import Profile, module
from stencil_cases import BRICK, HALO_MODES, SEAMS, StencilCase

EVERY_MODE = [(8, mode) for mode in HALO_MODES]
EVERY_COUNT = [(1, "full"), (2, "overlap"), (3, "basic"), (3, "full"), (4, "diag"), (4, "overlap")]


class StencilMpi(StencilCase):
    def setUp(self):
        self.require_mpi()
        super().setUp()

    def test_every_mode_agrees(self):
        self.check_ranks_agree(f"acoustic {SEAMS} -so 8", EVERY_MODE)

    def test_every_rank_count_agrees(self):
        self.check_ranks_agree(f"acoustic {SEAMS} -so 8 --variant plain", EVERY_COUNT)

    def test_edges_and_the_free_surface_agree(self):
        self.check_ranks_agree(
            f"acoustic {SEAMS} -k OT4 --fs -dtype float64", EVERY_MODE[:4] + EVERY_COUNT[2:5]
        )

    def test_cuts_across_the_depth_agree(self):
        """Three ranks cut between the source and the receivers; then slabs are widened."""
        thin = "acoustic -d 2 2 3 --nbl 0 -so 2 --steps 9 --start noise"
        self.check_ranks_agree(thin, [(3, "overlap")])
        self.check_ranks_agree("acoustic -d 5 5 400 --nbl 1 --steps 9 --start noise", [(3, "full")])

    def test_heat_agrees(self):
        runs = [(2, "basic"), (3, "diag2"), (4, "full"), (8, "overlap")]
        self.check_ranks_agree("heat -d 21 22 23 --steps 9", runs)
        self.assert_verified("heat -d 21 22 23 --steps 9 --residual-every 2", ranks=7)
        self.check_ranks_agree(
            "heat -d 21 22 23 --steps 9 --variant two-step", [(8, "overlap"), (4, "basic")]
        )

    def test_random_problems_and_decompositions_agree(self):
        numbers = random.Random(1)
        for _ in range(5):
            shape = " ".join(str(numbers.randint(9, 30)) for _ in range(3))
            order, layers = numbers.choice((2, 4, 6, 8)), numbers.randint(4, 7)
            self.check_ranks_agree(
                f"acoustic -d {shape} -so {order} --nbl {layers} --steps 9 --start noise",
                [(numbers.choice((2, 3, 4, 6, 8)), numbers.choice(HALO_MODES))],
            )

    def test_a_known_norm_and_the_reference(self):
        result = self.solve(f"acoustic {BRICK} --constant", ranks=4)
        self.assertEqual(result["verification"]["status"], "passed")
        self.assert_verified(f"acoustic {SEAMS} -k OT4", ranks=3)

    def test_restart_on_another_rank_count(self):
        self.check_restart("acoustic -d 12 13 14 --nbl 3 --fs -k OT4 --start noise", 3, 4)
        self.check_restart("heat -d 12 13 14", 4, None)

    def test_one_model_and_one_output_for_all_ranks(self):
        """With so much padding, some ranks have no physical point."""
        np = module(self, "numpy")
        with self.require_hdf5().File(self.dir / "model.h5", "w") as file:
            file["velocity"] = np.random.default_rng(1).uniform(1, 4, (4, 7, 6))
        command = "acoustic --model model.h5 --nbl 9 -k OT4 --steps 30 --snapshots 20 --output"
        self.solve(f"{command} one.h5")
        for ranks in (5, 8):
            self.solve(f"{command} many.h5", ranks)
            for name in ("traces", "velocity", "snapshots/0000000020", "snapshots/0000000030"):
                self.assertTrue(self.dataset("one.h5", name).any())
                np.testing.assert_array_equal(
                    self.dataset("many.h5", name), self.dataset("one.h5", name)
                )
        self.assertEqual(self.files(), ["many.h5", "many.xdmf", "model.h5", "one.h5", "one.xdmf"])

    def test_no_rank_holds_the_whole_grid(self):
        """One level of the whole grid, of 262 MB, is more than a rank may have."""
        self.require_hdf5()
        command = "heat -t 1 -d 320 320 320 --steps 2"
        self.solve(f"{command} --checkpoint c.h5 --output o.h5", ranks=8, limits="-d 240000")
        self.solve(f"{command} --restart c.h5", ranks=8, limits="-d 240000")
        self.assert_refused(f"{command} {self.backend}", "not enough host", 3, limits="-d 240000")

    def test_regions_show_the_schedule(self):
        expected = {
            "overlap": {"pack": 5, "send": 5, "wait": 5, "unpack": 5, "interior": 5, "boundary": 5},
            "basic": {"pack": 10, "send": 10, "wait": 10, "unpack": 10, "interior": 5},
        }
        for mode, visits in expected.items():
            self.solve(
                f"heat -d 9 9 9 --steps 5 --halo {mode} -P sonde-profile,output={mode}%rank%", 2
            )
            rows = Profile(self.dir / f"{mode}1.json").visits()
            found = {path.split("/")[-1]: n for path, n in rows.items() if "time_loop/" in path}
            self.assertEqual(found, visits)

    def test_only_one_rank_prints(self):
        text = self.run_program(f"heat {self.backend} -d 9 9 9", ranks=4).stdout
        self.assertEqual(text.count("Runtime:"), 1)
        self.assertRegex(text, "Ranks: +4 as 2 x 2 x 1, halo overlap")

    def test_an_error_on_all_ranks_is_one_message(self):
        self.assert_refused("acoustic -so 5", "even", ranks=4)
        self.assert_refused("acoustic -d 5 5 5 --nbl 0 -so 8", "cannot be cut into 3", ranks=3)

    def test_an_error_in_one_ranks_set_up_is_one_message(self):
        np = module(self, "numpy")
        with self.require_hdf5().File(self.dir / "model.h5", "w") as file:
            file["velocity"] = np.ones((20, 20, 9))
            file["velocity"][19, 18, 7] = 0
        self.assert_refused("acoustic --model model.h5", r"\(19, 18, 7\) is 0.*rank 3", ranks=4)
        self.assert_refused("heat --output /dev/null/x.h5", "cannot write", 3, ranks=3)

    def test_a_failed_write_is_one_message(self):
        self.require_hdf5()
        command = f"heat {self.backend} -d 200 200 200 --steps 1 --checkpoint c.h5"
        self.assert_refused(command, "cannot write .*'c.h5'", 3, ranks=2, limits="-f 40000")
        self.assertEqual(self.files(), [])

    def test_names_that_mpi_io_cannot_take(self):
        self.require_hdf5()
        for folder in ("12:30", "x" * 230):
            self.solve(f"heat -d 9 9 9 --checkpoint {folder}/c.h5", ranks=2)
            self.assertGreater(self.dataset(f"{folder}/c.h5", "current").min(), 0)

    def test_an_error_in_the_middle_of_a_step_ends_the_job(self):
        command = f"faulty_heat {self.backend} -d 30 30 30"
        for fault in ("throws", "most throw"):
            self.assert_refused(command, r"fell off \(on rank \d\)", 3, ranks=4, FAULT=fault)
        result = self.result(command, ranks=3, status=1, FAULT="nan")
        self.assertEqual(result["verification"]["status"], "failed")

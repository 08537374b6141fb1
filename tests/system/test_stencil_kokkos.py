"""The stencils' Kokkos backends, on whichever device this build's Kokkos has."""

from stencil_cases import SEAMS, SHORT_NORMS, StencilCase


class StencilKokkos(StencilCase):
    backend = "--backend kokkos"

    def setUp(self):
        self.require_kokkos()
        super().setUp()

    def test_norms(self):
        self.check_norms(SHORT_NORMS[1:3])

    def test_every_order_tuned(self):
        self.check_every_order()
        result = self.assert_verified(
            "acoustic -d 150 40 70 --nbl 2 --steps 3 --start noise -a max"
        )
        self.assertEqual(result["variant"], "tuned")

    def test_every_order_plain(self):
        self.check_every_order("--variant plain")

    def test_heat(self):
        self.check_heat()

    def test_restart(self):
        self.check_restart("acoustic -d 11 12 13 --nbl 3 --fs --start noise")

    def test_ranks_agree(self):
        self.require_mpi()
        self.check_ranks_agree(f"acoustic {SEAMS} -k OT4 --fs", [(3, "basic"), (8, "overlap")])
        self.check_ranks_agree("heat -d 21 22 23 --steps 9 --residual-every 2", [(4, "full")])

    def test_the_variants_that_it_lacks(self):
        self.assertEqual(self.solve("heat -d 4 4 4")["variant"], "plain")
        self.assert_refused("heat --backend kokkos --variant tuned", "only plain")
        self.assert_refused("heat --backend kokkos --variant two-step", "only plain")
        self.assert_refused("acoustic --backend kokkos --variant two-step", "cuda and openmp")

    def test_it_is_initialised_only_when_chosen(self):
        """Kokkos refuses to start with this in the environment."""
        command, bad = "heat -d 4 4 4 --backend", {"KOKKOS_NUM_THREADS": "many"}
        self.run_program(f"{command} openmp", **bad)
        done = self.run_program(["sh", "-c", f"! {command} kokkos"], **bad)
        self.assertIn("KOKKOS_NUM_THREADS", done.stderr)

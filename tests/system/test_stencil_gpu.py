"""The stencils' CUDA backends, on a real GPU."""

import shutil

from harness import GpuCase, Profile
from stencil_cases import HALO_MODES, LONG_NORMS, SEAMS, SHORT_NORMS, StencilCase


class StencilGpu(GpuCase, StencilCase):
    backend = "--backend cuda"

    def test_norms(self):
        self.check_norms(LONG_NORMS + SHORT_NORMS)
        self.check_norms(SHORT_NORMS[2:], "--variant plain -dtype float64")

    def test_every_order_tuned(self):
        self.check_every_order()

    def test_every_order_plain(self):
        self.check_every_order("--variant plain")

    def test_many_tiles_and_every_tuning(self):
        self.assert_verified("acoustic -d 90 250 500 --nbl 6 -so 8 --steps 9 --start noise")
        self.assert_verified("acoustic -d 70 40 300 --nbl 2 -so 10 --steps 9 --start noise -a max")
        self.assert_verified("acoustic -d 1 1 3 --nbl 0 -so 16 --fs -k OT4 --steps 50")

    def test_heat(self):
        self.check_heat()
        self.check_heat("--variant plain")

    def test_heat_in_two_steps(self):
        self.assert_verified("heat -d 300 100 200 --steps 6 --variant two-step")
        self.check_two_step()

    def test_heat_in_two_steps_over_ranks(self):
        self.require_mpi()
        command = "heat --steps 9 --variant two-step -d"
        self.check_ranks_agree(f"{command} 21 22 23", [(8, "overlap"), (4, "basic")])
        self.check_ranks_agree(f"{command} 21 22 301", [(2, "full"), (5, "overlap")])

    def test_restart(self):
        self.check_restart("acoustic -d 11 12 13 --nbl 3 --fs --start noise")

    def test_ranks_that_share_a_gpu_agree(self):
        self.require_mpi()
        runs = list(zip((4, 3, 2, 8, 2, 4), HALO_MODES))
        self.check_ranks_agree(f"acoustic {SEAMS} -so 8", runs)
        self.check_ranks_agree(f"acoustic {SEAMS} -k OT4 --fs", [(4, "basic"), (8, "overlap")])
        self.check_ranks_agree("heat -d 21 22 300 --steps 9", [(2, "overlap"), (3, "full")])

    def test_the_profile_has_the_kernels_and_the_halo_copies(self):
        self.solve(
            "acoustic -d 40 30 30 --nbl 0 --steps 10 -P sonde-profile,cuda.gputime,output=p%rank%",
            2,
        )
        profile, loop = Profile(self.dir / "p0.json"), "main/time_loop"
        for region, kernel in {
            "pack": "pack_halo",
            "interior": "sweep_tuned",
            "unpack": "unpack_halo",
            "boundary": "sweep_tuned",
        }.items():
            self.assertEqual(profile.gpu("count", f"{loop}/{region}", kernel=kernel), 10, region)
        self.assertEqual(profile.gpu("count", loop, kind="memcpy", pageable="True"), 0)
        # A CUDA-aware MPI takes the face straight from the GPU.
        self.assertIn(
            profile.gpu("bytes", f"{loop}/pack", kind="memcpy"), (0, 10 * 2 * 30 * 30 * 4)
        )

    def test_a_problem_that_does_not_fit_is_refused(self):
        self.assert_refused("heat --backend cuda -d 9000 9000 9000", "not enough GPU memory", 3)

    def test_compute_sanitizer_finds_nothing(self):
        if not shutil.which("compute-sanitizer"):
            self.skipTest("there is no compute-sanitizer")
        acoustic = "acoustic -d 7 19 67 --nbl 1 --steps 2 --start noise"
        for tool, command in (
            ("memcheck", f"{acoustic} -so 6 -k OT4 --fs"),
            ("memcheck", f"{acoustic} -so 16 -dtype float64 --variant plain"),
            ("memcheck", "heat -d 7 19 67 --steps 2 --residual-every 1"),
            ("memcheck", "heat -d 7 19 67 --steps 2 --variant two-step"),
            ("racecheck", "heat -d 7 19 67 --steps 2 --variant two-step"),
            ("racecheck", f"{acoustic} -so 8"),
            ("memcheck", f"{acoustic} --fs --variant two-step"),
            ("racecheck", f"{acoustic} --fs --variant two-step"),
        ):
            with self.subTest(command):
                done = self.run_program(
                    f"compute-sanitizer --tool {tool} --error-exitcode 9 {command} {self.backend}"
                )
                self.assertRegex(done.stdout, "SUMMARY: 0 ")

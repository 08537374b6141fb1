"""acoustic on the CPU: its answers and its command line."""

from harness import module, strict_json
from stencil_cases import BRICK, LONG_NORMS, SHORT_NORMS, StencilCase


class Acoustic(StencilCase):
    def test_norms_of_the_long_cases(self):
        self.check_norms(LONG_NORMS)

    def test_norms_of_the_short_cases(self):
        self.check_norms(SHORT_NORMS)
        self.check_norms(SHORT_NORMS, "-dtype float64")
        self.check_norms(SHORT_NORMS[1:3], "--variant plain")

    def test_every_order_plain(self):
        self.check_every_order("--variant plain")

    def test_every_order_tuned_baseline(self):
        self.check_every_order("--simd baseline")

    def test_every_order_tuned_avx2(self):
        self.require_simd("avx2")
        self.check_every_order("--simd avx2")

    def test_every_order_tuned_avx512(self):
        self.require_simd("avx512")
        self.check_every_order("--simd avx512")

    def require_simd(self, name):
        with open("/proc/cpuinfo", encoding="utf-8") as info:
            if f" {name}" not in info.read():
                self.skipTest(f"this processor has no {name}")

    def test_grids_smaller_than_the_stencil_and_the_source(self):
        self.assert_verified("acoustic -d 1 1 3 --nbl 0 -so 16 --fs -k OT4 --steps 50")
        self.assert_verified("acoustic -d 2 4 3 --nbl 1 -interp sinc --steps 50 -t 5")

    def test_a_long_run_in_single_precision_is_within_the_tolerance(self):
        self.assert_verified("acoustic -d 12 12 12 --nbl 0 -so 8 --steps 20000 -t 1")
        self.assert_verified("acoustic -d 8 8 8 --nbl 6 -so 16 --steps 10000 -t 1")
        self.assert_verified("acoustic -d 12 12 12 --nbl 3 --dt 0.01 --tn 200 -t 1")

    def test_against_the_analytic_solution(self):
        """Under a free surface, the source's spherical wave less that of its mirror image."""
        self.require_hdf5()
        np = module(self, "numpy")
        self.solve(
            "acoustic -d 71 71 36 --nbl 4 --constant --fs -so 8 --dt 0.5 --tn 400 --output shot.h5"
        )
        traces, time = self.dataset("shot.h5", "traces"), self.dataset("shot.h5", "time")

        def wave(distance):
            phase = (np.pi * 0.010 * (time - distance / 1.5 - 100)) ** 2
            return 15**3 * (1 - 2 * phase) * np.exp(-phase) / (4 * np.pi * distance)

        for di, dj in ((10, 0), (0, -16), (-9, 12)):
            offset = 15 * np.hypot(di, dj)
            exact = wave(np.hypot(offset, 30 - 15)) - wave(np.hypot(offset, 30 + 15))
            error = np.linalg.norm(traces[:, 35 + di, 35 + dj] - exact) / np.linalg.norm(exact)
            self.assertLess(error, 0.01, (di, dj))

    def test_devitos_spellings(self):
        small = "acoustic --shape 9 8 7 --nbl=2"
        short = self.solve(f"{small} -so=6 -tn 50 -dtype float64 -interp sinc -k OT4 -nd 3 -a off")
        long = self.solve(f"{small} --space_order 6 --tn 50 --dtype float64 --interp sinc -k ot4")
        self.assertEqual(short["parameters"], long["parameters"])
        self.assertEqual(
            [short["parameters"][key] for key in ("nx", "nz", "space_order", "interp", "kernel")],
            [9, 7, 6, "sinc", "OT4"],
        )
        for default in ("0", "-5"):
            self.assertEqual(self.solve(f"{small} --tn {default}")["parameters"]["nt"], 645)

    def test_autotuning_and_repeats_change_nothing(self):
        command = "acoustic -d 20 60 200 --nbl 2 --steps 30 -t 1"
        norm = self.solve(command)["verification"]["value"]
        for more in ("-a basic", "-a max", "--repeat 2", "-t 3"):
            found = self.solve(f"{command} {more}")["verification"]["value"]
            self.assertAlmostEqual(found, norm, delta=1e-13 * norm, msg=more)

    def test_it_prints_its_rates_and_hints_at_verify(self):
        command = f"acoustic {self.backend} -d 20 20 20 --nbl 5 --steps 10 --repeat 3 --json r.json"
        self.assertRegex(
            self.run_program(command).stdout,
            r"(?s)Runs: +3: .* Gpoints/s, .* GB/s, .* GFLOP/s.*\(unverified\).*--verify",
        )
        result = strict_json((self.dir / "r.json").read_text())
        self.assertAlmostEqual(result["rate"] * result["seconds"], 30**3 * 10, delta=1e-3)
        self.assertEqual(
            (result["variant"], result["parameters"]["bytes_per_point"]), ("tuned", 16)
        )

    def test_the_stability_bound_is_sharp(self):
        self.assert_refused("acoustic --dt 2.15", r"--dt: 2.15 ms .* bound of 2.14285 ms")
        for scheme in ("OT2", "OT4"):
            result = self.solve(
                f"acoustic -d 24 24 24 --nbl 0 --constant --dt 4.999 --steps 2000 -k {scheme} -t 1"
            )
            self.assertLess(result["verification"]["value"], 1e5)

    def test_bad_options_are_named(self):
        for arguments, message in {
            "-so 5": "-so/--space_order: .*even",
            "-so 18": "-so/--space_order: .* 2 to 16",
            "-d 50": "-d/--shape: expected NX",
            "-d 50 0 50": "-d/--shape: .*'0'",
            "-d 50 50 2": "nz must be at least 3",
            "-d 39990 9 9": "no side may be above",
            "--nbl -1": "--nbl",
            "--tn nan": "--tn: .*'nan'",
            "--tn 1": "--tn: .* 0 steps",
            "--tn 1e12": "--tn: .* there must be 1 to",
            "--spacing 0": "--spacing",
            "--tn 5 --steps 5": "not both",
            "-dtype float16": "-dtype/--dtype: expected float32",
            "-nd 1": "-nd/--ndim",
            "-f": "forward problem only",
            "--checkpointing": "see --checkpoint",
            "-opt noop": "see --variant",
            "--halo ring": "--halo: expected basic",
            "--snapshots 5": "needs --output",
            "--checkpoint-every 5": "needs --checkpoint",
        }.items():
            self.assert_refused(f"acoustic {arguments}", message)

    def test_a_problem_that_does_not_fit_is_refused(self):
        command = f"acoustic {self.backend}"
        self.assert_refused(f"{command} -d 30000 30000 30000", "bytes needed.*bytes available", 3)
        self.assert_refused(
            f"{command} -d 600 600 600 --steps 1", "smaller -d", 3, limits="-v 2000000"
        )
        self.assert_refused(f"{command} -d 999 999 9 --steps 1000000000", "the traces", 3)

    def test_regions(self):
        self.solve(f"acoustic {BRICK} --constant --nbl 2 -P sonde-profile")
        profile = self.profile()
        self.assertEqual(profile.rows["main/time_loop"]["iterations"], 66)
        for region in ("interior", "sources_and_receivers"):
            self.assertEqual(profile.visits()[f"main/time_loop/{region}"], 66)

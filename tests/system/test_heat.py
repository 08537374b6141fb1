"""heat on the CPU."""

from harness import module
from stencil_cases import StencilCase


class Heat(StencilCase):
    def test_plain(self):
        self.check_heat("--variant plain")

    def test_tuned(self):
        self.check_heat("--simd baseline")
        self.check_heat("-t 3")
        self.assert_verified("heat -d 130 131 133 --steps 5")  # large enough for streaming stores

    def test_two_step(self):
        self.assert_verified("heat -d 130 131 133 --steps 5 --variant two-step")
        self.check_two_step("-t 3")

    def test_against_the_equation_stepped_by_numpy(self):
        self.require_hdf5()
        np = module(self, "numpy")
        done = self.run_program(
            f"heat {self.backend} -d 5 6 7 --dt 0.1 --steps 12 --residual-every 4 --output h.h5"
        )
        x, y, z = (np.sin(np.linspace(0, np.pi, n + 2)) for n in (5, 6, 7))
        u = np.einsum("i,j,k", x, y, z)
        inner = (slice(1, -1),) * 3
        for _ in range(12):
            around = sum(np.roll(u, shift, axis) for axis in range(3) for shift in (-1, 1))
            change = 0.1 * (around - 6 * u)[inner]
            u[inner] += change
        np.testing.assert_allclose(self.dataset("h.h5", "snapshots/0000000012"), u[inner], 1e-13)
        self.assertIn(f"{np.linalg.norm(change):.9g} at step 12", done.stdout)

    def test_a_wrong_backend_fails(self):
        command = f"faulty_heat {self.backend} -d 60 60 60 --steps 10 --residual-every 10"
        self.run_program(command, FAULT="none")
        for fault, message in {
            "skips": "field differs",
            "nan": "field",
            "residual": "residual of",
        }.items():
            with self.subTest(fault):
                done = self.run_program(command, 1, FAULT=fault)
                self.assertRegex(done.stdout, rf"(?s)GFLOP/s \(INVALID.*The {message}")
                self.assertFalse(self.result(command, status=1, FAULT=fault)["rate_valid"])

    def test_a_field_that_has_underflowed_is_unverified(self):
        result = self.solve("heat -d 2 2 2 --steps 5000")
        self.assertEqual(result["verification"]["status"], "unverified")

    def test_bad_options_are_named(self):
        self.assert_refused("heat --dt 0.17", "--dt: 0.17 is above the stability bound of 1/6")
        self.assert_refused("heat --steps 0", "--steps")
        self.assert_refused("heat --backend hip", "no backend 'hip'. Available: .*openmp")
        self.assert_refused(f"heat {self.backend} -d 40000 40000 40000", "bytes needed", 3)

"""What the tests of acoustic and heat share, on every backend."""

from harness import Case, module

BRICK = "-d 60 50 40 --tn 300"
CUBE = "-d 50 50 50 --spacing 20 --tn 1000"

# Arguments, dt, nt and the norm, from Devito 4.8.23.
SHORT_NORMS = [
    (f"{BRICK} -so 8", 1.816, 167, 297.456338),
    (f"{BRICK} --constant", 4.529, 68, 188.945129),
    (f"{BRICK} --fs", 1.941, 156, 178.887340),
    (f"{BRICK} -k OT4", 1.941, 156, 313.053349),
    ("-nd 2", 2.377, 317, 577.644991),
    ("-d 200 150 -so 8 --fs", 2.224, 339, 370.801330),
]
LONG_NORMS = [
    ("", 1.941, 645, 327.538062),
    ("-d 100 100 100 --tn 500", 1.941, 259, 320.066210),
    (f"{CUBE} -dtype float64", 2.588, 388, 459.339123),
    (f"{CUBE} --fs", 2.588, 388, 370.2174),
    (f"{CUBE} -interp sinc -dtype float64", 2.588, 388, 509.068107),
    (f"{CUBE} -interp sinc --fs", 2.588, 388, 402.2164),
]

# With even sides, the source lies across the cuts of 2, 4 and 8 ranks; so do the receivers.
SEAMS = "-d 20 20 17 --nbl 3 -interp sinc --steps 12 --start noise"
HALO_MODES = ("basic", "diag", "diag2", "overlap", "overlap2", "full")


class StencilCase(Case):
    """`backend` holds the options that choose one."""

    backend = "--backend openmp"

    def solve(self, command, ranks=None, status=0, **keywords):
        app, _, arguments = command.partition(" ")
        return self.result(f"{app} {self.backend} {arguments}", ranks, status, **keywords)

    def assert_verified(self, command, ranks=None):
        with self.subTest(command, ranks=ranks):
            result = self.solve(f"{command} --verify", ranks)
            self.assertEqual(result["verification"]["status"], "passed")
            return result

    def check_norms(self, cases, more=""):
        for arguments, dt, samples, norm in cases:
            with self.subTest(f"{arguments} {more}"):
                result = self.solve(f"acoustic {arguments} {more}")
                parameters, verification = result["parameters"], result["verification"]
                self.assertAlmostEqual(parameters["dt"], dt, delta=1e-6)
                self.assertEqual(parameters["nt"], samples)
                tolerance = 1e-7 if parameters["dtype"] == "float64" else 2e-5
                self.assertAlmostEqual(verification["value"], norm, delta=tolerance * norm)
                self.assertEqual(verification["status"], "passed")

    def check_every_order(self, more="", grid="9 14 131"):
        """Noise makes every point count; the sides are no multiple of any vector or tile."""
        for order in range(2, 17, 2):
            schemes = ("-k OT2", "-k OT4 --fs") if order % 4 else ("-k OT4", "-k OT2 --fs")
            for dtype, scheme in zip(("float32", "float64"), schemes):
                self.assert_verified(
                    f"acoustic -d {grid} --nbl 4 --steps 9 --start noise -so {order} "
                    f"-dtype {dtype} {scheme} {more}"
                )

    def check_heat(self, more=""):
        for size in ("1 1 1 --steps 9", "3 1 130 --steps 40", "37 21 75 --dt 0.16666 --steps 99"):
            self.assert_verified(f"heat -d {size} --residual-every 3 {more}")

    def check_two_step(self, more=""):
        """Steps are paired around residuals, snapshots and the end, and the field is the same."""
        two_step = f"--variant two-step {more}"
        self.check_heat(two_step)
        result = self.assert_verified(f"heat -d 70 67 131 --steps 9 --residual-every 6 {two_step}")
        self.assertEqual(result["variant"], "two-step")
        self.assertEqual(result["parameters"]["timed_passes"], 6)  # 1-2, 3-4, 5, 6, 7-8, 9
        self.check_restart(f"heat -d 5 6 7 {two_step}")
        command = "heat -d 9 8 7 --steps 10 --snapshots 3"
        self.solve(f"{command} --variant plain --output one.h5")
        self.solve(f"{command} {two_step} --output two.h5")
        for step in (3, 6, 9, 10):
            fields = [self.dataset(name, f"snapshots/{step:010}") for name in ("one.h5", "two.h5")]
            module(self, "numpy").testing.assert_allclose(*fields, 1e-14)

    def dataset(self, name, dataset):
        with module(self, "h5py").File(self.dir / name) as file:
            return file[dataset][()]

    def assert_same_state(self, first, second):
        """Two checkpoints hold the same bits."""
        with module(self, "h5py").File(self.dir / first) as file:
            names = list(file)
        for name in names:
            ours, theirs = self.dataset(first, name), self.dataset(second, name)
            self.assertTrue(ours.any(), name)
            self.assertTrue(module(self, "numpy").array_equal(ours, theirs), name)

    def check_ranks_agree(self, command, runs):
        """`runs` are pairs of a rank count and a halo mode."""
        self.require_hdf5()
        self.assert_verified(f"{command} --checkpoint one.h5")
        for ranks, mode in runs:
            with self.subTest(command, ranks=ranks, mode=mode):
                result = self.solve(f"{command} --halo {mode} --checkpoint many.h5", ranks)
                self.assertEqual(result["parameters"]["ranks"], ranks)
                self.assert_same_state("one.h5", "many.h5")

    def check_restart(self, command, before=None, after=None):
        """A run that is broken after 7 of 20 steps, with those rank counts."""
        self.require_hdf5()
        unbroken = self.solve(f"{command} --steps 20 --checkpoint whole.h5")
        self.solve(f"{command} --steps 7 --checkpoint state.h5", before)
        resumed = self.solve(
            f"{command} --steps 20 --restart state.h5 --checkpoint state.h5", after
        )
        self.assertEqual(resumed["parameters"]["timed_steps"], 13)
        self.assertAlmostEqual(
            resumed["verification"]["value"], unbroken["verification"]["value"], delta=1e-10
        )
        self.assert_same_state("whole.h5", "state.h5")

"""A survey off the grid on an irregular model, for the tests of acoustic on every backend."""

from harness import HAS_SEGYIO, module
from stencil_cases import StencilCase

SHAPE, SPACING, ORIGIN = (34, 27, 31), (14.0, 17.5, 11.0), (1200.0, -300.0, 0.0)
SOURCE = (1413.7, -91.2, 61.9)
RECEIVERS = [(1211.3 + 37.9 * n, -283.1 + 35.3 * n, 47.7 + 21.3 * n) for n in range(12)]
RECEIVERS += [(1200.5, -299.5, 55.5), (1661.5, 154.5, 329.5)]  # which reach beyond the model

# Axes, options, and from Devito 4.8.23 in float64: dt, nt, and the traces' norm and signed sum.
DEVITO = [
    (3, {"order": 4}, 1.132, 231, 24.447048609, 1.129782893),
    (3, {"order": 8, "interp": "sinc"}, 1.059, 247, 26.185430980, -8.647481102),
    (3, {"order": 4, "fs": True}, 1.132, 231, 28.511506831, 1.381373291),
    (3, {"order": 4, "kernel": "OT4"}, 1.132, 231, 31.799141177, 2.702204025),
    (2, {"order": 4}, 1.387, 189, 243.668306047, -162.854657021),
    (2, {"order": 12, "interp": "sinc", "fs": True}, 1.261, 208, 309.347841733, -150.653890268),
    (2, {"order": 6, "kernel": "OT4"}, 1.329, 197, 437.559565595, -99.383545666),
]
ABSORBING, END_TIME, FREQUENCY = 7, 260, 12


def on(axes, values):
    return tuple(values) if axes == 3 else (values[0], values[2])


def words(values):
    return " ".join(map(str, values))


def velocity_of(numpy, axes):
    """In km/s: a gradient, folds, a fault and a fast lens."""
    i, j, k = numpy.indices(SHAPE)
    folded = k + 3 * numpy.sin(0.31 * i + 0.17 * j) + 4 * (i > 20)
    velocity = 1.7 + 0.03 * k + 0.4 * (folded > 12) + 0.1 * numpy.cos(0.9 * i * j + k)
    velocity[(i - 11) ** 2 + (j - 14) ** 2 + 3 * (k - 21) ** 2 < 60] = 4.4
    return velocity if axes == 3 else velocity[:, 14]


def signed_sum(numpy, traces):
    """Unlike the norm, it tells a trace's place, time and sign."""
    return float(traces.ravel() @ numpy.cos(0.01 * numpy.arange(traces.size) ** 1.1))


class SurveyCase(StencilCase):
    def setUp(self):
        self.h5py = self.require_hdf5()
        self.np = module(self, "numpy")
        super().setUp()

    def require_segyio(self):
        if not HAS_SEGYIO:
            self.skipTest("this build has no segyio")
        return module(self, "segyio")

    def write_places(self, name, places):
        (self.dir / name).write_text("".join(",".join(map(str, place)) + "\n" for place in places))

    def write_model(self, name, velocity, dataset="velocity", **attributes):
        with self.h5py.File(self.dir / name, "w") as file:
            file.create_dataset(dataset, data=velocity).attrs.update(attributes)

    def survey(self, axes, order=4, interp="linear", fs=False, kernel="OT2"):
        """Writes the model and the receivers. The command lacks the source and the end."""
        velocity = velocity_of(self.np, axes)
        self.write_model("m.h5", velocity, spacing=on(axes, SPACING), origin=on(axes, ORIGIN))
        self.write_places("r.csv", [on(axes, place) for place in RECEIVERS])
        return (
            f"acoustic --model m.h5 --receivers r.csv --nbl {ABSORBING} --frequency {FREQUENCY} "
            f"-so {order} -interp {interp} -k {kernel} {'--fs' * fs}"
        )

    def traces(self, command, ranks=None):
        self.solve(f"{command} --output out.h5", ranks)
        return self.dataset("out.h5", "traces")

    def devito_case(self, axes, options, more="", ranks=None):
        source = f"--source {words(on(axes, SOURCE))} --tn {END_TIME} -dtype float64"
        return self.traces(f"{self.survey(axes, **options)} {source} {more}", ranks)

    def check_devitos_figures(self, more="", ranks=None, cases=DEVITO):
        for axes, options, dt, samples, norm, signed in cases:
            with self.subTest(more, axes=axes, ranks=ranks, **options):
                traces = self.devito_case(axes, options, more, ranks)
                self.assertEqual(traces.shape, (samples, len(RECEIVERS)))
                self.assertEqual(self.dataset("out.h5", "time")[1], dt)
                self.assertAlmostEqual(self.np.linalg.norm(traces), norm, delta=1e-7 * norm)
                self.assertAlmostEqual(signed_sum(self.np, traces), signed, delta=1e-7 * norm)

    def check_every_order_in_2d(self, more=""):
        self.check_every_order(f"--spacing 12 9 {more}", grid="23 523")

    def check_shots(self, ranks=None):
        """Each shot of several has the traces of a run by itself."""
        for axes in (2, 3):
            sources = [on(axes, place) for place in (SOURCE, RECEIVERS[3], RECEIVERS[9])]
            self.write_places("s.csv", sources)
            listed = f"{self.survey(axes, interp='sinc')} --steps 40"
            for command in (listed, listed.replace("--receivers r.csv", "")):
                with self.subTest(command, ranks=ranks):
                    alone = [self.traces(f"{command} --source {words(one)}") for one in sources]
                    result = self.assert_verified(f"{command} --shots s.csv --output all.h5", ranks)
                    scale = self.np.abs(alone).max()
                    together = self.dataset("all.h5", "traces")
                    self.np.testing.assert_allclose(together, alone, rtol=0, atol=1e-6 * scale)
                    self.assertEqual(
                        self.dataset("all.h5", "sources").tolist(), [*map(list, sources)]
                    )
                    norm = self.np.linalg.norm(together.astype("f8"))
                    self.assertAlmostEqual(result["verification"]["value"], norm, delta=1e-9 * norm)
                    self.assertEqual(result["parameters"]["timed_steps"], 3 * 40)

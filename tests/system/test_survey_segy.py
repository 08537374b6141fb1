"""acoustic's SEG-Y files, as Python's segyio writes and reads them."""

from harness import SAMPLES
from survey_cases import ORIGIN, RECEIVERS, SOURCE, SPACING, SurveyCase, on, velocity_of

SHORT = "--nbl 3 --steps 30"


class SurveySegy(SurveyCase):
    def setUp(self):
        self.segyio = self.require_segyio()
        super().setUp()

    def write_segy(self, columns, headers, code=5, interval=11000, **binary):
        spec = self.segyio.spec()
        spec.samples, spec.format, spec.tracecount = range(columns.shape[1]), code, len(columns)
        with self.segyio.create(self.dir / "m.SGY", spec) as file:
            file.bin.update(hdt=interval, **binary)
            for n, column in enumerate(columns):
                file.trace[n] = column.astype(file.dtype)
                file.header[n] = headers(n)

    def opened(self, path):
        return self.segyio.open(path, ignore_geometry=True)

    def model_of(self, more=""):
        """The velocities, the spacing and the origin that acoustic takes from the file."""
        self.solve(
            f"acoustic --model m.SGY {more} --nbl 0 --steps 1 --snapshots 1 -dtype float64 "
            "--output o.h5"
        )
        with self.h5py.File(self.dir / "o.h5") as file:
            axes, attributes = "xz" if file["velocity"].ndim == 2 else "xyz", dict(file.attrs)
            return (
                file["velocity"][()],
                tuple(
                    attributes.get(f"spacing_{axis}", attributes.get("spacing")) for axis in axes
                ),
                tuple(attributes.get(f"origin_{axis}", 0) for axis in axes),
            )

    def assert_model(self, velocity, spacing, origin, more=""):
        found = self.model_of(more)
        self.np.testing.assert_allclose(found[0], velocity, 1e-6)
        self.np.testing.assert_allclose(found[1:], (spacing, origin), 1e-12)

    def test_a_cube_in_any_order_of_its_traces(self):
        velocity = velocity_of(self.np, 3)
        nx, ny, nz = velocity.shape
        by_y = [(i, j) for j in range(ny) for i in range(nx)]
        for places, swap in ((sorted(by_y), False), (by_y[::-1], False), (by_y, True)):

            def header(n, places=places, swap=swap):
                i, j = places[n]
                lines = {193 if swap else 189: 100 + 2 * i, 189 if swap else 193: 7 + j}
                return {**lines, 71: -10, 181: 12000 + 140 * i, 185: -3000 + 175 * j}

            self.write_segy(self.np.array([1000 * velocity[place] for place in places]), header, 1)
            self.assert_model(velocity, SPACING, ORIGIN)
        self.write_segy(velocity.reshape(-1, nz), lambda n: {})
        self.assert_model(velocity, (5, 5, 5), (0, 0, 0), f"-d {nx} {ny} {nz} --spacing 5")
        self.write_segy(velocity.reshape(-1, nz)[1:], lambda n: {189: n // ny, 193: n % ny})
        self.assert_refused(
            "acoustic --model m.SGY", "917 traces do not fill a grid of its 34 inlines"
        )

    def test_a_section_in_each_format_and_unit(self):
        velocity = self.np.round(velocity_of(self.np, 2), 3)
        metres = self.np.round(1000 * velocity)
        for code, field in ((1, 181), (2, 73), (3, 81), (5, 181)):
            self.write_segy(
                metres, lambda n, field=field: {71: 2, field: 600 + 7 * n, 109: 40}, code
            )
            self.assert_model(velocity, (14, 11), (1200, 40))
        self.write_segy(metres / 0.3048, lambda n: {181: 100 * n}, interval=50000, mfeet=2)
        self.assert_model(velocity, (30.48, 15.24), (0, 0))
        self.write_segy(velocity, lambda n: {181: 500 + 3 * n, 185: 900 - 4 * n, 189: n, 193: n})
        self.assert_model(velocity, (5, 11), (0, 0))
        printed = self.run_program(f"acoustic --model m.SGY {SHORT}").stdout
        self.assertIn("count along the grid from its first column, at (500, 900)", printed)

    def test_a_bad_model_is_named(self):
        velocity = velocity_of(self.np, 2)
        command = f"acoustic {SHORT} --model m.SGY"
        for header, interval, message in (
            (lambda n: {}, 4000, "give no coordinates; give --spacing"),
            (lambda n: {181: 10 * n + 6 * (n == 4)}, 4000, "trace 5 lies off a regular grid"),
            (lambda n: {181: 10 * n, 89: 3}, 4000, "angles"),
            (lambda n: {181: 10 * n}, 10, "interval of 10 has no clear unit"),
        ):
            self.write_segy(velocity, header, interval=interval)
            self.assert_refused(command, message)
            self.assert_verified(f"{command} --spacing 10")
        whole = (self.dir / "m.SGY").read_bytes()
        for content, message in (
            (whole[:-9], "truncated"),
            (whole[:3600], "no traces"),
            (b"1.5", "too short"),
            (whole[:3224] + b"\5\0" + whole[3226:], "format code is 1280"),
            (whole[:-4] + bytes(4), r"velocity at \(33, 30\) is 0"),
        ):
            (self.dir / "m.SGY").write_bytes(content)
            self.assert_refused(f"{command} --spacing 10", f"'m.SGY'.*{message}")
        self.assert_refused("acoustic --model none.segy", "No such file", 3)

    def assert_record(self, command, sources, receivers, ranks=None):
        expected = self.traces(f"{command} --dt 1.001")
        expected = expected.reshape(len(sources), -1, len(receivers)).transpose(0, 2, 1)
        self.solve(f"{command} --dt 1.001 --output out.segy", ranks)
        with self.opened(self.dir / "out.segy") as file:
            self.assertEqual(self.segyio.tools.dt(file), 1001)
            self.assertIn(b"SONDE-SEGY VERSION 1", file.text[0])
            found = file.trace.raw[:].reshape(expected.shape)
            self.np.testing.assert_allclose(
                found, expected, rtol=0, atol=1e-6 * abs(expected).max()
            )
            for n, header in enumerate(file.header):
                shot, receiver = divmod(n, len(receivers))
                self.assertEqual((header[9], header[13]), (shot + 1, receiver + 1))
                places = [header[field] / -header[71] for field in (73, 77, 49, 81, 85, 41)]
                wanted = (*sources[shot], *receivers[receiver][:2], -receivers[receiver][2])
                self.np.testing.assert_allclose(places, wanted, atol=1e-4)

    def check_records(self, ranks=None):
        sources = [SOURCE, RECEIVERS[3], RECEIVERS[9]]
        self.write_places("s.csv", sources)
        self.assert_record(f"{self.survey(3)} --steps 40 --shots s.csv", sources, RECEIVERS, ranks)
        nodes = [(15 * i, 15 * j, 30) for i in range(8) for j in range(7)]
        self.assert_record(f"acoustic -d 8 7 6 {SHORT}", [(52.5, 45, 15)], nodes, ranks)
        self.write_places("r.csv", [on(2, place) for place in ((7, 0, 9), (99.5, 0, 31))])
        command = f"acoustic -d 8 6 {SHORT} --receivers r.csv -dtype float64"
        self.assert_record(command, [(52.5, 0, 15)], [(7, 0, 9), (99.5, 0, 31)], ranks)

    def test_records_have_the_traces_and_their_places(self):
        self.check_records()
        self.assertEqual([name for name in self.files() if "segy" in name], ["out.segy"])

    def test_records_from_ranks(self):
        self.require_mpi()
        self.check_records(2)
        self.check_records(4)

    def test_the_time_step_is_whole_microseconds(self):
        command = f"acoustic -d 8 6 --spacing 3.7 {SHORT} --output out.segy"
        self.assertAlmostEqual(self.solve(command)["parameters"]["dt"], 0.586, 6)
        with self.opened(self.dir / "out.segy") as file:
            self.assertEqual((self.segyio.tools.dt(file), len(file.samples)), (586, 32))
        self.assert_refused(f"{command} --dt 0.5005", "whole number of microseconds")
        self.assert_refused(f"{command} --steps 40000", "holds 32767 samples")
        self.assert_refused(f"{command} --snapshots 5", "in HDF5")

    def test_a_failed_write_leaves_the_previous_file(self):
        (self.dir / "out.segy").write_text("earlier")
        self.assert_refused(
            f"acoustic -d 800 6 {SHORT} --output out.segy", "out.segy", 3, limits="-f 100"
        )
        self.assertEqual(
            (self.files(), (self.dir / "out.segy").read_text()), (["out.segy"], "earlier")
        )

    def test_the_sample_of_version_1_is_what_is_written(self):
        self.solve(f"acoustic -d 4 6 {SHORT} --output out.segy")
        with (
            self.opened(SAMPLES / "sonde-segy-v1.segy") as old,
            self.opened(self.dir / "out.segy") as new,
        ):
            self.assertEqual(
                [*map(dict, old.header), dict(old.bin)], [*map(dict, new.header), dict(new.bin)]
            )
            self.np.testing.assert_allclose(new.trace.raw[:], old.trace.raw[:], atol=1e-4)

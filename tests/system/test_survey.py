"""acoustic on a survey of the user's own, and on 2-D grids."""

import sys

from harness import ROOT, SAMPLES, module
from survey_cases import (
    ABSORBING,
    DEVITO,
    END_TIME,
    FREQUENCY,
    ORIGIN,
    RECEIVERS,
    SOURCE,
    SPACING,
    SurveyCase,
    on,
    signed_sum,
    velocity_of,
    words,
)

SMALL = "acoustic -d 30 20 --nbl 4 --steps 90 -dtype float64"


class Survey(SurveyCase):
    def printed(self, command):
        return self.run_program(f"{command} {self.backend}").stdout

    def devitos_traces(self, axes, order, interp="linear", fs=False, kernel="OT2"):
        seismic = module(self, "examples.seismic")
        velocity = velocity_of(self.np, axes)
        # Devito's sinc weights are right only with the origin on a multiple of the spacing.
        places = self.np.array([on(axes, place) for place in (SOURCE, *RECEIVERS)]) - on(
            axes, ORIGIN
        )
        model = seismic.Model(
            (0,) * axes,
            on(axes, SPACING),
            velocity.shape,
            order,
            velocity,
            nbl=ABSORBING,
            fs=fs,
            dtype=self.np.float64,
            bcs="damp",
        )
        geometry = seismic.AcquisitionGeometry(
            model,
            places[1:],
            places[:1],
            0,
            END_TIME,
            f0=FREQUENCY / 1000,
            src_type="Ricker",
            interpolation=interp,
        )
        solver = module(self, "examples.seismic.acoustic").AcousticWaveSolver(
            model, geometry, kernel=kernel, space_order=order
        )
        return model.critical_dt, self.np.array(solver.forward()[0].data)

    def test_at_length_every_sample_is_devitos(self):
        module(self, "devito")
        for axes, options, dt, samples, norm, signed in DEVITO:
            with self.subTest(axes=axes, **options):
                step, theirs = self.devitos_traces(axes, **options)
                error = self.np.linalg.norm(self.devito_case(axes, options) - theirs)
                self.assertLess(error, 1e-7 * norm)
                self.assertEqual((step, len(theirs)), (dt, samples))
                self.assertAlmostEqual(signed_sum(self.np, theirs), signed, delta=1e-8 * norm)

    def test_devitos_figures_off_the_grid(self):
        self.check_devitos_figures()
        self.check_devitos_figures("--variant plain")

    def test_every_order_in_2d(self):
        for more in ("--variant plain", "--simd baseline", ""):
            self.check_every_order_in_2d(more)
        self.assert_verified("acoustic -d 1 3 --nbl 0 -so 16 --fs -k OT4 --steps 50")

    def test_shots(self):
        self.check_shots()

    def test_listed_receivers_on_nodes_read_what_the_usual_ones_do(self):
        self.write_places("r.csv", [(15 * i, 30) for i in range(30)])
        self.np.testing.assert_array_equal(
            self.traces(f"{SMALL} --receivers r.csv -interp sinc"),
            self.traces(f"{SMALL} -interp sinc"),
        )

    def test_the_usual_survey_spelt_out_is_the_same_problem(self):
        spelt = "--source 217.5 15 --frequency 10 --spacing 15 15 --origin 0 0 -d 9 9 9 -d 30 20"
        self.assertEqual(
            self.solve(f"{SMALL} {spelt}")["parameters"], self.solve(SMALL)["parameters"]
        )

    def test_a_wavelet_from_a_file(self):
        def ricker(time):
            phase = (self.np.pi * 0.012 * (time - 1000 / 12)) ** 2
            return (1 - 2 * phase) * self.np.exp(-phase)

        expected = self.traces(f"{SMALL} --dt 2 --frequency 12")
        steps, between = self.np.arange(0, 200, 2.0), self.np.arange(0, 200, 1.3)
        for header, columns, tolerance in (
            ("", [ricker(steps)], 1e-12),
            ("time (s),amplitude", [steps / 1000, ricker(steps)], 1e-12),
            ("amp,t_ms", [ricker(between), between], 1e-4),
            ("", [steps - 80, ricker(steps)], 1e-12),
        ):
            with self.subTest(header, columns=len(columns)):
                self.np.savetxt(
                    self.dir / "w.csv", self.np.transpose(columns), delimiter=",", header=header
                )
                error = self.traces(f"{SMALL} --dt 2 --wavelet w.csv") - expected
                self.assertLess(self.np.abs(error).max(), tolerance * self.np.abs(expected).max())
        self.assertRegex(
            self.printed(f"{SMALL} --wavelet w.csv"), r"(?s)up to (29\.\d|30) Hz.*delayed by 80 ms"
        )
        self.write_places("w.csv", zip(steps / 1000, ricker(steps)))
        self.assert_refused(f"{SMALL} --wavelet w.csv", r"lasts 0.198 ms.*'time \(s\)'")
        for text, message in {
            "1\n2\n": "no column of times",
            "0,1\n4,2\n4,3\n": "line 3: the times must rise",
            "0,0\n4,0\n": "not only zeros",
            "t (µs),a\n0,0\n4,1\n": "unit in 't \\(µs\\)' is not known",
        }.items():
            (self.dir / "w.csv").write_text(text, encoding="utf-8")
            self.assert_refused(f"{SMALL} --wavelet w.csv", message)

    def test_places_as_people_save_them(self):
        command = "acoustic -d 200 20 --nbl 0 --steps 1 --receivers r.csv --output out.h5"
        for text in (
            "1250.5,30\n10,42.25",
            "\ufeffx,z\r\n1250.5,30\r\n10,42.25\r\n\r\n,\r\n",
            "x,z\r1250.5,30\r10,42.25\r",
            "Line 7, 2024\n\nDepth (m);Name;X (m)\n30;a;1.250,5\n42,25;b;10\n",
            "sep=;\nx;z\n1250,5;30\n10;42,25\n",
            '"id","x","y","z"\n"a, ""b""\nc","1,250.5","7","30"\n"d","10","7","42.25"\n',
            "# x z\n1.2505e+03 3.0e+01\n1.0D+01   +42.25 # the last\n",
            "# x and z in metres\n 1250.5\t 30\n# 5\t5\n10\t42.25\t\n",
            "#,rec_x_km,GroupZ [m]\n1,1.2505,30\n2,0.01,42.25\n",
            "x (m)   z (m)\n1250,5  30\n10  42,25\n",
            "x | z\n1\u00a0250.5 | 30\n10 | 42.25\n",
        ):
            with self.subTest(text):
                (self.dir / "r.csv").write_bytes(text.encode())
                self.solve(command)
                self.np.testing.assert_allclose(
                    self.dataset("out.h5", "receivers"), [[1250.5, 30], [10, 42.25]], 1e-15
                )
        (self.dir / "r.csv").write_text("shot,x,z,\x1b[2J\n1,5,5,a\n")
        self.assertIn("'r.csv' are not used: shot, \\x1b[2J.", self.printed(command))

    def test_bad_places_are_named(self):
        for text, message in {
            "": "no rows of numbers",
            "x,z\n": "no rows of numbers",
            "5,x5\n5,5\n": "line 1: expected a number for z, not 'x5'",
            "5,5\n5,nan\n": "line 2: expected a number for z",
            "x,z\n5,5\n5\n": "line 3: z is missing",
            "x,z\n5,5\n5,5,5\n": "line 3: there are 3 cells for 2",
            "n,x,z\na,5,5\nTotal,5,5\n": "line 3: the row 'Total' sums up",
            "1,5,5\n": "line 1: expected x, z, but the line has 3 cells",
            "x,elevation\n5,5\n": "line 1: expected the titles x, z",
            "sx,gx,z\n5,5,5\n": "both 'sx' and 'gx' could be x",
            "x (mi),z\n5,5\n": r"unit in 'x \(mi\)'",
            "x,y,z\n5,1,5\n5,2,5\n": "line 3: y changes",
            "x;z\n1,250;5\n": "line 2: '1,250' may have decimals or a thousands separator",
            "x;z\n1,5;5.5\n": "line 2: .* decimal mark ','",
            "5,5\n435.1,5\n": "line 2: x = 435.1 m is outside the model.* from 0 to 435 m",
            "5,-5\n": "z is depth",
            "5,5\n".encode("utf-16").decode("latin-1"): "not UTF-8 text",
        }.items():
            (self.dir / "r.csv").write_bytes(text.encode("latin-1"))
            self.assert_refused(f"{SMALL} --receivers r.csv", f"'r.csv'.*{message}")
        self.assert_refused(f"{SMALL} --shots none.csv", "'none.csv': No such file", 3)
        self.assert_refused(f"{SMALL} --shots .", "Is a directory", 3)
        for arguments, message in {
            "--source 1 2 3": "--source: expected a number for each of x and z",
            "--source 5 999": "--source: z = 999 m is outside",
            "--spacing 1 2 3": "--spacing: expected a number for each",
            "--frequency 0.01": "--frequency: expected a number from 0.1",
            "--frequency 5 --wavelet w": "not both",
            "--source 5 5 --shots s": "not both",
            "--shots s --checkpoint c": "not both",
            "--receivers r.csv --output r.csv": "also the file of --receivers",
            "-nd 3": r"the grid \(30, 20\) has 2 axes",
        }.items():
            self.assert_refused(f"{SMALL} {arguments}", message)

    def test_nothing_in_a_model_is_ignored_in_silence(self):
        command, velocity = "acoustic --nbl 1 --steps 1 --model", self.np.full((8, 9, 10), 2.0)
        for attributes, more, expected in (
            ({"dx": 12.5}, "", "(?s)12.5 m apart.*no spacing along z, so that along x"),
            ({"Spacing": 10}, "", "points, 10 m apart"),
            ({"dx": 10, "dy": 20, "DZ": 5}, "", "10 x 20 x 5 m apart"),
            ({"spacing": [0.01, 0.02, 0.005], "length_units": "km"}, "", "10 x 20 x 5 m apart"),
            ({}, "", "gives no spacing, so 15 m is used"),
            (
                {"dx": 10},
                "--spacing 20",
                "--spacing replaces the spacing in 'm.h5', which is 10 10 10",
            ),
            ({"spacing": 10, "dz": 5}, "--spacing 20", "20 m apart"),
            (
                {"source_x": 20, "source_y": 31.5, "source_z": 40},
                "",
                r"a source at \(20, 31.5, 40\)",
            ),
            ({"source_x": 20}, "", "source in 'm.h5' is not used"),
            ({"origin": [100, 0, -5]}, "", r"first point is at \(100, 0, -5\)"),
            ({"density": [1, 2], "Author": "me"}, "", "are not used: Author, density"),
        ):
            with self.subTest(attributes):
                self.write_model("m.h5", velocity, **attributes)
                self.assertRegex(self.printed(f"{command} m.h5 {more}"), expected)
        for attributes, message in (
            ({"spacing": 10, "dz": 5}, "along z as both 10 and 5; give --spacing"),
            ({"dz": 5}, "no spacing along x"),
            ({"dx": "ten"}, "spacing must be in numbers"),
            ({"source_x": 999, "source_y": 0, "source_z": 0}, "the source in 'm.h5': x = 999"),
        ):
            self.write_model("m.h5", velocity, **attributes)
            self.assert_refused(f"{command} m.h5", message)

    def test_a_dataset_of_any_name(self):
        command = "acoustic --nbl 1 --steps 1 --model"
        with self.h5py.File(self.dir / "a:b.h5", "w") as file:
            file["earth/vp"] = self.np.full((8, 10), 2500)
            file["earth/rho"] = self.np.ones((8, 10))
            file["earth"].attrs.update(units="M/S", dx=10, dz=5)
        for name in ("earth/vp", "/earth/vp"):
            self.assertRegex(
                self.printed(f"{command} a:b.h5:{name}"),
                "(?s)8 x 10 points, 10 x 5 m apart.*2.5 to 2.5 km/s.*and not: rho",
            )
        self.assert_refused(
            f"{command} a:b.h5", "no dataset /velocity; .*FILE:DATASET. It has earth"
        )
        self.assert_refused(f"{command} a:b.h5:no/such", "no dataset /no/such")
        self.assert_refused(f"{command} a:b.h5:", "expected FILE, or FILE:DATASET")

    def test_an_output_is_the_model_and_the_source_of_another_run(self):
        command = f"{self.survey(2)} --steps 30 -dtype float64"
        first = self.traces(f"{command} --source {words(on(2, SOURCE))} --snapshots 30")
        self.assertEqual(self.dataset("out.h5", "snapshots/0000000030").shape, (34, 31))
        (self.dir / "out.h5").rename(self.dir / "m.h5")
        self.np.testing.assert_array_equal(self.traces(command), first)

    def test_warnings(self):
        self.assertNotIn("Warning", self.printed("acoustic -d 9 9 9 --steps 1"))
        self.assertNotIn("Warning", self.printed(f"{SMALL} --frequency 13 -so 8"))
        for more, expected in {
            "--frequency 20": "30 m at 50 Hz and 1.5 km/s, has 2 points, and order 4 needs 4",
            "--spacing 20 5": "has 3 points.*a higher -so",
            "--frequency 5 -k OT4": "OT2 has true times",
            "--fs --source 30 0": "on the free surface",
        }.items():
            self.assertRegex(self.printed(f"{SMALL} {more}"), f"Warning: .*{expected}")

    def test_a_restart_needs_the_same_survey(self):
        self.check_restart(f"{self.survey(2, fs=True)} --source 1400 50 --start noise")
        self.write_places("r.csv", [(5, 5), (90, 41)])
        self.write_places("w.csv", [(0, 0), (50, 1), (100, 0)])
        for more, key in {
            "--source 30 40": "source",
            "--receivers r.csv": "receivers",
            "--wavelet w.csv": "wavelet_checksum",
            "--frequency 8": "frequency",
            "--origin 5 0": "origin_x",
        }.items():
            for first, second in ((more, ""), ("", more)):
                self.solve(f"{SMALL} {first} --checkpoint c.h5")
                self.assert_refused(
                    f"{SMALL} {second} --restart c.h5", f"another problem: .*{key} is"
                )

    def test_the_plot_script_draws_each_kind_of_record(self):
        module(self, "matplotlib")
        self.write_places("s.csv", [on(2, SOURCE), on(2, RECEIVERS[4])])
        flat = f"{self.survey(2)} --steps 20"
        for command in (
            f"{flat} --snapshots 20",
            f"{flat} --shots s.csv",
            f"{SMALL} --snapshots 50",
        ):
            self.traces(command)
            self.run_program([sys.executable, ROOT / "scripts/plot_shot.py", "out.h5"])
            self.assertEqual((self.dir / "out.png").read_bytes()[1:4], b"PNG")
            (self.dir / "out.png").unlink()

    def test_the_sample_of_a_survey_opens(self):
        sample = SAMPLES / "sonde-output-survey-v1.h5"
        with self.h5py.File(sample) as file:
            self.write_places("r.csv", file["receivers"][()])
            found = self.traces(
                f"acoustic --model {sample} --receivers r.csv --nbl 2 --steps 40 -dtype float64"
            )
            self.np.testing.assert_allclose(found, file["traces"][()], atol=1e-11)
            self.assertTrue(found.any())

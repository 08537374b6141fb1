"""The Fortran module and the Python module, as installed."""

import sys
import textwrap

from installed import InstalledCase


class Bindings(InstalledCase):
    def python(self, script, launcher=(), **variables):
        code = "import sonde\n" + textwrap.dedent(script)
        path = str(self.install() / "lib/python")
        return self.run_program(
            [*launcher, sys.executable, "-c", code], PYTHONPATH=path, **variables
        )

    def test_fortran(self):
        compiler = f"-DCMAKE_Fortran_COMPILER={self.tool('gfortran')}"
        strict = "-DCMAKE_Fortran_FLAGS=-std=f2008 -Wall -Wextra -Werror -fcheck=all"
        search = f"-DCMAKE_PREFIX_PATH={self.install()}"
        built = self.build("consumer", compiler, strict, search, "-DPARTS=fortran")
        done = self.run_program([built / "fortran_guest"])
        version = self.run_program("sonde --version").stdout.split()[1]
        self.assertEqual(done.stdout, f"T Unknown config or parameter: bogus\n0 {version}\n")
        self.assertNotIn("end of", done.stderr)
        profile = self.profile("from_fortran.json")
        self.assertEqual(profile.visits(), {"steps": 1, "steps/update": 3})
        self.assertEqual(profile.rows["steps"]["iterations"], 3)
        self.assertEqual(profile.rows["steps"]["tallies"], {"bytes": 24, "fp32_flops": 6})
        self.assertLessEqual({("cells", 12), ("dt", 0.5)}, profile.rows["steps"]["metrics"].items())
        expected = dict(
            scheme="update", cells="-5", particles="5000000000", dt="0.1", courant="0.5"
        )
        self.assertLessEqual(expected.items(), profile.file["metadata"].items())

    def test_python_regions(self):
        done = self.python(
            """
            import contextlib, threading

            @sonde.region
            def fall(depth):
                "Its help."
                return fall(depth - 1) + 1 if depth else 0

            @sonde.region("größe")
            def fail():
                raise KeyError

            sonde.set_metadata("steps", 3)
            sonde.set_metadata("restart", True)
            with sonde.region("main"):
                with sonde.loop("steps"):
                    for _ in range(3):
                        sonde.iteration()
                        sonde.add_work(8, 2)
                        sonde.add_count("cells", 4)
                        sonde.record_value("dt", 0.5)
                        with contextlib.suppress(KeyError):
                            fail()
                print(fall(1), fall.__doc__)
                sonde.begin("threads")
                worker = threading.Thread(target=fall, args=(0,))
                worker.start()
                worker.join()
                sonde.end("threads")
            """,
            SONDE_CONFIG="sonde-profile",
        )
        self.assertEqual(done.stdout, "1 Its help.\n")
        profile = self.profile()
        once = ("main", "main/steps", "main/fall", "main/fall/fall", "main/threads")
        self.assertEqual(
            profile.visits(),
            {**dict.fromkeys(once, 1), "main/steps/größe": 3, "main/threads/fall": 1},
        )
        self.assertEqual(profile.rows["main/steps"]["iterations"], 3)
        self.assertEqual(profile.rows["main/steps"]["tallies"], {"bytes": 24, "fp64_flops": 6})
        self.assertLessEqual(
            {("cells", 12), ("dt", 0.5)}, profile.rows["main/steps"]["metrics"].items()
        )
        expected = {"steps": "3", "restart": "true"}
        self.assertLessEqual(expected.items(), profile.file["metadata"].items())

    def test_python_manager(self):
        done = self.python(
            """
            import os
            manager = sonde.ConfigManager()
            manager.set_default("output", "chosen", recipe="sonde-profile")
            manager.add("sonde-profile")
            with manager, sonde.region("measured"):
                pass
            with sonde.region("stopped"):
                print(os.path.exists("chosen.json"))
            manager.close()

            def numbers():
                yield 1

            for misuse in (
                lambda: sonde.ConfigManager("runtime-reprot"),
                lambda: sonde.ConfigManager("sonde-profile,output=chosen.json/below"),
                lambda: sonde.region(3),
                lambda: sonde.region(numbers),
                manager.start,
            ):
                try:
                    misuse()
                except Exception as error:
                    print(type(error).__name__)
            """
        )
        self.assertEqual(
            done.stdout.split(),
            ["True", "ConfigError", "OSError", "TypeError", "TypeError", "ValueError"],
        )
        self.assertEqual(self.profile("chosen.json").visits(), {"measured": 1})

    def test_python_uses_the_library_of_sonde_run(self):
        launcher = ["sonde", "run", "-P", "runtime-report", "--"]  # that of the build, not the tree
        report = self.python("with sonde.region('solve'): pass", launcher).stderr
        self.assertEqual((report.count("Path "), report.count("\nsolve ")), (1, 1), report)

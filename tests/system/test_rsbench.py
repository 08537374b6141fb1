"""rsbench's command line and answers, on the CPU."""

from harness import Case
from rsbench_cases import FULL_SIZE, SHORT, check_checksums

TINY = "rsbench --backend openmp -s small -m event -l 1000"


class Rsbench(Case):
    def test_short_checksums(self):
        check_checksums(self, SHORT, "openmp", (0, 1, 7))

    def test_at_length_full_size_event_checksums(self):
        """History mode takes minutes on a few cores; the GPU tests have its full sizes."""
        events = {key: value for key, value in FULL_SIZE.items() if "event" in key}
        check_checksums(self, events, "openmp", (7,))

    def test_lines_that_job_scripts_read(self):
        self.assertRegex(
            self.run_program(f"{TINY} -l 100000 -k 7").stdout,
            r"\nRuntime: {15}\d+\.\d{3} seconds\nLookups: {15}100,000\n"
            r"Lookups/s: {13}\d{1,3}(,\d{3})*\nVerification checksum: 351806 \(Valid\)\n$",
        )

    def test_capital_p_is_poles_or_the_profiler(self):
        for options in (
            "-P 50 -P sonde-profile",
            "-Psonde-profile -P50",
            "--poles 50 --profile sonde-profile",
        ):
            result = self.result(f"{TINY} -k 1 {options} --verify")
            self.assertEqual(result["parameters"]["poles"], 50)
            self.assertEqual(result["verification"]["status"], "passed")
            self.assertIn(
                "main/simulation/run_event_based_simulation_optimization_1/sort",
                self.profile().rows,
            )
            (self.dir / "sonde_profile.json").unlink()
        self.assertIn("runtime-report", self.run_program("rsbench -P help").stdout)

    def test_the_order_of_p_and_m_counts_as_in_rsbench(self):
        start = "rsbench --backend openmp -s small -P 1 -W 1 -k 7"
        for options, lookups in {
            "-p 5 -m event": 34,
            "-m history -p 5 -m event": 34,
            "-m event -p 5": 10_200_000,
            "-l 77 -m event": 77,
            "-p 5 -m event -l 9": 9,
            "-p 5 -l 3": 15,
        }.items():
            self.assertEqual(self.result(f"{start} {options}")["parameters"]["lookups"], lookups)
        self.assertIn("leaves 34 lookups", self.run_program(f"{start} -p 5 -m event").stdout)

    def test_nuclides(self):
        start = "rsbench --backend openmp -m event -l 500 -P 20 -W 4 --verify"
        for options, nuclides in {"-n 68": 68, "-n 500 -k 7": 500, "-n 500 -s small": 68}.items():
            result = self.result(f"{start} {options}")
            self.assertEqual(result["parameters"]["nuclides"], nuclides)
            self.assertEqual(result["verification"]["status"], "passed")

    def test_bad_options_are_named(self):
        for arguments, message in {
            "-n 100": "-n/--nuclides: .* 68, or at least 355",
            "-P 0": "--poles: .*'0'",
            "-P -5": "--poles: .*'-5'",
            "-P 10x": "--poles: .*'10x'",
            "-P nonsense": "-P: .*nonsense",
            "-P 100000000": "-P and -W",
            "-W 0": "-W",
            "-m event -k 4": "expected 0, 1 or 7",
            "-s XL": "-s/--size",
        }.items():
            self.assert_refused(f"rsbench {arguments}", message)

    def test_a_problem_that_does_not_fit_is_refused(self):
        self.assert_refused(
            "rsbench --backend openmp -P 1000000", "bytes needed", 3, limits="-v 2000000"
        )

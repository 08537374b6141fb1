"""Hosts that change the process around the profiler, or end it in odd ways."""

from harness import Case
from traces import ChromeTrace

WITH_THREADS = "sonde-profile,mem.highwatermark,sampling,flush.interval=0.01"


class Hosts(Case):
    def check_work(self, scenario, visits=1, config="sonde-profile,runtime-report", **keywords):
        done = self.run_program(
            f"rude_guest {scenario}", timeout=60, SONDE_CONFIG=config, **keywords
        )
        profile = self.profile()
        work = profile.rows["work"]
        self.assertEqual((work["visits"], work["iterations"]), (visits, 1234 * visits))
        self.assertEqual(profile.file["metadata"]["size"], "12345.5")
        self.assertNotIn("sonde.interim", profile.file["metadata"])
        return done

    def test_the_profilers_threads_do_not_keep_a_process_alive(self):
        self.check_work("main_thread_leaves", config=WITH_THREADS)

    def test_floating_point_traps_and_flags_are_the_hosts_alone(self):
        self.assertTrue(self.check_work("floating_point_traps").stdout.endswith("\n0 1\n"))

    def test_the_hosts_locale_changes_no_number(self):
        config = "sonde-profile,runtime-report,region.count,runtime-profile"
        report = self.check_work("commas_for_points", config=config).stderr
        self.assertRegex(report, r"\nwork +0\.\d{6} .* 1234\n")
        self.assertIn("1234", self.run_program("sonde report region_profile.cali").stdout)

    def test_the_hosts_locale_changes_no_number_that_is_read(self):
        numbers = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
        (self.dir / "source").write_text(numbers)
        self.run_program(["sh", "-c", "localedef --force --inputfile=source ./commas || true"])
        if not (self.dir / "commas/LC_NUMERIC").exists():
            self.skipTest("localedef cannot make a locale here")
        done = self.run_program(
            "rude_guest users_locale advice,advice.min=0.5,roofline,metadata(roof.cpu.memory=12.5)",
            LOCPATH=str(self.dir),
            LC_ALL="",
            LC_NUMERIC="commas",
        )
        self.assertEqual(done.stdout, "0,5\nstatus 0: \n")
        self.assertIn(": 12.5 GB/s", done.stderr)

    def test_an_emptied_environment(self):
        self.check_work("no_environment")

    def test_closed_standard_streams_put_no_text_into_a_file(self):
        self.check_work("no_standard_streams", config="sonde-profile,event-trace,runtime-report")
        trace = (self.dir / "trace.json").read_text()
        self.assertNotIn("sonde: ", trace)
        self.assertEqual(ChromeTrace(self.dir / "trace.json").counts()["enough to spill"], 10_000)

    def test_with_no_descriptor_left_the_report_goes_to_stderr(self):
        done = self.run_program(
            "rude_guest no_descriptors_left", limits="-n 64", SONDE_CONFIG="sonde-profile"
        )
        self.assertRegex(done.stderr, 'Too many open files.*\n.*"sonde-profile"')
        self.assertEqual(self.files(), [])

    def test_a_jump_out_of_a_region(self):
        self.assertIn("'abandoned' is open", self.check_work("long_jump").stderr)

    def test_regions_in_destructors(self):
        self.check_work("in_destructors", visits=4)

    def test_exit_from_one_thread_while_others_measure(self):
        for _ in range(5):
            self.check_work("exit_while_threads_run", config=WITH_THREADS)

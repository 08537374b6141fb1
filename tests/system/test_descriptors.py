"""Reports reach the streams that a program started with, and its descriptors stay its own."""

import resource

from harness import Case

DATA = ["a.dat", "b.dat", "c.dat", "d.dat"]
BOTH_STREAMS = "runtime-report,mpi-report"
WITH_THREADS = "sample-report,mem.highwatermark,sonde-profile,flush.interval=0.01,event-trace"


class Descriptors(Case):
    def guest(self, scenario, config, redirection="", **keywords):
        line = f"exec sonde run -P {config} descriptor_guest {scenario} {redirection}"
        return self.run_program(["sh", "-c", line], timeout=60, **keywords)

    def assert_data_is_whole(self):
        self.assertEqual([(self.dir / name).read_text() for name in DATA], ["1 2 3\n"] * 4)

    def require_a_higher_limit(self):
        if resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 300:
            self.skipTest("the limit on descriptors cannot be raised")

    def test_reports_reach_the_first_streams_and_no_file_of_the_programs(self):
        self.require_a_higher_limit()
        for scenario in (
            "closes_streams",
            "redirects_streams",
            "closes_up_to_its_limit",
            "writes_wide_text",
        ):
            with self.subTest(scenario):
                done = self.guest(scenario, BOTH_STREAMS, limits="-Sn 256")
                self.assertRegex(done.stderr, "^Path ")
                self.assertIn("MPI was not measured", done.stdout)
                self.assertEqual(self.files(), DATA)
                self.assert_data_is_whole()

    def test_a_file_is_found_again_after_every_descriptor_was_closed(self):
        self.guest("closes_everything", "runtime-report", "2>errors")
        self.assertRegex((self.dir / "errors").read_text(), "^Path ")
        self.assert_data_is_whole()

    def test_the_samplers_thread_holds_on_to_a_pipe(self):
        self.assertRegex(self.guest("closes_everything", "sample-report").stderr, "^Function ")
        self.assert_data_is_whole()

    def test_a_report_for_a_pipe_that_is_gone_goes_to_a_file_of_its_own(self):
        self.assertEqual(self.guest("closes_everything", "runtime-report").stderr, "")
        (kept,) = self.dir.glob("sonde-*.txt")
        self.assertRegex(kept.read_text(), "^Path ")
        self.assert_data_is_whole()

    def test_a_program_that_never_had_stderr_gets_no_text(self):
        self.guest("redirects_streams", "runtime-report", "2>&-")
        self.assertEqual(self.files(), DATA)
        self.assert_data_is_whole()

    def test_no_thread_takes_or_closes_a_number_of_the_programs(self):
        self.require_no_sanitizer("needs free descriptors for its checks")
        self.require_a_higher_limit()
        done = self.guest("counts_on_numbers", WITH_THREADS, limits="-Sn 256")
        self.assertEqual(done.stdout, "0 surprises, last 255 of 256\n")
        self.assertRegex(done.stderr, "^Function ")

    def test_a_daemon_does_not_hold_its_parents_pipes(self):
        parent = self.start(f"sonde run -P {BOTH_STREAMS} descriptor_guest starts_a_daemon")
        self.assertIn(b"MPI was not measured", parent.stdout.read())
        self.assertRegex(parent.stderr.read(), b"^Path ")

    def test_the_last_thread_can_flush_the_programs_text(self):
        self.assertEqual(self.guest("leaves_text_behind", WITH_THREADS).stdout, "still buffered")

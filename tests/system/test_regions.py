"""Regions, threads and managers, through programs that use the public API."""

from harness import Case


class Regions(Case):
    def measure(self, scenario):
        self.done = self.run_program(
            f"host_guest {scenario}", SONDE_CONFIG="sonde-profile,runtime-report"
        )
        return self.profile()

    def test_tree_counts_and_times(self):
        profile = self.measure("nested")
        self.assertEqual(
            list(profile.visits().items()),
            [
                ("nested", 1),
                ("nested/setup", 1),
                ("nested/steps", 1),
                ("nested/steps/halo", 10),
                ("nested/steps/solve", 5),
            ],
        )
        self.assertEqual(profile.rows["nested/steps"]["iterations"], 5)
        solve = profile.rows["nested/steps/solve"]
        shortest, longest = solve["visit_ns"]
        self.assertTrue(
            0.99e6 <= shortest < longest and 29.9e6 <= longest < solve["wall_ns"], solve
        )
        self.assertLessEqual(solve["wall_ns"], profile.rows["nested"]["wall_ns"])
        self.assertLessEqual(profile.rows["nested"]["wall_ns"], profile.root["wall_ns"])
        metadata = profile.file["metadata"]
        self.assertEqual([metadata[key] for key in ("size", "dt", "case")], ["12", "0.25", "demo"])
        self.assertEqual(self.done.stdout, "result 42\n")

    def test_nothing_happens_without_a_configuration(self):
        done = self.run_program("host_guest nested")
        self.assertEqual((done.stdout, done.stderr, self.files()), ("result 42\n", "", []))

    def test_names_are_told_apart_by_their_text(self):
        expected = {"a" * n: n for n in range(1, 21)}
        expected |= {"a" * i + "b" + "a" * (n - i - 1): 1 for n in range(1, 21) for i in range(n)}
        self.assertEqual(self.measure("reused_buffer").visits(), expected)

    def test_crossed_ends_warn_once_and_recover(self):
        profile = self.measure("crossed_ends")
        self.assertEqual(list(profile.rows), ["main", "main/A", "main/A/B", "main/after"])
        self.assertEqual(self.done.stderr.count("sonde: "), 1)
        self.assertIn("sonde: end of 'A' while 'B' is open", self.done.stderr)
        self.assertIn("Note: Mismatched region ends: 1.", self.done.stderr)

    def test_one_recovery_does_not_spoil_the_next(self):
        profile = self.measure("missing_ends")
        self.assertEqual(list(profile.rows), ["A", "A/B", "B", "B/C", "after"])
        self.assertEqual(profile.file["mismatched_ends"], 2)

    def test_exit_from_a_signal_handler_does_not_hang(self):
        for config in ("", "runtime-report") * 5:
            self.run_program("host_guest exit_on_signal", 5, timeout=20, SONDE_CONFIG=config)

    def test_a_pending_cancellation_waits_until_the_profiler_is_done(self):
        self.assertIn("Path", self.run_program("host_guest cancelled runtime-report").stderr)

    def test_stray_ends_close_nothing(self):
        profile = self.measure("stray_ends")
        self.assertEqual(list(profile.rows), ["main", "main/after"])
        self.assertEqual(profile.file["mismatched_ends"], 2)
        self.assertEqual(self.done.stderr.count("sonde: "), 1)
        self.assertIn("sonde: end of 'never' with no region open", self.done.stderr)

    def test_exit_inside_regions_keeps_its_status_and_reports_once(self):
        self.run_program("host_guest static_manager sonde-profile", status=3)
        self.assertTrue(self.profile().rows["outer"]["left_open"])
        done = self.run_program("host_guest early_exit runtime-report,sonde-profile", status=3)
        self.assertEqual(done.stderr.count("Path"), 1)
        self.assertIn("inner (open)", done.stderr)
        left_open = {path: row.get("left_open", False) for path, row in self.profile().rows.items()}
        self.assertEqual(left_open, {"outer": True, "outer/thrower": False, "outer/inner": True})

    def test_wall_time_and_thread_time_are_kept_apart(self):
        profile = self.measure("sleeping_threads")
        self.assertEqual(profile.visits(), {"outer": 1, "outer/inner": 4})
        inner = profile.rows["outer/inner"]
        self.assertEqual(len(inner["ns_by_thread"]), 4)
        self.assertTrue(0.0999e9 <= inner["wall_ns"] <= profile.rows["outer"]["wall_ns"], inner)
        self.assertTrue(0.399e9 <= inner["thread_ns"] <= 4 * inner["wall_ns"], inner)
        self.assertIn("Thread Time", self.done.stderr)

    def test_threads_that_run_in_turn_add_up(self):
        row = self.measure("threads_in_turn").rows["outer/never closed"]
        self.assertEqual((row["visits"], len(row["ns_by_thread"]), row["left_open"]), (20, 1, True))
        self.assertGreaterEqual(row["wall_ns"], 39.9e6)

    def test_an_openmp_team_hangs_under_the_region_that_started_it(self):
        self.assertEqual(
            self.measure("openmp_team").visits(),
            {"outer": 1, "outer/leading": 1, "outer/work": 2, "outer/outer": 3},
        )

    def test_other_threads_find_or_are_given_their_parent(self):
        self.assertEqual(
            self.measure("thread_parents").visits(),
            {"outer": 1, "outer/work": 2, "outer/adopted": 1},
        )

    def test_flushes_lose_no_visit_of_running_threads(self):
        self.run_program("host_guest flush_under_load sonde-profile")
        self.assertEqual(self.profile().visits(), {f"r{i}": 12_000 for i in range(50)})

    def test_forked_children_neither_report_nor_hang(self):
        profile = self.measure("forking")
        self.assertEqual(
            (self.done.stderr.count("Path"), self.files()), (1, ["sonde_profile.json"])
        )
        self.assertNotIn("main/child", profile.rows)

    def test_managers_measure_their_own_spans(self):
        done = self.run_program(
            "host_guest start_and_stop sonde-profile(output=a) sonde-profile(output=b)"
        )
        first, second = self.profile("a.json"), self.profile("b.json")
        self.assertEqual(first.visits(), {"main": 0, "main/both spans": 7})
        self.assertEqual(second.visits(), {"main": 0, "main/both spans": 5, "main/between": 3})
        self.assertGreaterEqual(second.rows["main"]["wall_ns"], 0.199e9)
        self.assertLessEqual(first.rows["main"]["wall_ns"], first.root["wall_ns"])
        self.assertNotIn("visit_ns", first.rows["main"])
        self.assertEqual(done.stderr, "")

    def test_deep_nesting(self):
        self.run_program("host_guest deep", SONDE_CONFIG="sonde-profile", limits="-s 256")
        self.assertEqual(len(self.profile().rows), 10_000)

    def test_c_api(self):
        done = self.run_program("c_guest")
        self.assertRegex(done.stdout, "^2 Unknown config or parameter: bogus")
        self.assertEqual(done.stderr, "")  # the failed add left no runtime-report behind
        profile = self.profile("from_c.json")
        self.assertEqual(profile.rows["solve/steps"]["iterations"], 3)
        self.assertEqual([profile.file["metadata"][key] for key in ("cells", "dt")], ["-5", "0.1"])

    def test_macros_compile_away(self):
        self.assertEqual(
            self.run_program("disabled_guest", SONDE_CONFIG="runtime-report").stderr, ""
        )

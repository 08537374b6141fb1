"""One report for a job, however its ranks flush and end."""

from harness import Case, module, table
from traces import ChromeTrace


class JobMpi(Case):
    def managed(self, config, when="never", ranks=4):
        return self.run_program(f"mpi_guest managed {config} {when}", ranks=ranks, timeout=120)

    def test_one_report_whenever_the_ranks_flush(self):
        for when in ("never", "before", "after", "one_rank", "other_thread", "destroyed"):
            with self.subTest(when):
                report = self.managed("runtime-report,region.count", when).stderr
                self.assertEqual((report.count("Path"), report.count("Note")), (1, 0), report)
                rows = table(report, "Path")
                self.assertEqual((rows["solve"]["Slowest rank"], rows["solve"]["Ranks"]), (2, 4))
                self.assertGreaterEqual(rows["solve"]["Max time/rank"], 0.399)
                self.assertEqual((rows["io"]["Slowest rank"], rows["io"]["Ranks"]), (3, 1))
                titles = (
                    "Calls/rank (min)",
                    "Calls/rank (avg)",
                    "Calls/rank (max)",
                    "Calls (total)",
                )
                self.assertEqual([rows["counted"][title] for title in titles], [1, 2.5, 4, 10])
                if when == "before":
                    self.assertLess(report.index("Path"), report.index("flushed"))

    def test_one_rank_or_no_mpi_gives_the_serial_columns(self):
        self.assertIn("Time (E)", self.managed("runtime-report", ranks=1).stderr)
        self.assertIn(
            "Time (E)", self.run_program("mpi_guest no_mpi", SONDE_CONFIG="runtime-report").stderr
        )

    def test_every_recipe_gives_one_report_or_file(self):
        tables = (
            "runtime-report,cuda-activity-report,mpi-report,openmp-report,sample-report,loop-report"
        )
        files = "sonde-profile,hatchet-region-profile,cuda-activity-profile,event-trace"
        done = self.run_program(
            "heat -d 64 64 64 --steps 1000 -t 2 --backend openmp",
            ranks=3,
            SONDE_CONFIG=f"{tables},{files}",
        )
        for title in (
            "Min time/rank Avg time/rank Max",
            "Max Host Time",
            "Count (min)",
            "Time (thread) (max)",
            "Iter/s (min)",
        ):
            self.assertEqual((done.stdout + done.stderr).count(title), 1, title)
        self.assertIn("Total time", done.stderr)
        self.assertEqual(
            self.files(),
            ["cuda_profile.json", "region_profile.json", "sonde_profile.json", "trace.json"],
        )
        self.assertEqual([rank.file["rank"] for rank in self.ranks()], [0, 1, 2])
        self.assertEqual(
            {one["rank"] for one in ChromeTrace(self.dir / "trace.json").slices}, {0, 1, 2}
        )

    def test_hatchet_reads_each_ranks_figures(self):
        self.require_mpi()
        hatchet = module(self, "hatchet")
        self.managed("hatchet-region-profile,sonde-profile,time.inclusive,region.count")
        frame = hatchet.GraphFrame.from_caliper(str(self.dir / "region_profile.json")).dataframe
        frame = frame.reset_index().set_index(["name", "rank"])
        for rank, profile in enumerate(self.ranks()):
            for row in profile.rows.values():
                self.assertAlmostEqual(
                    frame["time (inc)"][row["name"], rank], row["wall_ns"] / 1e9, places=9
                )
                self.assertEqual(frame["Calls"][row["name"], rank], row["visits"])

    def test_ranks_can_report_by_themselves(self):
        done = self.managed(
            "runtime-report(aggregate_across_ranks=false),sonde-profile(output=p%mpi.rank%-%rank%)",
            "one_rank",
        )
        self.assertEqual(done.stderr.count("Time (E)"), 4)
        self.assertIn("Note: This is rank 3 alone, of 4.", done.stderr)
        self.assertEqual(self.files(), [f"p{rank}-{rank}.json" for rank in range(4)])

    def test_ranks_without_a_configuration_hold_nothing_up(self):
        done = self.run_program(
            "mpi_guest some_ranks_only runtime-report,sonde-profile,event-trace", ranks=4
        )
        self.assertIn("Note: This covers 2 of 4 ranks.", done.stderr)
        self.assertEqual([rank.file["rank"] for rank in self.ranks()], [2, 3])
        self.assertEqual(
            {one["rank"] for one in ChromeTrace(self.dir / "trace.json").slices}, {2, 3}
        )

    def test_a_trace_that_cannot_be_written_holds_nothing_up(self):
        done = self.managed("event-trace(output=/dev/full),runtime-report")
        self.assertRegex(done.stderr, r"(?s)there is no trace: .*No space left.*\nPath")

    def test_a_rank_that_is_short_of_memory_keeps_no_other_waiting(self):
        self.require_no_sanitizer("needs memory of its own")
        command = "mpi_guest short_of_memory sonde-profile,event-trace,spot(output=s)"
        done = self.run_program(f"{command} 0", ranks=3, timeout=120)
        self.assertRegex(done.stderr, r"^(sonde: .*: there is not enough memory\n){3}$")
        self.assertEqual(self.files(), [])
        done = self.run_program(f"{command} 1", ranks=3, timeout=120)
        self.assertIn("sonde-profile: the report is lost: there is not enough", done.stderr)
        self.assertEqual([rank.file["rank"] for rank in self.ranks()], [0, 2])
        self.assertIn("This covers 2 of 3 ranks.", (self.dir / "s.cali").read_text())

"""min_share folds small rows, and the sums stay."""

from harness import SAMPLES, Case, table
from made_profiles import MS, profile_of, save

SMALL = {("main", f"small {index}"): 1 for index in range(250)}
ROWS = {(): 1000, ("main",): 1000, ("main", "large"): 700, **SMALL, ("main", "small 0", "in"): 0.5}


class MinShare(Case):
    def report(self, config, *ranks):
        save(self.dir / "p.json", *ranks)
        return self.run_program(f"sonde report p.json -P {config}").stdout

    def test_small_rows_become_one_and_each_column_keeps_its_sum(self):
        report = self.report("min_share=1,order_by_time", profile_of(ROWS))
        rows = table(report, "Path")
        self.assertEqual(list(rows), ["main", "large", "(250 smaller rows)"])
        folded = rows["(250 smaller rows)"]
        self.assertEqual([folded[t] for t in ("Time (I)", "Time (E)", "Calls")], [0.25, 0.25, 250])
        self.assertAlmostEqual(sum(row["Time % (E)"] for row in rows.values()), 100)
        self.assertNotIn("Note:", report)

    def test_a_long_report_keeps_its_rows_and_mentions_the_option(self):
        report = self.report("runtime-report", profile_of(ROWS))
        self.assertEqual(len(table(report, "Path")), 253)
        self.assertIn("Note: There are 253 rows; min_share=1 ", report)
        self.assertEqual(
            report.partition("Note:")[0],
            self.report("runtime-report,min_share=0", profile_of(ROWS)),
        )
        short = profile_of(dict(list(ROWS.items())[:201]))
        self.assertNotIn("min_share", self.report("runtime-report", short))

    def test_a_row_stays_for_one_rank_and_the_folded_one_has_bounds(self):
        def rank(number, uneven, a, b):
            rows = {(): 1000, ("uneven",): uneven, ("a",): a, ("b",): b}
            return profile_of(rows, rank=number, ranks=2)

        rows = table(self.report("min_share=1", rank(0, 1, 2, 5), rank(1, 12, 4, 1)), "Path")
        self.assertEqual(list(rows), ["uneven", "(2 smaller rows)"])
        titles = ("Min time/rank", "Avg time/rank", "Max time/rank", "Slowest rank")
        self.assertEqual([rows["(2 smaller rows)"][t] for t in titles], [0.003, 0.006, 0.009, None])

    def test_gpu_time_keeps_a_row_where_it_is_shown(self):
        def launches(**kernels):
            one = {"kind": "kernel", "count": 1, "bytes": 0, "untimed": 0}
            one |= {"direction": "none", "pageable": False}
            work = [{**one, "kernel": name, "ns": ns} for name, ns in kernels.items()]
            return 0.01, {"gpu": work}

        rows = {(): 1000, ("launch",): launches(big=5 * MS, a=1000, b=2000), ("other",): 1}
        profile = profile_of(rows)
        self.assertNotIn("launch", self.report("runtime-report,min_share=1", profile))
        self.assertIn("launch", self.report("runtime-report,cuda.gputime,min_share=1", profile))
        self.assertRegex(
            self.report("cuda-activity-report,show_kernels,min_share=1", profile),
            r"\nlaunch\n.*\n \|- +big .*\n \|- +\(2 smaller kernels\) +0\.000003 .*\n\(1 sm",
        )

    def test_pytorchs_numbered_ranges_are_joined_by_operator(self):
        rows = {(f"aten::mul, seq = {n}, op_id = {n + 9}",): 2 for n in range(300)}
        rows |= {(f"aten::view, op_id = {n}",): 0.01 for n in range(300)}
        found = table(self.report("min_share=1", profile_of({(): 1000, **rows})), "Path")
        self.assertEqual(list(found), ["aten::mul", "(1 smaller row)"])
        self.assertEqual((found["aten::mul"]["Time (I)"], found["aten::mul"]["Calls"]), (0.6, 300))

    def test_each_table_of_samples_adds_up(self):
        samples = [(("main",), 970, ("main", 1), ("hot", 2))]
        samples += [(("main", f"small {n}"), 1, ("main", 1), (f"f{n}", 3)) for n in range(30)]
        report = self.report(
            "sample-report,source.location,callpath,min_share=1", profile_of(ROWS, samples)
        )
        for title in ("Function", "Line", "Path", "Call path"):
            self.assertEqual(table(report, title)["(30 smaller rows)"]["Samples"], 30, report)
        self.assertNotIn("Lesser", report)

    def test_the_other_reports_and_table_files_fold_too(self):
        loops = {
            (name,): (ms, {"kind": "loop", "iterations": 5}) for name, ms in zip("abc", (900, 1, 2))
        }
        for _, more in loops.values():
            more["tallies"] = {"bytes": 10**6}
        for recipe in ("loop-report", "roofline"):
            report = self.report(f"{recipe},min_share=1", profile_of({(): 1000, **loops}))
            self.assertRegex(report, r"\na .*\n\(2 smaller rows\) .* 0\.003000")
        for name, config in (
            ("sonde-profile-v2.json", "mpi-report,"),
            ("sonde-profile-v2.json", "openmp-report,"),
            ("spot-v1.cali", ""),
        ):
            whole, short = (
                self.run_program(
                    f"sonde report {SAMPLES / name} -P {config}min_share={share}"
                ).stdout
                for share in (0, 10)
            )
            self.assertIn(" smaller rows)", short)
            self.assertLess(short.count("\n"), whole.count("\n"))

    def test_bad_values(self):
        for value in ("101", "-1", "nan", "much"):
            done = self.run_program(f"sonde run -P runtime-report,min_share={value} true", 2)
            self.assertRegex(done.stderr, f"min_share: expected .*'{value}'")

"""Iterations that are marked on other threads than their loop's."""

from harness import Case, table

IN_STEPS = {"steps": 3, "cells": 3000}


class Loops(Case):
    def check(self, scenario, expected, uncounted=0, runs=("", "sonde run -P openmp-report --")):
        """The counts and the time series are right, with Sonde's OpenMP source and without."""
        recipes = "loop-report(iteration_interval=100,timeseries.maxrows=0),sonde-profile"
        for run in runs:
            with self.subTest(scenario=scenario, run=run):
                command = f"{run.replace('-P ', f'-P {recipes},')} loops_guest {scenario}"
                self.report = self.run_program(command, SONDE_CONFIG=recipes).stdout
                loops = table(self.report, "Loop")
                self.assertEqual({name: loops[name]["Iterations"] or 0 for name in loops}, expected)
                profile = self.profile()
                for row in profile.rows.values():
                    blocks = row.get("blocks", [])
                    self.assertEqual(sum(count for count, _ in blocks), row.get("iterations", 0))
                    if blocks:
                        spent = sum(ns for _, ns in blocks)
                        self.assertAlmostEqual(spent, row["wall_ns"], delta=len(blocks))
                amounts = [one["amount"] for one in profile.file.get("omissions", [])]
                self.assertEqual(amounts, [uncounted] if uncounted else [])

    def test_workers_count_for_the_loop_around_them(self):
        self.check("openmp", IN_STEPS)
        self.check("plain_threads", IN_STEPS)
        blocks = self.profile().rows["steps/cells"]["blocks"]
        self.assertGreater(len(blocks), 10)

    def test_inner_loops_of_the_workers_are_kept_apart(self):
        self.check("inner_loops", {**IN_STEPS, "faces": 6000})

    def test_a_loop_that_every_thread_opens_has_one_time_series(self):
        self.check("on_every_thread", {"cells": 1000})

    def test_the_loop_of_another_thread_than_the_main_one(self):
        self.check("owned_by_a_worker", {"cells": 1000})
        self.check("two_owners_and_parents", {"steps": 0, "cells": 1000})

    def test_calipers_marks_name_their_loop(self):
        self.check("caliper", {"steps": 10, "rows": 100, "columns": 1000})

    def test_iterations_of_an_unknown_loop_are_noted_and_not_guessed(self):
        self.check("two_owners", {"steps": 0, "cells": 0}, uncounted=1000)
        self.check("no_loop", {"steps": 3, "cells": 0}, uncounted=1001)
        self.assertRegex(self.report, r"Note: Iterations that were not counted, .*: 1001\.")

"""Configurations that were written for Caliper."""

import gzip
import re

from caliper_case import CaliperCase
from harness import SAMPLES, module, table
from made_profiles import profile_of, save

REGIONS = "caliper_guest regions"
STEPS = "figures_guest steps"

# The names in the sources of Caliper 2.3 to 2.15.
RECIPES = """callpath-sample-report cuda-activity cuda-activity-profile cuda-activity-report
event-trace hatchet-region-profile hatchet-sample-profile load loop-report mpi-report nvprof nvtx
openmp-report rocm-activity-profile rocm-activity-report roctx runtime-profile runtime-report
sample-profile sample-report spot spot-v1 spot.timeseries"""
OPTIONS = """adiak.import_categories aggregate_across_ranks alloc.stats async_events calc.inclusive
callpath comm.stats cross_query cuda.activities cuda.gputime cuda.memcpy event.timestamps
exclude_regions include_branches include_regions io.bytes io.bytes.read io.bytes.written
io.read.bandwidth io.write.bandwidth iteration_interval level local_query lookup.module
lookup.sourceloc loop.stats main_thread_only max_column_width mem.bandwidth mem.highwatermark
mem.pages mem.read.bandwidth mem.write.bandwidth memcpy mpi.exclude mpi.include mpi.message.count
mpi.message.size node.order openmp.efficiency openmp.threads openmp.times order_as_visited
order_by_time outdir output output.append output.format papi.counters papi.topdown.all
papi.topdown.toplevel perf.topdown.all perf.topdown.toplevel print.metadata profile.cuda profile.hip
profile.kokkos profile.mpi region.count region.stats rocm.activities rocm.activity.stats
rocm.alloc.stats rocm.counters rocm.gputime sample.callpath sample.frequency sample.threads sampling
show_kernels show_regions show_thread_type show_threads source.function source.location
source.module summary target_loops time.exclusive time.inclusive time.variance time_interval
timeseries timeseries.iteration_interval timeseries.maxrows timeseries.metrics
timeseries.target_loops timeseries.time_interval topdown-counters.all topdown-counters.toplevel
topdown.all topdown.toplevel trace.cuda trace.io trace.kokkos trace.mpi trace.openmp
umpire.allocators umpire.filter umpire.totals use.mpi"""


SAMPLED = profile_of(
    {(): 3000, ("solve",): 2000},
    [
        (("solve",), 30, ("main", 1), ("relax", 10)),
        (("solve",), 20, ("main", 1), ("relax", 11)),
        (("solve",), 5, ("main", 2)),
    ],
)


def warnings(done):
    return re.findall("^sonde: (.*)", done.stderr, re.M)


class CaliperOptions(CaliperCase):
    def test_no_name_of_calipers_is_unknown(self):
        in_recipe = [f"mpi-report({name})" for name in OPTIONS.split()]
        for config in RECIPES.split() + OPTIONS.split() + in_recipe:
            errors = self.run_program(["sonde", "report", "-P", config], status=2).stderr
            self.assertNotRegex(errors, "Unknown|Did you mean", config)

    def test_what_sonde_lacks_is_one_warning_and_the_rest_is_measured(self):
        for variable in ("CALI_CONFIG", "SONDE_CONFIG"):
            for word, config in (
                ("topdown.all", "topdown.all,sonde-profile(topdown.all),mem.pages=false"),
                ("rocm-activity-report", "rocm-activity-report(show_kernels),sonde-profile"),
                ("show_kernels", "sonde-profile(show_kernels)"),
                ("regoin.count", "sonde-profile,regoin.count"),
                ("region.count", "sonde-profile,region.count=maybe"),
                ("local_query", 'sonde-profile,local_query="select ratio(a,b)"'),
                ("load", "load(missing.json),sonde-profile"),
            ):
                (warning,) = warnings(self.run_program(REGIONS, **{variable: config}))
                self.assertRegex(warning, f"^{variable}: .*{word}.* is left out$")
                self.assertEqual(self.profile().visits()["regions/steps/outer"], 4)
                self.assertEqual(self.profile().file["metadata"]["sonde.left_out"], word)
                (self.dir / "sonde_profile.json").unlink()
        (warning,) = warnings(self.measure(REGIONS, "roctx"))
        self.assertIn("(nothing is measured)", warning)

    def test_calipers_manager_passes_over_only_what_caliper_has(self):
        done = self.run_program(["caliper_c_guest", "sonde-profile(level=phase),profile.hip"])
        self.assertEqual((done.stdout, len(warnings(done))), ("", 2))
        self.assertEqual(self.files(), ["from_c.json"])
        done = self.run_program(["caliper_c_guest", "sonde-profile,levle=phase"])
        self.assertEqual(done.stdout.strip(), "Unknown config or parameter: levle")

    def test_a_command_line_still_refuses(self):
        config = "runtime-report,topdown.all"
        self.assert_refused(["heat", "-P", config], "does not support Caliper's 'topdown.all'")
        self.run_program(["sonde", "run", "-P", config, "--", "touch", "ran"], status=2)
        self.assertEqual(self.files(), [])

    def test_a_format_at_the_top_level_goes_to_the_recipes_that_have_it(self):
        done = self.measure(REGIONS, "event-trace,runtime-profile,output.format=json-split")
        self.assertEqual((done.stderr, self.files()), ("", ["region_profile.json", "trace.json"]))

    def test_names_are_whole_with_a_width_of_zero(self):
        name = "long" * 50
        done = self.measure(
            ["host_guest", "named_regions", name], "runtime-report,max_column_width=0"
        )
        self.assertIn(name, done.stderr)

    def test_defaults_can_be_switched_off(self):
        config = "spot(output=p.cali,node.order=false,time.exclusive=false,region.count=false)"
        done = self.measure(
            REGIONS, f"{config},runtime-report(order_as_visited=0,calc.inclusive=0)"
        )
        self.assertEqual(warnings(done), [])
        self.assertCountEqual(
            self.by_path("p.cali")["regions"],
            ["Min time/rank", "Max time/rank", "Avg time/rank", "Total time"],
        )

    def test_a_report_of_samples_without_functions_or_modules(self):
        save(self.dir / "p.json", SAMPLED)
        saved = ["sonde", "report", "p.json", "-P"]
        whole = self.run_program([*saved, "sample-report"]).stdout
        bare = self.run_program([*saved, "sample-report,source.function=0,source.module=0"]).stdout
        for text in ("Function", "Module", "|- "):
            self.assertEqual((text in whole, text in bare), (True, False), text)
        self.assertEqual(table(bare, "Path")["solve"]["Samples"], 55)

    def test_a_report_of_openmp_without_regions(self):
        saved = ["sonde", "report", SAMPLES / "sonde-profile-v2.json", "-P"]
        whole = self.run_program([*saved, "openmp-report"]).stdout
        config = "openmp-report,show_regions=false,show_threads,openmp.efficiency=false"
        bare = self.run_program([*saved, config]).stdout
        rows = table(bare, "Path")
        self.assertEqual(list(rows), ["(all parallel regions)", "thread 0", "thread 1"])
        outermost = [row for row in table(whole, "Path").values() if not row.startswith(" ")]
        total = sum(row["Time (total) (avg)"] for row in outermost)
        self.assertAlmostEqual(rows["(all parallel regions)"]["Time (total) (avg)"], total, 5)
        self.assertNotIn("Work %", bare)

    def test_the_variance_is_over_the_ranks(self):
        saved = SAMPLES / "sonde-profile-v2.json"
        self.run_program(["sonde", "report", saved, "-P", "spot(output=p.cali,time.variance)"])
        rows = self.by_path("p.cali").values()
        for row in rows:  # of two ranks
            expected = ((row["Max time/rank"] - row["Min time/rank"]) / 2) ** 2
            self.assertAlmostEqual(row["Variance time/rank"], expected, delta=1e-16)
        self.assertGreater(max(row["Variance time/rank"] for row in rows), 1e-13)

    def test_a_profile_of_samples_has_each_sample_once(self):
        save(self.dir / "p.json", SAMPLED)
        for options, expected in (
            ("", {"": 0, "/relax": 50, "/main": 5}),
            ("callpath", {"": 0, "/main": 5, "/main/relax": 50}),
            ("source.function=0", {"": 55}),
            ("source.function=0,source.module", {"": 0, "/[app]": 55}),
            (
                "source.location",
                {"": 0, "/relax b.c:10": 30, "/relax b.c:11": 20, "/main b.c:2": 5},
            ),
        ):
            self.run_program(
                ["sonde", "report", "p.json", "-P", f"hatchet-sample-profile({options})"]
            )
            rows = self.by_path("sample_profile.cali")
            counts = {path.removeprefix("solve"): row["count"] for path, row in rows.items()}
            self.assertEqual(counts, expected)
            seconds = sum(row["time"] for row in rows.values())
            report = self.run_program("sonde report sample_profile.cali").stdout
            self.assertAlmostEqual(table(report, "Path")["solve"]["Time (I)"], seconds)
            self.assertGreater(seconds, 0)
            (self.dir / "sample_profile.cali").unlink()

    def test_iterations_are_timed_within_each_visit(self):
        self.measure(STEPS, "runtime-profile,loop.stats,time.inclusive")
        rows = self.by_path("region_profile.cali")
        steps = rows["main/steps"]
        self.assertEqual(steps["Iterations"], 6)
        self.assertGreaterEqual(steps["Time/iter (min)"], 0.00099)
        self.assertLess(steps["Time/iter (min)"], steps["Time/iter (avg)"])
        self.assertGreaterEqual(steps["Time/iter (max)"], 0.0199)
        self.assertGreaterEqual(6 * steps["Time/iter (avg)"], 0.043)
        self.assertLessEqual(6 * steps["Time/iter (avg)"], 1.01 * steps["time (inc)"])
        self.assertNotIn("Time/iter (max)", rows["main"])

    def test_spot_has_a_time_series_of_the_outermost_loops(self):
        self.measure(STEPS, "spot,output=p.cali,timeseries,timeseries.iteration_interval=2")
        records, metadata = self.records("p.cali")
        series = [record for record in records if record["spot.channel"] == "timeseries"]
        self.assertEqual(
            [(one["loop"], one["block"], one["max#sum#loop.iterations"]) for one in series],
            [("steps", first, "2") for first in "024"],
        )
        self.assertEqual(metadata["spot.channels"], "regionprofile,timeseries")
        self.assertEqual(list(self.by_path("p.cali")), ["main", "main/steps", "main/steps/inner"])
        self.assertIn("Iter/s", self.run_program("sonde report p.cali").stdout)

    def test_bytes_are_counted_for_the_region_of_each_thread(self):
        self.require_no_sanitizer("reads files by itself")
        config = "runtime-profile(io.bytes,mem.highwatermark),sonde-profile(io.bytes)"
        self.measure("figures_guest files", config)
        rows = self.by_path("region_profile.cali")
        self.assertEqual(
            [
                (rows[f"main/{name}"].get("Bytes read"), rows[f"main/{name}"].get("Bytes written"))
                for name in ("load", "prefetch", "compute")
            ],
            [(6000, 3000), (100, 50), (None, None)],
        )
        report = self.run_program("sonde report sonde_profile.json -P runtime-report,io.bytes.read")
        self.assertEqual(table(report.stdout, "Path")["load"]["Bytes read"], 6000)

    def test_a_trace_named_cali_is_calipers(self):
        self.measure(
            REGIONS, "event-trace(output=t.cali),event-trace(output=z.cali.gz),sonde-profile"
        )
        self.assertEqual(self.files(), ["sonde_profile.json", "t.cali", "z.cali.gz"])
        self.assertTrue(gzip.decompress((self.dir / "z.cali.gz").read_bytes()).startswith(b"__rec"))
        records, _ = self.records("t.cali")
        times = [int(record["time.offset.ns"]) for record in records]
        self.assertEqual(times, sorted(times))
        self.assertEqual(records[0]["event.begin#region"], "regions")
        self.assertEqual(records[1]["event.begin#loop"], "steps")
        self.assertEqual(records[1]["path"], ["regions"])
        self.assertEqual(int(records[-1]["time.inclusive.duration.ns"]), times[-1] - times[0])
        self.run_program("sonde convert --to sonde-profile t.cali back.json")
        self.assertEqual(self.profile("back.json").visits(), self.profile().visits())
        self.assertEqual(self.profile("back.json").rows["regions"]["wall_ns"], times[-1] - times[0])
        frame = module(self, "hatchet").GraphFrame.from_caliperreader(str(self.dir / "t.cali"))
        self.assertIn("inner", set(frame.dataframe["name"]))

    def test_the_sample_of_a_cali_trace_opens(self):
        config = "runtime-report,region.count,profile.mpi"
        done = self.run_program(["sonde", "report", SAMPLES / "sonde-trace-v1.cali", "-P", config])
        self.assertEqual(table(done.stdout, "Path")["MPI_Sendrecv"]["Calls (total)"], 12)

    def test_the_file_of_settings_in_any_spelling(self):
        for text in (
            "CALI_CONFIG=sonde-profile(metadata(a=b))\n",
            '\ufeff# mine\r\n\r\n  export CALI_CONFIG = "sonde-profile, metadata(a=b)" # all\r\n',
            "CALI_CONFIG=spot\nCALI_CONFIG_PROFILE=x\n# [x]\n"
            "CALI_CONFIG=sonde-profile,metadata(a=b)\n# [y]\nCALI_CONFIG=spot",
        ):
            (self.dir / "caliper.config").write_bytes(text.encode())
            self.assertEqual(self.run_program(REGIONS).stderr, "")
            self.assertEqual(self.files(), ["caliper.config", "sonde_profile.json"])
            self.assertEqual(self.profile().file["metadata"]["a"], "b")
            (self.dir / "sonde_profile.json").unlink()
        for variable in ("CALI_CONFIG", "SONDE_CONFIG"):
            self.assertIn(
                "Time (E)", self.run_program(REGIONS, **{variable: "runtime-report"}).stderr
            )
        self.assertEqual(self.files(), ["caliper.config"])

    def test_a_fault_in_the_settings_is_named_and_spares_the_variable(self):
        (self.dir / "bad").write_text("# mine\nspot\n")
        for fault, variables in (
            ("bad: line 2: expected NAME=VALUE", {"CALI_CONFIG_FILE": "bad"}),
            ("cannot read 'missing'", {"CALI_CONFIG_FILE": "missing"}),
            ("there is no profile 'mine'", {"CALI_CONFIG_PROFILE": "mine"}),
        ):
            done = self.measure(REGIONS, "runtime-report", **variables)
            self.assertEqual([fault in warning for warning in warnings(done)], [True])
            self.assertIn("Time (E)", done.stderr)

    def test_services_are_run_as_the_nearest_recipes(self):
        self.assertIn(
            "Time (E)", self.run_program(REGIONS, CALI_CONFIG_PROFILE="runtime-report").stderr
        )
        (self.dir / "caliper.config").write_text(
            "CALI_SERVICES_ENABLE=event:trace:timestamp:papi:recorder\nCALI_TIMER_UNIT=sec\n"
            "CALI_RECORDER_DIRECTORY=my traces\nCALI_RECORDER_FILENAME=t.cali\n"
        )
        (warning,) = warnings(self.run_program(REGIONS))
        self.assertRegex(warning, "event-trace.*no effect: services papi, CALI_TIMER_UNIT$")
        self.assertEqual(self.records("my traces/t.cali")[0][0]["event.begin#region"], "regions")

    def test_a_job_warns_once_and_counts_the_messages_of_each_visit(self):
        self.require_mpi()
        config = "spot(output=p.cali,comm.stats,topdown.all),event-trace(trace.mpi,output=t.cali)"
        self.assertEqual(len(warnings(self.measure("halo_guest", config, ranks=3))), 1)
        rows = self.by_path("p.cali")
        for path, counts, peers, collectives in (
            ("step/halo", [0, 4, 18], [0, 2, 1], 0),
            ("step", [6, 6, 18], [2, 2, 2], 1),
        ):
            for titles, statistics, expected in (
                (("Sends", "Recvs"), ("min", "max", "total"), counts),
                (("Dst ranks", "Src ranks"), ("min", "max", "avg"), peers),
                (("Bytes sent", "Bytes recv"), ("min", "max", "total"), [100, 200, 3000]),
                (("Coll",), ("max",), [collectives]),
            ):
                for title in titles:
                    found = [rows[path][f"{title} ({one})"] for one in statistics]
                    self.assertEqual(found, expected, (path, title))
        self.assertNotIn("Sends (max)", rows["step/compute"])
        self.assertEqual(rows["step/compute"]["cells (total)"], 3.5)
        sends = [record for record in self.records("t.cali")[0] if "mpi.msg.dst" in record]
        self.assertEqual({record["mpi.rank"] for record in sends}, set("012"))
        self.assertEqual(sum(int(record["mpi.msg.size"]) for record in sends), 3000)

"""The numbers that a program gives to its regions, and those that it reads back."""

import json
import os

from caliper_case import CaliperCase
from harness import MPIEXEC, module, table
from installed import PROJECTS

# With the commas and the line breaks that Caliper's reader of JSON allows.
LIST_SPEC = """{"name": "sizes", "type": "boolean", "category": "metric", "query": [
  {"level": "local", "group by": ["Kind"], "select": [
    {"expr": "any(max#Bytes/Rep)", "as": "Bytes/Rep"}, "any(max#Reps)
     as Reps", {"expr": "any(max#Block)", "as": "Block"},],},
  {"level": "cross", "select": [
    {"expr": "any(any#max#Bytes/Rep)", "as": "Bytes/Rep", "unit": "B"},
    {"expr": "any(any#max#Reps)", "as": "Reps"}, {"expr": "any(any#max#Block)", "as": "Block"},]}]};
"""


def spec(query, **more):
    return json.dumps({"name": "sizes", "category": "metric", "query": {"local": query}, **more})


class Figures(CaliperCase):
    def kernels(self, option_spec, config):
        done = self.run_program(["figures_guest", "kernels", option_spec, config])
        self.assertEqual(done.stdout, "|1")
        return done.stderr

    def test_an_option_spec_makes_columns_for_thicket(self):
        self.assertEqual(self.kernels(LIST_SPEC, "spot(output=p.cali)"), "")
        found = module(self, "thicket").Thicket.from_caliperreader(str(self.dir / "p.cali"))
        columns = found.dataframe.set_index("name")[["Bytes/Rep", "Reps"]]
        self.assertEqual(
            {name: list(row) for name, row in columns.iterrows()},
            {"suite": [32.5, 30], "copy": [16.5, 30], "triad": [32.5, 15]},
        )
        records, metadata = self.records("p.cali")
        self.assertEqual(records[-1]["any#any#max#Reps"], "15")
        self.assertFalse(any("any#any#max#Block" in record for record in records))
        self.assertEqual(metadata["opts:sizes"], "true")

    def test_each_statistic_and_the_priority_of_the_programs_option(self):
        query = 'SELECT sum(sum#Reps) AS "All reps",min(Reps),avg(avg#Reps) as Mean,max(Other)'
        config = "runtime-report,runtime-profile(sizes=false),spot(output=p.cali)"
        report = self.kernels(spec(query), config)
        rows = table(report, "Path")
        self.assertEqual(rows["copy"]["All reps"], 90)
        self.assertEqual((rows["suite"]["min#Reps"], rows["suite"]["Mean"]), (15, 22.5))
        self.assertIn("Note: Other was not measured", report)
        self.assertNotIn("Mean", self.by_path("region_profile.cali")["suite"])
        self.assertEqual(self.by_path("p.cali")["suite"]["Mean"], 22.5)

    def test_an_option_that_is_no_plain_selection_is_left_out(self):
        for option in (spec("let a=scale(Reps,2) select max(a)"), spec("", services=["papi"])):
            report = self.kernels(option, "runtime-report,runtime-profile")
            self.assertEqual(report.count("'sizes' is left out"), 1, report)
            self.assertIn("triad", table(report, "Path"))

    def test_a_file_of_specs_is_loaded(self):
        options = {
            "configs": [{"name": "mine"}],
            "options": [json.loads(spec("select sum(cells)"))],
        }
        (self.dir / "specs.json").write_text(json.dumps(options))
        done = self.measure("figures_guest counts", "load(specs.json),mine,runtime-report(sizes)")
        self.assertEqual(done.stderr.count("'mine' is left out"), 1)
        self.assertEqual(table(done.stderr, "Path")["sweep"]["sum#cells"], 30)

    def test_a_value_counts_only_between_its_begin_and_its_end(self):
        done = self.measure("figures_guest attributes", "sonde-profile,runtime-report")
        self.assertEqual(done.stdout, "stage10")
        self.assertNotIn("cells", done.stderr)
        rows = self.profile().rows
        self.assertEqual(
            rows["solve"]["metrics"],
            {"cells": 5e9, "cells.min": -2, "cells.sum": 5e9 + 5, "cells.count": 3},
        )
        self.assertNotIn("metrics", rows["solve/after"])
        done = self.measure("figures_guest attributes", "runtime-report,metrics=cells")
        self.assertEqual(table(done.stderr, "Path")["solve"]["cells"], 5e9)

    def test_counts_and_values_are_columns_at_once_and_after_saving(self):
        report = self.measure("figures_guest counts", "runtime-report,sonde-profile").stderr
        for text in (report, self.run_program("sonde report sonde_profile.json").stdout):
            rows = table(text, "Path")
            self.assertEqual(
                {
                    name: (row["cells"], row["residual"], row["user.time"])
                    for name, row in rows.items()
                },
                {
                    "solve": (3031, None, 4),
                    "sweep": (30, 1.5, None),
                    "parallel": (3000, None, None),
                },
            )
            self.assertNotIn("Threads", text)
            self.assertRegex(text, "Note: Counts and values that were dropped.*: 1\\.")

    def test_a_profile_with_too_many_names_still_opens(self):
        self.measure("figures_guest many_names", "sonde-profile")
        report = self.run_program("sonde report sonde_profile.json").stdout
        self.assertRegex(report, "dropped.*: 1760\\.")

    def test_a_tool_reads_adiaks_values_with_their_types(self):
        self.assertEqual(
            self.run_program("figures_guest adiak_tool").stdout.splitlines(),
            [
                f"huge/=2:{2**64 - 1}",
                "kind/=10:/a",
                "pairs/=14: 15: 9:a 3:1",
                "range/=12: 5:0.5 5:2",
                "wait/=7:250000",
                "int/sizes=3:-3",
                "03-1",
            ],
        )

    def test_a_tool_is_told_of_each_new_value(self):
        self.assertEqual(
            self.run_program("figures_guest adiak_callback").stdout,
            ">pairs|list of tuple of string, double|{(%s, %f)}\n>count|unsigned long|%lu\n",
        )

    def test_a_program_reads_the_times_of_its_regions(self):
        own, inclusive = (
            {name: float(value) for name, value in (word.split("=") for word in line.split())}
            for line in self.run_program("figures_guest region_profile").stdout.splitlines()
        )
        self.assertEqual(list(own), ["inner", "outer", "regions", "whole"])
        self.assertGreater(own["inner"], 0.0039)
        self.assertAlmostEqual((own["inner"] + own["outer"]) / own["regions"], 1, 4)
        self.assertGreater(inclusive["outer"] - own["outer"], 0.0019)
        self.assertGreater(own["whole"], own["regions"])

    def check_fortran(self, guest):
        done = self.run_program([guest])
        self.assertEqual(done.stdout, "T Unknown config or parameter: bogus\nF 0\nTFTT\n")
        self.assertEqual(done.stderr, "")
        profile = self.profile("from_fortran.json")
        self.assertEqual(
            profile.visits(), {"main": 1, "main/read": 1, "main/steps": 1, "main/steps/update": 3}
        )
        self.assertEqual(profile.rows["main/steps"]["iterations"], 3)
        self.assertEqual(profile.rows["main/read"]["metrics"]["cells"], 12)
        expected = {"ranks": "-4", "dt": "0.1", "scheme": "update"}
        self.assertLessEqual(expected.items(), profile.file["metadata"].items())

    def test_calipers_fortran_module_with_cmake(self):
        compiler = f"-DCMAKE_Fortran_COMPILER={self.tool('gfortran')}"
        strict = "-DCMAKE_Fortran_FLAGS=-std=f2008 -Wall -Wextra -Werror -fcheck=all"
        search = f"-DCMAKE_PREFIX_PATH={self.install()}/compat"
        self.check_fortran(self.build("caliper_fortran", compiler, strict, search) / "guest")

    def test_calipers_fortran_module_with_make(self):
        compat = self.install(place="moved") / "compat"
        modules = compat / "include/caliper/fortran"
        if not (modules / "caliper_mod.mod").exists():
            self.skipTest("this build found no Fortran compiler")
        source = PROJECTS / "caliper_fortran/guest.f90"
        flags = [f"-I{modules}", f"-L{compat}/lib", f"-Wl,-rpath,{compat}/lib"]
        compiler = os.environ["SONDE_TEST_FORTRAN"]
        self.run_program([compiler, source, "-o", "guest", *flags, "-lcaliper-mpi", "-lcaliper"])
        self.check_fortran("./guest")
        self.assertEqual("libsonde-mpi.so" in self.run_program("ldd guest").stdout, bool(MPIEXEC))

"""Call sites, call paths and the places of findings, in a program that has no annotations."""

import csv
import platform
import re
import shutil

from harness import BIN, SAMPLES, strict_json, table
from mpi_case import MpiCase
from places import line_of, sites_in


def site(function, mark):
    return f"{function} call_sites.cpp:{line_of('call_sites.cpp', mark)}"


MIXED = {
    site("comm::barrier", "wrapper"): 30,
    site("comm::inlined", "inlined"): 20,
    site("mixed", "direct"): 10,
    site("mixed", "algorithm"): 5,
    site("comm::tail_call", "tail"): 4,
    site("mixed", "lambda"): 3,
}


class CallSitesMpi(MpiCase):
    def setUp(self):
        super().setUp()
        self.require_no_sanitizer("cannot be preloaded")
        if platform.machine() != "x86_64":
            self.skipTest("tail calls are followed only on x86-64")

    def report(self, config, case="mixed", ranks=2, program="call_sites"):
        done = self.run_program(["sonde", "run", "-P", config, "--", program, case], ranks=ranks)
        return done.stdout + done.stderr

    def saved(self, config):
        return self.run_program(["sonde", "report", "sonde_profile.json", "-P", config]).stdout

    def test_each_line_has_a_row_in_every_report(self):
        files = (
            "runtime-profile(output=t.csv,output.format=csv,region.count),event-trace(trace.mpi)"
        )
        report = self.report(f"mpi-report,sonde-profile,{files},callsite")
        self.assertEqual(sites_in(report, "MPI_Barrier"), MIXED, report)
        self.assertNotIn("Note:", report)
        self.assertEqual(sites_in(self.saved("mpi-report,callsite"), "MPI_Barrier"), MIXED)
        tree = self.saved("runtime-report,callsite")
        self.assertEqual(sites_in(tree, "MPI_Barrier").keys(), MIXED.keys())
        self.assertEqual(
            table(self.saved("mpi-report"), "Function")["MPI_Barrier"]["Count (max)"], 72
        )
        rows = csv.DictReader((self.dir / "t.csv").read_text().splitlines())
        calls = {row["path"]: float(row["Calls"]) for row in rows if row["name"] == "MPI_Barrier"}
        self.assertEqual(calls, {f"{name}/MPI_Barrier": count for name, count in MIXED.items()})
        events = strict_json((self.dir / "trace.json").read_text())["traceEvents"]
        self.assertLessEqual(
            {f"MPI_Barrier at {name}" for name in MIXED}, {event.get("name") for event in events}
        )
        for rank in self.ranks():  # what scripts read has one row for all sites
            self.assertEqual(rank.visits()["MPI_Barrier"], 72)
            self.assertEqual(len(rank.rows), len(rank.file["rows"]) - 1)

    def test_skipped_functions_pass_the_site_to_their_callers(self):
        self.report("sonde-profile,profile.mpi,callsite", ranks=1)
        wanted = {site("left", "left"): 10, site("right", "right"): 20}
        for names in ("comm::barrier", "barrier", '"startswith(comm::b),other"'):
            found = sites_in(
                self.saved(f"mpi-report,callsite,callsite.skip={names}"), "MPI_Barrier"
            )
            self.assertEqual({name: found.get(name) for name in wanted}, wanted, found)
            self.assertEqual(sum(found.values()), 72)

    def test_callpath_is_a_tree_of_functions(self):
        report = self.report("mpi-report,callpath,show_ranks")
        self.assertRegex(
            report,
            r"\nmain .*\n(  .*\n)*  mixed .*\n(    .*\n)*    right .*\n      comm::barrier .*\n"
            rf"        MPI_Barrier +{site('comm::barrier', 'wrapper')} +20 .*\n"
            r"( {10}rank [01] +20 .*\n){2}",
        )
        self.assertNotRegex(report, r"(?i)libc|_start|sonde|ompi")

    def test_a_saved_profile_without_sites_says_so(self):
        self.report("sonde-profile,profile.mpi", ranks=1)
        self.assertIn(
            "Call sites are unknown: the saved profile has none", self.saved("mpi-report,callsite")
        )

    def test_without_debug_information_there_are_offsets_and_one_hint(self):
        shutil.copy(BIN / "call_sites", self.dir / "bare")
        self.run_program("strip --strip-debug bare")
        report = self.report("mpi-report,callsite", program="./bare")
        found = sites_in(report, "MPI_Barrier")
        self.assertEqual(
            [n for name, n in found.items() if re.fullmatch(r"comm::barrier\+0x\w+", name)], [30]
        )
        self.assertEqual(len(re.findall("Note: .* for bare; compile with -g", report)), 1, report)
        self.run_program("strip bare")
        found = sites_in(
            self.report("mpi-report,callsite", program="./bare", ranks=1), "MPI_Barrier"
        )
        self.assertEqual(
            [
                n
                for name, n in found.items()
                if re.fullmatch(r"bare@0x\w+\+0x\w+", name) and n == 30
            ],
            [30],
        )

    def test_stacks_that_look_alike_are_told_apart(self):
        config = "mpi-report,callsite,callsite.skip=barrier"
        for case, lefts, rights in (("varying", 100, 400), ("stacks", 3, 6)):
            found = sites_in(self.report(config, case, ranks=1), "MPI_Barrier")
            self.assertEqual(found, {site("left", "left"): lefts, site("right", "right"): rights})

    def test_a_recursion_with_many_stacks_keeps_its_site(self):
        found = sites_in(self.report("mpi-report,callsite", "recursion", ranks=1), "MPI_Barrier")
        self.assertEqual(found, {site("comm::barrier", "wrapper"): 2**16})

    def test_a_library_in_the_place_of_an_unloaded_one_has_its_own_sites(self):
        for name in ("first", "second"):
            text = f'#line 7 "{name}.c"\nint enter() {{ return !MPI_Barrier(MPI_COMM_SELF); }}'
            self.compile(f"{name}.so", text, "-g")
        found = sites_in(self.report("mpi-report,callsite", "plugins", ranks=1), "MPI_Barrier")
        self.assertEqual(found, {"enter first.c:7": 1, "enter second.c:7": 1})

    def test_advice_names_functions_and_lines(self):
        (self.dir / "advice.json").write_text("an earlier report")
        text = self.report(
            "advice,advice(output.format=json,output=advice.json),advice.replay=false,sonde-profile",
            "late",
        )
        receive = f"call_sites.cpp:{line_of('call_sites.cpp', 'late')}"
        self.assertIn(f"late-sender in late ({receive}): up to", text)
        self.assertRegex(text, rf"\n   MPI +\d+%  MPI_Recv in late \({receive}\)\n")
        file = strict_json((self.dir / "advice.json").read_text())
        sample = strict_json((SAMPLES / "sonde-advice-v1.json").read_text())
        self.assertEqual(
            (file["format"], file["version"], file.keys()), ("sonde-advice", 1, sample.keys())
        )
        self.assertEqual(
            [one["rule"] for one in file["findings"]], re.findall(r"^\d\. (\S+) in", text, re.M)
        )
        found = {one["rule"]: one for one in file["findings"]}
        for rule, function, rank in (("late-sender", "late", 0), ("rank-imbalance", "compute", 1)):
            one = found[rule]
            self.assertEqual(one.keys(), {*sample["findings"][0], "at_most_seconds", "predicted"})
            self.assertEqual(
                (one["region"], one["function"], one["line"], one["kernel"], one["rank"]),
                (None, function, line_of("call_sites.cpp", function), None, rank),
            )
            self.assertTrue(one["file"].endswith("tests/programs/call_sites.cpp"), one)
        self.assertEqual(
            strict_json(self.saved("advice,output.format=json"))["findings"], file["findings"]
        )

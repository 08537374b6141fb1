"""The sampled functions of saved profiles: in sample-report, sonde diff and folded stacks."""

import csv
import io

from harness import AWKWARD_NAMES, SAMPLES, Case, strict_json, table
from made_profiles import MS, profile_of, save

ROWS = {(): 3000, ("solve",): 2000, ("solve", "MPI_Send"): (500, {"kind": "mpi"})}


def run_with(shift=0, **counts):
    """Each function is called by main, and has half of its samples on each of two lines."""
    return profile_of(
        ROWS,
        [
            (("solve",), count // 2, ("main", line + shift), (name, 10 * line + shift))
            for name, count in counts.items()
            for line in (1, 2)
        ],
    )


class SavedSamples(Case):
    def sonde(self, words, status=0):
        return self.run_program(f"sonde {words}", status).stdout

    def outcomes(self, sides):
        found = strict_json(self.sonde(f"diff {sides} -f json --fail-above 10%"))
        return {one["name"]: one["outcome"] for one in found["functions"]}

    def test_a_function_is_one_row_whatever_its_lines_and_clones(self):
        names = {"f(int)": 10, "f(int) [clone .cold]": 20, "g.constprop.0.isra.0": 40, "g": 80}
        names |= {"__heat_MOD_step": 2, "": 4, f"({'x' * 60})": 6}
        names |= {"g.part.0 [blocked in read]": 8}
        save(self.dir / "p.json", run_with(**names))
        report = self.sonde("report p.json -P sample-report,callpath,source.location")
        for title in ("Function", "Call path"):
            rows = table(report, title)
            found = [rows[name]["Samples"] for name in ("f(int)", "g", "heat::step", "(no symbol)")]
            self.assertEqual(found, [30, 120, 2, 4])
            self.assertEqual(rows["g [blocked in read]"]["Samples"], 8)
            self.assertNotIn("", rows)
        self.assertRegex(report, r"\nLine .*\nb\.c:10 +g +app +60 .*\nb\.c:20 +g +app +60 ")

    def test_diff_compares_functions_though_lines_and_names_moved(self):
        save(self.dir / "a.json", run_with(hot=200, cool=200, few=4, old=100, same=300))
        later = {"hot(double*).isra.0": 400, "cool": 80, "few": 12, "new": 100, "same": 304}
        save(self.dir / "b.json", run_with(shift=7, **later))
        self.assertEqual(
            self.outcomes("a.json b.json"),
            {"hot": "slower", "cool": "faster", "few": "unclear", "same": "same"}
            | {"old": "gone", "new": "added"},
        )
        text = self.sonde("diff a.json b.json")
        self.assertRegex(
            text,
            r"\nhot +1\.000000 +2\.000000 +2\.000 +\+1\.000000 +0\.122474 +200 -> 400 +slower\n",
        )
        self.assertIn("hot changed most", text)
        self.assertIn("| hot |", self.sonde("diff a.json b.json -f markdown"))
        stored = strict_json((SAMPLES / "sonde-diff-v1-functions.json").read_text())
        self.assertEqual(strict_json(self.sonde("diff a.json b.json -f json")), stored)

    def test_more_runs_lessen_the_noise_of_sampling(self):
        for index in range(9):
            save(self.dir / f"a/{index}.json", run_with(hot=100))
            save(self.dir / f"b/{index}.json", run_with(hot=130))
        self.assertEqual(self.outcomes("a/0.json b/0.json"), {"hot": "unclear"})
        self.assertEqual(self.outcomes("a b"), {"hot": "slower"})

    def test_a_side_without_samples_is_not_taken_for_zero(self):
        save(self.dir / "a.json", run_with(hot=100))
        save(self.dir / "b.json", run_with())
        done = self.run_program("sonde diff a.json b.json -f json")
        self.assertNotIn("functions", strict_json(done.stdout))
        self.assertIn("Not compared: Sampled time, Samples", done.stderr)

    def test_cpu_time_is_not_compared_with_wall_time(self):
        save(self.dir / "a.json", run_with(hot=100))
        save(self.dir / "b.json", run_with(hot=400) | {"metadata": {"sample.clock": "wall"}})
        done = self.run_program("sonde diff a.json b.json")
        self.assertNotIn("hot", done.stdout)
        self.assertIn("sample.clock differs", done.stderr)

    def test_call_sites_split_no_row_of_a_comparison_or_a_table(self):
        for name, line in (("a", 10), ("b", 20)):
            rows = {(): 100}
            for site in (line, line + 1):
                location = {"module": "app", "file": "b.c", "line": site}
                rows[(site,)] = 30, {"name": "exchange", "kind": "caller", "location": location}
                rows[(site, "MPI_Send")] = 30, {"kind": "mpi"}
            save(self.dir / f"{name}.json", profile_of(rows))
        paths = strict_json(self.sonde("diff a.json b.json -f json"))["paths"]
        found = [(one["name"], one["outcome"], one["seconds"]["a"]["median"]) for one in paths[1:]]
        self.assertEqual(found, [("MPI_Send", "same", 0.06)])
        for command in ("convert --to csv a.json -", "report a.json"):
            self.assertEqual(sum("MPI_Send" in line for line in self.sonde(command).split("\n")), 1)
        self.assertIn(f"exchange;MPI_Send {60 * MS}\n", self.sonde("convert --to folded a.json -"))

    def test_folded_stacks_have_regions_and_then_functions(self):
        in_call = (("solve", "MPI_Send"), 3, ("main", 9), ("MPI_Send", 0))
        outside = ((), 1, ("main", 5))
        lines = [(("solve",), 2, ("main", line), ("hot", line)) for line in (1, 2)]
        ranks = [profile_of(ROWS, [in_call, outside, *lines], rank, 2) for rank in (0, 1)]
        save(self.dir / "p.json", *ranks)
        self.sonde("convert p.json p.folded")
        self.assertEqual(
            (self.dir / "p.folded").read_text(), "main 2\nsolve;main;MPI_Send 6\nsolve;main;hot 8\n"
        )
        self.assertEqual(
            self.sonde("convert --to folded --metrics time p.json -"),
            f"(no region) {2000 * MS}\nsolve {3000 * MS}\nsolve;MPI_Send {1000 * MS}\n",
        )
        for metrics in ("all", "time,samples", "host_peak", "gpu_time"):
            self.sonde(f"convert --metrics {metrics} p.json bad.folded", 2)
        self.assertNotIn("bad.folded", self.files())

    def test_no_name_breaks_a_folded_stack(self):
        names = [*AWKWARD_NAMES, "a;b", "step 3", "", "\r", "\u2028"]
        save(self.dir / "p.json", profile_of({(): len(names), **{(name,): 1 for name in names}}))
        lines = self.sonde("convert --to folded p.json -").splitlines()
        self.assertEqual(len(lines), len(names))
        for line in lines:
            self.assertRegex(line, rf"^[^;]+ {MS}$")
        self.assertIn(f"step_3 {MS}", lines)

    def test_a_converted_table_keeps_the_call_paths(self):
        save(self.dir / "p.json", run_with(hot=10))
        records = csv.DictReader(io.StringIO(self.sonde("convert --to csv p.json -")))
        found = {one["path"]: one["Samples"] for one in records if one["kind"] == "function"}
        self.assertEqual(found, {"solve/main": "0", "solve/main/hot": "10"})

"""Every metric reaches the text, the table files, the page and `sonde diff`."""

import csv
import json
import re

from harness import ROOT, SAMPLES, Case, strict_json, table

HEAT = "heat -d 48 48 48 --steps 400 -t 1 --backend openmp"
FORMATS = ("cali", "json-split", "json", "csv")
# What a later version might store: a metric and a source that this one has never heard of.
FAULTS = {
    "name": "page_faults",
    "title": "Page faults",
    "unit": "",
    "decimals": 0,
    "source": "paging",
    "extent": "subtree",
    "combine": "sum",
    "shown": "by_default",
    "least_ns": 0,
}


def row(name, parent, ns, kind="region", **more):
    times = {"ns_by_thread": [[0, ns]], "wall_ns": ns, "thread_ns": ns, "visits": 1}
    return {"name": name, "kind": kind, "parent": parent, **times, **more}


def profile_of(rows, **more):
    gpu = {"state": "not_requested", "problem": "", "dropped": 0, "invalid": 0, "unmatched": 0}
    fixed = {"format": "sonde-profile", "version": 1, "metadata": {}, "gpu": gpu}
    return {**fixed, "mismatched_ends": 0, "first_mismatch": "", "rows": rows, **more}


class Metrics(Case):
    def sonde(self, words, **keywords):
        return self.run_program(f"sonde {words}", **keywords).stdout

    def save(self, name, faults=30, joules=12.5):
        inner = {"metrics": {"page_faults": faults}, "tallies": {"gpu_joules": joules}}
        rows = [
            row("", 0, 4 * 10**9),
            row("solve", 0, 3 * 10**9, metrics={"page_faults": 7}, host_peak=5 * 10**6),
            row("pread", 1, 2 * 10**9, "paging", **inner),
        ]
        (self.dir / name).write_text(json.dumps(profile_of(rows, metrics=[FAULTS])))

    def page(self, html):
        return strict_json(re.search(r'id="data"[^>]*>(.*?)</script>', html)[1])["runs"][0]

    def page_column(self, page, title):
        values = next(one["values"] for one in page["metrics"] if one["title"] == title)
        return {page["rows"][at][1]: value for at, value in zip(values[::2], values[1::2])}

    def records(self, name):
        with (self.dir / name).open(newline="") as file:
            return list(csv.DictReader(file))

    def test_the_text_has_them(self):
        self.save("a")
        rows = table(self.sonde("report a"), "Path")
        self.assertEqual([rows[name]["Page faults"] for name in ("solve", "pread")], [37, 30])
        self.assertEqual((rows["solve"]["GPU Joules"], rows["solve"]["Mem HWM MB"]), (12.5, 5))
        self.assertNotIn("Page faults", self.sonde("report a -P runtime-report"))
        asked = self.sonde("report a -P runtime-report,metrics=page_faults,exclude_regions=pread")
        self.assertEqual(table(asked, "Path")["solve"]["Page faults"], 37)

    def test_the_whole_run_has_them_without_a_row(self):
        self.save("a")
        self.assertIn("Note: GPU Joules of the whole run: 12.5.\n", self.sonde("report a"))
        (self.dir / "bare").write_text(json.dumps(profile_of([row("", 0, 9, host_peak=2 * 10**6)])))
        self.assertIn("Note: Mem HWM MB of the whole run: 2.000.\n", self.sonde("report bare"))

    def test_every_table_file_has_them(self):
        self.save("a")
        for to in FORMATS:
            with self.subTest(to):
                self.sonde(f"convert --to {to} a table")
                self.sonde("convert table again.csv")
                solve = next(one for one in self.records("again.csv") if one["name"] == "solve")
                found = [float(solve[key]) for key in ("Page faults", "GPU Joules", "Mem HWM MB")]
                self.assertEqual(found, [37, 12.5, 5])

    def test_the_page_has_them(self):
        self.save("a")
        page = self.page(self.sonde("html a -o -"))
        self.assertEqual(self.page_column(page, "Page faults")["solve"], 37)
        self.assertEqual(self.page_column(page, "GPU Joules")["pread"], 12.5)
        self.assertEqual(self.page_column(page, "Mem HWM MB")["solve"], 5e6)

    def test_diff_has_them_and_does_not_judge_them(self):
        self.save("a")
        self.save("b", faults=300, joules=25)
        self.assertRegex(self.sonde("diff a b --fail-above 5%"), r"pread +Page faults +30 +300 +10")
        paths = strict_json(self.sonde("diff a b -f json"))["paths"]
        pread = next(path for path in paths if path["name"] == "pread")
        self.assertEqual(pread["metrics"]["gpu_joules"]["ratio"], 2)
        other = self.run_program(["sonde", "diff", "a", SAMPLES / "sonde-profile-v2.json"])
        self.assertRegex(other.stderr, "Not compared.*Page faults")

    def test_a_profile_keeps_what_it_does_not_know(self):
        self.save("a")
        self.sonde("convert --to sonde-profile a b")
        again = self.profile("b")
        self.assertEqual(again.file["metrics"], [FAULTS])
        pread = again.rows["solve/pread"]
        self.assertEqual((pread["kind"], pread["metrics"]), ("paging", {"page_faults": 30}))

    def test_a_run_has_its_samples_and_memory_everywhere(self):
        self.require_no_sanitizer("takes most of the samples")
        self.run_program(
            f"{HEAT} -P html-report,runtime-profile(output=t.csv,output.format=csv),"
            "sonde-profile,runtime-report(output=text),sampling,mem.highwatermark"
        )
        rows = self.profile().file["rows"]
        count = sum(stack["count"] for one in rows for stack in one.get("samples", []))
        self.assertGreater(count, 0)
        self.sonde("convert sonde_profile.json saved.csv")
        for name in ("t.csv", "saved.csv"):
            functions = [one for one in self.records(name) if one["kind"] == "function"]
            self.assertEqual(sum(int(one["Samples"] or 0) for one in functions), count)
        for html in (
            (self.dir / "report.html").read_text(),
            self.sonde("html sonde_profile.json -o -"),
        ):
            page = self.page(html)
            self.assertEqual(sum(one["count"] for one in page["functions"]), count)
            self.assertGreater(self.page_column(page, "Mem HWM MB")["main"], 1e6)
        self.assertGreater(table((self.dir / "text").read_text(), "Path")["main"]["Samples"], 0)
        same = self.sonde("diff sonde_profile.json sonde_profile.json")
        self.assertRegex(same, rf"\(whole run\) +Samples +{count} +{count} ")

    def test_each_documented_name_can_be_asked_for(self):
        manual = (ROOT / "docs/metrics.md").read_text(encoding="utf-8")
        names = re.findall(r"`(\w+)`", "".join(re.findall(r"^\| (`.*?) \|", manual, re.M)))
        self.assertGreater(len(names), 30)
        self.save("a")
        titles = set()
        for name in names:
            report = self.sonde(f"report a -P runtime-report,metrics={name}")
            self.assertNotIn("no metric of this name", report)
            titles.add(" ".join(report.partition("\n")[0].split()))
        # Calls and iterations share their columns, as do the shortest and the longest visit.
        self.assertGreaterEqual(len(titles), len(names) - 2)
        misspelt = self.sonde("report a -P runtime-report,metrics=gpu_joule")
        self.assertIn("gpu_joule was not measured: there is no metric of this name", misspelt)

    def test_deep_paths_survive_json(self):
        rows = [row("", 0, 1000), *(row(f"r{n}", n, 999 - n) for n in range(260))]
        (self.dir / "deep").write_text(json.dumps(profile_of(rows)))
        self.sonde("convert --to json deep new.json")
        for name in (self.dir / "new.json", SAMPLES / "json-v2.json"):
            self.assertEqual(strict_json(name.read_text())[0], {"sonde.format.version": "2"})
            self.sonde(f"convert --to sonde-profile {name} again")
            found = [
                (one["name"], one["parent"], one["wall_ns"])
                for one in self.profile("again").file["rows"]
            ]
            self.assertEqual(found, [(one["name"], one["parent"], one["wall_ns"]) for one in rows])

    def test_the_stored_sample_opens_whole(self):
        sample = SAMPLES / "sonde-profile-v2-metrics.json"
        self.assertTrue(strict_json(sample.read_text())["ranks"][0]["metrics"])
        self.sonde(f"convert --to sonde-profile {sample} again")
        self.assertEqual((self.dir / "again").read_bytes(), sample.read_bytes())

    def test_the_manuals_examples_are_the_code(self):
        manual = (ROOT / "docs/contributing.md").read_text(encoding="utf-8")
        part = manual[manual.index("## Adding a metric") : manual.index("## Adding a report")]
        files = [*ROOT.glob("profiler/m*/*pp"), *ROOT.glob("profiler/sources/kokkos/*")]
        files.append(ROOT / "profiler/sources/CMakeLists.txt")
        code = "".join(file.read_text() for file in files)
        examples = re.findall(r"```\w+\n(.*?)```", part, re.S)
        self.assertEqual(len(examples), 5)
        for example in examples:
            self.assertIn("".join(example.split()), "".join(code.split()))

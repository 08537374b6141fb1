"""kernel-report and the names of kernels, from profiles that were saved on a GPU."""

import csv
import io
import json

from harness import ROOT, SAMPLES, Case, strict_json

SHAPES = SAMPLES / "sonde-profile-v1-kernels.json"
LABELS = SAMPLES / "sonde-profile-v1-labels.json"
OLDER_KOKKOS = ROOT / "docs/tutorial/recorded/heat-kokkos.json"


class Kernels(Case):
    def report(self, profile, options=""):
        command = ["sonde", "report", str(profile), "-P", f"kernel-report,{options}"]
        return self.run_program(command).stdout

    def data(self, profile, options=""):
        return strict_json(self.report(profile, f"output.format=json,{options}"))

    def changed(self, profile, change):
        """A copy of a profile, in which `change` has been applied to each entry of GPU work."""
        content = json.loads(profile.read_text())
        for row in content["rows"]:
            for work in row.get("gpu", []):
                change(work)
        (self.dir / "changed.json").write_text(json.dumps(content))
        return self.dir / "changed.json"

    def test_the_text_has_shapes_sites_and_copies(self):
        text = self.report(SHAPES)
        self.assertRegex(
            text,
            r"\nvaried +501 .* 1\.\.500 +32\.\.256 +16 +0 +0 +50\.0\.\.100\.0 warps\+blocks "
            r"main kernels_gpu_guest.cu:\d+ \(\+1\)\n",
        )
        self.assertRegex(
            self.report(SHAPES, "min_share=0"),
            r"\nstatic_tile .* 3x2 +64 +16 +44000 +0 +15\.6 shared ",
        )
        self.assertRegex(text, r"\n\(6 other kernels\) +6 ")
        self.assertRegex(text, r"\nmemcpy to host pinned +1-10 MB +1 2\.000000 .* 52\.786\n")
        self.assertRegex(self.report(SHAPES, "callsite"), r"2 sites\n \|- +500 .*\n \|- +1 ")
        self.assertIn("main > replay_graph kernels_gpu", self.report(SHAPES, "callpath"))

    def test_the_data_formats_keep_their_keys_and_values(self):
        sample = json.loads((SAMPLES / "sonde-kernels-v1.json").read_text())
        found = self.data(SHAPES)
        self.assertEqual((found["format"], found["version"]), ("sonde-kernels", 1))
        for table in ("kernels", "copies"):
            self.assertEqual(len(found[table]), len(sample[table]))
            for new, old in zip(found[table], sample[table]):
                self.assertEqual({key: new[key] for key in old}, old)
        rows = csv.DictReader(io.StringIO(self.report(SHAPES, "output.format=csv")))
        with open(SAMPLES / "sonde-kernels-v1.csv", newline="") as file:
            expected = list(csv.DictReader(file))
        self.assertEqual([{key: row[key] for key in expected[0]} for row in rows], expected)

    def test_ranks_are_summed(self):
        ranks = [{**json.loads(SHAPES.read_text()), "rank": rank, "job_size": 2} for rank in (0, 1)]
        ranks[1]["metrics"].reverse()  # each rank numbers its metrics by itself
        job = self.dir / "job.json"
        job.write_text(json.dumps({"format": "sonde-profile", "version": 2, "ranks": ranks}))
        for both, one in zip(self.data(job)["kernels"], self.data(SHAPES)["kernels"]):
            self.assertEqual((both["launches"], both["ranks"]), (2 * one["launches"], 2))
            for key in ("name", "max_seconds", "registers", "ranges", "line", "other_sites"):
                self.assertEqual(both[key], one[key])

    def test_an_older_profile_has_labels_and_no_false_zero(self):
        kernel = self.data(OLDER_KOKKOS)["kernels"][0]
        self.assertEqual((kernel["name"], kernel["launches"]), ("heat::update", 200))
        for key in ("min_seconds", "grid_x", "local_bytes", "occupancy_percent", "other_sites"):
            self.assertIsNone(kernel[key])
        self.assertRegex(self.report(OLDER_KOKKOS), r"\nheat::update +200 .* 613\.8( +n/a){10}\n")
        self.assertIn("Note: CUDA was not measured", self.report(SAMPLES / "sonde-profile-v2.json"))

    def test_a_filter_leaves_the_kernels_of_its_branches(self):
        found = self.data(OLDER_KOKKOS, "include_branches=heat::update")
        self.assertEqual([kernel["name"] for kernel in found["kernels"]], ["heat::update"])

    def test_other_reports_show_labels_and_files_keep_full_names(self):
        text = self.run_program(
            f"sonde report {LABELS} -P cuda-activity-report,show_kernels"
        ).stdout
        self.assertRegex(text, r"\|- +heat::update ")
        self.run_program(f"sonde convert {LABELS} table.csv")
        self.assertIn("cuda_parallel_launch", (self.dir / "table.csv").read_text())
        self.assertIn(
            "|- heat::update", self.run_program(f"sonde diff --all {LABELS} {LABELS}").stdout
        )
        unlabelled = self.changed(LABELS, lambda work: work.pop("label", None))
        text = self.run_program(f"sonde diff --all {unlabelled} {LABELS}").stdout
        self.assertIn("|- KokkosBackend::update::lambda#1", text)
        self.assertNotRegex(text, "added|gone")

    def test_a_label_stays_text(self):
        label = '=1+1,"x"\n\x1b[0m'
        profile = self.changed(LABELS, lambda work: work.update(label=label))
        self.assertIn(label, [kernel["name"] for kernel in self.data(profile)["kernels"]])
        self.assertNotIn("\x1b", self.report(profile))
        rows = csv.DictReader(io.StringIO(self.report(profile, "output.format=csv")))
        self.assertEqual(next(rows)["label"], "'" + r'=1+1,"x"\x0a\x1b[0m')

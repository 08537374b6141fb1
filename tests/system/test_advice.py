"""The rules of `advice`, on profiles that were recorded on a real GPU node."""

import json
import sys

from advice_cases import RULES, AdviceCase, findings_in
from harness import ROOT, SAMPLES, Profile

RECORDED = SAMPLES / "advice"
SPIN = "import time\nwhile time.process_time() < 0.3: sum(range(10**5))"


class Advice(AdviceCase):
    def test_each_rule_fires_on_its_fault_alone_and_bounds_the_gain(self):
        for rule in RULES:
            with self.subTest(rule):
                self.check_pair(
                    rule, RECORDED / f"{rule}.fault.json", RECORDED / f"{rule}.fixed.json"
                )

    def test_a_fault_is_the_first_finding_about_its_work(self):
        for rule in RULES:
            with self.subTest(rule):
                report = self.advice(RECORDED / f"{rule}.fault.json")
                gains = {
                    f.rule: f.gain for f in reversed(findings_in(report)) if "work" in f.region
                }
                # A wait before host work is two findings about the same seconds.
                self.assertGreater(gains[rule], 0.95 * max(gains.values()), report)

    def test_tuned_acoustic_has_no_finding_about_its_time_loop(self):
        self.check_tuned_acoustic(RECORDED / "acoustic.json")

    def test_findings_are_ranked_and_few(self):
        path = SAMPLES / "sonde-profile-v1.json"
        self.assertIn("Not the GPU's idle time", self.advice(path))
        self.assertIn("No finding is worth 50%", self.advice(path, "advice.min=50%"))
        path = RECORDED / "xsbench.json"
        gains = [one.gain for one in findings_in(self.advice(path))]
        self.assertEqual((gains, len(gains) > 1), (sorted(gains, reverse=True), True))
        self.assertIn(
            f"left out: {len(gains) - 1}.", self.advice(path, "advice.min=0,advice.maxrows=1")
        )

    def test_a_job_names_the_rank_with_most_at_stake(self):
        ranks = [
            json.loads((RECORDED / f"pageable-copies.{form}.json").read_text())
            for form in ("fixed", "fault", "fixed")
        ]
        for rank, profile in enumerate(ranks):
            profile.update(rank=rank, job_size=3)
        (self.dir / "job.json").write_text(
            json.dumps({"format": "sonde-profile", "version": 2, "ranks": ranks})
        )
        (found,) = (
            one for one in findings_in(self.advice("job.json")) if one.rule == "pageable-copies"
        )
        self.assertIn("That is rank 1; 1 of 3 ranks", found.words)

    def test_it_needs_no_gpu(self):
        done = self.run_program(
            "heat -d 9 9 9 --steps 2 --backend openmp -P advice", CUDA_VISIBLE_DEVICES=""
        )
        self.assertRegex(
            done.stderr, "Examined: regions, threads, OpenMP. Not CUDA, which was not measured.\n$"
        )

    def test_it_takes_samples_unless_they_are_refused_or_could_interrupt_a_call(self):
        self.require_no_sanitizer("cannot be preloaded")
        old_linux = "setarch --uname-2.6"
        for system, option, has_samples in (
            ("", "", True),
            ("", ",sampling=false", False),
            (old_linux, "", False),
            (old_linux, ",sampling", True),
        ):
            with self.subTest(system=system, option=option):
                command = f"{system} sonde run -P advice{option} -- {sys.executable} -c '{SPIN}'"
                report = self.run_program(command).stderr
                self.assertEqual("\n   CPU " in report, has_samples, report)

    def test_a_format_at_the_top_level_is_first_of_all_for_files(self):
        path = RECORDED / "small-copies.fault.json"
        as_json = json.loads(self.advice(path, "output.format=json"))
        self.assertIn("small-copies", [one["rule"] for one in as_json["findings"]])
        for beside in ("output.format=json,runtime-profile", "output.format=cali"):
            self.assertRegex(self.advice(path, beside), "^Advice for this run")
        refused = self.run_program(["sonde", "report", path, "-P", "advice(output.format=csv)"], 2)
        self.assertIn("only as text or json", refused.stderr)

    def test_the_manual_has_every_rule(self):
        manual = (ROOT / "docs/advice.md").read_text()
        self.assertEqual([rule for rule in RULES if f"| `{rule}` |" not in manual], [])

    def job(self, *ranks):
        """Each rank is a list of top rows: a name, milliseconds, and what else the row has."""
        profiles = []
        for rank, rows in enumerate(ranks):
            profile = json.loads((RECORDED / "rank-imbalance.fixed.json").read_text())["ranks"][
                rank
            ]
            rows = [("", sum(row[1] for row in rows)), *rows]
            profile["rows"] = [
                {
                    "name": name,
                    "kind": "mpi" if "MPI" in name else "region",
                    "parent": 0,
                    "visits": 1,
                    "ns_by_thread": [[0, ms * 10**6]],
                    **dict(*more),
                }
                for name, ms, *more in rows
            ]
            profiles.append(profile)
        (self.dir / "job.json").write_text(
            json.dumps({"format": "sonde-profile", "version": 2, "ranks": profiles})
        )
        return findings_in(self.advice("job.json"))

    def test_ranks_with_roles_of_their_own_are_balanced(self):
        for start in ([], [("MPI_Init", 240)]):
            self.assertEqual(self.job([*start, ("air", 300)], [*start, ("sea", 300)]), [])
        found = self.job([("air", 300), ("MPI_Barrier", 0)], [("sea", 100), ("MPI_Barrier", 200)])
        self.assertEqual([(one.region, one.gain) for one in found], [("air", 0.1), ("sea", 0.05)])

    def test_spinning_on_a_test_is_waiting(self):
        tests = {"parent": 1, "visits": 100_000, "uses": {"received": {"count": 1, "bytes": 4}}}
        ranks = (
            [("poll", 300), ("MPI_Test", 0, {**tests, "ns_by_thread": [[0, 10**8]]})],
            [("compute", 300)],
        )
        found = {one.rule: one for one in self.job(*ranks)}
        self.assertEqual(
            (found["late-sender"].gain, found["rank-imbalance"].region), (0.3, "compute")
        )

    def test_a_gap_before_a_region_is_not_its_own(self):
        profile = Profile(RECORDED / "no-overlap.fault.json")
        profile.root["ns_by_thread"][0][1] += 10**10
        profile.rows["work/cudaMemcpyAsync"]["gpu"][0]["idle_before_ns"] += 10**10
        (self.dir / "p.json").write_text(json.dumps(profile.file))
        found = {one.rule: one for one in findings_in(self.advice("p.json"))}
        self.assertLess(found["no-overlap"].gain, profile.rows["work"]["wall_ns"] / 1e9)
        self.assertEqual(
            (found["idle-gpu"].region, round(found["idle-gpu"].gain)), ("(whole run)", 10)
        )

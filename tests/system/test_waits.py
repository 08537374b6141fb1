"""wait-report, predictions and `sonde whatif`, on programs whose work is sleep."""

import sys

from harness import ROOT, SAMPLES, Case, strict_json

sys.path.insert(0, str(ROOT / "scripts"))
from measures import wait_cases  # noqa: E402

CASES = {case.name: case for case in wait_cases.FAULTS}
AS_JSON = "wait-report(output.format=json,output=w.json),advice(output.format=json,output=a.json)"


def largest(waits, figure):
    return max(waits["activities"], key=lambda one: one[figure])


class WaitsCase(Case):
    def run_case(self, name, config=AS_JSON):
        case = CASES[name]
        command = ["sonde", "run", "-P", config, "--", case.program.name, *case.arguments()]
        return self.run_program(command, ranks=case.program.ranks, OMP_WAIT_POLICY="passive")

    def setUp(self):
        self.require_no_sanitizer("cannot be preloaded")
        super().setUp()

    def file(self, name):
        return strict_json((self.dir / name).read_text())

    def check_sums(self, waits):
        activities = waits["activities"]
        waiting = sum(sum(one["waiting"].values()) for one in activities)
        self.assertGreater(waiting, 0.1)
        self.assertAlmostEqual(sum(one["cost_seconds"] for one in activities), waiting, 6)
        on_path = sum(one["path_seconds"] for one in activities)
        self.assertAlmostEqual(on_path, waits["run_seconds"], delta=waits["run_seconds"] / 10)

    def check_finding(self, name):
        """A busy machine may add findings, so the right one need not be the first."""
        self.run_case(name)
        self.check_sums(self.file("w.json"))
        findings = self.file("a.json")["findings"]
        right = [one for one in findings if not CASES[name].mistakes_in(one)]
        self.assertEqual(len(right), 1, findings)
        self.assertTrue(right[0]["predicted"])
        self.assertLessEqual(right[0]["gain_seconds"], right[0]["at_most_seconds"])

    def what_if(self, *words):
        return strict_json(self.run_program(["sonde", "whatif", "-f", "json", *words]).stdout)


class Waits(WaitsCase):
    def test_a_critical_section_is_no_imbalance(self):
        self.check_finding("lock-critical")
        rules = [one["rule"] for one in self.file("a.json")["findings"]]
        self.assertNotIn("thread-imbalance", rules)

    def test_serial_code_is_named_by_its_samples(self):
        self.check_finding("serial-strong")

    def test_without_a_replay_gains_are_bounds(self):
        report = self.run_case("threads-triangle", "advice,advice.replay=false").stderr
        self.assertRegex(report, r"upper bound.*\n\n1. thread-imbalance in .*: up to ")

    def test_one_thread_has_a_report_too(self):
        report = self.run_program("sonde run -P wait-report -- sleep 0.1").stderr
        self.assertRegex(report, r"^The run took .*: 100% useful work.\nNo delay costs")

    def test_a_saved_profile_has_no_events(self):
        command = ["sonde", "report", SAMPLES / "sonde-profile-v1.json", "-P", "wait-report"]
        self.assertIn("needs a running program", self.run_program(command, 2).stderr)

    def test_a_released_trace_replays_as_it_ran(self):
        waits = self.what_if(SAMPLES / "sonde-trace-v1.json")
        self.assertEqual(waits["ranks"], 2)
        self.assertAlmostEqual(waits["replayed"]["run_seconds"], waits["run_seconds"], 6)

    def test_the_sample_has_the_keys_of_today(self):
        sample = strict_json((SAMPLES / "sonde-waits-v1.json").read_text())
        today = self.what_if(SAMPLES / "sonde-trace-v1.json")
        self.assertEqual((sample["format"], sample["version"]), ("sonde-waits", today["version"]))
        self.assertLessEqual(set(sample), set(today))
        self.assertLessEqual(set(sample["activities"][0]), set(today["activities"][0]))
        manual = (ROOT / "docs/formats.md").read_text().partition("## sonde-waits")[2]
        keys = [*today, *today["activities"][0], *today["efficiencies"]]
        self.assertEqual([key for key in keys if f"`{key}`" not in manual], [])

    def test_bad_changes_are_refused(self):
        trace = SAMPLES / "sonde-trace-v1.json"
        for words, message in {
            f"{trace} --speedup pack": "expected NAME=FACTOR",
            f"{trace} --speedup pack=0": "expected NAME=FACTOR",
            f"{trace} --speedup pack=nan": "expected NAME=FACTOR",
            f"{trace} --remove=": "needs a name",
            f"{trace} --balance Pack": "has no region.* 'Pack'; it has: pack",
            f"{trace} --format csv": "expected text or json",
            f"{SAMPLES}/sonde-profile-v1.json": "trace",
            "": "too few arguments",
        }.items():
            with self.subTest(words):
                self.assertRegex(self.run_program(f"sonde whatif {words}", 2).stderr, message)

"""Control characters in options, names and files never reach the terminal."""

import json
import re

from harness import ROOT, SAMPLES, Case

CONTROLS = "\x1b[31m\x07\r\x7f\x9b\x85\u202e"
RAW = "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]"
NAMED_BY_THE_FORMAT = ("format", "kind", "state", "direction", "source")


def infected(value, key=""):
    """A profile with control characters in every free text."""
    if isinstance(value, dict):
        more = {CONTROLS: "x", "cpu.name": "x", "gpu.name": "x"} if key == "metadata" else {}
        return {name: infected(item, name) for name, item in {**value, **more}.items()}
    if isinstance(value, list):
        return [infected(item) for item in value]
    is_free = isinstance(value, str) and key not in NAMED_BY_THE_FORMAT
    return value + CONTROLS if is_free and value else value


class Controls(Case):
    def assert_harmless(self, command, status=0, **variables):
        with self.subTest(command):
            done = self.run_program(command, status, **variables)
            shown = done.stdout + done.stderr
            self.assertEqual(re.findall(RAW, shown), [])
            self.assertRegex(shown, r"x1b|u001b")

    def test_the_errors_of_miniapps(self):
        for app in ("heat", "acoustic", "XSBench", "rsbench", "transfer"):
            for words, status in (
                ([CONTROLS], 2),
                (["--repeat", CONTROLS], 2),
                (["--backend", CONTROLS], 2),
                (["-P", CONTROLS], 2),
                (["--json", f"/dev/null/{CONTROLS}"], 3),
            ):
                self.assert_harmless([app, *words], status)

    def test_the_errors_of_the_command_and_the_library(self):
        self.assert_harmless(["sonde", "report", CONTROLS], 3)
        for words in ([], ["run", "-P"], ["convert", "a", "b", "--to"]):
            self.assert_harmless(["sonde", *words, CONTROLS], 2)
        self.assert_harmless([ROOT / "scripts/node-check.sh", "--suite", CONTROLS], 3)
        self.assert_harmless("host_guest nested", SONDE_CONFIG=CONTROLS)
        self.assert_harmless(["host_guest", "early_exit", CONTROLS], 3)

    def test_every_report_of_a_run(self):
        recipes = ["runtime-report", "sonde-profile", "spot", "event-trace", "html-report"]
        recipes += [f"runtime-profile,output.format={one}" for one in ("json", "json-split", "csv")]
        for recipe in recipes:
            self.assert_harmless(
                ["host_guest", "named_regions", CONTROLS], SONDE_CONFIG=f"{recipe},output=stdout"
            )

    def test_every_report_of_a_saved_profile(self):
        recipes = "runtime-report,cuda-activity-report,advice,roofline,mpi-report,openmp-report"
        recipes += ",sample-report,loop-report,show_kernels,print.metadata,max_column_width=999"
        for sample in ("sonde-profile-v2", "advice/counted", "advice/late-sender.fault"):
            profile = infected(json.loads((SAMPLES / f"{sample}.json").read_text()))
            (self.dir / "p.json").write_text(json.dumps(profile))
            self.assert_harmless(f"sonde report p.json -P {recipes}")
            self.assert_harmless(f"sonde diff p.json {SAMPLES / sample}.json --all")

"""A miniapp's --json: what it records, and `sonde report`, `convert`, `diff` and plot_sweep.py."""

import csv
import datetime
import json
import os
import shutil
import socket
import sys

from harness import BIN, ROOT, SAMPLES, Case, module, strict_json

OLD = SAMPLES / "sonde-result-v1.json"
NEW = SAMPLES / "sonde-result-v1-provenance.json"
HEAT = "heat -d 6 5 4 --steps 2 --backend openmp -t 1"


class Results(Case):
    def made(self, name, seconds=1.0, changes=None, **parameters):
        """Of heat, with the rate that goes with its size and its time."""
        result = strict_json(NEW.read_text()) | (changes or {})
        result["parameters"] |= {"nx": 10, "ny": 10, "nz": 10, "threads": 1} | parameters
        work = 100 * result["parameters"]["nx"]
        result |= dict.fromkeys(("seconds", "seconds_min", "seconds_max"), seconds)
        (self.dir / name).parent.mkdir(exist_ok=True)
        (self.dir / name).write_text(json.dumps(result | {"rate": work / seconds}))
        return name

    def sonde(self, *words, status=0):
        return self.run_program(["sonde", *words], status)

    def test_a_result_says_where_it_is_from(self):
        def now():
            return datetime.datetime.now(datetime.timezone.utc)

        before = now() - datetime.timedelta(seconds=2)
        result = self.result(HEAT, TZ="Asia/Tokyo")
        date = datetime.datetime.strptime(result["date"], "%Y-%m-%dT%H:%M:%S%z")
        self.assertTrue(before <= date <= now(), date)
        self.assertEqual(result["host"], socket.gethostname())
        self.assertEqual(result["sonde_version"], self.sonde("--version").stdout.split()[1])
        self.assertRegex(result["compiler"], r"^\w+ \d+\.\d")
        self.assertEqual(result["command"], [*HEAT.split(), "--json", "-"])
        self.assertIsNone(result["driver"])
        self.assertLessEqual(strict_json(NEW.read_text()).keys(), result.keys())

    def test_options_that_change_only_the_speed_are_parameters(self):
        for command, option, name, value in (
            ("XSBench -s small -g 50 -m event -l 99", "--batch 10", "batch", 10),
            ("acoustic -d 8 8 8 --nbl 1 --steps 2", "-a basic", "autotune", 1),
        ):
            plain = self.result(f"{command} -t 1")["parameters"]
            self.assertNotIn(name, plain)
            tuned = self.result(f"{command} -t 1 {option}")["parameters"]
            self.assertEqual(tuned, plain | {name: value})

    def test_the_driver_is_the_one_that_is_loaded(self):
        self.require_no_sanitizer("must be the first library")
        (self.dir / "empty.c").write_text("int unused;\n")
        compiler = shutil.which(os.environ.get("CC", "cc")) or self.skipTest("there is no cc")
        self.run_program([compiler, "-shared", "-fPIC", "empty.c", "-o", "libcuda.so.580.95.05"])
        (self.dir / "libcuda.so.1").symlink_to("libcuda.so.580.95.05")
        self.assertEqual(self.result(HEAT, LD_PRELOAD="./libcuda.so.1")["driver"], "580.95.05")

    def test_json_expands_the_keys_of_profiles(self):
        name = "out/%app%-%hostname%-%pid%-%nx%-%dt%-%rank%-%mpi.world.size%-%sonde.version%%no%"
        done = self.run_program(f"{HEAT} --json {name}.a -P sonde-profile,output={name}.json")
        result, profile = self.files()
        self.assertEqual(result.removesuffix(".a"), profile.removesuffix(".json"))
        self.assertRegex(result, r"^out/heat-.+-\d+-6-0.125-0-1-[\d.]+a$")
        self.assertIn("%no% is unknown", done.stderr)
        for _ in range(2):  # the second time, 50% is a folder
            self.run_program(f"{HEAT} --json 50%/a.json")
        self.assertIn("50%/a.json", self.files())
        self.assert_refused(f"{HEAT} --json 50%/a.json/b/c", "cannot write", 3)
        self.assert_refused(f"{HEAT} --json /dev/null/%pid%.json", "cannot write", 3)

    def test_report_shows_one_result_or_a_row_for_each(self):
        printed = self.sonde("report", OLD).stdout
        for line in ("device +NVIDIA H100 80GB HBM3", r"rate +1.498e\+10 lookups/s", "ranks +1"):
            self.assertRegex(printed, f"(?m)^{line}$")
        self.assertRegex(self.sonde("report", NEW).stdout, r"\ncompiler +GNU (?s:.*)\nhost +\w")
        self.assertRegex(
            self.sonde("report", OLD, "-P", "runtime-report").stdout, "XSBench.*0.0011"
        )

        wrong = {"rate_valid": False, "verification": {"status": "failed"}, "device": "\x1b[2J"}
        files = self.made("a.json"), self.made("b.json", 0.5, wrong, threads=2)
        printed = self.sonde("report", *files).stdout
        self.assertRegex(printed, r"\nnx +10\n(?s:.*)\nfile +device +threads +seconds +rate ")
        self.assertRegex(printed, r"\nb.json +\\x1b\[2J +2 +0.500000 +2000 points/s \(INVALID\)")
        self.assertIn("Note: A run failed its verification", printed)
        errors = self.sonde("report", OLD, SAMPLES / "sonde-profile-v1.json", status=2).stderr
        self.assertIn("cannot be shown together", errors)
        self.assertIn("name one file", self.sonde("report", *files, "-P", "spot", status=2).stderr)

    def test_convert_keeps_the_figures_and_the_parameters(self):
        self.made("a.json", 0.25, {"device": "=1+1", "figures": {"pinned.rate": 4e10}})
        self.sonde("convert", "a.json", "a.csv")
        (row,) = csv.DictReader((self.dir / "a.csv").read_text().splitlines())
        self.assertEqual(
            [row[key] for key in ("device", "nx", "seconds", "rate", "figures.pinned.rate")],
            ["'=1+1", "10", "0.25", "4000", "40000000000"],
        )
        self.assertEqual(
            self.sonde("convert", "--to", "csv", OLD, "-").stdout,
            (SAMPLES / "sonde-result-v1.csv").read_text(),
        )
        for to in ("sonde-profile", "json-split", "cali", "spot"):
            with self.subTest(to):
                self.sonde("convert", "--to", to, OLD, to)
                printed = self.sonde("report", to, "-P", "print.metadata").stdout
                self.assertRegex(printed, r"\nXSBench +0.001135")
                self.assertRegex(printed, r"(?s)nuclides\W+68.*rate\W+14982778617")

    def test_diff_judges_repeats_of_one_problem(self):
        for run, noise in enumerate((1, 1.01, 0.99)):
            self.made(f"a/{run}.json", 0.001 * noise, {"host": f"node{run}"})
            self.made(f"b/{run}.json", 0.002 * noise, {"driver": "590.1"}, threads=2)
        printed = self.sonde("diff", "--fail-above", "10%", "a", "b", status=1).stdout
        self.assertIn("Regression: heat takes 100% longer", printed)
        self.assertRegex(printed, r"Rate \(points/s\) +1000000 +500000 +0.500")
        self.assertRegex(printed, r"gpu.driver +\(none\) +590.1")
        self.sonde("diff", "--fail-above", "10%", "--floor", "0.01", "a", "b")
        self.sonde("diff", "--fail-above", "10%", "b", "a")
        self.sonde("diff", "--fail-above", "10%", OLD, OLD)

    def test_diff_neither_joins_nor_judges_unlike_results(self):
        self.made("a.json")
        self.made("large.json", 2, nx=20)
        self.made("wrong.json", 1, {"rate_valid": False})
        self.made("mixed/1.json")
        self.made("mixed/2.json", threads=2)
        self.made("both/1.json")
        shutil.copy(SAMPLES / "sonde-profile-v1.json", self.dir / "both/2.json")
        self.made("whole.json", ranks=2, split=0)
        self.made("split.json", ranks=2, split=1)
        for first, second, message in (
            ("a.json", "large.json", "different problems (nx: 10 and 20)"),
            ("whole.json", "split.json", "copies of the problem: 2 and 1"),
            ("a.json", "wrong.json", "failed its verification"),
            ("a.json", "mixed", "not repeats of one run (threads: 1 and 2)"),
            ("a.json", "both", "keep them apart"),
            ("a.json", "both/2.json", "cannot be compared with a profile"),
        ):
            with self.subTest(second):
                done = self.sonde("diff", "--fail-above", "10%", first, second, status=2)
                self.assertIn(message, done.stderr)
        self.assertIn("compare their rates", self.sonde("diff", "a.json", "large.json").stderr)

    def test_both_readers_agree_on_what_a_problem_is(self):
        def names(file, start, end):
            text = (ROOT / file).read_text().partition(start)[2].partition(end)[0]
            return text.split('"')[1::2]

        tuning = names("profiler/input/result.cpp", "tuning_parameters =", ";")
        self.assertIn("threads", tuning)
        self.assertEqual(names("tools/sonde_tools/sweep/results.py", "TUNING =", "\n)"), tuning)

    def test_both_readers_name_what_is_wrong_and_take_files_as_they_are_saved(self):
        plot = [sys.executable, "-B", ROOT / "scripts/plot_sweep.py"]
        for changes, message in (
            ({"version": 2}, "version 2"),
            ({"seconds": -1}, "seconds"),
            ({"rate": "fast"}, "rate"),
            ({"parameters": [1]}, "parameters"),
            ({"app": None}, "app"),
        ):
            (self.dir / "a.json").write_text(json.dumps(strict_json(OLD.read_text()) | changes))
            for program in ([BIN / "sonde", "report"], plot):
                errors = self.run_program([*program, "a.json"], 2).stderr
                self.assertRegex(errors, rf"\A\w+: a.json: .*{message}.*\n\Z")
        (self.dir / "a.json").write_bytes(
            b"\xef\xbb\xbf" + OLD.read_bytes().replace(b"\n", b"\r\n")
        )
        self.assertEqual(self.sonde("report", "a.json").stdout, self.sonde("report", OLD).stdout)

    def test_plot_sweep_keeps_unlike_runs_apart(self):
        module(self, "matplotlib")

        def variant(name):
            return {"variant": name}

        files = [
            *(self.made(f"a{n}", time, variant("a")) for n, time in enumerate((1, 2, 9))),
            self.made("a3", 1.25, variant("a"), ranks=2),
            self.made("a4", 0.5, variant("a"), threads=2),
            self.made("a5", 0.5, variant("a"), threads=2, ranks=2),
            self.made("b1", 1, variant("b")),
            self.made("b2", 1, variant("b"), ranks=2, nx=144),
            self.made("c1", 1, variant("c")),
            self.made("c2", 2, variant("c"), ranks=4, nx=40),
            OLD,
        ]
        done = self.run_program([sys.executable, "-B", ROOT / "scripts/plot_sweep.py", *files])
        self.assertEqual(
            done.stdout.replace("heat openmp ", "").replace(", points/s", "").splitlines(),
            [
                "a, threads=1: 1 ranks, 500, 100%",
                "a, threads=1: 2 ranks, 800, 80%",
                "a, threads=2: 1 ranks, 2000, 100%",
                "a, threads=2: 2 ranks, 2000, 50%",
                "c, weak scaling: 1 ranks, 1000, 100%",
                "c, weak scaling: 4 ranks, 2000, 50%",
                "b, nx=10: 1 ranks, 1000, no like run to compare with",
                "b, nx=144: 2 ranks, 1.44e+04, no like run to compare with",
                "XSBench cuda 7, lookups/s: 1 ranks, 1.498e+10, no like run to compare with",
            ],
        )

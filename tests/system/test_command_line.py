"""The ways to spell a command line of `sonde`, which are those of GNU programs."""

import shutil

from harness import SAMPLES, Case

ODD_NAMES = ["run", "diff", "help", "++", "[a,b]", "[]", "{}", "a,b", "a=", "a b"]
DASHED_NAMES = ["-h", "--help", "-5", "--", "--to=", "-P"]


class CommandLine(Case):
    def setUp(self):
        super().setUp()
        for name in ("p", *ODD_NAMES, *DASHED_NAMES):
            shutil.copy(SAMPLES / "sonde-profile-v1.json", self.dir / name)

    def output(self, words):
        return self.run_program(f"sonde {words}").stdout

    def test_spellings_of_one_line_mean_the_same(self):
        seen = set()
        for plain, *others in (
            ("report p", "report -- p", "report p --", "report --profile= p", "report -P '' p"),
            (
                "report --profile region.count,print.metadata p",
                "report --prof region.count,print.metadata p",
                "report --p=region.count,print.metadata p",
                "report -Pregion.count p -P print.metadata",
            ),
            ("diff p p", "diff --fail 10% --fl=0.01 p p", "diff --floor x --floor 0.01 p p"),
            (
                "diff --all --format json p p",
                "diff -af json p p",
                "diff p -afjson p",
                "diff p p --a --fo=json",
                "diff -a -a -f text -f json p p",
            ),
            ("convert --to csv p -", "convert p - -tcsv", "convert -t -x --t csv -- p -"),
            ("--help", "-h", "help", "help run"),
            ("run --help", "run -h", "run --h", "run -P nvtx -h true", "run -h -P", "run -hx"),
            ("run -P help", "run -Phelp true", "report -P help", "report p --profile=help"),
            ("--version", "--version run"),
        ):
            expected = self.output(plain)
            self.assertNotIn(expected, seen, plain)
            seen.add(expected)
            for other in others:
                with self.subTest(other):
                    self.assertEqual(self.output(other), expected)

    def test_any_word_may_name_a_file(self):
        expected = self.output("report p")
        for name in ODD_NAMES + DASHED_NAMES:
            with self.subTest(name):
                dashes = "--" if name in DASHED_NAMES else ""
                self.assertEqual(self.output(f"report {dashes} '{name}'"), expected)
                for option in (f"-o '{name}'", f"'-o{name}'", f"'--output={name}'"):
                    (self.dir / name).unlink()
                    self.output(f"html {option} p")
                    self.assertIn("<html", (self.dir / name).read_text())

    def test_run_passes_the_arguments_on_untouched(self):
        (self.dir / "show").write_text('#!/bin/sh\nprintf "<%s>" "$@"')
        (self.dir / "show").chmod(0o755)
        words = [*DASHED_NAMES, *ODD_NAMES, "", "-", "--version", "--prof"]
        for dashes in ([], ["--"]):
            for first in range(len(words)):
                given = words[first:] + words[:first]
                with self.subTest(dashes=dashes, first=words[first]):
                    done = self.run_program(["sonde", "run", "-Pnvtx", *dashes, "./show", *given])
                    self.assertEqual(done.stdout, "".join(f"<{word}>" for word in given))

    def test_a_refusal_is_one_line_that_names_the_cause(self):
        for words, status, message in (
            ("rep p", 2, "no command 'rep'"),
            ("-- report p", 2, "no command '--'"),
            ("diff --f json p p", 2, "no option --f"),
            ("diff -ax p p", 2, "no option -x"),
            ("diff --all=no p p", 2, "--all"),
            ("diff p p --floor", 2, "--floor needs a value"),
            ("diff --floor -1 p p", 2, "--floor: .*-1"),
            ("diff --format= p p", 2, "--format: .*not ''"),
            ("diff --fail-above '' p p", 2, "--fail-above: "),
            ("diff p p ''", 2, "too many arguments"),
            ("report -5", 2, "no option -5"),
            ("convert --to= p out.csv", 2, "no format ''"),
            ("convert -m visits,colour p out.csv", 2, "--metrics: there is no metric 'colour'"),
            ("diff -m visits,colour p p", 2, "--metrics: there is no metric 'colour'"),
            ("calibrate --only=", 2, "--only: .*not ''"),
            ("run -P nvtx -5 true", 2, "no option -5"),
            ("run -P nvtx --", 2, "name the command"),
            ("run -P nvtx -- -x", 127, "cannot run '-x'"),
            ("run -P nvtx -", 127, "cannot run '-'"),
            ("run -P nvtx report", 127, "cannot run 'report'"),
        ):
            with self.subTest(words):
                done = self.run_program(f"sonde {words}", status)
                self.assertRegex(done.stderr, f"^sonde: .*{message}.*\n$")
                self.assertEqual(done.stdout, "")

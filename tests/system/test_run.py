"""The sonde command, and what `sonde run` does with a command and its children."""

import shutil
import signal
import subprocess
import sys

from harness import BIN, Case


class Run(Case):
    def test_arguments_streams_and_status_pass_through(self):
        script = 'printf "<%s>" "$@"; exit 7'
        done = self.run_program(
            ["sonde", "run", "-Pruntime-report", "sh", "-c", script, "sh", "-P", "a b", "", "--"], 7
        )
        self.assertEqual((done.stdout, done.stderr), ("<-P><a b><><-->", ""))

    def test_a_signal_reaches_the_command(self):
        command = [
            BIN / "sonde",
            "run",
            "-P",
            "sample-report",
            "--",
            BIN / "host_guest",
            "until_eof",
        ]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)

    def test_bad_input_is_refused_before_the_command_runs(self):
        (self.dir / "file").write_text("")
        for words, status, message in (
            ("", 2, "name a command"),
            ("walk", 2, "no command 'walk'"),
            ("run touch ran", 2, "name a recipe"),
            ("run -P", 2, "-P needs a value"),
            ("run -x touch ran", 2, "no option -x"),
            ("run -P mpi-report", 2, "name the command"),
            ("run -P mpi-reprot touch ran", 2, "Did you mean 'mpi-report'"),
            ("run -P event-trace,output=file/t touch ran", 3, "cannot write"),
            ("run -P event-trace,output.format=otf2,output=stdout touch ran", 2, "OTF2"),
            ("run -P mpi-report no-such-program", 127, "cannot run 'no-such-program'"),
            ("run -P mpi-report ./file", 126, "Permission denied"),
        ):
            with self.subTest(words):
                self.assertRegex(
                    self.run_program(f"sonde {words}", status).stderr, f"^sonde: .*{message}.*\n$"
                )
        self.assertEqual(self.files(), ["file"])

    def test_a_static_program_is_refused(self):
        (self.dir / "s.c").write_text("void _start(void) {}")
        self.run_program("cc -static -nostdlib s.c -o static")
        self.assertIn(
            "linked statically", self.run_program("sonde run -P sample-report ./static", 2).stderr
        )

    def test_help(self):
        self.assertIn("  run ", self.run_program("sonde --help").stdout)
        self.assertIn("sonde run -P CONFIG", self.run_program("sonde run --help").stdout)
        self.assertEqual(
            self.run_program("sonde run -P help").stdout, self.run_program("heat -P help").stdout
        )

    def test_helpers_that_measured_nothing_stay_silent(self):
        self.require_no_sanitizer("fails Python for its leaks")
        script = "import os; os.system('cd /; ls >/dev/null; plain_guest two_threads')"
        config = "sample-report,sonde-profile,cuda-activity-report"
        done = self.run_program(["sonde", "run", "-P", config, sys.executable, "-c", script])
        self.assertEqual(
            (done.stderr.count("Host Time"), self.files()), (1, ["sonde_profile.json"])
        )
        self.assertNotIn("sixty", done.stderr)

    def test_a_job_script_gives_a_report_of_each_program_that_has_one(self):
        script = "mkdir sub; cd sub; host_guest nested; ls; plain_guest two_threads; true"
        self.run_program(["sonde", "run", "-P", "sonde-profile,sampling", "bash", "-c", script])
        commands = [self.profile(name).file["metadata"]["cmdline"] for name in self.files()]
        self.assertEqual(commands, ["plain_guest two_threads", "host_guest nested"])
        self.assertEqual(self.files(), ["sonde_profile.1.json", "sonde_profile.json"])

    def test_a_program_that_carries_sonde_is_counted_once(self):
        heat = (
            "heat -d 9 9 9 --steps 5 -t 2 --backend openmp -P sonde-profile,profile.openmp,output="
        )
        self.run_program(heat + "alone")
        self.run_program(
            f"sonde run -P sonde-profile,profile.openmp {heat}own", SONDE_CONFIG="runtime-report"
        )
        alone, own, run = (
            self.profile(f"{name}.json").visits() for name in ("alone", "own", "sonde_profile")
        )
        self.assertEqual(own, alone)
        self.assertEqual({path: run[path] for path in alone}, alone)

    def test_it_works_from_a_path_with_a_space(self):
        (self.dir / "a b/bin").mkdir(parents=True)
        shutil.copy(BIN / "sonde", self.dir / "a b/bin")
        (self.dir / "a b/lib").symlink_to(BIN.parent / "lib")
        done = self.run_program(
            ["a b/bin/sonde", "run", "-P", "openmp-report", "plain_guest", "tasks"]
        )
        self.assertRegex(done.stderr, "^Path.*\nomp parallel ")

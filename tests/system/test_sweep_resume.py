"""`sonde sweep`: failures, interruptions, and the runs that it keeps."""

import json
import shutil
import signal
from pathlib import Path

from harness import SAMPLES, strict_json
from sweep_case import LAUNCHER, SweepCase

HANGS = "open('pid', 'w').write(str(os.getpid())); os.rename('pid', 'hangs'); time.sleep(600)"


class SweepResume(SweepCase):
    def hanging_run(self):
        return Path("/proc", (self.dir / "hangs").read_text())

    def test_a_failed_point_is_recorded_and_the_sweep_goes_on(self):
        self.stand_in(
            "is_broken = not os.path.exists('mended')",
            "if steps == 2 and is_broken: print('heat: out of memory'); sys.exit(3)",
            "if steps == 3 and is_broken: os.kill(os.getpid(), 9)",
            "if steps == 4 and is_broken and call > 6: result['rate_valid'] = False",
            "if steps == 5 and is_broken: sys.exit(0)",
        )
        arguments = "--runs 2 --vary steps=1..6 -- ./heat"
        printed = self.sweep(arguments, 1).stdout
        self.assertEqual(self.column("status"), ["ok", *["failed"] * 4, "ok"])
        self.assertEqual(self.column("rate"), [1000, "", "", "", "", 1000])
        causes = ["out of memory (status 3)", "signal 9", "verification failed", "no result"]
        for error, cause in zip(self.column("error")[1:], causes):
            self.assertIn(cause, error)
            self.assertIn(error, printed)
        self.assertEqual(len(self.calls()), 9)

        (self.dir / "mended").touch()
        self.assertEqual(self.sweep(arguments, 1).stdout, printed)
        self.assertEqual(len(self.calls()), 9)
        self.sweep(f"--retry {arguments}")
        self.assertEqual(self.column("runs"), [2] * 6)
        self.assertEqual(len(self.calls()), 9 + 7)

    def test_ranks_that_did_not_join_are_a_failure(self):
        self.stand_in("parameters['ranks'] = 1")
        self.sweep(f"--runs 1 --ranks 1,2 {LAUNCHER} -- ./heat", 1)
        self.assertIn("it ran with ranks=1", self.column("error")[1])
        self.assertEqual(list(self.dir.glob("sweep.runs/ranks=2/*.json")), [])

    def test_a_run_that_takes_too_long_is_ended(self):
        self.stand_in(HANGS)
        self.sweep("--timeout 0.3 -- ./heat", 1)
        self.assertIn("did not end within 0.3 s", self.column("error")[0])

    def test_an_interrupted_sweep_resumes(self):
        self.stand_in(f"if call in (2, 4): {HANGS}")
        arguments = "--runs 2 --vary steps=1,2 -- ./heat"
        for number, runs in ((signal.SIGINT, [1, 0]), (signal.SIGTERM, [1, 1])):
            # A test that is started in the background inherits an ignored SIGINT.
            signal.signal(signal.SIGINT, signal.default_int_handler)
            sweep = self.start(f"sonde sweep {arguments}")
            self.wait_until((self.dir / "hangs").exists)
            self.assertIn("another sweep is using", self.sweep(f"--fresh {arguments}", 3).stderr)
            sweep.send_signal(number)
            self.assertIn(b"to resume it", sweep.communicate()[1])
            self.assertEqual(sweep.returncode, 128 + number)
            self.assertFalse(self.hanging_run().exists())
            self.assertEqual(self.column("runs"), runs)
            (self.dir / "hangs").unlink()
        self.assertIn("2 of 4 runs are left", self.sweep(arguments).stderr)
        self.assertEqual(self.column("runs"), [2, 2])
        self.assertEqual([call[-1] for call in self.calls()], list("122221"))

    def test_a_sweep_can_grow_but_not_change(self):
        self.stand_in()
        self.sweep(f"--runs 1 --ranks 1,2 {LAUNCHER} -- ./heat -d 4 4 4")
        self.sweep(f"--runs 2 --ranks 1,2,4 {LAUNCHER} -- ./heat -d 4 4 4")
        self.assertEqual(len(self.calls()), 6)
        for arguments, message in (
            (f"{LAUNCHER} -- ./heat -d 5 5 5", "are of './heat -d 4 4 4'"),
            (f"{LAUNCHER} --weak -- ./heat -d 4 4 4", "for ranks=1 are of"),
            ("--launcher 'nice env RANKS={ranks}' -- ./heat -d 4 4 4", "not 'nice env"),
        ):
            self.assertIn(message, self.sweep(f"--ranks 1,2 {arguments}", 2).stderr)
        self.stand_in("seconds = 7")
        arguments = f"--runs 1 --ranks 1 {LAUNCHER} -- ./heat -d 4 4 4"
        self.assertIn("another build", self.sweep(arguments, 2).stderr)
        self.assertEqual(self.column("runs"), [2, 2, 2])

        (self.dir / "sweep.runs/ranks=4/notes.txt").touch()
        self.sweep(f"--fresh {arguments}")
        self.assertEqual(self.column("seconds"), [7])
        kept = [name for name in self.files() if name.startswith("sweep.runs/ranks")]
        self.assertEqual(
            [name.partition("=")[2] for name in kept], ["1/1.json", "1/1.log", "4/notes.txt"]
        )

    def test_the_sample_resumes_and_damaged_files_are_named(self):
        self.stand_in()
        arguments = "--runs 1 --vary k=6,7,8 -- XSBench -s small -m event"
        index = self.dir / "sweep.runs/sweep.json"
        self.sweep("--runs 1 --vary steps=1 -o other.csv -- ./heat")
        stored = strict_json((SAMPLES / "sonde-sweep-v1.json").read_text())
        new = strict_json((self.dir / "other.runs/sweep.json").read_text())
        self.assertEqual(new.keys(), stored.keys())
        program = shutil.which("XSBench", path=self.launch_of("", None, None, {})["env"]["PATH"])
        digest = self.run_program(["sha256sum", program]).stdout.split()[0]
        for name in ("k=6", "k=7"):
            (index.parent / name).mkdir(parents=True)
            shutil.copy(SAMPLES / "sonde-result-v1.json", index.parent / name / "1.json")
        index.write_text(json.dumps(stored | {"program_sha256": digest}))
        self.assertIn("No run is left", self.sweep(arguments, 1).stderr)
        self.assertEqual(self.column("rate"), [1.49828e10, 1.49828e10, ""])
        self.assertIn("expected a whole number from 0 to 7", self.column("error")[2])
        titles = (SAMPLES / "sonde-sweep-v1.csv").read_text().partition("\n")[0].split(",")
        now = (self.dir / "sweep.csv").read_text().partition("\n")[0].split(",")
        self.assertEqual((now[:13], now[-5:]), (titles[:13], titles[-5:]))

        (index.parent / "k=7/1.json").write_text("")
        self.assertIn("k=7/1.json: ", self.sweep(arguments, 2).stderr)
        for change, message in (({"version": 2}, "version 2"), ({"points": [1]}, "is damaged")):
            index.write_text(json.dumps(stored | change))
            self.assertIn(message, self.sweep(arguments, 2).stderr)

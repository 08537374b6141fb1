"""`sonde sweep`: its commands, its figures and its files."""

import re
import shlex

from harness import ROOT, module
from sweep_case import LAUNCHER, SweepCase

TINY_LOOKUPS = "XSBench -s small -g 50 -m event -l 500 --backend openmp -t 1"


class Sweep(SweepCase):
    def test_variants_and_sizes_of_a_real_miniapp(self):
        done = self.sweep(f"--runs 1 --vary l=500,900 --vary k=0,7 -o a/b.csv -- {TINY_LOOKUPS}")
        self.assertEqual(self.column("variant", "a/b.csv"), [0, 7, 0, 7])
        self.assertEqual(self.column("lookups", "a/b.csv"), [500, 500, 900, 900])
        self.assertEqual(self.column("baseline", "a/b.csv"), 2 * ["l=500 k=0"] + 2 * ["l=900 k=0"])
        rates, speedups = self.column("rate", "a/b.csv"), self.column("speedup", "a/b.csv")
        self.assertAlmostEqual(speedups[3] * rates[2] / rates[3], 1, 4)
        self.assertRegex(
            done.stdout, r"\nl +k +Runs +Seconds +lookups/s +Speed-up +Status\n500 +0 "
        )
        self.assertRegex(done.stderr, r"(?s)^\[1/4\] l=500 k=0: \S+ lookups/s; about .*\[4/4\]")
        self.assertIn("Wrote a/b.csv, but no chart: Python has no matplotlib.\n", done.stdout)
        self.run_program("sonde diff a/b.runs/l=500,k=0 a/b.runs/l=500,k=7")

    def test_an_option_that_the_miniapp_ignores_is_pointed_out(self):
        printed = self.sweep(f"--runs 1 --vary k=0,6 -- {TINY_LOOKUPS} -m history -p 2").stdout
        self.assertIn("Note: For k=6: -k is for event mode", printed)
        self.assertIn("Note: k=6 ran with variant 0.", printed)

    def test_real_ranks_keep_their_threads_and_their_work(self):
        self.require_mpi()
        self.sweep("--runs 1 --ranks 1,2 --weak -- acoustic -d 8 8 8 --nbl 3 --steps 2")
        self.assertEqual(self.column("threads"), [1, 1])
        self.assertEqual(self.column("scaling"), ["weak", "weak"])
        work = [a * b for a, b in zip(self.column("rate"), self.column("seconds"))]
        self.assertAlmostEqual(work[1] / work[0], 2, 4)

    def test_the_commands_of_points(self):
        for arguments, commands in {
            "--vary so=4,8 --vary fs=off,on -- acoustic --fs -so=2": [
                *("acoustic -so 4", "acoustic -so 4 --fs", "acoustic -so 8", "acoustic -so 8 --fs")
            ],
            "--vary 'd=8, 4x5x6,7 8 9' heat --shape 1 1 1 -t2": [
                *("heat -t2 -d 8 8 8", "heat -t2 -d 4 5 6", "heat -t2 -d 7 8 9")
            ],
            "--vary n=2..3 -- heat -d {n} {n} 9": ["heat -d 2 2 9", "heat -d 3 3 9"],
            r"--env 'OMP_PLACES={0\,1}' --vary t=2 -- heat": [
                "env OMP_PLACES={0,1} heat --threads 2"
            ],
            "--vary k=1 -- nice -n 3 rsbench -k 0": ["nice -n 3 rsbench -k 1"],
            "--ranks 8,2 --ranks-per-node 4 --launcher 'srun -N {nodes} -n' -- XSBench": [
                *("srun -N 1 -n 2 XSBench -t 1 --split", "srun -N 2 -n 8 XSBench -t 1 --split")
            ],
        }.items():
            with self.subTest(arguments):
                self.assertEqual(self.commands(arguments), commands)
        self.assertEqual(self.files(), ["hidden/matplotlib.py"])

    def test_weak_scaling_gives_each_rank_or_thread_the_same_work(self):
        for arguments, ends in {
            "--ranks 1,2,12 -- heat -d 5 6 7": ["-d 5 6 7", "-d 10 6 7", "-d 15 12 14"],
            "--ranks 2,8 -- acoustic": ["-d 182 51 51", "-d 182 182 182"],
            "--ranks 8 -- acoustic -d 10 10 10 --nbl 2 --fs": ["-d 24 24 22"],
            "--ranks 4 -- XSBench -m event -l 100": ["-l 100 -t 1"],
            "--ranks 4 -- XSBench -m event -l100 --split": ["--split -t 1 --lookups 400"],
            "--threads 3 -- rsbench -p 100": ["--threads 3 --particles 300"],
        }.items():
            with self.subTest(arguments):
                commands = self.commands(f"--weak {arguments}")
                self.assertEqual([one[-len(end) :] for one, end in zip(commands, ends)], ends)

    def test_strong_weak_and_thread_scaling(self):
        # A quarter of the time of the smallest problem is serial.
        self.stand_in("seconds = 0.25 + 0.75 * seconds / (ranks * threads)")
        for arguments, kind, speedups, efficiencies in (
            (f"--ranks 1,3 {LAUNCHER}", "strong", [1, 2], [1, 0.666667]),
            (f"--ranks 3,6 {LAUNCHER}", "strong", [1, 1.33333], [1, 0.666667]),
            (f"--ranks 1,3 --weak {LAUNCHER}", "weak", [1, 3], [1, 1]),
            ("--threads 1,3", "threads", [1, 2], [1, 0.666667]),
            ("--env OMP_NUM_THREADS=1,3", "threads", [1, 2], [1, 0.666667]),
            ("--threads 1,3 --weak", "weak threads", [1, 3], [1, 1]),
            (f"--ranks 1,3 --threads 1,3 {LAUNCHER}", "strong", [1, 2, 1, 1.5], None),
        ):
            with self.subTest(arguments):
                printed = self.sweep(f"--fresh --runs 1 {arguments} -- ./heat -d 10 10 10").stdout
                self.assertEqual(set(self.column("scaling")), {kind})
                self.assertEqual(self.column("speedup"), speedups)
                if efficiencies:
                    self.assertEqual(self.column("efficiency"), efficiencies)
                    self.assertRegex(printed, f" {speedups[1]:.2f} +{efficiencies[1]:.0%} ")

    def test_a_steady_drift_favours_no_point(self):
        self.stand_in("seconds = 1 + call / 10")
        self.sweep("--vary h=a,b,c -- ./heat --output {h}{run}")
        order = " ".join(call.split()[-1] for call in self.calls())
        self.assertEqual(order, "a1 b1 c1 c2 b2 a2 a3 b3 c3 c4 b4 a4")
        self.assertEqual(self.column("seconds"), [1.65] * 3)
        self.assertEqual(self.column("speedup"), [1] * 3)
        self.assertEqual(self.column("seconds_min"), [1.1, 1.2, 1.3])

    def test_unlike_runs_are_neither_joined_nor_compared(self):
        self.stand_in("if call > 2: result['device'] = 'another CPU'")
        printed = self.sweep("--runs 2 --vary steps=1,5 -- ./heat").stdout
        self.assertEqual(self.column("device"), 2 * ["CPU", "another CPU"])
        self.assertEqual(self.column("runs"), [1] * 4)
        baselines = 2 * ["steps=1 device=CPU"] + 2 * ["steps=5 device=CPU"]
        self.assertEqual(self.column("baseline"), baselines)
        self.assertIn("Note: Some runs of one point were unlike", printed)

        self.stand_in("parameters['threads'] = 4 // ranks")
        printed = self.sweep(f"--fresh --runs 1 --ranks 1,2 {LAUNCHER} -- ./heat").stdout
        self.assertEqual(self.column("efficiency"), ["", ""])
        self.assertRegex(printed, r"\nranks +Threads .*\n1 +4 .*\n2 +2 ")
        self.assertIn(
            "Note: There is no efficiency, since the runs also differ in threads", printed
        )

    def test_charts_and_awkward_values(self):
        module(self, "matplotlib")
        self.has_chart = True
        self.stand_in("if ranks == 3: sys.exit('heat: \\x1b[2Jno room')")
        values = shlex.quote("X==1+1,$a^^$,../%pid%/\x1b[31m")
        done = self.sweep(f"--runs 1 --env {values} -- ./heat")
        self.assertEqual((self.dir / "sweep.png").read_bytes()[:4], b"\x89PNG")
        self.assertEqual(self.column("X"), ["'=1+1", "$a^^$", r"../%pid%/\x1b[31m"])
        self.assertEqual(len(list(self.dir.glob("sweep.runs/*/1.json"))), 3)
        more = self.sweep(f"--runs 1 --ranks 1..3 {LAUNCHER} -o b.csv --chart c.svg -- ./heat", 1)
        self.assertIn("parallel efficiency", (self.dir / "c.svg").read_text())
        self.assertNotIn("\x1b", done.stdout + done.stderr + more.stdout + more.stderr)

    def test_bad_input_is_refused_before_any_run(self):
        (self.dir / "file").touch()
        for arguments, message, status in (
            ("--vary k=1", "name the miniapp", 2),
            ("--vary k -- heat", "expected NAME=VALUE", 2),
            ("--vary steps=1,,2 -- heat", "an empty value", 2),
            ("--vary steps=1,1 -- heat", "a value twice", 2),
            ("--vary stepz=1 -- heat", "heat has no such option", 2),
            ("--vary k=0 --vary variant=1 -- XSBench", "the same option", 2),
            ("--vary verify=maybe -- heat", "expected on or off", 2),
            ("--vary steps=1..999 --vary dt=1..999 -- heat", "the limit is", 2),
            ("--ranks 0,1 -- heat", "above 0", 2),
            ("--weak -- heat", "needs --ranks or --threads", 2),
            ("--weak --threads 2 -- XSBench -m event", "whole numbers for --lookups", 2),
            ("--weak --ranks 2 -- acoustic --model a.h5", "cannot grow", 2),
            ("-o a.png -- heat", "must end in .csv", 2),
            ("heat --ranks 1,2", "no option --ranks", 2),
            ("-- heat --json a.json", "leave out --json", 2),
            ("-- true", "no miniapp", 2),
            ("-- hate", "no program 'hate'", 3),
            ("--ranks 2 --launcher mpirn -- heat", "no launcher 'mpirn'", 3),
            ("-o file/a.csv -- heat", "cannot write", 3),
        ):
            with self.subTest(arguments):
                errors = self.sweep(arguments, status).stderr
                self.assertRegex(errors, rf"\Asonde sweep: .*{message}.*\n\Z")
        self.assertEqual(list(self.dir.rglob("*.log")), [])

    def test_the_commands_of_the_manual_are_understood(self):
        page = (ROOT / "docs/sweep.md").read_text().replace("\\\n", " ")
        commands = re.findall(r"^    sonde sweep (.*)", page, re.M)
        self.assertGreater(len(commands), 4)
        for arguments in commands:
            with self.subTest(arguments):
                self.assertGreater(len(self.commands(arguments)), 1)

"""XSBench's command line and answers, on the CPU."""

import os
import pty
import select
import subprocess

from harness import BIN, HAS_CUDA, ROOT, Case, strict_json
from xsbench_cases import FULL_SIZE, GRIDS, PHASES, SHORT, check_checksum, result_of, variant_path

TINY = "--backend openmp -m event -s small -g 2 -l 1000"


class Xsbench(Case):
    def test_short_checksums_on_every_grid_and_variant(self):
        for arguments, checksum in SHORT.items():
            for grid in GRIDS:
                check_checksum(self, f"--backend openmp {arguments} -G {grid}", checksum)
            for k in range(1, 8) if "event" in arguments else ():
                check_checksum(
                    self, f"--backend openmp {arguments} -k {k} -G {GRIDS[k % 3]}", checksum
                )

    def check_full_size(self, mode, method):
        for arguments, checksum in FULL_SIZE.items():
            if mode in arguments:
                check_checksum(self, f"--backend openmp {arguments} {method}", checksum)

    def test_full_size_event_checksums(self):
        self.check_full_size("event", "-k 7")

    def test_at_length_full_size_history_checksums(self):
        self.check_full_size("history", "-G hash")

    def test_lines_that_job_scripts_read(self):
        self.assertRegex(
            self.run_program(f"XSBench {TINY}").stdout,
            r"\nRuntime:     \d+\.\d{3} seconds\nLookups:     1,000\n"
            r"Lookups/s:   \d{1,3}(,\d{3})*\n"
            r"Verification checksum: 3095 \(Valid\)\n$",
        )

    def test_regions(self):
        for k, phases in {**PHASES, 1: PHASES[6]}.items():
            self.run_program(f"XSBench {TINY} -k {k} -P sonde-profile")
            set_up = [
                "main",
                "main/grid_init_do_not_profile",
                "main/move_simulation_data_to_device",
                "main/simulation",
            ]
            inside = [f"{variant_path(k)}/{phase}" for phase in [*phases, "verification"]]
            self.assertEqual(list(self.profile().rows), [*set_up, variant_path(k), *inside])
        self.run_program("XSBench --backend openmp -s small -g 2 -p 10 -P sonde-profile")
        self.assertIn(
            "main/simulation/run_history_based_simulation/verification", self.profile().rows
        )

    def test_json(self):
        result = result_of(
            self,
            f"{TINY} -s SMALL -k 7 -t 3 --repeat 4 --batch 300 -P runtime-report,output=stdout",
        )
        self.assertEqual(
            [result[key] for key in ("version", "app", "backend", "variant", "runs", "rate_unit")],
            [1, "XSBench", "openmp", "7", 4, "lookups/s"],
        )
        self.assertEqual(
            (result["parameters"]["threads"], result["parameters"]["lookups"]), (3, 1000)
        )
        self.assertTrue(result["seconds_min"] <= result["seconds"] <= result["seconds_max"])
        self.assertAlmostEqual(result["rate"] * result["seconds"], 1000)
        self.assertEqual(result["verification"], {"status": "passed", "value": 3095})

    def test_json_keeps_every_key_of_version_1(self):
        stored = strict_json((ROOT / "tests/samples/sonde-result-v1.json").read_text())
        result = result_of(self, f"{TINY} -k 7")
        for old, new in ((stored, result), (stored["parameters"], result["parameters"])):
            self.assertEqual(
                {key: type(new.get(key)) for key in old},
                {key: type(value) for key, value in old.items()},
            )

    def test_a_size_with_no_checksum_is_unverified_until_verified(self):
        self.assertRegex(
            self.run_program(f"XSBench {TINY} -l 777").stdout, r"\(unverified\)\n.*--verify"
        )
        self.assertEqual(result_of(self, f"{TINY} -l 777")["verification"]["status"], "unverified")
        for arguments in ("-l 777", "-k 7 -l 3000000", "-m history -p 50 -l 9"):
            self.assertEqual(
                result_of(self, f"{TINY} {arguments} --verify")["verification"]["status"], "passed"
            )

    def test_a_wrong_result_fails_and_its_rate_is_marked(self):
        for arguments in ("", "-l 777 --verify"):
            done = self.run_program(f"faulty_xsbench {TINY} {arguments} --json r.json", status=1)
            self.assertRegex(done.stdout, r"Lookups/s: .*INVALID")
            result = strict_json((self.dir / "r.json").read_text())
            self.assertEqual(
                (result["verification"]["status"], result["rate_valid"]), ("failed", False)
            )

    def test_bad_input_names_the_option(self):
        for arguments in (
            "-l 0",
            "-l -5",
            "-l 10x",
            "-l 99999999999999999999",
            "-l 1e6",
            "-g 1",
            "-h 0",
            "-k 8",
            "-t 0",
            "-s medium",
            "-m both",
            "-G tree",
            "--repeat 0",
            "--backend fortran",
            "--bogus",
            "-b both",
            "--data x.h5",
            "-P nonsense",
            "-p 1000000000000 -l 1000000000",
        ):
            done = self.run_program(f"XSBench {arguments}", status=2)
            self.assertIn(arguments.split()[0], done.stderr)
            self.assertEqual(done.stdout, "")

    def test_options_that_do_not_apply_are_mentioned(self):
        self.assertIn("-p is for history mode", self.run_program(f"XSBench {TINY} -p 5").stdout)
        self.assertIn(
            "-k is for event mode", self.run_program(f"XSBench {TINY} -m history -p 5 -k 4").stdout
        )

    def test_history_mode_is_plain_where_it_has_no_tuned_variant(self):
        result = result_of(self, f"{TINY} --backend openmp -m history -p 5 -k 7")
        self.assertEqual((result["variant"], result["parameters"]["grid"]), ("0", "unionized"))

    def test_a_problem_that_does_not_fit_is_refused(self):
        message = r"not enough host memory: [\d,]+ bytes needed, [\d,]+ bytes available. Try "
        done = self.run_program("XSBench --backend openmp -s large", status=3, limits="-v 2000000")
        self.assertRegex(done.stderr, message + "-G hash")
        self.assertRegex(
            self.run_program("XSBench --backend openmp -g 500000000", status=3).stderr, message
        )
        done = self.run_program(
            "XSBench --backend openmp", status=3, OMPI_COMM_WORLD_LOCAL_SIZE="100000"
        )
        self.assertRegex(done.stderr, message)

    def test_the_stacks_of_threads_count_against_a_limit(self):
        done = self.run_program(f"XSBench {TINY} -t 2000", status=3, limits="-v 2000000")
        self.assertIn("not enough host memory", done.stderr)

    def test_results_that_cannot_be_printed_are_a_failure(self):
        self.run_program(["sh", "-c", f"XSBench {TINY} >/dev/full"], status=3)

    def test_an_unwritable_output_stops_the_run_before_it_starts(self):
        (self.dir / "file").write_text("")
        for option in ("--json file/r.json", "-P sonde-profile,output=file/r.json"):
            done = self.run_program(f"XSBench {TINY} {option}", status=3)
            self.assertEqual(done.stdout, "")
            self.assertIn("file/r.json", done.stderr)

    def test_without_a_gpu(self):
        reason = "no GPU was found" if HAS_CUDA else "no CUDA support"
        for arguments in (
            "--backend cuda",
            "-P cuda-activity-report",
            "-P runtime-report,profile.cuda",
            "--device 0",
        ):
            done = self.run_program(f"XSBench {arguments}", status=3, CUDA_VISIBLE_DEVICES="")
            self.assertIn(reason, done.stderr)
            self.assertEqual(len(done.stderr.splitlines()), 1)
        self.assertIn("Available: openmp", done.stderr)
        done = self.run_program("XSBench -m event -s small -g 2 -l 1000", CUDA_VISIBLE_DEVICES="")
        self.assertRegex(done.stdout, f"^Using the openmp backend: .*{reason}")

    def test_help_list_and_version(self):
        self.assertIn("Examples:", self.run_program("XSBench --help").stdout)
        self.assertRegex(self.run_program("XSBench --list").stdout, r"(?s)openmp.*\n  7 +tuned")
        self.assertRegex(
            self.run_program("XSBench --version").stdout, r"^XSBench \(Sonde\) \d+\.\d+\.\d+\n$"
        )

    def test_progress_shows_on_a_terminal_only(self):
        self.assertEqual(self.run_program(f"XSBench {TINY} --batch 500").stderr, "")
        screen, terminal = pty.openpty()
        subprocess.run(
            [BIN / "XSBench", *TINY.split(), "--batch", "500"],
            stdout=subprocess.DEVNULL,
            stderr=terminal,
            check=True,
        )
        shown = b""
        while b"50%" not in shown and select.select([screen], [], [], 5)[0]:
            shown += os.read(screen, 4096)
        os.close(terminal)
        os.close(screen)
        self.assertIn(b"Simulating... 50%", shown)

"""XSBench on a GPU: its answers, and the reports of the main job."""

import shutil

from harness import GpuCase, strict_json, table
from xsbench_cases import FULL_SIZE, GRIDS, PHASES, SHORT, check_checksum, result_of, variant_path

MAIN_JOB = "XSBench -k 4 -s small -m event -P "


class XsbenchGpu(GpuCase):
    def test_short_checksums(self):
        for index, (arguments, checksum) in enumerate(SHORT.items()):
            method = f"-k {7 - index}" if "event" in arguments else ""
            check_checksum(
                self, f"--backend cuda {arguments} {method} -G {GRIDS[index % 3]}", checksum
            )

    def test_full_size_checksums(self):
        for arguments, checksum in FULL_SIZE.items():
            check_checksum(self, f"--backend cuda {arguments} -G hash", checksum)
            check_checksum(self, f"--backend cuda {arguments} -k 7 --verify", checksum)

    def test_tuned_history_sorts_before_each_lookup(self):
        result = result_of(self, "-s small -g 1000 -p 10000 -k 7 -P sonde-profile,cuda.gputime")
        self.assertEqual((result["variant"], result["verification"]["value"]), ("7", 30585))
        for phase in ("sort", "lookup_kernel"):
            path = f"main/simulation/run_history_based_simulation/{phase}"
            self.assertEqual(self.profile().gpu("count", path, kind="kernel"), 34, phase)

    def test_an_index_table_past_32_bits_gives_the_right_answer(self):
        result = result_of(self, "--backend cuda -m event -g 17041 -l 200000 --verify")
        self.assertEqual(result["verification"]["status"], "passed")

    def test_xl_and_xxl_fit_on_one_gpu(self):
        check_checksum(self, "--backend cuda -m event -s XL -G hash", 38202)
        check_checksum(self, "--backend cuda -m event -s XXL -k 7", 33803)

    def test_three_billion_lookups(self):
        plain, tuned = (
            result_of(self, f"--backend cuda -m event -s small -g 100 -l 3000000000 -k {k}")
            for k in (0, 7)
        )
        self.assertEqual(plain["verification"], tuned["verification"])
        self.assertEqual(tuned["parameters"]["lookups"], 3_000_000_000)

    def test_the_main_job_in_every_report(self):
        reports = {
            "plain": "runtime-report(",
            "api": "runtime-report(profile.cuda,",
            "gputime": "runtime-report(cuda.gputime,",
            "copies": "cuda-activity-report(cuda.memcpy,",
            "kernels": "cuda-activity-report(show_kernels,",
        }
        config = "".join(f"{recipe}output={name})," for name, recipe in reports.items())
        done = self.run_program(MAIN_JOB + config + "cuda-activity-profile,sonde-profile")
        self.assertIn("945990 (Valid)", done.stdout)
        self.assertEqual(done.stderr, "")
        text = {name: (self.dir / name).read_text() for name in reports}
        self.assertNotIn("cudaMalloc", text["plain"] + text["gputime"])
        self.assertRegex(text["api"], r"move_simulation_data_to_device.*\n    cudaMalloc ")
        self.assertRegex(text["gputime"], r"lookup_kernel( +[\d.]+){6}\n")
        self.assertRegex(text["copies"], r"\n    cudaMemcpy( +[\d.]+){3} +252\.107056\n")
        self.assertRegex(text["kernels"], r"\|- +sampling_kernel ")
        self.assertIn("cub::DeviceRadixSortOnesweepKernel", text["kernels"])
        self.assertNotIn("Note:", "".join(text.values()))

        profile, variant = self.profile(), variant_path(4)
        self.assertEqual(
            profile.gpu("bytes", "main/move_simulation_data_to_device", direction="to_device"),
            252_107_056,
        )
        self.assertEqual(profile.gpu("count", f"{variant}/sampling_kernel"), 1)
        self.assertEqual(
            profile.gpu("count", f"{variant}/lookup_kernel", kernel="lookup::lookup_kernel"), 12
        )
        for phase, kernel in (
            ("count", "Reduce"),
            ("sort", "RadixSort"),
            ("verification", "Reduce"),
        ):
            self.assertGreater(profile.gpu("count", f"{variant}/{phase}", kernel=kernel), 0, phase)
        launches = {
            path: row["visits"]
            for path, row in profile.rows.items()
            if row["name"].startswith("cudaLaunchKernel")
        }
        self.assertGreaterEqual(len(launches), 4)
        for path, visits in launches.items():
            self.assertEqual(profile.gpu("count", path, kind="kernel"), visits, path)

        split = strict_json((self.dir / "cuda_profile.json").read_text())
        column = split["columns"].index("time (gpu)")
        self.assertAlmostEqual(
            sum(row[column] or 0 for row in split["data"]), profile.gpu("ns") / 1e9, places=9
        )

    def test_the_first_report_has_the_time_in_the_lookups(self):
        for option, slowest in (("", "lookup_kernel"), (" --async", "verification")):
            rows = table(self.run_program(f"{MAIN_JOB}runtime-report{option}").stderr, "Path")
            self.assertGreater(
                rows[slowest]["Time (I)"], rows["simulation"]["Time (I)"] / 2, option
            )

    def waiting_phases(self, command):
        self.run_program(f"{command} -P sonde-profile,profile.cuda")
        return {
            path.split("/")[-2]: row["visits"]
            for path, row in self.profile().rows.items()
            if row["name"] == "cudaDeviceSynchronize" and "/run_" in path
        }

    def test_plain_phases_wait_once_unless_they_are_async(self):
        lookups = {"lookup_kernel": 1}
        both = {"sampling_kernel": 1, **lookups}
        event = "XSBench -s small -g 2 -m event -l 1000"
        for command, waits in (
            (f"{event} -k 0", lookups),
            *((f"{event} -k {k}", both) for k in range(1, 7)),
            (f"{event} -k 7", {}),
            (f"{event} -k 0 --async", {}),
            (f"{event} -k 4 --async", {}),
            ("XSBench -s small -g 2 -p 10", lookups),
            ("rsbench -s small -m event -l 1000 -k 1", both),
            ("rsbench -s small -m event -l 1000 -k 1 --async", {}),
        ):
            self.assertEqual(self.waiting_phases(command), waits, command)

    def test_each_variant_launches_what_it_says(self):
        launches = {0: 1, 1: 1, 2: 12, 3: 2, 5: 2, 6: 12, 7: 1}
        for k, expected in launches.items():
            self.run_program(
                f"XSBench -m event -s small -g 1000 -l 1000000 -k {k} -P sonde-profile,cuda.gputime"
            )
            profile = self.profile()
            self.assertEqual(profile.gpu("count", f"{variant_path(k)}/lookup_kernel"), expected, k)
            for phase in PHASES[k if k != 1 else 2]:
                self.assertGreater(
                    profile.gpu("ns", f"{variant_path(k)}/{phase}", kind="kernel"), 0, (k, phase)
                )

    def test_refusals(self):
        self.assertRegex(
            self.run_program("XSBench -g 50000000", status=3).stderr, "not enough GPU memory"
        )
        self.assertIn("no GPU 999", self.run_program("XSBench --device 999", status=3).stderr)

    def sanitize(self, tool, tests):
        if not shutil.which("compute-sanitizer"):
            self.skipTest("compute-sanitizer is not on the PATH")
        done = self.run_program(
            f"compute-sanitizer --tool {tool} --error-exitcode 9 gpu_tests --gtest_filter={tests}"
        )
        self.assertRegex(done.stdout, r"PASSED  \] [1-9]")
        self.assertRegex(done.stdout, "SUMMARY: 0 (errors|hazards)")

    def test_memcheck_finds_nothing_in_any_variant(self):
        self.sanitize("memcheck", "*")

    def test_initcheck_finds_nothing_in_any_variant(self):
        self.sanitize("initcheck", "*")

    def test_racecheck_and_synccheck_find_nothing_in_the_tuned_kernels(self):
        self.sanitize("racecheck", "*Offsets*:*BucketFull*")
        self.sanitize("synccheck", "*Offsets*:*BucketFull*")

"""The CUDA source on real CUPTI."""

import shutil

from harness import GpuCase

CONFIG = "sonde-profile,cuda.busy"


class CudaSourceGpu(GpuCase):
    def complete_profile(self):
        profile = self.profile()
        expected = {"state": "measured", "problem": "", "dropped": 0, "invalid": 0, "unmatched": 0}
        self.assertEqual({key: profile.file["gpu"][key] for key in expected}, expected)
        return profile

    def measure(self, scenario, config=CONFIG, **options):
        self.done = self.run_program(f"gpu_guest {scenario}", SONDE_CONFIG=config, **options)
        return self.complete_profile()

    def test_gpu_time_agrees_with_cuda_events(self):
        measured_ms = self.measure("known_length").gpu("ns", "timed") / 1e6
        self.assertAlmostEqual(measured_ms / float(self.done.stdout), 1, delta=0.02)
        self.assertAlmostEqual(measured_ms, 50, delta=1)

    def test_interim_profiles_follow_a_busy_gpu_and_cost_no_record(self):
        heat = "heat -d 256 256 256 -P sonde-profile,profile.cuda,flush.interval=0.02 --steps"
        run = self.start(f"{heat} 100000000")
        for steps in (100, 5000):
            self.wait_until(
                lambda steps=steps: (
                    "sonde_profile.json" in self.files()
                    and self.profile().gpu("count", kernel="update") > steps
                )
            )
        run.kill()
        run.wait()
        self.assertIn("sonde.interim", self.complete_profile().file["metadata"])
        self.run_program(f"{heat} 8000")
        profile = self.complete_profile()
        self.assertEqual(profile.gpu("count", "main/time_loop", kernel="update"), 8000)
        self.assertTrue(profile.file["gpu"]["knows_gaps"])

    def test_copies_and_memsets(self):
        profile = self.measure("copies", CONFIG + ",cuda-activity-report(cuda.memcpy)")
        self.assertEqual(
            profile.gpu("bytes", "main/cudaMemcpy", direction="to_device", pageable="True"),
            3_000_000,
        )
        self.assertEqual(profile.gpu("bytes", "main/cudaMemcpy", direction="on_device"), 2_000_000)
        self.assertEqual(
            profile.gpu("bytes", "main/cudaMemcpyAsync", direction="to_host", pageable="False"),
            1_000_000,
        )
        self.assertGreater(profile.gpu("ns", "main/cudaMemset", kind="memset"), 0)
        self.assertEqual(profile.visits()["main/cudaMalloc"], 2)
        self.assertIn("Copy GPU->GPU", self.done.stderr)

    def test_work_still_running_at_exit_is_counted(self):
        profile = self.measure("exit_unsynchronised", status=3)
        self.assertEqual(profile.gpu("count", "main/cudaLaunchKernel"), 8)
        self.assertAlmostEqual(profile.gpu("ns", kernel="spin(unsigned int)"), 100e6, delta=2e6)

    def test_device_reset_loses_nothing(self):
        profile = self.measure("device_reset")
        self.assertEqual((profile.gpu("count", "before"), profile.gpu("count", "after")), (3, 4))

    def test_start_and_stop_twice_without_synchronising(self):
        done = self.run_program(f"gpu_guest start_and_stop {CONFIG}")
        self.assertEqual(done.stdout.count("still running"), 2)
        profile = self.complete_profile()
        self.assertEqual(
            (profile.gpu("count", "work"), profile.visits()["work/cudaLaunchKernel"]), (4, 4)
        )

    def test_a_graph_is_charged_to_where_it_is_replayed(self):
        profile = self.measure("graph cuda-activity-report")
        counts = [
            profile.gpu("count", "B/cudaGraphLaunch", kernel="nothing"),
            profile.gpu("count", "B"),
            profile.gpu("count", "A"),
        ]
        self.assertEqual(counts, [30, 50, 0])

    def test_overlapping_kernels_count_once_at_each_level(self):
        profile = self.measure("overlap", CONFIG + ",cuda-activity-report")
        for path in ("outer", "outer/middle", "outer/middle/inner"):
            self.assertEqual(profile.gpu("count", path), 2)
            self.assertAlmostEqual(profile.rows[path]["gpu_busy_ns"], 0.1e9, delta=0.01e9)
            self.assertRegex(
                self.done.stderr,
                path.split("/")[-1] + r" +[\d.]+ +0\.(199|20[01])\d+ +[\d.]+ +0\.(099|10)",
            )

    def test_host_threads_with_their_own_streams(self):
        profile = self.measure("host_threads")
        self.assertEqual(
            [profile.gpu("count", f"outer/thread {i}") for i in (1, 2, 3, 4)],
            [1000, 2000, 3000, 4000],
        )

    def test_launches_through_the_driver_api(self):
        self.assertEqual(self.measure("driver_api").gpu("count", "main/cuLaunchKernel"), 5)

    def test_a_million_launches_are_all_counted(self):
        profile = self.measure("many_launches")
        self.assertEqual(
            (profile.gpu("count", "even"), profile.gpu("count", "odd")), (700_000, 300_000)
        )
        self.assertAlmostEqual(profile.root["gpu_busy_ns"] / profile.gpu("ns"), 1, delta=0.05)

    def test_a_forked_child_leaves_cuda_alone(self):
        self.assertEqual(self.measure("forking", timeout=60).gpu("count", "work"), 5)
        self.assertEqual(self.files(), ["sonde_profile.json"])

    def test_another_cupti_client_costs_only_the_gpu_columns(self):
        done = self.run_program("gpu_guest rival_client cuda-activity-report")
        self.assertRegex(done.stdout, "status 4: .*another tool")
        self.assertRegex(done.stderr, r"work +\d\.\d{6} +n/a +n/a")

    def under_tool(self, tool):
        if not shutil.which(tool.split()[0]):
            self.skipTest(f"{tool.split()[0]} is not on the PATH")
        done = self.run_program(
            f"{tool} XSBench -m event -s small -g 2 -l 1000 -P cuda-activity-report"
        )
        self.assertIn("3095 (Valid)", done.stdout)
        self.assertRegex(done.stderr, r"simulation +\d\.\d{6} +n/a +n/a")
        self.assertRegex(done.stderr, "sonde: .*another tool")
        self.assertEqual(done.stderr.count("sonde: "), 1)

    def test_under_compute_sanitizer(self):
        self.under_tool("compute-sanitizer --error-exitcode 9")

    def test_under_ncu(self):
        self.under_tool("ncu --clock-control none --metrics gpu__time_duration.sum -c 1")

    def test_a_driver_without_a_device_is_no_gpu(self):
        done = self.run_program(
            "gpu_guest no_device", SONDE_CONFIG="cuda-activity-report", CUDA_VISIBLE_DEVICES=""
        )
        self.assertIn("CUDA was not measured: no GPU was found", done.stderr)

    def test_queued_work_is_not_in_a_miniapps_timing(self):
        self.assertLess(float(self.run_program("gpu_guest timing_with_a_queue").stdout), 0.25)

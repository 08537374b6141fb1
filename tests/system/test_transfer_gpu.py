"""transfer's CUDA backend, on a real GPU."""

import re
import shutil

from harness import GpuCase, strict_json

ROWS = ("pageable_blocking", "pageable_async", "pageable_ring", "pinned_blocking", "pinned_async")


class TransferGpu(GpuCase):
    def test_the_default_run_and_its_profile_agree(self):
        done = self.run_program(
            "transfer --json r.json -P cuda-activity-report,cuda.memcpy,sonde-profile,cuda.busy"
        )
        for line in ("Timer:", "Context:", "Engines:", "pinned, cudaMemcpyAsync", "Allocation:"):
            self.assertIn(line, done.stdout)
        figures = strict_json((self.dir / "r.json").read_text())["figures"]
        profile = self.profile()
        for row in ROWS:
            self.assertEqual(figures[f"{row}.bytes"], 6_400_000_000)
            self.assertEqual(
                profile.gpu("bytes", f"main/{row}", direction="to_device"), 6_400_000_000
            )
        self.assertEqual(len(re.findall(r"cudaMemcpy.* 6400\.000000", done.stderr)), len(ROWS))
        for row in ("pageable_blocking", "pageable_async", "pinned_blocking", "pinned_async"):
            ratio = profile.gpu("ns", f"main/{row}") / 1e9 / figures[f"{row}.arrived_seconds"]
            self.assertAlmostEqual(ratio, 1, delta=0.03, msg=row)

    def test_the_pattern_covers_most_of_the_memory(self):
        result = self.result("transfer -m memory")
        self.assertEqual(result["verification"], {"status": "passed", "value": 0})
        self.assertGreater(result["figures"]["memory.share"], 0.8)
        result = self.result("faulty_transfer -m memory -n 1000003", status=1)
        self.assertEqual(result["verification"], {"status": "failed", "value": 1})

    def test_peers_needs_two_gpus(self):
        self.assert_refused("transfer -m peers", "needs two GPUs", 3, CUDA_VISIBLE_DEVICES="0")

    def test_every_mode_at_odd_sizes(self):
        for options in (
            "-n 1",
            "-n 1000003 -t 3 --ring-bytes 4099 -c 3",
            "-m to-host -n 1000003 -t 5 --ring-bytes 70001 --repeat 2",
            "-m on-device -n 1000003",
            "-m both -n 1000003",
            "-m sweep -n 100003",
            "-m pipeline -n 1000003 --chunks 7 --streams 3 --work 37",
            "-m pipeline -n 2 --streams 1 --work 0",
        ):
            result = self.result(f"transfer {options}")
            self.assertEqual(result["verification"], {"status": "passed", "value": 0}, options)
            self.assertGreater(result["figures"]["floats_checked"], 0)

    def test_the_pipeline_runs_each_chunk(self):
        result = self.result(
            "transfer -m pipeline -n 1000000 --chunks 9 -P sonde-profile,cuda.gputime"
        )
        self.assertIn("pipeline.overlap", result["figures"])
        self.assertEqual(self.profile().gpu("count", "main/pipeline", kernel="add_ones"), 9)
        self.assertEqual(self.profile().gpu("bytes", "main/pipeline"), 8_000_000)

    def test_one_lost_float_fails_the_run(self):
        result = self.result("faulty_transfer -n 1000", status=1)
        self.assertEqual(result["verification"], {"status": "failed", "value": 1})

    def test_memcheck_finds_nothing(self):
        if not shutil.which("compute-sanitizer"):
            self.skipTest("there is no compute-sanitizer")
        for options in ("-t 2 --ring-bytes 4099", "-m pipeline"):
            done = self.run_program(
                f"compute-sanitizer --error-exitcode 9 transfer -n 10007 {options}"
            )
            self.assertIn("SUMMARY: 0 errors", done.stdout)

"""GPU work and memory that no launch or allocation shows."""

import re

from harness import GpuCase

CONFIG = "sonde-profile,cuda-activity-report,cuda.memory"


class HiddenGpu(GpuCase):
    def measure(self, scenario, config=CONFIG):
        done = self.run_program(f"hidden_gpu_guest {scenario}", SONDE_CONFIG=config)
        if "needs CUDA 13" in done.stdout:
            self.skipTest("this build is older than CUDA 13")
        self.notes = "\n".join(re.findall("^Note: (.*)", done.stderr, re.M))
        return self.profile()

    def peaks(self, scenario, *regions):
        rows = self.measure(scenario).rows
        return [
            max(row.get("gpu_peak", 0) for path, row in rows.items() if path.startswith(region))
            / 2**25
            for region in regions
        ]

    def test_a_conditional_node_counts_where_its_graph_is_launched(self):
        for between in ("stream_wait", "device_wait", "kernel", "node"):
            with self.subTest(between):
                profile = self.measure(f"conditional {between}")
                turns = [profile.gpu("count", f"both/{name}", kernel="body") for name in "AB"]
                self.assertEqual((turns, self.notes), ([10, 15], ""))
                self.assertAlmostEqual(profile.gpu("ns", "both/B") / 1e6, 30, delta=1)

    def test_launches_that_nothing_tells_apart_count_in_the_row_above(self):
        profile = self.measure("conditional nothing")
        self.assertEqual(profile.gpu("count", "both"), 25)
        self.assertLessEqual(profile.gpu("count", "both/A"), 5)
        self.assertEqual(profile.gpu("count", "both/B"), 0)
        noted = float(
            re.fullmatch(r"Microseconds of .* the row above those: (.*)\.", self.notes)[1]
        )
        self.assertAlmostEqual(noted * 1e3, profile.rows["both"]["gpu"][0]["ns"], delta=10)

    def test_a_loop_that_is_older_than_the_measurement_has_a_note(self):
        self.measure(f"conditional_before_measuring {CONFIG}", config="")
        self.assertRegex(self.notes, r"^Runs of .* only their last iteration.*: 1\.$")

    def test_what_the_device_launches_has_a_note(self):
        profile = self.measure("launched_by_the_device")
        self.assertRegex(
            self.notes, r"^.*can launch child kernels.*: 3\.\n.*can launch graphs.*: 2\.$"
        )
        self.assertAlmostEqual(profile.gpu("ns", "next") / 1e6, 10, delta=0.5)

    def test_launches_without_work_miss_no_record(self):
        self.assertEqual((self.measure("no_work").gpu("count", kind="kernel"), self.notes), (1, ""))

    def test_memory_lasts_while_it_has_a_mapping_or_a_handle(self):
        self.assertEqual(self.peaks("mapped_memory", "mapped", "retained", "released"), [3, 1, 0])

    def test_a_graph_allocates_when_it_is_replayed(self):
        self.assertEqual(
            self.peaks("graph_memory", "capture", "replay", "kept", "freed"), [0, 3, 1, 0]
        )

    def test_flushes_while_contexts_are_destroyed(self):
        done = self.run_program(
            "hidden_gpu_guest flushes_against_destruction "
            "cuda-activity-report,show_kernels,region.count,output=stdout",
            timeout=60,
        )
        last = done.stdout.rpartition("Path")[2]
        self.assertRegex(last, r"(?m)^cudaLaunchKernel\n.*\n.* spin.* 6$")
        self.assertNotIn("no record", last)

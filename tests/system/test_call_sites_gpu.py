"""The call sites of CUDA calls, and the places of findings about a GPU."""

from harness import GpuCase, strict_json
from places import line_of, sites_in

# The function that each finding must name, and its kernel.
PLACES = {
    "context-creation": ("context_creation", None),
    "pageable-copies": ("pageable_copies", None),
    "blocking-async-copies": ("pageable_copies", None),
    "small-copies": ("small_copies", None),
    "allocation-in-loop": ("allocation_in_loop", None),
    "sync-after-launch": ("sync_after_launch", None),
    "launch-bound": ("launch_bound", "step"),
    "no-overlap": ("no_overlap", None),
    "few-blocks": ("few_blocks", "power"),
}


class CallSitesGpu(GpuCase):
    def findings(self, rule, without="work,set_up,prepare"):
        """Of the program without those regions."""
        config = "advice,output.format=json,advice.min=0,advice.maxrows=0"
        config += f',exclude_regions="{without}"'
        report = self.run_program(["faults_gpu", rule, "fault"], SONDE_CONFIG=config).stderr
        return strict_json(report)["findings"]

    def test_each_finding_names_the_line_of_its_fault(self):
        for rule, (function, kernel) in PLACES.items():
            with self.subTest(rule):
                findings = self.findings(rule)
                line = line_of("faults_gpu.cu", rule)
                found = [one for one in findings if (one["rule"], one["line"]) == (rule, line)]
                self.assertEqual(len(found), 1, findings)
                self.assertEqual((found[0]["region"], found[0]["function"]), (None, function))
                self.assertEqual(
                    found[0]["kernel"] and found[0]["kernel"].partition("<")[0], kernel
                )
                self.assertTrue(found[0]["file"].endswith("/faults_gpu.cu"), found)

    def test_loading_code_is_a_fault_only_in_a_region(self):
        """Without one, loading it earlier gains nothing and corrects no time."""
        rule = "module-loading"
        self.assertNotIn(rule, [one["rule"] for one in self.findings(rule)])
        (found,) = (one for one in self.findings(rule, "set_up") if one["rule"] == rule)
        self.assertEqual(
            (found["function"], found["line"], found["kernel"]),
            ("module_loading", line_of("faults_gpu.cu", rule), "step"),
        )

    def test_a_fault_is_found_beside_healthy_work(self):
        found = [one for one in self.findings("one-phase") if one["rule"] == "sync-after-launch"]
        self.assertEqual([one["line"] for one in found], [line_of("faults_gpu.cu", "one-phase")])

    def test_the_site_is_outside_thrust_and_the_stubs_of_kernels(self):
        config = "cuda-activity-report,callsite,max_column_width=200"
        report = self.run_program(f"XSBench -k 6 -s small -m event -P {config}").stderr
        sites = sites_in(report, "cudaLaunchKernel")
        self.assertGreater(len(sites), 2, report)
        for site in sites:
            self.assertRegex(site, r" (plain|cuda)\w*\.cuh?:\d+$", report)
            self.assertNotRegex(site, r"thrust|cub::|_kernel ", report)

"""The CUDA source without a GPU, on a stand-in for an older CUPTI."""

import re
import shutil

from harness import HAS_CUDA, Case

CONFIG = "sonde-profile,cuda-activity-report"
KERNELS = """
__managed__ double field[1000];
__device__ __noinline__ void start(cudaGraphExec_t g) {
  cudaGraphLaunch(g, cudaStreamGraphTailLaunch);
}
extern "C" __global__ void child() { field[0] = 1; }
extern "C" __global__ void parent() { child<<<1, 1>>>(); }
extern "C" __global__ void launcher(cudaGraphExec_t g) { start(g); }
"""


class CudaSource(Case):
    def setUp(self):
        if not HAS_CUDA:
            self.skipTest("this build has no CUDA")
        super().setUp()

    def play(self, scenario, **variables):
        done = self.run_program(f"cupti_guest {scenario}", CUDA_VISIBLE_DEVICES="0", **variables)
        self.notes = re.findall("^Note: (.*)", done.stderr, re.M)
        self.last_line = done.stdout.rstrip().rpartition("\n")[2]

    def measure(self, scenario, options=""):
        self.play(scenario, SONDE_CONFIG=CONFIG + options)
        return self.profile()

    def kernels(self, *regions):
        return [self.profile().gpu("count", region, kind="kernel") for region in regions]

    def test_an_older_cupti_costs_only_the_counters(self):
        profile = self.measure("plain", ",roofline,cuda.counters")
        self.assertEqual((self.kernels("work"), profile.gpu("ns", kind="kernel")), ([3], 3000))
        self.assertEqual([profile.gpu(key, kind="memcpy") for key in ("count", "bytes")], [1, 100])
        self.assertRegex(
            "\n".join(self.notes),
            r"counters were not read: .*libcupti.* has no cuptiRangeProfilerEnable; "
            r"it takes CUDA 12\.6",
        )

    def test_only_launches_that_made_work_miss_their_records(self):
        note = "Launches that got no record from CUPTI, and have no GPU time: 3."
        self.measure("without_records and_one_with")
        self.assertEqual(self.notes, [note])
        self.assertEqual(self.measure("without_records").file["gpu"]["state"], "unavailable")
        self.assertIn(note, self.notes)

    def test_managed_memory_has_a_note(self):
        self.measure("managed")
        self.assertEqual(
            self.notes,
            ["Bytes of managed memory allocated, whose migrations are not measured: 5000."],
        )
        self.measure("prefetch")
        self.assertEqual(
            self.notes, ["Prefetches of managed memory, whose migrations are not measured: 1."]
        )

    def test_a_module_shows_what_its_kernels_can_launch(self):
        if not shutil.which("nvcc"):
            self.skipTest("nvcc is not on the PATH")
        (self.dir / "kernels.cu").write_text(KERNELS)
        self.run_program("nvcc -arch=sm_80 -rdc=true -cubin kernels.cu")
        profile = self.measure("module kernels.cubin child parent launcher parent child")
        self.assertRegex(
            "\n".join(self.notes),
            r"^Bytes of managed memory.*: 8000\.\n.*can launch child kernels.*: 2\.\n"
            r".*can launch graphs.*: 1\.$",
        )
        self.assertNotIn("knows_gaps", profile.file["gpu"])
        whole = (self.dir / "kernels.cubin").read_bytes()
        (self.dir / "kernels.cubin").write_bytes(whole[: len(whole) // 2])
        self.measure("module kernels.cubin parent")
        self.assertEqual(self.notes, [])

    def test_a_client_gets_what_it_gets_alone_and_sonde_loses_nothing(self):
        self.play("client_in_between")
        alone = self.last_line
        self.assertEqual(alone, "6005 kernels, 0 others, 12010 callbacks, 0 foreign buffers, 0 out")
        self.measure("client_in_between")
        self.assertEqual((self.last_line, self.notes), (alone, []))
        self.assertEqual(self.kernels("before", "during", "after"), [6, 6005, 14])

    def test_ids_that_wrap_cost_neither_sonde_nor_a_client_a_record(self):
        self.play("client_in_between", SONDE_CONFIG=CONFIG, STAND_IN_LAST_ID=str(2**32 - 3000))
        self.assertRegex(self.last_line, "^6005 kernels, 0 others")
        self.assertEqual(self.kernels("before", "during", "after"), [6, 6005, 14])
        self.assertEqual(self.notes, [])

    def test_a_client_that_looks_cupti_up(self):
        self.measure("client_by_dlsym")
        self.assertEqual(
            self.last_line, "5 kernels, 0 others, 0 callbacks, 0 foreign buffers, 0 out"
        )
        self.assertEqual(self.kernels("before", "during"), [3, 5])

    def test_a_client_that_looked_cupti_up_before_sonde_came(self):
        self.play(f"client_that_goes_around_sonde {CONFIG}")
        self.assertRegex(self.last_line, "^5 kernels, .* 0 foreign buffers, 0 out")
        self.assertEqual(self.kernels("before", "during"), [3, 5])

    def test_a_client_that_came_first_keeps_cupti(self):
        self.play(f"client_before_sonde {CONFIG}")
        self.assertEqual(
            self.last_line, "5 kernels, 0 others, 0 callbacks, 0 foreign buffers, 0 out"
        )
        self.assertEqual(self.profile().file["gpu"]["state"], "unavailable")
        self.assertRegex(self.notes[0], "CUDA was not measured: .*the program itself")

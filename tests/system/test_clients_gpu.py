"""Programs that use CUPTI themselves."""

import gzip
import json
import re

from harness import GpuCase

CONFIG = "sonde-profile,cuda-activity-report"
TORCH = """
import torch
def work(name, kernels):
    with torch.cuda.nvtx.range(name):
        for _ in range(kernels):
            torch.cuda._sleep(10_000_000)
        torch.cuda.synchronize()
work("before", 3)
for session in range(2):
    with torch.profiler.profile() as profiler:
        work("during", 5)
    profiler.export_chrome_trace(f"torch{session}.json")
    work("after", 7)
"""
JAX = """
import jax, numpy
step = jax.jit(lambda x: x * 2 + 1)
def work(kernels):
    for _ in range(kernels):
        step(x).block_until_ready()
x = jax.device_put(numpy.ones(1000, "float32"))
work(3)
with jax.profiler.trace("jax"):
    work(5)
work(7)
"""


class ClientsGpu(GpuCase):
    def measure(self, command, **variables):
        self.done = self.run_program(f"sonde run -P {CONFIG} -- {command}", **variables)
        self.notes = re.findall(r"^Note: (?!There are \d+ rows)(.*)", self.done.stderr, re.M)
        return self.profile()

    def test_a_client_gets_its_records_and_sonde_loses_none(self):
        profile = self.measure("client_gpu_guest in_between")
        self.assertEqual(
            (self.done.stdout, self.notes),
            ("12010 kernels, 0 others, 24020 callbacks, 0 foreign buffers, 0 out\n", []),
        )
        regions = ("before", "during", "many", "after")
        self.assertEqual([profile.gpu("count", name) for name in regions], [6, 10, 12000, 14])

    def test_a_client_that_begins_before_cuda(self):
        given = "5 kernels, 0 others, 0 callbacks, 0 foreign buffers, 0 out\n"
        self.assertEqual(self.measure("client_gpu_guest first").gpu("count", "during"), 5)
        self.assertEqual(self.done.stdout, given)
        self.assertEqual(self.run_program(f"client_gpu_guest first {CONFIG}").stdout, given)
        self.assertIn("the program itself", self.profile().file["gpu"]["problem"])

    def test_a_clients_clock_is_not_sondes(self):
        profile = self.measure("client_gpu_guest own_clock")
        self.assertEqual((self.done.stdout, self.notes), ("60\n", []))
        for region, milliseconds in {"before": 50, "during": 20, "after": 30}.items():
            self.assertAlmostEqual(profile.gpu("ns", region) / 1e6, milliseconds, delta=0.5)

    def test_records_that_a_client_turns_off_are_counted(self):
        self.measure("client_gpu_guest whole_graphs")
        self.assertRegex(self.done.stdout, "^0 kernels, 4 others")
        self.assertEqual(
            self.notes, ["Launches that got no record from CUPTI, and have no GPU time: 4."]
        )

    def test_pytorchs_profiler(self):
        for teardown in "01":  # with 1, it calls cuptiFinalize after each session
            with self.subTest(teardown=teardown):
                profile = self.measure(self.python("torch", TORCH), TEARDOWN_CUPTI=teardown)
                counts = [profile.gpu("count", name) for name in ("before", "during", "after")]
                self.assertEqual((counts, self.notes), ([3, 10, 14], []))
                theirs = [
                    event["dur"]
                    for file in self.dir.glob("torch?.json")
                    for event in json.loads(file.read_text())["traceEvents"]
                    if event.get("cat") == "kernel"
                ]
                self.assertEqual(len(theirs), 10)
                ours = profile.gpu("ns", "during") / 1e3
                self.assertAlmostEqual(ours / sum(theirs), 1, delta=0.01)

    def test_jaxs_profiler(self):
        profile = self.measure(self.python("jax", JAX), XLA_PYTHON_CLIENT_PREALLOCATE="false")
        self.assertEqual((profile.gpu("count", kernel="fusion"), self.notes), (15, []))
        (trace,) = self.dir.rglob("*.trace.json.gz")
        events = json.loads(gzip.decompress(trace.read_bytes()))["traceEvents"]
        self.assertEqual(sum("kernel_details" in event.get("args", {}) for event in events), 5)

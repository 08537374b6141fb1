"""`sonde run` on CUDA programs that know nothing of Sonde, and the GPU's side of a trace."""

from harness import GpuCase, table
from traces import ChromeTrace

TRAINING = """
import sys, torch
def train():
    layers = torch.nn.Linear(256, 512), torch.nn.ReLU(), torch.nn.Linear(512, 8)
    model = torch.nn.Sequential(*layers).cuda()
    optimiser = torch.optim.Adam(model.parameters())
    for step in range(10):
        with torch.cuda.nvtx.range("step"):
            optimiser.zero_grad()
            model(torch.ones(64, 256).cuda()).square().mean().backward()
            optimiser.step()
    torch.cuda.synchronize()
if sys.argv[1] == "plain":
    train()
else:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        train()
    profiler.export_chrome_trace("torch.json")
"""


class RunGpu(GpuCase):
    def measure(self, command, options=""):
        self.done = self.run_program(
            f"sonde run -P sonde-profile,profile.cuda,{options} -- {command}"
        )
        self.assertNotIn("sonde: ", self.done.stderr)
        return self.profile()

    def test_a_static_runtime_under_its_ranges(self):
        profile = self.measure("plain_gpu_guest streams")
        self.assertEqual(profile.gpu("count", "work/cudaLaunchKernel", kernel="spin"), 10)
        self.assertEqual(profile.gpu("bytes", "work/cudaMemcpy"), 3_000_000)
        self.assertEqual(profile.visits()["work/cudaMalloc"], 1)

    def test_the_driver_api_alone(self):
        profile = self.measure("plain_gpu_guest driver_alone", "cuda.memory")
        self.assertEqual(profile.gpu("count", "cuLaunchKernel", kernel="empty"), 7)
        self.assertEqual(profile.gpu("bytes", "cuMemcpyHtoD"), 2_000_000)
        self.assertEqual(
            (profile.visits()["cuCtxSynchronize"], profile.root["gpu_peak"]), (1, 2_000_000)
        )

    def test_the_peak_of_each_region(self):
        self.measure("plain_gpu_guest memory", "runtime-report,cuda.memory")
        rows = table(self.done.stderr, "Path")
        peaks = [rows[name]["GPU Mem HWM MB"] for name in ("large", "pooled", "none", "reset")]
        self.assertEqual(peaks, [310, 50, 10, None])

    def test_streams_are_tracks_with_arrows_from_their_launches(self):
        profile = self.measure("plain_gpu_guest streams", "event-trace,trace.cuda")
        trace = ChromeTrace(self.dir / "trace.json")
        arrows = trace.arrows("launch")
        self.assertEqual(
            sorted(tail["name"] for tail, _ in arrows), ["cudaLaunchKernel"] * 10 + ["cudaMemcpy"]
        )
        kernels = [head for _, head in arrows if "spin" in head["name"]]
        self.assertEqual(len({kernel["track"] for kernel in kernels}), 2)
        total = sum(kernel["end"] - kernel["begin"] for kernel in kernels)
        self.assertAlmostEqual(total / profile.gpu("ns", kernel="spin"), 1, places=2)
        (wait,) = (one for one in trace.slices if one["name"] == "cudaDeviceSynchronize")
        tolerance_ns = 50_000  # CUPTI interpolates the GPU's clock
        for tail, head in arrows:
            self.assertTrue(
                tail["begin"] < head["begin"] < head["end"] < wait["end"] + tolerance_ns,
                (tail, head, wait),
            )

    def test_a_miniapp_is_counted_once(self):
        command = "XSBench -s small -m event -k 4 -P sonde-profile,profile.cuda,output="
        self.run_program(command + "alone")
        profiles = [
            self.measure(command + "own"),
            self.profile("own.json"),
            self.profile("alone.json"),
        ]
        self.assertEqual(
            len({(p.gpu("count", kind="kernel"), p.gpu("bytes")) for p in profiles}), 1
        )

    def test_ranks_that_share_a_gpu_give_one_report_and_one_trace(self):
        done = self.run_program(
            "heat -d 40 40 40 --steps 5 "
            "-P cuda-activity-report,show_kernels,event-trace,trace.cuda,trace.mpi",
            ranks=2,
        )
        self.assertEqual(done.stderr.count("Max GPU Time"), 1)
        trace = ChromeTrace(self.dir / "trace.json")
        self.assertEqual({head["rank"] for _, head in trace.arrows("launch")}, {0, 1})

    def test_pytorch_has_the_kernels_of_its_own_profiler(self):
        command = self.python("torch", TRAINING)
        profile = self.measure(f"{command} plain")
        self.run_program(f"{command} profiled")
        theirs = (self.dir / "torch.json").read_text().count('"cat": "kernel"')
        self.assertEqual(profile.gpu("count", kind="kernel"), theirs)
        self.assertEqual(profile.gpu("count", "step", direction="to_device"), 10)
        self.assertGreater(theirs, 100)

    def test_cupy(self):
        script = "import cupy\na = cupy.zeros(1000)\nfor _ in range(9): a += 1\nprint(a.get()[0])"
        profile = self.measure(self.python("cupy", script))
        self.assertEqual((self.done.stdout, profile.gpu("count", kernel="cupy_add")), ("9.0\n", 9))
        self.assertEqual(profile.gpu("bytes", direction="to_host"), 8000)

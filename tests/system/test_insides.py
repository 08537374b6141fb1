"""The insides of kernels without a GPU: profiles that were recorded on one, and compiled code."""

import csv
import io
import json
import re
import shutil
import sys

from browser import PageCase
from harness import BIN, ROOT, SAMPLES, strict_json
from perfetto import PerfettoTrace

sys.path.insert(0, str(ROOT / "scripts"))
from measures import kernels  # noqa: E402

RECORDED = SAMPLES / "kernels"
BOTH = "cuda.stalls,cuda.metrics"
KERNEL = """
__device__ float weight(const float* from, int at) {
  return from[at];
}
extern "C" __global__ void weigh(const float* from, float* to, double scale) {
  __shared__ float tile[64];
  const float value = weight(from, threadIdx.x);
  tile[threadIdx.x] = value * value;
  __syncthreads();
  const float mirrored = tile[63 - threadIdx.x];
  const float scaled = mirrored * scale;
  atomicAdd(to + threadIdx.x / 3, scaled);
}
"""


class Insides(PageCase):
    def report(self, profile, config):
        return self.run_program(["sonde", "report", profile, "-P", config]).stdout

    def with_sources(self, name):
        """A recorded profile names its sources from the root of the repository."""
        text = (RECORDED / name).read_text().replace('"benchmarks/', f'"{ROOT}/benchmarks/')
        (self.dir / name).write_text(text)
        return self.dir / name

    def changed(self, name, change):
        """A copy of a recorded profile, with `change` applied to the insides of each kernel."""
        content = json.loads((RECORDED / name).read_text())
        for kernel in content["inside_kernels"]["kernels"]:
            change(kernel)
        (self.dir / name).write_text(json.dumps(content))
        return self.dir / name

    def test_recorded_kernels_get_their_cause_line_and_gain(self):
        gains = json.loads((RECORDED / "gains.json").read_text())
        outcomes = [
            kernels.outcome_of(name, rule, real, BIN / "sonde", RECORDED / f"{name}.json")
            for name, (rule, real) in gains.items()
        ]
        self.assertEqual([one.name for one in outcomes if not one.is_right], [])
        summary = kernels.summary_of(outcomes)
        self.assertEqual((summary["faults"], summary["healthy"]), (54, 18))
        self.assertLess(summary["median error"], 0.04)
        self.assertLess(max(abs(one.error) for one in outcomes if one.needs_advice), 0.35)

    def test_contended_atomics_are_not_also_called_scattered(self):
        capstone = ROOT / "docs/tutorial/recorded/11.json"
        report = strict_json(self.report(capstone, "advice,output.format=json,advice.maxrows=0"))
        rules = [one["rule"] for one in report["findings"] if one["kernel"] == "keep_and_count"]
        self.assertEqual(rules, ["contended-atomics"])

    def test_the_report_has_units_stalls_and_lines(self):
        text = self.report(self.with_sources("particles.json"), f"kernel-report,{BOTH}")
        self.assertRegex(text, r"\nmove_particles +268\.5.* L2 cache, from uncoalesced-access\n")
        self.assertRegex(text, r"\nfill .*\(ran while no counters were read\)\n")
        self.assertRegex(text, r"\n  long_scoreboard +25\.5 waiting for data from global")
        self.assertRegex(
            text, r"\n  textbook\.cu:51 86\.4 long_scoreboard +particles\[at\(axis\)\]"
        )
        self.assertNotIn("not sampled", text)
        plain = self.report(RECORDED / "particles.json", "kernel-report")
        self.assertNotIn("long_scoreboard", plain)
        config = f"kernel-report(output.format=csv,{BOTH})"
        rows = list(csv.DictReader(io.StringIO(self.report(RECORDED / "particles.json", config))))
        self.assertEqual(rows[0]["bound"], "L2 cache")
        self.assertEqual(next(row for row in rows if row["kind"] == "line")["line"], "51")

    def test_a_kernel_at_its_roof_is_said_to_be_and_is_placed_by_its_bytes(self):
        self.assertRegex(self.report(RECORDED / "copy.json", "advice"), r"\n +\w+: DRAM at 9\d% of")
        config = f"kernel-report(output.format=json,{BOTH})"
        kernel = strict_json(self.report(RECORDED / "copy.json", config))["kernels"][0]
        self.assertAlmostEqual(kernel["dram_read_mb"] / (4 * 2**26 / 1e6), 1, delta=0.03)
        roofline = self.report(RECORDED / "copy.json", "roofline,cuda.metrics")
        self.assertRegex(roofline, r"\n\w+ +GPU +[\d.]+ +(2[89]|30)\d\d\.\d ")

    def test_without_lines_there_are_totals_and_one_hint(self):
        def strip_lines(kernel):
            kernel["entry"] = {}
            for spot in kernel["samples"]:
                del spot["file"], spot["line"]

        text = self.report(self.changed("banks-8.json", strip_lines), f"kernel-report,{BOTH}")
        self.assertRegex(text, r"\n  (mio_throttle|short_scoreboard) ")
        self.assertEqual(text.count("nvcc -lineinfo"), 1)

    def test_a_saved_profile_keeps_its_samples_and_bad_ones_are_refused(self):
        self.run_program(
            ["sonde", "convert", "--to=sonde-profile", RECORDED / "gather.json", "again.json"]
        )
        first, again = (
            json.loads(path.read_text())["inside_kernels"]
            for path in (RECORDED / "gather.json", self.dir / "again.json")
        )
        self.assertEqual(again, first)
        bad = self.changed("gather.json", lambda kernel: kernel.update(idle_samples=-1))
        self.assertIn("idle_samples", self.run_program(["sonde", "report", bad], status=2).stderr)

    def test_a_load_is_blamed_for_the_wait_at_its_first_use(self):
        if not shutil.which("nvcc") or not (BIN / "blame_cubin").exists():
            self.skipTest("this takes a build with CUDA, and nvcc on the PATH")
        (self.dir / "weigh.cu").write_text(KERNEL)
        for architecture in ("sm_75", "sm_80", "sm_90"):
            with self.subTest(architecture):
                self.run_program(f"nvcc -arch={architecture} -lineinfo -cubin weigh.cu")
                spots = self.run_program("blame_cubin weigh.cubin weigh").stdout.splitlines()
                waits = [spot for spot in spots if not spot.endswith(" 0")]
                self.assertEqual(waits, ["weigh.cu:3 load 100"])
                for spot in ("8 shared", "9 barrier", "11 fp64", "11 precision", "12 atomic"):
                    self.assertIn(f"weigh.cu:{spot} 0", spots)

    def test_a_recorded_trace_keeps_its_counters_and_predicts_a_cure(self):
        trace = SAMPLES / "sonde-perfetto-v1-gpu.pftrace"
        events = strict_json(self.run_program(["play_trace", trace, "json"]).stdout)["traceEvents"]
        read = [one["args"]["value"] for one in events if one["name"] == "GPU 0 DRAM read GB/s"]
        self.assertEqual((len(read), read[0]), (219, 2629))
        # The kernel is hidden behind another stream once it is 2.3 times as fast.
        text = self.run_program(["sonde", "whatif", trace, "--speedup", "reorder=7.3"]).stdout
        really_gained = 0.233
        gain = float(re.search(r": ([\d.]+) s less", text)[1])
        self.assertAlmostEqual(gain / really_gained, 1, delta=0.03)
        counters = PerfettoTrace(self, trace).counters
        self.assertEqual([value for _, value in counters[0, "GPU 0 DRAM read GB/s"]], read)

    def test_the_page_shows_the_stalls_and_the_hot_line(self):
        self.run_program(["sonde", "html", self.with_sources("particles.json")])
        page = self.open()
        self.assertIn("uncoalesced-access", page.locator("#Findings li").first.inner_text())
        section = page.locator("section", has=page.locator("h2", has_text="Inside kernels"))
        section.get_by_text("move_particles").click()
        self.assertIn("drain: finished, but its stores", section.inner_text())
        self.assertIn("textbook.cu:51", section.inner_text())

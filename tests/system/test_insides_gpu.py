"""PC sampling and PM sampling on a real GPU: what they find, and that they harm nothing."""

import re
import sys
import time

from harness import ROOT, GpuCase, strict_json

sys.path.insert(0, str(ROOT / "scripts"))
from measures import kernels  # noqa: E402

BOTH = "cuda.stalls,cuda.metrics"
SOURCE = (ROOT / "tests/programs/sampled_gpu_guest.cu").read_text().splitlines()
HOT_LINE = next(number for number, text in enumerate(SOURCE, 1) if "the hot line" in text)
ARRAY_MB = 4 * 2**25 / 1e6


class InsidesGpu(GpuCase):
    def run_guest(self, case, options=BOTH, beside=""):
        """The report of kernel-report, and its longest kernel."""
        config = f"kernel-report(output.format=json,output=k.json,{options}){beside}"
        done = self.run_program(["sonde", "run", "-P", config, "sampled_gpu_guest", case])
        self.assertEqual(done.stdout, "ok\n", done.stderr)
        report = strict_json((self.dir / "k.json").read_text())
        if refusal := [note for note in report["notes"] if "may not read" in note]:
            self.skipTest(refusal[0])
        return report, report["kernels"][0]

    def check_stalls(self, kernel):
        self.assertEqual(kernel["stalls"][0]["stall"], "long_scoreboard")
        self.assertEqual(kernel["lines"][0]["line"], HOT_LINE)
        self.assertIn("data[at] += 1;", kernel["lines"][0]["text"])

    def check_metrics(self, kernel):
        for key in ("dram_read_mb", "dram_written_mb"):
            self.assertAlmostEqual(kernel[key] / ARRAY_MB, 1, delta=0.15, msg=key)
        # One float a thread fills 52% of an H200's memory bandwidth, and more of an H100's.
        self.assertGreater(kernel["dram_percent"], max(kernel["l2_percent"], 40))
        self.assertEqual(kernel["bound"], "DRAM" if kernel["dram_percent"] >= 60 else "latency")
        self.assertGreater(kernel["active_threads"], 31)
        self.assertLess(kernel["fp64_percent"], 1)

    def test_each_sampler_alone_and_both_in_turns(self):
        self.check_stalls(self.run_guest("plain", "cuda.stalls")[1])
        self.check_metrics(self.run_guest("plain", "cuda.metrics")[1])
        report, kernel = self.run_guest("plain")
        self.check_stalls(kernel)
        self.check_metrics(kernel)
        self.assertRegex(" ".join(report["notes"]), r"Sonde held the program up .*: \d\.\d+\.")

    def test_kernels_of_graphs_count_and_no_capture_is_spoilt(self):
        _, kernel = self.run_guest("graphs")
        self.check_stalls(kernel)
        self.check_metrics(kernel)

    def test_streams_stay_concurrent(self):
        self.run_guest("streams", beside=",sonde-profile,cuda.busy")
        root = strict_json((self.dir / "sonde_profile.json").read_text())["rows"][0]
        self.assertLess(root["gpu_busy_ns"], 0.55 * self.profile().gpu("ns"))

    def test_a_kernel_that_waits_for_the_host_is_not_kept_waiting_or_advised(self):
        self.run_guest("persistent", beside=",advice(output=advice.txt,advice.min=0)")
        self.assertNotRegex((self.dir / "advice.txt").read_text(), r"\d\. \S+ in await_flag")

    def test_threads_resets_and_early_exits(self):
        for case in ("threads", "reset", "exit"):
            with self.subTest(case):
                self.check_stalls(self.run_guest(case)[1])

    def test_a_program_that_wants_the_counters_gets_them(self):
        report, kernel = self.run_guest("client")
        self.check_stalls(kernel)
        self.assertIn("the program uses the GPU's counters itself", " ".join(report["notes"]))

    def test_another_process_that_holds_the_counters_costs_one_line(self):
        for holder, reason in (
            ("sonde run -P kernel-report,cuda.stalls kernel_faults 6 faulty copy", "another rank"),
            ("sampled_gpu_guest hold", "DCGM"),
        ):
            with self.subTest(holder):
                process = self.start(holder)
                time.sleep(2)
                report, kernel = self.run_guest("exit")
                process.terminate()
                process.wait()
                self.assertEqual(kernel["launches"], 900)
                (line,) = (note for note in report["notes"] if "not sampled" in note)
                self.assertIn(reason, line)

    def test_the_roofline_and_the_timeline_get_the_counters(self):
        config = "roofline(roofline.calibrate=false),event-trace,cuda.metrics"
        report = self.run_program(f"sonde run -P {config} sampled_gpu_guest plain").stderr
        rate = float(re.search(r"^increment +GPU +[\d.]+ +([\d.]+)", report, re.M)[1])
        events = strict_json((self.dir / "trace.json").read_text())["traceEvents"]
        read = [one["args"]["value"] for one in events if one["name"] == "GPU 0 DRAM read GB/s"]
        self.assertAlmostEqual(sorted(read)[len(read) * 3 // 4] / rate, 0.5, delta=0.1)

    def test_advice_finds_planted_faults_and_the_scattered_loads_of_xsbench(self):
        for name, rule in (("banks-8", "bank-conflicts"), ("one-block-fits", "low-occupancy")):
            with self.subTest(name):
                command = ["kernel_faults", "0.3", "faulty", name]
                finding = self.first_finding(
                    ["sonde", "run", "-P", "advice(output.format=json)", *command]
                )
                self.assertTrue(kernels.Outcome(name, rule, 1, finding, 1).is_right, finding)
        finding = self.first_finding(
            "XSBench -k 0 -s small -m event --repeat 150 -P advice(output.format=json)"
        )
        self.assertEqual(finding["rule"], "uncoalesced-access")
        self.assertRegex(finding["file"], r"miniapps/xsbench/physics\.hpp$")

    def first_finding(self, command):
        advice = strict_json(self.run_program(command).stderr)
        if refusal := [note for note in advice["notes"] if "may not read" in note]:
            self.skipTest(refusal[0])
        return advice["findings"][0]

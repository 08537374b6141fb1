"""A GPU's ceilings, counters and energy."""

import csv
import shutil

from harness import GpuCase, table

OPERATIONS = [
    f"smsp__sass_thread_inst_executed_op_{p}{op}_pred_on.sum"
    for p in "fd"
    for op in ("add", "mul", "fma")
]


class RooflineGpu(GpuCase):
    def test_kernels_come_close_to_the_ceilings_and_stay_below(self):
        self.run_program("sonde calibrate --only gpu")
        report = self.run_program("faults_gpu counted fixed", SONDE_CONFIG="roofline").stderr
        self.assertRegex(report, r"work/heavy +GPU .* (8\d|9\d|10[01])\.\d compute\n")
        report = self.run_program("heat -d 512 512 512 --steps 50 -P roofline").stderr
        self.assertRegex(report, r"main/time_loop +GPU .* [7-9]\d\.\d memory\n")
        report = self.run_program(
            "faults_gpu pageable-copies fixed", SONDE_CONFIG="roofline"
        ).stderr
        self.assertRegex(report, r"work: copies to the GPU +link .* ([5-9]\d|1[01]\d)\.\d link\n")

    def test_missing_ceilings_are_measured_once(self):
        command = "sonde run -P roofline faults_gpu counted fixed"
        first, second = (self.run_program(command).stderr for _ in range(2))
        self.assertEqual(
            [report.count("were measured after") for report in (first, second)], [1, 0]
        )
        for report in (first, second):
            self.assertRegex(report, r"work/heavy +GPU .* (8\d|9\d|10[01])\.\d compute\n")
        self.assertEqual(len(self.files()), 1, "the processor has no line, and is not measured")

    def test_counters_give_the_known_work_and_every_launch_counts(self):
        config = "sonde-profile,roofline,cuda.counters.launches=2,roofline.calibrate=false"
        self.assertIn(
            "work/heavy: power",
            self.run_program("faults_gpu counted fault", SONDE_CONFIG=config).stderr,
        )
        profile = self.profile()
        figure = lambda name: profile.gpu(name, "work/heavy")  # noqa: E731
        self.assertEqual([figure(name) for name in ("count", "counted", "untimed")], [5, 2, 0])
        self.assertEqual(figure("fp64_flops"), 2 * 64e6 * 2 * 512)
        self.assertAlmostEqual(figure("dram_bytes") / (2 * 1024e6), 1, delta=0.05)

    def test_plain_lookups_are_not_called_compute_bound(self):
        self.run_program("sonde calibrate --only gpu")
        command = "XSBench -k 0 -s large -m event -G hash -P roofline"
        for option, bound in (("", "unknown"), (",cuda.counters", "memory")):
            report = self.run_program(command + option).stderr
            self.assertRegex(report, rf"main/simulation +GPU .* {bound}\n")
            self.assertNotIn("above the ceiling", report)

    def test_counters_agree_with_ncu(self):
        if not shutil.which("ncu"):
            self.skipTest("there is no ncu")
        for command in ("heat -d 512 512 512 --steps 2", "acoustic -d 432 432 432 --steps 2"):
            with self.subTest(command):
                self.compare_with_ncu(command)

    def compare_with_ncu(self, command):
        """Only kernels that stream move the same bytes in every run, whatever the caches hold."""
        self.run_program(f"sonde run -P sonde-profile,cuda.counters.launches=99 {command}")
        metrics = ",".join(["dram__bytes_read.sum", "dram__bytes_write.sum", *OPERATIONS])
        lines = self.run_program(
            f"ncu --csv --print-units base --clock-control none --metrics {metrics} {command}"
        ).stdout.splitlines()
        theirs = {"dram_bytes": 0, "fp64_flops": 0, "fp32_flops": 0}
        for row in csv.DictReader(line for line in lines if line.startswith('"')):
            name = row["Metric Name"]
            key = (
                "dram_bytes" if "dram" in name else "fp64_flops" if "op_d" in name else "fp32_flops"
            )
            theirs[key] += float(row["Metric Value"].replace(",", "")) * (2 if "fma" in name else 1)
        for key, value in theirs.items():
            print(f"{key}: {self.profile().gpu(key)} against {value:.0f}")
            self.assertAlmostEqual(self.profile().gpu(key), value, delta=0.05 * value)

    def test_long_regions_have_joules(self):
        report = self.run_program(
            "faults_gpu burn fault", SONDE_CONFIG="runtime-report,cuda.energy"
        ).stderr
        rows = table(report, "Path")
        resting, working = (
            rows[name]["GPU Joules"] / rows[name]["Time (I)"] for name in ("rest", "work")
        )
        self.assertTrue(5 < resting < working / 1.3 < 1500, report)

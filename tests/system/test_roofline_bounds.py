"""When the roofline names a bound, and what it says of a rate above a ceiling."""

import json

from harness import ROOT, SAMPLES, Case, Profile, table

RECORDED = ROOT / "docs/tutorial/recorded"
ROOF = {"memory": "100", "fp32": "2000", "fp64": "1000", "threads": "2"}


class RooflineBounds(Case):
    def report(self, path, config="roofline"):
        return self.run_program(["sonde", "report", path, "-P", config]).stdout

    def declared(self, gigabytes, fp64=0, fp32=0, roof=ROOF, threads=2):
        """The report of one second on a processor, with work in GB and GFLOP."""
        profile = Profile(SAMPLES / "advice/short-region.fixed.json")
        profile.rows["work"].update(
            wall_ns=10**9,
            ns_by_thread=[[0, 10**9]],
            tallies={"bytes": gigabytes * 1e9, "fp32_flops": fp32 * 1e9, "fp64_flops": fp64 * 1e9},
        )
        profile.file["metadata"] = {f"roof.cpu.{name}": value for name, value in roof.items()}
        profile.file["metadata"]["threads"] = str(threads)
        (self.dir / "p.json").write_text(json.dumps(profile.file))
        return self.report("p.json")

    def test_a_ceiling_binds_only_the_work_that_comes_near_it(self):
        for work, ending in (
            ((50, 10), r" 50.0 memory\n.*threads.\n$"),
            ((10, 900), r" 90.0 compute\n.*threads.\n$"),
            ((49, 10), r" 49.0 nearer memory\n.*\nNote: .* only nearer"),
            ((10, 490), r" 49.0 unknown\n.*\nNote: .* more bytes than it declares"),
        ):
            self.assertRegex(self.declared(*work), ending)

    def test_every_rate_above_a_ceiling_has_its_reason(self):
        for report, bound, why in (
            (self.declared(101), "101.0 memory", "varies by a few percent"),
            (self.declared(300), "300.0 unknown", "fits a cache"),
            (self.declared(1, 3000), "300.0 unknown", "ceiling: more threads.*than declared"),
            (self.declared(1, 900, 1900), "140.0 unknown", "than declared"),
            (self.declared(300, threads=8), "300.0 unknown", "more threads than 'sonde calibrate'"),
            (self.declared(300, 1, roof={"memory": "100"}), "n/a n/a", "fits a cache"),
        ):
            self.assertIn(f" {bound}\n", report)
            self.assertRegex(report, f"\nNote: work is above the (?=ceiling: ).*{why}")

    def test_measured_work_above_a_ceiling_asks_for_a_new_calibration(self):
        profile = Profile(RECORDED / "counters-k4.json")
        profile.file["metadata"].update({"roof.gpu.memory": "10", "roof.gpu.to_device": "1"})
        (self.dir / "p.json").write_text(json.dumps(profile.file))
        self.assertRegex(
            self.report("p.json"),
            r"copies to the GPU and \d+ more are above the ceiling: .*'sonde calibrate' again",
        )

    def test_plain_lookups_are_never_called_compute_bound(self):
        for k in range(6):
            report = self.report(RECORDED / f"xsbench-k{k}.json")
            self.assertRegex(report, "main/simulation +GPU .* unknown\n")
        for k in (0, 4):
            report = self.report(RECORDED / f"counters-k{k}.json")
            self.assertRegex(report, "main/simulation +GPU .* memory\n")
            self.assertNotRegex(report, "compute|above the ceiling")

    def test_launches_that_were_counted_are_in_a_regions_time(self):
        path = RECORDED / "counters-k0.json"
        figure = lambda name: Profile(path).gpu(name, "main/simulation")  # noqa: E731
        self.assertLess(Profile(path).rows["main/simulation"]["gpu_busy_ns"], figure("ns") / 100)
        row = table(self.report(path).partition("NVIDIA")[0], "Path")["main/simulation"]
        self.assertAlmostEqual(row["Time"], figure("counted_ns") / 1e9, places=5)
        self.assertAlmostEqual(row["GB/s"], figure("dram_bytes") / figure("counted_ns"), delta=1)
        row = table(self.report(path, "cuda-activity-report,cuda.busy"), "Path")["simulation"]
        self.assertAlmostEqual(row["GPU Busy"], row["GPU Time"], places=5)

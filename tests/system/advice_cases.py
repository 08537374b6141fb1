"""What each rule must say of its pair of runs, whether they are fresh or recorded."""

import os
import re
import shutil
from collections import namedtuple

from harness import Case, Profile, strict_json

HEADING = r"^\d+\. (\S+) in (.*): (?:up to|about) ([\d.]+) s"
Finding = namedtuple("Finding", "rule region gain words")

# The region that each must name, and a part of its evidence.
GPU_RULES = {
    "context-creation": ("work/cudaMalloc", "cudaMalloc created the CUDA context"),
    "module-loading": ("work/cudaLaunchKernel", "loaded GPU code"),
    "pageable-copies": ("work", "320.0 MB in 10 copies"),
    "blocking-async-copies": ("work", "320.0 MB in 10 copies"),
    "small-copies": ("work", "5000 copies of 4.0 kB"),
    "allocation-in-loop": ("work", "100 allocations"),
    "sync-after-launch": ("work", "3001 times for 3000 launches"),
    "launch-bound": ("work", "20000 kernels"),
    "idle-gpu": ("work/prepare", "nothing to do"),
    "no-overlap": ("work", "ran together for only 0 ns"),
    "few-blocks": ("work/cudaLaunchKernel", "5 launches of power had 8 blocks"),
}
THREAD_RULES = {
    "thread-imbalance": ("work/omp parallel .*", "Thread 1 worked"),
    "short-region": ("work/add", "3000000 visits"),
}
RANK_RULES = {
    "rank-imbalance": ("work", "Rank 1 worked"),
    "late-sender": ("work/MPI_Recv", "Rank 0 spent .* come from rank 1"),
}
RULES = GPU_RULES | THREAD_RULES | RANK_RULES


def findings_in(report):
    found = re.findall(HEADING + r".*\n((?:   .*\n)+)", report, re.M)
    return [
        Finding(rule, region, float(gain), " ".join(words.split()))
        for rule, region, gain, words in found
    ]


def seconds_in(path, region):
    file = strict_json(path.read_text())
    return max(Profile(rank).rows[region]["wall_ns"] for rank in file.get("ranks", [file])) / 1e9


class AdviceCase(Case):
    def advice(self, path, options="advice.min=0,advice.maxrows=0"):
        return self.run_program(["sonde", "report", path, "-P", f"advice,{options}"]).stdout

    def check_pair(self, rule, fault, fixed):
        region, evidence = RULES[rule]
        report = self.advice(fault)
        found = [one for one in findings_in(report) if one.rule == rule]
        self.assertEqual(len(found), 1, report)
        self.assertRegex(found[0].region, f"^{region}$")
        self.assertRegex(found[0].words, f"^Seen: .*{evidence}.* Change: ")
        after = self.advice(fixed, "advice.maxrows=0")
        self.assertNotIn(rule, [one.rule for one in findings_in(after)], after)
        # Start-up can only be moved, so what gains is the call.
        timed = region if rule in ("context-creation", "module-loading") else "work"
        gain = seconds_in(fault, timed) - seconds_in(fixed, timed)
        print(f"{rule}: gained {gain:.6f} s of at most {found[0].gain:.6f} s")
        self.assertTrue(found[0].gain / 5 < gain <= found[0].gain, (gain, report))

    def run_pair(self, program, rule, ranks=None):
        """With SONDE_TEST_RECORD, the profiles are kept in that directory."""
        for form in ("fault", "fixed"):
            name = f"{rule}.{form}.json"
            # As of a saved profile, and with no pause in the regions that are compared.
            config = "advice(advice.replay=false,cuda.stalls=false,cuda.metrics=false),"
            config += f"sonde-profile(output={name},metadata(hostname=node))"
            live = self.run_program([program, rule, form], ranks=ranks, SONDE_CONFIG=config).stderr
            self.assertEqual(findings_in(live), findings_in(self.advice(name, "")))
            if directory := os.environ.get("SONDE_TEST_RECORD"):
                shutil.copy(self.dir / name, directory)
        self.check_pair(rule, self.dir / f"{rule}.fault.json", self.dir / f"{rule}.fixed.json")

    def check_tuned_acoustic(self, path):
        report = self.advice(path, "advice.maxrows=0")
        self.assertIn("main/time_loop", Profile(self.dir / path).rows)
        self.assertEqual(
            [
                one
                for one in findings_in(report)
                if "time_loop" in one.region or "/" not in one.region
            ],
            [],
            report,
        )

"""The programs with planted waits, and their table."""

import sys

from harness import HAS_CUDA, ROOT, Case

sys.path.insert(0, str(ROOT / "scripts"))
from measures import wait_cases  # noqa: E402

CASES = wait_cases.FAULTS + wait_cases.HEALTHY
ON_HOST = [case for case in CASES if not case.program.needs_gpu]


class PlantedWaits(Case):
    def check_table(self, program):
        listed = self.run_program(program, status=2).stderr.partition("The cases:")[2].split()
        cases = [case for case in CASES if case.program.name == program]
        self.assertCountEqual(listed, [case.name for case in cases])
        source = "".join(file.read_text() for file in ROOT.glob("tests/programs/waits*"))
        for case in cases:
            for function in case.functions.split():
                self.assertIn(f"void {function}(", source, case.name)

    def check_runs(self, cases):
        for case in cases:
            for is_cured in (False, True):
                command = [case.program.name, *case.arguments(is_cured, 0.01)]
                done = self.run_program(command, ranks=case.program.ranks)
                self.assertRegex(done.stdout, r"\Aloop: [\d.]+ s\n\Z", case.name)

    def test_each_case_with_threads_is_listed_and_runs(self):
        self.check_table("waits_threads")
        self.check_runs(case for case in ON_HOST if not case.program.ranks)

    def test_each_case_with_ranks_is_listed(self):
        self.require_mpi()
        self.check_table("waits_ranks")
        self.check_table("waits_messages")

    def test_each_case_with_a_gpu_is_listed(self):
        if not HAS_CUDA:
            self.skipTest("this build has no CUDA")
        self.check_table("waits_gpu")
        self.require_mpi()
        self.check_table("waits_gpu_ranks")

    def test_at_length_each_case_with_ranks_runs(self):
        self.check_runs(case for case in ON_HOST if case.program.ranks)

    def test_a_finding_is_judged_by_its_rule_place_rank_and_thread(self):
        (case,) = (case for case in CASES if case.name == "hybrid-thread")
        right = {"rule": "thread-imbalance", "region": None, "function": "app::compute_forces"}
        right |= {"rank": 1, "seen": "Thread 1 worked for 1 s."}
        self.assertEqual(case.mistakes_in(right), [])
        for part, wrong in {
            "rule": {"rule": "imbalance"},
            "place": {"function": "compute_forces_again"},
            "rank": {"rank": 0},
            "thread": {"seen": "Thread 10 worked for 1 s."},
        }.items():
            self.assertEqual(case.mistakes_in(right | wrong), [part])

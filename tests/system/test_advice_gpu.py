"""Fresh pairs of runs for the rules about a GPU."""

from advice_cases import GPU_RULES, AdviceCase
from harness import GpuCase


class AdviceGpu(GpuCase, AdviceCase):
    def test_each_rule_fires_on_its_fault_alone_and_bounds_the_gain(self):
        for rule in GPU_RULES:
            with self.subTest(rule):
                self.run_pair("faults_gpu", rule)

    def test_tuned_acoustic_has_no_finding_about_its_time_loop(self):
        self.run_program("acoustic -d 432 432 432 -so 8 --steps 500 -P sonde-profile,profile.cuda")
        self.check_tuned_acoustic("sonde_profile.json")

"""Fresh pairs of runs for the rules about the host. They compare times: use a quiet node."""

from advice_cases import AdviceCase


class AdvicePerf(AdviceCase):
    def test_thread_imbalance(self):
        self.run_pair("faults_host", "thread-imbalance")

    def test_short_region(self):
        self.run_pair("faults_host", "short-region")

    def test_rank_imbalance(self):
        self.run_pair("faults_host", "rank-imbalance", ranks=2)

    def test_late_sender(self):
        self.run_pair("faults_host", "late-sender", ranks=2)

    def test_tuned_acoustic(self):
        self.run_program(
            "acoustic -d 120 120 120 --steps 100 -t 2 --backend openmp "
            "-P sonde-profile,profile.openmp"
        )
        self.check_tuned_acoustic("sonde_profile.json")

"""The analysis of waits over MPI."""

from test_waits import WaitsCase, largest


class WaitsMpi(WaitsCase):
    def test_a_delay_is_followed_down_a_chain_to_its_rank(self):
        self.check_finding("static-chain")
        cause = largest(self.file("w.json"), "cost_seconds")
        self.assertEqual(cause["most_cost"]["rank"], 0)
        self.assertEqual(cause["cost_functions"][0]["function"], "compute_forces")
        self.assertGreater(cause["passed_on_seconds"], 0)

    def test_an_imbalance_that_moves_is_found(self):
        self.check_finding("moving-strong")

    def test_a_rank_that_polls_is_waiting(self):
        self.check_finding("chain-test")

    def test_a_late_receiver_is_found(self):
        self.check_finding("receiver-large")

    def test_a_saved_trace_gives_the_same_waits_and_predictions(self):
        self.run_case(
            "static-strong",
            "wait-report(output.format=json,output=w.json),html-report,"
            "event-trace(trace.mpi,sampling,callsite)",
        )
        live, saved = self.file("w.json"), self.what_if("trace.json", "--balance", "compute_forces")
        self.assertEqual(largest(saved, "cost_seconds")["most_cost"]["rank"], 2)
        for key, value in live["efficiencies"].items():
            self.assertAlmostEqual(saved["efficiencies"][key], value, delta=0.02, msg=key)
        self.assertLess(saved["replayed"]["run_seconds"], 0.9 * saved["run_seconds"])
        self.assertIn("The costliest delay is in", (self.dir / "report.html").read_text())
        text = self.run_program("sonde whatif trace.json --speedup compute_forces=2").stdout
        self.assertRegex(text, r"(?s)^The run took .* s less .*Critical path.*compute_forces")

    def test_ranks_need_not_have_the_same_reports(self):
        program = "waits_ranks static-strong plain 0.05"
        first, second = (f"sonde run -P {one} -- {program}" for one in ("wait-report", "advice"))
        report = self.run_program(f"{first} : -n 2 {second}", ranks=2, timeout=120).stderr
        self.assertRegex(report, "(?s)The 2 ranks took.*This covers 2 of 4 ranks.*Examined")

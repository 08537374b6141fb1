"""`sonde check --pairs` on figures that are injected."""

import itertools

from check_cases import CheckCase
from sonde_tools.check.rounds import Figures, Trial, single_out

LAUNCHER = '#!/bin/sh\nexport HOSTS="$2"; shift 4; exec "$@"\n'


class CheckPairs(CheckCase):
    def pairs(self, status, hosts, *options, **variables):
        if not (launcher := self.dir / "launcher").exists():
            self.use_stand_in_miniapps()
            (self.dir / "prefix/lib").mkdir()
            (self.dir / "prefix/lib/libsonde-mpi.so.0").touch()
            launcher.write_text(LAUNCHER)
            launcher.chmod(0o755)
        variables = {"SONDE_MPIEXEC": f"{launcher} -n", "XDG_DATA_HOME": str(self.dir), **variables}
        done = self.run_program([*self.program, "--pairs", hosts, *options], status, **variables)
        return done.stdout + done.stderr

    def play(self, count, bad, fault, baseline=None):
        """The hosts that are not cleared, and the number of rounds."""
        hosts = [f"n{number}" for number in range(count)]
        names = {hosts[number] for number in bad}

        def measure(pairs):
            self.assertEqual(len({host for pair in pairs for host in pair}), 2 * len(pairs))
            return [fault if names & set(pair) else Trial(Figures(1, 1)) for pair in pairs]

        findings = single_out(hosts, measure, baseline)
        return {int(host[1:]) for host in set(hosts) - findings.cleared}, findings.rounds

    def test_any_one_or_two_bad_hosts_are_singled_out(self):
        faults = (Trial(Figures(2, 1)), Trial(Figures(1, 3)), Trial(None, "error", "it is down"))
        for count, fault in itertools.product(range(3, 13), faults):
            for bad in itertools.combinations(range(count), 1 if count < 5 else 2):
                self.assertEqual(self.play(count, bad, fault)[0], set(bad), (count, bad, fault))

    def test_few_rounds_are_enough_for_many_hosts(self):
        slow = Trial(Figures(2, 1))
        self.assertEqual(self.play(1000, [], slow), (set(), 2))
        bad = {0, 2, 4, 500, 501, 502, 999}
        self.assertEqual(self.play(1000, bad, slow), (bad, 3))
        self.assertEqual(self.play(8, range(8), slow, Figures(1, 1)), (set(range(8)), 2))

    def test_each_host_gets_a_result_that_the_fleet_reads(self):
        report = self.pairs(1, "n[1-6]", BAD="n4", SLOWER="200")
        self.assertRegex(
            report, r"\nn4 .* SLOW: 0.671 GB/s, not 1.34 GB/s; it failed with n3, n5, n"
        )
        self.assertIn("FAILED: n4 (3 rounds", report)
        self.assertEqual(self.run_program("sonde fleet . --drain").stdout, "n4\n")
        report = self.pairs(1, "n[1-6]", BAD="n1|n2", FAULT="crash")
        self.assertRegex(report, r"(?s)\nn1 .* ERROR: .*fell off the bus.*FAILED: n1, n2 \(")
        self.assertRegex(self.pairs(1, "n[1-6]", BAD="n6", FAULT="wrong"), "(?s)WRONG.*FAILED: n6 ")
        self.assertEqual(len(list(self.dir.glob("earlier/link-check-n1-*.json"))), 2)

    def test_a_baseline_catches_a_network_that_is_slow_everywhere(self):
        everywhere = {"BAD": "a|b|c", "SLOWER": "500"}
        self.assertIn("Passed, with no baseline", self.pairs(0, "a,b,c", **everywhere))
        self.assertIn("cannot read 'kpet'", self.pairs(3, "a,b", "--baselines=kpet"))
        self.pairs(0, "a,b", "--record")
        self.assertIn("\nPassed (1 round,", self.pairs(0, "a,b"))
        self.assertIn("none is singled out", self.pairs(1, "a,b,c", **everywhere))
        self.assertIn("both ranks on one node", self.pairs(1, "a,b", TOGETHER="2"))
        self.assertIn("at least two hosts", self.pairs(2, "a,a"))
        self.assertIn("needs absent", self.pairs(3, "a,b", SONDE_MPIEXEC="absent -n"))

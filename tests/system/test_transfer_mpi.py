"""`transfer -m ranks`, and the cases with ranks of `sonde check`."""

import os

from check_cases import CheckCase

RANKS = "transfer -m ranks -n 1001 -c 3 --repeat 2"
# Takes the last float off rank 1's fifth long message.
LOSSY_SEND = """
#include <mpi.h>
int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm ranks,
              MPI_Request* request) {
  static int sent;
  if (count == 4004 && to == 0 && ++sent == 5) count -= 4;
  return PMPI_Isend(data, count, type, to, tag, ranks, request);
}
"""


class TransferMpi(CheckCase):
    def test_each_direction_of_each_pair_is_measured_and_checked(self):
        result = self.result(f"{RANKS} -P sonde-profile,profile.mpi", ranks=4)
        figures = result["figures"]
        routes = ("0.2", "1.3", "2.0", "3.1")
        self.assertEqual(result["rate"], min(figures[f"ranks.{one}.rate"] for one in routes))
        self.assertAlmostEqual(result["rate"] * result["seconds"], 3 * 4004)
        latencies = [figures[f"ranks.{one}.latency_seconds"] for one in routes]
        self.assertEqual(figures["latency_seconds"], max(latencies))
        self.assertEqual(figures["ranks_on_node"], 4)
        self.assertEqual(figures["floats_checked"], 4 * 3 * 3 * 1001)
        self.assertEqual(result["verification"], {"status": "passed", "value": 0})
        for rank in self.ranks():
            self.assertEqual(rank.uses("sent", "main/latency"), (200, 1600))
            self.assertEqual(rank.uses("sent", "main/stream"), (10, 2 * (3 * 4004 + 16)))

    def test_one_lost_float_fails_the_run(self):
        self.require_mpi()
        self.require_no_sanitizer("must be the first library")
        (self.dir / "lossy.c").write_text(LOSSY_SEND)
        self.run_program(
            [os.environ["SONDE_TEST_MPICC"], "-shared", "-fPIC", "lossy.c", "-olossy.so"]
        )
        result = self.result(f"env LD_PRELOAD=./lossy.so {RANKS}", ranks=2, status=1)
        self.assertEqual(result["verification"], {"status": "failed", "value": 1})

    def test_what_cannot_be_measured_is_refused(self):
        self.assert_refused(RANKS, "even number of ranks, and has 1")
        self.assert_refused(f"{RANKS} --backend cuda", "sends from the host's memory")
        self.assert_refused(f"{RANKS} -n 600000000", "at most 500000000 floats")
        self.assert_refused(f"{RANKS} -n 500000000 -c 1000000", "smaller -n or -c", 3, ranks=2)

    def test_srun_without_pmi_starts_no_mpi_that_it_can_do_without(self):
        step = {"SLURM_JOBID": "1", "SLURM_STEP_ID": "0", "SLURM_NODELIST": "localhost"}
        done = self.run_program("transfer --version", SLURM_STEP_NUM_TASKS="4", **step)
        self.assertIn("transfer (Sonde)", done.stdout)
        self.assert_refused(RANKS, "and has 1", SLURM_STEP_NUM_TASKS="1", **step)

    def test_a_case_with_ranks_runs_also_when_a_launcher_starts_the_check(self):
        self.suite(ranks=2, verify=RANKS, measure=RANKS, region="main/stream")
        self.run_program(
            "sonde check --suite suite.json --out out --only cpu",
            ranks=1,
            XDG_DATA_HOME=str(self.dir),
        )
        row = self.rows()["CPU", "heat"]
        self.assertEqual((row["command"], row["rate_unit"]), (f"{RANKS} (on 2 ranks)", "bytes/s"))
        self.suite(ranks=2)
        report = self.check(1, "--only=cpu", SONDE_MPIEXEC="sh -c '\"$@\"'")
        self.assertIn("did not run as 2 ranks", report)

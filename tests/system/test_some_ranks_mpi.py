"""Jobs in which only some ranks run Sonde."""

from harness import table
from mpi_case import WITH_SONDE, MpiCase
from traces import ChromeTrace

# Its first calls would take any stray message, or match any stray collective.
PROGRAM = """
int main(void) {
  int rank, size, got = -1, sum = 1;
  MPI_Request requests[3];
  MPI_Comm copy;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, requests);
  MPI_Isend(&rank, 1, MPI_INT, (rank + 1) % size, 0x50DE, MPI_COMM_WORLD, requests + 1);
  MPI_Comm_idup(MPI_COMM_WORLD, &copy, requests + 2);
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, copy);
  MPI_Finalize();
  return got != (rank + size - 1) % size || sum != size;
}
"""


class SomeRanksMpi(MpiCase):
    def setUp(self):
        super().setUp()
        self.compile("plain", PROGRAM)

    def test_those_that_have_it_merge_their_reports(self):
        measured = "sonde run -P mpi-report,mpi.matrix,sonde-profile,event-trace,trace.mpi ./plain"
        report = self.run_ranks("./plain", measured, "./plain", measured, measured).stdout
        self.assertEqual(report.count("Function"), 1)
        self.assertIn("Note: This covers 3 of 5 ranks.", report)
        self.assertRegex(report, r"Note: Seconds .* waited for ranks without it: \d+\.\d")
        self.assertEqual(table(report, "From \\ To")["4"]["0"], 4)
        self.assertEqual([rank.file["rank"] for rank in self.ranks()], [1, 3, 4])
        trace = ChromeTrace(self.dir / "trace.json")
        self.assertEqual({one["rank"] for one in trace.slices}, {1, 3, 4})

    def test_one_rank_reports_alone_whether_it_would_merge_or_not(self):
        config = "mpi-report,runtime-report(aggregate_across_ranks=false)"
        done = self.run_ranks(f"sonde run -P '{config}' ./plain", "./plain")
        for report in (done.stdout, done.stderr):
            self.assertIn("Note: This is rank 0 alone, of 2.", report)

    def test_a_linked_program_with_the_profiler_off_says_nothing(self):
        self.compile("linked", PROGRAM, WITH_SONDE)
        done = self.run_ranks("./linked", "./plain", "./linked")
        self.assertEqual((done.stdout, done.stderr), ("", ""))

    def test_without_a_roll_call_a_rank_says_what_it_waits_for(self):
        text = "int main(void) { MPI_Init(0, 0); for (;;) sleep(1); }"
        self.compile("idle", "#include <unistd.h>\n" + text)
        measured = "sonde run -P mpi-report ./plain"
        report = self.run_ranks(measured, measured, SONDE_MPI_RANKS="all").stdout
        self.assertEqual((report.count("Function"), report.count("Note")), (1, 0))
        job = self.start(self.line_of([measured, "./idle"]), ranks=1, SONDE_MPI_RANKS="all")
        self.assertRegex(
            job.stderr.readline(), b"^sonde: still waiting in MPI_Init for other ranks"
        )

"""The arrows of real MPI jobs, in Perfetto's own trace processor."""

from collections import Counter

from harness import Case
from perfetto import PerfettoTrace
from traces import ChromeTrace


class PerfettoMpi(Case):
    def arrows_of(self, command, ranks):
        """Every message that the file lists has an arrow, from its sender to its receiver."""
        config = "event-trace,trace.mpi,trace.openmp"
        self.run_program(command, ranks=ranks, SONDE_CONFIG=config)
        path = self.dir / "trace.json"
        trace, written = PerfettoTrace(self, path), ChromeTrace(path)
        self.assertEqual(trace.problems, {})
        sent = Counter(
            (one["name"], one["rank"], message["to"])
            for one in written.slices
            for message in one.get("args", {}).get("messages", [])
            if "to" in message
        )
        self.assertTrue(sent)
        self.assertEqual(Counter((a.name, a.rank, b.rank) for a, b in trace.arrows), sent)
        self.assertEqual(len(trace.slices), len(written.slices) + len(trace.arrows))
        return trace.arrows

    def test_a_late_senders_arrow_ends_in_the_receive(self):
        arrows = self.arrows_of("faults_host late-sender fault", 2)
        self.assertEqual(
            [(tail.name, head.name, head.within) for tail, head in arrows],
            [("MPI_Send", "received", "MPI_Recv")] * 5,
        )

    def test_every_kind_of_call(self):
        self.arrows_of("mpi_guest every_kind_of_call", 4)

    def test_the_halos_of_a_stencil(self):
        self.arrows_of("acoustic -d 30 20 20 --nbl 4 --steps 60 -t 2 --backend openmp", 2)

    def test_the_binary_format_has_every_message_and_counts_its_bytes(self):
        config = "event-trace(trace.mpi,output.format=perfetto),sonde-profile(profile.mpi)"
        self.run_program("heat -d 9 9 9 --steps 20 --backend openmp", ranks=3, SONDE_CONFIG=config)
        trace = PerfettoTrace(self, self.dir / "trace.pftrace")
        self.assertEqual(trace.problems, {})
        for rank, profile in enumerate(self.ranks()):
            count, size = profile.uses("sent")
            self.assertEqual(sum(tail.rank == rank for tail, _ in trace.arrows), count)
            self.assertEqual(trace.counters[rank, "bytes sent"][-1][1], size)
        for tail, head in trace.arrows:
            self.assertEqual(trace.arguments[tail.id]["to"], head.rank)

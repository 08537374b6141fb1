"""The MPI source: what each kind of call counts, and its arrows."""

import re
import shutil
import sys
from collections import Counter

from harness import HAS_OTF2, Case, module, table
from traces import ChromeTrace

COMPLETIONS = ("wait", "test", "waitall", "testall", "waitany", "testany", "waitsome", "testsome")
RING = {(rank, (rank + 1) % 4): len(COMPLETIONS) + 6 for rank in range(4)}
MESSAGES = RING | {(2, 0): 1, (3, 1): 1}


class CallsMpi(Case):
    def every_call(self, config):
        return self.run_program("mpi_guest every_kind_of_call", ranks=4, SONDE_CONFIG=config)

    def test_counts_and_bytes_are_those_that_moved(self):
        self.every_call("sonde-profile,profile.mpi")
        for rank, profile in enumerate(self.ranks()):
            expected = dict.fromkeys((*COMPLETIONS, "matched"), ((1, 12), (1, 12)))
            expected["persistent"] = ((5, 60), (5, 60))
            expected["nothing"] = ((0, 0), (0, 0))
            expected["split"] = ((1, 40), (0, 0)) if rank >= 2 else ((0, 0), (1, 40))
            expected["one_sided"] = ((1, 4), (1, 200))
            found = {
                region: (profile.uses("sent", region), profile.uses("received", region))
                for region in expected
            }
            self.assertEqual(found, expected)
            ints = dict(
                Bcast=5,
                Iallreduce=6,
                Allgatherv=rank + 1,
                Scatter=7,
                Alltoall=8,
                Alltoallv=10,
                Neighbor_alltoall=18,
            )
            for name, count in ints.items():
                self.assertEqual(
                    profile.uses("collective", f"collectives/MPI_{name}"), (1, 4 * count), name
                )

    def test_the_report_and_its_matrix(self):
        report = self.every_call("mpi-report,mpi.matrix,mpi.message.size,mpi.message.count").stdout
        calls = table(report, "Function")
        self.assertEqual(
            (calls["MPI_Startall"]["Count (max)"], calls["MPI_Startall"]["Msgs sent (avg)"]), (5, 5)
        )
        self.assertEqual(
            [calls["MPI_Allgatherv"][f"Msg size ({s})"] for s in ("min", "avg", "max")], [4, 10, 16]
        )
        shares = [call["Time %"] for call in calls.values()]
        self.assertEqual(shares, sorted(shares, reverse=True))
        matrix = table(report, "From \\ To")
        self.assertEqual([matrix["2"][str(to)] for to in range(4)], [40, 200, None, 14 * 12 + 4])

    def test_messages_fall_to_regions_where_calls_are_hidden(self):
        rows = table(self.every_call("runtime-report,mpi.message.count").stderr, "Path")
        self.assertEqual(
            (rows["persistent"]["Msgs recvd (max)"], rows["collectives"]["Collectives (max)"]),
            (5, 7),
        )
        self.assertFalse([name for name in rows if name.startswith("MPI_")])
        rows = table(
            self.every_call("runtime-report,profile.mpi,mpi.include=MPI_Put").stderr, "Path"
        )
        self.assertEqual([name for name in rows if name.startswith("MPI_")], ["MPI_Put"])

    def test_each_message_has_an_arrow_that_runs_forward(self):
        self.every_call("event-trace,trace.mpi")
        arrows = ChromeTrace(self.dir / "trace.json").arrows("message")
        self.assertEqual(Counter((tail["rank"], head["rank"]) for tail, head in arrows), MESSAGES)
        for tail, head in arrows:
            self.assertLess(tail["begin"], head["end"])
            self.assertIn(
                tail["rank"], [message.get("from") for message in head["args"]["messages"]]
            )

    def test_otf2_carries_the_messages(self):
        if not HAS_OTF2 or not shutil.which("otf2-print"):
            self.skipTest("this build has no OTF2, or there is no otf2-print")
        self.every_call("event-trace,trace.mpi,output.format=otf2")
        printed = self.run_program("otf2-print --warnings-as-errors trace.otf2")
        self.assertEqual(printed.stderr, "")
        sent = re.findall(r"MPI_SEND +(\d+) +\d+ +Receiver: (\d+)", printed.stdout)
        received = re.findall(r"MPI_RECV +(\d+) +\d+ +Sender: (\d+)", printed.stdout)
        self.assertEqual(Counter((int(a), int(b)) for a, b in sent), MESSAGES)
        self.assertEqual(Counter((int(b), int(a)) for a, b in received), MESSAGES)

    def test_threads_crowds_and_reused_handles_lose_nothing(self):
        self.run_program(
            "mpi_guest threads_at_once", ranks=2, SONDE_CONFIG="sonde-profile,profile.mpi"
        )
        for rank, profile in enumerate(self.ranks()):
            for use in ("sent", "received"):
                self.assertEqual(profile.uses(use, "thread"), (900, 10_800))
                self.assertEqual(profile.uses(use, "crowd"), (600, 2400))
            pairs = [(pair["to"], pair["count"]) for pair in profile.file["traffic"]]
            self.assertEqual(pairs, [(1 - rank, 1502)])

    def test_a_stencil_run_on_one_timeline(self):
        done = self.run_program(
            "acoustic -d 30 20 20 --nbl 4 --steps 6 --halo basic -t 2 --backend openmp "
            "-P mpi-report,event-trace,trace.mpi,trace.openmp",
            ranks=2,
        )
        trace = ChromeTrace(self.dir / "trace.json")
        self.assertEqual(
            len(trace.arrows("message")),
            2 * table(done.stdout, "Function")["MPI_Isend"]["Count (max)"],
        )
        self.assertIn("omp barrier", trace.counts(rank=1, track="thread 1"))

    def test_an_mpi4py_script(self):
        self.require_mpi()
        module(self, "mpi4py")
        script = """
from mpi4py import MPI
world = MPI.COMM_WORLD
if world.rank == 0:
    world.Send(bytes(1000), 1)
    world.send("an object", 1)
else:
    world.Recv(bytearray(5000))
    print(world.recv())"""
        done = self.run_program(
            ["sonde", "run", "-P", "sonde-profile,profile.mpi", sys.executable, "-c", script],
            ranks=2,
        )
        sender, receiver = self.ranks()
        self.assertEqual(
            (done.stdout, receiver.uses("received")), ("an object\n", sender.uses("sent"))
        )
        self.assertEqual(receiver.uses("received", "MPI_Recv"), (1, 1000))

    def test_large_counts(self):
        """mpi4py makes these calls where the library has them, and otherwise the usual ones."""
        module(self, "mpi4py")
        script = """
from mpi4py import MPI
world = MPI.COMM_WORLD
other = 1 - world.rank
world.Sendrecv(bytes(10), other, recvbuf=bytearray(99))
MPI.Request.Waitall([world.Irecv(bytearray(99)), world.Isend(bytes(20), other)])
world.Allgatherv(MPI.IN_PLACE, [bytearray(70), [30, 40]])
world.Alltoallv([bytes(10), [5, 5]], [bytearray(10), [5, 5]])
world.Reduce_scatter_block(bytes(16), bytearray(8), MPI.BOR)
window = MPI.Win.Allocate(64, comm=world)
window.Fence()
window.Put(bytes(50), other)
window.Fence()
window.Free()"""
        config = "sonde-profile,profile.mpi"
        self.run_program(["sonde", "run", "-P", config, sys.executable, "-c", script], ranks=2)
        rank = self.ranks()[1]
        for use, call, size in (
            ("sent", "Sendrecv", 10),
            ("received", "Sendrecv", 10),
            ("sent", "Isend", 20),
            ("received", "Waitall", 20),
            ("collective", "Allgatherv", 40),
            ("collective", "Alltoallv", 10),
            ("collective", "Reduce_scatter_block", 16),
            ("sent", "Put", 50),
        ):
            self.assertEqual(rank.uses(use, f"MPI_{call}"), (1, size), call)

    def test_another_mpi_library_is_left_alone(self):
        self.require_mpi()
        (self.dir / "stub.c").write_text(
            "int MPI_Init() { return 0; }\nint MPI_Barrier(int comm) { return comm; }"
        )
        (self.dir / "app.c").write_text(
            "int MPI_Init(), MPI_Barrier(int);\nint main() { return MPI_Init() + MPI_Barrier(42); }"
        )
        self.run_program("cc -shared -fPIC stub.c -o libstub.so")
        self.run_program("cc app.c ./libstub.so -o app")
        self.assertIn(
            "not the one that Sonde was built with",
            self.run_program("sonde run -P mpi-report ./app", 42).stdout,
        )

"""The events of a trace that join ranks."""

import sys
from collections import defaultdict

from harness import module
from mpi_case import WITH_SONDE, MpiCase
from played import played

TRACE = "sonde run -P event-trace,trace.mpi --"


class JoinsMpi(MpiCase):
    def trace(self, command, ranks=3):
        self.run_program(f"{TRACE} {command}", ranks=ranks)
        return played(self)

    def messages(self, events):
        """Pairs of a send and its receive. It checks that requests pair too."""
        sends, receives, begun, ended = {}, {}, {}, {}

        def add(table, key, event):
            self.assertIs(table.setdefault(key, event), event)

        for one in events:
            if one.kind in ("send", "receive"):
                self.assertGreater(one.link, 0, one)
                ends = (one.rank, one.peer) if one.kind == "send" else (one.peer, one.rank)
                key = one.communicator, ends, one.tag, one.link
                add(sends if one.kind == "send" else receives, key, one)
            if one.request:
                is_end = one.kind in ("receive", "complete")
                add(ended if is_end else begun, (one.rank, one.request), one)
        self.assertEqual(sends.keys(), receives.keys())
        for key, end in ended.items():
            self.assertEqual(begun[key].kind == "post", end.kind == "receive")
        self.unended = [one for key, one in begun.items() if key not in ended]
        self.assertEqual([one.bytes for one in sends.values()], [receives[k].bytes for k in sends])
        return [(sends[key], receives[key]) for key in sends]

    def collectives(self, events):
        """The events of each, whose members must agree on what it is."""
        meetings = defaultdict(list)
        for one in events:
            if one.kind == "collective":
                meetings[one.communicator, one.link].append(one)
        for members in meetings.values():
            self.assertEqual(len({(one.row, one.join) for one in members}), 1, members)
            self.assertEqual(len({one.rank for one in members}), len(members), members)
            self.assertGreater(len(members), 1, members)
        return list(meetings.values())

    def test_each_receive_has_the_number_of_its_send(self):
        events = self.trace("mpi_joins messages")
        pairs = {send.bytes: (send, receive) for send, receive in self.messages(events)}
        self.assertEqual(sorted(pairs), [*range(1, 16), 1 << 20])
        self.assertEqual([(one.kind, one.tag) for one in self.unended], [("post", 6)])

        def sizes(condition):
            return sorted(size for size, pair in pairs.items() if condition(*pair))

        self.assertEqual(sizes(lambda send, _: send.communicator != 0), [2, 11, 12])
        self.assertEqual(sizes(lambda send, _: send.join == "synchronous"), [9, 10])
        self.assertEqual(sizes(lambda _, receive: receive.join == "any_source"), [5, 9, 10])
        self.assertEqual(sizes(lambda send, _: send.request), [1, 2, 10, 11, 12, 1 << 20])
        self.assertEqual(sizes(lambda _, got: got.request), [*range(3, 10), 11, 12, 13])
        completes = {one.request: one.row for one in events if one.kind == "complete"}
        self.assertEqual(completes[pairs[10][0].request], "MPI_Wait")
        posts = {one.row for one in events if one.kind == "post"}
        self.assertEqual(posts, {"MPI_Irecv", "MPI_Mprobe", "MPI_Start"})

    def test_members_agree_on_a_communicator_and_no_two_have_one_id(self):
        events = self.trace("mpi_joins communicators")
        self.assertEqual(len(self.messages(events)), 1)
        meetings = self.collectives(events)
        reductions = [members for members in meetings if members[0].row == "MPI_Allreduce"]
        self.assertEqual(len({members[0].communicator for members in reductions}), 10)
        for members in reductions:
            self.assertEqual(sum(1 << one.rank for one in members), members[0].bytes)
        between = [members[0].row for members in meetings if members[0].join == "neighbours"]
        self.assertEqual(between, ["MPI_Intercomm_create", "MPI_Comm_dup", "MPI_Allreduce"])
        self.assertEqual(len(meetings), 21)

    def test_collectives_say_who_needs_whom(self):
        events = self.trace("mpi_joins collectives")
        meetings = self.collectives(events)
        self.assertEqual(
            [(m[0].row[4:], m[0].join, m[0].link, [one.peer for one in m]) for m in meetings],
            [
                ("Comm_split", "all", 1, [0, 0, 0]),
                ("Bcast", "from_root", 1, [2, 2, 2]),
                ("Gather", "to_root", 2, [1, 1, 1]),
                ("Scan", "prefix", 3, [2, 1, 0]),
                ("Alltoall", "all", 4, [0, 0, 0]),
                ("Ireduce", "to_root", 5, [2, 2, 2]),
                ("Win_allocate", "all", 2, [0, 0, 0]),
                ("Win_fence", "all", 1, [0, 0, 0]),
                ("Win_free", "all", 2, [0, 0, 0]),
                ("File_open", "all", 3, [0, 0, 0]),
                ("File_write_at_all", "all", 1, [0, 0, 0]),
                ("File_close", "all", 2, [0, 0, 0]),
                ("Comm_dup", "all", 4, [0, 0, 0]),
                ("Barrier", "all", 5, [0, 0, 0]),
            ],
        )
        self.assertEqual([members[0].bytes for members in meetings[1:6]], [8, 8, 8, 24, 8])
        completes = [(one.rank, one.request) for one in events if one.kind == "complete"]
        self.assertEqual(completes, [(one.rank, one.request) for one in meetings[5]])

    def test_persistent_collectives_that_start_in_any_order(self):
        self.require_mpi_4()
        events = self.trace("mpi_joins persistent")
        self.messages(events)
        self.assertEqual(self.unended, [])
        self.assertEqual(
            sorted((m[0].join, m[0].peer, m[0].link, len(m)) for m in self.collectives(events)),
            [("all", 0, 1, 3), ("all", 0, 2, 3), ("from_root", 2, 1, 3), ("from_root", 2, 2, 3)],
        )

    def test_threads_that_make_communicators_at_once(self):
        events = self.trace("mpi_threads 120", ranks=2)
        pairs = self.messages(events)
        self.assertEqual((len(pairs), self.unended), (2 * 3 * 90, []))
        # Each thread has a tag, a communicator that it replaces once, and the shared one.
        self.assertEqual(len({(send.communicator, send.tag) for send, _ in pairs}), 3 * 3)
        self.assertEqual(len(self.collectives(events)), 4 + 3 * (30 + 1))

    def test_a_communicator_from_before_the_profiler_was_configured(self):
        self.compile(
            "late",
            """void* sonde_manager_create(void);
            int sonde_manager_add(void*, const char*);
            void sonde_manager_start(void*);
            int main(void) {
              MPI_Comm first, second;
              int rank, data[2] = {0};
              MPI_Init(0, 0);
              MPI_Comm_rank(MPI_COMM_WORLD, &rank);
              int other = 1 - rank;
              MPI_Comm_dup(MPI_COMM_WORLD, &first);
              void* manager = sonde_manager_create();
              sonde_manager_add(manager, "event-trace,trace.mpi");
              sonde_manager_start(manager);
              MPI_Comm_dup(MPI_COMM_WORLD, &second);
              MPI_Sendrecv_replace(data, 1, MPI_INT, other, 0, other, 0, first, MPI_STATUS_IGNORE);
              MPI_Sendrecv_replace(data, 2, MPI_INT, other, 0, other, 0, second, MPI_STATUS_IGNORE);
              return MPI_Finalize();
            }""",
            f"{WITH_SONDE} -lsonde",
        )
        self.run_program("./late", ranks=2)
        pairs = self.messages(played(self))
        self.assertEqual((len(pairs), len({send.communicator for send, _ in pairs} - {0})), (4, 2))

    def test_mpi4py(self):
        self.require_no_sanitizer("fails Python for its leaks")
        module(self, "mpi4py")
        (self.dir / "ring.py").write_text(
            "from mpi4py import MPI\n"
            "comm = MPI.COMM_WORLD.Dup()\n"
            "comm.sendrecv('x' * comm.rank, 1 - comm.rank)\n"
            "comm.Barrier()\n"
        )
        events = self.trace(f"{sys.executable} ring.py", ranks=2)
        pairs = self.messages(events)
        barrier = self.collectives(events)[-1]
        self.assertEqual([send.communicator for send, _ in pairs], [barrier[0].communicator] * 2)
        self.assertNotEqual(barrier[0].communicator, 0)

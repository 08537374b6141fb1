"""The MPI source misses no function, and no bytes without saying so."""

import fnmatch
import re
import sys
from pathlib import Path

from harness import table
from mpi_case import LIB, MpiCase

# Prints those of its arguments for which the loader finds an entry point, and Sonde a wrapper.
FOLLOWED = """
import ctypes as c, sys
library, wrappers = c.CDLL(sys.argv[1]), c.CDLL(sys.argv[2])
wrap = c.CFUNCTYPE(c.c_void_p, c.c_char_p, c.c_void_p).in_dll(wrappers, "sonde_mpi_wrappers")
for name in sys.argv[3:]:
    place = (c.c_char_p * 4)()
    if hasattr(library, name) and c.CDLL(None).dladdr(library[name], place):
        has_wrapper = name == "MPI_Pcontrol" or wrap(name.encode(), 8) != 8
        if b"libsonde-mpi" in place[0] and has_wrapper:
            print(name)
"""

# After MPI has freed a call's handles, and before Sonde sees that, another thread gets them for
# messages of three ints. It finishes half of its requests at once, and half at the next call.
MEDDLER = """
#include <pthread.h>
enum { n = 150 };
static MPI_Request late[2 * n];
static int is_open;
void* finish_late(void* unused) {
  if (is_open) MPI_Waitall(2 * n, late, MPI_STATUSES_IGNORE);
  return unused;
}
static void post(MPI_Request* requests, int tag) {
  static int in[2][n][3], out[3];
  for (int i = 0; i < n; ++i) {
    MPI_Issend(out, 3, MPI_INT, 0, tag, MPI_COMM_WORLD, requests + n + i);
    MPI_Irecv(in[tag - 1][i], 3, MPI_INT, 0, tag, MPI_COMM_WORLD, requests + i);
  }
}
static void* meddle(void* unused) {
  static int turn;
  MPI_Request soon[2 * n];
  if (++turn % 2) post(soon, 1), MPI_Waitall(2 * n, soon, MPI_STATUSES_IGNORE);
  finish_late(0);
  post(late, 2);
  is_open = 1;
  return unused;
}
static int after(int result) {
  pthread_t other;
  pthread_create(&other, 0, meddle, 0);
  pthread_join(other, 0);
  return result;
}
#define R int c, MPI_Request* r
int MPI_Waitany(R, int* i, MPI_Status* s) { return after(PMPI_Waitany(c, r, i, s)); }
int MPI_Testany(R, int* i, int* d, MPI_Status* s) { return after(PMPI_Testany(c, r, i, d, s)); }
int MPI_Waitsome(R, int* d, int* i, MPI_Status* s) { return after(PMPI_Waitsome(c, r, d, i, s)); }
int MPI_Testsome(R, int* d, int* i, MPI_Status* s) { return after(PMPI_Testsome(c, r, d, i, s)); }
int MPI_Testall(R, int* d, MPI_Status* s) { return after(PMPI_Testall(c, r, d, s)); }
"""

# Each call finishes 200 receives of one int twice. The first request is persistent.
MANY_REQUESTS = """
void* finish_late(void*);
int main(void) {
  enum { n = 200 };
  int in[n], at[n], level, done;
  MPI_Request all[n];
  MPI_Init_thread(0, 0, MPI_THREAD_MULTIPLE, &level);
  MPI_Recv_init(in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, all);
  for (int round = 0; round < 10; ++round) {
    MPI_Start(all);
    for (int i = 1; i < n; ++i) MPI_Irecv(in + i, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, all + i);
    MPI_Testall(n, all, &done, MPI_STATUSES_IGNORE);  // in vain
    for (int i = 0; i < n; ++i) MPI_Send(&i, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    for (int left = n, call = round / 2; left > 0; left -= call == 4 ? done * n : done) {
      done = 1;
      if (call == 0) MPI_Waitany(n, all, at, MPI_STATUS_IGNORE);
      if (call == 1) MPI_Testany(n, all, at, &done, MPI_STATUS_IGNORE);
      if (call == 2) MPI_Waitsome(n, all, &done, at, MPI_STATUSES_IGNORE);
      if (call == 3) MPI_Testsome(n, all, &done, at, MPI_STATUSES_IGNORE);
      if (call == 4) MPI_Testall(n, all, &done, MPI_STATUSES_IGNORE);
    }
    MPI_Waitany(n, all, at, MPI_STATUS_IGNORE);  // of no active request
  }
  finish_late(0);
  MPI_Request_free(all);
  MPI_Finalize();
}
"""


def omissions(profile):
    return {one["what"]: one["amount"] for one in profile.file.get("omissions", [])}


class AmountsMpi(MpiCase):
    def profiles(self, scenario, ranks=4):
        self.run_program(
            f"mpi_guest {scenario}", ranks=ranks, SONDE_CONFIG="sonde-profile,profile.mpi"
        )
        return self.ranks()

    def assert_ints(self, profiles, use, expected):
        """For each path, the ints that each rank's one call moved."""
        found = {path: [rank.uses(use, path) for rank in profiles] for path in expected}
        self.assertEqual(found, {path: [(1, 4 * n) for n in ns] for path, ns in expected.items()})

    def test_every_function_of_the_header_is_followed_or_local(self):
        self.require_no_sanitizer("cannot be preloaded into Python")
        declared = set(re.findall(r"\w[\s*]+(MPI_\w+)\s*\((?![^()]*\)\s*\()", self.header()))
        declared = {name for name in declared if not name.isupper()}
        self.assertGreater(len(declared), 380)
        script = [sys.executable, "-c", FOLLOWED, self.mpi_library()]
        script += [LIB / "libsonde-mpi-wrappers.so", *declared]
        followed = self.run_program(["sonde", "run", "-P", "runtime-report", *script]).stdout
        text = Path(__file__).with_name("mpi_local_functions.txt").read_text()
        patterns = [f"MPI_{word}" for word in re.sub("#.*", "", text).split()]
        local = {
            name
            for name in declared
            if any(fnmatch.fnmatchcase(name.removesuffix("_c"), one) for one in patterns)
        }
        self.assertEqual(set(followed.split()), declared - local)

    def test_two_groups_topologies_and_files(self):
        ranks = self.profiles("awkward_amounts")
        self.assert_ints(
            ranks,
            "collective",
            {
                "groups/MPI_Bcast": [5, 5, 0, 0],
                "groups/MPI_Reduce": [6, 0, 0, 0],
                "groups/MPI_Gather": [7, 0, 0, 0],
                "groups/MPI_Scatter": [8, 0, 0, 0],
                "groups/MPI_Allreduce": [9, 9, 9, 9],
                "groups/MPI_Allgather": [3, 2, 2, 2],
                "groups/MPI_Alltoall": [12, 4, 4, 4],
                "groups/MPI_Alltoallv": [6, 1, 2, 3],
                "groups/MPI_Reduce_scatter_block": [6, 6, 6, 6],
                "line/MPI_Neighbor_alltoall": [3, 6, 6, 3],
                "line/MPI_Neighbor_alltoallv": [2, 3, 3, 1],
                "line/MPI_Neighbor_allgather": [5, 5, 5, 5],
                "point/MPI_Neighbor_alltoall": [0, 0, 0, 0],
                "point/MPI_Neighbor_allgather": [0, 0, 0, 0],
                "star/MPI_Neighbor_alltoall": [9, 3, 3, 3],
                "fan/MPI_Neighbor_alltoall": [9, 0, 0, 0],
                "fan/MPI_Neighbor_allgather": [5, 0, 0, 0],
            },
        )
        self.assertEqual([(one["to"], one["bytes"]) for one in ranks[0].file["traffic"]], [(3, 44)])
        written = {"write_at_all": 10, "iwrite_at": 3, "write_ordered": 2}
        self.assert_ints(
            ranks, "written", {f"files/MPI_File_{call}": [n] * 4 for call, n in written.items()}
        )
        self.assert_ints(
            ranks,
            "read",
            {
                "files/MPI_File_read_at": [40, 30, 20, 10],
                "files/MPI_Wait": [4] * 4,
                "files/MPI_File_read_at_all_end": [5] * 4,
            },
        )
        self.assertEqual([rank.visits()["MPI_Finalize"] for rank in ranks], [1] * 4)
        self.assertEqual(omissions(ranks[0]), {})
        report = self.run_program("sonde report -P mpi-report,mpi.message.size sonde_profile.json")
        calls = table(report.stdout, "Function")
        self.assertEqual(calls["MPI_File_write_at_all"]["Bytes written"], 160)
        self.assertEqual(calls["MPI_File_read_at"]["Bytes read"], 400)

    def test_requests_from_before_measuring_and_pcontrol(self):
        done = self.run_program(
            "mpi_guest requests_from_before sonde-profile,profile.mpi,mpi-report", ranks=4
        )
        for rank in self.ranks():
            for use in ("sent", "received"):
                found = [rank.uses(use, region) for region in ("early", "paused", "unseen")]
                self.assertEqual(found, [(2, 24), (2, 40), (0, 0)])
            self.assertEqual(rank.visits()["MPI_Barrier"], 1)
            self.assertFalse({"MPI_Send", "MPI_Wait", "MPI_Send_init"} & rank.visits().keys())
        self.assertRegex(done.stdout, r"Note: MPI calls left out .*MPI_Pcontrol.*: 20\.")
        self.assertRegex(done.stdout, r"Note: Starts of persistent requests .*: 4\.")
        self.assertRegex(done.stdout, r"Note: Receives and reads that .* freed .*: 4\.")

    def test_partitions_persistent_collectives_and_isendrecv(self):
        self.require_mpi_4()
        for rank in self.profiles("calls_of_mpi_4"):
            for use in ("sent", "received"):
                self.assertEqual(rank.uses(use, "partitions"), (2, 96))
                self.assertEqual(rank.uses(use, "exchange"), (2, 32))
            self.assertEqual(rank.visits()["partitions/MPI_Pready_range"], 2)
            self.assertEqual(rank.uses("collective", "collectives/MPI_Startall"), (4, 96))
            self.assertEqual(
                [amount for what, amount in omissions(rank).items() if "Isendrecv" in what],
                [2] if "MPIR_" in self.header() else [],  # MPICH
            )

    def test_with_sessions_alone_each_rank_reports_and_says_so(self):
        self.require_mpi_4()
        config = "mpi-report(mpi.matrix,output=rank%rank%.txt)"
        self.run_program("mpi_guest sessions_alone", ranks=2, SONDE_CONFIG=config)
        report = (self.dir / "rank1.txt").read_text()
        self.assertIn("Note: This is rank 1 alone, of 2.", report)
        self.assertIn("MPI_Session_finalize", table(report, "Function"))
        self.assertEqual(table(report, "From \\ To")["1"]["0"], 12)

    def test_a_spawned_process_needs_no_sonde(self):
        self.compile(
            "spawn",
            """int main(int argc, char** argv) {
              MPI_Comm other;
              int numbers[3] = {0};
              MPI_Init(0, 0);
              MPI_Comm_get_parent(&other);
              MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
              if (other != MPI_COMM_NULL) {
                MPI_Recv(numbers, 3, MPI_INT, 0, MPI_ANY_TAG, other, MPI_STATUS_IGNORE);
              } else if (MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                                        &other, MPI_ERRCODES_IGNORE) == MPI_SUCCESS) {
                MPI_Send(numbers, 3, MPI_INT, 0, 0, other);
              } else {
                puts("cannot spawn");
                return MPI_Finalize();
              }
              MPI_Comm_disconnect(&other);
              return MPI_Finalize();
            }""",
        )
        done = self.run_ranks("sonde run -P sonde-profile,profile.mpi,output=p%pid% ./spawn")
        if "cannot spawn" in done.stdout:
            self.skipTest("this MPI library cannot spawn")
        profiles = [self.profile(name) for name in self.files() if name.endswith(".json")]
        (parent,) = (one for one in profiles if "MPI_Comm_spawn" in one.rows)
        self.assertEqual((parent.uses("sent"), parent.file.get("traffic", [])), ((1, 12), []))
        self.assertIn("MPI_Comm_disconnect", parent.rows)

    def test_a_call_over_many_requests_keeps_the_handles_that_it_frees(self):
        """A tool beneath Sonde lets another thread work before each such call returns."""
        self.compile("meddler.so", MEDDLER)
        self.compile("many", MANY_REQUESTS, "-l:meddler.so -pthread")
        self.run_program("sonde run -P sonde-profile,profile.mpi ./many", ranks=1)
        profile = self.profile()
        for call in ("Waitany", "Testany", "Waitsome", "Testsome", "Testall"):
            with self.subTest(call):
                self.assertEqual(profile.uses("received", f"MPI_{call}"), (2 * 200, 2 * 200 * 4))
        self.assertEqual(profile.uses("received"), profile.uses("sent"))
        self.assertEqual(omissions(profile), {})

    def test_a_failed_receive_among_many_is_noted(self):
        self.compile(
            "short",
            """int main(void) {
              int in[40], out[2] = {0}, index;
              MPI_Request requests[40];
              MPI_Init(0, 0);
              MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
              MPI_Comm_rank(MPI_COMM_WORLD, &index);
              int is_sender = index;
              for (int i = 0; i < 40; ++i) {
                int ints = i == 39 ? 2 : 1;
                if (is_sender) MPI_Isend(out, ints, MPI_INT, 0, i, MPI_COMM_WORLD, requests + i);
                else MPI_Irecv(in + i, 1, MPI_INT, 1, i, MPI_COMM_WORLD, requests + i);
              }
              for (int i = 0; i < 40; ++i) MPI_Waitany(40, requests, &index, MPI_STATUS_IGNORE);
              MPI_Finalize();
            }""",
        )
        self.run_program("sonde run -P sonde-profile,profile.mpi ./short", ranks=2)
        receiver = self.ranks()[0]
        self.assertEqual(receiver.uses("received"), (39, 39 * 4))
        self.assertEqual(list(omissions(receiver).values()), [1])

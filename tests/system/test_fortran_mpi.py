"""MPI from Fortran: each call counts once, with its bytes and its line, through each binding."""

import re
import shutil
from collections import Counter
from pathlib import Path

from harness import ROOT, table
from mpi_case import MPICC, MpiCase

SOURCE = ROOT / "tests/programs/mpi_fortran.F90"
LOCAL = {"MPI_Comm_rank", "MPI_Type_contiguous", "MPI_Type_commit"}
# The count and the bytes on each rank, as docs/parallel.md defines them for C.
USES = {
    "MPI_Send": {"sent": (1, 40)},
    "MPI_Recv": {"received": (1, 40)},
    "MPI_Sendrecv": {"sent": (1, 48), "received": (1, 48)},
    "MPI_Isend": {"sent": (1, 56)},
    "MPI_Waitall": {"received": (1, 56)},
    "MPI_Ssend": {"sent": (1, 72)},
    "MPI_Waitany": {"received": (1, 72)},
    "MPI_Allreduce": {"collective": (1, 24)},
    "MPI_Allgather": {"collective": (1, 32)},
    "MPI_Alltoallv": {"collective": (1, 32)},
    "MPI_Alltoallw": {"collective": (1, 32)},
    "MPI_Ibcast": {"collective": (1, 88)},
    "MPI_Barrier": {"collective": (1, 0)},
    "MPI_Put": {"sent": (1, 96)},
    "MPI_File_write": {"written": (1, 104)},
}
CONFIG = "mpi-report(callsite,max_column_width=99),sonde-profile(profile.mpi)"


def calls_in_the_source():
    """The name of each call that is followed, by its line."""
    lines = enumerate(SOURCE.read_text().splitlines(), 1)
    found = {number: re.search(r"call (MPI_\w+)", line) for number, line in lines}
    return {number: call[1] for number, call in found.items() if call and call[1] not in LOCAL}


class FortranMpi(MpiCase):
    def compile_fortran(self, words):
        self.require_no_sanitizer("must be linked into every program")
        compiler = Path(MPICC).with_name(Path(MPICC).name.replace("mpicc", "mpif90"))
        if "mpif90" not in compiler.name or not compiler.exists() or not shutil.which("gfortran"):
            self.skipTest("this MPI library has no Fortran compiler")
        self.run_program(f"{compiler} -g {words} -o calls")

    def check(self, flags):
        self.compile_fortran(f"{flags} {SOURCE}")
        report = self.run_program(f"sonde run -P {CONFIG} ./calls", ranks=2, timeout=120).stdout

        calls = calls_in_the_source()
        sites = re.findall(r"^(MPI_\w+) +(\w+) mpi_fortran\.F90:(\d+) ", report, re.M)
        self.assertEqual(
            {function for _, function, _ in sites},
            {"calls", "point_to_point", "collectives", "windows_and_files"},
        )
        # gfortran gives a call through a generic interface the first line of its procedure.
        exact = {name for name, _, line in sites if calls.get(int(line)) == name}
        self.assertLessEqual({"MPI_Send", "MPI_Allreduce", "MPI_Put"}, exact, report)
        if "WITH" not in flags:
            self.assertEqual({int(line): name for name, _, line in sites}, calls, report)
        self.run_program("sonde report sonde_profile.json -P mpi-report,output=plain")
        rows = table((self.dir / "plain").read_text(), "Function")
        self.assertEqual(
            {n: row["Count (max)"] for n, row in rows.items()}, Counter(calls.values())
        )
        for rank in self.ranks():
            uses = {
                row["name"]: {use: (one["count"], one["bytes"]) for use, one in row["uses"].items()}
                for row in rank.rows.values()
                if "uses" in row
            }
            self.assertEqual(uses, USES)

    def test_the_include_file(self):
        self.check("-fallow-argument-mismatch")

    def test_the_module(self):
        self.check("-DWITH_MODULE")

    def test_the_module_of_fortran_2008(self):
        self.check("-DWITH_F08")

    def test_samples_show_a_call_by_its_name_in_c(self):
        (self.dir / "spin.F90").write_text("""program spin
            use mpi_f08
            logical :: has_come
            real :: seconds = 0
            call MPI_Init()
            do while (seconds < 0.3)
              do i = 1, 10000
                call MPI_Iprobe(0, 0, MPI_COMM_WORLD, has_come, MPI_STATUS_IGNORE)
              end do
              call cpu_time(seconds)
            end do
            call MPI_Finalize()
          end""")
        self.compile_fortran("spin.F90")
        report = self.run_program("sonde run -P sample-report,callpath ./calls", ranks=1).stderr
        self.assertRegex(report, r"\n( +)spin .*\n(\1  .*\n)*\1  MPI_Iprobe .*\n(?!\1   )")
        self.assertNotRegex(report, "sonde|opal|ompi_|MPIR_|MPID")

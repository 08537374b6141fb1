"""One Sonde measures programs of Open MPI and of MPICH."""

import os
import shutil
from pathlib import Path

from harness import ROOT, table
from mpi_case import LIB, WITH_SONDE, MpiCase

FAMILY, _, HEADER = os.environ.get("SONDE_TEST_OTHER_MPI", "").partition(":")
PROFILE = "sonde-profile,profile.mpi"

RING = """
int run(void) {
  int rank, sum, sent[5] = {0}, received[8];
  MPI_Request request;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Irecv(received, 8, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &request);
  MPI_Send(sent, 5, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return MPI_Finalize() + sum - 1;
}
"""
MAIN = "int main(void) { return run(); }"


class FamiliesMpi(MpiCase):
    def other(self, tool):
        """The mpicc or mpiexec of the family that the miniapps were not built with."""
        if not FAMILY:
            self.skipTest("only one of Open MPI and MPICH was found")
        beside = shutil.which(tool, path=Path(HEADER).parents[1] / "bin")
        found = beside or shutil.which(f"{tool}.{FAMILY}")
        return found or self.skipTest(f"there is no {tool} of {FAMILY}")

    def compile_other(self, name, text, flags=""):
        self.require_no_sanitizer("must be linked into every program")
        (self.dir / "other.c").write_text("#include <mpi.h>\n" + text)
        library = Path(self.other("mpicc")).parents[1] / "lib"
        command = f"{self.other('mpicc')} other.c -o {name} -Wl,-rpath,{library} {flags}"
        self.run_program(command, MPICH_CC="cc", OMPI_CC="cc")

    def run_other(self, command, **variables):
        return self.run_program(f"{self.other('mpiexec')} -n 2 {command}", **variables)

    def assert_ring_was_measured(self):
        ranks = self.ranks()
        self.assertEqual(len(ranks), 2)
        for rank in ranks:
            self.assertEqual(rank.uses("sent", "MPI_Send"), (1, 20))
            self.assertEqual(rank.uses("received", "MPI_Wait"), (1, 20))
            self.assertEqual(rank.uses("collective", "MPI_Allreduce"), (1, 4))
        (self.dir / "sonde_profile.json").unlink()

    def test_programs_of_both_families_are_measured(self):
        self.compile_other("other", RING + MAIN)
        self.run_other(f"sonde run -P {PROFILE} ./other")
        self.assert_ring_was_measured()
        self.compile("own", RING + MAIN)
        self.run_program(f"sonde run -P {PROFILE} ./own", ranks=2)
        self.assert_ring_was_measured()

    def test_a_program_of_the_other_family_may_link_sonde(self):
        self.compile_other("linked", RING + MAIN, WITH_SONDE)
        done = self.run_other("./linked", SONDE_CONFIG=f"mpi-report(output=stdout),{PROFILE}")
        self.assert_ring_was_measured()
        self.assertEqual(table(done.stdout, "Function")["MPI_Send"]["Count (max)"], 1)
        self.assertNotIn("Note", done.stdout)

    def test_the_other_family_in_a_plugin_as_in_python(self):
        self.compile_other("plugin.so", RING, "-shared -fPIC")
        main = """int main(void) {
          int status = ((int (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "run"))();
          return status || dlsym(RTLD_DEFAULT, "PMPI_Init");
        }"""
        self.compile("host", main, with_mpi=False)
        self.run_other(f"sonde run -P {PROFILE} ./host")
        self.assert_ring_was_measured()

    def test_adiak_knows_the_job_of_the_other_family(self):
        main = """#include <adiak.h>
        int main(void) {
          MPI_Comm world = MPI_COMM_WORLD;
          MPI_Init(0, 0);
          adiak_init(&world);
          return adiak_job_size() + MPI_Finalize();
        }"""
        flags = f"-I{ROOT}/profiler/compat/include -I{ROOT}/profiler/include {WITH_SONDE}"
        self.compile_other("adiak", main, f"{flags} -lsonde-adiak")
        self.run_other("./adiak", SONDE_CONFIG=PROFILE)
        self.assertEqual([rank.file["metadata"]["jobsize"] for rank in self.ranks()], ["2", "2"])

    def test_an_mpich_that_cannot_be_measured_is_left_alone_with_a_hint(self):
        stub = """int MPIR_Dup_fn() { return 0; }
        int PMPI_Get_library_version() { return 0; }
        int MPI_Init() { return 0; }
        int MPI_Bcast(int number) { return number; }"""
        self.compile("libstub.so", stub, with_mpi=False)
        main = "int MPI_Init(), MPI_Bcast(int);\nint main() { return MPI_Init() + MPI_Bcast(42); }"
        self.compile("stubbed", main, "-lstub", with_mpi=False)
        report = " ".join(self.run_program("sonde run -P mpi-report ./stubbed", 42).stdout.split())
        has_mpich = (LIB / "libsonde-mpi-wrappers-mpich.so").exists()
        cause = "older than the MPICH" if has_mpich else "not the one"
        self.assertIn(f"{cause} that Sonde was built with (set MPICH_ROOT", report)

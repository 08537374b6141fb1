"""Small MPI programs, compiled by the tests that run them."""

import os
import re
import shlex

from harness import BIN, MPIEXEC, Case

MPICC = os.environ.get("SONDE_TEST_MPICC", "")
LIB = BIN.parent / "lib"
WITH_SONDE = f"-L{LIB} -Wl,-rpath,{LIB},--push-state,--no-as-needed -lsonde-mpi -Wl,--pop-state"
HEADERS = "#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <stdio.h>\n#include <stdlib.h>\n"


class MpiCase(Case):
    def setUp(self):
        self.require_mpi()
        super().setUp()

    def compile(self, name, text, flags="", with_mpi=True):
        self.require_no_sanitizer("must be linked into every program")
        (self.dir / f"{name}.c").write_text(HEADERS + "#include <mpi.h>\n" * with_mpi + text)
        kind = "-shared -fPIC" if name.endswith(".so") else ""
        compiler = MPICC if with_mpi else "cc"
        self.run_program(f"{compiler} {kind} {name}.c -o {name} -L. -Wl,-rpath,{self.dir} {flags}")

    def line_of(self, commands):
        """What follows the launcher and its first count, for a job of one rank for each command."""
        return f" : {shlex.split(MPIEXEC)[-1]} 1 ".join(commands)

    def run_ranks(self, *commands, **variables):
        return self.run_program(self.line_of(commands), ranks=1, timeout=120, **variables)

    def mpi_library(self):
        libraries = self.run_program(["ldd", BIN / "mpi_threads"]).stdout
        return re.search(r"libmpi\w*\.so\S* => (\S+)", libraries)[1]

    def header(self):
        (self.dir / "header.c").write_text("#include <mpi.h>\nversion MPI_VERSION")
        return self.run_program(f"{MPICC} -E -P header.c").stdout

    def require_mpi_4(self):
        if int(self.header().split()[-1]) < 4:
            self.skipTest("this MPI library does not have MPI 4")

"""Sonde beside another PMPI tool: both see each of the program's calls, and the tool no others."""

from harness import table
from mpi_case import LIB, WITH_SONDE, MpiCase

# PASS(name) is the function to which a tool passes a call. At the end it makes a call of its own.
TOOL = """
static int barriers, others;
static const char* phase = "none";
int MPI_Init(int* argc, char*** argv) { return PASS(Init)(argc, argv); }
int MPI_Barrier(MPI_Comm comm) { ++barriers; return PASS(Barrier)(comm); }
int MPI_Send(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  ++others;
  return PASS(Send)(data, count, type, to, tag, comm);
}
int MPI_Comm_free(MPI_Comm* comm) { ++others; return PASS(Comm_free)(comm); }
int MPI_Pcontrol(int level, ...) {
  __builtin_va_list rest;
  __builtin_va_start(rest, level);
  if (__builtin_va_arg(rest, double) == 0.5) phase = __builtin_va_arg(rest, const char*);
  return 0;
}
int MPI_Finalize(void) {
  PASS(Barrier)(MPI_COMM_WORLD);
  int result = PASS(Finalize)();
  fprintf(stderr, "tool: %d barriers, %d others, phase %s\\n", barriers, others, phase);
  return result;
}
"""
NEXT = '#define PASS(name) ((__typeof__(&MPI_##name))dlsym(RTLD_NEXT, "{}MPI_" #name))\n'
KINDS = {
    "calls_pmpi": "#define PASS(name) PMPI_##name\n" + TOOL,  # as mpiP does
    "calls_the_next": NEXT.format("") + TOOL,
    "defines_pmpi": NEXT.format("P")  # as Darshan does
    + TOOL
    + "".join(
        f'__typeof__(MPI_{name}) PMPI_{name} __attribute__((alias("MPI_{name}")));\n'
        for name in ("Init", "Barrier", "Send", "Comm_free", "Finalize")
    ),
}
PROGRAM = """
int main(void) {
  int sum = 1;
  MPI_Init(0, 0);
  MPI_Pcontrol(1, 0.5, "solve");
  for (int call = 0; call < 3; ++call) MPI_Barrier(MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return MPI_Finalize() + sum - 2;
}
"""


class ToolsMpi(MpiCase):
    def check(self, command, barriers=3, **variables):
        done = self.run_program(command, ranks=2, **variables)
        self.assertEqual(done.stderr.count("tool: 3 barriers, 0 others, phase solve\n"), 2, done)
        self.assertEqual(done.stdout.count("Function"), 1, done.stdout)
        counts = {name: row["Count (min)"] for name, row in table(done.stdout, "Function").items()}
        self.assertEqual(
            counts, {"MPI_Init": 1, "MPI_Barrier": barriers, "MPI_Allreduce": 1, "MPI_Finalize": 1}
        )
        return done.stdout

    def test_a_tool_that_is_linked_or_preloaded(self):
        self.compile("plain", PROGRAM)
        for kind, text in KINDS.items():
            with self.subTest(kind):
                self.compile("libtool.so", text, "-Wl,--no-as-needed")
                self.compile("linked", PROGRAM, "-ltool")
                self.assertNotIn("Note", self.check("sonde run -P mpi-report ./linked"))
                self.check(f"env LD_PRELOAD={self.dir}/libtool.so sonde run -P mpi-report ./plain")

    def test_a_tool_that_comes_before_the_mpi_library_is_loaded_or_after_it(self):
        loader = """int main(int argc, char** argv) {
          void* last = 0;
          int scope = argc == 2 ? RTLD_GLOBAL : RTLD_LOCAL;
          for (int i = 1; i < argc; ++i) last = dlopen(argv[i], RTLD_NOW | scope);
          return ((int (*)(void))dlsym(last, "run"))();
        }"""
        self.compile("loader", loader, with_mpi=False)
        plugin = PROGRAM.replace("main", "run")
        self.compile("plugin.so", plugin)
        init = "int MPI_Init(int* argc, char*** argv) { return PASS(Init)(argc, argv); }"
        self.compile("libinit.so", "int MPI_Init();\n" + NEXT.format("P") + init, with_mpi=False)
        command = "env LD_PRELOAD=./libinit.so sonde run -P mpi-report ./loader ./plugin.so"
        report = self.run_program(command, ranks=2).stdout
        self.assertEqual(table(report, "Function")["MPI_Barrier"]["Count (min)"], 3)

        self.compile("libtool.so", KINDS["calls_pmpi"])
        self.compile("plugin.so", plugin, "-ltool")
        command = f"sonde run -P mpi-report ./loader {self.mpi_library()} ./plugin.so"
        self.assertIn("a PMPI tool comes before Sonde", self.check(command, barriers=4))

    def test_a_tool_in_front_of_sondes_library_or_behind_it(self):
        self.compile("libtool.so", KINDS["calls_the_next"], "-Wl,--no-as-needed")
        sonde = f"{WITH_SONDE} -Wl,-rpath-link,{LIB}"
        for flags in (f"-ltool {sonde}", f"{sonde} -Wl,--no-as-needed -ltool"):
            with self.subTest(flags):
                self.compile("linked", PROGRAM, flags)
                self.check("./linked", SONDE_CONFIG="mpi-report")

    def test_a_tool_inside_the_program_has_its_own_calls_counted_with_a_note(self):
        self.compile("whole", KINDS["calls_pmpi"] + PROGRAM)
        report = self.check("sonde run -P mpi-report ./whole", barriers=4)
        self.assertRegex(report, r"Note: Ranks on which a PMPI tool comes before Sonde.*: 2\.")

"""Programs behave as they do without the MPI source, however they come by MPI."""

import shutil

from harness import BIN, STEADY_ADDRESSES, table
from mpi_case import LIB, WITH_SONDE, MpiCase

REPORT = "sonde run -P mpi-report"

FEELERS = """
extern int MPI_Init(int*, char***) __attribute__((weak));
extern int MPI_Barrier() __attribute__((weak));
extern int MPI_Send_c() __attribute__((weak));
void feel(void) {
  printf("%d %d %d %d", !!MPI_Init, !!MPI_Barrier, !!MPI_Send_c, !!dlsym(RTLD_DEFAULT, "MPI_Init"));
  printf(" %d\\n", !!dlerror());
}
"""

BARRIERS = """
int (*volatile in_a_table)(MPI_Comm) = MPI_Barrier;
int run(void) {
  MPI_Init(0, 0);
  MPI_Barrier(MPI_COMM_WORLD);
  in_a_table(MPI_COMM_WORLD);
  ((int (*)(MPI_Comm))dlsym(RTLD_DEFAULT, "MPI_Barrier"))(MPI_COMM_WORLD);
  return MPI_Finalize();
}
"""


def count_of(report, function):
    calls = table(report, "Function")[function]
    return calls["Count (min)"], calls["Count (max)"]


class HostsMpi(MpiCase):
    def assert_one_report(self, done, barriers):
        self.assertEqual(done.stdout.count("Function"), 1, done.stdout)
        self.assertEqual(count_of(done.stdout, "MPI_Barrier"), (barriers, barriers))
        self.assertNotIn("Note", done.stdout)

    def test_threads_compute_the_same_with_and_without_sonde(self):
        """One rank has the many rounds, since it never waits for a core that another rank needs."""
        for ranks, rounds in ((1, 20_000), (2, 100)):
            expected = self.run_program(f"mpi_threads {rounds}", ranks=ranks).stdout
            self.assertRegex(expected, r"^\d+ \d+ \d+, 0 lost\n$")
            for command, config in (
                ("mpi_threads_linked", ""),
                ("sonde run -P runtime-report mpi_threads", ""),
                ("mpi_threads_linked", "sonde-profile,profile.mpi"),
            ):
                with self.subTest(command=command, config=config, ranks=ranks):
                    done = self.run_program(f"{command} {rounds}", ranks=ranks, SONDE_CONFIG=config)
                    self.assertEqual(done.stdout, expected)
            messages = 3 * rounds * 3 // 4
            for rank in self.ranks() if ranks > 1 else [self.profile()]:
                for use in ("sent", "received"):
                    self.assertEqual(rank.uses(use), (messages, 4 * messages))

    def test_threads_under_thread_sanitizer(self):
        """Neither the MPI library nor libsonde is instrumented, so what they do is ignored."""
        if not (BIN / "mpi_threads_under_thread").exists():
            self.skipTest("this build has no ThreadSanitizer for single programs")
        shutil.copytree(BIN.parent / "thread", self.dir / "lib")
        shutil.copy(LIB / "libsonde.so.0", self.dir / "lib")  # which loads the wrappers beside it
        preload = f"{self.dir}/lib/libsonde.so.0:{self.dir}/lib/libsonde-mpi-entries.so"
        self.run_program(
            f"{STEADY_ADDRESSES} env LD_PRELOAD={preload} mpi_threads_under_thread 200",
            ranks=2,
            SONDE_CONFIG="sonde-profile,profile.mpi,event-trace,trace.mpi,mpi.exclude=MPI_Test",
            TSAN_OPTIONS="ignore_interceptors_accesses=1 detect_deadlocks=0 report_mutex_bugs=0",
        )
        self.assertEqual([rank.uses("received") for rank in self.ranks()], [(450, 1800)] * 2)

    def test_a_call_touches_nothing_above_its_return_address(self):
        """Each function is called first and again from the very top of a stack."""
        self.compile(
            "edge",
            """#include <sys/mman.h>
            #include <ucontext.h>
            int main(void) {
              enum { size = 1 << 20 };
              char* stack = mmap(0, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
              mprotect(stack, size, PROT_READ | PROT_WRITE);
              MPI_Request none = MPI_REQUEST_NULL;
              MPI_Init(0, 0);
              for (int call = 0; call < 2; ++call) {
                ucontext_t back, top;
                getcontext(&top);
                top.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
                top.uc_link = &back;
                makecontext(&top, (void (*)(void))MPI_Wait, 2, &none, MPI_STATUS_IGNORE);
                swapcontext(&back, &top);
              }
              return MPI_Finalize();
            }""",
            WITH_SONDE,
        )
        self.run_ranks("./edge")
        self.assertEqual(count_of(self.run_ranks(f"{REPORT} ./edge").stdout, "MPI_Wait"), (2, 2))

    def test_a_program_finds_the_functions_that_it_would_find_without_sonde(self):
        self.compile("plugin.so", FEELERS, with_mpi=False)
        main = """int main(int argc, char** argv) {
          feel();
          if (argc > 1) dlopen(argv[1], RTLD_NOW | atoi(argv[2]));
          ((void (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "feel"))();
        }"""
        self.compile("serial", FEELERS + main, with_mpi=False)
        library = self.mpi_library()
        for arguments, starts in (("", "0 0"), (f"{library} 0", "0 0"), (f"{library} 256", "1 1")):
            with self.subTest(arguments):
                expected = self.run_program(f"./serial {arguments}").stdout
                self.assertRegex(expected, f"^0 0 0 0 1\n{starts} ")
                done = self.run_program(f"{REPORT},output=stderr ./serial {arguments}")
                self.assertEqual(done.stdout, expected)
                self.assertIn("no MPI call reached Sonde", done.stderr)

    def test_one_report_however_the_calls_are_bound(self):
        for flags in ("-Wl,-z,lazy", "-fno-plt -Wl,-z,now,-z,relro", "-fno-pie -no-pie", "-pg"):
            with self.subTest(flags):
                self.compile("bound", BARRIERS + "int main(void) { return run(); }", flags)
                done = self.run_program(f"{REPORT} sh -c './bound; true'", ranks=2)
                self.assert_one_report(done, 3)

    def test_one_report_if_mpi_is_loaded_late_or_started_early(self):
        constructor = "__attribute__((constructor)) static void begin(void) { run(); }"
        self.compile("libearly.so", BARRIERS + constructor, "-Wl,--hash-style=sysv,-z,now")
        self.compile("early", "int main(void) {}", "-Wl,--no-as-needed -learly", with_mpi=False)
        self.assert_one_report(self.run_program(f"{REPORT} ./early", ranks=2), 3)
        # Only the program's own run path leads to the library.
        late = 'int main(void) { return !dlopen("libearly.so", RTLD_NOW); }'
        self.compile("late", late, with_mpi=False)
        self.assert_one_report(self.run_program(f"{REPORT} ./late", ranks=2), 3)

    def test_a_rank_whose_start_was_not_seen_says_that_it_is_alone(self):
        text = "int main(void) { PMPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); MPI_Finalize(); }"
        self.compile("unseen", text)
        report = self.run_program(f"{REPORT} ./unseen", ranks=2).stdout
        self.assertIn("Note: This is rank 1 alone, of 2.", report)

    def test_a_stub_in_front_of_the_real_library_is_left_alone(self):
        stub = "int MPI_Init() { return 0; }\nint MPI_Bcast(int number) { return number - 42; }"
        self.compile("libstub.so", stub, with_mpi=False)
        main = "int MPI_Init(), MPI_Bcast(int);\nint main() { return MPI_Init() + MPI_Bcast(42); }"
        flags = f"-Wl,--no-as-needed -lstub {self.mpi_library()}"
        self.compile("stubbed", main, flags, with_mpi=False)
        report = self.run_program(f"{REPORT} ./stubbed").stdout
        self.assertIn("not the one that Sonde was built with", report)

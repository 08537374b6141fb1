"""`sonde run` on programs that bring a runtime of their own: a newer libstdc++, or a sanitizer."""

from harness import BIN, STEADY_ADDRESSES, Case

EVERYTHING = "sample-report,callpath,openmp-report,mpi-report,cuda-activity-report"
THREADS = "sample.frequency=1000,sonde-profile,mem.highwatermark,flush.interval=0.01"
THREADED = """
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
void* work(void* overflow) {
  close(0);
  int nothing = open("/dev/null", O_RDONLY);
  for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;) {
    free(malloc(100));
    for (int fd = 3; fd < 6; ++fd) dup2(nothing, fd);
    for (int fd = 3; fd < 6; ++fd) read(fd, 0, 0);
    dlclose(dlopen("libm.so.6", RTLD_NOW));
  }
  volatile char* block = malloc(8);
  block[overflow ? 8 : 0] = 1;
  free((void*)block);
  return 0;
}
int main(int argc, char** argv) {
  pthread_t thread;
  for (int round = 0; round < 3; ++round) {
    pthread_create(&thread, 0, work, argv[1]);
    pthread_join(thread, 0);
  }
  puts("it ran");
}"""


class RunHosts(Case):
    def setUp(self):
        self.require_no_sanitizer("is a runtime of its own")
        super().setUp()

    def test_the_program_finds_no_error_of_sondes_in_the_loader(self):
        (self.dir / "main.c").write_text("""
#include <dlfcn.h>
#include <stdio.h>
void show(void) { const char* error = dlerror(); puts(error ? error : "none"); }
int main(void) {
  show();
#pragma omp parallel num_threads(2)
  show();
  show();
}""")
        for flags, lines in (("", 3), ("-fopenmp", 4)):
            self.run_program(f"cc {flags} main.c -o main -ldl")
            for config in ("advice", "runtime-report,cuda.energy", "html-report"):
                done = self.run_program(f"sonde run -P {config} ./main")
                self.assertEqual(done.stdout, "none\n" * lines, (flags, config))

    def test_a_program_gets_the_newer_libraries_that_it_brings(self):
        if "No libstdc++.a" in (BIN.parent / "summary.txt").read_text():
            self.skipTest("the compiler has no static libstdc++")
        (self.dir / "new.c").write_text("int is_newer(void) { return 1; }")
        (self.dir / "new.map").write_text("NEWER_99 { is_newer; };")
        (self.dir / "main.c").write_text("""
#include <dlfcn.h>
#include <stdio.h>
int main(void) { puts(dlopen("./module.so", RTLD_NOW) ? "loaded" : dlerror()); }""")
        (self.dir / "module.c").write_text("int is_newer(void); int f(void) { return is_newer(); }")
        (self.dir / "lib").mkdir()
        name = "libstdc++.so.6"
        for line in (
            f"cc -shared -fPIC new.c -o lib/{name} -Wl,-soname,{name},-version-script,new.map",
            f"cc -shared -fPIC module.c -o module.so lib/{name} -Wl,-rpath,$ORIGIN/lib",
            "cc main.c -o main -ldl",
        ):
            self.run_program(line)
        done = self.run_program(f"sonde run -P {EVERYTHING} ./main")
        self.assertRegex(done.stdout, "(?m)^loaded$")

    def test_no_library_needs_the_shared_libstdcxx(self):
        if "No libstdc++.a" in (BIN.parent / "summary.txt").read_text():
            self.skipTest("the compiler has no static libstdc++")
        libraries = sorted((BIN.parent / "lib").glob("libsonde*.so"))
        self.assertGreater(len(libraries), 5)
        for library in libraries:
            needed = self.run_program(["readelf", "--dynamic", library]).stdout
            self.assertNotRegex(needed, r"NEEDED.*\[lib(stdc\+\+|fmt)\.", library)
            undefined = self.run_program(["nm", "--demangle", "-Du", library]).stdout
            self.assertNotIn("fmt::", undefined, library)

    def test_mains_third_argument_outlives_setenv(self):
        (self.dir / "p.c").write_text("""
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char** argv, char** envp) {
  char* first = envp[0];
  for (char name[] = "A"; name[0] <= 'Z'; ++name[0]) setenv(name, "1", 1);
  puts(envp[0] == first ? "kept" : "freed");
}""")
        self.run_program("cc p.c -o p")
        for config in ("runtime-report", "runtime-report,profile.kokkos"):
            self.assertEqual(self.run_program(f"sonde run -P {config} ./p").stdout, "kept\n")

    def sanitized(self, sanitizer):
        """The words that start a program so built."""
        (self.dir / "p.c").write_text(THREADED)
        line = f"cc -g -fsanitize={sanitizer} -w p.c -o p -pthread -ldl && {STEADY_ADDRESSES} ./p"
        if "it ran" not in self.run_program(["sh", "-c", f"{line} || true"]).stdout:
            self.skipTest(f"-fsanitize={sanitizer} does not work here")
        return f"{STEADY_ADDRESSES} sonde run -P {EVERYTHING},{THREADS} ./p"

    def test_address_sanitizer_finds_the_programs_faults_and_none_of_sondes(self):
        command = self.sanitized("address")
        done = self.run_program(command, ASAN_OPTIONS="detect_leaks=1")
        self.assertIn("it ran", done.stdout)
        self.assertRegex(done.stderr, r"(?s)Call path .* work ")
        self.assertIn("heap-buffer-overflow", self.run_program(f"{command} overflow", 1).stderr)

    def test_thread_sanitizer_finds_nothing(self):
        done = self.run_program(self.sanitized("thread"))
        self.assertIn("it ran", done.stdout)
        self.assertRegex(done.stderr, r"(?s)Call path .* work ")

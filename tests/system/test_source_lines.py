"""Samples find their lines and inlined functions in each form of debug information."""

import random
import shutil

from harness import Case, table

SOURCE = """#include <time.h>
volatile double x;
static inline __attribute__((always_inline)) void hot(int n) {
  for (int i = 0; i < n; ++i) x = x * 0.5 + 1;
}
__attribute__((noinline)) static void outer(int n) { while (clock() < 120000) hot(n); }
int ENTRY(int count, char** words) { outer(500000 * count); return words == 0; }
"""
CONFIG = "sample-report,source.location,callpath,sample.frequency=1000"


class SourceLines(Case):
    def setUp(self):
        self.require_no_sanitizer("must be linked into every program")
        super().setUp()
        (self.dir / "hot.c").write_text(SOURCE)

    def shell(self, script):
        self.run_program(["sh", "-ec", script])

    def build(self, flags, compiler="gcc"):
        if not shutil.which(compiler):
            self.skipTest(f"there is no {compiler}")
        self.shell(f"{compiler} -O1 -DENTRY=main {flags} hot.c -o app")

    def build_with_debug_file(self):
        self.build("-g")
        self.shell("objcopy --only-keep-debug app app.debug; strip app")
        self.shell("objcopy --add-gnu-debuglink=app.debug app")

    def report(self, first=""):
        """`first` is a command to run before, in a mount namespace that the program shares."""
        words = f"sonde run -P {CONFIG} ./app"
        command = ["unshare", "-rm", "sh", "-ec", f"{first}; exec {words}"] if first else words
        return self.run_program(command, timeout=60).stderr

    def assert_lines(self, module="app", first=""):
        report = self.report(first)
        self.assertRegex(report, rf"^Function .*\nhot +{module} ")
        self.assertRegex(report, rf"\nLine .*\nhot\.c:4 +hot +{module} ")
        self.assertRegex(report, r"\n( +)outer .*\n\1  hot ")
        self.assertNotIn("compile with -g", report)

    def test_gcc(self):
        # The same bytes in each run, since GCC 12's libbacktrace cannot read some compressed files.
        compressed = "-g -gz -fdebug-prefix-map=$PWD=."
        for flags in ("-gdwarf-4", "-gdwarf-5", compressed, "-g -fno-pie -no-pie", "-g -flto"):
            with self.subTest(flags):
                self.build(flags)
                self.assert_lines()

    def test_clang(self):
        for flags in ("-gdwarf-4", "-gdwarf-5"):
            with self.subTest(flags):
                self.build(flags, "clang")
                self.assert_lines()

    def test_a_shared_library(self):
        (self.dir / "main.c").write_text(
            "int run(int, char**); int main(int c, char** w) { return run(c, w); }"
        )
        self.shell(
            "gcc -O1 -g -DENTRY=run -shared -fPIC hot.c -o hot.so; gcc main.c ./hot.so -o app"
        )
        self.assert_lines(r"hot\.so")

    def test_a_debug_file_beside_a_stripped_program(self):
        self.build_with_debug_file()
        self.assert_lines()

    def test_a_debug_file_by_build_id_whole_or_cut_short(self):
        mount = "mount --bind debug /usr/lib/debug"
        file = self.dir / "debug/.build-id/12/3456789abcdef0.debug"
        file.parent.mkdir(parents=True)
        self.require_mount(mount)
        self.build("-g -Wl,--build-id=0x123456789abcdef0")
        self.shell(f"objcopy --only-keep-debug app {file}; strip app")
        self.assert_lines(first=mount)
        file.write_bytes(file.read_bytes()[:-1000])
        self.assertRegex(self.report(mount), r"^Function .*\n\(no symbol\) app@0x")

    def test_without_debug_information_there_are_offsets_and_one_hint(self):
        self.build("")
        report = self.report()
        self.assertRegex(report, r"\nLine .*\nouter\+0x[0-9a-f]+ +outer +app ")
        self.assertEqual(report.count("compile with -g"), 1)

    def test_split_dwarf_gives_at_least_the_function(self):
        self.build("-g -gsplit-dwarf")
        self.assertRegex(self.report(), r"^Function .*\n(outer|hot) +app ")

    def test_a_debug_file_that_is_stale_or_cut_short_is_not_believed(self):
        self.build_with_debug_file()
        whole = (self.dir / "app.debug").read_bytes()
        self.shell(
            "gcc -O1 -g -DENTRY=main -Dhot=stale hot.c -o other; objcopy --only-keep-debug other"
        )
        for content in ((self.dir / "other").read_bytes(), whole[: len(whole) // 2], b""):
            (self.dir / "app.debug").write_bytes(content)
            self.assertRegex(self.report(), r"^Function .*\n\(no symbol\) app@0x")

    def test_damaged_dwarf_costs_only_the_lines(self):
        self.build("-g")
        numbers = random.Random(1)
        for section in (".debug_info", ".debug_abbrev", ".debug_line"):
            with self.subTest(section):
                self.shell(f"objcopy --dump-section {section}=part app whole")
                part = bytearray((self.dir / "part").read_bytes())
                for at in numbers.sample(range(len(part)), len(part) // 10):
                    part[at] = numbers.randrange(256)
                (self.dir / "part").write_bytes(part)
                self.shell(f"objcopy --update-section {section}=part whole app")
                self.assertGreater(table(self.report(), "Module")["app"]["Time %"], 50)
                shutil.copy(self.dir / "whole", self.dir / "app")

    def test_a_line_table_that_would_be_divided_by_zero_is_not_read(self):
        for version, at in ((5, 13), (5, 16), (4, 14)):
            self.build(f"-gdwarf-{version}")
            self.shell("objcopy --dump-section .debug_line=part app whole")
            part = bytearray((self.dir / "part").read_bytes())
            part[at] = 0
            (self.dir / "part").write_bytes(part)
            self.shell("objcopy --update-section .debug_line=part whole app")
            self.assertRegex(self.report(), r"\nLine .*\nouter\+0x")

"""A full disk costs the report, and never the program's output or status."""

import os
import select
import shutil

from harness import BIN, HAS_OTF2, Case
from traces import ChromeTrace

KB = 1024
MB = KB * KB
OTF2 = "event-trace,output.format=otf2"
FORTRAN = """
program buffered
  use, intrinsic :: iso_c_binding
  interface
    subroutine count_iteration() bind(c, name="sonde_count_iteration")
    end subroutine
  end interface
  character :: word = "x"
  call count_iteration()
  print "(a)", "result"
  if (command_argument_count() > 0) print "(a)", stopping()
contains
  character function stopping()
    stopping = word
    error stop 5
  end function
end program
"""


class FullDisk(Case):
    def on_small_disk(self, size, command, config, **variables):
        """Returns what it printed, and the sizes of all that it left there."""
        (self.dir / "disk").mkdir(exist_ok=True)
        mount = f"mount -t tmpfs -o size={size} tmpfs disk"
        self.require_mount(mount)
        listing = "find . -mindepth 1 -printf '%P %s\\n' >../left"
        script = f"{mount} && cd disk && SONDE_CONFIG='{config}' {command} && {listing}"
        done = self.run_program(["unshare", "-rm", "sh", "-c", script], **variables)
        lines = (self.dir / "left").read_text().splitlines()
        return done, {name: int(size) for name, size in map(str.split, lines)}

    def require_otf2(self):
        if not HAS_OTF2:
            self.skipTest("this build has no OTF2")

    def test_the_programs_buffered_file_goes_before_any_report(self):
        configs = ["event-trace", "html-report", "sonde-profile,flush.interval=0.001"]
        configs += ["runtime-report,output=report.txt", *[OTF2] * HAS_OTF2]
        for config in configs:
            with self.subTest(config):
                command = f"greedy_guest disk 3000 50000 {900 * KB} >out"
                done, left = self.on_small_disk(MB, command, config)
                self.assertEqual(left, {"result": 900 * KB, "out": 7})
                self.assertIn("too little disk space would be left for the program", done.stderr)

    def test_a_report_that_fits_is_written(self):
        command = f"greedy_guest disk 10 0 {200 * KB}"
        done, left = self.on_small_disk(256 * KB, command, "sonde-profile")
        self.assertEqual((set(left), done.stderr), ({"result", "sonde_profile.json"}, ""))

    def test_a_report_does_not_fill_the_programs_log(self):
        command = "greedy_guest disk 3000 0 0 >log 2>&1"
        for config in ("runtime-report", "sonde-profile"):
            _, left = self.on_small_disk(64 * KB, command, config)
            self.assertEqual(set(left), {"log", "result"})
            self.assertLess(left["log"], 200)
            self.run_program(["sh", "-c", command], limits="-f 100", SONDE_CONFIG=config)
            self.assertRegex((self.dir / "log").read_text(), "^result\nsonde: .* is lost: .*\n$")

    def test_events_spill_elsewhere_if_the_disk_is_small(self):
        command = f"greedy_guest growing_file 50000 1 {900 * KB}"
        config = "event-trace(output=here.json.gz),event-trace(output=../whole)"
        self.on_small_disk(MB, command, config)
        self.assertEqual(ChromeTrace(self.dir / "whole.json").counts()["event"], 50_000)

    def test_the_scratch_file_makes_way_for_a_program_that_fills_the_disk(self):
        command = f"greedy_guest growing_file 10000 99 {MB}"
        done, left = self.on_small_disk(100 * MB, command, "event-trace")
        self.assertEqual(left, {"result": 99 * MB})
        self.assertIn("there is no trace: its events were deleted", done.stderr)

    def test_otf2_under_a_limit_of_file_sizes_is_whole_or_absent(self):
        self.require_otf2()
        # The limit is met in the events or the definitions, and in a write or at the close.
        for paths, events, kb in ((0, 300_000, 5000), (0, 1000, 18), (1000, 0, 26), (0, 100, 1)):
            with self.subTest(paths=paths, events=events):
                done = self.run_program(
                    f"greedy_guest disk {paths} {events} 0",
                    limits=f"-f {2 * kb}",
                    SONDE_CONFIG=OTF2,
                )
                self.assertEqual(done.stdout, "result\n")
                self.assertRegex(done.stderr, "^sonde: there is no trace: .*too large\n$")
                self.assertEqual(os.listdir(self.dir), ["result"])

    def kill_in_report(self, command):
        """The report goes to a pipe that is never emptied. Returns the program's stdout."""
        os.mkfifo(self.dir / "pipe")
        pipe = os.open(self.dir / "pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, pipe)
        config = f"sonde-profile,output=pipe,metadata(padding={'p' * 100_000})"
        with (self.dir / "out").open("w") as out:
            host = self.start(command, stdout=out, SONDE_CONFIG=config)
        select.select([pipe], [], [], 60)
        self.assertIsNone(host.poll())
        host.kill()
        return (self.dir / "out").read_text()

    def test_stdout_survives_a_kill_during_the_report(self):
        self.assertEqual(self.kill_in_report("greedy_guest reading_at_exit"), "result\n")

    def test_fortrans_stdout_survives_that_too_and_a_locked_unit_hangs_nothing(self):
        self.require_no_sanitizer("a Fortran program does not link")
        if not shutil.which("gfortran"):
            self.skipTest("there is no gfortran")
        (self.dir / "p.f90").write_text(FORTRAN)
        lib = BIN.parent / "lib"
        self.run_program(f"gfortran p.f90 -o p -L{lib} -Wl,-rpath,{lib} -lsonde")
        done = self.run_program("./p stop", 5, timeout=60, SONDE_CONFIG="sonde-profile")
        self.assertEqual(done.stdout, "result\n")
        self.assertEqual(self.kill_in_report("./p"), "result\n")

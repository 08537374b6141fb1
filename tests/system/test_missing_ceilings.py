"""roofline measures the ceilings that it lacks: once, and unseen by its host."""

import fcntl
import os
import shutil
import subprocess

from harness import BIN, ROOT, SAMPLES, Case

HOST = r"""
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sonde/sonde.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
static volatile int events;
static void on_signal(int number) { ++events; }
static void on_fork(void) { ++events; }
static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}
int main(void) {
  signal(SIGCHLD, on_signal);
  pthread_atfork(on_fork, 0, 0);
  sonde_manager* manager = sonde_manager_create();
  sonde_manager_add(manager, "roofline");
  sonde_manager_start(manager);
  SONDE_BEGIN("work");
  SONDE_WORK(8, 2, SONDE_FP64);
  SONDE_END("work");
  const int free_before = dup(0);
  close(free_before);
  SONDE_BEGIN("flush");
  const double start = now();
  sonde_manager_flush(manager);
  const double seconds = now() - start;
  SONDE_END("flush");
  const int has_child = waitpid(-1, 0, WNOHANG | __WALL) != -1 || errno != ECHILD;
  printf("%d %d %d %f\n", events, has_child, dup(0) - free_before, seconds);
}
"""
MEASURED = "Note: The missing ceilings were measured after the run, and are kept in "


class MissingCeilings(Case):
    def declared(self, config="roofline", **variables):
        return self.run_program(
            "faults_host declared fault", SONDE_CONFIG=config, **variables
        ).stderr

    def test_the_host_sees_nothing_and_a_cache_that_cannot_be_written_is_no_obstacle(self):
        self.require_no_sanitizer("must be linked into every program")
        (self.dir / "host.c").write_text(HOST)
        lib = BIN.parent / "lib"
        self.run_program(
            f"cc host.c -o host -I{ROOT}/profiler/include -L{lib} -Wl,-rpath,{lib} -lsonde"
        )
        places = {"SONDE_CACHE_DIR": "host.c/cache", "TMPDIR": str(self.dir)}
        done = self.run_program("sonde run -P sonde-profile,sampling ./host", **places)
        self.assertRegex(done.stdout, r"^0 0 0 \S+\n$")
        self.assertIn(f"{MEASURED}{self.dir}/sonde-{os.geteuid()}.\n", done.stderr)
        self.assertNotIn("n/a", done.stderr)
        seconds = float(done.stdout.split()[3])
        self.assertLess(self.profile().rows["flush"]["wall_ns"] / 1e9, seconds / 2)
        self.assertNotIn("omissions", self.profile().file)
        self.assertNotRegex(self.declared(**places), "n/a|were measured")

    def test_a_job_measures_once_and_keeps_the_result_in_the_cache(self):
        command = "heat -d 16 16 16 --steps 2 -t 1 --backend openmp -P roofline"
        report = self.run_program(command, ranks=2, TMPDIR=str(self.dir)).stderr
        self.assertEqual(report.count(f"{MEASURED}{self.dir}/cache.\n"), 1, report)
        self.assertNotIn("n/a", report)
        self.assertNotRegex(self.declared(), "n/a|were measured")

    def test_a_rank_waits_for_the_one_that_measures_and_takes_its_result(self):
        lock = self.dir / f"sonde-{os.geteuid()}"
        lock.mkdir(mode=0o700)
        held = os.open(lock, os.O_RDONLY)
        self.addCleanup(os.close, held)
        fcntl.flock(held, fcntl.LOCK_EX)
        waiting = self.start("sonde calibrate --if-missing 'NVIDIA H200'", TMPDIR=str(self.dir))
        self.assertRaises(subprocess.TimeoutExpired, waiting.wait, 0.3)
        (self.dir / "cache").mkdir()
        shutil.copy(
            SAMPLES / "sonde-ceilings-v1.json", self.dir / "cache/ceilings-nvidia-h200.json"
        )
        fcntl.flock(held, fcntl.LOCK_UN)
        self.assertEqual((waiting.communicate(timeout=60), waiting.returncode), ((b"", b""), 0))

    def test_only_a_roofline_with_work_pays_and_it_can_be_told_not_to(self):
        self.assertIn("n/a n/a", self.declared("roofline,roofline.calibrate=false,html-report"))
        self.declared("html-report")
        self.run_program("sonde run -P roofline true")
        self.assertEqual(self.files(), ["report.html"])

    def test_a_failure_is_a_note_with_its_cause(self):
        report = self.declared(TMPDIR=str(self.dir / "absent"))
        self.assertRegex(
            report, "(?s)n/a n/a.*Note: The ceilings could not be measured: .*No such file"
        )

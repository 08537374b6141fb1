"""Waits for OpenMP's locks, and the events of a trace that join threads, on both runtimes."""

import os
import shutil
import sys
from collections import Counter, defaultdict, namedtuple
from pathlib import Path

from harness import BIN, ROOT, Case, strict_json, table

# As docs/formats.md numbers them.
BEGIN, END, COLLECTIVE, RELEASE, ACQUIRE = 0, 1, 8, 9, 10
BARRIER, FORK, LOCK, TASK = 8, 9, 10, 11
WAIT_ROLE = 16

Join = namedtuple("Join", "ns track kind join link team row")
Row = namedtuple("Row", "track name begin")

TRACED = "event-trace,trace.openmp,sonde-profile,profile.openmp"
CONTENDED = {"omp critical": 3, "omp lock": 4}


def events_in(text):
    numbers, ns = map(int, text.split()), 0
    for pause in numbers:
        ns, code = ns + pause, next(numbers)
        yield ns, code % 16, [next(numbers) if code >> 4 + bit & 1 else 0 for bit in range(8)]


class Joins:
    """The joins of a trace of one process, by time, each with the row that it is in."""

    def __init__(self, path):
        self.all, self.rows, open_rows = [], [], defaultdict(list)
        for entry in strict_json(path.read_text())["traceEvents"]:
            if entry["name"] == "sonde_rank":
                self.header = entry["args"]
            if entry["name"] != "sonde_events":
                continue
            track = entry["args"]["track"]
            for ns, kind, (frame, *_, link, team, _, join) in events_in(entry["args"]["events"]):
                if kind == BEGIN:
                    self.rows.append(Row(track, self.header["frames"][frame]["name"], ns))
                    open_rows[track].append(self.rows[-1])
                elif kind == END:
                    open_rows[track].pop()
                else:
                    self.all.append(Join(ns, track, kind, join, link, team, open_rows[track][-1]))
        self.all.sort(key=lambda one: one.ns)

    def of(self, kind, join):
        return [one for one in self.all if (one.kind, one.join) == (kind, join)]

    def release_for(self, acquire):
        earlier = (one for one in reversed(self.all) if one.ns <= acquire.ns)
        return next((o for o in earlier if (o.kind, o.link) == (RELEASE, acquire.link)), None)

    def cause_of(self, row):
        """The last of the releases that a row's acquires depend on."""
        found = [self.release_for(o) for o in self.all if o.kind == ACQUIRE and o.row == row]
        return max(filter(None, found), key=lambda one: one.ns)


class OpenmpJoins(Case):
    def on_each_runtime(self, check):
        """`check` gets a function that runs a scenario and returns what it has printed."""

        def runner(program, **variables):
            return lambda scenario, config=TRACED: self.run_program(
                f"sonde run -P '{config}' {program} {scenario}", **variables
            )

        with self.subTest("the build's runtime"):
            check(runner("openmp_joins"))
        found = sorted(Path("/usr/lib").glob("llvm-*/lib/libomp.so.5"))
        if not found:
            self.skipTest("there is no libomp")
        (self.dir / "libgomp.so.1").symlink_to(found[-1])
        with self.subTest("libomp through GCC's entry points"):
            check(runner("openmp_joins", LD_LIBRARY_PATH=str(self.dir)))

    def joins(self):
        return Joins(self.dir / "trace.json")

    def lock_visits(self):
        visits = Counter()
        for row in self.profile().rows.values():
            if row["name"] in ("omp critical", "omp lock", "omp ordered"):
                visits[row["name"]] += row["visits"]
        return visits

    def check_contended(self, run, scenario="contended", count=15):
        self.assertEqual(run(scenario).stdout, f"{count}\n")
        self.assertEqual(self.lock_visits(), CONTENDED)
        joins = self.joins()
        acquires = joins.of(ACQUIRE, LOCK)
        self.assertEqual(Counter(one.row.name for one in acquires), CONTENDED)
        self.assertEqual(len({one.link for one in acquires}), 7)
        for acquire in acquires:
            release = joins.release_for(acquire)
            self.assertEqual((release.track, acquire.track), (0, 1))
            self.assertGreaterEqual(release.ns, acquire.row.begin)
        for frame in joins.header["frames"]:
            self.assertEqual(frame.get("roles") == WAIT_ROLE, frame["name"] in CONTENDED, frame)

    def check_ordered(self, run):
        self.assertEqual(run("ordered").stdout, "123456\n")
        joins = self.joins()
        turns = joins.of(ACQUIRE, LOCK)
        self.assertEqual(
            [(one.track, one.row.name) for one in turns], [(n % 2, "omp ordered") for n in range(6)]
        )
        self.assertEqual([joins.release_for(one).track for one in turns[1:]], [0, 1, 0, 1, 0])

    def check_teams(self, run):
        self.assertEqual(run("teams").stdout, "4\n")
        joins = self.joins()
        forks = joins.of(RELEASE, FORK)
        self.assertEqual(len({fork.link for fork in forks}), len(forks))
        shapes = []
        for fork in forks:
            workers = [one for one in joins.of(ACQUIRE, FORK) if one.link == fork.link]
            self.assertLessEqual({one.row.name for one in workers}, {fork.row.name})
            barriers = defaultdict(list)
            for one in joins.of(COLLECTIVE, BARRIER):
                self.assertEqual(one.row.name, "omp barrier")
                if one.team == fork.link:
                    barriers[one.track].append(one.link)
            if workers or barriers:
                self.assertEqual(set(barriers), {one.track for one in (fork, *workers)})
                shapes.append(list(barriers.values()))
        self.assertEqual(shapes, [[[1, 2, 3]] * 3, [[1]] * 2] * 2)

    def check_tasks(self, run):
        self.assertEqual(run("tasks").stdout, "1234\n")
        joins = self.joins()
        tasks = sorted((row for row in joins.rows if row.name == "omp task"), key=lambda r: r.begin)
        made = [one for one in joins.of(RELEASE, TASK) if one.row not in tasks]
        self.assertEqual((len(tasks), len(made)), (4, 4))
        self.assertIn(joins.cause_of(tasks[0]), made)
        for before, task in zip(tasks, tasks[1:]):
            cause = joins.cause_of(task)
            self.assertTrue(cause.row == before or cause in made and cause.ns > before.begin, cause)
        (wait,) = (row for row in joins.rows if row.name == "omp taskwait")
        self.assertEqual(joins.cause_of(wait).row, tasks[-1])

    def test_a_thread_that_waits_for_a_lock_has_a_row_and_the_holders_release(self):
        self.on_each_runtime(self.check_contended)

    def test_a_lock_may_be_held_when_the_first_region_starts(self):
        self.on_each_runtime(lambda run: self.check_contended(run, "held_from_before", 16))

    def test_a_free_lock_has_no_row_and_no_event(self):
        def check(run):
            self.assertEqual(run("uncontended").stdout, "2800\n")
            self.assertEqual(self.lock_visits(), {})
            self.assertEqual({one.join for one in self.joins().all}, {FORK, BARRIER})

        self.on_each_runtime(check)

    def test_locks_still_exclude(self):
        self.on_each_runtime(lambda run: self.assertEqual(run("crowded").stdout, "21000\n"))

    def test_an_ordered_section_follows_the_one_before(self):
        self.on_each_runtime(self.check_ordered)

    def test_each_team_numbers_its_own_barriers(self):
        self.on_each_runtime(self.check_teams)

    def test_tasks_follow_their_making_and_one_another(self):
        self.on_each_runtime(self.check_tasks)

    def test_copyprivate_leaves_all_threads_with_the_same_barriers(self):
        def check(run):
            self.assertEqual(run("copies").stdout, "21\n")
            arrivals = Counter(one.link for one in self.joins().of(COLLECTIVE, BARRIER))
            self.assertEqual(set(arrivals.values()), {3})

        self.on_each_runtime(check)

    def test_a_program_from_clang(self):
        if not shutil.which("clang") or not list(Path("/usr/lib").glob("llvm-*/lib/libomp.so.5")):
            self.skipTest("there is no Clang with libomp")
        source = ROOT / "tests/programs/openmp_joins.c"
        self.run_program(["clang", "-fopenmp", "-D_GNU_SOURCE", "-Wl,-z,now", source, "-o", "app"])
        for check in (self.check_contended, self.check_ordered, self.check_teams, self.check_tasks):
            check(lambda scenario: self.run_program(f"sonde run -P {TRACED} ./app {scenario}"))

    def test_a_wait_has_its_call_site_and_is_not_work(self):
        def check(run):
            run("contended", "sonde-profile,profile.openmp,callsite")
            sites = self.run_program("sonde report sonde_profile.json -P openmp-report,callsite")
            for function in ("in_critical", "in_named_critical", "in_lock", "in_nest_lock"):
                self.assertRegex(sites.stdout, rf"omp (critical|lock) .*\b{function}\b")
            rows = table(run("contended", "openmp-report").stderr, "Path")
            region, lock = next(iter(rows.values())), rows["omp lock"]
            self.assertEqual((lock["Time (work)"], lock["Time (lock)"]), (0, lock["Time (total)"]))
            parts = sum(region[f"Time ({part})"] for part in ("work", "barrier", "lock"))
            self.assertAlmostEqual(parts, region["Time (total)"], places=5)
            self.assertNotIn("Time (lock)", run("uncontended", "openmp-report").stderr)

        self.on_each_runtime(check)

    def test_each_library_keeps_the_locks_of_its_own_runtime(self):
        self.require_no_sanitizer("fails Python for its leaks")
        found = sorted(Path("/usr/lib").glob("llvm-*/lib/libomp.so.5"))
        if not found:
            self.skipTest("there is no libomp")
        build = ["cc", "-O2", "-fopenmp", "-fPIC", "-D_GNU_SOURCE", "-c", "-o", "joins.o"]
        self.run_program([*build, ROOT / "tests/programs/openmp_joins.c"])
        self.run_program("cc -shared -fopenmp joins.o -o gnu.so")
        self.run_program(f"cc -shared joins.o {found[-1]} -Wl,-rpath,{found[-1].parent} -o llvm.so")
        script = """
from ctypes import CDLL, c_char_p
for library in [CDLL("./gnu.so"), CDLL("./llvm.so")]:
    library.main(2, (c_char_p * 2)(b"", b"contended"))"""
        done = self.run_program(["sonde", "run", "-P", TRACED, sys.executable, "-c", script])
        self.assertEqual(done.stdout, "15\n15\n")
        self.assertEqual(self.lock_visits(), {name: 2 * n for name, n in CONTENDED.items()})

    def test_a_track_says_where_its_thread_ran_and_for_how_long(self):
        first = min(os.sched_getaffinity(0))
        self.run_program(f"sonde run -P {TRACED} waits_threads core-threads plain 0.1")
        tracks = self.joins().header["tracks"]
        self.assertEqual([len(track["cpus"]) for track in tracks], [1, 1])
        self.assertEqual(tracks[0]["cpus"], tracks[1]["cpus"])
        self.run_program(
            ["taskset", "-c", str(first), BIN / "openmp_joins", "teams"],
            LD_PRELOAD=str(BIN.parent / "lib/libsonde-openmp.so"),
            SONDE_CONFIG=TRACED,
        )
        for track in self.joins().header["tracks"]:  # libgomp's nested threads have ended
            self.assertEqual(track["cpus"], [first])
        schedule = Path("/proc/self/schedstat")
        if not schedule.exists() or schedule.read_text().startswith("0 0 0"):
            self.skipTest("this kernel does not count a thread's time")
        for track in tracks:
            self.assertGreater(track["running_ns"], 60e6)
        self.assertGreater(sum(track["queued_ns"] for track in tracks), 30e6)

"""flush.interval: what a killed program leaves, and what one that ends does not."""

import signal
import subprocess

from harness import Case, Profile


class Interim(Case):
    def start_steps(self, config, option=""):
        host = self.start(f"rude_guest steps_on_demand {option}", SONDE_CONFIG=config)
        self.wait_until(self.files)
        return host

    def do_steps(self, host, total, name="sonde_profile.json"):
        host.stdin.write(b"ss")
        host.stdin.flush()
        self.wait_until(
            lambda: (
                (self.dir / name).exists() and self.profile(name).visits().get("main/step") == total
            )
        )

    def test_a_killed_program_leaves_whole_files_that_are_current(self):
        host = self.start_steps("spot(output=s),html-report,sonde-profile,flush.interval=0.01")
        for total in (2, 4, 6):
            self.do_steps(host, total)
        host.send_signal(signal.SIGKILL)
        host.wait()
        shown = [name for name in self.files() if not name.startswith(".")]
        self.assertEqual(shown, ["report.html", "s.cali", "sonde_profile.json"])
        for name in shown[1:]:
            report = self.run_program(f"sonde report {name}").stdout
            self.assertRegex(report, "(?s)step .*Note: The run had not ended")

    def test_the_final_profile_takes_the_place_of_the_interim_one(self):
        config = "sonde-profile,flush.interval=0.01"
        for variable, option in ((config, ""), ("", config)):
            host = self.start_steps(variable, option)
            self.do_steps(host, 2)
            self.assertEqual(host.communicate(b"s")[1], b"")
            self.assertEqual(self.files(), ["sonde_profile.json"])
            self.assertEqual(self.profile().visits()["main/step"], 3)
            self.assertNotIn("sonde.interim", self.profile().file["metadata"])
            (self.dir / "sonde_profile.json").unlink()

    def test_two_processes_with_one_name_keep_a_file_each(self):
        config = "sonde-profile,flush.interval=0.01"
        first = self.start("rude_guest steps_on_demand", SONDE_CONFIG=config)
        self.do_steps(first, 2)
        second = self.start("rude_guest steps_on_demand", SONDE_CONFIG=config)
        self.wait_until(lambda: "sonde_profile.1.json" in self.files())
        self.do_steps(second, 2, "sonde_profile.1.json")
        first.communicate(b"s")
        second.communicate(b"ss")
        steps = [self.profile(name).visits()["main/step"] for name in self.files()]
        self.assertEqual(steps, [4, 3])

    def test_a_failure_is_told_once_and_writing_resumes(self):
        host = self.start_steps("sonde-profile,output=in/p,flush.interval=0.01")
        self.do_steps(host, 2, "in/p.json")
        host.send_signal(signal.SIGSTOP)
        (self.dir / "in").rename(self.dir / "moved")
        (self.dir / "in").touch()
        host.send_signal(signal.SIGCONT)
        self.assertIn(b"flush.interval: cannot write", host.stderr.readline())
        (self.dir / "in").unlink()
        self.do_steps(host, 4, "in/p.json")
        self.assertEqual(host.communicate()[1], b"")

    def test_bad_or_idle_options_are_named(self):
        self.assert_refused("heat -P sonde-profile,flush.interval=0", "flush.interval: expected")
        done = self.run_program("host_guest nested", SONDE_CONFIG="runtime-report,flush.interval=1")
        self.assertIn("'flush.interval' has no effect", done.stderr)

    def test_each_rank_keeps_a_file_until_the_job_has_one(self):
        heat = "heat -d 8 8 8 -t 1 --backend openmp -P sonde-profile,flush.interval=0.01 --steps"
        names = ["sonde_profile.rank-0.json", "sonde_profile.rank-1.json"]
        job = self.start(f"{heat} 1000000000", ranks=2, stdout=subprocess.DEVNULL)
        self.wait_until(
            lambda: (
                set(names) <= set(self.files())
                and all("main/time_loop" in Profile(self.dir / name).rows for name in names)
            )
        )
        job.terminate()
        job.wait()
        report = self.run_program(["sonde", "report", *reversed(names)]).stdout
        self.assertRegex(report, "(?s)Max time/rank.*time_loop.*Note: The run had not ended")
        self.assertNotIn("alone", report)
        refusal = self.run_program(["sonde", "report", names[1], names[1]], 2).stderr
        self.assertIn("it has rank 1, as", refusal)

        for name in self.files():
            (self.dir / name).unlink()
        self.run_program(f"{heat} 50000", ranks=2)
        self.assertEqual((self.files(), len(self.ranks())), (["sonde_profile.json"], 2))

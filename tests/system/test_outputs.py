"""Configuration from the environment, and where reports go."""

import os
import subprocess

from harness import AWKWARD_NAMES, BIN, HAS_CUDA, ROOT, Case, strict_json


class Outputs(Case):
    def nested(self, config, **options):
        return self.run_program("host_guest nested", SONDE_CONFIG=config, **options)

    def test_cali_config_works_and_sonde_config_wins(self):
        self.assertIn(
            "Time (E)", self.run_program("host_guest nested", CALI_CONFIG="runtime-report").stderr
        )
        self.assertEqual(self.nested("sonde-profile", CALI_CONFIG="runtime-report").stderr, "")

    def test_a_bad_variable_is_named_and_the_host_goes_on(self):
        done = self.nested("runtime-reprot")
        self.assertEqual(done.stdout, "result 42\n")
        self.assertRegex(done.stderr, r"^sonde: SONDE_CONFIG: .*Did you mean 'runtime-report'.*\n$")

    def test_an_option_that_no_recipe_has_is_not_silent(self):
        self.assertIn(
            "'show_kernels' has no effect", self.nested("runtime-report,show_kernels").stderr
        )

    def test_cuda_without_a_gpu_keeps_host_times(self):
        done = self.nested("cuda-activity-report", CUDA_VISIBLE_DEVICES="")
        self.assertRegex(
            done.stderr,
            "CUDA was not measured: " + ("no GPU was found" if HAS_CUDA else ".*no CUDA support"),
        )
        self.assertRegex(done.stderr, r"solve +0\.\d{6} +n/a +n/a")

    def test_cupti_is_loaded_only_for_cuda(self):
        loaded = self.nested("runtime-report", LD_DEBUG="files").stderr
        self.assertIn("libsonde.so", loaded)
        self.assertNotRegex(loaded, "libcupti|libcuda|libsonde-cuda")

    def test_table_options(self):
        report = self.nested(
            "runtime-report,output=stdout,region.count,region.stats,print.metadata,exclude_regions=halo,metadata(run=7)"
        ).stdout
        self.assertRegex(report, r"(?s)^result 42\n.*\nrun +: 7\n")
        self.assertRegex(
            report,
            r"Calls Iterations Visits Nsec/visit \(min\) Nsec/visit \(avg\) Nsec/visit \(max\)",
        )
        self.assertRegex(report, r"steps( +[\d.]+){4} +1 +5 +1 ")
        self.assertNotRegex(report, r"\n +halo")

    def test_paths_take_metadata_and_directories_are_made(self):
        self.nested(
            "runtime-report(output=a/%case%/r%none%.txt),hatchet-region-profile(output=b/n%size%)"
        )
        self.assertEqual(self.files(), ["a/demo/r.txt", "b/n12.json"])

    def test_text_is_appended_unless_told_otherwise(self):
        for config, reports in (("", 1), ("", 2), (",output.append=false", 1)):
            self.nested("runtime-report,output=r.txt" + config)
            self.assertEqual((self.dir / "r.txt").read_text().count("Path"), reports)

    def test_a_second_flush_overwrites_nothing_but_a_second_run_does(self):
        for _ in range(2):
            done = self.run_program("host_guest flush_twice sonde-profile")
            self.assertEqual(self.files(), ["sonde_profile.1.json", "sonde_profile.json"])
        self.assertIn("sonde_profile.1.json", done.stderr)
        self.assertEqual(list(self.profile().rows), ["first"])
        self.assertEqual(list(self.profile("sonde_profile.1.json").rows), ["first", "second"])

    def test_processes_with_one_output_name_all_keep_their_reports(self):
        environment = {**os.environ, "SONDE_CONFIG": "sonde-profile"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        ranks = [
            subprocess.Popen(
                [BIN / "host_guest", "until_eof"], cwd=self.dir, env=environment, **pipes
            )
            for _ in range(4)
        ]
        for rank in ranks:
            rank.stdout.readline()
        for rank in ranks:
            rank.stdin.close()
        for rank in ranks:
            rank.wait()
            rank.stdout.close()
        pids = {int(self.profile(name).file["metadata"]["pid"]) for name in self.files()}
        self.assertEqual(pids, {rank.pid for rank in ranks})

    def test_a_bad_path_is_reported_before_the_work(self):
        (self.dir / "file").write_text("")
        done = self.run_program("host_guest flush_twice sonde-profile,output=file/p.json")
        self.assertRegex(done.stdout, "status 3: cannot write .*file/p.json.*Not a directory")

    def test_a_late_failure_falls_back_to_stderr(self):
        self.assertRegex(
            self.nested("runtime-report,output=/dev/full").stderr, r"(?s)No space left.*\nPath"
        )
        done = self.nested("sonde-profile", limits="-f 1")
        self.assertEqual(strict_json(done.stderr.splitlines()[1])["format"], "sonde-profile")
        self.assertEqual(self.files(), [])

    def test_dev_stdout_shares_the_position_of_a_redirected_stdout(self):
        config = "runtime-report,output=/dev/stdout"
        self.run_program(["sh", "-c", "host_guest nested >out"], SONDE_CONFIG=config)
        self.assertRegex((self.dir / "out").read_text(), "^result 42\nPath ")

    def test_a_closed_pipe_does_not_kill_the_host(self):
        reader, writer = os.pipe()
        os.close(reader)
        environment = {**os.environ, "SONDE_CONFIG": "runtime-report"}
        done = subprocess.run(
            [BIN / "host_guest", "stray_ends"], env=environment, stderr=writer, check=False
        )
        os.close(writer)
        self.assertEqual(done.returncode, 0)

    def test_any_name_stays_text_and_stays_distinct(self):
        names = [*AWKWARD_NAMES, "data", "nodes"]
        invalid = [b"\xff", b"\xfe", b"\\xff"]
        done = self.run_program(
            ["host_guest", "named_regions", *names, *invalid],
            SONDE_CONFIG="runtime-report,sonde-profile,hatchet-region-profile",
        )
        expected = [*names, "\\xff", "\\xfe", "\\x5cxff"]
        self.assertEqual(list(self.profile().rows), expected)
        split = strict_json((self.dir / "region_profile.json").read_text(encoding="utf-8"))
        self.assertEqual([node["label"] for node in split["nodes"]], expected)
        self.assertEqual(len(done.stderr.splitlines()), 1 + len(expected))

    def test_the_manual_has_the_help_text(self):
        self.assertIn(
            self.run_program("XSBench -P help").stdout, (ROOT / "docs/profiler.md").read_text()
        )

    def test_the_manuals_example_builds_and_runs(self):
        example = (ROOT / "docs/api.md").read_text().split("```cpp")[1].split("```")[0]
        (self.dir / "app.cpp").write_text(example)
        library = BIN.parent / "lib"
        flags = [f"-I{ROOT}/profiler/include", f"-L{library}", f"-Wl,-rpath,{library}", "-lsonde"]
        self.run_program(["c++", "-std=c++11", "-Wall", "-Werror", "app.cpp", *flags, "-o", "app"])
        report = self.run_program("./app", SONDE_CONFIG="runtime-report,region.count").stderr
        self.assertRegex(report, r"\n    update( +[\d.]+){4} +100\n")

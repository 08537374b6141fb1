"""`sonde check` with the real miniapps on the processor. Records are edited, so no time decides."""

import os
import re
import shutil
from unittest import mock

from check_cases import HEAT, CheckCase
from harness import BIN, SAMPLES, strict_json
from sonde_tools import hosts, profiles, programs
from sonde_tools.check import health, inventory, monitor
from sonde_tools.check.devices import Device
from sonde_tools.files import Stop

KEPT = "data/sonde/baselines"


class Check(CheckCase):
    def scale_baseline(self, factor):
        def scale(stored):
            case = stored["cases"]["heat"]
            case["seconds"] *= factor
            case["parts"] = {name: factor * seconds for name, seconds in case["parts"].items()}

        self.edit(f"{KEPT}/*-threads.json", scale)

    def test_results_name_the_host_and_earlier_ones_are_kept(self):
        self.suite()
        self.assertIn("Passed, with no baseline in", self.check(0, SLURMD_NODENAME="n7"))
        self.check(0, "--record", SLURMD_NODENAME="n7")
        self.check(0, SLURMD_NODENAME="n7")
        results, junit = self.outputs()
        sample = strict_json((SAMPLES / "sonde-node-check-v2.json").read_text())
        self.assertEqual(results.keys(), sample.keys())
        version = self.run_program("sonde --version").stdout.split()[1]
        self.assertEqual((results["host"], results["sonde_version"]), ("n7", version))
        self.assertEqual(results["inventory"]["threads"], len(os.sched_getaffinity(0)))
        heat = self.rows()["CPU", "heat"]
        self.assertAlmostEqual(heat["rate"] * heat["seconds"], 20**4)
        self.assertEqual([one.attrib["classname"] for one in junit], ["n7.Node", "n7.CPU"])
        earlier = sorted(self.dir.glob("out/earlier/node-check-n7-*.json"))
        statuses = [strict_json(one.read_text())["results"][1]["status"] for one in earlier]
        self.assertEqual(statuses, ["no baseline", "recorded"])
        self.assertIn("1 host in 1 group; none is bad", self.run_program("sonde fleet out").stdout)

    def test_a_node_that_has_lost_cores_or_memory_fails_by_name(self):
        cores = sorted(os.sched_getaffinity(0))
        if len(cores) < 2:
            self.skipTest("there is only one core")
        self.suite()
        self.check(0, "--record")
        report = self.check(1, before=["taskset", "-c", str(cores[0])])
        self.assertIn(f"DIFFERS: threads: 1, not {len(cores)}", report)
        self.assertRegex(report, "ERROR: there is no baseline for .*, 1 threads")
        self.edit(f"{KEPT}/inventory-*", lambda one: one["inventory"].update({"memory GiB": 1e6}))
        self.assertRegex(self.check(1), r"DIFFERS: memory GiB: [\d.]+, not 1000000")
        self.assertEqual(self.outputs()[1].attrib["failures"], "1")
        self.check(0, "--skip=inventory")
        self.edit(f"{KEPT}/inventory-*", lambda one: one["inventory"].update({"Cores": 2}))
        self.assertRegex(self.check(2), "inventory-.*json: an inventory has no 'Cores'")

    def test_the_stored_inventory_is_of_another_node(self):
        self.suite()
        (self.dir / "kept").mkdir()
        shutil.copy(SAMPLES / "sonde-inventory-v1.json", self.dir / "kept/inventory-other.json")
        self.assertRegex(
            self.check(1, "--baselines=kept", "--only=cpu"), "processor: .*, not Some Processor"
        )

    def test_a_mistyped_folder_of_baselines_is_refused(self):
        self.suite()
        self.assertIn("cannot read 'kpet'", self.check(3, "--baselines=kpet"))
        (self.dir / "empty").mkdir()
        self.assertIn("'empty' holds no baseline", self.check(3, "--baselines=empty"))
        self.assertFalse((self.dir / "out").exists())

    def test_far_too_fast_is_suspect_and_a_slow_part_fits_its_row(self):
        self.suite(tolerance=10, measure=f"{HEAT} --repeat 3")
        self.check(0, "--record")
        self.scale_baseline(1e6)
        self.assertRegex(self.check(1), "SUSPECT: .* times as fast as the baseline")
        self.scale_baseline(1e-12)
        now, then = re.search(r"SLOW: \S+ took (\S+) s, not ([^;\s]+)", self.check(1)).groups()
        row = self.rows()["CPU", "heat"]
        self.assertTrue(0.25 * row["seconds"] < float(now) < 1.01 * row["seconds"], row)
        self.assertTrue(0 <= float(then) < 1.01 * row["baseline_seconds"], row)

    def test_no_part_is_negative(self):
        """Each thread is the slowest in another region."""
        rows = [("loop", 0, 10, 10), ("a", 1, 8, 1), ("b/c", 1, 1, 8)]
        stored = [
            {"name": name, "parent": parent, "ns_by_thread": [[0, first * 1e9], [1, second * 1e9]]}
            for name, parent, first, second in rows
        ]
        parts = profiles.Rank({"metadata": {}, "rows": [{}, *stored]}).parts("loop")
        self.assertEqual(parts, {"loop": 1, "loop/a": 8, "loop/b/c": 1})

    def test_a_crash_is_an_error_and_only_a_wrong_answer_is_wrong(self):
        for verify, message in (
            ("faulty_heat -d 20 20 20 --steps 20", r"WRONG: .*Error: \S+ \(INVALID\) The "),
            ("/bin/sh -c 'echo é >&2; exit 1'", r"ERROR: .* ended with status 1: \\xe9"),
            ("/bin/sh -c 'kill -KILL $$'", r"ERROR: .* ended by signal 9"),
            ("/bin/sh -c 'echo {}'", "ERROR: .* gave no result"),
        ):
            with self.subTest(verify):
                self.suite(verify=verify)
                ascii = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "ascii"}
                self.assertRegex(self.check(1, "--only=cpu", FAULT="nan", **ascii), message)

    def test_a_run_that_hangs_is_ended(self):
        done = programs.run(["sleep", "1000"], 0.01)
        self.assertEqual((done.returncode, done.stderr), (124, "it did not end within 0.01 s"))

    def test_a_soak_verifies_every_run(self):
        self.suite()
        self.check(0, "--soak=0.001", "--only=cpu")
        self.assertGreaterEqual(len(self.rows()["CPU", "soak:heat"]["series"]), 4)
        self.suite(measure="acoustic -d 9 9 9 --nbl 2 --steps 2")
        self.assertRegex(self.check(1, "--soak=0.001"), "soak .* ERROR: no case .* verified")

    def test_the_miniapps_do_not_join_the_job_step_of_the_check(self):
        step = {"SLURM_JOB_ID": "1", "SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "4"}
        self.suite(verify=f"/bin/sh -c '! env | grep -E \"^(SLURM|PMIX?)_\" && {BIN}/{HEAT} $0 $@'")
        self.check(0, "--only=cpu", PMIX_RANK="1", PMI_RANK="1", **step)

    def test_the_inventory_of_a_host(self):
        files = {"proc/meminfo": "MemTotal:       527990128 kB"}
        for cpu in range(8):
            topology = f"sys/devices/system/cpu/cpu{cpu}/topology"
            files[f"{topology}/thread_siblings_list"] = f"{cpu % 4},{cpu % 4 + 4}"
            files[f"{topology}/physical_package_id"] = str(cpu % 4 // 2)
        files |= {f"sys/devices/system/node/node{number}/x": "" for number in range(2)}
        for card, state in enumerate(("4: ACTIVE", "4: ACTIVE", "1: DOWN")):
            port = f"sys/class/infiniband/mlx5_{card}/ports/1"
            files |= {f"{port}/state": state, f"{port}/rate": "400 Gb/sec (4X NDR)"}
        for name, state, more in (("a", "up", "device"), ("b", "down", "device"), ("c", "up", "x")):
            values = {"type": "1", "operstate": state, "speed": "25000", more: ""}
            files |= {f"sys/class/net/{name}/{key}": value for key, value in values.items()}
        for name, text in files.items():
            (self.dir / name).parent.mkdir(parents=True, exist_ok=True)
            (self.dir / name).write_text(text + "\n")
        found = inventory.of_host("P", {0, 1, 2, 4, 5}, self.dir)
        expected = {"processor": "P", "threads": 5, "cores": 3, "sockets": 2, "NUMA nodes": 2}
        expected |= {"InfiniBand": "2 x 400 Gb/sec (4X NDR)", "Ethernet": "1 x 25000 Mb/s"}
        self.assertEqual(found, expected | {"memory GiB": 503.5})
        self.assertEqual(inventory.differing(found, {"memory GiB": 502.1}), [])
        self.assertEqual(inventory.differing(found, {"memory GiB": 519.2}), ["memory GiB"])

    def test_other_processes_explain_a_slow_processor(self):
        cores = len(os.sched_getaffinity(0))
        with (
            mock.patch.object(monitor, "busy_seconds_of_others", side_effect=[5, 5 + cores]),
            mock.patch.object(monitor.time, "monotonic", side_effect=[10, 12]),
            monitor.Monitor(reads_gpus=False).watch(Device("CPU", "")) as watched,
        ):
            pass
        self.assertEqual(
            health.causes({}, watched, False), ["other processes took 50% of the cores"]
        )

    def test_lists_of_hosts(self):
        for text, expected in {
            "n[08-10,7], login": "n08 n09 n10 n7 login",
            "r[1-2]n[1,3].x r1n1.x": "r1n1.x r1n3.x r2n1.x r2n3.x",
            f"@{self.dir}/hosts": "a1 a2 b",
        }.items():
            (self.dir / "hosts").write_bytes(b"\xef\xbb\xbfa[1-2] # rack 1\r\n\r\n b\r\n")
            self.assertEqual(hosts.host_list("--hosts", text), expected.split())
        for text in ("n[3-1]", "n[1", "n[]", "-x", "a;b", "", "n[0-999999999]", "[0-9999][0-9999]"):
            with self.subTest(text), self.assertRaisesRegex(Stop, "^--hosts: "):
                hosts.host_list("--hosts", text)

    def test_bad_options_and_suites_are_named(self):
        self.suite()
        for options, message in {
            "--soak=nan": "--soak: expected a number",
            "--gpus=-1": "--gpus: expected a whole number",
            "--skip=haet": "no case 'haet', only inventory, .*heat",
            "--pairs=a,b": "--suite is for the check of a node",
            "--colour": "--colour; see 'sonde check --help'",
        }.items():
            self.assertRegex(self.check(2, options), f"^sonde check: .*{message}.*\n$")
        self.suite(ranks=1.5)
        self.assertIn("suite.json: 'ranks' of case 'heat' must be a whole", self.check(2))
        self.suite(rank=2)
        self.assertIn("suite.json: case 'heat' has 'rank'", self.check(2))

    def test_the_command_needs_python_and_nothing_from_the_working_directory(self):
        done = self.run_program([BIN / "sonde", "check"], 3, PATH=str(self.dir))
        self.assertRegex(done.stderr, "^sonde: 'sonde check' needs python3.*none on PATH\n$")
        for name in ("argparse", "sonde_tools"):
            (self.dir / f"{name}.py").write_text("raise SystemExit(9)")
        self.assertIn("--soak MINUTES", self.run_program("sonde check --help").stdout)
        self.assertRegex(self.run_program("sonde --help").stdout, "\n  check +.*\n(.*\n)*  fleet ")

        (self.dir / "python3").write_text('#!/bin/sh\nshift 3; printf "<%s>" "$SONDE_BIN_DIR" "$@"')
        (self.dir / "python3").chmod(0o755)
        words = ["fleet", "--", "", "-h", "[a,b]", "--to=", "run"]
        done = self.run_program([BIN / "sonde", *words], PATH=str(self.dir))
        self.assertEqual(done.stdout, "".join(f"<{word}>" for word in (BIN.resolve(), *words)))

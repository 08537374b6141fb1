"""Declared work, the cache of ceilings, and the roofline's arithmetic."""

import json
import shutil

from harness import SAMPLES, Case, Profile, strict_json, table


class Roofline(Case):
    def calibrate(self):
        done = self.run_program("sonde calibrate -t 1 --only cpu")
        (path,) = (self.dir / "cache").iterdir()
        self.assertIn(str(path), done.stdout)
        return path

    def declared(self, **variables):
        config = "roofline,sonde-profile,roofline.calibrate=false"
        return self.run_program(
            "faults_host declared fault", SONDE_CONFIG=config, **variables
        ).stderr

    def test_rates_shares_and_the_roof_that_binds(self):
        path = self.calibrate()
        ceilings = strict_json(path.read_text())
        (roof,) = ceilings["roofs"]
        self.assertEqual((roof["threads"], min(roof.values()) > 0), (1, True))
        ceilings["roofs"] = [
            {"threads": 1, "memory": 1, "fp32": 1, "fp64": 1},
            {"threads": 4, "memory": 1000, "fp32": 8000, "fp64": 1000},
            {"threads": 8, "memory": 1, "fp32": 1, "fp64": 1},
        ]
        path.write_bytes(
            b"\xef\xbb\xbf" + json.dumps(ceilings, indent=1).replace("\n", "\r\n").encode()
        )
        report = self.declared(OMP_NUM_THREADS="3")
        rows = table(report.partition(ceilings["device"])[0], "Path")
        for name, gigabytes, least_ms, bound in (
            ("outer", 3, 3, "nearer memory"),
            ("outer/inner", 1, 2, "unknown"),
        ):
            seconds = self.profile().rows[name]["wall_ns"] / 1e9
            self.assertAlmostEqual(rows[name]["GB/s"], gigabytes / seconds, delta=0.06)
            self.assertAlmostEqual(rows[name]["GFLOP/s"], 2 * gigabytes / seconds, delta=0.06)
            self.assertAlmostEqual(rows[name]["Roof %"], least_ms / 10 / seconds, delta=0.06)
            self.assertRegex(rows[name], f" CPU .* 2.000 .* {bound}$")
        path.unlink()  # the profile has its own
        self.assertEqual(
            self.run_program("sonde report sonde_profile.json -P roofline").stdout, report
        )

    def test_ceilings_may_be_missing_damaged_or_measured_later(self):
        self.assertRegex(self.declared(), r"(?s)outer +CPU .*n/a n/a\n.*run 'sonde calibrate'")
        path = self.calibrate()
        self.assertNotIn(
            "n/a", self.run_program("sonde report sonde_profile.json -P roofline").stdout
        )
        path.write_text(path.read_text().replace('"fp32": ', '"fp32": x'))
        self.assertRegex(self.declared(), f"(?s)n/a n/a.*Note: {path}: parse error at line 2")

    def test_stored_ceilings_open(self):
        (self.dir / "cache").mkdir()
        shutil.copy(
            SAMPLES / "sonde-ceilings-v1.json",
            self.dir / "cache/ceilings-nvidia-h200.json",
        )
        profile = strict_json((SAMPLES / "advice/acoustic.json").read_text())
        profile["metadata"] = {
            k: v for k, v in profile["metadata"].items() if not k.startswith("roof.")
        }
        (self.dir / "p.json").write_text(json.dumps(profile))
        report = self.run_program("sonde report p.json -P roofline").stdout
        self.assertRegex(report, r"main/time_loop +GPU .* (8|9)\d\.\d memory\n")

    def test_gpu_work_is_not_timed_by_the_host(self):
        profile = strict_json((SAMPLES / "advice/acoustic.json").read_text())
        profile["gpu"]["state"] = "not_requested"
        for row in profile["rows"]:
            row.pop("gpu", None)
        (self.dir / "p.json").write_text(json.dumps(profile))
        self.assertRegex(
            self.run_program("sonde report p.json -P roofline").stdout,
            "main/time_loop +unknown +n/a",
        )

    def test_counters_on_a_recorded_profile(self):
        report = self.run_program(
            ["sonde", "report", SAMPLES / "advice/counted.json", "-P", "roofline"]
        ).stdout
        self.assertRegex(
            report, r"work: power +GPU .*\d memory\nwork/heavy: power +GPU .*\d compute\n"
        )

    def test_the_miniapps_declare_their_work(self):
        for command, path, precision, bytes_, flops in (
            ("heat -d 10 20 30 --steps 5", "main/time_loop", 64, 30_000 * 16, 30_000 * 9),
            ("acoustic -d 10 10 10 --nbl 5 --steps 2", "main/time_loop", 32, 16_000 * 16, None),
            (
                "XSBench -s small -g 100 -m event -l 9000",
                "main/simulation",
                64,
                68 * 100 * 48,
                9000 * 15.45 * 21,
            ),
            ("XSBench -s small -g 100 -m event -l 10", "main/simulation", 64, 154.5 * 96, None),
            ("rsbench -s small -m event -l 900", "main/simulation", 64, None, None),
        ):
            with self.subTest(command):
                self.run_program(f"{command} --backend openmp -P sonde-profile")
                found = Profile(self.dir / "sonde_profile.json").rows[path]["tallies"]
                self.assertEqual(set(found), {"bytes", f"fp{precision}_flops"})
                for value, expected in zip(found.values(), (bytes_, flops)):
                    self.assertAlmostEqual(value / (expected or value), 1, places=2)

    def test_bad_commands(self):
        (self.dir / "file").write_text("")
        for words, variables, status, message in (
            ("-t 0", {}, 2, "--threads: expected a whole number from 1"),
            ("--only tpu", {}, 2, "expected cpu or gpu"),
            ("now", {}, 2, "too many arguments"),
            ("--only gpu", {"CUDA_VISIBLE_DEVICES": ""}, 3, "no GPU was measured"),
            ("", {"SONDE_CACHE_DIR": "file/cache"}, 3, "Not a directory"),
        ):
            with self.subTest(words):
                self.assertIn(
                    message,
                    self.run_program(f"sonde calibrate {words}", status, **variables).stderr,
                )

"""scripts/node-check.sh on the CPU, against baselines edited so that no real time decides."""

import json
import os
import shutil
import sys
from xml.etree import ElementTree

from check_cases import HEAT, save_as_on_windows
from harness import BIN, ROOT, SAMPLES, Case, module, strict_json


class NodeCheck(Case):
    def suite(self, **changes):
        case = {
            "on": "cpu",
            "tolerance": 10,
            "region": "main/time_loop",
            "verify": HEAT,
            "measure": HEAT,
            **changes,
        }
        suite = {"format": "sonde-suite", "version": 1, "cases": {"heat": case}}
        save_as_on_windows(self.dir / "suite.json", suite)

    def check(self, status, *options, **variables):
        command = [
            ROOT / "scripts/node-check.sh",
            "--suite=suite.json",
            "--baselines=kept",
            "--out=out",
            "--gpus=0",
            *options,
        ]
        done = self.run_program(command, status, **variables)
        return done.stdout + done.stderr

    def outputs(self):
        results, junit = sorted((self.dir / "out").iterdir())
        return strict_json(results.read_text()), ElementTree.parse(junit).getroot()

    def scale_baseline(self, factor):
        (path,) = (self.dir / "kept").iterdir()
        stored = json.loads(path.read_bytes())
        case = stored["cases"]["heat"]
        case["seconds"] *= factor
        case["parts"] = {name: factor * seconds for name, seconds in case["parts"].items()}
        save_as_on_windows(path, stored)
        return path

    def test_record_pass_and_slowdown(self):
        self.suite()
        self.assertRegex(self.check(0), r"There is no baseline for .*threads, .*\nPassed")
        self.assertEqual(self.outputs()[1].attrib["skipped"], "1")
        self.assertIn("FAILED: heat on CPU", self.check(1, "--require-baseline"))
        self.check(0, "--record")
        self.scale_baseline(1e5)
        self.assertRegex(self.check(0), r"\nCPU +heat +\S+ points/s .* passed\n")
        results, _ = self.outputs()
        stored = strict_json((SAMPLES / "sonde-node-check-v1.json").read_text())
        self.assertEqual(results["version"], stored["version"])
        self.assertGreaterEqual(results.keys(), stored.keys())
        self.assertGreaterEqual(results["results"][0].keys(), stored["results"][0].keys())

        self.scale_baseline(1e-10)
        self.assertRegex(self.check(1), r"(?s)SLOW: main/time_loop\S* took .*FAILED: heat on CPU")
        results, junit = self.outputs()
        self.assertEqual((results["passed"], junit.attrib["failures"]), (False, "1"))
        self.assertIn("main/time_loop", junit.find("testcase/failure").attrib["message"])
        self.suite(measure=HEAT + "0")
        self.assertIn("no baseline: the baseline is of another command", self.check(0))

    def test_a_wrong_answer_fails_and_is_not_recorded(self):
        for changes, message in (
            ({"verify": "faulty_heat -d 20 20 20 --steps 20"}, "WRONG: 'faulty_heat"),
            ({"verify": "acoustic -d 9 9 9 --nbl 2 --steps 2"}, "ERROR: .* verifies nothing"),
            ({"measure": "heat --colour"}, "ERROR: .* status 2"),
            ({"measure": "absent"}, "ERROR: .*No such file"),
            ({"region": "main/other"}, "ERROR: .* has no region main/other"),
        ):
            with self.subTest(message):
                self.suite(**changes)
                self.assertRegex(
                    self.check(1, "--record", FAULT="nan"), f"(?s){message}.*nothing is recorded"
                )
                self.assertEqual(list((self.dir / "kept").iterdir()), [])

    def test_a_missing_gpu_fails(self):
        self.suite()
        self.assertIn(
            "FAILED: present on GPU 0", self.check(1, "--gpus=1", CUDA_VISIBLE_DEVICES="")
        )

    def test_bad_files_are_named_before_any_work(self):
        for changes, message in (
            ({"on": "tpu"}, "'on' of case 'heat'"),
            ({"tolerance": "10%"}, "'tolerance' of case"),
            ({"extra": 1}, "just the keys"),
        ):
            self.suite(**changes)
            self.assertIn(message, self.check(2))
        (self.dir / "suite.json").write_text('{\n"format": sonde-suite}')
        self.assertIn("suite.json: Expecting value: line 2", self.check(2))
        (self.dir / "suite.json").write_text('{"cases": {"heat": {}, "heat": {}}}')
        self.assertIn("suite.json: the key 'heat' stands twice", self.check(2))
        self.suite()
        self.assertIn("cannot write", self.check(3, "--out=suite.json/out"))
        self.check(0, "--record")
        path = self.scale_baseline(-1)
        self.assertIn(f"{path.name}: 'seconds' of case 'heat'", self.check(2, "--record"))
        shutil.copy(SAMPLES / "sonde-baseline-v1.json", path)
        self.assertIn("the baseline is of another command", self.check(0))

    def test_the_stored_suite_runs(self):
        suite = strict_json((SAMPLES / "sonde-suite-v1.json").read_text())
        shutil.copy(SAMPLES / "sonde-suite-v1.json", self.dir / "suite.json")
        self.check(0, "--only=cpu")
        self.assertEqual(
            [one["case"] for one in self.outputs()[0]["results"]], list(suite["cases"])
        )

    def test_the_slurm_examples_with_a_stand_in_for_srun(self):
        module(self, "matplotlib")
        (self.dir / "srun").write_text(
            "#!/bin/sh\n"
            'while [ "${1#--}" != "$1" ]; do echo "$1" >>options; shift; done; exec "$@"\n'
        )
        (self.dir / "srun").chmod(0o755)
        (self.dir / "scripts").symlink_to(ROOT / "scripts")
        job = {
            "SLURM_SUBMIT_DIR": str(self.dir),
            "SLURM_JOB_ID": "7",
            "SLURM_JOB_NUM_NODES": "5",
            "SLURM_NTASKS_PER_NODE": "4",
        }
        job["PATH"] = f"{self.dir}:{BIN}:{os.environ['PATH']}"
        self.suite()
        self.run_program([ROOT / "configs/slurm/node-check.sbatch", "--suite=suite.json"], **job)
        self.assertEqual(len(list((self.dir / "node-check-7").iterdir())), 2)
        self.run_program(
            [ROOT / "configs/slurm/scaling.sbatch", *HEAT.split(), "--backend", "openmp"], **job
        )
        self.assertIn("--nodes=4\n--ntasks=16\n", (self.dir / "options").read_text())

        for ranks, rate in ((4, 4e9), (8, 6e9), (16, 8e9)):
            path = self.dir / f"sweep-7/ranks-{ranks}.json"
            result = strict_json(path.read_text())
            result["rate"], result["parameters"]["ranks"] = rate, ranks
            path.write_text(json.dumps(result))
        done = self.run_program(
            [sys.executable, "scripts/plot_sweep.py", *self.dir.glob("sweep-7/ranks-*")]
        )
        self.assertRegex(done.stdout, "8 ranks, 6e[+]09, 75%\n.* 16 ranks, 8e[+]09, 50%\n")
        self.assertEqual((self.dir / "sweep.png").read_bytes()[:4], b"\x89PNG")
        self.run_program([sys.executable, "scripts/plot_sweep.py", "suite.json"], 2)

"""The stencils' HDF5 files: models, outputs and checkpoints."""

import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

from harness import BIN, ROOT, module, rewrite
from stencil_cases import BRICK, StencilCase

SMALL = "acoustic -d 11 12 13 --nbl 3"
SAMPLES = ROOT / "tests/samples"

TINY_HEAT = ["heat", "--backend=openmp", "-d", "4", "5", "6", "--steps=1", "--output"]
AWKWARD_FILES = ["12:30:00", "C:x", "d:e/f", " a  b ", "é水", "core", "&<]]>\"'#%20%s", "\t\r\n"]


class StencilFiles(StencilCase):
    def setUp(self):
        self.h5py = self.require_hdf5()
        self.np = module(self, "numpy")
        super().setUp()

    def write_model(self, name, velocity, **attributes):
        with self.h5py.File(self.dir / name, "w") as file:
            file.create_dataset("velocity", data=velocity).attrs.update(attributes)

    def change_checkpoint(self, dataset, change):
        with self.h5py.File(self.dir / "c.h5", "r+") as file:
            rewrite(file[dataset], change(file[dataset][()]))

    def test_a_model_of_the_three_layers_gives_their_norm(self):
        layers = self.np.repeat([1.5, 2.5, 3.5], [13, 13, 14]) * self.np.ones((60, 50, 1))
        self.write_model("km.h5", layers.astype("f4"))
        self.write_model(
            "m.h5", (layers * 1000).astype(">i2"), units=self.np.bytes_("m/s  "), spacing=[15] * 3
        )
        for name in ("km.h5", "m.h5"):
            norm = self.solve(f"acoustic --model {name} --tn 300 --fs")["verification"]["value"]
            self.assertAlmostEqual(norm, 178.887340, delta=2e-5 * norm)

    def test_a_models_axes_are_x_y_z(self):
        velocity = self.np.random.default_rng(2).uniform(1, 4, (7, 9, 5))
        self.write_model("a.h5", velocity, spacing=12.5)
        self.write_model("b.h5", velocity.transpose(1, 0, 2), spacing=12.5)
        for name in "ab":
            self.assert_verified(
                f"acoustic --model {name}.h5 --nbl 3 -dtype float64 --steps 60 --snapshots 60 "
                f"--output out_{name}.h5"
            )
        self.np.testing.assert_array_equal(self.dataset("out_a.h5", "velocity"), velocity)
        turned = self.dataset("out_b.h5", "traces").transpose(0, 2, 1)
        self.np.testing.assert_allclose(self.dataset("out_a.h5", "traces"), turned, atol=1e-11)
        self.assertEqual(
            self.solve("acoustic --model out_a.h5 --steps 1")["parameters"]["spacing"], 12.5
        )

    def test_a_bad_model_is_named(self):
        good = self.np.ones((8, 9, 10))
        for value in (0, -1.5, self.np.nan, self.np.inf):
            velocity = good.copy()
            velocity[3, 4, 5] = value
            self.write_model("bad.h5", velocity)
            self.assert_refused("acoustic --model bad.h5", r"'bad.h5'.*\(3, 4, 5\).*positive")
        for velocity, attributes, message in (
            (good[0, 0], {}, r"shape \(10\); it must be"),
            (good * 1500, {}, "units = 'm/s'"),
            (good, {"units": "mph"}, "km/s or m/s, not 'mph'"),
            (good, {"spacing": -1}, "spacing must be"),
            (good, {"spacing": [1, 2]}, "2 values, for 3 axes"),
            (good.astype("S3"), {}, "cannot read /velocity"),
        ):
            self.write_model("bad.h5", velocity, **attributes)
            self.assert_refused("acoustic --model bad.h5", message)
        self.write_model("good.h5", good)
        self.assert_refused("acoustic --model good.h5 -d 10 9 8", r"\(8, 9, 10\), but -d")
        (self.dir / "cut.h5").write_bytes((self.dir / "good.h5").read_bytes()[:-100])
        self.assert_refused("acoustic --model cut.h5", "'cut.h5': it is truncated")
        (self.dir / "text.h5").write_text("1.5 2.5 3.5")
        self.assert_refused("acoustic --model text.h5", "not an HDF5 file")
        self.h5py.File(self.dir / "empty.h5", "w").close()
        self.assert_refused("acoustic --model empty.h5", "no dataset /velocity")
        with self.h5py.File(self.dir / "lzf.h5", "w") as file:
            file.create_dataset("velocity", data=good, compression="lzf")
        self.assert_refused("acoustic --model lzf.h5", "filter 'lzf'")
        self.assert_refused("acoustic --model none.h5", "'none.h5': No such file", 3)

    def test_output_holds_traces_snapshots_and_parameters(self):
        result = self.solve(f"{SMALL} --steps 50 --snapshots 20 --output new/a&b.h5 --repeat 2")
        with self.h5py.File(self.dir / "new/a&b.h5") as file:
            self.assertEqual(
                [file.attrs[key] for key in ("format", "version", "nbl", "kernel", "source_y")],
                ["sonde-output", 1, 3, "OT2", 82.5],
            )
            traces = file["traces"][()]
            self.assertEqual((traces.shape, traces.dtype), ((52, 11, 12), "f4"))
            self.assertFalse(traces[[0, -1]].any())
            norm = self.np.linalg.norm(traces.astype("f8"))
            self.assertAlmostEqual(norm, result["verification"]["value"], delta=1e-12 * norm)
            self.assertEqual([int(name) for name in file["snapshots"]], [20, 40, 50])
            snapshot = file["snapshots/0000000040"]
            self.np.testing.assert_array_equal(snapshot[:, :, 2], traces[41])
            self.assertEqual(snapshot.attrs["time"], file["time"][41])
            self.assertEqual(
                [file[name].attrs["units"] for name in ("time", "velocity")], ["ms", "km/s"]
            )
        self.assertEqual(len(self.check_xdmf("new/a&b.xdmf")), 6)
        self.solve(f"{SMALL} --steps 5 --output shot.h5")
        self.assertEqual(self.check_xdmf("shot.xdmf"), ["/traces"])

    def check_xdmf(self, name):
        datasets = []
        for item in ElementTree.parse(self.dir / name).iterfind(".//DataItem[@Format='HDF']"):
            file, dataset = item.text.removeprefix("FILE:").rsplit(":", 1)
            values = self.dataset((self.dir / name).parent / file, dataset)
            self.assertEqual(item.get("Dimensions"), " ".join(map(str, values.shape)))
            self.assertEqual(item.get("Precision"), str(values.itemsize))
            datasets.append(dataset)
        return datasets

    def test_xdmf_refers_to_a_file_of_any_name(self):
        for name in AWKWARD_FILES:
            with self.subTest(name):
                self.run_program([*TINY_HEAT, name])
                (item,) = ElementTree.parse(self.dir / f"{name}.xdmf").iterfind(
                    ".//*[@Format='HDF']"
                )
                file = Path(name).name
                domain = "FILE:" if ":" in file else ""
                self.assertEqual(item.text, f"{domain}./{file}:/snapshots/0000000001")

    def test_vtk_reads_the_field_under_any_name(self):
        xdmf = module(self, "vtkmodules.vtkIOXdmf2")
        for name in AWKWARD_FILES:
            with self.subTest(name):
                self.run_program([*TINY_HEAT, name])
                reader = xdmf.vtkXdmfReader(file_name=str(self.dir / f"{name}.xdmf"))
                reader.Update()
                shown = reader.GetOutputDataObject(0).GetPointData().GetArray(0)
                self.assertEqual(
                    [shown.GetValue(at) for at in range(shown.GetNumberOfValues())],
                    list(self.dataset(name, "snapshots/0000000001").flat),
                )

    def test_names_that_a_viewer_cannot_take_are_told(self):
        for name in (b"a\x01", b"b\xff"):
            self.assertIn(
                "Note: no XDMF file is written", self.run_program([*TINY_HEAT, name]).stdout
            )
        self.assertEqual(self.files(), ["a\x01", "b\udcff"])
        for name, note in (("a\\b/c", "backslash"), ("a:b", "XDMF Reader")):
            self.assertRegex(self.run_program([*TINY_HEAT, name]).stdout, f"Note: .*{note}")
        self.assertNotIn("Note:", self.run_program([*TINY_HEAT, "a:b.d/é &"]).stdout)

    def test_restart_gives_the_same_bits(self):
        self.check_restart(f"{SMALL} --start noise")
        self.check_restart(f"{SMALL} -k OT4 --fs -dtype float64")
        self.check_restart("heat -d 9 10 11")

    def test_a_restart_keeps_the_earlier_snapshots(self):
        command = f"{SMALL} --snapshots 4 --output"
        self.solve(f"{command} whole.h5 --steps 16")
        self.solve(f"{command} parts.h5 --steps 8 --checkpoint c.h5")
        self.solve(f"{command} parts.h5 --steps 16 --restart c.h5")
        datasets = self.check_xdmf("whole.xdmf")
        self.assertEqual(self.check_xdmf("parts.xdmf"), datasets)
        for name in (*datasets, "traces"):
            self.np.testing.assert_array_equal(
                self.dataset("parts.h5", name), self.dataset("whole.h5", name)
            )

    def test_the_snapshots_of_a_failed_run_are_taken_over(self):
        problem = f"{self.backend} -d 30 30 30 --snapshots 1 --output o.h5 --checkpoint c.h5"
        self.run_program(f"faulty_heat {problem} --checkpoint-every 1", 3, FAULT="throws")
        self.run_program(f"heat {problem} --restart c.h5 --steps 4")
        self.assertEqual([int(name[-10:]) for name in self.check_xdmf("o.xdmf")], [1, 2, 3, 4])
        self.assertGreater(self.dataset("o.h5", "snapshots/0000000002").min(), 0)
        self.solve("heat -d 30 30 30 --restart c.h5 --steps 4 --output dt0.125")
        self.assertEqual(self.check_xdmf("dt0.125.xdmf"), ["/snapshots/0000000004"])

    def test_a_full_disk_does_not_cost_the_earlier_snapshots(self):
        command = f"heat {self.backend} -d 16 16 16 --steps 20 --snapshots 1 --output o.h5"
        more = "--checkpoint c.h5 --checkpoint-every 2"
        self.assert_refused(f"{command} {more}", "cannot write .*'o.h5'", 3, limits="-f 600")
        (self.dir / "o.h5.1.partial").write_text("ruined")
        self.assertIn("o.h5.1.partial", self.run_program(f"{command} --restart c.h5").stdout)
        self.assertEqual(len(self.check_xdmf("o.xdmf")), 20)

    def test_a_checkpoint_that_does_not_fit_is_named(self):
        self.solve(f"{SMALL} --steps 9 --checkpoint c.h5 --output o.h5")
        restart = "--restart c.h5"
        self.assert_refused(f"{SMALL} {restart} -so 8", "space_order is 4 in the file and 8")
        self.assert_refused(f"{SMALL} {restart} --steps 8", "has done 9 steps")
        self.assert_refused(f"heat {restart}", "app is acoustic in the file and heat in this run$")
        self.assert_refused(
            f"{SMALL} --restart o.h5", "not a sonde-checkpoint file, but a sonde-output"
        )
        self.assertEqual(self.solve(f"{SMALL} {restart} --steps 9")["rate"], 0)
        (self.dir / "cut.h5").write_bytes((self.dir / "c.h5").read_bytes()[:-1])
        self.assert_refused(f"{SMALL} --restart cut.h5", "truncated")
        with self.h5py.File(self.dir / "c.h5", "r+") as file:
            file["previous"][3, 4, 5] += 1
        self.assert_refused(f"{SMALL} {restart}", "damaged: /previous")
        with self.h5py.File(self.dir / "c.h5", "r+") as file:
            file.attrs["version"] = 2
        self.assert_refused(f"{SMALL} {restart}", "version 2, and this Sonde reads up to version 1")

    def test_a_checkpoint_of_another_model_is_refused(self):
        velocity = self.np.full((64, 64, 4), 2.0)
        self.write_model("m.h5", velocity)
        self.solve("acoustic --model m.h5 --nbl 2 --steps 3 --checkpoint c.h5")
        velocity[:, :, 0] = 1.5
        self.write_model("m.h5", velocity)
        self.assert_refused("acoustic --model m.h5 --nbl 2 --restart c.h5", "model_checksum")

    def test_a_wrong_field_fails_verification(self):
        known = f"acoustic {BRICK} --constant"
        self.solve("acoustic -d 60 50 40 --constant --steps 20 --checkpoint c.h5")
        self.change_checkpoint("current", lambda values: values * self.np.float32(1.001))
        self.assertFalse(self.solve(f"{known} --restart c.h5", status=1)["rate_valid"])

        def far_corner(value):
            return lambda values: self.np.where(self.np.indices(values.shape).any(0), values, value)

        for value, more in ((self.np.float32("nan"), ""), (self.np.float32(5), "--verify")):
            self.solve(f"{SMALL} --steps 40 --checkpoint c.h5")
            self.change_checkpoint("current", far_corner(value))
            result = self.solve(f"{SMALL} --steps 41 --restart c.h5 {more}", status=1)
            self.assertEqual(result["verification"]["status"], "failed")

    def test_a_kill_during_a_write_leaves_the_previous_checkpoint(self):
        command = "-d 60 60 60 --nbl 5 --start noise --backend openmp -t 1"
        more = "--steps 5000 --checkpoint c.h5 --checkpoint-every 1"
        words = [BIN / "acoustic", *command.split(), *more.split()]
        with subprocess.Popen(words, cwd=self.dir, stdout=subprocess.DEVNULL) as run:
            while run.poll() is None:
                run.send_signal(signal.SIGSTOP)
                time.sleep(0.005)
                is_writing = any(file.stat().st_size > 10**5 for file in self.dir.glob("*.partial"))
                run.send_signal(
                    signal.SIGKILL if is_writing and "c.h5" in self.files() else signal.SIGCONT
                )
                time.sleep(0.001)
        self.assertEqual(run.returncode, -signal.SIGKILL)
        with self.h5py.File(self.dir / "c.h5") as file:
            steps = f"--steps {file.attrs['steps'] + 3}"
        self.solve(f"acoustic {command} {steps} --restart c.h5 --checkpoint resumed.h5")
        self.solve(f"acoustic {command} {steps} --checkpoint whole.h5")
        self.assert_same_state("whole.h5", "resumed.h5")

    def test_a_failed_write_leaves_the_previous_file(self):
        command = f"{SMALL} {self.backend} --checkpoint c.h5"
        self.run_program(f"{command} --steps 3")
        before = (self.dir / "c.h5").read_bytes()
        self.assert_refused(f"{command} --steps 9", "cannot write .*'c.h5'", 3, limits="-f 60")
        self.assertEqual((self.files(), (self.dir / "c.h5").read_bytes()), (["c.h5"], before))

    def test_a_failed_checkpoint_does_not_cost_the_output(self):
        command = f"acoustic {self.backend} -d 9 9 9 --steps 3 --output o.h5 --checkpoint c.h5"
        self.assert_refused(command, "cannot write .*'c.h5'", 3, limits="-f 2000")
        self.assertEqual(self.files(), ["o.h5", "o.xdmf"])

    def test_files_are_checked_before_the_work(self):
        endless = f"heat {self.backend} --steps 1000000000"
        self.write_model("m.h5", self.np.ones((4, 4, 4)))
        self.assert_refused(f"{endless} --checkpoint m.h5/c.h5", "cannot write", 3)
        self.assert_refused(f"{endless} --output .", "Is a directory", 3)
        self.assert_refused(f"{endless} --output /dev/null", "not a regular file")
        self.assert_refused(f"{endless} --output a.h5 --checkpoint ./a.h5", "would replace")
        self.assert_refused(f"{endless} --output a.h5 --json a.xdmf", "would replace")
        self.assert_refused("acoustic --model m.h5 --output m.h5", "also the file of --model")
        self.assertEqual(self.files(), ["m.h5"])

    def test_the_samples_of_version_1_open(self):
        for path in SAMPLES.glob("*.h5"):
            shutil.copy(path, self.dir)
        shot = "acoustic --nbl 1 --steps 60 --model"
        self.assert_verified(f"{shot} sonde-model-v1.h5 --restart sonde-checkpoint-acoustic-v1.h5")
        self.assert_verified("heat -d 4 5 6 --steps 9 --restart sonde-checkpoint-heat-v1.h5")
        self.assert_verified(f"{shot} sonde-output-v1.h5")
        self.solve(
            f"{shot} sonde-model-v1.h5 --restart sonde-checkpoint-acoustic-v1.h5 "
            "--output sonde-output-v1.h5"
        )
        self.assertIn("/snapshots/0000000030", self.check_xdmf("sonde-output-v1.xdmf"))

    def test_the_plot_script_draws_a_picture(self):
        module(self, "matplotlib")
        script = [sys.executable, ROOT / "scripts/plot_shot.py"]
        self.run_program([*script, SAMPLES / "sonde-output-v1.h5", "-o", "both.png"])
        self.solve(f"{SMALL} --steps 9 --output traces.h5")
        self.run_program([*script, "traces.h5"])
        for name in ("both.png", "traces.png"):
            self.assertEqual((self.dir / name).read_bytes()[:4], b"\x89PNG")
        done = self.run_program([*script, SAMPLES / "sonde-model-v1.h5"], status=2)
        self.assertIn("not an output of acoustic", done.stderr)

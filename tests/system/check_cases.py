"""What the tests of `sonde check` and `sonde fleet` share."""

import json
import shutil
import sys
from xml.etree import ElementTree

from harness import BIN, ROOT, Case, strict_json

sys.path.insert(0, str(ROOT / "tools"))

HEAT = "heat -d 20 20 20 --steps 20"


def save_as_on_windows(path, content):
    text = json.dumps(content, indent=1) + "\n\n"
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))


class CheckCase(Case):
    """Its suite has one case, whose tolerance is so wide that no real time decides."""

    program = ["sonde", "check"]

    def suite(self, **changes):
        case = {"on": "cpu", "tolerance": 1e7, "region": "main/time_loop"}
        case |= {"verify": HEAT, "measure": HEAT, **changes}
        suite = {"format": "sonde-suite", "version": 1, "cases": {"heat": case}}
        save_as_on_windows(self.dir / "suite.json", suite)

    def check(self, status, *options, before=(), **variables):
        command = [*before, *self.program, "--suite=suite.json", "--out=out", "--gpus=0", *options]
        variables.setdefault("XDG_DATA_HOME", str(self.dir / "data"))
        done = self.run_program(command, status, CUDA_VISIBLE_DEVICES="", **variables)
        self.assertNotIn("Traceback", done.stderr)
        return done.stdout + done.stderr

    def outputs(self):
        results, junit = sorted((self.dir / "out").glob("node-check-*"))
        return strict_json(results.read_text()), ElementTree.parse(junit).getroot()

    def rows(self):
        return {(row["device"], row["case"]): row for row in self.outputs()[0]["results"]}

    def edit(self, pattern, change):
        (path,) = self.dir.glob(pattern)
        stored = json.loads(path.read_bytes())
        change(stored)
        save_as_on_windows(path, stored)
        return path

    def use_stand_in_miniapps(self):
        """In a copy of the installation, which `sonde` finds from its own place."""
        (bin := self.dir / "prefix/bin").mkdir(parents=True)
        (bin.parent / "share").symlink_to(BIN.parent / "share")
        for name in ("heat", "transfer"):
            (bin / name).symlink_to(ROOT / "tests/programs/stand_in_miniapp.sh")
        self.program = [shutil.copy(BIN / "sonde", bin), "check"]

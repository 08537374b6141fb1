"""Runs the built programs in a scratch directory and reads what they write."""

import functools
import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ["SONDE_TEST_BIN"])
HAS_CUDA = (BIN / "gpu_guest").exists()


def strict_json(text):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


class Profile:
    """A sonde-profile, with its rows under paths such as 'main/solve'."""

    def __init__(self, path):
        self.file = strict_json(path.read_text(encoding="utf-8"))
        self.rows = {}
        paths = []
        for row in self.file["rows"]:
            above = paths[row["parent"]] if paths else ""
            paths.append(f"{above}/{row['name']}" if above else row["name"])
            self.rows[paths[-1]] = row
        self.root = self.rows.pop("")

    def visits(self):
        return {path: row["visits"] for path, row in self.rows.items()}

    def gpu(self, field, under="", **wanted):
        """The sum of a field over the GPU work at or below a path that has the wanted values."""
        return sum(
            work[field]
            for path, row in self.rows.items()
            if not under or f"{path}/".startswith(f"{under}/")
            for work in row.get("gpu", [])
            if all(part in str(work[key]) for key, part in wanted.items())
        )


@functools.cache
def gpu_problem():
    listing = subprocess.run(
        [BIN / "XSBench", "--list"], capture_output=True, text=True, check=True
    )
    line = next(line for line in listing.stdout.splitlines() if line.split()[0] == "cuda")
    return line.partition("not available: ")[2]


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name)

    def run_program(self, command, status=0, limits=None, timeout=300, **variables):
        """`command` is a list or a shell-like string; `limits` are arguments for ulimit."""
        words = shlex.split(command) if isinstance(command, str) else command
        if limits:
            words = ["sh", "-c", f'ulimit {limits} && exec "$@"', "sh", *words]
        inherited = {
            k: v for k, v in os.environ.items() if k not in ("SONDE_CONFIG", "CALI_CONFIG")
        }
        done = subprocess.run(
            words,
            cwd=self.dir,
            env={**inherited, "PATH": f"{BIN}:{os.environ['PATH']}", **variables},
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
            check=False,
        )
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}\n{done.stderr}")
        return done

    def profile(self, name="sonde_profile.json"):
        return Profile(self.dir / name)

    def files(self):
        return sorted(
            str(path.relative_to(self.dir)) for path in self.dir.rglob("*") if path.is_file()
        )


class GpuCase(Case):
    def setUp(self):
        if gpu_problem():
            self.assertNotEqual(os.environ.get("SONDE_REQUIRE_GPU"), "1", gpu_problem())
            self.skipTest(gpu_problem())
        super().setUp()

"""Runs the built programs in a scratch directory and reads what they write."""

import functools
import importlib
import importlib.util
import json
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ["SONDE_TEST_BIN"])
SAMPLES = ROOT / "tests/samples"
MINIAPPS = "|".join(file.parent.name for file in ROOT.glob("miniapps/*/main.cpp"))
HAS_CUDA = (BIN / "gpu_guest").exists()
HAS_HDF5 = os.environ.get("SONDE_TEST_HDF5") == "ON"
HAS_OTF2 = os.environ.get("SONDE_TEST_OTF2") == "ON"
HAS_SEGYIO = os.environ.get("SONDE_TEST_SEGYIO") == "ON"
IS_SANITIZED = bool(os.environ.get("SONDE_TEST_SANITIZE"))
# Goes before a sanitized program: older sanitizers fail under newer kernels' address randomisation.
STEADY_ADDRESSES = f"setarch {platform.machine()} -R" if shutil.which("setarch") else ""
# Such as "mpiexec -n" or "srun -n"; empty without MPI.
MPIEXEC = os.environ.get("SONDE_TEST_MPIEXEC", "") and os.environ.get(
    "SONDE_MPIEXEC", os.environ["SONDE_TEST_MPIEXEC"]
)

# Region names that every file must keep as text, and keep apart.
AWKWARD_NAMES = ['q"uote', "back\\slash", "a,b", "new\nline", "%s%n", "</script>", "=1+1"]
AWKWARD_NAMES += ["x" * 2500 + middle + "x" * 2499 for middle in "ab"]

# A test sees only the GPU that CTest has given it.
if share := re.match(r"id:(\d+),", os.environ.get("CTEST_RESOURCE_GROUP_0_GPUS", "")):
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    os.environ["CUDA_VISIBLE_DEVICES"] = (
        share[1] if visible is None else visible.split(",")[int(share[1])]
    )

# Tests may run as root, on fewer cores than they have ranks.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}


def module(case, name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return case.skipTest(f"Python has no {name}")


def strict_json(text):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


class Profile:
    """A sonde-profile, with its rows under paths such as 'main/solve'."""

    def __init__(self, source):
        is_file = isinstance(source, Path)
        self.file = strict_json(source.read_text(encoding="utf-8")) if is_file else source
        self.rows = {}
        paths = []
        for row in self.file["rows"]:
            above = paths[row["parent"]] if paths else ""
            paths.append(f"{above}/{row['name']}" if above else row["name"])
            self.rows[paths[-1]] = row
        self.root = self.file["rows"][0]
        del self.rows[""]

    def visits(self):
        return {path: row["visits"] for path, row in self.rows.items()}

    def uses(self, use, under=""):
        """The count and the bytes of one use, at or below a path."""
        found = [
            row["uses"][use]
            for path, row in self.rows.items()
            if use in row.get("uses", {}) and (not under or f"{path}/".startswith(f"{under}/"))
        ]
        return sum(one["count"] for one in found), sum(one["bytes"] for one in found)

    def gpu(self, field, under="", **wanted):
        """The sum of a field over the GPU work at or below a path that has the wanted values."""
        return sum(
            work.get(field, 0)
            for path, row in self.rows.items()
            if not under or f"{path}/".startswith(f"{under}/")
            for work in row.get("gpu", [])
            if all(part in str(work[key]) for key, part in wanted.items())
        )


def table(report, first_title):
    """The lines of a text table, by their first cell, as the numbers under each title."""
    start = re.search(f"^ *{re.escape(first_title)} +", report, re.M)
    heading, *lines = re.split("\n(?:\n|Note: |Lesser |GPU % is |$)", report[start.start() :])[
        0
    ].split("\n")
    width = next(
        at
        for at in range(len(start[0]) - 1, 0, -1)
        if not any(line[at : at + 1].strip() for line in lines)
    )

    class Line(str):
        def __getitem__(self, title):
            end = re.search(f"{re.escape(title)}(?= [^(]|$)", heading).end()
            cell = str(self).ljust(end)[:end].rpartition(" ")[2]
            return float(cell) if cell else None

    return {line[:width].strip(): Line(line) for line in lines}


@functools.cache
def backends():
    """For each backend, its device or 'not available: ...'."""
    listing = subprocess.run([BIN / "heat", "--list"], capture_output=True, text=True, check=True)
    lines = listing.stdout.partition("Variants")[0].splitlines()[1:]
    return dict(line.split(maxsplit=1) for line in lines)


def gpu_problem():
    return backends()["cuda"].partition("not available: ")[2]


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name)

    def launch_of(self, command, limits, ranks, variables):
        """`command` is a list or a shell-like string; `limits` are arguments for ulimit."""
        words = shlex.split(command) if isinstance(command, str) else command
        if limits:
            if limits[:2] in ("-v", "-d", "-n"):
                self.require_no_sanitizer(f"cannot work under ulimit {limits}")
            words = ["sh", "-c", f'ulimit {limits} && exec "$@"', "sh", *words]
        if ranks:
            self.require_mpi()
            words = [*shlex.split(MPIEXEC), str(ranks), *words]
        inherited = {
            k: v for k, v in os.environ.items() if k not in ("SONDE_CONFIG", "CALI_CONFIG")
        }
        inherited.update(SONDE_CACHE_DIR=str(self.dir / "cache"), SONDE_MPIEXEC=MPIEXEC)
        environment = {**OPEN_MPI, **inherited, "PATH": f"{BIN}:{os.environ['PATH']}", **variables}
        return {"args": words, "cwd": self.dir, "env": environment}

    def start(self, command, ranks=None, stdout=subprocess.PIPE, **variables):
        """A program that runs beside the test, and no longer."""
        launch = self.launch_of(command, None, ranks, variables)
        host = subprocess.Popen(
            **launch, stdin=subprocess.PIPE, stdout=stdout, stderr=subprocess.PIPE
        )
        self.addCleanup(host.__exit__, None, None, None)
        self.addCleanup(host.terminate)
        return host

    def wait_until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline, self.files())
            time.sleep(0.01)

    def run_program(self, command, status=0, limits=None, timeout=300, ranks=None, **variables):
        done = subprocess.run(
            **self.launch_of(command, limits, ranks, variables),
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
            check=False,
        )
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}\n{done.stderr}")
        return done

    def result(self, command, ranks=None, status=0, **keywords):
        """A miniapp's --json."""
        return strict_json(
            self.run_program(f"{command} --json -", status, ranks=ranks, **keywords).stdout
        )

    def assert_refused(self, command, message, status=2, **keywords):
        """There is one message, and it matches."""
        with self.subTest(command):
            errors = self.run_program(command, status, timeout=60, **keywords).stderr
            ours = re.findall(f"^(?i:{MINIAPPS}): .*", errors, re.M)
            self.assertEqual(len(ours), 1, errors)
            self.assertRegex(ours[0], message)

    def require_hdf5(self):
        if not HAS_HDF5:
            self.skipTest("this build has no HDF5")
        return module(self, "h5py")

    def require_no_sanitizer(self, which):
        if IS_SANITIZED:
            self.skipTest(f"this build has a sanitizer, which {which}")

    def require_mount(self, command):
        """In a mount namespace of the test's own, as `unshare -rm` makes."""
        trial = f"unshare -rm {command} || echo refused"
        if self.run_program(["sh", "-c", trial]).stdout:
            self.skipTest("a user may not mount file systems here")

    def require_mpi(self):
        if not MPIEXEC:
            self.skipTest("this build has no MPI")

    def require_kokkos(self):
        if backends()["kokkos"].startswith("not available"):
            self.skipTest(backends()["kokkos"])

    def profile(self, name="sonde_profile.json"):
        return Profile(self.dir / name)

    def ranks(self, name="sonde_profile.json"):
        """A job's profiles."""
        return [Profile(rank) for rank in strict_json((self.dir / name).read_text())["ranks"]]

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

    def python(self, package, script):
        """The command that runs a script, which needs a package."""
        if not importlib.util.find_spec(package):
            self.skipTest(f"Python has no {package}")
        (self.dir / "script.py").write_text(script)
        return f"{sys.executable} script.py"


def rewrite(dataset, values):
    """Changes an h5py dataset, and its checksum as docs/formats.md has it."""
    text = (ROOT / "docs/formats.md").read_text(encoding="utf-8").partition("### Checksums")[2]
    dataset[...] = values
    names = {"numpy": importlib.import_module("numpy"), "values": dataset[()]}
    exec(re.search(r"```python(.*?)```", text, re.S)[1], names)
    dataset.attrs["checksum"] = names["checksum"]

"""Installs the build outside the checkout, moves it, and builds other projects against it."""

import os
import shlex
import shutil
from pathlib import Path

from harness import ROOT, Case

BUILD = Path(os.environ["SONDE_TEST_BUILD"])
CMAKE = os.environ["SONDE_TEST_CMAKE"]
PROJECTS = ROOT / "tests/package"
MAIN_JOB = ["-k", "4", "-s", "small", "-m", "event", "-P"]


class InstalledCase(Case):
    def tool(self, name):
        return shutil.which(name) or self.skipTest(f"there is no {name}")

    def install(self, *components, place="moved tree"):
        first = self.dir / "installed"
        for component in ("profiler", *components):
            self.run_program(
                [CMAKE, "--install", BUILD, "--prefix", first, "--component", component]
            )
        self.prefix = first.rename(self.dir.resolve() / place)
        return self.prefix

    def configure(self, project, *options, status=0):
        command = [CMAKE, "-S", PROJECTS / project, "-B", self.dir / project, *options]
        return self.run_program(command, status)

    def build(self, project, *options):
        """Returns the build directory."""
        self.configure(project, *options)
        self.run_program([CMAKE, "--build", self.dir / project])
        return self.dir / project

    def pkg_config(self, prefix, *arguments):
        command = [self.tool("pkg-config"), *arguments]
        return shlex.split(
            self.run_program(command, PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig")).stdout
        )

    def assert_runs_from_the_tree(self, program):
        libraries = self.run_program(["ldd", program]).stdout
        self.assertIn(f"libsonde.so.0 => {self.prefix}/", libraries)
        self.assertNotIn(str(BUILD), libraries)

"""The installed tree, the archives, and Sonde inside another project."""

import os
import re
import shutil
from pathlib import Path

from harness import MPIEXEC, ROOT, table
from installed import BUILD, CMAKE, MAIN_JOB, InstalledCase

# What a library may export besides the declarations of the headers.
ENTRY_POINTS = {
    "libsonde": "sonde_detail_(recorder|exceptions|launch_labels|tree_variable|path_in"
    "|track_of|now)",
    "libsonde-caliper": r"cali_detail_buffered_\w+",  # for caliper_mod
    "libsonde-mpi": r"MPI_\w+",
    "libsonde-mpi-entries": r"sonde_entry_MPI_\w+|__gmon_start__",
    "libsonde-openmp": r"GOMP_\w+|ompt_start_tool",
    "libsonde-sampler": r"sonde_\w+|pthread_create|sigaltstack|dlclose",
    "libsonde-kokkos": r"kokkosp_\w+",
}
OF_A_MODULE = r"sonde_\w+|InitializeInjection\w*"


def cached(name):
    found = re.search(f"^{name}:\\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)
    return found[1] if found else ""


class Package(InstalledCase):
    def check_c_guest(self, program):
        self.run_program([program])
        self.assertEqual(self.profile("from_c.json").visits()["solve/steps"], 1)

    def check_sonde_run(self, command):
        """The sampler is a module, so this fails if any part is not where the others look."""
        self.run_program([command, "run", "-P", "sonde-profile,sampling", "--", "true"])
        self.assertNotIn("unmeasured", self.profile().file)

    def test_the_main_job_runs_from_a_moved_tree(self):
        program = self.install("miniapps") / "bin/XSBench"
        self.assert_runs_from_the_tree(program)
        done = self.run_program([program, "--backend", "openmp", *MAIN_JOB, "runtime-report"])
        self.assertIn("(Valid)", done.stdout)
        self.assertGreater(table(done.stderr, "Path")["simulation"]["Time (I)"], 0)
        self.check_sonde_run(self.prefix / "bin/sonde")

    def test_no_file_leads_back_to_the_checkout(self):
        files = [path for path in self.install("miniapps").rglob("*") if path.is_file()]
        self.assertIn(self.prefix / "lib/cmake/Sonde/SondeConfig.cmake", files)
        for path in files:
            self.assertTrue(path.resolve().is_relative_to(self.prefix), path)
            content = path.read_bytes()
            if content.startswith(b"\x7fELF"):
                content = self.run_program([self.tool("readelf"), "-d", path]).stdout.encode()
            for place in (ROOT, BUILD, self.dir / "installed"):
                self.assertNotIn(f"{place}/".encode(), content, path)

    def test_libraries_are_versioned_and_export_only_the_api(self):
        prefix = self.install()
        headers = {
            "libsonde": ["include/sonde/sonde.h"],
            "libsonde-caliper": list(prefix.glob("compat/include/caliper/**/*.h")),
            "libsonde-adiak": ["compat/include/adiak.h", "compat/include/adiak_tool.h"],
        }
        libraries = {path.stem: path for path in prefix.glob("lib/*.so")}
        self.assertLessEqual(set(headers), set(libraries))
        for name, path in libraries.items():
            listing = self.run_program([self.tool("nm"), "-DP", "--defined-only", path]).stdout
            exported = {line.split()[0] for line in listing.splitlines()}
            text = "".join((prefix / header).read_text() for header in headers.get(name, []))
            declared = set(re.findall(r"^SONDE_API [^(;]*?(\w+)(?:\(|;|\n +__attr)", text, re.M))
            self.assertLessEqual(declared, exported, name)
            others = ENTRY_POINTS.get(name, "" if name in headers else OF_A_MODULE)
            self.assertEqual([x for x in exported - declared if not re.fullmatch(others, x)], [])
            if path.is_symlink():  # a library that programs link, and not a module
                dynamic = self.run_program([self.tool("readelf"), "-d", path]).stdout
                self.assertRegex(dynamic, rf"SONAME.*\[{name}\.so\.0\]")

    def test_find_package(self):
        search = f"-DCMAKE_PREFIX_PATH={self.install()}"
        built = self.build("consumer", search, "-DWANTED_VERSION=0.1", "-DPARTS=openmp")
        self.assert_runs_from_the_tree(built / "c_guest")
        self.check_c_guest(built / "c_guest")
        self.run_program([built / "openmp_guest"], SONDE_CONFIG="sonde-profile,profile.openmp")
        self.assertIn(2, self.profile().visits().values())

        for option, message in (
            ("-DPARTS=gpu", "has no component 'gpu'"),
            *([] if MPIEXEC else [("-DPARTS=mpi", "has no component 'mpi'")]),
            ("-DWANTED_VERSION=99", 'requested version "99"'),
        ):
            errors = self.configure("consumer", option, status=1).stderr
            self.assertIn(message, " ".join(errors.split()))

    def test_pkg_config(self):
        prefix = self.install(place="moved")
        version = self.run_program("sonde --version").stdout.split()[1]
        flags = self.pkg_config(prefix, "--cflags", "--libs", f"sonde = {version}")
        self.run_program(
            [os.environ["CC"], ROOT / "tests/programs/c_guest.c", "-o", "guest", *flags]
        )
        self.assert_runs_from_the_tree("./guest")
        self.check_c_guest("./guest")

    def pack(self, generator, pattern):
        cpack = Path(CMAKE).with_name("cpack")
        self.run_program([cpack, "--config", BUILD / "CPackConfig.cmake", "-G", generator])
        (archive,) = self.dir.glob(pattern)
        return archive

    def test_the_tarball(self):
        archive = self.pack("TGZ", "sonde*.tar.gz")
        self.run_program(["tar", "xf", archive])
        self.prefix = self.dir.resolve() / archive.name.removesuffix(".tar.gz")
        self.assert_runs_from_the_tree(self.prefix / "bin/XSBench")
        self.check_sonde_run(self.prefix / "bin/sonde")

    def test_the_deb(self):
        self.tool("dpkg-shlibdeps"), self.tool("file")
        archive = self.pack("DEB", "sonde*.deb")
        depends = self.run_program(["dpkg-deb", "--field", archive, "Depends"]).stdout
        for package in ("libc6", "libstdc++6", "zlib1g"):
            self.assertIn(f"{package} (>=", depends)
        self.assertNotIn("sonde", depends)
        self.run_program(["dpkg-deb", "--extract", archive, "root"])
        self.check_sonde_run("root/opt/sonde/bin/sonde")
        links = [path for path in (self.dir / "root/usr").rglob("*") if path.is_symlink()]
        self.assertIn(self.dir / "root/usr/bin/sonde", links)
        for link in links:
            self.assertTrue(Path(f"{self.dir}/root{os.readlink(link)}").exists(), link)

    def test_fetch_content(self):
        origin = self.dir / "origin"
        for folder in ("cmake", "configs", "support", "profiler", "tools"):  # and no miniapps
            shutil.copytree(ROOT / folder, origin / folder)
        for name in ("CMakeLists.txt", "LICENSE", ".gitignore"):
            shutil.copy(ROOT / name, origin)
        git = [self.tool("git"), "-C", origin, "-c", "user.name=a", "-c", "user.email=a@b"]
        for words in ("init -b main", "add .", "commit --no-gpg-sign -m all"):
            self.run_program([*git, *words.split()])

        parent = self.dir / "parent"
        self.configure("parent", f"-DSONDE_URL={origin.as_uri()}", "-DCMAKE_CXX_FLAGS=-O0")
        self.assertIn("\nCMAKE_BUILD_TYPE=\n", (parent / "before.txt").read_text())
        self.assertEqual(
            *((parent / f"{when}.txt").read_text().splitlines() for when in ("before", "after"))
        )
        self.assertFalse((parent / "compile_commands.json").exists())

        if launcher := cached("CMAKE_CXX_COMPILER_LAUNCHER"):
            # The cache knows these same files, with these flags, by their place in the checkout.
            same = ("CMAKE_BUILD_TYPE", "CMAKE_CXX_FLAGS", "SONDE_WERROR")
            self.configure(
                "parent",
                f"-DFETCHCONTENT_SOURCE_DIR_SONDE={ROOT}",
                f"-DCMAKE_CXX_COMPILER_LAUNCHER={launcher}",
                *(f"-D{name}={cached(name)}" for name in same),
            )
        self.run_program([CMAKE, "--build", parent, "-j2", "--target", "c_guest"], timeout=800)
        self.check_c_guest(parent / "programs/c_guest")
        self.run_program([parent / "programs/c_guest"], SONDE_CONFIG="sonde-profile,sampling")
        self.assertNotIn("unmeasured", self.profile().file)

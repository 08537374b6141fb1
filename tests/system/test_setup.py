"""setup-env.sh and scripts/build.sh, in a copy of the scripts with stand-ins for CMake and apt."""

import shutil

from harness import ROOT, Case

# Finds fmt once the file 'installed' exists, and installs one program.
FAKE_CMAKE = """#!/bin/sh
echo "cmake $*" >>"$CALLS"
case $1 in
  -S) [ -f "$2/installed" ] || { printf fmt >"$2/build/$4/missing.txt"; exit 1; }
      echo "  the summary" >"$2/build/$4/summary.txt"
      [ ! -f "$2/wants" ] || cp "$2/wants" "$2/build/$4/wanted.txt" ;;
  --install) bin=$(dirname "$2")/../install/$(basename "$2")/bin
      mkdir -p "$bin" && echo 'echo ran' >"$bin/miniapp" && chmod +x "$bin/miniapp" ;;
esac
"""


class Setup(Case):
    def setUp(self):
        super().setUp()
        self.copy = self.dir.resolve() / "a checkout"
        for folder in ("scripts", "configs"):
            shutil.copytree(ROOT / folder, self.copy / folder)
        shutil.copy(ROOT / "setup-env.sh", self.copy)
        (self.copy / "installed").touch()
        self.stand_in("cmake", FAKE_CMAKE)
        self.stand_in("id", "#!/bin/sh\necho 0\n")
        self.stand_in("nvcc", "#!/bin/sh\n")
        self.stand_in("apt-get", "#!/bin/sh\nexit 100\n")

    def stand_in(self, name, script):
        path = self.dir / "tools" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(script)
        path.chmod(0o755)

    def shell(self, shell, commands):
        if not shutil.which(shell):
            self.skipTest(f"there is no {shell}")
        prefix = f'unset Kokkos_ROOT HDF5_ROOT; PATH="{self.dir}/tools:$PATH"; '
        return self.run_program([shell, "-c", prefix + commands], CALLS=str(self.dir / "calls"))

    def check_sourcing(self, shell):
        done = self.shell(
            shell,
            """set -eu; before=$(set +o; pwd)
            . 'a checkout/setup-env.sh' cuda
            . 'a checkout/setup-env.sh'; . 'a checkout/setup-env.sh'
            miniapp; [ "$before" = "$(set +o; pwd)" ]; [ -z "${_sonde_script-}${root-}" ]
            . 'a checkout/setup-env.sh' gpu || echo "status $?"; echo "$PATH"
            printenv SONDE_COMPAT_PREFIX""",
        )
        *_, ran, status, path, compat = done.stdout.splitlines()
        self.assertEqual(compat, f"{self.copy}/install/default/compat")
        self.assertEqual((ran, status), ("ran", "status 2"))
        self.assertIn("there is no configuration 'gpu'", done.stderr)
        self.assertEqual(
            [entry for entry in path.split(":") if "checkout" in entry],
            [f"{self.copy}/install/default/bin"],
        )
        self.assertIn("the summary", done.stdout)
        self.assertEqual((self.dir / "calls").read_text().count("--preset default"), 1)

    def test_sourcing_in_bash(self):
        self.check_sourcing("bash")

    def test_sourcing_in_zsh(self):
        self.check_sourcing("zsh")

    def test_the_arguments_of_a_job_script_are_not_taken_for_a_configuration(self):
        (self.dir / "job.sh").write_text(
            ". 'a checkout/setup-env.sh'\nf() { . 'a checkout/setup-env.sh' cuda; }; f x; echo $*"
        )
        done = self.shell("bash", "bash job.sh input.dat")
        self.assertRegex(
            done.stdout, r"(?s)\(default\) is ready.*\(cuda\) is ready.*\ninput.dat\n$"
        )

    def test_running_it_says_to_source_it(self):
        self.assertIn(
            "must be sourced",
            self.run_program(["bash", self.copy / "setup-env.sh"], status=2).stderr,
        )

    def test_what_is_missing_is_installed(self):
        (self.copy / "installed").unlink()
        self.stand_in(
            "apt-get",
            f"#!/bin/sh\ncase $* in *install*libfmt-dev) touch '{self.copy}/installed' ;; esac\n",
        )
        done = self.shell("bash", ". 'a checkout/setup-env.sh' && miniapp")
        self.assertIn("installing libfmt-dev with apt", done.stdout)

    def test_what_cannot_be_installed_is_named_with_its_commands(self):
        (self.copy / "installed").unlink()
        done = self.shell("bash", ". 'a checkout/setup-env.sh' || echo alive")
        self.assertIn("alive", done.stdout)
        self.assertIn("sudo apt-get install libfmt-dev", done.stderr)
        self.assertIn("conda install -c conda-forge fmt", done.stderr)

    def test_an_optional_part_is_installed_under_whichever_name_apt_has(self):
        (self.copy / "wants").write_text("Kokkos")
        self.stand_in(
            "apt-get",
            f"#!/bin/sh\ncase $* in *' libkokkos-dev') rm '{self.copy}/wants';; *) exit 1;; esac",
        )
        done = self.shell("bash", ". 'a checkout/setup-env.sh' mpi && miniapp")
        self.assertNotIn("going on without", done.stdout)
        self.assertEqual((self.dir / "calls").read_text().count("--preset mpi"), 2)

    def test_it_goes_on_without_optional_parts_and_tries_them_once(self):
        (self.copy / "wants").write_text("HDF5\nKokkos")
        build = "bash 'a checkout/scripts/build.sh' cuda-mpi -DSONDE_TESTS=ON"
        done = self.shell("bash", f"{build} && {build}")
        self.assertEqual(done.stdout.count("going on without HDF5"), 1)
        self.assertIn("sudo apt-get install libtrilinos-kokkos-dev\n", done.stdout)
        self.assertEqual(done.stdout.count("is ready"), 2)

    def test_a_new_kokkos_root_is_followed(self):
        setup = ". 'a checkout/setup-env.sh'"
        self.shell("bash", f"{setup}; export Kokkos_ROOT=/opt/k; {setup}; {setup}")
        calls = (self.dir / "calls").read_text()
        self.assertEqual((calls.count("--preset"), calls.count("-U Kokkos_*")), (2, 1))

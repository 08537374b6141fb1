"""Programs that were written for Caliper and Adiak."""

import os
import re
import sys
import time

from harness import BIN, ROOT
from installed import PROJECTS, InstalledCase

C_VISITS = {
    "physics": 1,
    "physics/solve": 1,
    "physics/solve/steps": 1,
    "physics/solve/steps/halo": 3,
    "physics/solve/steps/update": 3,
    "read": 1,
    "write": 1,
    "write/sweeps": 1,
    "write/sweeps/sweep": 2,
}

PEER_REPORT = """\
Path        Time (E) Calls
regions     0.000001     1
  steps     0.000001     5
    outer   0.000001     4
      inner 0.000001     3
  sweeps    0.000001     3
"""


class Caliper(InstalledCase):
    def measure(self, scenario):
        done = self.run_program(f"caliper_guest {scenario}", CALI_CONFIG="sonde-profile")
        self.assertNotRegex(done.stderr, "(?i)caliper|adiak|end of")
        return self.profile()

    def assert_metadata(self, profile, **expected):
        self.assertEqual({key: profile.file["metadata"].get(key) for key in expected}, expected)

    def check_c_guest(self, program):
        self.run_program([program, "sonde-profile"])
        profile = self.profile("from_c.json")
        self.assertEqual(profile.visits(), C_VISITS)
        (self.dir / "from_c.json").unlink()
        return profile

    def test_the_c_interface(self):
        profile = self.check_c_guest("caliper_c_guest")
        self.assertEqual(profile.rows["physics/solve/steps"]["iterations"], 3)
        self.assertEqual(profile.rows["write/sweeps"]["iterations"], 2)
        self.assert_metadata(profile, cells="-5", seed=str(2**64 - 1), dt="0.1", deck="a b")
        self.assert_metadata(
            profile,
            method="event",
            lookups="5000000000",
            rate="2.5",
            limit="3.5",
            grid="{{1,2,3},{4,5,6}}",
            bytes="[7,255]",
            range="0.1-2.5",
            fuels="{(1,uranium,-1),(2,mox,0)}",
            none="{}",
        )

    def test_a_bad_configuration_and_help_come_as_the_error_message(self):
        for config, message in (
            ("runtime-reprot", "Did you mean 'runtime-report'"),
            ("help", "Recipes, with their default outputs"),
        ):
            self.assertIn(message, self.run_program(["caliper_c_guest", config]).stdout)
        self.assertEqual(self.files(), [])

    def test_the_cxx_macros(self):
        profile = self.measure("regions")
        search = "regions/leave_early/a search that never says it ends"
        self.assertEqual(
            profile.visits(),
            {
                "regions": 1,
                "regions/steps": 1,
                "regions/steps/outer": 4,
                "regions/steps/outer/inner": 4,
                "regions/leave_early": 1,
                search: 1,
                "regions/sweeps": 1,
            },
        )
        loops = ("regions/steps", search, "regions/sweeps")
        self.assertEqual([profile.rows[loop]["iterations"] for loop in loops], [4, 1, 2])

    def test_annotations_become_regions_and_metadata(self):
        profile = self.measure("annotations")
        below = ("", "/read", "/read/mesh", "/read/fields", "/read/prefetch")
        self.assertEqual(profile.visits(), {f"setup{path}": 1 for path in below})
        self.assert_metadata(profile, cells="5000000000", dt="0.1", restart="true")

    def test_the_cxx_manager(self):
        errors, checks, extras = self.run_program("caliper_guest manager").stdout.splitlines()
        self.assertEqual(errors, "111Unknown config or parameter: bogus")
        self.assertRegex(checks, r"^\|Unknown option: regoin.count.*\|Unknown config.*: mine\|$")
        self.assertEqual(extras, "deck:x,y size:3 ")
        self.assertEqual(self.files(), ["for_one.json"])
        self.assertEqual(self.profile("for_one.json").visits(), {"kept": 1})
        self.assert_metadata(self.profile("for_one.json"), a="b")

    def test_the_manager_describes_the_recipes_of_the_help(self):
        recipes, first = self.run_program("caliper_guest documentation").stdout.split("\n\n")
        listing = self.run_program("sonde run -P help").stdout.split("\n\n")[1]
        listed = re.findall(r"^  (\S+) +(.*?)(?: \[.*\])?$", listing, re.M)
        self.assertEqual(recipes.splitlines(), [f"{name}: {text}" for name, text in listed])
        self.assertRegex(first, r"(?s)^runtime-report\n Exclusive.*\n  region.count  ")
        self.assertNotIn("show_kernels", first)

    def test_adiak_values_and_facts(self):
        before = int(time.time()) - 1
        profile = self.measure("values")
        self.assert_metadata(
            profile,
            int="3",
            size=str(2**63),
            double="0.1",
            float="0.1",
            literal="text",
            path="/a/b",
            date="86400",
            range="1.5-2",
            array="{8,16}",
            set="[a,b]",
            nested="{(1,2.0),(2,3.1)}",
        )
        self.assert_metadata(
            profile,
            cmdline="caliper_guest values",
            executable="caliper_guest",
            executablepath=str((BIN / "caliper_guest").resolve()),
            working_directory=str(self.dir.resolve()),
            jobsize="1",
            numhosts="1",
            hostlist=f"[{os.uname().nodename}]",
            uid=self.run_program("sh -c 'id -un || true'").stdout.strip(),
        )
        facts = profile.file["metadata"]
        self.assertGreaterEqual(int(facts["launchdate"]), before)
        self.assertEqual(int(facts["launchday"]), int(facts["launchdate"]) // 86400 * 86400)
        self.assertRegex(facts["libraries"], r"^\[.*/libsonde\.so\.0,.*\]$")
        self.assertLessEqual({"user", "cluster", "walltime", "cputime", "systime"}, set(facts))

    def test_what_sonde_cannot_do_warns_once_by_name(self):
        done = self.run_program("caliper_guest unsupported", LATER="sonde-profile")
        self.assertEqual(done.stdout, "-1-1-1-1-10\n" * 2)
        attributes = ["'color'", "'region'", "unknown Caliper attribute"]
        calls = [
            "CALI_TIMER_UNIT",
            "cali_flush",
            "cali_datatracker",
            "_option_spec",
            "_config_spec",
        ]
        values = ["'no.such.option'", "'odd'", "'open'", "'negative'", "'null'", "'mpi_version'"]
        for name in attributes + calls + values:
            self.assertEqual(done.stderr.count(name), 1, f"{name}\n{done.stderr}")

    def test_with_profiling_off_only_a_request_to_measure_warns(self):
        done = self.run_program("caliper_guest unsupported", LATER="", CALI_TIMER_OFFSET="1")
        self.assertEqual(done.stderr, "")
        done = self.run_program("caliper_guest regions", CALI_SERVICES_ENABLE="event,trace")
        self.assertRegex(
            done.stderr, "^sonde: .*CALI_SERVICES_ENABLE=event,trace has no effect.*\n$"
        )

    def test_the_comparison_script_names_what_differs(self):
        peer = self.dir / "peer"
        peer.write_text(f"#!/bin/sh\nprintf '%s' '{PEER_REPORT}' >\"${{CALI_CONFIG##*=}}\"\n")
        peer.chmod(0o755)
        script = [sys.executable, "-B", ROOT / "scripts/compare_caliper.py"]
        done = self.run_program([*script, peer, "caliper_guest", "regions"], status=1)
        self.assertEqual(
            done.stdout.splitlines(),
            [
                "regions/steps/outer/inner: Caliper 3, Sonde 4",
                "regions/leave_early: Caliper -, Sonde 1",
                "regions/leave_early/a search that never says it ends: Caliper -, Sonde 2",
                "5 regions, 16 calls: 3 differ",
            ],
        )

    def test_each_header_compiles_alone_as_c99_and_cxx11(self):
        include = self.install() / "compat/include"
        headers = [
            *include.glob("*.h*"),
            *include.glob("caliper/**/*.h"),
            *include.glob("sonde/*.h*"),
        ]
        self.assertGreater(len(headers), 12)
        flags = ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{include}"]
        for compiler, standard, suffix in (("CC", "c99", "c"), ("CXX", "c++11", "cpp")):
            sources = []
            for header in headers:
                if (suffix, header.suffix) == ("c", ".hpp"):
                    continue
                sources.append(self.dir / f"{header.name}.{suffix}")
                sources[-1].write_text(f"#include <{header.relative_to(include)}>\nint nonempty;\n")
            self.run_program([os.environ[compiler], f"-std={standard}", *flags, *sources])

    def test_a_cmake_project_finds_it_under_compat_alone(self):
        prefix = self.install()
        self.assertEqual(
            [
                path
                for name in ("*caliper*", "cali*", "*adiak*")
                for path in prefix.glob(f"[!c]*/**/{name}")
                if not path.name.startswith("libsonde-") and path.suffix != ".md"
            ],
            [],
        )
        guest = self.build("caliper_user", f"-DCMAKE_PREFIX_PATH={prefix}/compat") / "guest"
        self.assert_runs_from_the_tree(guest)
        self.check_c_guest(guest)

    def test_a_makefile_links_it_by_name_or_through_pkg_config(self):
        compat = self.install(place="moved") / "compat"
        by_name = [f"-I{compat}/include", f"-L{compat}/lib64", f"-Wl,-rpath,{compat}/lib64"]
        for flags in (
            [*by_name, "-lcaliper", "-ladiak"],
            self.pkg_config(compat, "--cflags", "--libs", "caliper >= 2.8", "adiak"),
        ):
            source = PROJECTS / "caliper_user/guest.c"
            self.run_program([os.environ["CC"], source, "-o", "guest", *flags])
            self.check_c_guest("./guest")

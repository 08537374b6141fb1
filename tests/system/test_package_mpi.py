"""MPI programs against an installed tree."""

import re

from harness import table
from installed import PROJECTS, InstalledCase


class PackageMpi(InstalledCase):
    def setUp(self):
        self.require_mpi()
        super().setUp()
        self.install()

    def test_the_mpi_component(self):
        built = self.build("consumer", f"-DCMAKE_PREFIX_PATH={self.prefix}", "-DPARTS=mpi")
        self.assert_runs_from_the_tree(built / "mpi_guest")
        self.run_program([built / "mpi_guest"], ranks=2, SONDE_CONFIG="sonde-profile,profile.mpi")
        self.assertEqual([rank.visits()["MPI_Barrier"] for rank in self.ranks()], [1, 1])

    def test_a_makefile_links_an_mpi_program_to_caliper(self):
        compat = self.prefix / "compat"
        flags = [
            f"-I{compat}/include",
            f"-L{compat}/lib",
            "-Wl,-rpath,$ORIGIN/moved tree/compat/lib",
        ]
        source = PROJECTS / "halo_guest.c"
        self.run_program([self.tool("mpicc"), source, "-o", "guest", *flags, "-lcaliper"])
        report = self.run_program("./guest", ranks=2, CALI_CONFIG="runtime-report,region.count")
        self.assertEqual(table(report.stderr, "Path")["halo"]["Calls (total)"], 6)

    def test_a_caliper_program_has_one_report_for_the_job(self):
        search = f"-DCMAKE_PREFIX_PATH={self.prefix}/compat"
        guest = self.build("caliper_user", search, "-DWITH_MPI=ON") / "mpi_guest"
        config = "runtime-report(region.count),sonde-profile(profile.mpi)"
        report = self.run_program([guest, config], ranks=3).stderr
        self.assertEqual(report.count("Path "), 1, report)
        self.assertNotIn("sonde: ", report)
        self.assertEqual(table(report, "Path")["work"]["Calls (total)"], 6)

        first = self.ranks()[0]
        self.assertEqual(first.visits(), {"work": 1, "work/MPI_Barrier": 1})  # none of Adiak's
        facts = first.file["metadata"]
        self.assertEqual((facts["jobsize"], facts["numhosts"]), ("3", "1"))
        self.assertRegex(facts["mpi_version"], r"^\d\.\d$")
        self.assertRegex(facts["mpi_library_version"], r"^\d")
        self.assertTrue(facts["mpi_library"].startswith(facts["mpi_library_vendor"]))

        mpi = re.search(r"libmpi\w*\.so\S* => (\S+)", self.run_program(["ldd", guest]).stdout)[1]
        in_front = ["env", f"LD_PRELOAD={mpi}", guest, "runtime-report"]
        report = self.run_program(in_front, ranks=2).stderr
        self.assertEqual((report.count("Path "), report.count("sonde: ")), (1, 0), report)

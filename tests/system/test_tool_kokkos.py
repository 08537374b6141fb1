"""profile.kokkos, wherever this build's Kokkos runs."""

from harness import Case, backends, gpu_problem
from traces import ChromeTrace

HEAT = "heat -d 20 20 20 --steps 7 --backend kokkos"


class ToolKokkos(Case):
    def setUp(self):
        self.require_kokkos()
        super().setUp()

    def rows(self, name):
        return {path: row for path, row in self.profile().rows.items() if name in row["name"]}

    def test_kernels_copies_and_allocations_have_rows(self):
        done = self.run_program(
            f"{HEAT} -P runtime-report,sonde-profile,profile.kokkos,event-trace,trace.kokkos"
        )
        self.assertNotRegex(done.stderr, "Note|Warning")
        self.assertIn("Allocated MB", done.stderr)
        timed = [row for path, row in self.rows("heat::update").items() if "time_loop" in path]
        self.assertEqual([(row["visits"], row["kind"]) for row in timed], [(7, "kokkos")])
        profile = self.profile()
        self.assertGreaterEqual(profile.uses("allocated")[1], 2 * 4 * 20**3)
        self.assertGreater(profile.uses("copied")[1], 0)
        self.assertGreaterEqual(
            ChromeTrace(self.dir / "trace.json").counts(cat="kokkos")["heat::update"], 7
        )

    def test_sonde_run_finds_kokkos_too(self):
        self.run_program(f"sonde run -P sonde-profile,profile.kokkos {HEAT}")
        self.assertTrue(self.rows("heat::update"))

    def test_another_tool_is_left_in_place(self):
        done = self.run_program(
            f"{HEAT} -P runtime-report,profile.kokkos", KOKKOS_TOOLS_LIBS="libm.so.6"
        )
        self.assertIn("Kokkos was not measured: KOKKOS_TOOLS_LIBS names another tool", done.stderr)

    def test_gpu_time_is_under_the_label_with_no_added_fence(self):
        if gpu_problem() or "NVIDIA" not in backends()["kokkos"]:
            self.skipTest("Kokkos does not run on a GPU here")
        waits = []
        for option in ("", ",profile.kokkos"):
            self.run_program(f"{HEAT} -P sonde-profile,profile.cuda{option}")
            waits.append(sum(row["visits"] for row in self.rows("Synchronize").values()))
        self.assertEqual(waits[1], waits[0])
        (label,) = (path for path in self.rows("heat::update") if "time_loop" in path)
        self.assertEqual(self.profile().gpu("count", label, kind="kernel"), 7)

    def test_gpu_kernels_have_their_labels_without_any_row_of_kokkos(self):
        if gpu_problem() or "NVIDIA" not in backends()["kokkos"]:
            self.skipTest("Kokkos does not run on a GPU here")
        done = self.run_program(
            f"{HEAT} -P cuda-activity-report,show_kernels,sonde-profile,event-trace,trace.cuda"
        )
        self.assertRegex(done.stderr, r"\|- +heat::update ")
        self.assertFalse(self.rows("heat::update"))
        report = self.run_program("sonde report sonde_profile.json -P kernel-report").stdout
        self.assertRegex(report, r"\nheat::update +\d+ ")
        self.assertIn("heat::update", ChromeTrace(self.dir / "trace.json").counts(cat="gpu"))

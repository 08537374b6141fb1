"""loop-report, mem.highwatermark, and NVTX in both directions."""

from harness import BIN, HAS_CUDA, Case, table


class Measures(Case):
    def report(self, scenario, config):
        return self.run_program(f"host_guest {scenario}", SONDE_CONFIG=config).stdout

    def test_a_peak_belongs_to_the_region_that_held_it(self):
        rows = table(
            self.report("memory_peaks", "runtime-report,mem.highwatermark,output=stdout"), "Path"
        )
        peaks = {name: row["Mem HWM MB"] - rows["none"]["Mem HWM MB"] for name, row in rows.items()}
        for name, megabytes in (("main", 200), ("large", 200), ("small", 50)):
            self.assertAlmostEqual(peaks[name], megabytes, delta=3, msg=name)

    def test_blocks_of_iterations_show_a_loop_slow_down(self):
        report = self.report("slowing_loop", "loop-report,iteration_interval=10")
        steps = table(report, "Loop")["steps"]
        self.assertEqual(steps["Iterations"], 40)
        self.assertTrue(
            steps["Iter/s (min)"] <= 201
            and steps["Iter/s (min)"] < steps["Iter/s (avg)"] < steps["Iter/s (max)"],
            report,
        )
        blocks = table(report, "Block")
        self.assertEqual(
            {first: b["Iterations"] for first, b in blocks.items()},
            {"0": 10, "10": 10, "20": 10, "30": 10},
        )
        self.assertGreaterEqual(blocks["30"]["Time (s)"], 0.0499)
        self.assertAlmostEqual(
            sum(b["Time (s)"] for b in blocks.values()), steps["Time (s)"], places=5
        )

    def test_blocks_of_time_are_joined_into_few_lines(self):
        blocks = table(
            self.report("slowing_loop", "loop-report,time_interval=0.004,timeseries.maxrows=3"),
            "Block",
        )
        self.assertEqual((len(blocks), sum(b["Iterations"] for b in blocks.values())), (3, 40))

    def test_a_long_loop_keeps_a_bounded_number_of_blocks(self):
        report = self.report("many_events", "loop-report,iteration_interval=1,timeseries.maxrows=0")
        blocks = table(report, "Block")
        self.assertLess(len(blocks), 4096)
        self.assertEqual(sum(block["Iterations"] for block in blocks.values()), 2 * 50_000)

    def test_loop_options(self):
        self.assertNotIn("Block", self.report("nested", "loop-report,timeseries=false"))
        self.assertNotIn("Loop", self.report("nested", "loop-report,summary=false"))
        self.assertIn("No loop was measured", self.report("nested", "loop-report,target_loops=x"))

    def test_a_source_that_is_not_in_place_is_not_silent(self):
        report = self.report(
            "nested", "runtime-report,profile.mpi,profile.openmp,profile.kokkos,output=stdout"
        )
        for source in ("MPI", "OpenMP", "Kokkos"):
            self.assertIn(f"Note: {source} was not measured: ", report)

    def test_nvtx_ranges_become_regions(self):
        if not HAS_CUDA:
            self.skipTest("this build has no CUDA")
        self.run_program("sonde run -P sonde-profile plain_gpu_guest ranges")
        wide = "outer/wide \u00e9\u4e16\U0001f600"
        self.assertEqual(
            list(self.profile().rows),
            [
                "outer",
                wide,
                f"{wide}/library:registered",
                "outer/library:registered",
                "outer/after",
            ],
        )

    def test_regions_reach_an_nvtx_tool(self):
        if not HAS_CUDA:
            done = self.run_program("host_guest nested", SONDE_CONFIG="nvtx")
            return self.assertIn("no region is passed to NVTX", done.stderr)
        (self.dir / "tool.c").write_text("""
            #include <stdio.h>
            static int push(const char* name) { return printf("(%s", name); }
            static int pop(void) { return printf(")"); }
            int InitializeInjectionNvtx2(void** (*exports)(unsigned)) {
              void*** table; unsigned size;
              ((int (*)(int, void****, unsigned*))exports(1)[1])(1, &table, &size);
              *table[9] = push, *table[11] = pop;
              return 1;
            }""")
        self.run_program("cc -shared -fPIC tool.c -o tool.so")
        done = self.run_program(
            "host_guest crossed_ends", SONDE_CONFIG="nvtx", NVTX_INJECTION64_PATH="./tool.so"
        )
        self.assertEqual(done.stdout, "(main(A(B))(after))")
        self.run_program(
            [BIN / "sonde", "run", "-P", "nvtx,sonde-profile", "host_guest", "stray_ends"]
        )
        return self.assertEqual(self.profile().visits(), {"main": 1, "main/after": 1})

"""transfer without a GPU, and its Kokkos backend wherever that runs."""

from harness import Case

KOKKOS = "transfer --backend kokkos -n 100003"


class Transfer(Case):
    def test_without_a_gpu_it_says_so(self):
        for options in ("", "--backend cuda -m sweep"):
            self.assert_refused(
                f"transfer {options}",
                "the cuda backend is not available: .*(no GPU|no CUDA)",
                3,
                CUDA_VISIBLE_DEVICES="",
            )

    def test_bad_options_are_named(self):
        for arguments, message in {
            "-n 0": "-n/--floats",
            "-m sideways": "-m/--mode",
            "--streams 2": "are for -m pipeline",
            "-m sweep -c 3": "does not apply",
            "-m memory -c 3": "does not apply",
            "--backend kokkos -m peers": "needs the cuda backend",
            "--backend openmp": "no backend 'openmp'",
            "--backend kokkos -m pipeline": "needs the cuda backend",
        }.items():
            self.assert_refused(f"transfer {arguments}", message)

    def test_kokkos_checks_every_copy(self):
        self.require_kokkos()
        for mode, rows in {"to-device": 4, "to-host": 4, "on-device": 2}.items():
            result = self.result(f"{KOKKOS} -m {mode} -c 3 --repeat 2")
            figures = result["figures"]
            self.assertEqual(result["verification"], {"status": "passed", "value": 0})
            self.assertEqual(figures["floats_checked"], rows * 3 * 3 * 100003)
            key = "device_async" if rows == 2 else "pinned_async"
            self.assertEqual(
                (figures[f"{key}.bytes"], figures[f"{key}.rate"]), (1200036, result["rate"])
            )
            self.assertLessEqual(
                figures[f"{key}.returned_seconds"], figures[f"{key}.arrived_seconds"]
            )

    def test_kokkos_sweeps_every_size(self):
        self.require_kokkos()
        figures = self.result(f"{KOKKOS} -m sweep")["figures"]
        sizes = [
            int(key.split(".")[-1]) for key in figures if key.startswith("pinned_to_host.seconds")
        ]
        self.assertEqual(sorted(sizes), [4 << power for power in range(17)] + [400012])
        self.assertIn("pageable_to_device.half_bandwidth_bytes", figures)

    def test_one_lost_float_fails_the_run(self):
        self.require_kokkos()
        for mode in ("to-device", "to-host", "sweep"):
            result = self.result(f"faulty_{KOKKOS} -m {mode}", status=1)
            self.assertEqual(result["verification"], {"status": "failed", "value": 1})

    def test_the_pattern_covers_its_pieces_and_finds_a_stuck_bit(self):
        self.require_kokkos()
        floats = 2**26 + 5
        result = self.result(f"{KOKKOS} -m memory -n {floats}")
        self.assertEqual(result["verification"], {"status": "passed", "value": 0})
        figures = result["figures"]
        self.assertEqual(
            (figures["memory.bytes"], figures["floats_checked"]), (4 * floats, 2 * floats)
        )
        result = self.result(f"faulty_{KOKKOS} -m memory", status=1)
        self.assertEqual(result["verification"], {"status": "failed", "value": 1})

    def test_a_copy_that_does_not_fit_is_refused(self):
        self.require_kokkos()
        self.assert_refused(f"{KOKKOS} -n 100000000000", "bytes needed.*smaller -n", 3)

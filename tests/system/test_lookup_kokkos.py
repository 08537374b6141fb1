"""The Kokkos backends of XSBench and rsbench, wherever this build's Kokkos runs."""

import rsbench_cases
import xsbench_cases
from harness import Case


class LookupKokkos(Case):
    def setUp(self):
        self.require_kokkos()
        super().setUp()

    def assert_verified(self, command, ranks=None):
        result = self.result(f"{command} --backend kokkos --verify", ranks)
        self.assertEqual(
            (result["backend"], result["verification"]["status"]), ("kokkos", "passed"), command
        )

    def test_xsbench_checksums(self):
        for index, (arguments, checksum) in enumerate(xsbench_cases.SHORT.items()):
            method = f"-G {xsbench_cases.GRIDS[index % 3]} -k {6 - index}"
            xsbench_cases.check_checksum(self, f"--backend kokkos {arguments} {method}", checksum)

    def test_xsbench_in_all_channels(self):
        for index, grid in enumerate(xsbench_cases.GRIDS):
            self.assert_verified(f"XSBench -g 50 -p 300 -l 9 -G {grid} --batch 170")
            for k in range(index, 7, 2):
                self.assert_verified(
                    f"XSBench -g 50 -m event -l 9001 --batch 9000 -G {grid} -k {k}"
                )

    def test_rsbench_checksums(self):
        small = {key: value for key, value in rsbench_cases.SHORT.items() if "small" in key}
        rsbench_cases.check_checksums(self, small, "kokkos", (0, 1))

    def test_rsbench_in_all_channels(self):
        for options in ("-m event -l 3000", "-m event -l 3000 -k 1 -d", "-p 50"):
            self.assert_verified(f"rsbench {options}")

    def test_async_gives_the_same_answers(self):
        for app in ("XSBench -g 50 -k 6", "rsbench -k 1"):
            self.assert_verified(f"{app} -m event -l 3000 --async")

    def test_over_ranks(self):
        self.assert_verified("XSBench -g 50 -m event -l 9001 -k 6 --split", ranks=3)

    def test_the_tuned_variant_from_sparse_to_dense(self):
        for options in ("-l 1", "-g 2 -l 1000", "-l 20000", "-g 300 -l 40001 --batch 30000"):
            self.assert_verified(f"XSBench -s small -m event -k 7 {options}")
        self.assert_verified("XSBench -s large -m event -k 7 -g 100 -l 100000")
        for options in ("", "-d"):
            self.assert_verified(f"rsbench -m event -k 7 -l 20000 {options}")

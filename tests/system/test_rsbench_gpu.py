"""rsbench on a GPU."""

from harness import GpuCase
from rsbench_cases import FULL_SIZE, SHORT, check_checksums


class RsbenchGpu(GpuCase):
    def test_short_checksums(self):
        check_checksums(self, SHORT, "cuda", (0, 7))

    def test_full_size_checksums(self):
        check_checksums(self, FULL_SIZE, "cuda", (0, 1, 7))

    def test_all_channels_of_a_million_lookups(self):
        for work in ("-m event -l 1000000", "-p 800000 -l 2 -d"):
            result = self.result(f"rsbench --backend cuda -s small -k 7 {work} --verify")
            self.assertEqual(result["verification"]["status"], "passed", work)

    def test_ranks_that_share_a_gpu_split_the_lookups(self):
        for app, checksum in (("rsbench", 880018), ("XSBench", 945990)):
            result = self.result(f"{app} --backend cuda -s small -m event -k 7 --split", ranks=3)
            self.assertEqual(result["verification"], {"status": "passed", "value": checksum})

"""XSBench and rsbench over MPI, on the CPU."""

from harness import Case

CASES = {
    "XSBench -m event -s small -g 1000 -l 1000000 -k 7": 29640,
    "XSBench -m history -s large -g 500 -p 2000 -l 10 -G hash": 60429,
    "rsbench -s small -m event -l 100000 -k 1": 351806,
    "rsbench -s small -p 3000 -d": 186755,
}
TINY = "--backend openmp -m event -s small -g 2"


class LookupMpi(Case):
    def setUp(self):
        self.require_mpi()
        super().setUp()

    def test_split_gives_the_checksum_of_one_rank(self):
        for (command, checksum), ranks in zip(CASES.items(), (2, 3, 7, 4)):
            result = self.result(f"{command} --backend openmp --split --batch 9999", ranks)
            self.assertEqual(result["verification"], {"status": "passed", "value": checksum})
            self.assertAlmostEqual(
                result["rate"] * result["seconds"], result["parameters"]["lookups"], 3
            )

    def test_by_default_each_rank_does_it_all_and_the_rates_add_up(self):
        done = self.run_program(f"XSBench {TINY} -l 1000", ranks=3)
        self.assertRegex(
            done.stdout,
            r"(?s)Ranks: +3, each.*Lookups: +3,000\n.*per MPI rank: .*3095 \(Valid\)\n$",
        )
        result = self.result("rsbench --backend openmp -s small -m event -l 100000 -k 7", ranks=2)
        self.assertEqual(result["verification"], {"status": "passed", "value": 351806})
        self.assertGreaterEqual(result["rate"] * result["seconds"], 199_999.9)

    def test_ranks_without_work_and_the_reference(self):
        for k in (0, 6, 7):
            result = self.result(f"XSBench {TINY} -l 2 -k {k} --split --verify --repeat 2", ranks=4)
            self.assertEqual(result["verification"]["status"], "passed")

    def test_a_wrong_result_on_one_rank_fails_the_job(self):
        for options, message in {
            "-l 777": r"disagree.*\(on rank 2\)",
            "-l 1000 --split": "XSBench 20 gives 3095",
            "-l 777 --split --verify": r"Against the reference.*\(on rank 2\)",
        }.items():
            done = self.run_program(f"faulty_xsbench {TINY} {options}", 1, ranks=3)
            self.assertRegex(done.stdout, message)

    def test_one_data_file_for_all_ranks(self):
        self.require_hdf5()
        self.assert_refused(f"XSBench {TINY} -b read", "'XS_data.h5': No such file", 3, ranks=3)
        for action, ranks in (("write", 3), ("read", 2)):
            result = self.result(f"XSBench {TINY} -l 1000 -b {action} --split", ranks)
            self.assertEqual(result["verification"], {"status": "passed", "value": 3095})
        self.assertEqual(self.files(), ["XS_data.h5"])

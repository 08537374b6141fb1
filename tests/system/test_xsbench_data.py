"""XSBench -b."""

from harness import ROOT, Case, rewrite

XSBENCH = "XSBench --backend openmp -m event -s small -g 1000 -l 1000000"


class XsbenchData(Case):
    def setUp(self):
        self.h5py = self.require_hdf5()
        super().setUp()
        self.run_program(f"{XSBENCH} -k 7 -b write")

    def test_what_is_written_is_read_on_any_grid(self):
        with self.h5py.File(self.dir / "XS_data.h5") as file:
            self.assertEqual(
                (file.attrs["format"], file["points"].shape), (b"sonde-xsbench-data", (68, 1000, 6))
            )
        (self.dir / "XS_data.h5").rename(self.dir / "other.h5")
        for method in ("-G unionized", "-G nuclide -k 4", "-k 7"):
            result = self.result(f"{XSBENCH} {method} -b read --data other.h5")
            self.assertEqual(result["verification"], {"status": "passed", "value": 29640})

    def test_the_lookups_use_the_file(self):
        with self.h5py.File(self.dir / "XS_data.h5", "r+") as file:
            rewrite(file["points"], file["points"][()] + [0, 0, 0, 1000, 0, 0])
        for more, status in (("", "unverified"), ("--verify", "passed")):
            result = self.result(f"{XSBENCH} -k 7 -b read {more}")
            self.assertEqual(
                result["verification"], {"status": status, "value": 3_000_000 % 999983}
            )

    def test_equal_energies_are_refused_only_at_the_ends(self):
        with self.h5py.File(self.dir / "XS_data.h5", "r+") as file:
            points = file["points"][()]
            points[:, 10:900:5, 0] = points[:, 9:899:5, 0]
            rewrite(file["points"], points)
        for k in (0, 7):
            self.run_program(f"{XSBENCH} -l 100000 -k {k} -b read --verify")
        with self.h5py.File(self.dir / "XS_data.h5", "r+") as file:
            points[24, -1, 0] = points[24, -2, 0]
            rewrite(file["points"], points)
        self.assert_refused(f"{XSBENCH} -b read", "nuclide 24 needs")

    def test_no_damaged_byte_of_the_metadata_hangs_or_misleads_it(self):
        tiny = f"{XSBENCH} -g 2 -l 1000 -t 1 -G nuclide"
        self.run_program(f"{tiny} -b write")
        whole = (self.dir / "XS_data.h5").read_bytes()
        for place in [place for place, byte in enumerate(whole[:2048]) if byte][::9]:
            damaged = bytearray(whole)
            damaged[place] ^= 0xFF
            (self.dir / "XS_data.h5").write_bytes(damaged)
            self.assert_refused(f"{tiny} -b read", "'XS_data.h5'")

    def test_a_file_of_other_sizes_is_refused(self):
        self.assert_refused(
            f"{XSBENCH} -b read -s large", "'XS_data.h5'.*nuclides is 68 in the file and 355"
        )
        self.assert_refused(f"{XSBENCH} -b read -g 999", "points is 1000 in the file and 999")
        self.assert_refused(
            f"{XSBENCH} -b read --data {ROOT}/tests/samples/sonde-model-v1.h5",
            "not a sonde-xsbench",
        )

    def test_a_damaged_file_is_refused(self):
        path = self.dir / "XS_data.h5"
        whole = path.read_bytes()
        path.write_bytes(whole[:-9])
        self.assert_refused(f"{XSBENCH} -b read", "'XS_data.h5': it is truncated")
        path.write_bytes(whole[:-99_999] + bytes([whole[-99_999] ^ 1]) + whole[-99_998:])
        self.assert_refused(f"{XSBENCH} -b read", "'XS_data.h5' is damaged: /points")
        for dataset, change, message in (
            ("points", lambda values: values[:, ::-1], "nuclide 0 needs .* rise"),
            ("list_nuclides", lambda values: values + 60, "material 0 has .* of nuclide 118"),
            ("list_sizes", lambda values: values * 0, "material 0 has 0 nuclides"),
        ):
            path.write_bytes(whole)
            with self.h5py.File(path, "r+") as file:
                rewrite(file[dataset], change(file[dataset][()]))
            self.assert_refused(f"{XSBENCH} -b read", message)

    def test_a_failed_write_leaves_the_previous_file(self):
        self.assert_refused(f"{XSBENCH} -g 2000 -b write", "cannot write", 3, limits="-f 1000")
        self.assert_refused(f"{XSBENCH} -b read --json XS_data.h5", "would replace")
        self.assertEqual(self.files(), ["XS_data.h5"])
        self.run_program(f"{XSBENCH} -k 7 -b read")

    def test_the_sample_of_version_1_opens(self):
        sample = ROOT / "tests/samples/sonde-xsbench-data-v1.h5"
        result = self.result(f"{XSBENCH} -g 2 -l 1000 -b read --data {sample}")
        self.assertEqual(result["verification"], {"status": "passed", "value": 3095})

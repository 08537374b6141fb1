"""Table files: what Hatchet, Thicket and Caliper make of ours, and `sonde report` and `convert`."""

import csv
import gzip
import shutil
import warnings

from harness import AWKWARD_NAMES, SAMPLES, Case, Profile, module, strict_json, table

GPU_RUN = SAMPLES / "sonde-profile-v1.json"
JOB = SAMPLES / "sonde-profile-v2.json"
ENCODINGS = {"cali": "cali", "json-split": "json", "json": "json", "csv": "csv"}
NAMES = [*AWKWARD_NAMES, "", "a,b=c\\", "line\r", "'=1+1", 'q"/', " ", "path", b"\xff", b"\\xff"]


def paths_of(read):
    """The path of each row of a Hatchet graph frame."""
    paths = {root: root.frame["name"] for root in read.graph.roots}
    for node in read.graph.traverse():
        paths.update({child: f"{paths[node]}/{child.frame['name']}" for child in node.children})
    return [paths[node] for node in read.dataframe.index.get_level_values("node")]


class Files(Case):
    def setUp(self):
        super().setUp()
        warnings.simplefilter("ignore")  # pandas warns of Hatchet's ways

    def read(self, name):
        frames = module(self, "hatchet").GraphFrame
        reader = frames.from_caliperreader if name.endswith(".cali") else frames.from_caliper
        return reader(str(self.dir / name))

    def report(self, *words):
        return self.run_program(["sonde", "report", *words]).stdout

    def convert(self, source, target, to):
        self.run_program(["sonde", "convert", "--to", to, source, target])
        return self.dir / target

    def test_hatchet_reads_a_serial_run(self):
        self.run_program(
            "host_guest nested",
            SONDE_CONFIG="runtime-profile,hatchet-region-profile,sonde-profile,region.count,time.inclusive",
        )
        profile = self.profile()
        for name in ("region_profile.cali", "region_profile.json"):
            read = self.read(name)
            rows = dict(zip(paths_of(read), read.dataframe.to_dict("records")))
            self.assertEqual(rows.keys(), profile.rows.keys())
            for path, row in profile.rows.items():
                self.assertAlmostEqual(rows[path]["time (inc)"], row["wall_ns"] / 1e9, places=9)
                self.assertEqual(rows[path]["Calls"], row["visits"])
            self.assertAlmostEqual(read.dataframe["time"].sum(), rows["nested"]["time (inc)"], 9)
            for key in ("case", "size", "hostname", "cmdline", "compiler", "date"):
                self.assertEqual(str(read.metadata[key]), profile.file["metadata"][key])

    def test_hatchet_reads_each_rank(self):
        ranks = [Profile(rank) for rank in strict_json(JOB.read_text())["ranks"]]
        expected = {
            (path, rank): row["wall_ns"]
            for rank, profile in enumerate(ranks)
            for path, row in profile.rows.items()
        }
        for to in ("cali", "json-split"):
            read = self.read(self.convert(JOB, f"job.{ENCODINGS[to]}", to).name)
            frame = read.dataframe
            keys = zip(paths_of(read), frame.index.get_level_values("rank"))
            times = {key: round(s * 1e9) for key, s in zip(keys, frame["time (inc)"]) if s > 0}
            self.assertEqual(times, expected)
            self.assertEqual(int(read.metadata["mpi.world.size"]), 2)

    def test_hatchet_reads_a_cuda_profile(self):
        profile = Profile(GPU_RUN)
        shutil.copy(SAMPLES / "json-split-v1.json", self.dir)
        for name in ("json-split-v1.json", self.convert(GPU_RUN, "gpu.cali", "cali").name):
            frame = self.read(name).dataframe
            self.assertAlmostEqual(frame["time (gpu)"].sum(), profile.gpu("ns") / 1e9, places=9)
            self.assertAlmostEqual(
                frame["Copy CPU->GPU"].sum(), profile.gpu("bytes", direction="to_device") / 1e6
            )
            lookups = frame[frame["name"].str.contains("look_up_tiles")]["time (gpu)"]
            self.assertEqual(list(lookups), [profile.gpu("ns", kernel="look_up_tiles") / 1e9])

    def test_thicket_reads_an_ensemble(self):
        thicket = module(self, "thicket")
        expected = {}
        for steps in (2, 3, 5):
            self.run_program(
                f"heat -d 9 9 9 --steps {steps} --backend openmp -P spot(outdir=runs),sonde-profile"
            )
            expected[steps] = self.profile().rows["main/time_loop"]["wall_ns"]
        self.assertRegex(self.files()[0], r"^runs/\d{6}-\d{6}_\d+_\w{12}\.cali$")
        ensemble = thicket.Thicket.from_caliperreader(str(self.dir / "runs"), disable_tqdm=True)
        frame = ensemble.dataframe[ensemble.dataframe["name"] == "time_loop"]
        steps = ensemble.metadata["steps"][frame.index.get_level_values("profile")]
        self.assertEqual(
            {n: round(s * 1e9) for n, s in zip(steps, frame["Avg time/rank"])}, expected
        )
        self.assertEqual(set(ensemble.metadata["app"]), {"heat"})

    def test_spot_has_the_spread_over_ranks(self):
        self.run_program(
            "heat -d 9 9 9 --steps 4 --backend openmp -P spot(output=s),sonde-profile", ranks=3
        )
        times = [rank.rows["main/time_loop"]["wall_ns"] / 1e9 for rank in self.ranks()]
        read = self.read("s.cali")
        row = read.dataframe.set_index("name").loc["time_loop"]
        self.assertEqual((row["Min time/rank"], row["Max time/rank"]), (min(times), max(times)))
        self.assertAlmostEqual(row["Total time"], sum(times), places=9)
        self.assertEqual((row["Calls (total)"], read.metadata["mpi.world.size"]), (3, 3))

    def test_cali_query_reads_our_files(self):
        if not shutil.which("cali-query"):
            self.skipTest("Caliper's cali-query is not on PATH")
        for source, to, metric in (
            (JOB, "cali", "sum#rc.count"),
            (JOB, "spot", "sum#sum#rc.count"),
        ):
            query = f"select *,sum({metric}) as n group by path format json"
            found = self.run_program(
                ["cali-query", "-q", query, self.convert(source, "a.cali", to)]
            )
            calls = {
                one["path"]: one["n"]
                for one in strict_json(found.stdout)
                if {"path", "n"} <= set(one)
            }
            ranks = [Profile(rank).visits() for rank in strict_json(JOB.read_text())["ranks"]]
            self.assertEqual(
                calls, {path: sum(r.get(path, 0) for r in ranks) for path in ranks[0] | ranks[1]}
            )
        self.assertIn("app=heat", self.run_program("cali-query --list-globals -e a.cali").stdout)

    def test_a_saved_profile_gives_the_reports_of_its_run(self):
        recipes = "runtime-report,openmp-report,loop-report,region.count,profile.openmp"
        self.run_program(
            f"heat -d 9 9 9 --steps 4 -t 2 --backend openmp "
            f"-P {recipes},output=live,sonde-profile(output=p)"
        )
        self.assertEqual(self.report("p.json", "-P", recipes), (self.dir / "live").read_text())

    def test_what_was_not_measured_is_not_zero(self):
        self.assertIn("MPI was not measured", self.report(GPU_RUN, "-P", "mpi-report"))
        self.assertRegex(
            self.report(JOB, "-P", "cuda-activity-report"), "(?s)n/a.*CUDA was not measured"
        )

    def test_the_default_report_follows_the_content(self):
        self.assertRegex(self.report(GPU_RUN), "(?s)GPU Time.*Copy CPU->GPU.*look_up_tiles")
        self.assertRegex(
            self.report(JOB, "-P", "print.metadata"), "(?s)app +: heat.*Slowest rank.*MPI_"
        )

    def test_calipers_files_are_printed(self):
        rows = table(self.report(SAMPLES / "caliper-ranks.cali"), "Path")
        self.assertEqual(
            (rows["solve"]["Min time/rank"], rows["solve"]["Max time/rank"]), (0.030337, 0.067849)
        )
        self.assertEqual(rows["steps"]["Max time/rank"], 0.074479)
        self.assertEqual(
            (rows["set,up"]["Slowest rank"], rows["MPI_Barrier"]["Calls (total)"]), (1, 6)
        )
        split = table(self.report(SAMPLES / "caliper-ranks.json", "-P", "mpi-report"), "Function")
        self.assertEqual(split["MPI_Barrier"]["Time (max)"], 0.043982)
        spot = self.report(SAMPLES / "caliper-spot.cali", "-P", "print.metadata")
        self.assertRegex(spot, "case +: a,b=c\n")
        self.assertEqual(table(spot, "Path")["solve"]["Max time/rank"], 0.067876)
        events = table(self.report(SAMPLES / "caliper-events.cali"), "Path")
        self.assertAlmostEqual(events["solve"]["Time (I)"], 0.032, places=2)

    def test_figures_that_sonde_does_not_know_are_kept(self):
        source = SAMPLES / "caliper-ranks.cali"
        self.assertRegex(self.report(source), r"(?s)Other figures.*Mem HWM MB \(max\)")
        self.assertIn("Mem HWM MB", self.convert(source, "a.csv", "csv").read_text())
        kept = table(self.report(self.convert(source, "a.json", "sonde-profile")), "Path")
        shown = table(self.report(source).partition("Other figures of the file:\n")[2], "Path")
        self.assertEqual(kept["solve"]["Mem HWM MB (max)"], shown["solve"]["Mem HWM MB (max)"])

    def test_every_format_keeps_names_and_figures(self):
        self.run_program(["host_guest", "named_regions", *NAMES], SONDE_CONFIG="sonde-profile")
        for source in ("sonde_profile.json", GPU_RUN):
            before = Profile(self.dir / source)
            for to, extension in ENCODINGS.items():
                with self.subTest(source=source, to=to):
                    after = Profile(
                        self.convert(
                            self.convert(source, f"t.{extension}", to), "back.json", "sonde-profile"
                        )
                    )
                    self.assertEqual(
                        *(
                            [(r["name"], r["wall_ns"], r["visits"]) for r in p.file["rows"][1:]]
                            for p in (before, after)
                        )
                    )
                    for field, wanted in (
                        ("ns", {}),
                        ("count", {"kind": "kernel"}),
                        ("bytes", {"kind": "memcpy"}),
                    ):
                        self.assertEqual(before.gpu(field, **wanted), after.gpu(field, **wanted))

    def test_any_name_loads_in_other_readers(self):
        self.run_program(
            ["host_guest", "named_regions", *NAMES],
            SONDE_CONFIG='runtime-profile,hatchet-region-profile(output.format=csv),metadata(region=1,time=2,e="")',
        )
        with (self.dir / "region_profile.csv").open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file, strict=True))[1:]
        for column in ("name", "path"):
            self.assertEqual(len({row[column] for row in rows}), len(NAMES))
            self.assertFalse([row for row in rows if row[column].startswith("=")])
        read = self.read("region_profile.cali")
        self.assertEqual(len(set(read.dataframe["name"])), len(NAMES))
        self.assertEqual(read.metadata["metadata.region"], 1)

    def test_stored_samples_open_whole(self):
        for name, to in (
            ("cali-v1.cali", "cali"),
            ("spot-v1.cali", "spot"),
            ("csv-v1.csv", "csv"),
            ("json-v1.json", "json"),
            ("json-split-v1.json", "json-split"),
        ):
            with self.subTest(name):
                self.assertEqual(
                    self.convert(SAMPLES / name, "again", to).read_bytes(),
                    (SAMPLES / name).read_bytes(),
                )

    def test_files_survive_editors_and_gzip(self):
        for name in ("cali-v1.cali", "csv-v1.csv", "sonde-profile-v2.json"):
            text = (SAMPLES / name).read_bytes()
            for changed in (
                b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n") + b"\r\n\r\n",
                gzip.compress(text),
            ):
                (self.dir / "changed").write_bytes(changed)
                self.assertEqual(self.report("changed"), self.report(SAMPLES / name))

    def test_gzip_and_rows_without_a_record(self):
        cali = (SAMPLES / "caliper-ranks.cali").read_text()
        (self.dir / "gaps.cali").write_text(
            "".join(line for line in cali.splitlines(True) if "ref=66," not in line)
        )
        gzip.decompress(self.convert("gaps.cali", "gaps.csv.gz", "csv").read_bytes())
        self.assertEqual(
            self.report("gaps.csv.gz"),
            self.report("gaps.cali").replace("Units: MB", "Units: none named"),
        )
        self.run_program("host_guest nested", SONDE_CONFIG="sonde-profile,output=p.json.gz")
        self.assertIn(b"solve", gzip.decompress((self.dir / "p.json.gz").read_bytes()))

    def test_bad_files_are_refused_with_the_place(self):
        cali = (SAMPLES / "caliper-ranks.cali").read_text()
        split = (SAMPLES / "caliper-ranks.json").read_text()
        own = JOB.read_text()
        chain = "".join(
            f"__rec=node,id={n + 1},attr=53,data=a,parent={n}\n" for n in range(1000, 101_001)
        )
        for text, message in (
            ("", "it is empty"),
            ("\x7fELF", "line 1: this is none of"),
            ("[" * 1_000_000, "line 1, column 33: JSON is nested more than 32 deep"),
            (own[:5000], "parse error at line 2, column"),
            (
                own.replace('"visits":1,', '"visits":-1,', 1),
                r"ranks\[0\]\.rows\[1\]\.visits: expected a whole",
            ),
            (
                own.replace('"visits":1,', '"samples":[{"thread":0,"frames":[7]}],"visits":1,', 1),
                r"samples\[0\]\.frames\[0\]: there is no such frame",
            ),
            ((SAMPLES / "sonde-trace-v1.json").read_text(), "it is a trace"),
            ((SAMPLES / "sonde-diff-v1.json").read_text(), "it is a sonde-diff"),
            (
                split.replace('"parent": 2', '"parent": 9', 1),
                r"nodes\[3\]: the node does not follow",
            ),
            (
                split.replace("0.000017, 0 ]", "0.000017, 99 ]"),
                r"data\[1\]\[5\]: there is no such node",
            ),
            (split.replace("0.000017", "-5"), "'time' of 'main' is -5"),
            (cali.replace("ref=64", "ref=640", 1), "line 27: node 640 is not defined"),
            (cali.replace("0.0101333", "soon"), "line 27: expected a number, not 'soon'"),
            (cali.replace("id=64", "id=54"), "line 26: node 54 is defined twice"),
            (cali.partition("__rec=globals")[0], "cut short"),
            (
                cali + "__rec=node,id=1000,attr=53,data=a\n" + chain,
                r"line \d+: .*more than 100000 deep",
            ),
            (
                (SAMPLES / "cali-v1.cali").read_text().replace("data=1,attr", "data=7,attr"),
                "version 7",
            ),
            ((SAMPLES / "csv-v1.csv").read_text() + "a,b\n", r"line \d+: there are 2 cells"),
        ):
            with self.subTest(message):
                (self.dir / "bad").write_text(text)
                self.assertRegex(
                    self.run_program("sonde report bad", 2).stderr, f"^sonde: bad: .*{message}.*\n$"
                )
        with (self.dir / "bad").open("w") as file:
            file.write("{")
            file.truncate(1 << 36)
        self.assertIn(
            "more than 1024 MiB", self.run_program("sonde report bad", 2, limits="-v 500000").stderr
        )
        (self.dir / "bad").write_bytes(gzip.compress(own.encode())[:-99])
        self.assertRegex(self.run_program("sonde report bad", 2).stderr, r"byte \d+: .*cut short")

    def test_bad_commands_lose_nothing(self):
        shutil.copy(JOB, self.dir / "sonde_profile.json")
        for words, status, message in (
            ("report", 2, "too few arguments"),
            ("report absent", 3, "cannot read 'absent': No such file"),
            ("report .", 3, "Is a directory"),
            ("report /dev/zero", 2, "none of"),
            ("report --colour x", 2, "no option --colour"),
            ("report sonde_profile.json -P", 2, "-P needs a value"),
            ("report sonde_profile.json -P event-trace", 2, "needs a running program"),
            (
                "report sonde_profile.json -P sonde-profile,include_regions=main",
                2,
                "would be overwritten",
            ),
            ("report sonde_profile.json -P runtime-report,output=/dev/full", 3, "No space"),
            ("convert --to csv sonde_profile.json ./sonde_profile.json", 2, "would be overwritten"),
            ("convert sonde_profile.json a.json", 2, "add --to"),
            ("convert --to otf2 sonde_profile.json a", 2, "no format 'otf2'"),
        ):
            with self.subTest(words):
                self.assertIn(message, self.run_program(f"sonde {words}", status).stderr)
        self.assertEqual(self.files(), ["sonde_profile.json"])
        self.assertEqual((self.dir / "sonde_profile.json").read_bytes(), JOB.read_bytes())

    def test_metadata_needs_no_asking(self):
        (self.dir / "app.c").write_text("int main(void) { return 0; }")
        self.run_program("cc -g -O1 -DUNUSED app.c -o app")
        self.run_program("sonde run -P sonde-profile ./app 'an argument'")
        found = self.profile().file["metadata"]
        self.assertIn(self.run_program("cc -dumpversion").stdout.strip(), found["compiler"])
        self.assertEqual(
            (found["cmdline"], found["threads"], found["mpi.world.size"]),
            ("./app an argument", "1", "1"),
        )
        self.assertLessEqual(
            {"hostname", "date", "cpu.name", "sonde.version", "sonde.flags"}, found.keys()
        )
        if "GCC" in found["compiler"]:
            self.assertIn(" -O1", found["compiler.flags"])
        self.run_program("heat -d 7 8 9 --steps 2 -t 3 --backend openmp -P sonde-profile")
        found = self.profile().file["metadata"]
        self.assertEqual((found["threads"], found["ny"], found["steps"]), ("3", "8", "2"))
        self.assertIn(" -O", " " + found["compiler.flags"])

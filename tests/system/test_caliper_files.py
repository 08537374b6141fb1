"""The range of files that Caliper writes: each is read right, or Sonde says what it left out."""

import gzip
import json
import re
import warnings

from cali_writer import AS_VALUE, HIDDEN, NESTED, NO_EVENTS, PROCESS, SUMMABLE, Cali
from harness import Case, Profile, module, strict_json, table

TIME = "sum#time.duration"


def split_file(columns, rows, nodes, **metadata):
    """A node is a label, and the index of its parent or None."""
    return json.dumps(
        {
            "data": rows,
            "columns": [name.rstrip("*") for name in columns],
            "column_metadata": [{"is_value": not name.endswith("*")} for name in columns],
            "nodes": [{"label": a} | ({} if b is None else {"parent": b}) for a, b in nodes],
            **metadata,
        }
    )


def spot_file(outside, main):
    """The slowest rank takes half as long again as the mean."""
    file = Cali()
    for path, seconds in (("", outside), ("main", main), ("main/loop:steps", main / 2)):
        values = {
            file.metric(f"{over}#inclusive#{TIME}", f"{over.title()} time/rank", "sec"): seconds * n
            for over, n in (("min", 0.5), ("max", 1.5), ("avg", 1))
        }
        file.record(path, values, {"spot.channel": "regionprofile"})
    return file


class CaliperFiles(Case):
    def put(self, text, name="in"):
        (self.dir / name).write_text(text if isinstance(text, str) else text.text())

    def sonde(self, words, status=0):
        return self.run_program(f"sonde {words}", status)

    def report(self, words=""):
        return self.sonde(f"report in {words}").stdout

    def imported(self, name="in"):
        file = strict_json(self.sonde(f"convert --to sonde-profile {name} -").stdout)
        return Profile(file.get("ranks", [file])[0])

    def page(self):
        html = self.sonde("html in -o -").stdout
        return strict_json(re.search(r'id="data"[^>]*>(.*?)</script>', html)[1])["runs"][0]

    def assert_seconds(self, whole, paths):
        """Of the file, and of each table that it converts to."""
        for to in (None, "cali", "json-split", "json", "csv"):
            with self.subTest(to=to):
                if to:
                    self.sonde(f"convert --to {to} in converted")
                profile = self.imported("converted" if to else "in")
                found = {path: row["wall_ns"] / 1e9 for path, row in profile.rows.items()}
                self.assertEqual((profile.root["wall_ns"] / 1e9, found), (whole, paths))

    def test_a_record_without_a_path_is_the_time_outside_all_regions(self):
        self.put(spot_file(2, 8))
        self.assert_seconds(10, {"main": 8, "main/steps": 4})
        self.assertEqual(table(self.report("-P runtime-report"), "Path")["main"]["Time % (I)"], 80)
        self.assertEqual(table(self.report(), "Path")["(no region)"]["Max time/rank"], 3)
        self.put(spot_file(4, 4), "faster")
        diff = strict_json(self.sonde("diff in faster -f json --fail-above 10%").stdout)
        self.assertEqual([diff["paths"][0]["seconds"][side]["max"] for side in "ab"], [15, 12])

    def test_an_attribute_decides_over_its_alias(self):
        file = Cali()
        inclusive = file.metric(f"inclusive#{TIME}.ns", "time")
        exclusive = file.metric(f"sum#{TIME}.ns", "time (exc)")
        for path, own, whole in (("", 1, 1), ("main", 20, 60), ("main/solve", 40, 40)):
            file.record(path, {inclusive: whole * 10**9, exclusive: own * 10**9})
        self.put(file)
        self.assert_seconds(61, {"main": 60, "main/solve": 40})
        self.assertNotIn("unit", self.report())

        rows = [[6e10, 2e10, 0], [4e10, 4e10, 1]]
        nodes = [("main", None), ("solve", 0)]
        version = {"cali.caliper.version": "2.11.0-dev"}
        self.put(split_file(["time", "time (exc)", "path*"], rows, nodes, **version))
        self.assert_seconds(60, {"main": 60, "main/solve": 40})
        self.assertIn("Nanoseconds are assumed", self.report())

    def test_units_are_stated_or_said_to_be_assumed(self):
        for name, unit, value, note in (
            (TIME, None, 2.5, "Seconds are assumed"),
            (TIME, None, 2_500_000, "Microseconds are assumed"),
            (f"scale#{TIME}.ns", None, 2.5, "Seconds are assumed"),
            ("time.duration", "usec", 2_500_000, None),
            (TIME, "msec", 2500, None),
            ("sum#cupti.host.duration", None, 2_500_000_000, None),
            ("sum#time.inclusive.duration.ns", None, 2_500_000_000, None),
        ):
            with self.subTest(name=name, value=value):
                file = Cali()
                self.put(file.record("main", {file.metric(name, unit=unit): value}))
                self.assert_seconds(2.5, {"main": 2.5})
                for told in (
                    self.report(),
                    self.sonde("diff in in").stderr,
                    self.sonde("convert in out.csv").stderr,
                    " ".join(self.page()["notes"]),
                ):
                    self.assertEqual(re.findall(r"\w+ are assumed", told)[:1], [note] * bool(note))

    def test_a_file_without_times_has_none(self):
        file = Cali()
        file.metric(TIME, unit="cycles")
        self.put(file.record("main", {TIME: 700, "count": 3}).record("main/solve", {"count": 5}))
        self.assertRegex(self.report(), r"solve +n/a +5\nNote: Units: cycles for sum#time.duration")
        self.assertRegex(self.report("-P runtime-report"), r"(?s)main( +n/a){4}\n.*is a host time")
        self.assertEqual([row[3] for row in self.page()["rows"]], [None] * 3)
        self.assertIn("nothing to judge", self.sonde("diff in in --fail-above 5%", 2).stderr)
        self.put(Cali().record("main", {}).record("main", {}))
        self.assertRegex(self.report(), "(?s)main +2\n.*records were counted")

    def test_what_a_file_lacks_is_not_zero(self):
        file = Cali().record("main/loop:steps/mpi.function:MPI_Bcast", {TIME: 1.5})
        self.put(file.record("main/untimed", {"count": 1}).record("main/loop:steps", {TIME: 0.5}))
        self.sonde("convert --to sonde-profile in saved")
        for name in ("in", "saved"):
            for config, line in (
                ("runtime-report,region.count", "main +n/a +2.000000 +n/a +100.00 +n/a"),
                ("runtime-report", "  untimed( +n/a){4}"),
                (
                    "mpi-report,mpi.message.size",
                    "MPI_Bcast +n/a +n/a( +1.500000){3} +75.00( +n/a){3}",
                ),
                ("loop-report", "steps +n/a +2.000000( +n/a){3}"),
                ("cuda-activity-report,cuda.memcpy", "main +2.000000( +n/a){4}"),
            ):
                self.assertRegex(self.sonde(f"report {name} -P {config}").stdout, f"(?m)^{line}$")

        self.put(Cali().record("main/untimed", {TIME: 0.5, "sum#region.count": 7}), "counted")
        self.assertRegex(self.sonde("diff counted in").stdout, "untimed +0.500000 +n/a +7 -> n/a\n")
        untimed = strict_json(self.sonde("diff counted in -f json").stdout)["paths"][2]
        self.assertEqual((untimed["seconds"]["change"], untimed["calls"]["change"]), (None, None))

    def test_a_timeseries_is_shown_and_kept(self):
        file = spot_file(2, 8)
        rate = file.metric("avg#loop.iterations/time.duration", "Iter/s", "iter/s")
        for block, value in ((50, 43.75), (0, 71.25)):
            file.record("loop:steps", {"block": block, rate: value}, {"spot.channel": "timeseries"})
        self.put(file)
        self.assert_seconds(10, {"main": 8, "main/steps": 4})
        self.assertRegex(self.report(), "steps +0 71.250000\nsteps +50 43.750000\n.*iter/s")
        self.assertIn("the timeseries", self.report("-P runtime-report"))
        self.assertIn("no place for: the timeseries", self.sonde("convert in out.csv").stderr)
        self.assertEqual(self.sonde("convert in out.cali").stderr, "")
        self.assertEqual(self.sonde("report out.cali").stdout, self.report())
        reader = module(self, "caliperreader").CaliperReader()
        reader.read(str(self.dir / "out.cali"))
        series = [one for one in reader.records if one["spot.channel"] == "timeseries"]
        self.assertEqual(
            [(one["block"], one[rate]) for one in series], [("0", "71.25"), ("50", "43.75")]
        )

    def test_the_records_of_a_path_combine_by_their_operation(self):
        file = Cali()
        file.metric("loop.iterations", flags=AS_VALUE | SUMMABLE)
        file.metric("avg.sum#time.duration", flags=AS_VALUE | SUMMABLE | HIDDEN)
        names = (TIME, "min#size", "max#size", "avg#size", "count", "any#same", "any#other")
        for snapshot, values in enumerate(((1.5, 2, 9, 4, 1, 7, 1), (2, 3, 8, 8, 3, 7, 2))):
            labels = {"timeseries.snapshot": snapshot, "loop.iterations": 20}
            file.record("main", dict(zip(names, values)) | labels | {"avg.sum#time.duration": 1})
            file.record("main", labels | {file.metric("timeseries.duration", flags=SUMMABLE): 1})
        self.put(file)
        done = self.sonde("convert --to json in -")
        self.assertEqual(
            strict_json(done.stdout)[1],
            dict(zip(names, (3.5, 2, 9, 7, 4, 7)))
            | {"path": "main", "loop.iterations": 40, "timeseries.duration": 2},
        )
        self.assertRegex(done.stderr, "(?s)4 records.*over: timeseries.snapshot.*up: any#other")

    def test_two_metrics_with_one_alias_stay_apart(self):
        file = Cali()
        self.put(file.record("main", {file.metric(f"sum#{n}", "size"): n for n in (1, 2)}))
        record = strict_json(self.sonde("convert --to json in -").stdout)[1]
        self.assertEqual(record, {"path": "main", "sum#1": 1, "sum#2": 2})

    def test_gpu_activity(self):
        for vendor, launch in (
            ("cupti", "cupti.runtimeAPI:cudaLaunchKernel"),
            ("rocm", "rocm.api:hipLaunchKernel"),
        ):
            file = Cali()
            gpu = f"sum#{vendor}.activity.duration"
            file.record("main", {TIME: 4.5}).record(f"main/{launch}", {TIME: 0.5})
            for path, ns in ((f"main/{launch}", 2 * 10**9), ("", 10**9)):
                file.record(path, {gpu: ns}, {f"{vendor}.kernel.name": "sweep"})
            self.put(file)
            self.assert_seconds(5, {"main": 5, f"main/{launch.partition(':')[2]}": 0.5})
            self.assertEqual(self.imported().gpu("ns", "main", kernel="sweep"), 2 * 10**9)
            self.assertIn("outside all regions, over all ranks: 1.000000 s", self.report())
            self.assertRegex(self.report("-P region.count"), "sweep +2.000000 +40.00 +n/a\n")
            self.assertEqual([one["count"] for one in self.page()["gpuWork"]], [None])
            self.assertIn("lacks the number of launches", self.report("-P advice"))

    def test_a_kernel_without_a_value_is_shown(self):
        file = Cali().record("main", {TIME: 1.5})
        self.put(file.record("main", {}, {"cupti.kernel.name": "sweep"}))
        self.assertRegex(self.report(), "sweep +n/a +n/a\n")

    def test_host_time_in_a_kernels_record_belongs_to_its_launch(self):
        file = Cali().record("main", {TIME: 1.5})
        self.put(file.record("main", {TIME: 0.5}, {"rocm.kernel.name": "sweep"}))
        self.assertEqual(self.imported().rows["main"]["wall_ns"], 2 * 10**9)

    def test_files_that_were_edited(self):
        self.put(
            Cali().record("main", {TIME: 2000}).text().replace("\n__rec=ctx", " \n \n__rec=ctx")
        )
        self.assert_seconds(0.002, {"main": 0.002})
        heading, line = self.sonde("convert --to csv in -").stdout.splitlines()
        heading = heading.replace('"', "").replace(TIME, f"{TIME} [sec]")
        self.put('"' + heading.replace(",", '","') + f'"\n{line}\n,,,\n')
        self.assert_seconds(2000, {"main": 2000})
        self.put(heading.replace(",", ";"))
        self.assertIn("must have commas", self.sonde("report in", 2).stderr)

    def test_gpu_time_that_names_no_kernel(self):
        for gpu, in_main in (
            ("sum#scale", {}),
            ("iscale", {"iscale#cupti.activity.duration": 2.25}),
        ):
            host = "inclusive#scale#sum#cupti.host.duration"
            file = Cali().record("main", {host: 7.5} | in_main)
            file.record("main/step", {host: 0.5, f"{gpu}#cupti.activity.duration": 2.25})
            self.put(file.text({"mpi.world.size": 4}))
            rows = table(self.report("-P cuda-activity-report"), "Path")
            self.assertEqual((rows["main"]["Host Time"], rows["main"]["GPU Time"]), (7.5, 2.25))
            self.assertEqual(self.imported().gpu("ns", kind="memcpy"), 0)
            self.assertIn("4 ranks and no record names one", self.report())

    def test_sampled_call_paths_lie_below_their_regions(self):
        calls = "source.function#callpath.address"
        file = Cali()
        time = file.metric("scount", "time", "sec")
        for path, stack, seconds in (
            ("solve", "main/exp", 2),
            ("solve", "main", 1),
            ("", "main", 4),
        ):
            chain = file.chain(stack, calls, NO_EVENTS)
            file.record(path, {time: seconds}, {"module#cali.sampler.pc": "a.out"}, [chain])
        split = split_file(
            ["time", "path*", f"{calls}*", "module#cali.sampler.pc*"],
            [[2, 0, 2, 3], [1, 0, 1, 3], [4, None, 1, 3]],
            [("solve", None), ("main", None), ("exp", 1), ("a.out", None)],
        )
        for text in (file, split):
            self.put(text)
            self.assert_seconds(7, {"solve": 3, "solve/main": 3, "solve/main/exp": 2, "main": 4})
            self.assertIn("passed over: module#cali.sampler.pc.", self.report())

    def test_a_trace_with_regions_of_the_process_and_of_a_thread(self):
        file = Cali()
        span = file.metric("time.inclusive.duration", unit="usec")
        phase = file.chain("run", "phase", PROCESS | NESTED)
        file.record("solve", {span: 10**6, "event.end#iteration#steps": 0}, chains=[phase])
        file.record("solve", {span: 2 * 10**6}, {"event.end#region": "solve"}, [phase])
        file.record("", {span: 3 * 10**6}, {"event.end#phase": "run"}, [phase])
        self.put(file)
        self.assert_seconds(3, {"run": 3, "run/solve": 2})
        self.assertIn("time.inclusive.duration of what is no region", self.report())

    def test_the_oldest_files(self):
        """They spell out built-in nodes, define attributes late, and have no nesting or globals."""
        types = ["usr", "int", "uint", "string", "addr", "double", "bool", "type"]
        lines = [f"node,id={n},attr=9,data={name}" for n, name in enumerate(types)]
        lines += [
            "node,id=8,attr=8,data=cali.attribute.name,parent=3",
            "node,id=9,attr=8,data=cali.attribute.type,parent=7",
            "node,id=10,attr=8,data=cali.attribute.prop,parent=1",
            "node,id=11,attr=10,data=20,parent=3",
            "node,id=12,attr=8,data=stage,parent=11",
            "node,id=14,attr=13,data=msec,parent=2",
            "node,id=15,attr=10,data=85,parent=14",
            "node,id=16,attr=8,data=time.duration,parent=15",
            "node,id=13,attr=8,data=time.unit,parent=11",
            "node,id=17,attr=12,data=set\\\nup",
            "ctx,ref=17,attr=16,data=250",
        ]
        self.put("".join(f"__rec={line}\n" for line in lines))
        self.assertEqual(self.imported().rows["set\nup"]["wall_ns"], 250_000_000)
        self.assertRegex(
            self.report(), "(?s)which attributes are regions.*: stage.*or it is cut short"
        )

    def test_every_layout_of_json(self):
        records = [{"path": "main", TIME: 1.5}, {"path": "main/solve", TIME: 2, "ratio#a/b": 1}]
        lines = [json.dumps(record) for record in records]
        described = {
            "records": [{"path": one["path"], "t": one[TIME] * 1000} for one in records],
            "globals": {"cluster": "a"},
            "attributes": {TIME: {"attribute.alias": "t", "attribute.unit": "msec"}},
        }
        for text in (
            json.dumps(records),
            json.dumps(records).replace('b": 1', 'b": -nan'),
            json.dumps([{key: str(value) for key, value in one.items()} for one in records]),
            json.dumps(records).replace("path", "function"),
            ",\n".join(lines),
            "\n".join(lines),
            json.dumps(described),
        ):
            with self.subTest(text):
                self.put(text)
                self.assert_seconds(3.5, {"main": 3.5, "main/solve": 2})
        self.assertRegex(self.report("-P print.metadata"), "cluster +: a\n")
        self.put(json.dumps(described) + "\nmore")
        self.assertIn("line 2: text follows", self.sonde("report in", 2).stderr)

    def test_rows_follow_the_node_order(self):
        nodes = [("main", None), ("late", 0), ("early", 0)]
        self.put(
            split_file(["time", "Node order", "path*"], [[1, 1, 0], [1, 3, 1], [1, 2, 2]], nodes)
        )
        self.assertEqual(list(self.imported().rows), ["main", "main/early", "main/late"])

    def test_inclusive_times_that_contradict_the_exclusive_ones(self):
        nodes = [("main", None), ("solve", 0)]
        self.put(split_file(["time", "time (inc)", "path*"], [[1, 9, 0], [2, 2, 1]], nodes))
        self.assertRegex(self.report(), r"(?s)main +1.000000 3.000000.*main +9\n.*1 of the paths")

    def test_hatchet_reads_a_converted_file(self):
        warnings.simplefilter("ignore")  # pandas warns of Hatchet's ways
        self.put(Cali().record("", {TIME: 0.5}).record("main", {TIME: 1.5}))
        self.sonde("convert --to json-split in out.json")
        read = module(self, "hatchet").GraphFrame.from_caliper(str(self.dir / "out.json"))
        self.assertEqual(list(read.dataframe["time"]), [1.5])

    def test_short_memory_is_an_error(self):
        """The values that were parsed so far must be destroyed without memory."""
        items = b"{}," * 1_500_000
        (self.dir / "list.gz").write_bytes(gzip.compress(b"[" + items + b"0]", 1))
        (self.dir / "trace.gz").write_bytes(
            gzip.compress(
                b'{"displayTimeUnit":0,"traceEvents":[\n{"ph":"M","name":"sonde_rank","args":['
                + items,
                1,
            )
        )
        for words in ("report list.gz", "html trace.gz"):
            for megabytes in (60, 90, 120):
                done = self.run_program(f"sonde {words}", 3, limits=f"-v {megabytes}000")
                self.assertEqual(done.stderr, "sonde: there is not enough memory\n")

"""event-trace in Perfetto's own trace processor, without MPI."""

import re
from collections import Counter

from harness import AWKWARD_NAMES, SAMPLES, Case
from perfetto import PerfettoTrace
from traces import ChromeTrace

SKEWED_ARROWS = [
    ("late sender", 1, "received", 0),
    ("early to the lower rank", 1, "received", 0),
    ("early to the higher rank", 0, "received", 1),
    ("at once", 0, "received", 1),
    ("launch early", 0, "early", 0),
    ("launch graph", 0, "node 1", 0),
    ("launch in time", 0, "in time", 0),
]


class Perfetto(Case):
    def skewed(self, more=0):
        path = self.dir / "trace.json"
        path.write_text(self.run_program(f"skewed_trace {more}").stdout)
        return path

    def test_arrows_point_forward_though_clocks_disagree(self):
        trace = PerfettoTrace(self, self.skewed())
        self.assertCountEqual(
            [(tail.name, tail.rank, head.name, head.rank) for tail, head in trace.arrows],
            [*SKEWED_ARROWS, ("launch graph", 0, "node 2", 0)],
        )
        self.assertEqual(trace.problems, {"flow_end_without_start": 2})  # wrong pair, never sent
        (note,) = ChromeTrace(self.dir / "trace.json").file["notes"]
        self.assertRegex(note, r"end long before they begin.*: 1\.$")
        self.assertEqual(
            [(s.depth, s.begin // 1000, s.ns) for s in trace.slices if s.track == "GPU"],
            [(0, 200, 30_000), (0, 230, 4000), (0, 234, 5000), (0, 310, 10_000)],
        )

    def test_no_arrow_is_lost_when_too_many_wait_for_their_other_end(self):
        text = self.skewed(more=250_100).read_text()
        self.assertEqual(text.count('"ph":"s","name":"message"'), 250_105)
        self.assertEqual(text.count('"bp":"e","name":"message"'), 250_106)
        # The page keeps a share of them, and each of those has both of its ends.
        page = self.run_program("sonde html trace.json -o -").stdout
        arrows, one_in = re.search(r'"arrows":\[(.*?)\],"oneArrowIn":(\d+)', page).groups()
        self.assertEqual(one_in, "4")
        self.assertAlmostEqual(arrows.count(",") / 5 * 4 / 250_105, 1, delta=0.03)

    def test_the_page_counts_no_instant_as_work(self):
        self.run_program(["sonde", "html", self.skewed()])
        page = (self.dir / "report.html").read_text()
        self.assertIn('"late sender"', page)
        self.assertNotIn('"received"', page)

    def test_a_compressed_trace_with_any_names_opens_whole(self):
        self.run_program(
            ["host_guest", "named_regions", *AWKWARD_NAMES, b"\xff"],
            SONDE_CONFIG="event-trace,output=t.json.gz",
        )
        trace = PerfettoTrace(self, self.dir / "t.json.gz")
        self.assertEqual(trace.problems, {})
        # Perfetto 52 leaves JSON's escapes in a name, unless the name has a quote.
        names = [one.name.encode().decode("unicode_escape") for one in trace.slices]
        self.assertEqual(names, [*AWKWARD_NAMES, "\\xff"])

    def binary(self, source):
        self.run_program(["sh", "-c", f"play_trace {source} perfetto > t.pftrace"])
        return PerfettoTrace(self, self.dir / "t.pftrace")

    def test_the_binary_format_has_slices_flows_and_counters(self):
        trace = self.binary("made")
        self.assertEqual(trace.problems, {})
        send, receive = (f"MPI_{call} at swap halo.cpp:40" for call in ("Send", "Recv"))
        self.assertCountEqual(
            [(a.name, a.rank, b.name, b.within, b.rank) for a, b in trace.arrows],
            [(send, 0, "received", receive, 1), ("sent", 0, "received", receive, 1)]
            + [("cudaGraphLaunch", rank, "label", None, rank) for rank in (0, 1)]
            + [("label", rank, "memcpy to host", None, rank) for rank in (0, 1)],
        )
        facts = {one.name: trace.arguments[one.id] for one in trace.slices}
        self.assertEqual(facts[send], {"to": 1, "tag": 3, "bytes": 2**33})
        self.assertEqual(facts["received"], {"from": 0, "tag": 3, "bytes": 64})
        self.assertEqual(facts["label"], {"kernel": "void k<int>(int)"})
        self.assertIn("A note.", [one.get("note 1") for one in trace.arguments.values()])
        self.assertEqual(
            trace.counters,
            {
                (0, "bytes sent"): [(1_000_000, 2**33), (1_010_000, 2**33 + 64)],
                (1, "bytes received"): [(1_050_000, 2**33), (1_060_000, 2**33 + 64)],
            }
            | {(rank, "bytes in collectives"): [(1_070_000, 8)] for rank in (0, 1)},
        )
        sample = PerfettoTrace(self, SAMPLES / "sonde-perfetto-v1.pftrace")
        self.assertEqual((sample.slices, sample.problems), (trace.slices, {}))

    def test_binary_flows_point_forward_though_clocks_disagree(self):
        trace = self.binary(self.skewed())
        self.assertEqual(trace.problems, {})
        self.assertCountEqual(
            [(tail.name, tail.rank, head.name, head.rank) for tail, head in trace.arrows],
            [*SKEWED_ARROWS, ("node 1", 0, "node 2", 0)],
        )
        self.assertEqual(
            [(s.depth, s.begin // 1000, s.ns) for s in trace.slices if s.track == "GPU"],
            [(0, 200, 30_000), (0, 230, 4000), (0, 234, 5000), (0, 310, 10_000)],
        )

    def test_a_binary_trace_with_any_names_opens_whole_also_with_gzip(self):
        self.run_program(
            ["host_guest", "named_regions", *AWKWARD_NAMES, b"\xff"],
            SONDE_CONFIG="event-trace,output.format=perfetto,output=t.pftrace.gz",
        )
        trace = PerfettoTrace(self, self.dir / "t.pftrace.gz")
        self.assertEqual(trace.problems, {})
        self.assertEqual([one.name for one in trace.slices], [*AWKWARD_NAMES, "\\xff"])

    def test_a_long_binary_trace_is_small_and_whole(self):
        self.run_program(
            "host_guest many_events", SONDE_CONFIG="event-trace,output.format=perfetto"
        )
        trace = PerfettoTrace(self, self.dir / "trace.pftrace")
        self.assertEqual(trace.problems, {})
        counts = Counter(one.track for one in trace.slices if one.name == "r" and one.ns >= 0)
        self.assertEqual(counts, {"main thread": 50_000, "thread 1": 50_000})
        self.assertLess((self.dir / "trace.pftrace").stat().st_size, 15 * 2 * len(trace.slices))

    def test_the_sample_of_version_1_opens(self):
        path = SAMPLES / "sonde-trace-v1.json"
        trace = PerfettoTrace(self, path)
        self.assertEqual((trace.problems, len(trace.arrows)), ({}, 6))
        self.assertEqual(Counter(one.name for one in trace.slices), ChromeTrace(path).counts())

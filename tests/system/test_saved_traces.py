"""Playing a saved trace, as `sonde html` does."""

import gzip
import re
from collections import Counter, namedtuple

from harness import SAMPLES, Case
from perfetto import field, fields
from traces import ChromeTrace

BEGIN, END, SEND, RECEIVE, LAUNCH, ARRIVAL = range(6)
Event = namedtuple("Event", "rank title track ns kind frame peer tag bytes link")


def without_lists(trace):
    """What Sonde wrote before a trace had its lists of events."""
    return re.sub(r'(?m)^\{"ph":"M","name":"sonde_.*\n', "", trace)


class SavedTraces(Case):
    def played(self, source, form="text"):
        return self.run_program(["play_trace", source, form]).stdout

    def saved(self, text, name="trace"):
        (self.dir / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    def events(self, source):
        """Each with the name of its slice."""
        events, inside = [], []
        for what, *cells in (line.split("\t") for line in self.played(source).splitlines()):
            if what == "rank":
                rank, names = int(cells[0]), []
            elif what == "frame":
                names.append(cells[1])
            elif what == "event":
                event = Event(rank, None, *map(int, cells[:8]))
                inside += [names[event.frame]] * (event.kind == BEGIN)
                events.append(event._replace(title=inside[-1]))
                del inside[len(inside) - (event.kind == END) :]
        return events

    def assert_bad(self, trace, message):
        with self.subTest(message):
            done = self.run_program(["play_trace", self.saved(trace), "count"], 2)
            self.assertRegex(done.stderr, f"trace: .*{message}")

    def test_every_field_of_every_event_comes_back(self):
        whole, trace = self.played("made"), self.played("made", "json")
        self.assertEqual(whole.count("\nevent\t"), 50)
        typed = "\ufeff" + trace.replace("\n", "\r\n\r\n")
        for saved in (trace, gzip.compress(trace.encode()), typed):
            self.assertEqual(self.played(self.saved(saved)), whole)
        self.assertEqual(self.played(SAMPLES / "sonde-trace-v1-events.json"), whole)

    def test_a_long_run_comes_back(self):
        self.run_program("host_guest many_events", SONDE_CONFIG="event-trace")
        trace = (self.dir / "trace.json").read_text()
        self.assertGreater(len(trace), 8_000_000)
        self.assertTrue(self.played("trace.json", "json") == trace)
        self.assertTrue(self.played(self.saved(self.binary("trace.json")), "json") == trace)
        again = self.played(self.saved(without_lists(trace)), "json")
        self.assertTrue(without_lists(again) == without_lists(trace))

    def test_arrows_pair_by_communicator_and_titles_have_call_sites(self):
        trace = ChromeTrace(self.dir / self.saved(self.played("made", "json")))
        self.assertEqual(
            [(tail["name"], head["name"]) for tail, head in trace.arrows("message")],
            [("MPI_Send at swap halo.cpp:40", "MPI_Recv at swap halo.cpp:40")] * 2,
        )

    def test_a_file_without_lists_has_its_slices_and_pairs_its_messages(self):
        path = SAMPLES / "sonde-trace-v1.json"
        events, trace = self.events(path), ChromeTrace(path)
        for kind, edge in ((BEGIN, "begin"), (END, "end")):
            self.assertEqual(
                Counter((one.rank, one.title, one.ns) for one in events if one.kind == kind),
                Counter((one["rank"], one["name"], one[edge]) for one in trace.slices),
            )
        sends = {(e.rank, e.peer, e.tag, e.link): e for e in events if e.kind == SEND}
        pairs = [(sends[e.peer, e.rank, e.tag, e.link], e) for e in events if e.kind == RECEIVE]
        self.assertEqual(len(pairs), 6)
        for tail, head in trace.arrows("message"):
            (receive,) = (
                r
                for s, r in pairs
                if tail["begin"] <= s.ns <= tail["end"] and s.rank == tail["rank"]
            )
            self.assertTrue(head["begin"] <= receive.ns <= head["end"])

    def test_a_file_without_lists_has_kinds_sites_and_launches(self):
        old = without_lists(self.played("made", "json"))
        saved = self.saved(old)
        text = self.played(saved)
        for line in (
            "frame\t2\tMPI_Recv\tmpi\t128\t0\t\t\tswap\thalo.cpp\t40\t0",
            "frame\t3\tcudaGraphLaunch\tcuda\t6\t",
            "frame\t8\tvoid k<int>(int)\t",
            "frame\t9\t\t\t0\t2\t",
            "track\tGPU 0 stream 7\ttrue",
            'rank\t1\tn"ode',
        ):
            self.assertIn(line, text)
        for name, kind in (("omp parallel f #0", 4), ("omp task", 5), ("omp taskwait", 6)):
            other = old.replace('"work","cat":"region"', f'"{name} at g+0x1f","cat":"openmp"')
            line = f"frame\t{kind}\t{name}\topenmp\t0\t0\t\t\tg\t\t0\t31"
            self.assertIn(line, self.played(self.saved(other, "other")))
        ends = [one for one in self.events(saved) if one.rank == 0 and one.kind >= LAUNCH]
        self.assertEqual([one.kind for one in ends], [LAUNCH, ARRIVAL, ARRIVAL])
        self.assertEqual(len({one.link for one in ends}), 1)

    def test_a_file_without_lists_pairs_messages_though_clocks_disagree(self):
        events = self.events(self.saved(without_lists(self.run_program("skewed_trace").stdout)))
        sends = {(e.rank, e.link): e.title for e in events if e.kind == SEND}
        receives = {e.title: sends.get((e.peer, e.link)) for e in events if e.kind == RECEIVE}
        self.assertEqual(
            receives, {title: title for title in sends.values()} | {"never sent": None}
        )

    def test_damage_is_named(self):
        trace = self.played("made", "json")
        first = re.search(r'"track":0,"events":"[^"]*"', trace)[0]

        def listing(events, track=0):
            return trace.replace(first, f'"track":{track},"events":"{events}"')

        self.assert_bad(listing("0 16 99"), r"line \d+: there is no frame 99")
        self.assert_bad(listing("0 27 99"), "there is no frame 99")
        self.assert_bad(listing("0 0 0 1", 3), "there is no track 3")
        self.assert_bad(listing("0 1"), "a slice ends that has not begun")
        self.assert_bad(listing("0 0"), "a slice of track 0 of rank 1 never ends")
        self.assert_bad(listing("0 16"), "expected a number")
        self.assert_bad(listing(f"{2**63} 0"), "a time is out of range")
        self.assert_bad(listing("9999999 0 0 1", 2), "earlier than the one before")
        self.assert_bad(listing("0 0 0 1"), "it has 14 slices, but .* list 10")
        self.assert_bad(trace.replace('"rank":0', '"rank":1'), "rank 1 is there twice")
        self.assert_bad(trace[: len(trace) // 2], "cut short")
        self.assert_bad(gzip.compress(trace.encode())[:-30], "cut short")
        self.assert_bad(trace.replace("\n", ""), "one to a line")
        old = without_lists(trace)
        self.assert_bad(old.replace('"ts":900.000', '"ts":800.000'), "earlier than the one before")
        self.assert_bad(old.replace('"tid":10000001,"ts"', '"tid":5,"ts"'), "no such track")

    def binary(self, source):
        self.run_program(["sh", "-c", f"play_trace {source} perfetto > binary"])
        return (self.dir / "binary").read_bytes()

    def test_the_binary_format_comes_back_whole(self):
        whole, trace = self.played("made"), self.binary("made")
        for saved in (trace, gzip.compress(trace)):
            self.assertEqual(self.played(self.saved(saved)), whole)
        self.assertEqual(self.played(SAMPLES / "sonde-perfetto-v1.pftrace"), whole)
        pages = {
            self.run_program(["sonde", "html", "-o", "-", SAMPLES / name]).stdout
            for name in ("sonde-perfetto-v1.pftrace", "sonde-trace-v1-events.json")
        }
        self.assertEqual(len(pages), 1)
        self.assertIn("it is a trace", self.run_program("sonde report binary", 2).stderr)

    def test_damage_to_the_binary_format_is_named(self):
        trace = self.binary("made")
        for size in (25, len(trace) // 2, len(trace) - 1):
            self.assert_bad(trace[:size], "cut short")
        self.assert_bad(trace[:23] + b"\2" + trace[24:], "packet 1: it has version 2")
        self.assert_bad(trace[:60] + bytes([trace[60] ^ 1]) + trace[61:], "packet 2: it is damaged")
        packets = fields(trace, 1)
        del packets[2]
        self.assert_bad(b"".join(field(1, one) for one in packets), "has 9 of its 14 slices")
        self.assert_bad(b"".join(field(1, one) for one in packets[1:]), "no trace that Sonde")

    def test_later_kinds_and_fields_are_passed_over(self):
        trace = self.played("made", "json")
        later = trace.replace('"events":"', f'"events":"0 {15 + 2**4 + 2**13} 1 2 ')
        self.assertEqual(self.played(self.saved(later)), self.played("made"))

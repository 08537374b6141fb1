"""Reads an event-trace."""

import gzip
from collections import Counter

from harness import strict_json


def ns(microseconds):
    return round(microseconds * 1000)


class ChromeTrace:
    def __init__(self, path):
        opener = gzip.open if path.suffix == ".gz" else open
        with opener(path, "rt", encoding="utf-8") as file:
            self.file = strict_json(file.read())
        events = self.file["traceEvents"]
        tracks = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
        self.slices = [e for e in events if e["ph"] == "X"]
        for one in self.slices:
            one.update(rank=one["pid"] - 1, track=tracks[one["tid"]], begin=ns(one["ts"]))
            one["end"] = one["begin"] + ns(one["dur"])
        self.ends = [e for e in events if e["ph"] in "sf"]

    def counts(self, **wanted):
        return Counter(one["name"] for one in self.slices if wanted.items() <= one.items())

    def around(self, end):
        """The innermost slice that holds an arrow's end."""
        time = ns(end["ts"])
        return max(
            (s for s in self.slices if s["tid"] == end["tid"] and s["begin"] < time <= s["end"]),
            key=lambda one: one["begin"],
        )

    def arrows(self, name):
        """Pairs of slices. Every head must have one tail."""
        ends = [end for end in self.ends if end["name"] == name]
        tails = {end["id"]: end for end in ends if end["ph"] == "s"}
        assert len(tails) == sum(end["ph"] == "s" for end in ends)
        return [(self.around(tails[e["id"]]), self.around(e)) for e in ends if e["ph"] == "f"]

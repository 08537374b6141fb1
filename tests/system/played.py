"""The events of a saved trace, with all of their fields."""

from collections import namedtuple

KINDS = "begin end send receive launch arrival post complete collective release acquire sample"
JOINS = "none any_source synchronous all from_root to_root prefix neighbours barrier fork lock task"
Frame = namedtuple("Frame", "name file line")
Event = namedtuple(
    "Event", "rank row track ns kind frame peer tag bytes link communicator request join"
)


def played(case, name="trace.json"):
    """All but begins and ends. `row` is the name of the innermost slice that is open."""
    events, rows, times = [], [], {}
    for line in case.run_program(["play_trace", name, "text"]).stdout.splitlines():
        what, *fields = line.split("\t")
        if what == "rank":
            rank, frames = int(fields[0]), []
        elif what == "frame":
            frames.append(Frame(fields[1], fields[8], int(fields[9])))
        elif what == "event":
            track, ns, kind, frame, *rest, join = map(int, fields)
            case.assertGreaterEqual(ns, times.get((rank, track), 0))
            times[rank, track] = ns
            kind, join = KINDS.split()[kind], JOINS.split()[join]
            if kind == "begin":
                rows.append(frames[frame].name)
            elif kind == "end":
                rows.pop()
            else:
                row = rows[-1] if rows else None
                events.append(Event(rank, row, track, ns, kind, frames[frame], *rest, join))
    return events

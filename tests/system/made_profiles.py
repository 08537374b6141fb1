"""Saved profiles with known figures."""

import json

MS = 1_000_000


def profile_of(rows, samples=(), rank=0, ranks=1):
    """`rows` has the milliseconds of paths such as ('main', 'solve'), parents first, or a pair of
    those and further keys. A sample is its row's path, its count, and (function, line) from the
    outermost on; it stands for 5 ms."""
    stored = {}
    for path, value in rows.items():
        ms, more = value if isinstance(value, tuple) else (value, {})
        stored[path] = {
            "name": path[-1] if path else "",
            "kind": "region",
            "parent": list(stored).index(path[:-1]) if path else 0,
            "ns_by_thread": [[0, round(ms * MS)]],
            "visits": 1,
            **more,
        }
    frames = []
    for path, count, *stack in samples:
        first = len(frames)
        frames += [{"function": f, "module": "app", "file": "/a/b.c", "line": n} for f, n in stack]
        indices = list(reversed(range(first, len(frames))))
        stored[path].setdefault("samples", []).append(
            {"thread": 0, "frames": indices, "count": count, "ns": count * 5 * MS}
        )
    has_gpu = any("gpu" in row for row in stored.values())
    losses = dict.fromkeys(("dropped", "invalid", "unmatched"), 0)
    return {
        "format": "sonde-profile",
        "version": 1,
        "metadata": {},
        "gpu": {"state": "measured" if has_gpu else "not_requested", "problem": "", **losses},
        "mismatched_ends": 0,
        "first_mismatch": "",
        "rank": rank,
        "job_size": ranks,
        "frames": frames,
        "rows": list(stored.values()),
    }


def save(path, *ranks):
    path.parent.mkdir(exist_ok=True)
    job = {"format": "sonde-profile", "version": 2, "ranks": ranks}
    path.write_text(json.dumps(job if len(ranks) > 1 else ranks[0]))

"""Programs at the profiler's limits and beyond, and programs of random shapes."""

import json
from collections import Counter, defaultdict

from harness import Case, strict_json


class Limits(Case):
    def rows(self, scenario):
        done = self.run_program(f"large_guest {scenario}", SONDE_CONFIG="sonde-profile")
        self.assertEqual(done.stderr, "")
        return json.loads((self.dir / "sonde_profile.json").read_text())["rows"]

    def test_beyond_the_depth_one_row_has_the_rest(self):
        self.assertEqual({row["name"] for row in self.rows("depth 99999")}, {"", "r", "after"})
        *_, deepest, folded, after = rows = self.rows("depth 300000")
        self.assertEqual((len(rows), folded["name"], folded["visits"]), (100_002, "(too deep)", 1))
        self.assertTrue(0 < folded["wall_ns"] <= deepest["wall_ns"])
        self.assertEqual((after["name"], after["parent"]), ("after", 0))
        report = self.run_program("sonde report sonde_profile.json").stdout
        self.assertIn("Note: The rows (too deep), ", report)

    def test_longer_names_share_a_row(self):
        self.assertEqual(len(self.rows("name 65536")), 7)
        self.rows("name 65537")
        self.assertEqual(
            self.profile().visits(), {"main": 1, "main/(name too long)": 2, "main/after": 1}
        )

    def test_at_length_beyond_the_paths_known_ones_go_on(self):
        config = 'sonde-profile,include_regions="main,after,startswith(\\"(\\")"'
        done = self.run_program("large_guest paths 2000100", SONDE_CONFIG=config)
        self.assertEqual(done.stderr, "")
        self.assertEqual(
            self.profile().visits(),
            {"main": 1, "main/after": 999_999 + 2, "main/(too many paths)": 51},
        )

    def test_many_restarts_give_open_regions_the_time_of_their_spans(self):
        """At this size, a start or a stop that walked all nodes or the stack would time out."""
        count = 40_000
        done = self.run_program(f"large_guest restarts {count} sonde-profile")
        self.assertEqual(done.stderr, "")
        root, *rows = json.loads((self.dir / "sonde_profile.json").read_text())["rows"]
        named = defaultdict(list)
        for row in rows:
            named[row["name"]].append(row)
        self.assertEqual(set(named), {"main", "idle", "r", "after"})
        self.assertEqual([row["visits"] for row in named["after"]], [1] * (count + 1))
        for row in named["main"] + named["idle"]:
            self.assertEqual((row["wall_ns"], row["visits"]), (root["wall_ns"], 0))
        # A level is open in one span more than the level inside it, and `after` lies in that span.
        times = [row["wall_ns"] for row in named["main"] + named["r"]] + [0]
        *in_levels, in_main = named["after"]
        for outer, inner, row in zip(times, times[1:], [in_main, *in_levels], strict=False):
            self.assertGreaterEqual(outer - inner + 1, row["wall_ns"])
        self.assertEqual(len(named["r"]), count)

    def test_many_mismatched_ends_in_a_deep_stack(self):
        count = 90_000
        self.run_program(f"large_guest typos {count}", SONDE_CONFIG="sonde-profile")
        file = json.loads((self.dir / "sonde_profile.json").read_text())
        self.assertEqual(file["mismatched_ends"], 2 * count + 1)
        self.assertEqual((len(file["rows"]), file["rows"][-1]["parent"]), (count + 3, 0))

    def test_random_nestings_on_random_threads(self):
        config = "sonde-profile,runtime-profile(output.format=json,time.inclusive)"
        for seed in range(30):
            with self.subTest(seed=seed):
                done = self.run_program(f"large_guest random_nesting {seed}", SONDE_CONFIG=config)
                self.assertEqual(done.stderr, "")
                profile = self.profile()
                self.assertEqual(profile.visits(), Counter(p[1:] for p in done.stdout.split()))
                self.check_sums(profile)

    def check_sums(self, profile):
        """A row's own time and its children's make its whole, unless those ran side by side."""
        _, *records = strict_json((self.dir / "region_profile.json").read_text())
        times = {record.get("path", ""): record for record in records}
        children = defaultdict(list)
        for path, row in profile.rows.items():
            children[path.rpartition("/")[0]].append(row)
        for path, row in profile.rows.items():
            whole, below = row["wall_ns"], sum(child["wall_ns"] for child in children[path])
            self.assertAlmostEqual(times[path]["time (inc)"] * 1e9, whole, delta=1)
            self.assertAlmostEqual(times[path]["time"] * 1e9, max(whole - below, 0), delta=1)
            # Only the main thread's rows always lie in its own time of the row above.
            on_main = [dict(one["ns_by_thread"]).get(0, 0) for one in (row, *children[path])]
            self.assertLessEqual(sum(on_main[1:]), on_main[0] + len(on_main))

"""sonde diff, on copies of a real profile whose times are changed by known amounts."""

import json
import random
import shutil

from harness import SAMPLES, Case, Profile, strict_json

MOVE = "main/move_simulation_data_to_device"


class Diff(Case):
    def runs(self, name, factors, path=f"{MOVE}/cudaMalloc", edit=None):
        """A run for each factor on one path's time, which the rows above it follow."""
        (self.dir / name).mkdir(exist_ok=True)
        for index, factor in enumerate(factors):
            profile = Profile(SAMPLES / "sonde-profile-v1.json")
            more = round(profile.rows[path]["wall_ns"] * (factor - 1))
            for row in [
                profile.root,
                *(r for p, r in profile.rows.items() if f"{path}/".startswith(f"{p}/")),
            ]:
                row["ns_by_thread"][0][1] += more
            profile.file["metadata"]["pid"] = str(index)
            if edit:
                edit(profile)
            (self.dir / name / f"{index}.json").write_text(json.dumps(profile.file))

    def outcomes(self, status, options="--fail-above 10%"):
        found = strict_json(self.run_program(f"sonde diff a b -f json {options}", status).stdout)
        return {one["path"]: one["outcome"] for one in found["paths"] if one["outcome"] != "same"}

    def test_a_regression_is_named_at_its_cause(self):
        self.runs("a", [1, 1.02, 0.99, 1.01, 1.6])
        self.runs("b", [1.2, 1.22, 1.19, 1.2, 1.21])
        within = dict.fromkeys(("(whole run)", "main", MOVE), "slower_within")
        self.assertEqual(self.outcomes(1), {**within, f"{MOVE}/cudaMalloc": "slower"})
        text = self.run_program("sonde diff a b").stdout
        self.assertRegex(text, r"cudaMalloc +0\.110232 +0\.130969 +1\.188 +\+0\.020737 .* SLOWER\n")
        self.assertEqual(text.count("Regression: "), 1)
        self.assertNotIn("pid", text)
        self.assertEqual(self.outcomes(0, "--fail-above 25%"), {})
        self.assertEqual(self.outcomes(0, "--fail-above 10% --floor 0.05"), {})
        self.assertIn("faster", self.run_program("sonde diff --fail-above 10 b a").stdout)

    def test_noise_raises_no_alarm(self):
        numbers = random.Random(1)
        alarms = 0
        for _ in range(50):
            for side in "ab":
                self.runs(side, [1 + numbers.expovariate(1 / 0.1) for _ in range(5)])
            alarms += strict_json(self.run_program("sonde diff a b -f json").stdout)["regression"]
        self.assertLessEqual(alarms, 1)
        self.runs("a", [1, 1.4, 0.9, 1.1, 1.2])
        self.runs("b", [1.3, 1.5, 0.9, 1.6, 1.0])
        self.assertEqual(set(self.outcomes(0).values()), {"unclear"})

    def test_a_slower_kernel_is_found_though_the_host_does_not_wait(self):
        def slow_down(profile):
            for row in profile.rows.values():
                for work in row.get("gpu", []):
                    work["ns"] *= 30 if "look_up_tiles" in work["kernel"] else 1

        self.runs("a", [1])
        self.runs("b", [1], edit=slow_down)
        text = self.run_program("sonde diff a/0.json b/0.json --fail-above 10%", 1).stdout
        self.assertRegex(
            text,
            r"\nRegression: .*look_up_tiles.* takes 2900% longer on the GPU.*\nWith 1 and 1 runs",
        )

    def test_a_wait_that_moves_between_calls_is_no_regression(self):
        def move(profile):
            profile.rows[f"{MOVE}/cudaMalloc"]["ns_by_thread"][0][1] -= 50_000_000
            profile.rows[f"{MOVE}/cudaMemcpy"]["ns_by_thread"][0][1] += 50_000_000

        self.runs("a", [1])
        self.runs("b", [1], edit=move)
        expected = {f"{MOVE}/cudaMalloc": "faster", f"{MOVE}/cudaMemcpy": "slower_within"}
        self.assertEqual(self.outcomes(0), expected)

    def test_paths_calls_bytes_and_metadata(self):
        def change(profile):
            profile.rows["main/grid_init_do_not_profile"]["name"] = "<b>|new*"
            profile.rows[f"{MOVE}/cudaMemcpy"]["visits"] = 6
            profile.rows[f"{MOVE}/cudaMemcpy"]["gpu"][0]["bytes"] += 60
            profile.file["metadata"]["variant"] = "other"

        self.runs("a", [1])
        self.runs("b", [1], edit=change)
        self.assertEqual(
            self.outcomes(0), {"main/grid_init_do_not_profile": "gone", "main/<b>|new*": "added"}
        )
        text = self.run_program("sonde diff a b").stdout
        self.assertRegex(
            text, r"(?s)cudaMemcpy .* 5 -> 6 +43047040 -> 43047100\n.*\nvariant +\S+ +other\n"
        )
        self.assertNotIn("cudaGetDevice", text)
        self.assertIn("cudaGetDevice", self.run_program("sonde diff a b --all").stdout)
        markdown = self.run_program("sonde diff a b --format markdown").stdout
        self.assertIn(r"| &emsp;&emsp;\<b\>\|new\* |", markdown)

    def test_the_stored_sample_is_what_it_writes(self):
        done = self.run_program(
            [
                "sonde",
                "diff",
                "-f",
                "json",
                SAMPLES / "caliper-events.cali",
                SAMPLES / "caliper-ranks.cali",
            ]
        )
        self.assertEqual(done.stdout, (SAMPLES / "sonde-diff-v1.json").read_text())

    def test_bad_input_is_no_regression(self):
        self.runs("a", [1])
        (self.dir / "empty").mkdir()
        self.runs("b", [1])
        (self.dir / "b/cut.json").write_text("{")
        for words, status, message in (
            ("a", 2, "too few arguments"),
            ("a empty", 2, "no .json, .cali"),
            ("a b", 2, "b/cut.json: parse error"),
            ("a absent", 3, "cannot read 'absent'"),
            ("a a --fail-above ten", 2, "--fail-above: expected a percentage"),
            ("a a --floor -1", 2, "--floor: expected seconds"),
            ("a a -f pdf", 2, "--format: expected text"),
        ):
            with self.subTest(words):
                self.assertIn(message, self.run_program(f"sonde diff {words}", status).stderr)

    def test_a_run_equals_itself_in_every_format(self):
        profile = Profile(SAMPLES / "advice/idle-gpu.fault.json")
        for path in ("work/prepare", "work/cudaDeviceSynchronize"):  # as if on threads of their own
            profile.rows[path]["ns_by_thread"] = profile.rows["work"]["ns_by_thread"]
        (self.dir / "threads.json").write_text(json.dumps(profile.file))
        for source in (self.dir / "threads.json", SAMPLES / "advice/rank-imbalance.fault.json"):
            shutil.copy(source, self.dir / "a")
            for to in ("cali", "csv", "json", "json-split", "spot"):
                with self.subTest(source=source.name, to=to):
                    self.run_program(f"sonde convert --to {to} a b")
                    found = self.outcomes(0, "--fail-above 1%")
                    self.assertEqual(
                        [p for p in found if "/cudaLaunchKernel/" not in p and p != "(whole run)"],
                        [],
                    )
        self.assertIn(
            "no region in common",
            self.run_program(
                ["sonde", "diff", "a", SAMPLES / "caliper-spot.cali", "--fail-above=1"], 2
            ).stderr,
        )

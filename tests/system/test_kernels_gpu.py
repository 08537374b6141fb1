"""kernel-report on a GPU, against what CUDA's own functions say."""

import json

from harness import ROOT, GpuCase, strict_json


def line_with(comment):
    lines = (ROOT / "tests/programs/kernels_gpu_guest.cu").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(comment))


class KernelsGpu(GpuCase):
    def setUp(self):
        super().setUp()
        recipes = "kernel-report(output.format=json,output=k.json),sonde-profile"
        self.done = self.run_program(f"sonde run -P {recipes} -- kernels_gpu_guest")
        self.report = strict_json((self.dir / "k.json").read_text())
        self.kernels = {kernel["name"]: kernel for kernel in self.report["kernels"]}

    def test_occupancy_and_resources_are_those_of_cuda(self):
        described = [json.loads(line) for line in self.done.stdout.splitlines()]
        self.assertEqual(len(described), 11)
        for expected in described:
            with self.subTest(expected["name"]):
                found = self.kernels[expected.pop("name")]
                # A thread is given at least 16 registers.
                self.assertIn(found["registers"], (expected.pop("registers"), 16))
                for key, value in expected.items():
                    self.assertAlmostEqual(found[key], value, 3, key)
                self.assertEqual((found["grid_x"], found["grid_y"], found["ranges"]), (3, 2, {}))
        limits = {
            "plain<1>": "warps",
            "plain<2>": "blocks",
            "plain<5>": "shared_memory",
            "many_registers": "registers",
        }
        for name, limit in limits.items():
            self.assertEqual(self.kernels[name]["occupancy_limit"], limit)
        self.assertGreaterEqual(self.kernels["local_array"]["local_bytes"], 400)

    def test_launches_that_differ_and_graphs(self):
        varied = self.kernels["varied"]
        self.assertEqual((varied["launches"], varied["other_sites"]), (501, 1))
        self.assertEqual(varied["ranges"]["grid_x"], [1, 500])
        self.assertEqual(varied["ranges"]["block_x"], [32, 256])
        self.assertEqual((varied["function"], varied["line"]), ("main", line_with("the main site")))
        self.assertTrue(
            0 < varied["min_seconds"] <= varied["mean_seconds"] <= varied["max_seconds"]
        )
        node = self.kernels["in_graph"]
        self.assertEqual((node["launches"], node["grid_x"], node["block_x"]), (6, 5, 64))
        self.assertEqual(node["function"], "replay_graph")

    def test_lambdas_and_long_symbols_have_names(self):
        first = self.kernels["two_lambdas::lambda#1"]
        self.assertEqual(first["line"], line_with("the first lambda"))
        self.assertEqual(self.kernels["two_lambdas::lambda#2"]["line"], first["line"] + 1)
        self.assertIn("498, 499>", self.kernels["long_symbol"]["full_name"])

    def test_the_stub_of_a_template_in_a_namespace_is_no_call_site(self):
        text = self.run_program(
            "sonde report sonde_profile.json -P cuda-activity-report,callsite"
        ).stdout
        self.assertRegex(text, r"\ncudaLaunchKernel +two_lambdas ")
        self.assertNotIn("for_each", text)

    def test_copies_by_memory_and_size(self):
        keys = "direction", "memory", "size_from", "copies", "bytes"
        self.assertEqual(
            [tuple(copies[key] for key in keys) for copies in self.report["copies"]],
            [
                ("to_device", "pageable", 0, 2, 24),
                ("to_device", "pageable", 1_000_000, 1, 2_000_000),
                ("to_host", "pinned", 1_000_000, 1, 2_000_000),
                ("on_device", "device", 1_000, 1, 5_000),
            ],
        )

    def test_a_saved_profile_gives_the_same_report(self):
        done = self.run_program(
            "sonde report sonde_profile.json -P kernel-report,output.format=json"
        )
        again = strict_json(done.stdout)
        for table in ("kernels", "copies"):
            self.assertEqual(again[table], self.report[table])

"""The web page, in headless Chromium."""

import gzip
import json
import os

from browser import PageCase
from harness import SAMPLES
from made_profiles import MS, profile_of
from places import line_of


def sampled(stacks, **more):
    """Each stack is its milliseconds, and then (function, file, line) from the outermost on."""
    samples = [((), ms // 5, *((name, line) for name, _, line in stack)) for ms, *stack in stacks]
    profile = profile_of({(): sum(ms for ms, *_ in stacks)}, samples)
    files = (file for _, *stack in stacks for _, file, _ in stack)
    for frame, file in zip(profile["frames"], files, strict=True):
        frame["file"] = str(file)
    return profile | more


class Html(PageCase):
    def names(self, page):
        return page.locator("#Regions .body [role=gridcell]:first-child").all_text_contents()

    def page_of(self, profile, *options):
        (self.dir / "profile").write_text(json.dumps(profile))
        self.run_program(["sonde", "html", "profile", *options], timeout=60)
        return self.open()

    def test_a_gpu_run_by_keyboard(self):
        self.run_program(["sonde", "html", SAMPLES / "advice/xsbench.json"])
        page = self.open()
        self.assertEqual(
            page.locator("h2").all_text_contents(),
            [
                "Findings",
                "Flame graph",
                "Bottom-up",
                "Kernels",
                "Copies",
                "Regions",
                "Roofline",
                "Metadata",
            ],
        )
        self.assertIn("context-creation", page.locator("#Findings li").first.inner_text())
        page.locator("#Findings button").first.press("Enter")
        chosen = page.locator("#Regions [aria-selected=true] > :first-child")
        self.assertEqual(chosen.inner_text(), "cudaMalloc")
        for key in ("ArrowLeft", "ArrowLeft"):
            page.keyboard.press(key)
        names = self.names(page)
        self.assertEqual(names[names.index(chosen.inner_text()) + 1], "simulation")
        page.keyboard.press("/")
        page.keyboard.type("GRID_init")
        self.assertEqual(self.names(page), ["main", "grid_init_do_not_profile"])
        page.locator("#search").fill("")
        page.get_by_role("button", name="Collapse all").press("Enter")
        for key in ("End", "ArrowRight"):
            page.locator("#Regions .grid").press(key)
        page.locator("#Regions").get_by_role("button", name="Time", exact=True).press("Enter")
        self.assertEqual(self.names(page)[1], "move_simulation_data_to_device")

    def test_the_flame_graph_of_a_busy_gpu_blames_what_launched_the_work(self):
        def launch(name, ms):
            work = {"kind": "kernel", "kernel": name, "direction": "none", "pageable": False}
            work |= {"count": 2, "ns": ms * MS, "bytes": 0, "untimed": 0}
            return {"kind": "cuda_api", "gpu": [work]}

        full = "void physics::detail::advect<float>(float*, float const*, unsigned long, int, int)"
        rows = {
            (): 1000,
            ("launch",): 10,
            ("launch", "cudaLaunchKernel"): (8, launch(full, 600)),
            ("wait",): 900,
            ("wait", "cudaLaunchKernel"): (2, launch("tidy()", 200)),
        }
        page = self.page_of(profile_of(rows))
        flame = page.locator("#Flame-graph")
        canvas, detail = flame.locator("canvas"), flame.locator(".detail")
        self.assertEqual(flame.get_by_label("Metric").input_value(), "GPU time")
        whole = self.drawn(page, "Flame-graph")
        canvas.press("ArrowDown")
        self.assertEqual(detail.inner_text(), "600 ms (75.0%) launch")
        for key in ("Enter", "ArrowDown", "ArrowDown"):
            canvas.press(key)
        self.assertEqual(detail.inner_text(), f"600 ms (75.0%) {full}")
        self.assertNotEqual(self.drawn(page, "Flame-graph"), whole)
        canvas.press("Escape")
        self.assertEqual(self.drawn(page, "Flame-graph"), whole)
        canvas.click(position={"x": canvas.bounding_box()["width"] * 0.9, "y": 30})
        self.assertEqual(detail.inner_text(), "200 ms (25.0%) wait")

        name, time, share, launches, mean = self.rows(page, "Kernels")[0]
        self.assertEqual([time, share, launches, mean], ["600 ms", "75.0%", "2", "300 ms"])
        self.assertRegex(name, "^advect.{,10}$")
        self.assertEqual(page.locator("#Kernels .detail").inner_text().strip(), full)
        self.assertEqual(self.rows(page, "Bottom-up")[0][:3], [name, "", "600 ms"])

        page.locator("#Bottom-up").get_by_label("Metric").select_option("Host time")
        self.assertEqual(self.rows(page, "Bottom-up")[0][:3], ["wait", "", "898 ms"])
        canvas.press("ArrowDown")
        self.assertEqual(detail.inner_text(), "900 ms (90.0%), self 898 ms wait")
        page.keyboard.press("/")
        page.keyboard.type("LAUNCH")  # the region has one of the calls inside it
        self.assertEqual(flame.get_by_text("Matches").inner_text(), "Matches: 12.0 ms, 1.2%")

    def test_the_flame_graph_takes_sums_and_peaks(self):
        rows = {
            (): 4,
            ("outer",): (3, {"tallies": {"fp64_flops": 7}, "host_peak": 5 * 10**6}),
            ("outer", "inner"): (2, {"tallies": {"fp64_flops": 21}, "host_peak": 4 * 10**6}),
        }
        flame = self.page_of(profile_of(rows)).locator("#Flame-graph")
        self.assertEqual(flame.get_by_label("Metric").input_value(), "Host time")
        for metric, inner in (
            ("Declared fp64 FLOPs", "21 (75.0%)"),
            ("Mem HWM MB", "4.00 MB (80.0%)"),
        ):
            flame.get_by_label("Metric").select_option(metric)
            for _ in range(2):
                flame.locator("canvas").press("ArrowDown")
            self.assertEqual(flame.locator(".detail").inner_text(), f"{inner} inner")

    def test_bottom_up_counts_recursion_once_and_a_function_whole(self):
        main, walk, side = ("main", "a.c", 1), ("walk(int)", "a.c", 5), ("side()", "a.c", 9)
        leaf = ("walk(int)", "a.c", 6)
        stacks = [(300, main, walk, walk, leaf), (200, main, side, walk), (100, main, walk, side)]
        page = self.page_of(sampled([*stacks, (400, main)]))
        self.assertEqual(page.get_by_label("Metric").first.input_value(), "Sampled time")
        page.locator("#Bottom-up .grid").press("ArrowRight")
        self.assertEqual(
            [[name, own, total] for name, _, own, _, total, _ in self.rows(page, "Bottom-up")],
            [
                ["walk", "500 ms", "600 ms"],
                ["main", "300 ms", ""],
                ["side", "200 ms", ""],
                ["main", "400 ms", "1.00 s"],
                ["side", "100 ms", "300 ms"],
            ],
        )
        self.assertEqual([one[0] for one in self.rows(page, "Samples")], ["walk", "main", "side"])
        page.locator("#Bottom-up").get_by_role("button", name="a.c:6").press("Enter")
        chosen = self.rows(page, "Source-lines", "[aria-selected=true]")
        self.assertEqual(chosen, [["a.c:6", "walk", "300 ms"]])

    def test_source_text_stays_text(self):
        lines = [
            (
                b"\xef\xbb\xbf</script><img src=x onerror=alert(1)>\r\n",
                "</script><img src=x onerror=alert(1)>",
            ),
            (b"<!--<script> /* data */ &lt;\r", "<!--<script> /* data */ &lt;"),
            (b'\tputs("\\x41\\n");\n', '\tputs("\\x41\\n");'),
            (b"\x00\x1b[2J \xff\xfe \xe2\x80\xae\n", r"\x00\x1b[2J \xff\xfe \xe2\x80\xae"),
            (b"x" + "é".encode() * 500_000 + b"\n", "x" + "é" * 149 + "…"),
            (b"\n", ""),
            (b"last\n", "last"),
        ]
        file = self.dir / "<b>.c"
        file.write_bytes(b"".join(raw for raw, _ in lines) + b"too far away")
        profile = sampled([(10, ("main", file, 4))])
        page = self.page_of(profile)
        shown = self.rows(page, "Source-lines", "tbody tr")
        self.assertEqual(
            [one[:2] for one in shown], [[f"{n}", text] for n, (_, text) in enumerate(lines, 1)]
        )
        self.assertEqual(page.locator("img, #Source-lines b, #Source-lines .note").count(), 0)
        self.assertNotIn("too far away", (self.dir / "report.html").read_text(encoding="utf-8"))

        for words in (
            "html profile --no-source",
            "report profile -P html-report,html.source=false",
        ):
            (self.dir / "report.html").unlink()
            self.run_program(f"sonde {words}")
            self.assertNotIn("puts(", (self.dir / "report.html").read_text(encoding="utf-8"))
        page.reload()
        self.assertEqual(self.rows(page, "Source-lines"), [["<b>.c:4", "main", "10.0 ms"]])
        self.assertIn("left out", page.locator("#Source-lines .note").inner_text())

    def test_a_skipped_functions_samples_count_for_the_line_that_calls_it(self):
        file = self.dir / "app.c"
        file.write_text("inside\ncaller\n")
        profile = sampled([(100, ("main", file, 2), ("helper", file, 1))])
        (self.dir / "profile").write_text(json.dumps(profile))
        self.run_program(
            "sonde report profile -P html-report(output=report.html),callsite.skip=helper"
        )
        self.assertEqual([row[2] for row in self.rows(self.open(), "Source-lines")], ["caller"])

    def test_a_file_that_is_not_the_runs_source_says_so(self):
        os.mkfifo(self.dir / "fifo")
        (self.dir / "folder").mkdir()
        for name in ("same", "edited", "short"):
            (self.dir / name).write_text("one\n" if name == "short" else "one\ntwo")
            os.utime(self.dir / name, (0, 10**9 + (name == "edited")))
        with (self.dir / "huge").open("wb") as huge:
            huge.truncate(10**10)
        os.utime(self.dir / "huge", (0, 0))
        expected = {
            "same": ("two", ""),
            "edited": ("(file changed) two", "changed after the run began"),
            "short": ("(file changed) ", "ends before this line"),
            "missing": ("", "No such file"),
            "folder": ("", "Not a regular file"),
            "fifo": ("", "Not a regular file"),
            "/dev/zero": ("", "Not a regular file"),
            "huge": ("", "Only the first 32 MB"),
        }
        stacks = [(100 - 5 * at, ("f", self.dir / name, 2)) for at, name in enumerate(expected)]
        page = self.page_of(sampled(stacks, metadata={"date": "2001-09-09T01:46:40Z"}))
        for (name, (text, remark)), cells in zip(
            expected.items(), self.rows(page, "Source-lines"), strict=True
        ):
            with self.subTest(name):
                self.assertEqual(cells[2], text)
                note = "".join(page.locator("#Source-lines .note").all_text_contents())
                self.assertRegex(note, remark or "^$")
            page.locator("#Source-lines .grid").press("ArrowDown")

    def test_the_roofline_says_why_it_names_no_bound(self):
        profile = SAMPLES / "advice/xsbench.json"
        self.run_program(["sonde", "html", profile])
        shown = self.open().locator("#Roofline")
        self.assertEqual(shown.get_by_role("gridcell", name="unknown").count(), 2)
        report = self.run_program(["sonde", "report", profile, "-P", "roofline"]).stdout
        notes = shown.locator(".note").all_text_contents()
        self.assertEqual(notes, report.rstrip().split("\nNote: ")[1:])
        self.assertRegex(notes[-1], "declared work .* is unknown")

    def test_a_job_with_its_trace_in_light_and_dark(self):
        (self.dir / "trace.json.gz").write_bytes(
            gzip.compress((SAMPLES / "sonde-trace-v1.json").read_bytes())
        )
        self.run_program(
            [
                "sonde",
                "html",
                SAMPLES / "sonde-profile-v2.json",
                "trace.json.gz",
                SAMPLES / "caliper-spot.cali",
                "-o",
                "a/b.html",
            ]
        )
        page = self.open("a/b.html", color_scheme="dark")
        self.assertEqual(page.locator("#Ranks canvas").count(), 2)
        self.assertEqual(
            page.get_by_role("grid", name="Messages").get_attribute("aria-rowcount"), "3"
        )
        whole = self.drawn(page, "Timeline")
        for key in ("+", "ArrowRight"):
            page.locator("#Timeline canvas").press(key)
        self.assertNotEqual(self.drawn(page, "Timeline"), whole)
        page.locator("#Timeline canvas").press("0")
        self.assertEqual(self.drawn(page, "Timeline"), whole)

        shade = "parseInt(getComputedStyle(document.body).backgroundColor.slice(4))"
        self.assertLess(page.evaluate(shade), 64)
        page.locator("#theme").press("Enter")
        self.assertGreater(page.evaluate(shade), 192)
        self.assertNotEqual(self.drawn(page, "Timeline"), whole)
        page.locator("#runs").select_option(index=1)
        self.assertEqual(self.names(page), ["main", "set,up", "steps", "solve"])

    def test_names_are_text(self):
        names = [
            "</script><script>alert(1)</script>",
            "<img src=x onerror=alert(2)>",
            "<!--<script>",
            "/* data */",
            '"\u2028\\',
        ]
        self.run_program(
            ["host_guest", "named_regions", *names],
            SONDE_CONFIG="html-report,html.timeline,metadata(__proto__=1)",
        )
        page = self.open()
        self.assertEqual(self.names(page), names)
        self.assertIn(names[0], page.locator("h1").inner_text())
        self.assertEqual((page.locator("img").count(), page.locator("#Timeline").count()), (0, 1))

    def test_a_large_profile_keeps_few_elements(self):
        self.run_program(
            ["host_guest", "named_regions", *(f"r{n}" for n in range(10_000))],
            SONDE_CONFIG="html-report",
        )
        page = self.open()
        page.locator("#Regions .grid").press("End")
        self.assertEqual(self.names(page)[-1], "r9999")
        self.assertLess(page.locator("*").count(), 1000)

    def test_ranks_write_one_page_with_their_timeline(self):
        self.run_program(
            "heat -d 9 9 9 --steps 3 --backend openmp -P html-report,event-trace", ranks=3
        )
        self.assertEqual(self.files(), ["report.html", "trace.json"])
        data = self.open().evaluate("JSON.parse(document.getElementById('data').textContent)")
        self.assertEqual([rank for rank, _, _ in data["runs"][0]["balance"]], [0, 1, 2])
        self.assertLessEqual(
            {f"rank {n}, main thread" for n in range(3)},
            {t["name"] for t in data["timeline"]["tracks"]},
        )

    def test_calls_have_their_sites_in_a_run_and_from_its_profile(self):
        self.run_program(
            "sonde run -P html-report,advice.replay=false,sonde-profile -- call_sites late", ranks=2
        )
        self.run_program("sonde html sonde_profile.json -o saved.html")
        site = f"call_sites.cpp:{line_of('call_sites.cpp', 'late')}"
        page = self.open()
        for name in ("report.html", "saved.html"):
            with self.subTest(name):
                (self.dir / name).replace(self.dir / "report.html")
                page.reload()
                regions = {one[0]: one[1] for one in self.rows(page, "Regions")}
                self.assertEqual(regions["MPI_Recv"], site)
                self.assertNotIn("late", regions)
                finding = page.locator("#Findings li", has_text="late-sender")
                finding.get_by_role("button", name=site).click()
                self.assertIn("// site late", page.locator("#Source-lines .hot").inner_text())
                self.assertIn("// site compute", page.locator("#Source-lines .grid").inner_text())
                page.get_by_label("Metric").first.select_option("Host time")
                page.get_by_label("Search the bottom-up view").fill("MPI_Recv")
                page.locator("#Bottom-up .grid").press("Enter")
                self.assertEqual(
                    [one[0] for one in self.rows(page, "Bottom-up")], ["MPI_Recv", "late"]
                )

    def test_a_file_that_the_compiler_knew_by_a_relative_path_is_found(self):
        self.require_no_sanitizer("must be linked into the program")
        (self.dir / "src").mkdir()
        (self.dir / "build").mkdir()
        loop = "while (clock() < 200000) for (volatile int i = 0; i < 99999; ++i) {}"
        (self.dir / "src/a.c").write_text(f"#include <time.h>\nint main() {{ {loop} }}\n")
        for version in (4, 5):
            with self.subTest(version):
                self.run_program(["sh", "-c", f"cd build && cc -gdwarf-{version} ../src/a.c"])
                page = self.run_program("sonde run -P html-report,output=stdout -- build/a.out")
                self.assertIn("for (volatile int i = 0;", page.stdout)

    def test_the_hint_about_debug_information_comes_once(self):
        profile = sampled([(500, ("main", "", 0))])
        profile["frames"] = [{"function": "main", "module": "app", "offset": 16}]
        (self.dir / "profile").write_text(json.dumps(profile))
        for words in ("html profile -o -", "report profile -P html-report,output=stdout"):
            self.assertEqual(self.run_program(f"sonde {words}").stdout.count("compile with -g"), 1)

    def test_bad_input_writes_nothing(self):
        trace = (SAMPLES / "sonde-trace-v1.json").read_text()
        (self.dir / "good").write_text(trace)
        (self.dir / "cut").write_text(trace.rpartition("\n]")[0])
        (self.dir / "late").write_text(trace.replace('"version":1', '"version":2'))
        for words, message in (
            ("", "too few arguments"),
            ("cut", "cut: .*cut short"),
            ("late", r"late: line \d+: it has version 2"),
            ("good good", "a second trace"),
            ("good -o good", "would be overwritten"),
        ):
            with self.subTest(words):
                self.assertRegex(self.run_program(f"sonde html {words}", 2).stderr, message)
        self.assertEqual(self.files(), ["cut", "good", "late"])

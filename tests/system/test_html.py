"""The web page, in headless Chromium."""

import gzip
import shutil

from harness import SAMPLES, Case, module

PIXELS = "canvas => canvas.toDataURL()"


class Html(Case):
    def open(self, name="report.html", **options):
        api = module(self, "playwright.sync_api")
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        if not program:
            self.skipTest("there is no chromium")
        driver = api.sync_playwright().start()
        self.addCleanup(driver.stop)
        browser = driver.chromium.launch(executable_path=program)
        self.addCleanup(browser.close)
        page = browser.new_page(offline=True, **options)
        address = (self.dir / name).as_uri()
        faults = []
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        self.addCleanup(lambda: self.assertEqual(faults, []))
        page.goto(address)
        return page

    def drawn(self, page, section):
        page.evaluate(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )
        return page.locator(f"#{section} canvas").first.evaluate(PIXELS)

    def names(self, page):
        return page.locator("#Regions .body [role=gridcell]:first-child").all_text_contents()

    def test_a_gpu_run_by_keyboard(self):
        self.run_program(["sonde", "html", SAMPLES / "advice/xsbench.json"])
        page = self.open()
        self.assertEqual(
            page.locator("h2").all_text_contents(),
            ["Findings", "Regions", "Icicle", "Kernels", "Copies", "Roofline", "Metadata"],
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

        before = self.drawn(page, "Icicle")
        for key in ("ArrowDown", "ArrowDown", "Enter"):
            page.locator("#Icicle canvas").press(key)
        self.assertRegex(
            page.locator("#Icicle .status").inner_text(),
            "^main/move_simulation_data_to_device: .* ms",
        )
        self.assertNotEqual(self.drawn(page, "Icicle"), before)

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

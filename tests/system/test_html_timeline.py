"""What the web page shows of a trace and its analysis."""

import json

from browser import PIXELS, PageCase
from harness import SAMPLES
from made_profiles import MS


class HtmlTimeline(PageCase):
    def made_timeline(self):
        (self.dir / "report.html").write_text(self.run_program("play_trace made page").stdout)
        return self.open()

    def test_the_verdict_the_arrows_and_the_critical_path_are_shown(self):
        page = self.made_timeline()
        self.assertEqual(page.locator("h2").all_text_contents(), ["Verdict", "Timeline"])
        self.assertEqual(
            page.locator("#Verdict p").all_text_contents(),
            ["Half of the run is <b>waiting</b>.", "Rank 0 is late."],
        )
        data = page.evaluate("JSON.parse(document.getElementById('data').textContent).timeline")
        self.assertEqual(
            {track["name"]: track["critical"] for track in data["tracks"] if track["critical"]},
            {"rank 0, main thread": [0, MS], "rank 1, main thread": [1_050_000, 2 * MS]},
        )
        self.assertEqual(data["arrows"][:10], [MS, 50_000, 3, 0, 2**33, 10_000, 50_000, 3, 0, 64])
        self.assertEqual(data["arrows"][14::5], [None] * 4)
        pictures = {self.drawn(page, "Timeline")}
        for option in ("Arrows", "Critical path"):
            page.get_by_label(option).uncheck()
            pictures.add(self.drawn(page, "Timeline"))
        self.assertEqual(len(pictures), 3)

    def test_the_timeline_is_searched_and_a_range_is_summed(self):
        page = self.made_timeline()
        section, canvas = page.locator("#Timeline"), page.locator("#Timeline canvas")
        whole = self.drawn(page, "Timeline")
        canvas.press("r")
        self.assertIn("messages sent: 2, with 8.59 GB", section.inner_text())
        rows = {row[0]: row[1:] for row in self.rows(page, "Timeline")}
        self.assertEqual(rows["work"], ["3", "1.79 ms", "1.79 ms", "900 µs", "1.79 ms"])
        self.assertEqual(
            rows['st"eps \\x5cx41 </script>'], ["2", "4.00 ms", "890 µs", "2.00 ms", "0 ns"]
        )

        box = canvas.bounding_box()
        page.mouse.move(box["x"] + 170 + (box["width"] - 170) / 4, box["y"] + 9)
        page.mouse.down()
        page.mouse.move(box["x"] + 20, box["y"] + 9)
        page.mouse.up()
        self.drawn(page, "Timeline")
        rows = {row[0]: row[1:] for row in self.rows(page, "Timeline")}
        self.assertEqual(len(rows), 3)
        count, total, *_, critical = rows["MPI_Recv at swap halo.cpp:40"]
        self.assertEqual((count, critical), ("1", "0 ns"))
        self.assertRegex(total, r"^(49[89]|50[012]) µs$")
        canvas.press("Escape")
        self.assertEqual((self.rows(page, "Timeline"), self.drawn(page, "Timeline")), ([], whole))

        canvas.press("/")
        page.keyboard.type("graphlaunch")
        self.assertIn("2 found", section.inner_text())
        self.assertNotEqual(self.drawn(page, "Timeline"), whole)
        page.keyboard.press("Shift+Enter")
        self.drawn(page, "Timeline")
        self.assertRegex(section.inner_text(), r"(?s)2 of 2.*200 µs from 1.00 ms")

    def page_with_counters(self, counters):
        lines = (SAMPLES / "sonde-trace-v1-events.json").read_text().splitlines()
        lines[1] = lines[1].replace('"tracks":', f'"counters":{json.dumps(counters)},"tracks":')
        (self.dir / "trace.json").write_text("\n".join(lines))
        self.run_program("sonde html trace.json")
        return self.open()

    def test_a_counter_is_not_drawn_or_summed_between_its_turns(self):
        turns = [(0, 10), (100, 20), (200, 30), (1500, 60), (1600, 80)]
        points = [[microseconds * 1000, value] for microseconds, value in reversed(turns)]
        page = self.page_with_counters(
            [{"name": "<b>pipe</b> %", "points": points}, {"name": "never", "points": []}]
        )
        page.locator("#Timeline canvas").first.press("r")
        self.drawn(page, "Timeline")
        self.assertEqual(
            self.rows(page, "Timeline")[-1], ["<b>pipe</b> %", "1", "40.0", "80.0", "25.0%"]
        )
        chart = page.get_by_label("Counter tracks")
        bottom = chart.evaluate(
            "it => [...it.getContext('2d').getImageData(0, 32, it.width, 1).data]"
        )
        width = chart.bounding_box()["width"] - 170
        for share, said, is_drawn in ((0.075, "20.0", True), (0.5, "not read at this time", False)):
            x = round(170 + share * width)
            chart.hover(position={"x": x, "y": 20})
            self.assertEqual(page.locator("#tip").inner_text(), f"<b>pipe</b> %: {said}")
            self.assertEqual(bottom[4 * x + 3] > 0, is_drawn)

    def test_the_page_says_how_many_counters_it_lacks(self):
        page = self.page_with_counters([{"name": f"c{n}", "points": [[5, 0]]} for n in range(35)])
        self.assertIn("3 more counter tracks", page.locator("#Timeline").inner_text())

    def test_recorded_counters_follow_the_zoom(self):
        self.run_program(["sonde", "html", SAMPLES / "sonde-perfetto-v1-gpu.pftrace"])
        page = self.open()
        pictures = set()
        for key in "r+":
            page.locator("#Timeline canvas").first.press(key)
            self.drawn(page, "Timeline")
            self.drawn(page, "Timeline")  # the counters follow a frame later
            pictures.add(page.get_by_label("Counter tracks").evaluate(PIXELS))
        self.assertEqual(len(pictures), 2)
        names = page.get_by_label("Counters in the selected range").inner_text()
        self.assertIn("GPU 0 DRAM read GB/s", names)

    def test_a_prediction_is_told_from_a_bound(self):
        text = self.run_program(
            ["sonde", "html", SAMPLES / "advice/xsbench.json", "-o", "-"]
        ).stdout
        page = None
        for bound, words in (("null", "up to"), ("1e9", "saves about")):
            (self.dir / "report.html").write_text(
                text.replace('"atMost":null', f'"atMost":{bound}')
            )
            page = page or self.open()
            page.reload()
            self.assertIn(words, page.locator("#Findings .gain").first.inner_text())

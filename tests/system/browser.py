"""Opens a web page in headless Chromium."""

import shutil

from harness import Case, module

PIXELS = "canvas => canvas.toDataURL()"
CELLS = "rows => rows.map(row => [...row.children].map(cell => cell.textContent))"


class PageCase(Case):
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

    def rows(self, page, section, part=".body [role=row]"):
        return page.locator(f"#{section} {part}").evaluate_all(CELLS)

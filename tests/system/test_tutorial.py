"""The README and the tutorial, as far as they need neither a GPU nor MPI."""

import re
import shutil
import sys

from harness import ROOT, module
from manual import GPU_EXERCISES, PAGES, ManualCase, blocks_of


class Tutorial(ManualCase):
    def test_commands(self):
        self.run_blocks(lambda needs: not needs)

    def test_commands_with_hatchet(self):
        module(self, "hatchet")
        self.run_blocks(lambda needs: needs == {"hatchet"})

    def test_every_command_is_in_a_block_that_some_test_runs(self):
        for page in PAGES:
            prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
            self.assertNotRegex(prose, r"\n\n    \S", page)
            for needs, _, _ in blocks_of(page):
                self.assertTrue(
                    needs <= {"gpu", "mpi", "kokkos", "torch"} or needs == {"hatchet"}, needs
                )

    def test_starters_fail_and_solutions_pass(self):
        for number in (1, 6, 8, 9):
            with self.subTest(number):
                self.check_exercise(number)

    def test_recorded_starters_fail_and_recorded_solutions_pass(self):
        for number in GPU_EXERCISES:
            with self.subTest(number):
                self.check_exercise(number, "--recorded")
        done = self.run_program("scripts/exercise.sh 2", 3, CUDA_VISIBLE_DEVICES="")
        self.assertIn("Add --recorded", done.stderr)

    def test_the_learners_copy_is_judged_and_kept(self):
        self.run_program("scripts/exercise.sh 1", 1)
        copy = self.dir / "my-exercises/1.cpp"
        shutil.copy(ROOT / "docs/tutorial/exercises/1-solution.cpp", copy)
        self.run_program("scripts/exercise.sh 1")
        for old, new, wish in (
            ("at % 7", "at % 5", "the line 'result "),
            ("int main", "main(", "compiles"),
        ):
            copy.write_text(copy.read_text().replace(old, new))
            self.assertIn(wish, self.run_program("scripts/exercise.sh 1", 1).stdout)
        self.assertIn("invalid choice", self.run_program("scripts/exercise.sh 12", 2).stderr)

    def test_a_deleted_label_or_a_printed_constant_does_not_pass(self):
        (self.dir / "my-exercises").mkdir()
        for number, old, new, wish in (
            (6, "now.swap(next);", "now = next;", "no copy between the steps"),
            (8, '%lld\\n", sum', '36228307\\n"', "the line 'result "),
        ):
            solution = (ROOT / f"docs/tutorial/exercises/{number}-solution.cpp").read_text()
            self.assertIn(old, solution)
            (self.dir / f"my-exercises/{number}.cpp").write_text(solution.replace(old, new))
            self.assertIn(wish, self.run_program(f"scripts/exercise.sh {number}", 1).stdout)

    def test_a_cuda_exercise_is_compiled_without_a_gpu(self):
        if not shutil.which("nvcc"):
            self.skipTest("there is no nvcc")
        (self.dir / "my-exercises").mkdir()
        (self.dir / "my-exercises/2.cu").write_text("__global__ void broken() { nothing; }")
        done = self.run_program("scripts/exercise.sh 2", 1, CUDA_VISIBLE_DEVICES="")
        self.assertRegex(done.stdout, "(?s)a program that compiles.*nothing")

    def test_each_listing_is_in_the_source_that_it_names(self):
        pattern = r"^```cpp (\S+)\n(.*?)^```"
        listings = [
            one for page in PAGES for one in re.findall(pattern, page.read_text(), re.M | re.S)
        ]
        self.assertGreater(len(listings), 3)
        for path, listing in listings:
            self.assertIn(listing, (ROOT / path).read_text(), path)

    def test_the_chart_shows_the_figures_of_its_page(self):
        sys.path.append(str(ROOT / "scripts"))
        from plot_performance import bars_of

        bars = bars_of((ROOT / "docs/performance.md").read_text())
        chart = (ROOT / "docs/performance.svg").read_text()
        shown = re.findall(r">([\d.]+[×%])</text>", chart)
        self.assertGreater(len(bars), 5)
        self.assertCountEqual(shown, [bar.figure + bar.unit for bar in bars])

    def test_every_link_of_the_manual_leads_somewhere(self):
        for page in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md")):
            prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
            for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
                path = page.parent / target if target else page
                self.assertTrue(path.exists(), (page, target))
                if anchor:
                    titles = re.findall("^#+ (.*)", path.read_text().lower(), re.M)
                    self.assertIn(
                        anchor, [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles], page
                    )

"""Running the commands of the README and the tutorial, and its exercises.

A block of commands opens with ```sh, and then any of gpu, mpi, kokkos, torch and hatchet that it
needs. A ```text block after one that only reads recorded profiles is its very output.
"""

import re
import shlex
import sys

from harness import ROOT, Case

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs/tutorial").glob("*.md"))]
GPU_EXERCISES = (2, 3, 4, 5, 10, 11)


def blocks_of(page):
    """The needs, the commands and the output, if any, of each."""
    pattern = r"^```sh([^\n]*)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?"
    return [
        (set(needs.split()), commands, shown)
        for needs, commands, shown in re.findall(pattern, page.read_text(), re.M | re.S)
    ]


class ManualCase(Case):
    def setUp(self):
        super().setUp()
        for name in ("docs", "scripts", "profiler", "miniapps"):
            (self.dir / name).symlink_to(ROOT / name)

    def run_blocks(self, takes):
        """Later blocks may use the files of earlier ones with the same needs."""
        blocks = [(page, *block) for page in PAGES for block in blocks_of(page) if takes(block[0])]
        self.assertTrue(blocks)
        for page, _, commands, shown in blocks:
            with self.subTest(page=page.name, commands=commands):
                self.run_block(commands, shown)

    def run_block(self, commands, shown):
        # The build under test is set up already, and these tests are scripts/test.sh.
        script = re.sub(
            r"^(\. setup-env|scripts/test)\.sh( (mpi|cuda|cuda-mpi))?( +#.*)?$",
            "",
            commands,
            flags=re.M,
        )
        script = script.replace("mpirun -n", "$SONDE_MPIEXEC")
        # The Python in which the test has looked for the modules.
        script = re.sub(r"^python3\b", shlex.quote(sys.executable), script, flags=re.M)
        script = re.sub(
            r"^(.*?) +# exits (\d).*$", r"\1 && exit 9 || [ $? = \2 ]", script, flags=re.M
        )
        printed = self.run_program(
            ["bash", "-eo", "pipefail", "-c", script], OMP_NUM_THREADS="2"
        ).stdout
        if shown and "recorded/" in commands:
            for piece in shown.split("...\n"):
                self.assertIn(piece, printed)

    def check_exercise(self, number, *options):
        starter = self.run_program(["scripts/exercise.sh", str(number), *options], 1).stdout
        self.assertRegex(starter, "\nStill missing:\n  - ")
        self.assertNotRegex(
            starter, "  - (the line 'result|a program that compiles|a run that ends)"
        )
        solution = self.run_program(
            ["scripts/exercise.sh", str(number), "--solution", *options]
        ).stdout
        self.assertTrue(solution.endswith(f"Exercise {number} is solved.\n"), solution)

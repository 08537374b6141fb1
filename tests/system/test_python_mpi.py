"""Python lines as the call sites of mpi4py's calls."""

import importlib.util
import re
import sys

from harness import Case
from sampled import marked_lines

SCRIPT = """
import gc, time
from mpi4py import MPI
world = MPI.COMM_WORLD

def exchange():
    for _ in range(3):
        world.Barrier()  # line: thrice
    for _ in range(5):
        world.Barrier()  # line: five_times

exchange()
for name in ("first", "other"):  # the second takes the memory of the first
    scope = {"world": world}
    exec(compile(f"def {name}():\\n    world.Barrier()\\n{name}()", "made.py", "exec"), scope)
    del scope
    gc.collect()
time.sleep(0.3)
"""


class PythonMpi(Case):
    def test_each_line_is_a_site_of_its_own(self):
        self.require_no_sanitizer("fails Python for its leaks")
        if not importlib.util.find_spec("mpi4py") or not 10 <= sys.version_info[1] <= 13:
            self.skipTest("this needs mpi4py in Python 3.10 to 3.13")
        (self.dir / "script.py").write_text(SCRIPT)
        config = "mpi-report,callsite,sample-report,output=stderr"
        report = self.run_program(
            f"sonde run -P {config} -- {sys.executable} script.py", ranks=2
        ).stderr
        lines = marked_lines(SCRIPT)
        sites = dict(re.findall(r"(?m)^MPI_Barrier +(\S+ \S+) +(\d+) ", report))
        self.assertEqual(
            sites,
            {
                f"exchange script.py:{lines['thrice']}": "3",
                f"exchange script.py:{lines['five_times']}": "5",
                "first made.py:2": "1",
                "other made.py:2": "1",
            },
            report,
        )
        self.assertRegex(report, r"cover \d\d?% of the wall time .* of the average rank")

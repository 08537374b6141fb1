"""Python lines as the call sites of launches."""

import sys

from harness import GpuCase
from sampled import marked_lines

SCRIPT = """
import {package}
values = {ones}

def step():
    values * 2  # line: double
    values + values  # line: add

for _ in range(7):
    step()
{wait}
"""


class PythonGpu(GpuCase):
    def check_sites(self, package, **parts):
        if not 10 <= sys.version_info[1] <= 13:
            self.skipTest("Sonde does not read the frames of this Python")
        command = self.python(package, SCRIPT.format(package=package, **parts))
        report = self.run_program(f"sonde run -P cuda-activity-report,callsite -- {command}").stderr
        for line in marked_lines(SCRIPT).values():
            self.assertRegex(report, rf"\n *cu\w*LaunchKernel\w* +step script\.py:{line} ")

    def test_pytorch(self):
        self.check_sites(
            "torch", ones="torch.ones(1000, device='cuda')", wait="torch.cuda.synchronize()"
        )

    def test_cupy(self):
        self.check_sites("cupy", ones="cupy.ones(1000)", wait="cupy.cuda.Device().synchronize()")

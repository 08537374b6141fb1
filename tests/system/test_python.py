"""Python frames, with this interpreter, the system's, and those that SONDE_TEST_PYTHONS lists."""

import os
import subprocess
import sys

from harness import BIN, Case, module
from sampled import Stacks, marked_lines

PLUGIN = BIN.parent / "lib/libplain_plugin.so"

BUSY = """
import asyncio, ctypes, gc, threading, time

def spin(seconds=0.05):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        sum_of_squares = 0
        for i in range(20000): sum_of_squares += i * i  # line: hot

def numbers():
    yield spin()

async def task():
    await asyncio.sleep(0)
    spin()

def compare(a, b):
    spin()
    return 0

def sort_in_c():
    callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(compare)
    ctypes.CDLL(None).qsort((ctypes.c_int * 2)(), 2, 4, callback)

def größe():
    spin()

def descend(depth):
    return descend(depth - 1) if depth else spin()

class AtShutdown:
    def __del__(self, spin=spin):
        spin()

list(numbers())
asyncio.run(task())
sort_in_c()
descend(600)
for name in ("first", "other"):  # the second takes the memory of the first
    scope = {"spin": spin}
    exec(compile(f"def {name}():\\n    spin()\\n{name}()", "<made>", "exec"), scope)
    del scope
    gc.collect()
thread = threading.Thread(target=größe)
thread.start()
thread.join()
forever = "import zlib\\nwhile True: zlib.compress(bytes(100000))"  # it outlives the interpreter
threading.Thread(target=exec, args=(forever, {}), daemon=True).start()
last = AtShutdown()
"""

BLOCKED = """
import queue, threading, time
from concurrent.futures import ThreadPoolExecutor

def produce(items):
    time.sleep(0.2)  # line: sleep
    items.put(1)

def consume(items):
    items.get()  # line: get

with ThreadPoolExecutor() as idle:
    idle.submit(int).result()
    items = queue.Queue()
    threading.Thread(target=produce, args=(items,)).start()
    consume(items)
"""


def version_of(python):
    """Its minor version, or 0 if it is not a CPython with the GIL."""
    question = (
        "import sys; print(sys.version_info[1] "
        "* (sys.implementation.name == 'cpython' and 't' not in sys.abiflags))"
    )
    return int(subprocess.run([python, "-c", question], capture_output=True, check=True).stdout)


def interpreters(is_supported=True):
    listed = os.environ.get("SONDE_TEST_PYTHONS", "").split(":")
    found = {os.path.realpath(one) for one in (sys.executable, "/usr/bin/python3", *listed) if one}
    return [
        one
        for one in sorted(found)
        if os.path.exists(one) and (10 <= version_of(one) <= 13) == is_supported
    ]


class Python(Case):
    def setUp(self):
        self.require_no_sanitizer("fails Python for its leaks")
        super().setUp()

    def sample(self, python, script, options=""):
        (self.dir / "script.py").write_text(script, encoding="utf-8")
        self.report = self.run_program(
            f"sonde run -P sample-report,sonde-profile,callpath,sample.frequency=1000,{options} "
            f"-- {python} script.py"
        ).stderr
        return Stacks(self.profile())

    def each_interpreter(self):
        return interpreters() or self.skipTest("there is no CPython 3.10 to 3.13")

    def require_this_interpreter(self):
        if not 10 <= version_of(sys.executable) <= 13:
            self.skipTest("Sonde does not read the frames of this Python")

    def test_functions_and_lines_in_every_kind_of_frame(self):
        for python in self.each_interpreter():
            with self.subTest(python):
                stacks = self.sample(python, BUSY)
                hot = {"line": marked_lines(BUSY)["hot"], "module": "script.py"}
                for path in (
                    "<module>;numbers;spin$",
                    "<module>;run;.*;task;spin$",
                    "<module>;sort_in_c;.*qsort.*;compare;spin$",
                    r"<module>;(descend;)+\(frames left out\);(descend;)+spin$",
                    "<module>;<module>;first;spin$",
                    "<module>;<module>;other;spin$",
                    "_bootstrap_inner;(Thread.)?run;größe;spin$",
                    "__del__;spin$",
                ):
                    self.assertGreater(stacks.seconds(path, **hot), 0.015, f"{path}\n{stacks}")
                self.assertEqual(stacks.seconds("<module>;.*_PyEval"), 0, stacks)

    def test_blocked_threads(self):
        for python in self.each_interpreter():
            with self.subTest(python):
                stacks = self.sample(python, BLOCKED, "sample.clock=wall")
                lines = marked_lines(BLOCKED)
                for path, line in ((";produce;produce", "sleep"), (";consume;.*;consume", "get")):
                    found = stacks.seconds(rf"{path} \[blocked", line=lines[line])
                    self.assertGreater(found, 0.12, stacks)
                self.assertEqual(stacks.seconds(r"_worker.*\[blocked"), 0, stacks)

    def test_native_code_without_the_gil_is_below_its_python_callers(self):
        self.require_this_interpreter()
        script = f"import ctypes\ndef call():\n    ctypes.CDLL('{PLUGIN}').late_hotspot()\ncall()"
        stacks = self.sample(sys.executable, script)
        self.assertGreater(stacks.seconds("<module>;call;.*;late_hotspot"), 0.1, stacks)

    def test_no_row_is_blank_on_importing_numpy(self):
        self.require_this_interpreter()
        module(self, "numpy")
        stacks = self.sample(sys.executable, "import numpy", "sample.maxrows=0")
        self.assertTrue(any(one.get("module") == "numpy/__init__.py" for one in stacks.frames))
        self.assertNotRegex(self.report, r"(?m)^ +(\[\d+\] +)?\S+ +\d+ +\d+\.\d{6} ")

    def test_another_version_has_native_frames_and_one_note(self):
        for python in interpreters(False) or self.skipTest("SONDE_TEST_PYTHONS lists no other"):
            with self.subTest(python):
                stacks = self.sample(python, "for i in range(3000000): pass")
                self.assertEqual(self.report.count("Sonde reads CPython 3.10 to 3.13"), 1)
                self.assertGreater(stacks.seconds("Py"), 0, stacks)

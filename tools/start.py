"""What `sonde NAME ARGUMENT...` runs. An old Python 3 can read this file, and says so."""

import os
import runpy
import sys

OLDEST = (3, 9)

if sys.version_info < OLDEST:
    version = sys.version.split()[0]
    sys.stderr.write("sonde: this command needs Python 3.9, and python3 is " + version + "\n")
    sys.exit(3)

# Neither the working directory nor PYTHONPATH may supply the package, and children inherit neither.
sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
runpy.run_module("sonde_tools." + sys.argv.pop(1), run_name="__main__", alter_sys=True)

"""The commands of `sonde` that are written in Python. They need Python 3.9 and no packages.

`sonde NAME` runs NAME/__main__.py, with SONDE_BIN_DIR naming the folder of the sonde executable.
"""

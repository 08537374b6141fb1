"""Completion of the sonde command, by pressing Tab in real shells."""

import os
import pty
import select
import shutil
import subprocess

from harness import BIN, ROOT, Case

SCRIPTS = ROOT / "profiler/completion"

# What is typed before the Tab, and what the line then holds.
LINES = {
    "sonde ru": "sonde run",
    "sonde --ver": "sonde --version",
    "sonde convert --t": "sonde convert --to",
    "sonde convert --met": "sonde convert --metrics",
    "sonde diff --met": "sonde diff --metrics",
    "sonde report inpu": "sonde report input.dat",
    "sonde convert --to fol": "sonde convert --to folded",
    "sonde convert --to=sp": "sonde convert --to=spot",
    "sonde whatif --spe": "sonde whatif --speedup",
    "sonde fle": "sonde fleet",
    "sonde fleet --dr": "sonde fleet --drain",
    "sonde check --so": "sonde check --soak",
    "sonde run --pro": "sonde run --profile",
    "sonde run -P mpi-rep": "sonde run -P mpi-report",
    "sonde run --profile=loop-rep": "sonde run --profile=loop-report",
    "sonde run -P runtime-report,region.co": "sonde run -P runtime-report,region.count",
    "sonde run -P runtime-report,max_col": "sonde run -P runtime-report,max_column_width=",
    "sonde run -P nvtx,output=a,print.m": "sonde run -P nvtx,output=a,print.metadata",
    "sonde run -P nvtx,output=inpu": "sonde run -P nvtx,output=input.dat",
    "sonde run -P nvtx -- XSBen": "sonde run -P nvtx -- XSBench",
    "sonde run -P nvtx -- XSBench inpu": "sonde run -P nvtx -- XSBench input.dat",
    "sonde run -P nvtx -- XSBench --pro": "sonde run -P nvtx -- XSBench --pro",
}


class Completion(Case):
    def check(self, shell, setup):
        """Each line is completed, then put behind an `echo`, and run."""
        if not shutil.which(shell[0]):
            self.skipTest(f"there is no {shell[0]}")
        (self.dir / "input.dat").touch()
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        variables = {"PATH": f"{BIN}:/usr/bin:/bin", "HOME": str(self.dir), "TERM": "xterm"}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        process = subprocess.Popen(
            [shutil.which(shell[0]), *shell[1:]],
            cwd=self.dir,
            env=variables,
            start_new_session=True,
            **streams,
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        os.close(terminal)

        def press(keys):
            os.write(keyboard, keys.encode())
            screen = ""
            while "ready>" not in screen.partition("\n")[2]:
                self.assertTrue(select.select([keyboard], [], [], 60)[0], screen)
                screen += os.read(keyboard, 4096).decode()

        press(f"{setup}; PS1=rea''dy\\>\n")
        for typed in LINES:
            press(f"{typed}\t >>lines\x01echo \n")
        self.assertEqual((self.dir / "lines").read_text().splitlines(), list(LINES.values()))

    def test_bash(self):
        self.check(["bash", "--norc", "--noprofile", "-i"], f". '{SCRIPTS}/sonde.sh'")

    def test_zsh(self):
        setup = f"bindkey -e; fpath=('{SCRIPTS}' $fpath); autoload compinit; compinit -uD"
        self.check(["zsh", "-fi"], setup)

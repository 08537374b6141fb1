"""`sonde check` and `sonde fleet` in an installation that has been moved."""

from harness import SAMPLES
from installed import InstalledCase


class CheckInstalled(InstalledCase):
    def test_the_commands_need_no_checkout(self):
        prefix = self.install("miniapps")
        self.assertFalse(any(one.is_symlink() for one in (prefix / "share/sonde").rglob("*")))
        (self.dir / "sonde").symlink_to(prefix / "bin/sonde")
        alone = {"XDG_DATA_HOME": str(self.dir / "data")}
        # The installed suite is read, though it is too long to run here.
        done = self.run_program("./sonde check --skip absent", 2, **alone)
        self.assertIn("heat-cpu", done.stderr)
        suite = "--suite", SAMPLES / "sonde-suite-v1.json"
        self.run_program(["./sonde", "check", "--only=cpu", *suite], **alone)
        self.assertIn("1 host in 1 group", self.run_program("./sonde fleet .").stdout)
        self.assertEqual(list(prefix.rglob("__pycache__")), [])
        (prefix / "bin/heat").unlink()
        done = self.run_program("./sonde check", 3, **alone)
        self.assertIn(f"the check runs the miniapps, and {prefix}/bin has none", done.stderr)

"""Starting a miniapp from inside a job step: alone, on ranks of this node, or on two hosts."""

from __future__ import annotations

import json
import os
import re
import shlex
import signal
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

from .. import programs
from .suites import is_amount

LONGEST_SECONDS = 60

# What a launcher tells the task that it starts, which is this script. A miniapp that inherited it
# would start MPI as that task, which works at most once.
OF_THE_TASK = re.compile(
    "PMIX_(?!MCA_)|PMI_|OMPI_(?!MCA_|ALLOW_)|OMPI_MCA_(ess|pmix$|orte_(?!rsh_|keep_|tmpdir_))"
    "|PALS_|ALPS_|MPIRUN_|MPI_LOCAL|HYDI_|SLURM_"
)
# What an inner srun needs, to find its job and its kind of MPI.
OF_THE_JOB = re.compile("SLURM_(JOB_?ID|CONF|CONF_SERVER|MPI_TYPE|CLUSTER_NAME|NETWORK)$")
# Open MPI would bind each of two ranks to a single core.
UNBOUND = {
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
}


class Failed(Exception):
    def __init__(self, status: str, detail: str) -> None:
        super().__init__(detail)
        self.status, self.detail = status, detail


@dataclass(frozen=True)
class Result:
    """Of a miniapp's --json."""

    seconds: float
    rate: float
    rate_unit: str
    runs: int
    verification: str
    parameters: dict[str, Any]
    figures: dict[str, Any]


def outside_the_step(keeps_the_job: bool = False) -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if not OF_THE_TASK.match(name) or (keeps_the_job and OF_THE_JOB.match(name))
    }


def launcher_for(ranks: int, hosts: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The words before a program, and its environment. Without hosts, all ranks are here."""
    if not ranks:
        return [], outside_the_step()
    is_across_a_job = bool(hosts) and "SLURM_JOB_ID" in os.environ
    program, *words = programs.launcher(ranks, "srun -n" if is_across_a_job else "mpiexec -n")
    if Path(program).name == "srun":
        nodes = hosts or [os.environ.get("SLURMD_NODENAME") or os.uname().nodename.split(".")[0]]
        place = [f"--nodes={len(nodes)}", f"--nodelist={','.join(nodes)}"]
        manner = ["--overlap", "--kill-on-bad-exit=1", "--cpu-bind=none"]
        return [program, *place, *manner, *words], outside_the_step(keeps_the_job=True)
    if hosts:  # mpiexec may need all of the job's variables to reach other nodes
        return [program, "-host", ",".join(f"{host}:1" for host in hosts), *words], dict(os.environ)
    return [program, *words], UNBOUND | outside_the_step()


def parse(output: str) -> Result | None:
    """A launcher may print lines of its own around the result."""
    start = re.search("^{", output, re.M)
    try:
        stored, _ = json.JSONDecoder().raw_decode(output, start.start() if start else 0)
        result = Result(
            stored["seconds"],
            stored["rate"],
            str(stored["rate_unit"]),
            int(stored["runs"]),
            stored["verification"]["status"],
            dict(stored["parameters"]),
            dict(stored.get("figures", {})),
        )
    except (ValueError, LookupError, TypeError):
        return None
    return result


def ending_of(done: CompletedProcess[str]) -> str:
    lines = [line.strip() for line in done.stderr.splitlines() if re.search(r"\w", line)]
    # A launcher's own account follows the program's.
    own = [line for line in lines if re.match(r"(?!srun|slurm|mpi)\w+: \S", line)]
    last_words = " ".join(own[-1:] if done.returncode in (2, 3) and own else lines[-2:])
    how = f"ended with status {done.returncode}"
    if done.returncode < 0:
        how = f"was ended by signal {-done.returncode} ({signal.strsignal(-done.returncode)})"
    return f"{how}: {last_words[:400]}".removesuffix(": ")


def result_of(
    command: str, options: Sequence[str], ranks: int = 0, hosts: Sequence[str] = ()
) -> Result:
    """Only the miniapp's own verdict makes an answer wrong: MPI too ends with status 1."""
    program, *words = shlex.split(command)
    launcher, environment = launcher_for(ranks, hosts)
    path = programs.prefix() / "bin" / program
    done = programs.run(
        [*launcher, path, *words, *options, "--json", "-"], LONGEST_SECONDS, environment
    )
    result = parse(done.stdout)
    if result and result.verification == "failed":
        own = re.findall(r"^.*INVALID.*(?:\n[A-Z].*\.$)?", done.stderr, re.M)
        evidence = " ".join(own[-1].split()) if own else "it does not say how"
        raise Failed("wrong", f"'{command}' failed its verification: {evidence}")
    if done.returncode != 0:
        raise Failed("error", f"'{command}' {ending_of(done)}")
    if not result or not is_amount(result.seconds) or type(result.rate) not in (int, float):
        raise Failed("error", f"'{command}' gave no result")
    if ranks and result.parameters.get("ranks") != ranks:
        raise Failed(
            "error", f"'{command}' did not run as {ranks} ranks; it needs a build with this MPI"
        )
    return result

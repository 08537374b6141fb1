"""Advice on programs with planted waits, against what their cures really gain."""

from __future__ import annotations

import json
import os
import re
import shlex
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .bench import Bench, run
from .wait_cases import FAULTS, HEALTHY, WaitCase

# The cases have more ranks and threads than a small machine has cores.
CROWDED = {
    "OMP_WAIT_POLICY": "passive",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}


def loop_seconds(
    bench: Bench, case: WaitCase, is_cured: bool = False, tool: Sequence[str | Path] = ()
) -> float:
    launcher = [*shlex.split(os.environ.get("MPIEXEC", "mpiexec -n")), str(case.program.ranks)]
    command = [*tool, bench.build / "bin" / case.program.name, *case.arguments(is_cured)]
    output = run([*launcher, *command] if case.program.ranks else command, **CROWDED)
    return float(re.findall(r"^loop: (\S+) s", output.text, re.M)[0])


def findings_of(bench: Bench, case: WaitCase) -> list[dict[str, Any]]:
    # Not in /tmp, which the ranks on other nodes cannot see.
    with tempfile.TemporaryDirectory(dir=bench.build) as folder:
        file = Path(folder) / "advice.json"
        recipe = f'advice(output.format=json,output="{file}")'
        loop_seconds(bench, case, tool=[bench.build / "bin/sonde", "run", "-P", recipe])
        return list(json.loads(file.read_text())["findings"])


def describe(finding: dict[str, Any]) -> str:
    rank = f", rank {finding['rank']}" if finding["rank"] is not None else ""
    return f"{finding['rule']} in {finding['function'] or finding['region'] or 'the run'}{rank}"


def line(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def judge(bench: Bench, case: WaitCase) -> tuple[bool, float]:
    """Whether the first finding is right, and the relative error of its gain."""
    plain, cured = (
        statistics.median(loop_seconds(bench, case, is_cured) for _ in range(bench.rounds))
        for is_cured in (False, True)
    )
    real = plain - cured
    findings = findings_of(bench, case)
    mistakes = case.mistakes_in(findings[0]) if findings else ["rule"]
    # Where one cure removes two faults, it is compared with the sum of their findings.
    others = [one for one in findings[1 : case.faults] if not case.mistakes_in(one)]
    predicted = sum(one["gain_seconds"] for one in findings[:1] + others)
    error = (predicted - real) / real if real > 0 else float("inf")
    line(
        case.name,
        f"{real:.3f} of {plain:.3f} s",
        describe(findings[0]) if findings else "none",
        f"wrong {', '.join(mistakes)}" if mistakes else "right",
        f"{predicted:.3f} s",
        f"{error:+.1%}",
    )
    return not mistakes, abs(error)


def predictions(bench: Bench, pattern: re.Pattern[str]) -> None:
    cases = [case for case in FAULTS + HEALTHY if pattern.search(case.name)]
    if not cases:
        sys.exit(f"No case matches '{pattern.pattern}'; scripts/measures/wait_cases.py lists them.")
    for name in {case.program.name for case in cases}:
        if not (bench.build / "bin" / name).exists():
            sys.exit(f"{bench.build} has no bin/{name}; it takes a build with MPI and the tests.")
    line("Case", "Real gain", "First finding", "Verdict", "Predicted gain", "Error")
    print("|---|--:|---|---|--:|--:|")
    verdicts = [judge(bench, case) for case in cases if case.rules]
    alarms = []
    for case in (case for case in cases if not case.rules):
        findings = findings_of(bench, case)
        alarms.append(len(findings))
        found = "; ".join(f"{describe(one)}, {one['gain_seconds']:.3f} s" for one in findings)
        line(case.name, "", found or "none", "false alarm" if findings else "right", "", "")
    print()
    if verdicts:
        right = sum(is_right for is_right, _ in verdicts)
        print(f"Right first findings: {right} of {len(verdicts)} ({right / len(verdicts):.0%})")
        print(f"Median error of the gain: {statistics.median(one for _, one in verdicts):.1%}")
    if alarms:
        print(f"Findings on {len(alarms)} healthy programs: {sum(alarms)}")

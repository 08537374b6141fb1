"""A host's outcomes as a table, as JUnit XML and as JSON, and the keeping of earlier ones."""

from __future__ import annotations

import os
import time
from pathlib import Path
from xml.etree import ElementTree

from .. import programs
from ..files import Stop, one_line, text_table, write_json, write_whole
from .outcomes import FAILURES, UNJUDGED, Outcome

EARLIER = "earlier"


def about_this_run() -> dict[str, str]:
    version = programs.run([programs.prefix() / "bin/sonde", "--version"], 60).stdout
    return {
        "date": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "sonde_version": version.removeprefix("sonde").strip(),
    }


def verdict_of(one: Outcome) -> str:
    status = one.status.upper() if one.has_failed else one.status
    return f"{status}: {one.detail}" if one.detail else status


def table(outcomes: list[Outcome]) -> str:
    rows = [
        [
            one.device.label,
            one.name,
            f"{one.rate:.3g} {one.rate_unit}" if one.rate else "",
            f"{one.measured.seconds:.6f}" if one.measured else "",
            f"{one.baseline:.6f}" if one.baseline else "",
            f"{one.ratio:.2f}" if one.ratio else "",
            verdict_of(one),
        ]
        for one in outcomes
    ]
    return text_table([["Device", "Case", "Rate", "Seconds", "Baseline", "Ratio", "Result"], *rows])


def write_junit(
    stem: Path, outcomes: list[Outcome], host: str, seconds: float, version: int
) -> None:
    tags = {**dict.fromkeys(FAILURES, "failure"), **dict.fromkeys(UNJUDGED, "skipped")}
    found = ["error" if one.status == "error" else tags.get(one.status) for one in outcomes]
    counts = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    suite = ElementTree.Element(
        "testsuite",
        {key: str(found.count(tag)) for key, tag in counts.items()},
        name="node-check" if version == 1 else one_line(stem.name),
        hostname=one_line(host),
        tests=str(len(outcomes)),
        time=f"{seconds:.1f}",
    )
    for one, tag in zip(outcomes, found):
        # CI servers merge cases by these two names, and ignore `hostname`.
        group = one.device.label if version == 1 else f"{host}.{one.device.label}"
        case = ElementTree.SubElement(
            suite, "testcase", classname=one_line(group), name=one_line(one.name)
        )
        if one.measured:
            case.set("time", f"{one.measured.seconds:.6f}")
        if tag:
            message = one_line(f"{one.status}: {one.detail}".rstrip(": "))
            ElementTree.SubElement(case, tag, message=message)
    write_whole(Path(f"{stem}.xml"), ElementTree.tostring(suite, encoding="unicode") + "\n")


def write_results(stem: Path, outcomes: list[Outcome], version: int, /, **about: object) -> None:
    results = [
        {
            "device": one.device.label,
            "hardware": one.device.hardware,
            "case": one.name,
            "status": one.status,
            "detail": one.detail,
            "command": one.measured and one.measured.command,
            "rate": one.rate,
            "rate_unit": one.rate_unit,
            "seconds": one.measured and one.measured.seconds,
            "baseline_seconds": one.baseline,
            "ratio": one.ratio,
            "parts": one.measured and one.measured.parts,
            **one.more,
        }
        for one in outcomes
    ]
    passed = not any(one.has_failed for one in outcomes)
    path = Path(f"{stem}.json")
    write_json(path, "sonde-node-check", version, **about, passed=passed, results=results)


def keep_earlier(stem: Path) -> None:
    """Done before the work, so that a check that never ends leaves no stale 'passed' in place."""
    files = [
        file for suffix in (".json", ".xml") if os.path.isfile(file := Path(f"{stem}{suffix}"))
    ]
    try:
        if files:
            written = files[0].stat().st_mtime
            stamp = time.strftime("%Y%m%dT%H%M%S", time.gmtime(written))
            name = f"{stem.name}-{stamp}.{int(written % 1 * 1000):03}Z"
            (stem.parent / EARLIER).mkdir(exist_ok=True)
            while (stem.parent / EARLIER / f"{name}{files[0].suffix}").exists():
                name += "Z"
            for file in files:
                file.rename(stem.parent / EARLIER / f"{name}{file.suffix}")
    except OSError as error:
        raise Stop(3, f"cannot move '{files[0]}' to {EARLIER}/: {error.strerror}") from None

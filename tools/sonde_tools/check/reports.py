"""A node's outcomes as a table, as JUnit XML and as JSON."""

from __future__ import annotations

import re
from pathlib import Path
from xml.etree import ElementTree

from .files import write_json, write_whole
from .trials import FAILURES, Outcome


def ratio_of(one: Outcome) -> float | None:
    return one.measured.seconds / one.baseline if one.measured and one.baseline else None


def printable(text: str) -> str:
    """With control characters escaped, other than line feeds: a terminal would obey them."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def table(outcomes: list[Outcome]) -> str:
    lines = [["Device", "Case", "Rate", "Seconds", "Baseline", "Ratio", "Result"]]
    for one in outcomes:
        ratio = ratio_of(one)
        status = one.status.upper() if one.status in FAILURES else one.status
        lines.append(
            [
                one.device.label,
                one.case.name,
                one.rate,
                f"{one.measured.seconds:.6f}" if one.measured else "",
                f"{one.baseline:.6f}" if one.baseline else "",
                f"{ratio:.2f}" if ratio else "",
                f"{status}: {one.detail}" if one.detail else status,
            ]
        )
    widths = [max(map(len, column)) for column in zip(*lines)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def write_junit(path: Path, outcomes: list[Outcome], host: str, seconds: float) -> None:
    tags = {"wrong": "failure", "slow": "failure", "error": "error", "no baseline": "skipped"}
    found = [tags.get(one.status) for one in outcomes]
    counts = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    suite = ElementTree.Element(
        "testsuite",
        {key: str(found.count(tag)) for key, tag in counts.items()},
        name="node-check",
        hostname=host,
        tests=str(len(outcomes)),
        time=f"{seconds:.1f}",
    )
    for one, tag in zip(outcomes, found):
        case = ElementTree.SubElement(
            suite, "testcase", classname=one.device.label, name=one.case.name
        )
        if one.measured:
            case.set("time", f"{one.measured.seconds:.6f}")
        if tag:
            message = re.sub("[\x00-\x1f]", " ", f"{one.status}: {one.detail}".rstrip(": "))
            ElementTree.SubElement(case, tag, message=message)
    write_whole(path, ElementTree.tostring(suite, encoding="unicode") + "\n")


def write_results(path: Path, outcomes: list[Outcome], **about: object) -> None:
    results = [
        {
            "device": one.device.label,
            "hardware": one.device.hardware,
            "case": one.case.name,
            "status": one.status,
            "detail": one.detail,
            "seconds": one.measured and one.measured.seconds,
            "baseline_seconds": one.baseline,
            "ratio": ratio_of(one),
            "parts": one.measured and one.measured.parts,
        }
        for one in outcomes
    ]
    write_json(path, "sonde-node-check", **about, results=results)

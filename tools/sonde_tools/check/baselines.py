"""The folder of baselines, as one check uses it."""

from __future__ import annotations

import os
from collections.abc import Iterable

from ..files import Stop
from . import suites
from .options import Options
from .outcomes import Outcome

LINKS = "network"  # the hardware under which --pairs records


class Baselines:
    def __init__(self, options: Options) -> None:
        """A folder that the user has named must hold some, or a typing error would pass a node."""
        self.directory = options.baselines
        self.cases: dict[str, dict[str, suites.Measured]] = {}
        try:
            names = {name for name in os.listdir(self.directory) if name.endswith(".json")}
        except OSError as error:
            names = set()
            may_be_absent = options.record or not options.has_named_baselines
            if options.is_strict and not (isinstance(error, FileNotFoundError) and may_be_absent):
                raise Stop(3, f"cannot read '{self.directory}': {error.strerror}") from None
        links = {f"{LINKS}.json"}
        has_any = bool(names & links if options.pairs else names - links)
        if options.has_named_baselines and not has_any and not options.record:
            raise Stop(3, f"'{self.directory}' holds no baseline; make one with --record")
        # Where there are baselines, a node that matches none is not what it should be.
        self.are_required = options.require_baseline or (options.is_strict and has_any)

    def load(self, hardware: Iterable[str]) -> None:
        for name in hardware:
            self.cases[name] = suites.read_baseline(suites.baseline_path(self.directory, name))

    def settle(self, outcomes: list[Outcome]) -> None:
        """Fails what lacks a baseline that it needs. After a failure, nothing will be recorded."""
        for one in outcomes:
            if one.status == "no baseline" and self.are_required:
                lack = f"there is no baseline for this {one.device.hardware}"
                one.conclude("error", one.detail or lack)
        if any(one.has_failed for one in outcomes):
            for one in outcomes:
                one.status = one.status.replace("recorded", "verified")

    def record(self, outcomes: list[Outcome], **about: object) -> None:
        """Of like devices the median is kept. Cases of other suites stay in the file."""
        alike: dict[str, dict[str, list[suites.Measured]]] = {}
        for one in outcomes:
            if one.status == "recorded" and one.measured:
                of_hardware = alike.setdefault(one.device.hardware, {})
                of_hardware.setdefault(one.name, []).append(one.measured)
        for hardware, cases in alike.items():
            path = suites.baseline_path(self.directory, hardware)
            medians = {
                name: sorted(found, key=lambda measured: measured.seconds)[(len(found) - 1) // 2]
                for name, found in cases.items()
            }
            suites.write_baseline(
                path, suites.read_baseline(path) | medians, hardware=hardware, **about
            )

"""What a node is made of, and how that differs from another node's."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import Any, Union

from ..files import Stop, read_json, write_json
from .devices import Device
from .monitor import Reading
from .suites import baseline_path

# By names such as 'cores' or 'GPU 0 NVLinks'. What could not be read is left out.
Inventory = dict[str, Union[int, float, str]]

OF_A_GPU = {
    "memory MiB": "memory_mib",
    "PCIe width": "max_pcie_width",
    "PCIe generation": "max_pcie_generation",
    "NVLinks": "nvlinks",
    "power limit W": "power_limit_watts",
}
# A name that was mistyped in a record would never be compared.
KNOWN = re.compile(
    "processor|threads|cores|sockets|NUMA nodes|memory GiB|InfiniBand|Ethernet|GPUs"
    f"|GPU [0-9]+( ({'|'.join(OF_A_GPU)}|ECC))?"
)


def text_in(file: Path) -> str:
    try:
        return file.read_text(errors="replace").strip()
    except OSError:  # as for the speed of an interface that is down
        return ""


def tally(kinds: list[str]) -> str:
    return ", ".join(f"{n} x {kind}" for kind, n in sorted(Counter(kinds).items())) or "none"


def of_host(processor: str, cpus: set[int], root: Path = Path("/")) -> Inventory:
    """`cpus` are those that the check may use. `root` is where /proc and /sys are."""
    found: Inventory = {"processor": processor, "threads": len(cpus)}
    topologies = [root / f"sys/devices/system/cpu/cpu{cpu}/topology" for cpu in cpus]
    for name, file in (("cores", "thread_siblings_list"), ("sockets", "physical_package_id")):
        if distinct := {text_in(topology / file) for topology in topologies} - {""}:
            found[name] = len(distinct)
    if nodes := list(root.glob("sys/devices/system/node/node[0-9]*")):
        found["NUMA nodes"] = len(nodes)
    if total := re.search(r"^MemTotal:\s*(\d+)", text_in(root / "proc/meminfo"), re.M):
        found["memory GiB"] = round(int(total[1]) / 2**20, 1)
    # Names of ports vary among like nodes, so the ports that are up are counted by their speed.
    found["InfiniBand"] = tally(
        [
            text_in(port / "rate")
            for port in root.glob("sys/class/infiniband/*/ports/*")
            if text_in(port / "state").endswith(" ACTIVE")
        ]
    )
    found["Ethernet"] = tally(
        [
            f"{speed} Mb/s" if (speed := text_in(port / "speed")).isdigit() else "unknown speed"
            for port in root.glob("sys/class/net/*")
            if (port / "device").exists()
            and not (port / "device/physfn").exists()  # a virtual function
            and (text_in(port / "type"), text_in(port / "operstate")) == ("1", "up")
        ]
    )
    return found


def of_gpus(gpus: list[Device], facts: dict[int, Reading]) -> Inventory:
    found: Inventory = {"GPUs": len(gpus)}
    for number, gpu in enumerate(gpus):
        known = facts.get(number, {})
        found[gpu.label] = gpu.hardware
        found |= {f"{gpu.label} {name}": known[k] for name, k in OF_A_GPU.items() if k in known}
        if "has_ecc" in known:
            found[f"{gpu.label} ECC"] = "on" if known["has_ecc"] else "off"
    return found


def part_of(inventory: Inventory, only: str | None) -> Inventory:
    return {
        name: value
        for name, value in inventory.items()
        if not only or name.startswith("GPU") == (only == "gpu")
    }


def is_same(name: str, found: Any, expected: Any) -> bool:
    """Firmware and drivers keep a little memory for themselves, and not always the same."""
    if "memory" in name and not isinstance(found, str) and not isinstance(expected, str):
        return bool(abs(found - expected) <= max(0.01 * expected, 0.3))
    return bool(found == expected)


def differing(found: Inventory, expected: Inventory) -> list[str]:
    """Of the names that both have."""
    return [
        name
        for name, value in expected.items()
        if name in found and found[name] != value and not is_same(name, found[name], value)
    ]


def differences(found: Inventory, expected: Inventory) -> list[str]:
    return [f"{name}: {found[name]}, not {expected[name]}" for name in differing(found, expected)]


def checked(stored: object, place: str) -> Inventory:
    if not isinstance(stored, dict):
        raise Stop(2, f"{place}: 'inventory' must be an object")
    for name, value in stored.items():
        if not (isinstance(value, str) or (type(value) in (int, float) and 0 <= value < 1e15)):
            raise Stop(2, f"{place}: '{name}' of the inventory must be a text or a number")
    return stored


def path_for(directory: Path, inventory: Inventory) -> Path:
    name = f"inventory {inventory['processor']} {inventory.get('GPU 0', '')}"
    return baseline_path(directory, name)


def nearest(directory: Path, found: Inventory, only: str | None) -> tuple[Path, Inventory] | None:
    """The record of nodes with these models, or else the most similar: a model may be the fault."""
    own = path_for(directory, found)
    has_own = only != "cpu" and own.exists()
    records = []
    for path in [own] if has_own else sorted(directory.glob("inventory-*.json")):
        expected = checked(read_json(path, "sonde-inventory").get("inventory"), str(path))
        if unknown := [name for name in expected if not KNOWN.fullmatch(name)]:
            raise Stop(2, f"{path}: an inventory has no '{unknown[0]}'")
        records.append((path, part_of(expected, only)))
    return min(records, key=lambda record: len(differing(found, record[1])), default=None)


def record(directory: Path, inventory: Inventory, **about: object) -> Path:
    path = path_for(directory, inventory)
    write_json(path, "sonde-inventory", **about, inventory=inventory)
    return path

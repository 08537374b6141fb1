"""Reads the GPUs through NVML, and changes nothing. This is a program, which monitor.py starts.

It is a process of its own because a driver in trouble can hang or crash its caller. Each line on
stdin is a request, `describe`, `processes N` or `sample N`, and gets one line of JSON. N is CUDA's
number of a GPU. What NVML does not answer is left out, and is named under `unavailable`.
"""

from __future__ import annotations

import ctypes
import json
import os
import sys
from collections.abc import Callable
from ctypes import byref, c_char_p, c_int, c_uint, c_ulonglong, c_void_p
from typing import Any

# As in nvml.h.
CLOCK_SM, CLOCK_MEM = 1, 2
ERRORS_CORRECTED, ERRORS_UNCORRECTED = 0, 1
VOLATILE_ECC, AGGREGATE_ECC = 0, 1
TEMPERATURE_GPU = 0
THRESHOLD_SLOWDOWN = 1
NVLINK_MAX_LINKS = 18
TEXT_BYTES = 96
MOST_PROCESSES = 1024


class Memory(ctypes.Structure):
    _fields_ = [("total", c_ulonglong), ("free", c_ulonglong), ("used", c_ulonglong)]


class ProcessInfo(ctypes.Structure):
    _fields_ = [
        ("pid", c_uint),
        ("used_memory", c_ulonglong),
        ("gpu_instance", c_uint),
        ("compute_instance", c_uint),
    ]


class Temperature(ctypes.Structure):
    _fields_ = [("version", c_uint), ("sensor", c_int), ("temperature", c_int)]


class Unavailable(Exception):
    pass


class Library:
    def __init__(self, file: str) -> None:
        try:
            self.library = ctypes.CDLL(file)
        except OSError as error:
            raise Unavailable(str(error)) from None

    def call(self, name: str, *arguments: object) -> None:
        if not hasattr(self.library, name):
            raise Unavailable(f"this driver has no {name}")
        if status := getattr(self.library, name)(*arguments):
            if not hasattr(self.library, "nvmlErrorString"):
                raise Unavailable(f"{name}: error {status}")
            self.library.nvmlErrorString.restype = c_char_p
            reason = self.library.nvmlErrorString(status) or b"error"
            raise Unavailable(f"{name}: {reason.decode(errors='replace')}")

    def text(self, name: str, *arguments: object) -> str:
        room = ctypes.create_string_buffer(TEXT_BYTES + 1)
        self.call(name, *arguments, room, TEXT_BYTES)
        return room.value.decode(errors="replace")


def answers(**questions: Callable[[], object]) -> dict[str, Any]:
    found: dict[str, Any] = {"unavailable": {}}
    for key, ask in questions.items():
        try:
            found[key] = ask()
        except Unavailable as cause:
            found["unavailable"][key] = str(cause)
    return found


class Gpu:
    def __init__(self, nvml: Library, bus_id: bytes) -> None:
        self.nvml, self.bus_id = nvml, bus_id

    def handle(self) -> c_void_p:
        handle = c_void_p()
        self.nvml.call("nvmlDeviceGetHandleByPciBusId_v2", self.bus_id, byref(handle))
        return handle

    def call(self, name: str, *arguments: object) -> None:
        self.nvml.call(f"nvmlDeviceGet{name}", self.handle(), *arguments)

    def numbers(self, name: str, count: int) -> list[int]:
        values = [c_uint() for _ in range(count)]
        self.call(name, *map(byref, values))
        return [value.value for value in values]

    def number(self, name: str, *selectors: int, is_wide: bool = False) -> int:
        value = c_ulonglong() if is_wide else c_uint()
        self.call(name, *selectors, byref(value))
        return value.value

    def errors(self, kind: int, counter: int) -> int:
        return self.number("TotalEccErrors", kind, counter, is_wide=True)

    def memory_mib(self) -> int:
        memory = Memory()
        self.call("MemoryInfo", byref(memory))
        return int(memory.total >> 20)

    def nvlinks(self) -> int:
        """Those that are up. A link that the GPU lacks has no state."""
        states, causes = [], []
        for link in range(NVLINK_MAX_LINKS):
            try:
                states.append(self.number("NvLinkState", link))
            except Unavailable as cause:
                causes.append(cause)
        if not states:
            raise causes[0]
        return sum(states)

    def reasons(self) -> int:
        try:
            return self.number("CurrentClocksEventReasons", is_wide=True)
        except Unavailable:  # the name in older drivers
            return self.number("CurrentClocksThrottleReasons", is_wide=True)

    def celsius(self) -> int:
        reading = Temperature(ctypes.sizeof(Temperature) | 1 << 24, TEMPERATURE_GPU)
        try:
            self.call("TemperatureV", byref(reading))
        except Unavailable:  # the call in older drivers
            return self.number("Temperature", TEMPERATURE_GPU)
        return int(reading.temperature)

    def pids(self) -> list[int]:
        count, infos = c_uint(MOST_PROCESSES), (ProcessInfo * MOST_PROCESSES)()
        self.call("ComputeRunningProcesses_v3", byref(count), infos)
        return [info.pid for info in infos[: count.value]]

    def describe(self) -> dict[str, Any]:
        rows = ("corrected", "uncorrected", "pending", "failed")
        return answers(
            bus_id=lambda: self.bus_id.decode(errors="replace"),
            uuid=lambda: self.nvml.text("nvmlDeviceGetUUID", self.handle()),
            vbios=lambda: self.nvml.text("nvmlDeviceGetVbiosVersion", self.handle()),
            memory_mib=self.memory_mib,
            bus_bits=lambda: self.number("MemoryBusWidth"),
            max_sm_mhz=lambda: self.number("MaxClockInfo", CLOCK_SM),
            max_memory_mhz=lambda: self.number("MaxClockInfo", CLOCK_MEM),
            max_pcie_width=lambda: self.number("MaxPcieLinkWidth"),
            max_pcie_generation=lambda: self.number("MaxPcieLinkGeneration"),
            nvlinks=self.nvlinks,
            power_limit_watts=lambda: self.number("EnforcedPowerLimit") // 1000,
            default_power_limit_watts=lambda: self.number("PowerManagementDefaultLimit") // 1000,
            slowdown_celsius=lambda: self.number("TemperatureThreshold", THRESHOLD_SLOWDOWN),
            has_mig=lambda: self.numbers("MigMode", 2)[0] != 0,
            has_ecc=lambda: self.numbers("EccMode", 2)[0] != 0,
            ecc_corrected=lambda: self.errors(ERRORS_CORRECTED, VOLATILE_ECC),
            ecc_uncorrected=lambda: self.errors(ERRORS_UNCORRECTED, VOLATILE_ECC),
            ecc_uncorrected_ever=lambda: self.errors(ERRORS_UNCORRECTED, AGGREGATE_ECC),
            remapped_rows=lambda: dict(zip(rows, self.numbers("RemappedRows", 4))),
            has_pages_to_retire=lambda: self.number("RetiredPagesPendingStatus") != 0,
        )

    def sample(self) -> dict[str, Any]:
        def busy_percent() -> int:
            rates = (c_uint * 2)()  # of the GPU and of its memory
            self.call("UtilizationRates", rates)
            return int(rates[0])

        return answers(
            busy_percent=busy_percent,
            reasons=self.reasons,
            sm_mhz=lambda: self.number("ClockInfo", CLOCK_SM),
            memory_mhz=lambda: self.number("ClockInfo", CLOCK_MEM),
            watts=lambda: self.number("PowerUsage") // 1000,
            celsius=self.celsius,
            pcie_width=lambda: self.number("CurrPcieLinkWidth"),
            pcie_generation=lambda: self.number("CurrPcieLinkGeneration"),
        )


def bus_ids() -> list[bytes]:
    """In CUDA's order, which is not NVML's and follows CUDA_VISIBLE_DEVICES. Makes no context."""
    cuda, count, found = Library("libcuda.so.1"), c_int(), []
    cuda.call("cuInit", 0)
    cuda.call("cuDeviceGetCount", byref(count))
    for number in range(count.value):
        device, room = c_int(), ctypes.create_string_buffer(TEXT_BYTES + 1)
        cuda.call("cuDeviceGet", byref(device), number)
        cuda.call("cuDeviceGetPCIBusId", room, TEXT_BYTES, device)
        found.append(room.value)
    return found


def serve() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a library may print warnings
    try:
        nvml = Library("libnvidia-ml.so.1")
        nvml.call("nvmlInit_v2")
        gpus = [Gpu(nvml, bus_id) for bus_id in bus_ids()]
    except Unavailable as cause:
        print(json.dumps({"problem": str(cause)}), file=replies, flush=True)
        return
    for line in sys.stdin:
        request, _, number = line.strip().partition(" ")
        if request == "describe":
            reply = answers(
                driver=lambda: nvml.text("nvmlSystemGetDriverVersion"),
                gpus=lambda: [gpu.describe() for gpu in gpus],
            )
        elif int(number) >= len(gpus):
            reply = {}
        else:
            gpu = gpus[int(number)]
            reply = gpu.sample() if request == "sample" else answers(pids=gpu.pids)
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    serve()

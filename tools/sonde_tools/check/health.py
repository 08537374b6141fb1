"""Judging a GPU by what NVML has said. These are pure functions of its facts and samples."""

from __future__ import annotations

from .monitor import Reading, Watched

IDLE = 0x1
# The bits of NVML's reasons for lower clocks.
REASONS = {
    0x2: "its application clocks",
    0x4: "its power limit",
    0x8: "a hardware slowdown",
    0x10: "another GPU of its sync boost group",
    0x20: "a thermal slowdown",
    0x40: "a hardware thermal slowdown",
    0x80: "the power brake",
    0x100: "its display clock",
}
# Sound GPUs reach their power limit, and sites set clocks. These reasons mean a fault.
HARMFUL = 0x8 | 0x20 | 0x40 | 0x80
LEAST_BUSY_SAMPLES = 3
LEAST_CLOCK_SHARE = 0.6


def busy(samples: list[Reading]) -> list[Reading]:
    """An idle GPU lowers its clocks and its link by design."""
    return [
        one
        for one in samples
        if one.get("busy_percent", 0) > 0 and not one.get("reasons", 0) & IDLE
    ]


def peak(samples: list[Reading], key: str) -> int | None:
    return max((one[key] for one in samples if key in one), default=None)


def throttling(samples: list[Reading], among: int, least: int) -> list[str]:
    """The reasons that hold in `least` samples, and in a tenth. One may show as clocks change."""
    return [
        name
        for bit, name in REASONS.items()
        if sum(bool(one.get("reasons", 0) & bit & among) for one in samples)
        >= max(least, len(samples) / 10)
    ]


def shortfalls(facts: Reading, samples: list[Reading], clock_share: float) -> list[str]:
    """Where even the best sample is below what the GPU can do."""
    found = []
    for key, share, words in (
        ("sm_mhz", clock_share, "its SM clock reached only {} of {} MHz"),
        ("memory_mhz", clock_share, "its memory clock reached only {} of {} MHz"),
        ("pcie_width", 1, "its PCIe link is x{}, not x{}"),
        ("pcie_generation", 1, "its PCIe link is generation {}, not {}"),
    ):
        best, most = peak(samples, key), facts.get(f"max_{key}")
        if best and most and best < share * most:
            found.append(words.format(best, most))
    return found


def overheating(facts: Reading, samples: list[Reading]) -> list[str]:
    hottest, limit = peak(samples, "celsius"), facts.get("slowdown_celsius")
    is_hot = hottest and limit and hottest >= limit
    return [f"it reached {hottest} C, and slows down at {limit}"] if is_hot else []


def lowered_power(facts: Reading) -> list[str]:
    limit, default = facts.get("power_limit_watts"), facts.get("default_power_limit_watts")
    is_lowered = limit and default and limit < default
    return [f"its power limit is {limit} W, not {default}"] if is_lowered else []


def memory_faults(facts: Reading) -> list[str]:
    rows = facts.get("remapped_rows", {})
    faults = {
        f"uncorrected ECC errors since the driver was loaded: {facts.get('ecc_uncorrected')}": (
            facts.get("ecc_uncorrected")
        ),
        "remapping a row of its memory has failed": rows.get("failed"),
        "a row of its memory waits to be remapped, which takes a reset": rows.get("pending"),
        "a page of its memory waits to be retired": facts.get("has_pages_to_retire"),
    }
    return [words for words, holds in faults.items() if holds]


def faults(facts: Reading, samples: list[Reading]) -> list[str]:
    found = memory_faults(facts) + overheating(facts, samples)
    if len(loaded := busy(samples)) >= LEAST_BUSY_SAMPLES:
        found += [f"it was throttled by {why}" for why in throttling(loaded, HARMFUL, 2)]
        found += shortfalls(facts, samples, LEAST_CLOCK_SHARE)
    return found


def remarks(facts: Reading, samples: list[Reading]) -> list[str]:
    """What is worth knowing of a GPU, and is no fault."""
    rows = facts.get("remapped_rows", {})
    counts = {
        "corrected ECC errors": facts.get("ecc_corrected"),
        "remapped rows": rows.get("corrected", 0) + rows.get("uncorrected", 0),
    }
    peaks = [
        f"{best} {unit}"
        for key, unit in (("sm_mhz", "MHz"), ("watts", "W"), ("celsius", "C"))
        if (best := peak(samples, key)) is not None
    ]
    found = [f"up to {', '.join(peaks)}"] if peaks else []
    found += [f"{name}: {count}" for name, count in counts.items() if count] + lowered_power(facts)
    topics = {
        "ECC errors": "ecc_uncorrected" in facts,
        "remapped rows": "remapped_rows" in facts or "has_pages_to_retire" in facts,
        "temperature": peak(samples, "celsius") is not None,
        "throttle reasons": peak(samples, "reasons") is not None,
        "clocks": peak(samples, "sm_mhz") is not None,
        "PCIe link": peak(samples, "pcie_width") is not None,
        "its state under load": len(busy(samples)) >= LEAST_BUSY_SAMPLES,
    }
    unknown = [topic for topic, is_known in topics.items() if not is_known]
    return found + ([f"unavailable: {', '.join(unknown)}"] if unknown else [])


def is_known(facts: Reading, samples: list[Reading]) -> bool:
    """Whether NVML has said anything by which the GPU could have failed."""
    of_memory = {"ecc_uncorrected", "remapped_rows", "has_pages_to_retire"}
    return bool(of_memory & facts.keys()) or len(busy(samples)) >= LEAST_BUSY_SAMPLES


def causes(facts: Reading, watched: Watched, is_gpu: bool) -> list[str]:
    """What may explain a slow run."""
    if not is_gpu:
        is_shared = watched.others_share >= 0.1
        return [f"other processes took {watched.others_share:.0%} of the cores"] * is_shared
    found = []
    if watched.other_pids:
        pids = ", ".join(map(str, watched.other_pids[:5]))
        found.append(f"another process is on the GPU (pid {pids})")
    if loaded := busy(watched.samples):
        reasons = throttling(loaded, ~IDLE, 1)
        found += [f"it was throttled by {why}" for why in reasons]
        found += lowered_power(facts) if REASONS[0x4] in reasons else []
        found += shortfalls(facts, watched.samples, 0.9)
    return found + overheating(facts, watched.samples)

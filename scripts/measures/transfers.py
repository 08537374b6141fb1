"""transfer's ring against plain copies."""

from __future__ import annotations

from .bench import Bench, row


def ring(bench: Bench) -> None:
    for mode in ("to-device", "to-host"):
        result = bench.result(f"transfer -m {mode} --repeat {bench.rounds}")
        figures = result["figures"]
        ours = figures["pageable_ring.rate"]
        row(f"**{mode}, on {result['device']} with {result['parameters']['threads']} threads**", "")
        for what, key in (
            ("pageable `cudaMemcpy`", "pageable_blocking"),
            ("pinned", "pinned_async"),
        ):
            theirs = figures[f"{key}.rate"]
            row(
                f"the ring against {what}",
                f"{ours / 1e9:.1f} GB/s",
                f"{theirs / 1e9:.1f} GB/s",
                ours / theirs,
            )

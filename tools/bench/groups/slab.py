# SPDX-License-Identifier: MIT
"""The slab cache's speed beside malloc's under steady loads."""

from pathlib import Path

from heap import contenders
from model import Group, Row

SIZES = (64, 200)

# A title, then slab.c's workload, live objects a thread, and threads.
WORKLOADS = (
    ("pair", "pair", 1, 1),
    ("bursts of 1,000", "burst", 1_000, 1),
    ("random among 4,000", "replace", 4_000, 1),
    ("random among 250,000", "replace", 250_000, 1),
    ("2 threads, random among 4,000", "replace", 4_000, 2),
    ("2 threads, random among 250,000", "replace", 250_000, 2),
    ("million up and down", "burst", 1_000_000, 1),
    ("freed by another thread", "handoff", 4_096, 2),
)


def group(programs: Path) -> Group:
    rows = [
        Row(
            f"{title}, {size} B",
            "ns",
            contenders(programs / "slab", name, size, live, threads),
            in_mean=True,
        )
        for title, name, live, threads in WORKLOADS
        for size in SIZES
    ]
    return Group("Slab cache: steady loads", rows, repeat=3, headline="steady")

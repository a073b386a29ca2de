# SPDX-License-Identifier: MIT
"""Workloads that a slab cache might be bad at, beside the same peers."""

from pathlib import Path

from heap import contenders
from model import Group, Row

# A title, then slab_hard.c's workload.
WORKLOADS = (
    ("20 caches in turn, 16 to 1,024 B", "mixed"),
    ("8 threads on 2 cores, bursts of 10,000", "crowd-bursts"),
    ("8 threads on 2 cores, sharing 32,000", "crowd-swaps"),
    ("costly constructor, bursts of 1,000", "constructed"),
    ("bulk calls of 32, bursts of 1,024", "bulk"),
)

# Beside the floor, which is a bare thread-local free list: a title, then slab.c's workload and
# live objects.
FLOOR = (("pair", "pair", 1), ("random among 4,000", "replace", 4_000))


def group(programs: Path) -> Group:
    rows = [
        Row(title, "ns a pair", contenders(programs / "slab_hard", name))
        for title, name in WORKLOADS
    ]
    large = contenders(programs / "slab", "replace", 64, 2_500_000, 1)
    rows.append(Row("random among 2,500,000", "ns a pair", large))
    for title, name, live in FLOOR:
        floor = contenders(programs / "slab", name, 64, live, 1, peers=["floor"])
        rows.append(Row(f"beside a bare free list: {title}", "ns a pair", floor))
    return Group("Slab cache: hard cases", rows, repeat=3)

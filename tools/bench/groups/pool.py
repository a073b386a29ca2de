# SPDX-License-Identifier: MIT
"""The handle pool beside plf::colony and a bare array, and the static list at two capacities."""

from collections.abc import Iterator
from pathlib import Path

from model import Contender, Group, Role, Row

COUNTS = (10_000, 1_000_000)

# A title, pool.cpp's workload and metric, and the peer.
TIMED = (
    ("fill", "fill", "add", "colony"),
    ("remove in random order", "fill", "remove", "colony"),
    ("remove and add at random", "steady", "time", "colony"),
    ("iterate, 100% live", "iterate", "100", "colony"),
    ("iterate, 50% live", "iterate", "50", "colony"),
    ("iterate, 1% live", "iterate", "1", "colony"),
    ("checked get in random order", "get", "time", "array"),
)


def pair(program: str, peer: str, workload: str, count: int) -> list[Contender]:
    return [
        Contender("inlay", (program, "inlay", workload, str(count)), Role.OURS),
        Contender(peer, (program, peer, workload, str(count))),
    ]


def rows(program: str) -> Iterator[Row]:
    for title, workload, metric, peer in TIMED:
        for count in COUNTS:
            contenders = pair(program, peer, workload, count)
            yield Row(f"{title}, {count:,}", "ns", contenders, metric=metric)
    for count in COUNTS:
        yield Row(
            f"overhead a slot, {count:,}",
            "B",
            pair(program, "colony", "overhead", count),
            metric="bytes",
            compared=False,
        )
    for title, workload in (("at the front", "stack"), ("as a queue", "queue")):
        yield Row(
            f"static list of 100,000, push and pop {title}",
            "ns",
            [
                Contender("inlay", (program, "list", workload, "100000"), Role.OURS),
                Contender("capacity 10", (program, "list", workload, "10")),
            ],
        )


def group(programs: Path) -> Group:
    return Group("Handle pool and static list: 64-byte objects", list(rows(str(programs / "pool"))))

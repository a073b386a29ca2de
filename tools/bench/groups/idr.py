# SPDX-License-Identifier: MIT
"""The idr beside JudyL, with dense and with sparse ids."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

from model import Command, Contender, Group, Role, Row

LOADS = list(product(("dense", "sparse"), (1_000, 1_000_000)))
# The idr at its worst: most of its lists have just been spread over a branch each.
LOADS.insert(3, ("sparse", 150_000))
TIMES = {
    "hit": "hit",
    "miss": "miss",
    "add": "fill",
    "remove": "remove in random order",
    "churn": "remove and add at random",
}
SIZES = {"full": "memory an id", "thinned": "memory an id, 1% left"}
# glibc counts the blocks in a thread's cache as in use.
UNCACHED = ("env", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0")


def contenders(program: Command, *workload: str) -> list[Contender]:
    return [
        Contender("inlay", (*program, "inlay", *workload), Role.OURS),
        Contender("judy", (*program, "judy", *workload)),
    ]


def rows(program: str) -> Iterator[Row]:
    for metric, (shape, count) in product(TIMES, LOADS):
        both = contenders((program,), shape, "time", str(count))
        yield Row(f"{TIMES[metric]}, {shape}, {count:,}", "ns", both, metric=metric)
    for metric, (shape, count) in product(SIZES, LOADS):
        both = contenders((*UNCACHED, program), shape, "memory", str(count))
        yield Row(f"{SIZES[metric]}, {shape}, {count:,}", "B", both, metric=metric, once=True)


def group(programs: Path) -> Group:
    return Group("Idr: 32-bit ids to pointers", list(rows(str(programs / "idr"))), repeat=3)

# SPDX-License-Identifier: MIT
"""The red-black tree beside libbsd's tree.h and Boost.Intrusive."""

from collections.abc import Iterator
from pathlib import Path

from model import Contender, Group, Role, Row

COUNTS = (1_000, 1_000_000)


def contenders(program: str, ours: str, count: int) -> list[Contender]:
    return [
        Contender("inlay", (program, ours, str(count)), Role.OURS),
        Contender("BSD", (program, "bsd", str(count))),
        Contender("Boost", (program, "boost", str(count))),
    ]


def rows(program: str) -> Iterator[Row]:
    for metric in ("find", "insert", "erase"):
        for count in COUNTS:
            field = contenders(program, "inlay", count)
            yield Row(f"{metric}, {count:,}", "ns", field, metric=metric)
    for count in COUNTS:
        singly = Contender("inlay, singly", (program, "inlay", str(count)))
        field = [*contenders(program, "batched", count), singly]
        yield Row(f"find 16 at once, {count:,}", "ns", field, metric="find")


def group(programs: Path) -> Group:
    title = "Red-black tree: 64-byte objects, random 64-bit keys"
    return Group(title, list(rows(str(programs / "tree"))), repeat=3)

# SPDX-License-Identifier: MIT
"""The red-black tree beside libbsd's tree.h and Boost.Intrusive."""

from collections.abc import Iterator
from pathlib import Path

from model import Contender, Group, Role, Row

COUNTS = (1_000, 1_000_000)


def rows(program: str) -> Iterator[Row]:
    for metric in ("find", "insert", "erase"):
        for count in COUNTS:
            contenders = [
                Contender("inlay", (program, "inlay", str(count)), Role.OURS),
                Contender("BSD", (program, "bsd", str(count))),
                Contender("Boost", (program, "boost", str(count))),
            ]
            yield Row(f"{metric}, {count:,}", "ns", contenders, metric=metric)


def group(programs: Path) -> Group:
    title = "Red-black tree: 64-byte objects, random 64-bit keys"
    return Group(title, list(rows(str(programs / "tree"))), repeat=3)

# SPDX-License-Identifier: MIT
"""The list beside TAILQ and Boost.Intrusive."""

from collections.abc import Iterator
from pathlib import Path

from model import Contender, Group, Role, Row

COUNTS = (1_000, 1_000_000)
LINKS = {"add": "add at the back", "delete": "delete in random order", "walk": "walk"}


def contenders(program: str, workload: str, count: int, *peers: str) -> list[Contender]:
    return [
        Contender("inlay", (program, "inlay", workload, str(count)), Role.OURS),
        *(Contender(peer, (program, peer.lower(), workload, str(count))) for peer in peers),
    ]


def rows(program: str) -> Iterator[Row]:
    for metric, title in LINKS.items():
        for count in COUNTS:
            field = contenders(program, "links", count, "TAILQ", "Boost")
            yield Row(f"{title}, {count:,}", "ns", field, metric=metric)
    for count in COUNTS:
        field = contenders(program, "sort", count, "Boost")
        yield Row(f"sort, {count:,}", "ns", field, metric="sort")


def group(programs: Path) -> Group:
    return Group("List: scattered 64-byte objects, time a node", list(rows(str(programs / "list"))))

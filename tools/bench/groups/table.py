# SPDX-License-Identifier: MIT
"""The hash table beside uthash, GLib, Abseil and a pre-sized Boost.Intrusive table."""

from collections.abc import Iterator
from pathlib import Path

from model import Contender, Group, Role, Row

COUNTS = (1_000, 1_000_000)
GROWING = ("uthash", "glib", "abseil")
# "boost" has a bucket an entry, rounded up to a power of two; "boost-2x" has two, as inlay has.
PRESIZED = ("boost", "boost-2x")


def contenders(program: str, count: int, *peers: str) -> list[Contender]:
    return [
        Contender("inlay", (program, "inlay", str(count)), Role.OURS),
        *(Contender(peer, (program, peer, str(count))) for peer in peers),
    ]


def rows(program: str) -> Iterator[Row]:
    for metric in ("hit", "miss"):
        for count in COUNTS:
            everyone = contenders(program, count, *PRESIZED, *GROWING)
            yield Row(f"{metric}, {count:,}", "ns", everyone, metric=metric)
    for count in COUNTS:
        ours = Contender("inlay", (program, "batched", str(count)), Role.OURS)
        singly = Contender("inlay, singly", (program, "inlay", str(count)))
        peers = contenders(program, count, *PRESIZED, *GROWING)[1:]
        yield Row(f"16 hits at once, {count:,}", "ns", [ours, *peers, singly], metric="burst")
    for count in COUNTS:
        growing = contenders(program, count, *GROWING)
        yield Row(f"slowest insert while growing to {count:,}", "us", growing, metric="slowest")


def group(programs: Path) -> Group:
    title = "Hash table: 64-byte objects, random 64-bit keys"
    return Group(title, list(rows(str(programs / "table"))), repeat=3)

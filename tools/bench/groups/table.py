# SPDX-License-Identifier: MIT
"""The hash table beside uthash, GLib, Abseil and a pre-sized Boost.Intrusive table."""

from collections.abc import Iterator
from pathlib import Path

from model import Contender, Group, RatioBar, Role, Row

COUNTS = (1_000, 1_000_000)
GROWING = ("uthash", "glib", "abseil")
HIT_BARS = (RatioBar(at_least=3, against=("uthash",)), RatioBar(at_least=1 / 1.15))


def contenders(
    program: str, count: int, peers: tuple[str, ...], references: tuple[str, ...] = ()
) -> list[Contender]:
    roles = ((("inlay",), Role.OURS), (peers, Role.PEER), (references, Role.REFERENCE))
    return [
        Contender(name, (program, name, str(count)), role)
        for names, role in roles
        for name in names
    ]


def rows(program: str) -> Iterator[Row]:
    # "boost" has a bucket an entry, rounded up to a power of two; "boost-2x" has two, as inlay has.
    for metric, bars in (("hit", HIT_BARS), ("miss", (RatioBar(at_least=1.5),))):
        for count in COUNTS:
            everyone = contenders(program, count, ("boost",), ("boost-2x", *GROWING))
            yield Row(f"{metric}, {count:,}", "ns", everyone, metric=metric, bars=bars)
    for count in COUNTS:
        growing = contenders(program, count, GROWING)
        title = f"slowest insert while growing to {count:,}"
        yield Row(title, "us", growing, metric="slowest", bars=[RatioBar(at_least=50)])


def group(programs: Path) -> Group:
    title = "Hash table: 64-byte objects, random 64-bit keys"
    return Group(title, list(rows(str(programs / "table"))), repeat=3)

# SPDX-License-Identifier: MIT
"""Longest match by the trie, beside one hash table for each prefix length."""

from collections.abc import Iterator
from pathlib import Path

from model import Contender, Group, Role, Row

COUNTS = (1_000, 1_000_000)


def rows(program: str) -> Iterator[Row]:
    for metric, title in (("single", "one by one"), ("batch", "16 at once")):
        for count in COUNTS:
            for family in "46":
                ours = Contender("inlay", (program, "trie", family, str(count)), Role.OURS)
                peers = ("tables", "tables-many") if metric == "batch" else ("tables",)
                others = [Contender(peer, (program, peer, family, str(count))) for peer in peers]
                workload = f"IPv{family}, {count:,}, {title}"
                yield Row(workload, "ns", [ours, *others], metric=metric)


def group(programs: Path) -> Group:
    return Group("Trie: longest match", list(rows(str(programs / "trie"))), repeat=3)

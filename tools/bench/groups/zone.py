# SPDX-License-Identifier: MIT
"""Zones beside malloc: under Lua and SQLite, call by call, and in compaction."""

from pathlib import Path

from heap import contenders
from model import Contender, Group, Row

PAIR, NODE = "ns a pair", "ns a node"

# A title, then the arguments of zone.c.
HOOKS = (
    ("Lua, trees", "lua trees"),
    ("Lua, records", "lua records"),
    ("SQLite", "sqlite 30000"),
)
CALLS = (("pair", "pair"), ("random among 4,000", "replace"))
SIZES = (("64 B", "constant"), ("16 to 512 B", "varying"))

# A title, a unit, the order of the list, then the metric to read.
COMPACTION = (
    ("resident over objects and buckets", "x", "shuffled", "over-live"),
    ("resident over objects alone", "x", "shuffled", "over-objects"),
    ("the pass and shrink, or a purge", "ms", "shuffled", "time"),
    ("walk before, shuffled list", NODE, "shuffled", "before"),
    ("walk after, shuffled list", NODE, "shuffled", "after"),
    ("walk before, ordered list", NODE, "ordered", "before"),
    ("walk after, ordered list", NODE, "ordered", "after"),
)


def group(programs: Path) -> Group:
    program = programs / "zone"
    rows = [
        Row(f"{title}: {what}", unit, contenders(program, *args.split()), metric=metric)
        for title, args in HOOKS
        for what, unit, metric in (("time", "ms", "time"), ("peak memory", "MiB", "peak"))
    ]
    rows += [
        Row(f"sized {title}, {label}", PAIR, contenders(program, call, sizes))
        for title, call in CALLS
        for label, sizes in SIZES
    ]
    for title, call in CALLS:
        ours = contenders(program, call, "constant", peers=())
        cache = Contender("cache", (f"{program}-inlay", call, "cache"))
        rows.append(Row(f"beside a cache: {title}, 64 B", PAIR, [*ours, cache]))
    compaction = [
        Row(
            f"compaction: {title}",
            unit,
            contenders(program, "compact", order),
            metric=metric,
            once=True,
            drawn=metric == "over-live",
        )
        for title, unit, order, metric in COMPACTION
    ]
    return Group("Zones and compaction", rows + compaction, repeat=3)

# SPDX-License-Identifier: MIT
"""What a region costs beside memcpy(), and what a world takes in memory."""

from pathlib import Path

from model import Contender, Group, Role, Row

REGIONS = {"plain": "at rest", "moving": "all moving", "linked": "a reference in each"}
BUDGET_MIB = 16


def group(programs: Path) -> Group:
    def ours(*arguments: object) -> Contender:
        return Contender("inlay", (str(programs / "world"), *map(str, arguments)), Role.OURS)

    def alone(workload: str, unit: str, who: Contender, metric: str) -> Row:
        return Row(workload, unit, [who], metric=metric)

    copy = Contender("memcpy", (str(programs / "world"), "memcpy"))
    growth = ours("growth")
    rows = [
        Row(f"begin and end, 10,000 records, {title}", "us", [ours(name), copy])
        for name, title in REGIONS.items()
    ]
    rows += [
        alone("the same box, world of 100,000", "us", growth, "same-small"),
        alone("the same box, world of 10,000,000", "us", growth, "same-large"),
        alone("the same box, large world over small", "x", growth, "same"),
        alone("a random box, world of 100,000", "us", growth, "random-small"),
        alone("a random box, world of 10,000,000", "us", growth, "random-large"),
        alone("a random box, large world over small", "x", growth, "random"),
        alone("resident over payload, 100 a chunk", "x", ours("dense"), "ratio"),
        alone("resident, a chunk of one record", "B", ours("sparse"), "bytes"),
        alone(
            f"peak resident over a budget of {BUDGET_MIB} MiB, ten times that in SQLite",
            "x",
            ours("budget", BUDGET_MIB, programs / "world.db"),
            "ratio",
        ),
    ]
    return Group("World: records of 64 bytes", rows, repeat=2)

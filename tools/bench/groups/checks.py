# SPDX-License-Identifier: MIT
"""What the checks that may stay on in production cost, under the steady loads."""

from pathlib import Path

from groups.slab import SIZES, WORKLOADS
from heap import PEERS
from model import Contender, Group, Role, Row

# A column, then its build of slab.c and its INLAY_DEBUG.
VARIANTS = {
    "plain": ("inlay", "off"),
    "typed": ("typed", "off"),
    "links": ("linked", "off"),
    "checked": ("inlay", "free"),
    "sampled": ("inlay", "sample=10000,guard"),
}

# Those of WORKLOADS in which the calls take the time, and not the memory.
FEW = WORKLOADS[:3]


def group(programs: Path) -> Group:
    def row(title: str, args: tuple[str | int, ...], ours: str, rivals: list[str]) -> Row:
        def contender(name: str) -> Contender:
            build, words = VARIANTS.get(name, (name, "off"))
            command = ("env", f"INLAY_DEBUG={words}", f"{programs}/checks-{build}", *map(str, args))
            if name == ours:
                return Contender("inlay", command, Role.OURS)
            return Contender(name, command)

        return Row(title, "ns a pair", [contender(name) for name in (ours, *rivals)])

    comparisons = (
        ("checked, beside glibc", "checked", ["glibc"], WORKLOADS, SIZES),
        ("checked, beside all", "checked", PEERS, FEW, SIZES[:1]),
        ("sampled, beside checked", "sampled", ["checked"], WORKLOADS, SIZES[:1]),
        ("typed links, beside plain", "typed", ["plain"], FEW, SIZES[:1]),
        ("untyped links, beside all", "links", PEERS, FEW, SIZES[:1]),
    )
    rows = [
        row(f"{prefix}: {title}, {size} B", (name, size, live, threads), ours, rivals)
        for prefix, ours, rivals, workloads, sizes in comparisons
        for title, name, live, threads in workloads
        for size in sizes
    ]
    return Group("Slab cache: checks", rows, repeat=3)

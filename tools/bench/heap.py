# SPDX-License-Identifier: MIT
"""The allocators of heap.h as contenders."""

from pathlib import Path

from model import Contender, Role

PEERS = ("glibc", "tcmalloc", "mimalloc", "jemalloc")


def contenders(program: Path, *args: str | int, floor: bool = False) -> list[Contender]:
    """Each allocator's build of a program, all with the same arguments."""
    roles = {"inlay": Role.OURS} | dict.fromkeys(PEERS, Role.PEER)
    if floor:
        roles["floor"] = Role.REFERENCE
    return [Contender(name, (f"{program}-{name}", *map(str, args)), roles[name]) for name in roles]

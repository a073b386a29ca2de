# SPDX-License-Identifier: MIT
"""The allocators of heap.h as contenders."""

import os
from collections.abc import Sequence
from pathlib import Path

from model import Contender, Role

# bench.mk says which it has built. These four are always there.
PEERS = os.environ.get("BENCH_HEAP_PEERS", "glibc tcmalloc mimalloc jemalloc").split()


def contenders(program: Path, *args: str | int, peers: Sequence[str] = PEERS) -> list[Contender]:
    """Each allocator's build of a program, all with the same arguments."""
    roles = {"inlay": Role.OURS} | dict.fromkeys(peers, Role.PEER)
    return [Contender(name, (f"{program}-{name}", *map(str, args)), roles[name]) for name in roles]

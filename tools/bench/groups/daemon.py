# SPDX-License-Identifier: MIT
"""The sample cache server beside memcached, over loopback. server.py takes the figures."""

import sys
from pathlib import Path

import server
from model import Better, Contender, Group, Role, Row


def group(programs: Path) -> Group:
    def contenders(workload: str) -> list[Contender]:
        driver = (sys.executable, "-B", server.__file__, workload)
        return [
            Contender("cached", (*driver, str(programs.parent / "samples/cached")), Role.OURS),
            Contender("memcached", (*driver, str(programs / "memcached"))),
        ]

    memory = contenders("memory")
    shift = contenders("shift")
    shifting = f"shifting sizes in {server.SHIFT_MEGABYTES} MiB"
    flushed = f"{server.SETTLE_SECONDS} s after flush_all"
    rows = [
        Row(
            f"memcaslap, 90% gets, {server.CONNECTIONS} connections",
            "kops/s",
            contenders("load"),
            Better.HIGHER,
            metric="throughput",
        ),
        Row(f"resident per item of {server.ITEM_BYTES} B", "B", memory, metric="item"),
        Row(f"resident with {server.ITEMS:,} items", "MiB", memory, metric="full"),
        Row(f"resident {flushed}", "MiB", memory, metric="flushed"),
        Row(
            f"share of the fill still resident {flushed}",
            "%",
            memory,
            metric="retained",
            compared=False,
        ),
        Row(f"{shifting}: peak resident over the budget", "x", shift, metric="peak"),
        Row(f"{shifting}: values still stored", "MiB", shift, Better.HIGHER, metric="stored"),
        Row(f"{shifting}: hot bytes still stored", "%", shift, Better.HIGHER, metric="hot"),
    ]
    title = f"Cache server: {server.THREADS} threads, {server.MEGABYTES} MiB"
    return Group(title, rows, repeat=2)  # a round takes about 25 s

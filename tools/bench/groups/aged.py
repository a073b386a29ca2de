# SPDX-License-Identifier: MIT
"""The slab cache beside malloc, under the loads of a program that has been up for a while."""

from pathlib import Path

from heap import contenders
from model import Group, Row

PAIR, OBJECT, CALL = "ns a pair", "ns an object", "ns a call"

# A title, a unit, then the arguments of aged.c. These rows make the mean.
THROUGHPUT = (
    ("a tenth of 10,000 expires, 64 B", PAIR, "expire 64 10000"),
    ("a tenth of 100,000 expires, 200 B", PAIR, "expire 200 100000"),
    ("a tenth of 500,000 expires, 64 B", PAIR, "expire 64 500000"),
    ("shuffled million: whole cycle", OBJECT, "shuffled"),
    ("2 threads, bursts of 50,000", PAIR, "bursts 64 50000 2 0 0"),
    ("limited, up to the limit", PAIR, "bursts 64 1000 1 1000 0"),
    ("limited, up to the limit, 2 threads", PAIR, "bursts 64 1000 2 2000 0"),
    ("limited, well under the limit", PAIR, "bursts 64 1000 1 100000 0"),
    ("limited, well under the limit, 2 threads", PAIR, "bursts 64 1000 2 100000 0"),
    ("neighbours on 2 threads, 16 B", PAIR, "neighbours 16 64 0 0"),
)

# The same, then the metric to read.
DETAIL = (
    ("shuffled million: free", OBJECT, "shuffled", "free"),
    ("shuffled million: reallocate", OBJECT, "shuffled", "alloc"),
    ("shuffled million: walk as a list", OBJECT, "shuffled", "walk"),
    ("up to the limit, 2 threads, rough peak", PAIR, "bursts 64 1000 2 2000 1", "time"),
    ("well under the limit, 2 threads, rough peak", PAIR, "bursts 64 1000 2 100000 1", "time"),
    ("neighbours, dealt to seasoned threads", PAIR, "neighbours 16 64 0 1", "time"),
    ("the same with IL_CACHE_HWALIGN", PAIR, "neighbours 16 64 1 1", "time"),
    ("99.9th percentile of a free", CALL, "latency", "free-99.9"),
    ("99.99th percentile of a free", CALL, "latency", "free-99.99"),
    ("99.99th percentile of an alloc", CALL, "latency", "alloc-99.99"),
)
MEMORY = (
    ("peak memory over six phases", "x peak live", "phases", "peak"),
    ("memory after a purge, 64 idle threads", "MiB", "idle", "resident"),
)


def group(programs: Path) -> Group:
    program = programs / "aged"
    rows = [
        Row(title, unit, contenders(program, *args.split()), in_mean=True)
        for title, unit, args in THROUGHPUT
    ]
    rows += [
        Row(title, unit, contenders(program, *args.split()), metric=metric, once=kind is MEMORY)
        for kind in (DETAIL, MEMORY)
        for title, unit, args, metric in kind
    ]
    return Group("Slab cache: aged loads", rows, repeat=3, headline="aged")

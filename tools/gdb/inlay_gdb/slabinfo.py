# SPDX-License-Identifier: MIT
"""The table of il_cache_print_slabinfo(), counted as lib/slab/report/stats.c counts."""

from typing import Iterator

import gdb

from . import caches

HEADER = ("slabinfo - version: 2.1\n"
          "# name            <active_objs> <num_objs> <objsize> <objperslab> <pagesperslab>"
          " : tunables <limit> <batchcount> <sharedfactor>"
          " : slabdata <active_slabs> <num_slabs> <sharedavail>")


def _live(cache: gdb.Value) -> int:
    """As il_cache_stats() counts them."""
    stacks = [caches.depot_stack(cache), *map(caches.magazine_stack, caches.magazines(cache))]
    cached = sum(len(stack.indexes) for stack in stacks)
    return max(int(cache["held"]) - int(cache["making"]) - cached, 0)


def _row(cache: gdb.Value, page: int) -> str:
    own, cells, size = cache["slabs"], int(cache["slab_cells"]), int(cache["slab_bytes"])
    out = int(own["count"]) * cells - int(own["free_cells"])
    spare_slabs = (int(cache["share"]["bytes"]) + size - 1) // size
    slabs = int(own["count"]) + spare_slabs
    live = _live(cache)
    # base_rounds is at most twice IL_BATCH, so report_add_row()'s bound on this never applies.
    batch = int(cache["base_rounds"]) // 2
    return (f"{caches.name(cache):17} {live:6} {max(slabs * cells, live):6}"
            f" {int(cache['stride']):6} {cells:4} {size // page:4}"
            f" : tunables {int(cache['max_rounds']):4} {batch:4} {0:4}"
            f" : slabdata {int(own['count']) - int(own['nr_empty']):6} {slabs:6}"
            f" {max(out - live, 0):6}")


def lines() -> Iterator[str]:
    every_cache, page = caches.every_cache(), caches.page_size()
    yield HEADER
    for cache in every_cache:
        if not cache["dying"]:
            yield _row(cache, page)

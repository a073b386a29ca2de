# SPDX-License-Identifier: MIT
"""The table of il_cache_print_slabinfo(), counted as lib/slab/report/stats.c counts."""

from typing import Iterator, List

import gdb

from . import caches

HEADER = ("slabinfo - version: 2.1\n"
          "# name            <active_objs> <num_objs> <objsize> <objperslab> <pagesperslab>"
          " : tunables <limit> <batchcount> <sharedfactor>"
          " : slabdata <active_slabs> <num_slabs> <sharedavail>")


def _live(cache: gdb.Value, threads: List[caches.Thread]) -> int:
    live, cache_id = int(cache["live"]), int(cache["id"])
    if not cache["counted"]:
        for slot in (t.slots[cache_id] for t in threads if cache_id < t.nr_slots):
            live += int(slot["tally"]) - sum(m.rounds for m in caches.slot_magazines(slot))
    return max(live, 0)


def _row(cache: gdb.Value, threads: List[caches.Thread], page: int) -> str:
    slabs, cells = int(cache["slabs"]["count"]), int(cache["slab_cells"])
    out = slabs * cells - int(cache["slabs"]["free_cells"])
    live = _live(cache, threads)
    if caches.mode(cache) != "passthrough":
        live = min(live, out)
    return (f"{caches.name(cache):17} {live:6} {max(slabs * cells, live):6}"
            f" {int(cache['stride']):6} {cells:4} {int(cache['slab_bytes']) // page:4}"
            f" : tunables {int(cache['max_rounds']):4} {int(cache['max_batch']):4} {0:4}"
            f" : slabdata {slabs - int(cache['slabs']['nr_empty']):6} {slabs:6}"
            f" {max(out - live, 0):6}")


def lines() -> Iterator[str]:
    registry = caches.Registry()
    threads, page = registry.threads(), caches.page_size()
    yield HEADER
    for cache in registry.caches():
        if not cache["dying"]:
            yield _row(cache, threads, page)

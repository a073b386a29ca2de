# SPDX-License-Identifier: MIT
"""From an address to its cache, its object, and what has become of that object."""

import re
from typing import Iterator, Optional

import gdb

from . import caches, lists

# IL_UNIT_SHIFT, which -g leaves out as it does every macro.
UNIT_SHIFT = 16


def _holds(span: gdb.Value, address: int) -> bool:
    return 0 <= address - int(span["base"]) < int(span["bytes"])


def _find_slab(cache: gdb.Value, address: int) -> Optional[gdb.Value]:
    """By the cache's list: the shape of the address map is in macros, which -g leaves out."""
    return next((slab for slab in caches.slabs(cache) if _holds(slab["span"], address)), None)


def _record(slab: gdb.Value, index: int) -> gdb.Value:
    address = int(slab["side"]) + index * int(slab["cache"]["side_bytes"])
    return lists.pointer(address, gdb.lookup_type("struct il_record")).dereference()


def _sample(slab: gdb.Value, index: int, cell: int) -> Optional[gdb.Value]:
    """The struct il_sample of a cell, if it has one."""
    if not int(slab["samples"]):
        return None
    bits = slab["bitmap"].type.target().sizeof * 8
    sample = slab["samples"][index // bits]["first"]
    for _ in range(bits):
        if not int(sample):
            break
        if int(sample["hidden_cell"]) ^ cell == (1 << bits) - 1:
            return sample.dereference()
        sample = sample["next"]
    return None


def _gdb_thread(thread: gdb.Value) -> Optional[int]:
    """gdb's number for it. Only thread-local storage tells, and gdb cannot always read that."""
    symbol = caches.variable("il_self")
    if symbol is None:
        return None
    selected, frame = gdb.selected_thread(), gdb.selected_frame()
    try:
        for candidate in gdb.selected_inferior().threads():
            candidate.switch()
            if int(symbol.value(gdb.newest_frame())) == int(thread):
                return candidate.num
    except gdb.error:
        pass
    finally:
        selected.switch()
        frame.select()
    return None


def _thread_name(thread: gdb.Value) -> str:
    """@thread points to a struct il_thread, or is NULL for a magazine that has lost its owner."""
    if not int(thread):
        return "no thread"
    if thread["gone"]:
        return "a thread that did not survive fork()"
    try:
        number = _gdb_thread(thread)
    except gdb.error:
        number = None
    return f"thread {number}" if number else f"a thread (struct il_thread at {int(thread):#x})"


def _quarantined(cache: gdb.Value, cell: int) -> bool:
    """Follows the queue from its oldest cell. The last one's link is stale."""
    stride, count = int(cache["stride"]), int(cache["quarantine"]["count"])
    if not count:
        return False
    size = int(cache["slab_bytes"])
    slabs = {int(slab["span"]["base"]): slab for slab in caches.slabs(cache)}
    at = int(cache["quarantine"]["first"])
    for _ in range(min(count, len(slabs) * int(cache["slab_cells"]))):
        if at == cell:
            return True
        # Slabs of many cells are aligned to their size, and any other starts with its one cell.
        base = at if at in slabs else at - at % size
        if base not in slabs:
            break
        at = int(_record(slabs[base], (at - base) // stride)["next"])
    return False


def _places(slab: gdb.Value, index: int, cell: int) -> Iterator[str]:
    """Each place that holds the cell as free. A correct program has at most one."""
    cache = slab["cache"].dereference()
    word, bit = divmod(index, slab["bitmap"].type.target().sizeof * 8)
    if int(slab["bitmap"][word]) >> bit & 1:
        yield "in its slab"
    for magazine in caches.magazines(cache):
        for _ in range(caches.magazine_stack(magazine).occurrences(cell)):
            yield f"in a magazine of {_thread_name(magazine['thread'])}"
    yield from ["in the depot"] * caches.depot_stack(cache).occurrences(cell)
    if _quarantined(cache, cell):
        yield "in quarantine"


def _functions(pc: int) -> Iterator[gdb.Symbol]:
    """The function that holds @pc, then each that it was inlined into."""
    try:
        block = gdb.block_for_pc(pc)
    except RuntimeError:
        return
    while block is not None:
        if block.function is not None:
            yield block.function
        block = block.superblock


def _calls(pc: int) -> Iterator[str]:
    """The function and line of @pc, then of each call that was inlined around it."""
    functions, position = list(_functions(pc)), gdb.find_pc_line(pc)
    if not functions or position.symtab is None:
        symbol = gdb.execute(f"info symbol {pc:#x}", to_string=True) or ""
        match = re.match(r"(.+?)(?: \+ \d+)? in section ", symbol)
        library = gdb.solib_name(pc)
        yield (match.group(1) if match else "??") + (f" from {library}" if library else "")
        return
    source = f"{position.symtab.filename}:{position.line}"
    for function in functions:
        yield f"{function.print_name} at {source}"
        # The symbol of an inlined function has the position of its call.
        source = f"{function.symtab.filename}:{function.line}"


def _stack(title: str, stack: gdb.Value) -> Iterator[str]:
    if not int(stack):
        return
    frames = stack["frames"]
    depth = min(int(stack["depth"]), frames.type.range()[1] + 1)
    returns = [int(frames[i]) for i in range(depth)]
    yield f"{title}:"
    # A call is just before its return address.
    for i, (pc, call) in enumerate((pc, call) for pc in returns for call in _calls(pc - 1)):
        yield f"    #{i} {pc:#x} in {call}"


def _cache_line(cache: gdb.Value) -> str:
    return (f"cache:  {caches.name(cache)} (id {int(cache['id'])}, {caches.mode(cache)}), "
            f"(struct il_cache *) {int(cache.address):#x}")


def _zone_line(cache: gdb.Value) -> Iterator[str]:
    if int(cache["zone"]):
        yield (f"zone:   class of {int(cache['size'])} bytes, "
               f"(struct il_zone *) {int(cache['zone']):#x}")


def _object_line(start: int, size: int, address: int) -> str:
    offset = address - start
    note = " (before its start)" if offset < 0 else " (past its end)" if offset >= size else ""
    return f"object: {start:#x}, size {size}, offset {offset}{note}"


def _state(slab: gdb.Value, index: int, cell: int) -> str:
    cache = slab["cache"].dereference()
    places = list(_places(slab, index, cell))
    if len(places) > 1:
        return f"freed more than once: {', and '.join(places)}"
    if places:
        return f"free, {places[0]}"
    for guest in caches.guests():
        if int(guest["stand_in"]) == cell and caches.is_open(guest):
            return ("unused, standing in for the guarded object at "
                    f"{int(guest['slab']['span']['base']):#x}")
    if cache["ops"]["thorough"]:
        live = bool(_record(slab, index)["live"])
    else:
        live = caches.mode(cache) != "checked" or int(slab["side"][index]) != 0
    return "live" if live else "being allocated or freed"


def _describe(slab: gdb.Value, address: int) -> Iterator[str]:
    cache = slab["cache"].dereference()
    base, stride, size = int(slab["span"]["base"]), int(cache["stride"]), int(cache["size"])
    index = (address - base) // stride

    yield _cache_line(cache)
    if index >= int(cache["slab_cells"]):
        yield f"object: none; this is the unused end of the slab at {base:#x}"
        return

    cell = base + index * stride
    record = _record(slab, index) if cache["ops"]["thorough"] else None
    if record is not None and int(cache["zone"]):
        size = int(record["size"]) or size
    yield from _zone_line(cache)
    yield _object_line(cell + int(cache["margin"]), size, address)
    yield f"state:  {_state(slab, index, cell)}"

    sample = _sample(slab, index, cell)
    if record is not None and int(record["allocated"]):
        yield from _stack("allocated by", record["allocated"])
        yield from _stack("freed by", record["freed"])
    elif sample is not None:
        yield from _stack("allocated by", sample["stack"])


def _describe_guest(guest: gdb.Value, address: int) -> Iterator[str]:
    """A closed guest may have outlived its cache. An open one is no sample once sampling stops."""
    slab, is_open = guest["slab"].dereference(), caches.is_open(guest)
    start = int(slab["span"]["base"])
    recorded = not is_open or int(guest["group"]["marks"])

    if int(guest["cache"]):
        yield _cache_line(guest["cache"].dereference())
        yield from _zone_line(guest["cache"].dereference())
    else:
        yield f"cache:  {caches.name(guest)} (destroyed)"
    yield _object_line(start, int((guest if recorded else slab["cache"])["size"]), address)
    if is_open:
        inside = int(guest["open_start"]) <= address < int(guest["open_end"])
        where = "between the guard pages" if inside else "in a guard page"
        yield f"guard:  this address is {where}"
        yield f"state:  {_state(slab, 0, start)}"
    else:
        yield "guard:  the object's pages are closed"
        yield "state:  free"
    if recorded:
        yield from _stack("allocated by", guest["allocated"])
        yield from _stack("freed by", guest["freed"])


def _unused_pages(address: int) -> Iterator[str]:
    """Says so if the page layer has @address in a chunk, but in no span."""
    chunks = caches.variable("pages_chunks")
    if chunks is None:
        return
    for chunk in lists.chain(chunks.value(), "il_chunk", "link"):
        offset = address - int(chunk["base"])
        unit = offset >> UNIT_SHIFT
        if unit < 0 or not int(chunk["free"]) >> unit & 1:
            continue
        yield "It is in free pages that inlay keeps for the next slab of any cache."
        if chunk["resident"][offset >> int(chunk["page_shift"])]:
            yield "An empty slab left them behind, so any object that was here has been freed."
        else:
            yield "The page was never used, or went back to the system once its objects were freed."
        return


def lines(address: int) -> Iterator[str]:
    passthrough = damaged = False
    for cache in caches.every_cache():
        if 0 <= address - int(cache.address) < cache.type.sizeof:
            yield f"{address:#x} is in the struct il_cache of {caches.name(cache)}, not an object."
            return
        try:
            passthrough |= caches.mode(cache) == "passthrough"
            slab = _find_slab(cache, address)
        except (lists.Corrupt, gdb.MemoryError) as error:
            damaged = True
            yield f"warning: cannot search all of the cache at {int(cache.address):#x}: {error}"
            continue
        if slab is not None:
            yield from _describe(slab, address)
            return
    guest = next((guest for guest in caches.guests() if _holds(guest["room"], address)), None)
    if guest is not None:
        yield from _describe_guest(guest, address)
        return
    yield f"{address:#x} is in no slab {'that could be searched' if damaged else 'of any cache'}."
    try:
        yield from _unused_pages(address)
    except (lists.Corrupt, gdb.MemoryError) as error:
        yield f"warning: cannot search all of the page layer: {error}"
    if passthrough:
        yield "Caches are in pass-through, where an object is a malloc() block: ask the checker,"
        yield "or run with INLAY_CHECKER=annotate."

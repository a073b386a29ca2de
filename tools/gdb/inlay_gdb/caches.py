# SPDX-License-Identifier: MIT
"""The caches and threads of the program. Layouts and sizes all come from the debug info."""

import re
from typing import Iterator, NamedTuple, Optional

import gdb

from . import lists

MAX_WORD = 128
GUEST_ROOMS = 2048  # IL_GUEST_ROOMS


class Stack(NamedTuple):
    """The free cells of a magazine or the depot: those at @indexes in the array @cells."""

    cells: gdb.Value
    indexes: range

    def occurrences(self, cell: int) -> int:
        return sum(int(self.cells[i]) == cell for i in self.indexes)


def variable(identifier: str) -> Optional[gdb.Symbol]:
    """One of the library's variables. Linking may have made a global one local."""
    return gdb.lookup_global_symbol(identifier) or gdb.lookup_static_symbol(identifier)


def _library_is_loaded() -> bool:
    try:
        gdb.parse_and_eval("&il_cache_create")
    except gdb.error:
        return False
    return True


def _registry() -> gdb.Value:
    if not gdb.selected_inferior().threads():
        raise gdb.GdbError("inlay: there is no process or core file to look at.")
    symbol = variable("il_registry")
    if symbol is not None and symbol.value().type.code == gdb.TYPE_CODE_STRUCT:
        return symbol.value()
    if _library_is_loaded():
        raise gdb.GdbError("inlay: libinlay has no debug info. Build it with -g and do not "
                           "strip it, or load its separate debug file.")
    raise gdb.GdbError("inlay: found no slab cache in this program. It uses none, has not loaded "
                       "libinlay yet, or was stripped of its debug info.")


def every_cache() -> Iterator[gdb.Value]:
    """In order of id. Fails at once, and not at the first cache, if there is no library to read."""
    registry = _registry()
    table = registry["caches"]
    return (table[i].dereference() for i in range(int(registry["capacity"])) if int(table[i]))


def mode(cache: gdb.Value) -> str:
    """The name of its struct il_cache_ops, such as "plain"."""
    return cache["ops"]["name"].string("latin-1")


def _escaped(text: bytes) -> str:
    word = ""
    for char in text.decode("latin-1"):
        if not " " <= char <= "~" or char == "\\" or (char == "#" and not word):
            word += f"\\x{ord(char):02x}"
        else:
            word += "_" if char == " " else char
    return word


def name(cache: gdb.Value) -> str:
    """As il_text_word() writes it. A guest has its cache's name too."""
    text = cache["name"].string("latin-1").encode("latin-1") or b"-"
    if len(_escaped(text)) <= MAX_WORD:
        return _escaped(text)
    digest = 0x811C9DC5
    for byte in text:
        digest = (digest ^ byte) * 0x01000193 & 0xFFFFFFFF
    cuts = (i for i, byte in enumerate(text[:MAX_WORD]) if byte & 0xC0 != 0x80)
    words = (f"{_escaped(text[:i])}~{digest:08x}" for i in (0, *cuts))
    return max((word for word in words if len(word) <= MAX_WORD), key=len)


def slabs(cache: gdb.Value) -> Iterator[gdb.Value]:
    return lists.chain(cache["slabs"]["all"], "il_slab", "link")


def guests() -> Iterator[gdb.Value]:
    """Each struct il_guest that is open or closed, of any cache."""
    symbol = variable("guest_table")
    if symbol is None or not int(symbol.value()):
        return
    table = symbol.value().cast(gdb.lookup_type("struct il_guest").pointer())
    for i in range(GUEST_ROOMS):
        if str(table[i]["state"]) in ("IL_GUEST_OPEN", "IL_GUEST_CLOSED"):
            yield table[i]


def is_open(guest: gdb.Value) -> bool:
    return str(guest["state"]) == "IL_GUEST_OPEN"


def magazines(cache: gdb.Value) -> Iterator[gdb.Value]:
    return lists.chain(cache["magazines"], "il_magazine", "cache_link")


def magazine_stack(magazine: gdb.Value) -> Stack:
    """Up to the top as magazine_top() reads it: a failing pop has it too low for a moment."""
    cells = magazine["cells"]
    floor, capacity = int(magazine["floor"]), int(magazine["capacity"])
    if floor > capacity:
        raise lists.Corrupt(f"the magazine at {int(magazine.address):#x} holds more than it can")
    top = (int(magazine["stack"]["top"]) - int(cells)) // cells.type.target().sizeof
    return Stack(cells, range(int(magazine["first"]), top if floor < top <= capacity else floor))


def depot_stack(cache: gdb.Value) -> Stack:
    depot = cache["depot"]
    if int(depot["count"]) > int(depot["capacity"]):
        raise lists.Corrupt(f"the depot at {int(depot.address):#x} holds more than it can")
    return Stack(depot["cells"], range(int(depot["count"])))


def page_size() -> int:
    match = re.search(r"AT_PAGESZ\D*(\d+)", gdb.execute("info auxv", to_string=True) or "")
    if not match:
        raise gdb.GdbError("inlay: the target does not tell its page size.")
    return int(match.group(1))

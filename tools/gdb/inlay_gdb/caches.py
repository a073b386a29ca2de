# SPDX-License-Identifier: MIT
"""The caches and threads of the program. Layouts and sizes all come from the debug info."""

import re
from typing import Iterator, List, NamedTuple

import gdb

from . import lists


class Magazine(NamedTuple):
    cells: gdb.Value
    rounds: int

    def occurrences(self, cell: int) -> int:
        return sum(int(self.cells[i]) == cell for i in range(self.rounds))


class Thread(NamedTuple):
    address: int
    slots: gdb.Value
    nr_slots: int
    gone: bool


def _library_is_loaded() -> bool:
    try:
        gdb.parse_and_eval("&il_cache_create")
    except gdb.error:
        return False
    return True


def _registry() -> gdb.Value:
    if not gdb.selected_inferior().threads():
        raise gdb.GdbError("inlay: there is no process or core file to look at.")
    symbol = gdb.lookup_global_symbol("il_registry") or gdb.lookup_static_symbol("il_registry")
    if symbol is not None and symbol.value().type.code == gdb.TYPE_CODE_STRUCT:
        return symbol.value()
    if _library_is_loaded():
        raise gdb.GdbError("inlay: libinlay has no debug info. Build it with -g and do not "
                           "strip it, or load its separate debug file.")
    raise gdb.GdbError("inlay: found no slab cache in this program. It uses none, has not loaded "
                       "libinlay yet, or was stripped of its debug info.")


class Registry:
    """The state of the library at this stop."""

    def __init__(self) -> None:
        self._registry = _registry()

    def caches(self) -> Iterator[gdb.Value]:
        """In order of id."""
        table = self._registry["caches"]
        for i in range(int(self._registry["capacity"])):
            if int(table[i]):
                yield table[i].dereference()

    def threads(self) -> List[Thread]:
        return [Thread(int(t.address), t["slots"], int(t["nr_slots"]), bool(t["gone"]))
                for t in lists.entries(self._registry["threads"], "il_thread", "link")]


def mode(cache: gdb.Value) -> str:
    """The name of its enum il_cache_mode, such as "plain"."""
    for field in cache["mode"].type.fields():
        if field.enumval == int(cache["mode"]):
            return str(field.name).replace("IL_MODE_", "").lower()
    raise lists.Corrupt(f"the cache at {int(cache.address):#x} has no valid mode")


def name(cache: gdb.Value) -> str:
    """As il_text_word() writes it."""
    word = ""
    for char in cache["name"].string("latin-1") or "-":
        if not " " <= char <= "~" or char == "\\" or (char == "#" and not word):
            word += f"\\x{ord(char):02x}"
        else:
            word += "_" if char == " " else char
    return word


def magazine(value: gdb.Value, top: int = 0) -> Magazine:
    """A struct il_magazine. If a slot's @top points into it, that counts and not its own count."""
    cells = value["cells"][0].address
    capacity = int(value["capacity"])
    loaded = (top - int(cells)) // cells.type.target().sizeof
    rounds = loaded if 0 <= loaded <= capacity else int(value["count"])
    if rounds > capacity:
        raise lists.Corrupt(f"the magazine at {int(value.address):#x} holds more than it can")
    return Magazine(cells, rounds)


def slot_magazines(slot: gdb.Value) -> Iterator[Magazine]:
    pair = slot["pair"]
    for i in range(pair.type.range()[1] + 1):
        if int(pair[i]):
            yield magazine(pair[i].dereference(), int(slot["loaded"]["top"]))


def page_size() -> int:
    match = re.search(r"AT_PAGESZ\D*(\d+)", gdb.execute("info auxv", to_string=True) or "")
    if not match:
        raise gdb.GdbError("inlay: the target does not tell its page size.")
    return int(match.group(1))

# SPDX-License-Identifier: MIT
"""The commands and their arguments. Each class's docstring is its help in gdb."""

from typing import Iterator

import gdb

from . import lists, slabinfo, whatis


def _evaluate(expression: str) -> gdb.Value:
    value = gdb.parse_and_eval(expression)
    if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        value = value.referenced_value()
    if value.is_optimized_out:
        raise gdb.GdbError(f"inlay: {expression} is optimized out.")
    return value


def _address(value: gdb.Value) -> int:
    """What a pointer or an integer holds, or where anything else is."""
    if value.type.strip_typedefs().code not in (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_INT):
        if value.address is None:
            raise gdb.GdbError(f"inlay: this {value.type} is not an address, and has none.")
        value = value.address
    return int(value) & ((1 << 8 * gdb.lookup_type("char").pointer().sizeof) - 1)


def _list_head(expression: str) -> gdb.Value:
    value = _evaluate(expression)
    kind = value.type.strip_typedefs()
    if kind.code == gdb.TYPE_CODE_PTR:
        kind = kind.target().strip_typedefs()
    if kind.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_VOID):
        kind = gdb.lookup_type("struct il_list")
    if kind.tag != "il_list":
        raise gdb.GdbError(f"inlay: {expression} is a {value.type}, not a struct il_list.")
    return lists.pointer(_address(value), kind).dereference()


def _entry_type(name: str) -> gdb.Type:
    for spelling in (name, f"struct {name}", f"union {name}"):
        try:
            return gdb.lookup_type(spelling)
        except gdb.error:
            continue
    raise gdb.GdbError(f"inlay: there is no type {name}. Was the program built with -g?")


def _node_offset(entry: gdb.Type, member: str) -> int:
    node = gdb.parse_and_eval(f"&(({entry} *)0)->{member}")
    if node.type.target().strip_typedefs().tag != "il_list_node":
        raise gdb.GdbError(f"inlay: {member} is not a struct il_list_node of {entry}.")
    return int(node)


class Subcommand(gdb.Command):
    """Prints lines as they come, and makes a failure a message instead of a traceback."""

    def __init__(self, name: str) -> None:
        super().__init__(f"inlay {name}", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)

    def lines(self, argument: str) -> Iterator[str]:
        raise NotImplementedError

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        try:
            for line in self.lines(argument.strip()):
                gdb.write(line + "\n")
        except (gdb.error, lists.Corrupt) as error:
            raise gdb.GdbError(f"inlay: {error}") from None


class Slabinfo(Subcommand):
    """Print a table of all slab caches, as il_cache_print_slabinfo() does.
Usage: inlay slabinfo"""

    def lines(self, argument: str) -> Iterator[str]:
        if argument:
            raise gdb.GdbError("Usage: inlay slabinfo")
        return slabinfo.lines()


class Whatis(Subcommand):
    """Tell which cache and object an address is in, and whether that object is free.
Usage: inlay whatis ADDRESS
ADDRESS is any expression. With IL_CACHE_TRACK, also print who allocated and freed the object."""

    def lines(self, argument: str) -> Iterator[str]:
        if not argument:
            raise gdb.GdbError("Usage: inlay whatis ADDRESS")
        return whatis.lines(_address(_evaluate(argument)))


class List(Subcommand):
    """Print the entries of a struct il_list, up to any bad link.
Usage: inlay list HEAD TYPE MEMBER
HEAD is the list or its address; quote it if it has spaces. TYPE is that of the entries, and
MEMBER their struct il_list_node. For example: inlay list server->idle struct conn link"""

    def lines(self, argument: str) -> Iterator[str]:
        words = gdb.string_to_argv(argument)
        if len(words) < 3:
            raise gdb.GdbError("Usage: inlay list HEAD TYPE MEMBER")
        entry = _entry_type(" ".join(words[1:-1]))
        offset = _node_offset(entry, words[-1])
        count = 0
        try:
            for node in lists.nodes(_list_head(words[0])):
                value = lists.pointer(node - offset, entry)
                yield f"[{count}] ({value.type}) {int(value):#x} {value.dereference()}"
                count += 1
        except lists.Corrupt as error:
            raise gdb.GdbError(f"inlay: corrupt list after {_entries(count)}: {error}") from None
        yield _entries(count)


def _entries(count: int) -> str:
    return f"{count} {'entry' if count == 1 else 'entries'}"


class Inlay(gdb.Command):
    """Look at inlay's slab caches and lists, in a process or a core file."""

    def __init__(self) -> None:
        super().__init__("inlay", gdb.COMMAND_DATA, gdb.COMPLETE_COMMAND, True)

    def invoke(self, argument: str, from_tty: bool) -> None:
        if argument:
            raise gdb.GdbError(f'inlay: no command "{argument}". Try slabinfo, whatis or list.')
        gdb.execute("help inlay")


def register() -> None:
    Inlay()
    Slabinfo("slabinfo")
    Whatis("whatis")
    List("list")

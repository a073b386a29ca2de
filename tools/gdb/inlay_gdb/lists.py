# SPDX-License-Identifier: MIT
"""Walking a struct il_list or a struct il_hlist that may be damaged."""

from typing import Iterator, Optional, Set

import gdb


class Corrupt(Exception):
    """A structure in the program's memory makes no sense."""


def pointer(address: int, target: gdb.Type) -> gdb.Value:
    return gdb.Value(address).cast(target.pointer())


def _follow(node: gdb.Value, at: Optional[int], seen: Set[int]) -> gdb.Value:
    """Reads the node that the pointer @node leads to, from the node @at or else from the head."""
    address = int(node)
    if not address:
        raise Corrupt(f"{_link(at)} is NULL")
    if address in seen:
        raise Corrupt(f"it loops: {_link(at)} goes back to node {address:#x}")
    seen.add(address)
    try:
        value = node.dereference()
        value.fetch_lazy()
    except gdb.MemoryError:
        raise Corrupt(f"{_link(at)} is {address:#x}, which cannot be read") from None
    return value


def _link(at: Optional[int]) -> str:
    return "next of the head" if at is None else f"next of node {at:#x}"


def nodes(head: gdb.Value) -> Iterator[int]:
    """The address of each node of the struct il_list @head.

    Raises Corrupt at the first bad link, having given all the nodes before it.
    """
    node = head["head_"]
    start = int(node.address)
    seen: Set[int] = set()
    at: Optional[int] = None

    if not int(node["next"]) and not int(node["prev"]):
        return
    while True:
        address = int(node["next"])
        node = _follow(node["next"], at, seen)
        prev, expected = int(node["prev"]), at or start
        if prev != expected:
            raise Corrupt(f"{_link(at)} is {address:#x}, whose prev is {prev:#x}, "
                          f"not {expected:#x}")
        if address == start:
            return
        yield address
        at = address


def chain(head: gdb.Value, struct: str, member: str) -> Iterator[gdb.Value]:
    """The entries of one of the library's chains, whose @head is a struct il_hlist.

    Only next is trusted, as a thread may have been stopped halfway through changing the chain.
    """
    entry = gdb.lookup_type(f"struct {struct}")
    offset = int(pointer(0, entry)[member].address)
    seen: Set[int] = set()
    at: Optional[int] = None
    following = head["first_"]
    try:
        while int(following):
            node = _follow(following, at, seen)
            at, following = int(following), node["next"]
            yield pointer(at - offset, entry).dereference()
    except Corrupt as error:
        raise Corrupt(f"a chain of struct {struct} is corrupt: {error}") from None

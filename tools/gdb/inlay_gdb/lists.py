# SPDX-License-Identifier: MIT
"""Walking a struct il_list that may be damaged."""

from typing import Iterator, Set

import gdb


class Corrupt(Exception):
    """A structure in the program's memory makes no sense."""


def pointer(address: int, target: gdb.Type) -> gdb.Value:
    return gdb.Value(address).cast(target.pointer())


def nodes(head: gdb.Value, check_prev: bool) -> Iterator[int]:
    """The address of each node of the struct il_list @head.

    Raises Corrupt at the first bad link, having given all the nodes before it.
    """
    ring = head["head_"]
    start = int(ring.address)
    seen: Set[int] = set()
    at, following = start, ring["next"]

    if not int(following) and not (check_prev and int(ring["prev"])):
        return
    while True:
        address = int(following)
        source = f"node {at:#x}" if seen else "the head"
        if not address:
            raise Corrupt(f"next of {source} is NULL")
        if address in seen:
            raise Corrupt(f"it loops: next of {source} goes back to node {address:#x}")
        try:
            prev = int(following["prev"])
            following = following["next"]
            following.fetch_lazy()
        except gdb.MemoryError:
            raise Corrupt(f"next of {source} is {address:#x}, which cannot be read") from None
        if check_prev and prev != at:
            raise Corrupt(f"next of {source} is {address:#x}, whose prev is {prev:#x}, "
                          f"not {at:#x}")
        if address == start:
            return
        seen.add(address)
        yield address
        at = address


def entries(head: gdb.Value, struct: str, member: str) -> Iterator[gdb.Value]:
    """The entries of one of the library's own lists.

    Only next is trusted, as a thread may have been stopped halfway through changing the list.
    """
    entry = gdb.lookup_type(f"struct {struct}")
    offset = int(pointer(0, entry)[member].address)
    try:
        for node in nodes(head, check_prev=False):
            yield pointer(node - offset, entry).dereference()
    except Corrupt as error:
        raise Corrupt(f"a list of struct {struct} is corrupt: {error}") from None

# SPDX-License-Identifier: MIT
"""Lays a declaration out as C, to fit a man page."""

import re

from declarations import Declaration, is_public, names_in
from roff import WIDTH


def fold(code: str) -> str:
    """Breaks a prototype after commas, under its opening parenthesis where there is room."""
    first, *rest = re.split("(?<=,) ", code)
    indent = code.find("(") + 1
    if len(first) > WIDTH or indent + max(map(len, rest), default=0) > WIDTH:
        first, rest = first[:indent], [first[indent:], *rest]
        indent = 8

    lines = [first]
    for piece in rest:
        joined = f"{lines[-1]} {piece}"
        if len(joined) <= WIDTH and not lines[-1].endswith("("):
            lines[-1] = joined
        else:
            lines.append(" " * indent + piece)
    return "\n".join(lines)


def synopsis(it: Declaration) -> str:
    if it.body is None:
        return fold(it.code if it.kind == "define" else f"{it.code};")

    end = "," if it.keyword == "enum" else ";"
    members = [member.strip() for member in it.body.split(end) if member.strip()]
    shown = [member + end for member in members if all(map(is_public, names_in(member)[:1]))]
    if len(shown) < len(members):
        shown.append("/* and internal members */")
    body = "{\n" + "".join(fold(f"    {member}") + "\n" for member in shown) + "}"
    if it.kind == "typedef":
        return f"typedef {it.keyword} {body} {it.name};"
    return f"{it.kind} {it.name} {body};"

# SPDX-License-Identifier: MIT
"""Says what one C statement declares. It knows only as much C as the public headers use."""

import re
from typing import NamedTuple, Optional

MAX_NESTING = 20


def balanced(opening: str, closing: str) -> str:
    """A pattern for a pair of brackets and all that they hold, since `re` cannot recurse."""
    other = f"[^{opening}{closing}]"
    pattern = f"[{opening}]{other}*[{closing}]"
    for _ in range(MAX_NESTING):
        pattern = f"[{opening}](?:{other}|{pattern})*[{closing}]"
    return pattern


PARENS = balanced("(", ")")
BRACES = balanced("{", "}")

TYPE_WITH_BODY = re.compile(r"(typedef )?(struct|union|enum) (\w*) ?\{(.*)\} ?(\w*)")
OPAQUE_TYPE = re.compile(r"(struct|union|enum) (\w+)$")
FUNCTION = re.compile(r"[^(]*?(?:\(\*(\w+)\)|\b(\w+)) ?\((?!\*)(.*)\)$")


class Declaration(NamedTuple):
    kind: str  # define, function, variable, typedef, struct, union or enum
    name: str
    line: int
    parts: tuple[str, ...] = ()  # its parameters, members or enumerators
    code: str = ""  # the declaration on one line, unless it has a body
    keyword: str = ""  # struct, union or enum, if it has a body
    body: Optional[str] = None  # what stands between a type's braces
    opaque: bool = False


def is_public(name: str) -> bool:
    return not name.endswith("_")


def plain(code: str) -> str:
    """Takes out attributes, storage classes and the macros that stand for them."""
    code = re.sub(rf"\b(?:__attribute__|IL_[A-Z_]+_)\s*{PARENS}(?<!\*\))", "", code)
    code = re.sub(r"\b(?:IL_[A-Z_]+_|static|inline|extern)\b", "", code)
    return " ".join(code.split())


def names_in(items: str) -> tuple[str, ...]:
    """The names in a list of parameters, members or enumerators."""
    items = re.sub(rf"\(\s*\*\s*(\w+)\s*\)\s*{PARENS}", r" \1", items)
    items = re.sub(rf"\[[^\]]*\]|{PARENS}", "", items)
    names = []
    for item in re.split("[,;]", items):
        without_value = re.split("[=:]", item)[0]
        last_word = re.search(r"(\.\.\.|\w+)\s*$", without_value)
        if last_word and last_word[1] != "void":
            names.append(last_word[1])
    return tuple(names)


def declared_by_directive(directive: str, line: int) -> list[Declaration]:
    define = re.match(r"\s*#\s*define\s+(\w+)(?:\(([^)]*)\))?", directive)
    if not define:
        return []
    name, parameters = define.groups()
    parts = tuple(re.findall(r"\w+|\.\.\.", parameters or ""))
    code = f"#define {name}" + ("" if parameters is None else f"({', '.join(parts)})")
    return [Declaration("define", name, line, parts, code)]


def declared_by_statement(statement: str, line: int) -> list[Declaration]:
    code = plain(statement)
    is_typedef = code.startswith("typedef ")
    object_kind = "typedef" if is_typedef else "variable"

    if match := TYPE_WITH_BODY.match(code):
        _, keyword, tag, body, alias = match.groups()
        parts = names_in(body)
        if not tag and not alias:
            return [Declaration("define", name, line) for name in parts]
        return [Declaration(kind, name, line, parts, keyword=keyword, body=body)
                for kind, name in ((keyword, tag), (object_kind, alias)) if name]
    if match := OPAQUE_TYPE.match(code):
        return [Declaration(match[1], match[2], line, code=code, opaque=True)]
    if match := FUNCTION.match(code):
        pointer, function, parameters = match.groups()
        kind = "typedef" if is_typedef else "function"
        return [Declaration(kind, pointer or function, line, names_in(parameters), code)]
    return [Declaration(object_kind, name, line, code=code) for name in names_in(code)]

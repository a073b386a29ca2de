# SPDX-License-Identifier: MIT
"""Reads a public header: its introduction, its kernel-doc comments and what it declares."""

import re
import sys
from pathlib import Path
from typing import NamedTuple

from declarations import (BRACES, Declaration, declared_by_directive, declared_by_statement,
                          is_public, plain)

INTRODUCTION = re.compile(r"/\*[^\n]*\*/\n(/\*\n.*?\*/)", re.S)
COMMENT_OR_LITERAL = re.compile(
    r"""/\*.*?\*/|//[^\n]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'""", re.S)
DIRECTIVE = re.compile(r"^[ \t]*#(?:\\\n|.)*", re.M)
EXTERN_BLOCK = re.compile(rf"\bextern\s+{BRACES}")
FUNCTION_HEAD = r"[^;{}]*\)\s*(?=\{)"
UP_TO_SEMICOLON = rf"(?:[^;{{}}]|{BRACES})*(?=;)"
STATEMENT = re.compile(rf"\s*(?!\s)({FUNCTION_HEAD}|{UP_TO_SEMICOLON})(?:;|{BRACES})")


class Comment(NamedTuple):
    """A DOC: block has a title. Any other comment has a name, unless it is malformed."""

    line: int
    text: str
    title: str = ""
    name: str = ""
    brief: str = ""
    parts: tuple[tuple[str, str], ...] = ()  # each @name, with its description


class Header(NamedTuple):
    path: str
    intro: str
    comments: list[Comment]
    declared: list[Declaration]  # the public names, in order


def uncomment(comment: str) -> str:
    comment = re.sub(r"^/\*+\s*?\n|\s*\*/$", "", comment)
    return re.sub(r"(?m)^[ \t]*\* ?", "", comment)


def parse_comment(comment: str, line: int) -> Comment:
    head, _, text = uncomment(comment).partition("\n\n")
    if title := re.match("DOC: (.*)", head):
        return Comment(line, text, title=title[1])

    first, *rest = (re.sub(r"\s+", " ", item) for item in re.split(r"\n(?=@[\w.]+:)", head))
    parts = tuple(part for item in rest for part in re.findall(r"^@([\w.]+): ?(.*)", item))
    opening = re.match(r"(?:[a-z]+ )?(\w+)(?:\(\))? - (\S.*)", first)
    name, brief = opening.groups() if opening else ("", "")
    return Comment(line, text, name=name, brief=brief, parts=parts)


def line_at(source: str, offset: int) -> int:
    return 1 + source.count("\n", 0, offset)


def blank(pattern: re.Pattern[str], source: str) -> str:
    """Puts spaces in place of each match, so that offsets and lines stay as they were."""
    return pattern.sub(lambda match: re.sub(".", " ", match[0]), source)


def parse_header(path: str) -> Header:
    """Exits with a message if the header cannot be read."""
    try:
        # Bytes outside ASCII pass through unchanged, whatever the locale.
        source = Path(path).read_bytes().decode("ascii", "surrogateescape")
    except OSError as error:
        sys.exit(f"{path}: {error.strerror}")

    intro = INTRODUCTION.match(source)
    comments = [parse_comment(token[0], line_at(source, token.start()))
                for token in COMMENT_OR_LITERAL.finditer(source) if re.match(r"/\*\*\s", token[0])]
    source = blank(COMMENT_OR_LITERAL, source)

    declared = []
    for directive in DIRECTIVE.finditer(source):
        declared += declared_by_directive(directive[0], line_at(source, directive.start()))
    # What is left of extern "C++" { ... } holds only the templates behind the macros.
    source = blank(EXTERN_BLOCK, blank(DIRECTIVE, source))

    offset = 0
    while statement := STATEMENT.match(source, offset):
        declared += declared_by_statement(statement[1], line_at(source, statement.start(1)))
        offset = statement.end()
    if plain(source[offset:]):
        sys.exit(f"{path}:{line_at(source, offset)}: cannot read the declaration after this")

    public = sorted((it for it in declared if is_public(it.name)), key=lambda it: it.line)
    return Header(path, uncomment(intro[1]) if intro else "", comments, public)

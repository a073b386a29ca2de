# SPDX-License-Identifier: MIT
"""Fails if a header leaves a public name, parameter or member undocumented, or documents one that
is not there. A constant may instead be named in the introduction or in a DOC: block."""

import argparse
import re
import sys
from collections.abc import Iterator

from declarations import Declaration, is_public
from header import Comment, Header, parse_header

Fault = tuple[int, str]  # a line and a message


def part_faults(it: Declaration, comment: Comment) -> Iterator[Fault]:
    described = dict(comment.parts)
    for part in it.parts:
        if is_public(part) and not described.get(part):
            yield it.line, f"{it.name}: @{part} is not documented"
    for part in sorted(described.keys() - it.parts):
        yield comment.line, f"{it.name}: there is no @{part}"


def comment_faults(header: Header) -> Iterator[Fault]:
    declared = {it.name for it in header.declared}
    if not header.intro:
        yield 1, "the header has no introduction"
    for comment in header.comments:
        if comment.title:
            continue
        if not comment.name:
            yield comment.line, 'the comment does not open with "name - Summary."'
        elif is_public(comment.name) and comment.name not in declared:
            yield comment.line, f"{comment.name} is documented but not declared"


def declaration_faults(header: Header) -> Iterator[Fault]:
    comments = {comment.name: comment for comment in header.comments}
    essays = [header.intro, *(comment.text for comment in header.comments if comment.title)]
    mentioned = set(re.findall(r"\w+", " ".join(essays)))
    for it in header.declared:
        is_constant = it.kind == "define" and "(" not in it.code
        # compiler.h supplies errno values where there is no C library to document them.
        if is_constant and (it.name in mentioned or re.fullmatch("E[A-Z]+", it.name)):
            continue
        if it.name not in comments:
            yield it.line, f"{it.name} is not documented"
        elif not it.opaque:
            yield from part_faults(it, comments[it.name])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("headers", nargs="+")
    status = 0
    for header in map(parse_header, parser.parse_args().headers):
        for line, message in (*comment_faults(header), *declaration_faults(header)):
            print(f"{header.path}:{line}: {message}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Writes libinlay as one header and one source file. Run it from the top of the tree."""

import argparse
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

INCLUDE = re.compile(r'\s*#\s*include\s*(?:<(?P<public>inlay/[^>]+)>|"(?P<private>[^"]+)")')
DIRECTIVE = re.compile(r"\s*#\s*([a-z]+)")
GUARD = re.compile(r"#ifndef IL_\w+_H_$")
# The end of a header, from the comment that says so to the #endif of the include guard. It
# redefines macros under `#pragma GCC system_header`, which would hide any later warning.
SYSTEM_TAIL = re.compile(r"^/\*\n \* System tail:.*(?=^#endif\n\Z)", re.DOTALL | re.MULTILINE)
SPDX = "SPDX-License-Identifier:"

HEADER_NOTE = """\
Compile inlay.c with the rest of your program, as C11 or later, and link with -pthread where there
are POSIX threads. It needs no other flag. With -ffreestanding it needs no C library. That leaves
the slab cache out, as does any system but Linux."""

SOURCE_NOTE = "Keep inlay.h beside this file, and compile it on its own: do not #include it."

SOURCE_PREAMBLE = """\
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

/*
 * This file defines the exported il_cache_alloc() and il_cache_free(), so it must not see the
 * inline ones. Other files may use either kind.
 */
#ifndef IL_CACHE_NO_INLINE
#define IL_CACHE_NO_INLINE
#endif

#include "inlay.h"
"""


class Expander:
    """Replaces each #include of one of our files with its text, unless that is already there."""

    def __init__(self) -> None:
        # The files that each open #if has brought in. Past its branch they may be absent.
        self.scopes: list[set[Path]] = [set()]
        self.system_tails: list[str] = []

    def file(self, path: Path) -> Iterator[str]:
        path = path.resolve().relative_to(Path.cwd())
        if any(path in scope for scope in self.scopes):
            return
        self.scopes[-1].add(path)
        yield ""
        yield f"/* ---- {path} ---- */"
        text = path.read_text(encoding="utf-8")
        self.system_tails += SYSTEM_TAIL.findall(text)
        for line in SYSTEM_TAIL.sub("", text).splitlines():
            if found := INCLUDE.match(line):
                public, private = found.group("public", "private")
                yield from self.file(Path("include", public) if public else path.parent / private)
            elif SPDX not in line:
                yield self.directive(line)
        yield f"/* ---- end of {path} ---- */"

    def directive(self, line: str) -> str:
        """Follows the nesting of conditionals, and returns the line."""
        found = DIRECTIVE.match(line)
        match found[1] if found else None:
            case "if" | "ifdef" | "ifndef":
                # An include guard hides nothing, so it shares the scope around it.
                self.scopes.append(self.scopes[-1] if GUARD.match(line) else set())
            case "elif" | "else":
                self.scopes[-1] = set()
            case "endif":
                self.scopes.pop()
        return line

    def header(self, path: Path) -> Iterator[str]:
        """The file, with every system tail moved to just inside the end of its include guard."""
        *body, guard_end, mark = self.file(path)
        yield from (*body, *self.system_tails, guard_end, mark)

    def sources(self, freestanding: Sequence[Path], hosted: Sequence[Path]) -> Iterator[str]:
        yield SOURCE_PREAMBLE
        for path in freestanding:
            yield from self.file(path)
        yield ""
        yield self.directive("#if IL_HOSTED && defined(__linux__)")
        for path in hosted:
            yield from self.file(path)
        yield self.directive("#endif")


def write(path: Path, version: str, note: str, lines: Iterator[str]) -> None:
    licence = Path("LICENSE").read_text(encoding="utf-8")
    about = f"inlay {version}, written by `make amalgamate`. Do not edit.\n\n{note}\n\n{licence}"
    banner = [f"/* {SPDX} MIT */", "/*", *(f" * {x}".rstrip() for x in about.splitlines()), " */"]
    text = re.sub(r"\n{3,}", "\n\n", "\n".join([*banner, *lines, ""]))
    path.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True, help="folder for the two files")
    parser.add_argument("--version", required=True)
    parser.add_argument("--freestanding", type=Path, nargs="+", required=True, metavar="SOURCE")
    parser.add_argument("--hosted", type=Path, nargs="+", required=True, metavar="SOURCE")
    args = parser.parse_args()

    expander = Expander()
    try:
        args.output.mkdir(parents=True, exist_ok=True)
        header = expander.header(Path("include/inlay/inlay.h"))
        write(args.output / "inlay.h", args.version, HEADER_NOTE, header)
        source = expander.sources(args.freestanding, args.hosted)
        write(args.output / "inlay.c", args.version, SOURCE_NOTE, source)
    except OSError as error:
        sys.exit(f"amalgamate: {error}")


if __name__ == "__main__":
    main()

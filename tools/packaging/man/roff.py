# SPDX-License-Identifier: MIT
"""Turns the text of a comment into roff: prose, lists, tables and examples."""

import re

WIDTH = 70  # of the text on an 80-column terminal
GLYPHS = str.maketrans({"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "^": r"\(ha",
                        "~": r"\(ti", '"': r"\(dq"})
PARAMETER_OR_NAME = re.compile(r"@(\w+|\.\.\.)|\b((?:il|IL)_\w+|\w+(?=\(\)))")
BACKQUOTED = re.compile(r"(?:\\\(ga)+(.+?)(?:\\\(ga)+")
BULLET = re.compile("^ *- ", re.M)


def escape(text: str) -> str:
    return re.sub(r"(?m)^\.", r"\\&.", text.translate(GLYPHS))


def prose(text: str) -> str:
    """One line, with parameters in italics, and names and `code` in bold."""
    text = escape(" ".join(text.split()))
    text = PARAMETER_OR_NAME.sub(lambda m: rf"\fI{m[1]}\fP" if m[1] else rf"\fB{m[2]}\fP", text)
    return BACKQUOTED.sub(r"\\fB\1\\fP", text) + "\n"


def example(text: str) -> str:
    text = text.expandtabs(8)
    margin = min(re.findall(r"(?m)^( *)\S", text), default="")
    return ".RS 4\n.EX\n" + escape(re.sub(f"(?m)^{margin}", "", text)) + "\n.EE\n.RE\n"


def cells(text: str) -> list[list[str]]:
    """The rows of a paragraph that is laid out in columns, which its first line sets; or none."""
    lines = text.rstrip("\n").split("\n")
    if len(lines) < 2 or re.search(r"(?m)\t|[;{]$", text):
        return []
    starts = [match.start() for match in re.finditer(r"(?:^|(?<=  ))\S", lines[0])]
    if starts and lines[0].startswith(" " * 8):
        starts.insert(0, 0)
    if len(starts) < 2:
        return []

    rows: list[list[str]] = []
    for line in lines:
        if any(0 < start <= len(line) and line[start - 1] != " " for start in starts):
            return []
        row = [line[start:end].strip(" ") for start, end in zip(starts, starts[1:] + [len(line)])]
        continues_last_row = rows and (not row[0] or rows[-1][0].endswith(","))
        if continues_last_row:
            rows[-1] = [f"{old} {new}" if new else old for old, new in zip(rows[-1], row)]
        else:
            rows.append(row)
    return rows


def column_widths(rows: list[list[str]]) -> list[int]:
    """Narrows the column with the most to spare until the table fits, but splits no word."""
    columns = list(zip(*rows))
    widths = [max(map(len, column)) for column in columns]
    least = [max(map(len, " ".join(column).split()), default=0) for column in columns]
    gaps = 2 * (len(columns) - 1)
    for _ in range(sum(widths) + gaps - WIDTH):
        spare = [width - word for width, word in zip(widths, least)]
        if max(spare) > 0:
            widths[spare.index(max(spare))] -= 1
    return widths


def table(rows: list[list[str]]) -> str:
    layout = "2 ".join(f"lw({width}n)" for width in column_widths(rows))
    lines = ["\t".join("T{\n\\&" + prose(cell) + "T}" for cell in row) for row in rows]
    has_headings = re.match("[A-Z][a-z]|$", rows[0][0])
    if has_headings:
        lines.insert(1, "_")
    return "\n".join([".TS", f"{layout}.", *lines, ".TE\n"])


def paragraph(text: str) -> str:
    if rows := cells(text):
        return table(rows)
    if text.startswith("Return:"):
        return r"\fBReturn:\fP " + prose(text.removeprefix("Return:"))
    if BULLET.match(text):
        return "".join(".IP \\(bu 2\n" + prose(item) for item in BULLET.split(text) if item.strip())
    return example(text) if re.search(r"(?m)^\s|\S  +\S", text) else prose(text)


def paragraphs(text: str) -> str:
    blocks = re.split("\n\n+", text)
    if not blocks[-1]:
        blocks.pop()
    return "".join(".PP\n" + paragraph(block) for block in blocks)

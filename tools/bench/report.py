# SPDX-License-Identifier: MIT
"""Results as Markdown, padded to read well on a terminal too, and as CSV."""

import csv
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from model import Better, Result, Series, Table

LEGEND = (
    "Each figure is a median, with the median distance of a sample from it. A ratio is how many\n"
    "times better inlay is than the best peer of that row, and a range spans the runs.\n"
)


def figure(value: float) -> str:
    return f"{value:,.{2 if abs(value) < 10 else 1 if abs(value) < 100 else 0}f}"


def times(ratios: Sequence[float]) -> str:
    """The range of some ratios, or one figure if both ends read the same."""
    ends = (f"{ratio:.{2 if ratio >= 0.1 else 3}f}x" for ratio in (min(ratios), max(ratios)))
    return " to ".join(dict.fromkeys(ends))


def cell(result: Result, name: str) -> str:
    if name not in result.samples:
        return ""
    spread = f" ±{figure(result.spread(name))}" if len(result.samples[name]) > 1 else ""
    return figure(result.median(name)) + spread


def row_cells(result: Series, names: Sequence[str]) -> list[str]:
    row = result.row
    unit = row.unit + (", higher is better" if row.better is Better.HIGHER else "")
    ratio = ["", ""]
    if result.has_ratio:
        ratio = [times(result.ratios()), ", ".join(result.best_peers())]
    return [row.workload, unit, *(cell(result, name) for name in names), *ratio]


def grid(head: Sequence[str], body: Sequence[Sequence[str]], numeric: set[str]) -> str:
    """A Markdown table, without its empty columns."""
    columns: list[list[str]] = []
    for title, *cells in zip(head, *body):
        if any(cells):
            width = max(3, len(title), *map(len, cells))
            pad = str.rjust if title in numeric else str.ljust
            rule = "-" * (width - 1) + (":" if title in numeric else "-")
            columns.append([pad(text, width) for text in (title, rule, *cells)])
    return "".join(f"| {' | '.join(line)} |\n" for line in zip(*columns))


def section(name: str, title: str, text: str) -> str:
    """docs/performance.md has the same pair of comments, around the place for this text."""
    return f"### {title}\n\n<!-- begin {name} -->\n\n{text}\n<!-- end {name} -->\n"


def headline(tables: Sequence[Table]) -> str:
    """The means of these tables, side by side."""
    head = ["Against the best peer", *(f"{each.group.headline} loads" for each in tables), "Runs"]
    means = ["geometric mean", *(times(each.means()) for each in tables), str(tables[0].runs)]
    return section("headline", "Slab cache: headline", grid(head, [means], set(head[1:])))


def markdown(table: Table) -> str:
    names = list(dict.fromkeys(c.name for each in table.results for c in each.row.contenders))
    body = [row_cells(each, names) for each in table.counted]
    if len(body) > 1:
        blank = [""] * len(names)
        body.append(["**geometric mean of the rows above**", "", *blank, times(table.means()), ""])
    body += [row_cells(each, names) for each in table.uncounted]

    lines = grid(["Workload", "Unit", *names, "Ratio", "Best peer"], body, {*names, "Ratio"})
    foot = f"Runs: {table.runs}. Rounds in each: {table.repeat}."
    return section(table.name, table.group.title, f"{lines}\n{foot}\n")


def write_csv(path: Path, tables: Sequence[Table]) -> None:
    """A line for each contender of each row in each run. Every `ratio` is to the best peer."""
    with path.open("w", newline="", encoding="utf-8") as file:
        out = csv.writer(file, lineterminator="\n")
        out.writerow(
            "group workload unit better run contender role median spread ratio samples".split()
        )
        for table, series in ((table, each) for table in tables for each in table.results):
            row = series.row
            for (run, result), each in product(enumerate(series.runs, 1), row.contenders):
                out.writerow(
                    [table.name, row.workload, row.unit, row.better.value]
                    + [str(run), each.name, each.role.value]
                    + [f"{result.median(each.name):.6g}", f"{result.spread(each.name):.3g}"]
                    + [f"{result.ratio(each.name):.4g}" if result.has_ratio else ""]
                    + [" ".join(f"{sample:.6g}" for sample in result.samples[each.name])]
                )

# SPDX-License-Identifier: MIT
"""Results as Markdown, padded to read well on a terminal too, and as CSV."""

import csv
import statistics
from collections.abc import Sequence
from pathlib import Path

from model import Better, Result, Table

LEGEND = (
    "Each figure is a median, with the median distance of a sample from it. A ratio is how many\n"
    "times better inlay is than the best peer of that row.\n"
)


def figure(value: float) -> str:
    return f"{value:,.{2 if abs(value) < 10 else 1 if abs(value) < 100 else 0}f}"


def cell(result: Result, name: str) -> str:
    if name not in result.samples:
        return ""
    spread = f" ±{figure(result.spread(name))}" if len(result.samples[name]) > 1 else ""
    return figure(result.median(name)) + spread


def row_cells(result: Result, names: Sequence[str]) -> list[str]:
    row = result.row
    unit = row.unit + (", higher is better" if row.better is Better.HIGHER else "")
    ratio = [f"{result.ratio(result.ours):.2f}x", result.best()] if result.has_ratio else ["", ""]
    return [row.workload, unit, *(cell(result, name) for name in names), *ratio]


def mean_rows(table: Table, names: Sequence[str]) -> list[list[str]]:
    ratios = [each.ratio(each.ours) for each in table.results if each.row.in_mean]
    if len(ratios) < 2:
        return []
    mean = statistics.geometric_mean(ratios)
    return [["geometric mean of the rows above", "", *([""] * len(names)), f"{mean:.2f}x", ""]]


def markdown(table: Table) -> str:
    names = list(dict.fromkeys(c.name for each in table.results for c in each.row.contenders))
    head = ["Workload", "Unit", *names, "Ratio", "Best peer"]
    numeric = {*names, "Ratio"}
    body = [row_cells(each, names) for each in table.results] + mean_rows(table, names)

    columns: list[list[str]] = []
    for title, *cells in zip(head, *body):
        if any(cells):
            width = max(3, len(title), *map(len, cells))
            pad = str.rjust if title in numeric else str.ljust
            rule = "-" * (width - 1) + (":" if title in numeric else "-")
            columns.append([pad(text, width) for text in (title, rule, *cells)])
    lines = "".join(f"| {' | '.join(line)} |\n" for line in zip(*columns))
    return f"### {table.group.title}\n\n{lines}\nRounds: {table.repeat}.\n"


def write_csv(path: Path, tables: Sequence[Table]) -> None:
    """A line for each contender of each row. `ratio` is to the best peer, for every contender."""
    with path.open("w", newline="", encoding="utf-8") as file:
        out = csv.writer(file, lineterminator="\n")
        out.writerow(
            "group workload unit better contender role median spread ratio samples".split()
        )
        for table, result in ((table, each) for table in tables for each in table.results):
            row = result.row
            for each in row.contenders:
                out.writerow(
                    [table.name, row.workload, row.unit, row.better.value]
                    + [each.name, each.role.value]
                    + [f"{result.median(each.name):.6g}", f"{result.spread(each.name):.3g}"]
                    + [f"{result.ratio(each.name):.4g}" if result.has_ratio else ""]
                    + [" ".join(f"{sample:.6g}" for sample in result.samples[each.name])]
                )

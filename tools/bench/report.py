# SPDX-License-Identifier: MIT
"""Results as Markdown, padded to read well on a terminal too, and as CSV."""

import csv
import math
import statistics
from collections.abc import Sequence
from pathlib import Path

from model import Bar, Better, RatioBar, Result, Role, Table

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


def verdict(bar: Bar, met: bool) -> str:
    times = "x" if isinstance(bar, RatioBar) else ""
    bounds = (("≥", bar.at_least), ("≤", bar.at_most))
    text = ", ".join(f"{sign} {round(n, 2):g}{times}" for sign, n in bounds if math.isfinite(n))
    if isinstance(bar, RatioBar) and bar.against:
        text += " " + "/".join(bar.against)
    return f"{text}: {'met' if met else 'MISSED'}"


def row_cells(result: Result, names: Sequence[str]) -> list[str]:
    row = result.row
    unit = row.unit + (", higher is better" if row.better is Better.HIGHER else "")
    ratio = [f"{result.ratio(result.ours):.2f}x", result.best()] if result.has_ratio else ["", ""]
    bars = "; ".join(verdict(bar, result.meets(bar)) for bar in row.bars)
    return [row.workload, unit, *(cell(result, name) for name in names), *ratio, bars]


def mean_rows(table: Table, names: Sequence[str]) -> list[list[str]]:
    ratios = [each.ratio(each.ours) for each in table.results if each.has_ratio]
    bar = table.group.mean_bar
    if len(ratios) < 2 or not bar:  # elsewhere the rows are of different kinds
        return []
    mean = statistics.geometric_mean(ratios)
    whole = len(table.results) == len(table.group.rows)
    judged = verdict(bar, bar.holds(mean)) if whole else ""
    label = "geometric mean" if whole else "geometric mean of these rows"
    return [[label, "", *([""] * len(names)), f"{mean:.2f}x", "", judged]]


def markdown(table: Table) -> str:
    names = list(dict.fromkeys(c.name for each in table.results for c in each.row.contenders))
    head = ["Workload", "Unit", *names, "Ratio", "Best peer", "Bar"]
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
            "group workload unit better contender role median spread ratio bars samples".split()
        )
        for table, result in ((table, each) for table in tables for each in table.results):
            row = result.row
            bars = "; ".join(verdict(bar, result.meets(bar)) for bar in row.bars)
            for each in row.contenders:
                out.writerow(
                    [table.name, row.workload, row.unit, row.better.value]
                    + [each.name, each.role.value]
                    + [f"{result.median(each.name):.6g}", f"{result.spread(each.name):.3g}"]
                    + [f"{result.ratio(each.name):.4g}" if result.has_ratio else ""]
                    + [bars if each.role is Role.OURS else ""]
                    + [" ".join(f"{sample:.6g}" for sample in result.samples[each.name])]
                )

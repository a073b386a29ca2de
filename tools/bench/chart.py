# SPDX-License-Identifier: MIT
"""Ratios as an SVG chart. Bars start at 1x on a log axis, so losses and wins look alike."""

import math
import statistics
from collections.abc import Sequence
from html import escape

from model import Series, Table
from report import times

WIDTH, MARGIN = 880, 8
LEFT, RIGHT = 304, 750  # the ends of the axis; workloads stand before it, and figures after
MIDDLE = (LEFT + RIGHT) / 2
REACH = 40  # the axis runs from 1 / REACH to REACH
TICKS = (0.03, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30)
TOP, PITCH, THICKNESS, GAP = 50, 18, 12, 16

# There is no background, and each colour is about as far from white as from black.
INK, WIN, LOSS = "#737b85", "#2f81d8", "#d9622b"
BOLD, END = 'font-weight="bold"', 'text-anchor="end"'

TITLE = "How many times better inlay's slab cache is than the best malloc of each row"


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def stroke(path: str, style: str) -> str:
    return f'<path d="{path}" fill="none" stroke="{INK}" {style}/>'


def document(title: str, legend: str, height: int, parts: Sequence[str]) -> str:
    """A whole picture, with two lines of heading above its parts."""
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" role="img" '
        f'viewBox="0 0 {WIDTH} {height}" font-family="Helvetica, Arial, sans-serif" '
        f'font-size="13" fill="{INK}">',
        f"<title>{escape(title)}</title>",
        text(MARGIN, 20, title, f'font-size="16" {BOLD}'),
        text(MARGIN, 38, legend),
    ]
    return "\n".join([*head, *parts, "</svg>\n"])


def place(ratio: float) -> float:
    """Where a ratio lies on the axis, or the end that it lies beyond."""
    return min(RIGHT, max(LEFT, MIDDLE + math.log(ratio, REACH) * (RIGHT - MIDDLE)))


def bar(top: float, label: str, ratios: Sequence[float], style: str = "") -> list[str]:
    """The median of the runs, with a whisker over their range. Off the axis it ends in a point."""
    ratio = statistics.median(ratios)
    end, low, high = place(ratio), place(min(ratios)), place(max(ratios))
    y, half = top + PITCH / 2, THICKNESS / 2
    point = 0 if LEFT < end < RIGHT else math.copysign(half, end - MIDDLE)
    outline = f"M{MIDDLE} {y - half}H{end:.1f}l{point} {half}l{-point} {half}H{MIDDLE}z"
    parts = [
        text(LEFT - 12, y + 4, label, f"{END} {style}"),
        f'<path d="{outline}" fill="{WIN if ratio >= 1 else LOSS}" opacity="0.75"/>',
        text(WIDTH - MARGIN, y + 4, times(ratios), f"{END} {style}"),
    ]
    if low < high:
        whisker = f"M{low:.1f} {y - 4}v8m0 -4H{high:.1f}m0 -4v8"
        parts.append(stroke(whisker, 'stroke-width="1.5"'))
    return parts


def panel(top: float, title: str, rows: Sequence[Series], means: Sequence[float]) -> list[str]:
    """A heading with the scale beside it, the rows, and their mean if they have one."""
    bars = [(each.row.workload, each.ratios(), "") for each in rows]
    if means:
        bars.append(("geometric mean", list(means), BOLD))
    parts = [text(MARGIN, top + 12, title, f'font-size="14" {BOLD}')]
    for tick in TICKS:
        line = f"M{place(tick):.1f} {top + PITCH}v{len(bars) * PITCH}"
        parts.append(stroke(line, 'stroke-width="1.5"' if tick == 1 else 'opacity="0.25"'))
        parts.append(text(place(tick), top + 12, f"{tick:g}x", 'text-anchor="middle"'))
    for n, (label, ratios, style) in enumerate(bars, 1):
        parts += bar(top + n * PITCH, label, ratios, style)
    return parts


def svg(tables: Sequence[Table]) -> str:
    """For each table, a panel of the rows in its mean and a panel of the others."""
    runs = tables[0].runs
    legend = "Wins go right and losses go left."
    if runs > 1:
        legend += f" A bar is the median of {runs} runs, and a whisker is their range."
    parts: list[str] = []
    y = TOP
    for table in tables:
        title = f"{table.group.headline.capitalize()} loads"
        panels: list[tuple[str, list[Series], list[float]]] = [
            (title, table.counted, table.means() if table.has_headline else []),
            (f"{title}, outside the mean", table.uncounted, []),
        ]
        for heading, rows, means in panels:
            if rows:
                parts += panel(y, heading, rows, means)
                y += (1 + len(rows) + bool(means)) * PITCH + GAP
    return document(TITLE, legend, y, parts)

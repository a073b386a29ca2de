# SPDX-License-Identifier: MIT
"""A table's ratios as an SVG bar chart."""

import math
from html import escape

from model import Table

WIDTH = 760
LEFT, RIGHT = 304, 632  # the ends of the axis; workloads stand before it, and figures after
TOP, PITCH, THICKNESS, BOTTOM = 60, 22, 14, 30
MAX_TICKS = 8

# There is no background, and each colour is about as far from white as from black.
INK, WIN, LOSS = "#737b85", "#2f81d8", "#d9622b"


def text(x: float, y: float, markup: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{markup}</text>'


def rule(x: float, foot: int, style: str) -> str:
    return f'<path d="M{x:.1f} {TOP - 4}V{foot}" stroke="{INK}" {style}/>'


def svg(table: Table) -> str:
    """A bar for each row, on a linear axis from zero, with the best peer named beside it."""
    rows = [(r.row.workload, r.ratio(r.ours), r.best()) for r in table.results if r.has_ratio]
    most = max([1.0, *(ratio for _, ratio, _ in rows)])
    step = max(0.5, 2.0 ** math.ceil(math.log2(most / MAX_TICKS)))
    ticks = math.ceil(most / step)
    scale = (RIGHT - LEFT) / (ticks * step)
    foot = TOP + len(rows) * PITCH
    title = escape(table.group.title)

    parts = [
        f"<title>{title}</title>",
        text(8, 20, title, 'font-size="16" font-weight="bold"'),
        text(8, 40, "How many times faster inlay is than the best peer on each workload"),
        text(WIDTH - 8, 40, "Best peer", 'text-anchor="end" font-weight="bold"'),
    ]
    for tick in sorted({1.0, *(n * step for n in range(ticks + 1))}):
        x = LEFT + tick * scale
        parts.append(rule(x, foot, 'opacity="0.25"'))
        parts.append(text(x, foot + 18, f"{tick:g}x", 'text-anchor="middle"'))
    for n, (workload, ratio, peer) in enumerate(rows):
        y = TOP + n * PITCH
        line, paint = y + THICKNESS - 2, f'fill="{WIN if ratio >= 1 else LOSS}"'
        parts += [
            text(LEFT - 10, line, escape(workload), 'text-anchor="end"'),
            f'<rect x="{LEFT}" y="{y}" width="{ratio * scale:.1f}" height="{THICKNESS}" {paint}/>',
            # A loss has its figure beyond the line at 1x, which would strike through it.
            text(LEFT + max(ratio, 1) * scale + 6, line, f"{ratio:.2f}x", 'font-weight="bold"'),
            text(WIDTH - 8, line, escape(peer), 'text-anchor="end"'),
        ]
    parts.append(rule(LEFT + scale, foot + 4, 'stroke-width="2"'))

    height = foot + BOTTOM
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" role="img" '
        f'viewBox="0 0 {WIDTH} {height}" font-family="Helvetica, Arial, sans-serif" '
        f'font-size="13" fill="{INK}">'
    )
    return "\n".join([head, *parts, "</svg>\n"])

# SPDX-License-Identifier: MIT
"""Resident memory through the three phases of groups/zone_compact.c, as an SVG chart."""

import math
from itertools import cycle

from chart import BOLD, END, MARGIN, WIDTH, WIN, document, stroke, text
from model import Metrics

LEFT, RIGHT, TOP, BOTTOM, HEIGHT = 64, 715, 76, 336, 348
TICK, PITCH = 50, 16  # MiB between two rules, and the least distance between two labels
COLOURS = ("#d9622b", "#2e9460", "#a46bd1", "#a8821a", "#d4588f")

TITLE = "Resident memory when a tenth of two million objects survive"
LEGEND = "The mallocs purge, and inlay makes one pass of il_move(). Each phase has the same width."
PHASES = ("fill", "nine in ten expire at random", "purge or compact")


def svg(outputs: dict[str, Metrics]) -> str:
    """A line for each contender, of which the first is ours."""
    lines = {
        name: [value for key, value in metrics.items() if key.startswith("sample-")]
        for name, metrics in outputs.items()
    }
    ours = next(iter(lines))
    colours = {ours: WIN} | dict(zip(list(lines)[1:], cycle(COLOURS)))
    most = TICK * math.ceil(max(mib for each in lines.values() for mib in each) / TICK)

    def level(mib: float) -> float:
        return BOTTOM - mib / most * (BOTTOM - TOP)

    parts: list[str] = []
    for mib in range(0, most + 1, TICK):
        parts.append(stroke(f"M{LEFT} {level(mib):.1f}H{RIGHT}", 'opacity="0.25"'))
        parts.append(text(LEFT - MARGIN, level(mib) + 4, f"{mib} MiB", END))
    span = (RIGHT - LEFT) / len(PHASES)
    for n, phase in enumerate(PHASES):
        parts.append(stroke(f"M{LEFT + n * span:.1f} {TOP - 20}V{BOTTOM}", 'opacity="0.25"'))
        parts.append(text(LEFT + (n + 0.5) * span, TOP - 8, phase, f'text-anchor="middle" {BOLD}'))
    live = outputs[ours]["live"]
    parts.append(stroke(f"M{RIGHT - span:.1f} {level(live):.1f}H{RIGHT}", 'stroke-dasharray="4"'))
    parts.append(text(RIGHT - span - 6, level(live) + 4, f"live: {live:.1f} MiB", END))

    for name, samples in reversed(lines.items()):
        step = (RIGHT - LEFT) / (len(samples) - 1)
        points = " ".join(f"{LEFT + n * step:.1f},{level(v):.1f}" for n, v in enumerate(samples))
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colours[name]}" '
            f'stroke-width="{3 if name == ours else 1.5}" stroke-linejoin="round"/>'
        )
    y = 0.0
    for name in sorted(lines, key=lambda name: -lines[name][-1]):
        y = max(y + PITCH, level(lines[name][-1]) + 4)
        style = f'fill="{colours[name]}" {BOLD if name == ours else ""}'
        parts.append(text(RIGHT + MARGIN, y, name, style))
        parts.append(text(WIDTH - MARGIN, y, f"{lines[name][-1]:.1f} MiB", f"{END} {style}"))
    return document(TITLE, LEGEND, HEIGHT, parts)

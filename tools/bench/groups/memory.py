# SPDX-License-Identifier: MIT
"""The slab cache's resident memory beside malloc's."""

from pathlib import Path

from heap import contenders
from model import Group, Row

SIZES = (24, 40, 72, 136, 200, 520)
COUNT = 1_000_000
METRICS = {"overhead": "above the payload", "retained": "left after free and shrink"}


def group(programs: Path) -> Group:
    rows = [
        Row(
            f"{title}, {size} B",
            "%",
            contenders(programs / "memory", size, COUNT),
            metric=metric,
            compared=False,
        )
        for metric, title in METRICS.items()
        for size in SIZES
    ]
    return Group("Slab cache: resident memory, in percent of a million objects", rows, repeat=3)

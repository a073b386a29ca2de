#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Usage: summary.py COUNTS MISSED

Prints gcovr's COUNTS by file and in total, lists what was not reached in MISSED, and fails below
the bars.
"""
import json
import sys
from pathlib import Path

BARS = {"lines": 95, "branches": 90}

# Whether each line, and each branch, was reached.
Reached = dict[str, list[bool]]


def percent(reached: list[bool]) -> float:
    """Rounded down, so that a miss never looks like the bar."""
    return 1000 * sum(reached) // len(reached) / 10 if reached else 100


def print_row(name: str, reached: Reached) -> None:
    cells = (f"{sum(r):>7}/{len(r):<5}{percent(r):>6.1f}%" for r in reached.values())
    print(f"{name:<52}", *cells)


def main(counts: Path, missed: Path) -> int:
    files = {file["file"]: file["lines"] for file in json.loads(counts.read_text())["files"]}
    total: Reached = {kind: [] for kind in BARS}
    misses = []

    print(" " * 52, *(f"{kind:>20}" for kind in BARS))
    for name, lines in sorted(files.items()):
        source = Path(name).read_text().split("\n")
        reached: Reached = {kind: [] for kind in BARS}
        for line in lines:
            if line.get("gcovr/noncode") and not line["count"] and not line["branches"]:
                continue
            number, ran = line["line_number"], line["count"] > 0
            taken = [branch["count"] > 0 for branch in line["branches"]]
            reached["lines"].append(ran)
            reached["branches"] += taken
            if not ran or not all(taken):
                what = "".join("+" if t else "-" for t in taken) if ran else "never"
                misses.append(f"{name}:{number}: {what}: {source[number - 1].strip()}\n")
        print_row(name, reached)
        for kind in BARS:
            total[kind] += reached[kind]
    print_row("total", total)
    missed.write_text("".join(misses))
    print("Merged by source position: a branch counts if any copy of its function took it.")
    print(f"What was missed is in {missed}.")

    faults = [f"{kind} below {BARS[kind]}%" for kind in BARS if percent(total[kind]) < BARS[kind]]
    with_functions = (c for c in Path("lib").rglob("*.c") if "\n{\n" in c.read_text())
    faults += [f"{c} was not counted" for c in with_functions if str(c) not in files]
    for fault in faults:
        print(f"FAIL coverage: {fault}", file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))

#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Usage: parse.py slabinfo|prometheus. Reads print.c's report strictly, and checks its values."""
import mmap
import re
import sys

# Each name as a word of slabinfo, and as the value that Prometheus stores.
NAMES = [
    ("struct_conn", "struct conn"),
    ("struct_conn", "struct conn"),
    ("-", ""),
    (r"\x23_HELP_x", "# HELP x"),
    (r'a"}_1\x0aforged{b="', 'a"} 1\nforged{b="'),
    (r"back\x5cn\x5c", "back\\n\\"),
    (r"\x09\x0d\x1b[2J\x7f",) * 2,
    ("%s%n",) * 2,
    (r"caf\xc3\xa9", "caf\u00e9"),
    (r"\xff\xc0\x80\xed\xa0\x80\xe2\x80\xa8\xe2\x82",) * 2,
    ("a_name_far_wider_than_its_column",) * 2,
]
HEADER = [
    "slabinfo - version: 2.1",
    "# name            <active_objs> <num_objs> <objsize> <objperslab> <pagesperslab>"
    " : tunables <limit> <batchcount> <sharedfactor>"
    " : slabdata <active_slabs> <num_slabs> <sharedavail>",
]
NUMBER = r" +(\d+)"
ROW = re.compile(f"([!-~]+){NUMBER * 5} : tunables{NUMBER * 3} : slabdata{NUMBER * 3}")
SAMPLE = re.compile(
    r'inlay_cache_(\w+)\{cache="((?:[^"\\]|\\["\\n])*)",id="(\d+)"(?:,cause="(\w+)")?\} (\d+)'
)


def check_slabinfo(lines: list[str]) -> None:
    assert lines[:2] == HEADER and len(lines) == 2 + len(NAMES), lines
    for i, line in enumerate(lines[2:]):
        row = ROW.fullmatch(line)
        assert row and row[1] == NAMES[i][0], line
        live, total, stride, per_slab, pages, *rest = map(int, row.groups()[1:])
        assert live == i + 1 and total == per_slab and stride >= 64 * (i + 1), line
        assert per_slab == pages * mmap.PAGESIZE // stride, line
        assert rest == [0, 0, 0, 1, 1, 1], line


def check_prometheus(lines: list[str]) -> None:
    caches: list[dict[str, int]] = [{} for _ in NAMES]
    for line in lines:
        if re.fullmatch(r"# (HELP inlay_cache_\w+ .+|TYPE inlay_cache_\w+ (gauge|counter))", line):
            continue
        sample = SAMPLE.fullmatch(line)
        assert sample, line
        metric, label, number, cause, value = sample.groups()
        name = re.sub(r"\\(.)", lambda m: "\n" if m[1] == "n" else m[1], label)
        assert name == NAMES[int(number)][1], line
        assert (cause or metric) not in caches[int(number)], line
        caches[int(number)][cause or metric] = int(value)
    for i, values in enumerate(caches):
        held = values["held_bytes"]
        assert held >= 64 * (i + 1) * (i + 2) and held % mmap.PAGESIZE == 0, values
        assert values == dict(
            object_size_bytes=64 * (i + 1), live_objects=i + 1, cached_objects=1,
            peak_objects=i + 2, limit_objects=100 + i, held_bytes=held, peak_held_bytes=held,
            slabs=1, limit=i, memory=0, constructor=0, injected=1,
        ), values


def main() -> None:
    text = sys.stdin.buffer.read().decode("utf-8")
    assert text.endswith("\n"), text
    {"slabinfo": check_slabinfo, "prometheus": check_prometheus}[sys.argv[1]](text.splitlines())


if __name__ == "__main__":
    main()

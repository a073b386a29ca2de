#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Usage: parse.py slabinfo|prometheus. Reads print.c's report strictly, and checks its values."""
import mmap
import re
import sys


def shortened(head: str, name: bytes) -> str:
    digest = 2166136261
    for byte in name:
        digest = (digest ^ byte) * 16777619 % 2**32
    return f"{head}~{digest:08x}"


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
    ("x" * 125 + "128",) * 2,
    (shortened("x" * 119, b"x" * 125 + b"_129"), "x" * 125 + "_129"),
    (shortened("x" * 119, b"x" * 125 + b"_too"), "x" * 125 + "_too"),
    (shortened(r"\xe2\x82\xac" * 9, "\u20ac".encode() * 25), "\u20ac" * 25),
    (shortened(r"\x5c\x09" * 14 + r"\x5c", b"\\\t" * 25), r"\\x09" * 25),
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
    r'inlay_(cache|budget)_(\w+)\{\1="((?:[^"\\]|\\["\\n])*)",id="(\d+)"'
    r'(?:,cause="(\w+)")?\} (\d+)'
)
COMMENT = re.compile(
    r"# (HELP inlay_(cache|budget)_\w+ .+|TYPE inlay_(cache|budget)_\w+ (gauge|counter))"
)
# What follows those of NAMES.
LAST = {"cache": 'a "zone"-320', "budget": "tiny"}


def check_slabinfo(lines: list[str]) -> None:
    assert lines[:2] == HEADER and len(lines) == 3 + len(NAMES), lines
    last = ROW.fullmatch(lines[-1])
    assert last and last.groups()[:4] == ('a_"zone"-320', "0", "0", "320"), lines[-1]
    for i, line in enumerate(lines[2:-1]):
        row = ROW.fullmatch(line)
        assert row and row[1] == NAMES[i][0], line
        live, total, stride, per_slab, pages, *rest = map(int, row.groups()[1:])
        assert live == i + 1 and total == per_slab and stride >= 64 * (i + 1), line
        assert per_slab == pages * mmap.PAGESIZE // stride, line
        assert rest == [0, 0, 0, 1, 1, 1], line


def check_prometheus(lines: list[str]) -> None:
    seen: dict[str, list[dict[str, int]]] = {
        kind: [{} for _ in range(len(NAMES) + 1)] for kind in LAST
    }
    for line in lines:
        if COMMENT.fullmatch(line):
            continue
        sample = SAMPLE.fullmatch(line)
        assert sample, line
        kind, metric, label, number, cause, value = sample.groups()
        name = re.sub(r"\\(.)", lambda m: "\n" if m[1] == "n" else m[1], label)
        assert name == [*(stored for _, stored in NAMES), LAST[kind]][int(number)], line
        assert (cause or metric) not in seen[kind][int(number)], line
        seen[kind][int(number)][cause or metric] = int(value)
    *caches, refused = seen["cache"]
    *budgets, tiny = seen["budget"]
    assert {k: v for k, v in refused.items() if v} == dict(object_size_bytes=320, limit=1), refused
    assert tiny == dict(limit_bytes=1, held_bytes=0, failures_total=1), tiny
    for i, values in enumerate(caches):
        held = values["held_bytes"]
        assert held >= 64 * (i + 1) * (i + 2) and held % mmap.PAGESIZE == 0, values
        assert values == dict(
            object_size_bytes=64 * (i + 1), live_objects=i + 1, cached_objects=1,
            peak_objects=i + 2, limit_objects=100 + i, held_bytes=held, peak_held_bytes=held,
            slabs=1, limit=i, memory=0, constructor=0, injected=1,
            fragmented_bytes=held - 64 * (i + 1) * (i + 2),
        ), values
        assert budgets[i] == dict(limit_bytes=i << 20, held_bytes=held, failures_total=0), budgets


def main() -> None:
    text = sys.stdin.buffer.read().decode("utf-8")
    assert text.endswith("\n"), text
    {"slabinfo": check_slabinfo, "prometheus": check_prometheus}[sys.argv[1]](text.splitlines())


if __name__ == "__main__":
    main()

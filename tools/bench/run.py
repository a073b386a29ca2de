# SPDX-License-Identifier: MIT
"""Runs the groups in groups/, and writes results.csv, results.md and charts. See `make bench`."""

import argparse
import importlib
import re
import signal
import sys
from pathlib import Path

import chart
import machine
import report
from measure import measure
from model import BenchError, Group, Table


def load(names: list[str], programs: Path) -> dict[str, Group]:
    known = sorted(path.stem for path in (Path(__file__).parent / "groups").glob("[a-z]*.py"))
    for name in names:
        if name not in known:
            raise BenchError(f"no group is called '{name}'; there are: {', '.join(known)}")
    return {
        name: importlib.import_module(f"groups.{name}").group(programs) for name in names or known
    }


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number from 1 up")
    return int(text)


def regex(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"'{text}': {error}") from error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help="default: all")
    parser.add_argument("--dir", type=Path, required=True, help="has the programs, gets results")
    parser.add_argument("--only", type=regex, default="", help="workloads that match")
    parser.add_argument("--repeat", type=positive, help="rounds; each group has its default")
    parser.add_argument("--cc", default="cc", help="the compiler, for the report")
    parser.add_argument("--flags", default="", help="its flags, for the report")
    args = parser.parse_args()
    folder: Path = args.dir

    tables: list[Table] = []
    versions: set[str] = set()
    for name, group in load(args.groups, folder.resolve()).items():
        rows = [row for row in group.rows if args.only.search(row.workload)]
        if rows:
            tables.append(measure(name, group, rows, args.repeat or group.repeat, versions))
    if not tables:
        raise BenchError(f"no workload matches '{args.only.pattern}'")

    about = machine.describe(args.cc, args.flags, versions)
    text = "\n".join([*map(report.markdown, tables), report.LEGEND, about])
    (folder / "results.md").write_text(text, encoding="utf-8")
    report.write_csv(folder / "results.csv", tables)
    saved = [folder / "results.md", folder / "results.csv"]
    for table in tables:
        if table.group.charted:
            saved.append(folder / f"{table.name}.svg")
            saved[-1].write_text(chart.svg(table), encoding="utf-8")
    print(f"\n{text}\nSaved as {', '.join(map(str, saved))}")


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        main()
    except BenchError as failure:
        sys.exit(f"\nbench: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)

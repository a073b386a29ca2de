# SPDX-License-Identifier: MIT
"""Runs the groups in groups/, and writes the results and their charts. See `make bench`."""

import argparse
import importlib
import re
import signal
import sys
from pathlib import Path

import chart
import machine
import report
import timeline
from measure import measure
from model import BenchError, Group, Result, Series, Table

HEADLINE = ("steady", "aged")  # the order of the means, and of the parts of the chart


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


def run_all(
    groups: dict[str, Group], only: re.Pattern[str], runs: int, repeat: int, versions: set[str]
) -> list[Table]:
    """A run goes through every group before the next begins. `repeat` is 0 for a group's own."""
    results: dict[str, list[list[Result]]] = {}
    for run in range(1, runs + 1):
        for name, group in groups.items():
            rows = [row for row in group.rows if only.search(row.workload)]
            if rows:
                label = f"run {run} of {runs}: {name}"
                measured = measure(label, group, rows, repeat or group.repeat, versions)
                results.setdefault(name, []).append(measured)
    if not results:
        raise BenchError(f"no workload matches '{only.pattern}'")
    return [
        Table(name, groups[name], [*map(Series, zip(*by_run))], repeat or groups[name].repeat)
        for name, by_run in results.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help="default: all")
    parser.add_argument("--dir", type=Path, required=True, help="has the programs, gets results")
    parser.add_argument("--only", type=regex, default="", help="workloads that match")
    parser.add_argument("--repeat", type=positive, help="rounds; each group has its default")
    parser.add_argument("--runs", type=positive, default=1, help="whole runs, one after another")
    parser.add_argument("--cc", default="cc", help="the compiler, for the report")
    parser.add_argument("--flags", default="", help="its flags, for the report")
    args = parser.parse_args()
    folder: Path = args.dir

    versions: set[str] = set()
    groups = load(args.groups, folder.resolve())
    tables = run_all(groups, args.only, args.runs, args.repeat or 0, versions)
    featured = [each for name in HEADLINE for each in tables if each.group.headline == name]
    whole = [each for each in featured if each.has_headline]

    opening = [report.headline(whole)] if whole else []
    about = machine.describe(args.cc, args.flags, versions)
    text = "\n".join([*opening, *map(report.markdown, tables), report.LEGEND, about])
    (folder / "results.md").write_text(text, encoding="utf-8")
    report.write_csv(folder / "results.csv", tables)
    saved = [folder / "results.md", folder / "results.csv"]
    drawn = [each for table in tables for each in table.results if each.row.drawn]
    pictures = {
        folder / "speed.svg": chart.svg(featured) if featured else "",
        folder / "compaction.svg": timeline.svg(drawn[0].outputs) if drawn else "",
    }
    for path, picture in pictures.items():
        path.unlink(missing_ok=True)  # or an earlier chart would pass for that of these results
        if picture:
            path.write_text(picture, encoding="utf-8")
            saved.append(path)
    print(f"\n{text}\nSaved as {', '.join(map(str, saved))}")


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        main()
    except BenchError as failure:
        sys.exit(f"\nbench: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)

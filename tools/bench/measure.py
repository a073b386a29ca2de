# SPDX-License-Identifier: MIT
"""Runs contenders: one process at a time, interleaved and repeated."""

import math
import shlex
import subprocess
import sys
from collections.abc import Sequence

from model import BenchError, Command, Group, Result, Row


def run(command: Command, timeout: float, versions: set[str]) -> dict[str, float]:
    """Returns the metrics that a command prints, and adds to `versions` those that it names."""
    shown = shlex.join(command)
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=timeout)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BenchError(f"{shown}: {error}") from error
    if done.returncode:
        raise BenchError(f"{shown}: status {done.returncode}\n{done.stderr}".rstrip())

    metrics: dict[str, float] = {}
    for line in done.stdout.splitlines():
        match line.split():
            case ["version", *words]:
                versions.add(" ".join(words))
            case ["result", metric, value]:
                try:
                    metrics[metric] = float(value)
                except ValueError as error:
                    raise BenchError(f"{shown}: {line!r} holds no number") from error
    return metrics


def measure(
    label: str, group: Group, rows: Sequence[Row], repeat: int, versions: set[str]
) -> list[Result]:
    """One run. A round goes through all rows, so that a noisy moment spoils few samples of any."""
    results = [Result(row) for row in rows]
    live = sys.stderr.isatty()

    for turn in range(repeat):
        heading = f"{label}: round {turn + 1} of {repeat}"
        if not live:
            print(heading, file=sys.stderr)
        outputs: dict[Command, dict[str, float]] = {}
        for result in results:
            row = result.row
            if row.once and turn:
                continue
            if live:
                print(f"{heading}: {row.workload}\033[K", end="\r", file=sys.stderr, flush=True)
            # Another contender goes first in each round.
            first = turn % len(row.contenders)
            for each in [*row.contenders[first:], *row.contenders[:first]]:
                if each.command not in outputs:
                    outputs[each.command] = run(each.command, group.timeout, versions)
                sample = outputs[each.command].get(row.metric, math.nan)
                if not math.isfinite(sample):
                    raise BenchError(f"{shlex.join(each.command)}: no result for {row.metric}")
                result.samples.setdefault(each.name, []).append(sample)
            result.outputs = {each.name: outputs[each.command] for each in row.contenders}
    if live:
        print("\033[K", end="", file=sys.stderr, flush=True)
    return results

# SPDX-License-Identifier: MIT
"""What a group of benchmarks declares, and what is worked out from its samples.

A group is groups/NAME.py, with a function `group(programs: Path) -> Group` that is given the
folder of built programs, and groups/NAME.mk, which builds them (see bench.mk).
"""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum

Command = tuple[str, ...]
Metrics = dict[str, float]  # all that one run of a command printed


class BenchError(Exception):
    """The run cannot give true figures."""


class Role(Enum):
    """Why a contender is in a row."""

    OURS = "ours"  # exactly one in each row
    PEER = "peer"  # ours is compared with the best of these


class Better(Enum):
    """Which way a row's figures improve."""

    LOWER = "lower"
    HIGHER = "higher"


@dataclass(frozen=True)
class Contender:
    """A column of a row. The command prints `result METRIC VALUE`, and `version TEXT` if it can.

    Rows that share a command share one run of it in each round.
    """

    name: str
    command: Command
    role: Role = Role.PEER


@dataclass(frozen=True)
class Row:
    """One figure of one workload, for each contender."""

    workload: str
    unit: str
    contenders: Sequence[Contender]
    better: Better = Better.LOWER
    metric: str = "time"
    compared: bool = True  # False where a ratio means nothing, as for figures near zero
    in_mean: bool = False  # whether the ratio counts in the geometric mean of the group
    once: bool = False  # measured only in a run's first round, as it is slow and hardly varies
    drawn: bool = False  # whether its last round makes the picture of compaction

    def named(self, role: Role) -> list[str]:
        return [each.name for each in self.contenders if each.role is role]

    def __post_init__(self) -> None:
        names = {each.name for each in self.contenders}
        if len(self.named(Role.OURS)) != 1 or len(names) != len(self.contenders):
            raise BenchError(f"{self.workload}: needs distinct contenders, one of them ours")


@dataclass(frozen=True)
class Group:
    """Rows that make one table."""

    title: str
    rows: Sequence[Row]
    repeat: int = 5
    timeout: float = 120  # seconds for one command
    headline: str = ""  # the name of its mean, if the group is in the headline and the chart


@dataclass
class Result:
    """A row's samples by contender, from one run or from several."""

    row: Row
    samples: dict[str, list[float]] = field(default_factory=dict)
    outputs: dict[str, Metrics] = field(default_factory=dict)  # of the last round

    def median(self, name: str) -> float:
        return statistics.median(self.samples[name])

    def spread(self, name: str) -> float:
        """The median distance of a sample from the median."""
        middle = self.median(name)
        return statistics.median(abs(sample - middle) for sample in self.samples[name])

    def best(self) -> str:
        """The peer with the best median."""
        pick = min if self.row.better is Better.LOWER else max
        return pick(self.row.named(Role.PEER), key=self.median)

    def ratio(self, name: str) -> float:
        """How many times better a contender is than the best peer."""
        own, rival = self.median(name), self.median(self.best())
        if own <= 0 or rival <= 0:
            raise BenchError(f"{self.row.workload}: no ratio between {own} and {rival}")
        return rival / own if self.row.better is Better.LOWER else own / rival

    @property
    def ours(self) -> str:
        return self.row.named(Role.OURS)[0]

    @property
    def has_ratio(self) -> bool:
        return self.row.compared and bool(self.row.named(Role.PEER))


class Series(Result):
    """A row over whole runs. Its own samples are those of all the runs together."""

    def __init__(self, runs: Sequence[Result]) -> None:
        super().__init__(runs[0].row)
        self.runs = runs
        self.outputs = runs[-1].outputs
        for run in runs:
            for name, samples in run.samples.items():
                self.samples.setdefault(name, []).extend(samples)

    def ratios(self) -> list[float]:
        """Our ratio in each run, to the best peer of that run."""
        return [run.ratio(run.ours) for run in self.runs]

    def best_peers(self) -> list[str]:
        """Every peer that was the best in some run."""
        return sorted({run.best() for run in self.runs})


@dataclass(frozen=True)
class Table:
    """The results of a group, or of some of its rows."""

    name: str
    group: Group
    results: Sequence[Series]
    repeat: int  # rounds in each run

    @property
    def runs(self) -> int:
        return len(self.results[0].runs)

    @property
    def counted(self) -> list[Series]:
        """The rows that are in the mean."""
        return [each for each in self.results if each.row.in_mean]

    @property
    def uncounted(self) -> list[Series]:
        return [each for each in self.results if not each.row.in_mean]

    @property
    def has_headline(self) -> bool:
        """A mean of only some of its rows may not go by the name of the group's mean."""
        whole = len(self.counted) == sum(row.in_mean for row in self.group.rows)
        return whole and bool(self.group.headline)

    def means(self) -> list[float]:
        """The geometric mean of the counted rows' ratios, in each run."""
        by_run = zip(*(each.ratios() for each in self.counted))
        return [statistics.geometric_mean(ratios) for ratios in by_run]

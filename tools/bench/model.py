# SPDX-License-Identifier: MIT
"""What a group of benchmarks declares, and what is worked out from its samples.

A group is groups/NAME.py, with a function `group(programs: Path) -> Group` that is given the
folder of built programs, and groups/NAME.mk, which builds them (see bench.mk).
"""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum

Command = tuple[str, ...]


class BenchError(Exception):
    """The run cannot give true figures."""


class Role(Enum):
    """Why a contender is in a row."""

    OURS = "ours"  # exactly one in each row
    PEER = "peer"  # ours is compared with the best of these
    REFERENCE = "reference"  # shown, and compared only by a bar that names it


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
class Bar:
    """Bounds on our own median, in the row's unit."""

    at_least: float = -math.inf
    at_most: float = math.inf

    def holds(self, value: float) -> bool:
        return self.at_least <= value <= self.at_most


@dataclass(frozen=True)
class RatioBar(Bar):
    """Bounds on how many times better we are than the best of `against`, or of all peers.

    "Within 10% of" is at_least=1 / 1.1.
    """

    against: tuple[str, ...] = ()


@dataclass(frozen=True)
class Row:
    """One figure of one workload, for each contender."""

    workload: str
    unit: str
    contenders: Sequence[Contender]
    better: Better = Better.LOWER
    metric: str = "time"
    bars: Sequence[Bar] = ()
    compared: bool = True  # False where a ratio means nothing, as for figures near zero

    def named(self, role: Role) -> list[str]:
        return [each.name for each in self.contenders if each.role is role]

    def __post_init__(self) -> None:
        names = {each.name for each in self.contenders}
        if len(self.named(Role.OURS)) != 1 or len(names) != len(self.contenders):
            raise BenchError(f"{self.workload}: needs distinct contenders, one of them ours")
        for bar in self.bars:
            if isinstance(bar, RatioBar):
                rivals = set(bar.against or self.named(Role.PEER))
                if not rivals or not rivals <= names:
                    raise BenchError(f"{self.workload}: a bar's rival is not in the row")


@dataclass(frozen=True)
class Group:
    """Rows that make one table."""

    title: str
    rows: Sequence[Row]
    mean_bar: RatioBar | None = None  # on the geometric mean of the rows' ratios
    repeat: int = 5
    timeout: float = 120  # seconds for one command
    charted: bool = False  # whether the ratios are drawn, as NAME.svg


@dataclass
class Result:
    """A row's samples, by contender."""

    row: Row
    samples: dict[str, list[float]] = field(default_factory=dict)

    def median(self, name: str) -> float:
        return statistics.median(self.samples[name])

    def spread(self, name: str) -> float:
        """The median distance of a sample from the median."""
        middle = self.median(name)
        return statistics.median(abs(sample - middle) for sample in self.samples[name])

    def best(self, against: Sequence[str] = ()) -> str:
        """The best of these contenders, or of the peers."""
        pick = min if self.row.better is Better.LOWER else max
        return pick(against or self.row.named(Role.PEER), key=self.median)

    def ratio(self, name: str, against: Sequence[str] = ()) -> float:
        """How many times better a contender is than best(against)."""
        own, rival = self.median(name), self.median(self.best(against))
        if own <= 0 or rival <= 0:
            raise BenchError(f"{self.row.workload}: no ratio between {own} and {rival}")
        return rival / own if self.row.better is Better.LOWER else own / rival

    @property
    def ours(self) -> str:
        return self.row.named(Role.OURS)[0]

    @property
    def has_ratio(self) -> bool:
        return self.row.compared and bool(self.row.named(Role.PEER))

    def meets(self, bar: Bar) -> bool:
        if isinstance(bar, RatioBar):
            return bar.holds(self.ratio(self.ours, bar.against))
        return bar.holds(self.median(self.ours))


@dataclass(frozen=True)
class Table:
    """The results of a group, or of some of its rows."""

    name: str
    group: Group
    results: Sequence[Result]
    repeat: int

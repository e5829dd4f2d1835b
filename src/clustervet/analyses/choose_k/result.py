"""What `choose_k` returns."""

from dataclasses import dataclass, field
from itertools import pairwise, starmap
from typing import TYPE_CHECKING, Any

from clustervet.analyses.choose_k.segmentation import Segmentation
from clustervet.analyses.splits import splits_in_words
from clustervet.arrays import Ints
from clustervet.clusterers import Clusterer
from clustervet.display import HIDDEN, Result, Table, counted, percent, show

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class Level(Result):
    """One clustering of the rows, at one resolution.

    Attributes
    ----------
    k, labels, method, clusterer, merit
        As for `Choice`.
    support : float
        The share of the rows in clusters that are parted from all their neighbours.
    sizes, parents : array
        Each cluster's rows; and the cluster of the level before that holds most of them, or -1 in the first level.
    """

    k: int
    method: str
    merit: float
    support: float
    sizes: Ints
    parents: Ints
    labels: Ints = field(metadata=HIDDEN)
    clusterer: Clusterer = field(metadata=HIDDEN)

    def sections(self) -> list[str | Table]:
        standing = f"those that stand hold {percent(self.support)} of the rows"
        return [f"{counted(self.k, 'cluster')}, by {self.method}; {standing}."]


@dataclass(frozen=True, repr=False, eq=False)
class Choice(Result):
    """The chosen clustering, why, and what the usual criteria say.

    Attributes
    ----------
    k : int
        The number of clusters: 1 where there is no evidence of groups.
    labels : array
        For every row, from 0 for the largest cluster. Only a given clusterer can mark noise, as -1.
    levels : tuple of Level
        One to four clusterings, coarse to fine. The answer is one of them.
    segmentation : Segmentation or None
        Where one cluster was not allowed: whether these are natural groups, a reproducible cut or an arbitrary one.
    clusterer
        Makes the answer again, in any function that takes a clusterer.
    method, verdict : str
        That clusterer as text, and the answer with its reason.
    parameter, value
        What was swept ("k" by default), and its chosen value.
    merit : float
        The information, in nats, in real boundaries less that in arbitrary ones; 0 if that is no gain.
    pvalue : float
        Of the test for separated groups, `tendency`.
    elbows : list of int
        Every k at which the SSE turns.
    choices : dict
        The value that each other criterion prefers.
    curves : Table
        The criteria at each value. With no clusterer given, `merit` and `method` are those of the best
        candidate at each k, and the others are those of k-means.
    shortlist : Table
        The answer and the best different candidates, with each one's adjusted Rand index against the answer.
    labellings, rows : array
        The labels behind each row of `curves` (all -1 for a failed fit), on the fitted rows; and their numbers.
    """

    k: int
    method: str
    verdict: str
    levels: tuple[Level, ...]
    segmentation: Segmentation | None
    parameter: str
    value: Any
    merit: float
    pvalue: float
    elbows: list[int]
    choices: dict[str, Any]
    curves: Table
    shortlist: Table
    notes: tuple[str, ...]
    total_rows: int
    labels: Ints
    labellings: Ints = field(metadata=HIDDEN)
    rows: Ints = field(metadata=HIDDEN)
    clusterer: Clusterer = field(metadata=HIDDEN)

    def sections(self) -> list[str | Table]:
        others = [f"{name} {show(value)}" for name, value in self.choices.items()]
        if "sse" in self.curves.columns:
            others.append(f"elbows {' and '.join(map(str, self.elbows)) or 'none'}")
        summary = [f"Other criteria's {self.parameter}: {', '.join(others)}."] if others else []
        segments = self.segmentation.sections() if self.segmentation else []
        return [self.verdict, *self.notes, *segments, *self.nesting(), self.shortlist, *summary, self.curves]

    def nesting(self) -> list[str | Table]:
        """The levels, and which clusters each splits; nothing if there is only one."""
        if len(self.levels) < 2:
            return []
        columns = {
            "level": [f"{level.k} clusters{' (the answer)' * (level.k == self.k)}" for level in self.levels],
            "rows in clusters that stand": [percent(level.support) for level in self.levels],
            "merit": [round(level.merit, 2) for level in self.levels],
            "method": [level.method for level in self.levels],
        }
        return [Table(columns, "Levels, coarse to fine"), *starmap(_splits, pairwise(self.levels))]

    def to_frame(self) -> "pd.DataFrame":
        """The curves, as a pandas frame."""
        return self.curves.to_frame()


def _splits(coarse: Level, fine: Level) -> str:
    return splits_in_words(f"From {coarse.k} to {fine.k}", fine.parents, range(coarse.k), range(fine.k))

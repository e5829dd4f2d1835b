"""What `choose_k` returns."""

from dataclasses import dataclass, field
from itertools import pairwise, starmap
from typing import TYPE_CHECKING, Any

from clustervet.analyses.choose_k.segmentation import Segmentation
from clustervet.analyses.splits import splits_in_words
from clustervet.arrays import Ints
from clustervet.clusterers import Clusterer, in_words
from clustervet.display import HIDDEN, Result, Table, counted, percent, show

if TYPE_CHECKING:
    import pandas as pd

_VISIBLY_MORE = 0.01  # merit
_NOT_THE_HIGHEST = (
    "Merit alone does not pick the answer. A candidate is passed over if it cuts a group with no evidence at all, "
    "or if another agrees better with the likely candidates."
)


@dataclass(frozen=True, repr=False, eq=False)
class Level(Result):
    """One of the clusterings, from coarse to fine, that `choose_k` offers.

    Attributes
    ----------
    k : int
        The number of clusters.
    labels : ndarray of shape (n_rows,)
        The cluster of each row.
    clusterer : object
        A clusterer that makes this level again.
    method : str
        That clusterer as text.
    merit : float
        The score of this level, as in `Choice`.
    support : float
        The share of the rows that are in clusters that are separated from all their neighbours.
    sizes : ndarray of shape (k,)
        The number of rows in each cluster.
    parents : ndarray of shape (k,)
        For each cluster, the cluster of the previous level that holds most of its rows, or -1 in the first
        level. Levels are separate fits, so they need not nest exactly.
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
        return [f"{counted(self.k, 'cluster')}, by {in_words(self.method)}; {standing}."]


@dataclass(frozen=True, repr=False, eq=False)
class Choice(Result):
    """The chosen clustering, the reason for it, and what the usual criteria would choose.

    Attributes
    ----------
    k : int
        The number of clusters. It is 1 if there is no evidence of groups, unless that was not allowed.
    labels : ndarray of shape (n_rows,)
        The cluster of each row, numbered from 0 for the largest. Only a given clusterer can mark noise, which
        is -1.
    clusterer : object
        A clusterer that makes the answer again. Any function that takes a clusterer accepts it.
    method : str
        That clusterer as text. Unless you gave an estimator or a function, the text is accepted as a
        clusterer too.
    verdict : str
        The answer and its reason, in words.
    levels : tuple of Level
        One to four clusterings, from coarse to fine. The answer is one of them.
    segmentation : Segmentation or None
        If one cluster was not allowed, whether the clusters are natural groups or cuts through a continuum.
    parameter : str
        The name of the parameter that was varied, which is "k" by default.
    value : object
        The chosen value of that parameter.
    merit : float
        The score of the answer: the information, in nats, in its real boundaries minus that in its arbitrary
        ones, or 0 if that is negative.
    pvalue : float
        The p-value of the test for separated groups, as in `tendency`.
    choices : dict
        The value that each of the usual criteria, such as "silhouette" or "gap", would choose.
    elbows : list of int
        Every k at which the curve of the sum of squared errors bends sharply.
    curves : Table
        The criteria at each value that was tried. If no clusterer was given, `merit` and `method` are those
        of the best candidate at each k, and the other columns are those of k-means.
    shortlist : Table
        The answer and up to four different candidates, each with its `method`, `k`, `merit` and `reason`, and
        its `agreement` with the answer by the adjusted Rand index.
    labellings : ndarray of shape (n_values, n_fitted_rows)
        The labels behind each row of `curves`. They are all -1 for a fit that failed.
    rows : ndarray of shape (n_fitted_rows,)
        The positions in `X` of the rows that were fitted.
    total_rows : int
        The number of rows in the data.
    notes : tuple of str
        Remarks on what was done to the input, and on what limits the answer.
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
        shortlist, curves = _worded(self.shortlist), _worded(self.curves)
        if (self.shortlist["merit"] > self.merit + _VISIBLY_MORE).any() and not segments:
            summary.insert(0, _NOT_THE_HIGHEST)
        return [self.verdict, *self.notes, *segments, *self.nesting(), shortlist, *summary, curves]

    def nesting(self) -> list[str | Table]:
        """The levels, and which clusters each splits; nothing if there is only one."""
        if len(self.levels) < 2:
            return []
        columns = {
            "level": [f"{level.k} clusters{' (the answer)' * (level.k == self.k)}" for level in self.levels],
            "rows in clusters that stand": [percent(level.support) for level in self.levels],
            "merit": [round(level.merit, 2) for level in self.levels],
            "method": [in_words(level.method) for level in self.levels],
        }
        return [Table(columns, "Levels, coarse to fine"), *starmap(_splits, pairwise(self.levels))]

    def to_frame(self) -> "pd.DataFrame":
        """Return `curves` as a pandas frame.

        Returns
        -------
        DataFrame
            One row for each value that was tried.
        """
        return self.curves.to_frame()


def _worded(table: Table) -> Table:
    """For print only: in the result, each method stays a text that makes its clustering again."""
    columns = {name: [*map(in_words, table[name])] if name == "method" else table[name] for name in table}
    return Table(columns, table.title)


def _splits(coarse: Level, fine: Level) -> str:
    return splits_in_words(f"From {coarse.k} to {fine.k}", fine.parents, range(coarse.k), range(fine.k))

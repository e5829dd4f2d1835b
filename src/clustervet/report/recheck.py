"""`recheck`, and its result as a report that can be saved."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from clustervet.analyses.recheck import Recheck, rechecked
from clustervet.arrays import Seed
from clustervet.display import HIDDEN, counted
from clustervet.inputs.annotated import takes_anndata
from clustervet.inputs.settings import as_generator
from clustervet.report.decision import Status
from clustervet.report.document import Document
from clustervet.report.summary import Block, Chapter, Figure, Summary, Verdict
from clustervet.spaces import Metric

_BY_ROW = ("labels", "confidence", "group")
_FIGURES: list[Block] = [
    Figure("shares", "Each cluster's share of the old rows and of the new."),
    Figure("rows", "New rows by cluster, over the old rows in grey."),
]
_KEY = (
    "The shift is the largest move of a column's mean that is beyond chance, in the cluster's standard deviations. "
    "From 0.8, the cluster has moved. It has shrunk or grown if the odds of being in it have halved or doubled."
)


@dataclass(frozen=True, repr=False, eq=False)
class RecheckReport(Recheck, Document):
    """Whether a clustering holds on new rows, and the cluster of each new row.

    Attributes
    ----------
    holds : bool
        False if a cluster is gone or much changed, if a new group has appeared, or if far more rows than
        before are like no cluster.
    tested : bool
        False if there are too few rows for the loss of any cluster to show. In that case `holds` says little.
    verdict : str
        The answer in words.
    labels : ndarray of shape (n_new_rows,)
        The cluster of each new row, or the noise label if the row is like no cluster.
    confidence : ndarray of shape (n_new_rows,)
        That cluster's share of the vote, from 0 to 1. It is 0 for a row that is like no cluster, and NaN for
        a row that was dropped.
    unlike : float
        The share of the new rows that are like no cluster.
    clusters : Table
        One row for each old `cluster`, with these columns:

        - `status` is "same", "gone", "split", "moved", "shrunk", "grown", "reshaped" or "too few rows".
        - `rows_then`, `rows_now`, `share_then` and `share_now` give its size in the two tables.
        - `shift` is the largest move of a column's mean that is beyond chance, in the cluster's standard
          deviations, and `columns` names those that moved.
    moves : Table
        Up to three rows for each `cluster`. Each names a `column` that moved and, for a category, the
        `level`. It has the mean or share `then` and `now`, in the table's own units, and the signed `shift`.
    new_groups : Table
        One row for each new `group`, numbered from 1. It has the group's `rows` and `share`, the cluster that
        it lies `beside`, whether it is `separated` from that cluster, and the `columns` in which it differs.
        The rows of a separated group are like no cluster.
    group : ndarray of shape (n_new_rows,)
        The new group of each new row, or 0 if it is in none.
    matches : Table or None
        Given `new_labels`, one row for each `event`: "persists", "splits", "merges", "regroups", "appears" or
        "vanishes". It has the `old` and `new` clusters, the `rows` of the new, and their Jaccard `overlap` on
        the new rows.
    rows_then, rows_now : int
        The numbers of old and of new rows.
    notes : tuple of str
        Remarks on what was done to the input, and on what limits the answer.
    inputs : tuple of Path
        On the command line, the files that `save` refuses to replace.
    drawn : object
        The rows that `plot` draws, for the library's own use.
    """

    inputs: tuple[Path, ...] = field(default=(), metadata=HIDDEN)

    def summary(self) -> Summary:
        headline, _, detail = self.verdict.partition(". ")
        status: Status = "untested" if not self.tested else "supported" if self.holds else "unsupported"
        verdict = Verdict(status, headline.removesuffix(".") + ".", detail, 1 - self.unlike, False)
        clusters, *others = self.tables()
        chapters = [
            Chapter("The clusters, then and now", [clusters.select(*clusters, title=""), _KEY, *_FIGURES]),
            *(Chapter(table.title, [table.select(*table, title="")]) for table in others),
            *([Chapter("Notes", list(self.notes))] if self.notes else []),
        ]
        rows = f"{counted(self.rows_then, 'old row')} in {counted(len(self.clusters), 'cluster')}"
        scope = f"{rows}, against {counted(self.rows_now, 'new row')}."
        return Summary("Does the clustering still hold?", scope, verdict, [], chapters)

    def overview(self) -> dict[str, Any]:
        """`to_dict`, without what has an entry for each row."""
        emptied: dict[str, Any] = dict.fromkeys(_BY_ROW)
        return {
            name: value for name, value in replace(self, **emptied).to_dict().items() if name not in _BY_ROW
        }


@takes_anndata
def recheck(
    X: Any,
    labels: Any,
    X_new: Any,
    *,
    metric: Metric = "euclidean",
    rng: Seed = 0,
    scale: str | None = None,
    missing: str | None = None,
    new_labels: Any = None,
    noise_label: Any = -1,
) -> RecheckReport:
    """Label new rows by an old clustering, and test whether it still holds on them.

    No clusterer is needed, because each new row takes the vote of its ten nearest old rows. A change counts
    only if it is both large and beyond chance, so a trivial one raises no alarm however many rows there are.

    Parameters
    ----------
    X : array-like, frame, sparse matrix or AnnData
        The rows that were clustered.
    labels : array-like or str
        The cluster of each row, or the name of the column of `X` that holds it.
    X_new : array-like, frame, sparse matrix or AnnData
        The new rows. The columns of two frames are matched by name, and spare ones in `X_new` are ignored.
    metric : str, Gower, DTW or callable, default="euclidean"
        How the distance between two rows is measured, as for `evaluate`. It cannot be "precomputed" or
        "graph".
    rng : int, Generator or None, default=0
        The result does not depend on it. It is accepted so that every analysis can be called alike.
    scale : {"standard", "range", "robust", "log", "rank"}, optional
        How to put the numeric columns on one scale. The scaling is learnt from `X` and applied to both
        tables.
    missing : {"drop-rows", "drop-columns", "fill"}, optional
        What to do about missing cells. "fill" fills both tables with values learnt from `X`.
    new_labels : array-like or str, optional
        A clustering of the new rows, or the name of the column of `X_new` that holds it. Its clusters are
        matched with the old ones, but it has no say in the verdict.
    noise_label : label or None, default=-1
        The label of the rows that are in no cluster. With None, -1 is an ordinary cluster, and new rows that
        are like no cluster get None.

    Returns
    -------
    RecheckReport
        Whether the clustering `holds`, the `labels` of the new rows, and what became of each cluster.

    See Also
    --------
    stability : Test whether a clusterer finds the same clusters in resampled rows.
    agreement : Compare two clusterings of the same rows.

    Examples
    --------
    >>> import numpy as np, clustervet as cv
    >>> labels = np.arange(600) % 3
    >>> then, now = np.random.default_rng(0).normal(size=(2, 600, 2)) + 8 * labels[:, None]
    >>> cv.recheck(then, labels, now).holds
    True
    >>> result = cv.recheck(then, labels, now[labels != 1])
    >>> result.holds, result.clusters["status"][1]
    (False, 'gone')
    """
    as_generator(rng)
    return RecheckReport(**vars(rechecked(X, labels, X_new, new_labels, metric, scale, missing, noise_label)))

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
    """A `Recheck` that can be saved."""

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
    """Label new rows by an old clustering, and say whether it still holds on them.

    It needs no clusterer: each new row takes the vote of its ten nearest old rows. A change counts only if it is
    both beyond chance and large, so that many rows do not make an alarm of a trivial one.

    Parameters
    ----------
    X : array, frame, sparse matrix or AnnData
        The rows that were clustered.
    labels : array or str
        Their clusters, or the name of the column of `X` that has them.
    X_new : array, frame, sparse matrix or AnnData
        The new rows. Two frames' columns are matched by name, and spare ones in `X_new` are ignored.
    metric : str, Gower or callable
        As for `evaluate`, but not "precomputed".
    rng : int or Generator, optional
        The result does not depend on it.
    scale : {"standard", "range", "robust", "log", "rank"}, optional
        Learnt from `X`, and applied to both tables.
    missing : {"drop-rows", "drop-columns", "fill"}, optional
        Both tables are filled from `X`.
    new_labels : array or str, optional
        A clustering of the new rows, or its column in `X_new`, to match with the old. It has no say in the verdict.
    noise_label : optional
        The label of rows in no cluster. With None, -1 is a cluster like any other, and such rows get None.

    Returns
    -------
    RecheckReport
        `holds`, the new rows' `labels` and `confidence`, and the tables `clusters`, `moves`, `new_groups` and
        `matches`. `save` writes it as a report.

    See Also
    --------
    stability : Whether a clusterer finds the same clusters in resampled rows.
    agreement : How far two labellings of the same rows agree.

    Examples
    --------
    >>> import numpy as np, clustervet as cv
    >>> rng = np.random.default_rng(0)
    >>> labels = np.arange(600) % 3
    >>> then, now = rng.normal(size=(2, 600, 2)) + 8 * labels[:, None]
    >>> cv.recheck(then, labels, now).holds
    True
    >>> result = cv.recheck(then, labels, now[labels != 1])
    >>> result.holds, result.clusters["status"][1]
    (False, 'gone')
    """
    as_generator(rng)
    return RecheckReport(**vars(rechecked(X, labels, X_new, new_labels, metric, scale, missing, noise_label)))

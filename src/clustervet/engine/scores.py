"""The result of scoring a clustering."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from clustervet.arrays import Floats
from clustervet.display import Result, Table, percent, plain, show
from clustervet.indices import INDICES
from clustervet.indices.registry import FITS
from clustervet.summaries.contingency import Contingency, PairCounts

if TYPE_CHECKING:
    import pandas as pd

TITLES = {
    "internal": "Fit to the data",
    "soft": "Fit of the memberships",
    "graph": "Fit to the graph",
    "external": "Agreement with the classes",
    "tree": "Fit of the tree",
}
_MAIN_COLUMNS = (
    *("cluster", "size", "weight", "silhouette", "nearest", "mean_sse", "mean_distance", "diameter", "dbcv"),
    *("membership", "modularity", "conductance", "coverage"),
    *("class", "purity", "recall", "f", "entropy"),
)


@dataclass(frozen=True, repr=False, eq=False)
class Scores(Result, Mapping[str, float]):
    """A read-only mapping from the name of each index to its value.

    If only some indices were asked for, the tables and matrices hold only what came with them at no further
    cost. An attribute that does not apply is None.

    Attributes
    ----------
    scores : dict
        The values, as a plain dict.
    reasons : dict
        For each index whose value is NaN, why it is undefined.
    intervals : dict
        A 95% interval for each value that was estimated from a sample. All other values are exact.
    metric : str or None
        The name of the metric.
    coverage : float
        The share of the rows that the internal indices score. The rest are noise.
    labelled : float
        The share of the rows that the external indices score. The class of the rest is unknown.
    clusters : Table or None
        One row for each `cluster`, with these columns:

        - `size`, `silhouette`, `diameter`, and the `mean_distance` between its members;
        - the sums of squares within it and from the overall centre: `sse`, `mean_sse` and `ssb`;
        - the `gap` to the closest row outside it, and the `nearest` cluster, to which most of its members
          would move;
        - its own part of other indices, such as `graph_cohesion` and `prototype_separation`;
        - given `truth`, its largest `class`, with `purity`, `recall`, `f` and `entropy`.
    classes : Table or None
        Given `truth`, one row for each `class`, with its `size`, its best `cluster`, and that cluster's
        `precision`, `recall` and `f`.
    separation, centre_separation : ndarray of shape (k, k) or None
        For every two clusters, in the order of `clusters`, the sum of the distances between their rows, and
        the distance between their centres. They are None beyond 1,000 clusters.
    contingency : Contingency or None
        Given `truth`, the confusion matrix of classes against clusters. It has the matrices `counts`,
        `precision`, `recall` and `f`, which are sparse beyond a million cells, and the methods `worst_split`
        and `worst_merged`.
    pairs : PairCounts or None
        Given `truth`, the numbers of pairs of rows that share both class and cluster (`f11`), only a class
        (`f10`), only a cluster (`f01`) and neither (`f00`).
    matching : dict or None
        Given `truth`, the cluster of each class in the best one-to-one matching.
    uncertain : Table or None
        Given soft memberships, the ten rows that are the most nearly tied between two clusters.
    notes : tuple of str
        Remarks on the input, such as the columns that were left out because they repeat the labels.
    """

    scores: Mapping[str, float]
    reasons: Mapping[str, str]
    intervals: Mapping[str, tuple[float, float]]
    coverage: float = 1.0
    metric: str | None = None
    clusters: Table | None = None
    classes: Table | None = None
    separation: Floats | None = None
    centre_separation: Floats | None = None
    contingency: Contingency | None = None
    pairs: PairCounts | None = None
    matching: Mapping[Any, Any] | None = None
    notes: tuple[str, ...] = ()
    labelled: float = 1.0
    uncertain: Table | None = None

    def __getitem__(self, name: str) -> float:
        return self.scores[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.scores)

    def __len__(self) -> int:
        return len(self.scores)

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data that fits strict JSON.

        Returns
        -------
        dict
            The attributes by name. JSON has no infinity, so an infinite score is None and is named under
            "infinite".
        """
        infinite = [name for name, value in self.items() if math.isinf(value)]
        return super().to_dict() | {"infinite": plain(infinite)}

    def to_frame(self) -> "pd.DataFrame":
        """Return the scores as a pandas frame.

        Returns
        -------
        DataFrame
            One row for each index, with its value, its better direction, its range and any note.
        """
        notes = [self.reasons.get(name) or self._interval(name) for name in self]
        return self._table(list(self), "").to_frame().assign(note=notes)

    def sections(self) -> list[str | Table]:
        sections: list[str | Table] = []
        for kind, title in TITLES.items():
            names = [name for name in self if INDICES[name].kind == kind]
            sections += [self._table(names, title + self.scope_of(kind))] if names else []
        by_reason = defaultdict(list)
        for name, reason in self.reasons.items():
            by_reason[reason].append(name)
        sections += [f"Undefined ({', '.join(names)}): {reason}." for reason, names in by_reason.items()]
        sections += [f"{name} is {self._interval(name)}." for name in self.intervals]
        sections += self.notes
        if self.clusters is not None and len(self.clusters):
            sections.append(self.clusters.select(*_MAIN_COLUMNS))
        if self.uncertain is not None:
            sections.append(self.uncertain)
        return sections + (self.contingency.sections() if self.contingency is not None else [])

    def scope_of(self, kind: str) -> str:
        """What a title adds where the indices of a kind leave rows out."""
        if kind in FITS and self.coverage < 1:
            return f", on the {percent(self.coverage, 1)} of rows that are not noise"
        if kind == "external" and self.labelled < 1:
            return f", on the {percent(self.labelled)} of rows whose class is known"
        return ""

    def _interval(self, name: str) -> str:
        if name not in self.intervals:
            return ""
        return "estimated from a sample (95% interval {} to {})".format(*map(show, self.intervals[name]))

    def _table(self, names: list[str], title: str) -> Table:
        columns = {
            "index": names,
            "value": [self[name] for name in names],
            "better": [INDICES[name].direction or "" for name in names],
            "range": [INDICES[name].range_text for name in names],
        }
        return Table(columns, title)

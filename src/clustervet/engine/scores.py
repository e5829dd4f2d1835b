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
    """A read-only mapping from index name to value.

    Attributes
    ----------
    reasons : mapping
        Why each NaN is undefined.
    intervals : mapping
        A 95% interval for each value that is estimated. All others are exact.
    coverage : float
        The share of rows that internal indices score; the rest are noise.
    labelled : float
        The share of rows that external indices score; the class of the rest is unknown.
    uncertain : Table
        Given memberships, the ten rows that are the most nearly tied between two clusters.
    clusters, classes : Table
        One row for each cluster, and for each known class.
    separation, centre_separation : array
        Cluster by cluster, in the order of `clusters`: the sum of distances between their rows, and the distance
        between their centres. None past 1,000 clusters, or if no index asked for needed them.
    contingency, pairs, matching
        Given classes: the confusion matrix, the counts f11, f10, f01 and f00, and each matched class's cluster.
    notes : tuple of str
        Columns that were left out of the features, and labels other than the one named that count as noise.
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
        """Plain data. JSON has no infinity, so such a score is None, and named under "infinite"."""
        infinite = [name for name, value in self.items() if math.isinf(value)]
        return super().to_dict() | {"infinite": plain(infinite)}

    def to_frame(self) -> "pd.DataFrame":
        """One row for each index, with its direction, range and any note."""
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
            return f", on the {self.coverage:.1%} of rows that are not noise"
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

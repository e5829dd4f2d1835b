"""The results of every analysis of one clustering."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from clustervet.analyses.choose_k import Choice
from clustervet.analyses.hierarchy import Hierarchy
from clustervet.analyses.separation import Separation
from clustervet.analyses.significance import Significance
from clustervet.analyses.silhouette import Silhouette
from clustervet.analyses.stability import Stability
from clustervet.analyses.tendency import Tendency
from clustervet.arrays import Bools, Ints
from clustervet.display import Table
from clustervet.display.render import MAX_ROWS
from clustervet.engine import Scores
from clustervet.inputs.partition import Partition
from clustervet.plots.sketch import Sketch
from clustervet.report.alternative import Alternative
from clustervet.report.causes import Dominance, Outlier, Restatement
from clustervet.report.neighbourhood import Neighbourhood
from clustervet.report.profiles import Trait


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence:
    """A part is None where it does not apply, or failed; `failures` then says why."""

    rows: int
    columns: int | None
    metric: str
    sparse: bool
    context: list[str]
    method: str | None  # how the labels were found, if they were not given
    is_own_pick: bool  # whether the search chose them freely
    pvalue: float  # of the evidence of groups: the search's or the labels' own, whichever is less
    has_groups: bool
    overlapping: bool  # whether the labels name classes that differ, but mingle
    partition: Partition
    scores: Scores
    silhouette: Silhouette
    sketch: Sketch
    traits: list[Trait] | None
    neighbourhood: Neighbourhood | None
    outliers: list[Outlier] | None
    dominance: Dominance | None
    restatement: Restatement | None
    category_share: float | None
    tendency: Tendency | None
    separation: Separation | None
    choice: Choice | None
    alternative: Alternative | None
    significance: Significance | None
    stability: Stability | None
    hierarchy: Hierarchy | None
    notes: list[str]
    failures: dict[str, str]

    @cached_property
    def clusters(self) -> Table:
        """What all the analyses say of each cluster."""
        scored = self.scores.clusters or self.silhouette.clusters
        # Less any noise that was scored as lone rows.
        columns = {name: scored[name][: self.partition.k] for name in scored}
        if self.separation:
            columns |= {name: self.separation.clusters[name] for name in self.separation.clusters.columns[2:]}
        if self.stability:
            found = dict(
                zip(*(self.stability.clusters[name].tolist() for name in ("cluster", "jaccard")), strict=True)
            )
            columns["stability"] = np.array(
                [found.get(name, np.nan) for name in self.partition.names.tolist()]
            )
        return Table(columns, "Clusters", labels=("nearest", "neighbour", "class"))

    @property
    def shown(self) -> Ints:
        return shown_clusters(self.partition)

    @property
    def noise(self) -> float:
        return 1 - self.partition.coverage

    def clusters_where(self, column: str) -> list[Any]:
        """The labels of the clusters for which a column of `clusters` is true."""
        return self._named(self.clusters[column].astype(bool)) if column in self.clusters.columns else []

    @property
    def support(self) -> float:
        return self.separation.support if self.separation else 0.0

    @property
    def lumped(self) -> list[Any]:
        """The clusters that hold plainly separate groups."""
        return self.clusters_where("lumped")

    @cached_property
    def untested(self) -> Bools:
        return np.isnan(self.clusters["pvalue"]) if self.separation else np.ones(self.partition.k, bool)

    @cached_property
    def joined(self) -> list[list[Any]]:
        """Sets of clusters with no valley between one and the next."""
        if not (self.separation and len(self.separation.joined)):
            return []
        from scipy.cluster.hierarchy import DisjointSet

        names, pairs = self.partition.names.tolist(), self.separation.joined
        sets, groups = DisjointSet(names), dict[Any, list[Any]]()
        for first, second in zip(pairs["first"].tolist(), pairs["second"].tolist(), strict=True):
            sets.merge(first, second)
        for name in names:
            groups.setdefault(sets[name], []).append(name)
        return [group for group in groups.values() if len(group) > 1]

    @property
    def is_clean(self) -> bool:
        """Whether every cluster is one separated group."""
        return len(self.clusters_where("separated")) == self.partition.k > 1 and not (
            self.joined or self.lumped
        )

    @property
    def is_split_by_category(self) -> bool:
        return bool(self.restatement and self.restatement.unrelated)

    def _named(self, chosen: Bools) -> list[Any]:
        return list(self.partition.names[chosen].tolist())


def shown_clusters(partition: Partition) -> Ints:
    """Those that a page has room for: the largest, in their own order."""
    return np.sort(np.argsort(-partition.sizes, kind="stable")[:MAX_ROWS])

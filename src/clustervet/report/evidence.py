"""The results of every analysis of one clustering, and what they come to together."""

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
from clustervet.report.causes import Dominance, Restatement
from clustervet.report.neighbourhood import Neighbourhood
from clustervet.report.profiles import Trait
from clustervet.report.rival import Rival

UNSTABLE = 0.6  # mean Jaccard overlap
_SECOND_TRY = 0.01
FEWEST_ROWS, _RANKED_FROM = 30, 100  # below these, to find no groups or a better clustering means little
_WRONGED, _AT_HOME = 0.05, 0.95


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence:
    """A part is None where it does not apply, or failed; `failures` then says why."""

    rows: int
    columns: int | None
    metric: str
    sparse: bool
    context: list[str]
    method: str | None  # how the labels were found, if they were not given
    partition: Partition
    scores: Scores
    silhouette: Silhouette
    sketch: Sketch
    traits: list[Trait] | None
    neighbourhood: Neighbourhood | None
    dominance: Dominance | None
    restatement: Restatement | None
    category_share: float | None
    tendency: Tendency | None
    separation: Separation | None
    choice: Choice | None
    rival: Rival | None
    significance: Significance | None
    stability: Stability | None
    hierarchy: Hierarchy | None
    notes: list[str]
    failures: dict[str, str]

    @cached_property
    def clusters(self) -> Table:
        """What all the analyses say of each cluster."""
        scored = self.scores.clusters or self.silhouette.clusters
        columns = {
            name: scored[name][: self.partition.k] for name in scored
        }  # less any noise scored as lone rows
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
    def separated(self) -> list[Any]:
        return self.clusters_where("separated")

    @cached_property
    def unclear(self) -> Bools:
        """The clusters that were neither shown to be separated, nor had the rows to be shown joined."""
        judged = {*self.separated, *(name for group in self.joined for name in group)}
        return np.array([name not in judged for name in self.partition.names.tolist()], bool)

    @property
    def unstable(self) -> list[Any]:
        return self._named(self.clusters["stability"] < UNSTABLE) if self.stability else []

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

    @cached_property
    def has_groups(self) -> bool | None:
        """Whether the data hold separated groups; None if there was no test, or too few rows for one.

        The labels may show groups that a blind search misses. They get a stricter level, for being a second
        try; and no say where there is noise, since leaving rows out digs gaps.
        """
        if self.separated and not self.noise:
            ranked = np.sort(np.nan_to_num(self.clusters["pvalue"], nan=1.0))
            if (ranked * len(ranked) / np.arange(1, len(ranked) + 1)).min() <= _SECOND_TRY:  # Simes's test
                return True
        if self.tendency is None or (self.rows < FEWEST_ROWS and not self.tendency.clustered):
            return None
        return self.tendency.clustered

    @property
    def is_clean(self) -> bool:
        """Whether every cluster is one separated group."""
        return len(self.separated) == self.partition.k > 1 and not self.clusters_where("hides_groups")

    @property
    def has_better(self) -> bool:
        """A ranking states no error rate, so it never overrules tests that found no fault.

        Where there are none, it may still find a group among the noise.
        """
        if not (self.rival and self.has_groups) or self.is_split_by_category:
            return False
        if self.is_clean:
            coverage = self.partition.coverage
            return coverage < 1 and self.rival.k > self.partition.k and self.rival.leads(coverage**-2)
        faulty = bool(self.joined or self.clusters_where("hides_groups")) or self.partition.k < 2
        return self.rival.leads() and (faulty or self.rows >= _RANKED_FROM)

    @property
    def is_split_by_category(self) -> bool:
        return bool(self.restatement and self.restatement.unrelated)

    @property
    def is_misshapen(self) -> bool:
        """Whether the silhouette marks down many rows that lie well within separated clusters."""
        near = self.neighbourhood
        return bool(
            near
            and self.separated
            and not self.joined
            and near.at_home >= _AT_HOME
            and near.wronged >= _WRONGED
        )

    def _named(self, chosen: Bools) -> list[Any]:
        return list(self.partition.names[chosen].tolist())


def shown_clusters(partition: Partition) -> Ints:
    """Those that a page has room for: the largest, in their own order."""
    return np.sort(np.argsort(-partition.sizes, kind="stable")[:MAX_ROWS])

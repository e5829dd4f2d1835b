"""The results of every analysis of one clustering."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from clustervet.analyses.choose_k import Choice
from clustervet.analyses.choose_k.segmentation import Segmentation
from clustervet.analyses.hierarchy import Hierarchy
from clustervet.analyses.merge import Merging
from clustervet.analyses.profiles import Profiles, Trait
from clustervet.analyses.separation import Separation
from clustervet.analyses.significance import Significance
from clustervet.analyses.silhouette import Silhouette
from clustervet.analyses.stability import Stability
from clustervet.analyses.tendency import Tendency
from clustervet.arrays import Bools, Ints
from clustervet.display import Table
from clustervet.engine import Scores
from clustervet.inputs.partition import Partition
from clustervet.plots.sketch import Sketch
from clustervet.report.alternative import Alternative
from clustervet.report.causes import Dominance, Outlier, Restatement, Skew
from clustervet.report.neighbourhood import Neighbourhood

SHOWN = 120  # clusters, the largest, that a page has room for


class Example(NamedTuple):
    """A typical row of a cluster, by its name, and the start of its text if it has one."""

    cluster: Any
    row: Any
    text: str | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence:
    """A part is None where it does not apply, or failed; `failures` then says why."""

    rows: int
    columns: int | None
    metric: str
    sparse: bool
    context: list[str]
    picture: list[str]  # the features that are a t-SNE's or UMAP's axes, in which nothing is tested
    is_nameless: bool
    method: str | None  # how the labels were found, if they were not given
    is_own_pick: bool  # whether the search chose them freely
    pvalue: float = math.nan  # of the evidence of groups: the search's or the labels' own, whichever is less
    has_groups: bool = False
    overlapping: bool = False  # whether the labels name classes that differ, but mingle
    partition: Partition
    scores: Scores
    silhouette: Silhouette
    sketch: Sketch
    profiles: Profiles | None
    examples: list[Example] | None
    neighbourhood: Neighbourhood | None
    outliers: list[Outlier] | None
    skew: Skew | None
    dominance: Dominance | None
    restatement: Restatement | None
    category_share: float | None
    tendency: Tendency | None
    separation: Separation | None = None
    merging: Merging | None = None
    choice: Choice | None = None
    alternative: Alternative | None = None
    significance: Significance | None = None
    stability: Stability | None = None
    hierarchy: Hierarchy | None = None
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
        if self.segmentation:
            segments = self.segmentation.segments
            columns |= {
                name: segments[name][self.partition.names] for name in ("reproducibility", "near_border")
            }
        return Table(columns, "Clusters", labels=("nearest", "neighbour", "class"))

    @property
    def shown(self) -> Ints:
        return self.partition.largest(SHOWN)

    @property
    def segmentation(self) -> Segmentation | None:
        return self.choice.segmentation if self.choice else None

    @property
    def is_cut(self) -> bool:
        """Whether segments were asked for, and are no natural groups."""
        return bool(self.segmentation and self.segmentation.kind != "natural groups")

    @property
    def traits(self) -> list[Trait]:
        return self.profiles.traits if self.profiles else []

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

    @property
    def joined(self) -> list[list[Any]]:
        """Sets of clusters that no boundary parts: those that merging makes, or else the pairs with no valley."""
        if self.merging:
            return list(self.merging.groups.values())
        pairs = self.separation.joined if self.separation else {"first": (), "second": ()}
        return [list(pair) for pair in zip(pairs["first"], pairs["second"], strict=True)]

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

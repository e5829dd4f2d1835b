"""What the boundaries of one clustering come to."""

import math
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from clustervet.arrays import Bools, Floats, Ints
from clustervet.engine import Case
from clustervet.errors import Undefined
from clustervet.evidence.measures import Measures
from clustervet.evidence.model import Model
from clustervet.geometry import View
from clustervet.indices import INDICES
from clustervet.inputs.partition import as_partition
from clustervet.spaces import Vectors

_BOUNDARY_TAIL = 2.0  # the rate at which the log odds of arbitrary cuts thin out


class Grade(IntEnum):
    """Of a boundary, or of a cluster by its weakest."""

    CUT = 0
    UNTESTED = 1
    TOUCHING = 2
    GAP = 3

    def __str__(self) -> str:
        return ("arbitrary cut", "too few rows", "touching", "gap")[self]


@dataclass(frozen=True, eq=False)
class Assessment:
    """The boundaries between the clusters of the sampled rows.

    Clusters too small to judge, and noise, have joined their neighbours in `labels`: leaving rows out must not dig
    a valley. The others are numbered from 0, and `codes` holds the number that each came with.
    """

    model: Model
    view: View | None
    labels: Ints
    codes: Ints
    parents: Ints  # the coarser clusters, inside which the boundaries were measured
    coverage: float  # the share of rows that came in one of these clusters
    pairs: Ints
    measures: Measures
    width: int = 0  # of the view

    @property
    def k(self) -> int:
        return len(self.codes)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.labels + 1, minlength=self.k + 1)[1:]

    @cached_property
    def log_odds(self) -> Floats:
        return self.model.log_odds(self.measures)

    @property
    def pvalues(self) -> Floats:
        return np.asarray(self.model.pvalue(self.log_odds, self.model.stands, _BOUNDARY_TAIL))

    @cached_property
    def gaps(self) -> Bools:
        line, path = self.model.valleys(self.measures)
        floor = np.where(line > path, self.measures.line_floor, self.measures.path_floor)
        return np.asarray((floor <= self.model.empty) & (self.log_odds >= self.model.stands))

    @cached_property
    def islands(self) -> Ints:
        """For each cluster, its group among those that gaps part."""
        return self.joined(~self.gaps)

    @cached_property
    def grades(self) -> Ints:
        """Far groups are no evidence for the boundaries inside an island: those need their own."""
        model, islands = self.model, self.islands
        credible = (self.strengths_inside(islands) >= model.island) | (not islands.any())
        stands = (self.log_odds >= model.stands) & credible[islands[self.pairs[:, 0]]]
        return np.select(
            [self.gaps, stands, self.measures.rows < model.enough_rows],
            [Grade.GAP, Grade.TOUCHING, Grade.UNTESTED],
            Grade.CUT,
        )

    @cached_property
    def weakest(self) -> Ints:
        """For each cluster, the boundary that gives it its grade, or -1 if it has none.

        That is its weakest. One with a far smaller cluster, or with one too small to judge, counts only against
        the smaller, as long as the larger has a boundary that stands.
        """
        own, other = self.pairs.T.ravel(), self.pairs[:, ::-1].T.ravel()
        grades, odds = np.tile(self.grades, 2), np.tile(self.log_odds, 2)
        sizes, standing = self.sizes, np.bincount(own, grades >= Grade.TOUCHING, self.k) > 0
        minor = np.where(grades == Grade.UNTESTED, sizes[own] >= self.model.enough_rows, standing[own])
        minor &= (grades == Grade.UNTESTED) | (sizes[other] < self.model.satellite * sizes[own])
        order = np.lexsort((odds, grades, minor & (grades < Grade.TOUCHING)))[::-1]
        weakest = np.full(self.k, -1)
        weakest[own[order]] = order % max(len(self.pairs), 1)
        return weakest

    @property
    def cluster_grades(self) -> Ints:
        return np.append(self.grades, Grade.UNTESTED)[self.weakest]

    @property
    def entropy(self) -> float:
        shares = self.sizes / max(int(self.sizes.sum()), 1)
        return float(-shares @ np.log(shares))

    @cached_property
    def parts(self) -> Floats:
        """The entropy that the labels lose as each boundary is undone in turn, the weakest first."""
        return entropy_parts(self.sizes, self.pairs, self.log_odds)

    @cached_property
    def information(self) -> float:
        return self.information_above(0.0)

    def information_above(self, bar: float) -> float:
        """The entropy in the boundaries whose log odds are above `bar`, less that in the others. Noise earns nothing.

        Clusters with no boundary between them lie far apart, and count in full.
        """
        net = self.entropy - self.parts @ (1 - np.tanh((self.log_odds - bar) / 2))
        return float(net * self.coverage**2 if net > 0 else net)

    @property
    def score(self) -> float:
        """What ranks clusterings: the information if there is any; or else the variance explained, from -1 to 0."""
        if self.k < 2:
            return -1.0
        if self.information > 0 or self.view is None:
            return self.information
        return -1 / (1 + self.coverage**2 * variance_ratio(self.view.points, self.labels))

    @cached_property
    def strength(self) -> float:
        return self.model.strength(self.log_odds, self.parts)

    @property
    def given_strength(self) -> float:
        """A search looks for the narrowest cut, and so the log odds make little of it. Given labels deserve more."""
        return self.model.strength(self.log_odds + self.model.given_cut * self.measures.cut, self.parts)

    def strengths_inside(self, parents: Ints) -> Floats:
        """For each coarser cluster, the strength that its parts would have in a table of their own."""
        sizes, (first, second) = np.bincount(parents + 1, self.sizes)[1:], parents[self.pairs.T]
        strengths = np.full(len(sizes), -np.inf)
        for parent in np.unique(first[(first == second) & (first >= 0)]):
            own = (first == parent) & (second == parent)
            parts = self.parts[own] * self.sizes.sum() / sizes[parent]
            strengths[parent] = self.model.strength(self.log_odds[own], parts)
        return strengths

    def pvalues_inside(self, parents: Ints, searches: float) -> Floats:
        """For each coarser cluster, of the groups that a search found in it, corrected for the `searches` made."""
        rows = np.bincount(parents + 1, self.sizes)[1:].clip(1)
        return np.asarray(self.model.searched_pvalue(self.strengths_inside(parents), rows, searches))

    @cached_property
    def island_pvalues(self) -> Floats:
        """For each boundary of a clustering that was searched for: of the groups in its island, if there are others.

        A search finds some boundary in any cloud, so a split is the more suspect where few islands have one.
        """
        if (count := self.islands.max(initial=0) + 1) == 1:
            return np.zeros(len(self.pairs))
        inside = self.pvalues_inside(self.islands, count / max(self.k - count, 1))
        return np.where(self.gaps, 0, inside[self.islands[self.pairs[:, 0]]])

    @property
    def joint_evidence(self) -> float:
        """All the boundaries together, by Stouffer's sum. It is fair only to labels that were made blind to them.

        One cloud can have a spike along each axis, so up to that many clusters count as one boundary.
        """
        each = self.log_odds.clip(max=self.model.searched) - self.model.even
        count = len(each) or 1
        return float(each.sum() / (math.sqrt(count) if self.k > self.width + 1 else count))

    def pvalue(self, searched: bool) -> float:
        """Of the evidence of groups. A clustering that was `searched` for needs more."""
        model = self.model
        if searched:
            return float(model.searched_pvalue(self.strength, max(len(self.labels), 1)))
        return float(model.pvalue(self.given_strength, model.given, _BOUNDARY_TAIL))

    @property
    def support(self) -> float:
        """The share of the sampled rows that are in clusters that stand."""
        return float(
            self.coverage
            * self.sizes[self.cluster_grades >= Grade.TOUCHING].sum()
            / max(int(self.sizes.sum()), 1)
        )

    def first_of(self, weak: Bools) -> Bools:
        """Of the `weak` boundaries, those that are the weakest of both their clusters. No two share a cluster."""
        ranks = np.where(weak, self.log_odds.argsort(kind="stable").argsort(), np.inf)
        least = np.full(self.k, np.inf)
        np.minimum.at(least, self.pairs, ranks[:, None])
        return np.asarray(weak & (ranks <= least[self.pairs].min(axis=1)))

    def joined(self, undone: Bools) -> Ints:
        """For each cluster, its group from 0 once the boundaries that are `undone` are gone."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        links = coo_array((np.ones(np.count_nonzero(undone)), tuple(self.pairs[undone].T)), (self.k, self.k))
        return np.asarray(connected_components(links, directed=False)[1])


def variance_ratio(points: Floats, labels: Ints) -> float:
    """The Calinski-Harabasz index; 0 where it is undefined."""
    try:
        case = Case(space=Vectors(points, "euclidean"), partition=as_partition(labels))
        return float(case.apply(INDICES["calinski_harabasz"]))
    except Undefined:
        return 0.0


def entropy_parts(sizes: Ints, pairs: Ints, log_odds: Floats) -> Floats:
    from scipy.cluster.hierarchy import DisjointSet

    groups, shares, parts = (
        DisjointSet(range(len(sizes))),
        (sizes / sizes.sum()).tolist(),
        np.zeros(len(pairs)),
    )
    for at in np.argsort(log_odds, kind="stable").tolist():
        first, second = (groups[cluster] for cluster in pairs[at].tolist())
        if groups.merge(first, second):
            a, b = shares[first], shares[second]
            parts[at], shares[groups[first]] = a * math.log1p(b / a) + b * math.log1p(a / b), a + b
    return parts

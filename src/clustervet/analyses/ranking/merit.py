"""A clustering's merit: the information in its real boundaries, less that in its arbitrary ones.

Undoing the boundaries one at a time, weakest first, splits the entropy of the labels into one part for each.
A part counts in full where its boundary lies in a clear valley, and twice against the clustering where there
is clearly none. So a further real split always gains, an arbitrary one always loses, and a few outliers carry
next to no information either way.
"""

from dataclasses import dataclass

import numpy as np

from clustervet.analyses.ranking.boundaries import FEWEST_ROWS, Cluster, evidence
from clustervet.analyses.ranking.terrain import Terrain
from clustervet.arrays import Floats, Ints

DEGENERATE = -1.0
_SUPPORTED = 0.1  # nats: the entropy of a clean split of 2% from 98%
_OUTLIERS = 0.01  # a share of the rows
_CLEAR = 8.0  # evidence beyond this makes a valley no clearer
_PEERS = 0.2  # a faint valley among clear ones is likelier chance than one among others as faint
_ARBITRARY = 2.0  # what an arbitrary boundary costs, against what a real one earns


@dataclass(frozen=True)
class Merit:
    """Higher scores are better.

    A positive score is information in nats. A clustering that valleys do not support scores between -1 and
    0, by the variance that it explains. A degenerate one scores -1.
    """

    score: float
    reason: str


class Judge:
    """Scores clusterings of one terrain. Those of a sweep share most clusters, so it remembers them."""

    def __init__(self, terrain: Terrain) -> None:
        self.terrain = terrain
        self._clusters: dict[bytes, Cluster] = {}
        self._evidence: dict[frozenset[Cluster], float] = {}

    def merit(self, codes: Ints) -> Merit:
        """The merit of codes from 0, with -1 for noise."""
        kept = _large_enough(codes)
        earned = np.bincount(codes + 1)[kept + 1] / len(codes)
        if len(kept) < 2 or earned.sum() - earned.max() < _OUTLIERS:
            return Merit(DEGENERATE, _degeneracy(codes.max() + 1))
        labels = self.completed(codes)
        clusters = [self._cluster(np.flatnonzero(labels == label)) for label in range(len(kept))]
        information, real = self._information(labels, clusters)
        coverage = float(earned.sum())
        if information < _SUPPORTED:
            score = -1 / (1 + coverage**2 * _variance_ratio(clusters))
        else:
            score = information * coverage**2
        return Merit(score, self._reason(len(kept), real, coverage, score > 0))

    def completed(self, codes: Ints) -> Ints:
        """Noise and tiny clusters join the nearest cluster: leaving rows out must not dig a valley."""
        kept = _large_enough(codes)
        placed, labels = np.isin(codes, kept), np.searchsorted(kept, codes)
        if placed.any() and not placed.all():
            nearest = self.terrain.distances[~placed][:, placed].argmin(axis=1)
            labels[~placed] = labels[placed][nearest]
        return labels

    def _cluster(self, rows: Ints) -> Cluster:
        key = rows.tobytes()
        if key not in self._clusters:
            self._clusters[key] = Cluster(self.terrain, rows)
        return self._clusters[key]

    def _boundary(self, labels: Ints, first: Cluster, second: Cluster, links: int) -> float:
        key = frozenset((first, second))
        if key not in self._evidence:
            ordered = (first, second) if first.rows[0] < second.rows[0] else (second, first)
            self._evidence[key] = evidence(self.terrain, labels, *ordered, links)
        return self._evidence[key]

    def _information(self, labels: Ints, clusters: list[Cluster]) -> tuple[float, int]:
        """The net information in nats, and how many of the k - 1 deciding boundaries are real."""
        k, (sources, targets) = len(clusters), self.terrain.edges
        links = np.bincount(labels[sources] * k + labels[targets], minlength=k * k).reshape(k, k)
        sizes = np.bincount(labels)
        pairs = np.argwhere(np.tri(k, k, -1)) if self.terrain.is_coarse else _touching(links, sizes)
        strengths = np.array(
            [self._boundary(labels, clusters[a], clusters[b], links[a, b]) for a, b in pairs]
        )
        order = np.argsort(strengths, kind="stable")
        parts, strengths = _entropy_parts(sizes / len(labels), pairs[order]), strengths[order]
        strengths -= _PEERS * np.average(strengths.clip(0, _CLEAR), weights=parts)
        credits = strengths / np.hypot(strengths, 1) * np.where(strengths < 0, _ARBITRARY, 1)
        # Of two clusterings with the same valleys, the better keeps more neighbours together.
        intact = 1 if self.terrain.is_coarse else links.trace() / links.sum()
        return float(intact * parts @ credits), int((parts * strengths > 0).sum())

    def _reason(self, k: int, real: int, coverage: float, supported: bool) -> str:
        if real == k - 1 and supported:
            reason = f"Valleys in the density separate all {k} clusters"
        elif real:
            reason = f"Valleys in the density separate only {real + 1} groups among its {k} clusters"
            reason = reason if real < k - 1 else f"Its {k} clusters are separated only faintly"
        else:
            reason = f"No valley in the density separates its {k} clusters"
        if real and self.terrain.view.standardised:
            reason += ", with the columns standardised"
        if coverage < 0.995:
            reason += f"; {1 - coverage:.0%} of the rows are noise or in tiny clusters, and earn nothing"
        return reason + "."


def _large_enough(codes: Ints) -> Ints:
    return np.flatnonzero(np.bincount(codes + 1)[1:] >= min(FEWEST_ROWS, len(codes) // 10 + 1))


def _degeneracy(k: int) -> str:
    if k < 2:
        return "It has only one cluster." if k else "Every row is noise."
    return "All its clusters but at most one are too small to tell from outliers."


def _touching(links: Ints, sizes: Ints) -> Ints:
    """The pairs worth testing: each cluster's three closest, and enough more to connect them all."""
    closeness = links / np.minimum(sizes[:, None], sizes)
    np.fill_diagonal(closeness, 0)
    pairs = np.argwhere(np.triu(closeness))
    pairs = pairs[np.argsort(-closeness[*pairs.T], kind="stable")]
    chosen = np.zeros(links.shape, bool)
    np.put_along_axis(chosen, np.argsort(-closeness, axis=1, kind="stable")[:, :3], True, axis=1)
    return pairs.compress((chosen | chosen.T)[*pairs.T] | (_joins(len(sizes), pairs) >= 0)[:, 0], axis=0)


def _joins(k: int, pairs: Ints) -> Ints:
    """As `pairs` are joined in turn: the two groups that each unites, or -1 if they are one already."""
    group, united = list(range(k)), np.full(pairs.shape, -1)
    for at, (a, b) in enumerate(pairs.tolist()):
        if (kept := group[a]) != (gone := group[b]):
            united[at] = kept, gone
            group = [kept if g == gone else g for g in group]
    return united


def _entropy_parts(shares: Floats, pairs: Ints) -> Floats:
    """The entropy that the labels lose as each of `pairs` is joined in turn."""
    parts = np.zeros(len(pairs))
    for at, (kept, gone) in enumerate(_joins(len(shares), pairs).tolist()):
        if kept >= 0:
            a, b = shares[kept], shares[gone]
            parts[at], shares[kept] = a * np.log1p(b / a) + b * np.log1p(a / b), a + b
    return parts


def _variance_ratio(clusters: list[Cluster]) -> float:
    """The Calinski-Harabasz index, on points whose overall centre is the origin."""
    n, k = sum(len(cluster.rows) for cluster in clusters), len(clusters)
    between = sum(len(cluster.rows) * cluster.centre @ cluster.centre for cluster in clusters)
    within = sum(cluster.scatter.trace() for cluster in clusters)
    return float(between * (n - k) / max(within * (k - 1), 1e-12 * between, 1e-300))

"""How well one refit on resampled rows recovers a clustering."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.clusterers import Clusterer
from clustervet.indices.pair_counting import adjusted_rand
from clustervet.inputs.labels import as_labels
from clustervet.spaces import Space
from clustervet.summaries.contingency import Contingency, contingency, pair_counts
from clustervet.summaries.matching import best_cells
from clustervet.summaries.neighbours import neighbours

SHARE_KEPT = 0.8  # drawn without replacement: repeated rows would look like small dense clusters


class Recovery(NamedTuple):
    """The figures of one refit, or their means. Clusters and rows that were not drawn have NaN."""

    jaccard: Floats  # for each cluster
    confidence: Floats  # for each row
    adjusted_rand: float
    prediction_strength: float

    @classmethod
    def mean(cls, refits: Sequence["Recovery"]) -> "Recovery":
        jaccard, confidence, rand, strength = (
            mean_of(np.array(figure)) for figure in zip(*refits, strict=True)
        )
        return cls(jaccard, confidence, float(rand), float(strength))


def mean_of(values: Floats) -> Floats:
    """The mean down the first axis of the values that are not NaN; NaN if there are none."""
    known = (~np.isnan(values)).sum(axis=0)
    return np.asarray(np.nansum(values, axis=0) / np.where(known, known, np.nan))


def refit(space: Space, codes: Ints, k: int, method: Clusterer, rng: np.random.Generator) -> Recovery:
    """Cluster most of the rows again, and compare with `codes`, which hold `k` clusters."""
    rows = np.sort(rng.permutation(space.n)[: round(SHARE_KEPT * space.n)])
    before, after = codes[rows], method.labels(space.subset(rows), rng)
    table = _table(before, after)
    old, new = table.classes[table.rows], table.clusters[table.cols]
    overlap = table.cells / (table.class_sizes[table.rows] + table.cluster_sizes[table.cols] - table.cells)
    overlap[(old < 0) | (new < 0)] = 0  # noise is no cluster

    jaccard = np.full(k + 1, np.nan)  # the spare last entry of these takes the noise
    jaccard[old] = 0
    np.maximum.at(jaccard, old, overlap)
    heir, matched = np.full(k + 1, -2), best_cells(table, overlap)
    matched = matched[overlap[matched] > 0]
    heir[old[matched]] = new[matched]
    confidence = np.full(space.n, np.nan)
    confidence[rows] = np.where(before < 0, np.nan, heir[before] == after)
    rand = adjusted_rand(pair_counts(table, None))
    return Recovery(jaccard[:k], confidence, rand, _prediction_strength(space, method, rng))


def _prediction_strength(space: Space, method: Clusterer, rng: np.random.Generator) -> float:
    """In the worst cluster of one half, the share of pairs that the other half's clusters also put together.

    This is Tibshirani and Walther's (2005), with a row classified by its nearest neighbour, so that any metric
    and shape of cluster will do. A half with fewer than two clusters predicts nothing.
    """
    train, test = (np.sort(half) for half in np.array_split(rng.permutation(space.n), 2))
    taught, found = np.empty(space.n, np.intp), method.labels(space.subset(test), rng)
    taught[train] = method.labels(space.subset(train), rng)
    table = _table(found, taught[neighbours(space, 1, test, train).indices[:, 0]])
    together = np.bincount(table.rows, table.cells * (table.cells - 1) * (table.clusters[table.cols] >= 0))
    pairs = table.class_sizes * (table.class_sizes - 1)
    judged = (pairs > 0) & (table.classes >= 0)
    return float((together[judged] / pairs[judged]).min()) if judged.sum() > 1 else 0.0


def _table(first: Ints, second: Ints) -> Contingency:
    return contingency(as_labels(first), as_labels(second), None)

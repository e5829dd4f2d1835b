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
    held_out: Floats  # the same, on rows that the refit did not see
    confidence: Floats  # for each row
    adjusted_rand: float
    prediction_strength: float

    @classmethod
    def mean(cls, refits: Sequence["Recovery"]) -> Recovery:
        figures = [mean_of(np.array(figure)) for figure in zip(*refits, strict=True)]
        return cls(figures[0], figures[1], figures[2], float(figures[3]), float(figures[4]))


def mean_of(values: Floats) -> Floats:
    """The mean down the first axis of the values that are not NaN; NaN if there are none."""
    known = (~np.isnan(values)).sum(axis=0)
    return np.asarray(np.nansum(values, axis=0) / np.where(known, known, np.nan))


def refit(space: Space, codes: Ints, k: int, method: Clusterer, rng: np.random.Generator) -> Recovery:
    """Cluster most of the rows again, and compare with `codes`, which hold `k` clusters."""
    rows = np.sort(rng.permutation(space.n)[: round(SHARE_KEPT * space.n)])
    before, after = codes[rows], method.labels(space.subset(rows), rng)
    table = _table(before, after)
    confidence = np.full(space.n, np.nan)
    confidence[rows] = np.where(before < 0, np.nan, _heirs(table, k)[before] == after)

    # One half's clusters are propagated to the other by nearest neighbour, so that any metric and shape will do.
    train, test = (np.sort(half) for half in np.array_split(rng.permutation(space.n), 2))
    taught = np.empty(space.n, np.intp)
    taught[train] = method.labels(space.subset(train), rng)
    predicted = taught[neighbours(space, 1, test, train).indices[:, 0]]
    return Recovery(
        _best_jaccard(table, k),
        _best_jaccard(_table(codes[test], predicted), k),
        confidence,
        adjusted_rand(pair_counts(table, None)),
        _prediction_strength(_table(method.labels(space.subset(test), rng), predicted)),
    )


def _overlaps(table: Contingency) -> Floats:
    """The Jaccard index of each cell's two clusters. Noise is no cluster."""
    union = table.class_sizes[table.rows] + table.cluster_sizes[table.cols] - table.cells
    return np.where(
        (table.classes[table.rows] < 0) | (table.clusters[table.cols] < 0), 0, table.cells / union
    )


def _best_jaccard(table: Contingency, k: int) -> Floats:
    best = np.full(k + 1, np.nan)  # the spare last entry takes the noise
    np.fmax.at(best, table.classes[table.rows], _overlaps(table))
    return best[:k]


def best_overlaps(first: Ints, second: Ints) -> Floats:
    """For each cluster of `first`, its best Jaccard overlap with one of `second`."""
    return _best_jaccard(_table(first, second), int(first.max()) + 1)


def _heirs(table: Contingency, k: int) -> Ints:
    """The new cluster that each old one has to itself, or -2."""
    heirs, overlaps = np.full(k + 1, -2), _overlaps(table)
    matched = best_cells(table, overlaps)
    matched = matched[overlaps[matched] > 0]
    heirs[table.classes[table.rows[matched]]] = table.clusters[table.cols[matched]]
    return heirs


def _prediction_strength(table: Contingency) -> float:
    """In the worst cluster found, the share of pairs also predicted together (Tibshirani and Walther 2005).

    With fewer than two clusters there is nothing to predict.
    """
    together = np.bincount(table.rows, table.cells * (table.cells - 1) * (table.clusters[table.cols] >= 0))
    pairs = table.class_sizes * (table.class_sizes - 1)
    judged = (pairs > 0) & (table.classes >= 0)
    return float((together[judged] / pairs[judged]).min()) if judged.sum() > 1 else 0.0


def _table(first: Ints, second: Ints) -> Contingency:
    return contingency(as_labels(first), as_labels(second), None)

"""The stability of the same clusterer on data with no groups."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from clustervet.analyses.nulls import Null, as_null
from clustervet.analyses.stability.refits import Recovery, mean_of, refit
from clustervet.analyses.subsample import successes
from clustervet.arrays import Floats, Ints
from clustervet.clusterers import Clusterer
from clustervet.clusterers.views import all_distances
from clustervet.runtime.replicates import replicates
from clustervet.spaces import Space, Vectors, coordinates
from clustervet.spaces.others import MatrixSpace

_REFITS, _MOST_REFITS = 3, 20
_DIMENSIONS = 50
_WIDEST_DENSE = 2000


class Baseline(NamedTuple):
    """One entry for each null table. One on which the clusterer finds fewer than two clusters scores 0."""

    jaccard: Floats  # for each of the user's clusters, that of the null cluster nearest in size
    held_out: Floats
    confidence: Floats
    adjusted_rand: Floats
    prediction_strength: Floats
    failed: int


def baseline(
    space: Space, sizes: Ints, method: Clusterer, rng: np.random.Generator, notes: list[str]
) -> Baseline:
    """Draw null tables, and put each through the same refits as the data."""
    # 19 tables let a p-value reach 0.05. Small tables often have a clean gap by chance, and get up to 99.
    count = 20 * int(np.clip(400 // space.n, 1, 5)) - 1
    outcomes = replicates(partial(_on_null, _null(space, notes), sizes, method), count, rng, "Baseline")
    tables = successes(outcomes, "null tables", notes)
    jaccard, held_out, confidence, rand, strength = map(np.array, zip(*tables, strict=True))
    return Baseline(jaccard, held_out, confidence, rand, strength, count - len(tables))


def _on_null(draw: Null, sizes: Ints, method: Clusterer, rng: np.random.Generator) -> Recovery:
    space = draw(rng)
    codes = method.labels(space, rng)
    found = np.bincount(codes[codes >= 0])
    if len(found) < 2:
        return Recovery(np.zeros(len(sizes)), np.zeros(len(sizes)), np.zeros(()), 0.0, 0.0)
    refits = [refit(space, codes, len(found), method, rng) for _ in range(_REFITS)]
    # A lucky run would tie with perfect clusters, so a table that has not slipped yet is tried further.
    while _is_flawless(mean := Recovery.mean(refits)) and len(refits) < _MOST_REFITS:
        refits.append(refit(space, codes, len(found), method, rng))
    alike = np.abs(found - sizes[:, None]).argmin(axis=1)
    return mean._replace(
        jaccard=mean.jaccard[alike], held_out=mean.held_out[alike], confidence=mean_of(mean.confidence)
    )


def _is_flawless(mean: Recovery) -> bool:
    return mean.prediction_strength == 1 or 1 in mean.held_out


def _null(space: Space, notes: list[str]) -> Null:
    """The copula; for distances alone and for very wide sparse data, the nearest thing that they allow."""
    if space.is_sparse and space.data.shape[1] > _WIDEST_DENSE:
        notes.append("The baseline shuffles each sparse column, and so is low if the columns are correlated.")
        return as_null("shuffle", space)
    if not space.is_precomputed:
        return as_null("copula", space, same_spread=True)
    notes.append("The baseline is drawn in the principal coordinates of the distances.")
    draw = as_null("copula", Vectors(coordinates(space, _DIMENSIONS), "euclidean"), same_spread=True)
    like = MatrixSpace(None, space.metric, unit=space.unit, size=space.n, rows=np.arange(space.n))
    return lambda rng: replace(like, data=all_distances(draw(rng)) * like.unit)

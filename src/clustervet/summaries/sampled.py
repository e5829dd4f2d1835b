"""The silhouette to a tolerance: a sample of rows, each scored exactly against all rows.

The sample is stratified by cluster. Under the Euclidean metric every row first gets a guess from
root-mean-square distances, which take linear time, and the sample only has to measure the guesses' error.
"""

from dataclasses import dataclass

import numpy as np

from clustervet.arrays import Bools, Floats
from clustervet.inputs.partition import Partition
from clustervet.kernels.distances import EUCLIDEAN
from clustervet.spaces import Space, Vectors
from clustervet.summaries.ledger import Ledger
from clustervet.summaries.silhouettes import Silhouettes, from_centres, is_linear
from clustervet.summaries.sweep import rectangle, sweep

_Z = 2.2  # above 1.96, since the sample's size is chosen from its own spread
_EXACT_FROM = 1 / 5  # share of the rows beyond which scoring them all, each pair once, is as quick


@dataclass(frozen=True)
class SampledSilhouettes:
    """`silhouettes` are exact where `scored`; elsewhere they are corrected guesses, or NaN without a guess."""

    silhouettes: Silhouettes
    scored: Bools
    cluster_means: Floats
    standard_error: float


def sampled_silhouettes(
    space: Space, partition: Partition, tolerance: float, rng: np.random.Generator
) -> SampledSilhouettes | None:
    """Sample until a 95% interval is within `tolerance`. None if the exact value costs no more."""
    sizes, guessable = partition.sizes, isinstance(space, Vectors) and space.kind == EUCLIDEAN
    # Rows too rare to turn up in a sample of this size are too rare to move the mean by the tolerance.
    wanted = max((2 if guessable else 6) / tolerance, 400)
    floor = np.clip(wanted // partition.k, 2, 30)
    if is_linear(space, partition) or wanted + floor * partition.k > _EXACT_FROM * sizes.sum():
        return None
    guess = _guess(space, partition) if isinstance(space, Vectors) and guessable else None
    start = np.zeros(space.n) if guess is None else guess.values
    ledger, scored, turns = Ledger(partition), np.zeros(space.n, bool), _turns(partition, rng)
    while wanted <= _EXACT_FROM * sizes.sum():
        taken = np.minimum(sizes, np.maximum(np.ceil(wanted * partition.mass / partition.mass.sum()), floor))
        fresh = np.flatnonzero((turns < np.append(taken, 0)[partition.codes]) & ~scored)
        sweep(space, ledger, rectangle(space, 0, len(partition.order), fresh))
        scored[fresh] = True
        exact = Silhouettes.of(ledger)
        codes, errors = partition.codes[scored], ((exact.values - start) * partition.row_weights)[scored]
        mean = np.bincount(codes, errors) / taken
        variance = np.bincount(codes, (errors - mean[codes]) ** 2) / np.maximum(taken - 1, 1)
        error = float(np.sqrt((sizes * (sizes - taken) * variance / taken).sum()) / partition.mass.sum())
        if _Z * error <= tolerance:
            corrections = sizes * mean / partition.mass
            means = np.clip(partition.totals(start) / partition.mass + corrections, -1, 1)
            every = exact if guess is None else _blend(exact, guess, scored, corrections[partition.codes])
            return SampledSilhouettes(every, scored, means, error)
        wanted *= 1.1 * (_Z * error / tolerance) ** 2
    return None


def _guess(space: Vectors, partition: Partition) -> Silhouettes:
    ledger = Ledger(partition)
    from_centres(space, ledger)
    return Silhouettes.of(ledger, rooted=True)


def _turns(partition: Partition, rng: np.random.Generator) -> Floats:
    """Each row's place in a random order of its cluster."""
    turns = np.zeros(len(partition.codes))
    for cluster, size in enumerate(partition.sizes):
        turns[partition.members(cluster)] = rng.permutation(size)
    return turns


def _blend(exact: Silhouettes, guess: Silhouettes, scored: Bools, corrections: Floats) -> Silhouettes:
    return Silhouettes(
        np.where(scored, exact.within, guess.within),
        np.where(scored, exact.between, guess.between),
        np.where(scored, exact.nearest, guess.nearest),
        np.where(scored, exact.values, np.clip(guess.values + corrections, -1, 1)),
    )

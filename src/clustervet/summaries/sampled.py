"""The silhouette to a tolerance: a sample of rows, each scored exactly against all rows.

The sample is stratified by cluster. Under the Euclidean metric every row first gets a guess from
root-mean-square distances, which take linear time, and the sample only has to measure the guesses' error.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from clustervet.arrays import Bools, Floats, Ints
from clustervet.inputs.partition import Partition
from clustervet.kernels.distances import EUCLIDEAN
from clustervet.spaces import Space
from clustervet.summaries.distance_sums import DistanceSums
from clustervet.summaries.pruning import pruned_sweep
from clustervet.summaries.scatter import scatter
from clustervet.summaries.silhouettes import Silhouettes, from_centres, is_linear
from clustervet.summaries.sweep import rectangle, sweep

_Z = 2.2  # above 1.96, since the sample's size is chosen from its own spread
_EXACT_FROM = 1 / 5  # share of the rows beyond which scoring them all, each pair once, is as quick


@dataclass(frozen=True)
class SampledSilhouettes:
    """Each cluster's estimated mean, and the standard error of their overall mean.

    `rows` are exact where `scored`; elsewhere they are corrected guesses, or NaN without a guess. Rows that are
    not in memory have neither.
    """

    means: Floats
    standard_error: float
    rows: Silhouettes | None = None
    scored: Bools | None = None


def sampled_silhouettes(
    space: Space, partition: Partition, tolerance: float, rng: np.random.Generator
) -> SampledSilhouettes | None:
    """Estimate to within `tolerance`. None if the exact value costs no more."""
    guessable = space.kind == EUCLIDEAN
    quotas = first_quotas(partition, tolerance, guessable)
    most = _EXACT_FROM * partition.sizes.sum()
    if is_linear(space, partition) or quotas.sum() > most:
        return None
    guess = None
    if guessable:
        guess = Silhouettes.of(from_centres(space, partition, scatter(space, partition)), rooted=True)
    start = np.zeros(space.n) if guess is None else guess.values
    distance_sums, turns = DistanceSums(partition), _turns(partition, rng)

    def errors_of(quotas: Ints) -> tuple[Ints, Floats]:
        chosen = turns < np.append(quotas, 0)[partition.codes]
        fresh = np.flatnonzero(chosen & (distance_sums.nearest < 0))
        if not pruned_sweep(space, distance_sums, fresh):
            sweep(space, distance_sums, rectangle(space, partition.span(), fresh))
        errors = (Silhouettes.of(distance_sums).values - start) * partition.row_weights
        return partition.codes[chosen], errors[chosen]

    guessed = partition.totals(start) / partition.mass
    sample = sample_until(partition, tolerance, quotas, most, guessed, errors_of)
    if sample is None:
        return None
    exact, scored = Silhouettes.of(distance_sums), distance_sums.nearest >= 0
    rows = exact if guess is None else _blend(exact, guess, scored, (sample.means - guessed)[partition.codes])
    return replace(sample, rows=rows, scored=scored)


def first_quotas(partition: Partition, tolerance: float, guessed: bool) -> Ints:
    """How many rows of each cluster to score first: by its weight, but some of each.

    Rows too rare to turn up among so many are too rare to move the mean by the tolerance.
    """
    rows = max((2 if guessed else 6) / tolerance, 400)
    quotas = np.maximum(
        np.ceil(rows * partition.mass / partition.mass.sum()), np.clip(rows // partition.k, 2, 30)
    )
    return np.asarray(np.minimum(quotas, partition.sizes), np.intp)


def sample_until(
    partition: Partition,
    tolerance: float,
    quotas: Ints,
    most: float,
    guessed: Floats,
    errors_of: Callable[[Ints], tuple[Ints, Floats]],
) -> SampledSilhouettes | None:
    """Correct the clusters' `guessed` means, raising the quotas until the 95% interval is within `tolerance`.

    `errors_of` scores so many random rows of each cluster, and returns their clusters and their guesses'
    weighted errors. The result is None if that takes more than `most` rows.
    """
    sizes = partition.sizes
    while quotas.sum() <= most:
        codes, errors = errors_of(quotas)
        mean = np.bincount(codes, errors) / quotas
        variance = np.bincount(codes, (errors - mean[codes]) ** 2) / np.maximum(quotas - 1, 1)
        error = float(np.sqrt((sizes * (sizes - quotas) * variance / quotas).sum()) / partition.mass.sum())
        if _Z * error <= tolerance:
            return SampledSilhouettes(np.clip(guessed + sizes * mean / partition.mass, -1, 1), error)
        quotas = np.minimum(np.ceil(1.1 * quotas * (_Z * error / tolerance) ** 2), sizes).astype(np.intp)
    return None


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

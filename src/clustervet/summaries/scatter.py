"""How rows spread around their centres, and the centres around each other. Linear in the rows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.errors import Undefined
from clustervet.inputs.partition import Partition
from clustervet.runtime.blocks import in_order, slices
from clustervet.spaces import Space
from clustervet.summaries.centres import DenseCentres, Parts, SparseCentres


@dataclass(frozen=True)
class Scatter:
    """Euclidean sums for each cluster. Under an angular metric they are sums over the rows' directions."""

    centres: DenseCentres | SparseCentres
    mass: Floats
    sse: Floats  # squared distances to the cluster's centre
    spread: Floats  # distances to the cluster's centre
    tss: Floats  # squared distances to the overall centre
    total_spread: Floats  # distances to the overall centre
    offsets: Floats  # the squared distance from the cluster's centre to the overall centre

    @property
    def ssb(self) -> Floats:
        return self.mass * self.offsets

    def squared_sums(self, rows: Any) -> Floats:
        """The sum of squared distances from each cluster's members to each row, without visiting them."""
        sums = self.centres.to_each(rows)
        sums *= self.mass[:, None]
        sums += self.sse[:, None]
        return sums


class CentreGaps(NamedTuple):
    """For each centre, the least and greatest distance to another, and its worst overlap with another.

    Overlap is the two clusters' mean distances to their centres, summed, over the distance between those.
    """

    least: Floats
    greatest: Floats
    overlap: Floats


def scatter(space: Space, partition: Partition) -> Scatter:
    if not space.has_centres:
        raise Undefined(f"cluster centres have no meaning under the {space.metric} metric")
    sparse = space.is_sparse
    step = space.block_side if sparse else max(2**20 // space.data.shape[1], 2 * partition.k)
    codes, weights = partition.codes, partition.row_weights

    def parts[T](function: Callable[[Any, Ints, Floats], T]) -> Iterable[T]:
        def of(part: slice) -> T:
            return function(space.features(part), codes[part], weights[part])

        return in_order(of, slices(space.n, step), "Centres")

    return scatter_around(
        (SparseCentres if sparse else DenseCentres).of(parts, partition.k), parts, partition.mass
    )


def scatter_around(centres: DenseCentres | SparseCentres, parts: Parts, mass: Floats) -> Scatter:
    """The scatter of rows that come in parts, which need never be in memory together."""
    k = len(mass)
    sums = sum(parts(partial(_deviations, centres, k)), np.zeros((4, k)))
    return Scatter(centres, mass, sums[0], sums[1], sums[2], sums[3], centres.among(slice(k, k + 1))[0])


def centre_gaps(scatter: Scatter) -> CentreGaps:
    radii = scatter.spread / scatter.mass

    def of(some: slice) -> Floats:
        gaps = np.sqrt(scatter.centres.among(some))
        greatest = gaps.max(axis=1)
        np.fill_diagonal(gaps[:, some], np.inf)
        overlap = np.divide(radii[some, None] + radii, gaps, out=np.full_like(gaps, np.inf), where=gaps > 0)
        return np.array([gaps.min(axis=1), greatest, overlap.max(axis=1)])

    return CentreGaps(*np.hstack(list(in_order(of, slices(len(radii), 2**19 // len(radii)), "Centres"))))


def _deviations(
    centres: DenseCentres | SparseCentres, k: int, rows: Any, codes: Ints, weights: Floats
) -> Floats:
    own, overall = centres.to_own_and_overall(rows, codes)
    terms, bins = (own, np.sqrt(own), overall, np.sqrt(overall)), codes + 1
    return np.array([np.bincount(bins, weights * term, k + 1)[1:] for term in terms])

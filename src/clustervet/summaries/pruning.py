"""The exact Euclidean silhouette without the clusters that provably cannot be a row's nearest.

Each row is summed against its own cluster and the likeliest other. The rest are visited only where a lower
bound on their mean distance falls below the best so far.
"""

from typing import NamedTuple

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.inputs.partition import Partition
from clustervet.kernels.distances import EUCLIDEAN, SQUARED, distances, operands
from clustervet.runtime.blocks import in_order, slices
from clustervet.spaces import Space, SparseVectors, Vectors
from clustervet.summaries.centres import DenseCentres
from clustervet.summaries.ledger import Ledger
from clustervet.summaries.scatter import scatter
from clustervet.summaries.sweep import Block, rectangle, sweep, triangle

_PROBE_ROWS = 256
_MOST_VISITS = 16  # clusters a row, which keeps the lists of visits linear in the rows


class Shapes(NamedTuple):
    """Moments of each cluster's members y about its centre."""

    mean_square: Floats  # E|y|^2
    radius: Floats  # max |y|
    widest: Floats  # at least the greatest variance in any direction
    skew: Floats  # |E[y |y|^2]|
    wobble: Floats  # Var |y|^2

    def lower_bound(self, clusters: Ints, squared: Floats) -> Floats:
        """The least that the mean distance can be, from points `squared` away from the clusters' centres.

        The squared distance Z to a member has a known mean, a bounded variance and a floor. Of all such
        distributions, the one on two points, the floor and one other, has the least mean root (Gauss-Radau).
        """
        mean_square, radius, widest, skew, wobble = (moment[clusters] for moment in self)
        gap = np.sqrt(squared)
        mean, floor = squared + mean_square, np.maximum(gap - radius, 0)
        variance = 4 * squared * widest + 4 * gap * skew + wobble
        above = mean - floor**2
        with np.errstate(all="ignore"):  # a cluster of equal rows gives 0 / 0, and its gap is the answer
            at_floor = variance / (variance + above**2)
            bound = at_floor * floor + (1 - at_floor) * np.sqrt(mean + variance / above)
        return np.asarray(np.fmax(gap, np.where(above > 1e-6 * mean, bound, 0)) * (1 - 1e-9))


def pruned_sweep(space: Space, ledger: Ledger, sample: Ints | None = None) -> bool:
    """Fill the ledger for all rows or a `sample`, unless visiting every pair would be quicker."""
    partition = ledger.partition
    points = partition.order if sample is None else sample
    n, k = len(partition.order), partition.k
    if not isinstance(space, Vectors) or isinstance(space, SparseVectors) or space.kind != EUCLIDEAN:
        return False
    # Bounding a cluster and handing out its blocks has a fixed cost, which its pairs must outweigh.
    if k < 4 or n < 100 * k or n * len(points) * (8 + space.data.shape[1]) < 5e7 * k:
        return False
    return visit_nearest(space, ledger, points)


def visit_nearest(space: Vectors, ledger: Ledger, points: Ints) -> bool:
    """Fill the ledger for `points`, unless a probe shows that too few clusters can be skipped."""
    partition = ledger.partition
    whole, centres = len(points) == len(partition.order), scatter(space, partition).centres
    assert isinstance(centres, DenseCentres)
    shapes = _shapes(space, partition, centres)

    def to_others(rows: Ints) -> Floats:
        squared = centres.to_each(space.features(rows))
        squared[partition.codes[rows], np.arange(len(rows))] = np.inf
        return squared

    def likeliest(rows: Ints) -> Ints:
        return np.asarray((to_others(rows) + shapes.mean_square[:, None]).argmin(axis=0))

    def rivals(rows: Ints, best: Floats, *visited: Ints) -> tuple[Ints, Ints]:
        squared = to_others(rows)
        for done in visited:
            squared[done, np.arange(len(rows))] = np.inf
        clusters, at = np.nonzero(squared < best**2)
        close = shapes.lower_bound(clusters, squared[clusters, at]) < best[at]
        return clusters[close], rows[at[close]]

    probe = points[:: -(-len(points) // _PROBE_ROWS)]
    visits, _ = rivals(probe, np.sqrt((to_others(probe) + shapes.mean_square[:, None]).min(axis=0)))
    # With all rows, visiting every pair, and every pair within a cluster, costs half: each serves both its rows.
    saving, sizes = 0.5 if whole else 1.0, partition.sizes
    pairs = sizes[visits].sum() + saving * sizes[partition.codes[probe]].sum()
    if pairs > 0.9 * saving * sizes.sum() * len(probe) or len(visits) > _MOST_VISITS * len(probe):
        return False

    parts = [points[part] for part in slices(len(points), min(4096, 2**19 // max(partition.k, space.width)))]
    mates: Ints = np.arange(partition.k)
    guesses = np.full(space.n, -1)
    guesses[points] = np.concatenate(list(in_order(likeliest, parts, "Bounds")))
    if whole:
        mates = _mates(partition, guesses)
        couples = sorted({tuple(sorted({cluster, int(mate)})) for cluster, mate in enumerate(mates)})
        blocks = [block for couple in couples for block in triangle(space, *map(partition.span, couple))]
    else:
        blocks = _visits(space, partition, partition.codes[points], points)
    alone = points[guesses[points] != mates[partition.codes[points]]]
    sweep(space, ledger, blocks + _visits(space, partition, guesses[alone], alone))
    tasks = [(rows, ledger.least[rows], guesses[rows], mates[partition.codes[rows]]) for rows in parts]
    found = in_order(lambda task: rivals(*task), tasks, "Bounds")
    sweep(space, ledger, _visits(space, partition, *map(np.concatenate, zip(*found, strict=True))))
    return True


def _mates(partition: Partition, guesses: Ints) -> Ints:
    """For each cluster, the one with which it trades so many visits that all their pairs cost less; or itself."""
    clusters = np.arange(partition.k)
    visits = (np.bincount(guesses[partition.members(cluster)]) for cluster in range(partition.k))
    favourites, visitors = np.array([(counts.argmax(), counts.max()) for counts in visits]).T
    shares = visitors / partition.sizes
    return np.where(
        (favourites[favourites] == clusters) & (shares + shares[favourites] > 1), favourites, clusters
    )


def _visits(space: Space, partition: Partition, clusters: Ints, rows: Ints) -> list[Block]:
    """The blocks that sum each of `rows` against the cluster beside it."""
    visitors = Partition(clusters, partition.names, np.bincount(clusters, minlength=partition.k))
    return [
        block
        for cluster in range(partition.k)
        for block in rectangle(space, partition.span(cluster), rows[visitors.members(cluster)])
    ]


def _shapes(space: Vectors, partition: Partition, centres: DenseCentres) -> Shapes:
    def of(some: slice) -> list[tuple[float, ...]]:
        return [_shape(space, partition, centres, cluster) for cluster in range(some.start, some.stop)]

    tasks = slices(partition.k, 2**19 * partition.k // (space.n * space.data.shape[1]))
    return Shapes(*np.concatenate(list(in_order(of, tasks, "Shapes"))).T)


def _shape(space: Vectors, partition: Partition, centres: DenseCentres, cluster: int) -> tuple[float, ...]:
    members, width = partition.members(cluster), space.data.shape[1]
    # The covariance costs as much as `width` rows of distances, so small clusters make do with its trace.
    covariance = np.zeros((width, width)) if 2 * width <= len(members) else None
    second = fourth = radius = 0.0
    third = np.zeros(width)
    for part in slices(len(members), 2 * space.block_side):
        y = space.features(members[part]) - centres.anchors[cluster]
        y -= centres.offsets[cluster]
        share, squares = (
            partition.row_weights[members[part]] / partition.mass[cluster],
            np.einsum("ij,ij->i", y, y),
        )
        second, fourth = second + (share * squares).sum(), fourth + (share * squares**2).sum()
        third, radius = third + np.einsum("i,ij->j", share * squares, y), max(radius, np.sqrt(squares.max()))
        if covariance is not None:
            y *= np.sqrt(share)[:, None]
            covariance += _products(y.astype(np.float32) if space.single else y)
    widest = second
    if covariance is not None:  # two bounds on its greatest eigenvalue, Frobenius's and Gershgorin's
        widest = min(np.sqrt((covariance**2).sum()), np.abs(covariance).sum(axis=0).max()) + 1e-4 * second
    return second, radius, widest, np.sqrt((third**2).sum()), max(fourth - second**2, 0) + 1e-12 * fourth


def _products(y: Floats) -> Floats:
    """`y.T @ y`, from distances between columns. BLAS would leave threads spinning on the cores we need."""
    columns = np.ascontiguousarray(y.T)
    lengths, products = np.einsum("ij,ij->i", columns, columns, dtype=np.float64), np.empty((y.shape[1],) * 2)
    for some in slices(len(columns), 128):  # one triangle, and its mirror image
        rest = slice(some.start, None)
        squared = distances(operands(SQUARED, columns[rest], columns[some]))
        products[rest, some] = (lengths[rest, None] + lengths[some] - squared) / 2
        products[some, rest] = products[rest, some].T
    return products

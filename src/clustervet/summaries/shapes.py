"""What is kept of each cluster to bound the mean distance from any row to its members y.

For x the row less the centre, the squared distances have the variance 4 E(x.y)^2 - 4 x.E[y |y|^2] + Var |y|^2. The
first term is bounded in any width by a few axes, and by the greatest variance that they leave. All of it is worked out
in float32, with room for its rounding.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.inputs.partition import Partition
from clustervet.kernels.bounds import bound_means, shrink
from clustervet.runtime.blocks import in_order, slices
from clustervet.spaces import Space
from clustervet.summaries.centres import DenseCentres
from clustervet.summaries.scatter import scatter

_MOST_AXES, _ROWS_AN_AXIS, _COLUMNS_AN_AXIS = 16, 20, 4
_POWER_STEPS, _SQUARINGS = 2, 2
_ROUNDING = 1.2e-7  # of float32, for each term of a sum
_SLACK = 1e-3  # of a cluster's own moments


class Alternatives(NamedTuple):
    """Each row's `likeliest` other cluster; and pairs of a further cluster and a row, with its least mean distance."""

    likeliest: Ints
    clusters: Ints
    rows: Ints
    bounds: Floats


@dataclass(frozen=True, eq=False)
class Shapes:
    """`vectors` and `moments` are as `bound_means` takes them: in `unit`, and from the centre of all rows."""

    space: Space
    partition: Partition
    centres: DenseCentres
    unit: float
    vectors: Floats
    at_centres: Floats
    moments: Floats

    @classmethod
    def of(cls, space: Space, partition: Partition) -> Shapes:
        spread, (n, k), width = (
            scatter(space, partition),
            (len(partition.order), partition.k),
            space.data.shape[1],
        )
        centres, variances = spread.centres, spread.sse / spread.mass
        assert isinstance(centres, DenseCentres)
        count = min(_MOST_AXES, n // (_ROWS_AN_AXIS * k), width // _COLUMNS_AN_AXIS)
        middles = (centres.anchors[:-1] - centres.anchors[-1]) + (centres.offsets[:-1] - centres.offsets[-1])
        unit = float(np.sqrt(variances.max()) + np.abs(middles).max()) or 1.0

        def of(some: slice) -> list[tuple[Floats, Floats]]:
            clusters = range(some.start, some.stop)
            return [
                _shape(space, partition, centres, c, float(np.sqrt(variances[c])), unit, count)
                for c in clusters
            ]

        each = [
            shape for some in in_order(of, slices(k, 2**19 * k // (n * width)), "Shapes") for shape in some
        ]
        moments, vectors = map(np.array, zip(*each, strict=True))
        vectors = np.concatenate([middles[:, None] / unit, vectors], axis=1)
        lengths = np.linalg.norm(vectors, axis=2)
        moments = np.column_stack(
            [moments, lengths[:, 0], np.linalg.norm(lengths[:, 2:], axis=1), lengths[:, 1]]
        )
        at_centres = np.einsum("kac,kc->ka", vectors, vectors[:, 0])
        return cls(space, partition, centres, unit, vectors.astype(np.float32), at_centres, moments)

    def alternatives(self, rows: Ints) -> Alternatives:
        k, count, width = self.vectors.shape
        points, squares = _shrunk(self.space, rows, self.centres, -1, np.full(len(rows), 1 / self.unit))
        products, bounds = points @ self.vectors.reshape(-1, width).T, np.empty((len(rows), k))
        known = squares / self.unit**2, self.partition.codes[rows], self.at_centres, self.moments
        likeliest = bound_means(products.reshape(-1, k, count), *known, _ROUNDING * (width + 8), bounds)
        at, clusters = np.nonzero(bounds < np.inf)
        return Alternatives(likeliest, clusters, rows[at], bounds[at, clusters] * self.unit)


def _shrunk(
    space: Space, rows: Ints, centres: DenseCentres, centre: int, scales: Floats
) -> tuple[Floats, Floats]:
    out, squares = np.empty((len(rows), space.data.shape[1]), np.float32), np.empty(len(rows))
    shrink(*space.in_place(rows), centres.anchors[centre], centres.offsets[centre], scales, out, squares)
    return out, squares


def _shape(
    space: Space,
    partition: Partition,
    centres: DenseCentres,
    cluster: int,
    spread: float,
    unit: float,
    count: int,
) -> tuple[Floats, Floats]:
    """A cluster's first four moments and its vectors, in `unit`. They are found in its own `spread`."""
    members, width = partition.members(cluster), space.data.shape[1]
    vectors, tall = np.zeros((1 + count, width)), len(members) > width
    if not spread:
        return np.zeros(4), vectors
    wobble = radius = 0.0
    inner = np.zeros((min(len(members), width),) * 2)
    for part in slices(len(members), max(2 * space.block_side, width)):
        roots = np.sqrt(partition.row_weights[members[part]] / partition.mass[cluster])
        y, squares = _shrunk(space, members[part], centres, cluster, roots / spread)
        radius, excess = max(radius, float(squares.max())), roots * (squares / spread**2 - 1)
        wobble += excess @ excess
        vectors[0] += excess.astype(np.float32) @ y
        inner += y.T @ y if tall else y @ y.T  # the smaller of the two, which have the same eigenvalues
    directions, variances, rest = _deflated(inner.astype(np.float32), count, not tall)
    vectors[1 : 1 + len(variances)] = (directions * np.sqrt(variances)).T if tall else directions.T @ y
    scale = spread / unit
    vectors[0] *= scale**3
    vectors[1:] *= scale
    wobble, rest = (
        wobble * (1 + _SLACK) + _SLACK**2,
        rest + _SLACK * (float(variances.max(initial=0)) + rest + wobble),
    )
    return np.array([scale**2, np.sqrt(radius) / unit, wobble * scale**4, rest * scale**2]), vectors


def _deflated(matrix: Floats, count: int, projected: bool) -> tuple[Floats, Floats, float]:
    """About the leading eigenvectors and eigenvalues, and a bound on the greatest eigenvalue of what they leave.

    That is the matrix less their part; or, if `projected`, the matrix on the directions orthogonal to them.
    """
    basis = matrix[:, :count]
    for _ in range(_POWER_STEPS):
        basis = matrix @ basis
    basis = np.linalg.qr(basis)[0]
    images = matrix @ basis
    values, turn = np.linalg.eigh(basis.T @ images)
    values, basis, images = values.clip(0), basis @ turn, images @ turn
    half = images - basis * (values / 2) if projected else basis * (values / 2)
    left = matrix - np.hstack([half, basis]) @ np.hstack([basis, half]).T
    size = float(np.linalg.norm(left)) or 1.0
    left /= size
    for _ in range(_SQUARINGS):  # Frobenius's norm of a power nears the greatest eigenvalue's power
        left = left @ left.T
    return basis, values, size * float(np.linalg.norm(left)) ** (0.5**_SQUARINGS)

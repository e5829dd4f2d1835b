"""What soft memberships add: how sure each row is, and the spread around fuzzy centres."""

from typing import Any, NamedTuple

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.display import Table
from clustervet.errors import Undefined
from clustervet.inputs.memberships import Memberships
from clustervet.inputs.partition import Partition
from clustervet.kernels.distances import SQUARED, distances, operands
from clustervet.runtime.blocks import in_order, slices
from clustervet.spaces import Space

_LISTED = 10  # of the least certain rows


class Certainty(NamedTuple):
    """For each row: its two likeliest clusters, as columns of the memberships, and its shares in them."""

    first: Ints
    second: Ints
    highest: Floats
    margin: Floats  # by which the highest share exceeds the next


class FuzzyScatter(NamedTuple):
    """With squared memberships as weights: the squared distances to the centres, and the least between two."""

    sse: float
    least_gap: float


def certainty(memberships: Memberships) -> Certainty:
    shares, rows = memberships.shares.copy(), np.arange(len(memberships.shares))
    first = shares.argmax(axis=1)
    highest, shares[rows, first] = shares[rows, first], -1
    second = shares.argmax(axis=1)
    return Certainty(first, second, highest, highest - shares[rows, second])


def least_certain(memberships: Memberships, certainty: Certainty) -> Table:
    """The rows whose two likeliest clusters are the most nearly tied."""
    bar = np.partition(certainty.margin, last := min(_LISTED, len(certainty.margin)) - 1)[last]
    rows = np.flatnonzero(certainty.margin <= bar)
    rows = rows[certainty.margin[rows].argsort(kind="stable")[:_LISTED]]
    columns = {
        "row": rows,
        "cluster": memberships.names[certainty.first[rows]],
        "membership": certainty.highest[rows],
        "second": memberships.names[certainty.second[rows]],
        "second_membership": memberships.shares[rows, certainty.second[rows]],
    }
    return Table(columns, "The least certain rows", labels=("cluster", "second"))


def fuzzy_scatter(space: Space, partition: Partition, memberships: Memberships) -> FuzzyScatter:
    if not space.has_coordinates:
        raise Undefined(f"cluster centres have no meaning under the {space.metric} metric")
    weights = memberships.shares**2 * (partition.row_weights * (partition.codes >= 0))[:, None]
    weights = weights[:, weights.any(axis=0)]  # a cluster with no share in any row has no centre
    if weights.shape[1] < 2:
        raise Undefined("there is only one cluster")
    first = space.features(slice(1))
    origin = first if isinstance(first, np.ndarray) else 0  # keeps the digits of rows far from 0
    parts = slices(space.n, 2**18 // max(space.width, weights.shape[1]))

    def sums(part: slice) -> Floats:
        return np.asarray(weights[part].T @ (space.features(part) - origin))

    centres = sum(in_order(sums, parts, "Centres")) / weights.sum(axis=0)[:, None]

    def sse(part: slice) -> float:
        return float(np.einsum("ij,ij", weights[part], _squares(space.features(part) - origin, centres)))

    gaps = _squares(centres, centres)[np.triu_indices(len(centres), 1)]
    return FuzzyScatter(sum(in_order(sse, parts, "Centres")), float(gaps.min()))


def _squares(rows: Any, centres: Floats) -> Floats:
    if isinstance(rows, np.ndarray):
        return distances(operands(SQUARED, rows, centres))
    lengths = rows.power(2).sum(axis=1)[:, None] + (centres**2).sum(axis=1)
    return np.asarray(np.maximum(lengths - 2 * (rows @ centres.T), 0))

"""Index values that cannot be improved by discarding rows."""

import math

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.engine import Case
from clustervet.geometry import completed
from clustervet.indices import Estimate, Index
from clustervet.inputs.partition import Partition, as_partition
from clustervet.spaces import Space

NOISE_RULE = "joins the nearest cluster, and the value is worsened in proportion to such rows"
_TINY_SHARE = 0.05
_EXTREME = 1e290  # leaves room for sums over rows and draws


def sign(index: Index) -> int:
    """What a value is multiplied by so that higher is better."""
    return -1 if index.direction == "lower" else 1


def unit_to_score_in(space: Space, index: Index) -> float:
    """1, unless the index would overflow or vanish in the user's units, so that all clusterings would tie."""
    return 1.0 if 1 / _EXTREME < Case(space=space).in_units(1.0, index.unit) < _EXTREME else space.unit


def without_tiny(partition: Partition) -> Ints:
    """The codes, with tiny clusters as noise: single rows, or under both 5% of a typical row's cluster and √n."""
    sizes = partition.sizes
    least = min(_TINY_SHARE * (sizes @ sizes) / max(sizes.sum(), 1), math.sqrt(len(partition.codes)))
    return np.where(np.append(sizes >= max(least, 2), False)[partition.codes], partition.codes, -1)


class Penalised:
    """A labelling that pays for its noise under internal indices.

    Noise rows join the nearest cluster, so that leaving out hard rows gains nothing, and the value is then worsened
    by the share of such rows. DBCV makes its own penalty. In a graph, each noise node is a community of its own.
    """

    def __init__(
        self, space: Space, codes: Ints, whole: Ints | None = None, weights: Floats | None = None
    ) -> None:
        self.space, self.codes, self.weights = space, codes, weights
        if not space.has_distances:
            self.codes = whole = as_partition(codes, noise="singletons").codes
        self.whole = completed(space, codes) if whole is None else whole
        self.case = Case(space=space, partition=as_partition(self.whole, weights=weights), weights=weights)

    def subset(self, rows: Ints) -> Penalised:
        weights = None if self.weights is None else self.weights[rows]
        return Penalised(self.space.subset(rows), self.codes[rows], self.whole[rows], weights)

    def value(self, index: Index) -> float:
        """Raises `Undefined` where the index has no value."""
        if index.name == "dbcv":
            return value_of(Case(space=self.space, partition=as_partition(self.codes)), index)
        value, coverage = value_of(self.case, index), float(np.average(self.codes >= 0, weights=self.weights))
        if sign(index) * value > 0:
            return value * coverage
        return value / coverage


def value_of(case: Case, index: Index) -> float:
    value = case.apply(index)
    return float(value.value if isinstance(value, Estimate) else value)

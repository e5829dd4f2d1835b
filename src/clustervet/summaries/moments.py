"""Each cluster's sums in every column of a table, which may be sparse or have missing cells."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.inputs.partition import Partition
from clustervet.inputs.points import is_sparse
from clustervet.runtime.blocks import in_order, slices

_BLOCK = 2**20  # cells


@dataclass(frozen=True)
class Moments:
    """Weighted counts, sums and sums of squares of `(value - origin) / unit`: groups by columns.

    `above` counts the rows above zero; or above the column's mean, if all are.
    """

    counts: Floats
    sums: Floats
    squares: Floats
    above: Floats
    origin: Floats
    unit: Floats

    @property
    def variances(self) -> Floats:
        """Over all groups, in `unit` squared."""
        counts = self.counts.sum(axis=0)
        return np.maximum(
            over(self.squares.sum(axis=0), counts) - over(self.sums.sum(axis=0), counts) ** 2, 0
        )

    @property
    def within(self) -> Floats:
        """The variances around each group's own mean."""
        residual = (self.squares - over(self.sums**2, self.counts)).sum(axis=0)
        return np.maximum(over(residual, self.counts.sum(axis=0)), 0)


def moments(table: Any, partition: Partition, places: Ints) -> Moments:
    """Of each cluster in `places`, and of the rest together. Noise and missing cells count for nothing."""
    from scipy.sparse import csr_array

    numbers, count = np.full(partition.k + 1, len(places)), len(places) + 1
    numbers[places], numbers[-1] = np.arange(len(places)), -1
    groups, weights, (n, width) = numbers[partition.codes], partition.row_weights, table.shape
    sparse = is_sparse(table)
    origin, unit, floor = _sparse_scales(table) if sparse else _dense_scales(table)

    def of(part: slice) -> Floats:
        rows = np.flatnonzero(groups[part] >= 0)
        member = csr_array((weights[part][rows], (groups[part][rows], rows)), (count, part.stop - part.start))
        if sparse:
            values = table[part].astype(np.float64)
            values.data = np.nan_to_num(values.data, posinf=0, neginf=0) / unit[0]
            sums = [(member @ terms).toarray() for terms in (values, values.power(2), values > 0)]
            return np.array([np.broadcast_to(member.sum(axis=1)[:, None], (count, width)), *sums])
        values = (table[part] - origin) / unit
        known = np.isfinite(values)
        values[~known] = 0
        return np.array(
            [member @ terms for terms in (known, values, values**2, (table[part] > floor) & known)]
        )

    # A block's sums must not outweigh the block.
    cells, a_row = max(_BLOCK, 4 * count * width), max(table.nnz // n, 1) if sparse else width
    totals = sum(in_order(of, slices(n, cells // a_row), "Profiles"), np.zeros((4, count, width)))
    return Moments(totals[0], totals[1], totals[2], totals[3], origin, unit)


def _sparse_scales(table: Any) -> tuple[Floats, Floats, Floats]:
    largest = max(float(np.fmax.reduce(table.data, initial=0)), -float(np.fmin.reduce(table.data, initial=0)))
    zeros = np.zeros(table.shape[1])
    return zeros, zeros + (largest if 0 < largest < np.inf else 1), zeros


def _dense_scales(table: Any) -> tuple[Floats, Floats, Floats]:
    """Each column's middle and reach, and the value above which a row counts."""
    low, high = (extreme.reduce(table).astype(np.float64) for extreme in (np.fmin, np.fmax))
    low, high = (np.nan_to_num(end, posinf=0, neginf=0) for end in (low, high))
    origin, reach = low / 2 + high / 2, high / 2 - low / 2  # the whole range could overflow
    unit, positive = np.where(reach > 0, reach, 1.0), np.flatnonzero(low > 0)
    sums = np.zeros((2, len(low)))
    for part in slices(len(table), _BLOCK // len(positive)) if len(positive) else ():
        values = (table[part, positive] - origin[positive]) / unit[positive]
        sums[:, positive] += np.nansum(values, axis=0), np.isfinite(values).sum(axis=0)
    return origin, unit, np.where(low > 0, origin + unit * over(*sums), 0)


def over(top: Floats, bottom: Floats) -> Floats:
    """The quotients, with 0 where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.zeros(top.shape), where=bottom > 0)

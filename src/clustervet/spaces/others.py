"""Spaces without Euclidean coordinates: mixed tables, given distances, and any other metric."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.errors import InputError
from clustervet.kernels import distances as kernels
from clustervet.kernels.matrix import look_up
from clustervet.spaces.base import Space
from clustervet.spaces.vectors import read_dense


@dataclass(frozen=True, eq=False, kw_only=True)
class MixedSpace(Space):
    """The weighted mean, over the columns that two rows share, of their differences capped at 1.

    That is Gower's distance. It is Hamming's where all columns are nominal, and Jaccard's where all are
    binary and a column counts only if either row has it.
    """

    @property
    def block_side(self) -> int:
        return super().block_side if isinstance(self.data, np.ndarray) else 1024

    def operands(self, rows: Ints, cols: Ints) -> kernels.Operands:
        if not isinstance(self.data, np.ndarray):
            return kernels.given(
                _sparse_jaccard(self.data[rows].astype(float), self.data[cols].astype(float))
            )
        left, right = read_dense(self.data, rows), read_dense(self.data, cols)
        floors = np.full(len(self.weights), 0.0 if self.metric == "jaccard" else -1.0)
        columns = np.array([self.weights, floors])
        return kernels.operands(kernels.GOWER, left * self.weights, right * self.weights, columns)


@dataclass(frozen=True, eq=False, kw_only=True)
class MatrixSpace(Space):
    """Precomputed distances, square or condensed, among `size` rows, of which this space has `rows`."""

    size: int
    rows: Ints

    @property
    def n(self) -> int:
        return len(self.rows)

    @property
    def has_features(self) -> bool:
        return False

    @property
    def is_precomputed(self) -> bool:
        return True

    @property
    def pair_cost(self) -> float:
        return 0.0

    @property
    def block_side(self) -> int:
        return 1024

    @property
    def reads_along_rows(self) -> bool:
        return bool(self.data.shape[1] > 1)

    def subset(self, rows: Ints) -> Self:
        return replace(self, rows=self.rows[rows])

    def operands(self, rows: Ints, cols: Ints) -> kernels.Operands:
        return kernels.given(look_up(self.data, self.size, self.rows[rows], self.rows[cols], self.unit))


@dataclass(frozen=True, eq=False, kw_only=True)
class FunctionSpace(Space):
    """Any other metric, as a function from two blocks of rows to their distances."""

    between: Callable[[Floats, Floats], Floats]
    side: int = 512

    @property
    def pair_cost(self) -> float:
        return 900.0 if self.metric.endswith("()") else 36.0  # a function in Python, or one of SciPy's

    @property
    def block_side(self) -> int:
        return min(super().block_side, self.side)

    def divided(self, unit: float) -> Self:
        return replace(self, unit=self.unit / unit)  # `between` has the unit built in

    def operands(self, rows: Ints, cols: Ints) -> kernels.Operands:
        block = self.between(read_dense(self.data, rows), read_dense(self.data, cols))
        block[rows[:, None] == cols] = 0
        valid = np.isfinite(block) & (block > -1e-12)
        if not valid.all():
            i, j = np.argwhere(~valid)[0]
            raise InputError(
                f"The metric {self.metric} gives {block[i, j]} between rows {rows[i]} and {cols[j]} of X. "
                "Distances must be finite and 0 or more: drop one of the rows, or use another metric."
            )
        return kernels.given(np.maximum(block, 0, out=block))


def _sparse_jaccard(left: Any, right: Any) -> Floats:
    shared = (left @ right.T).toarray()
    either = left.sum(axis=1)[:, None] + right.sum(axis=1) - shared
    return np.asarray((either - shared) / np.maximum(either, 1))

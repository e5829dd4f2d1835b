"""Numeric rows under the compiled metrics."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels import distances as kernels
from clustervet.kernels.lanes import HAS_AVX512
from clustervet.kernels.products import by_product
from clustervet.kernels.sparse import sparse_distances
from clustervet.spaces.base import Space

_PRODUCTS_FROM = 256 if HAS_AVX512 else 64  # columns, from which BLAS beats direct differences
_WORTH_BLAS = 2**27  # columns times all pairs
ANGULAR = ("cosine", "correlation")
KINDS = {
    "euclidean": kernels.EUCLIDEAN,
    "sqeuclidean": kernels.SQUARED,
    "cosine": kernels.SQUARED,
    "correlation": kernels.SQUARED,
    "manhattan": kernels.MANHATTAN,
}


@dataclass(frozen=True, eq=False)
class Vectors(Space):
    """Rows that are read a block at a time, as dense floats.

    Under the angular metrics each row is scaled to the length 1/sqrt(2). Squared distances are then
    1 - cosine, without the digits that the subtraction would lose.
    """

    single: bool = False  # whether distances are computed in float32

    @property
    def kind(self) -> int:
        return KINDS[self.metric]

    def features(self, rows: Ints | slice, dtype: Any = np.float64) -> Any:
        values = read_dense(self.data, rows, np.float64 if self.metric in ANGULAR else dtype)
        if self.unit != 1:  # a direction has no unit, so there each row takes its own
            values = values / (
                np.abs(values).max(axis=1, keepdims=True) if self.metric in ANGULAR else self.unit
            )
        if self.metric == "correlation":
            values = values - values.mean(axis=1, keepdims=True)
        if self.metric in ANGULAR:
            values = values / np.sqrt(2 * np.einsum("ij,ij->i", values, values))[:, None]
        return values.astype(dtype, copy=False)

    @property
    def distance_unit(self) -> float:
        return 1.0 if self.metric in ANGULAR else super().distance_unit

    @property
    def uses_products(self) -> bool:
        wide = self.data.shape[1] >= _PRODUCTS_FROM and self.n**2 * self.data.shape[1] >= _WORTH_BLAS
        return wide and self.kind != kernels.MANHATTAN

    def operands(self, rows: Ints, cols: Ints) -> kernels.Operands:
        return kernels.operands_among(self.kind, *self._sides(rows, cols))

    def operands_to_sum(self, rows: Ints, cols: Ints) -> kernels.Operands:
        if not self.uses_products:
            return self.operands(rows, cols)
        return by_product(*self._sides(rows, cols), self.kind == kernels.EUCLIDEAN)

    def in_place(self, rows: Ints) -> tuple[Floats, Ints]:
        dtype = np.float32 if self.single else np.float64
        if self.unit == 1 and self.metric not in ANGULAR and _is_plain(self.data, dtype):
            return kernels.read_only(self.data), rows
        return kernels.read_only(self.features(rows, dtype)), np.arange(len(rows))

    def _sides(self, rows: Ints, cols: Ints) -> tuple[Floats, Ints, Floats, Ints]:
        left = self.in_place(rows)
        return *left, *(left if cols is rows else self.in_place(cols))


@dataclass(frozen=True, eq=False)
class SparseVectors(Vectors):
    """Rows that are mostly zeros, and stay sparse."""

    @property
    def is_sparse(self) -> bool:
        return True

    @property
    def pair_cost(self) -> float:
        return 9.0

    @property
    def block_side(self) -> int:
        return 1024

    @property
    def uses_products(self) -> bool:
        return False

    @property
    def width(self) -> int:
        return int(self.data.nnz // self.n)

    def features(self, rows: Ints | slice, dtype: Any = np.float64) -> Any:
        values = self.data[rows].astype(np.float64)
        if self.unit != 1 and self.metric in ANGULAR:
            values.data /= abs(values).max(axis=1).toarray().ravel().repeat(np.diff(values.indptr))
        else:
            values.data /= self.unit
        if self.metric in ANGULAR:
            values.data /= np.sqrt(2 * values.power(2).sum(axis=1)).repeat(np.diff(values.indptr))
        return values

    def operands(self, rows: Ints, cols: Ints) -> kernels.Operands:
        block = sparse_distances(self.features(rows), self.features(cols), self.kind == kernels.MANHATTAN)
        return kernels.given(np.sqrt(block, out=block) if self.kind == kernels.EUCLIDEAN else block)


def _is_plain(data: Any, dtype: Any) -> bool:
    """Whether the kernels can read `data` in place."""
    return isinstance(data, np.ndarray) and data.dtype == dtype and data.flags.c_contiguous


def read_dense(data: Any, rows: Ints | slice, dtype: Any = np.float64) -> Floats:
    """Some rows of an array or a sparse matrix, as contiguous floats."""
    if not isinstance(data, np.ndarray):
        return np.ascontiguousarray(data[rows].toarray(), dtype)
    if isinstance(rows, slice) or not data.flags.c_contiguous:  # `take` would copy other layouts whole
        return np.ascontiguousarray(data[rows], dtype)
    return np.ascontiguousarray(data.take(rows, axis=0), dtype)

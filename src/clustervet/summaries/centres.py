"""Cluster centres, followed by the centre of all clustered rows, and squared distances to them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.kernels import centres as kernels
from clustervet.kernels.sparse import sparse_distances


class Parts(Protocol):
    """Applies a function to each part of the rows: its features, cluster codes and weights."""

    def __call__[T](self, function: Callable[[Any, Ints, Floats], T]) -> Iterable[T]: ...


@dataclass(frozen=True)
class DenseCentres:
    anchors: Floats
    offsets: Floats

    @classmethod
    def of(cls, parts: Parts, k: int) -> DenseCentres:
        sums_of_parts = iter(parts(partial(_sum_rows, k)))
        anchors, sums, mass = next(sums_of_parts)
        for more_anchors, more_sums, more_mass in sums_of_parts:
            anchors = np.where(mass > 0, anchors, more_anchors)
            sums, mass = sums + more_sums + more_mass * (more_anchors - anchors), mass + more_mass
        overall = (mass * (anchors - anchors[0]) + sums).sum(axis=0) / mass.sum()
        return cls(np.vstack((anchors, anchors[0])), np.vstack((sums / mass, overall)))

    @property
    def lengths(self) -> Floats:
        return np.asarray(np.linalg.norm(self.anchors + self.offsets, axis=1))

    def to_each(self, rows: Floats) -> Floats:
        """From each cluster's centre to each row."""
        out = np.empty((len(self.anchors) - 1, len(rows)))
        kernels.to_each(rows, self.anchors, self.offsets, out)
        return out

    def to_own_and_overall(self, rows: Floats, codes: Ints) -> Floats:
        out = np.empty((2, len(rows)))
        kernels.to_own_and_last(rows, codes, self.anchors, self.offsets, out)
        return out

    def among(self, some: slice) -> Floats:
        """From some centres to each cluster's centre."""
        out = np.empty((some.stop - some.start, len(self.anchors) - 1))
        kernels.among(self.anchors, self.offsets, some.start, out)
        return out


@dataclass(frozen=True)
class SparseCentres:
    """The same for sparse rows, whose centres stay sparse."""

    matrix: Any

    @classmethod
    def of(cls, parts: Parts, k: int) -> SparseCentres:
        from scipy.sparse import csr_array, vstack

        def add(rows: Any, codes: Ints, weights: Floats) -> tuple[Any, Floats]:
            kept = np.flatnonzero(codes >= 0)
            members = csr_array((weights[kept], (codes[kept], kept)), (k, len(codes)))
            return members @ rows, members.sum(axis=1)

        sums, mass = (sum(terms[1:], terms[0]) for terms in zip(*parts(add), strict=True))
        matrix = vstack((sums, csr_array(np.ones((1, k))) @ sums), "csr")
        matrix.data /= np.append(mass, mass.sum()).repeat(np.diff(matrix.indptr))
        matrix.sort_indices()
        return cls(matrix)

    @property
    def lengths(self) -> Floats:
        return np.asarray(np.sqrt(self.matrix.power(2).sum(axis=1)))

    def to_each(self, rows: Any) -> Floats:
        return sparse_distances(self.matrix[:-1], rows)

    def to_own_and_overall(self, rows: Any, codes: Ints) -> Floats:
        used, own = np.unique(np.append(codes, -1), return_inverse=True)
        return sparse_distances(self.matrix[used], rows)[[own[:-1], 0 * codes], np.arange(len(codes))]

    def among(self, some: slice) -> Floats:
        return sparse_distances(self.matrix[some], self.matrix[:-1])


def _sum_rows(k: int, rows: Floats, codes: Ints, weights: Floats) -> tuple[Floats, Floats, Floats]:
    anchors, sums, mass = np.zeros((k, rows.shape[1])), np.zeros((k, rows.shape[1])), np.zeros(k)
    kernels.sum_rows(rows, codes, weights, anchors, sums, mass)
    return anchors, sums, mass[:, None]

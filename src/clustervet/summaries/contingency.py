"""The table of classes against clusters, and its pair counts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from clustervet.arrays import Array, Floats, Ints
from clustervet.display import Result, Table, plain
from clustervet.errors import InputError
from clustervet.inputs.classes import known_rows
from clustervet.inputs.labels import Labels
from clustervet.kernels.counting import count_pairs
from clustervet.runtime.blocks import in_order, slices

if TYPE_CHECKING:
    import pandas as pd

DENSE_CELLS = 2**20
_SHOWN, _WORST = 30, 10


@dataclass(frozen=True, repr=False, eq=False)
class Contingency(Result):
    """The confusion matrix: classes in rows, clusters in columns. Only its filled cells are stored.

    Attributes
    ----------
    counts, precision, recall, f : array of shape (n_classes, n_clusters)
        The rows of each class in each cluster; their share of the cluster, and of the class; and the harmonic
        mean of those shares. They are NumPy arrays up to a million cells and SciPy sparse arrays beyond.
    classes, clusters : ndarray
        The labels of the matrix's rows, and of its columns.
    class_sizes, cluster_sizes : ndarray
        The sums of its rows, and of its columns.
    rows, cols, cells : ndarray
        The row, the column and the count of each filled cell.
    shape : tuple of int
        The numbers of classes and of clusters.
    n : float
        The sum of all counts.
    identical : bool
        Whether classes and clusters are the same groups.
    """

    classes: Array
    clusters: Array
    rows: Ints
    cols: Ints
    cells: Array
    class_sizes: Array
    cluster_sizes: Array

    @classmethod
    def of_cells(cls, classes: Array, clusters: Array, rows: Ints, cols: Ints, cells: Array) -> Contingency:
        """From distinct filled cells. Unused classes and clusters are dropped."""
        (used_rows, rows), (used_cols, cols) = (
            np.unique(slots, return_inverse=True) for slots in (rows, cols)
        )
        margins = (np.bincount(slots, cells).astype(cells.dtype) for slots in (rows, cols))
        return cls(classes[used_rows], clusters[used_cols], rows, cols, cells, *margins)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.classes), len(self.clusters)

    @property
    def n(self) -> float:
        return float(self.class_sizes.sum())

    @property
    def identical(self) -> bool:
        """Whether classes and clusters are the same groups."""
        return len(self.cells) == len(self.classes) == len(self.clusters)

    @property
    def counts(self) -> Any:
        return self._matrix(self.cells)

    @property
    def precision(self) -> Any:
        """The share of each cluster that is of each class."""
        return self._matrix(self.cells / self.cluster_sizes[self.cols])

    @property
    def recall(self) -> Any:
        """The share of each class that is in each cluster."""
        return self._matrix(self.cells / self.class_sizes[self.rows])

    @property
    def f(self) -> Any:
        """The harmonic mean of precision and recall."""
        return self._matrix(self._cell_f())

    def by_cluster(self) -> Table:
        """Each cluster's entropy, and its largest class with that class's purity (precision), recall and F."""
        top, share = _largest(self.cols, self.cells), self.cells / self.cluster_sizes[self.cols]
        columns = {
            "cluster": self.clusters,
            "size": self.cluster_sizes,
            "class": self.classes[self.rows[top]],
            "purity": share[top],
            "recall": self.cells[top] / self.class_sizes[self.rows[top]],
            "f": self._cell_f()[top],
            "entropy": np.bincount(self.cols, share * np.log2(1 / share)),
        }
        return Table(columns, "Clusters against classes", labels=("class",))

    def by_class(self) -> Table:
        """Each class's best cluster by F, with its precision and recall."""
        top = _largest(self.rows, self._cell_f())
        columns = {
            "class": self.classes,
            "size": self.class_sizes,
            "cluster": self.clusters[self.cols[top]],
            "precision": self.cells[top] / self.cluster_sizes[self.cols[top]],
            "recall": self.cells[top] / self.class_sizes,
            "f": self._cell_f()[top],
        }
        return Table(columns, "Classes", labels=("cluster",))

    def worst_split(self) -> Table:
        """The classes that lose the most pairs of rows to being in several clusters."""
        return _divided(("class", "clusters"), self.classes, self.rows, self.cells, "The worst split classes")

    def worst_merged(self) -> Table:
        """The clusters that hold the most pairs of rows from different classes."""
        title = "The worst merged clusters"
        return _divided(("cluster", "classes"), self.clusters, self.cols, self.cells, title)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        matrix = np.zeros(self.shape, dtype or self.cells.dtype)
        matrix[self.rows, self.cols] = self.cells
        return matrix

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(np.asarray(self), self.classes, self.clusters)
        return frame.rename_axis(index="class", columns="cluster")

    def to_dict(self) -> dict[str, Any]:
        cells = {"class": self.rows, "cluster": self.cols, "count": self.cells}
        return dict(plain({"classes": self.classes, "clusters": self.clusters, "cells": cells}))

    def sections(self) -> list[str | Table]:
        if max(self.shape) > _SHOWN:
            size = f"The confusion matrix has {self.shape[0]:,} classes and {self.shape[1]:,} clusters."
            return [size, *filter(len, (self.worst_split(), self.worst_merged()))]
        counts = zip(self.clusters, np.asarray(self).T, strict=True)
        columns = {"class": self.classes} | {f"in {name}": column for name, column in counts}
        return [Table(columns, "Rows of each class in each cluster")]

    def _cell_f(self) -> Floats:
        return np.asarray(2 * self.cells / (self.class_sizes[self.rows] + self.cluster_sizes[self.cols]))

    def _matrix(self, values: Array) -> Any:
        from scipy.sparse import csr_array

        matrix = csr_array((values, (self.rows, self.cols)), self.shape)
        return matrix if self.shape[0] * self.shape[1] > DENSE_CELLS else matrix.toarray()


class PairCounts(NamedTuple):
    """How many pairs of rows the classes and the clusters put together.

    Attributes
    ----------
    f11, f10, f01, f00 : int or float
        The pairs that share both class and cluster, only a class, only a cluster, and neither. They are exact
        integers, unless weights are fractions.
    """

    f11: float
    f10: float
    f01: float
    f00: float


def class_weights(truth: Labels, weights: Floats | None) -> Floats | None:
    """What each row counts against the classes: nothing, if its own is unknown."""
    if (known := known_rows(truth)) is None:
        return weights
    if weights is not None and not weights[known].any():
        raise InputError("sample_weight is 0 for every row whose class is known. Give one of them a weight.")
    return np.where(known, 1.0 if weights is None else weights, 0.0)


def contingency(truth: Labels, groups: Labels, class_weights: Floats | None) -> Contingency:
    """Count the rows, or sum their weights, in each class and cluster."""
    shape, weights = (len(truth.names), len(groups.names)), class_weights
    if weights is None and shape[0] * shape[1] <= DENSE_CELLS:

        def count(part: slice) -> Ints:
            table = np.zeros(shape, np.int64)
            count_pairs(truth.slots[part], truth.first, groups.slots[part], groups.first, table)
            return table

        totals = np.ravel(sum(in_order(count, slices(len(truth.slots), 2**20), "Counting")))
        keys = np.flatnonzero(totals)
        return Contingency.of_cells(truth.names, groups.names, *np.divmod(keys, shape[1]), totals[keys])
    keys = (truth.slots - truth.first) * shape[1] + (groups.slots - groups.first)
    if weights is None:
        keys, totals = np.unique(keys, return_counts=True)
    else:
        keys, cell = np.unique(keys[weights > 0], return_inverse=True)
        totals = np.bincount(cell, weights[weights > 0])
        totals = totals.astype(np.int64) if are_counts(weights) else totals
    return Contingency.of_cells(truth.names, groups.names, *np.divmod(keys, shape[1]), totals)


def are_counts(weights: Floats) -> bool:
    """Whether weights are whole numbers of rows."""
    return bool((weights == np.floor(weights)).all() and weights.sum() < 2**53)


def pair_counts(table: Contingency, class_weights: Floats | None) -> PairCounts:
    """Classify every pair of rows."""
    weights = class_weights
    margins = table.cells, table.class_sizes, table.cluster_sizes, table.cells.sum(keepdims=True)
    if weights is None or are_counts(weights):
        exact = np.int64 if table.n < 2**31 else object
        both, classes, clusters, pairs = (int((m.astype(exact) * (m - 1)).sum()) // 2 for m in margins)
        return PairCounts(both, classes - both, clusters - both, pairs - classes - clusters + both)
    with_itself = weights @ np.minimum(weights, 1)
    cells, class_sizes, cluster_sizes = (
        table.cells,
        table.class_sizes[table.rows],
        table.cluster_sizes[table.cols],
    )
    partners = (
        cells,
        class_sizes - cells,
        cluster_sizes - cells,
        table.n - class_sizes - cluster_sizes + cells,
    )
    ordered = np.array([cells @ partner for partner in partners]) - [with_itself, 0, 0, 0]
    return PairCounts(
        *np.where(ordered > 1e-14 * table.n**2, ordered / 2, 0.0).tolist()
    )  # rounding is not a pair


def _divided(heads: tuple[str, str], names: Array, groups: Ints, cells: Array, title: str) -> Table:
    """The groups whose rows lie in several cells, by the pairs of rows that this parts, the most first."""
    sizes, pieces = np.bincount(groups, cells), np.bincount(groups)
    pairs = np.bincount(groups, cells * (sizes[groups] - cells)) / 2
    worst = np.flatnonzero(pieces > 1)
    worst = worst[np.argsort(-pairs[worst], kind="stable")[:_WORST]]
    columns = {
        heads[0]: names[worst],
        "size": sizes[worst].astype(cells.dtype),
        heads[1]: pieces[worst],
        "wrong_pairs": pairs[worst].astype(cells.dtype),
    }
    return Table(columns, f"{title}, of {np.count_nonzero(pieces > 1):,}")


def _largest(groups: Ints, values: Array) -> Ints:
    """Where each group has its largest value."""
    order = np.lexsort((-values, groups))
    return order[np.flatnonzero(np.diff(groups[order], prepend=-1))]

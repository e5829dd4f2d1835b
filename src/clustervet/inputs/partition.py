"""A clustering, with its noise and weights settled."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from clustervet.arrays import Array, Floats, Ints
from clustervet.errors import InputError, Undefined
from clustervet.inputs.labels import Labels, as_labels
from clustervet.inputs.memberships import as_memberships, is_soft
from clustervet.inputs.noise import marks_noise, noise_notes

Noise = Literal["exclude", "cluster", "singletons"]


@dataclass(frozen=True, eq=False)
class Partition:
    """Rows in clusters 0 to k - 1. Rows that are left out (noise, or no weight) have the code -1.

    A weight counts copies of a row. Below 1 it only scales the row, which never pairs with itself.
    """

    codes: Ints
    names: Array
    sizes: Ints
    weights: Floats | None = None
    notes: tuple[str, ...] = ()  # on how the labels were read, for the result

    @property
    def k(self) -> int:
        return len(self.names)

    @cached_property
    def order(self) -> Ints:
        """The clustered rows, cluster by cluster."""
        keys = self.codes.astype(np.int16) if self.k < 2**15 else self.codes  # short keys sort by radix
        return np.argsort(keys, kind="stable")[len(keys) - self.edges[-1] :]

    @cached_property
    def edges(self) -> Ints:
        """Where in `order` each cluster starts, and the last one ends."""
        return np.concatenate(([0], self.sizes.cumsum()))

    @cached_property
    def row_weights(self) -> Floats:
        return np.ones(len(self.codes)) if self.weights is None else self.weights

    @cached_property
    def mass(self) -> Floats:
        """Each cluster's total weight."""
        return self.sizes.astype(np.float64) if self.weights is None else self.totals(np.ones(1))

    @cached_property
    def partners(self) -> Floats:
        """For each row, the weight of the rest of its cluster."""
        return np.asarray(np.append(self.mass, np.nan)[self.codes] - np.minimum(self.row_weights, 1))

    @cached_property
    def copies(self) -> float:
        """The number of clustered rows, with each heavy row counted as its copies."""
        return float(
            self.edges[-1] if self.weights is None else np.maximum(self.weights[self.order], 1).sum()
        )

    @property
    def coverage(self) -> float:
        """The share of the rows, by weight, that are in a cluster."""
        if self.weights is None:
            return float(self.edges[-1] / len(self.codes))
        return float(1 - self.weights[self.codes < 0].sum() / self.weights.sum())

    def span(self, cluster: int | None = None) -> slice:
        """The range of `order` that one cluster takes up, or all of them."""
        first, last = (0, -1) if cluster is None else (cluster, cluster + 1)
        return slice(int(self.edges[first]), int(self.edges[last]))

    def members(self, cluster: int) -> Ints:
        """The rows of one cluster."""
        return self.order[self.span(cluster)]

    def largest(self, count: int) -> Ints:
        return largest(self.sizes, count)

    def dummies(self) -> Any:
        """A sparse matrix with a 0/1 column for each cluster."""
        from scipy.sparse import csr_array

        return csr_array(
            (np.ones(len(self.order)), (self.order, self.codes[self.order])), (len(self.codes), self.k)
        )

    def totals(self, by_row: Floats) -> Floats:
        """Each cluster's weighted sum of a value given for each row."""
        return np.bincount(self.codes + 1, self.row_weights * by_row, self.k + 1)[1:].astype(np.float64)

    def subset(self, rows: Ints) -> Partition:
        """The partition of some rows, without the clusters that they miss."""
        labels = Labels(self.codes[rows], -1, np.arange(-1, self.k))
        part = as_partition(labels, weights=None if self.weights is None else self.weights[rows])
        return replace(part, names=self.names[part.names])

    def names_of(self, codes: Ints) -> Array:
        """The labels of `codes`, with None for -1."""
        if self.k and codes.min(initial=0) >= 0:
            return self.names[codes]
        return np.append(self.names.astype(object), np.array([None]))[codes]

    def require_clusters(self) -> None:
        if not self.k:
            raise Undefined("every row is noise")

    def require_contrast(self) -> None:
        """Most indices weigh distances within clusters against those between them, and need both."""
        self.require_clusters()
        if self.k == 1:
            raise Undefined("there is only one cluster")
        if self.k >= self.copies:
            raise Undefined("every cluster has only one row")


def largest(sizes: Array, count: int) -> Ints:
    """The places of the `count` largest groups, in their given order."""
    return np.sort(np.argsort(-sizes, kind="stable")[:count])


def as_partition(
    labels: Any,
    n: int | None = None,
    *,
    noise: Noise = "exclude",
    noise_label: Any = -1,
    weights: Floats | None = None,
    argument: str = "labels",
) -> Partition:
    """Check `labels` for `n` rows. `noise_label` matches as a value or as text; None means no noise.

    A partition passes through.
    """
    if noise not in get_args(Noise):
        raise InputError(f"noise must be one of {', '.join(map(repr, get_args(Noise)))}; got {noise!r}.")
    if isinstance(labels, Partition):
        return labels
    soft = as_memberships(labels, argument, n) if is_soft(labels) else None
    slots, first, names = as_labels(soft or labels, argument, n)
    slots = slots - first if first else slots
    sizes = np.bincount(slots if weights is None else slots[weights > 0], minlength=len(names))
    used = sizes > 0
    is_noise = marks_noise(names, used, noise_label)
    marks = np.flatnonzero(is_noise & used)
    notes = (*(soft.notes if soft else ()), *noise_notes(names[marks], noise_label))
    if noise == "cluster" and len(marks) > 1:
        slots = np.where(is_noise[slots], marks[-1], slots)
        sizes[marks] = [*[0] * (len(marks) - 1), int(sizes[marks].sum())]
    kept = sizes > 0 if noise == "cluster" else used & ~is_noise
    codes = slots if kept.all() else np.where(kept, kept.cumsum() - 1, -1)[slots]
    if weights is not None:
        codes = np.where(weights > 0, codes, -1)
    if noise != "singletons" or not is_noise.any():
        return Partition(codes, names[kept], sizes[kept], weights, notes)
    lone = np.flatnonzero(is_noise[slots] & (True if weights is None else weights > 0))
    codes[lone] = kept.sum() + np.arange(len(lone))
    names = np.concatenate((names[kept], names[slots[lone]]))
    return Partition(codes, names, np.concatenate((sizes[kept], np.ones_like(lone))), weights, notes)

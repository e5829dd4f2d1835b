"""Entropies of a contingency table, in nats."""

from typing import NamedTuple

import numpy as np

from clustervet.arrays import Array
from clustervet.errors import Undefined
from clustervet.kernels.counting import expected_information
from clustervet.runtime.blocks import in_order, slices
from clustervet.summaries.contingency import Contingency


class Information(NamedTuple):
    """The entropy of the classes and of the clusters, and what remains of each once the other is known."""

    classes: float
    clusters: float
    classes_left: float
    clusters_left: float

    @property
    def mutual(self) -> float:
        """Taken from the smaller entropy, which leaves the smaller rounding error."""
        entropy, left = min((self.classes, self.classes_left), (self.clusters, self.clusters_left))
        return max(entropy - left, 0.0)


def information(table: Contingency) -> Information:
    def entropy(parts: Array, wholes: Array) -> float:
        return float((parts * np.log(wholes / parts)).sum() / table.n)

    return Information(
        entropy(table.class_sizes, table.class_sizes.sum()),
        entropy(table.cluster_sizes, table.cluster_sizes.sum()),
        entropy(table.cells, table.cluster_sizes[table.cols]),
        entropy(table.cells, table.class_sizes[table.rows]),
    )


def chance_information(table: Contingency) -> float:
    """The mutual information expected of shuffled labels. It depends only on the distinct group sizes."""
    if table.cells.dtype.kind == "f":
        raise Undefined("shuffling needs whole rows, and the weights are fractions")
    classes, class_repeats = np.unique(table.class_sizes.astype(np.float64), return_counts=True)
    clusters = np.unique(table.cluster_sizes.astype(np.float64), return_counts=True)

    def of(part: slice) -> float:
        terms = [expected_information(size, *clusters, table.n) for size in classes[part]]
        return float(class_repeats[part] @ terms)

    parts = slices(len(classes), max(4, 2**22 // int(table.n)))
    return sum(in_order(of, parts, "Expected information")) / table.n

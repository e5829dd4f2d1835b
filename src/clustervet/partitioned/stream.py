"""The summaries that merge across partitions: the contingency table, the scatter and sums of squares."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from clustervet.arrays import Array, Floats, Ints
from clustervet.errors import InputError
from clustervet.inputs.labels import Labels, as_labels
from clustervet.inputs.lazy import is_dask_frame
from clustervet.inputs.partition import Noise, Partition, as_partition
from clustervet.inputs.points import as_points
from clustervet.inputs.rows import check_aligned
from clustervet.partitioned.features import parts_without_labels
from clustervet.partitioned.parts import aligned_parts, map_parts, sum_parts
from clustervet.spaces import Metric, Space, as_space
from clustervet.summaries.centres import DenseCentres
from clustervet.summaries.contingency import Contingency, contingency
from clustervet.summaries.scatter import Scatter, scatter_around


class _Survey(NamedTuple):
    """Of one partition: its classes against its clusters, and its space without the rows."""

    table: Contingency
    space: Space | None


@dataclass(frozen=True, eq=False)
class _Sizes(Partition):
    """A partition without its rows."""

    coverage: float = 1.0


class Stream:
    """Checked partitions of rows and labels, of which only a few are in memory at a time.

    `space` and `partition` describe the whole, but hold no rows: only the metric, and the clusters' sizes.
    """

    def __init__(
        self, X: Any, labels: Any, truth: Any, metric: Metric, noise: Noise, noise_label: Any
    ) -> None:
        parts = aligned_parts(X=X, labels=labels, truth=truth)
        parts, notes = (
            parts_without_labels(parts, metric) if is_dask_frame(X) and X.ndim == 2 else (parts, [])
        )
        surveys = map_parts(lambda _, **pieces: _survey(metric, **pieces), parts)
        self._parts = [part for part, survey in zip(parts, surveys, strict=True) if survey]
        tables = [survey.table for survey in surveys if survey]
        if not tables:
            raise InputError("labels is empty. Give one label for each row.")
        classes = as_labels(np.concatenate([table.classes[table.rows] for table in tables]))
        groups = as_labels(np.concatenate([table.clusters[table.cols] for table in tables]))
        self.table = contingency(
            classes, groups, np.concatenate([table.cells for table in tables]).astype(float)
        )

        # One row for each cluster, weighted by its size, has the same mass and coverage as all the rows.
        sizes = self.table.cluster_sizes.astype(float)
        whole = as_partition(self.table.clusters, noise=noise, noise_label=noise_label, weights=sizes)
        self.partition = _Sizes(
            np.empty(0, np.intp), whole.names, whole.mass.astype(np.int64), coverage=whole.coverage
        )
        self.notes = (*notes, *whole.notes)
        self._codes = dict(zip(self.table.clusters.tolist(), whole.codes.tolist(), strict=True))
        self._tables = tables

        spaces = [survey.space for survey in surveys if survey and survey.space]
        self.space = max(spaces, key=lambda space: space.unit) if spaces else None

    def sizes_by_part(self) -> Ints:
        """How many rows of each cluster each partition holds."""
        k = self.partition.k
        counts = [
            np.bincount(_codes_of(self._codes, t.clusters) + 1, t.cluster_sizes, k + 1) for t in self._tables
        ]
        return np.array(counts, np.int64)[:, 1:]

    def map[T](self, function: Callable[[int, Space, Partition], T]) -> list[T]:
        """`function(number, space, partition)` for each partition, whose clusters have their overall sizes."""
        return map_parts(self._on_pieces(function), self._parts)

    def total(self, function: Callable[[int, Space, Partition], Floats]) -> Floats:
        """The sum of `map`."""
        return sum_parts(self._on_pieces(function), self._parts)

    def scatter(self) -> Scatter:
        def parts[T](function: Callable[[Any, Ints, Floats], T]) -> list[T]:
            return self.map(
                lambda _, space, part: function(space.features(slice(None)), part.codes, part.row_weights)
            )

        return scatter_around(DenseCentres.of(parts, self.partition.k), parts, self.partition.mass)

    def _on_pieces[T](self, function: Callable[[int, Space, Partition], T]) -> Callable[..., T]:
        space, whole, codes = self.space, self.partition, self._codes
        assert space is not None

        def run(number: int, X: Any, labels: Any, truth: Any = None) -> T:
            slots, first, names = as_labels(labels)
            partition = Partition(_codes_of(codes, names)[slots - first], whole.names, whole.sizes)
            return function(number, replace(space, data=as_points(X).data), partition)

        return run


def _survey(metric: Metric, labels: Any, X: Any = None, truth: Any = None) -> _Survey | None:
    if not any(len(piece) for piece in (X, labels, truth) if piece is not None):
        return None
    check_aligned(X=X, labels=labels, truth=truth)
    space = None if X is None else as_space(X, metric)
    groups = as_labels(labels, n=None if space is None else space.n)
    n = len(groups.slots)
    classes = (
        Labels(np.zeros(n, np.intp), 0, np.zeros(1, int)) if truth is None else as_labels(truth, "truth", n)
    )
    return _Survey(contingency(classes, groups, None), space and space.subset(np.arange(0)))


def _codes_of(codes: dict[Any, int], names: Array) -> Ints:
    return np.array([codes.get(name, -1) for name in names.tolist()], np.intp)

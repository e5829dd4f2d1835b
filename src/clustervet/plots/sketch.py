"""A sample of the rows, small enough to draw whatever the size of the data."""

import textwrap
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.display import as_text
from clustervet.inputs.embedding import Embedding
from clustervet.inputs.partition import Partition
from clustervet.spaces import Space, coordinates
from clustervet.spaces.vectors import ANGULAR, read_dense

_POINTS = 3000
_MATRIX_ROWS = 1000
_FEWEST = 5  # rows of each cluster, so that a rare one is not missed


@dataclass(frozen=True, eq=False)
class Sketch:
    """Sampled rows, in random order, with their clusters' codes. `partition` describes all the rows."""

    space: Space
    codes: Ints
    partition: Partition
    embedding: Embedding | None  # the user's picture of the sampled rows
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, space: Space, partition: Partition, embedding: Embedding | None = None) -> Sketch:
        rng = np.random.default_rng(0)  # the same data always give the same picture
        rows = rng.choice(space.n, min(space.n, _POINTS * (3 if embedding else 1)), replace=False)
        if partition.k * _FEWEST < _MATRIX_ROWS < space.n:
            drawn = np.bincount(partition.codes[rows[:_MATRIX_ROWS]] + 1, minlength=partition.k + 1)[1:]
            rare = [
                partition.members(cluster)[:_FEWEST] for cluster in np.flatnonzero(drawn < _FEWEST).tolist()
            ]
            first = np.concatenate([rows[:0], *rare])
            rows = np.concatenate([first, rows[~np.isin(rows, first)]])
        picture = embedding and embedding._replace(points=embedding.points[rows])
        return cls(space.subset(rows), partition.codes[rows], partition, picture)

    @property
    def is_plane(self) -> bool:
        """Whether the data have two columns, which can be drawn as they are."""
        space = self.space
        plain = space.has_coordinates and space.metric not in ANGULAR
        return (
            plain and space.data.shape[1] == 2 and space.unit < 1e300
        )  # matplotlib's margins would overflow

    @cached_property
    def points(self) -> Floats:
        """Two coordinates a row, or one where the rows lie on a line."""
        if self.embedding:
            return self.embedding.points
        return read_dense(self.space.data, slice(None)) if self.is_plane else coordinates(self.space, 2)

    @cached_property
    def distances(self) -> Floats:
        """Among the first rows."""
        rows = np.arange(min(self.space.n, _MATRIX_ROWS, self.space.block_side))
        return self.space.block(rows, rows) * self.space.distance_unit

    @cached_property
    def vat_order(self) -> Ints:
        """The order in which a minimum spanning tree reaches the rows (Bezdek and Hathaway 2002)."""
        distances = self.distances
        order, reach = [int(distances.max(axis=1).argmax())], np.full(len(distances), np.inf)
        waiting = np.ones(len(distances), bool)
        while len(order) < len(distances):
            waiting[order[-1]] = False
            reach = np.where(waiting, np.minimum(reach, distances[order[-1]]), np.inf)
            order.append(int(reach.argmin()))
        return np.array(order)

    def sampled(self, drawn: int) -> str:
        """What a title adds when a plot shows a sample, or leaves out columns."""
        rows = len(self.partition.codes)
        sample = f"\n(a sample of {drawn:,} of {rows:,} rows)" if drawn < rows else ""
        return sample + "".join(f"\n{textwrap.fill(as_text(note), 50, max_lines=3)}" for note in self.notes)

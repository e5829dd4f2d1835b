"""Which rows are read."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.geometry.graph import NeighbourGraph
from clustervet.geometry.propagate import halved_squares
from clustervet.inputs.settings import check_count
from clustervet.runtime.blocks import in_order, slices
from clustervet.spaces import Space, Vectors
from clustervet.spaces.vectors import read_dense

MOST_ROWS = 5000
_MOST_FOR_LABELS = 30_000
_ROWS_A_GROUP = 30  # what a boundary needs on each side
_LANDMARKS = 128
_OUTERMOST = 0.02  # of the rows: those among which rare groups are sought
_DETACHED = 1.5  # how much farther out than all the other rows a rare group lies


def some_rows(n: int, max_rows: int | None, rng: np.random.Generator) -> Ints:
    """All rows, or `max_rows` of them at random, in order."""
    if max_rows is None or n <= check_count("max_rows", max_rows, 2):
        return np.arange(n)
    return np.sort(rng.choice(n, max_rows, replace=False))


def rows_to_see(sizes: Floats | Ints) -> int:
    """How large a sample shows the clusters of these sizes, but for the smallest with 2% of the rows."""
    ordered = np.sort(sizes)
    if not len(ordered):
        return MOST_ROWS
    small = ordered[np.searchsorted(ordered.cumsum(), _OUTERMOST * ordered.sum())]
    return int(np.clip(_ROWS_A_GROUP * ordered.sum() / small, MOST_ROWS, _MOST_FOR_LABELS))


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows drawn at fixed `places` of an `order` that follows from their values, whatever order they came in.

    `copies` numbers the sets of equal rows along that order, if there are any.
    """

    order: Ints
    places: Ints
    copies: Ints | None
    rate: float

    @classmethod
    def of(cls, space: Space, size: int, weights: Floats | None) -> Sample:
        """A row of weight w is drawn as if it were there w times."""
        keys, rng = _keys(space), np.random.default_rng(0)
        order = np.argsort(keys)
        ends = np.arange(1, space.n + 1) if weights is None else _copies_up_to(weights[order])
        total = round(ends[-1])
        drawn = rng.choice(total, min(size, total), replace=False)
        places = np.searchsorted(ends, drawn + 0.5).clip(max=space.n - 1)
        copies = np.append(0, np.cumsum(np.diff(keys[order]) > 0))
        tied = weights is None and copies[-1] < space.n - 1
        return cls(order, places, copies if tied else None, len(places) / total)

    @property
    def rows(self) -> Ints:
        return self.order[self.places]

    def subset(self, kept: Ints) -> Sample:
        return replace(self, places=self.places[kept])

    def read(self, codes: Ints) -> Ints:
        """The sampled rows' codes. Equal rows share theirs out in an order that no row's place has a say in."""
        if self.copies is None:
            return codes[self.rows]
        ordered, sizes = codes[self.order] + 1, np.bincount(codes + 1)
        ranked = np.lexsort((np.bincount(ordered, self.copies), sizes))
        joint = np.sort(self.copies * len(sizes) + ranked.argsort()[ordered])
        return np.asarray(ranked[joint[self.places] % len(sizes)] - 1)

    def shared_by_copies(self, sources: Ints) -> Ints:
        """`sources`, in which every copy of a sampled row has that row's number in the sample."""
        if self.copies is None:
            return sources
        sampled = np.full(self.copies[-1] + 1, -1)
        sampled[self.copies[self.places]] = np.arange(len(self.places))
        shared = np.empty_like(sources)
        shared[self.order] = sampled[self.copies]
        return np.where(shared < 0, sources, shared)

    def with_rare_groups(self, read: Callable[[Ints], Floats], step: int) -> Sample:
        """With more rows from each far group that has too few. `read` gives any rows' coordinates, `step` at a time.

        Only groups beyond an empty gap are filled up, since anywhere else that would raise a false peak.
        """
        from scipy.sparse.csgraph import connected_components

        landmarks = _central(read(self.rows))

        def farness(part: slice) -> Floats:
            points = read(np.arange(part.start, part.stop))
            return np.asarray(halved_squares(points, landmarks).min(axis=1) * 2 + (points**2).sum(axis=1))

        squares = np.concatenate(list(in_order(farness, slices(len(self.order), step), "Sampling")))[
            self.order
        ]
        count = min(int(_OUTERMOST * len(squares)), MOST_ROWS)
        if count < _ROWS_A_GROUP:
            return self
        outermost = np.sort(np.argpartition(squares, -count)[-count:])
        detached = squares[outermost] > _DETACHED**2 * squares[outermost].min()
        if not detached.any():
            return self
        graph = NeighbourGraph(Vectors(read(self.order[outermost]), "euclidean"))
        groups, drawn = connected_components(graph.adjacency)[1], np.isin(outermost, self.places)
        added, rng = [self.places], np.random.default_rng(0)
        for group in np.setdiff1d(groups, groups[~detached]):
            wanted = max(_ROWS_A_GROUP - np.count_nonzero(drawn[groups == group]), 0)
            added.append(rng.permutation(outermost[(groups == group) & ~drawn])[:wanted])
        return replace(self, places=np.concatenate(added))


def _central(points: Floats) -> Floats:
    """Rows that stand for the bulk of the data: none lies in a group that the sample barely holds."""
    landmarks = points[:_LANDMARKS]
    nearest = np.bincount(halved_squares(points, landmarks).argmin(axis=1), minlength=len(landmarks))
    return landmarks[nearest >= min(_ROWS_A_GROUP, np.median(nearest))]


def _copies_up_to(weights: Floats) -> Floats:
    """Weights that average less than 1 only say how rows compare."""
    return np.cumsum(weights / min(float(weights[weights > 0].mean()), 1))


def _keys(space: Space) -> Floats:
    """A number for each row, which only equal rows share, and whose order no shift or scaling changes."""
    rows = np.arange(space.n)
    if space.is_precomputed:  # unequal rows can have equal sums, so none are taken for copies
        parts = slices(space.n, 2**22 // space.n)
        sums = np.concatenate([np.sqrt(space.block(rows[part], rows)).sum(axis=1) for part in parts])
        return sums.argsort(kind="stable").argsort().astype(np.float64)
    data, direction = space.data, np.random.default_rng(0).uniform(1, 2, space.data.shape[1])
    if not isinstance(data, np.ndarray):
        return np.asarray(data @ (direction / space.unit))
    low, high = (extreme.reduce(data).astype(np.float64) / 2 for extreme in (np.fmin, np.fmax))
    reach = np.where(high > low, high - low, np.inf)

    def of(part: slice) -> Floats:
        cells = (read_dense(data, part) / 2 - np.nan_to_num(low)) / reach
        cells[np.isnan(cells)] = -1
        return np.asarray(np.einsum("ij,j->i", cells, direction))

    return np.concatenate(list(in_order(of, slices(space.n, 2**18 // len(direction)), "Sampling")))

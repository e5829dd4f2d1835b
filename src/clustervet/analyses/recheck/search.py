"""Nearest neighbours for very many rows, each sought only in its own part of the space."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from clustervet.arrays import Array, Ints
from clustervet.runtime.blocks import in_order, slices
from clustervet.spaces import Space
from clustervet.summaries.neighbours import Neighbours, neighbours

type Reader = Callable[[Neighbours], tuple[Array, ...]]
_EXACT_PAIRS = 2**28  # which take under a second
_WIDER = 8
_FEWEST_CANDIDATES, _MOST_CANDIDATES = 128, 2048  # for each row; between these, one in `_WIDER`
_CELLS_SEARCHED, _MOST_CELLS = 32, 4096
_BLOCK_ROWS = 4096


@dataclass(frozen=True, eq=False)
class InvertedFile:
    """An inverted file of the rows `among`, which come in random order.

    Landmarks cut the space into cells, and a row's `candidates` are the rows of the cells nearest to its own.
    """

    space: Space
    among: Ints
    candidates: int

    @classmethod
    def of(cls, space: Space, among: Ints, askers: int) -> InvertedFile:
        """An exact search, unless that would be slow for so many `askers`."""
        few = int(np.clip(len(among) // _WIDER, _FEWEST_CANDIDATES, _MOST_CANDIDATES))
        return cls(space, among, len(among) if askers * len(among) <= _EXACT_PAIRS else few)

    @property
    def is_exact(self) -> bool:
        return 2 * self.candidates > len(self.among)

    def wider(self) -> InvertedFile:
        return replace(self, candidates=_WIDER * self.candidates)

    def nearest(self, k: int, rows: Ints, read: Reader = tuple) -> list[Array]:
        """What `read` makes of each row's `k` neighbours. It gets a block at a time, so that none need be kept."""
        blocks = [
            (askers[part], candidates)
            for askers, candidates in self._cells(rows)
            for part in slices(len(askers), _BLOCK_ROWS)
        ]
        found = in_order(
            lambda block: read(neighbours(self.space, k, rows[block[0]], block[1])), blocks, "Labelling"
        )
        order = np.empty(len(rows), np.intp)
        order[np.concatenate([askers for askers, _ in blocks])] = np.arange(len(rows))
        return [np.concatenate(parts)[order] for parts in zip(*found, strict=True)]

    def _cells(self, rows: Ints) -> list[tuple[Ints, Ints]]:
        """For each cell, the places in `rows` of those that lie in it, and their candidates."""
        if self.is_exact:
            return [(np.arange(len(rows)), self.among)]
        landmarks = self.among[: min(_CELLS_SEARCHED * len(self.among) // self.candidates, _MOST_CELLS)]
        members = _by_landmark(self.space, self.among, landmarks)
        sizes, cells = np.array([len(own) for own in members]), []
        for cell, askers in enumerate(_by_landmark(self.space, rows, landmarks)):
            around = np.argsort(self.space.block(landmarks[[cell]], landmarks)[0], kind="stable")
            around = around[: sizes[around].cumsum().searchsorted(self.candidates) + 1]
            cells.append((askers, self.among[np.concatenate([members[other] for other in around])]))
        return cells


def _by_landmark(space: Space, rows: Ints, landmarks: Ints) -> list[Ints]:
    """For each landmark, the places in `rows` of those that are nearest to it."""
    parts = slices(len(rows), max(2**18 // len(landmarks), 64))
    owners = in_order(lambda part: space.block(rows[part], landmarks).argmin(axis=1), parts, "Sorting")
    return places_by_code(np.concatenate(list(owners)), len(landmarks))


def places_by_code(codes: Ints, count: int) -> list[Ints]:
    """For each code from 0 to `count` - 1, the places that have it, in order."""
    order = np.argsort(codes.astype(np.min_scalar_type(count)), kind="stable")  # short keys sort by radix
    return np.split(order, np.bincount(codes, minlength=count).cumsum()[:-1])

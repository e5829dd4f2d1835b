"""Labels for the rows that were not fitted. Rows are read a block at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from clustervet.analyses.ranking.views import View
from clustervet.arrays import Floats, Ints
from clustervet.clusterers import kmeans
from clustervet.runtime.blocks import in_order, slices
from clustervet.spaces import Space, Vectors
from clustervet.summaries.neighbours import neighbours

_CELLS = (1, 4, 16)  # centres a cluster: blobs need one, bent shapes more
_FAITHFUL = 0.99
_VOTERS = 5


def carried(space: Space, rows: Ints, labels: Ints, view: View, rng: np.random.Generator) -> Ints:
    """Labels for all of `space`, from those of `rows`, whose coordinates `view` holds."""
    everything = np.full(space.n, labels[0], np.intp)
    if len(rows) < space.n and np.ptp(labels):
        label = _labeller(space, rows, labels, view, rng)
        step = int(np.clip(2**22 // space.data.shape[1], space.block_side, 4096))
        parts = slices(space.n, step)
        found = in_order(lambda part: label(np.arange(part.start, part.stop)), parts, "Labelling")
        for part, block in zip(parts, found, strict=True):
            everything[part] = block
    everything[rows] = labels
    return everything


def _labeller(
    space: Space, rows: Ints, labels: Ints, view: View, rng: np.random.Generator
) -> Callable[[Ints], Ints]:
    """By the fewest centres that give the fitted rows their own labels, or else by the nearest fitted rows."""
    if (place := view.place) is not None:
        for cells in _CELLS:
            centres, owners = _centres(view.points, labels, cells, rng)
            if np.mean(owners[_nearest(view.points, centres)] == labels) >= _FAITHFUL:
                break
        else:
            centres, owners = view.points, labels
        return lambda some: owners[_nearest(place(some), centres)]
    if isinstance(space, Vectors) and labels.min() >= 0:  # in so many columns a centre is nearer than any row
        means = np.array(
            [space.features(rows[labels == code]).mean(axis=0) for code in range(labels.max() + 1)]
        )
        return lambda some: _nearest(space.features(some), means)
    return lambda some: _vote(labels[rows.searchsorted(_voters(space, some, rows))])


def _centres(points: Floats, labels: Ints, cells: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
    centres, owners = list[Floats](), list[int]()
    for code in np.unique(labels):
        members = points[labels == code]
        parts = kmeans(members, min(cells, len(members)), rng, starts=1)
        centres += [members[parts == part].mean(axis=0) for part in np.unique(parts)]
        owners += [code] * (len(centres) - len(owners))
    return np.array(centres), np.array(owners)


def _nearest(points: Any, centres: Floats) -> Ints:
    closeness = points @ centres.T
    closeness -= (centres * centres).sum(axis=1) / 2
    return np.asarray(closeness.argmax(axis=1))


def _voters(space: Space, some: Ints, rows: Ints) -> Ints:
    return neighbours(space, min(_VOTERS, len(rows) - 1), some, rows).indices


def _vote(ballots: Ints) -> Ints:
    """Each row's commonest entry, the earlier on a tie."""
    support = (ballots[:, :, None] == ballots[:, None]).sum(axis=2)
    return np.take_along_axis(ballots, support.argmax(axis=1, keepdims=True), 1)[:, 0]

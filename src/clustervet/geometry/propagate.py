"""Labels for the rows that have none, from their nearest rows that do."""

from collections.abc import Callable

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.geometry.view import View
from clustervet.runtime.blocks import in_order, slices
from clustervet.spaces import Space, Vectors
from clustervet.summaries.neighbours import neighbours

_LANDMARKS = 256


def completed(space: Space, codes: Ints) -> Ints:
    """The codes, with each row at -1 in the cluster of the nearest row that has one."""
    lacking, known = np.flatnonzero(codes < 0), np.flatnonzero(codes >= 0)
    if not len(lacking) or not len(known):
        return codes
    codes = codes.copy()
    codes[lacking] = codes[neighbours(space, 1, lacking, known).indices[:, 0] if len(known) > 1 else known]
    return codes


def nearest_in_view(view: View, cells: Ints, place: Callable[[Ints], Floats], rows: Ints, step: int) -> Ints:
    """For each of `rows`, a row of the view that is in the same one of `cells` as its nearest.

    Most rows lie deep in a cell, and a few landmarks settle them. `place` gives `step` rows' coordinates at a time.
    """
    points, every = view.points, np.arange(len(view.points))
    landmarks = np.union1d(every[:_LANDMARKS], np.unique(cells, return_index=True)[1])
    owners = _nearest(points, points[landmarks])
    on_border = (cells[view.graph.linked] != cells[:, None]).any(axis=1)
    mixed = np.bincount(owners, on_border | (cells != cells[landmarks[owners]]), len(landmarks)) > 0

    def of(part: slice) -> Ints:
        placed = place(rows[part])
        owner = _nearest(placed, points[landmarks])
        found, unsure = landmarks[owner], mixed[owner]
        if unsure.any():
            both = Vectors(np.vstack([points, placed[unsure]]), "euclidean")
            found[unsure] = neighbours(both, 1, np.arange(len(points), both.n), every).indices[:, 0]
        return found

    return np.concatenate(list(in_order(of, slices(len(rows), step), "Labelling")))


def _nearest(points: Floats, others: Floats) -> Ints:
    return np.asarray(halved_squares(points, others).argmin(axis=1))


def halved_squares(points: Floats, others: Floats) -> Floats:
    """Half the squared distances, less a term that is the same along each row."""
    block = points @ -others.T
    block += (others**2).sum(axis=1) / 2
    return np.asarray(block)

"""Which of several clusterings of the same rows is best? The one whose boundaries lie in the most valleys."""

from collections.abc import Sequence

import numpy as np

from clustervet.analyses.ranking.merit import DEGENERATE, Judge, Merit
from clustervet.analyses.ranking.terrain import Terrain
from clustervet.analyses.ranking.views import MAX_ROWS, distinct_rows, views_of
from clustervet.analyses.subsample import some_rows
from clustervet.arrays import Ints, Seed
from clustervet.spaces import Space

__all__ = ["Merit", "rank_labellings"]


def rank_labellings(space: Space, labellings: Sequence[Ints], rng: Seed = None) -> list[Merit]:
    """The merit of each labelling (codes from 0, with -1 for noise), on a sample of large data.

    Examples
    --------
    >>> from clustervet.spaces import as_space
    >>> x = np.random.default_rng(0).normal(size=200) + np.repeat([0, 10], 100)
    >>> halves, thirds = rank_labellings(as_space(x), [np.digitize(x, [5]), np.digitize(x, [0, 5])])
    >>> halves.score > thirds.score, halves.reason
    (True, 'Valleys in the density separate all 2 clusters.')
    """
    rng = np.random.default_rng(rng)
    rows = distinct_rows(space, some_rows(space.n, MAX_ROWS, rng), rng)
    if len(rows) < 2:
        return [Merit(DEGENERATE, "All rows are equal.")] * len(labellings)
    judges = (Judge(Terrain(view)) for view in views_of(space, rows, rng))
    by_view = [[judge.merit(labels[rows].astype(np.intp)) for labels in labellings] for judge in judges]
    return [max(merits, key=lambda merit: merit.score) for merits in zip(*by_view, strict=True)]

"""Regions that the new rows crowd, or have left.

Both periods' rows are cut into pieces, coarse to fine, without regard to their period. If nothing has changed, the
periods could be shuffled, and shuffling them shows how lopsided chance makes the most lopsided piece.
"""

from typing import Any, NamedTuple

import numpy as np

from clustervet.analyses.recheck.periods import Periods
from clustervet.analyses.recheck.shares import at_most
from clustervet.analyses.recheck.thresholds import CROWDING, LEVEL_NEW, LEVEL_OTHER, TRIVIAL
from clustervet.analyses.recheck.votes import Votes
from clustervet.arrays import Bools, Floats, Ints
from clustervet.geometry import FEWEST_ROWS, Geometry, NeighbourGraph, View
from clustervet.summaries.neighbours import neighbours

_MOST_ROWS = 3000  # of each period
_IMBALANCE = 3  # more rows of one period than this for each of the other add little evidence
_MORE_UNLIKE = 500  # rows, so that a rare far group shows in a large table
_RESOLUTIONS = (0.25, 0.5, 1, 2, 4, 8, 16)
_SHUFFLES = 399


class Regions(NamedTuple):
    """For the `rows` that the `geometry` read: the number of the `crowded` region, or -1; and whether `deserted`."""

    geometry: Geometry
    rows: Ints
    crowded: Ints
    deserted: Bools


def regions_of(periods: Periods, votes: Votes) -> Regions:
    drawn = _drawn(periods, votes.unlike)
    geometry = Geometry(periods.space.subset(drawn), len(drawn))
    rows = drawn[geometry.rows]
    is_new = periods.is_new[rows]
    if not geometry.views or min(is_new.sum(), (~is_new).sum()) < FEWEST_ROWS:
        return Regions(geometry, rows, np.full(len(rows), -1), np.zeros(len(rows), bool))
    graph = _graph_of(geometry)
    crowded, left = _Pieces(graph).lopsided(is_new)
    crowded += _far_groups(graph, votes.unlike[rows], is_new)
    crowded = [own for own in crowded if _outlasts_a_nudge(periods, rows, own, votes.reach(TRIVIAL))]
    deserted = np.isin(np.arange(len(rows)), np.concatenate([rows[:0], *left]))
    return Regions(geometry, rows, _joined(graph, crowded), deserted)


def _drawn(periods: Periods, unlike: Bools) -> Ints:
    """Rows of both periods, shuffled. Those unlike the old are drawn more often, by one factor in both."""
    most = min(_MOST_ROWS, _IMBALANCE * max(min(periods.n_old, periods.n_new), 100))
    sides = [(rows[:most], rows[most:]) for rows in periods.shuffled]
    usual = sum(unlike[first].sum() for first, _ in sides)
    more = int(min(*(len(rest) for _, rest in sides), most * _MORE_UNLIKE / (usual + 1)))
    drawn = [np.append(first, rest[:more][unlike[rest[:more]]]) for first, rest in sides]
    return np.random.default_rng(0).permutation(np.concatenate(drawn))


def _graph_of(geometry: Geometry) -> NeighbourGraph:
    """Without the blur of tied values, which guards against false gaps but would only mix the periods here."""
    view, width = geometry.views[0], geometry.values.shape[1]
    if view.steps.any():
        view = View(view.name, geometry.values, np.zeros((1, width)), np.ones(width))
    return view.graph


class _Pieces:
    """Communities of the graph. As evidence, a row counts towards a piece by the share of its links that lead there."""

    def __init__(self, graph: NeighbourGraph) -> None:
        from scipy.sparse import csr_array, diags_array, vstack

        cuts, rows = map(graph.communities, _RESOLUTIONS), np.arange(graph.n)
        self.members = vstack([csr_array((np.ones(graph.n), (labels, rows))) for labels in cuts], "csr")
        weights = self.members @ graph.adjacency @ diags_array(1 / graph.adjacency.sum(axis=1))
        # Scaled so that a piece's sum varies as a count of rows does.
        self.weights = diags_array(weights.sum(axis=1) / (weights.power(2).sum(axis=1) + 1e-300)) @ weights

    def lopsided(self, is_new: Bools) -> tuple[list[Ints], list[Ints]]:
        """The rows of the pieces that new rows crowd beyond chance, and of those that old rows do.

        The strongest is set aside before the next is sought: a loss in one place makes all others seem crowded.
        """
        shuffles = np.random.default_rng(0).permuted(np.tile(is_new, (_SHUFFLES, 1)), axis=1).T
        free, found = np.ones((len(is_new), 1)), (list[Ints](), list[Ints]())
        bars = [
            np.quantile(self._evidence(marks, free).max(axis=0), 1 - LEVEL_NEW, method="higher")
            for marks in (shuffles, ~shuffles)
        ]
        periods = np.column_stack([is_new, ~is_new])
        while (evidence := self._evidence(periods, free) - bars).max() > 0:
            piece, period = np.unravel_index(evidence.argmax(), evidence.shape)
            found[period].append(np.flatnonzero(self.members[[piece]].toarray().T * free))
            free[found[period][-1]] = 0
        return found

    def _evidence(self, marked: Bools, free: Floats) -> Floats:
        """Kulldorff's log likelihood ratio, for each piece and each column of marks; 0 unless it is crowded."""
        from scipy.special import rel_entr

        marks = marked * free
        share = (marks.sum(axis=0) / max(int(free.sum()), 1)).clip(1e-9, 1 - 1e-9)
        count, size = self.weights @ marks, self.weights @ free
        ratio = rel_entr(count, size * share) + rel_entr((size - count).clip(0), size * (1 - share))
        crowded = _is_crowded(self.members @ marks, self.members @ free, share)
        return np.asarray(ratio * (crowded & (count > size * share)))


def _is_crowded(count: Any, size: Any, share: Any) -> Any:
    return (count >= FEWEST_ROWS) & (count * (1 - share) >= CROWDING * (size - count) * share)


def _far_groups(graph: NeighbourGraph, unlike: Bools, is_new: Bools) -> list[Ints]:
    """Linked rows that are like no cluster. There are so few such sets that a small one can be told from chance."""
    from scipy.sparse.csgraph import connected_components

    rows = np.flatnonzero(unlike)
    groups = connected_components(graph.adjacency[rows][:, rows])[1]
    sizes, new = np.bincount(groups), np.bincount(groups, is_new[rows])
    chances = at_most(sizes - new, new, (~is_new).sum() / is_new.sum())
    return [
        rows[groups == group] for group in np.flatnonzero((new >= FEWEST_ROWS) & (chances <= LEVEL_OTHER))
    ]


def _outlasts_a_nudge(periods: Periods, rows: Ints, region: Ints, trivial: float) -> bool:
    """Whether a region is still crowded with the rows just beside it. Tied values part at the slightest shift."""
    inside, others = rows[region], np.delete(rows, region)
    if len(others) and len(inside) > 1:
        inside = np.append(
            inside, others[neighbours(periods.space, 1, others, inside).distances[:, 0] <= trivial]
        )
    return bool(_is_crowded(periods.is_new[inside].sum(), len(inside), float(periods.is_new[rows].mean())))


def _joined(graph: NeighbourGraph, regions: list[Ints]) -> Ints:
    """For each row, its region from 0 once those that overlap or are linked are one; -1 outside them."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    numbers = np.full(graph.n, -1)
    if regions:
        owners, rows = (
            np.repeat(np.arange(len(regions)), [len(own) for own in regions]),
            np.concatenate(regions),
        )
        members = csr_array((np.ones(len(rows)), (owners, rows)), (len(regions), graph.n))
        numbers[rows] = connected_components(members @ graph.adjacency @ members.T)[1][owners]
    return numbers

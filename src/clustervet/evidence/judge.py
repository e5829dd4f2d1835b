"""From labels to the boundaries between their clusters."""

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.evidence import model
from clustervet.evidence.assessment import Assessment
from clustervet.evidence.measures import Cluster, Measures, measure
from clustervet.geometry import Geometry, NeighbourGraph, View
from clustervet.runtime.libraries import single_blas_thread
from clustervet.spaces import Vectors
from clustervet.summaries.neighbours import neighbours

_NEIGHBOURS = 3  # of each cluster, whose boundaries are measured
_FAR_LINK = 1e-3  # what a listed neighbour counts beside a linked one
_CLEARER, _SLACK = 1.25, 0.04  # by how much the standardised view must keep more neighbours together


class Judge:
    """Assesses clusterings of one geometry. Those of a search share most clusters, so it remembers them."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry, self.model = geometry, model.MODEL
        self._clusters: dict[tuple[str, bytes], Cluster] = {}
        self._measures: dict[tuple[Cluster, Cluster], Measures] = {}

    @single_blas_thread()
    def assess(self, codes: Ints, within: Ints | None = None) -> Assessment:
        """`codes` are those of the sampled rows, with -1 for noise.

        Given `within`, a coarser cluster for each row, only the boundaries inside those are measured.
        """
        names, firsts, slots, sizes = np.unique(codes, True, True, True)
        judged = np.flatnonzero((names >= 0) & (sizes >= self.geometry.fewest_rows))
        judged = judged[np.argsort(firsts[judged])]  # so that their names have no say
        numbers = np.full(len(names), -1)
        numbers[judged] = np.arange(len(judged))
        labels, kept, coverage = numbers[slots], names[judged], float(sizes[judged].sum() / len(codes))
        if len(kept) < 2 or not self.geometry.views:
            unmeasured = np.empty((0, 2), np.intp), _stacked([])
            return Assessment(self.model, None, labels, kept, _parents(labels, within), coverage, *unmeasured)
        view, parents = self._view_for(labels), _parents(labels, within)
        labels = view.graph.completed(labels, within)
        order, ends = np.argsort(labels, kind="stable"), np.bincount(labels + 1).cumsum()
        clusters = [self._cluster(view, rows) for rows in np.split(order, ends[:-1])[1:]]
        pairs = _adjacent(view.graph, labels, clusters, parents)
        measures = _stacked([self._measure(view, clusters[a], clusters[b]) for a, b in pairs])
        return Assessment(
            self.model, view, labels, kept, parents, coverage, pairs, measures, view.points.shape[1]
        )

    def _view_for(self, labels: Ints) -> View:
        """The columns as given, unless the clusters hold together clearly better once they are standardised.

        Taking the view with the better boundaries would let a stretched curve pass for groups.
        """
        given, *others = self.geometry.views
        bar = (_leakage(given.graph, labels) - _SLACK) / _CLEARER if others else 0
        return next((view for view in others if _leakage(view.graph, labels) < bar), given)

    def _cluster(self, view: View, rows: Ints) -> Cluster:
        key = view.name, rows.tobytes()
        if key not in self._clusters:
            self._clusters[key] = Cluster(view, rows)
        return self._clusters[key]

    def _measure(self, view: View, *pair: Cluster) -> Measures:
        first, second = sorted(pair, key=lambda cluster: int(cluster.rows[0]))
        if (first, second) not in self._measures:
            self._measures[first, second] = measure(view, first, second)
        return self._measures[first, second]


def _stacked(each: list[Measures]) -> Measures:
    return Measures(*np.reshape(each, (len(each), len(Measures._fields))).T)


def _parents(labels: Ints, within: Ints | None) -> Ints:
    return np.zeros(labels.max() + 1, np.intp) if within is None else main_parents(labels, within)


def main_parents(labels: Ints, coarser: Ints) -> Ints:
    """For each cluster, the one of `coarser` that holds most of its rows; -1 if they are all noise there."""
    parents, both, count = np.full(labels.max() + 1, -1), (labels >= 0) & (coarser >= 0), coarser.max() + 1
    cells, sizes = np.unique(labels[both] * count + coarser[both], return_counts=True)
    own, theirs = np.divmod(cells[np.argsort(sizes, kind="stable")], max(count, 1))
    parents[own] = theirs
    return parents


def _leakage(graph: NeighbourGraph, labels: Ints) -> float:
    """The share of a cluster's edges that lead into another, on average over the clusters."""
    around = labels[graph.linked]
    lost = (graph.weights * ((around != labels[:, None]) & (around >= 0))).sum(axis=1)
    return float(
        np.mean(np.bincount(labels + 1, lost)[1:] / np.bincount(labels + 1, graph.weights.sum(axis=1))[1:])
    )


def _adjacent(graph: NeighbourGraph, labels: Ints, clusters: list[Cluster], parents: Ints) -> Ints:
    """Each cluster with those that it is most linked to, and enough more pairs to connect all that are linked.

    Clusters that no links connect are paired by their centres.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

    k, sizes = len(clusters), np.array([cluster.size for cluster in clusters])
    around = labels[graph.nearest]
    rows, ranks = np.nonzero((around != labels[:, None]) & (around >= 0))
    first, second = labels[rows], around[rows, ranks]
    width = graph.weights.shape[1]
    weights = np.where(ranks < width, graph.weights[rows, ranks.clip(max=width - 1)], _FAR_LINK)
    kin = (first >= 0) & (parents[first] == parents[second])
    links = coo_array((weights[kin] + 1e-9, (first[kin], second[kin])), (k, k)).tocsr()
    links = (links + links.T).tocoo()
    farness = np.minimum(sizes[links.row], sizes[links.col]) / links.data
    order = np.lexsort((farness, links.row))
    closest = order[np.arange(len(order)) - np.searchsorted(links.row[order], links.row[order]) < _NEIGHBOURS]
    ends, lengths = np.array([links.row, links.col]), farness
    if connected_components(links)[0] > len(np.unique(parents)):
        others, distances = _nearest_centres(np.array([cluster.centre for cluster in clusters]), parents)
        ends, lengths = (
            np.hstack([ends, others]),
            np.append(farness, (1 + distances) * (1 + farness.max(initial=0))),
        )
    tree = minimum_spanning_tree(coo_array((lengths, tuple(ends.astype(np.int32))), (k, k))).tocoo()
    pairs = np.sort(np.hstack([ends[:, closest], [tree.row, tree.col]]), axis=0).astype(np.intp)
    return np.column_stack(np.divmod(np.unique(pairs[0] * k + pairs[1]), k))


def _nearest_centres(centres: Floats, parents: Ints, count: int = 10) -> tuple[Ints, Floats]:
    """Pairs of near centres with one parent, and their distances."""
    apart = parents * 2 * np.linalg.norm(np.ptp(centres, axis=0))
    found = neighbours(Vectors(np.column_stack([centres, apart]), "euclidean"), min(count, len(centres) - 1))
    own, ranks = np.nonzero(parents[found.indices] == parents[:, None])
    return np.array([own, found.indices[own, ranks]]), found.distances[own, ranks]

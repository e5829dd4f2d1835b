"""How well does a tree fit the data, and which linkage fits best?"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from clustervet.analyses.branches import support_of
from clustervet.arrays import Floats, Ints, Seed
from clustervet.display import HIDDEN, Table
from clustervet.engine import Case, Scores
from clustervet.engine.scoring import index_values
from clustervet.indices import select
from clustervet.inputs.annotated import takes_anndata
from clustervet.inputs.classes import as_classes, labelled_share
from clustervet.inputs.labels import Labels
from clustervet.inputs.settings import as_generator, check_count
from clustervet.inputs.tree import Tree, as_tree
from clustervet.spaces import Metric, Space, as_space, features_beside
from clustervet.summaries.linkage import build_tree, condensed, linkage_of, require_memory, suits

_COMPARED = ("single", "complete", "average", "ward")
_PLOTTED_ROWS = 100


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Hierarchy(Scores):
    """The scores of a tree: "cophenetic" and, given classes, "hierarchical_f".

    Attributes
    ----------
    linkage : str or None
        The linkage that built the tree; of several, the one that fits best.
    linkages : mapping
        Where several were compared, the result of each.
    classes : Table
        Given classes, each one's best node. `tree.rows_of(node)` lists its rows.
    tree : Tree
        `tree.linkage` is the SciPy matrix.
    sample : array
        Distances (first row) and merge heights (second) of up to 4,950 pairs, for plotting.
    branches : Table
        With `support`, the main splits from the root down: the `node`, its `height` and `size`, the rows on its
        `left` and `right`, the `grade` and `log_odds` of their boundary, its `recurrence` under resampling, and
        whether it is `in_cut`.
    k, labels
        With `support`, the cut that the branches support. k is 1 if there is no evidence of groups.
    """

    linkage: str | None = None
    linkages: Mapping[str, "Hierarchy"] = field(default_factory=dict)
    tree: Tree = field(metadata=HIDDEN)
    sample: Floats = field(metadata=HIDDEN)
    branches: Table | None = None
    k: int | None = None
    labels: Ints | None = field(default=None, metadata=HIDDEN)

    def cut(self, k: int) -> Ints:
        """Labels of exactly `k` clusters, even where merges tie."""
        return self.tree.cut(k)

    def cophenetic_matrix(self) -> Floats:
        """The height at which each two rows are joined, as a square matrix."""
        require_memory(self.tree.n, 32, "The cophenetic matrix")
        places = self.tree.starts[: self.tree.n]
        return np.asarray(_heights(self.tree, np.arange(self.tree.n))[np.ix_(places, places)])

    def sections(self) -> list[str | Table]:
        sections = super().sections()
        if self.linkages:
            columns = {name: [result[name] for result in self.linkages.values()] for name in self}
            table = Table({"linkage": list(self.linkages), **columns}, "Linkages (higher is better)")
            best = f"{self.linkage} linkage keeps the distances best.".capitalize()
            sections = (
                [table, *sections[1:]] if "cophenetic" in self.reasons else [best, table, *sections[1:]]
            )
        if self.branches is not None:
            clusters = (
                f"{self.k:,} clusters" if self.k != 1 else "one cluster: no branch parts separated groups"
            )
            sections += [f"The tree supports {clusters}.", *filter(len, [self.branches])]
        return sections + ([self.classes] if self.classes is not None else [])


@takes_anndata
def hierarchy(
    X: Any,
    tree: Any = None,
    *,
    truth: Any = None,
    metric: Metric = "euclidean",
    unknown_class: Any = None,
    support: bool = False,
    linkage: str | None = None,
    n_resamples: int = 50,
    rng: Seed = 0,
) -> Hierarchy:
    """Score a hierarchical clustering, exactly. Given a tree, memory is linear in the rows.

    Parameters
    ----------
    tree : linkage matrix, fitted AgglomerativeClustering, linkage name, list of names or None
        Several names are compared, and the result is the best one's. None compares single, complete, average
        and, under Euclidean distances, Ward.
    truth, metric, unknown_class
        As for `evaluate`.
    support : bool
        Also grade the split of each main branch, count how often it recurs, and find the cut that they support.
    linkage : str, optional
        What built a given tree, to build it again on resampled rows. By default it is told from the heights.
    n_resamples : int
        Trees that are built for the recurrence, each on 80% of the rows.
    rng : seed
        For the resampling. The grades and the cut depend on the data and the tree alone.

    Examples
    --------
    >>> import clustervet as cv
    >>> result = cv.hierarchy([0, 1, 2, 3], "single")
    >>> len(set(result.cut(2)))
    2
    >>> cv.hierarchy([0, 1, 4, 5, 11], truth=list("aabbc"))["hierarchical_f"]
    1.0
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(150, 2)) + np.repeat([0, 9, 30], 50)[:, None]
    >>> cv.hierarchy(X, "ward", support=True, rng=0).k
    3
    """
    count, rng = check_count("n_resamples", n_resamples), as_generator(rng)
    X, (truth,), notes = features_beside(X, metric, truth=truth)
    space = as_space(X, metric)
    classes = None if truth is None else as_classes(truth, unknown_class, space.n)
    result = _best(space, tree, classes)
    if not support:
        return replace(result, notes=tuple(notes))
    if linkage is not None:
        build_tree(space.subset(np.arange(2)), linkage)  # refuses a wrong name before the long work
    linkage = result.linkage or linkage or linkage_of(result.tree, space)
    branches, labels, more = support_of(space, result.tree, linkage, count, rng)
    k = int(labels.max()) + 1
    return replace(result, linkage=linkage, branches=branches, k=k, labels=labels, notes=(*notes, *more))


def _best(space: Space, tree: Any, classes: Labels | None) -> Hierarchy:
    if isinstance(tree, str):
        return _score(space, build_tree(space, tree), classes, tree)
    if tree is None:
        tree = [linkage for linkage in _COMPARED if suits(linkage, space)]
    if not (isinstance(tree, Sequence) and tree and all(isinstance(name, str) for name in tree)):
        return _score(space, as_tree(tree, space.n), classes)
    distances = condensed(space)
    results = {name: _score(space, build_tree(space, name, distances), classes, name) for name in tree}
    best = max(results.values(), key=lambda result: np.nan_to_num(result["cophenetic"], nan=-math.inf))
    return replace(best, linkages=results)


def _score(space: Space, tree: Tree, truth: Labels | None, linkage: str | None = None) -> Hierarchy:
    case = Case(space=space, tree=tree, truth=truth)
    indices = [index for index in select(None, ["tree"]) if truth is not None or "truth" not in index.needs]
    places = np.arange(0, tree.n, -(-tree.n // _PLOTTED_ROWS))
    rows, pairs = tree.leaves[places], places[:, None] < places
    return Hierarchy(
        **index_values(case, indices),
        metric=space.metric,
        classes=None if truth is None else case["best_nodes"],
        labelled=1.0 if truth is None else labelled_share(truth),
        linkage=linkage,
        tree=tree,
        sample=np.array(
            [case.in_units(space.block(rows, rows)[pairs], "distance"), _heights(tree, places)[pairs]]
        ),
    )


def _heights(tree: Tree, places: Ints) -> Floats:
    """The cophenetic matrix of some places of the leaf order, ascending: the last merge between each two."""
    joins = np.append(-1, np.maximum.reduceat(np.append(tree.joins, 0), places)[:-1]).astype(np.int32)
    last = np.maximum.accumulate(np.where(places[:, None] < places, joins, -1), axis=1)
    return np.asarray(np.append(tree.heights, 0)[np.maximum(last, last.T)])

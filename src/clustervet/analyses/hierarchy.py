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
    """The scores of a tree, which are "cophenetic" and, given classes, "hierarchical_f".

    Attributes
    ----------
    linkage : str or None
        The linkage that built the tree, if it is known. If several were compared, it is the one that fits
        best.
    linkages : dict
        If several linkages were compared, the `Hierarchy` of each.
    tree : Tree
        The tree itself.
    classes : Table or None
        Given `truth`, the `node` of the tree that best matches each class.
    branches : Table or None
        With `support=True`, one row for each main split, from the root down, with these columns:

        - the `node`, its `height` and `size`, and the number of rows on its `left` and `right`;
        - the `grade` and `log_odds` of the weakest boundary between its two sides, as in `Separation`;
        - its `recurrence`, the share of the resampled trees that have a branch like each side;
        - `in_cut`, which says whether the split lies above the supported cut.
    k : int or None
        With `support=True`, the number of clusters that the branches support. It is 1 if no branch separates
        groups.
    labels : ndarray of shape (n_rows,) or None
        With `support=True`, the cluster of each row in that cut.
    sample : ndarray of shape (2, n_pairs)
        The distances and the merge heights of up to 4,950 pairs of rows, which `plot` draws.
    """

    linkage: str | None = None
    linkages: Mapping[str, "Hierarchy"] = field(default_factory=dict)
    tree: Tree = field(metadata=HIDDEN)
    sample: Floats = field(metadata=HIDDEN)
    branches: Table | None = None
    k: int | None = None
    labels: Ints | None = field(default=None, metadata=HIDDEN)

    def cut(self, k: int) -> Ints:
        """Cut the tree into exactly `k` clusters, even where merges tie in height.

        Parameters
        ----------
        k : int
            The number of clusters.

        Returns
        -------
        ndarray of shape (n_rows,)
            The cluster of each row, numbered from 0.

        Examples
        --------
        >>> import clustervet as cv
        >>> cv.hierarchy([[0], [1], [4], [6]], "average").cut(2).tolist()
        [0, 0, 1, 1]
        """
        return self.tree.cut(k)

    def cophenetic_matrix(self) -> Floats:
        """Compute the cophenetic distances, which are the heights at which the tree joins each two rows.

        Returns
        -------
        ndarray of shape (n_rows, n_rows)
            The distances, in the order of the rows of `X`.
        """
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
    """Score a hierarchical clustering, or find the linkage that fits the data best.

    The cophenetic correlation measures how faithfully the heights in a dendrogram reproduce the distances
    between the rows. It is exact, and for a given tree it takes memory that is linear in the number of rows.

    Parameters
    ----------
    X : array-like, frame, sparse matrix or AnnData
        The data, with one row for each observation, as for `evaluate`.
    tree : linkage matrix, AgglomerativeClustering, str or list of str, optional
        A SciPy linkage matrix, a fitted scikit-learn estimator, or the name of a linkage with which to build
        the tree. Several names are compared, and the result is that of the best. The default compares
        "single", "complete", "average" and, under Euclidean distances, "ward".
    truth : array-like or str, optional
        The known class of each row, or the name of the column that holds it. It adds the hierarchical
        F-measure.
    metric : str, Gower, DTW or callable, default="euclidean"
        How the distance between two rows is measured, as for `evaluate`.
    unknown_class : label or list of labels, optional
        What marks a row of `truth` whose class is not known, as for `evaluate`.
    support : bool, default=False
        Whether to also grade the split at each main branch, count how often it recurs in resampled rows, and
        find the cut that the data support.
    linkage : str, optional
        The linkage that built a given tree, which is needed to build it again on resampled rows. By default
        it is inferred from the heights.
    n_resamples : int, default=50
        The number of trees that are built to measure recurrence, each on 80% of the rows.
    rng : int, Generator or None, default=0
        The seed for the resampling. The grades and the cut depend only on the data and the tree.

    Returns
    -------
    Hierarchy
        The scores of the tree, which can also `cut` it.

    See Also
    --------
    choose_k : Choose a flat clustering, by any method.

    References
    ----------
    .. [1] Sokal and Rohlf (1962). The comparison of dendrograms by objective methods.
    .. [2] Larsen and Aone (1999). Fast and effective text mining using linear-time document clustering.

    Examples
    --------
    >>> import numpy as np, clustervet as cv
    >>> groups = np.repeat([0, 1, 2], 50)
    >>> X = np.random.default_rng(0).normal(size=(150, 2)) + np.array([[0, 0], [9, 0], [0, 9]])[groups]
    >>> result = cv.hierarchy(X, "ward", truth=groups, support=True)
    >>> result["cophenetic"] > 0.9, result["hierarchical_f"], result.k
    (True, 1.0, 3)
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

"""How well does a clustering fit the data, and match known classes?"""

from collections.abc import Iterable
from typing import Any

from clustervet.arrays import Seed
from clustervet.engine import Case, Scores, score
from clustervet.indices import select
from clustervet.inputs.annotated import takes_anndata
from clustervet.inputs.labels import as_labels
from clustervet.inputs.lazy import is_dask
from clustervet.inputs.partition import Noise, as_partition
from clustervet.inputs.points import as_frame
from clustervet.inputs.rows import as_weights, lined_up
from clustervet.inputs.settings import as_generator
from clustervet.partitioned import StreamedCase, is_large
from clustervet.spaces import Metric, as_space, without_labels


@takes_anndata
def evaluate(
    X: Any,
    labels: Any,
    *,
    truth: Any = None,
    indices: str | Iterable[str] | None = None,
    metric: Metric = "euclidean",
    noise: Noise = "exclude",
    sample_weight: Any = None,
    noise_label: Any = -1,
    rng: Seed = 0,
) -> Scores:
    """Score a clustering: overall, for each cluster and, given `truth`, against known classes.

    Parameters
    ----------
    X : array, list, pandas or polars frame, sparse matrix, or Dask array or frame
        One row a point; under `metric="precomputed"`, square or condensed distances. A frame's
        columns that repeat `labels` or `truth` are left out, and named in `.notes`.
    labels, truth : sequence
        Each row's cluster and known class: integers, text, booleans or categories.
    indices : names, "all" or None
        None gives every index but the costly ones: dbcv, connectivity, c_index and goodman_kruskal_gamma.
    metric : str, Gower or callable
        "euclidean", "sqeuclidean", "cosine", "correlation", "manhattan", "gower", "hamming", "jaccard",
        "precomputed", any other SciPy metric, or a function of two rows.
    noise : "exclude", "cluster" or "singletons"
        Whether internal indices leave noise out, take it as one cluster, or take each such row as a cluster.
    sample_weight : sequence, optional
        Integer weights give the same result as repeated rows.
    noise_label
        The label that marks noise, or None if none does. With -1 go HDBSCAN's -2 and -3.
    rng : seed
        Used only by indices that sample pairs on large data, which are then listed in `.intervals`.

    Examples
    --------
    >>> import clustervet as cv
    >>> scores = cv.evaluate([0, 1, 4, 5], ["a", "a", "b", "b"])
    >>> scores["calinski_harabasz"], scores["dunn"]
    (32.0, 3.0)
    """
    chosen = select(indices, ["internal"] if truth is None else ["internal", "external"])
    case = as_case(X, labels, truth, metric, noise, sample_weight, noise_label)
    if any("rng" in index.needs for index in chosen):
        case.known["rng"] = as_generator(rng)
    return score(case, chosen)


def agreement(
    truth: Any, labels: Any, *, indices: str | Iterable[str] | None = None, sample_weight: Any = None
) -> Scores:
    """Compare a clustering with known classes, or with another clustering. Noise is one more group.

    The result also has `.contingency`, `.pairs`, `.matching`, `.clusters` and `.classes`.

    Examples
    --------
    >>> import clustervet as cv
    >>> scores = cv.agreement([0, 0, 1, 1, 1], [0, 0, 0, 1, 1])
    >>> scores["rand"], scores.pairs
    (0.6, PairCounts(f11=2, f10=2, f01=2, f00=4))
    """
    chosen = select(indices, ["external"])
    if is_dask(truth, labels) and sample_weight is None:
        return score(StreamedCase(None, labels, truth), chosen)
    truth, labels, sample_weight = lined_up(truth=truth, labels=labels, sample_weight=sample_weight)
    classes = as_labels(truth, "truth")
    n = len(classes.slots)
    return score(
        Case(truth=classes, groups=as_labels(labels, n=n), weights=as_weights(sample_weight, n)), chosen
    )


def as_case(
    X: Any,
    labels: Any,
    truth: Any = None,
    metric: Metric = "euclidean",
    noise: Noise = "exclude",
    sample_weight: Any = None,
    noise_label: Any = -1,
) -> Case:
    """Check the arguments of `evaluate`. `X` may be a space, and labels may be encoded already."""
    if is_dask(X) and is_large(X):
        return StreamedCase(X, labels, truth, metric, noise, sample_weight, noise_label)
    X, labels, truth, sample_weight = lined_up(X=X, labels=labels, truth=truth, sample_weight=sample_weight)
    if (frame := as_frame(X)) is not None:  # encoded once, for the search among its columns too
        X, labels, truth = frame, as_labels(labels), None if truth is None else as_labels(truth, "truth")
    X, notes = without_labels(X, metric, [labels, truth])
    space = as_space(X, metric)
    groups, weights = as_labels(labels, n=space.n), as_weights(sample_weight, space.n)
    partition = as_partition(groups, noise=noise, noise_label=noise_label, weights=weights)
    classes = {} if truth is None else {"truth": as_labels(truth, "truth", space.n)}
    return Case(
        space=space,
        groups=groups,
        partition=partition,
        weights=weights,
        notes=(*notes, *partition.notes),
        **classes,
    )

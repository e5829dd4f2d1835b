"""scikit-learn's metrics that score a labelling against the data."""

import math
from functools import partial
from typing import Any

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.engine import Case
from clustervet.errors import InputError, Undefined
from clustervet.indices import INDICES
from clustervet.inputs.partition import Partition, as_partition
from clustervet.inputs.points import as_points
from clustervet.inputs.rows import check_not_shuffled, from_columns
from clustervet.spaces import Space, as_space
from clustervet.spaces.choose import metric_name
from clustervet.spaces.functions import BOOLEAN, ESTIMATED
from clustervet.spaces.others import FunctionSpace


def silhouette_samples(X: Any, labels: Any, *, metric: Any = "euclidean", **kwds: Any) -> Floats:
    """Compute the silhouette of each row, which is how much nearer it is to its own cluster than to the next.

    Parameters
    ----------
    X : array-like, frame or sparse matrix
        The data, with one row for each observation.
    labels : array-like or str
        The cluster of each row, or the name of the column of `X` that holds it.
    metric : str or callable, default="euclidean"
        How the distance between two rows is measured. With "precomputed", `X` is a square matrix of
        distances.
    **kwds
        Further arguments for the metric.

    Returns
    -------
    ndarray of shape (n_rows,)
        Values from -1 to 1, where higher is better.

    See Also
    --------
    silhouette : Get the nearest cluster of each row too, and leave noise out.

    References
    ----------
    .. [1] Rousseeuw (1987). Silhouettes: a graphical aid to the interpretation and validation of cluster
       analysis.

    Examples
    --------
    >>> from clustervet.metrics import silhouette_samples
    >>> silhouette_samples([[0], [1], [4], [5]], [0, 0, 1, 1]).round(3).tolist()
    [0.778, 0.714, 0.714, 0.778]
    """
    values: Floats = _case(*_checked(X, labels, metric, kwds))["silhouettes"].values
    return values


def silhouette_score(
    X: Any,
    labels: Any,
    *,
    metric: Any = "euclidean",
    sample_size: int | None = None,
    random_state: Any = None,
    **kwds: Any,
) -> float:
    """Compute the mean silhouette of all rows.

    Parameters
    ----------
    X : array-like, frame or sparse matrix
        The data, with one row for each observation.
    labels : array-like or str
        The cluster of each row, or the name of the column of `X` that holds it.
    metric : str or callable, default="euclidean"
        How the distance between two rows is measured. With "precomputed", `X` is a square matrix of
        distances.
    sample_size : int, optional
        The size of a random sample of rows within which to compute the score. By default all rows are used.
    random_state : int or RandomState, optional
        The seed for that sample, which then has the rows that scikit-learn draws. None stands for 0, so that
        the same call gives the same answer.
    **kwds
        Further arguments for the metric.

    Returns
    -------
    float
        A value from -1 to 1, where higher is better.

    See Also
    --------
    silhouette : Save time with `tolerance`, which gives an interval and misses no cluster.

    References
    ----------
    .. [1] Rousseeuw (1987). Silhouettes: a graphical aid to the interpretation and validation of cluster
       analysis.

    Examples
    --------
    >>> from clustervet.metrics import silhouette_score
    >>> round(silhouette_score([[0], [1], [4], [5]], [0, 0, 1, 1]), 3)
    0.746
    """
    space, partition = _checked(X, labels, metric, kwds)
    if sample_size is not None:
        rows = _sample(space.n, sample_size, random_state)
        space, partition = space.subset(rows), partition.subset(rows)
        if space.metric in ESTIMATED and not kwds.keys() & {
            "V",
            "VI",
        }:  # from the sample, as scikit-learn does
            space = as_space(space.data, metric)
    return float(_case(space, partition)["silhouettes"].values.mean())


def calinski_harabasz_score(X: Any, labels: Any) -> float:
    """Compute the Calinski-Harabasz index, the ratio of the variance between clusters to that within them.

    Parameters
    ----------
    X : array-like, frame or sparse matrix
        The data, with one row for each observation.
    labels : array-like or str
        The cluster of each row, or the name of the column of `X` that holds it.

    Returns
    -------
    float
        A value of 0 or more, where higher is better.

    See Also
    --------
    evaluate : Compute all the internal indices at once.

    References
    ----------
    .. [1] Calinski and Harabasz (1974). A dendrite method for cluster analysis.

    Examples
    --------
    >>> from clustervet.metrics import calinski_harabasz_score
    >>> round(calinski_harabasz_score([[0], [1], [4], [5]], [0, 0, 1, 1]), 3)
    32.0
    """
    return _value(X, labels, "calinski_harabasz")


def davies_bouldin_score(X: Any, labels: Any) -> float:
    """Compute the Davies-Bouldin index, the mean similarity of each cluster to the one most like it.

    The similarity of two clusters is the sum of their spreads, divided by the distance between their centres.

    Parameters
    ----------
    X : array-like, frame or sparse matrix
        The data, with one row for each observation.
    labels : array-like or str
        The cluster of each row, or the name of the column of `X` that holds it.

    Returns
    -------
    float
        A value of 0 or more, where lower is better.

    See Also
    --------
    evaluate : Compute all the internal indices at once.

    References
    ----------
    .. [1] Davies and Bouldin (1979). A cluster separation measure.

    Examples
    --------
    >>> from clustervet.metrics import davies_bouldin_score
    >>> round(davies_bouldin_score([[0], [1], [4], [5]], [0, 0, 1, 1]), 3)
    0.25
    """
    return _value(X, labels, "davies_bouldin")


def _value(X: Any, labels: Any, name: str) -> float:
    try:
        return float(_case(*_checked(X, labels, "euclidean", {})).apply(INDICES[name]))
    except Undefined:
        return math.nan


def _checked(X: Any, labels: Any, metric: Any, kwds: dict[str, Any]) -> tuple[Space, Partition]:
    X, labels = from_columns(X=X, labels=labels)
    if len(np.shape(X)) != 2:
        raise InputError(
            f"X must be a 2D array; it has shape {np.shape(X)}. For one column, use X.reshape(-1, 1)."
        )
    check_not_shuffled(X=X, labels=labels)
    options = {name: value for name, value in kwds.items() if name not in ("n_jobs", "working_memory")}
    uncast = callable(metric) and metric_name(metric) in BOOLEAN  # scikit-learn casts to bool only by name
    if metric != "precomputed" and (options or uncast or metric in ("haversine", "nan_euclidean")):
        from sklearn.metrics import pairwise_distances

        between = partial(pairwise_distances, metric=metric, **options)
        space: Space = FunctionSpace(as_points(X).data, str(metric), between=between)
    else:
        space = as_space(X, metric)
    return space, as_partition(labels, space.n, noise_label=None)


def _case(space: Space, partition: Partition) -> Case:
    if not 1 < partition.k < space.n:
        raise InputError(
            f"Number of labels is {partition.k}. Valid values are 2 to n_samples - 1 (inclusive)."
        )
    return Case(space=space, partition=partition)


def _sample(n: int, size: int, random_state: Any) -> Ints:
    from sklearn.utils import check_random_state

    if not (isinstance(size, int | np.integer) and size > 0):
        raise InputError(f"sample_size must be a whole number above 0; got {size!r}.")
    return np.asarray(check_random_state(0 if random_state is None else random_state).permutation(n)[:size])

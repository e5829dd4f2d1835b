"""scikit-learn's metrics that compare two labellings."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from clustervet.arrays import Array, Ints
from clustervet.engine import Case
from clustervet.engine.scoring import index_values
from clustervet.errors import InputError
from clustervet.indices import INDICES
from clustervet.indices.classes import share_of
from clustervet.inputs.labels import as_labels
from clustervet.inputs.rows import check_length, check_not_shuffled
from clustervet.summaries.contingency import Contingency

_AVERAGES: dict[str, Callable[[float, float], float]] = {
    "arithmetic": lambda a, b: (a + b) / 2,
    "geometric": lambda a, b: math.sqrt(a * b),
    "min": min,
    "max": max,
}


def rand_score(labels_true: Any, labels_pred: Any) -> float:
    """Compute the Rand index, the share of pairs of rows on which two labellings agree.

    They agree on a pair if both put its rows together, or both put them apart.

    Parameters
    ----------
    labels_true, labels_pred : array-like of shape (n_rows,)
        The known class and the cluster of each row.

    Returns
    -------
    float
        A value from 0 to 1, where 1 means that the labellings are the same.

    See Also
    --------
    metrics.adjusted_rand_score : Correct it for chance.

    References
    ----------
    .. [1] Rand (1971). Objective criteria for the evaluation of clustering methods.

    Examples
    --------
    >>> from clustervet.metrics import rand_score
    >>> round(rand_score([0, 0, 1, 1], [0, 0, 1, 2]), 3)
    0.833
    """
    return _value(_case(labels_true, labels_pred), "rand", undefined=1.0)


def adjusted_rand_score(labels_true: Any, labels_pred: Any) -> float:
    """Compute the Rand index, corrected for the agreement that chance would give.

    Parameters
    ----------
    labels_true, labels_pred : array-like of shape (n_rows,)
        The known class and the cluster of each row.

    Returns
    -------
    float
        A value of at most 1, where 1 means that the labellings are the same. Random labels score about 0, and
        worse ones less.

    See Also
    --------
    agreement : Compute all the external indices at once.

    References
    ----------
    .. [1] Hubert and Arabie (1985). Comparing partitions.

    Examples
    --------
    >>> from clustervet.metrics import adjusted_rand_score
    >>> round(adjusted_rand_score([0, 0, 1, 1], [0, 0, 1, 2]), 3)
    0.571
    """
    return _value(_case(labels_true, labels_pred), "adjusted_rand")


def fowlkes_mallows_score(labels_true: Any, labels_pred: Any) -> float:
    """Compute the Fowlkes-Mallows index, the geometric mean of precision and recall over pairs of rows.

    Parameters
    ----------
    labels_true, labels_pred : array-like of shape (n_rows,)
        The known class and the cluster of each row.

    Returns
    -------
    float
        A value from 0 to 1, where higher is better.

    See Also
    --------
    metrics.pair_confusion_matrix : Count the pairs.

    References
    ----------
    .. [1] Fowlkes and Mallows (1983). A method for comparing two hierarchical clusterings.

    Examples
    --------
    >>> from clustervet.metrics import fowlkes_mallows_score
    >>> round(fowlkes_mallows_score([0, 0, 1, 1], [0, 0, 1, 2]), 3)
    0.707
    """
    return _value(_case(labels_true, labels_pred), "fowlkes_mallows", undefined=0.0)


def mutual_info_score(labels_true: Any, labels_pred: Any, *, contingency: Any = None) -> float:
    """Compute the mutual information, which is how much one labelling tells about the other.

    Parameters
    ----------
    labels_true, labels_pred : array-like of shape (n_rows,)
        The known class and the cluster of each row.
    contingency : array-like or sparse matrix, optional
        Their contingency matrix. If it is given, the labels are ignored.

    Returns
    -------
    float
        The mutual information in nats, which is 0 or more.

    See Also
    --------
    metrics.normalized_mutual_info_score : Scale it to lie between 0 and 1.

    References
    ----------
    .. [1] Vinh, Epps and Bailey (2010). Information theoretic measures for clusterings comparison.

    Examples
    --------
    >>> from clustervet.metrics import mutual_info_score
    >>> round(mutual_info_score([0, 0, 1, 1], [0, 0, 1, 2]), 3)
    0.693
    """
    case = _case(labels_true, labels_pred) if contingency is None else Case(table=_table(contingency))
    return _value(case, "mutual_info")


def normalized_mutual_info_score(
    labels_true: Any, labels_pred: Any, *, average_method: str = "arithmetic"
) -> float:
    """Compute the mutual information, divided by an average of the entropies of the two labellings.

    It is not corrected for chance, so it tends to rise with the number of clusters.

    Parameters
    ----------
    labels_true, labels_pred : array-like of shape (n_rows,)
        The known class and the cluster of each row.
    average_method : {"arithmetic", "geometric", "min", "max"}, default="arithmetic"
        How the two entropies are averaged.

    Returns
    -------
    float
        A value from 0 to 1, where 1 means that the labellings are the same.

    See Also
    --------
    metrics.adjusted_mutual_info_score : Correct it for chance.

    References
    ----------
    .. [1] Vinh, Epps and Bailey (2010). Information theoretic measures for clusterings comparison.

    Examples
    --------
    >>> from clustervet.metrics import normalized_mutual_info_score
    >>> round(normalized_mutual_info_score([0, 0, 1, 1], [0, 0, 1, 2]), 3)
    0.8
    """
    return _share(_case(labels_true, labels_pred), average_method, adjusted=False)


def adjusted_mutual_info_score(
    labels_true: Any, labels_pred: Any, *, average_method: str = "arithmetic"
) -> float:
    """Compute the normalized mutual information, corrected for what chance would give.

    Parameters
    ----------
    labels_true, labels_pred : array-like of shape (n_rows,)
        The known class and the cluster of each row.
    average_method : {"arithmetic", "geometric", "min", "max"}, default="arithmetic"
        How the two entropies are averaged.

    Returns
    -------
    float
        A value of at most 1, where 1 means that the labellings are the same. Random labels score about 0, and
        worse ones less.

    See Also
    --------
    metrics.adjusted_rand_score : Measure agreement by pairs of rows.

    References
    ----------
    .. [1] Vinh, Epps and Bailey (2010). Information theoretic measures for clusterings comparison.

    Examples
    --------
    >>> from clustervet.metrics import adjusted_mutual_info_score
    >>> round(adjusted_mutual_info_score([0, 0, 1, 1], [0, 0, 1, 2]), 3)
    0.571
    """
    return _share(_case(labels_true, labels_pred), average_method, adjusted=True)


def homogeneity_completeness_v_measure(
    labels_true: Any, labels_pred: Any, *, beta: float = 1.0
) -> tuple[float, float, float]:
    """Compute homogeneity, completeness and the V-measure at once.

    Parameters
    ----------
    labels_true, labels_pred : array-like of shape (n_rows,)
        The known class and the cluster of each row.
    beta : float, default=1.0
        The weight of completeness relative to homogeneity.

    Returns
    -------
    tuple of float
        The three scores in that order, each from 0 to 1.

    See Also
    --------
    metrics.homogeneity_score : Compute the first alone.
    metrics.completeness_score : Compute the second alone.
    metrics.v_measure_score : Compute the third alone.

    References
    ----------
    .. [1] Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster evaluation
       measure.

    Examples
    --------
    >>> from clustervet.metrics import homogeneity_completeness_v_measure
    >>> [round(score, 3) for score in homogeneity_completeness_v_measure([0, 0, 1, 1], [0, 0, 1, 2])]
    [1.0, 0.667, 0.8]
    """
    if not beta >= 0:
        raise InputError(f"beta must be 0 or more; got {beta!r}.")
    case = _case(labels_true, labels_pred)
    h, c = _value(case, "homogeneity"), _value(case, "completeness")
    return h, c, (1 + beta) * h * c / (beta * h + c) if h * c else 0.0


def homogeneity_score(labels_true: Any, labels_pred: Any) -> float:
    """Measure how far each cluster holds the rows of only one class.

    Parameters
    ----------
    labels_true, labels_pred : array-like of shape (n_rows,)
        The known class and the cluster of each row.

    Returns
    -------
    float
        A value from 0 to 1, where 1 means that no cluster mixes classes.

    See Also
    --------
    metrics.completeness_score : Measure the converse.

    References
    ----------
    .. [1] Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster evaluation
       measure.

    Examples
    --------
    >>> from clustervet.metrics import homogeneity_score
    >>> round(homogeneity_score([0, 0, 1, 1], [0, 0, 1, 2]), 3)
    1.0
    """
    return _value(_case(labels_true, labels_pred), "homogeneity")


def completeness_score(labels_true: Any, labels_pred: Any) -> float:
    """Measure how far the rows of each class lie in only one cluster.

    Parameters
    ----------
    labels_true, labels_pred : array-like of shape (n_rows,)
        The known class and the cluster of each row.

    Returns
    -------
    float
        A value from 0 to 1, where 1 means that no class is split.

    See Also
    --------
    metrics.homogeneity_score : Measure the converse.

    References
    ----------
    .. [1] Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster evaluation
       measure.

    Examples
    --------
    >>> from clustervet.metrics import completeness_score
    >>> round(completeness_score([0, 0, 1, 1], [0, 0, 1, 2]), 3)
    0.667
    """
    return _value(_case(labels_true, labels_pred), "completeness")


def v_measure_score(labels_true: Any, labels_pred: Any, *, beta: float = 1.0) -> float:
    """Compute the V-measure, the harmonic mean of homogeneity and completeness.

    Parameters
    ----------
    labels_true, labels_pred : array-like of shape (n_rows,)
        The known class and the cluster of each row.
    beta : float, default=1.0
        The weight of completeness relative to homogeneity.

    Returns
    -------
    float
        A value from 0 to 1, where 1 means that the labellings are the same.

    See Also
    --------
    metrics.homogeneity_completeness_v_measure : Get its two parts too.

    References
    ----------
    .. [1] Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster evaluation
       measure.

    Examples
    --------
    >>> from clustervet.metrics import v_measure_score
    >>> round(v_measure_score([0, 0, 1, 1], [0, 0, 1, 2]), 3)
    0.8
    """
    return homogeneity_completeness_v_measure(labels_true, labels_pred, beta=beta)[2]


def pair_confusion_matrix(labels_true: Any, labels_pred: Any) -> Ints:
    """Count the pairs of rows by whether they share a class and whether they share a cluster.

    Parameters
    ----------
    labels_true, labels_pred : array-like of shape (n_rows,)
        The known class and the cluster of each row.

    Returns
    -------
    ndarray of shape (2, 2)
        The counts of ordered pairs, so that each pair counts twice. Row 1 has those that share a class, and
        column 1 those that share a cluster.

    See Also
    --------
    metrics.rand_score : Turn the counts into a score.

    References
    ----------
    .. [1] Hubert and Arabie (1985). Comparing partitions.

    Examples
    --------
    >>> from clustervet.metrics import pair_confusion_matrix
    >>> pair_confusion_matrix([0, 0, 1, 1], [0, 0, 1, 2]).tolist()
    [[8, 0], [2, 2]]
    """
    f11, f10, f01, f00 = _case(labels_true, labels_pred)["pair_counts"]
    return 2 * np.array([[f00, f01], [f10, f11]], np.int64)


def contingency_matrix(
    labels_true: Any,
    labels_pred: Any,
    *,
    eps: float | None = None,
    sparse: bool = False,
    dtype: Any = np.int64,
) -> Any:
    """Count the rows of each class in each cluster.

    Parameters
    ----------
    labels_true, labels_pred : array-like of shape (n_rows,)
        The known class and the cluster of each row.
    eps : float, optional
        A number to add to every cell. It cannot be combined with `sparse`.
    sparse : bool, default=False
        Whether to return a sparse CSR matrix.
    dtype : dtype, default=numpy.int64
        The type of the counts.

    Returns
    -------
    ndarray or sparse matrix of shape (n_classes, n_clusters)
        The counts, with the classes and the clusters in sorted order.

    See Also
    --------
    agreement : Get the matrix with its labels, precision and recall.

    Examples
    --------
    >>> from clustervet.metrics import contingency_matrix
    >>> contingency_matrix([0, 0, 1, 1], [0, 0, 1, 2]).tolist()
    [[2, 0, 0], [0, 1, 1]]
    """
    from scipy.sparse import csr_matrix

    if eps is not None and sparse:
        raise InputError("Cannot set 'eps' when sparse=True.")
    table = _case(labels_true, labels_pred)["table"]
    places = _ranks(table.classes)[table.rows], _ranks(table.clusters)[table.cols]
    matrix = csr_matrix((table.cells, places) if len(labels_true) else (0, 0), dtype=dtype)
    return matrix if sparse else matrix.toarray() + (eps or 0)


def _case(labels_true: Any, labels_pred: Any) -> Case:
    for name, labels in (("labels_true", labels_true), ("labels_pred", labels_pred)):
        shape = labels.shape if hasattr(labels, "shape") else np.shape(labels)
        if len(shape) != 1:
            raise InputError(f"{name} must be 1D: shape is {shape}.")
    check_length("labels_pred", len(labels_pred), len(labels_true))
    check_not_shuffled(labels_true=labels_true, labels_pred=labels_pred)
    if not len(labels_true):  # scikit-learn scores no rows as it does one
        labels_true = labels_pred = [0]
    return Case(truth=as_labels(labels_true, "labels_true"), groups=as_labels(labels_pred, "labels_pred"))


def _table(matrix: Any) -> Contingency:
    from scipy.sparse import find

    rows, cols, cells = find(matrix)
    if not len(cells) or not (np.isfinite(cells) & (cells > 0)).all():
        raise InputError("contingency must hold finite counts of 0 or more, not all 0.")
    return Contingency.of_cells(
        np.arange(rows.max() + 1), np.arange(cols.max() + 1), rows, cols, cells.astype(float)
    )


def _value(case: Case, name: str, undefined: float = math.nan) -> float:
    value: float = index_values(case, [INDICES[name]])["scores"][name]
    return undefined if math.isnan(value) else value


def _share(case: Case, average_method: str, adjusted: bool) -> float:
    if average_method not in _AVERAGES:
        raise InputError(f"average_method must be one of {', '.join(_AVERAGES)}; got {average_method!r}.")
    information = case["information"]
    most = _AVERAGES[average_method](information.classes, information.clusters)
    return share_of(case["table"], information, most, case["chance_information"] if adjusted else 0.0)


def _ranks(names: Array) -> Ints:
    """scikit-learn sorts text letter by letter, and categories by value."""
    return np.unique(np.array(names.tolist()), return_inverse=True)[1]

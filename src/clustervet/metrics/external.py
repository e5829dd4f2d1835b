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
    """The share of pairs of rows that both labellings treat alike."""
    return _value(_case(labels_true, labels_pred), "rand", undefined=1.0)


def adjusted_rand_score(labels_true: Any, labels_pred: Any) -> float:
    """The Rand index, corrected for chance."""
    return _value(_case(labels_true, labels_pred), "adjusted_rand")


def fowlkes_mallows_score(labels_true: Any, labels_pred: Any) -> float:
    """The geometric mean of precision and recall over pairs of rows."""
    return _value(_case(labels_true, labels_pred), "fowlkes_mallows", undefined=0.0)


def mutual_info_score(labels_true: Any, labels_pred: Any, *, contingency: Any = None) -> float:
    """The mutual information in nats, of the labellings or of their `contingency` matrix."""
    case = _case(labels_true, labels_pred) if contingency is None else Case(table=_table(contingency))
    return _value(case, "mutual_info")


def normalized_mutual_info_score(
    labels_true: Any, labels_pred: Any, *, average_method: str = "arithmetic"
) -> float:
    """The mutual information over an average of the two entropies."""
    return _share(_case(labels_true, labels_pred), average_method, adjusted=False)


def adjusted_mutual_info_score(
    labels_true: Any, labels_pred: Any, *, average_method: str = "arithmetic"
) -> float:
    """The normalized mutual information, corrected for chance."""
    return _share(_case(labels_true, labels_pred), average_method, adjusted=True)


def homogeneity_completeness_v_measure(
    labels_true: Any, labels_pred: Any, *, beta: float = 1.0
) -> tuple[float, float, float]:
    """Homogeneity, completeness, and their harmonic mean, in which completeness counts `beta` times."""
    if not beta >= 0:
        raise InputError(f"beta must be 0 or more; got {beta!r}.")
    case = _case(labels_true, labels_pred)
    h, c = _value(case, "homogeneity"), _value(case, "completeness")
    return h, c, (1 + beta) * h * c / (beta * h + c) if h * c else 0.0


def homogeneity_score(labels_true: Any, labels_pred: Any) -> float:
    """Whether each cluster holds one class."""
    return _value(_case(labels_true, labels_pred), "homogeneity")


def completeness_score(labels_true: Any, labels_pred: Any) -> float:
    """Whether each class lies in one cluster."""
    return _value(_case(labels_true, labels_pred), "completeness")


def v_measure_score(labels_true: Any, labels_pred: Any, *, beta: float = 1.0) -> float:
    """The harmonic mean of homogeneity and completeness."""
    return homogeneity_completeness_v_measure(labels_true, labels_pred, beta=beta)[2]


def pair_confusion_matrix(labels_true: Any, labels_pred: Any) -> Ints:
    """Ordered pairs of rows, by whether they share a class (rows) and a cluster (columns)."""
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
    """Rows of each class in each cluster, both in sorted order, plus `eps`; a CSR matrix if `sparse`."""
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

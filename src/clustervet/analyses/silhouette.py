"""The silhouette of each row, each cluster and the whole."""

import math
from dataclasses import dataclass, field
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from clustervet.analyses.evaluate import as_case
from clustervet.arrays import Array, Bools, Floats, Ints, Seed
from clustervet.display import HIDDEN, Result, Table, percent, show
from clustervet.engine import Case
from clustervet.errors import InputError, Undefined
from clustervet.indices import INDICES, pairwise
from clustervet.indices.clusters import nearest_cluster
from clustervet.inputs.annotated import takes_anndata
from clustervet.inputs.partition import Noise
from clustervet.inputs.settings import as_generator
from clustervet.spaces import Metric

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class Silhouette(Result):
    """The silhouette of a clustering, of each cluster and of each row.

    Attributes
    ----------
    value : float
        The mean silhouette of the rows that are in a cluster, or NaN if it is undefined. `float(result)`
        gives the same.
    reason : str or None
        Why `value` is undefined, if it is.
    interval : tuple of float
        `value` minus and plus the tolerance, kept within -1 to 1. It holds the exact value at least 95% of
        the time.
    estimated : bool
        Whether `value` comes from a sample of the rows.
    standard_error : float
        The standard error of an estimate, or 0 for an exact value.
    coverage : float
        The share of the rows that are not noise.
    clusters : Table
        One row for each `cluster`, with its `size`, its mean `silhouette` and its `nearest` cluster.
    samples : ndarray of shape (n_rows,)
        The silhouette of each row. It is NaN for noise, and the array is empty for a large Dask collection.
    nearest : ndarray of shape (n_rows,)
        The nearest other cluster of each row, or None for noise.
    exact : ndarray of bool
        Which rows were scored exactly. In an estimate, the `samples` of the other rows are close
        approximations under the Euclidean metric, and NaN under any other.
    codes : ndarray of int
        The position in `clusters` of each row's cluster, or -1 for noise.
    notes : tuple of str
        Remarks on what was done to the input, and on what limits the answer.
    """

    value: float
    interval: tuple[float, float]
    estimated: bool
    standard_error: float
    coverage: float
    reason: str | None
    clusters: Table
    samples: Floats
    nearest: Array
    exact: Bools
    notes: tuple[str, ...]
    codes: Ints = field(metadata=HIDDEN)

    def __float__(self) -> float:
        return self.value

    def to_frame(self) -> "pd.DataFrame":
        """Return the silhouette of each row as a pandas frame.

        Returns
        -------
        DataFrame
            One row for each row of the data, with its `cluster`, `silhouette` and `nearest` cluster.
        """
        import pandas as pd

        labels = np.append(self.clusters["cluster"].astype(object), np.array([None]))[self.codes]
        return pd.DataFrame({"cluster": labels, "silhouette": self.samples, "nearest": self.nearest})

    def sections(self) -> list[str | Table]:
        if self.reason:
            return [f"The silhouette is undefined: {self.reason}.", *self.notes]
        text = f"Silhouette {show(self.value)} (-1 to 1, higher is better)"
        if self.estimated:
            low, high = map(show, self.interval)
            text += f", estimated from a sample (95% interval {low} to {high})"
        if self.coverage < 1:
            text += f", on the {percent(self.coverage, 1)} of rows that are not noise"
        return [text + ".", *self.notes, self.clusters]


@takes_anndata
def silhouette(
    X: Any,
    labels: Any,
    *,
    metric: Metric = "euclidean",
    tolerance: float | None = None,
    rng: Seed = 0,
    noise: Noise = "exclude",
    sample_weight: Any = None,
    noise_label: Any = -1,
) -> Silhouette:
    """Measure how much nearer each row is to its own cluster than to the next.

    The silhouette of a row is (b - a) / max(a, b), where a is its mean distance to the other rows of its
    cluster, and b is its mean distance to the rows of the nearest other cluster. It ranges from -1 to 1.
    Values near 0 mean that clusters overlap, and a negative value means that the row is closer to another
    cluster. The silhouette favours round clusters.

    Parameters
    ----------
    X : array-like, frame, sparse matrix or AnnData
        The data, with one row for each observation, as for `evaluate`.
    labels : array-like or str
        The cluster of each row, or the name of the column of `X` that holds it.
    metric : str, Gower, DTW or callable, default="euclidean"
        How the distance between two rows is measured, as for `evaluate`.
    tolerance : float, optional
        The error that you accept in return for speed. A growing sample of rows is scored against all rows,
        until the 95% interval is no wider than this on each side. By default the result is exact.
    rng : int, Generator or None, default=0
        The seed for that sample.
    noise : {"exclude", "cluster", "singletons"}, default="exclude"
        How the indices treat noise, as for `evaluate`.
    sample_weight : array-like or str, optional
        The weight of each row, or the name of the column that holds it.
    noise_label : label or None, default=-1
        The label of the rows that are in no cluster, or None if no label means that.

    Returns
    -------
    Silhouette
        The mean silhouette in `value`, and that of each row in `samples`.

    See Also
    --------
    evaluate : Compute the other indices too.
    metrics.silhouette_score : Get the same value with scikit-learn's signature.

    References
    ----------
    .. [1] Rousseeuw (1987). Silhouettes: a graphical aid to the interpretation and validation of cluster
       analysis.

    Examples
    --------
    >>> import clustervet as cv
    >>> result = cv.silhouette([[0], [2], [9]], [0, 0, 1])
    >>> round(result.value, 3), result.samples.round(3).tolist()
    (0.497, [0.778, 0.714, 0.0])
    """
    if tolerance is not None and not (isinstance(tolerance, Real) and 0 < tolerance <= 1):
        raise InputError(
            f"tolerance must be above 0 and at most 1, or None for the exact value; got {tolerance!r}."
        )
    return silhouette_of(as_case(X, labels, None, metric, noise, sample_weight, noise_label), tolerance, rng)


def silhouette_of(case: Case, tolerance: float | None = None, rng: Seed = 0) -> Silhouette:
    """The silhouette of checked inputs, from their summaries if it is there already."""
    partition, margin = case["partition"], tolerance or 0.0
    columns = {"cluster": partition.names, "size": partition.sizes}
    value, sample, rows, reason = math.nan, None, None, None
    try:
        case.check(INDICES["silhouette"])
        sample = case.sample_silhouettes(tolerance, as_generator(rng)) if tolerance else None
        columns["silhouette"] = sample.means if sample else case["silhouette_means"]
        value, rows = (
            pairwise.silhouette(columns["silhouette"], partition),
            sample.rows if sample else case.known.get("silhouettes"),
        )
    except Undefined as undefined:
        reason = str(undefined)
    if rows is None:
        samples, nearest = np.full(len(partition.codes), math.nan), np.full(len(partition.codes), -1)
    else:
        samples, nearest, columns["nearest"] = rows.values, rows.nearest, nearest_cluster(rows, partition)
    return Silhouette(
        value=value,
        interval=(max(value - margin, -1.0), min(value + margin, 1.0)),
        estimated=sample is not None,
        standard_error=sample.standard_error if sample else 0.0,
        coverage=partition.coverage,
        reason=reason,
        clusters=Table(columns, "Clusters", labels=("nearest",)),
        samples=samples,
        nearest=partition.names_of(nearest),
        exact=nearest >= 0 if sample is None or sample.scored is None else sample.scored,
        notes=case["notes"],
        codes=partition.codes.copy(),
    )

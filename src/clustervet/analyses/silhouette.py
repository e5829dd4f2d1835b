"""The silhouette of each row, each cluster and the whole."""

import math
from dataclasses import dataclass, field
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from clustervet.analyses.evaluate import as_case
from clustervet.arrays import Array, Bools, Floats, Ints, Seed
from clustervet.display import HIDDEN, Result, Table, show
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
    """The silhouette of a clustering.

    Attributes
    ----------
    value : float
        The mean over rows that are in a cluster; NaN, with a `reason`, where it is undefined.
    interval : (low, high)
        `value` plus and minus the tolerance, if one was given, within -1 to 1. It holds the exact value at
        least 95% of the time.
    estimated, standard_error
        Whether rows were sampled, and with what error.
    samples, nearest : array
        Each row's silhouette and nearest other cluster; NaN and None for noise. Empty for streamed Dask input.
    exact : array
        The rows that were scored exactly. In an estimate the others' `samples` are close approximations under
        the Euclidean metric, and NaN under any other.
    notes : tuple of str
        As for `Scores`.
    codes : array
        Each row's place in `clusters`, or -1 for noise.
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
        """One row for each row of the data."""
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
            text += f", on the {self.coverage:.1%} of rows that are not noise"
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
    """How much nearer each row is to its own cluster than to the next (Rousseeuw 1987).

    The result is exact unless `tolerance` is given. Then a sample of rows is scored against all rows, until the
    95% interval is no wider than that on each side. The other arguments are those of `evaluate`.

    Examples
    --------
    >>> import clustervet as cv
    >>> cv.silhouette([0, 2, 9], [0, 0, 1]).samples.round(3)
    array([0.778, 0.714, 0.   ])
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

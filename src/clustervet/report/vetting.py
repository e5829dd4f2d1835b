"""`vet`: check the input once, then hold the inquiry."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from clustervet.analyses.evaluate import as_case
from clustervet.arrays import Seed
from clustervet.clusterers import Clusterer, as_clusterer
from clustervet.errors import InputError
from clustervet.inputs.partition import Noise, as_partition
from clustervet.inputs.rows import as_weights, lined_up
from clustervet.inputs.settings import as_generator
from clustervet.report.inquiry import Inquiry
from clustervet.report.measures import chosen_indices, measure
from clustervet.report.result import Report
from clustervet.report.subject import Subject, as_subject, take_columns
from clustervet.spaces import Metric


def vet(
    X: Any,
    labels: Any = None,
    *,
    truth: Any = None,
    metric: Metric = "euclidean",
    clusterer: Any = None,
    k: int | None = None,
    context: Any = None,
    columns: Iterable[Any] | None = None,
    row_names: Any = None,
    indices: str | Iterable[str] | None = None,
    tolerance: float | None = None,
    noise: Noise = "exclude",
    noise_label: Any = -1,
    sample_weight: Any = None,
    rng: Seed = None,
) -> Report:
    """Say whether a clustering is to be believed, why, and what to try next.

    Parameters
    ----------
    X : array, frame or sparse matrix
        Under a numeric metric, a frame's text and date columns become `context`, and the report says so.
        Its columns that repeat `labels` or `truth` are left out, unless `columns` names every column.
    labels, truth, sample_weight : sequence, or the name of a column of `X`
        Without `labels`, `clusterer` makes them or, failing that, `choose_k`.
    clusterer : name, (name, parameters), estimator or function, optional
        What made the labels, which is never guessed. It adds significance and stability. A pipeline is
        vetted in the columns that its last step sees.
    k : int, optional
        The number of clusters for `clusterer`. By default that of `labels`, or the best.
    context : column names, or a table, optional
        Categories and numbers that describe the clusters, but are no part of the distances.
    columns, row_names : sequence, optional
        Names for the report, such as a vectorizer's terms. By default a frame's columns and index.
    indices : names or "all", optional
        By default all that the size of the data allows. One that is named is computed, however long it takes.
    tolerance : float, optional
        Estimate the silhouette to within this. Beyond about 60,000 rows, 0.005 is the default.
    metric, noise, noise_label
        As for `evaluate`.
    rng : seed
        For estimates and refits; the settings hold the integer that repeats them. The judge's part depends on
        the data alone.

    Examples
    --------
    >>> import numpy as np, clustervet as cv
    >>> groups = np.repeat([0, 1, 2], 80)
    >>> X = np.random.default_rng(0).normal(size=(240, 2)) + np.array([[0, 0], [9, 0], [0, 9]])[groups]
    >>> cv.vet(X, groups, rng=0).verdict.headline
    'The 3 clusters are distinct groups.'
    >>> cv.vet(X, np.minimum(groups, 1), rng=0).findings[0].title
    'Cluster 1 holds more than one group'
    """
    X, labels, truth, sample_weight, context = lined_up(
        X=X, labels=labels, truth=truth, sample_weight=sample_weight, context=context
    )
    X, (labels, truth, sample_weight) = take_columns(
        X, labels=labels, truth=truth, sample_weight=sample_weight
    )
    subject, clusterer = as_subject(X, metric, context, columns, row_names, [labels, truth], clusterer)
    space, weights = subject.space, as_weights(sample_weight, subject.space.n)
    inquiry = Inquiry(subject, _clusterer(clusterer, k, subject), _seed(rng), weights)
    chosen = chosen_indices(indices, space.n, truth is not None)
    if labels is None:
        as_case(space, np.zeros(space.n, int), truth, metric, noise, sample_weight)  # refuse early
        labels, noise_label = inquiry.find_labels(), -1
    case = as_case(space, labels, truth, metric, noise, sample_weight, noise_label)
    scores, silhouette = measure(case, chosen, indices is not None, tolerance, inquiry.rng("indices"))
    partition = case["partition"]
    if noise == "singletons":  # that suits the indices; to the tests, lone rows are noise still
        partition = as_partition(case["groups"], noise_label=noise_label, weights=case["weights"])
    subject.notes.extend(partition.notes)
    evidence = inquiry.evidence(partition, scores, silhouette)
    settings = {
        "seed": inquiry.seed,
        "metric": space.metric,
        "column_weights": getattr(metric, "weights", None),
        "clusterer": inquiry.clusterer and str(inquiry.clusterer),
        "noise": noise,
        "noise_label": noise_label,
        "tolerance": tolerance,
    }
    given = {name: value for name, value in settings.items() if value is not None}
    return Report(evidence, np.array(labels).ravel(), given)


def _clusterer(given: Any, k: int | None, subject: Subject) -> Clusterer | None:
    if given is not None:
        return as_clusterer(given, **{} if k is None else {"k": k}).for_data(subject.space, subject.table)
    if k is not None:
        raise InputError("k is the number of clusters for an algorithm. Name one too, such as kmeans.")
    return None


def _seed(rng: Seed) -> int:
    if isinstance(rng, Integral) and int(rng) >= 0:
        return int(rng)
    return int(as_generator(rng).integers(2**31))

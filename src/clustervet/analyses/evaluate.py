"""How well does a clustering fit the data, and match known classes?"""

from collections.abc import Iterable
from typing import Any

from clustervet.arrays import Seed
from clustervet.engine import Case, Scores, score
from clustervet.errors import InputError
from clustervet.indices import select
from clustervet.inputs.annotated import takes_anndata
from clustervet.inputs.classes import as_classes
from clustervet.inputs.labels import as_labels
from clustervet.inputs.lazy import is_dask
from clustervet.inputs.members import Unmatched, paired
from clustervet.inputs.memberships import as_memberships, is_soft
from clustervet.inputs.partition import Noise, as_partition
from clustervet.inputs.points import as_frame
from clustervet.inputs.rows import as_weights, from_columns, lined_up
from clustervet.inputs.settings import as_generator
from clustervet.partitioned import StreamedCase, is_large
from clustervet.spaces import Metric, as_space, without_labels
from clustervet.spaces.choose import by_node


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
    unknown_class: Any = None,
    rng: Seed = 0,
) -> Scores:
    """Compute the validity indices of a clustering, overall and for each cluster.

    Internal indices, such as the silhouette, measure how compact and well separated the clusters are in `X`.
    If `truth` is given, external indices, such as the adjusted Rand index, also measure how well the clusters
    match the known classes. The indices share one pass over the distances.

    Parameters
    ----------
    X : array-like, frame, sparse matrix or AnnData
        The data, with one row for each observation. Some metrics take another kind of `X`:

        - "precomputed" takes a square or condensed matrix of distances.
        - "haversine" takes latitude and longitude, in radians.
        - "dtw" takes time series, which may differ in length.
        - "graph" takes an adjacency matrix, a networkx graph or a frame of edges.
    labels : array-like or str
        The cluster of each row, or the name of the column of `X` that holds it. A table with one column for
        each cluster is read as soft memberships. For a graph, it may be a list of sets of nodes, or a dict.
    truth : array-like or str, optional
        The known class of each row, or the name of the column that holds it.
    indices : str or list of str, optional
        The names of the indices to compute, or "all". The default is every index that suits the input, except
        B-cubed and the costly ones: "dbcv", "connectivity", "c_index" and "goodman_kruskal_gamma".
    metric : str, Gower, DTW or callable, default="euclidean"
        How the distance between two rows is measured: "euclidean", "sqeuclidean", "cosine", "correlation",
        "manhattan", "gower", "hamming", "jaccard", "haversine", "dtw", "graph", "precomputed", the name of
        any other SciPy metric, or a function of two rows.
    noise : {"exclude", "cluster", "singletons"}, default="exclude"
        Whether the internal indices leave the noise rows out, treat them as one cluster, or treat each as a
        cluster of its own.
    sample_weight : array-like or str, optional
        The weight of each row, or the name of the column that holds it.
    noise_label : label or None, default=-1
        The label of the rows that are in no cluster, or None if no label means that.
    unknown_class : label or list of labels, optional
        What marks a row of `truth` whose class is not known, such as -1, "?" or NaN. If it is given, missing
        classes count as unknown too, and the external indices score only the other rows.
    rng : int, Generator or None, default=0
        The seed for "c_index" and "goodman_kruskal_gamma", which sample pairs of rows on large data.

    Returns
    -------
    Scores
        A mapping from the name of each index to its value, with a table of figures for each cluster.

    See Also
    --------
    agreement : Compute the external indices alone, without the data.
    silhouette : Get the silhouette of each row, or a quick estimate on large data.
    vet : Judge whether the clusters are real, which no index can say.

    References
    ----------
    .. [1] Tan, Steinbach and Kumar (2006). Introduction to Data Mining.

    Examples
    --------
    >>> import clustervet as cv
    >>> X = [[0], [1], [4], [5], [30]]
    >>> scores = cv.evaluate(X, ["a", "a", "b", "b", -1], truth=[1, 1, 2, 2, 2])
    >>> scores["calinski_harabasz"], scores["dunn"], scores["purity"]
    (32.0, 3.0, 1.0)
    >>> scores.coverage  # the last row is noise
    0.8
    >>> scores.clusters["diameter"].tolist()
    [1.0, 1.0]
    """
    case = as_case(X, labels, truth, metric, noise, sample_weight, noise_label, unknown_class)
    chosen = select(indices, case.kinds)
    if any("rng" in index.needs for index in chosen):
        case.known["rng"] = as_generator(rng)
    return score(case, chosen)


def agreement(
    truth: Any,
    labels: Any,
    *,
    indices: str | Iterable[str] | None = None,
    sample_weight: Any = None,
    unknown_class: Any = None,
    unmatched: Unmatched = "refuse",
) -> Scores:
    """Measure how well a clustering matches known classes, or another clustering.

    This computes the external indices, such as the adjusted Rand index and the mutual information. They do
    not depend on how the groups are named. Noise counts as one more group.

    Parameters
    ----------
    truth, labels : array-like, list of sets, or dict
        The known class and the cluster of each row. Either may instead list the members by name, as in
        `[{"a", "b"}, {"c"}]`, `{"a": 1, "b": 1, "c": 2}` or `{1: ["a", "b"], 2: ["c"]}`.
    indices : str or list of str, optional
        The names of the indices to compute, or "all". The default is every external index, with B-cubed only
        if the members are listed by name.
    sample_weight : array-like, optional
        The weight of each row.
    unknown_class : label or list of labels, optional
        What marks a row of `truth` whose class is not known, as for `evaluate`.
    unmatched : {"refuse", "singletons", "drop"}, default="refuse"
        What to do with a member that only one side lists: raise an error, make it a group of its own on the
        other side, or leave it out.

    Returns
    -------
    Scores
        A mapping from the name of each index to its value, with the confusion matrix in `contingency`.

    See Also
    --------
    evaluate : Score the clusters against the data too.
    significance : Test whether an agreement is more than chance.

    References
    ----------
    .. [1] Hubert and Arabie (1985). Comparing partitions.
    .. [2] Vinh, Epps and Bailey (2010). Information theoretic measures for clusterings comparison.

    Examples
    --------
    >>> import clustervet as cv
    >>> scores = cv.agreement([0, 0, 1, 1, 1], [0, 0, 0, 1, 1])
    >>> scores["rand"], scores.pairs
    (0.6, PairCounts(f11=2, f10=2, f01=2, f00=4))
    >>> cv.agreement([{"a", "b"}, {"c", "d"}], [{"a", "b", "c", "d"}])["bcubed_precision"]
    0.5
    """
    chosen = select(indices, ["external"])
    notes: tuple[str, ...] = ()
    if is_dask(truth, labels):
        if sample_weight is None and unknown_class is None:
            return score(StreamedCase(None, labels, truth), chosen)
    elif by_member := paired(truth, labels, unmatched):
        if sample_weight is not None:
            raise InputError("sample_weight goes by rows, and members have no order. Give one label a row.")
        truth, labels, notes = by_member
        chosen = select(indices or "all", ["external"])
    truth, labels, sample_weight = lined_up(truth=truth, labels=labels, sample_weight=sample_weight)
    classes = as_classes(truth, unknown_class)
    n = len(classes.slots)
    if is_soft(labels):
        labels = as_memberships(labels, n=n)
        notes = labels.notes
    weights = as_weights(sample_weight, n)
    return score(Case(truth=classes, groups=as_labels(labels, n=n), weights=weights, notes=notes), chosen)


def as_case(
    X: Any,
    labels: Any,
    truth: Any = None,
    metric: Metric = "euclidean",
    noise: Noise = "exclude",
    sample_weight: Any = None,
    noise_label: Any = -1,
    unknown_class: Any = None,
) -> Case:
    """Check the arguments of `evaluate`. `X` may be a space, and labels may be encoded already."""
    if is_dask(X) and is_large(X):
        if is_soft(labels) or unknown_class is not None:
            raise InputError(
                "A large Dask X takes neither memberships nor unknown_class. Call .compute() first."
            )
        X, labels, truth = from_columns(X=X, labels=labels, truth=truth)
        return StreamedCase(X, labels, truth, metric, noise, sample_weight, noise_label)
    X, (labels, truth) = by_node(X, metric, labels=labels, truth=truth)
    X, labels, truth, sample_weight = lined_up(X=X, labels=labels, truth=truth, sample_weight=sample_weight)
    frame = as_frame(X)
    X = as_space(X, metric) if frame is None else frame
    n = X.n if frame is None else len(frame) if frame.shape[1] > 1 else None  # one column may be condensed
    soft = as_memberships(labels, n=n) if is_soft(labels) else None
    # Encoded once, for the search among a frame's columns too.
    groups, classes = (
        as_labels(soft or labels, n=n),
        None if truth is None else as_classes(truth, unknown_class, n),
    )
    X, notes = without_labels(X, metric, [groups, classes])
    space = as_space(X, metric)
    groups, weights = as_labels(groups, n=space.n), as_weights(sample_weight, space.n)
    partition = as_partition(groups, noise=noise, noise_label=noise_label, weights=weights)
    notes += [*(soft.notes if soft else ()), *partition.notes]
    case = Case(space=space, groups=groups, partition=partition, weights=weights, notes=tuple(notes))
    if classes:
        case.known["truth"] = as_labels(classes, "truth", space.n)
    if soft:
        case.known["memberships"] = soft
    return case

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
    """Score a clustering: overall, for each cluster and, given `truth`, against known classes.

    Parameters
    ----------
    X : array, list, pandas or polars frame, sparse matrix, or Dask array or frame
        One row a point; under `metric="precomputed"`, square or condensed distances. A frame's
        columns that repeat `labels` or `truth` are left out, and named in `.notes`. Under "haversine", latitude
        and longitude in radians; under "dtw", series of any lengths; under "graph", an adjacency matrix, a
        networkx graph or a frame of edges.
    labels, truth : sequence
        Each row's cluster and known class: integers, text, booleans or categories. `labels` may be soft
        memberships, one column a cluster. For a graph, either may be a list of sets of nodes, or a dict.
    indices : names, "all" or None
        None gives every index that suits the input but B-cubed and the costly ones: dbcv, connectivity, c_index
        and goodman_kruskal_gamma.
    metric : str, Gower, DTW or callable
        "euclidean", "sqeuclidean", "cosine", "correlation", "manhattan", "gower", "hamming", "jaccard",
        "haversine", "dtw", "graph", "precomputed", any other SciPy metric, or a function of two rows.
    noise : "exclude", "cluster" or "singletons"
        Whether internal indices leave noise out, take it as one cluster, or take each such row as a cluster.
    sample_weight : sequence, optional
        Integer weights give the same result as repeated rows.
    noise_label
        The label that marks noise, or None if none does. With -1 go HDBSCAN's -2 and -3.
    unknown_class : optional
        What marks a row of `truth` whose class is not known, such as -1, "?" or NaN; or a list of such. Given any,
        missing classes are unknown too. External indices then score the other rows, whose share is `.labelled`.
    rng : seed
        Used only by indices that sample pairs on large data, which are then listed in `.intervals`.

    Examples
    --------
    >>> import clustervet as cv
    >>> scores = cv.evaluate([0, 1, 4, 5], ["a", "a", "b", "b"])
    >>> scores["calinski_harabasz"], scores["dunn"]
    (32.0, 3.0)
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
    """Compare a clustering with known classes, or with another clustering. Noise is one more group.

    Parameters
    ----------
    truth, labels : sequence, list of groups, or dict
        One label for each row; or the members by name, as `[{"a", "b"}, {"c"}]`, `{"a": 1, "b": 1, "c": 2}` or
        `{1: ["a", "b"], 2: ["c"]}`. Given members, the default indices include B-cubed.
    indices, sample_weight, unknown_class
        As for `evaluate`.
    unmatched : "refuse", "singletons" or "drop"
        What becomes of a member that only one side lists: an error, a group of its own on the other, or nothing.

    Returns
    -------
    Scores
        With `.contingency`, `.pairs`, `.matching`, `.clusters` and `.classes`. The contingency table's
        `worst_split()` and `worst_merged()` name the groups that do the most harm.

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

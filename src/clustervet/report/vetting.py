"""`vet`: check the input once, then hold the inquiry."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from clustervet.analyses.evaluate import as_case
from clustervet.arrays import Seed
from clustervet.clusterers import Clusterer, as_clusterer
from clustervet.clusterers.sweep import as_ks
from clustervet.errors import InputError
from clustervet.indices.registry import Kind
from clustervet.inputs.annotated import is_anndata, takes_anndata
from clustervet.inputs.classes import as_classes
from clustervet.inputs.memberships import is_soft, likeliest
from clustervet.inputs.partition import Noise, as_partition
from clustervet.inputs.rows import as_weights, lined_up
from clustervet.inputs.settings import as_generator
from clustervet.report.graphs import vet_graph
from clustervet.report.inquiry import Inquiry
from clustervet.report.measures import chosen_indices, measure
from clustervet.report.result import Report
from clustervet.report.subject import Subject, as_subject
from clustervet.spaces import Metric
from clustervet.spaces.choose import metric_name


@takes_anndata
def vet(
    X: Any,
    labels: Any = None,
    *,
    truth: Any = None,
    metric: Metric = "euclidean",
    clusterer: Any = None,
    k: int | Sequence[int] | None = None,
    scale: str | None = None,
    missing: str | None = None,
    describe: Any = None,
    embedding: Any = None,
    context: Any = None,
    columns: Iterable[Any] | None = None,
    row_names: Any = None,
    indices: str | Iterable[str] | None = None,
    tolerance: float | None = None,
    noise: Noise = "exclude",
    noise_label: Any = -1,
    unknown_class: Any = None,
    sample_weight: Any = None,
    rng: Seed = 0,
) -> Report:
    """Judge whether a clustering is to be believed, and say why and what to try next.

    This runs every analysis that applies, and gathers the results in one report. It tests whether the data
    hold groups and whether each cluster is one of them, computes the indices, searches for a better
    clustering, and describes what sets each cluster apart.

    Parameters
    ----------
    X : array-like, frame, sparse matrix or AnnData
        The data, with one row for each observation, as for `evaluate`. Under a numeric metric, the text and
        date columns of a frame become `context`, and the report says so.
    labels : array-like or str, optional
        The cluster of each row, the name of the column that holds it, or a table of soft memberships. By
        default `clusterer` makes the labels or, if there is none, `choose_k` does.
    truth : array-like or str, optional
        The known class of each row, or the name of the column that holds it.
    metric : str, Gower, DTW or callable, default="euclidean"
        How the distance between two rows is measured, as for `evaluate`. Under "graph", the communities are
        compared with those that `clusterer`, or else Leiden, finds in random graphs with the same degrees.
    clusterer : str, estimator or callable, optional
        The algorithm that made the labels, as for `significance`. It is never guessed, and giving it adds the
        tests of significance and stability. A name may be paired with its parameters, as in
        `("dbscan", {"eps": 0.5})`.
    k : int or sequence of int, optional
        The number of clusters for `clusterer`. The default is that of `labels`, or else the best. Without
        `labels`, a range such as `range(4, 7)` asks for the best segments even if there are no groups, as in
        `choose_k`.
    scale : {"standard", "range", "robust", "log", "rank"}, optional
        How to put the numeric columns on one scale. "log" and "rank" suit skewed amounts. The clusters are
        still described in the table's own units. By default nothing is scaled.
    missing : {"drop-rows", "drop-columns", "fill"}, optional
        What to do about missing cells. If the labels are found for you, a dropped row gets -1.
    describe : texts, table, (matrix, names), AnnData or str, optional
        The texts or columns from which the clusters get their keywords or markers, or the name of a column of
        texts. The default is the columns of `X`, or the genes of an AnnData.
    embedding : array-like of shape (n_rows, 2) or list of str, optional
        The coordinates on which to draw the rows, such as a UMAP, or the names of their columns. Every test
        still runs in `X`. The default for an AnnData is its UMAP or t-SNE.
    context : list of str or table, optional
        Columns that help to describe the clusters, but have no part in the distances.
    columns, row_names : sequence, optional
        The names of the features and of the rows, such as the terms of a vectorizer. The defaults are a
        frame's columns and index.
    indices : str or list of str, optional
        The names of the indices to compute, however long that takes, or "all". The default is every index
        that the size of the data allows.
    tolerance : float, optional
        The error that you accept in the silhouette, as for `silhouette`. Beyond about 60,000 rows, the
        default is 0.005.
    noise : {"exclude", "cluster", "singletons"}, default="exclude"
        How the indices treat noise, as for `evaluate`.
    noise_label : label or None, default=-1
        The label of the rows that are in no cluster, or None if no label means that.
    unknown_class : label or list of labels, optional
        What marks a row of `truth` whose class is not known, as for `evaluate`.
    sample_weight : array-like or str, optional
        The weight of each row, or the name of the column that holds it.
    rng : int, Generator or None, default=0
        The seed for estimates and refits. The report's `settings` hold an integer that repeats them. The test
        for groups, the grades and the default search depend on the data alone.

    Returns
    -------
    Report
        The `verdict`, the `findings` behind it and all the `evidence`. Print it, or `save` it as a page.

    See Also
    --------
    evaluate : Compute the indices alone.
    merge : Join the clusters that are really one group.
    recheck : Test the clustering on new rows.

    Examples
    --------
    >>> import numpy as np, clustervet as cv
    >>> groups = np.repeat([0, 1, 2], 80)
    >>> X = np.random.default_rng(0).normal(size=(240, 2)) + np.array([[0, 0], [9, 0], [0, 9]])[groups]
    >>> cv.vet(X, groups).verdict.headline
    'The 3 clusters are distinct groups.'
    >>> cv.vet(X, np.minimum(groups, 1)).findings[0].title
    'Cluster 1 holds more than one group'
    """
    if metric_name(metric) == "graph":
        return vet_graph(
            X, labels, truth=truth, clusterer=clusterer, k=k, indices=indices, noise=noise, noise_label=noise_label,
            unknown_class=unknown_class, seed=_seed(rng), scale=scale, missing=missing, describe=describe,
            embedding=embedding, context=context, sample_weight=sample_weight,
        )  # fmt: skip
    by_name = {} if is_anndata(describe) else {"describe": describe}
    X, labels, truth, sample_weight, context, embedding, *named = lined_up(
        X=X,
        labels=labels,
        truth=truth,
        sample_weight=sample_weight,
        context=context,
        embedding=embedding,
        **by_name,
    )
    subject, clusterer = as_subject(
        X,
        [labels, truth],
        clusterer,
        metric=metric,
        scale=scale,
        missing=missing,
        context=context,
        describe=named[0] if named else describe,
        embedding=embedding,
        columns=columns,
        row_names=row_names,
    )
    every = None if labels is None else np.array(likeliest(labels) if is_soft(labels) else labels).ravel()
    labels, truth = subject.of_kept("labels", labels), subject.of_kept("truth", truth)
    sample_weight = subject.of_kept("sample_weight", sample_weight)
    space, weights = subject.space, as_weights(sample_weight, subject.space.n)
    ks = None if k is None or (clusterer is not None and np.ndim(k) == 0) else as_ks(k, space.n)
    if ks and labels is not None:
        raise InputError(
            "With labels, k is the one number of clusters of their clusterer. Name that, or leave k out."
        )
    inquiry = Inquiry(subject, _clusterer(clusterer, ks[0] if ks else k, subject), _seed(rng), weights)
    truth = None if truth is None else as_classes(truth, unknown_class, space.n)
    kinds: dict[Kind, bool] = {"internal": True, "soft": is_soft(labels), "external": truth is not None}
    chosen = chosen_indices(indices, space.n, [kind for kind, applies in kinds.items() if applies])
    if labels is None:
        as_case(space, np.zeros(space.n, int), truth, metric, noise, sample_weight)  # refuse early
        labels, noise_label, every = inquiry.find_labels(ks), -1, np.full(subject.given_rows, -1)
        every[subject.kept] = labels
    case = as_case(space, labels, truth, metric, noise, sample_weight, noise_label)
    scores, silhouette = measure(case, chosen, indices is not None, tolerance, inquiry.rng("indices"))
    partition = case["partition"]
    if noise == "singletons":  # that suits the indices; to the tests, lone rows are noise still
        partition = as_partition(case["groups"], noise_label=noise_label, weights=case["weights"])
    evidence = inquiry.evidence(partition, case["groups"], scores, silhouette)
    settings = {
        "seed": inquiry.seed,
        "metric": space.metric,
        "column_weights": getattr(metric, "weights", None),
        "band": getattr(metric, "band", None),
        "clusterer": inquiry.clusterer and str(inquiry.clusterer),
        "k": ks,
        "scale": scale,
        "missing": missing,
        "noise": noise,
        "noise_label": noise_label,
        "tolerance": tolerance,
    }
    given = {name: value for name, value in settings.items() if value is not None}
    return Report(evidence, np.asarray(every), given, (*subject.notes, *case["notes"]))


def _clusterer(given: Any, k: Any, subject: Subject) -> Clusterer | None:
    if given is None:
        return None
    return as_clusterer(given, **{} if k is None else {"k": k}).for_data(subject.space, subject.table)


def _seed(rng: Seed) -> int:
    if isinstance(rng, Integral) and int(rng) >= 0:
        return int(rng)
    return int(as_generator(rng).integers(2**31))

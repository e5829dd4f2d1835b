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
    """Say whether a clustering is to be believed, why, and what to try next.

    Parameters
    ----------
    X : array, frame, sparse matrix, AnnData or the path of an .h5ad file
        Under a numeric metric, a frame's text and date columns become `context`, and the report says so.
        Its columns that repeat `labels` or `truth` are left out, unless `columns` names every column.
    labels, truth, sample_weight : sequence, or the name of a column of `X` or of its `obs`
        Without `labels`, `clusterer` makes them or, failing that, `choose_k`.
    clusterer : name, (name, parameters), estimator or function, optional
        What made the labels, which is never guessed. It adds significance and stability. A pipeline is
        vetted in the columns that its last step sees.
    k : int or sequence of int, optional
        The number of clusters for `clusterer`; by default that of `labels`, or the best. Without `labels`, a range
        such as `range(4, 7)` asks for the best segments, groups or none: see `choose_k`.
    scale : {"standard", "range", "robust", "log", "rank"}, optional
        Put the numeric columns on one scale; the last two suit skewed amounts. Profiles keep the table's own units.
    missing : {"drop-rows", "drop-columns", "fill"}, optional
        What to do about missing cells. Labels that are found mark a dropped row -1.
    describe : texts, a table, (matrix, names), an AnnData or a column's name, optional
        What gives the clusters their keywords or markers, in place of the columns of `X`. An AnnData's genes do
        by default.
    embedding : table of two columns, or their names, optional
        A picture to draw on, such as a UMAP; every test still runs in `X`. By default an AnnData's UMAP or t-SNE.
    context : column names, or a table, optional
        Categories and numbers that describe the clusters, but are no part of the distances.
    columns, row_names : sequence, optional
        Names for the report, such as a vectorizer's terms. By default a frame's columns and index.
    indices : names or "all", optional
        By default all that the size of the data allows. One that is named is computed, however long it takes.
    tolerance : float, optional
        Estimate the silhouette to within this. Beyond about 60,000 rows, 0.005 is the default.
    metric, noise, noise_label, unknown_class
        As for `evaluate`, whose labels may be memberships too. Under "graph", the communities are set against those
        that `clusterer`, or Leiden, finds in random graphs with the same degrees.
    rng : seed
        For estimates and refits; the settings hold the integer that repeats them. The judge's part depends on
        the data alone.

    Returns
    -------
    Report
        `.verdict`, `.findings`, `.clusters`, `.markers`, and `.merged` where clusters should be joined.

    See Also
    --------
    merge, choose_k, separation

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

"""Draw null data, cluster each draw in the same way, and score it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from clustervet.analyses import tendency as groups_test
from clustervet.analyses.noise_penalty import NOISE_RULE, Penalised, unit_to_score_in, value_of
from clustervet.analyses.nulls import Null, as_null, own_null, plausible_nulls
from clustervet.analyses.significance.result import (
    CUSTOM,
    PERMUTATION,
    Significance,
    Trial,
    subject,
    trials_table,
    verdict,
)
from clustervet.analyses.subsample import rows_to_refit, sample_note, successes
from clustervet.arrays import Seed
from clustervet.clusterers import Clusterer, as_clusterer, is_clusterer, through_pipeline
from clustervet.clusterers.views import as_given
from clustervet.display import percent, spelled
from clustervet.engine import Case
from clustervet.errors import InputError, Undefined
from clustervet.evidence import LEVEL
from clustervet.indices import INDICES, Index, select
from clustervet.inputs.annotated import takes_anndata
from clustervet.inputs.classes import as_classes, known_rows
from clustervet.inputs.labels import as_labels
from clustervet.inputs.rows import is_column, lined_up
from clustervet.inputs.settings import as_generator, check_count
from clustervet.runtime.replicates import replicates
from clustervet.spaces import Metric, Space, as_space, features_beside
from clustervet.spaces.choose import by_node, metric_name

type Score = Callable[[np.random.Generator], float]
SAFE = "safe"
_ALIASES = {"box": "uniform", "pca_box": "pca", "normal": "gaussian"}


@takes_anndata
def significance(
    X: Any,
    clusterer: Any,
    *,
    index: str | None = None,
    null: str | Sequence[str] | Callable[..., Any] = SAFE,
    n_resamples: int = 199,
    rng: Seed = 0,
    metric: Metric = "euclidean",
    truth: Any = None,
    unknown_class: Any = None,
    bounds: Any = None,
    max_rows: int | None = 2000,
    tendency: "groups_test.Tendency | None" = None,
    **params: Any,
) -> Significance:
    """Test whether a clusterer scores better on the data than on random data with no groups.

    Any algorithm finds clusters in noise, so the value of an index means little by itself. This Monte Carlo
    test draws tables from a null model, clusters and scores each in the same way as the data, and counts how
    often they score as well. With `truth`, it is instead a permutation test of the agreement with known
    classes.

    Parameters
    ----------
    X : array-like, frame, sparse matrix or AnnData
        The data, with one row for each observation, as for `evaluate`.
    clusterer : str, estimator or callable
        A name such as "kmeans" or "dbscan:eps=0.5", a scikit-learn estimator or pipeline, or a function from
        rows to labels. A pipeline is scored in the columns that its last step sees. With `truth`, it may also
        be labels, or the name of the column that holds them.
    index : str, optional
        The index to test. The default is "sse"; or "silhouette" under a metric that has no centres,
        "modularity" for a graph, and "adjusted_rand" with `truth`.
    null : str, list of str or callable, default="safe"
        The null model.

        - "safe" requires the data to beat both a Gaussian and a Gaussian copula, and to hold separated groups
          as `tendency` finds them. For a graph it means "degrees": random graphs in which each node keeps its
          degree.
        - "uniform" (or "box"), "pca", "flat", "gaussian", "copula" and "shuffle" are single models. If you
          list several, the data must beat them all.
        - `function(rng)` or `function(X, rng)` returns a random table of your own.
    n_resamples : int, default=199
        The number of draws from each null model. The smallest possible p-value is 1 / (n_resamples + 1).
    rng : int, Generator or None, default=0
        The seed for the draws and for the clusterer.
    metric : str, Gower, DTW or callable, default="euclidean"
        How the distance between two rows is measured, as for `evaluate`.
    truth : array-like or str, optional
        The known class of each row, or the name of the column that holds it. An external index is then tested
        against shuffled labels, on all the rows whose class is known.
    unknown_class : label or list of labels, optional
        What marks a row of `truth` whose class is not known, as for `evaluate`.
    bounds : tuple of (low, high), optional
        The box of the uniform null model, which becomes the default model if this is given. By default it is
        the bounding box of `X`.
    max_rows : int or None, default=2000
        Larger data are analysed on a random sample of this many rows, or of more if a density-based clusterer
        needs them. None uses all rows. A graph is never sampled.
    tendency : Tendency, optional
        The result of `tendency(X)`. If you have it already, passing it saves time.
    **params
        The parameters of the clusterer, such as `k=3`.

    Returns
    -------
    Significance
        The `statistic`, its `pvalue` and the `null_distribution`.

    See Also
    --------
    stability : Test whether the clusters survive resampling.
    tendency : Test for groups without choosing a clusterer.

    References
    ----------
    .. [1] Tan, Steinbach and Kumar (2006). Introduction to Data Mining.

    Examples
    --------
    >>> import numpy as np, clustervet as cv
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> cv.significance(X, "kmeans", k=2).significant
    False
    >>> X[:100] += 6
    >>> cv.significance(X, "kmeans", k=2).pvalue
    0.005
    """
    count, rng = check_count("n_resamples", n_resamples), as_generator(rng)
    if truth is not None:
        if null not in (SAFE, PERMUTATION) or bounds is not None:
            raise InputError("With truth, the null is shuffled labels. Leave out null and bounds, or truth.")
        X, (clusterer, truth) = by_node(X, metric, labels=clusterer, truth=truth)
        if is_column(X, clusterer) or not is_clusterer(clusterer):
            X, clusterer, truth = lined_up(X=X, labels=clusterer, truth=truth)
        if unknown_class is not None:
            X, truth = lined_up(X=X, truth=truth)
            truth = as_classes(truth, unknown_class)
        return _against_shuffles(X, clusterer, truth, index or "adjusted_rand", count, rng, metric, params)
    if not is_clusterer(clusterer):
        example = '"leiden"' if metric_name(metric) == "graph" else '"kmeans", k=3'
        raise InputError(
            "An internal index needs a clusterer, which is fitted again on null data: any labels beat shuffled "
            f"ones. Give one, as in {example}; or give truth, to test labels against known classes."
        )
    prepare = partial(through_pipeline, clusterer=clusterer, metric=metric, params=params)
    table, method, _, notes = prepare(X)
    whole = as_space(table, metric)
    chosen, method = _internal_index(index, whole), as_clusterer(method, **params).for_data(whole, table)
    rows = rows_to_refit(whole, method, max_rows, rng)
    space, notes = whole.subset(rows), notes + sample_note(len(rows), whole.n, "significance")
    safe = isinstance(null, str) and null == SAFE and bounds is None and space.has_distances
    raw = table is not X and (callable(null) or bounds is not None)  # these speak of the columns as given
    like = as_space(X, metric).subset(rows) if raw else space
    nulls = {CUSTOM: own_null(null, X, metric, space.n)} if callable(null) else _named(null, like, bounds)
    if raw:
        nulls = {name: partial(_prepared, draw, prepare, metric) for name, draw in nulls.items()}

    if (unit := unit_to_score_in(space, chosen)) != 1:
        notes.append(f"The {chosen.name} is beyond the range of floats, so it is given for X / {unit:.6g}.")
    observed = Penalised(space.divided(unit), codes := method.labels(space, rng))
    if (noise := np.mean(codes < 0)) and noise < 1 and chosen.name != "dbcv":
        rule = NOISE_RULE if space.has_distances else "is a community of its own"
        notes.append(f"{percent(noise, 1)} of the rows are noise. Here and under the null, each {rule}.")
    if safe and tendency is None:
        tendency = groups_test.tendency(whole, rng=rng, repeats=1, n_resamples=0)
    draws = {name: partial(_refitted, draw, method, chosen, unit) for name, draw in nulls.items()}
    groups = tendency.pvalue if safe and tendency is not None else None
    return _test(chosen, str(method), observed.value, draws, count, rng, (space.n, whole.n), notes, groups)


def _against_shuffles(
    X: Any,
    clusterer: Any,
    truth: Any,
    index: str,
    count: int,
    rng: np.random.Generator,
    metric: Metric,
    params: dict[str, Any],
) -> Significance:
    chosen = _directed(index, "external")
    if chosen.kind != "external":
        raise InputError(f"The index {index} does not use truth. Leave truth out, or name an external index.")
    X, (labels, truth), notes = features_beside(
        X, metric, labels=None if is_clusterer(clusterer) else clusterer, truth=truth
    )
    name, notes = "the labels", notes if labels is None else []
    if is_clusterer(clusterer):
        X, clusterer, _, _ = through_pipeline(X, clusterer, metric, params)
        space = as_space(X, metric)
        method = as_clusterer(clusterer, **params).for_data(space, X)
        name, labels = str(method), method.labels(space, rng)
    elif params:
        raise InputError(f"Labels take no parameters; got {', '.join(params)}.")
    groups = as_labels(labels)
    n = len(groups.slots)
    classes = as_labels(truth, "truth", n)
    if (known := known_rows(classes)) is not None:
        groups, classes = (own._replace(slots=own.slots[known]) for own in (groups, classes))

    def shuffled(rng: np.random.Generator) -> float:
        return value_of(
            Case(truth=classes, groups=groups._replace(slots=rng.permutation(groups.slots))), chosen
        )

    observed = partial(value_of, Case(truth=classes, groups=groups))
    return _test(
        chosen, name, observed, {PERMUTATION: shuffled}, count, rng, (len(groups.slots), n), notes, None
    )


def _test(
    index: Index,
    clusterer: str,
    observe: Callable[[Index], float],
    draws: Mapping[str, Score],
    count: int,
    rng: np.random.Generator,
    rows: tuple[int, int],
    notes: list[str],
    groups: float | None,
) -> Significance:
    try:
        statistic = observe(index)
    except Undefined as reason:
        statistic, trials = math.nan, [Trial.of(name, index, math.nan, np.empty(0), 0) for name in draws]
        sentence = f"There is no test: the {index.name} of {clusterer} is undefined, as {reason}."
        return replace(
            significance_of(index, clusterer, statistic, trials, count, rows, notes, groups), verdict=sentence
        )
    trials = []
    for name, draw in draws.items():
        outcomes = replicates(partial(_or_nan, draw), count, rng, f"Null: {name}")
        values = np.array(successes(outcomes, f"draws from the {name} null", notes))
        trials.append(Trial.of(name, index, statistic, values, count - len(values)))
    return significance_of(index, clusterer, statistic, trials, count, rows, notes, groups)


def significance_of(
    index: Index,
    clusterer: str,
    statistic: float,
    trials: list[Trial],
    count: int,
    rows: tuple[int, int],
    notes: list[str],
    groups: float | None = None,
) -> Significance:
    """What the trials come to. `groups` is the p-value for separated groups, if they are required."""
    hardest = max(trials, key=lambda trial: (trial.pvalue, -trial.effect_size))
    if (count + 1) * LEVEL < 1:
        notes.append(f"With {count} draws no p-value can reach {LEVEL}. Raise {spelled('n_resamples')}.")
    pvalue = max(hardest.pvalue, groups or 0)
    return Significance(
        index=index.name,
        direction=index.direction,
        clusterer=clusterer,
        statistic=statistic,
        pvalue=pvalue,
        significant=pvalue <= LEVEL,
        null=hardest.null,
        null_distribution=hardest.values,
        effect_size=hardest.effect_size,
        nulls=trials_table(trials),
        distributions={trial.null: trial.values for trial in trials},
        tendency_pvalue=groups,
        n_resamples=count,
        failed=sum(trial.failed for trial in trials),
        rows=rows[0],
        total_rows=rows[1],
        verdict=verdict(subject(index, statistic, clusterer), trials, hardest, groups),
        notes=tuple(notes),
    )


def _refitted(draw: Null, method: Clusterer, index: Index, unit: float, rng: np.random.Generator) -> float:
    space = draw(rng)
    return Penalised(space.divided(unit), method.labels(space, rng)).value(index)


def _prepared(draw: Null, prepare: Callable[..., Any], metric: Metric, rng: np.random.Generator) -> Space:
    return as_space(prepare(as_given(draw(rng), None)).X, metric)


def _or_nan(draw: Score, rng: np.random.Generator) -> float:
    try:
        return draw(rng)
    except Undefined:
        return math.nan


def _named(null: str | Sequence[str], space: Space, bounds: Any) -> dict[str, Null]:
    if not isinstance(null, str | list | tuple) or not null:
        raise InputError(f"null must be a name, a list of names or a function; got {null!r}.")
    if null == SAFE:
        null = plausible_nulls(space) if bounds is None else "uniform"
    names = [_ALIASES.get(name, name) for name in ([null] if isinstance(null, str) else null)]
    if bounds is not None and "uniform" not in names:
        raise InputError(
            f"Only the uniform null has {spelled('bounds')}. Give {spelled('null', 'uniform')}, or leave them out."
        )
    return {name: as_null(name, space, bounds, same_spread=True) for name in names}


def _internal_index(name: str | None, space: Space) -> Index:
    def suits(index: Index) -> bool:
        return space.metric in index.metrics if index.metrics else space.has_distances

    general = "silhouette" if space.has_distances else "modularity"
    index = _directed(name or ("sse" if suits(INDICES["sse"]) else general), "internal")
    cure = f"Use {spelled('index', general)}."
    if index.kind == "soft":
        raise InputError(f"{name} needs memberships, and a clusterer gives labels. {cure}")
    if not suits(index):
        raise InputError(f"{name} has no meaning under the {space.metric} metric. {cure}")
    return index


def _directed(name: str, kind: Any) -> Index:
    (index,) = select([name], ["internal", kind])
    if index.direction is None:
        raise InputError(
            f"No value of {name} is better than another, so it cannot be tested. Use another index."
        )
    return index

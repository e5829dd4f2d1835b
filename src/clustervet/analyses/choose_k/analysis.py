"""How many clusters are there, and which method finds them?"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clustervet.analyses.choose_k.curves import choices, index_curves, stability_curve
from clustervet.analyses.choose_k.decision import best_of, from_pool, from_sweep, hedged
from clustervet.analyses.choose_k.elbows import elbows
from clustervet.analyses.choose_k.gap import GAP_ROWS, REFERENCES, gap_statistic
from clustervet.analyses.choose_k.levels import shortlisted
from clustervet.analyses.choose_k.result import Choice, Level
from clustervet.analyses.choose_k.search import Search, search_pool, search_sweep, whole
from clustervet.analyses.choose_k.segmentation import (
    Reproducer,
    boundaries_decide,
    keeping_apart,
    most_reproducible,
    segmentation_of,
    trimmed,
    with_profiles,
)
from clustervet.analyses.separation import described
from clustervet.analyses.tendency import Tendency, groups_sentence
from clustervet.arrays import Floats, Ints, Seed
from clustervet.clusterers import Candidate, Pool, in_words, through_pipeline
from clustervet.clusterers.foreign import Estimator
from clustervet.clusterers.sweep import Sweep, as_ks, as_sweep
from clustervet.display import Table, spelled
from clustervet.errors import InputError
from clustervet.evidence import LEVEL, MARGIN, Judge, is_borderline
from clustervet.evidence.judge import main_parents
from clustervet.geometry import MOST_ROWS, Geometry, by_size
from clustervet.inputs.annotated import takes_anndata
from clustervet.inputs.preparation import Scaled
from clustervet.inputs.settings import as_generator, check_count, refuse_preparation
from clustervet.spaces import Metric, Space, as_space

_GRAPH_ROWS = 100_000  # up to which a resolution is tried on all rows, as the user will run it
_CROWDED = 20  # sampled rows a cluster, below which more clusters may have gone unseen


@takes_anndata
def choose_k(
    X: Any,
    clusterer: Any = None,
    *,
    k: Any = None,
    metric: Metric = "euclidean",
    rng: Seed = 0,
    gap: bool | int | None = None,
    stability: bool = False,
    max_rows: int | None = None,
    tendency: Tendency | None = None,
    **params: Any,
) -> Choice:
    """Choose the number of clusters and, unless you give a clusterer, the method too.

    Many clusterings are fitted, and the answer is the one whose boundaries best follow the dips in the
    density of the data. It is one cluster if there is no evidence of groups. Groups often nest, so coarser
    and finer clusterings come with the answer, as do the choices of the usual criteria, such as the
    silhouette and the elbow.

    Parameters
    ----------
    X : array-like, frame, sparse matrix or AnnData
        The data, with one row for each observation, as for `evaluate`.
    clusterer : str, estimator or callable, optional
        A name such as "kmeans" or "dbscan:eps=0.5", a scikit-learn estimator or pipeline, or a function from
        rows to labels. By default the search tries Leiden, k-means, Gaussian mixtures, robust single linkage
        and projection pursuit, on the columns as given and, if their units differ, on standardised columns
        too.
    k : int or sequence of int, optional
        The numbers of clusters to allow. By default any number is allowed. If 1 is not among them, you get
        clusters even where there are no groups: the answer is then the most reproducible cut, and the
        result's `segmentation` says which of the two you have.
    metric : str, Gower, DTW or callable, default="euclidean"
        How the distance between two rows is measured, as for `evaluate`.
    rng : int, Generator or None, default=0
        The seed for a given clusterer, `gap` and `stability`. The default search depends on the data alone.
    gap : bool or int, optional
        Whether to compute the gap statistic, or the number of its reference tables; True means 10. By default
        it is computed if a given clusterer is tried at several k under the Euclidean metric.
    stability : bool, default=False
        Whether to also compute the prediction strength at each value, from refits on halves of the rows.
    max_rows : int, optional
        The largest number of rows to fit. The other rows take the label of a fitted row near them. The
        default is 5,000; but a density-based clusterer is fitted on all rows, and a sweep of `resolution` on
        up to 100,000.
    tendency : Tendency, optional
        The result of `tendency(X)`. If you have it already, passing it saves time.
    **params
        The parameters of the clusterer. If one is given as a list, its values are tried in place of those of
        k.

    Returns
    -------
    Choice
        The number of clusters `k`, the `labels`, and the `method` that found them.

    See Also
    --------
    compare : Rank clusterings of your own.
    tendency : Only test whether there are groups.

    References
    ----------
    .. [1] Tibshirani, Walther and Hastie (2001). Estimating the number of clusters in a data set via the gap
       statistic.
    .. [2] Traag, Waltman and van Eck (2019). From Louvain to Leiden: guaranteeing well-connected communities.

    Examples
    --------
    >>> import numpy as np, clustervet as cv
    >>> X = np.random.default_rng(0).normal(size=(300, 2)) + np.repeat([[0, 0], [9, 0], [0, 9]], 100, axis=0)
    >>> choice = cv.choose_k(X)
    >>> choice.k, choice.elbows
    (3, [3])
    >>> cv.choose_k(X, "dbscan", eps=[0.1, 1.5, 10]).value
    1.5
    """
    if clusterer is None and params:
        refuse_preparation(params)
        raise InputError(
            f"{', '.join(params)} can be set only for a given clusterer. Name one, or leave it out."
        )
    X, own_units = X if isinstance(X, Scaled) else (X, X)
    X, clusterer, _, steps = through_pipeline(X, clusterer, metric, params)
    space, rng = as_space(X, metric), as_generator(rng)
    size = min(MOST_ROWS if max_rows is None else check_count("max_rows", max_rows, 2), space.n)
    sweep = None if clusterer is None else as_sweep(clusterer, k, params, space, X, size)
    ks = None if k is None or (sweep and sweep.parameter != "k") else as_ks(k, size)
    pool, pvalue = Pool(Judge(Geometry(space, size))), tendency.pvalue if tendency else None
    choice = choice_of(
        pool, rng, sweep, ks or params.get("n_clusters"), pvalue, gap, stability, max_rows is not None
    )
    if choice.segmentation and space.has_means and not isinstance(own_units, Space):
        choice = replace(choice, segmentation=with_profiles(choice.segmentation, own_units, choice.labels))
    return replace(choice, notes=(*steps, *choice.notes))


def choice_of(
    pool: Pool,
    rng: np.random.Generator,
    sweep: Sweep | None = None,
    ks: Sequence[int] | None = None,
    pvalue: float | None = None,
    gap: bool | int | None = None,
    stability: bool = False,
    capped: bool = False,
) -> Choice:
    """The choice from the pool, or from a `sweep`, which is fitted on all rows if it must be and is not `capped`."""
    geometry, pooled = pool.geometry, sweep is None
    references = _references(gap, not pooled, sweep.parameter if sweep else "k", geometry.space)
    pvalue = pool.groups[0] if pvalue is None else pvalue
    if sweep is None:
        candidates = [one for one in (pool if ks is None else pool.at(ks)) if one.k > 1]
        candidates += [whole(pool.judge)] * (ks is None or ks[0] == 1 or not candidates)
    else:
        by_rows = sweep.clusterer.counts_rows or (
            sweep.parameter == "resolution" and geometry.space.n <= _GRAPH_ROWS
        )
        on_all_rows = geometry.sample.rate == 1 or (by_rows and not capped)
        widen = ks is None and sweep.parameter == "k"
        search = search_sweep(pool.judge, sweep, on_all_rows, widen, int(rng.integers(2**63)))
        candidates = search.candidates
        pvalue = min(pvalue, *(one.assessment.pvalue(searched=True) for one in candidates))

    several, single = [one for one in candidates if one.k > 1], [one for one in candidates if one.k == 1]
    if several and pvalue <= LEVEL:
        answer, levels = from_pool(pool, several, ks) if pooled else from_sweep(several)
    else:
        answer = max(single, key=lambda one: one.assessment.coverage) if single else best_of(candidates)
        levels = hedged(answer, several) if several and is_borderline(pvalue) else [answer]
    fewest, reproducer, tried = int(np.min(ks or 1)), Reproducer(pool, pvalue), list[Candidate]()
    if ks and fewest > 1 and not (pvalue <= LEVEL / MARGIN and boundaries_decide(answer, fewest)):
        tried = _cuts(pool, several, ks, pvalue <= LEVEL) if pooled else several
        if pooled and is_borderline(pvalue) and boundaries_decide(answer, fewest):
            tried.append(answer)
        answer = most_reproducible(reproducer, tried or [answer])
        levels = [answer]
    if sweep is None:
        search = search_pool(pool, candidates, levels, ks)

    sample, sweep, at = geometry.space.subset(search.rows), search.sweep, _place(answer, search.path)
    curves = index_curves(sample, search.traced)
    if sweep.parameter != "k":
        curves.pop("sse", None)  # it can be read only against k
    if references:
        curves["gap"], curves["gap_se"] = gap_statistic(sample, sweep, references, rng)
    if not np.isnan(search.bics).all():
        curves["bic"] = np.array(search.bics)
    if stability:
        curves["stability"] = stability_curve(sample, sweep, search.traced, rng)
    counts = [one.k if isinstance(one, Candidate) else 0 for one in search.path]
    made = _levels(levels, search.everything([answer, *levels])[1:], pvalue <= LEVEL)
    chosen, reason = made[_place(answer, levels)], _reason(answer, pvalue)
    segmentation = None
    if fewest > 1 and answer.k > 1:
        segmentation = segmentation_of(reproducer, answer, chosen.labels, tried)
    return Choice(
        k=chosen.k,
        method=chosen.method,
        verdict=f"{_headline(chosen)} {reason}",
        levels=made,
        segmentation=segmentation,
        parameter=sweep.parameter,
        value=sweep.values[at],
        merit=chosen.merit,
        pvalue=pvalue,
        elbows=elbows(sweep.values, curves["sse"]) if "sse" in curves else [],
        choices=choices(sweep.values, counts, curves),
        curves=_table(search, counts, curves, pooled),
        shortlist=_shortlist(answer, reason, several if pvalue <= LEVEL else []),
        notes=(*search.notes, *geometry.notes, *_notes(search, answer, geometry, ks, "gap" in curves)),
        total_rows=geometry.space.n,
        labels=chosen.labels,
        labellings=np.array(
            [one.labels for one in search.path if isinstance(one, Candidate)] if pooled else search.traced
        ),
        rows=search.rows,
        clusterer=chosen.clusterer,
    )


def _cuts(
    pool: Pool, candidates: Sequence[Candidate], ks: Sequence[int], has_groups: bool
) -> list[Candidate]:
    """Trimmed k-means at each k. Where that cuts across natural groups, the best candidate that does not."""
    cuts = [one for one in trimmed(pool, ks) if one.k in ks]
    everyone = [one for one in pool if one.k > 1]
    if not (has_groups and everyone):
        return cuts
    groups = from_pool(pool, everyone, None)[0]
    kept, others = keeping_apart(groups.labels, cuts), keeping_apart(groups.labels, candidates)
    return kept or [best_of(own) for k in ks if (own := [one for one in others if one.k == k])] or cuts


def _place(candidate: Candidate, among: Sequence[object]) -> int:
    return next(at for at, other in enumerate(among) if other is candidate)


def _levels(levels: list[Candidate], labellings: list[Ints], has_groups: bool) -> tuple[Level, ...]:
    made, coarser = [], np.full(len(labellings[0]), -1)
    for one, labels in zip(levels, map(by_size, labellings), strict=True):
        # Whoever fits it next brings the raw columns, so a pipeline starts again from its first step.
        clusterer = (
            replace(one.clusterer, steps_done=0) if isinstance(one.clusterer, Estimator) else one.clusterer
        )
        merit, support = _merit(one) * has_groups, one.assessment.support * has_groups
        sizes, parents = np.bincount(labels + 1)[1:], main_parents(labels, coarser)
        made.append(Level(one.k, str(clusterer), merit, support, sizes, parents, labels, clusterer))
        coarser = labels
    return tuple(made)


def _merit(candidate: Candidate) -> float:
    """The information in nats. Scores below 0 only order the candidates that have none."""
    return max(candidate.assessment.score, 0.0)


def _reason(answer: Candidate, pvalue: float) -> str:
    if pvalue > LEVEL:
        forced = " One cluster was not allowed." * (answer.k > 1)
        return groups_sentence(pvalue) + forced
    if answer.k < 2:
        return "The data hold groups, but no candidate separates them."
    return described(answer.assessment, answer.k) + f" {groups_sentence(pvalue)}" * is_borderline(pvalue)


def _shortlist(answer: Candidate, reason: str, candidates: Sequence[Candidate]) -> Table:
    listed, agreements = shortlisted(answer, candidates)
    columns = {
        "method": [str(one.clusterer) for one in listed],
        "k": [one.k for one in listed],
        "merit": [_merit(one) for one in listed],
        "agreement": agreements,
        "reason": [reason, *(described(one.assessment, one.k) for one in listed[1:])],
    }
    return Table(columns, "Shortlist")


def _references(gap: bool | int | None, given: bool, parameter: str, space: Space) -> int:
    """How many reference tables the gap statistic draws: 0 to leave it out."""
    possible = parameter == "k" and space.metric in ("euclidean", "sqeuclidean")
    if gap is None:
        return REFERENCES if given and possible and not space.is_sparse else 0
    if gap and not possible:
        raise InputError("The gap statistic needs a sweep over k and the Euclidean metric. Leave gap out.")
    return REFERENCES if gap is True else check_count("gap", gap, 2) if gap else 0


def _headline(answer: Level) -> str:
    return (
        f"{answer.k} clusters, by {in_words(answer.method)}."
        if answer.k > 1
        else ("No cluster.", "One cluster.")[answer.k]
    )


def _table(search: Search, counts: list[int], curves: dict[str, Floats], pooled: bool) -> Table:
    path, columns = search.path, dict[str, Any]({search.sweep.parameter: search.sweep.values})
    if search.sweep.parameter != "k":
        columns["clusters"] = counts
    if any(one.labels.min() < 0 for one in search.candidates):
        columns["noise"] = [
            float(np.mean(one.labels < 0)) if isinstance(one, Candidate) else math.nan for one in path
        ]
    columns |= {"merit": [_merit(one) if isinstance(one, Candidate) else math.nan for one in path]} | curves
    if pooled:
        columns["method"] = [str(one.clusterer) for one in path if isinstance(one, Candidate)]
    if len(search.candidates) < len(path) and not pooled:
        columns["note"] = ["" if isinstance(one, Candidate) else f"Failed: {one.reason}" for one in path]
    return Table(columns, "The best merit at each k, and the indices of k-means" if pooled else "Criteria")


def _notes(search: Search, answer: Candidate, geometry: Geometry, ks: Any, has_gap: bool) -> list[str]:
    values, sampled = search.sweep.values, geometry.sample.rate < 1
    at_end = (
        ks and search.sweep.parameter == "k" and len(values) > 1 and values[-1] == answer.k < len(search.rows)
    )
    notes = {
        "The answer is the largest k that was tried. Try a wider range.": at_end,
        f"The clusters have few of the sampled rows each, so there may be more. Raise {spelled('max_rows')}.": (
            sampled and len(geometry.rows) < _CROWDED * answer.k
        ),
        "This resolution is for the sample; on all rows, the same clusters may need a lower one.": (
            search.sweep.parameter == "resolution" and sampled and not search.on_all_rows
        ),
        f"The gap statistic comes from {GAP_ROWS:,} rows.": has_gap and len(search.rows) > GAP_ROWS,
        "In the indices, noise joins the nearest cluster and the value is worsened by its share.": any(
            one.labels.min() < 0 for one in search.candidates
        ),
    }
    return [note for note, applies in notes.items() if applies]

"""How many clusters are there, and which method finds them?"""

import math
from typing import Any

import numpy as np

from clustervet.analyses import tendency as groups
from clustervet.analyses.choose_k.carry import carried
from clustervet.analyses.choose_k.curves import choices, index_curves, stability_curve
from clustervet.analyses.choose_k.decision import Candidate, decide, shortlist, shown_merit
from clustervet.analyses.choose_k.elbows import elbows
from clustervet.analyses.choose_k.gap import GAP_ROWS, REFERENCES, gap_statistic
from clustervet.analyses.choose_k.result import Choice
from clustervet.analyses.choose_k.search import Search, search_pool, search_sweep
from clustervet.analyses.choose_k.sweep import DEFAULT_KS, as_ks, as_sweep
from clustervet.analyses.ranking.views import MAX_ROWS, views_of
from clustervet.analyses.subsample import some_rows
from clustervet.arrays import Floats, Seed
from clustervet.display import Table
from clustervet.errors import InputError
from clustervet.inputs.settings import as_generator, check_count
from clustervet.spaces import Metric, Space, SparseVectors, as_space

_SWEEP_ROWS = 5000


def choose_k(
    X: Any,
    clusterer: Any = None,
    *,
    k: Any = DEFAULT_KS,
    metric: Metric = "euclidean",
    rng: Seed = None,
    gap: bool | int | None = None,
    stability: bool = False,
    max_rows: int | None = None,
    tendency: groups.Tendency | None = None,
    **params: Any,
) -> Choice:
    """Choose the number of clusters, and with no clusterer given, the method too.

    The answer is the candidate whose boundaries carry the most information while lying in valleys of the
    density, or one cluster where there is no evidence of groups.

    Parameters
    ----------
    X, metric
        As for `evaluate`.
    clusterer : name, estimator or callable, optional
        By default: k-means, Gaussian mixtures, Ward and single linkage, HDBSCAN's tree and spectral
        clustering, on the columns as given and, where their units differ, standardised.
    k : sequence of int, or int
        The numbers of clusters to try.
    rng : int or Generator, optional
    gap : bool or int, optional
        Whether to compute the gap statistic, or from how many reference tables (True is 10). By default it
        is computed for a given clusterer swept over k, under the Euclidean metric.
    stability : bool
        Whether to add the prediction strength at each value, from refits on halves of the rows.
    max_rows : int, optional
        The most rows to fit; the labels are carried to the rest. 2,000 by default, 5,000 for a given clusterer.
    tendency : Tendency, optional
        The result of `tendency(X)`, if it is at hand.
    **params
        The clusterer's own parameters. One that is given as a list is swept in place of k.

    Examples
    --------
    >>> import numpy as np, clustervet as cv
    >>> X = np.random.default_rng(0).normal(size=(300, 2)) + np.repeat([[0, 0], [9, 0], [0, 9]], 100, axis=0)
    >>> choice = cv.choose_k(X, rng=0)
    >>> choice.k, choice.elbows
    (3, [3])
    >>> cv.choose_k(X, "dbscan", eps=[0.1, 1.5, 10], rng=0).value
    1.5
    """
    space, rng = as_space(X, metric), as_generator(rng)
    if clusterer is None and params:
        raise InputError(
            f"{', '.join(params)} can be set only for a given clusterer. Name one, or leave it out."
        )
    rows = some_rows(
        space.n, (MAX_ROWS if clusterer is None else _SWEEP_ROWS) if max_rows is None else max_rows, rng
    )
    if clusterer is None:
        search = search_pool(space, rows, as_ks(k, len(rows)), rng)
    else:
        search = search_sweep(space, rows, as_sweep(clusterer, k, params, space, X, len(rows)), rng)
    test = tendency or groups.tendency(space, rng=rng.spawn(1)[0], repeats=1, n_resamples=0)
    answer, reason = decide(search.candidates, test)
    view = answer.view or views_of(space, search.rows, rng)[0]
    labels = carried(space, search.rows, answer.labels, view, rng)

    sweep, sample = search.sweep, space.subset(search.rows)
    path = [answer if clusterer is None and best.k == answer.k else best for best in search.best]
    curves = index_curves(sample, search.traced)
    if sweep.parameter != "k":
        curves.pop("sse", None)  # it can be read only against k
    if references := _references(gap, clusterer is not None, sweep.parameter, space):
        curves["gap"], curves["gap_se"] = gap_statistic(sample, sweep, references, rng)
    if clusterer is not None and not all(math.isnan(candidate.bic) for candidate in path):
        curves["bic"] = np.array([candidate.bic for candidate in path])
    if stability:
        curves["stability"] = stability_curve(sample, sweep, search.traced, rng)
    return Choice(
        k=answer.k,
        method=answer.method,
        verdict=f"{_headline(answer)} {reason}",
        parameter=sweep.parameter,
        value=sweep.values[path.index(answer)],
        merit=shown_merit(answer),
        pvalue=test.pvalue,
        elbows=elbows(sweep.values, curves["sse"]) if "sse" in curves else [],
        choices=choices(sweep.values, [candidate.k for candidate in path], curves),
        curves=_table(search, path, curves, pooled=clusterer is None),
        shortlist=shortlist(answer, reason, search.candidates),
        notes=(*search.notes, *_notes(search, answer, len(rows), space.n, "gap" in curves)),
        total_rows=space.n,
        labels=labels,
        labellings=np.array([candidate.labels for candidate in path]),
        rows=search.rows,
    )


def _references(gap: bool | int | None, given: bool, parameter: str, space: Space) -> int:
    """How many reference tables the gap statistic draws: 0 to leave it out."""
    possible = parameter == "k" and space.metric in ("euclidean", "sqeuclidean")
    if gap is None:
        return REFERENCES if given and possible and not isinstance(space, SparseVectors) else 0
    if gap and not possible:
        raise InputError("The gap statistic needs a sweep over k and the Euclidean metric. Leave gap out.")
    return REFERENCES if gap is True else check_count("gap", gap, 2) if gap else 0


def _headline(answer: Candidate) -> str:
    return (
        f"{answer.k} clusters, by {answer.method}."
        if answer.k > 1
        else ("No cluster.", "One cluster.")[answer.k]
    )


def _table(search: Search, path: list[Candidate], curves: dict[str, Floats], pooled: bool) -> Table:
    columns: dict[str, Any] = {search.sweep.parameter: search.sweep.values}
    if search.sweep.parameter != "k":
        columns["clusters"] = [candidate.k for candidate in path]
    failed = [math.isnan(candidate.merit.score) for candidate in path]
    if any(candidate.noise for candidate in search.candidates):
        columns["noise"] = np.where(failed, math.nan, [candidate.noise for candidate in path])
    columns |= {"merit": [shown_merit(candidate) for candidate in path]} | curves
    if pooled:
        columns["method"] = [candidate.method for candidate in path]
    if any(failed):
        columns["note"] = [c.merit.reason if fails else "" for c, fails in zip(path, failed, strict=True)]
    return Table(columns, "The best merit at each k, and the indices of k-means" if pooled else "Criteria")


def _notes(search: Search, answer: Candidate, sampled: int, total: int, has_gap: bool) -> list[str]:
    sweep, fitted = search.sweep, len(search.rows)
    at_end = sweep.parameter == "k" and len(sweep.values) > 1 and sweep.values[-1] == answer.k < fitted
    notes = {
        f"Fitted on {sampled:,} of the {total:,} rows, drawn at random, with the labels carried to the rest; "
        "max_rows sets how many.": sampled < total,
        f"{sampled - fitted:,} repeated rows were counted once.": fitted < sampled,
        "The columns' spreads differ, and the clusters were clearer with each column standardised.": (
            answer.k > 1 and answer.view is not None and answer.view.standardised
        ),
        "The answer is the largest k that was tried. Try a wider range.": at_end,
        f"The gap statistic comes from {GAP_ROWS:,} rows.": has_gap and fitted > GAP_ROWS,
        "In the indices, noise joins the nearest cluster and the value is worsened by its share.": any(
            candidate.noise for candidate in search.candidates
        ),
    }
    return [note for note, applies in notes.items() if applies]

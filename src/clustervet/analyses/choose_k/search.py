"""The two searches, over the default pool and over a given clusterer, brought to one form."""

import math
from dataclasses import dataclass, replace

import numpy as np

from clustervet.analyses.choose_k.decision import Candidate, best_of, by_size
from clustervet.analyses.choose_k.pool import KMEANS, pool
from clustervet.analyses.choose_k.sweep import Fitted, Sweep
from clustervet.analyses.ranking import Merit, rank_labellings
from clustervet.analyses.ranking.merit import DEGENERATE
from clustervet.analyses.ranking.views import View, distinct_rows, views_of
from clustervet.analyses.subsample import successes
from clustervet.arrays import Ints
from clustervet.clusterers import as_clusterer
from clustervet.runtime.blocks import in_order
from clustervet.spaces import Space

WHOLE = "one cluster"


@dataclass(frozen=True, eq=False)
class Search:
    """The candidates on `rows`. `best` and `traced` have one entry for each value of the sweep."""

    sweep: Sweep
    rows: Ints
    candidates: list[Candidate]
    best: list[Candidate]
    traced: list[Ints]  # the labellings whose indices make the curves
    notes: list[str]


def search_pool(space: Space, rows: Ints, ks: list[int], rng: np.random.Generator) -> Search:
    """Every default method, in every view. Its curves are those of k-means on the data as given."""
    rows = distinct_rows(space, rows, rng)
    views = views_of(space, rows, rng)
    found = [_whole(views[0])] if ks[0] == 1 or len(rows) < max(ks[0], 2) else []
    if len(rows) > 1:
        tasks = list(zip(views, rng.spawn(len(views)), strict=True))
        for candidates in in_order(lambda task: pool(task[0], ks, task[1]), tasks, "Fitting"):
            found += candidates
    found = found or [_whole(views[0])]
    reached = sorted({candidate.k for candidate in found})
    at_each = [[candidate for candidate in found if candidate.k == k] for k in reached]
    traced = [next((c for c in some if c.method == KMEANS), some[0]).labels for some in at_each]
    sweep = Sweep(as_clusterer("kmeans", n_init=3), "k", reached)
    return Search(sweep, rows, found, [best_of(some) for some in at_each], traced, [])


def search_sweep(space: Space, rows: Ints, sweep: Sweep, rng: np.random.Generator) -> Search:
    """A given clusterer at each value. A fit that fails keeps its place, with its reason."""
    sample, notes = space.subset(rows), list[str]()
    fits = sweep.fits(sample, rng)
    trivial = sweep.parameter == "k" and sweep.values[0] == 1 < len(fits)  # one cluster never fails
    successes(fits[1:] if trivial else fits, "fits", notes)
    labellings = [by_size(fit.labels) if isinstance(fit, Fitted) else np.full(len(rows), -1) for fit in fits]
    merits, found = rank_labellings(sample, labellings, rng), []
    for value, fit, labels, merit in zip(sweep.values, fits, labellings, merits, strict=True):
        candidate = Candidate(str(sweep.at(value)), labels, merit)
        if isinstance(fit, Fitted):
            found.append(replace(candidate, bic=fit.bic))
        else:
            found.append(replace(candidate, merit=Merit(math.nan, f"Failed: {fit.reason}")))
    fitted = [candidate for candidate in found if not math.isnan(candidate.merit.score)]
    return Search(sweep, rows, fitted, found, labellings, notes)


def _whole(view: View) -> Candidate:
    return Candidate(WHOLE, np.zeros(len(view.points), np.intp), Merit(DEGENERATE, ""), view=view)

"""The two searches, over the pool and over a given clusterer, brought to one form."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from clustervet.analyses.subsample import successes
from clustervet.arrays import Ints
from clustervet.clusterers import Candidate, Pool, as_clusterer
from clustervet.clusterers.segments import TRIMMED, segments
from clustervet.clusterers.sweep import FIRST_KS, Fitted, Sweep
from clustervet.evidence import Judge
from clustervet.geometry import FEWEST_ROWS, by_size
from clustervet.runtime.replicates import Failure


@dataclass(frozen=True, eq=False)
class Search:
    """The candidates, and the curves that show them.

    `path`, `traced` and `bics` have one entry for each value of the sweep: its candidate, the labels of `rows` whose
    indices are drawn, and the model's BIC. `everything` gives candidates' labels for all rows.
    """

    candidates: list[Candidate]
    everything: Callable[[Sequence[Candidate]], list[Ints]]
    sweep: Sweep
    rows: Ints
    path: list[Candidate | Failure]
    traced: list[Ints]
    bics: list[float]
    notes: list[str]
    on_all_rows: bool = False


def whole(judge: Judge) -> Candidate:
    labels = np.zeros(len(judge.geometry.rows), np.intp)
    return Candidate(as_clusterer("kmeans", k=1, view="given"), labels, judge.assess(labels), 1)


def search_pool(
    pool: Pool, candidates: list[Candidate], levels: list[Candidate], ks: Sequence[int] | None
) -> Search:
    """The best candidate at each k, where a level comes first. The curves are those of k-means, as given."""
    chosen = {level.k: level for level in levels}
    path: list[Candidate | Failure] = []
    traced, reached = [], sorted({*chosen, *(c.k for c in candidates if ks or c.k in FIRST_KS)})
    for k in reached:
        same_k = [candidate for candidate in candidates if candidate.k == k]
        best = chosen.get(k) or max(same_k, key=lambda candidate: candidate.assessment.score)
        path.append(best)
        traced.append(
            next(
                (c for c in same_k if c.clusterer.name == "kmeans" and c.clusterer.params["k"] == k), best
            ).labels
        )
    sweep, geometry = Sweep(as_clusterer("kmeans", n_init=3), "k", reached), pool.geometry
    return Search(candidates, partial(_propagated, pool.judge), sweep, geometry.rows, path, traced, [], [])


def search_sweep(judge: Judge, sweep: Sweep, on_all_rows: bool, widen: bool, seed: int) -> Search:
    """A given clusterer at each value. A fit that fails keeps its place, with its reason.

    With `widen`, the range of k doubles for as long as the best clustering lies near its end.
    """
    geometry, notes = judge.geometry, list[str]()
    space = geometry.space if on_all_rows else geometry.space.subset(geometry.rows)
    fits, path = list[Fitted | Failure](), list[Candidate | Failure]()
    while values := sweep.values[len(fits) :]:
        for value, fit in zip(values, replace(sweep, values=values).fits(space, seed), strict=True):
            fits.append(fit._replace(labels=by_size(fit.labels)) if isinstance(fit, Fitted) else fit)
            path.append(_judged(judge, sweep, value, fits[-1], on_all_rows))
        merits = [one.assessment.information if isinstance(one, Candidate) else 0 for one in path]
        if widen and max(merits) > 0 and np.argmax(merits) >= 0.75 * len(path):
            sweep = replace(
                sweep, values=list(range(1, max(min(2 * len(path), space.n // FEWEST_ROWS), len(path)) + 1))
            )
    trivial = sweep.parameter == "k" and sweep.values[0] == 1 < len(fits)  # one cluster never fails
    successes(fits[1:] if trivial else fits, "fits", notes)

    fitted = {
        one.clusterer: fit.labels
        for one, fit in zip(path, fits, strict=True)
        if isinstance(one, Candidate) and isinstance(fit, Fitted)
    }
    shown = np.arange(space.n) if space.n <= len(geometry.drawn) else geometry.rows
    return Search(
        candidates=[one for one in path if isinstance(one, Candidate)],
        everything=(lambda some: [fitted[one.clusterer] for one in some])
        if on_all_rows
        else partial(_propagated, judge),
        sweep=sweep,
        rows=shown if on_all_rows else geometry.rows,
        path=path,
        traced=[fit.labels[shown] if isinstance(fit, Fitted) else np.full(len(shown), -1) for fit in fits],
        bics=[fit.bic if isinstance(fit, Fitted) else math.nan for fit in fits],
        notes=notes,
        on_all_rows=on_all_rows,
    )


def _judged(
    judge: Judge, sweep: Sweep, value: object, fit: Fitted | Failure, on_all_rows: bool
) -> Candidate | Failure:
    if isinstance(fit, Failure):
        return fit
    labels = judge.geometry.read(fit.labels) if on_all_rows else fit.labels
    return Candidate(sweep.at(value), labels, judge.assess(labels), int(fit.labels.max()) + 1)


def _propagated(judge: Judge, candidates: Sequence[Candidate]) -> list[Ints]:
    if all(one.clusterer.name == TRIMMED for one in candidates):  # its centres label all rows
        ks = [one.clusterer.params["k"] for one in candidates]
        labels = {k: segments(judge.geometry, k) for k in set(ks)}
        return [labels[k] for k in ks]
    views = judge.geometry.views
    view = next(
        (one.assessment.view for one in candidates if one.assessment.view), views[0] if views else None
    )
    return judge.geometry.propagate([candidate.labels for candidate in candidates], view)

"""Fit the constants of `clustervet.evidence.model`.

One loss has three parts: whether two adjacent clusters hold different known classes; the adjusted Rand index of the
clustering with the most merit; and whether the table has groups at all. Quantiles of other tables without groups
then place the p-values.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.tasks import WITHOUT_GROUPS, score
from clustervet.analyses.choose_k.levels import distinct
from clustervet.clusterers import Pool, kmeans
from clustervet.evidence import Judge
from clustervet.evidence.measures import Measures
from clustervet.evidence.model import MODEL, USUAL_ROWS
from clustervet.geometry import Geometry
from clustervet.spaces import as_space

FITTED = ("intercept", "valley", "hollow", "bend", "path", "saddle", "cut", "contrast", "rows", "places")
# The share of tables without groups, or of their slices, that may pass each bar. The last three add up.
FALSE_ALARMS = {"stands": 0.12, "island": 0.05, "given": 0.015, "searched": 0.016, "joint": 0.004}
# What each kind of task counts, shared evenly among its tasks: for boundaries, for the pick, and for the test.
WEIGHTS = {
    "real": (0.25, 0.9, 0.18),
    "parts": (0.15, 0.6, 0.09),
    "suite": (0.1, 0.6, 0.21),
    "shapes": (0.1, 0.45, 0.09),
    "generated": (0.1, 0.45, 0.18),
    "structureless": (0.26, 0, 2.15),
    "gaussian": (0.02, 0, 0.1),
    "single": (0.02, 0, 0.09),
}
UNSEEN = 0.05  # of tables with classes, the share that no test could tell from one group


class Survey(NamedTuple):
    """A task's candidates as assessments, with their scores and how far each boundary parts known classes."""

    kind: str
    fold: int
    candidates: list
    scores: list
    parted: list
    slices: list  # k-means on a table without groups
    roundest: list


def survey(task):
    judge = Judge(Geometry(as_space(task.X, task.metric)))
    pool = Pool(judge)
    references = task.references[:, judge.geometry.rows]
    found = [one for one in distinct(list(pool)) if len(one.assessment.pairs)]
    ks = (2, 3, 5, 8) if task.kind in WITHOUT_GROUPS else ()
    slices = [judge.assess(judge.geometry.read(kmeans(task.numbers, k, 0, 2))) for k in ks]
    return Survey(
        task.kind,
        task.fold,
        [replace(one.assessment, view=None) for one in found],
        [score(references, one.labels) for one in found],
        [_parted(references, one.assessment) for one in found],
        [replace(one, view=None) for one in slices],
        [replace(one.assessment, view=None) for one in pool.roundest],
    )


def _parted(references, found):
    """For each boundary, from 0 if both sides hold the same classes to 1 if they hold different ones."""
    distances = []
    for truth in references:
        counts = np.zeros((found.k, truth.max() + 2))
        np.add.at(counts, (found.labels, truth), found.labels >= 0)
        shares = counts[:, :-1] / np.maximum(counts[:, :-1].sum(axis=1, keepdims=True), 1)
        distances.append(np.abs(np.subtract(*shares[found.pairs.T])).sum(axis=1) / 2)
    return np.clip(2 * np.mean(distances, axis=0) - 0.5, 0, 1)


def fit(surveys, nulls, start=MODEL):
    """The `nulls` are fresh tables without groups: the weights have learnt to pass over those in `surveys`."""
    surveys, model = [one for one in surveys if one.candidates], start
    steepness = [0.0, 2.0]  # of the test's own logistic curve
    for _ in range(2):  # which boundaries decide depends on the weights, so they are found again
        loss, scales = _loss(surveys, model), np.maximum([abs(getattr(start, name)) for name in FITTED], 1)
        first = [*([getattr(model, name) for name in FITTED] / scales), *steepness]
        best = minimize(
            lambda x, loss=loss, scales=scales: loss(_with(start, x[:-2] * scales), *x[-2:]),
            first,
            method="L-BFGS-B",
            options={"maxiter": 25, "eps": 1e-4},
        ).x
        model, steepness = _with(start, (best[:-2] * scales).round(2)), best[-2:]
    return _calibrated([one for one in nulls if one.candidates], model)


def _with(model, values):
    return replace(model, **dict(zip(FITTED, values.tolist(), strict=True)))


def _loss(surveys, deciding):
    """The loss as a function of a model, over the boundaries that decide under the model `deciding`."""
    found = [replace(one, model=deciding) for own in surveys for one in own.candidates]
    parts = np.concatenate([one.parts for one in found])
    owner = np.repeat(np.arange(len(found)), [len(one.pairs) for one in found])[parts > 0]
    task = np.repeat(np.arange(len(surveys)), [len(own.candidates) for own in surveys])
    measures = Measures(*np.hstack([one.measures for one in found])[:, parts > 0])
    parted = np.concatenate([truth for own in surveys for truth in own.parted])[parts > 0]
    scores, parts = np.concatenate([own.scores for own in surveys]), parts[parts > 0]
    entropies = np.array([one.entropy for one in found])
    places = np.log([len(own.candidates[0].labels) / USUAL_ROWS for own in surveys])
    kinds = [own.kind for own in surveys]
    for_pairs, for_picks, for_tests = np.array(
        [np.divide(WEIGHTS[kind], kinds.count(kind)) for kind in kinds]
    ).T
    pair_weights = np.sqrt(measures.rows) / np.bincount(owner)[owner]
    pair_weights *= (for_pairs / np.bincount(task[owner], pair_weights))[task[owner]]
    has_groups, firsts = ~np.isin(kinds, WITHOUT_GROUPS), np.searchsorted(task, np.arange(len(surveys)))

    def loss(model, offset, slope):
        odds = model.log_odds(measures)
        mistakes = pair_weights @ (np.logaddexp(0, odds) - parted * odds)
        merits = entropies - np.bincount(owner, parts * 2 * expit(-odds))
        chances = np.exp((merits - np.maximum.reduceat(merits, firsts)[task]) / model.temperature)
        agreement = for_picks @ (np.bincount(task, chances * scores) / np.bincount(task, chances))
        evidence = np.bincount(owner, parts * np.exp(model.sharpness * odds.clip(max=30)))
        strengths = np.log(np.maximum.reduceat(evidence, firsts)) / model.sharpness - model.places * places
        called = offset + slope * strengths
        errors = np.where(has_groups, -np.log(UNSEEN + (1 - UNSEEN) * expit(called)), np.logaddexp(0, called))
        return mistakes - agreement + for_tests @ errors

    return loss


def _calibrated(nulls, model):
    searched = [
        max(replace(one, model=model).strength for one in own.candidates)
        - model.places * np.log(len(own.candidates[0].labels) / USUAL_ROWS)
        for own in nulls
    ]
    slices = [replace(one, model=model) for own in nulls for one in own.slices if len(one.pairs)]
    weakest = np.concatenate([one.log_odds[one.weakest[one.sizes >= model.enough_rows]] for one in slices])
    model = replace(model, stands=_bar(weakest, "stands"))
    joint = [
        max((replace(one, model=model).joint_evidence for one in own.roundest), default=0) for own in nulls
    ]
    island, given = [one.strength for one in slices], [one.given_strength for one in slices]
    values = {"island": island, "given": given, "searched": searched, "joint": joint}
    return replace(model, **{name: _bar(own, name) for name, own in values.items()})


def _bar(values, name):
    return round(float(np.quantile(values, 1 - FALSE_ALARMS[name])), 2)

"""What is lost when each constant of `clustervet.evidence.model` in turn is made neutral.

The candidates are made once and weighed again, so the pick is the one before mending.
"""

import math
from dataclasses import fields, replace

import numpy as np
import pandas as pd

from benchmarks.tables import print_header, print_row
from benchmarks.tasks import score
from clustervet.analyses.choose_k.decision import credible
from clustervet.analyses.choose_k.levels import levels_around, most_agreeable
from clustervet.clusterers import Pool, kmeans
from clustervet.clusterers.pool import strongest_of
from clustervet.evidence import LEVEL, Grade, Judge, settled
from clustervet.evidence.model import MODEL
from clustervet.geometry import Geometry
from clustervet.spaces import as_space

KINDS = ("real", "suite", "generated", "structureless")
# Any other is neutral at 0.
NEUTRAL = {
    "island": -math.inf,
    "given": math.inf,
    "joint": math.inf,
    "sharpness": 1,
    "bars": (0,),
    "temperature": 1e-6,
}
MODELS = {"nothing": MODEL} | {
    field.name: replace(MODEL, **{field.name: NEUTRAL.get(field.name, 0)}) for field in fields(MODEL)
}


def without_each(task):
    """For each model, the figures that this kind of task bears on."""
    judge = Judge(Geometry(as_space(task.X, task.metric)))
    pool, rows, has_groups = Pool(judge), judge.geometry.rows, task.kind != "structureless"
    labels = task.references[0] if has_groups else kmeans(task.numbers, 5, 0, 2)
    candidates, given, figures = [one for one in pool if one.k > 1], judge.assess(labels[rows]), {}
    halved, between = _halved(judge, labels[rows])
    for name, model in MODELS.items():
        weighed, roundest = (
            [one._replace(assessment=replace(one.assessment, model=model)) for one in some]
            for some in (candidates, pool.roundest)
        )
        own, found = replace(given, model=model), strongest_of(weighed, roundest)[0] <= LEVEL
        passes, judge.model = own.pvalue(searched=False) <= LEVEL, model
        own, confirmed = settled(judge, own), found or passes
        figures[name] = {
            "groups found" if has_groups else "false alarms": found,
            "true classes' support" if has_groups else "slices' support": own.support * confirmed,
        }
        if has_groups:
            figures[name]["true classes cut"] = (own.cluster_grades == Grade.CUT).mean()
            figures[name]["true classes pass their own test"] = passes
        if task.kind == "generated" and len(between):
            figures[name]["halves of a class stand"] = (
                replace(halved, model=model).grades[between[0]] >= Grade.TOUCHING
            )
        if task.kind in ("real", "suite"):
            different = credible(weighed)
            pick = most_agreeable(different)
            levels = [score(task.references[:, rows], one.labels) for one in levels_around([pick], different)]
            figures[name][f"pick, {task.kind}"] = found * score(task.references[:, rows], pick.labels)
            figures[name][f"level, {task.kind}"] = found * max(levels)
    return pd.DataFrame.from_dict(figures, orient="index", dtype=float)


def _halved(judge, labels):
    """The labels with their largest class cut in two by k-means, and the place of that boundary."""
    largest, codes = labels == np.bincount(labels[labels >= 0]).argmax(), np.where(labels < 0, -1, labels + 2)
    codes[largest] = kmeans(judge.geometry.values[largest], 2, 0, 2)
    found = judge.assess(codes)
    return found, np.flatnonzero((found.codes[found.pairs] < 2).all(axis=1))


def print_losses(tables):
    means = pd.concat(tables).groupby(level=0, sort=False).mean()
    print_header("without", *means)
    print_row("nothing", *(f"{value:.3f}" for value in means.loc["nothing"]))
    for name, changes in (means - means.loc["nothing"]).iloc[1:].iterrows():
        print_row(f"`{name}`", *(f"{change:+.3f}" * (abs(change) >= 0.0005) for change in changes))

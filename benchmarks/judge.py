"""How often the verdict and the choice of clustering are right, beside the usual recipes.

    python -m benchmarks.judge CORPUS SUITE [--parts fit accuracy constants] [--draws N] [--save FILE] [--models FILE]

`fit` fits the constants without one fifth of the sources at a time; `accuracy` also measures the public functions on
those left out. `constants` shows what is lost without each. docs/accuracy.md describes the two folders.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import clustervet as cv
from benchmarks import ablation
from benchmarks.families import blobs
from benchmarks.fitting import FALSE_ALARMS, FITTED, fit, survey
from benchmarks.tables import print_header, print_row
from benchmarks.tasks import (
    FOLDS,
    WITHOUT_GROUPS,
    adjusted_rand,
    every_task,
    parts_of,
    score,
    seeded,
    structureless,
)
from clustervet.clusterers import as_clusterer, kmeans
from clustervet.evidence.model import MODEL
from clustervet.geometry.axes import principal_axes
from clustervet.spaces import as_space

PUBLIC = {"real": "real sets", "suite": "the suite", "shapes": "shapes"}
STATUSES = ("supported", "doubtful", "unsupported", "untested")
PARTS_OF_EACH, PLAIN_BLOBS = 5, 120


def in_parallel(function, items):
    return Parallel(-1)(delayed(function)(*item) for item in items)


def fitted_by_fold(options):
    """A model for each fold, which has seen none of its sources. Prints the fit to all beside the one in use."""
    tasks = every_task(options.corpus, options.suite, options.draws, "fit")
    nulls = structureless(2 * options.draws, "calibrate")
    parts = [part for task in tasks if task.kind == "real" for part in parts_of(task, PARTS_OF_EACH)]
    surveys = in_parallel(survey, [(task,) for task in (*tasks, *parts)])
    nulls = in_parallel(survey, [(task,) for task in nulls])
    models = [
        fit(*([one for one in own if one.fold != fold] for own in (surveys, nulls))) for fold in range(FOLDS)
    ]
    overall = fit(surveys, nulls)
    print_header("constant", "in use", "fitted to all", "lowest fold", "highest fold")
    for name in (*FITTED, *FALSE_ALARMS):
        values = [getattr(model, name) for model in models]
        shown = getattr(MODEL, name), getattr(overall, name), min(values), max(values)
        print_row(name, *(f"{value:.2f}" for value in shown))
    if options.models:
        options.models.write_text(json.dumps([asdict(model) for model in models]))
    return models


def vet(X, labels, metric, seed=0):
    report = cv.vet(X, labels, metric=metric, indices="silhouette", rng=seed)
    if report.evidence.failures:
        raise RuntimeError(report.evidence.failures)
    return report


def measured(task, model):
    with patch("clustervet.evidence.model.MODEL", model):
        found = _without_groups(task) if task.kind in WITHOUT_GROUPS else _with_groups(task)
    return {"kind": task.kind, "family": task.family, "name": task.name, **found}


def _without_groups(task):
    slices = kmeans(task.numbers, int(seeded(task.name).choice([2, 3, 5, 8])), 0, 2)
    report = vet(task.scaled, slices, task.metric)
    return {"found": report.evidence.tendency.clustered, "slices": report.verdict.status}


def _with_groups(task):
    free = vet(task.X, None, task.metric)
    choice, true = free.evidence.choice, vet(task.scaled, task.references[0], task.metric).verdict
    found = {
        "found": free.evidence.tendency.clustered,
        "`choose_k`": score(task.references, choice.labels),
        "its best level": max(score(task.references, level.labels) for level in choice.levels),
        "own": free.verdict.status if choice.k > 1 else None,
        "true": true.status,
        "true support": true.support,
        **{name: score(task.references, labels) for name, labels in usual_recipes(task).items()},
    }
    if task.fine is not None:
        fine = vet(task.scaled, task.fine, task.metric).verdict
        found |= {"fine": fine.status, "higher": true.support > fine.support}
    order = seeded(task.name).permutation(len(task.X))
    for name, rows in (("shuffled", order), ("nine tenths", order[len(order) // 10 :])):
        again = vet(task.X.take(rows, axis=0), None, task.metric, seed=1)
        alike = adjusted_rand(free.labels[rows], again.labels) >= 0.8
        found[name] = alike and again.verdict.status == free.verdict.status
    return found


def usual_recipes(task):
    from sklearn.cluster import HDBSCAN
    from sklearn.mixture import GaussianMixture

    X = task.numbers
    scores = (X - X.mean(axis=0)) @ principal_axes(X, 50)
    means = [kmeans(X, k, 0, 3) for k in range(2, 21)]
    mixtures = (GaussianMixture(k, random_state=0).fit(scores[:, :10]) for k in range(1, 21))
    space = as_space(scores)
    return {
        "Leiden, resolution 0.3": as_clusterer("leiden", resolution=0.3).labels(space, 0),
        "Leiden, resolution 1": as_clusterer("leiden", resolution=1.0).labels(space, 0),
        "k-means, by silhouette": max(means, key=lambda labels: cv.silhouette(X, labels).value),
        "mixtures, by BIC": min(mixtures, key=lambda one: one.bic(scores[:, :10])).predict(scores[:, :10]),
        "HDBSCAN": HDBSCAN(15, copy=True).fit_predict(scores) + 1,
    }


def has_exact_k(draw):
    """2 to 16 Gaussians, the closest 6 to 12 standard deviations apart, in 2 to 100 columns and up to 30,000 rows."""
    rng = seeded("plain blobs", draw)
    k, (d, n) = rng.integers(2, 17), np.exp(rng.uniform(np.log([2, 400]), np.log([101, 30_001]))).astype(int)
    return cv.choose_k(blobs(rng, n, d, k, rng.choice([6, 8, 12]))[0]).k == k


def of_all(flags):
    return f"{flags.astype(bool).sum()} of {len(flags)}"


def print_accuracy(table):
    kinds = {kind: table[table.kind == kind] for kind in (*PUBLIC, *WITHOUT_GROUPS)}
    public, recipes = [kinds[kind] for kind in PUBLIC], list(table.loc[:, "Leiden, resolution 0.3":"HDBSCAN"])
    print_header("mean adjusted Rand", *(f"{title} ({len(kinds[kind])})" for kind, title in PUBLIC.items()))
    for name in ("`choose_k`", "its best level", *recipes):
        print_row(name, *(f"{own[name].mean():.3f}" for own in public))

    print_header("", *PUBLIC.values())
    print_row("`tendency` finds groups", *(of_all(own.found) for own in public))
    print_row("the same answer with another seed and row order", *(of_all(own.shuffled) for own in public))
    print_row("the same answer on nine tenths of the rows", *(of_all(own["nine tenths"]) for own in public))

    print_header("labels", *STATUSES)
    vetted = {f"true classes, {title}": kinds[kind]["true"] for kind, title in PUBLIC.items()}
    vetted |= {
        "`vet`'s own pick of several clusters, all three": table.own.dropna(),
        "over-fine Leiden, real sets": kinds["real"].fine,
        "k-means on a real single group": kinds["single"].slices,
        "k-means on a Gaussian shaped like a real set": kinds["gaussian"].slices,
        "k-means on generated tables without groups": kinds["structureless"].slices,
    }
    for name, statuses in vetted.items():
        print_row(name, *(int((statuses == status).sum()) for status in STATUSES))
    print("\nSupport is higher for true classes than for over-fine labels:", of_all(kinds["real"].higher))

    print_header("`tendency` finds groups in", "")
    for kind in WITHOUT_GROUPS:
        print_row(kind, of_all(kinds[kind].found))
    for family, own in kinds["structureless"].groupby("family").found:
        if own.any():
            print_row(f"structureless: {family}", of_all(own))


def run_accuracy(options):
    models = fitted_by_fold(options)
    tasks = every_task(options.corpus, options.suite, options.draws, "measure")
    measurable = [(task, models[task.fold]) for task in tasks if task.kind != "generated"]
    table = pd.DataFrame(in_parallel(measured, measurable))
    if options.save:
        table.to_csv(options.save, index=False)
    print_accuracy(table)
    exact = in_parallel(has_exact_k, [(draw,) for draw in range(PLAIN_BLOBS)])
    print("\nPlain blobs get their exact k:", of_all(np.array(exact)))


def run_constants(options):
    tasks = every_task(options.corpus, options.suite, max(options.draws // 2, 1), "measure")
    tasks = [(task,) for task in tasks if task.kind in ablation.KINDS]
    ablation.print_losses(in_parallel(ablation.without_each, tasks))


PARTS = {"fit": fitted_by_fold, "accuracy": run_accuracy, "constants": run_constants}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="folder of real sets")
    parser.add_argument("suite", type=Path, help="folder of sets from the clustering benchmark suite")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=["accuracy", "constants"])
    parser.add_argument("--draws", type=int, default=16, help="tables from each generated family")
    parser.add_argument("--save", type=Path, help="a CSV file for each set's figures")
    parser.add_argument("--models", type=Path, help="a JSON file for each fold's constants")
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments)

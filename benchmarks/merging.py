"""What `merge` makes of over-fine labels, true classes, sliced Gaussians and real single groups.

    python -m benchmarks.merging CORPUS [--models FILE]

It has no constants but the judge's. Given the models that `benchmarks.judge --models` saved, each set is merged with
the constants that were fitted without its source.
"""

import argparse
import json
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import clustervet as cv
from benchmarks.tables import print_header, print_row
from benchmarks.tasks import FOLDS, corpus, score, seeded
from clustervet.clusterers import kmeans
from clustervet.evidence.model import MODEL, Model

SLICED_CLASSES, SLICED_ROWS = 3, 40


def halves(task):
    """Tables in which one class is a Gaussian of its covariance, cut in two by k-means; with the halves' labels."""
    classes, rng = task.references[0], seeded(task.name, "halves")
    large = np.flatnonzero(np.bincount(classes[classes >= 0]) >= SLICED_ROWS)
    for one in rng.permutation(large)[: SLICED_CLASSES * (task.metric != "gower")]:
        rows, X, labels = np.flatnonzero(classes == one), task.numbers.copy(), classes.copy()
        centre = X[rows].mean(axis=0)
        X[rows] = centre + rng.normal(size=(len(rows), len(rows))) @ (X[rows] - centre) / np.sqrt(len(rows))
        labels[rows[kmeans(X[rows], 2, 0, 3) == 1]] = classes.max() + 1
        yield X, labels, (one, classes.max() + 1)


def measured(task):
    """Pairs of what was measured and its value."""
    fine = cv.merge(task.scaled, task.fine, metric=task.metric)
    if task.kind == "single":
        yield "real single groups made whole", fine.k == 1
        return
    true = cv.merge(task.scaled, task.references[0], metric=task.metric)
    yield "adjusted Rand of the over-fine labels", score(task.references, task.fine)
    yield "the same, merged", score(task.references, fine.labels)
    yield "adjusted Rand of the true classes, merged", score(task.references, true.labels)
    for result in (fine, true):
        findings = cv.vet(task.scaled, result.labels, metric=task.metric, indices="silhouette").findings
        yield "merged labels in which vet finds clusters to join", any(f.code == "joined" for f in findings)
    for X, labels, (one, other) in halves(task):
        mapping = cv.merge(X, labels).mapping
        yield "k-means halves of a Gaussian class joined again", mapping[one] == mapping[other]


def main(folder, models):
    rows = []
    for task in corpus(folder):
        if task.kind != "shapes":
            with patch("clustervet.evidence.model.MODEL", models[task.fold]):
                rows += measured(task)
    print_header("", "")
    for name, values in pd.DataFrame(rows, columns=["name", "value"]).groupby("name", sort=False).value:
        counts = isinstance(values.iloc[0], bool | np.bool_)
        print_row(name, f"{values.sum()} of {len(values)}" if counts else f"{values.mean():.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="folder of real sets")
    parser.add_argument("--models", type=Path, help="a JSON file with each fold's constants")
    options = parser.parse_args()
    saved = options.models and [Model(**one) for one in json.loads(options.models.read_text())]
    main(options.corpus, saved or [MODEL] * FOLDS)

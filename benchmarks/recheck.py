"""How often `recheck` is right on random halves of labelled sets, and how fast it labels.

python -m benchmarks.recheck CORPUS SUITE [--draws 3] [--salt 0] [--each]
python -m benchmarks.recheck --speed
"""

import argparse
import time

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier

import clustervet as cv
from benchmarks.tables import print_header, print_row, print_table
from benchmarks.tasks import corpus, generated, seeded, suite

FEWEST = 20  # rows in both halves, of a class that is taken out of one
MOST_ROWS = 4000
NUDGE = 0.02  # of each column's standard deviation


def trial(task, draw, salt):
    """One split into halves: as it is, nudged, and with one class taken out of either half."""
    rng, classes = seeded(task.name, draw, salt), task.references[0]
    rows = rng.permutation(np.flatnonzero(classes >= 0))[:MOST_ROWS]
    old, new = np.array_split(rows, 2)

    def recheck(old, new, shift=None):
        X_new = task.scaled.take(new, axis=0)
        X_new = X_new if shift is None else X_new + shift
        return cv.recheck(task.scaled.take(old, axis=0), classes[old], X_new, metric=task.metric)

    same = recheck(old, new)
    peer = KNeighborsClassifier(10).fit(task.numbers[old], classes[old]).predict(task.numbers[new])
    found = {
        "holds": same.holds,
        "ours": np.mean(same.labels == classes[new]),
        "peer": np.mean(peer == classes[new]),
    }
    if task.metric != "gower":
        found["nudged"] = recheck(old, new, NUDGE * task.scaled.std(axis=0)).holds
    sizes = np.bincount(classes[rows])
    if np.count_nonzero(sizes) > 1 and sizes.max() >= FEWEST:
        chosen = rng.choice(np.flatnonzero(sizes >= FEWEST))
        gone, added = recheck(old, new[classes[new] != chosen]), recheck(old[classes[old] != chosen], new)
        found |= {
            "gone": not gone.holds,
            "called gone": "gone" in gone.clusters["status"][gone.clusters["cluster"] == chosen],
            "new": not added.holds,
            "called new": bool(len(added.new_groups)),
        }
    return {"kind": task.kind, "name": task.name} | {name: float(value) for name, value in found.items()}


def accuracy(tasks, draws, salt, each):
    trials = pd.DataFrame([trial(task, draw, salt) for task in tasks for draw in range(draws)])
    sets = trials.groupby(["kind", "name"], sort=False).mean()
    sets["accuracy"] = sets.pop("ours") / sets.pop("peer")
    if each:
        print_table(["set", *sets], ([name, *row] for (_, name), row in sets.iterrows()))
    print_header("sets", "count", *sets, "least accuracy")
    for kind, own in [*sets.groupby("kind", sort=False), ("all", sets)]:
        print_row(kind, len(own), *own.mean(), own["accuracy"].min())


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def classify(X, labels, X_new):
    return KNeighborsClassifier(10).fit(X, labels).predict(X_new)


def speed(new_rows=1_000_000):
    """Eight overlapping Gaussians in 16 columns. The time of `recheck` is that of the whole call."""
    print_header("old rows", "recheck, s", "classifier, s", "accuracy", "the classifier's", "holds")
    for old_rows in (1000, 5000, 20_000):
        rng = seeded("speed", old_rows)
        labels = rng.integers(8, size=old_rows + new_rows)
        X = rng.normal(size=(8, 16))[labels] + rng.normal(size=(len(labels), 16))
        cv.recheck(X[:500], labels[:500], X[500:1000])  # compiles the kernels
        arguments, truth = (X[:old_rows], labels[:old_rows], X[old_rows:]), labels[old_rows:]
        (result, ours), (peer, theirs) = timed(cv.recheck, *arguments), timed(classify, *arguments)
        right = (np.mean(found == truth) for found in (result.labels, peer))
        print_row(f"{old_rows:,}", f"{ours:.1f}", f"{theirs:.1f}", *right, result.holds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?")
    parser.add_argument("suite", nargs="?")
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--salt", type=int, default=0, help="other halves, and other generated tables")
    parser.add_argument("--each", action="store_true", help="a row for each set")
    parser.add_argument("--speed", action="store_true")
    options = parser.parse_args()
    if options.corpus:
        others = [*suite(options.suite), *generated(1, options.salt)] if options.suite else []
        accuracy([*corpus(options.corpus), *others], options.draws, options.salt, options.each)
    if options.speed:
        speed()


if __name__ == "__main__":
    main()

"""Time whole analyses and start-up against what users would run instead.

    python -m benchmarks.workflows [WORD ...]

Words pick the rows whose names contain one. Needs benchmarks/requirements.txt, and a quiet machine.
"""

import subprocess
import sys
import tempfile
from os import environ
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import clustervet as cv
from benchmarks.speed import blobs, texts
from benchmarks.timing import Race, run
from clustervet.clusterers.centres import kmeans

EXAMPLE = Path(__file__).parent.parent / "examples/customers.csv"


def atlas(rows, groups=60, columns=40, seed=0):
    """Like the principal components of a cell atlas: very unequal groups, in nine families."""
    rng = np.random.default_rng(seed)
    shares = 1 / np.arange(1, groups + 1) ** 1.2
    labels = rng.choice(groups, rows, p=shares / shares.sum())
    families = rng.normal(size=(9, columns)) * 2.5
    centres = families[np.arange(groups) % 9] + rng.normal(size=(groups, columns)) * 1.5
    X = centres[labels] + rng.normal(size=(rows, columns)) * rng.uniform(0.7, 1.2, groups)[labels, None]
    return (X / np.sqrt(1 + np.arange(columns) / 10)).astype(np.float32), labels


def graph_and_leiden(X):
    import igraph
    from pynndescent import NNDescent

    nearest = NNDescent(X, n_neighbors=15).neighbor_graph[0][:, 1:]
    graph = igraph.Graph(len(X), np.column_stack([np.arange(len(X)).repeat(14), nearest.ravel()]))
    return graph.community_leiden("modularity", n_iterations=2).membership


def on_an_atlas(analysis, rows, columns=40):
    """`analysis` must give back the groups."""
    X, groups = atlas(rows, columns=columns)
    graph_and_leiden(X[:5000])  # it compiles for long

    def check(labels):
        assert (found := adjusted_rand_score(groups, labels)) >= 0.99, found

    return Race(
        "pynndescent and one igraph Leiden run",
        lambda: graph_and_leiden(X),
        lambda: check(analysis(X, groups).labels),
        None,
    )


def merge_halves(X, groups):
    """The five largest groups come cut in two."""
    middles = np.array([X[groups == group, 0].mean() for group in range(5)])
    return cv.merge(X, np.where((groups < 5) & (X[:, 0] > middles[groups.clip(max=4)]), groups + 100, groups))


def run_report(table, options, first_time=False):
    with tempfile.TemporaryDirectory() as empty:
        env = environ | ({"NUMBA_CACHE_DIR": empty} if first_time else {})
        command = [sys.executable, "-m", "clustervet", "report", table, *options.split()]
        subprocess.run([*command, "-o", f"{empty}/r.html"], env=env, check=True, capture_output=True)


def wide_report():
    rng, folder = np.random.default_rng(0), tempfile.TemporaryDirectory()
    labels = rng.integers(0, 6, 2000)
    table = pd.DataFrame(rng.normal(size=(2000, 5000)) + 0.3 * rng.normal(size=(6, 5000))[labels])
    table.add_prefix("gene").assign(cluster=labels).round(4).to_csv(f"{folder.name}/wide.csv", index=False)
    return Race(
        "pandas, reading it alone",
        lambda: pd.read_csv(f"{folder.name}/wide.csv"),
        lambda: run_report(f"{folder.name}/wide.csv", "--labels cluster"),
        None,
    )


def first_report(first_time):
    imports = "import pandas, matplotlib.pyplot, sklearn.cluster, sklearn.metrics"
    return Race(
        "importing pandas, pyplot and scikit-learn",
        lambda: subprocess.run([sys.executable, "-c", imports], check=True),
        lambda: run_report(EXAMPLE, "--labels segment --truth known_class --scale standard", first_time),
        None,
    )


def fifty_labellings(rows):
    X, _ = blobs(rows)
    candidates = {
        f"{k}/{seed}": KMeans(k, n_init=1, max_iter=30, random_state=seed).fit_predict(X)
        for k in range(2, 27)
        for seed in range(2)
    }
    return Race(
        "50 calls of `evaluate`",
        lambda: [cv.evaluate(X, labels)["silhouette"] for labels in candidates.values()],
        lambda: [scores["silhouette"] for scores in map(cv.compare(X, candidates).scores.get, candidates)],
    )


def sparse_kmeans(rows):
    X = texts(rows)[0]
    return Race(
        "scikit-learn",
        lambda: KMeans(10, n_init=10, random_state=0).fit(X),
        lambda: kmeans(X, 10, np.random.default_rng(0)),
        None,
    )


# name: (target ratio, race)
RACES = {
    "choose_k, atlas of 100,000 x 40": (1, lambda: on_an_atlas(lambda X, _: cv.choose_k(X), 100_000)),
    "choose_k, atlas of 600,000 x 40": (5, lambda: on_an_atlas(lambda X, _: cv.choose_k(X), 600_000)),
    "merge, atlas of 70,000 x 50": (1, lambda: on_an_atlas(merge_halves, 70_000, 50)),
    "the README's report, first on a machine": (1 / 6, lambda: first_report(True)),
    "the README's report, later": (1 / 1.5, lambda: first_report(False)),
    "a report on a CSV of 2,000 x 5,000": (None, wide_report),
    "compare, 50 labellings of 20,000 rows": (5, lambda: fifty_labellings(20_000)),
    "compare, 50 labellings of 2,000 rows": (None, lambda: fifty_labellings(2000)),
    "k-means, sparse TF-IDF, 2,000 rows": (1, lambda: sparse_kmeans(2000)),
    "k-means, sparse TF-IDF, 20,000 rows": (1, lambda: sparse_kmeans(20_000)),
}


if __name__ == "__main__":
    run(RACES, sys.argv[1:])

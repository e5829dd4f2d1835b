"""How well does `choose_k` choose, beside the usual rules?

    python -m benchmarks.selection suite FOLDER    # a folder laid out like the clustering benchmark suite
    python -m benchmarks.selection wide            # the real tables that ship with scikit-learn
    python -m benchmarks.selection blobs [TRIALS]
    python -m benchmarks.selection structureless [TRIALS]
    python -m benchmarks.selection speed

FOLDER holds BATTERY/NAME.data.gz and BATTERY/NAME.labelsN.gz, as in github.com/gagolews/clustering-data-v1.
A labelling scores its best adjusted Rand index over a set's references, on the rows that they do not call noise.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import cut_tree, linkage
from sklearn import datasets
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import GaussianMixture

import clustervet as cv
from benchmarks.families import AWKWARD, BASIC, blobs
from clustervet.analyses.choose_k.curves import index_curves
from clustervet.analyses.choose_k.pool import KMEANS
from clustervet.analyses.choose_k.search import search_pool
from clustervet.spaces import as_space

KS = range(1, 21)
RULE_ROWS = 2000


def score(references, labels):
    return max(adjusted_rand_score(truth[truth > 0], labels[truth > 0]) for truth in references)


def by_bic(X):
    fits = [GaussianMixture(k, random_state=0).fit(X) for k in KS]
    return min(fits, key=lambda model: model.bic(X)).predict(X)


def by_each_rule(X, references):
    """Ours end to end; the indices as choosers from the same pool; and the pool's best."""
    ours = cv.choose_k(X, rng=0)
    row = {
        "k": ours.k,
        "choose_k": score(references, ours.labels),
        "mixtures, BIC": score(references, by_bic(X)),
    }
    rng, space = np.random.default_rng(0), as_space(X)
    search = search_pool(space, np.sort(rng.permutation(len(X))[:RULE_ROWS]), list(KS[1:]), rng)
    scores = np.array([score([r[search.rows] for r in references], c.labels) for c in search.candidates])
    curves = index_curves(space.subset(search.rows), [c.labels for c in search.candidates])
    plain = [c.method == KMEANS and not c.view.standardised for c in search.candidates]
    return row | {
        "k-means, silhouette": scores[np.where(plain, curves["silhouette"], -1).argmax()],
        "silhouette": scores[np.nanargmax(curves["silhouette"])],
        "Calinski-Harabasz": scores[np.nanargmax(curves["calinski_harabasz"])],
        "Davies-Bouldin": scores[np.nanargmin(curves["davies_bouldin"])],
        "best in pool": scores.max(),
    }


def suite(folder):
    rows = {}
    for path in sorted(Path(folder).glob("*/*.data.gz")):
        name = path.name.removesuffix(".data.gz")
        references = [np.loadtxt(file, int) for file in sorted(path.parent.glob(f"{name}.labels*.gz"))]
        if min(truth.max() for truth in references) <= KS[-1]:
            rows[path.parent.name, name] = by_each_rule(np.loadtxt(path, ndmin=2), references)
    if not rows:
        sys.exit(f"{folder} holds no BATTERY/NAME.data.gz.")
    table = pd.DataFrame.from_dict(rows, orient="index")
    scores = table.drop(columns="k")
    means = scores.groupby(level=0).mean().T.assign(all=scores.mean())
    print(table.round(2).to_string(), means.round(3).to_string(), sep="\n\n")


def wide():
    names = ("digits", "wine", "breast_cancer")
    tables = {name: getattr(datasets, f"load_{name}")(return_X_y=True) for name in names}
    print(
        pd.DataFrame({name: by_each_rule(X, [y + 1]) for name, (X, y) in tables.items()}).round(2).to_string()
    )


def plain_blobs(trials=100):
    """k, columns and rows drawn at random, the last two on a log scale."""
    rng = np.random.default_rng(0)
    for apart in (6, 8, 12):
        missed = []
        for trial in range(int(trials)):
            k, d, n = (
                rng.integers(2, 17),
                *np.exp(rng.uniform(np.log([2, 200]), np.log([101, 30001]))).astype(int),
            )
            found = cv.choose_k(blobs(rng, n, d, k, apart)[0], rng=trial).k
            missed += [f"{found} for {k} in {n} x {d}"] * int(found != k)
        print(f"closest centres {apart} sd apart: exact k in {int(trials) - len(missed)} of {trials}", missed)


def structureless(trials=2):
    rng = np.random.default_rng(0)
    shapes = [(300, 2), (300, 10), (300, 50), (1000, 3)] * int(trials)
    for title, families in (("basic", BASIC), ("awkward", AWKWARD)):
        runs = [(name, n, d) for name in families for n, d in shapes]
        split = [run for run in runs if cv.choose_k(families[run[0]](rng, *run[1:]), rng=rng).k > 1]
        print(f"{title}: k = 1 in {len(runs) - len(split)} of {len(runs)}", split)


def peer(X):
    """Less than the same pool, since it has no spectral clustering, with a silhouette for each candidate."""
    candidates = [HDBSCAN(copy=True).fit_predict(X)]
    for method in ("ward", "single"):
        candidates += list(cut_tree(linkage(X, method), KS[1:]).T)
    for k in KS[1:]:
        candidates += [model(k, random_state=0).fit_predict(X) for model in (KMeans, GaussianMixture)]
    return [silhouette_score(X, labels) for labels in candidates if labels.max() > 0]


def seconds(function, X):
    start = time.perf_counter(), time.process_time()
    function(X)
    return f"{time.perf_counter() - start[0]:.2f} s ({time.process_time() - start[1]:.2f} s of CPU)"


def speed():
    rng = np.random.default_rng(0)
    for warm in (cv.choose_k, peer):
        warm(blobs(rng, 100, 2)[0])
    for n, d in ((200, 2), (1500, 2), (1500, 16), (50_000, 16), (1_000_000, 16)):
        X = blobs(rng, n, d, k=10)[0]
        print(
            f"{n:,} x {d}: choose_k {seconds(cv.choose_k, X)}", f"peer {seconds(peer, X)}" if n < 5000 else ""
        )


STUDIES = {"suite": suite, "wide": wide, "blobs": plain_blobs, "structureless": structureless, "speed": speed}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in STUDIES:
        sys.exit(__doc__)
    STUDIES[sys.argv[1]](*sys.argv[2:])

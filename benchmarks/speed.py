"""Time clustervet against its peers in one run, check that the answers agree, and print the ratios.

    python -m benchmarks.speed [WORD ...]

Words pick the rows whose names contain one. Needs benchmarks/requirements.txt, and a quiet machine.
"""

import subprocess
import sys
import tempfile
from functools import cache
from os import environ

import genieclust
import numpy as np
import pandas as pd
from hdbscan.validity import validity_index
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import pdist
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

import clustervet as cv
from benchmarks.timing import Race, run
from clustervet.kernels.lanes import HAS_AVX512


@cache
def blobs(rows=20_000, columns=16, clusters=10, dtype="float64"):
    X, labels = make_blobs(rows, columns, centers=clusters, cluster_std=3, random_state=0)
    return X.astype(dtype), labels


def either(with_avx2, with_avx512):
    """The target for this processor."""
    return with_avx512 if HAS_AVX512 else with_avx2


def embedded(rows, columns, clusters, dtype):
    """Like embeddings and principal components: weak structure, a falling spectrum and unit length."""
    rng = np.random.default_rng(0)
    labels = rng.integers(0, clusters, rows)
    X = rng.normal(size=(rows, columns)) + 0.45 * rng.normal(size=(clusters, columns))[labels]
    X /= np.sqrt(1 + np.arange(columns) / 8)
    X = (X / np.linalg.norm(X, axis=1, keepdims=True)).astype(dtype)
    return silhouette(X, labels, within=1e-5 if dtype == "float32" else 1e-9)


def uniform(rows=20_000, columns=16, clusters=10):
    X = np.random.default_rng(0).random((rows, columns))
    return X, KMeans(clusters, n_init=1, max_iter=10, random_state=0).fit_predict(X)


def labellings(rows, groups):
    rng = np.random.default_rng(0)
    truth = rng.integers(groups, size=rows)
    return truth, np.where(rng.random(rows) < 0.7, truth, rng.integers(groups, size=rows))


def silhouette(X, labels, metric="euclidean", within=1e-9):
    return Race(
        "scikit-learn",
        lambda: metrics.silhouette_score(X, labels, metric=metric),
        lambda: cv.silhouette(X, labels, metric=metric).value,
        within,
    )


def against_genieclust():
    X, labels = blobs(columns=2)
    return Race(
        "genieclust",
        lambda: genieclust.cluster_validity.silhouette_index(X, labels),
        silhouette(X, labels).ours,
    )


def texts(rows=10_000):
    """TF-IDF of 100 words a row, on ten topics."""
    from scipy.sparse import csr_array
    from sklearn.feature_extraction.text import TfidfTransformer

    rng, labels = np.random.default_rng(0), np.arange(rows) % 10
    words = (rng.zipf(1.2, (rows, 100)) + (rng.random((rows, 100)) < 0.3) * labels[:, None] * 999) % 30_000
    places = np.int32([np.arange(rows).repeat(100), words.ravel()])
    return TfidfTransformer().fit_transform(csr_array((np.ones(words.size), tuple(places)))), labels


def precomputed():
    X, labels = blobs(10_000)
    return silhouette(metrics.pairwise_distances(X), labels, "precomputed")


def all_internal():
    X, labels = blobs()
    return Race(
        "scikit-learn, silhouette alone",
        silhouette(X, labels).peer,
        lambda: cv.evaluate(X, labels)["silhouette"],
    )


def external(name, peer_name, peer, data, alone=True):
    return Race(
        peer_name, lambda: peer(*data), lambda: cv.agreement(*data, indices=name if alone else None)[name]
    )


def centroid(name, peer):
    X, labels = blobs(1_000_000)
    return Race("scikit-learn", lambda: peer(X, labels), lambda: cv.evaluate(X, labels, indices=name)[name])


def cophenetic():
    X, _ = blobs(10_000)
    tree = linkage(X, "average")
    return Race("SciPy", lambda: cophenet(tree, pdist(X))[0], lambda: cv.hierarchy(X, tree)["cophenetic"])


def dbcv():
    X, labels = blobs(10_000, 4)  # the answers differ where spanning trees tie
    return Race(
        "hdbscan", lambda: validity_index(X, labels), lambda: cv.evaluate(X, labels, indices="dbcv"), None
    )


def gower():
    X, labels = blobs(10_000, 10)
    table = pd.DataFrame(X).assign(**{f"kind{c}": (X[:, c] // 5).astype(str) for c in range(5)}).iloc[:, 5:]

    def peer():
        matrix = np.zeros((len(table), len(table)))
        for _, column in table.items():
            numeric = column.dtype.kind == "f"
            cells = column.to_numpy() / np.ptp(column) if numeric else pd.factorize(column)[0]
            matrix += np.abs(cells[:, None] - cells) if numeric else cells[:, None] != cells
        return metrics.silhouette_score(matrix / table.shape[1], labels, metric="precomputed")

    return Race("NumPy and scikit-learn", peer, silhouette(table, labels, "gower").ours)


def many_labellings(X):
    candidates = {k: KMeans(k, n_init=1, max_iter=30, random_state=0).fit_predict(X) for k in range(2, 21)}
    return Race(
        "scikit-learn",
        lambda: [metrics.silhouette_score(X, labels) for labels in candidates.values()],
        lambda: [
            s["silhouette"]
            for s in map(cv.compare(X, candidates, indices=["silhouette"]).scores.get, candidates)
        ],
    )


def significance():
    rng = np.random.default_rng(0)
    X, sets = rng.uniform(0.2, 0.8, (100, 2)), rng.uniform(0.2, 0.8, (500, 100, 2))
    options = {"k": 3, "null": "uniform", "bounds": (0.2, 0.8), "n_resamples": 500, "rng": 0}
    return Race(
        "scikit-learn",
        lambda: np.mean([KMeans(3, n_init=10, random_state=0).fit(points).inertia_ for points in sets]),
        lambda: cv.significance(X, "kmeans", **options).null_distribution.mean(),
        0.02,  # other random sets
    )


def against_fewer_rows(ours, rows, peer_rows):
    X, labels = blobs(rows)
    peer = silhouette(X[:peer_rows], labels[:peer_rows]).peer
    return Race(f"scikit-learn, silhouette of {peer_rows:,}", peer, lambda: ours(X, labels), None)


def new_process(first_time):
    data = "import numpy as np; X = np.sin(np.arange(600.0)).reshape(150, 4); labels = np.arange(150) % 3"

    def run(code):
        with tempfile.TemporaryDirectory() as empty:
            env = environ | ({"NUMBA_CACHE_DIR": empty} if first_time else {})
            return float(subprocess.check_output([sys.executable, "-c", f"{data}; {code}"], env=env))

    return Race(
        "scikit-learn",
        lambda: run("from sklearn.metrics import silhouette_score; print(silhouette_score(X, labels))"),
        lambda: run("import clustervet as cv; print(cv.silhouette(X, labels).value)"),
    )


def to_a_thousandth(X, labels):
    return cv.silhouette(X, labels, tolerance=0.001, rng=0)


ARI, AMI = metrics.adjusted_rand_score, metrics.adjusted_mutual_info_score
# name: (target ratio, race)
RACES = {
    "silhouette, embedded, 15,000 x 50, float32": (
        either(17, 30),
        lambda: embedded(15_000, 50, 20, "float32"),
    ),
    "silhouette, embedded, 15,000 x 384, float32": (
        either(10, 16),
        lambda: embedded(15_000, 384, 25, "float32"),
    ),
    "silhouette, embedded, 8,000 x 1,536, float32": (
        either(5, 8),
        lambda: embedded(8000, 1536, 25, "float32"),
    ),
    "silhouette, embedded, 8,000 x 784": (either(2, 3), lambda: embedded(8000, 784, 10, "float64")),
    "silhouette, embedded, 600 x 20,000": (0.9, lambda: embedded(600, 20_000, 5, "float64")),
    "silhouette, 2 columns": (60, lambda: silhouette(*blobs(columns=2))),
    "silhouette, 2 columns, the fastest peer": (15, against_genieclust),
    "silhouette, 16 columns": (35, lambda: silhouette(*blobs())),
    "silhouette, 128 columns": (10, lambda: silhouette(*blobs(columns=128))),
    "silhouette, 768 columns, float32": (
        12,
        lambda: silhouette(*blobs(columns=768, dtype="float32"), within=1e-5),
    ),
    "silhouette, cosine": (300, lambda: silhouette(*blobs(), "cosine")),
    "silhouette, squared Euclidean": (300, lambda: silhouette(*blobs(), "sqeuclidean")),
    "silhouette, Manhattan": (50, lambda: silhouette(*blobs(), "manhattan")),
    "silhouette, Gower, 10,000 x 10": (10, gower),
    "silhouette, 150 rows": (3, lambda: silhouette(*blobs(150, 4, 3))),
    "silhouettes of 19 labellings": (80, lambda: many_labellings(blobs()[0])),
    "evaluate, all default indices": (12, all_internal),
    "all external indices, 10 million labels": (
        30,
        lambda: external(
            "adjusted_rand", "scikit-learn, adjusted Rand alone", ARI, labellings(10**7, 20), False
        ),
    ),
    "adjusted Rand, 10 million labels": (
        1,
        lambda: external(
            "adjusted_rand",
            "genieclust",
            genieclust.compare_partitions.adjusted_rand_score,
            labellings(10**7, 20),
        ),
    ),
    "adjusted mutual information, 200,000 labels, 500 groups": (
        50,
        lambda: external("adjusted_mutual_info", "scikit-learn", AMI, labellings(200_000, 500)),
    ),
    "Calinski-Harabasz, 1 million rows": (
        4,
        lambda: centroid("calinski_harabasz", metrics.calinski_harabasz_score),
    ),
    "Davies-Bouldin, 1 million rows": (4, lambda: centroid("davies_bouldin", metrics.davies_bouldin_score)),
    "cophenetic correlation, 10,000 rows": (20, cophenetic),
    "DBCV, 10,000 x 4": (10, dbcv),
    "k-means significance, 500 sets of 100 x 2": (10, significance),
    "silhouette to 0.001, 1 million rows": (1, lambda: against_fewer_rows(to_a_thousandth, 10**6, 20_000)),
    "vet, 50,000 rows": (1, lambda: against_fewer_rows(cv.vet, 50_000, 50_000)),
    "vet, 1 million rows": (1, lambda: against_fewer_rows(cv.vet, 10**6, 100_000)),
    "new process, one small silhouette": (1, lambda: new_process(False)),
    "new process, the first time ever": (1 / 3, lambda: new_process(True)),
    # Where there is least to gain.
    "silhouette, no structure": (None, lambda: silhouette(*uniform())),
    "silhouette, no structure, 1,536 columns, 10,000 rows": (
        None,
        lambda: silhouette(*uniform(10_000, 1536)),
    ),
    "silhouette, 500 rows of 20,000 columns": (None, lambda: silhouette(*blobs(500, 20_000, 5))),
    "silhouette, 2 clusters": (None, lambda: silhouette(*blobs(clusters=2))),
    "silhouette, 5,000 clusters": (None, lambda: silhouette(*blobs(clusters=5000))),
    "silhouette, sparse TF-IDF, cosine, 10,000 rows": (None, lambda: silhouette(*texts(), "cosine")),
    "silhouette, sparse TF-IDF, Euclidean, 10,000 rows": (None, lambda: silhouette(*texts())),
    "silhouette, precomputed, 10,000 rows": (None, precomputed),
    "silhouette, Chebyshev (not compiled), 10,000 rows": (
        None,
        lambda: silhouette(*blobs(10_000), "chebyshev"),
    ),
    "silhouettes of 19 labellings, no structure": (None, lambda: many_labellings(uniform()[0])),
}


if __name__ == "__main__":
    run(RACES, sys.argv[1:])

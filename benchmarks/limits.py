"""How near the pair pass comes to the machine's limits, how time and memory grow, and whether estimates cover.

python -m benchmarks.limits [rates] [growth] [coverage]
"""

import sys
import tracemalloc
from os import environ
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

import clustervet as cv
from benchmarks.speed import blobs, to_a_thousandth
from benchmarks.timing import best_time, seconds
from clustervet.kernels.jit import kernel
from clustervet.kernels.lanes import LANE_BYTES, load, root, store


@kernel
def square_roots(values, out, repeats):
    for _ in range(repeats):
        for at in range(0, values.shape[1], LANE_BYTES // 8):
            store(out, 0, at, root(load(values, 0, at)))
        values[0, 0] += 1  # or the compiler would do the work once


def rates():
    """On one thread, with nothing to prune: pairs a second against square roots, and columns against BLAS."""
    print("BLAS kernels:", *{library.get("architecture") for library in threadpool_info()} - {None})
    print("| columns | pairs a second | the limit | share |\n|--:|--:|---|--:|")
    values, out = np.random.default_rng(0).random((2, 1, 2048))
    roots = 2**24 / best_time(lambda: square_roots(values, out, 2**13))[0]
    for columns, dtype in [
        (2, "float64"),
        (16, "float64"),
        (128, "float64"),
        (768, "float64"),
        (768, "float32"),
    ]:
        X, labels = blobs(12_000, columns, 2, dtype)
        with patch.dict(environ, OMP_NUM_THREADS="1"), threadpool_limits(1):
            pairs = len(X) ** 2 / 2 / best_time(lambda X=X, labels=labels: cv.silhouette(X, labels))[0]
            products = 2048**2 / best_time(lambda X=X: X[:2048] @ X[2048:4096].T)[0]
        limit, name = (roots, "square roots") if columns <= 16 else (products, "BLAS products")
        cells = f"{pairs / 1e6:,.0f} million | {limit / 1e6:,.0f} million {name} | {pairs / limit:.0%}"
        print(f"| {columns}, {dtype} | {cells} |")


def growth():
    """Time, and peak memory beyond the input, as the rows grow tenfold."""
    jobs = {
        "evaluate": (cv.evaluate, 100_000, 10),
        "evaluate, 5,000 clusters": (cv.evaluate, 100_000, 5000),
        "silhouette": (cv.silhouette, 100_000, 10),
        "silhouette to 0.001": (to_a_thousandth, 10**6, 10),
        "silhouette, cosine": (lambda X, labels: cv.silhouette(X, labels, metric="cosine"), 10**6, 10),
        "silhouette, Manhattan": (lambda X, labels: cv.silhouette(X, labels, metric="manhattan"), 10**6, 10),
        "dbcv": (lambda X, labels: cv.evaluate(X, labels, indices="dbcv"), 100_000, 10),
        "hierarchy, given a tree": (lambda X, _: cv.hierarchy(X, chain(len(X))), 100_000, 10),
        "tendency": (lambda X, _: cv.tendency(X, rng=0), 10**6, 10),
        "choose_k": (lambda X, _: cv.choose_k(X, rng=0), 10**6, 10),
        "vet": (cv.vet, 10**6, 10),
    }
    print("| work, 16 columns | rows | time | memory | a tenth of the rows |\n|---|--:|--:|--:|--:|")
    for name, (job, rows, clusters) in jobs.items():
        small, large = (cost(job, *blobs(n, clusters=clusters)) for n in (rows // 10, rows))
        print(f"| {name} | {rows:,} | {' | '.join(large)} | {', '.join(small)} |", flush=True)


def chain(n):
    """A tree that adds one row at each merge."""
    steps = np.arange(n - 1)
    return np.c_[np.r_[0, n + steps[:-1]], steps + 1, steps + 1, steps + 2]


def cost(job, X, labels):
    time, _ = best_time(lambda: job(X, labels))
    tracemalloc.start()
    job(X, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds(time), f"{peak / 1e6:.0f} MB"


def coverage(runs=200):
    """How often the interval of `silhouette(tolerance=...)` holds the exact value."""
    rng = np.random.default_rng(0)
    X, labels = blobs(60_000, 2)
    rare = np.r_[X[:-12], X[-12:] / 9 + 60], np.r_[labels[:-12], [10] * 12]
    tails = rng.standard_t(2, X.shape) + 8 * rng.normal(size=(10, 2))[labels], labels
    strays = X * 0.01 + 30 * labels[:, None], np.where(rng.random(len(X)) < 0.001, 0, labels)
    cases = {
        "blobs, 16 columns": (*blobs(60_000), "euclidean", 0.001),
        "overlapping blobs, 2 columns": (X, labels, "euclidean", 0.001),
        "with a distant cluster of 12 rows": (*rare, "euclidean", 0.001),
        "heavy tails": (*tails, "euclidean", 0.005),
        "tight blobs, 0.1% of rows mislabelled": (*strays, "euclidean", 0.001),
        "Gower, with a distant cluster of 12 rows": (*rare, "gower", 0.01),
    }
    print(f"| 60,000 rows, {runs} seeds | tolerance | rows scored | covered |\n|---|--:|--:|--:|")
    for name, (X, labels, metric, tolerance) in cases.items():
        exact, covered, scored = cv.silhouette(X, labels, metric=metric).value, [], []
        for seed in range(runs):
            estimate = cv.silhouette(X, labels, metric=metric, tolerance=tolerance, rng=seed)
            covered.append(estimate.interval[0] <= exact <= estimate.interval[1])
            scored.append(estimate.exact.sum())
        print(f"| {name} | {tolerance} | {np.median(scored):,.0f} | {np.mean(covered):.1%} |", flush=True)


if __name__ == "__main__":
    for study in (rates, growth, coverage):
        if study.__name__ in sys.argv or len(sys.argv) == 1:
            study()
            print()

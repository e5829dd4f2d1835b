"""Error rates of `significance` and `stability`, coverage of the paired intervals, and the built-in k-means.

    python -m benchmarks.resampling significance|stability|intervals|kmeans [--suite FOLDER] [--repeats N]

FOLDER has the layout of Gagolewski's clustering benchmark suite: BATTERY/NAME.data.gz and NAME.labels0.gz.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits

import clustervet as cv
from benchmarks.families import AWKWARD, BASIC, CLUSTERED, blobs
from benchmarks.tables import print_table
from clustervet.analyses.nulls import NULLS
from clustervet.clusterers import kmeans

ROWS, WIDTHS = 300, (2, 10, 50)
DRAWS = 19  # rejecting only if no draw is as good is an exact 5% test
CURVED = ("arc", "thin arc", "ring", "bent Gaussian", "S curve", "sine wave", "flat sine wave", "Swiss roll")


def rejections(X, k, rng):
    options = {"k": k, "n_resamples": DRAWS, "rng": rng}
    safe = cv.significance(X, "kmeans", **options)
    others = cv.significance(X, "kmeans", null=[n for n in NULLS if n not in safe.distributions], **options)
    single = {
        null: pvalue <= 0.05
        for result in (others, safe)
        for null, pvalue in zip(result.nulls["null"], result.nulls["pvalue"], strict=True)
    }
    every = single["pca"] and single["gaussian"] and single["copula"]
    return single | {"pca, gaussian and copula": every, "safe (default)": safe.significant}


def stable_calls(X, k, rng):
    result = cv.stability(X, "kmeans", k=k, n_resamples=20, rng=rng)
    jaccard = result.clusters["jaccard"]
    return {
        "mean Jaccard of 0.75 or more": jaccard.mean() >= 0.75,
        "prediction strength of 0.8 or more": result.prediction_strength >= 0.8,
        "`.stable`": result.stable,
        "clusters with Jaccard of 0.75 or more": np.mean(jaccard >= 0.75),
        "clusters marked `stable`": result.clusters["stable"].mean(),
    }


def cells(judge, families, repeats, widths=WIDTHS):
    """For each family and width, how often each rule says yes. k runs from 2 to 5, or is the true one."""
    rates = []
    for (name, family), width in ((item, width) for item in families.items() for width in widths):
        rng, calls = np.random.default_rng([width, *name.encode()]), []
        for repeat in range(repeats):
            X = family(rng, ROWS, width)
            X, k = (X[0], X[1].max() + 1) if name in CLUSTERED else (X, 2 + repeat % 4)
            calls.append(judge(X, k, rng))
        rates.append({rule: np.mean([call[rule] for call in calls]) for rule in calls[0]})
    return rates


def suite_calls(judge, folder):
    for path in sorted(folder.glob("*/*.data.gz")):
        k = int(np.loadtxt(path.with_name(path.name.replace(".data", ".labels0"))).max())
        yield judge(np.loadtxt(path, ndmin=2), k, np.random.default_rng(0))


def error_rates(judge, repeats, suite):
    awkward = {name: family for name, family in AWKWARD.items() if name not in CURVED}
    alarms = {
        "basic": cells(judge, BASIC, repeats),
        "awkward": cells(judge, awkward, repeats, WIDTHS[:2]),
        "curved": cells(judge, {name: AWKWARD[name] for name in CURVED}, repeats, WIDTHS[:2]),
    }
    apart = {name: family for name, family in CLUSTERED.items() if "sd apart" in name}
    found = cells(judge, apart, repeats // 2, WIDTHS[:2])
    public = list(suite_calls(judge, suite)) if suite else []
    rows = [
        [
            rule,
            *(f"{np.mean(r):.1%}, {max(r):.0%}" for r in ([c[rule] for c in g] for g in alarms.values())),
            f"{np.mean([cell[rule] for cell in found]):.0%}",
            f"{sum(call[rule] for call in public):.0f} of {len(public)}",
        ]
        for rule in found[0]
    ]
    print_table(
        ["rule", *(f"{name}: mean, worst" for name in alarms), "blobs found", "public sets found"], rows
    )


def overlapping(rng, n):
    """Three overlapping classes, and three fixed rules that label any such rows."""
    truth = rng.choice(3, n, p=[0.5, 0.35, 0.15])
    X = (
        rng.normal(size=(n, 2)) * np.array([1.0, 1.3, 0.8])[truth, None]
        + np.array([[0, 0], [4, 0], [2, 4]])[truth]
    )
    first = np.where(X[:, 1] > 2.3, 2, X[:, 0] > 2)
    second = np.where(X[:, 1] > 1.8, 2, X[:, 0] > 1.2)
    return X, truth, {"first": first, "second": second, "noisy": np.where(abs(X[:, 0] - 2) < 0.4, -1, first)}


QUESTIONS = {
    **{
        index: lambda result, index=index: result.difference("first", "second", index)
        for index in (
            *(
                "silhouette",
                "sse",
                "calinski_harabasz",
                "davies_bouldin",
                "incidence_correlation",
                "connectivity",
            ),
            *("adjusted_rand", "adjusted_mutual_info", "purity", "f_measure"),
        )
    },
    "silhouette, one with noise": lambda result: result.difference("first", "noisy", "silhouette"),
    **{
        f"two clusters: {index}": lambda result, index=index: result.cluster_difference("first", 0, 2, index)
        for index in ("silhouette", "mean_sse", "purity")
    },
}


def coverage(question, n, repeats):
    """The share of 95% intervals that hold the mean difference over all the samples."""
    rng, found = np.random.default_rng(n), []
    for _ in range(repeats):
        X, truth, candidates = overlapping(rng, n)
        found.append(question(cv.compare(X, candidates, truth=truth, indices=["rand"])))
    target = np.mean([one.difference for one in found])
    return np.mean([one.interval[0] <= target <= one.interval[1] for one in found])


def intervals(repeats):
    sizes = (100, 400)
    rows = (
        [name, *(f"{coverage(question, n, repeats):.1%}" for n in sizes)]
        for name, question in QUESTIONS.items()
    )
    print_table(["difference in", *(f"{n} rows" for n in sizes)], rows)


def kmeans_race(repeats):
    rng = np.random.default_rng(0)
    tables = {
        "uniform, 100 x 2": (rng.random((100, 2)), 3),
        "uniform, 2,000 x 2": (rng.random((2000, 2)), 15),
        "digits, 1,797 x 64": (load_digits().data, 10),
        "blobs, 50,000 x 16": (blobs(rng, 50_000, 16, k=10, apart=5)[0], 12),
        "blobs, 3,000 x 768": (blobs(rng, 3000, 768, k=10, apart=10)[0], 10),
        "sparse noise, 2,000 x 3,000": (
            sparse.random_array((2000, 3000), density=0.01, format="csr", rng=0),
            8,
        ),
    }

    def run(fit, X):
        start = time.process_time()
        labellings = [fit(seed) for seed in range(repeats)]
        seconds = time.process_time() - start
        return seconds, np.mean([cv.evaluate(X, labels, indices=["sse"])["sse"] for labels in labellings])

    def row(name, X, k):
        kmeans(X[:50], k), KMeans(k).fit(X[:50])
        ours = run(lambda seed: kmeans(X, k, seed), X)
        theirs = run(lambda seed: KMeans(k, n_init=10, random_state=seed).fit_predict(X), X)
        return [name, k, f"{theirs[0] / ours[0]:.1f}x", f"{ours[1] / theirs[1]:.4f}"]

    print_table(["data", "k", "speed", "SSE ratio"], [row(name, *table) for name, table in tables.items()])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["significance", "stability", "intervals", "kmeans"])
    parser.add_argument("--suite", type=Path)
    parser.add_argument("--repeats", type=int)
    given = parser.parse_args()
    if given.study == "intervals":
        intervals(given.repeats or 200)
    elif given.study == "kmeans":
        kmeans_race(given.repeats or 5)
    else:
        error_rates(
            rejections if given.study == "significance" else stable_calls, given.repeats or 20, given.suite
        )

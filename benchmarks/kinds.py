"""Memberships, graphs, places, series, record linkage, trees and statistical files: their speed and error rates.

    python -m benchmarks.kinds speed [WORD ...]
    python -m benchmarks.kinds trees
    python -m benchmarks.kinds graphs

`speed` needs benchmarks/requirements.txt, and a quiet machine.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage
from sklearn import metrics

import clustervet as cv
from benchmarks import graphs
from benchmarks.families import STRUCTURELESS, blobs, moons
from benchmarks.tables import print_header, print_row
from benchmarks.tasks import adjusted_rand, seeded
from benchmarks.timing import Race, run
from clustervet.files import load
from clustervet.spaces import DTW

LINKAGES = ("ward", "average", "complete", "single")


def warping(n, lengths, channels=1, band=None):
    from tslearn.clustering import silhouette_score
    from tslearn.utils import to_time_series_dataset

    rng, labels = seeded("series"), np.arange(n) % 5
    walks = [rng.normal(label / 10, size=(rng.choice(lengths), channels)).cumsum(axis=0) for label in labels]
    X = to_time_series_dataset(walks)
    settings = {} if band is None else {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": band}
    return Race(
        "tslearn",
        lambda: silhouette_score(X, labels, metric="dtw", metric_params=settings),  # threads only slow it
        lambda: cv.silhouette(X, labels, metric=DTW(band)).value,
    )


def places():
    X, labels = blobs(seeded("places"), 20_000, 2, k=10, apart=4)
    X = np.radians(X + np.array([20, 175]))
    return Race(
        "scikit-learn",
        lambda: metrics.silhouette_score(X, labels, metric="haversine"),
        lambda: cv.silhouette(X, labels, metric="haversine").value,
    )


def memberships():
    X, labels = blobs(seeded("memberships"), 20_000, 16, k=10, apart=4)
    shares = np.eye(10)[labels] + seeded("shares").random((len(X), 10)) ** 8
    shares /= shares.sum(axis=1, keepdims=True)

    def by_hand():
        ranked = np.sort(shares, axis=1)
        samples = metrics.silhouette_samples(X, shares.argmax(axis=1))
        return np.average(samples, weights=ranked[:, -1] - ranked[:, -2])

    name = "fuzzy_silhouette"
    return Race("scikit-learn and NumPy", by_hand, lambda: cv.evaluate(X, shares, indices=name)[name])


def communities(as_matrix):
    graph, groups = graphs.planted(0, 50_000, 50, 16, 0.3)
    given = (nx.to_scipy_sparse_array(graph), np.arange(50_000) // 1000) if as_matrix else (graph, groups)

    def by_networkx():
        conductance = np.mean([nx.conductance(graph, group) for group in groups])
        return nx.community.modularity(graph, groups), conductance

    return Race("networkx", by_networkx, lambda: list(cv.evaluate(*given, metric="graph").values())[:2])


def against_rewiring():
    graph, draws = graphs.planted(0, 1000, 5, 10, 0.3)[0], 19

    def by_networkx():
        edges = graph.number_of_edges()
        drawn = (nx.double_edge_swap(graph.copy(), 10 * edges, 100 * edges, seed) for seed in range(draws))
        return [nx.community.modularity(own, nx.community.louvain_communities(own, seed=0)) for own in drawn]

    def ours():
        return cv.significance(graph, "leiden", metric="graph", n_resamples=draws, rng=0)

    return Race("networkx, swaps and Louvain", by_networkx, ours, None)


def linked_records():
    rng = seeded("records")
    truth = rng.integers(400_000, size=10**6)
    labels = np.where(rng.random(10**6) < 0.9, truth, rng.integers(400_000, size=10**6))

    def by_pandas():
        rows = pd.DataFrame({"truth": truth, "labels": labels})
        both, *sizes = (rows.groupby(by).transform("size") for by in (["truth", "labels"], "labels", "truth"))
        return [(both / size).mean() for size in sizes]

    names = ["bcubed_precision", "bcubed_recall"]
    return Race("pandas", by_pandas, lambda: list(cv.agreement(truth, labels, indices=names).values()))


def partly_labelled():
    rng = seeded("classes")
    labels = rng.integers(20, size=10**6)
    truth = np.where(rng.random(10**6) < 0.1, (labels + (rng.random(10**6) < 0.3)) % 20, -1)
    return Race(
        "scikit-learn, on those rows",
        lambda: metrics.adjusted_rand_score(truth[truth >= 0], labels[truth >= 0]),
        lambda: cv.agreement(truth, labels, unknown_class=-1, indices="adjusted_rand")["adjusted_rand"],
    )


def tree_support():
    X = blobs(seeded("tree"), 5000, 10, k=8)[0]
    tree, rng = linkage(X, "ward"), seeded("resamples")
    return Race(
        "SciPy, 50 trees of 800 rows alone",
        lambda: [linkage(rng.permutation(X)[:800], "ward") for _ in range(50)],
        lambda: cv.hierarchy(X, tree, support=True, rng=0),
        None,
    )


def spss():
    import pyreadstat

    path = Path(tempfile.mkdtemp(), "survey.sav")
    pyreadstat.write_sav(pd.DataFrame(seeded("survey").normal(size=(100_000, 20))).add_prefix("q"), path)
    return Race("pandas", lambda: pd.read_spss(path).to_numpy(), lambda: load(path).X)


RACES = {
    "DTW silhouette, 2,000 series of 60 points": (10, lambda: warping(2000, [60])),
    "DTW silhouette, 500 series of 40 to 80 points, 3 channels, band 5": (
        None,
        lambda: warping(500, range(40, 81), 3, 5),
    ),
    "haversine silhouette, 20,000 places": (10, places),
    "fuzzy silhouette, 20,000 x 16": (10, memberships),
    "modularity and conductance, 400,000 edges, sparse matrix": (10, lambda: communities(True)),
    "modularity and conductance, 400,000 edges, networkx graph": (None, lambda: communities(False)),
    "graph significance, 5,000 edges, 19 draws": (10, against_rewiring),
    "B-cubed, a million records": (None, linked_records),
    "adjusted Rand, a million rows, a tenth labelled": (None, partly_labelled),
    "supported branches, 5,000 x 10": (None, tree_support),
    "reading SPSS, 100,000 x 20": (None, spss),
}


def supported(X, method):
    return cv.hierarchy(X, method, support=True, n_resamples=1, rng=0)


def run_trees():
    print_header("data", "trees", *LINKAGES)
    for n, d in ((50, 3), (300, 2), (300, 20), (2000, 5)):
        tables = [family(seeded("tree", name, n, d), n, d) for name, family in STRUCTURELESS.items()]
        rates = (np.mean([supported(X, method).k == 1 for X in tables]) for method in LINKAGES)
        print_row(f"no groups, {n:,} x {d}: k is 1", len(tables), *rates)
    planted = {
        "2 blobs, 4 sd apart": lambda rng: blobs(rng, 500, 4, k=2, apart=4),
        "5 blobs, 5 sd apart": lambda rng: blobs(rng, 500, 4, k=5, apart=5),
        "5 blobs, 7 sd apart": lambda rng: blobs(rng, 500, 4, k=5, apart=7),
        "30 blobs, 10 sd apart": lambda rng: blobs(rng, 900, 10, k=30, apart=10),
        "a 5% group, 10 sd apart": lambda rng: blobs(rng, 500, 4, k=2, apart=10, shares=[0.95, 0.05]),
        "moons": lambda rng: moons(rng, 500, 2),
    }
    for name, family in planted.items():
        tables = [family(seeded("tree", name, draw)) for draw in range(20)]
        rates = (np.mean([_is_right(supported(X, method), y) for X, y in tables]) for method in LINKAGES)
        print_row(f"{name}: k is right", len(tables), *rates)


def _is_right(result, truth):
    return result.k == len(set(truth)) and adjusted_rand(truth, result.labels) > 0.5


def run_graphs():
    """Graphs without planted communities are labelled by Louvain, as a user would."""
    statuses = ("supported", "doubtful", "unsupported", "untested")
    print_header("graph", "graphs", "significant", *statuses)

    def row(name, cases):
        reports = [
            cv.vet(graph, groups, metric="graph", rng=seed) for seed, (graph, groups) in enumerate(cases)
        ]
        counts = Counter(report.verdict.status for report in reports)
        significant = sum(report.evidence.significance.significant for report in reports)
        print_row(name, len(reports), significant, *(counts[status] for status in statuses))

    sizes = list(enumerate([100] * 10 + [400] * 8 + [1500] * 2))
    for name, family in (graphs.RANDOM | graphs.LOCAL).items():
        drawn = [family(seed, n) for seed, n in sizes]
        row(name, [(graph, nx.community.louvain_communities(graph, seed=0)) for graph in drawn])
    for name, family in graphs.PLANTED.items():
        row(name, [family(seed, 400) for seed in range(10)])
    planted = [graphs.planted(seed, 400, 4, 10, 0.2) for seed in range(10)]
    halves = [
        (graph, [{n for n in own if n % 2 == side} for own in groups for side in (0, 1)])
        for graph, groups in planted
    ]
    row("4 communities, each cut in two", halves)
    row("4 communities, two as one", [(graph, [a | b, *rest]) for graph, (a, b, *rest) in planted])
    row("4 communities, labels at random", [(graph, np.arange(400) % 4) for graph, _ in planted])


if __name__ == "__main__":
    part, *words = sys.argv[1:] or ["speed"]
    {"speed": lambda: run(RACES, words), "trees": run_trees, "graphs": run_graphs}[part]()

"""Every route through the distances gives what the whole matrix would."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

import clustervet as cv
from clustervet.analyses.evaluate import as_case
from clustervet.engine import score, score_many
from clustervet.indices import select
from clustervet.inputs.partition import as_partition
from clustervet.spaces import Space, as_space, coordinates
from clustervet.summaries.distance_sums import DistanceSums
from clustervet.summaries.neighbours import neighbours
from clustervet.summaries.pruning import visit_nearest
from clustervet.summaries.shapes import Shapes
from clustervet.summaries.silhouettes import Silhouettes
from tests import naive

COMPILED = ["euclidean", "sqeuclidean", "cosine", "correlation", "manhattan"]


def check(X, labels, D, metric, rel=1e-10):
    expected = naive.pairwise(D, labels)
    assert dict(cv.evaluate(X, labels, indices=list(expected), metric=metric)) == pytest.approx(
        expected, rel=rel
    )
    samples = cv.silhouette(X, labels, metric=metric).samples
    np.testing.assert_allclose(samples, naive.silhouettes(D, labels), atol=rel, rtol=0)


@pytest.mark.parametrize("metric", [*COMPILED, "chebyshev", "seuclidean", "mahalanobis"])
@pytest.mark.parametrize(("n", "d", "k"), [(37, 3, 2), (1301, 5, 7), (1100, 70, 400)])
def test_each_metric_across_blocks(metric, n, d, k):
    d = min(d, 8) if metric == "mahalanobis" else d  # its cost is the square of the columns
    X, labels = naive.blobs(n, n, d, k)
    check(X, labels, naive.distances(X, metric), metric)


@pytest.mark.parametrize("seed", range(8))
def test_any_cut_into_blocks(seed, monkeypatch):
    monkeypatch.setattr(Space, "block_side", 5 + 9 * seed)
    X, labels = naive.blobs(seed, 150, 3, [2, 5, 30][seed % 3])
    check(X, labels, naive.distances(X), "euclidean")


@pytest.mark.parametrize("metric", COMPILED)
def test_rows_too_wide_for_the_cache(metric):
    X, labels = naive.blobs(0, 40, 4500)
    check(X, labels, naive.distances(X, metric), metric)


def test_a_callable_metric():
    X, labels = naive.blobs(0, 150)
    check(X, labels, naive.distances(X, "manhattan"), lambda a, b: np.abs(a - b).sum())


@pytest.mark.parametrize("form", [naive.distances, pdist, lambda X: naive.distances(X).T])
def test_precomputed(form):
    X, labels = naive.blobs(0, 1200)
    check(form(X), labels, naive.distances(X), "precomputed")


@pytest.mark.parametrize("metric", [*COMPILED, "jaccard", "hamming", "braycurtis"])
@pytest.mark.parametrize("density", [0.03, 0.4])
def test_sparse_equals_dense(metric, density):
    X = sparse.random_array((1100, 150), density=density, rng=0).toarray()
    X[:, 0] += 1
    X[1] = X[0] * (1 + 1e-9)
    labels = np.arange(len(X)) % 5
    dense = cv.evaluate(X, labels, metric=metric)
    assert dict(cv.evaluate(sparse.csc_matrix(X), labels, metric=metric)) == pytest.approx(
        dict(dense), nan_ok=True
    )
    assert cv.silhouette(sparse.coo_array(X), labels, metric=metric).value == pytest.approx(
        dense["silhouette"]
    )


@pytest.mark.parametrize("metric", ["hamming", "jaccard"])
def test_nominal_and_binary_metrics(metric):
    X = np.random.default_rng(0).integers(2 if metric == "jaccard" else 4, size=(200, 6))
    check(X, np.arange(200) % 3, naive.distances(X, metric), metric)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "manhattan"])
@pytest.mark.parametrize("d", [2, 80])
def test_far_clusters_and_near_duplicates_lose_no_digits(metric, d):
    X, labels = naive.blobs(1, 300, d, 6)
    X[labels < 3] += 1e10
    X[labels == 5] = X[labels == 4][0] + 1e-7 * X[labels == 5]
    check(X, labels, naive.distances(X, metric), metric)


def test_wide_float32_is_within_its_own_precision():
    X, labels = naive.blobs(0, 400, 200)
    X = (X + 1000).astype(np.float32)
    check(X, labels, naive.distances(X.astype(float)), "euclidean", rel=1e-6)


def test_manhattan_by_sorting():
    X, labels = naive.blobs(0, 6000, 2, 5)
    labels[::7] = -1
    options = {"metric": "manhattan", "sample_weight": 1 + np.arange(6000) % 3}
    by_pairs = cv.evaluate(X.round(1), labels, **options)["silhouette"]
    assert cv.silhouette(X.round(1), labels, **options).value == pytest.approx(by_pairs, rel=1e-12)


@pytest.mark.parametrize("seed", range(12))
def test_pruning_is_exact_for_awkward_clusters(seed):
    rng = np.random.default_rng(seed)
    k, d = 14, [1, 2, 5, 40][seed % 4]
    labels = np.r_[np.arange(k - 1).repeat(rng.integers(2, 150, k - 1)), k - 1]
    spread = rng.standard_t(3, (len(labels), d)) * rng.lognormal(size=(k, d))[labels] * (labels != 0)[:, None]
    X = spread + 25 * rng.normal(size=(k, d))[labels]
    weights = rng.integers(1, 4, len(X)) if seed % 3 == 0 else np.ones(len(X), int)
    distance_sums = DistanceSums(as_partition(labels, weights=weights.astype(float)))
    rows = np.arange(0, len(X), 1 if seed < 8 else 3)
    assert visit_nearest(as_space(X), distance_sums, rows)
    expected = naive.silhouettes(naive.distances(X.repeat(weights, axis=0)), labels.repeat(weights))
    np.testing.assert_allclose(
        Silhouettes.of(distance_sums).values[rows], expected[weights.cumsum()[rows] - 1], atol=1e-12
    )


@pytest.mark.parametrize("indices", [None, ["silhouette"]])
def test_many_labellings_share_a_pass(indices):
    rng = np.random.default_rng(0)
    X, labels = naive.blobs(0, 2500)
    space, chosen = as_space(X), select(indices, ["internal"])
    labellings = [
        labels,
        labels // 2,
        rng.integers(-1, 30, 2500),
        0 * labels,
        np.where(X[:, 0] > 0, labels, -1),
    ]
    together = score_many([as_case(space, labels) for labels in labellings], chosen)
    for shared, labels in zip(together, labellings, strict=True):
        assert dict(shared) == pytest.approx(
            dict(score(as_case(space, labels), chosen)), rel=1e-11, nan_ok=True
        )


def test_threads_do_not_change_a_bit(monkeypatch):
    X, labels = naive.blobs(0, 5000, 40, 8)
    results = []
    for threads in ("1", "2"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        results.append((dict(cv.evaluate(X, labels)), cv.silhouette(X, labels).samples.tolist()))
    assert results[0] == results[1]


@pytest.mark.parametrize("k", [10, 7000])
def test_memory_is_linear(k):
    X, labels = naive.blobs(0, 15_000, 4, k)
    cv.evaluate(X[:50], labels[:50] % 3)
    tracemalloc.start()
    cv.evaluate(X, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6  # the distances would take 900 MB


def test_a_cheap_index_visits_no_pairs():
    case = as_case(*naive.blobs(0))
    score(case, select("calinski_harabasz", ["internal"]))
    assert "scatter" in case
    assert not {"pairs", "silhouettes", "centre_gaps"} & case.known.keys()


@pytest.mark.parametrize(
    ("d", "metric"), [(2, "euclidean"), (3, "cosine"), (2, "manhattan"), (20, "euclidean")]
)
def test_neighbours(d, metric):
    X, _ = naive.blobs(0, 1500, d)
    expected = np.argsort(naive.distances(X, metric), axis=1)[:, 1:6]
    np.testing.assert_array_equal(neighbours(as_space(X, metric), 5).indices, expected)


def test_coordinates_recover_euclidean_distances():
    X, _ = naive.blobs(0, 900)
    placed = coordinates(as_space(pdist(X), "precomputed"), 5)
    np.testing.assert_allclose(cdist(placed[:50], placed), cdist(X[:50], X), atol=1e-8)


def test_the_tolerance_covers_with_a_rare_cluster():
    X, labels = naive.blobs(0, 12_000, 2, 5)
    X[:3], labels[:3] = X[:3] + 50, 5
    for metric, tolerance in (("euclidean", 0.002), ("gower", 0.02)):
        exact = cv.silhouette(X, labels, metric=metric)
        runs = [cv.silhouette(X, labels, metric=metric, tolerance=tolerance, rng=seed) for seed in range(20)]
        assert all(run.estimated and run.exact[:3].all() for run in runs)
        assert sum(run.interval[0] <= exact.value <= run.interval[1] for run in runs) >= 18
        assert np.diff(runs[0].interval) == pytest.approx(2 * tolerance)
        np.testing.assert_allclose(runs[0].samples[runs[0].exact], exact.samples[runs[0].exact], atol=1e-12)


def test_ranks_are_estimated_past_the_budget(monkeypatch):
    X, labels = naive.blobs(0, 1500, apart=1)
    names = ["c_index", "goodman_kruskal_gamma"]
    exact = cv.evaluate(X, labels, indices=names)
    monkeypatch.setattr("clustervet.summaries.ranks.PAIR_BUDGET", 1000)
    sampled = cv.evaluate(X, labels, indices=names)
    assert not exact.intervals
    assert "estimated" in repr(sampled)
    for name in names:
        low, high = sampled.intervals[name]
        assert low < exact[name] < high < low + 0.02


def awkward_wide(seed):
    """Weak structure, with a falling spectrum, heavy tails, twins, a cluster of equal rows and a far origin."""
    rng = np.random.default_rng(seed)
    k, d = rng.integers(5, 12), rng.choice([30, 120, 300, 700])
    labels = np.arange(k).repeat(rng.integers(1, 400, k))
    spread = rng.standard_t([3, 30][seed % 2], (len(labels), d)) / np.arange(1, d + 1) ** rng.uniform(0, 1)
    X = spread * rng.uniform(0.9, 1.1, k)[labels, None] * (labels != 0)[:, None]
    X += rng.uniform(0.1, 1) * spread.std() * rng.normal(size=(k, d))[labels]
    X[1::9] = X[:-1:9] + 1e-7 * rng.normal(size=X[1::9].shape)
    X = X + [0, 1e3, 1e9][seed % 3] * np.where(labels < k // 2, 1, seed % 2)[:, None]
    return X.astype(np.float32) if seed % 6 == 1 else X, labels, rng.integers(1, 2 + seed % 4, len(X))


@pytest.mark.parametrize("seed", range(9))
def test_no_bound_exceeds_its_mean_and_no_nearest_cluster_is_missed(seed):
    X, labels, weights = awkward_wide(seed)
    partition, rows = as_partition(labels, weights=weights.astype(float)), np.arange(0, len(X), 3)
    members = np.eye(partition.k)[labels] * weights[:, None]
    means = cdist(X[rows].astype(float), X.astype(float)) @ members / members.sum(axis=0)
    likeliest, clusters, at, bounds = Shapes.of(as_space(X), partition).alternatives(rows)
    assert (bounds <= means[at // 3, clusters]).all()
    means[np.arange(len(rows)), labels[rows]] = np.inf
    offered = np.eye(partition.k, dtype=bool)[likeliest]
    offered[at // 3, clusters] = True
    np.testing.assert_array_equal(np.where(offered, means, np.inf).min(axis=1), means.min(axis=1))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize(("dtype", "far", "rel"), [(np.float64, 1e9, 1e-10), (np.float32, 1e3, 1e-6)])
def test_products_keep_their_digits(metric, dtype, far, rel):
    X, labels = naive.blobs(1, 300, 2500, 6)
    X[labels < 3] += far * (metric == "euclidean")
    X[labels == 5] = X[labels == 4][0] + (1e-4 if metric == "euclidean" else 1e-2) * X[labels == 5]
    X = X.astype(dtype)
    assert as_space(X, metric).uses_products
    check(X, labels, naive.distances(X.astype(float), metric), metric, rel if metric == "euclidean" else 1e-6)


def test_pruning_pays_on_wide_rows_of_weak_structure():
    rng, labels = np.random.default_rng(0), np.arange(3000) % 10
    X = (rng.normal(size=(3000, 300)) + 0.45 * rng.normal(size=(10, 300))[labels]) / np.sqrt(
        1 + np.arange(300) / 8
    )
    distance_sums = DistanceSums(as_partition(labels))
    assert visit_nearest(as_space(X), distance_sums, np.arange(3000))
    expected = naive.silhouettes(naive.distances(X), labels)
    np.testing.assert_allclose(Silhouettes.of(distance_sums).values, expected, atol=1e-12)

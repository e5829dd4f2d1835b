import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import clustervet as cv
from benchmarks.families import blobs, moons, off_the_top, one_column, rings, unequal_units
from clustervet.clusterers import NAMES, as_clusterer, kmeans
from clustervet.clusterers.centres import _GRAMS, kmeans_in
from clustervet.spaces import as_space

X, TRUTH = blobs(np.random.default_rng(0), 150, 4, apart=15)


def rand(first, second):
    return cv.agreement(first, second, indices=["adjusted_rand"])["adjusted_rand"]


def sse(points, labels):
    return cv.evaluate(points, labels, indices=["sse"])["sse"]


def fitted(clusterer, table=X, metric="euclidean", rng=0, **params):
    space = as_space(table, metric)
    return as_clusterer(clusterer, **params).for_data(space, table).labels(space, rng)


@pytest.mark.parametrize("scale", [1, 1e-9, 1e150])
@pytest.mark.parametrize("name", [name for name in NAMES if name not in ("leiden", "projection")])
def test_every_name_finds_plain_blobs_in_any_unit(name, scale):
    params = {"k": 3} if as_clusterer(name).takes("k") else {}
    assert rand(TRUTH, fitted(name, (X + 1e6) * scale, **params)) > 0.9


@pytest.mark.parametrize("scale", [1, 1e-9, 1e150])
def test_leiden_cuts_blobs_finer_as_its_resolution_grows_and_never_mixes_them(scale):
    each = [fitted("leiden", (X + 1e6) * scale, resolution=resolution) for resolution in (0.2, 1, 5)]
    assert rand(TRUTH, each[0]) == 1
    assert each[0].max() <= each[1].max() < each[2].max()
    for labels in each:
        assert len(set(zip(labels, TRUTH, strict=True))) == labels.max() + 1


def test_a_seed_decides_leiden():
    table = np.random.default_rng(0).random((300, 5))
    assert (fitted("leiden", table, rng=1) == fitted("leiden", table, rng=1)).all()
    assert rand(fitted("leiden", table, rng=1), fitted("leiden", table, rng=2)) < 1


@pytest.mark.parametrize(("name", "params"), [("leiden", {"resolution": 0.01}), ("robust_single", {"k": 2})])
def test_the_graph_methods_follow_rings_in_any_form(name, params):
    table, truth = rings(np.random.default_rng(0), 400, 2)
    for given, metric in (
        (table, "manhattan"),
        (sparse.csr_array(table), "euclidean"),
        (pdist(table), "precomputed"),
    ):
        assert rand(truth, fitted(name, given, metric, **params)) == 1


def test_robust_single_linkage_spends_no_cluster_on_outliers():
    table, truth = moons(np.random.default_rng(0), 400, 2)
    table = np.vstack([table, [[9, 9], [-9, 9], [9, -9]]])
    assert rand(truth, fitted("single", table, k=2)[:400]) == 0
    assert rand(truth, fitted("robust_single", table, k=2)[:400]) == 1


@pytest.mark.parametrize("scale", [1, 1e-9, 1e150])
def test_projection_cuts_in_two_between_blobs(scale):
    labels = fitted("projection", (X + 1e6) * scale)
    assert (set(labels), len(set(zip(labels, TRUTH, strict=True)))) == ({0, 1}, 3)


@pytest.mark.parametrize(("make", "oblique"), [(off_the_top, True), (one_column, False)])
def test_projection_finds_a_narrow_split_that_kmeans_misses(make, oblique):
    table, truth = make(np.random.default_rng(0), 400, 6)
    assert rand(truth, fitted("kmeans", table, k=2)) < 0.1
    assert rand(truth, fitted("projection", table, oblique=oblique)) > 0.95


@pytest.mark.parametrize("table", [[[1.0, 2.0]], [[0.0], [1.0]], np.ones((30, 2))])
@pytest.mark.parametrize("clusterer", ["leiden", "robust_single:k=1", "projection"])
def test_equal_rows_stay_together_however_few(clusterer, table):
    labels = fitted(clusterer, table)
    assert (len(labels), labels.min()) == (len(table), 0)
    assert labels.max() < len(np.unique(table, axis=0))


def test_a_view_lets_a_method_see_the_columns_standardised():
    table, truth = unequal_units(np.random.default_rng(0), 300, 3)
    assert rand(truth, fitted("gmm", table, k=3, view="standardised")) > 0.95
    assert rand(truth, fitted("kmeans", table, k=3, view="given")) < 0.1


def test_merging_and_mending_undo_a_wrong_k():
    assert rand(TRUTH, fitted("leiden", resolution=3, merge=0)) == 1
    assert rand(TRUTH, fitted("kmeans", k=2, mend=True)) == 1


@pytest.mark.parametrize(("n", "width", "k"), [(100, 2, 3), (500, 2, 12), (300, 40, 5), (60, 300, 4)])
def test_kmeans_is_no_worse_than_scikit_learn(n, width, k):
    tables = np.random.default_rng(1).random((6, n, width))
    ours = sum(sse(table, kmeans(table, k, 0)) for table in tables)
    theirs = sum(KMeans(k, n_init=10, random_state=0).fit(table).inertia_ for table in tables)
    assert ours <= theirs * (1 + 1e-9)


def test_kmeans_gives_sparse_rows_the_labels_of_dense_ones():
    table = sparse.random_array((201, 90), density=0.05, format="csr", rng=0)
    assert rand(kmeans(table, 4, 0), kmeans(table.toarray(), 4, 0)) == 1


@pytest.mark.parametrize(("rows", "k"), [(61, 2), (203, 7)])
def test_kmeans_gives_wide_rows_the_same_labels_by_their_gram_matrix(rows, k):
    table = np.random.default_rng(0).normal(size=(rows, 300)) + 1e6
    space = as_space(table)
    assert rand(kmeans_in(space, k, 0, 10), kmeans(table, k, 0)) == 1
    assert space in _GRAMS


@pytest.mark.parametrize("name", ["kmeans", "kmedoids"])
def test_more_clusters_than_distinct_rows(name):
    assert rand([0, 0, 0, 1, 1, 1], fitted(name, [5, 5, 5, 9, 9, 9], k=4)) == 1
    assert not fitted(name, np.ones((5, 2)), k=2).any()


@pytest.mark.parametrize("metric", ["cosine", "manhattan", "sqeuclidean", "chebyshev"])
def test_names_honour_the_metric(metric):
    table = np.random.default_rng(2).normal(size=(120, 3))
    distances = squareform(pdist(table, metric.replace("manhattan", "cityblock")))
    eps = np.quantile(distances, 0.035)
    expected = DBSCAN(eps, metric="precomputed").fit_predict(distances)
    assert expected.max() > 0
    assert rand(expected, fitted("dbscan", table, metric, eps=eps)) == 1
    tree = AgglomerativeClustering(4, metric="precomputed", linkage="average")
    assert rand(tree.fit_predict(distances), fitted("average", table, metric, k=4)) == 1
    assert rand(fitted(tree, table, metric), fitted(tree, distances, "precomputed")) == 1


@pytest.mark.parametrize(
    ("clusterer", "metric", "params", "message"),
    [
        ("kmeans", "manhattan", {"k": 2}, "kmedoids"),
        ("ward", "cosine", {"k": 2}, "cosine"),
        ("kmeans", "euclidean", {}, "give k"),
        ("kmeans", "euclidean", {"k": 2.5}, "whole number"),
        ("kmeans", "euclidean", {"k": 151}, "only 150 rows"),
        ("dbscan", "euclidean", {"k": 2}, "eps"),
        ("leiden", "euclidean", {"resolution": 0}, "above 0"),
        ("leiden", "euclidean", {"resolution": "high"}, "cannot be fitted"),
        ("leiden", "euclidean", {"k": 2}, "resolution"),
        ("leiden", "euclidean", {"view": "scaled"}, "standardised"),
        ("leiden", "euclidean", {"merge": "yes"}, "merge"),
        ("robust_single", "euclidean", {}, "give k"),
        ("robust_single", "euclidean", {"k": 2, "min_samples": 0}, "min_samples"),
        ("projection", "manhattan", {}, "leiden"),
        ("kmens", "euclidean", {}, "The names are"),
        (KMeans, "euclidean", {}, "instance"),
        ("dbscan", "euclidean", {"eps": -1}, "cannot be fitted"),
        (lambda rows: [0, 1], "euclidean", {}, "2 entries for 150 rows"),
    ],
)
def test_refusals_name_the_cure(clusterer, metric, params, message):
    with pytest.raises(cv.InputError, match=message):
        fitted(clusterer, X, metric, **params)


def test_k_reaches_the_last_step_and_the_original_is_untouched():
    pipeline, before = make_pipeline(StandardScaler(copy=False), PCA(2), GaussianMixture(7)), X.copy()
    assert fitted(pipeline, k=3).max() == 2
    assert pipeline[-1].n_components == 7
    assert not hasattr(pipeline[-1], "means_")
    assert (before == X).all()
    assert not as_clusterer(make_pipeline(PCA(2), DBSCAN())).takes("k")


def test_a_seed_decides_an_unseeded_estimator():
    table, model = np.random.default_rng(0).random((200, 5)), KMeans(8, n_init=1)
    assert (fitted(model, table, rng=1) == fitted(model, table, rng=1)).all()
    assert (fitted(model, table, rng=1) != fitted(model, table, rng=2)).any()


def test_functions_get_k_by_any_name_and_a_generator():
    def deal(rows, groups, rng):
        return rng.permutation(len(rows)) % groups

    assert np.bincount(fitted(deal, k=3)).tolist() == [50, 50, 50]


def test_pipelines_and_functions_see_a_mixed_table_as_given():
    table = pd.DataFrame({"spend": X[:, 0], "region": np.array(["north", "south", "east"])[TRUTH]})
    pipeline = make_pipeline(make_column_transformer((OneHotEncoder(), ["region"])), KMeans(3, n_init=3))
    assert rand(TRUTH, fitted(pipeline, table, "gower")) == 1
    assert rand(TRUTH == 0, fitted(lambda rows: rows.region == "north", table, "gower")) == 1


def test_distances_are_never_taken_for_columns():
    with pytest.raises(cv.InputError, match="numeric columns"):
        fitted(KMeans(2), pdist(X), "precomputed")

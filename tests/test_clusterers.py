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
from benchmarks.families import blobs
from clustervet.clusterers import NAMES, as_clusterer, kmeans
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
@pytest.mark.parametrize("name", NAMES)
def test_every_name_finds_plain_blobs_in_any_unit(name, scale):
    params = {"k": 3} if as_clusterer(name).takes("k") else {}
    assert rand(TRUTH, fitted(name, (X + 1e6) * scale, **params)) > 0.9


@pytest.mark.parametrize(("n", "width", "k"), [(100, 2, 3), (500, 2, 12), (300, 40, 5), (60, 300, 4)])
def test_kmeans_is_no_worse_than_scikit_learn(n, width, k):
    tables = np.random.default_rng(1).random((6, n, width))
    ours = sum(sse(table, kmeans(table, k, 0)) for table in tables)
    theirs = sum(KMeans(k, n_init=10, random_state=0).fit(table).inertia_ for table in tables)
    assert ours <= theirs * (1 + 1e-9)


def test_kmeans_gives_sparse_rows_the_labels_of_dense_ones():
    table = sparse.random_array((201, 90), density=0.05, format="csr", rng=0)
    assert rand(kmeans(table, 4, 0), kmeans(table.toarray(), 4, 0)) == 1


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

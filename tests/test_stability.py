import json

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist

import clustervet as cv
from benchmarks.families import BASIC, blobs

X, TRUTH = blobs(np.random.default_rng(0), 210, 4, apart=10)
QUICK = {"n_resamples": 10, "rng": 0}


def test_plain_blobs_come_back_whole():
    result = cv.stability(X, "kmeans", k=3, **QUICK)
    assert result.stable
    assert result.clusters["stable"].all()
    assert (result.adjusted_rand, result.prediction_strength, result.mean_confidence) == (1, 1, 1)
    assert result.null_prediction_strength < 0.9
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["clusters"]["jaccard"] == [1, 1, 1]


def test_an_elongated_gaussian_looks_stable_only_without_the_baseline():
    result = cv.stability(np.random.default_rng(1).normal(size=(300, 2)) * [6, 1], "kmeans", k=2, **QUICK)
    assert result.clusters["jaccard"].min() > 0.85
    assert result.clusters["null_jaccard"].min() > 0.85
    assert not result.stable


def test_structureless_data_are_rarely_stable():
    rng = np.random.default_rng(0)
    assert sum(cv.stability(f(rng, 150, 3), "kmeans", k=3, **QUICK).stable for f in BASIC.values()) <= 1


def test_a_blob_cut_in_two_is_singled_out():
    labels = np.array(["a", "b", "c", "d"])[np.where((TRUTH == 2) & (np.arange(210) % 2 == 0), 3, TRUTH)]
    result = cv.stability(X, "kmeans", k=3, labels=labels, **QUICK)
    assert result.clusters["stable"].tolist() == [True, True, False, False]
    assert result.clusters["jaccard"] == pytest.approx([1, 1, 0.5, 0.5], abs=0.05)
    assert np.nanmean(result.confidence[TRUTH == 2]) == pytest.approx(0.5, abs=0.05)
    assert result.verdict.endswith("2 of the 4 clusters: c, d.")
    assert (result.labels == labels).all()


def test_noise_has_no_confidence():
    result = cv.stability(np.vstack((X, [[90] * 4])), "dbscan", eps=2.5, **QUICK)
    assert len(result.clusters) == 3
    assert np.isnan(result.confidence[-1])
    assert result.labels[-1] == -1


@pytest.mark.parametrize(("data", "metric"), [(pdist(X), "precomputed"), (X, "gower"), (X, "manhattan")])
def test_other_metrics_get_a_baseline(data, metric):
    result = cv.stability(data, "average", labels=TRUTH, metric=metric, **QUICK)
    assert result.clusterer == "average(k=3)"
    assert result.adjusted_rand > 0.95 > result.null_adjusted_rand > 0


def test_wide_sparse_rows_stay_sparse():
    topics = sparse.block_diag(
        [sparse.random_array((40, 1500), density=0.08, rng=i) for i in range(2)], "csr"
    )
    result = cv.stability(topics, "kmeans", k=2, metric="cosine", **QUICK)
    assert result.stable
    assert "shuffles" in result.notes[0]


def test_large_data_are_sampled_and_labelled_in_full():
    result = cv.stability(X, "kmeans", k=3, max_rows=90, **QUICK)
    assert np.count_nonzero(~np.isnan(result.confidence)) == result.rows == 90
    assert cv.agreement(TRUTH, result.labels)["adjusted_rand"] == 1
    assert "90 of the 210" in result.notes[0]


def test_one_cluster_is_undefined_and_labels_are_no_clusterer():
    result = cv.stability(X, "kmeans", k=1, **QUICK)
    assert np.isnan(result.adjusted_rand)
    assert "fewer than two" in repr(result)
    with pytest.raises(cv.InputError, match="labels=labels"):
        cv.stability(X, TRUTH)


def test_small_plain_clusters_are_stable():
    tables = (blobs(np.random.default_rng(seed), 50, 2, k=2, apart=10)[0] for seed in range(5))
    assert all(cv.stability(table, "kmeans", k=2, **QUICK).stable for table in tables)

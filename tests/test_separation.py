import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import clustervet as cv
from benchmarks.calibration import cut_up, separation_rates
from benchmarks.families import CLUSTERED, blobs


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def one_blob_cut_in_two(rng):
    X, labels = blobs(rng, 450, 4)
    names = np.array(["a", "b", "c"])[labels]
    names[(labels == 2) & (X[:, 0] > X[labels == 2, 0].mean())] = "d"
    return X, names


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "gower", "precomputed"])
def test_a_blob_cut_in_two_is_named(metric, rng):
    X, labels = one_blob_cut_in_two(rng)
    result = cv.separation(pdist(X) if metric == "precomputed" else X, labels, metric=metric, rng=0)
    assert result.clusters["separated"].tolist() == [True, True, False, False]
    assert result.clusters["neighbour"][2:].tolist() == ["d", "c"]
    assert (result.joined["first"].tolist(), result.joined["second"].tolist()) == (["c"], ["d"])
    assert "between c and d" in result.verdict
    assert result.clusters["grade"][2:].tolist() == ["arbitrary cut"] * 2
    assert result.support == pytest.approx(2 / 3)


@pytest.mark.parametrize("shape", [(40, 2, 2), (300, 2, 4), (300, 10, 8), (80, 200, 2)])
def test_cells_of_one_gaussian_are_not_separated(shape, rng):
    separated, hiding = separation_rates(cut_up("round Gaussian", *shape)[1], 4, rng)
    assert separated <= 0.05
    assert hiding == 0


@pytest.mark.parametrize(
    "name", ["rings", "moons", "unequal units", "off the top components", "latent classes"]
)
def test_true_groups_are_separated(name, rng):
    result = cv.separation(*CLUSTERED[name](rng, 400, 10), rng=0)
    assert all(result.clusters["separated"])
    assert not any(result.clusters["hides_groups"])


def test_a_straight_cut_through_two_moons_is_not_a_separation(rng):
    X, _ = CLUSTERED["moons"](rng, 600, 2)
    assert not any(cv.separation(X, X[:, 0] > 0.5, rng=0).clusters["separated"])


@pytest.mark.parametrize("k", [4, 40])
def test_a_cluster_that_hides_two_groups_is_flagged(k, rng):
    X, labels = blobs(rng, 60 * k, 3, k, apart=10)
    result = cv.separation(X, labels.clip(max=k - 2), rng=0)
    assert np.flatnonzero(result.clusters["hides_groups"]).tolist() == [k - 2]
    assert np.flatnonzero(result.clusters["lumped"]).tolist() == [k - 2]
    assert f"inside cluster {k - 2}" in result.verdict


def test_a_sampled_cluster_beside_a_whole_one_makes_no_valley(rng):
    X = rng.normal(size=(60_000, 2))
    result = cv.separation(X, X[:, 0] > 1.8, rng=0)
    assert not any(result.clusters["separated"])
    assert result.rows < result.total_rows


def test_noise_is_no_cluster(rng):
    result = cv.separation(*CLUSTERED["blobs in noise"](rng, 300, 2), rng=0)
    assert result.clusters["cluster"].tolist() == [0, 1, 2, 3]
    assert all(result.clusters["separated"])
    assert result.coverage < 0.9


def test_a_thousand_small_clusters(rng):
    labels = np.arange(10_000) % 1000
    X = rng.uniform(-10, 10, (1000, 16))[labels] + rng.normal(size=(10_000, 16))
    assert all(cv.separation(X, labels, rng=0).clusters["separated"])


@pytest.mark.parametrize("labels", [[0] * 12, [-1] * 12, range(12), [0] * 10 + [1, 1]])
def test_what_cannot_be_tested_is_not_answered(labels, rng):
    result = cv.separation(rng.normal(size=(12, 2)), list(labels), rng=0)
    assert all(answer is None for answer in result.clusters["separated"])
    assert "not tested" in repr(result)
    json.dumps(result.to_dict(), allow_nan=False)


def test_neither_row_order_nor_the_seed_matters(rng):
    X, labels = one_blob_cut_in_two(rng)
    order = rng.permutation(len(X))
    first, again, shuffled = (cv.separation(X[rows], labels[rows], rng=rng) for rows in (..., ..., order))
    assert first.to_dict() == again.to_dict() == shuffled.to_dict()


def test_rows_that_do_not_line_up_are_refused(rng):
    with pytest.raises(cv.InputError, match="index"):
        cv.separation(pd.DataFrame(rng.normal(size=(4, 2))), pd.Series([0, 0, 1, 1], index=[3, 2, 1, 0]))


def test_clusters_of_identical_rows_are_not_called_one_group():
    result = cv.separation(np.repeat([2.0, 8.0], 30), np.repeat([0, 1], 30), rng=0)
    assert len(result.joined) == 0
    assert False not in result.clusters["separated"].tolist()

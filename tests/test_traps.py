"""Small inputs that other tools get wrong, and bad input."""

import math
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist, squareform

import clustervet as cv
from tests import naive

A, PAIRS = np.array([[0.0], [1], [4], [5]]), [0, 0, 1, 1]
OF_A = {"silhouette": 47 / 63, "calinski_harabasz": 32, "davies_bouldin": 0.25, "dunn": 3}
D = squareform(pdist(A))


@pytest.mark.parametrize(
    "X",
    [
        A + 1.7e9,
        A * 1e-9,
        A.astype(np.int64) + 1_700_000_000_000_000_000,
        *(A.astype(kind) for kind in (np.uint8, np.float16, np.float32, np.longdouble, ">f8", object)),
        A.tolist(),
        [0, 1, 4, 5],
        pd.Series(A[:, 0]),
        pd.DataFrame({"a": pd.array([0, 1, 4, 5], "Int64"), "b": True, "c": [Decimal(2)] * 4}),
        pl.DataFrame({"a": [0, 1, 4, 5], "b": [0.5] * 4}),
        sparse.csr_array(A),
        np.hstack([A, 0 * A + 3, 2 * A + 3]),
    ],
)
def test_forms_of_the_same_points(X):
    assert dict(cv.evaluate(X, PAIRS, indices=list(OF_A))) == pytest.approx(OF_A, rel=1e-12)


@pytest.mark.parametrize(
    "labels",
    [
        ["01", "01", "1", "1"],
        [1, 1, "1", "1"],
        [True, True, False, False],
        [2.0, 2.0, 7.0, 7.0],
        np.array([2**64 - 1, 2**64 - 1, 2**64 - 2, 2**64 - 2], np.uint64),
        np.array([-128, -128, 127, 127], np.int8),
        np.array([[0], [0], [1], [1]]),
        np.array(["NA", "NA", "b", "b"]),
        np.array(PAIRS, "datetime64[D]"),
        pd.Categorical(list("bbaa"), categories=list("cba")),
        pd.Series(list("bbaa"), dtype="category"),
        pd.Series(PAIRS, dtype="Int64"),
        pl.Series(list("bbaa"), dtype=pl.Categorical),
    ],
)
def test_forms_of_the_same_labels(labels):
    scores = cv.evaluate(A, labels, truth=PAIRS)
    assert (scores["silhouette"], scores["adjusted_rand"]) == pytest.approx((47 / 63, 1))


def test_limits_are_infinite():
    assert cv.evaluate([-1, 1, -7, 7], PAIRS)["davies_bouldin"] == math.inf
    scores = cv.evaluate([0.1, 0.1, 0.1, 0.7, 0.7, 0.7], [0, 0, 0, 1, 1, 1])
    assert scores["calinski_harabasz"] == math.inf
    assert "calinski_harabasz" in scores.to_dict()["infinite"]


def test_a_one_point_cluster():
    result = cv.silhouette([0, 2, 9], ["a", "a", "b"])
    assert result.samples == pytest.approx([7 / 9, 5 / 7, 0])
    assert result.nearest.tolist() == ["b", "b", "a"]


@pytest.mark.parametrize(
    ("labels", "reason"), [([0] * 4, "one cluster"), (range(4), "only one row"), ([-1] * 4, "noise")]
)
def test_nothing_to_contrast(labels, reason):
    scores = cv.evaluate(A, labels)
    assert all(math.isnan(scores[name]) and reason in scores.reasons[name] for name in OF_A)
    assert reason in cv.silhouette(A, labels).reason


@pytest.mark.parametrize(
    ("options", "value", "coverage"),
    [
        ({}, 47 / 63, 4 / 6),
        ({"noise": "cluster"}, 0.317354, 1),
        ({"noise_label": None}, 0.317354, 1),
        ({"noise": "singletons"}, 0.497354, 1),
    ],
)
@pytest.mark.parametrize("kind", [int, str, float])
def test_noise(options, value, coverage, kind):
    scores = cv.evaluate([0, 1, 4, 5, -20, 30], [kind(label) for label in [*PAIRS, -1, -1]], **options)
    assert (scores["silhouette"], scores.coverage) == pytest.approx((value, coverage), abs=1e-6)
    assert ("66.7%" in repr(scores)) == (coverage < 1)


@pytest.mark.parametrize("matrix", [D.astype(int), pdist(A), D + 1e-12 * np.eye(4), pd.DataFrame(D)])
def test_forms_of_a_distance_matrix(matrix):
    assert cv.silhouette(matrix, PAIRS, metric="precomputed").value == pytest.approx(47 / 63, rel=1e-14)


def test_weights():
    assert cv.evaluate(A, PAIRS, sample_weight=[3, 1, 1, 1])["silhouette"] == pytest.approx(
        0.835812, abs=1e-6
    )


def test_a_sample_does_not_miss_a_small_cluster():
    X, labels = np.r_[np.linspace(0, 1, 997), 50, 51, 52], [0] * 997 + [1] * 3
    low, high = cv.silhouette(X, labels, tolerance=0.01, rng=0).interval
    assert low < 0.993 < high


def test_pair_counts_do_not_overflow():
    i = np.arange(240_000)
    scores = cv.agreement(i % 2, i % 4 == 0)
    assert scores["adjusted_rand"] == pytest.approx(0.24999765623291004, rel=1e-14)
    heavy = cv.agreement([0, 0, 1], [0, 1, 1], sample_weight=[10**11] * 3).pairs
    assert sum(heavy) == math.comb(3 * 10**11, 2)


def test_many_groups():
    i = np.arange(60_000)
    scores = cv.agreement(i % 1500, i % 1400)
    assert scores["adjusted_mutual_info"] == pytest.approx(0.28054232165, abs=1e-10)
    assert sparse.issparse(scores.contingency.counts)


def test_the_sparse_matching_is_the_best():
    truth, labels = np.random.default_rng(0).integers([[2300], [2100]], size=(2, 30_000))
    scores = cv.agreement(truth, labels)
    table = np.asarray(scores.contingency)
    recall = table / table.sum(axis=1, keepdims=True)
    best = [gains[linear_sum_assignment(gains, maximize=True)].sum() for gains in (table, recall)]
    assert scores["matching_accuracy"] == best[0] / 30_000
    assert scores["normalized_clustering_accuracy"] == pytest.approx(
        (best[1] - 1) / (len(table) - 1), rel=1e-10
    )


def test_trivial_partitions_agree():
    assert cv.agreement([7, 7, 7], [2, 2, 2])["adjusted_rand"] == 1


def test_dbcv_has_one_value_despite_ties():
    X, labels = np.array([0, 2, 3, 5, 11, 20, 21, 23, 24]), np.repeat([0, 1], [5, 4])
    assert cv.evaluate(X, labels, indices="dbcv") == cv.evaluate(X[::-1], labels[::-1], indices="dbcv")


@pytest.mark.parametrize("scale", [1e-20, 1, 1e20])
def test_dbcv_of_wide_float32_with_duplicates_and_a_lone_row(scale):
    X, labels = naive.blobs(0, 60, 768, 3)
    X[labels == 0], labels[0] = X[labels == 0][0], 9
    scores = cv.evaluate((X * scale).astype(np.float32), labels, indices="dbcv")
    assert scores["dbcv"] == pytest.approx(cv.evaluate(X, labels, indices="dbcv")["dbcv"], rel=1e-5)
    assert scores.clusters["dbcv"][-1] == 0


def test_dbcv_across_blocks():
    X, labels = naive.blobs(3, 900, 2, 2)
    assert cv.evaluate(X, labels, indices="dbcv")["dbcv"] == pytest.approx(naive.dbcv(X, labels))


def test_gower_of_every_kind_of_column():
    frame = pd.DataFrame(
        {
            "age": [20, 30, None, 60],
            "tier": pd.Categorical(["low", "high", "mid", "mid"], ["low", "mid", "high"], ordered=True),
            "town": ["a", "a", "b", None],
            "member": [True, False, True, True],
            "since": pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-03", "2020-01-05"]),
        }
    )
    # Age counts twice.
    by_hand = [(0.5 + 1 + 0 + 1 + 0.25) / 6, 2 / 4, 3.5 / 5, 2.75 / 4, (1.5 + 0.5 + 1 + 0.75) / 5, 0.5 / 3]
    expected = cv.silhouette(by_hand, PAIRS, metric="precomputed").samples
    assert cv.silhouette(frame, PAIRS, metric=cv.Gower({"age": 2})).samples == pytest.approx(expected)
    polars = pl.from_pandas(frame).with_columns(pl.col("tier").cast(pl.Enum(["low", "mid", "high"])))
    assert cv.silhouette(polars, PAIRS, metric=cv.Gower([2, 1, 1, 1, 1])).samples == pytest.approx(expected)


@pytest.mark.parametrize(
    ("X", "labels", "options", "message"),
    [
        (np.triu(D), PAIRS, {"metric": "precomputed"}, "not symmetric"),
        (D + np.eye(4), PAIRS, {"metric": "precomputed"}, "diagonal"),
        (-D, PAIRS, {"metric": "precomputed"}, "negative"),
        (np.ones((4, 2)), PAIRS, {"metric": "precomputed"}, "neither square nor condensed"),
        (D, PAIRS, {}, 'metric="precomputed"'),
        (A, [0, None, 1, 1], {}, "labels is missing at row 1"),
        (A, ["a", "a", math.nan, "b"], {}, "labels is missing at row 2"),
        (A, [0.11, 0.52, 0.93, 1], {}, "0.11 at row 0"),
        (A, [0, 0, 1], {}, "3 entries for 4 rows"),
        (A, "segment", {}, "names no column: X is not a frame"),
        (pd.DataFrame(A), pd.Series(PAIRS)[::-1], {}, "different pandas indexes"),
        (np.c_[A, A], PAIRS, {"metric": "cosine"}, "row 0 is all zeros"),
        (sparse.csr_array(A), PAIRS, {"metric": "cosine"}, "row 0 is all zeros"),
        (np.c_[A, A**2], PAIRS, {"metric": "correlation"}, "row 0 is constant"),
        (pd.DataFrame({"a": A[:, 0], "town": list("wxyz")}), PAIRS, {}, "'town' is not numeric.*gower"),
        (pd.DataFrame({"a": [0, 1, None, 2]}), PAIRS, {}, "row 2, column 'a'.*gower"),
        ([[0], [1], [None], [2]], PAIRS, {}, "missing a value at row 2"),
        (np.ma.masked_equal(A, 4), PAIRS, {}, "missing a value at row 2"),
        ([0, 1, 2, math.inf], PAIRS, {}, "infinite at row 3"),
        ([[0], [1, 2], [3], [4]], PAIRS, {}, "unequal length"),
        (np.empty((0, 2)), [], {}, "at least one row"),
        (A * 1j, PAIRS, {}, "real numbers"),
        (A, PAIRS, {"metric": "euclidian"}, "Use euclidean"),
        (A, PAIRS, {"metric": lambda a, b: -1.0}, "gives -1.0 between rows"),
        (np.c_[A, A], PAIRS, {"metric": "mahalanobis"}, "follows from the others"),
        ([[1, None], [None, 2], [1, 2], [3, 4]], PAIRS, {"metric": "gower"}, "no column filled in both"),
        (A, PAIRS, {"metric": cv.Gower({"age": 2})}, "'age', which is not among"),
        (A, PAIRS, {"indices": ["silhoutte"]}, "Did you mean 'silhouette'"),
        (A, PAIRS, {"indices": ["rand"]}, "give truth"),
        (A, PAIRS, {"noise": "drop"}, "noise must be one of"),
        (A, PAIRS, {"sample_weight": [1, -1, 1, 1]}, "-1.0 at row 1"),
    ],
)
def test_bad_input_names_its_cause(X, labels, options, message):
    with pytest.raises(cv.InputError, match=message):
        cv.evaluate(X, labels, **options)


def test_labels_stay_text_when_shown():
    scores = cv.evaluate(A, ["<b>", "<b>", "\x1b[31m", "\x1b[31m"])
    assert "\x1b" not in repr(scores)
    assert "<b>" not in scores._repr_html_()

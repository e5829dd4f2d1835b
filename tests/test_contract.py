"""What holds for every index in the registry."""

import json
import math
import pickle
from unittest.mock import patch

import numpy as np
import pytest

import clustervet as cv
from clustervet.indices import INDICES, Estimate
from tests import naive

FLAT, SOFT, GRAPH = (
    {name: index for name, index in INDICES.items() if index.kind in kinds}
    for kinds in (("internal", "external"), ("soft",), ("graph",))
)


def every(X, labels, truth, **options):
    return cv.evaluate(X, labels, truth=truth, indices=list(FLAT), **options)


def close(expected, rel=1e-9):
    return pytest.approx(dict(expected), rel=rel, abs=1e-13, nan_ok=True)


def check_in_range_or_explained(scores):
    for name, value in scores.items():
        low, high = INDICES[name].range
        assert math.isnan(value) == (name in scores.reasons), name
        assert math.isnan(value) or low <= value <= high, f"{name} leaves its range"
    assert "its formula gave NaN" not in scores.reasons.values()


@pytest.fixture(params=range(4))
def case(request):
    rng = np.random.default_rng(request.param)
    X, labels = naive.blobs(request.param, d=2 + 3 * request.param, k=2 + request.param)
    return X, labels, np.where(rng.random(len(X)) < 0.7, labels, rng.integers(4, size=len(X)))


def test_each_index_equals_its_definition(case):
    assert dict(every(*case)) == close(naive.every_index(*case))


def test_each_index_is_the_same_alone(case):
    X, labels, truth = case
    assert {name: cv.evaluate(X, labels, truth=truth, indices=name)[name] for name in FLAT} == close(
        every(*case)
    )


def test_row_order_does_not_matter(case):
    order = np.random.default_rng(0).permutation(len(case[0]))
    tied = (case[0].round(), *case[1:])
    for data in (case, tied):
        assert dict(every(*(part[order] for part in data))) == close(every(*data))


def test_label_names_do_not_matter(case):
    X, labels, truth = case
    names = np.array(["z", "01", "1", "NA", "é"])
    assert dict(every(X, names[labels], 10**12 * (2 - truth))) == close(every(*case))


def test_a_shift_does_not_matter(case):
    X, labels, truth = case
    far = X + 1.7e9
    assert dict(every(far, labels, truth)) == close(every(far - 1.7e9, labels, truth))


@pytest.mark.parametrize("factor", [1e-140, 1e-9, 7.0, 1e150])
def test_a_scale_changes_each_index_by_its_unit(case, factor):
    X, labels, truth = case
    units = {None: 1, "distance": factor, "squared": factor**2}
    scaled = {
        name: value / units[FLAT[name].unit] for name, value in every(X * factor, labels, truth).items()
    }
    assert scaled == close(every(*case))


def test_scales_that_cannot_be_squared_leave_ratios_alone(case):
    X, labels, _ = case
    ratios = ["silhouette", "dunn", "calinski_harabasz", "davies_bouldin", "dbcv"]
    for factor in (1e-300, 1e300):
        assert dict(cv.evaluate(X * factor, labels, indices=ratios)) == close(
            cv.evaluate(X, labels, indices=ratios)
        )


def test_integer_weights_equal_repeated_rows(case):
    weights = np.random.default_rng(1).integers(4, size=len(case[0]))
    repeated = every(*(part.repeat(weights, axis=0) for part in case))
    weighted = every(*case, sample_weight=weights)
    assert dict(weighted) == close(
        {name: repeated[name] if FLAT[name].weighted else math.nan for name in FLAT}
    )
    assert set(weighted.reasons) == {"dbcv", "connectivity"}
    assert weighted.pairs == repeated.pairs


def test_equal_small_weights_equal_none(case):
    weighted, plain = every(*case, sample_weight=np.full(len(case[0]), 0.01)), every(*case)
    assert set(weighted.reasons) == {
        "dbcv",
        "connectivity",
        "c_index",
        "goodman_kruskal_gamma",
        "adjusted_mutual_info",
    }
    ratios = [name for name in FLAT if name not in weighted.reasons and (FLAT[name].unit is None)]
    assert {name: weighted[name] for name in ratios} == close({name: plain[name] for name in ratios})


def test_noise_is_left_out_of_internal_indices_only(case):
    X, labels, truth = case
    labels = np.where(np.arange(len(X)) % 9, labels, -1)
    scores, kept = every(X, labels, truth), labels >= 0
    expected = dict(every(X[kept], labels[kept], truth[kept])) | dict(
        cv.agreement(truth, labels + 1, indices="all")
    )
    expected["dbcv"] *= kept.mean()
    assert dict(scores) == close(expected)
    assert scores.coverage == pytest.approx(kept.mean())


def test_the_sums_of_squares_add_up(case):
    scores = cv.evaluate(*case[:2], metric="sqeuclidean")
    assert scores["tss"] == pytest.approx(scores["sse"] + scores["ssb"])
    assert scores["graph_cohesion"] == pytest.approx(2 * scores["sse"])
    assert scores["prototype_separation"] == pytest.approx(scores["ssb"])


def test_directions_prefer_the_true_clusters():
    X, truth = naive.blobs(0, apart=8)
    good, bad = every(X, truth, truth), every(X, np.random.default_rng(0).permutation(truth), truth)
    for name, index in FLAT.items():
        if index.direction:
            assert (good[name] > bad[name]) == (index.direction == "higher"), name


@pytest.mark.parametrize("metric", ["manhattan", "cosine", "chebyshev", "gower"])
def test_no_index_falls_back_to_euclidean(case, metric):
    X, labels, _ = case
    scores, euclidean = (cv.evaluate(X, labels, metric=name) for name in (metric, "euclidean"))
    for name, value in scores.items():
        assert value != euclidean[name]
        assert not math.isnan(value) or metric in scores.reasons[name]


def test_each_index_stays_in_range_for_good_and_bad_labels(case):
    X, labels, truth = case
    for own in (labels, truth, np.random.default_rng(0).permutation(labels)):
        check_in_range_or_explained(every(X, own, truth))


def scores_of_a_share(value):
    with patch.dict(INDICES):
        cv.register_index("higher", (0, 1), name="share")(lambda labels: value)
        scores = cv.evaluate([0, 1, 4, 5], [0, 0, 1, 1], indices="share")
        check_in_range_or_explained(scores)
    return scores


@pytest.mark.parametrize("value", [1.0001, -0.0001, 7, math.inf])
def test_the_range_check_fails_for_an_index_that_leaves_its_range(value):
    with pytest.raises(AssertionError, match="share leaves its range"):
        scores_of_a_share(value)


def test_rounding_and_the_error_of_a_sample_are_clipped():
    assert [scores_of_a_share(value)["share"] for value in (1 + 1e-12, -1e-12)] == [1, 0]
    estimated = scores_of_a_share(Estimate(1.01, 0.9, 1.12))
    assert (estimated["share"], estimated.intervals["share"]) == (1, (0.9, 1))


@pytest.mark.parametrize("seed", range(150))
def test_tiny_degenerate_inputs_give_a_value_in_range_or_a_reason(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(1, 8)
    X = rng.integers(1, rng.integers(2, 5), size=(n, rng.integers(1, 3)))
    labels, truth = rng.integers(-1, rng.integers(0, 5), size=(2, n))
    options = {
        "metric": rng.choice(["euclidean", "euclidean", "cosine", "manhattan", "gower"]),
        "noise": rng.choice(["exclude", "cluster", "singletons"]),
        "sample_weight": [None, None, np.r_[1, rng.integers(3, size=n - 1)], rng.random(n) * 2][seed % 4],
    }
    scores = every(X, labels, truth, **options)
    check_in_range_or_explained(scores)
    alone = cv.silhouette(X, labels, **options)
    assert alone.value == pytest.approx(scores["silhouette"], nan_ok=True)
    for result in (scores, alone):
        assert repr(result) == repr(pickle.loads(pickle.dumps(result)))
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["coverage"] == scores.coverage


@pytest.fixture
def soft_case(case):
    X, labels, _ = case
    shares = (
        np.eye(labels.max() + 1)[labels] + np.random.default_rng(0).random((len(X), labels.max() + 1)) ** 4
    )
    return X, shares / shares.sum(axis=1, keepdims=True)


@pytest.fixture
def graph_case(case):
    """With weights, loops and a node without edges."""
    X, labels, _ = case
    near = naive.distances(X) < np.quantile(naive.distances(X), 0.4)
    upper = np.triu(near * np.random.default_rng(0).exponential(size=near.shape))
    upper[0] = 0
    return upper + np.triu(upper, 1).T, labels


def of_soft(X, shares, **options):
    return cv.evaluate(X, shares, indices=list(SOFT), **options)


def of_graph(adjacency, labels, **options):
    return cv.evaluate(adjacency, labels, metric="graph", **options)


def test_each_soft_index_equals_its_definition(soft_case):
    X, shares = soft_case
    expected = naive.soft(X, shares)
    assert dict(of_soft(X, shares)) == close(expected)
    assert dict(cv.evaluate(X, shares)) == close(dict(cv.evaluate(X, shares.argmax(axis=1))) | expected)


def test_soft_indices_ignore_order_shift_and_scale(soft_case):
    X, shares = soft_case
    order, far = np.random.default_rng(0).permutation(len(X)), X + 1.7e9
    assert dict(of_soft(X[order], shares[order, ::-1])) == close(of_soft(X, shares))
    assert dict(of_soft(far, shares)) == close(of_soft(far - 1.7e9, shares))
    for factor in (1e-300, 7.0, 1e300):
        assert dict(of_soft(X * factor, shares)) == close(of_soft(X, shares))


def test_soft_indices_count_weights_as_repeated_rows(soft_case):
    weights = np.random.default_rng(1).integers(4, size=len(soft_case[0]))
    repeated = of_soft(*(part.repeat(weights, axis=0) for part in soft_case))
    assert dict(of_soft(*soft_case, sample_weight=weights)) == close(repeated)


def test_each_graph_index_equals_networkx(graph_case):
    assert dict(of_graph(*graph_case)) == close(naive.graph(*graph_case))


def test_graph_indices_ignore_order_names_and_scale(graph_case):
    adjacency, labels = graph_case
    order, names = np.random.default_rng(0).permutation(len(labels)), np.array(["z", "01", "1", "NA", "é"])
    assert dict(of_graph(adjacency[order][:, order], names[labels[order]])) == close(of_graph(*graph_case))
    for factor in (1e-300, 1e307):
        assert dict(of_graph(adjacency * factor, labels)) == close(of_graph(*graph_case))


def test_noise_nodes_are_left_out_with_their_edges(graph_case):
    adjacency, labels = graph_case
    kept = np.arange(len(labels)) % 9 > 0
    expected = of_graph(adjacency[kept][:, kept], labels[kept])
    assert dict(of_graph(adjacency, np.where(kept, labels, -1))) == close(expected)


def test_soft_and_graph_directions_prefer_the_true_clusters():
    X, truth = naive.blobs(0, apart=8)
    shuffled, near = np.random.default_rng(0).permutation(truth), naive.distances(X) < 4
    good = {**of_soft(X, 0.96 * np.eye(4)[truth] + 0.01), **of_graph(near, truth)}
    bad = {**of_soft(X, 0.2 * np.eye(4)[shuffled] + 0.2), **of_graph(near, shuffled)}
    for name, index in (SOFT | GRAPH).items():
        assert (good[name] > bad[name]) == (index.direction == "higher"), name


def test_an_index_of_another_kind_is_undefined_with_its_reason(case, graph_case):
    internal = [name for name, index in FLAT.items() if index.kind == "internal"]
    assert list(cv.evaluate(*case[:2], indices=[*SOFT, *GRAPH]).reasons) == [*SOFT, *GRAPH]
    assert set(of_graph(*graph_case, indices=internal).reasons.values()) == {
        "it needs distances, and a graph has only edges"
    }


@pytest.mark.parametrize("seed", range(60))
def test_tiny_graphs_and_memberships_give_a_value_in_range_or_a_reason(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(1, 7)
    edges, shares = rng.random((n, n)) < rng.random() / 2, rng.integers(3, size=(n, 3)) + np.eye(3)[0]
    noise = rng.choice(["exclude", "cluster", "singletons"])
    for scores in (
        of_graph(edges | edges.T, rng.integers(-1, 3, n), noise=noise),
        of_soft(rng.integers(2, size=(n, 2)) + 1, shares / shares.sum(axis=1, keepdims=True)),
    ):
        check_in_range_or_explained(scores)
        assert repr(scores) == repr(pickle.loads(pickle.dumps(scores)))
        assert json.loads(json.dumps(scores.to_dict(), allow_nan=False))["coverage"] == scores.coverage


def test_each_index_is_documented():
    for name, index in INDICES.items():
        assert all((index.meaning, index.definition, index.citation)), name

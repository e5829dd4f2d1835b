import json
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import GaussianMixture

import clustervet as cv
from benchmarks.families import CLUSTERED, STRUCTURELESS, VARIED, blobs
from clustervet.analyses.choose_k import elbows
from clustervet.clusterers import as_clusterer
from clustervet.errors import InputError
from clustervet.spaces import as_space

FEW = range(1, 8)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def four(rng):
    return blobs(rng, 240, 2, k=4, apart=10)


def around(rng, centres, size=30):
    return np.repeat(centres, size, axis=0) + rng.normal(size=(len(centres) * size, 2))


@pytest.mark.parametrize(("n", "d", "k"), [(200, 2, 2), (200, 2, 16), (300, 100, 7)])
def test_blobs_get_their_exact_k(rng, n, d, k):
    X, truth = blobs(rng, n, d, k, apart=10)
    choice = cv.choose_k(X, rng=0)
    assert (choice.k, adjusted_rand_score(truth, choice.labels)) == (k, 1)


@pytest.mark.parametrize("name", ["rings", "moons", "unequal units", "in one column", "count profiles"])
def test_other_kinds_of_groups(rng, name):
    X, truth = CLUSTERED[name](rng, 400, 3)
    assert adjusted_rand_score(truth, cv.choose_k(X, k=FEW, rng=0).labels) > 0.9


@pytest.mark.parametrize("name", ["uniform cube", "round Gaussian", "lognormal", "one-hot", "repeated rows"])
def test_no_groups_is_one_cluster(rng, name):
    choice = cv.choose_k(STRUCTURELESS[name](rng, 200, 4), k=FEW, rng=0)
    assert (choice.k, choice.labels.tolist()) == (1, [0] * 200)


@pytest.mark.parametrize("X", [np.ones((20, 2)), [[1, 2]], [0, 1]])
def test_data_too_poor_to_cluster(X):
    assert cv.choose_k(X, rng=0).k == 1


def test_a_range_without_one_says_so(rng):
    choice = cv.choose_k(rng.normal(size=(200, 2)), k=range(2, 5), rng=0)
    assert choice.k > 1
    assert "No evidence" in choice.verdict


def test_outliers_are_not_clusters(rng, four):
    assert cv.choose_k(np.vstack([four[0], rng.normal(0, 1000, (3, 2))]), rng=0).k == 4


def test_irrelevant_categories_make_no_clusters(rng):
    truth = rng.integers(3, size=300)
    frame = pd.DataFrame(
        {
            "age": (25 + 20 * truth + rng.normal(0, 3, 300)).round(),
            "income": np.array([3e4, 9e4, 6e4])[truth] + rng.normal(0, 4e3, 300),
            "region": rng.choice(["N", "S", "E", "W", None], 300),
            "member": rng.random(300) < 0.5,
        }
    )
    assert adjusted_rand_score(truth, cv.choose_k(frame, metric="gower", k=FEW, rng=0).labels) > 0.9


def test_a_row_with_a_missing_cell_is_placed_by_its_other_cells(rng):
    X, truth = blobs(rng, 400, 4, apart=12)
    X[:, 1:][rng.random(X.shape)[:, 1:] < 0.05] = np.nan
    assert adjusted_rand_score(truth, cv.choose_k(X, metric="gower", rng=0).labels) > 0.99


def test_sparse_topics_under_cosine(rng):
    truth, topics = np.arange(400) % 3, rng.dirichlet(np.full(1500, 0.05), 3)
    choice = cv.choose_k(
        sparse.csr_array(rng.multinomial(30, topics[truth])), metric="cosine", k=FEW, max_rows=200, rng=0
    )
    assert adjusted_rand_score(truth, choice.labels) > 0.95


def test_precomputed_distances(four):
    choice = cv.choose_k(pdist(four[0]), metric="precomputed", k=FEW, max_rows=150, rng=0)
    assert adjusted_rand_score(four[1], choice.labels) == 1


def test_labels_are_carried_from_a_sample(rng):
    X, truth = CLUSTERED["rings"](rng, 20_000, 2)
    choice = cv.choose_k(X, k=FEW, max_rows=500, rng=0)
    assert adjusted_rand_score(truth, choice.labels) > 0.99
    assert "500 of the 20,000 rows" in choice.notes[0]
    assert choice.labellings.shape == (len(choice.curves), 500)
    assert (choice.labellings[choice.k - 1] == choice.labels[choice.rows]).all()


def test_the_default_search_depends_on_neither_the_seed_nor_the_threads(rng, monkeypatch):
    X, _ = CLUSTERED["unequal units"](rng, 200, 3)
    first = cv.choose_k(X, k=FEW, rng=1)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert cv.choose_k(X, k=FEW, rng=2).to_dict() == first.to_dict()
    assert json.loads(json.dumps(first.to_dict(), allow_nan=False))["k"] == 3
    assert "standardised" in repr(first)


@pytest.fixture(scope="module")
def nested():
    """Three far pairs of blobs, each row's blob, and the choice."""
    centres = np.repeat([[0, 0], [40, 0], [0, 40]], 2, axis=0) + np.tile([[0, 0], [6, 0]], (3, 1))
    X = around(np.random.default_rng(0), centres, 60)
    return X, np.arange(360) // 60, cv.choose_k(X)


def assert_levels_are_sound(choice):
    ks = [level.k for level in choice.levels]
    assert 1 <= len(ks) <= 4
    assert ks == sorted(set(ks))
    answer = choice.levels[ks.index(choice.k)]
    assert (answer.method, answer.merit) == (choice.method, choice.merit)
    assert np.array_equal(answer.labels, choice.labels)
    for level in choice.levels:
        assert len(level.sizes) == level.k
        assert level.sizes.tolist() == sorted(level.sizes, reverse=True) == np.bincount(level.labels).tolist()
        assert 0 <= level.support <= 1
    assert choice.levels[0].parents.tolist() == [-1] * ks[0]
    for coarse, fine in pairwise(choice.levels):
        shared = pd.crosstab(fine.labels, coarse.labels).to_numpy()
        assert np.array_equal(shared[np.arange(fine.k), fine.parents], shared.max(axis=1))


def test_nested_groups_are_levels(nested):
    _, truth, choice = nested
    assert_levels_are_sound(choice)
    levels = {level.k: level for level in choice.levels}
    assert adjusted_rand_score(truth // 2, levels[3].labels) == 1
    assert adjusted_rand_score(truth, levels[6].labels) > 0.97
    assert levels[3].support == levels[6].support == 1


@pytest.mark.parametrize("name", ["touching blobs", "ellipses", "tight and diffuse", "shapes in noise"])
@pytest.mark.parametrize("options", [{}, {"max_rows": 200}, {"clusterer": "ward", "gap": False}])
def test_levels_run_from_coarse_to_fine_and_hold_the_answer(rng, name, options):
    assert_levels_are_sound(cv.choose_k(VARIED[name](rng, 300, 3)[0], rng=0, **options))


def test_levels_keep_to_the_range_of_k(nested):
    assert {level.k for level in cv.choose_k(nested[0], k=range(4, 9)).levels} <= set(range(4, 9))


def test_each_level_can_be_fitted_again(nested):
    X, _, choice = nested
    for level in choice.levels:
        for clusterer in (level.clusterer, level.method):
            assert adjusted_rand_score(level.labels, as_clusterer(clusterer).labels(as_space(X), 5)) == 1


def test_levels_are_shown_only_where_there_are_several(nested, rng):
    text = " ".join(str(nested[2]).split())
    assert "Levels, coarse to fine" in text
    assert f"{nested[2].k} clusters (the answer)" in text
    for coarse, fine in pairwise(nested[2].levels):
        parent = np.argmax(np.bincount(fine.parents) > 1)
        child = np.argmax(fine.parents == parent)
        assert f"From {coarse.k} to {fine.k}, these clusters split: {parent} into {child}" in text
    single = cv.choose_k(rng.normal(size=(100, 2)))
    assert [(level.k, level.support) for level in single.levels] == [(1, 0)]
    assert "Levels" not in str(single)


def test_a_given_clusterer_is_swept_past_twenty(rng):
    X, truth = blobs(rng, 540, 3, 27, apart=12)
    assert adjusted_rand_score(truth, cv.choose_k(X, "ward", gap=False, rng=0).labels) == 1


def test_curves_are_the_usual_indices(four):
    X, _ = four
    choice = cv.choose_k(X, "kmeans", k=FEW, stability=True, rng=0)
    frame = choice.to_frame()
    assert frame.loc[1, "sse"] == pytest.approx(X.var(axis=0).sum() * len(X))
    assert frame.loc[3, "silhouette"] == pytest.approx(silhouette_score(X, choice.labellings[2]))
    agreed = ("silhouette", "calinski_harabasz", "davies_bouldin", "stability", "gap_max")
    assert {choice.k, *choice.elbows, *(choice.choices[name] for name in agreed)} == {4}


def test_bic_is_the_models_own(four):
    X, _ = four
    choice = cv.choose_k(X, GaussianMixture(random_state=0), k=range(1, 6), gap=False)
    assert choice.choices["bic"] == 4
    assert choice.curves["bic"][3] == pytest.approx(GaussianMixture(4, random_state=0).fit(X).bic(X))


def test_the_gap_rules_differ_on_a_grid(rng):
    X = around(rng, [[12 * i, 12 * j] for i in range(3) for j in range(3)])
    choice = cv.choose_k(X, "kmeans", k=range(1, 13), rng=0)
    assert (choice.k, choice.choices["gap"], choice.choices["gap_max"]) == (9, 1, 9)


def test_five_pairs_have_two_elbows(rng):
    corners = 30 * np.exp(2j * np.pi * np.arange(5) / 5)
    centres = np.concatenate([corners, corners + 7])
    X = around(rng, np.column_stack([centres.real, centres.imag]))
    assert cv.choose_k(X, "kmeans", gap=False, rng=0).elbows == [5, 10]


@pytest.mark.parametrize("stop", [6, 11, 21, 101])
def test_smooth_curves_have_no_elbow(stop):
    k = np.arange(1, stop)
    for sse in (100 / k, 100 / k**2, 100 / k + 20, 200.0 - k, np.exp(-k / 5), 0 * k):
        assert elbows(k, sse) == []


def test_a_tree_is_built_once(four, monkeypatch):
    fits, fit = [], AgglomerativeClustering.fit
    monkeypatch.setattr(
        AgglomerativeClustering, "fit", lambda self, *data: fits.append(1) or fit(self, *data)
    )
    choice = cv.choose_k(four[0], AgglomerativeClustering(), gap=False, rng=0)
    assert (len(fits), choice.k) == (1, 4)
    assert adjusted_rand_score(choice.labellings[6], AgglomerativeClustering(7).fit_predict(four[0])) == 1


def test_another_parameter_is_swept_and_noise_cannot_win(four):
    choice = cv.choose_k(four[0], "dbscan", eps=[0.01, 0.4, 2.5, 100], min_samples=8, rng=0)
    assert (choice.parameter, choice.value, choice.k) == ("eps", 2.5, 4)
    assert set(choice.choices.values()) == {2.5}
    assert choice.curves["noise"][0] == 1


def test_a_failed_fit_keeps_its_row(four):
    def fussy(X, k):
        if k == 3:
            raise RuntimeError("not three")
        return AgglomerativeClustering(k).fit_predict(X)

    choice = cv.choose_k(four[0], fussy, k=range(1, 6), rng=0)
    assert choice.k == choice.choices["gap_max"] == 4
    assert "not three" in choice.curves["note"][2]
    assert np.isnan(choice.curves["silhouette"][2])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"k": [0, 1]}, "whole number"),
        ({"k": []}, "empty"),
        ({"k": [500]}, "Lower k"),
        ({"eps": [1, 2]}, "given clusterer"),
        ({"clusterer": "dbscan"}, "eps="),
        ({"clusterer": "dbscan", "radius": [1, 2]}, "no parameter"),
        ({"clusterer": "dbscan", "eps": [1, 2], "min_samples": [3, 4]}, "Only one"),
        ({"clusterer": "average", "metric": "manhattan", "gap": True}, "Euclidean"),
        ({"clusterer": lambda X, k: 1 / 0}, "ZeroDivisionError"),
    ],
)
def test_bad_input(four, arguments, message):
    with pytest.raises(InputError, match=message):
        cv.choose_k(four[0], **arguments)

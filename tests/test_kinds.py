"""Kinds of table on which a verdict is easily wrong, each drawn afresh from a few seeds."""

import numpy as np
import pytest
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import make_circles, make_moons

import clustervet as cv
from benchmarks import families
from benchmarks.tasks import adjusted_rand

SEEDS = (0,)


@pytest.fixture(params=SEEDS)
def rng(request):
    return np.random.default_rng(request.param)


def blobs_at(rng, centres, sizes):
    labels = np.repeat(np.arange(len(centres)), sizes)
    return np.array(centres, float)[labels] + rng.normal(size=(len(labels), len(centres[0]))), labels


def grid(count, apart):
    return np.column_stack(np.divmod(np.arange(count), np.ceil(np.sqrt(count)))) * apart


def codes(report):
    return [finding.code for finding in report.findings]


THREE = [[0, 0], [10, 0], [0, 10]]


@pytest.mark.parametrize("count", [30, 50, 100])
def test_many_groups_are_counted(rng, count):
    X, labels = blobs_at(rng, grid(count, 12), 40)
    choice = cv.choose_k(X)
    assert choice.k == count
    assert adjusted_rand(labels, choice.labels) > 0.99


@pytest.mark.parametrize(
    ("k", "rows", "columns"), [(2, 30, 1), (2, 50, 2), (3, 20, 2), (5, 100, 10), (12, 40, 50)]
)
def test_plain_blobs_get_their_exact_k_and_stand(rng, k, rows, columns):
    X, _ = families.blobs(rng, k * rows, columns, k, apart=10)
    report = cv.vet(X)
    assert (len(set(report.labels)), report.verdict.status, report.verdict.support) == (k, "supported", 1)


def test_touching_blobs_are_a_level(rng):
    X, _ = blobs_at(rng, grid(25, 3.5), 60)
    assert 25 in [level.k for level in cv.choose_k(X).levels]


def test_boxes_that_touch_at_their_corners_are_a_level(rng):
    X, labels = families.corner_boxes(rng, 200, 2)
    assert any(level.k == 5 and adjusted_rand(labels, level.labels) > 0.85 for level in cv.choose_k(X).levels)
    assert cv.vet(X, labels).verdict.status != "unsupported"


@pytest.mark.parametrize(("rows", "rare", "away"), [(200_000, 400, 40), (2000, 18, 140)])
@pytest.mark.parametrize("centres", [[[0, 0]], THREE])
def test_a_rare_group_is_found(rng, rows, rare, away, centres):
    X, labels = blobs_at(rng, [*centres, [-away, 0]], [(rows - rare) // len(centres)] * len(centres) + [rare])
    choice = cv.choose_k(X)
    assert choice.k == len(centres) + 1
    assert np.count_nonzero(choice.labels == len(centres)) == rare
    if len(centres) > 1:
        assert "hides_groups" in [one.code for one in cv.vet(X, labels % len(centres)).warnings]


def test_thin_moons_stand(rng):
    X, labels = make_moons(300, noise=0.08, random_state=rng.integers(1000))
    assert cv.vet(X, labels).verdict.status == "supported"


def test_a_sparse_crescent_beside_a_dense_one_is_found(rng):
    X, labels = make_moons((280, 90), noise=0.05, random_state=rng.integers(1000))
    choice = cv.choose_k(X)
    assert choice.k == 2
    assert adjusted_rand(labels, choice.labels) > 0.95


def test_a_tight_and_a_diffuse_class_are_not_unsupported(rng):
    X, labels = families.tight_and_diffuse(rng, 570, 30)
    assert cv.vet(X, labels).verdict.status != "unsupported"


def zeros_beside_a_blob(rng):
    return np.vstack([np.zeros((500, 3)), rng.normal([20, 0, 0], 1, (500, 3))]), np.repeat([0, 1], 500)


def five_points(rng):
    return (rng.normal(size=(5, 4)) * 50).repeat(200, axis=0), np.arange(5).repeat(200)


def two_runs_of_integers(rng):
    X = rng.choice([1.0, 2, 3, 98, 99, 100], (600, 1))
    return X, 1 * (X[:, 0] > 50)


def blobs_and_a_pile(rng):
    X, labels = blobs_at(rng, THREE, 100)
    return np.vstack([X, np.full((900, 2), 40.0)]), np.append(labels, [3] * 900)


@pytest.mark.parametrize("make", [zeros_beside_a_blob, five_points, two_runs_of_integers, blobs_and_a_pile])
def test_a_detached_pile_is_a_group(rng, make):
    X, labels = make(rng)
    assert adjusted_rand(labels, cv.choose_k(X).labels) == 1
    assert cv.vet(X, labels).verdict.status == "supported"


def ratings_off_by_rounding(rng, n, d):
    return rng.integers(1, 6, (n, d)) + rng.normal(0, 1e-12, (n, d))


def rows_thrice(rng, n, d):
    return rng.normal(size=(n // 3, d)).repeat(3, axis=0) + rng.normal(0, 1e-6, (n // 3 * 3, d))


@pytest.mark.parametrize("columns", [1, 3])
@pytest.mark.parametrize(
    "make", [families.heaped, ratings_off_by_rounding, rows_thrice, families.over_totals, families.filled]
)
def test_gaps_that_are_not_groups(rng, make, columns):
    assert cv.choose_k(make(rng, 900, columns)).k == 1


def test_a_wave_of_three_turns_is_one_group(rng):
    t = rng.uniform(0, 6 * np.pi, 900)
    assert cv.choose_k(families.thickened(rng, [t, np.sin(t)], 2, 0.05)).k == 1


@pytest.mark.parametrize("count", [250, 20_000])
def test_clusters_of_three_rows_are_untested(rng, count):
    labels = np.arange(count).repeat(3)
    report = cv.vet(rng.uniform(0, 100, (count, 2))[labels] + rng.normal(0, 0.01, (len(labels), 2)), labels)
    assert report.verdict.status == "untested"
    assert "better_clustering" not in codes(report)


def test_a_small_far_island_is_separated(rng):
    X, labels = blobs_at(rng, [*THREE, [60, 60]], [300, 300, 300, 13])
    assert cv.separation(X, labels).clusters["separated"].tolist() == [True] * 4


def test_every_cluster_is_searched_for_groups(rng):
    X, labels = blobs_at(rng, grid(18, 30), 50)
    X[labels < 16] += rng.normal(0, 2, (800, 2))
    report = cv.vet(X, labels.clip(max=16))
    assert [one.clusters for one in report.warnings if one.code == "hides_groups"] == [[16]]


@pytest.mark.parametrize(("rows", "columns", "apart"), [(30, 1, 30), (25, 2, 15), (40, 2, 10), (100, 20, 10)])
def test_lumped_blobs_are_a_warning(rng, rows, columns, apart):
    X, labels = blobs_at(rng, np.outer([0, 1, 3], np.eye(columns)[0]) * apart, rows)
    assert "hides_groups" in [one.code for one in cv.vet(X, labels // 2).warnings]


def test_a_radius_that_suits_all_rows_is_not_tried_on_a_sample(rng):
    X, labels = make_moons(30_000, noise=0.03, random_state=rng.integers(1000))
    dbscan = DBSCAN(eps=0.025, min_samples=10)
    assert cv.vet(X, dbscan.fit_predict(X), clusterer=dbscan, rng=0).verdict.status == "supported"
    assert adjusted_rand(labels, cv.choose_k(X, "dbscan", eps=[0.025, 1], min_samples=10).labels) > 0.95


def test_weights_count_as_repeated_rows(rng):
    values, counts = np.unique(
        np.append(rng.normal(20, 3, 3000), rng.normal(38, 3, 3000)).round(), return_counts=True
    )
    X, labels = values[:, None], 1 * (values > 29)
    weighted, repeated = (
        cv.vet(X, labels, sample_weight=counts),
        cv.vet(X.repeat(counts, 0), labels.repeat(counts)),
    )
    assert weighted.verdict.status == repeated.verdict.status == "supported"


def test_one_wild_cell_is_named(rng):
    X, labels = blobs_at(rng, THREE, 100)
    X[137, 1] = 9999
    report = cv.vet(X, labels)
    assert codes(report) == ["outliers"]
    assert "137" in report.findings[0].title


def test_a_free_pick_draws_no_warning_against_itself(rng):
    X = rng.normal(size=(150, 2))
    X[::2, 0] += 4
    report = cv.vet(X)
    assert (
        (report.verdict.status == "unsupported")
        == (len(set(report.labels)) == 1)
        == ("no_groups" in codes(report))
    )
    assert not {"joined", "better_clustering"} & set(codes(report))


def test_rings_with_their_clusterer_get_one_answer(rng):
    X, _ = make_circles(600, factor=0.4, noise=0.04, random_state=rng.integers(1000))
    report = cv.vet(X, clusterer="single", k=2, rng=0)
    assert report.verdict.status == "supported"
    assert "Not significant" not in str(report)


def test_the_order_of_the_rows_has_no_say(rng):
    X, labels = blobs_at(rng, [[0, 0], [4.3, 0]], 200)
    X, order = X.round(), rng.permutation(400)
    candidates = {"true": labels, "sliced": KMeans(4, random_state=0).fit_predict(X)}
    shuffled = {name: own[order] for name, own in candidates.items()}
    assert cv.compare(X, candidates).table["merit"] == pytest.approx(
        cv.compare(X[order], shuffled).table["merit"]
    )
    assert adjusted_rand(cv.choose_k(X).labels[order], cv.choose_k(X[order]).labels) == 1


@pytest.mark.parametrize("make", [families.blobs, families.moons, families.unequal_units])
def test_the_choice_can_be_fitted_again(rng, make):
    X, _ = make(rng, 300, 3)
    choice = cv.choose_k(X)
    for clusterer in (choice.method, choice.clusterer):
        assert cv.stability(X, clusterer, n_resamples=5, rng=0).clusters["jaccard"].min() > 0.75
    assert adjusted_rand(cv.vet(X, clusterer=choice.clusterer).labels, choice.labels) == 1

"""The rows that the judge reads, their coordinates and their graph."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

from benchmarks.families import blobs, heaped, rings, unequal_units
from clustervet.geometry import MOST_ROWS, Geometry, by_size, completed, graph_of, rows_to_see
from clustervet.geometry.ties import copies_of, steps_of, without_repeats
from clustervet.spaces import as_space


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def geometry_of(X, size=MOST_ROWS, metric="euclidean", weights=None):
    return Geometry(as_space(X, metric), size, weights)


def view_names(X, metric="euclidean"):
    return [view.name for view in geometry_of(X, metric=metric).views]


def test_a_small_table_is_read_whole(rng):
    geometry = geometry_of(rng.normal(size=(200, 3)))
    assert sorted(geometry.rows) == list(range(200))
    assert geometry.notes == []


def test_a_sample_is_even_and_says_so(rng):
    X, labels = blobs(rng, 20_000, 3, shares=[0.6, 0.3, 0.1])
    geometry = geometry_of(X, 1000)
    assert len(set(geometry.rows)) == 1000
    assert np.bincount(labels[geometry.rows]) / 1000 == pytest.approx([0.6, 0.3, 0.1], abs=0.04)
    assert "1,000 of the 20,000 rows" in geometry.notes[0]


@pytest.mark.parametrize(("rare", "kept"), [(12, 12), (40, 30), (150, 30)])
def test_a_sample_keeps_a_rare_far_group(rng, rare, kept):
    X = rng.normal(size=(50_000, 3))
    X[:rare, 0] += 40
    rows = geometry_of(X, 1000).rows
    assert np.count_nonzero(rows < rare) == kept
    assert len(rows) <= 1000 + kept


def test_a_sample_keeps_each_of_several_far_groups(rng):
    X = rng.normal(size=(50_000, 3))
    X[:120] += np.repeat(40 * np.eye(3), 40, axis=0)
    rows = geometry_of(X, 1000).rows
    assert np.bincount(rows[rows < 120] // 40).tolist() == [30, 30, 30]


def test_a_gaussian_tail_is_not_filled_up(rng):
    assert len(geometry_of(rng.normal(size=(50_000, 3)), 1000).rows) == 1000


def test_small_clusters_call_for_a_larger_sample():
    assert rows_to_see(np.full(10, 10_000)) == rows_to_see(np.array([99_990, 10])) == MOST_ROWS
    assert rows_to_see(np.full(500, 200)) == 500 * 30
    assert rows_to_see(np.full(50_000, 3)) == 30_000


def test_a_weight_draws_a_row_that_many_times(rng):
    weights = np.repeat([9.0, 1.0, 0.0], 3000)
    drawn = geometry_of(rng.normal(size=(9000, 2)), 500, weights=weights).drawn
    assert np.mean(drawn < 3000) == pytest.approx(0.9, abs=0.04)
    assert drawn.max() < 6000


@pytest.mark.parametrize("size", [150, 400])
@pytest.mark.parametrize("kind", ["measured", "rounded", "sparse", "precomputed"])
def test_the_order_of_the_rows_has_no_say(rng, kind, size):
    X, order = blobs(rng, 400, 3)[0], rng.permutation(400)
    X = X.round() if kind == "rounded" else X
    given = {"sparse": sparse.csr_array, "precomputed": pdist}.get(kind, np.asarray)
    metric = "precomputed" if kind == "precomputed" else "euclidean"
    plain, shuffled = (geometry_of(given(table), size, metric) for table in (X, X[order]))
    assert np.array_equal(X[plain.rows], X[order][shuffled.rows])
    assert np.array_equal(plain.views[0].graph.linked, shuffled.views[0].graph.linked)
    assert plain.views[0].graph.weights == pytest.approx(shuffled.views[0].graph.weights)


@pytest.mark.parametrize(("scale", "shift"), [(1e200, 0), (1e-200, 0), (1, 1e6)])
def test_scale_and_shift_have_no_say(rng, scale, shift):
    X = blobs(rng, 600, 3)[0]
    plain, moved = geometry_of(X, 200), geometry_of(X * scale + shift, 200)
    assert np.array_equal(plain.rows, moved.rows)
    assert np.array_equal(plain.views[0].graph.linked, moved.views[0].graph.linked)


def test_equal_rows_share_out_their_labels_whatever_their_order(rng):
    X, labels, order = rng.poisson(2, (600, 2)), rng.choice(3, 600, p=[0.5, 0.3, 0.2]), rng.permutation(600)
    assert np.array_equal(geometry_of(X, 200).read(labels), geometry_of(X[order], 200).read(labels[order]))


def test_the_graph_lists_the_nearest_rows_and_is_built_once(rng):
    X = rng.normal(size=(120, 3))
    space = as_space(X)
    graph = graph_of(space)
    assert np.array_equal(graph.nearest, cdist(X, X).argsort(axis=1)[:, 1 : 1 + graph.nearest.shape[1]])
    assert (np.diff(graph.weights) < 0).all()
    assert abs(graph.adjacency - graph.adjacency.T).max() == 0
    assert graph_of(space) is graph


def test_copies_point_to_their_first():
    assert copies_of(np.array([[1, 0.0], [2, 3], [1, -0.0], [2, 3], [3, 2]])).tolist() == [0, 1, 0, 1, 4]


@pytest.mark.parametrize("error", [0, 1e-7])
def test_a_repeated_measurement_counts_once(rng, error):
    X = rng.normal(size=(100, 3)).repeat(3, axis=0) + error * rng.normal(size=(300, 3))
    geometry = geometry_of(X)
    assert sorted(geometry.rows // 3) == list(range(100))
    assert "200 repeated rows" in geometry.notes[0]


def test_coarse_rows_that_repeat_by_chance_all_count(rng):
    assert len(geometry_of(rng.poisson(3, (300, 2))).rows) == 300


@pytest.mark.parametrize(("place", "counted"), [(20, 50), (0, 1)])
def test_a_pile_counts_only_where_it_is_detached(rng, place, counted):
    X = np.vstack([rng.normal(size=(200, 2)), np.full((50, 2), place)])
    kept, values = without_repeats(X, rng)
    assert len(np.unique(values[kept >= 200], axis=0)) == counted
    assert values == pytest.approx(X[kept], abs=0.05)


def test_steps_are_those_of_the_rounding(rng):
    x = rng.normal(0, 2, 1000)
    steps = steps_of(np.column_stack([x, x.round(), (2 * x).round() / 2 + 1e-12 * rng.random(1000)]))
    assert np.median(steps, axis=0) == pytest.approx([0, 1, 0.5])


def test_a_heap_stands_for_a_wider_range_than_the_values_beside_it(rng):
    ages = heaped(rng, 2000, 1)
    steps = steps_of(ages)
    assert steps[ages == 45].min() > steps[ages == 43].max() == 1


def test_columns_are_standardised_only_where_their_units_differ(rng):
    X = rng.normal(size=(200, 3))
    assert view_names(X) == view_names(X * [1, 2, 1]) == view_names(X * [1, 1, 0]) == ["given"]
    assert view_names(X * [1, 1000, 1]) == ["given", "standardised"]
    assert (
        view_names(X * [1, 1000, 1], "cosine") == view_names(pdist(X * [1, 9, 1]), "precomputed") == ["given"]
    )
    assert view_names(np.ones((30, 2))) == []


def test_standardised_neighbours_share_a_group_that_a_large_unit_hid(rng):
    X, labels = unequal_units(rng, 300, 3)
    geometry = geometry_of(X)
    labels = geometry.read(labels)
    given, standardised = (np.mean(labels[view.graph.linked] == labels[:, None]) for view in geometry.views)
    assert given < 0.9 < 0.97 < standardised


def test_a_view_places_its_own_rows_where_they_are(rng):
    geometry = geometry_of(unequal_units(rng, 200, 4)[0])
    for view in geometry.views:
        assert view.place(geometry.values) == pytest.approx(view.points)


@pytest.mark.parametrize("metric", ["euclidean", "gower", "precomputed"])
def test_sampled_rows_keep_their_labels_and_the_others_follow(rng, metric):
    X, truth = rings(rng, 1500, 2)
    geometry = geometry_of(
        {"precomputed": pdist, "gower": pd.DataFrame}.get(metric, np.asarray)(X), 400, metric
    )
    for own in (truth[geometry.rows], rng.integers(5, size=400)):
        (labels,) = geometry.propagate([own], geometry.views[0])
        assert np.array_equal(labels[geometry.rows], own)
    assert np.array_equal(geometry.propagate([truth[geometry.rows]], geometry.views[0])[0], truth)


def test_the_other_rows_follow_their_nearest_in_every_labelling(rng):
    X = rng.normal(size=(4000, 2))
    geometry = geometry_of(X, 1000)
    view, own = geometry.views[0], [1 * (X[geometry.rows, column] > 0) for column in (0, 1)]
    nearest = cdist(view.place(geometry.columns.read(np.arange(4000))), view.points).argmin(axis=1)
    for sampled, labels in zip(own, geometry.propagate(own, view), strict=True):
        assert np.mean(labels == sampled[nearest]) > 0.999


def test_equal_rows_get_one_label(rng):
    X = rng.poisson(3, (2000, 2))
    geometry = geometry_of(X, 300)
    view = geometry.views[0]
    (labels,) = geometry.propagate([geometry.tidied(1 * (view.points[:, 0] > 0))], view)
    assert set(labels) == {0, 1}
    assert np.array_equal(labels, labels[copies_of(X.astype(float))])


def test_tidying_gives_noise_and_tiny_clusters_to_their_neighbours(rng):
    X, truth = blobs(rng, 200, 2, apart=12, shares=[0.2, 0.5, 0.3])
    geometry = geometry_of(X)
    labels = truth[geometry.rows]
    labels[:3], labels[3:20] = 7, -1
    assert np.array_equal(geometry.tidied(labels), np.array([2, 0, 1])[truth[geometry.rows]])


def test_codes_run_from_the_largest_cluster():
    assert by_size(np.array([7, -1, -1, -1, 3, 3, 5])).tolist() == [1, -1, -1, -1, 0, 0, 2]


def test_rows_without_a_label_take_the_nearest():
    space = as_space([0, 1, 4, 9, 10])
    assert completed(space, np.array([1, -1, -1, -1, 0])).tolist() == [1, 1, 1, 0, 0]
    assert completed(space, np.full(5, -1)).tolist() == [-1] * 5

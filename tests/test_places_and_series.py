"""The great-circle distance, and dynamic time warping."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import clustervet as cv
from clustervet.analyses.nulls import as_null
from clustervet.spaces import DTW, as_space
from clustervet.spaces.places import directions, places_of
from tests import naive

RNG = np.random.default_rng(0)
PLACES = places_of(RNG.normal(size=(700, 3)))
RAGGED = [RNG.normal(size=(length, 2)) for length in RNG.integers(1, 12, 21)]


def matrix(X, metric):
    space = as_space(X, metric)
    return space.block(np.arange(space.n), np.arange(space.n)) * space.distance_unit


def test_haversine_equals_scikit_learn():
    labels = np.digitize(PLACES[:, 0], [-0.5, 0.3])
    assert matrix(PLACES, "haversine") == pytest.approx(
        metrics.pairwise.haversine_distances(PLACES), rel=1e-11
    )
    assert cv.silhouette(PLACES, labels, metric="haversine").samples == pytest.approx(
        metrics.silhouette_samples(PLACES, labels, metric="haversine")
    )


def test_the_date_line_the_poles_the_antipodes_and_a_metre():
    metre = np.degrees(1 / 6_371_000)
    degrees = [[0, 179], [0, -179], [0, 181], [90, 0], [90, 120], [-90, 7], [48, 2], [48 + metre, 2]]
    apart = np.degrees(matrix(np.radians(degrees), "haversine"))
    assert [apart[0, 1], apart[1, 2], apart[3, 4], apart[3, 5]] == pytest.approx([2, 0, 0, 180], abs=1e-12)
    assert apart[6, 7] == pytest.approx(metre, rel=1e-8)
    assert matrix(np.float32([[np.pi / 2, 0], [0, 0]]), "haversine")[0, 1] == pytest.approx(np.pi / 2)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.degrees(PLACES), r"only be degrees.*np\.radians"),
        (PLACES[:, ::-1], "swap the columns"),
        (pd.DataFrame(PLACES / 9, columns=["pickup_lng", "pickup_lat"]), "latitude first"),
        (directions(PLACES), "two dense columns"),
    ],
)
def test_what_is_not_latitude_and_longitude_in_radians_is_refused(X, message):
    with pytest.raises(cv.InputError, match=message):
        as_space(X, "haversine")


@pytest.mark.parametrize("centre", [[-1, 0, 0], [0, 0, 1]], ids=["date line", "pole"])
def test_one_cloud_of_places_is_one_wherever_it_lies(centre):
    rng = np.random.default_rng(0)
    cloud = places_of(centre + 0.02 * rng.normal(size=(200, 3)))
    assert not cv.tendency(cloud, metric="haversine", rng=0, n_resamples=0).clustered
    drawn = directions(as_null("copula", as_space(cloud, "haversine"))(rng).data)
    assert np.linalg.norm(drawn - centre, axis=1).max() < 0.12


@pytest.mark.parametrize("band", [None, 0, 2, 10**12])
def test_dtw_equals_its_definition(band):
    expected = [[naive.dtw(a, b, band) for b in RAGGED] for a in RAGGED]
    assert matrix(RAGGED, DTW(band)) == pytest.approx(np.array(expected), rel=1e-12)


def test_series_in_any_form():
    lines = [one[:, 0] for one in RAGGED]
    padded = np.array([np.pad(one, ((0, 14 - len(one)), (0, 0)), constant_values=np.nan) for one in RAGGED])
    assert np.array_equal(matrix(padded, "dtw"), matrix(RAGGED, "dtw"))
    forms = (
        padded[:, :, 0],
        padded[:, :, :1],
        pd.DataFrame(map(pd.Series, lines)),
        pd.Series(lines),
        list(map(list, lines)),
    )
    for form in (*forms, np.ma.masked_invalid(padded[:, :, 0])):
        assert np.array_equal(matrix(form, "dtw"), matrix(lines, "dtw"))
    for factor in (1e-300, 1e300):
        assert matrix(padded * factor, "dtw") / factor == pytest.approx(matrix(RAGGED, "dtw"))


def test_dtw_reaches_the_indices_of_pairs_and_no_others():
    labels = np.arange(21) % 3
    scores = cv.evaluate(RAGGED, labels, metric="dtw", indices="all")
    expected = naive.pairwise(matrix(RAGGED, "dtw"), labels)
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    assert {"sse", "davies_bouldin", "dbcv"} <= set(scores.reasons)


def test_without_room_to_warp_dtw_is_euclidean():
    X, labels = naive.blobs(0, n=1200, d=6)
    assert cv.silhouette(X, labels, metric=DTW(0)).samples == pytest.approx(cv.silhouette(X, labels).samples)


def test_a_function_gets_the_series_with_their_channels():
    def by_level(series):
        return np.nanmean(series[:, :, 1], axis=1) > 0

    assert cv.significance(RAGGED, by_level, metric="dtw", null="shuffle", n_resamples=5, rng=0).failed == 0
    with pytest.raises(cv.InputError, match='null="copula"'):
        cv.significance(RAGGED, by_level, metric="dtw", null="gaussian")


@pytest.mark.parametrize(
    ("X", "metric", "message"),
    [
        ([[1, 2], []], "dtw", "row 1 is an empty series"),
        ([[1, 2], [np.nan, np.nan]], "dtw", "row 1 is an empty series"),
        ([[1, 2, 3], [1, np.nan, 3]], "dtw", "row 1 is missing or infinite at time 1"),
        ([[1, np.inf]], "dtw", "row 0 is missing or infinite at time 1"),
        ([np.ones((3, 2)), np.ones((3, 1))], "dtw", "row 1 has 1 channels"),
        ([1, 2, 3], "dtw", "not series"),
        ([["a", "b"]], "dtw", "takes numbers"),
        ([[1, 2]], DTW(0.1), "band must be a whole number"),
        ([[1, 2], [3]], "euclidean", 'metric="dtw"'),
    ],
)
def test_bad_series_are_refused(X, metric, message):
    with pytest.raises(cv.InputError, match=message):
        as_space(X, metric)


def test_vet_and_compare_on_series_and_places():
    rng, groups = np.random.default_rng(0), np.arange(120) % 2
    waves = [np.sin(np.linspace(0, 4 + 5 * group, rng.integers(15, 25))) for group in groups]
    series = [wave + 0.2 * rng.normal(size=len(wave)) for wave in waves]
    places = places_of(np.array([[-1, 0, 0], [-1, 0.2, 0]])[groups] + 0.01 * rng.normal(size=(120, 3)))
    for X, metric in ((series, DTW(4)), (places, "haversine")):
        report = cv.vet(X, groups, metric=metric, rng=0)
        assert (report.verdict.status, report.evidence.failures, len(report.markers)) == ("supported", {}, 0)
        assert cv.compare(X, {"five": "average:k=5", "two": groups}, metric=metric, rng=0).best == "two"

"""Tables at the edge of what can be judged get a sensible answer, and no traceback or numerical warning."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist

import clustervet as cv
from benchmarks.families import blobs
from benchmarks.tasks import adjusted_rand

X, TRUTH = blobs(np.random.default_rng(0), 90, 2, apart=15)


def mixed(table):
    frame = pd.DataFrame(table).rename(columns=str).assign(kind="a", flag=True)
    return frame.assign(sometimes=np.where(np.arange(len(frame)) % 3, 1.0, np.nan))


FORMS = {
    "dense": (np.asarray, "euclidean"),
    "sparse": (sparse.csr_array, "euclidean"),
    "precomputed": (pdist, "precomputed"),
    "gower": (mixed, "gower"),
}


def answers(table, labels, metric="euclidean"):
    """Those of `choose_k`, `tendency`, `separation`, and `vet` with and without the labels."""
    results = [
        cv.choose_k(table, metric=metric),
        cv.tendency(table, metric=metric, rng=0, repeats=2, n_resamples=2),
        cv.separation(table, labels, metric=metric),
        *(cv.vet(table, given, metric=metric, rng=0) for given in (labels, None)),
    ]
    for result in results:
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False))
        assert " nan" not in repr(result)
    assert [report.evidence.failures for report in results[3:]] == [{}, {}]
    return results


def assert_no_groups(table, labels, metric="euclidean"):
    choice, tendency, separation, *reports = answers(table, labels, metric)
    assert (choice.k, choice.labels.tolist(), len(choice.levels)) == (1, [0] * len(labels), 1)
    assert not tendency.clustered
    assert separation.support == 0
    for report in reports:
        assert report.verdict.status in ("untested", "unsupported")
        assert report.verdict.support == 0
    return reports


def assert_the_blobs(table, metric="euclidean"):
    choice, tendency, separation, *reports = answers(table, TRUTH, metric)
    assert adjusted_rand(choice.labels, TRUTH) == 1
    assert tendency.clustered
    assert separation.clusters["grade"].tolist() == ["gap"] * 3
    assert [(report.verdict.status, report.verdict.support) for report in reports] == [("supported", 1)] * 2


@pytest.mark.parametrize("rows", range(2, 13))
def test_a_few_rows_are_untested(rows):
    reports = assert_no_groups(np.random.default_rng(rows).normal(size=(rows, 2)), np.arange(rows) % 2)
    assert [report.verdict.status for report in reports] == ["untested"] * 2


@pytest.mark.parametrize("rows", [2, 3, 10, 12])
@pytest.mark.parametrize("form", ["sparse", "precomputed", "gower"])
def test_a_few_rows_in_any_form(form, rows):
    make, metric = FORMS[form]
    assert_no_groups(make(np.random.default_rng(rows).normal(size=(rows, 2))), np.arange(rows) % 2, metric)


@pytest.mark.parametrize("rows", [2, 4, 7, 10, 12])
def test_a_few_rows_in_two_far_groups_are_never_called_slices(rows):
    labels = np.arange(rows) % 2
    table = np.random.default_rng(rows).normal(size=(rows, 2)) + 100 * labels[:, None]
    choice, _, separation, given, own = answers(table, labels)
    assert choice.k == 1 or adjusted_rand(choice.labels, labels) == 1
    assert len(separation.joined) == 0
    assert {given.verdict.status, own.verdict.status} <= {"untested", "supported"}


@pytest.mark.parametrize(("rows", "value"), [(2, 1), (40, 0), (40, 1e200)])
@pytest.mark.parametrize("form", FORMS)
def test_equal_rows_are_one_cluster(form, rows, value):
    make, metric = FORMS[form]
    assert_no_groups(make(np.full((rows, 2), float(value))), np.arange(rows) % 2, metric)


@pytest.mark.parametrize("form", FORMS)
def test_equal_rows_but_one_are_one_cluster(form):
    make, metric = FORMS[form]
    assert_no_groups(make(np.eye(40, 2) * [5, 0]), np.arange(40) % 2, metric)


@pytest.mark.parametrize("form", FORMS)
def test_constant_columns_change_nothing(form):
    make, metric = FORMS[form]
    assert_the_blobs(make(np.column_stack([np.zeros(90), X, np.full(90, 1e9)])), metric)


@pytest.mark.parametrize("form", FORMS)
def test_one_column(form):
    make, metric = FORMS[form]
    noise = np.random.default_rng(0).normal(size=(90, 1))
    assert_the_blobs(make(noise + 15 * TRUTH[:, None]), metric)
    assert_no_groups(make(noise), noise[:, 0] > 0, metric)


@pytest.mark.parametrize("scale", [1e200, 1e-200])
@pytest.mark.parametrize("form", FORMS)
def test_huge_and_tiny_values(form, scale):
    make, metric = FORMS[form]
    assert_the_blobs(pdist(X) * scale if form == "precomputed" else make(X * scale), metric)


@pytest.mark.parametrize("scales", [(1e200, 1), (1, 1e-200), (1e200, 1e-200)])
def test_huge_and_tiny_columns_side_by_side(scales):
    table = np.random.default_rng(0).normal(size=(90, 2)) + 15 * TRUTH[:, None]
    choice, tendency, separation, *reports = answers(table * scales, TRUTH)
    assert adjusted_rand(choice.labels, TRUTH) == 1
    assert tendency.clustered
    assert [separation.support, *(report.verdict.support for report in reports)] == [1, 1, 1]


@pytest.mark.parametrize("cell", [9999, 1e9])
def test_one_wild_cell_hides_no_groups(cell):
    for seed in range(3):
        table, truth = blobs(np.random.default_rng(seed), 90, 2, apart=15)
        table[0, 0] = cell
        assert cv.separation(table, truth).support == 1
        assert adjusted_rand(cv.choose_k(table).labels[1:], truth[1:]) == 1


def test_a_cell_that_swamps_all_distances_is_named():
    table = X.copy()
    table[7, 0] = 1e200
    for report in answers(table, TRUTH)[3:]:
        assert [outlier.place for outlier in report.evidence.outliers] == [7]


@pytest.mark.parametrize("form", ["dense", "sparse", "precomputed"])
def test_rows_that_are_all_equally_far_apart(form):
    make, metric = FORMS[form]
    assert_no_groups(make(np.eye(40)), np.arange(40) % 2, metric)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_the_search_keeps_its_failed_fits_to_itself(metric, recwarn):
    cv.choose_k(np.repeat([[0.1, 0], [0.7, 0.8]], [9, 7], axis=0), metric=metric)
    assert [str(warning.message) for warning in recwarn] == []


def test_far_more_columns_than_rows():
    assert_no_groups(np.random.default_rng(0).normal(size=(12, 1500)), np.arange(12) % 2)


def test_one_category_alone_or_a_level_for_each_row_is_no_groups():
    for column in (list("abc") * 15, list(map(str, range(45)))):
        assert_no_groups(pd.DataFrame({"kind": column}), np.arange(45) % 2, "gower")


@pytest.mark.parametrize("analysis", [cv.choose_k, cv.tendency, cv.vet, lambda X: cv.separation(X, [0, 1])])
@pytest.mark.parametrize(
    "table", [np.empty((0, 2)), np.empty((2, 0)), [[0, np.nan], [1, 2]], [[np.inf], [1]]]
)
def test_what_cannot_be_read_is_refused(analysis, table):
    with pytest.raises(cv.InputError):
        analysis(table)

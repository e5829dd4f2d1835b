import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.cluster import KMeans

import clustervet as cv
from benchmarks.families import BASIC, blobs, correlated
from clustervet.analyses.nulls import NULLS, as_null
from clustervet.runtime import replicates
from clustervet.spaces import as_space

X, TRUTH = blobs(np.random.default_rng(0), 150, 3)
NORMAL = np.random.default_rng(1).normal(size=(300, 2))
QUICK = {"n_resamples": 19, "rng": 0}


def textbook(index):
    rng = np.random.default_rng(0)
    points = np.array([[0.3, 0.3], [0.7, 0.3], [0.5, 0.7]])[np.arange(100) % 3] + rng.normal(
        0, 0.05, (100, 2)
    )
    return cv.significance(points, "kmeans", k=3, index=index, bounds=(0.2, 0.8), n_resamples=500, rng=0)


def test_textbook_sse():
    result = textbook("sse")
    assert result.statistic == pytest.approx(0.5, abs=0.1)
    assert result.null_distribution.shape == (500,)
    assert result.null_distribution.mean() == pytest.approx(2.13, abs=0.03)
    assert 1.55 < result.null_distribution.min() < result.null_distribution.max() < 2.65
    assert (result.pvalue, result.null) == (1 / 501, "uniform")


def test_textbook_incidence_correlation():
    result = textbook("incidence_correlation")
    assert result.null_distribution.mean() == pytest.approx(-0.603, abs=0.006)
    assert result.null_distribution.min() > -0.9235
    assert 0.63 < np.mean(result.null_distribution <= -0.5810) < 0.86
    assert result.pvalue == 1 / 501


def test_one_gaussian_is_not_uniform_and_not_significant():
    uniform = cv.significance(NORMAL, "kmeans", k=3, null="box", **QUICK)
    assert "not uniform" in uniform.verdict
    assert "cluster" not in uniform.verdict
    assert not cv.significance(NORMAL, "kmeans", k=3, **QUICK).significant


def test_the_default_rarely_cries_wolf():
    rng = np.random.default_rng(0)
    tables = [family(rng, 150, width) for family in BASIC.values() for width in (2, 8)]
    assert sum(cv.significance(table, "kmeans", k=3, **QUICK).significant for table in tables) <= 1


@pytest.mark.parametrize("index", ["sse", "silhouette", "davies_bouldin", "dunn"])
def test_blobs_are_significant_in_either_direction(index):
    result = cv.significance(X, "kmeans", k=3, index=index, **QUICK)
    assert result.significant
    assert result.effect_size > 3
    assert result.statistic == pytest.approx(cv.evaluate(X, TRUTH)[index])
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["null"] in ("gaussian", "copula")


def test_estimators_and_own_nulls():
    assert cv.significance(X, KMeans(3), **QUICK).significant
    for null in (lambda rng: rng.normal(0, 5, X.shape), lambda data, rng: rng.normal(0, 5, data.shape)):
        result = cv.significance(X, "kmeans", k=3, null=null, **QUICK)
        assert (result.null, result.pvalue) == ("custom", 0.05)


def test_discarding_rows_earns_nothing():
    def halves(rows):
        return (rows[:, 0] > 0).astype(int)

    def choosy(rows):
        return np.where(abs(rows[:, 0]) < 1, -1, halves(rows))

    for index, sign in (("silhouette", 1), ("sse", -1)):
        whole, part = (
            cv.significance(NORMAL, f, index=index, null="gaussian", **QUICK) for f in (halves, choosy)
        )
        assert sign * part.statistic < sign * whole.statistic
        assert "noise" in part.notes[0]


def test_permutation_test_for_external_indices():
    assert cv.significance(X, "kmeans", k=3, truth=TRUTH, **QUICK).pvalue == 0.05
    rng = np.random.default_rng(0)
    pvalues = [
        cv.significance(
            None, rng.integers(3, size=150), truth=TRUTH, index="entropy", n_resamples=19, rng=rng
        ).pvalue
        for _ in range(40)
    ]
    assert 0.4 < np.mean(pvalues) < 0.65
    assert cv.significance(None, np.arange(150), truth=TRUTH, index="purity", **QUICK).pvalue == 1


def test_mixed_tables_get_the_copula_and_the_silhouette():
    table = pd.DataFrame(X).assign(kind=np.array(["a", "b", "c"])[TRUTH])
    table.loc[::11, 0] = np.nan
    result = cv.significance(table, "average", k=3, metric="gower", **QUICK)
    assert (result.index, result.null, result.significant) == ("silhouette", "copula", True)


def test_failures_are_counted_and_large_data_are_sampled():
    def moody(rows, rng):
        if not np.isin(rows, NORMAL).all() and rng.random() < 0.3:
            raise RuntimeError("no luck")
        return rows[:, 0] > 0

    result = cv.significance(NORMAL, moody, null="gaussian", n_resamples=50, max_rows=100, rng=0)
    assert result.failed == 50 - len(result.null_distribution) > 0
    assert (result.rows, result.total_rows) == (100, 300)
    assert "100 of the 300" in repr(result)
    assert "no luck" in repr(result)


def test_an_undefined_statistic_is_nan_with_a_reason():
    result = cv.significance(X, "dbscan", eps=1e-6, **QUICK)
    assert np.isnan(result.pvalue)
    assert not result.significant
    assert "every row is noise" in result.verdict


def test_threads_do_not_change_the_result(monkeypatch):
    results = []
    for threads in (1, 3):
        monkeypatch.setattr(replicates, "thread_count", lambda threads=threads: threads)
        results.append(cv.significance(X, "kmeans", k=4, **QUICK).to_dict())
    assert results[0] == results[1]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (pdist(X), {"metric": "precomputed"}, "null=function"),
        (X, {"metric": "gower", "null": "gaussian"}, "copula"),
        (X, {"metric": "manhattan", "index": "sse"}, "silhouette"),
        (X, {"null": "nothing"}, "no null named"),
        (X, {"bounds": (1, 0)}, "low below high"),
        (X, {"index": "tss"}, "cannot be tested"),
        (X, {"index": "rand"}, "give truth"),
        (X, {"n_resamples": 0}, "n_resamples"),
        (X, {"null": lambda rng: X[:9]}, "returned 9 rows"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(cv.InputError, match=message):
        cv.significance(data, "average", k=2, **options)


@pytest.mark.parametrize("name", [name for name in NULLS if name != "degrees"])
def test_nulls_keep_the_shape_and_leave_the_data(name):
    for table in (np.column_stack((X, np.ones(150))), X[:2], sparse.csr_array(np.eye(30, 40))):
        before, space = table.copy(), as_space(table)
        assert as_null(name, space, same_spread=True)(np.random.default_rng(0)).data.shape == table.shape
        assert not (table != before).sum()


def test_the_copula_fills_valleys_and_keeps_ranks_and_codes():
    rng = np.random.default_rng(0)
    latent = correlated(rng, 3000, 3, 0.6)
    table = np.column_stack((latent[:, 0] + 10 * (latent[:, 0] > 0), np.exp(latent[:, 1]), latent[:, 2] > 0))
    drawn = as_null("copula", as_space(table, "chebyshev"))(rng).data
    assert np.mean((drawn[:, 0] > 2) & (drawn[:, 0] < 8)) > 0.15
    assert set(drawn[:, 2]) == {0, 1}
    assert spearmanr(drawn).statistic == pytest.approx(spearmanr(table).statistic, abs=0.06)


def test_the_pca_box_is_not_beaten_by_its_size_alone():
    assert cv.significance(NORMAL, "kmeans", k=3, null="pca", **QUICK).pvalue > 0.5

"""`cv.metrics` stands in for scikit-learn's clustering metrics."""

import inspect
import math

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.cluster import DBSCAN, KMeans
from sklearn.metrics import cluster as theirs
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from clustervet import metrics as ours
from tests import naive

SHARED = [name for name in ours.__all__ if hasattr(theirs, name)]
INTERNAL = [name for name in SHARED if "X" in inspect.signature(getattr(theirs, name)).parameters]
EXTERNAL = [name for name in SHARED if name not in INTERNAL]
X, LABELS = naive.blobs(0)


def both(name, *args, **options):
    return getattr(ours, name)(*args, **options), getattr(theirs, name)(*args, **options)


def test_signatures_are_the_same():
    assert len(SHARED) == 16
    for name in SHARED:
        mine, other = (
            [(p.name, p.kind, p.default) for p in inspect.signature(getattr(home, name)).parameters.values()]
            for home in (ours, theirs)
        )
        # The `sparse` of fowlkes_mallows_score had no effect, and is gone from later versions.
        assert mine == (other[:2] if name == "fowlkes_mallows_score" else other), name


@pytest.mark.parametrize("name", EXTERNAL)
def test_external_answers(name):
    rng = np.random.default_rng(0)
    pairs = [rng.integers(-1, [[4], [6]], (2, n)) for n in (12, 50, 400)]
    pairs += [([0, 0, 0], [1, 1, 1]), ([0, 0, 0], [0, 1, 2]), ([0], [5]), ([0, 1, 0, 1], [0, 0, 1, 1])]
    pairs += [(["c10", "c2", "c2", "B"], pd.Categorical(list("baab"), categories=list("ba")))]
    for truth, labels in pairs:
        np.testing.assert_allclose(*both(name, truth, labels), atol=1e-12)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *(
            (name, {"average_method": m})
            for name in EXTERNAL
            if "d_mutual" in name
            for m in ("min", "max", "geometric")
        ),
        ("v_measure_score", {"beta": 0.3}),
        ("contingency_matrix", {"eps": 0.5}),
        ("mutual_info_score", {"contingency": np.array([[3, 0, 1], [0, 0, 0], [1, 0, 4]])}),
    ],
)
def test_external_options(name, options):
    np.testing.assert_allclose(*both(name, LABELS, X[:, 0] > 0, **options), atol=1e-12)


@pytest.mark.parametrize("name", INTERNAL)
def test_minus_one_is_a_cluster(name):
    np.testing.assert_allclose(*both(name, X, LABELS - 1), atol=1e-12)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (X, {"metric": "l1", "n_jobs": 2}),
        (X, {"metric": "minkowski", "p": 3}),
        (X[:, :2] / 10, {"metric": "haversine"}),
        (X, {"sample_size": 40, "random_state": 3}),
        (naive.distances(X), {"metric": "precomputed", "sample_size": 40, "random_state": 3}),
        (sparse.csr_matrix(naive.distances(X.round())), {"metric": "precomputed"}),
        (pd.DataFrame(X, index=range(100, 190)), {}),
    ],
)
def test_silhouette_options(data, options):
    np.testing.assert_allclose(*both("silhouette_score", data, pd.Series(LABELS), **options), atol=1e-12)


@pytest.mark.parametrize(
    ("names", "arguments"),
    [
        (INTERNAL, (X, 0 * LABELS)),
        (INTERNAL, (X, np.arange(len(X)))),
        (INTERNAL, (X[:, 0], LABELS)),
        (INTERNAL, (X * np.nan, LABELS)),
        (["rand_score", "v_measure_score"], (LABELS, LABELS[1:])),
        (["rand_score", "v_measure_score"], (LABELS[:, None], LABELS)),
    ],
)
def test_both_raise(names, arguments):
    for name in names:
        for home in (ours, theirs):
            with pytest.raises(ValueError, match=r"\w"):
                getattr(home, name)(*arguments)


def test_where_the_answers_differ():
    pairs = [0, 0, 1, 1]
    assert ours.silhouette_score(np.c_[[0, 1, 4, 5]] + 1.7e9, pairs) == pytest.approx(47 / 63)
    assert ours.davies_bouldin_score(np.c_[[-1, 1, -7, 7]], pairs) == math.inf
    assert ours.calinski_harabasz_score(np.c_[[2, 2, 8, 8]], pairs) == math.inf
    with pytest.raises(ValueError, match="different pandas indexes"):
        ours.adjusted_rand_score(pd.Series(LABELS), pd.Series(LABELS)[::-1])
    with pytest.raises(ValueError, match="absent distances"):
        ours.silhouette_score(
            sparse.csr_array(naive.distances(X) * (naive.distances(X) < 6)), LABELS, metric="precomputed"
        )


@pytest.mark.filterwarnings("ignore:One or more of the test scores")
@pytest.mark.parametrize("index", ["silhouette", "davies_bouldin", "dbcv", "adjusted_rand"])
def test_a_search_is_not_won_by_noise_or_a_degenerate_fit(index):
    data, truth = naive.blobs(2, 400, 2, 3, apart=12)
    rows, grid = np.arange(400), {"dbscan__eps": [1e-6, 0.02, 0.25, 100]}
    search = GridSearchCV(
        make_pipeline(StandardScaler(), DBSCAN()), grid, scoring=ours.scorer(index), cv=[(rows, rows)]
    )
    assert search.fit(data * [1, 1000], truth).best_params_ == {"dbscan__eps": 0.25}


def test_a_search_on_held_out_rows():
    data, _ = naive.blobs(2, 400, 2, 3, apart=12)
    search = GridSearchCV(KMeans(n_init=3, random_state=0), {"n_clusters": [1, 3, 6]}, scoring=ours.scorer())
    assert search.fit(data).best_params_ == {"n_clusters": 3}
    assert search.cv_results_["mean_test_score"][0] == -1

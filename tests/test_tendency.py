import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.feature_extraction.text import TfidfTransformer

import clustervet as cv
from benchmarks.calibration import finds_groups, rate, recipes
from benchmarks.families import AWKWARD, CLUSTERED, STRUCTURELESS, blobs


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def clustered(X, metric="euclidean"):
    return cv.tendency(X, metric=metric, rng=0, repeats=1, n_resamples=0).clustered


def test_one_gaussian_is_not_uniform_and_not_clustered(rng):
    result = cv.tendency(rng.normal(size=(300, 2)), rng=0)
    assert result.uniform is False
    assert result.pvalue > 0.05
    assert "no evidence of separated groups" in repr(result).lower()
    assert "not uniform" in repr(result)


def test_the_usual_recipes_cry_wolf_where_ours_does_not(rng):
    calls = recipes(rng.lognormal(size=(300, 2)), rng)
    assert calls["SSE against a uniform box"]
    assert calls["Hopkins above 0.75"]
    assert not calls["cv.tendency"]


def test_false_alarms_are_rare_and_no_family_keeps_raising_them():
    shapes = (60, 2), (300, 2), (200, 8)
    alarms = {
        name: sum(rate(lambda rng, f=family, s=shape: f(rng, *s), 1, name, shape) for shape in shapes)
        for name, family in STRUCTURELESS.items()
    }
    assert sum(alarms.values()) <= 0.03 * len(shapes) * len(alarms)
    assert [name for name, count in alarms.items() if count > 1] == []


def test_the_level_holds_on_a_line_where_chance_gaps_are_widest():
    assert rate(lambda rng: rng.random(200), 100, "line") <= 0.05


@pytest.mark.parametrize("name", [name for name in CLUSTERED if "3 sd" not in name])
def test_groups_are_found(name, rng):
    assert finds_groups(CLUSTERED[name](rng, 400, 10)[0], rng)


@pytest.mark.parametrize(("n", "d", "k"), [(20, 2, 2), (100, 1, 2), (300, 2, 50), (250, 400, 50)])
def test_plain_blobs_are_found(n, d, k, rng):
    assert clustered(blobs(rng, n, d, k, apart=max(10, 1.5 * d**0.5))[0])


def test_a_group_of_ten_among_a_thousand_is_found(rng):
    assert clustered(blobs(rng, 1000, 5, 2, apart=15, shares=[0.99, 0.01])[0])


@pytest.mark.parametrize("apart", [0, 1])
def test_mixed_tables_are_not_split_by_their_categories(apart, rng):
    group = np.arange(300) % 3 * apart
    table = pd.DataFrame(
        {
            "age": rng.normal(30 + 25 * group, 5).round(),
            "income": rng.lognormal(10 + group, 0.25),
            "region": rng.choice(list("abcd"), 300),
            "member": rng.random(300) < 0.3,
        }
    )
    table.loc[::17, "age"] = np.nan
    assert clustered(table, "gower") == bool(apart)


@pytest.mark.parametrize("coding", ["plain", "standardised", "cosine"])
@pytest.mark.parametrize("kind", ["one category", "two categories", "four flags"])
def test_independent_categories_are_not_groups_in_any_coding(kind, coding, rng):
    X = {
        "one category": np.eye(4)[rng.integers(4, size=200)],
        "two categories": np.eye(3)[rng.integers(3, size=(200, 2))].reshape(200, 6),
        "four flags": 1.0 * (rng.random((200, 4)) < 0.5),
    }[kind]
    X = X[X.any(axis=1)]
    X = (X - X.mean(axis=0)) / X.std(axis=0) if coding == "standardised" else X
    assert not clustered(X, "cosine" if coding == "cosine" else "euclidean")


@pytest.mark.parametrize("topics", [1, 4])
def test_sparse_text(topics, rng):
    words = rng.gamma(0.3, 1, (topics, 2000)) / np.arange(1, 2001)
    counts = rng.multinomial(40, (words / words.sum(axis=1, keepdims=True))[np.arange(200) % topics])
    assert clustered(sparse.csr_array(counts), "cosine") == (topics > 1)


@pytest.mark.parametrize("metric", ["manhattan", "chebyshev", "braycurtis", "precomputed"])
def test_other_metrics(metric, rng):
    for X, expected in ((blobs(rng, 120, 3)[0] + 50, True), (rng.normal(50, 1, (120, 3)), False)):
        assert clustered(pdist(X) if metric == "precomputed" else X, metric) == expected


@pytest.mark.parametrize("metric", ["cityblock", "chebyshev", "canberra"])
def test_distances_that_no_flat_space_holds_make_no_groups_of_one_gaussian(metric, rng):
    assert not clustered(pdist(rng.normal(50, 1, (300, 2)), metric), "precomputed")


def test_the_seed_has_a_say_only_in_the_hopkins_statistic(rng):
    X = blobs(rng, 150, 2, 2, apart=4)[0]
    first, second = (cv.tendency(X, rng=seed, n_resamples=0) for seed in (0, 1))
    assert (first.pvalue, first.found) == (second.pvalue, second.found)
    assert first.hopkins != second.hopkins


def test_the_answer_ignores_scale_shift_and_row_order(rng):
    X = blobs(rng, 150, 3)[0]
    plain = cv.tendency(X, rng=0, n_resamples=0)
    for changed in (X * 1e150, X * 1e-150, X + 1.7e9, rng.permutation(X)):
        result = cv.tendency(changed, rng=0, n_resamples=0)
        assert result.clustered
        assert result.hopkins == pytest.approx(plain.hopkins, abs=0.02)


def test_hopkins_matches_its_definition(rng):
    X = rng.normal(size=(400, 2))
    probes = rng.uniform(X.min(axis=0), X.max(axis=0), (5000, 2))
    u = np.linalg.norm(probes[:, None] - X, axis=2).min(axis=1)
    w = np.sort(np.linalg.norm(X[:, None] - X, axis=2), axis=1)[:, 1]
    for exponent, power in ((None, 2), (1, 1)):
        result = cv.tendency(X, rng=0, exponent=exponent, sample_size=400, n_resamples=0)
        expected = np.mean(u**power) / (np.mean(u**power) + np.mean(w**power))
        assert result.hopkins == pytest.approx(expected, abs=0.015)


def test_hopkins_has_a_value_in_300_columns(rng):
    assert 0.5 < cv.tendency(rng.normal(size=(100, 300)) * 1e150, rng=0, n_resamples=0).hopkins <= 1


def test_hopkins_pvalue_is_calibrated(rng):
    pvalues = [cv.tendency(rng.random((40, 10)), rng=rng, n_resamples=19).hopkins_pvalue for _ in range(40)]
    assert np.mean(pvalues) == pytest.approx(0.525, abs=0.14)


def test_the_pca_frame_follows_a_tilted_box(rng):
    X = rng.random((300, 2)) * [5, 1] @ [[1, 1], [-1, 1]]
    assert cv.tendency(X, rng=0).hopkins > 0.9
    assert cv.tendency(X, rng=0, frame="pca").hopkins == pytest.approx(0.5, abs=0.1)


def test_large_data_are_sampled_and_say_so(rng):
    result = cv.tendency(blobs(rng, 100_000, 2)[0], rng=0, n_resamples=0)
    assert (result.clustered, result.rows, result.total_rows) == (True, 5000, 100_000)
    assert "5,000 of the 100,000" in result.notes[0]


def test_a_seed_repeats_the_result_and_the_data_are_untouched(rng):
    X = rng.poisson(3, (80, 3)).astype(float)
    X.flags.writeable = False
    first, second = (json.dumps(cv.tendency(X, rng=1).to_dict(), allow_nan=False) for _ in range(2))
    assert first == second


@pytest.mark.parametrize("X", [np.ones((30, 2)), [[1.0, 2.0]], [0, 1, 4, 5]])
def test_too_little_data_is_no_evidence_with_a_reason(X):
    result = cv.tendency(X, rng=0)
    assert result.pvalue == 1
    assert any("Fewer than" in note or "all rows are equal" in note for note in result.notes)


@pytest.mark.parametrize(
    "option", [{"exponent": 0}, {"frame": "hull"}, {"sample_size": 99}, {"repeats": 0}, {"n_resamples": 1.5}]
)
def test_bad_options_are_named(option):
    with pytest.raises(cv.InputError, match=next(iter(option))):
        cv.tendency(np.arange(20.0), **option)


def test_a_long_thin_arc_is_not_groups_however_many_rows_it_has(rng):
    assert not clustered(AWKWARD["thin arc"](rng, 5000, 2))


@pytest.mark.parametrize("words", [30, 600])
def test_one_topic_in_texts_of_like_length_is_no_groups(words):
    chances = 1 / np.arange(3, words + 3)
    counts = np.random.default_rng(0).multinomial(30, chances / chances.sum(), 400)
    assert not cv.tendency(TfidfTransformer().fit_transform(counts), metric="cosine", rng=0).clustered

"""Soft memberships, in the forms in which they come."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.mixture import GaussianMixture

import clustervet as cv
from tests import naive

X, TRUTH = naive.blobs(0, n=150, d=2, k=3)
SHARES = GaussianMixture(3, random_state=0).fit(X).predict_proba(X)
EXPECTED = naive.soft(X, SHARES)


@pytest.mark.parametrize(
    "form", [np.float32, np.ndarray.tolist, np.asfortranarray, pd.DataFrame, pl.DataFrame, sparse.csr_array]
)
def test_any_table_of_memberships_will_do(form):
    scores = cv.evaluate(X, form(SHARES), indices=list(EXPECTED))
    assert dict(scores) == pytest.approx(EXPECTED, rel=1e-5)
    assert len(scores.notes) == 1


def test_rounded_memberships_are_made_to_sum_to_one_and_that_is_said():
    shares = np.random.default_rng(0).dirichlet(np.ones(3), 150).round(2)
    scores = cv.evaluate(X, shares, indices=list(EXPECTED))
    assert dict(scores) == pytest.approx(naive.soft(X, shares / shares.sum(axis=1, keepdims=True)))
    assert "missed 1 by up to 0.01" in scores.notes[1]


def test_a_frame_names_the_clusters_and_the_least_certain_rows_are_listed():
    scores = cv.evaluate(X, pd.DataFrame(SHARES, columns=["z", "y", "x"]))
    ranked, likeliest = np.sort(SHARES, axis=1), SHARES.argmax(axis=1)
    rows = np.argsort(ranked[:, -1] - ranked[:, -2])[:10]
    assert scores.uncertain["row"].tolist() == rows.tolist()
    assert scores.uncertain["cluster"].tolist() == ["zyx"[at] for at in likeliest[rows]]
    assert scores.uncertain["second_membership"] == pytest.approx(ranked[rows, -2])
    assert scores.clusters["membership"] == pytest.approx(
        [SHARES[likeliest == j, j].mean() for j in range(3)]
    )
    assert "The least certain rows" in repr(scores)


def test_topics_of_sparse_counts_with_some_that_no_row_prefers():
    rng = np.random.default_rng(0)
    counts = sparse.random_array((80, 300), density=0.03, rng=rng, format="csr")
    shares = np.column_stack([0.9 * rng.dirichlet(np.ones(3), 80), np.full(80, 0.1)])
    assert dict(cv.evaluate(counts, shares, indices=list(EXPECTED))) == pytest.approx(
        naive.soft(counts.toarray(), shares)
    )
    with_empty = cv.evaluate(counts, np.column_stack([shares, np.zeros(80)]), indices="xie_beni")
    assert with_empty["xie_beni"] == pytest.approx(naive.soft(counts.toarray(), shares)["xie_beni"])
    assert list(cv.evaluate(counts, shares, metric="cosine", indices=list(EXPECTED)).reasons) == ["xie_beni"]


def test_other_analyses_take_the_likeliest_cluster_and_say_so():
    hard = SHARES.argmax(axis=1)
    assert cv.silhouette(X, SHARES).value == cv.silhouette(X, hard).value
    assert dict(cv.agreement(TRUTH, SHARES)) == dict(cv.agreement(TRUTH, hard))
    for result in (cv.silhouette(X, SHARES), cv.agreement(TRUTH, SHARES), cv.separation(X, SHARES)):
        assert "likeliest" in result.notes[0]


@pytest.mark.parametrize(
    ("shares", "message"),
    [
        (SHARES * 0.9, r"row \d+ sums to 0.9.*divide each row"),
        (SHARES + np.array([0.5, -0.5, 0]), "neither negative nor missing"),
        (np.where(np.arange(150)[:, None] == 7, np.nan, SHARES), "row 7 holds nan"),
        (SHARES.T, r"Pass labels\.T"),
        (SHARES[1:], "for 150 rows"),
        (pd.DataFrame(SHARES).assign(name="a"), "not all numbers"),
        (pd.DataFrame(SHARES, columns=list("aab")), "two columns of one name"),
    ],
)
def test_bad_memberships_are_refused(shares, message):
    with pytest.raises(cv.InputError, match=message):
        cv.evaluate(X, shares)


def test_compare_and_vet_score_memberships():
    vague = pd.DataFrame(0.5 * SHARES + 0.5 / 3)
    result = cv.compare(X, {"vague": vague, "sharp": SHARES, "hard": TRUTH}, indices="partition_entropy")
    assert result.ranking == ("sharp", "vague", "hard")
    assert "labels are hard" in result.table["note"][2]
    assert result.difference("sharp", "vague").interval[1] < 0
    report = cv.vet(X, pd.DataFrame(SHARES, columns=list("abc")), rng=0)
    assert {name: report.scores[name] for name in EXPECTED} == pytest.approx(EXPECTED)
    assert report.labels.tolist() == ["abc"[at] for at in SHARES.argmax(axis=1)]
    assert "The least certain rows" in report.to_text()

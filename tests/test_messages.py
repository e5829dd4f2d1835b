"""What a newcomer reads: errors name their cause and a cure, and results say each thing once, in plain words."""

import json
import re
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import clustervet as cv
from clustervet.cli import main

EXAMPLE = Path(__file__).parent.parent / "examples/customers.csv"
CUSTOMERS = pd.read_csv(EXAMPLE)
FEATURES = CUSTOMERS[["age", "income", "visits", "basket"]]
GROUPS = np.arange(120) % 2
X = np.random.default_rng(0).normal(size=(120, 2)) + 12 * GROUPS[:, None]
PRIVATE = re.compile("view=|mend=|n_init=")


@pytest.fixture(scope="module")
def unscaled():
    return cv.choose_k(FEATURES)


@pytest.mark.parametrize("keyword", [{"scale": "standard"}, {"missing": "fill"}], ids=str)
@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (cv.choose_k, ()),
        (cv.choose_k, ("kmeans",)),
        (cv.compare, (["kmeans:k=2", "ward:k=2"],)),
        (cv.compare, ({"given": GROUPS},)),
        (cv.stability, ("kmeans:k=2",)),
    ],
)
def test_preparing_a_table_is_not_taken_for_a_clusterers_parameter(function, arguments, keyword):
    with pytest.raises(cv.InputError, match=f"^{min(keyword)} is an argument of cv.vet"):
        function(X, *arguments, **keyword)


def test_one_error_names_every_column_of_text():
    with pytest.raises(
        cv.InputError, match=r"'customer_id' .* Nor are 'channel', 'region' and 'known_class'"
    ):
        cv.evaluate(CUSTOMERS, "segment")


def test_stability_says_why_it_takes_no_graph():
    with pytest.raises(cv.InputError, match="a graph has only edges"):
        cv.stability(nx.karate_club_graph(), "leiden", metric="graph")


def test_a_method_prints_in_words_and_is_stored_to_be_fitted_again(unscaled):
    stored = unscaled.to_dict()
    assert all(PRIVATE.search(method) for method in [stored["method"], *stored["shortlist"]["method"]])
    assert "standardised columns)" in repr(unscaled)
    assert not PRIVATE.search(repr(unscaled) + unscaled._repr_html_() + repr(unscaled.levels))


def test_a_report_prints_no_private_setting():
    report = cv.vet(X)
    assert not PRIVATE.search(report.to_text())
    assert PRIVATE.search(method := report.to_dict()["method"])
    assert cv.agreement(cv.vet(X, clusterer=method).labels, report.labels)["adjusted_rand"] == 1


@pytest.mark.parametrize("function", [cv.significance, cv.stability])
def test_a_refit_of_the_answer_prints_no_private_setting(function):
    assert not PRIVATE.search(repr(function(X, "kmeans(k=2, n_init=3, view=given)", n_resamples=3)))


def test_an_answer_without_the_highest_merit_says_why(unscaled):
    for choice in (unscaled, cv.choose_k(X)):
        assert choice.shortlist["merit"][0] == choice.merit
        is_outdone = choice.shortlist["merit"].max() > choice.merit + 0.01
        assert ("Merit alone" in repr(choice)) == is_outdone


def test_a_merge_is_not_advised_twice():
    report = cv.vet(FEATURES, CUSTOMERS["segment"], scale="standard")
    assert [finding.code for finding in report.warnings] == ["joined"]
    assert "the 4 merged clusters" in str(report.to_dict()["answers"])
    assert "is_merge" not in report.to_dict()["rival"]


@pytest.mark.parametrize(
    ("cloud", "kind", "level"),
    [
        (np.random.default_rng(0).random((600, 2)), "reproducible cut", "note"),
        (np.random.default_rng(0).normal(size=(600, 5)), "arbitrary cut", "warning"),
    ],
    ids=["square", "ball"],
)
def test_segments_that_come_back_need_no_groups(cloud, kind, level):
    report = cv.vet(cloud, k=4)
    (finding,) = (finding for finding in report.findings if finding.code == "no_groups")
    assert (report.segmentation.kind, finding.level, report.verdict.status) == (kind, level, "unsupported")
    assert "If you expect groups" not in finding.advice


def test_two_clusters_are_both_or_neither():
    assert "Both clusters are parted" in cv.choose_k(X).verdict
    assert "Neither of its 2" in repr(cv.compare(X, {"across": X[:, 0] > X[:, 1], "given": GROUPS}))


def test_a_pvalue_that_no_null_gave_is_explained():
    cloud = np.random.default_rng(0).normal(size=(120, 2))
    result = cv.significance(cloud, "kmeans", k=3, n_resamples=19)
    assert ", and there is no evidence of separated groups" in result.verdict
    assert "separated" not in cv.significance(cloud, "kmeans", k=3, n_resamples=19, null="gaussian").verdict


def test_a_little_noise_is_not_rounded_away():
    labels = np.r_[-1, np.arange(2999) % 2]
    cloud = np.random.default_rng(0).normal(size=(3000, 2))
    for result in (cv.evaluate(cloud, labels, indices="sse"), cv.silhouette(cloud, labels)):
        assert "over 99.9% of rows" in " ".join(repr(result).split())


def test_the_flag_that_a_note_names_sets_the_sample(capsys):
    options = ["--algorithm=kmeans", "--k=1-5", "--scale=standard", "--max-rows=60", "--json"]
    assert main(["choose-k", str(EXAMPLE), *options]) == 0
    assert any("Raise --max-rows" in note for note in json.loads(capsys.readouterr().out)["notes"])

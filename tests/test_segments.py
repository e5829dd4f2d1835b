"""Segments where one cluster is not allowed: which are chosen, and what they are said to be."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_circles
from sklearn.neighbors import KNeighborsClassifier

import clustervet as cv
from clustervet.analyses.choose_k.segmentation import Reproducer
from clustervet.cli import main

RANGE = range(4, 7)


def rand(first, second):
    return cv.agreement(first, second)["adjusted_rand"]


def far_groups(k, n=900):
    groups = np.arange(n) % k
    return np.random.default_rng(0).normal(size=(n, 6)) + 10 * np.eye(6)[groups], groups


def rectangle(seed=0):
    """Six squares fit it, and no five or four shapes as well."""
    return np.random.default_rng(seed).random((1200, 2)) * [3, 2]


def test_natural_groups_are_called_so():
    X, groups = far_groups(5)
    report = cv.vet(X, k=RANGE, rng=0)
    assert rand(groups, report.labels) == 1
    assert (report.verdict.status, report.verdict.headline) == (
        "supported",
        "The 5 segments are natural groups.",
    )
    assert (report.segmentation.reproducibility, report.segmentation.near_border) == (1, 0)


def test_a_cut_that_another_sample_repeats_is_reproducible_and_never_supported():
    report = cv.vet(rectangle(), k=RANGE, rng=0)
    assert (report.segmentation.kind, report.verdict.status) == ("reproducible cut", "unsupported")
    assert "reproducible cut of a continuum" in report.verdict.headline
    assert report.k == max(report.segmentation.by_k, key=report.segmentation.by_k.get)
    other = KNeighborsClassifier().fit(rectangle(1), cv.choose_k(rectangle(1), k=report.k).labels)
    assert rand(report.labels, other.predict(rectangle())) > 0.75
    assert 0.02 < report.segmentation.near_border < 0.25
    assert "plot failed" not in report.to_html()


def test_reproducibility_does_not_take_the_smallest_k():
    assert cv.choose_k(rectangle(), k=range(5, 8)).k == 6


@pytest.mark.parametrize("width", [2, 5])
def test_a_round_cloud_is_cut_arbitrarily(width):
    X = np.random.default_rng(0).normal(size=(1000, width))
    for clusterer in (None, "kmeans"):
        choice = cv.choose_k(X, clusterer, k=RANGE, rng=0)
        assert (choice.segmentation.kind, choice.k in RANGE) == ("arbitrary cut", True)


def test_natural_groups_do_not_vouch_for_a_cut_among_them():
    X, groups = far_groups(3)
    report = cv.vet(X, k=RANGE, rng=0)
    assert (report.segmentation.kind, report.verdict.status) == ("arbitrary cut", "doubtful")
    assert cv.agreement(groups, report.labels)["purity"] == 1


def test_segments_do_not_cut_across_rings():
    X, rings = make_circles(900, noise=0.04, factor=0.4, random_state=0)
    assert cv.agreement(rings, cv.choose_k(X, k=RANGE).labels)["purity"] > 0.97


@pytest.mark.parametrize("seed", range(3))
def test_a_few_extreme_rows_are_no_segment(seed):
    X = np.random.default_rng(seed).lognormal(sigma=1.5, size=(800, 4))
    X[:4] *= 100
    assert cv.choose_k(X, k=RANGE).segmentation.segments["share"].min() > 0.03


@pytest.mark.parametrize("clumps", [1, 3])
def test_far_clumps_are_no_segments(clumps):
    X = np.random.default_rng(0).normal(size=(1000, 3)) * [4, 1, 1]
    X[: 12 * clumps] += 60 * np.eye(3)[np.arange(12 * clumps) // 12]
    assert cv.tendency(X).clustered
    assert cv.choose_k(X, k=RANGE).segmentation.segments["share"].min() > 0.03


def test_the_answer_repeats_in_any_order_and_by_its_clusterer():
    X, order = rectangle(), np.random.default_rng(0).permutation(1200)
    choice = cv.choose_k(X, k=RANGE)
    assert rand(choice.labels[order], cv.choose_k(X[order], k=RANGE).labels) == 1
    assert rand(choice.labels, cv.vet(X, clusterer=choice.clusterer, rng=0).labels) == 1


def test_with_one_allowed_there_is_no_segmentation():
    assert cv.choose_k(rectangle(), k=range(1, 7)).segmentation is None


@pytest.mark.parametrize("metric", ["gower", "precomputed", "cosine"])
def test_any_metric_can_be_segmented(metric):
    from scipy.spatial.distance import pdist, squareform

    X = rectangle()[:300] + 1
    choice = cv.choose_k(squareform(pdist(X)) if metric == "precomputed" else X, k=RANGE, metric=metric)
    assert choice.segmentation.segments["size"].tolist() == np.bincount(choice.labels).tolist()
    assert choice.k in RANGE


def amounts():
    rng = np.random.default_rng(0)
    spending = rng.lognormal(rng.normal(size=(700, 1)) + np.array([6, 3, 8]), 0.3)
    return pd.DataFrame(spending, columns=["food", "drink", "rent"])


def test_skewed_amounts_are_told_to_take_logarithms():
    codes = [
        {f.code for f in cv.vet(amounts(), scale=scale, rng=0).findings} for scale in ("standard", "log")
    ]
    assert ["skewed" in own for own in codes] == [True, False]


def test_the_command_line_gives_segments_in_the_files_units(tmp_path, capsys):
    amounts().to_csv(table := tmp_path / "t.csv", index=False)
    given = [str(table), "--scale", "log", "--k", "4-6", "--json"]
    assert main(["report", *given, "--save-labels", str(tmp_path / "out.csv")]) == 0
    document, saved = json.loads(capsys.readouterr().out), pd.read_csv(tmp_path / "out.csv")
    trait = document["traits"][0]
    assert trait["inside"] == pytest.approx(
        saved.groupby("cluster")[trait["column"]].mean()[trait["cluster"]]
    )
    assert (
        len(document["clusters"]["reproducibility"])
        == len(document["clusters"]["near_border"])
        == document["k"]
    )
    assert main(["choose-k", *given]) == 0
    segmentation = json.loads(capsys.readouterr().out)["segmentation"]
    assert segmentation["kind"] == document["choice"]["segmentation"]["kind"]
    top = saved.groupby("cluster")["rent"].mean()
    assert f"high rent ({round(top.max(), -2):,.0f}" in segmentation["segments"]["profile"][top.idxmax()]


def test_a_range_beside_labels_is_refused():
    with pytest.raises(cv.InputError, match="With labels"):
        cv.vet(rectangle(), np.arange(1200) % 2, k=RANGE)


def test_places_get_no_profile_of_mean_coordinates():
    places = rectangle()[:300] / 10
    assert "profile" in cv.choose_k(places, k=RANGE).segmentation.segments.columns
    assert "profile" not in cv.choose_k(places, k=RANGE, metric="haversine").segmentation.segments.columns


@pytest.mark.parametrize(("pvalue", "natural"), [(1e-4, True), (0.03, False)])
def test_on_borderline_evidence_a_natural_group_must_come_back(pvalue, natural, monkeypatch):
    X, _ = far_groups(5)
    tendency = replace(cv.tendency(X, n_resamples=0), pvalue=pvalue)
    assert cv.choose_k(X, k=RANGE, tendency=tendency).segmentation.kind == "natural groups"
    monkeypatch.setattr(Reproducer, "of", lambda self, candidate: np.full(candidate.k, 0.5))
    assert (cv.choose_k(X, k=RANGE, tendency=tendency).segmentation.kind == "natural groups") == natural

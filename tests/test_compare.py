import json

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

import clustervet as cv
from benchmarks.families import blobs
from benchmarks.resampling import QUESTIONS, coverage

X, TRUTH = blobs(np.random.default_rng(0), 240, 3, apart=7)


def broken(rows):
    raise RuntimeError("out of order")


def test_labellings_and_clusterers_mix_and_failures_get_rows():
    candidates = {"two": "ward:k=2", "mine": TRUTH, "six": KMeans(6), "broken": broken, "short": [0, 1]}
    result = cv.compare(X, candidates, rng=0)
    assert result.best == result.ranking[0] == "mine"
    assert result.reason.startswith("mine is best")
    assert dict(result.scores["mine"]) == pytest.approx(dict(cv.evaluate(X, TRUTH)))
    assert list(result.failures) == ["broken", "short"]
    assert np.isnan(result.scores["broken"]["silhouette"])
    assert "out of order" in result.to_frame().loc["broken", "note"]
    expected = cv.agreement(TRUTH, result.labels["six"])["adjusted_rand"]
    assert result.agreement.to_frame().loc["mine", "with six"] == pytest.approx(expected)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["best"] == "mine"


@pytest.mark.parametrize(
    "indices",
    [None, "silhouette", "calinski_harabasz", "davies_bouldin", "dunn", "sse", ["silhouette", "dunn"]],
)
def test_discarding_rows_or_outliers_cannot_win(indices):
    table, labels = np.vstack((X, X[:3] + 25)), np.append(TRUTH, TRUTH[:3])
    samples = cv.silhouette(table, labels).samples
    cores = np.where([samples[i] > np.median(samples[labels == c]) for i, c in enumerate(labels)], labels, -1)
    candidates = {
        "cores": cores,
        "outliers": np.arange(243) >= 240,
        "singles": np.arange(243),
        "whole": labels,
    }
    result = cv.compare(table, candidates, indices=indices, rng=0)
    assert result.best == "whole"
    if indices == "silhouette":
        assert min(result.scores[key]["silhouette"] for key in ("cores", "outliers")) > samples.mean()


def test_named_indices_alone_are_computed_and_decide():
    frame = pd.DataFrame(
        {"three": TRUTH, "six": 2 * TRUTH + (X[:, 0] > pd.Series(X[:, 0]).groupby(TRUTH).transform("median"))}
    )
    result = cv.compare(X, frame, indices=["sse"])
    assert (result.best, list(result.scores["six"])) == ("six", ["sse"])


def test_truth_decides_when_no_index_is_named():
    result = cv.compare(X, {"three": TRUTH, "two": TRUTH > 0}, truth=TRUTH > 0)
    assert (result.best, result.ranked_by) == ("two", "adjusted_rand")
    assert "known classes" in result.reason


CUTS = {
    "one": TRUTH * 0,
    "two": TRUTH > 0,
    "three": TRUTH,
    "six": 2 * TRUTH + (np.arange(240) % 2 == 0) * (X[:, 0] > 0),
}


@pytest.mark.parametrize(
    ("index", "best"),
    [
        ("silhouette", "three"),
        ("davies_bouldin", "three"),
        ("sse", "six"),
        ("c_index", "three"),
        ("rand", "two"),
    ],
)
def test_rank_by_decides_in_the_direction_of_its_index(index, best):
    result = cv.compare(X, CUTS, truth=TRUTH > 0, rank_by=index)
    assert (result.best, result.ranked_by) == (best, index)
    assert (result.to_dict()["best"], result.to_dict()["ranked_by"]) == (best, index)
    assert result.reason.startswith(f"{best} is best by {index}")
    assert index in result.sections()[1].columns
    assert {"dunn", "adjusted_rand"} < set(result.scores[best])
    assert result.difference("two", "three").index == index


def test_rank_by_penalises_noise_and_puts_the_undefined_last():
    cores = np.where(cv.silhouette(X, TRUTH).samples > 0.75, TRUTH, -1)
    result = cv.compare(
        X, {"one": TRUTH * 0, "cores": cores, "whole": TRUTH}, rank_by="silhouette", indices="sse"
    )
    assert result.ranking == ("whole", "cores", "one")
    assert result.scores["cores"]["silhouette"] > result.scores["whole"]["silhouette"]
    assert list(result.scores["whole"]) == ["silhouette", "sse"]


@pytest.mark.parametrize(
    ("index", "cause"),
    [
        ("silhuette", "Did you mean 'silhouette'"),
        ("all", "no index named"),
        ("purity", "give truth"),
        ("tss", "better than another"),
        (["sse", "dunn"], "one index"),
    ],
)
def test_a_bad_rank_by_is_refused(index, cause):
    with pytest.raises(cv.InputError, match=f"rank_by.*{cause}"):
        cv.compare(X, CUTS, rank_by=index)


def test_a_column_comes_before_a_clusterer_of_its_name():
    frame = pd.DataFrame(X).assign(ward=TRUTH > 0, mine=TRUTH)
    result = cv.compare(frame, ["ward", "mine", "ward:k=3"])
    assert [len(set(result.labels[key])) for key in ("ward", "mine", "ward:k=3")] == [2, 3, 3]
    assert result.scores["mine"]["sse"] == pytest.approx(cv.evaluate(X, TRUTH)["sse"])


def test_shared_parameters_go_where_they_are_taken():
    result = cv.compare(X, ["kmeans", "ward:k=2", "hdbscan"], k=4, rng=0)
    assert [result.labels[key].max() + 1 for key in ("kmeans", "ward:k=2")] == [4, 2]
    with pytest.raises(cv.InputError, match="'esp'"):
        cv.compare(X, ["dbscan"], esp=1)


def test_nothing_to_rank():
    assert cv.compare(X, {"one": TRUTH * 0}, indices=["silhouette"]).best is None
    for candidates in ({}, TRUTH, {"short": [0, 1]}):
        with pytest.raises(cv.InputError, match="andidate"):
            cv.compare(X, candidates)


def test_differences():
    nudged = np.append(TRUTH[:-1], 0)
    candidates = {"mine": TRUTH, "nudged": nudged, "merged": TRUTH > 0, "one": TRUTH * 0}
    result = cv.compare(X, candidates, truth=TRUTH, indices=["silhouette"])
    clear = result.difference("mine", "merged")
    assert clear.difference == pytest.approx(
        result.table["silhouette"][0] - result.scores["merged"]["silhouette"]
    )
    assert 0 < clear.interval[0] < clear.difference < clear.interval[1]
    assert clear.pvalue < 0.001
    assert result.difference("mine", "nudged", "adjusted_rand").pvalue > 0.2
    assert result.difference("mine", "mine").pvalue == 1
    assert "only one cluster" in result.difference("mine", "one").verdict
    assert result.cluster_difference("merged", False, True, "mean_sse").interval[1] < 0
    for ask in (
        lambda: result.difference("mine", "theirs"),
        lambda: result.difference("mine", "merged", "dunn"),
        lambda: result.cluster_difference("mine", 0, 7),
    ):
        with pytest.raises(cv.InputError):
            ask()


@pytest.mark.parametrize("question", ["silhouette", "adjusted_rand", "two clusters: silhouette"])
def test_intervals_cover(question):
    assert 0.87 <= coverage(QUESTIONS[question], 100, 60) <= 1

"""Each report tells the truth about data whose truth is known."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import make_circles
from sklearn.feature_extraction.text import TfidfVectorizer

import clustervet as cv
from clustervet.cli.customers import customers
from clustervet.indices import INDICES
from clustervet.report import measures

CORNERS = np.array([[0, 0, 0], [10, 0, 0], [0, 10, 0], [0, 0, 10]])


def blobs(n=400, seed=0):
    groups = np.arange(n) % 4
    return np.random.default_rng(seed).normal(size=(n, 3)) + CORNERS[groups], groups


def found(report):
    assert not report.evidence.failures
    return {finding.code: finding for finding in report.findings}


@pytest.fixture(scope="module")
def table():
    return pd.read_csv(io.StringIO(customers(400, 1)), index_col="customer_id")


@pytest.mark.parametrize("seed", range(3))
def test_clean_clusters_have_no_findings(seed):
    X, groups = blobs(seed=seed)
    report = cv.vet(X, groups, truth=groups, rng=seed)
    assert (report.verdict.status, found(report)) == ("supported", {})
    assert dict(report.scores) == pytest.approx(
        dict(cv.evaluate(X, groups, truth=groups, indices=list(report.scores)))
    )


def test_a_column_that_only_parts_the_clusters_is_no_fault():
    groups = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 2)) + np.outer(groups, [50, 0])
    assert found(cv.vet(X, groups, rng=0)) == {}


@pytest.mark.parametrize("labelled", [True, False])
def test_pure_noise_has_no_groups(labelled):
    X = np.random.default_rng(0).normal(size=(400, 4))
    report = cv.vet(X, KMeans(3, random_state=0).fit_predict(X) if labelled else None, rng=0)
    assert (report.verdict.status, list(found(report))) == ("unsupported", ["no_groups"])
    assert len(report.clusters) == (3 if labelled else 1)


def test_a_group_cut_in_two_and_two_groups_in_one_cluster_are_named():
    X, groups = blobs(600)
    labels = np.array(["left", "b", "both", "both"], object)[groups]
    labels[(groups == 0) & (X[:, 0] > 0)] = "right"
    report = cv.vet(X, labels, rng=0)
    findings = found(report)
    assert (findings["joined"].clusters, findings["hides_groups"].clusters) == (["left", "right"], ["both"])
    assert "4 clusters" in findings["better_clustering"].title
    assert report.verdict.status == "doubtful"


def test_support_is_the_share_of_rows_in_clusters_that_stand():
    X, groups = blobs(600)
    labels = np.array(["left", "b", "c", "d"], object)[groups]
    labels[(groups == 0) & (X[:, 0] > 0)] = "right"
    report = cv.vet(X, labels, rng=0)
    grades = {"b": "gap", "c": "gap", "d": "gap", "left": "arbitrary cut", "right": "arbitrary cut"}
    assert (report.verdict.status, report.verdict.support) == ("doubtful", 0.75)
    assert report.verdict.headline == "3 of 5 clusters stand; left and right are one group."
    assert report.to_frame()["grade"].to_dict() == grades
    document = json.loads(report.to_json())
    assert (document["verdict"]["support"], document["verdict"]["borderline"]) == (0.75, False)
    assert dict(zip(document["clusters"]["cluster"], document["clusters"]["grade"], strict=True)) == grades
    for text in (repr(report), report.to_markdown()):
        assert "arbitrary cut" in text


def test_noise_and_slices_give_no_support():
    X, groups = blobs()
    assert cv.vet(X, groups - 1, rng=0).verdict.support == 0.75
    X = X - CORNERS[groups]
    report = cv.vet(X, X[:, 0] > 0, rng=0)
    assert (report.verdict.support, set(report.clusters["grade"])) == (0, {"arbitrary cut"})


def touching_pair_and_a_far_blob():
    groups = np.arange(900) % 3
    return np.random.default_rng(0).normal(size=(900, 2)) + np.array([[0, 0], [4.5, 0], [0, 20]])[
        groups
    ], groups


def test_clusters_that_touch_but_are_distinct_stand():
    report = cv.vet(*touching_pair_and_a_far_blob(), rng=0)
    assert report.clusters["grade"].tolist() == ["touching", "touching", "gap"]
    assert (report.verdict.status, report.verdict.support, report.warnings) == ("supported", 1, [])


def test_subgroups_that_touch_are_a_note_and_those_far_apart_a_warning():
    X, groups = touching_pair_and_a_far_blob()
    for labels, level, status in ((groups == 2, "note", "supported"), (groups > 0, "warning", "doubtful")):
        report = cv.vet(X, labels, rng=0)
        assert (found(report)["hides_groups"].level, report.verdict.status) == (level, status)


def test_a_report_without_labels_shows_how_the_levels_nest():
    X = blobs(240)[0]
    report = cv.vet(np.vstack([X, blobs(240, seed=1)[0] + 100]), rng=0)
    levels = report.to_dict()["choice"]["levels"]
    assert (levels[0]["k"], report.k) == (2, 8)
    assert f"From 2 to {levels[1]['k']}, these clusters split: 0 into" in report.to_text()
    assert "labels" not in levels[0]


def test_the_seed_has_no_say_in_the_verdict():
    X, groups = blobs(200)
    X -= 0.6 * CORNERS[groups]
    first, second = (cv.vet(X, rng=seed) for seed in (0, 1))
    assert first.verdict == second.verdict
    assert np.array_equal(first.labels, second.labels)


def test_one_cluster_over_plain_groups_is_unsupported():
    report = cv.vet(blobs()[0], np.zeros(400, int), rng=0)
    assert (report.verdict.status, found(report)["hides_groups"].clusters) == ("unsupported", [0])


def test_shuffled_labels_are_unsupported():
    X, groups = blobs()
    report = cv.vet(X, np.random.default_rng(0).permutation(groups), truth=groups, rng=0)
    assert report.verdict.status == "unsupported"
    assert {"misplaced_rows", "classes_differ"} <= set(found(report))


def test_rings_are_real_though_the_silhouette_is_low():
    X, _ = make_circles(600, factor=0.4, noise=0.04, random_state=0)
    report = cv.vet(X, DBSCAN(0.15).fit_predict(X), rng=0)
    assert (report.verdict.status, list(found(report))) == ("supported", ["not_round"])
    assert report.scores["silhouette"] < 0.25
    assert len(report.evidence.neighbourhood.misplaced) == 0


def test_many_small_groups_are_seen_through_their_labels():
    rng, groups = np.random.default_rng(0), np.arange(6000) % 300
    X = rng.normal(size=(6000, 8)) + rng.uniform(-20, 20, (300, 8))[groups]
    assert cv.vet(X, groups, rng=0).verdict.status == "supported"


def test_the_gaps_that_dbscan_digs_in_uniform_data_are_not_groups():
    X = np.random.default_rng(0).random((600, 2))
    assert set(found(cv.vet(X, DBSCAN(0.04).fit_predict(X), rng=0))) == {"no_groups", "much_noise"}


def test_a_group_left_as_noise_is_found():
    X, groups = blobs()
    assert "4 clusters" in found(cv.vet(X, groups - 1, rng=0))["better_clustering"].title


def test_much_noise_is_a_warning():
    X, groups = blobs()
    groups[np.linalg.norm(X - CORNERS[groups], axis=1) > 1.8] = -1
    assert f"{np.mean(groups < 0):.0%} of the rows" in found(cv.vet(X, groups, rng=0))["much_noise"].title


def test_a_frame_is_vetted_with_its_text_as_context(table):
    before = table.copy()
    report = cv.vet(table, "segment", truth="known_class", rng=0)
    assert "income" in found(report)["dominant_column"].title
    assert "channel and region" in report.notes[0]
    traits = {(trait.cluster, trait.column): trait for trait in report.evidence.traits}
    assert traits["E", "age"].inside == pytest.approx(table.age[table.segment == "E"].mean())
    shares = [trait for trait in traits.values() if trait.column == "channel"]
    assert shares
    for trait in shares:
        assert trait.outside == pytest.approx(
            (table.channel[table.segment != trait.cluster] == trait.level).mean()
        )
    assert "region" not in {column for _, column in traits}
    assert "C10042" in report.evidence.neighbourhood.misplaced["row"]
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize(("alone", "words"), [(True, "only restate region"), (False, "split by region")])
@pytest.mark.parametrize("metric", ["gower", "euclidean"])
def test_clusters_made_by_an_unrelated_category_are_flagged(table, alone, words, metric):
    labels = table.region if alone else table.region + table.known_class
    X = table[["age", "income", "visits", "basket"]].apply(lambda column: column / column.std())
    X["region"] = table.region if metric == "gower" else 10.0 * pd.factorize(table.region)[0]
    finding = found(cv.vet(X, labels, metric=metric, columns=X.columns, rng=0))["restates_category"]
    assert (words in finding.title, finding.level) == (True, "warning")


def test_texts_are_described_by_their_terms():
    rng, topics = np.random.default_rng(0), np.arange(240) % 3
    own = [[f"{topic}{i}" for i in range(30)] for topic in ("goal", "vote", "cell")]
    texts = [
        " ".join([*rng.choice(own[t], 14), *(f"w{i}" for i in rng.integers(600, size=25))]) for t in topics
    ]
    vectorizer = TfidfVectorizer()
    X = vectorizer.fit_transform(texts)
    report = cv.vet(X, topics, metric="cosine", columns=vectorizer.get_feature_names_out(), rng=0)
    assert (report.verdict.status, found(report)) == ("supported", {})
    assert all(trait.column in own[trait.cluster] for trait in report.evidence.traits)
    assert len(report.evidence.traits) == 30


def test_only_a_given_clusterer_adds_significance_and_stability():
    X, groups = blobs(200)
    assert cv.vet(X, groups, rng=0).evidence.stability is None
    report = cv.vet(X, groups, clusterer="kmeans", rng=0)
    assert report.evidence.significance.significant
    assert (report.settings["clusterer"], found(report)) == ("kmeans(k=4)", {})
    assert report.clusters["stability"].min() > 0.95


def test_large_data_mark_what_is_estimated(monkeypatch):
    monkeypatch.setattr(measures, "_EXACT_UP_TO", 5000)
    X, groups = blobs(24_000)
    report, exact = cv.vet(X, groups, rng=0), cv.evaluate(X, groups)
    scores = report.scores
    assert set(scores.intervals) == {"silhouette", "incidence_correlation", "mcclain_rao"}
    assert all(low <= exact[name] <= high for name, (low, high) in scores.intervals.items())
    assert "every pair" in scores.reasons["dunn"]
    for name in set(scores) - set(scores.intervals) - set(scores.reasons):
        assert scores[name] == pytest.approx(exact[name])
    assert report.to_markdown().count("Estimated (95% interval") == 3
    assert len(report.to_json()) < 50_000


@pytest.mark.parametrize("name", ["tendency", "separation"])
def test_one_failure_does_not_end_the_report(monkeypatch, name):
    monkeypatch.setattr(f"clustervet.report.inquiry.{name}_of", lambda *_, **__: 1 / 0)
    monkeypatch.setitem(
        INDICES, "dunn", INDICES["dunn"].__class__(**vars(INDICES["dunn"]) | {"function": lambda X: 1 / 0})
    )
    report = cv.vet(*blobs(200), rng=0)
    assert list(report.evidence.failures) == [name]
    assert "ZeroDivisionError" in report.scores.reasons["dunn"]
    assert "One analysis failed" in repr(report)
    assert report.scores["silhouette"] > 0.7


def test_the_recorded_seed_repeats_the_report():
    X = blobs(120)[0]
    first = cv.vet(X)
    assert cv.vet(X, rng=first.settings["seed"]).to_dict() == first.to_dict()


@pytest.mark.parametrize(
    ("X", "labels"),
    [
        ([[1.0]], [0]),
        ([0, 1, 4, 5], [0, 0, 1, 1]),
        ([0, 1, 4, 5], [0, 1, 2, 3]),
        ([0, 1, 4, 5], [-1] * 4),
        (np.ones((40, 2)), np.arange(40) % 2),
        (np.ones((40, 2)), None),
        (blobs(80)[0] * 1e150, blobs(80)[1]),
        (sparse.csr_array(np.eye(30)), np.arange(30) % 2),
    ],
)
def test_degenerate_input_still_gets_a_report(X, labels):
    report = cv.vet(X, labels, rng=0)
    assert not report.evidence.failures
    assert report.verdict.headline in repr(report)
    assert json.loads(report.to_json())["format_version"] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"labels": "nothing"}, "names no column"),
        ({"labels": [0, 1]}, "2 entries"),
        ({"truth": [0, 1]}, "2 entries"),
        ({"context": ["nothing"]}, "no column"),
        ({"context": {"shop": ["a"]}}, "1 entries"),
        ({"columns": ["a", "b"]}, "2 names"),
        ({"X": pd.DataFrame({"x": [1, 2, 3], "y": ["1", "n.a.", "3"]})}, "row 1 is 'n.a.'"),
        ({"X": pd.DataFrame({"y": list("abc")})}, "gower"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, cause):
    with pytest.raises(cv.InputError, match=cause):
        cv.vet(**{"X": pd.DataFrame({"x": [1, 2, 3]})} | arguments)


def test_small_slices_of_one_cloud_are_unsupported():
    X = np.random.default_rng(0).normal(size=(90, 5))
    assert cv.vet(X, clusterer="kmeans", k=6, rng=0).verdict.status == "unsupported"

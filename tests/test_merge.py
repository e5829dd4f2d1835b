"""`merge`: slices become whole, groups stay apart, and what it hands back stands."""

import json

import numpy as np
import pandas as pd
import pytest

import clustervet as cv
from benchmarks.families import blobs
from clustervet.cli import main
from clustervet.clusterers import kmeans
from clustervet.plots.figures import picture


def sliced(seed=0, n=900):
    """Three far groups: a whole one, one in two slices, and one in three."""
    groups = np.arange(n) % 3
    X = np.random.default_rng(seed).normal(size=(n, 4))
    labels = np.select(
        [groups == 0, groups == 1],
        ["whole", np.where(X[:, 1] < 0.5, "b1", "b2")],
        np.char.add("c", _thirds(X)),
    )
    X[:, 0] += 14 * groups
    return X, labels, groups


def _thirds(X):
    return np.digitize(X[:, 2], [-0.6, 0.8]).astype(str)


def same_partition(first, second):
    return cv.agreement(first, second)["adjusted_rand"] == 1


def test_slices_take_the_name_of_the_largest_and_the_others_keep_theirs():
    X, labels, groups = sliced()
    result = cv.merge(X, labels)
    assert result.mapping == {"b1": "b1", "b2": "b1", "c0": "c1", "c1": "c1", "c2": "c1", "whole": "whole"}
    assert result.groups == {"b1": ["b1", "b2"], "c1": ["c0", "c1", "c2"]}
    assert (result.k_before, result.k, len(result.steps)) == (6, 3, 3)
    assert result.labels.tolist() == [result.mapping[label] for label in labels]
    assert same_partition(groups, result.labels)


def test_each_step_has_the_evidence_of_the_clusters_as_they_then_are():
    X, labels, _ = sliced()
    result = cv.merge(X, labels)
    first, last = (step for step in result.steps if step.first == "c1")
    assert last.first_size == first.first_size + first.second_size
    assert all(step.pvalue > 0.05 for step in result.steps)
    assert result.to_frame().shape == (3, 7)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["steps"][0]["reason"] == "no valley"
    assert b"6 clusters become 3" in picture(lambda: cv.plot(result), "svg")


@pytest.mark.parametrize("seed", range(6))
def test_what_is_merged_stands_and_merges_no_further(seed):
    rng = np.random.default_rng(seed)
    X, groups = blobs(rng, 1200, [2, 5, 30][seed % 3], 4, 9)
    result = cv.merge(X, kmeans(X, 14, seed, 1))
    assert same_partition(groups, result.labels)
    assert not cv.merge(X, result.labels).steps
    assert cv.vet(X, result.labels, indices="silhouette").verdict.status == "supported"


def test_one_cloud_becomes_one_cluster():
    X = np.random.default_rng(0).normal(size=(1000, 5))
    assert cv.merge(X, kmeans(X, 12, 0, 1)).k == 1


def test_groups_of_any_shape_stay_apart():
    from sklearn.datasets import make_moons

    X, moons = make_moons(800, noise=0.06, random_state=0)
    assert same_partition(moons, cv.merge(X, 2 * moons + (X[:, 0] > moons)).labels)


@pytest.mark.parametrize("noise", [-1, "-1", "none"])
def test_noise_stays_noise(noise):
    X, labels, groups = sliced()
    labels = np.unique(labels, return_inverse=True)[1] if noise == -1 else labels
    labels[::10] = noise
    result = cv.merge(X, labels, noise_label=noise)
    assert np.array_equal(result.labels == noise, labels == noise)
    assert (result.k, result.mapping[noise]) == (3, noise)
    assert same_partition(groups[labels != noise], result.labels[labels != noise])


@pytest.mark.parametrize("size", [3, 8, 15])
def test_a_small_cluster_joins_only_a_neighbour_that_it_continues(size):
    rng = np.random.default_rng(1)
    X, labels = rng.normal(size=(600 + size, 5)), np.repeat(["a", "b", "far"], [300, 300, size])
    X[300:600, 0] += 12
    X[600:, 1] += 9
    labels[np.argsort(np.linalg.norm(X - [0, 0, 1.5, 0, 0], axis=1))[:size]] = "rim"
    assert cv.merge(X, labels).groups == {"a": ["a", "rim"]}


def test_tight_tiny_clusters_are_left_as_they_are():
    rng = np.random.default_rng(0)
    X = np.repeat(rng.normal(size=(100, 3)), 3, axis=0) + rng.normal(size=(300, 3)) / 1000
    result = cv.merge(X, np.arange(300) // 3)
    assert result.k == 100
    assert "100 clusters had too few rows" in result.notes[-1]


def test_neither_row_order_nor_names_have_a_say():
    X, labels, _ = sliced(3)
    order, numbers = (
        np.random.default_rng(0).permutation(len(X)),
        9 - np.unique(labels, return_inverse=True)[1],
    )
    one, other = cv.merge(X, labels), cv.merge(X[order], numbers[order], rng=5)
    assert same_partition(one.labels[order], other.labels)
    assert [step.log_odds for step in one.steps] == pytest.approx([step.log_odds for step in other.steps])


def test_labels_that_were_judged_on_more_rows_stand_on_those_of_the_report():
    X, _ = blobs(np.random.default_rng(0), 9000, 3, 5, 5)
    result = cv.merge(X, kmeans(X, 60, 0, 1))
    assert not len(cv.separation(X, result.labels).joined)


@pytest.mark.parametrize("labels", [[0] * 40, [-1] * 40, range(40)])
def test_nothing_to_merge(labels):
    result = cv.merge(np.random.default_rng(0).normal(size=(40, 2)), labels)
    assert result.labels.tolist() == list(labels)
    assert b"Nothing to merge" in picture(lambda: cv.plot(result), "svg")


def test_the_report_offers_the_same_labels():
    X, labels, _ = sliced()
    report = cv.vet(X, labels, rng=0)
    assert report.verdict.headline == "1 of 6 clusters stands; b1 and b2 are one group, as are c0, c1 and c2."
    assert np.array_equal(report.merged.labels, cv.merge(X, labels).labels)
    assert report.to_dict()["merged"]["mapping"] == report.merged.mapping
    assert cv.vet(X, report.merged.labels, rng=0).merged is None


def test_the_command_line_saves_the_merged_labels(tmp_path, capsys):
    X, labels, groups = sliced()
    pd.DataFrame(X).add_prefix("x").assign(slice=labels).to_csv(table := tmp_path / "t.csv", index=False)
    given, saved = [str(table), "--labels", "slice"], str(tmp_path / "out.csv")
    assert main(["merge", *given, "--save-labels", saved, "--json", "--require", "k==3"]) == 0
    assert json.loads(capsys.readouterr().out)["mapping"]["b2"] == "b1"
    assert same_partition(groups, pd.read_csv(saved)["cluster"])
    assert main(["report", *given, "--save-labels", saved]) == 0
    assert pd.read_csv(saved)["cluster"].tolist() == labels.tolist()
    assert same_partition(groups, pd.read_csv(saved)["cluster_merged"])
    assert main(["merge", *given, "--require", "steps==0"]) == 3
    assert main(["merge", str(table)]) == 2


def test_a_graph_is_refused_as_such():
    with pytest.raises(cv.InputError, match="X is a graph"):
        cv.merge(np.kron(np.eye(2), np.ones((6, 6))), [set(range(6)), set(range(6, 12))], metric="graph")

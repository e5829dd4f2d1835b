import numpy as np
import pytest

from benchmarks.families import blobs, moons
from clustervet.analyses.ranking import rank_labellings
from clustervet.clusterers import kmeans
from clustervet.spaces import as_space


def scores(X, *labellings, metric="euclidean"):
    return [merit.score for merit in rank_labellings(as_space(X, metric), labellings, rng=0)]


@pytest.fixture
def four():
    return blobs(np.random.default_rng(0), 400, 2, k=4, apart=10)


def test_a_clean_split_earns_its_entropy(four):
    X, truth = four
    assert scores(X, truth) == pytest.approx([np.log(4)], rel=0.03)


def test_truth_beats_merging_splitting_and_shuffling(four):
    X, truth = four
    split = np.where((truth == 0) & (X[:, 0] > np.median(X[truth == 0, 0])), 4, truth)
    true, *others = scores(X, truth, truth // 2, split, np.random.default_rng(0).permutation(truth))
    assert true > max(others)
    assert others[0] > 0 > others[2]


def test_shapes_beat_compact_cuts():
    X, truth = moons(np.random.default_rng(0), 400, 2)
    true, cut = scores(X, truth, kmeans(X, 2, 0))
    assert true > 0.5 > 0 > cut


def test_discarding_rows_cannot_win():
    X, truth = blobs(np.random.default_rng(0), 600, 2, k=2, apart=4.5)
    offsets = np.linalg.norm(X - np.array([X[truth == c].mean(axis=0) for c in (0, 1)])[truth], axis=1)
    whole, cores = scores(X, kmeans(X, 2, 0), np.where(offsets < 1.2, truth, -1))
    assert whole > cores


def test_noise_digs_no_valley():
    x = np.random.default_rng(0).uniform(-1, 1, 500)
    (merit,) = rank_labellings(as_space(x), [np.where(abs(x) < 0.3, -1, x > 0)], rng=0)
    assert merit.score < 0
    assert "No valley" in merit.reason
    assert "noise" in merit.reason


@pytest.mark.parametrize("outliers", [1, 4, 8])
def test_splitting_off_outliers_loses_even_to_an_arbitrary_cut(outliers):
    X = np.random.default_rng(0).normal(size=(1000, 2))
    X[:outliers] += 100
    split, cut = scores(X, (np.arange(1000) < outliers).astype(int), (X[:, 0] > 0).astype(int))
    assert cut > split == -1


def test_degenerate_labellings_have_reasons(four):
    X, _ = four
    merits = rank_labellings(as_space(X), [np.zeros(400, int), np.full(400, -1), np.arange(400)], rng=0)
    assert [merit.score for merit in merits] == [-1, -1, -1]
    assert len({merit.reason for merit in merits}) == 3


def test_merit_ignores_label_names_row_order_and_units(four):
    X, truth = four
    order = np.random.default_rng(1).permutation(len(X))
    assert scores(X[order] * 1e-9 + 1e-6, 3 - truth[order]) == pytest.approx(scores(X, truth), rel=1e-6)

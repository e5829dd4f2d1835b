"""The measure of a boundary, and the merit, grades and mending that follow from it."""

import numpy as np
import pytest

from benchmarks.families import blobs, moons, rings
from benchmarks.tasks import adjusted_rand
from clustervet.analyses.separation import described
from clustervet.clusterers import kmeans
from clustervet.evidence import (
    LEVEL,
    Grade,
    Judge,
    is_borderline,
    mended,
    merged,
    mingles,
    settled,
    subgroups,
)
from clustervet.evidence.assessment import entropy_parts
from clustervet.geometry import Geometry
from clustervet.spaces import as_space


def judged(X, *labellings):
    """The judge of a table, and each labelling on the rows that it reads."""
    judge = Judge(Geometry(as_space(X)))
    return judge, *(judge.geometry.read(np.asarray(labels, np.intp)) for labels in labellings)


def assessed(X, *labellings):
    judge, *read = judged(X, *labellings)
    return [judge.assess(codes) for codes in read]


def scores(X, *labellings):
    return [found.score for found in assessed(X, *labellings)]


def halved(X, labels, cluster):
    """With one cluster cut in two by k-means."""
    labels, own = labels.copy(), np.flatnonzero(labels == cluster)
    labels[own[kmeans(X[own], 2, 0) == 1]] = labels.max() + 1
    return labels


@pytest.fixture
def rng():
    return np.random.default_rng(0)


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
    (found,) = assessed(x, np.where(abs(x) < 0.3, -1, x > 0))
    assert found.score < 0
    assert found.grades.tolist() == [Grade.CUT]
    assert "Neither of its 2 clusters is parted" in described(found, 2)
    assert "noise" in described(found, 2)


@pytest.mark.parametrize("outliers", [1, 4])
def test_splitting_off_outliers_loses_even_to_an_arbitrary_cut(outliers):
    X = np.random.default_rng(0).normal(size=(1000, 2))
    X[:outliers] += 100
    split, cut = scores(X, (np.arange(1000) < outliers).astype(int), (X[:, 0] > 0).astype(int))
    assert cut > split == -1


def test_a_far_group_of_eight_rows_earns_its_entropy_and_no_more():
    X = np.random.default_rng(0).normal(size=(1000, 2))
    X[:8] += 100
    (found,) = assessed(X, np.arange(1000) < 8)
    assert found.grades.tolist() == [Grade.GAP]
    assert 0 < found.score <= found.entropy < 0.05


def test_degenerate_labellings_have_reasons(four):
    X, _ = four
    each = assessed(X, np.zeros(400, int), np.full(400, -1), np.arange(400))
    assert [(found.score, found.support) for found in each] == [(-1, 0)] * 3
    assert len(set(map(described, each, (1, 0, 400), strict=False))) == 3


def test_merit_ignores_label_names_row_order_and_units(four):
    X, truth = four
    order = np.random.default_rng(1).permutation(len(X))
    assert scores(X[order] * 1e-9 + 1e-6, 3 - truth[order]) == pytest.approx(scores(X, truth), rel=1e-6)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("columns", [2, 10])
def test_the_grade_falls_as_two_blobs_approach(columns, seed):
    tables = [blobs(np.random.default_rng(seed), 600, columns, 2, apart)[0] for apart in (12, 4, 1)]
    each = [assessed(X, kmeans(X, 2, 0))[0] for X in tables]
    assert [found.grades.item() for found in each] == [Grade.GAP, Grade.TOUCHING, Grade.CUT]
    assert [found.support for found in each] == [1, 1, 0]
    assert each[0].log_odds > each[1].log_odds > each[2].log_odds
    assert each[1].pvalues <= LEVEL < each[2].pvalues


@pytest.mark.parametrize(("apart", "grade"), [(0, Grade.UNTESTED), (30, Grade.GAP)])
def test_few_rows_can_show_a_gap_but_not_an_arbitrary_cut(rng, apart, grade):
    X = blobs(rng, 24, 2, 2, apart)[0]
    assert assessed(X, kmeans(X, 2, 0))[0].cluster_grades.tolist() == [grade] * 2


def test_a_cluster_has_the_grade_of_its_weakest_boundary(four):
    X, truth = four
    (found,) = assessed(X, halved(X, truth, 0))
    grades = dict(zip(found.codes.tolist(), found.cluster_grades.tolist(), strict=True))
    assert grades == {0: Grade.CUT, 4: Grade.CUT, 1: Grade.GAP, 2: Grade.GAP, 3: Grade.GAP}
    assert found.support == 0.75
    assert found.islands.max() == 3


def test_a_sliver_does_not_fell_the_cluster_it_was_cut_from(rng):
    X, labels = blobs(rng, 1000, 2, 2, apart=12)
    labels[np.argsort(X[:500, 0])[:50]] = 2
    (found,) = assessed(X, labels)
    assert found.cluster_grades[found.codes.argsort()].tolist() == [Grade.GAP, Grade.GAP, Grade.CUT]


@pytest.mark.parametrize("rounded", [False, True])
def test_label_names_and_row_order_have_no_say_in_any_boundary(rng, rounded):
    X = blobs(rng, 500, 3, 5, apart=4)[0]
    X, order, names = X.round() if rounded else X, rng.permutation(500), np.array([3, 0, 4, 1, 2])
    labels = kmeans(X, 5, 0)
    (plain,), (other,) = assessed(X, labels), assessed(X[order], names[labels[order]])
    assert len(plain.pairs) >= 4
    assert np.array_equal(names[plain.codes[plain.pairs]], other.codes[other.pairs])
    assert np.array_equal(plain.log_odds, other.log_odds)


def test_the_judge_remembers_without_changing_its_mind(four):
    X, truth = four
    finer = halved(X, truth, 0)
    assert np.array_equal(assessed(X, truth, finer)[1].log_odds, assessed(X, finer)[0].log_odds)


def test_entropy_parts_undo_the_weakest_boundary_first():
    pairs = np.array([[0, 1], [1, 2], [0, 2]])
    parts = entropy_parts(np.array([25, 25, 50]), pairs, np.array([-1.0, 5.0, 2.0]))
    assert parts == pytest.approx([np.log(2) / 2, 0, np.log(2)])


@pytest.mark.parametrize(("k", "apart"), [(2, 3), (7, 4), (7, 40), (25, 12)])
def test_entropy_parts_sum_to_the_entropy(rng, k, apart):
    X, labels = blobs(rng, 100 * k, 3, k, apart, rng.dirichlet(np.full(k, 20)))
    (found,) = assessed(X, labels)
    shares = np.bincount(labels) / len(labels)
    assert found.parts.sum() == pytest.approx(found.entropy) == -shares @ np.log(shares)
    assert np.count_nonzero(found.parts) == k - 1


def test_a_clustering_that_was_searched_for_needs_more_evidence(rng):
    each = [assessed(*blobs(rng, 400, 2, 2, apart=3.5))[0] for _ in range(20)]
    given, searched = ([found.pvalue(searched) for found in each] for searched in (False, True))
    assert np.median(given) < np.median(searched)


def test_given_labels_get_credit_for_a_narrow_cut_of_the_graph():
    """Of these 30 small tables of two touching groups, 12 pass with `given_cut` and 3 without."""
    labels = np.arange(100) % 2
    tables = (
        np.random.default_rng(seed).normal(size=(100, 10)) + 4 * np.eye(10)[0] * labels[:, None]
        for seed in range(30)
    )
    assert sum(assessed(X, labels)[0].pvalue(searched=False) <= LEVEL for X in tables) >= 8


def test_only_pvalues_near_the_level_are_borderline():
    assert list(map(is_borderline, (0.001, 0.03, 0.05, 0.1, 0.5))) == [False, True, True, True, False]


def test_merging_joins_the_halves_of_blobs_and_keeps_the_blobs(four):
    X, truth = four
    judge, truth, cut = judged(X, truth, halved(X, halved(X, truth, 0), 2))
    assert adjusted_rand(merged(judge, cut, 0.0).labels, truth) == 1
    assert merged(judge, cut, -np.inf).k == 6


def test_merging_never_crosses_a_gap(four):
    assert merged(*judged(*four), np.inf).k == 4


def test_merging_makes_one_cluster_of_the_slices_of_a_gaussian(rng):
    X = rng.normal(size=(500, 3))
    assert merged(*judged(X, kmeans(X, 6, 0)), 0.0).k == 1


def test_merging_follows_rings(rng):
    X, truth = rings(rng, 600, 2)
    judge, truth, arcs = judged(X, truth, 4 * truth + 2 * (X[:, 0] > 0) + (X[:, 1] > 0))
    assert adjusted_rand(merged(judge, arcs, 1.5).labels, truth) == 1


def test_lumped_blobs_are_plain_subgroups(four):
    X, truth = four
    judge, truth, lumped = judged(X, truth, truth.clip(max=2))
    inside = subgroups(judge, lumped, 3)
    assert (inside.pvalues <= LEVEL).tolist() == inside.plain.tolist() == [False, False, True]
    assert adjusted_rand(inside.split, truth) == 1


def test_touching_subgroups_are_found_but_are_not_plain(rng):
    X = rng.normal(size=(900, 2)) + np.repeat([[0, 0], [4.5, 0], [0, 20]], 300, axis=0)
    judge, codes = judged(X, np.arange(900) >= 600)
    inside = subgroups(judge, codes, 2)
    assert (inside.pvalues <= LEVEL).tolist() == [True, False]
    assert not inside.plain.any()
    assert np.array_equal(inside.split, codes)


def test_a_cluster_too_small_to_search_has_no_pvalue(rng):
    X, labels = blobs(rng, 200, 2, 2, 12, [0.96, 0.04])
    assert np.isnan(subgroups(*judged(X, labels), 2).pvalues).tolist() == [False, True]


def test_mending_splits_what_was_lumped_and_joins_what_was_cut(four):
    X, truth = four
    judge, truth, faulty = judged(X, truth, halved(X, truth.clip(max=2), 0))
    assert adjusted_rand(mended(judge, faulty), truth) == 1


def test_mending_leaves_one_cluster_where_there_are_no_groups(rng):
    X = rng.random((400, 2))
    assert not mended(*judged(X, kmeans(X, 4, 0))).any()


def test_only_overlapping_classes_mingle(rng):
    X, classes = blobs(rng, 600, 3, 2, apart=2.5)
    judge, *each = judged(X, classes, kmeans(X, 2, 0), kmeans(X, 6, 0), rng.permutation(classes), 0 * classes)
    assert [mingles(judge.geometry, codes) for codes in each] == [True, False, False, False, False]


@pytest.mark.parametrize("make", [blobs, moons])
def test_separate_groups_do_not_mingle(rng, make):
    judge, codes = judged(*make(rng, 400, 2))
    assert not mingles(judge.geometry, codes)


def test_a_few_wrong_labels_hide_no_gap(four):
    X, truth = four
    judge, codes = judged(X, np.where(np.arange(400) % 12, truth, (truth + 1) % 4))
    found = judge.assess(codes)
    assert found.cluster_grades.min() < Grade.GAP
    assert settled(judge, found).cluster_grades.tolist() == [Grade.GAP] * 4


def test_a_cluster_strewn_over_another_does_not_settle_away(four):
    X, truth = four
    judge, codes = judged(X, np.where((truth == 0) & (np.arange(400) % 4 == 0), 4, truth))
    found = settled(judge, judge.assess(codes))
    assert found.cluster_grades[found.codes == 4].tolist() == [Grade.CUT]

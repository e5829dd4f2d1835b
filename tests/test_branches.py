"""The supported branches of a tree."""

import json

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from sklearn.cluster import AgglomerativeClustering

import clustervet as cv
from benchmarks.families import STRUCTURELESS, blobs, moons

X, GROUPS = blobs(np.random.default_rng(0), 240, 3, k=4)


def supported(X, tree, **options):
    return cv.hierarchy(X, tree, support=True, rng=0, **{"n_resamples": 5} | options)


def agrees(truth, result):
    return cv.agreement(truth, result.labels, indices="adjusted_rand")["adjusted_rand"]


@pytest.mark.parametrize("method", ["ward", "average", "complete", "single", "weighted", "centroid"])
def test_planted_groups_are_the_cut_and_the_linkage_is_told_from_the_heights(method):
    result = supported(X, linkage(X, method))
    branches, in_cut = result.branches, result.branches["in_cut"]
    assert (result.k, result.linkage, in_cut.sum()) == (4, method, 3)
    assert agrees(GROUPS, result) > 0.98
    assert set(branches["grade"][in_cut]) <= {"gap", "touching"}
    assert branches["recurrence"][in_cut].mean() > 0.7
    assert (branches["left"] + branches["right"]).tolist() == branches["size"].tolist()


def test_arbitrary_splits_recur_less_than_real_ones():
    branches = supported(X, "ward", n_resamples=20).branches
    assert branches["recurrence"][branches["in_cut"]].tolist() == [1, 1, 1]
    assert branches["recurrence"][~branches["in_cut"]].mean() < 0.7


def test_the_cut_is_not_at_one_height_and_stray_rows_make_no_cluster():
    rng = np.random.default_rng(0)
    wide, tight = (
        8 * rng.normal(size=(300, 2)),
        rng.normal(size=(120, 2)) + np.repeat([[90, 0], [99, 0]], 60, 0),
    )
    result = supported(np.vstack([wide, tight, [[-900, 0]]]), "average")
    assert (result.k, agrees(np.repeat([0, 1, 2, 0], [300, 60, 60, 1]), result)) == (3, 1)
    assert "1 stray row" in result.notes[0]


def test_more_groups_than_the_first_look_takes_in():
    many, groups = blobs(np.random.default_rng(0), 1200, 8, k=40, apart=12)
    result = supported(many, "ward", n_resamples=1)
    assert (result.k, agrees(groups, result)) == (40, 1)


def test_single_linkage_finds_moons():
    crescents, groups = moons(np.random.default_rng(0), 400, 2)
    assert agrees(groups, supported(crescents, "single")) == 1


@pytest.mark.parametrize(("at", "family"), list(enumerate(STRUCTURELESS))[::3])
def test_noise_is_one_cluster(at, family):
    noise = STRUCTURELESS[family](np.random.default_rng(at), 60 + 8 * at, 2 + at % 5)
    result = supported(noise, ["ward", "average", "complete", "single"][at % 4], n_resamples=1)
    assert (result.k, result.labels.any(), result.branches["in_cut"].any()) == (1, False, False)
    assert not {"gap", "touching"} & set(result.branches["grade"])


def test_a_tree_of_unknown_making_is_graded_and_its_recurrence_is_not_tested():
    model = AgglomerativeClustering(compute_distances=True).fit(X)
    assert supported(X, model).linkage == "ward"
    model.distances_ = model.distances_**2
    result = supported(X, model)
    assert (result.k, np.isnan(result.branches["recurrence"]).all()) == (4, True)
    assert "Recurrence is not tested" in result.notes[0]
    assert supported(X, model, linkage="ward").branches["recurrence"][0] == 1
    with pytest.raises(cv.InputError, match="no linkage named"):
        supported(X, model, linkage="wart")


@pytest.mark.parametrize("rows", [[0, 1], [0, 0, 0, 0, 0, 0], [0, 1, 5, 6, 20]])
def test_a_few_rows_or_equal_ones_support_one_cluster(rows):
    result = supported(rows, "average")
    assert (result.k, len(result.labels)) == (1, len(rows))
    assert "1 cluster supported" in cv.plot(result).get_title("left")


@pytest.mark.parametrize("method", ["ward", "single"])
def test_the_dendrogram_marks_each_main_split(method):
    result = supported(X, method)
    ax = cv.plot(result)
    marks = np.vstack([own.get_offsets() for own in ax.collections[2:]])
    assert sorted(marks[:, 1]) == pytest.approx(sorted(result.branches["height"]))
    assert len(ax.collections[1].get_segments()) == 3
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["k"] == 4
    assert "supports 4 clusters" in repr(result)

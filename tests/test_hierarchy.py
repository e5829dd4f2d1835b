import json
import math

import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet, cut_tree, linkage, to_tree
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import AgglomerativeClustering

import clustervet as cv
from tests import naive


@pytest.mark.parametrize("method", ["single", "average", "ward", "centroid"])
@pytest.mark.parametrize("n", [7, 1300])
def test_cophenetic_equals_scipy_with_ties_and_inversions(method, n):
    X = naive.blobs(0, n)[0].round(1)
    tree = linkage(X, method)
    correlation, heights = cophenet(tree, pdist(X))
    result = cv.hierarchy(X, tree)
    assert result["cophenetic"] == pytest.approx(correlation, rel=1e-11)
    np.testing.assert_array_equal(result.cophenetic_matrix(), squareform(heights))


def test_forms_of_a_tree_and_scales():
    X, _ = naive.blobs(0)
    expected = cophenet(linkage(X, "ward"), pdist(X))[0]
    for scale in (1e-100, 1, 1e100):
        model = AgglomerativeClustering(compute_distances=True).fit(X * scale)
        for tree in ("ward", model, linkage(X * scale, "ward").tolist()):
            assert cv.hierarchy(X * scale, tree)["cophenetic"] == pytest.approx(expected)


def test_each_class_gets_its_best_node():
    X, truth = naive.blobs(1, apart=1)
    truth[0] = 9
    nodes = [np.array(node.pre_order()) for node in to_tree(linkage(X, "average"), rd=True)[1]]
    result = cv.hierarchy(X, "average", truth=truth)
    for name, size, node, f in zip(*(result.classes[c] for c in ("class", "size", "node", "f")), strict=True):
        assert f == pytest.approx(max(2 * (truth[rows] == name).sum() / (len(rows) + size) for rows in nodes))
        assert set(result.tree.rows_of(node)) == set(nodes[node])


def test_cuts_give_exactly_k():
    assert len(set(cv.hierarchy([0, 1, 2, 3], "single").cut(2))) == 2
    X, _ = naive.blobs(0)
    result = cv.hierarchy(X, "complete")
    for k in (1, 2, 17, 90):
        assert cv.agreement(cut_tree(result.tree.linkage, k), result.cut(k))["adjusted_rand"] == 1


def test_a_flat_tree_is_undefined():
    result = cv.hierarchy([0, 1, 2, 3])
    assert math.isnan(result.linkages["single"]["cophenetic"])
    assert result.linkage != "single"
    assert json.dumps(result.to_dict(), allow_nan=False)


def test_ward_is_compared_only_where_it_has_a_meaning():
    assert list(cv.hierarchy(naive.blobs(0)[0], metric="cosine").linkages) == [
        "single",
        "complete",
        "average",
    ]


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ([[0, 1, 1, 2], [2, 3, 2, 4]], "counts 4 rows, but its children hold 3"),
        ([[0, 1, 1, 2], [1, 3, 2, 3]], "node 1 more than once"),
        ([[0, 3, 1, 2], [1, 2, 2, 3]], "does not exist yet"),
        ([[0, 1, -1, 2], [2, 3, 2, 3]], "negative"),
        ([[0, 1, 1, 2]], "joins 2 rows, but X has 3"),
        ([0, 0, 1], "linkage matrix"),
        (AgglomerativeClustering(), "compute_distances"),
        ("wards", "no linkage named"),
    ],
)
def test_a_broken_tree_is_refused(tree, message):
    with pytest.raises(cv.InputError, match=message):
        cv.hierarchy([0, 1, 5], tree)


def test_a_tree_too_large_to_build_is_refused_at_once():
    with pytest.raises(cv.InputError, match=r"GB.*Use a sample"):
        cv.hierarchy(np.arange(2_000_000), "average")

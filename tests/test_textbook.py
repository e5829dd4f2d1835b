"""The worked examples of Tan, Steinbach and Kumar's section on cluster evaluation, recomputed."""

import numpy as np
import pytest

import clustervet as cv

SIX = [
    [0.4005, 0.5306],
    [0.2148, 0.3854],
    [0.3457, 0.3156],
    [0.2652, 0.1875],
    [0.0789, 0.4139],
    [0.4548, 0.3022],
]
SIX_ROUNDED = [0.24, 0.22, 0.37, 0.34, 0.23, 0.15, 0.20, 0.14, 0.25, 0.15, 0.28, 0.11, 0.29, 0.22, 0.39]
SECTIONS = ["Entertainment", "Financial", "Foreign", "Metro", "National", "Sports"]
LA_TIMES = np.array(
    [
        [3, 5, 40, 506, 96, 27],
        [4, 7, 280, 29, 39, 2],
        [1, 1, 1, 7, 4, 671],
        [10, 162, 3, 119, 73, 2],
        [331, 22, 5, 70, 13, 23],
        [5, 358, 12, 212, 48, 13],
    ]
)


def test_la_times():
    counts = LA_TIMES.ravel()
    scores = cv.agreement(np.tile(SECTIONS, 6).repeat(counts), np.arange(1, 7).repeat(6).repeat(counts))
    assert scores.clusters["entropy"] == pytest.approx(
        [1.2270, 1.1472, 0.1813, 1.7487, 1.3976, 1.5523], abs=5e-5
    )
    assert scores.clusters["purity"] == pytest.approx(
        [0.7474, 0.7756, 0.9796, 0.4390, 0.7134, 0.5525], abs=5e-5
    )
    overall = [scores[name] for name in ("entropy", "purity", "f_measure")]
    assert overall == pytest.approx([1.1450272335216103, 0.7203495630461922, 0.6978762824539766])
    table = scores.contingency
    assert [table.precision[3, 0], table.recall[3, 0], table.f[3, 0]] == pytest.approx(
        [506 / 677, 506 / 943, 0.624691358]
    )
    assert table.to_frame().loc["Metro", 1] == 506
    assert scores.matching["Sports"] == 3


def test_five_points():
    scores = cv.agreement([0, 0, 1, 1, 1], [0, 0, 0, 1, 1])
    assert scores.pairs == (2, 2, 2, 4)
    assert [scores[name] for name in ("rand", "jaccard", "hubert_gamma")] == pytest.approx(
        [0.6, 1 / 3, 1 / 6]
    )


@pytest.mark.parametrize(("labels", "sums"), [([0, 0, 0, 0], [10, 0, 10]), ([0, 0, 1, 1], [1, 9, 10])])
def test_sums_of_squares(labels, sums):
    assert list(cv.evaluate([1, 2, 4, 5], labels, indices=["sse", "ssb", "tss"]).values()) == sums


@pytest.mark.parametrize(
    ("metric", "totals", "sums"),
    [
        (
            "euclidean",
            [0.79967436670, 0.68016592548, 0.64281988924, 4.16274634552],
            [1.43340595099, 2.40170516317],
        ),
        (
            "sqeuclidean",
            [0.18398034667, 0.09199017333, 0.06886956833, 5.89432871456],
            [0.38378808, 0.68918793],
        ),
    ],
)
def test_cohesion_and_separation(metric, totals, sums):
    names = ["graph_cohesion", "prototype_cohesion", "prototype_separation", "graph_separation"]
    scores = cv.evaluate(SIX, [0, 0, 1, 1, 0, 1], metric=metric, indices=names)
    assert list(scores.values()) == pytest.approx(totals, rel=1e-9)
    assert scores.separation[0] == pytest.approx(sums, rel=1e-9)


def test_the_distances_between_centres():
    assert cv.evaluate([1, 2, 4, 5], [0, 0, 1, 1]).centre_separation.tolist() == [[0, 3], [3, 0]]


def test_cosine_prototypes_are_mean_directions():
    unit, labels = np.array(SIX) / np.linalg.norm(SIX, axis=1, keepdims=True), np.array([0, 0, 1, 1, 0, 1])
    means = np.array([unit[labels == 0].mean(axis=0), unit[labels == 1].mean(axis=0), unit.mean(axis=0)])
    means /= np.linalg.norm(means, axis=1, keepdims=True)
    scores = cv.evaluate(SIX, labels, metric="cosine")
    assert scores["prototype_cohesion"] == pytest.approx(6 - (unit * means[labels]).sum())
    assert scores["prototype_separation"] == pytest.approx(3 * (2 - (means[:2] @ means[2]).sum()))


def test_six_points_under_four_linkages():
    result = cv.hierarchy(SIX, truth=[0, 1, 0, 1, 1, 0])
    values = np.array([[tree["cophenetic"], tree["hierarchical_f"]] for tree in result.linkages.values()])
    assert values[:, 0] == pytest.approx(
        [0.445343892122798, 0.6310448557182338, 0.6632860281569231, 0.63581236940109]
    )
    assert values[:, 1] == pytest.approx([0.8, 0.8, 0.8, 29 / 35])
    assert result.linkage == "average"


def test_the_rounded_matrix_under_single_link():
    result = cv.hierarchy(SIX_ROUNDED, "single", metric="precomputed")
    assert result["cophenetic"] == pytest.approx(0.460250300076909)
    assert result.cophenetic_matrix()[1].tolist() == [0.22, 0, 0.15, 0.15, 0.14, 0.15]

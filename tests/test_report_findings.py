"""Each finding appears where its fault is, and not in like data without it."""

import copy
from functools import cache, partial
from typing import NamedTuple
from unittest.mock import patch

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import make_circles

import clustervet as cv
from benchmarks import graphs
from clustervet.report.decision import FINDINGS
from clustervet.report.graph_findings import GRAPH_FINDINGS
from clustervet.report.registry import Wording

ROWS = np.arange(300)
GROUPS = ROWS % 3
CLOUD = np.random.default_rng(0).normal(size=(300, 2))
BLOBS = CLOUD + np.array([[0, 0], [12, 0], [0, 12]])[GROUPS]
TOUCHING = CLOUD + np.array([[0, 0], [5, 0], [0, 20]])[GROUPS]
CUT = np.where((GROUPS == 0) & (CLOUD[:, 0] > 0), 3, GROUPS)
SQUARE = np.random.default_rng(0).random((600, 2))
COIN = np.random.default_rng(1).integers(2, size=(300, 4))
NODES = np.arange(120)
BLOCKS = NODES // 40
PLANTED = graphs.planted(0, 120, 3, 12, 0.1)[0]


class Case(NamedTuple):
    """Makers of reports: one that lacks the finding, and one for each level that it has."""

    absent: object
    warning: object = None
    note: object = None


def vet(X=BLOBS, labels=GROUPS, **options):
    return partial(cv.vet, X, labels, rng=0, **options)


def vet_graph(labels, graph=PLANTED):
    return vet(graph, labels, metric="graph")


def changed(values, where, to):
    values = values.copy()
    values[where] = to
    return values


def with_categories(count):
    frame = pd.DataFrame(CLOUD, columns=["x", "y"])
    return frame.assign(**{f"c{j}": COIN[:, j].astype(str) for j in range(count)})


def with_a_tail(length):
    """Beside the planted communities, some nodes that are tied to those and hardly to each other."""
    graph = nx.Graph(PLANTED)
    graph.add_edges_from((120 + i, (7 * i + 41 * j) % 120) for i in range(length) for j in range(6))
    nx.add_path(graph, range(120, 120 + length))
    return vet_graph(np.r_[BLOCKS, [3] * length], graph)


def with_a_failure():
    with patch("clustervet.report.inquiry.neighbourhood", None):
        return vet()()


def on_a_whim(X):
    """A clusterer that parts one group from the rest, and the others at random."""
    return np.where(X[:, 1] > 6, 2, np.random.default_rng(len(X)).integers(2, size=len(X)))


SOUND, SOUND_GRAPH = cache(vet()), cache(vet_graph(BLOCKS))
RINGS = make_circles(400, factor=0.4, noise=0.04, random_state=0)
OF_TABLES = {
    "picture": Case(vet(columns=["map_1", "map_2"]), vet(columns=["UMAP_1", "UMAP_2"])),
    "no_groups": Case(SOUND, vet(CLOUD, CLOUD[:, 0] > 0), vet(SQUARE, None, k=4)),
    "dominant_column": Case(vet(BLOBS * [900, 1], scale="standard"), vet(BLOBS * [900, 1])),
    "outliers": Case(vet(changed(BLOBS, (7, 0), 20)), note=vet(changed(BLOBS, (7, 0), 9999))),
    "skewed": Case(vet(np.exp(2 * CLOUD), scale="log"), note=vet(np.exp(2 * CLOUD))),
    "restates_category": Case(
        vet(context={"shop": COIN[:, 0].astype(str)}),
        vet(with_categories(1), COIN[:, 0], metric="gower", columns=["x", "y", "c0"]),
        vet(context={"shop": GROUPS.astype(str)}),
    ),
    "joined": Case(vet(TOUCHING), vet(labels=CUT)),
    "hides_groups": Case(SOUND, vet(labels=GROUPS == 2), vet(TOUCHING, GROUPS == 2)),
    "better_clustering": Case(SOUND, vet(labels=GROUPS - 1)),
    "unstable": Case(vet(clusterer="kmeans"), vet(clusterer=on_a_whim)),
    "misplaced_rows": Case(
        vet(labels=changed(GROUPS, ROWS[:18:3], 1)),
        vet(labels=changed(GROUPS, ROWS[:24], (GROUPS[:24] + 1) % 3)),
        vet(labels=np.where(GROUPS < 2, GROUPS, 2 + np.digitize(CLOUD[:, 0], np.arange(-1, 1.1, 0.25)))),
    ),
    "much_noise": Case(
        vet(labels=changed(GROUPS, ROWS < 55, -1)), vet(labels=changed(GROUPS, ROWS < 65, -1))
    ),
    "too_few_rows": Case(SOUND, note=vet(labels=changed(GROUPS, [0, 3], 3))),
    "not_round": Case(SOUND, note=vet(*RINGS)),
    "classes_differ": Case(vet(truth=CUT), note=vet(truth=COIN[:, 0])),
    "heavy_categories": Case(
        vet(with_categories(4), metric=cv.Gower({"x": 9, "y": 9})),
        note=vet(with_categories(4), metric="gower"),
    ),
    "metric": Case(vet(sparse.csr_array(BLOBS), metric="cosine"), note=vet(sparse.csr_array(BLOBS))),
    "failed": Case(SOUND, note=with_a_failure),
}
OF_GRAPHS = {
    "no_groups": Case(SOUND_GRAPH, vet_graph(BLOCKS, nx.gnm_random_graph(120, 700, seed=0))),
    "joined": Case(SOUND_GRAPH, vet_graph(BLOCKS + 3 * (NODES < 20))),
    "hides_groups": Case(SOUND_GRAPH, vet_graph(NODES // 80)),
    "loose": Case(SOUND_GRAPH, with_a_tail(30), with_a_tail(12)),
    "much_noise": Case(
        vet_graph(changed(BLOCKS, NODES % 6 == 0, -1)), vet_graph(changed(BLOCKS, NODES % 4 == 0, -1))
    ),
    "better_clustering": Case(SOUND_GRAPH, note=vet_graph(NODES % 2)),
    "too_few_rows": Case(SOUND_GRAPH, note=vet_graph(changed(BLOCKS, [0, 1], 3))),
}
KINDS = {"table": (FINDINGS, OF_TABLES), "graph": (GRAPH_FINDINGS, OF_GRAPHS)}


@pytest.mark.parametrize("kind", KINDS)
def test_every_finding_has_a_case_for_each_of_its_levels(kind):
    registry, cases = KINDS[kind]
    assert set(cases) == set(registry.worders)
    for level, conditions in registry.conditions.items():
        assert {code for code, case in cases.items() if getattr(case, level)} == set(conditions)


@pytest.mark.parametrize(
    ("code", "level", "make"),
    [
        pytest.param(code, level, make, id=f"{kind}-{code}-{level}")
        for kind, (_, cases) in KINDS.items()
        for code, case in cases.items()
        for level, make in case._asdict().items()
        if make
    ],
)
def test_a_finding_appears_only_with_its_fault(code, level, make):
    levels = {finding.code: finding.level for finding in make().findings}
    assert levels.get(code, "absent") == level
    assert code == "failed" or "failed" not in levels


def test_one_declaration_adds_a_finding(monkeypatch):
    for name in ("conditions", "worders"):
        monkeypatch.setattr(FINDINGS, name, copy.deepcopy(getattr(FINDINGS, name)))

    @FINDINGS.add(warning=lambda e, groups: groups and e.partition.k == 3)
    def three(e):
        yield Wording("There are three", f"Of {e.rows} rows.", "Count again.")

    report = vet()()
    assert (report.verdict.status, report.to_dict()["findings"][0]["code"]) == ("doubtful", "three")
    assert "There are three. Count again." in repr(report)

"""Communities of graphs."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import SpectralClustering

import clustervet as cv
from benchmarks import graphs
from clustervet.analyses.nulls import as_null
from clustervet.spaces import as_space

NOVEL = nx.les_miserables_graph()
GROUPS = nx.community.louvain_communities(NOVEL, seed=0)
BY_NODE = {node: i for i, group in enumerate(GROUPS) for node in group}
IN_ORDER = [BY_NODE[node] for node in NOVEL]
PLANTED, BLOCKS = graphs.planted(0, 120, 3, 12, 0.1)


def evaluate(X, labels, **options):
    return cv.evaluate(X, labels, metric="graph", **options)


@pytest.mark.parametrize(
    ("X", "labels"),
    [
        (NOVEL, GROUPS),
        (NOVEL, BY_NODE),
        (NOVEL, dict(enumerate(map(list, GROUPS)))),
        (NOVEL, pd.Series(BY_NODE)),
        (NOVEL, pd.Series(IN_ORDER)),
        (nx.MultiGraph([(a, b) for a, b, count in NOVEL.edges(data="weight") for _ in range(count)]), GROUPS),
        (nx.to_numpy_array(NOVEL), IN_ORDER),
        (sparse.coo_matrix(nx.to_scipy_sparse_array(NOVEL)), IN_ORDER),
        (nx.to_pandas_adjacency(NOVEL).iloc[:, ::-1], BY_NODE),
        (nx.to_pandas_edgelist(NOVEL), GROUPS),
        (nx.to_pandas_edgelist(NOVEL.to_directed()), GROUPS),
    ],
)
def test_a_graph_and_its_communities_in_any_form(X, labels):
    scores = evaluate(X, labels, truth=labels)
    assert scores["modularity"] == pytest.approx(nx.community.modularity(NOVEL, GROUPS))
    assert scores.clusters["conductance"] == pytest.approx(
        [nx.conductance(NOVEL, group, weight="weight") for group in GROUPS]
    )
    for name in ("modularity", "coverage"):
        assert scores.clusters[name].sum() == pytest.approx(scores[name])
    assert (scores["adjusted_rand"], "silhouette" in scores) == (1, False)


def test_nodes_may_be_tuples_and_lists_of_equal_length_are_communities():
    grid = nx.grid_2d_graph(4, 4)
    halves = [[node for node in grid if (node[0] < 2) == side] for side in (True, False)]
    assert evaluate(grid, halves)["coverage"] == pytest.approx(
        nx.community.partition_quality(grid, halves)[0]
    )
    assert evaluate(nx.barbell_graph(3, 0), [[0, 1, 2], [3, 4, 5]])["conductance"] == pytest.approx(1 / 7)


def test_what_has_no_edges_has_no_conductance():
    graph = nx.barbell_graph(3, 0)
    graph.add_node("alone")
    scores = evaluate(graph, [{0, 1, 2}, {3, 4, 5}, {"alone"}])
    assert scores.clusters["conductance"] == pytest.approx([1 / 7, 1 / 7, np.nan], nan_ok=True)
    whole = evaluate(graph, [set(graph)])
    assert (whole["modularity"], whole.reasons) == (0, {"conductance": "one community has all the edges"})
    assert len(evaluate(np.zeros((3, 3)), [0, 0, 1]).reasons) == 3


@pytest.mark.parametrize(
    ("X", "labels", "message"),
    [
        (NOVEL.to_directed(), GROUPS, r"directed.*to_undirected"),
        (np.triu(np.ones((3, 3))), [0, 0, 1], r"directed.*X \+ X\.T"),
        (-np.ones((3, 3)), [0, 0, 1], "less than 0"),
        (np.full((3, 3), np.nan), [0, 0, 1], "row 0, column 0. An adjacency matrix holds"),
        (np.ones((3, 2)), [0, 0, 1], "square adjacency matrix"),
        (nx.Graph([(0, 1, {"weight": "heavy"})]), [0, 1], "must be numbers"),
        (NOVEL, GROUPS[1:], r"leaves out \d+ nodes"),
        (NOVEL, [*GROUPS, {"Hamlet"}], "'Hamlet', which is no node"),
        (NOVEL, [*GROUPS, {"Javert"}], "'Javert' more than once"),
        (nx.Graph([(2, 0), (0, 1)]), pd.Series([0, 0, 1]), r"to_dict\(\) to match them by name"),
    ],
)
def test_bad_graphs_and_communities_are_refused(X, labels, message):
    with pytest.raises(cv.InputError, match=message):
        evaluate(X, labels)


def test_what_needs_distances_says_so():
    assert "only edges" in cv.silhouette(NOVEL, GROUPS, metric="graph").reason
    for analysis in (cv.tendency, cv.choose_k, cv.hierarchy):
        with pytest.raises(cv.InputError, match="no distances"):
            analysis(NOVEL, metric="graph")
    with pytest.raises(cv.InputError, match="Use leiden"):
        cv.significance(NOVEL, "average", k=2, metric="graph")
    with pytest.raises(cv.InputError, match='"degrees" is that of'):
        cv.significance(NOVEL, "leiden", null="gaussian", metric="graph")
    with pytest.raises(cv.InputError, match='index="modularity"'):
        cv.significance(NOVEL, "leiden", index="silhouette", metric="graph")


@pytest.mark.parametrize("family", ["tree", "heavy-tailed degrees, with loops", "random weights"])
def test_a_null_graph_keeps_degrees_weights_loops_and_connection_but_not_edges(family):
    space = as_space(graphs.RANDOM[family](0, 200), "graph")
    graph, drawn = space.data, as_null("degrees", space)(np.random.default_rng(0)).data
    assert not (drawn != drawn.T).nnz
    assert np.array_equal(np.diff(drawn.indptr), np.diff(graph.indptr))
    assert np.array_equal(np.sort(drawn.data), np.sort(graph.data))
    assert np.array_equal(drawn.diagonal(), graph.diagonal())
    assert connected_components(drawn)[0] == 1 or connected_components(graph)[0] > 1
    assert (drawn * graph).nnz < 0.2 * graph.nnz


@pytest.mark.parametrize(
    ("form", "clusterer"),
    [
        (nx.Graph, "leiden"),
        (lambda graph: nx.relabel_nodes(graph, str), nx.community.louvain_communities),
        (nx.to_scipy_sparse_array, SpectralClustering(3, affinity="precomputed", n_init=1)),
    ],
)
def test_planted_communities_beat_graphs_of_the_same_degrees(form, clusterer):
    test = cv.significance(form(PLANTED), clusterer, metric="graph", n_resamples=19, max_rows=50, rng=0)
    assert (test.index, test.null, test.pvalue, test.rows, test.failed) == (
        "modularity",
        "degrees",
        0.05,
        120,
        0,
    )
    assert test.statistic == pytest.approx(nx.community.modularity(PLANTED, BLOCKS))


def test_the_high_modularity_of_a_random_graph_is_chance():
    test = cv.significance(graphs.erdos_renyi(0, 200, 3), "leiden", metric="graph", n_resamples=39, rng=0)
    assert (test.statistic > 0.55, test.significant) == (True, False)


def test_loops_do_not_mislead_leiden():
    looped = nx.to_numpy_array(PLANTED) + 50 * np.eye(120)
    test = cv.significance(looped, "leiden", metric="graph", truth=BLOCKS, n_resamples=1, rng=0)
    assert test.statistic == 1


def vet(X, labels=None, **options):
    return cv.vet(X, labels, metric="graph", rng=0, **options)


def test_planted_communities_are_supported_given_or_found():
    given, found = vet(PLANTED, BLOCKS), vet(PLANTED, truth=BLOCKS)
    for report in (given, found):
        assert (report.verdict.status, report.verdict.support, report.findings) == ("supported", 1, [])
    assert given.labels.tolist() == (np.arange(120) // 40).tolist()
    assert given.clusters["conductance"] == pytest.approx([nx.conductance(PLANTED, own) for own in BLOCKS])
    assert (given.clusters["null_conductance"] > 0.4).all()
    assert found.scores["adjusted_rand"] == 1
    assert json.loads(found.to_json())["significance"]["null"] == "degrees"
    assert found.to_html().count("<img") == 2
    assert "found by leiden" in repr(found)
    assert "Fit to the graph" in found.to_markdown()


@pytest.mark.parametrize("family", graphs.RANDOM)
def test_the_communities_of_a_random_graph_are_not_supported(family):
    graph = graphs.RANDOM[family](0, 150)
    verdict = vet(graph, nx.community.louvain_communities(graph, seed=0)).verdict
    assert verdict.status in ("unsupported", "doubtful")
    assert verdict.support < 0.5


@pytest.mark.parametrize(
    ("labels", "status", "code", "named"),
    [
        (np.arange(120) // 40 + 3 * (np.arange(120) < 20), "doubtful", "joined", [0, 3]),
        (np.arange(120) // 80, "doubtful", "hides_groups", [0]),
        (np.where(np.arange(120) % 4, np.arange(120) // 40, -1), "doubtful", "much_noise", []),
        (np.arange(120) % 2, "unsupported", "better_clustering", []),
        (np.zeros(120, int), "unsupported", "hides_groups", [0]),
        (np.arange(120) // 2, "untested", "too_few_rows", list(range(60))),
    ],
)
def test_faults_of_communities_are_named(labels, status, code, named):
    report = vet(PLANTED, labels)
    assert report.verdict.status == status
    assert {finding.code: finding.clusters for finding in report.findings}[code] == named


def test_small_cliques_stand_though_modularity_would_merge_them():
    assert vet(*graphs.cliques(0, 200)).verdict.status == "supported"


def test_what_vet_cannot_do_with_a_graph():
    report = vet(nx.barbell_graph(3, 0))
    assert (report.verdict.status, report.merged, report.segmentation) == ("untested", None, None)
    with pytest.raises(cv.InputError, match="no edge between two nodes"):
        vet(np.eye(3))
    with pytest.raises(cv.InputError, match="scale has no meaning"):
        vet(PLANTED, BLOCKS, scale="standard")


def test_compare_ranks_by_modularity_and_penalises_noise():
    cores = np.where(np.arange(120) % 40 < 30, np.arange(120) // 40, -1)
    candidates = {"cores": cores, "blocks": BLOCKS, "fine": "leiden:resolution=8", "short": BLOCKS[1:]}
    result = cv.compare(PLANTED, candidates, metric="graph", rng=0)
    assert (result.ranked_by, result.ranking) == ("modularity", ("blocks", "cores", "fine", "short"))
    assert result.table["merit"][1] == pytest.approx(
        evaluate(PLANTED, cores, noise="singletons")["modularity"]
    )
    assert "leaves out 40 nodes" in result.failures["short"]
    assert result.difference("blocks", "fine").interval[0] > 0


def test_numbered_nodes_in_a_frame_of_edges_take_labels_by_their_numbers():
    edges = pd.DataFrame({"source": [3, 0, 4, 1, 5, 2], "target": [4, 1, 5, 2, 3, 0]})
    assert cv.evaluate(edges, [0, 0, 0, 1, 1, 1], metric="graph")["modularity"] == 0.5

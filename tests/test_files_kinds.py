"""Files of statistical packages, places, series, graphs and memberships, through the command line."""

import json
import shlex
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy import sparse

import clustervet as cv
from clustervet.cli import main
from clustervet.files import load
from clustervet.spaces import DTW
from tests import naive

X, GROUPS = naive.blobs(0, n=60, d=2, k=3, apart=9)
CLUB, NOVEL = nx.karate_club_graph(), nx.les_miserables_graph()
SIDES = pd.Series(nx.get_node_attributes(CLUB, "club"), name="side")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def document(capsys):
    def of(line):
        code, (out, err) = main([*shlex.split(line), "--json"]), capsys.readouterr()
        assert code == 0, err
        return json.loads(out)

    return of


@pytest.fixture
def refusal(capsys):
    def of(line):
        assert main(shlex.split(line)) == 2
        return capsys.readouterr().err

    return of


CODED = pd.DataFrame(
    {"x": X[:, 0], "income": np.where(np.arange(60) % 7, X[:, 1], 999), "mood": np.arange(60) % 5 + 1}
).assign(region=np.arange(60) % 4 + 1, segment=GROUPS + 1)
VALUE_LABELS = {
    "region": {1: "north", 2: "south", 3: "île"},
    "segment": {1: "low", 2: "mid", 3: "high"},
    "mood": {1: "never", 5: "always"},
}
PLAIN = CODED.assign(
    income=CODED["income"].where(CODED["income"] != 999),
    **{name: CODED[name].map(VALUE_LABELS[name]) for name in ("region", "segment")},
)


def spss(path, **options):
    missing = {"income": [{"lo": 900, "hi": 999}], "region": [4]}
    pyreadstat.write_sav(CODED, path, variable_value_labels=VALUE_LABELS, missing_ranges=missing, **options)


def stata(path, version):
    table = CODED.astype({"income": object, "region": object}).replace(
        {"income": {999: "a"}, "region": {4: "b"}}
    )
    missing = {"income": ["a"], "region": ["b"]}
    pyreadstat.write_dta(
        table, path, variable_value_labels=VALUE_LABELS, missing_user_values=missing, version=version
    )


def arff(path):
    head = "@relation r\n@attribute x real\n@attribute income real\n@attribute mood integer\n"
    head += "@attribute region {north,south,île}\n@attribute segment {low,mid,high}\n@data\n"
    Path(path).write_text(head + PLAIN.to_csv(header=False, index=False, na_rep="?"), encoding="utf-8")


WRITERS = {
    "SPSS": spss,
    "SPSS, compressed": lambda path: spss(path, compress=True),
    "Stata 15": lambda path: stata(path, 15),
    "Stata 12": lambda path: PLAIN.astype({"segment": "category"}).to_stata(
        path, write_index=False, version=114
    ),
    "SAS": lambda path: pyreadstat.write_xport(PLAIN, path),
    "ARFF": arff,
}


@pytest.mark.filterwarnings("ignore:Downcasting")
@pytest.mark.parametrize("kind", WRITERS)
def test_a_packages_file_is_the_same_table_as_csv(kind):
    WRITERS[kind]("survey")
    PLAIN.to_csv("survey.csv", index=False)
    for options in ({"metric": "gower"}, {"missing": "drop-rows"}):
        ours, theirs = (load(name, labels="segment", **options) for name in ("survey", "survey.csv"))
        pd.testing.assert_frame_equal(pd.DataFrame(ours.X), pd.DataFrame(theirs.X))
        assert ours.labels["segment"].tolist() == theirs.labels["segment"].tolist()


def test_named_features_take_the_numbers_behind_value_labels():
    spss("survey.sav")
    data = load("survey.sav", features="x,segment")
    assert data.X[:, 1].tolist() == CODED["segment"].tolist()
    assert "Only some values of 'mood' have labels" in " ".join(data.record.notes)
    assert load("survey.sav", features="x,segment", metric="gower").X["segment"].dtype == "category"


def test_a_packages_file_that_is_cut_short_or_lacks_its_library(refusal, monkeypatch):
    spss("survey.sav")
    Path("cut.sav").write_bytes(Path("survey.sav").read_bytes()[:300])
    assert "cannot be read as a table" in refusal("tendency cut.sav")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    assert 'pip install "clustervet[stats]"' in refusal("tendency survey.sav")


def test_places_in_degrees_or_radians(document, refusal):
    degrees = np.column_stack([X[:, 0], (X[:, 1] + 360) % 360 - 180])
    expected = cv.silhouette(np.radians(degrees), GROUPS, metric="haversine").value
    table = pd.DataFrame(
        {"Lng": degrees[:, 1], "sales": X[:, 0], "pickupLatitude": degrees[:, 0], "g": GROUPS}
    )
    table.to_csv("named.csv", index=False)
    table.set_axis(["e", "sales", "n", "g"], axis=1).to_csv("other.csv", index=False)
    pd.DataFrame(np.radians(degrees), columns=["a", "b"]).assign(g=GROUPS).to_csv("radians.csv", index=False)
    for rest in (
        "named.csv",
        "named.csv --features Lng,pickupLatitude",
        "other.csv --features n,e",
        "radians.csv",
    ):
        scores = document(f"score {rest} --labels g --metric haversine")["scores"]
        assert scores["silhouette"] == pytest.approx(expected)
    assert "--features LATITUDE,LONGITUDE" in refusal("score other.csv --labels g --metric haversine")
    assert "which is no latitude" in refusal("score other.csv --labels g --metric haversine --features e,n")
    assert "leave it out" in refusal("score named.csv --labels g --metric haversine --scale standard")


def test_series_a_row_or_in_an_array(document, refusal):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        pd.Series(rng.normal(group, size=rng.integers(4, 9))) for group in GROUPS
    ).add_prefix("t")
    table.assign(g=GROUPS).to_csv("series.csv", index=False)
    scores = document("score series.csv --labels g --metric dtw --band 1")["scores"]
    assert scores["silhouette"] == pytest.approx(cv.silhouette(table, GROUPS, metric=DTW(1)).value)
    channels = np.stack([table, table**2], axis=2)
    np.save("series.npy", channels)
    np.savetxt("g.txt", GROUPS, "%d")
    scores = document("score series.npy --labels g.txt --metric dtw")["scores"]
    assert scores["silhouette"] == pytest.approx(cv.silhouette(channels, GROUPS, metric="dtw").value)
    table.iloc[4, 1] = np.nan
    table.assign(g=GROUPS).to_csv("gap.csv", index=False)
    assert "line 6, column 't1' has no value" in refusal("score gap.csv --labels g --metric dtw")
    assert document("score gap.csv --labels g --metric dtw --missing drop-rows")["input"]["rows_used"] == 59
    assert "--band applies to --metric dtw" in refusal("score series.csv --labels g --band 1")


def commented(path):
    edges = "".join(f"{a}\t{b}\t{weight}\n" for a, b, weight in CLUB.edges(data="weight"))
    Path(path).write_text("# An undirected graph\n# FromNodeId\tToNodeId\n" + edges)


GRAPH_FILES = {
    "edges.txt": lambda path: nx.write_weighted_edgelist(CLUB, path),
    "commented.txt": commented,
    "edges.csv": lambda path: nx.to_pandas_edgelist(CLUB).to_csv(path),
    "both ways.csv": lambda path: nx.to_pandas_edgelist(CLUB.to_directed()).to_csv(path, index=False),
    "edges.parquet": lambda path: nx.to_pandas_edgelist(CLUB).to_parquet(path),
    "matrix.csv": lambda path: nx.to_pandas_adjacency(CLUB).to_csv(path),
    "matrix.txt": lambda path: np.savetxt(path, nx.to_numpy_array(CLUB), "%d"),
    "matrix.npz": lambda path: sparse.save_npz(path, nx.to_scipy_sparse_array(CLUB)),
}


@pytest.mark.parametrize("name", GRAPH_FILES)
def test_a_graph_as_edges_or_a_matrix(document, name):
    GRAPH_FILES[name](name)
    SIDES.iloc[::-1].to_csv("by node.csv")
    SIDES.to_csv("in order.csv", index=False)
    scores = document(f"score '{name}' --metric graph --labels 'by node.csv' --truth 'in order.csv'")[
        "scores"
    ]
    assert scores["modularity"] == pytest.approx(cv.evaluate(CLUB, SIDES, metric="graph")["modularity"])
    assert scores["adjusted_rand"] == 1


def test_named_nodes_with_one_that_has_no_edges(document, refusal):
    nx.write_edgelist(NOVEL, "edges.txt", data=False)
    groups = nx.community.louvain_communities(NOVEL, seed=0)
    labels = pd.Series(
        {node: i for i, group in enumerate([*groups, {"Hamlet"}]) for node in group}, name="part"
    )
    labels.to_csv("parts.csv", index_label="name")
    found = document("score edges.txt --metric graph --labels parts.csv --require coverage>=0.5")
    assert found["scores"]["coverage"] == pytest.approx(nx.community.partition_quality(NOVEL, groups)[0])
    assert (sum(found["clusters"]["size"]), found["requirements"][0]["value"]) == (
        78,
        found["scores"]["coverage"],
    )
    labels.drop("Javert").to_csv("some.csv", index_label="name")
    assert "no label for the node 'Javert'" in refusal("score edges.txt --metric graph --labels some.csv")
    labels.iloc[:77].to_csv("bare.csv", index=False)
    assert "which node" in refusal("score edges.txt --metric graph --labels bare.csv")
    Path("doubt.txt").write_text("who whom\na b\nb c\n")
    assert "--header 1" in refusal("score doubt.txt --metric graph --labels parts.csv")


def test_memberships_and_classes_known_for_some_rows(document, refusal):
    shares, known = 0.7 * np.eye(3)[GROUPS] + 0.1, np.arange(60) % 3 == 0
    table = pd.DataFrame(np.column_stack([X, shares]), columns=["x", "y", "p0", "p1", "p2"])
    table.assign(hard=GROUPS, kind=np.where(known, GROUPS.astype(str), ["", "?"] * 30)).to_csv(
        "t.csv", index=False
    )
    found = document("score t.csv --memberships p0:p2 --truth kind --unknown-class ?")
    assert {name: found["scores"][name] for name in naive.soft(X, shares)} == pytest.approx(
        naive.soft(X, shares)
    )
    assert (found["scores"]["adjusted_rand"], found["labelled"]) == (1, known.mean())
    assert "--unknown-class" in refusal("score t.csv --labels hard --truth kind")
    assert "in place of --labels" in refusal("score t.csv --labels hard --memberships p0:p2")


def test_the_supported_cut_is_saved(document):
    pd.DataFrame(X, columns=["x", "y"]).to_csv("t.csv", index=False)
    found = document("hierarchy t.csv --linkage ward --support --save-labels cut.csv --require k==3")
    assert sum(found["branches"]["in_cut"]) == 2
    assert cv.agreement(GROUPS, pd.read_csv("cut.csv")["cluster"])["adjusted_rand"] == 1


def test_a_graph_is_vetted_and_compared(document):
    nx.write_weighted_edgelist(CLUB, "edges.txt")
    SIDES.to_csv("sides.csv")
    report = document(
        "report edges.txt --metric graph --labels sides.csv --require status==supported -o page.html"
    )
    assert (report["rows"], report["edges"], report["k"]) == (34, 78, 2)
    ranked = document(
        "compare edges.txt --metric graph --labels sides.csv --algorithm leiden --save-labels best.csv"
    )
    best = pd.read_csv("best.csv", index_col="node")["cluster"].to_dict()
    assert ranked["table"]["merit"][0] == pytest.approx(cv.evaluate(CLUB, best, metric="graph")["modularity"])

"""AnnData objects, .h5ad files and Cell Ranger's folders; and pictures, which are drawn on but never tested."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import clustervet as cv
from clustervet.cli import main
from clustervet.inputs.embedding import picture_columns

anndata = pytest.importorskip("anndata")

N = 450
TYPES = np.arange(N) % 3


def cells(**graph):
    """Three types, which only the first five components tell apart; `leiden` cuts the first in two."""
    rng = np.random.default_rng(0)
    rates = np.full((N, 200), 0.1)
    for kind in range(3):
        rates[kind == TYPES, 10 * kind : 10 * kind + 3] = 4
    scores = rng.normal(size=(N, 12)).astype(np.float32)
    scores[np.arange(N), TYPES] += 10
    leiden = np.where((TYPES == 0) & (scores[:, 4] > 0.3), 3, TYPES)
    obs = pd.DataFrame({"leiden": leiden, "type": TYPES, "coarse": TYPES > 0}, [f"cell{i}" for i in range(N)])
    adata = anndata.AnnData(
        sparse.csr_matrix(np.log1p(rng.poisson(rates)).astype(np.float32)),
        obs.astype(str).astype("category"),
        pd.DataFrame(index=[f"GENE{j}" for j in range(200)]),
        obsm={"X_pca": scores, "X_harmony": scores[:, ::-1] * 2, "X_umap": scores[:, :2] + 0},
    )
    if graph:
        adata.uns["neighbors"] = {"connectivities_key": "connectivities", "params": graph}
    return adata


@pytest.mark.parametrize(
    ("graph", "key", "width"),
    [
        ({}, "X_pca", 12),
        ({"n_neighbors": 15}, "X_pca", 12),
        ({"n_pcs": 5}, "X_pca", 5),
        ({"use_rep": "X_harmony"}, "X_harmony", 12),
        ({"use_rep": "X_harmony", "n_pcs": 4, "metric": "cosine"}, "X_harmony", 4),
        ({"use_rep": "X"}, "X", 200),
        ({"n_pcs": 0}, "X", 200),
    ],
)
def test_it_is_scored_where_its_graph_was_built(graph, key, width):
    adata = cells(**graph)
    features, metric = adata.X if key == "X" else adata.obsm[key][:, :width], graph.get("metric", "euclidean")
    result = cv.silhouette(adata, "leiden")
    assert result.value == pytest.approx(cv.silhouette(features, adata.obs["leiden"], metric=metric).value)
    assert key in result.notes[0]
    assert f"({width} columns)" in result.notes[0]


def test_a_metric_that_is_named_beats_the_graphs():
    assert cv.silhouette(cells(metric="cosine"), "type", metric="euclidean").value == (
        cv.silhouette(cells(), "type").value
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda X: cv.evaluate(X, "leiden", truth="type"),
        cv.tendency,
        lambda X: cv.separation(X, "leiden"),
        lambda X: cv.merge(X, "leiden"),
        lambda X: cv.choose_k(X, "leiden"),
        lambda X: cv.compare(X, ["leiden", "type", "kmeans:k=2"], rng=0),
        lambda X: cv.hierarchy(X, "ward", truth="type"),
        lambda X: cv.significance(X, "kmeans:k=3", n_resamples=19, rng=0),
        lambda X: cv.stability(X, "kmeans:k=3", labels="type", rng=0),
        lambda X: cv.vet(X, "leiden", rng=0),
    ],
)
def test_every_analysis_takes_one_says_where_and_leaves_it_alone(call):
    adata, before = cells(), cells()
    assert "obsm['X_pca']" in " ".join(repr(call(adata)).split())
    assert adata.obs.equals(before.obs)
    assert (list(adata.uns), list(adata.obsm)) == ([], list(before.obsm))
    assert np.array_equal(adata.obsm["X_pca"], before.obsm["X_pca"])
    assert sparse.issparse(adata.X)


def test_labels_are_stored_only_on_request():
    adata = cells()
    result = cv.merge(adata, "leiden", key_added="merged")
    assert adata.obs["merged"].tolist() == result.labels.tolist() == adata.obs["type"].tolist()
    assert adata.obs["merged"].dtype == "category"
    with pytest.raises(cv.InputError, match="X is none"):
        cv.merge(adata.obsm["X_pca"], TYPES, key_added="merged")


def test_what_is_not_there_is_refused_by_name(tmp_path):
    with pytest.raises(cv.InputError, match="'louvain' names no column of obs, which has leiden"):
        cv.vet(cells(), "louvain")
    with pytest.raises(cv.InputError, match=r"no obsm\['X_scVI'\], on which"):
        cv.tendency(cells(use_rep="X_scVI"))
    with pytest.raises(cv.InputError, match="different pandas indexes"):
        cv.silhouette(cells(), cells().obs["leiden"][::-1])
    with pytest.raises(cv.InputError, match="no such file"):
        cv.tendency(tmp_path / "none.h5ad")


def test_genes_describe_and_the_umap_draws():
    adata = cells()
    report = cv.vet(adata, "type", rng=0)
    assert {name: set(genes) for name, genes in report.keywords.items()} == {
        str(kind): {f"GENE{10 * kind + j}" for j in range(3)} for kind in range(3)
    }
    assert all(one.row.startswith("cell") for one in report.examples["0"])
    assert cv.plot(report).get_xlabel() == "X_umap 1"
    assert report.verdict.status == "supported"
    adata.raw = adata.copy()
    assert cv.vet(adata[:, 100:], "type", rng=0).keywords == report.keywords


def test_x_is_never_made_dense():
    X = sparse.random(3000, 30_000, 0.002, "csr", np.float32, np.random.default_rng(0))
    adata = anndata.AnnData(X, pd.DataFrame({"half": np.arange(3000) % 2}, list(map(str, range(3000)))))
    tracemalloc.start()
    report = cv.vet(adata, "half", indices="calinski_harabasz", rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert not report.evidence.failures
    assert peak < 4 * 3000 * 30_000


def test_a_file_gives_what_the_object_gives(tmp_path, capsys):
    adata, path = cells(n_pcs=5, metric="cosine"), tmp_path / "cells.h5ad"
    adata.write_h5ad(path)
    report, content = cv.vet(adata, "leiden", rng=0), path.read_bytes()
    assert cv.vet(path, "leiden", rng=0).to_dict() == report.to_dict()
    saved = str(tmp_path / "labels.csv")
    assert main(["report", str(path), "--labels", "leiden", "--json", "--save-labels", saved]) == 0
    document = json.loads(capsys.readouterr().out)
    assert document["scores"]["silhouette"] == pytest.approx(report.scores["silhouette"])
    assert [trait["column"] for trait in document["traits"]] == report.markers["column"].tolist()
    assert pd.read_csv(saved, index_col=0)["cluster_merged"].to_dict() == dict(
        zip(adata.obs_names, TYPES, strict=True)
    )
    assert main(["score", str(path), "--labels", "type", "--features", "X_harmony", "--json"]) == 0
    scored = json.loads(capsys.readouterr().out)["scores"]["silhouette"]
    assert scored == pytest.approx(cv.silhouette(adata.obsm["X_harmony"], TYPES).value)
    assert path.read_bytes() == content


def test_resolutions_are_ranked_and_their_splits_told():
    result = cv.compare(cells(), ["leiden", "coarse", "type"])
    assert result.best == "type"
    assert result.nesting() == [
        "From coarse (2) to type (3), these clusters split: True into 1 and 2.",
        "From type (3) to leiden (4), these clusters split: 0 into 0 and 3.",
    ]
    assert result.splits.to_frame().loc["type", "parent"].tolist() == ["0", "1", "2", "0"]
    assert "answer: type" in [tick.get_text() for tick in cv.plot(result, "splits").get_yticklabels()]


@pytest.mark.parametrize("prefix", ["", "gene_expression_"])
def test_cell_rangers_folder_is_read_whole(tmp_path, capsys, prefix):
    adata, order = cells(), np.random.default_rng(0).permutation(N)

    def write(place, values, rows=order):
        (file := tmp_path / "outs/analysis" / place).parent.mkdir(parents=True)
        values.set_axis(adata.obs_names.rename("Barcode")).iloc[rows].to_csv(file)

    write(f"pca/{prefix}10_components/projection.csv", adata.obsm.to_df().filter(like="pca"), np.arange(N))
    write(f"umap/{prefix}2_components/projection.csv", pd.DataFrame(adata.obsm["X_umap"]).add_prefix("UMAP-"))
    write("pca/antibody_capture_10_components/projection.csv", adata.obsm.to_df().filter(like="harmony"))
    for name, column in {"graphclust": "leiden", "kmeans_3_clusters": "type"}.items():
        write(f"clustering/{prefix}{name}/clusters.csv", adata.obs[column].rename("Cluster"))
    assert main(["compare", str(tmp_path / "outs/analysis"), "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert document["ranking"] == ["kmeans_3_clusters", "graphclust"]
    assert document["table"]["silhouette"][0] == pytest.approx(cv.silhouette(adata, "type").value, abs=1e-5)
    assert (
        main(["report", str(tmp_path / "outs"), "--labels", "graphclust", "-o", str(tmp_path / "r.html")])
        == 0
    )
    assert "The picture is yours" in (tmp_path / "r.html").read_text()
    assert main(["compare", str(tmp_path / "outs/analysis/umap")]) == 2


@pytest.mark.parametrize(
    "names",
    ["UMAP_1 UMAP_2", "UMAP-1 UMAP-2", "tsne0 tsne1", "tSNE_1 tSNE_2", "X_umap1 X_umap2", "umap_x umap_y"],
)
def test_a_picture_is_never_supported(names):
    islands = pd.DataFrame(cells().obsm["X_umap"], columns=names.split())
    for labels in (TYPES, None):
        report = cv.vet(islands, labels, rng=0)
        assert (report.verdict.status, report.findings[0].code) == ("untested", "picture")
        assert "features that the picture was drawn from" in report.findings[0].advice
        assert "plot failed" not in report.to_html()
    assert "are a picture" in cv.tendency(islands).notes[0]


def test_a_graph_built_on_a_picture_is_untested():
    assert cv.vet(cells(use_rep="X_umap"), "type", rng=0).verdict.status == "untested"


@pytest.mark.parametrize(
    "names", ["phosphate_1 phosphate_2", "x y", "fitness1 fitness2", "umap_1 age income"]
)
def test_other_columns_are_no_picture(names):
    assert not picture_columns(names.split())


def test_islands_in_the_embedding_change_no_test(tmp_path, capsys):
    X = np.random.default_rng(0).normal(size=(N, 6))
    labels = (X[:, 0] > 0).astype(int)
    islands = X[:, :2] + 20 * labels[:, None]
    report = cv.vet(X, labels, embedding=islands, rng=0)
    assert report.to_dict() == cv.vet(X, labels, rng=0).to_dict()
    assert report.verdict.status == "unsupported"
    assert cv.plot(report).dataLim.x1 == pytest.approx(islands[:, 0].max())
    frame = pd.DataFrame(X).add_prefix("PC").assign(UMAP_1=islands[:, 0], UMAP_2=islands[:, 1], half=labels)
    assert cv.vet(frame, "half", embedding=["UMAP_1", "UMAP_2"], rng=0).scores == report.scores
    frame.to_csv(table := tmp_path / "t.csv", index=False)
    for flags, status in (([], "untested"), (["--embedding", "UMAP_1,UMAP_2"], "unsupported")):
        assert main(["report", str(table), "--labels", "half", "--require", f"status=={status}", *flags]) == 0
    with pytest.raises(cv.InputError, match="embedding has 10 entries"):
        cv.vet(X, labels, embedding=islands[:10])


def test_the_resolution_chosen_is_for_all_rows():
    from benchmarks.families import blobs

    X, _ = blobs(np.random.default_rng(0), 6000, 10, 6, 9)
    choice = cv.choose_k(X, "leiden", resolution=[0.1, 3])
    assert (choice.k, choice.value) == (6, 0.1)
    assert (
        choice.curves["clusters"][1]
        > cv.choose_k(X, "leiden", resolution=[0.1, 3], max_rows=600).curves["clusters"][1]
    )
    assert "is for the sample" in repr(cv.choose_k(X, "leiden", resolution=[0.1, 3], max_rows=600))

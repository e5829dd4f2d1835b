"""A column that repeats the labels is no feature, in any function that takes a frame and its labels."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import clustervet as cv
from clustervet.clusterers import kmeans
from clustervet.partitioned import parts

CLOUD = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 4)), columns=list("abcd"))
SLICES = pd.Series(kmeans(CLOUD.to_numpy(), 4, rng=0), name="cluster")
RIGHT = cv.evaluate(CLOUD, SLICES)
CODINGS = {
    "same": {"cluster": SLICES},
    "renumbered": {"z": 10.5 * (3 - SLICES)},
    "text": {"z": "group " + SLICES.astype(str)},
    "numerals": {"z": SLICES.astype(str)},
    "category": {"z": SLICES.astype("category")},
    "a gap for one": {"z": SLICES.astype("Int64").where(SLICES > 0)},
    "twice": {"cluster": SLICES, "z": SLICES + 1},
    "one-hot": {f"z{label}": (label == SLICES).astype(int) for label in range(4)},
    "one-hot less one": {f"z{label}": label == SLICES for label in range(3)},
}


@pytest.mark.parametrize("container", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
@pytest.mark.parametrize("coding", CODINGS)
def test_any_coding_is_left_out_and_named(coding, container):
    scores = cv.evaluate(container(CLOUD.assign(**CODINGS[coding])), SLICES)
    assert dict(scores) == pytest.approx(dict(RIGHT))
    assert all(repr(name) in scores.notes[0] for name in CODINGS[coding])
    assert "Left out" in repr(scores)


@pytest.mark.parametrize("coding", ["same", "numerals"])
def test_slices_of_one_cloud_are_not_supported(coding):
    report = cv.vet(CLOUD.assign(**CODINGS[coding]), SLICES, rng=0)
    assert (report.verdict.status, report.evidence.columns) == ("unsupported", 4)
    assert repr(*CODINGS[coding]) in report.to_dict()["notes"][0]


def test_the_other_functions_leave_it_out():
    table, halves = CLOUD.assign(cluster=SLICES), CLOUD.a > 0
    assert cv.silhouette(table, SLICES).value == pytest.approx(RIGHT["silhouette"])
    assert cv.evaluate(table, halves, truth=SLICES)["sse"] == cv.evaluate(CLOUD, halves)["sse"]
    assert dict(cv.hierarchy(table, "ward", truth=SLICES)) == dict(cv.hierarchy(CLOUD, "ward", truth=SLICES))
    comparison = cv.compare(table.assign(h=halves), {"slices": SLICES, "halves": halves}, indices="sse")
    assert comparison.scores["slices"]["sse"] == pytest.approx(RIGHT["sse"])
    assert "'cluster', 'h'" in comparison.notes[0]
    tests = [cv.significance(X, "ward:k=4", truth=SLICES, n_resamples=19, rng=0) for X in (table, CLOUD)]
    assert tests[0].statistic == tests[1].statistic
    assert "'cluster'" in tests[0].notes[0]
    ax = cv.plot(table[["a", "b", "cluster"]], labels=SLICES)
    assert (ax.get_xlabel(), "'cluster'" in ax.get_title("left")) == ("a", True)


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("coding", ["same", "one-hot"])
def test_in_a_dask_frame_whose_partitions_each_hold_few_clusters(monkeypatch, streamed, coding):
    monkeypatch.setattr(parts, "STREAMED_ROWS", 10 if streamed else 1000)
    table = CLOUD.assign(**CODINGS[coding], label=SLICES).sort_values("label", ignore_index=True)
    table["early"] = np.arange(400) < 150  # steady within most partitions, but no copy of the labels
    frame = dd.from_pandas(table, npartitions=8)
    scores = cv.evaluate(frame, frame["label"], indices="sse")
    assert scores["sse"] == pytest.approx(cv.evaluate(table[[*"abcd", "early"]], table.label)["sse"])
    assert "'label'" in scores.notes[0]


def test_it_stays_where_the_user_means_it():
    table = CLOUD.assign(cluster=SLICES)
    cells = table.to_numpy()
    with_it = cv.silhouette(cells, SLICES)
    assert (with_it.value > RIGHT["silhouette"] + 0.1, with_it.notes) == (True, ())
    named = cv.vet(table.assign(town="Oslo"), SLICES, columns=table.columns, indices="silhouette", rng=0)
    assert named.scores["silhouette"] == pytest.approx(with_it.value)
    for metric in (cv.Gower({"cluster": 1}), cv.Gower([1] * 5)):
        assert cv.evaluate(table, SLICES, metric=metric) == cv.evaluate(cells, SLICES, metric="gower")
    assert cv.silhouette(table[["cluster"]], SLICES).value == 1
    assert cv.silhouette(table[["a", "cluster"]], SLICES, metric=cv.Gower({"a": 0})).value == 1


@pytest.mark.parametrize(
    ("column", "labels"),
    [
        (SLICES // 2, SLICES),
        (SLICES == 1, SLICES),
        (SLICES.where(SLICES.index != 201, 9), SLICES),
        (0 * SLICES, 0 * SLICES),
        (SLICES.index, SLICES.index),
    ],
    ids=["coarser", "one flag", "one row differs", "one cluster", "one row each"],
)
def test_columns_that_only_resemble_the_labels_stay(column, labels):
    table = CLOUD.assign(z=column)
    scores = cv.evaluate(table, labels, indices="ssb")
    assert (scores, scores.notes) == (cv.evaluate(table.to_numpy(float), labels, indices="ssb"), ())

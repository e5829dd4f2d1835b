"""The same data in another container, order of rows or coding of labels give the same result."""

import json
from typing import NamedTuple

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import clustervet as cv
from clustervet.cli import main
from clustervet.partitioned import parts

SEEDS = range(12)
METRICS = ("euclidean", "manhattan", "cosine", "sqeuclidean", "chebyshev", "seuclidean")


class Sample(NamedTuple):
    X: np.ndarray
    labels: np.ndarray
    truth: np.ndarray
    metric: str


def drawn(seed):
    """Of any size and unit; some with ties, repeated rows, mostly zeros or noise."""
    rng = np.random.default_rng(seed)
    n, width, k = rng.integers(40, 200), rng.integers(2, 7), rng.integers(2, 6)
    labels = rng.permutation(np.arange(n) % k)
    X = rng.normal(size=(n, width)) + rng.normal(size=(k, width))[labels] * rng.uniform(0, 5)
    X = (X.round(rng.choice([0, 1, 12])) + 0.25) * 2.0 ** rng.integers(-20, 20)
    if seed % 4 == 3:
        X = np.c_[X, np.eye(n)[:, : min(n - 10, 90)] * np.abs(X).max()]
    truth = np.where(rng.random(n) < 0.7, labels, rng.integers(k + 1, size=n))
    return Sample(X, np.where(rng.random(n) < rng.choice([0, 0.1]), -1, labels), truth, METRICS[seed % 6])


def scores(X, labels, truth, metric, indices="all"):
    found = cv.evaluate(X, labels, truth=truth, metric=metric, indices=indices)
    return {**found, "coverage": found.coverage}


def close_to(right):
    return pytest.approx(right, rel=1e-8, abs=0, nan_ok=True)


def frame(X):
    return pd.DataFrame(X).add_prefix("x")


def arrow_backed(X):
    return pa.Table.from_pandas(frame(X)).to_pandas(types_mapper=pd.ArrowDtype)


def in_dask_frames(X, *columns):
    whole = dd.from_pandas(frame(X).assign(labels=columns[0], truth=columns[1]), npartitions=3)
    return whole, whole["labels"], whole["truth"]


def with_its_labels(X, labels, truth):
    table = frame(X).assign(found=labels, known=truth).set_axis(np.arange(len(X))[::-1])
    return table, table.found, table.known


def each(table, column):
    return lambda X, labels, truth: (table(X), column(labels), column(truth))


CONTAINERS = {
    "lists": each(np.ndarray.tolist, np.ndarray.tolist),
    "by columns": each(np.asfortranarray, lambda labels: labels[:, None]),
    "big-endian": each(lambda X: X.astype(">f8"), lambda labels: labels.astype(">i2")),
    "pandas": each(frame, pd.Series),
    "pandas, masked": each(
        lambda X: frame(X).astype("Float64"), lambda labels: pd.Series(labels, dtype="Int8")
    ),
    "pandas, objects": each(
        lambda X: frame(X).astype(object), lambda labels: pd.Series(labels, dtype=object)
    ),
    "pandas, Arrow": each(arrow_backed, lambda labels: arrow_backed(labels).x0),
    "pandas, with its labels": with_its_labels,
    "polars": each(lambda X: pl.from_pandas(frame(X)), pl.Series),
    "Arrow": each(lambda X: pa.Table.from_pandas(frame(X)), pa.array),
    "sparse rows": each(sparse.csr_array, np.asarray),
    "sparse cells": each(sparse.coo_matrix, np.asarray),
    "Dask arrays": each(lambda X: da.from_array(X, (17, 2)), lambda labels: da.from_array(labels, 23)),
    "Dask frames": in_dask_frames,
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_any_container(container):
    for X, labels, truth, metric in map(drawn, SEEDS):
        assert scores(*CONTAINERS[container](X, labels, truth), metric) == close_to(
            scores(X, labels, truth, metric)
        )


@pytest.mark.parametrize("container", ["Dask arrays", "Dask frames"])
def test_streamed_or_refused(container, monkeypatch):
    monkeypatch.setattr(parts, "STREAMED_ROWS", 0)
    indices = ["sse", "calinski_harabasz", "davies_bouldin", "adjusted_rand"]
    for X, labels, truth, metric in map(drawn, SEEDS):
        given = CONTAINERS[container](X, labels, truth)
        if metric in ("euclidean", "cosine", "sqeuclidean"):
            assert scores(*given, metric, indices) == close_to(scores(X, labels, truth, metric, indices))
        else:
            with pytest.raises(cv.InputError, match="compute"):
                scores(*given, metric, indices)


def in_words(labels, rng):
    return np.array([*rng.permutation(["NA", "01", "1", "é", "b 2", "b 10", "None"]), "-1"])[labels]


def renumbered(labels, rng):
    return np.append(rng.choice(10**12, 7, replace=False), -1)[labels]


CODINGS = {
    "renumbered": renumbered,
    "floats": lambda labels, rng: renumbered(labels, rng).astype(float),
    "words": in_words,
    "bytes": lambda labels, rng: np.char.encode(in_words(labels, rng)),
    "StringDType": lambda labels, rng: in_words(labels, rng).astype(np.dtypes.StringDType()),
    "Arrow text": lambda labels, rng: pd.Series(in_words(labels, rng), dtype="string[pyarrow]"),
    "categories": lambda labels, rng: pd.Categorical(in_words(labels, rng)).add_categories("unused"),
    "polars categories": lambda labels, rng: pl.Series(in_words(labels, rng)).cast(pl.Categorical),
}


@pytest.mark.parametrize("coding", CODINGS)
def test_any_coding_of_the_labels_and_order_of_the_rows(coding):
    for seed in SEEDS:
        (X, labels, truth, metric), rng = drawn(seed), np.random.default_rng(seed)
        rows = rng.permutation(len(X))
        coded = (CODINGS[coding](column[rows], rng) for column in (labels, truth))
        assert scores(X[rows], *coded, metric) == close_to(scores(X, labels, truth, metric))


WRITERS = {
    "csv": lambda table, path: table.to_csv(path),
    "european": lambda table, path: table.to_csv(path, sep=";", decimal=",", encoding="cp1252"),
    "R": lambda table, path: table.to_csv(path, sep="\t", index_label=False),
    "Parquet": lambda table, path: table.to_parquet(path),
}


@pytest.mark.parametrize("second_file", [False, True])
@pytest.mark.parametrize("writer", WRITERS)
def test_any_file(writer, second_file, tmp_path, capsys):
    for seed in SEEDS:
        (X, labels, truth, metric), rng = drawn(seed), np.random.default_rng(seed)
        table = frame(X).assign(found=in_words(labels, rng), known=truth)
        table.index = pd.Index([f"r{i}" for i in range(len(X))], name="who")
        WRITERS[writer](
            table.drop(columns=["found"] * second_file).sample(frac=1, random_state=seed), tmp_path / "a"
        )
        WRITERS[writer](table[["found"]], tmp_path / "b")
        options = [
            "--labels",
            str(tmp_path / "b") if second_file else "found",
            "--truth",
            "known",
            "--metric",
            metric,
        ]
        assert main(["score", str(tmp_path / "a"), *options, "--indices", "all", "--json"]) == 0
        found = json.loads(capsys.readouterr().out)
        right = {
            name: value for name, value in scores(X, labels, truth, metric).items() if np.isfinite(value)
        }
        assert {name: (found["scores"] | found)[name] for name in right} == close_to(right)


def mixed(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(3, size=80)
    columns = {
        "amount": rng.normal(size=80) + labels,
        "town": rng.choice(list("abc"), 80),
        "day": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(50, size=80) + 20 * labels, "D"),
        "count": rng.poisson(2 + labels).astype(float),
    }
    return pd.DataFrame(columns).mask(rng.random((80, 4)) < [0, 0.1, 0.1, 0.1]), labels


MIXED = {
    "masked": pd.DataFrame.convert_dtypes,
    "Arrow": lambda table: table.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda table: table.astype(object),
    "dates and categories": lambda table: table.assign(
        day=table.day.dt.date, town=table.town.astype("category")
    ),
    "polars": lambda table: pl.from_pandas(table).with_columns(pl.col("day").cast(pl.Date)),
    "Dask": lambda table: dd.from_pandas(table, npartitions=3),
    "lists": lambda table: table.to_numpy().tolist(),
}


@pytest.mark.parametrize("container", MIXED)
def test_a_mixed_table_in_any_container(container):
    for table, labels in map(mixed, SEEDS):
        found, right = (
            cv.silhouette(X, labels, metric="gower").samples for X in (MIXED[container](table), table)
        )
        assert found == pytest.approx(right)

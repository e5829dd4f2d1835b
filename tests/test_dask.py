"""A real local cluster, with worker processes, gives what one machine does."""

import math
import os
import threading
import time
from unittest.mock import patch

import dask.array as da
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster

import clustervet as cv
from tests import naive

X, LABELS = naive.blobs(0, 60_000, 3, 5)
X, LABELS = X[np.argsort(X[:, 0])] + 1e6, LABELS[np.argsort(X[:, 0])]  # some partitions lack some clusters
LABELS[::50] = -1
TRUTH = np.array(["a", "b", "c"])[(LABELS + (X[:, 1] > 1e6)) % 3]
STREAMED = ["sse", "ssb", "calinski_harabasz", "davies_bouldin", "pbm", "adjusted_mutual_info", "purity"]


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with (
        patch.dict(os.environ),  # Dask sets OMP_NUM_THREADS here too
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def as_arrays():
    return da.from_array(X, (7000, 2)), da.from_array(LABELS, 11_000), TRUTH


def as_frames():
    table = pd.DataFrame(X, columns=list("xyz")).assign(label=LABELS.astype(str), truth=TRUTH)
    frame = dd.from_pandas(pd.concat([table.assign(label="drop"), table], ignore_index=True), npartitions=7)
    frame = frame[frame["label"] != "drop"]  # leaves empty partitions
    return frame[list("xyz")], frame["label"], frame["truth"]


@pytest.mark.parametrize("make", [as_arrays, as_frames])
def test_partitions_merge_exactly(client, make):
    data, labels, truth = make()
    scores, expected = (
        cv.evaluate(data, labels, truth=truth),
        cv.evaluate(X, LABELS, truth=TRUTH, indices=STREAMED),
    )
    assert {name: scores[name] for name in STREAMED} == pytest.approx(dict(expected), rel=1e-11)
    assert (scores.coverage, scores.pairs) == (pytest.approx(expected.coverage), expected.pairs)
    assert scores.clusters["sse"] == pytest.approx(expected.clusters["sse"])
    assert math.isnan(scores["dunn"])
    assert "Dask" in scores.reasons["dunn"]
    assert dict(cv.agreement(truth, labels)) == pytest.approx(dict(cv.agreement(TRUTH, LABELS)))


def test_silhouettes_of_partitions(client):
    data, labels, _ = as_arrays()
    cosine = cv.silhouette(data - 1e6, labels, metric="cosine")
    assert cosine.value == pytest.approx(cv.silhouette(X - 1e6, LABELS, metric="cosine").value, rel=1e-11)
    estimate = cv.silhouette(data, labels, tolerance=0.002, rng=0)
    assert estimate.estimated
    assert estimate.value == pytest.approx(cv.silhouette(X, LABELS).value, abs=0.002)


def test_small_collections_get_every_index(client):
    data, labels, _ = as_arrays()
    assert cv.evaluate(data[::100], labels[::100] % 2) == cv.evaluate(X[::100], LABELS[::100] % 2)


def test_bad_input_names_its_partition(client):
    data, labels, _ = as_arrays()
    with pytest.raises(cv.InputError, match="In partition 8: X is missing"):
        cv.evaluate(da.where(da.arange(len(X))[:, None] == len(X) - 1, np.nan, data), labels)


def analyses():
    few = X[::300]
    null = cv.significance(few, "kmeans", k=3, n_resamples=19, rng=0).null_distribution
    return null.tolist(), cv.compare(few, ["kmeans", "ward"], k=4, rng=0).to_dict()


def test_replicates_and_candidates_run_on_the_workers(client):
    expected, before = analyses(), tasks_done(client)
    with joblib.parallel_config(backend="dask"):
        assert analyses() == expected
    assert tasks_done(client) > before


def test_the_pair_pass_outlives_a_worker(client):
    expected, before = dict(cv.evaluate(X, LABELS)), tasks_done(client)
    victim = psutil.Process(next(iter(client.run(lambda: psutil.Process().pid).values())))

    def stop_midway():
        deadline = time.monotonic() + 60
        while tasks_done(client) < before + 3 and time.monotonic() < deadline:
            time.sleep(0.01)
        victim.kill()

    stopper = threading.Thread(target=stop_midway)
    stopper.start()
    with joblib.parallel_config(backend="dask"):
        scores = dict(cv.evaluate(X, LABELS))
    assert not stopper.is_alive()
    assert scores == expected


def tasks_done(client):
    return client.run_on_scheduler(
        lambda dask_scheduler: sum(
            prefix.state_counts["memory"] for prefix in dask_scheduler.task_prefixes.values()
        )
    )

"""clustervet among other code: forks, threads, joblib workers, read-only folders and Ctrl-C."""

import multiprocessing
import os
import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import joblib
import matplotlib as mpl
import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_info, threadpool_limits

import clustervet as cv
from clustervet.runtime import progress
from clustervet.runtime.blocks import thread_count
from tests import naive

X, LABELS = naive.blobs(0, 3000)
posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def scores(_=None):
    return dict(cv.evaluate(X, LABELS))


@posix
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_after_a_fork():
    expected, context = scores(), multiprocessing.get_context("fork")
    child = context.Process(target=lambda: os._exit(scores() != expected), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_from_several_threads():
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(scores, range(12))) == [scores()] * 12


def test_a_joblib_worker_keeps_to_its_share(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)

    def work(X, labels):
        return thread_count(), dict(cv.evaluate(X, labels))

    results = joblib.Parallel(2)(joblib.delayed(work)(X, LABELS) for _ in range(2))
    assert results == [(max(joblib.cpu_count() // 2, 1), scores())] * 2


def test_the_callers_state_is_left_alone(tmp_path):
    data, labels = X[:200].copy(), LABELS[:200].copy()
    unsorted = sparse.csr_array(
        (np.ones(400), np.tile([40, 3], 200) + labels.repeat(2), np.arange(0, 401, 2))
    )
    data.flags.writeable = labels.flags.writeable = False

    def state():
        legacy = repr(np.random.get_state())  # noqa: NPY002
        return random.getstate(), legacy, dict.copy(mpl.rcParams), unsorted.indices.tolist()

    before = state()
    cv.vet(data, labels, truth=labels, clusterer="kmeans").save(tmp_path / "report.html")
    cv.evaluate(unsorted, labels, metric="cosine", indices="all")
    cv.metrics.silhouette_score(data, labels, sample_size=100)
    assert state() == before


def test_a_memory_map_is_read_in_place(tmp_path):
    np.save(tmp_path / "X.npy", X)
    assert dict(cv.evaluate(np.load(tmp_path / "X.npy", mmap_mode="r"), LABELS)) == scores()


def test_with_no_folder_to_cache_in():
    # Root can write anywhere, so Numba is left only a locator that finds no folder.
    env = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    code = "import clustervet as cv; print(cv.agreement([0, 0, 1], [0, 1, 1], indices='rand').pairs.f00)"
    assert subprocess.check_output([sys.executable, "-c", code], env=env).strip() == b"1"


def test_importing_loads_nothing_heavy():
    code = "import sys, clustervet as cv; print(*sys.modules); cv.silhouette([0, 1, 5], [0, 0, 1]); print(*sys.modules)"
    first, later = (
        set(line.split())
        for line in subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    )
    assert "numpy" not in first
    assert not later & {"sklearn", "pandas", "matplotlib"}


@posix
def test_ctrl_c_ends_long_work():
    data, labels = naive.blobs(0, 500_000)  # a minute of work
    scores()
    # Ctrl-C's handler on a timer, which repeats since Python drops an interrupt that lands in a finalizer.
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.5, 5)
    try:
        with pytest.raises(KeyboardInterrupt):
            cv.evaluate(data, labels, indices="dunn")
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    assert scores()["dunn"] > 0


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_on_a_terminal(terminal, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    scores()
    assert ("Distances" in capsys.readouterr().err) == terminal


def test_replicates_leave_the_libraries_their_threads():
    def fit(seed):
        return cv.significance(X[:200], KMeans(3, n_init=1), null="uniform", n_resamples=40, rng=seed).pvalue

    KMeans(3, n_init=1).fit(X)
    with threadpool_limits(2):
        expected = [fit(0), fit(1)]
        assert {library["num_threads"] for library in threadpool_info()} == {2}
        with ThreadPoolExecutor(2) as pool:
            assert list(pool.map(fit, range(2))) == expected


def test_seeds_as_scipy_takes_them():
    assert cv.choose_k(X[:100], "kmeans", k=[3], gap=False, rng=np.random.RandomState(0)).k == 3
    with pytest.raises(cv.InputError, match="rng must be"):
        cv.tendency(X, rng="a")


@pytest.mark.parametrize("backend", ["loky", "multiprocessing"])
def test_replicates_are_the_same_on_any_backend(backend):
    def draws():
        return cv.significance(
            X[:100], "kmeans", k=3, null="uniform", n_resamples=9, rng=0
        ).null_distribution.tolist()

    expected = draws()
    with joblib.parallel_config(backend=backend):
        assert draws() == expected

"""Every public function is called in one way."""

import inspect
import json
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline

import clustervet as cv
from clustervet.cli import main
from clustervet.display import plain

FUNCTIONS = {name: own for name in dir(cv) if inspect.isfunction(own := getattr(cv, name))}
METRICS = {f"metrics.{name}": getattr(cv.metrics, name) for name in cv.metrics.__all__}

GROUPS = np.arange(90) % 3
X = np.random.default_rng(0).normal(size=(90, 2)) + np.array([[0, 0], [7, 0], [0, 7]])[GROUPS]
FEATURES = pd.DataFrame(X.round(3), columns=["a", "b"])
COLUMNS = {"found": np.where(X[:, 1] > 7, 3, GROUPS), "known": GROUPS, "count": 1 + np.arange(90) % 2}
# Enough rows that the indices of pairs are estimated from samples.
CLOUD = np.random.default_rng(0).normal(size=(8200, 2))
HALVES = CLOUD[:, 0] > 0


def parameters(function):
    return inspect.signature(function).parameters


def answer(result):
    if hasattr(result, "figure"):
        return [points.get_offsets().tolist() for points in result.collections]
    return plain(result)


def test_an_argument_has_one_default():
    defaults = defaultdict(lambda: defaultdict(set))
    for name, function in (FUNCTIONS | {"scorer": cv.metrics.scorer}).items():
        for argument in parameters(function).values():
            if argument.default is not argument.empty:
                defaults[argument.name][argument.default].add(name)
    assert {name: values for name, values in defaults.items() if len(values) > 1} == {
        # A p-value needs more draws than a mean does.
        "n_resamples": {199: {"significance"}, 99: {"tendency"}, 50: {"stability", "hierarchy"}},
        # None stands for a default that depends on the other arguments.
        "max_rows": {2000: {"significance", "stability"}, None: {"choose_k"}},
        "index": {"silhouette": {"scorer"}, None: {"significance"}},
    }


def test_released_positions_stay():
    positional = {
        name: " ".join(one.name for one in parameters(function).values() if one.kind < one.KEYWORD_ONLY)
        for name, function in FUNCTIONS.items()
    }
    assert positional == {
        **dict.fromkeys(["evaluate", "merge", "separation", "silhouette", "vet"], "X labels"),
        **dict.fromkeys(["choose_k", "significance", "stability"], "X clusterer"),
        "agreement": "truth labels",
        "compare": "X candidates",
        "hierarchy": "X tree",
        "plot": "result kind",
        "recheck": "X labels X_new",
        "register_index": "direction range",
        "tendency": "X",
    }


class Dice(BaseEstimator):
    """A clusterer and a transformer that leave everything to chance, and can only be fitted anew."""

    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, X, y=None):
        return self

    def fit_transform(self, X, y=None):
        return np.random.default_rng(self.random_state).permutation(X)

    def fit_predict(self, X, y=None):
        return np.random.default_rng(self.random_state).integers(2, size=len(X))


# Where a function draws random numbers at all, its call here makes it do so.
CALLS = {
    "agreement": lambda f: f(GROUPS, COLUMNS["found"]),
    "choose_k": lambda f: f(X, "kmeans", k=[2, 3]),
    "compare": lambda f: f(X, {"dice": Dice(), "mine": GROUPS}).difference("dice", "mine"),
    "evaluate": lambda f: f(CLOUD, HALVES, indices="c_index"),
    "hierarchy": lambda f: f(CLOUD[:200], "ward", support=True, n_resamples=9),
    "merge": lambda f: f(X, COLUMNS["found"]),
    "plot": lambda f: f(CLOUD, labels=HALVES),
    "recheck": lambda f: f(X, GROUPS, X + 0.5),
    "separation": lambda f: f(X, COLUMNS["found"]),
    "significance": lambda f: f(X, "kmeans", k=3, n_resamples=3),
    "silhouette": lambda f: f(CLOUD, HALVES, metric="chebyshev", tolerance=0.1),
    "stability": lambda f: f(X, "kmeans", k=4, n_resamples=3, max_rows=80),
    "tendency": lambda f: f(X),
    "vet": lambda f: f(X, GROUPS),
    "metrics.scorer": lambda f: f()(make_pipeline(Dice(), Dice()), X),
    "metrics.silhouette_score": lambda f: f(X, GROUPS, sample_size=30),
}


@pytest.mark.parametrize("name", sorted({*FUNCTIONS, *METRICS} - {"register_index"}))
def test_the_same_call_gives_the_same_answer(name):
    function = (FUNCTIONS | METRICS)[name]
    first = X if "X" in parameters(function) else COLUMNS["found"]
    call = CALLS[name] if name in FUNCTIONS else CALLS.get(name, lambda f: f(first, GROUPS))
    assert answer(call(function)) == answer(call(function))


def test_no_seed_draws_afresh():
    assert cv.tendency(X, rng=None).hopkins != cv.tendency(X, rng=None).hopkins


@pytest.mark.parametrize(
    ("command", "call"),
    [
        ("report --labels found", lambda: cv.vet(FEATURES, COLUMNS["found"])),
        ("score --labels found", lambda: cv.evaluate(FEATURES, COLUMNS["found"])),
        ("merge --labels found", lambda: cv.merge(FEATURES, COLUMNS["found"])),
        ("tendency --features a,b", lambda: cv.tendency(FEATURES)),
        ("hierarchy --features a,b --support", lambda: cv.hierarchy(FEATURES, support=True)),
        (
            "choose-k --features a,b --algorithm gmm -k 1-4",
            lambda: cv.choose_k(FEATURES, "gmm", k=[1, 2, 3, 4]),
        ),
        (
            "compare --features a,b --algorithm gmm(k=7) --algorithm gmm(k=9)",
            lambda: cv.compare(FEATURES, ["gmm(k=7)", "gmm(k=9)"]),
        ),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else "",
)
def test_the_command_line_gives_the_same_answer(command, call, tmp_path, capsys):
    FEATURES.assign(found=COLUMNS["found"]).to_csv(tmp_path / "t.csv", index=False)
    assert main([*command.split(), str(tmp_path / "t.csv"), "--json"]) == 0
    printed, returned = json.loads(capsys.readouterr().out), call().to_dict()
    assert fractions(returned)
    assert fractions({key: printed[key] for key in returned}) == pytest.approx(fractions(returned))


def fractions(value):
    """The figures in plain data. Labels and rows may go by other names in a file."""
    if isinstance(value, dict | list):
        return [x for item in (value.values() if isinstance(value, dict) else value) for x in fractions(item)]
    return [value] if isinstance(value, float) else []


# Each call takes a table, and `c`, which gives a column's name or its values.
BY_NAME = {
    "compare": lambda X, c: cv.compare(X, {"x": c("found"), "y": "ward:k=2"}, truth=c("known")),
    "evaluate": lambda X, c: cv.evaluate(X, c("found"), truth=c("known"), sample_weight=c("count")),
    "hierarchy": lambda X, c: cv.hierarchy(X, truth=c("known")),
    "merge": lambda X, c: cv.merge(X, c("found"), sample_weight=c("count")),
    "plot": lambda X, c: cv.plot(X, labels=c("found")),
    "recheck": lambda X, c: cv.recheck(X, c("found"), X, new_labels=c("found")),
    "separation": lambda X, c: cv.separation(X, c("found")),
    "significance": lambda X, c: [
        cv.significance(X, given, truth=c("known"), unknown_class=unknown, n_resamples=3)
        for given in ("ward:k=2", c("known"))
        for unknown in (None, 0)
    ],
    "silhouette": lambda X, c: cv.silhouette(X, c("found"), sample_weight=c("count")),
    "stability": lambda X, c: cv.stability(X, "kmeans", labels=c("found"), n_resamples=2),
    "vet": lambda X, c: cv.vet(X, c("found"), truth=c("known"), sample_weight=c("count")).clusters,
}


def as_kind(frame, kind):
    if kind == "anndata":
        obs = frame.drop(columns=["a", "b"]).rename(index=str)
        return pytest.importorskip("anndata").AnnData(FEATURES.to_numpy(), obs)
    return pytest.importorskip("polars").from_pandas(frame) if kind == "polars" else frame


@pytest.mark.parametrize("kind", ["pandas", "polars", "anndata"])
@pytest.mark.parametrize(
    "name", sorted({*FUNCTIONS} - {"agreement", "choose_k", "register_index", "tendency"})
)
def test_a_column_goes_by_its_name(name, kind):
    used = {}
    expected = answer(BY_NAME[name](FEATURES, lambda column: used.setdefault(column, COLUMNS[column])))
    named = answer(BY_NAME[name](as_kind(FEATURES.assign(**used), kind), str))
    assert fractions(expected)
    assert fractions(named) == pytest.approx(fractions(expected))


@pytest.mark.parametrize("name", [name for name, function in METRICS.items() if "X" in parameters(function)])
def test_the_metrics_take_a_name_too(name):
    assert METRICS[name](FEATURES.assign(known=GROUPS), "known") == pytest.approx(
        METRICS[name](FEATURES, GROUPS)
    )


def test_a_streamed_frame_takes_names(monkeypatch):
    monkeypatch.setattr("clustervet.partitioned.parts.STREAMED_ROWS", 10)
    table = FEATURES.assign(found=COLUMNS["found"], known=GROUPS)
    lazy = pytest.importorskip("dask.dataframe").from_pandas(table, npartitions=2)
    streamed, whole = (cv.evaluate(own, "found", truth="known") for own in (lazy, table))
    assert "dunn" in streamed.reasons
    assert (streamed["sse"], streamed["rand"]) == pytest.approx((whole["sse"], whole["rand"]))


def test_noise_goes_by_any_label():
    labels = np.where(np.arange(90) < 9, "none", GROUPS)
    result = cv.stability(X, "kmeans", labels=labels, noise_label="none", n_resamples=2)
    assert result.clusters["cluster"].tolist() == ["0", "1", "2"]
    legend = cv.plot(X, labels=labels, noise_label="none").get_legend()
    assert "noise" in [text.get_text() for text in legend.get_texts()]

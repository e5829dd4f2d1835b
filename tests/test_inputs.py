"""Types, graphs, metrics and magnitudes that could be scored without error, and wrongly."""

import datetime as dt
import math
from decimal import Decimal

import dask
import dask.dataframe as dd
import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from scipy.spatial import distance
from sklearn import metrics as theirs
from sklearn.cluster import HDBSCAN
from sklearn.neighbors import kneighbors_graph

import clustervet as cv
from clustervet.analyses.nulls.sparse import shuffled_sparse
from clustervet.partitioned import parts
from clustervet.spaces import as_space

GROUPS = np.arange(300) % 3
X = np.random.default_rng(0).normal(size=(300, 3)) + 8 * np.eye(3)[GROUPS]
D = distance.squareform(distance.pdist(X))
SILHOUETTE = theirs.silhouette_score(X, GROUPS)
DAYS = np.random.default_rng(1).integers(20, size=300) + 100 * GROUPS
DATES = [dt.date(2020, 1, 1) + dt.timedelta(int(day)) for day in DAYS]


def arrow(values, kind=None):
    return pd.arrays.ArrowExtensionArray(pa.array(values, kind))


@pytest.fixture
def merged():
    """A Dask frame whose order of rows differs from run to run."""
    table = pd.DataFrame(np.tile(X, (20, 1)), columns=list("abc")).rename_axis("id").reset_index()
    labels = pd.DataFrame({"id": table.id, "label": np.tile(GROUPS, 20)}).sample(frac=1, random_state=0)
    with dask.config.set(scheduler="threads", num_workers=4):
        yield dd.from_pandas(table, npartitions=8).merge(dd.from_pandas(labels, npartitions=8, sort=False))


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("cut", [lambda frame: frame, lambda frame: frame.repartition(npartitions=3)])
def test_rows_keep_their_labels_after_a_dask_merge(merged, monkeypatch, streamed, cut):
    monkeypatch.setattr(parts, "STREAMED_ROWS", 10 if streamed else 10**5)
    scores = cv.evaluate(
        cut(merged[list("abc")]), merged["label"], truth=merged["id"] % 3, indices=["sse", "rand"]
    )
    assert dict(scores) == pytest.approx({"sse": 20 * cv.evaluate(X, GROUPS)["sse"], "rand": 1})


def test_the_other_functions_pair_them_too(merged):
    few, weights = merged[merged["id"] < 300], 0 * merged["a"] + 2
    assert cv.agreement(merged["id"] % 3, merged["label"])["rand"] == 1
    assert cv.agreement(merged["id"] % 3, merged["label"], sample_weight=weights)["rand"] == 1
    assert cv.vet(few[list("abc")], few["label"], rng=0).scores["silhouette"] == pytest.approx(SILHOUETTE)
    comparison = cv.compare(few[list("abc")], {"given": few["label"]}, indices="silhouette")
    assert comparison.scores["given"]["silhouette"] == pytest.approx(SILHOUETTE)
    assert cv.hierarchy(few[list("abc")], "ward", truth=few["label"])["hierarchical_f"] == 1


def test_arrays_of_separate_shuffles_are_refused(merged):
    def sse(frame):
        arrays = (part.to_dask_array(lengths=True) for part in (frame[list("abc")], frame["label"]))
        return cv.evaluate(*arrays, indices="sse")["sse"]

    with pytest.raises(cv.InputError, match=r"separate Dask shuffles.*persist"):
        sse(merged)
    assert sse(merged.persist()) == pytest.approx(20 * cv.evaluate(X, GROUPS)["sse"])


AMOUNTS = {
    "dates": DATES,
    "Arrow dates": arrow(DATES),
    "datetime objects": pd.Series([dt.datetime.combine(day, dt.time(9)) for day in DATES], dtype=object),
    "Arrow timestamps": arrow(pd.to_datetime(DATES)),
    "periods": pd.PeriodIndex(DATES, freq="D"),
    "duration objects": pd.Series([dt.timedelta(int(day)) for day in DAYS], dtype=object),
    "times of day": [dt.time(*divmod(int(day), 60)) for day in DAYS],
    "Arrow times": arrow([dt.time(*divmod(int(day), 60)) for day in DAYS]),
    "decimals": [Decimal(int(day)) for day in DAYS],
    "decimals among integers": [Decimal(int(day)) if day % 2 else int(day) for day in DAYS],
    "Arrow decimals": arrow([Decimal(int(day)) for day in DAYS], pa.decimal128(9, 2)),
    "huge": (DAYS - 110) * 1.5e306,
}


@pytest.mark.parametrize("gap", [False, True])
@pytest.mark.parametrize("kind", AMOUNTS)
def test_gower_takes_times_and_decimals_as_numbers(kind, gap):
    def samples(column):
        column = pd.Series(column).where(np.arange(300) >= gap)
        return cv.silhouette(pd.DataFrame({"x": X[:, 0], "when": column}), GROUPS, metric="gower").samples

    assert samples(AMOUNTS[kind]) == pytest.approx(samples(DAYS))


def test_gower_ranks_arrows_ordered_categories():
    ranks = arrow(pa.DictionaryArray.from_arrays(DAYS, list(map(str, range(220))), ordered=True))
    assert cv.silhouette(pd.Series(ranks), GROUPS, metric="gower").value == pytest.approx(
        cv.silhouette(DAYS, GROUPS).value
    )


def test_arrow_decimals_are_features_under_any_metric():
    table = pd.DataFrame({"price": AMOUNTS["Arrow decimals"], "x": X[:, 0]})
    right = theirs.silhouette_score(np.c_[DAYS, X[:, 0]], GROUPS)
    assert cv.vet(table, GROUPS, rng=0).scores["silhouette"] == pytest.approx(right)


@pytest.mark.parametrize(
    "holder", [arrow, lambda values: pd.arrays.FloatingArray(values, np.zeros(300, bool))]
)
def test_a_nan_that_is_no_null_is_one_missing_cell(holder):
    values = np.r_[np.nan, DAYS[1:]]
    plain, other = (pd.DataFrame({"x": X[:, 0], "y": column}) for column in (values, holder(values)))
    assert cv.evaluate(other, GROUPS, metric="gower") == pytest.approx(
        cv.evaluate(plain, GROUPS, metric="gower"), nan_ok=True
    )
    for metric in ("euclidean", "hamming"):
        with pytest.raises(cv.InputError, match="missing a value at row 0, column 'y'"):
            cv.evaluate(other, GROUPS, metric=metric)


@pytest.mark.parametrize(("cells", "cause"), [([[1]] * 300, "lists"), ([*DATES[1:], "never"], "mixes times")])
def test_gower_refuses_cells_that_have_no_difference(cells, cause):
    with pytest.raises(cv.InputError, match=f"'odd' .*{cause}"):
        cv.evaluate(pd.DataFrame({"x": X[:, 0], "odd": cells}), GROUPS, metric="gower")


NEIGHBOURS = kneighbors_graph(X, 10, mode="distance").toarray()
KARATE = nx.karate_club_graph()
GRAPHS = {
    "adjacency": (NEIGHBOURS + NEIGHBOURS.T) > 0,
    "neighbour distances": np.maximum(NEIGHBOURS, NEIGHBOURS.T),
    "one-way neighbours": NEIGHBOURS,
    "within a radius": D * (D < 12),
    "cliques": (GROUPS[:, None] == GROUPS) - np.eye(300),
    "similarities": np.exp(-D / 5) - np.eye(300),
    "condensed": distance.squareform(np.maximum(NEIGHBOURS, NEIGHBOURS.T)),
    "sparse": sparse.csr_array(NEIGHBOURS + NEIGHBOURS.T),
    "karate": nx.to_pandas_adjacency(KARATE),
    "two triangles": nx.to_numpy_array(nx.barbell_graph(3, 0)),
    "networkx": KARATE,
}


@pytest.mark.parametrize("name", GRAPHS)
def test_a_graph_is_not_taken_for_distances(name):
    with pytest.raises(cv.InputError, match=r"graph.*shortest_path"):
        as_space(GRAPHS[name], "precomputed")


@pytest.mark.parametrize(
    ("name", "metric"),
    [("networkx", "euclidean"), ("networkx", "gower"), ("sparse", "cosine"), ("karate", "euclidean")],
)
def test_a_graph_is_not_taken_for_features(name, metric):
    with pytest.raises(cv.InputError, match=r"graph.*shortest_path"):
        as_space(GRAPHS[name], metric)


def test_the_cure_for_a_graph_works():
    paths = shortest_path(nx.to_numpy_array(KARATE), directed=False, unweighted=True)
    clubs = [club for _, club in KARATE.nodes(data="club")]
    right = theirs.silhouette_score(paths, clubs, metric="precomputed")
    assert cv.silhouette(paths, clubs, metric="precomputed").value == pytest.approx(right)


def gower_with_gaps(rng, n):
    answers = np.where(rng.random((n, 4)) < [0, 0.25, 0.25, 0.25], np.nan, rng.integers(2, size=(n, 4)))
    return as_space(answers, "gower").block(np.arange(n), np.arange(n))


DISTANCES = {
    "repeated rows": lambda rng, n: distance.pdist(rng.integers(2, size=(n, 2))),
    "rounded": lambda rng, n: distance.pdist(rng.normal(size=(n, 2))).round(),
    "squared": lambda rng, n: distance.pdist(rng.lognormal(size=(n, 2)), "sqeuclidean"),
    "cosine": lambda rng, n: distance.pdist(rng.normal(size=(n, 3)), "cosine"),
    "mostly the greatest": lambda rng, n: distance.pdist(rng.random((n, 40)) < 0.05, "jaccard"),
    "Bray-Curtis": lambda rng, n: distance.pdist(rng.lognormal(size=(n, 5)) ** 2, "braycurtis"),
    "arbitrary": lambda rng, n: rng.random(math.comb(n, 2)),
    "Gower with gaps": gower_with_gaps,
}


@pytest.mark.parametrize("n", [8, 30, 200])
@pytest.mark.parametrize("name", DISTANCES)
def test_distances_with_zeros_or_no_triangle_inequality_are_not_taken_for_graphs(name, n):
    for seed in range(10):
        assert as_space(DISTANCES[name](np.random.default_rng(seed), n), "precomputed").n == n


@pytest.mark.parametrize("holder", [list, pd.Series])
@pytest.mark.parametrize("kind", [frozenset, set, list, tuple])
def test_groups_of_members_beside_a_table_are_refused_with_a_cure(kind, holder):
    first, second = ([kind(group) for group in groups] for groups in (["abc", "de"], ["ad", "bce"]))
    with pytest.raises(cv.InputError, match="groups of members"):
        cv.evaluate([0, 9], holder(first))
    cured = (
        pd.Series({member: i for i, group in enumerate(groups) for member in group}).sort_index()
        for groups in (first, second)
    )
    assert cv.agreement(*cured)["rand"] == cv.agreement(holder(first), holder(second))["rand"] == 0.4


def test_a_set_that_each_row_carries_is_a_label():
    assert cv.agreement([frozenset("ab")] * 2 + [frozenset("c")], [5, 5, 7])["rand"] == 1


@pytest.mark.parametrize("name", ["seuclidean", "mahalanobis", "cityblock", "canberra"])
def test_scipys_functions_give_what_their_names_do(name):
    rows = np.argsort(GROUPS)  # so that a block of rows is unlike the whole
    right = theirs.silhouette_score(
        distance.squareform(distance.pdist(X, name)), GROUPS, metric="precomputed"
    )
    assert cv.silhouette(X[rows], GROUPS[rows], metric=getattr(distance, name)).value == pytest.approx(right)
    assert cv.metrics.silhouette_score(X, GROUPS, metric=getattr(distance, name)) == pytest.approx(right)


def test_a_function_that_only_shares_a_name_with_scipys_is_called_as_it_is():
    def mahalanobis(u, v):
        return math.dist(u, v)

    assert cv.silhouette(X, GROUPS, metric=mahalanobis).value == pytest.approx(SILHOUETTE)


@pytest.mark.filterwarnings("ignore:Data was converted to boolean")
@pytest.mark.parametrize(
    "metric", ["dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule", "jaccard", "seuclidean"]
)
@pytest.mark.parametrize("sample", [{}, {"sample_size": 60, "random_state": 0}])
def test_stand_ins_on_counts_and_fractions(metric, sample):
    counts = np.random.default_rng(0).poisson(np.tile(0.4 + 3 * np.eye(3), 4)[GROUPS])
    for table in (counts, counts / 7):
        right = theirs.silhouette_score(table, GROUPS, metric=metric, **sample)
        assert cv.metrics.silhouette_score(table, GROUPS, metric=metric, **sample) == pytest.approx(right)


def test_jensen_shannon_of_proportional_rows():
    rng = np.random.default_rng(0)
    table = rng.random((3, 7))[GROUPS] * rng.uniform(1, 9, (300, 1))
    assert cv.silhouette(table, GROUPS, metric="jensenshannon").value == pytest.approx(1, abs=1e-6)
    with pytest.raises(cv.InputError, match="rows"):
        cv.silhouette(table * (np.arange(300) > 0)[:, None], GROUPS, metric="jensenshannon")


SPELLINGS = {
    "integers": lambda labels: labels,
    "floats": lambda labels: labels.astype(float),
    "text": lambda labels: labels.astype(str),
    "text of floats": lambda labels: labels.astype(float).astype(str),
    "bytes": lambda labels: labels.astype("S"),
    "a list of bytes": lambda labels: labels.astype("S").tolist(),
    "StringDType": lambda labels: labels.astype(np.dtypes.StringDType()),
    "categories": pd.Categorical,
    "big-endian": lambda labels: labels.astype(">f8"),
    "a big-endian series": lambda labels: pd.Series(labels.astype(">i4")),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_noise_in_any_spelling_with_hdbscans_other_marks(spelling):
    labels = np.r_[-1, -1, -2, -2, -3, -3, GROUPS[6:]]
    given = SPELLINGS[spelling](labels)
    scores = cv.evaluate(X, given)
    assert (scores["silhouette"], scores.coverage) == pytest.approx(
        (theirs.silhouette_score(X[6:], GROUPS[6:]), 0.98)
    )
    assert "-2 or -3 count as noise" in scores.notes[0]
    kept = cv.evaluate(X, given, noise_label=None)
    assert (kept["silhouette"], kept.notes) == (pytest.approx(theirs.silhouette_score(X, labels)), ())
    as_one = theirs.silhouette_score(X, labels.clip(-1))
    assert cv.evaluate(X, given, noise="cluster")["silhouette"] == pytest.approx(as_one)
    assert cv.metrics.silhouette_score(X, given) == pytest.approx(kept["silhouette"])


def test_hdbscans_own_labels_in_each_result():
    labels = HDBSCAN(20, copy=True).fit_predict(np.r_[[[np.nan] * 3] * 9, X[9:]])
    report = cv.vet(X, labels, rng=0)
    assert report.k == 3
    for result in (report, cv.silhouette(X, labels), cv.compare(X, [labels], indices="sse")):
        assert "labelled -3 count as noise" in " ".join(repr(result).split())


@pytest.mark.parametrize("kind", [int, str])
def test_labels_that_hdbscan_cannot_give_are_clusters(kind):
    assert cv.silhouette(X, (GROUPS - 4).astype(kind)).value == pytest.approx(SILHOUETTE)


def test_the_advice_for_missing_classes_works():
    truth = pd.Series(GROUPS).where(np.arange(300) < 60)
    with pytest.raises(cv.InputError, match=r"rows pd.notna\(truth\)") as refusal:
        cv.agreement(truth, GROUPS)
    assert "-1" not in str(refusal.value)
    assert cv.agreement(truth[pd.notna(truth)], GROUPS[pd.notna(truth)])["adjusted_rand"] == 1


@pytest.mark.parametrize("income", [DAYS * 1.5, GROUPS * 2, pd.array([None, *DAYS[1:]], "Int64")])
def test_numeric_context_describes_by_its_means(income):
    table = pd.DataFrame(X).assign(income=income, member=GROUPS == 2)
    traits = cv.vet(table, GROUPS * 1, context=["income", "member"], rng=0).evidence.traits
    found = {trait.column: trait for trait in traits if trait.cluster == 2}
    assert found["member"].level == "True"
    assert (found["income"].level, found["income"].inside) == (
        None,
        pytest.approx(table.income[GROUPS == 2].mean()),
    )


def test_the_sparse_shuffle_keeps_each_columns_values():
    rng = np.random.default_rng(0)
    table = (rng.random((320, 60)) < np.geomspace(0.002, 1, 60)) * rng.random((320, 60))
    drawn = shuffled_sparse(sparse.csr_array(table), rng, fill_rows=False).toarray()
    assert (np.sort(drawn, axis=0) == np.sort(table, axis=0)).all()
    assert (drawn != table).any(axis=0)[10:].all()
    assert shuffled_sparse(sparse.eye_array(50, format="csr"), rng, fill_rows=True).sum(axis=1).all()


def test_the_sparse_shuffle_is_no_easier_to_beat_than_chance():
    tables = (sparse.csr_array(np.random.default_rng(seed).random((300, 400)) < 0.08) for seed in range(8))
    effects = [
        cv.significance(S, "kmeans:k=3,n_init=1", null="shuffle", n_resamples=19, rng=0).effect_size
        for S in tables
    ]
    assert abs(np.mean(effects)) < 1.2


@pytest.mark.parametrize("unit", [1e200, 1e-200, 1.5e307])
def test_significance_and_ranking_in_any_unit(unit):
    right, scaled = (cv.significance(X * u, "kmeans:k=3", n_resamples=39, rng=0) for u in (1, unit))
    assert (scaled.pvalue, scaled.failed) == (right.pvalue, 0)
    assert scaled.effect_size == pytest.approx(right.effect_size, rel=0.2)
    assert "beyond the range of floats" in scaled.notes[0]
    assert cv.compare(X * unit, {"two": GROUPS > 0, "three": GROUPS}, indices="sse").best == "three"


@pytest.mark.parametrize("unit", [1e-200, 1.5e307])
@pytest.mark.parametrize(
    "metric", ["sqeuclidean", "cosine", "gower", "chebyshev", "canberra", "seuclidean", "mahalanobis"]
)
def test_any_metric_in_any_unit(metric, unit):
    right = cv.silhouette(X, GROUPS, metric=metric).value
    assert cv.evaluate(X * unit, GROUPS, metric=metric)["silhouette"] == pytest.approx(right)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan", "seuclidean"])
def test_one_cell_of_1e308_does_not_flatten_the_other_rows(metric):
    def samples(size):
        return cv.silhouette(np.r_[[[size, 0, 0]], X[1:]], GROUPS, metric=metric).samples

    assert samples(1e308) == pytest.approx(samples(1e20), abs=1e-9)


def test_a_report_on_cells_of_1e308():
    report = cv.vet(X[:, :2] * 1.5e307, GROUPS, rng=0)
    assert (report.verdict.status, report.evidence.failures) == ("supported", {})
    assert "<img" in report.to_html()


def test_intervals_stay_within_the_range():
    assert cv.silhouette([0, 0.1, 50, 50.1], [0, 0, 1, 1], tolerance=0.1).interval == (
        pytest.approx(0.898, abs=1e-3),
        1,
    )
    comparison = cv.compare(
        [0, 1, 2, 9, 10], {"a": [0, 0, 0, 1, 1], "b": [0, 1, 0, 1, 0]}, truth=[0, 0, 0, 1, 1]
    )
    assert comparison.difference("a", "b", "rand", level=0.999).interval[1] == 1

"""Pipelines are judged in the columns that their clusterer sees, and estimators get the matrix that they ask for."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn import config_context
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.cluster import DBSCAN, AffinityPropagation, KMeans, SpectralClustering
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.manifold import TSNE, Isomap
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import clustervet as cv
from clustervet.clusterers import through_pipeline

GROUPS = np.arange(240) % 2
RAW = (np.random.default_rng(0).normal(size=(240, 3)) + np.outer(GROUPS, [9, 9, 0])) * [1, 1, 1000]
SCALED = StandardScaler().fit_transform(RAW)
KMEANS = KMeans(2, n_init=3, random_state=0)
PIPELINE = make_pipeline(StandardScaler(), KMEANS)
FEW = {"n_resamples": 19, "rng": 0}
ROWS = [(np.arange(240), np.arange(240))]


class Shrink(TransformerMixin, BaseEstimator):
    """Has no state, so scikit-learn cannot tell that it was fitted."""

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X / [1, 1, 1000]


@pytest.mark.parametrize(
    "pipeline",
    [
        PIPELINE,
        make_pipeline(StandardScaler(copy=False), "passthrough", KMEANS),
        make_pipeline(make_pipeline(Shrink(), SimpleImputer()), PIPELINE),
    ],
)
def test_significance_is_as_if_scaled_first(pipeline):
    table = RAW.copy()
    found, right = cv.significance(table, pipeline, **FEW), cv.significance(SCALED, KMEANS, **FEW)
    assert (found.statistic, found.pvalue, found.significant) == (pytest.approx(right.statistic), 0.05, True)
    assert found.null_distribution.mean() == pytest.approx(right.null_distribution.mean(), rel=0.05)
    assert "StandardScaler" in found.notes[0]
    assert (table == RAW).all()


def test_parameters_reach_every_step():
    pipeline = make_pipeline(StandardScaler(), PCA(3), KMeans(7, n_init=3))
    found = cv.significance(RAW, pipeline, k=2, pca__n_components=1, **FEW)
    assert found.statistic == pytest.approx(cv.evaluate(PCA(1).fit_transform(SCALED), GROUPS)["sse"])


@pytest.mark.parametrize(
    "null",
    [
        {"bounds": (RAW.min(axis=0), RAW.max(axis=0))},
        {"null": lambda rng: rng.random(RAW.shape) * [1, 1, 1000]},
    ],
)
def test_a_null_in_the_raw_columns_goes_through_the_pipeline(null):
    halved_cube = 240 * (1 / 4 + 1 + 1)  # the SSE of a standardised cube, cut across one side
    assert cv.significance(RAW, PIPELINE, **null, **FEW).null_distribution.mean() == pytest.approx(
        halved_cube, rel=0.05
    )


@pytest.mark.parametrize(
    ("steps", "params"),
    [
        ([TSNE(), KMEANS], {}),
        ([Isomap(), KMEANS], {}),
        ([FunctionTransformer(pairwise_distances), DBSCAN(metric="precomputed")], {}),
        ([PCA(), KMEANS], {"pca__n_components": [1, 2]}),
    ],
)
def test_steps_that_must_be_fitted_again_stay_with_the_clusterer(steps, params):
    prepared = through_pipeline(RAW, make_pipeline(StandardScaler(), *steps), "euclidean", params)
    assert (prepared.X, prepared.clusterer.steps_done) == (pytest.approx(SCALED), 1)


def test_a_report_vets_the_scaled_columns_under_their_names():
    table = pd.DataFrame(RAW, columns=["age", "visits", "income"]).assign(town=list("abc") * 80)
    table.loc[0, "income"] = np.nan
    report = cv.vet(table, GROUPS, clusterer=make_pipeline(SimpleImputer(), PIPELINE), rng=0)
    assert (report.verdict.status, report.evidence.failures) == ("supported", {})
    assert report.evidence.significance.significant
    assert {trait.column for trait in report.evidence.traits} == {"age", "visits"}


def test_a_pipeline_may_encode_text():
    table = pd.DataFrame(RAW, columns=list("xyz")).assign(town=list("abc") * 80)
    columns = make_column_transformer((StandardScaler(), list("xyz")), (OneHotEncoder(), ["town"]))
    right = cv.evaluate(columns.fit_transform(table), GROUPS)
    pipeline = Pipeline([("columns", columns), ("cluster", KMEANS)])
    assert cv.significance(table, pipeline, **FEW).statistic == pytest.approx(right["sse"])
    assert cv.vet(table, GROUPS, clusterer=pipeline, rng=0).scores["sse"] == pytest.approx(right["sse"])
    with pytest.raises(cv.InputError, match="StandardScaler cannot take X"):
        cv.significance(table, PIPELINE)


@pytest.mark.parametrize(
    "estimator", [SpectralClustering(2, affinity="precomputed"), AffinityPropagation(affinity="precomputed")]
)
@pytest.mark.parametrize(
    ("table", "metric"),
    [(squareform(pdist(SCALED)), "precomputed"), (SCALED, "euclidean"), (SCALED, "gower")],
)
def test_distances_are_never_handed_over_as_similarities(estimator, table, metric):
    with pytest.raises(cv.InputError, match=r"takes similarities.*precomputed_nearest_neighbors"):
        cv.stability(table, estimator, metric=metric)


@pytest.mark.filterwarnings("ignore:Graph is not fully connected")
@pytest.mark.parametrize(("table", "metric"), [(pdist(SCALED), "precomputed"), (SCALED, "euclidean")])
def test_the_cure_for_spectral_clustering_works(table, metric):
    estimator = SpectralClustering(2, affinity="precomputed_nearest_neighbors")
    assert cv.significance(table, estimator, metric=metric, truth=GROUPS, **FEW).statistic == 1


def test_the_scorer_on_a_stateless_step():
    search = GridSearchCV(
        make_pipeline(Shrink(), KMEANS), {"kmeans__n_clusters": [2, 3]}, scoring=cv.metrics.scorer(), cv=ROWS
    )
    assert search.fit(RAW).best_score_ == pytest.approx(cv.silhouette(RAW / [1, 1, 1000], GROUPS).value)


@pytest.mark.parametrize("routed", [False, True])
def test_a_dict_of_scorers_with_weights(routed):
    if not routed:
        pytest.importorskip(
            "sklearn", minversion="1.7", reason="earlier searches keep the weights from every scorer"
        )
    weights = np.random.default_rng(0).integers(1, 5, 240)
    scoring = {name: cv.metrics.scorer(name) for name in ("silhouette", "purity")}
    truth = np.arange(240) % 6 < 3
    with config_context(enable_metadata_routing=routed):
        model = clone(KMEANS).set_fit_request(sample_weight=True) if routed else KMEANS
        search = GridSearchCV(model, {"n_clusters": [2]}, scoring=scoring, refit=False, cv=ROWS)
        results = search.fit(SCALED, truth, sample_weight=weights).cv_results_
    right = cv.evaluate(SCALED, GROUPS, truth=truth, sample_weight=weights)
    assert [results[f"mean_test_{name}"][0] for name in scoring] == pytest.approx(
        [right[name] for name in scoring]
    )

"""A scorer for scikit-learn's parameter searches."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from clustervet.analyses.noise_penalty import Penalised, sign, value_of, without_tiny
from clustervet.clusterers.foreign import Estimator, steps_of
from clustervet.engine import Case
from clustervet.errors import InputError, Undefined
from clustervet.indices import Index, select
from clustervet.inputs.labels import as_labels
from clustervet.inputs.partition import as_partition
from clustervet.inputs.rows import as_weights
from clustervet.spaces import Metric, as_space


@dataclass(frozen=True)
class Scorer:
    """What `scorer` returns. It holds the index itself, so that users' own indices reach worker processes."""

    index: Index
    metric: Metric
    transformed: bool

    def __call__(self, estimator: Any, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        features, (*steps, last) = X, steps_of(estimator)
        for step in steps:  # one by one, since a pipeline that ends in a stateless step counts as unfitted
            features = (
                step.transform(features)
                if hasattr(step, "transform")
                else _seeded(step).fit_transform(features)
            )
        predict = last.predict if hasattr(last, "predict") else _seeded(last).fit_predict
        try:
            value = self._value(features if self.transformed else X, predict(features), y, sample_weight)
        except Undefined:
            worst = self.index.range[self.index.direction == "lower"]
            value = worst if math.isfinite(worst) else math.nan
        return sign(self.index) * value

    def get_metadata_routing(self) -> Any:
        """Where scikit-learn routes metadata, ask for the weights."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=self.index.weighted)
        return request

    def _accept_sample_weight(self) -> bool:
        """A search asks this of each scorer in a dict."""
        return self.index.weighted

    def _value(self, X: Any, labels: Any, y: Any, sample_weight: Any) -> float:
        groups = as_labels(labels)
        weights = as_weights(sample_weight, len(groups.slots))
        if self.index.kind != "external":
            codes = without_tiny(as_partition(groups, weights=weights))
            return Penalised(as_space(X, self.metric), codes, weights=weights).value(self.index)
        if y is None:
            raise InputError(f"The index {self.index.name} needs known classes: call fit(X, y).")
        return value_of(
            Case(truth=as_labels(y, "y", len(groups.slots)), groups=groups, weights=weights), self.index
        )


def _seeded(step: Any) -> Any:
    """An unfitted copy whose `random_state` is fixed, so that the same fit always gets the same score."""
    return Estimator(name="", estimator=step).model(np.random.default_rng(0))


def scorer(index: str = "silhouette", *, metric: Metric = "euclidean", transformed: bool = True) -> Scorer:
    """Make a `scoring` argument for scikit-learn's searches, such as `GridSearchCV`, from any index.

    Searches take higher to be better, so an index in which lower is better is negated. Internal indices are
    penalised for noise and tiny clusters, so that a fit cannot win by discarding rows. A degenerate fit gets
    the worst value of the index or, if there is none, NaN, which searches rank last. A clusterer without
    `predict` is fitted again on the rows that are scored, with a fixed seed if it has none.

    Parameters
    ----------
    index : str, default="silhouette"
        The name of an internal or external index. An external one needs the classes, as in
        `search.fit(X, y)`.
    metric : str, Gower, DTW or callable, default="euclidean"
        How the distance between two rows is measured, as for `evaluate`.
    transformed : bool, default=True
        Whether to score a pipeline in the columns that its last step sees. False scores it in the columns of
        `X`, which is fairer if the search varies the earlier steps.

    Returns
    -------
    callable
        A scorer with the signature `(estimator, X, y=None, sample_weight=None)`.

    See Also
    --------
    compare : Rank clusterings that you have already.
    choose_k : Search over k or another parameter, and test for groups too.

    Examples
    --------
    >>> import clustervet as cv
    >>> from sklearn.cluster import KMeans
    >>> from sklearn.model_selection import GridSearchCV
    >>> X, rows = [[0], [1], [10], [11], [20], [21]], list(range(6))
    >>> scoring = cv.metrics.scorer("silhouette")
    >>> search = GridSearchCV(KMeans(n_init=5), {"n_clusters": [1, 2, 3, 4]}, cv=[(rows, rows)], scoring=scoring)
    >>> search.fit(X).best_params_
    {'n_clusters': 3}
    """
    (chosen,) = select([index], ["internal", "external"])
    if chosen.direction is None:
        raise InputError(f"The index {index} is neither better high nor low, so it cannot guide a search.")
    return Scorer(chosen, metric, transformed)

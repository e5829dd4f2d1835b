"""Clusterers by name. Each honours the space's metric, or refuses it."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from clustervet.arrays import Ints
from clustervet.clusterers.base import Clusterer, Fit
from clustervet.clusterers.centres import kmeans, kmedoids
from clustervet.clusterers.views import all_distances
from clustervet.errors import InputError
from clustervet.kernels.distances import MANHATTAN, SQUARED
from clustervet.spaces import Space, SparseVectors, Vectors
from clustervet.summaries.linkage import LINKAGES, build_tree, suits
from clustervet.summaries.neighbours import neighbours

_CORE_SHARE = 0.9


class Method(NamedTuple):
    """`fit(space, rng, **params)`, the parameters that it takes, and the spaces in which it has a meaning."""

    fit: Callable[..., Fit]
    parameters: tuple[str, ...]
    suits: Callable[[Space], bool] = lambda space: True


@dataclass(frozen=True, eq=False, kw_only=True)
class Named(Clusterer):
    @property
    def parameters(self) -> Collection[str]:
        return METHODS[self.name].parameters

    def for_data(self, space: Space, X: Any = None) -> Self:
        if not METHODS[self.name].suits(space):
            others = ", ".join(name for name in NAMES if METHODS[name].suits(space))
            kind = "sparse data" if isinstance(space, SparseVectors) else "data"
            raise InputError(
                f"{self.name} cannot cluster this {kind} under the {space.metric} metric. Use one of: {others}."
            )
        return self

    def _fit(self, space: Space, rng: np.random.Generator) -> Fit:
        self.for_data(space)
        if self.takes("k") and "k" not in self.params:
            raise InputError(f"{self.name} needs the number of clusters: give k, as in k=3.")
        try:
            return METHODS[self.name].fit(space, rng, **self.params)
        except InputError:
            raise
        except (TypeError, ValueError) as error:
            raise InputError(f"{self} cannot be fitted: {error}") from error

    def _codes(self, labels: Any, n: int) -> Ints:
        whole = labels.min() >= 0 and np.bincount(labels).all()  # most fits, and far quicker to tell
        return labels if whole else super()._codes(labels, n)


def _has_centres(space: Space) -> bool:
    """Under the angular metrics, centres are those of the rows' directions."""
    return isinstance(space, Vectors) and space.kind != MANHATTAN


def _is_dense(space: Space) -> bool:
    return isinstance(space, Vectors) and not isinstance(space, SparseVectors)


def _starts(n_init: Any) -> int:
    if not isinstance(n_init, int | np.integer) or n_init < 1:
        raise InputError(f"n_init must be a whole number, 1 or more; got {n_init!r}.")
    return int(n_init)


def _kmeans(space: Vectors, rng: np.random.Generator, k: int, n_init: int = 10) -> Fit:
    return Fit(kmeans(space.features(slice(None)), k, rng, _starts(n_init)))


def _kmedoids(space: Space, rng: np.random.Generator, k: int, n_init: int = 10) -> Fit:
    return Fit(kmedoids(all_distances(space), k, rng, _starts(n_init)))


def _gmm(space: Vectors, rng: np.random.Generator, k: int, **params: Any) -> Fit:
    from sklearn.mixture import GaussianMixture

    data = space.features(slice(None))
    variances = data.var(axis=0)
    # scikit-learn's floor on variances is absolute, and would swamp data in small units.
    params.setdefault("reg_covar", 1e-6 * (np.median(variances[variances > 0]) if variances.any() else 1))
    model = GaussianMixture(k, random_state=int(rng.integers(2**31)), **params)
    return Fit(model.fit_predict(data), model, data)


def _linkage(linkage: str, space: Space, rng: np.random.Generator, k: int) -> Fit:
    tree = build_tree(space, linkage)
    return Fit(tree.cut(k), tree)


def _dbscan(space: Space, rng: np.random.Generator, eps: float | None = None, min_samples: int = 5) -> Fit:
    """Without `eps`, it is the radius at which nine rows in ten are core rows."""
    from sklearn.cluster import DBSCAN

    if eps is None:
        reach = neighbours(space, max(min(min_samples, space.n) - 1, 1)).distances[:, -1]
        radius = max(float(np.quantile(reach, _CORE_SHARE)) * (1 + 1e-9), np.finfo(float).tiny)
    else:
        radius = eps / space.distance_unit
    if not isinstance(space, Vectors):
        data, metric = all_distances(space), "precomputed"
    else:
        data, metric = _centred(space), "manhattan" if space.kind == MANHATTAN else "euclidean"
        radius = math.sqrt(radius) if space.kind == SQUARED else radius
    return Fit(DBSCAN(radius, min_samples=min_samples, metric=metric).fit_predict(data))


def _hdbscan(space: Space, rng: np.random.Generator, **params: Any) -> Fit:
    from sklearn.cluster import HDBSCAN

    if isinstance(space, Vectors) and _is_dense(space) and space.kind != SQUARED:
        data, metric = _centred(space), space.metric
    else:
        data, metric = all_distances(space), "precomputed"
    if "cluster_selection_epsilon" in params:
        params["cluster_selection_epsilon"] /= space.distance_unit
    return Fit(HDBSCAN(metric=metric, copy=False, **params).fit_predict(data))


def _centred(space: Vectors) -> Any:
    """scikit-learn's distances lose digits far from the origin."""
    features = space.features(slice(None))
    return features - features[0] if _is_dense(space) else features


METHODS = {
    "kmeans": Method(_kmeans, ("k", "n_init"), _has_centres),
    "kmedoids": Method(_kmedoids, ("k", "n_init")),
    "gmm": Method(
        _gmm,
        ("k", "covariance_type", "n_init", "max_iter", "reg_covar", "tol"),
        lambda space: _has_centres(space) and _is_dense(space),
    ),
    **{name: Method(partial(_linkage, name), ("k",), partial(suits, name)) for name in LINKAGES},
    "dbscan": Method(_dbscan, ("eps", "min_samples")),
    "hdbscan": Method(
        _hdbscan,
        (
            *("min_cluster_size", "min_samples", "max_cluster_size", "allow_single_cluster"),
            *("cluster_selection_epsilon", "cluster_selection_method"),
        ),
    ),
}
NAMES = tuple(METHODS)

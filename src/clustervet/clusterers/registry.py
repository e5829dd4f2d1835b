"""The built-in methods, and the pool that the search tries. Each honours the space's metric, or refuses it."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from clustervet.arrays import Ints
from clustervet.clusterers.base import Fit
from clustervet.clusterers.centres import kmeans_in, kmedoids
from clustervet.clusterers.density_tree import DensityTree
from clustervet.clusterers.projection import best_split
from clustervet.clusterers.segments import TRIMMED, segments
from clustervet.clusterers.views import all_distances
from clustervet.errors import InputError
from clustervet.geometry import Geometry, View, graph_of
from clustervet.geometry.axes import winsorised
from clustervet.geometry.graph import leiden
from clustervet.inputs.settings import check_count
from clustervet.kernels.distances import MANHATTAN, SQUARED
from clustervet.spaces import Space, Vectors
from clustervet.summaries.linkage import LINKAGES, build_tree, suits
from clustervet.summaries.neighbours import neighbours

RESOLUTIONS = (0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.22, 0.33, 0.5, 0.7, 1.0, 1.5, 2.2, 3.3, 5.0, 8.0)
_CORE_SHARE = 0.9


class Settings(NamedTuple):
    """The values at which a parameter is tried, with others that stay `fixed`."""

    parameter: str
    values: Sequence[Any]
    fixed: Mapping[str, Any] = {}


class Method(NamedTuple):
    """`fit(space, rng, **params)`, the parameters that it takes, and the spaces in which it has a meaning.

    `pool` holds the settings at which the search for a clustering tries it, and `sees` what it is then fitted on.
    """

    fit: Callable[..., Fit]
    parameters: tuple[str, ...]
    suits: Callable[[Space], bool] = lambda space: True
    pool: tuple[Settings, ...] = ()
    sees: Callable[[View], Space] = lambda view: view.space


def _leading(count: int) -> Callable[[View], Space]:
    return lambda view: Vectors(winsorised(view.points[:, :count]), "euclidean")


def _kmeans(space: Space, rng: np.random.Generator, k: int, n_init: int = 10) -> Fit:
    return Fit(kmeans_in(space, k, rng, check_count("n_init", n_init)))


def _trimmed_kmeans(space: Space, rng: np.random.Generator, k: int) -> Fit:
    return Fit(segments(Geometry(space), k))


def _kmedoids(space: Space, rng: np.random.Generator, k: int, n_init: int = 10) -> Fit:
    return Fit(kmedoids(all_distances(space), k, rng, check_count("n_init", n_init)))


def _gmm(space: Space, rng: np.random.Generator, k: int, **params: Any) -> Fit:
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
    if not space.has_coordinates:
        data, metric = all_distances(space), "precomputed"
    else:
        data, metric = _centred(space), "manhattan" if space.kind == MANHATTAN else "euclidean"
        radius = math.sqrt(radius) if space.kind == SQUARED else radius
    return Fit(DBSCAN(radius, min_samples=min_samples, metric=metric).fit_predict(data))


def _hdbscan(space: Space, rng: np.random.Generator, **params: Any) -> Fit:
    from sklearn.cluster import HDBSCAN

    if space.has_coordinates and not space.is_sparse and space.kind != SQUARED:
        data, metric = _centred(space), space.metric
    else:
        data, metric = all_distances(space), "precomputed"
    if "cluster_selection_epsilon" in params:
        params["cluster_selection_epsilon"] /= space.distance_unit
    return Fit(HDBSCAN(metric=metric, copy=False, **params).fit_predict(data))


def _leiden(space: Space, rng: np.random.Generator, resolution: float = 1.0) -> Fit:
    if not resolution > 0:
        raise InputError(f"resolution must be above 0; got {resolution!r}.")
    if space.n < 2:
        return Fit(np.zeros(1, np.intp))
    seed = int(rng.integers(2**31))
    if space.has_distances:
        return Fit(graph_of(space).communities(resolution, seed))
    return Fit(_communities(space.data, resolution, seed))


def _communities(adjacency: Any, resolution: float, seed: int) -> Ints:
    """Of a graph that was given. The second cycle starts from the first one's answer."""
    from scipy.sparse import diags_array

    adjacency = adjacency - diags_array(adjacency.diagonal())  # loops join nothing, and mislead the library
    if not adjacency.nnz:
        return np.arange(adjacency.shape[0])
    return leiden(adjacency / adjacency.data.max(), resolution, seed, cycles=2)


def _robust_single(space: Space, rng: np.random.Generator, k: int, min_samples: int = 5) -> Fit:
    if space.n < 2:
        return Fit(np.zeros(1, np.intp))
    tree = DensityTree.of(graph_of(space), check_count("min_samples", min_samples))
    return Fit(tree.cut(k), tree)


def _projection(space: Space, rng: np.random.Generator, oblique: bool = True) -> Fit:
    return Fit(best_split(space.features(slice(None)), oblique, rng))


def _centred(space: Space) -> Any:
    """scikit-learn's distances lose digits far from the origin."""
    features = space.features(slice(None))
    return features if space.is_sparse else features - features[0]


def _has_dense_centres(space: Space) -> bool:
    return space.has_centres and not space.is_sparse


METHODS = {
    "leiden": Method(_leiden, ("resolution",), pool=(Settings("resolution", RESOLUTIONS),)),
    "kmeans": Method(
        _kmeans,
        ("k", "n_init"),
        lambda space: space.has_centres,
        (Settings("k", range(2, 21), {"n_init": 3}),),
        _leading(32),
    ),
    TRIMMED: Method(_trimmed_kmeans, ("k",)),
    "kmedoids": Method(_kmedoids, ("k", "n_init")),
    "gmm": Method(
        _gmm,
        ("k", "covariance_type", "n_init", "max_iter", "reg_covar", "tol"),
        _has_dense_centres,
        (Settings("k", range(2, 7), {"tol": 0.01}),),
        _leading(10),  # a full covariance in more dimensions needs more rows than a cluster usually has
    ),
    **{name: Method(partial(_linkage, name), ("k",), partial(suits, name)) for name in LINKAGES},
    "robust_single": Method(
        _robust_single,
        ("k", "min_samples"),
        pool=tuple(Settings("k", range(2, 13), {"min_samples": count}) for count in (1, 5)),
    ),
    "dbscan": Method(_dbscan, ("eps", "min_samples")),
    "hdbscan": Method(
        _hdbscan,
        (
            *("min_cluster_size", "min_samples", "max_cluster_size", "allow_single_cluster"),
            *("cluster_selection_epsilon", "cluster_selection_method"),
        ),
    ),
    "projection": Method(
        _projection,
        ("oblique",),
        _has_dense_centres,
        (Settings("oblique", (False, True)),),
        lambda view: Vectors(view.columns, "euclidean"),
    ),
}
NAMES = tuple(METHODS)

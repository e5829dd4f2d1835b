"""One clusterer, fitted at each value of one parameter."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from clustervet.arrays import Ints
from clustervet.clusterers.base import Clusterer
from clustervet.clusterers.choose import as_clusterer
from clustervet.clusterers.registry import RESOLUTIONS
from clustervet.display import spelled
from clustervet.errors import InputError
from clustervet.inputs.settings import check_count
from clustervet.inputs.tree import as_tree
from clustervet.runtime.replicates import Failure, attempts
from clustervet.spaces import Space

FIRST_KS = range(1, 21)


class Fitted(NamedTuple):
    labels: Ints
    bic: float = math.nan
    tree: Any = None  # has `cut(k)`


@dataclass(frozen=True, eq=False)
class Sweep:
    clusterer: Clusterer
    parameter: str
    values: list[Any]

    def at(self, value: Any) -> Clusterer:
        return self.clusterer.with_params(**{self.parameter: value})

    def fits(self, space: Space, seed: int) -> list[Fitted | Failure]:
        """One fit for each value. If the clusterer builds a tree over k, it builds it once."""
        fit = partial(self._fit, space, seed)
        (last,) = attempts(fit, self.values[-1:], "Fitting")
        if isinstance(last, Fitted) and last.tree is not None:
            return [Fitted(last.tree.cut(k)) for k in self.values]
        fits = [*attempts(fit, self.values[:-1], "Fitting"), last]
        if self.parameter == "k" and self.values[0] == 1 and isinstance(fits[0], Failure):
            fits[0] = Fitted(np.zeros(space.n, np.intp))  # some estimators refuse what needs no fitting
        return fits

    def _fit(self, space: Space, seed: int, value: Any) -> Fitted:
        fit = self.at(value).fit(space, seed)
        bic, tree = fit.bic(), _tree(fit.model, space.n) if self.parameter == "k" else None
        return Fitted(fit.labels, math.nan if bic is None else bic, tree)


def _tree(model: Any, n: int) -> Any:
    """The whole tree of the rows, if the model is one or is an agglomerative estimator that built one."""
    children = np.asarray(getattr(model, "children_", ()))
    if len(children) == n - 1 and getattr(model, "n_leaves_", None) == n:
        return as_tree(np.column_stack((children, np.arange(n - 1), _sizes(children))))
    return model if hasattr(model, "cut") else None


def _sizes(children: Ints) -> list[int]:
    sizes = [1] * (len(children) + 1)
    for left, right in children.tolist():
        sizes.append(sizes[left] + sizes[right])
    return sizes[len(children) + 1 :]


def as_sweep(clusterer: Any, k: Any, params: Mapping[str, Any], space: Space, X: Any, rows: int) -> Sweep:
    """The sweep over the one parameter that is given as a list, or else over k."""
    params = dict(params)
    k = params.pop("n_clusters", k)
    swept = [name for name, value in params.items() if _is_list(value)]
    fixed = {name: value for name, value in params.items() if name not in swept}
    if len(swept) > 1 or (swept and _is_list(k)):
        named = " and ".join(swept if len(swept) > 1 else ["k", *swept])
        raise InputError(
            f"Only one parameter can be swept; got lists for {named}. Give the others one value."
        )
    if swept:
        chosen = as_clusterer(clusterer, **fixed, **({} if k is None else {"k": k}))
        sweep = Sweep(chosen.for_data(space, X), swept[0], _as_values(swept[0], params[swept[0]]))
    else:
        sweep = Sweep(
            as_clusterer(clusterer, **fixed).for_data(space, X),
            "k",
            as_ks(FIRST_KS if k is None else k, rows),
        )
        if k is None and sweep.clusterer.takes("resolution") and "resolution" not in sweep.clusterer.params:
            return Sweep(sweep.clusterer, "resolution", list(RESOLUTIONS))
        if not sweep.clusterer.takes("k"):
            raise InputError(
                f"{sweep.clusterer.name} does not take a number of clusters. Give a list of values for one of "
                f"its parameters, as in {spelled('params', {'eps': [0.2, 0.4, 0.8]})} or "
                f"{spelled('params', {'min_cluster_size': [5, 10, 20]})}."
            )
    sweep.at(sweep.values[0])  # a misspelt name is bad input, not a failed fit
    return sweep


def as_ks(k: Any, rows: int) -> list[int]:
    """The numbers of clusters to try, in order, without those above the number of rows."""
    ks = sorted({check_count("k", value) for value in (_as_values("k", k) if _is_list(k) else [k])})
    if ks[0] > rows:
        raise InputError(f"k is at least {ks[0]:,}, but there are only {rows:,} rows to cluster. Lower k.")
    return [value for value in ks if value <= rows]


def _is_list(value: Any) -> bool:
    return (isinstance(value, Sequence) and not isinstance(value, str)) or np.ndim(value) == 1


def _as_values(name: str, values: Any) -> list[Any]:
    if not len(values):
        raise InputError(f"{name} is empty. Give at least one value to try.")
    return [value.item() if isinstance(value, np.generic) else value for value in values]

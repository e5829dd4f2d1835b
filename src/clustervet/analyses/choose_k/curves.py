"""The usual criteria along a sweep, and what each would choose."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from clustervet.analyses.choose_k.gap import gap_choices
from clustervet.analyses.noise_penalty import Penalised
from clustervet.analyses.stability.refits import refit
from clustervet.arrays import Floats, Ints
from clustervet.clusterers.sweep import Sweep
from clustervet.engine import score_many
from clustervet.errors import Undefined
from clustervet.geometry import some_rows
from clustervet.indices import INDICES, Index
from clustervet.runtime.replicates import Failure, replicates
from clustervet.spaces import Space

_INDICES = ("sse", "silhouette", "calinski_harabasz", "davies_bouldin")
_SIGNS = {"silhouette": 1, "calinski_harabasz": 1, "davies_bouldin": -1, "bic": -1}
_REFITS, _REFITTED_ROWS = 10, 2000
_STRONG = 0.8  # the prediction strength that Tibshirani and Walther (2005) ask for


def index_curves(space: Space, labellings: Sequence[Ints]) -> dict[str, Floats]:
    """Each index at each labelling, penalised for noise. Indices with no meaning in the space are left out."""
    penalised = [Penalised(space, labels) for labels in labellings]
    score_many([each.case for each in penalised], [INDICES["silhouette"]])  # one pass over the distances
    curves = {name: np.array([_value(each, INDICES[name]) for each in penalised]) for name in _INDICES}
    return {name: curve for name, curve in curves.items() if not np.isnan(curve).all()}


def _value(labelling: Penalised, index: Index) -> float:
    try:
        return labelling.value(index)
    except Undefined:
        return math.nan


def stability_curve(
    space: Space, sweep: Sweep, labellings: Sequence[Ints], rng: np.random.Generator
) -> Floats:
    """The mean prediction strength at each value; NaN with fewer than two clusters."""
    rows = some_rows(space.n, None if sweep.clusterer.counts_rows else _REFITTED_ROWS, rng)
    space, curve = space.subset(rows), np.full(len(labellings), math.nan)
    for at, (value, labels) in enumerate(zip(sweep.values, labellings, strict=True)):
        if labels.max() > 0:
            again = partial(refit, space, labels[rows], labels.max() + 1, sweep.at(value))
            refits = [one for one in replicates(again, _REFITS, rng) if not isinstance(one, Failure)]
            curve[at] = np.mean([one.prediction_strength for one in refits] or math.nan)
    return curve


def choices(values: list[Any], clusters: list[int], curves: Mapping[str, Any]) -> dict[str, Any]:
    """The value that each criterion prefers. Stability prefers the most clusters that are strong."""
    chosen = {
        name: values[np.nanargmax(sign * curves[name])]
        for name, sign in _SIGNS.items()
        if name in curves and not np.isnan(curves[name]).all()
    }
    if "stability" in curves and (strong := np.flatnonzero(curves["stability"] >= _STRONG)).size:
        chosen["stability"] = values[max(strong, key=lambda at: clusters[at])]
    return chosen | (gap_choices(values, curves["gap"], curves["gap_se"]) if "gap" in curves else {})

"""The usual criteria along a sweep, and what each would choose."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from clustervet.analyses.charging import Charged
from clustervet.analyses.choose_k.gap import gap_choices
from clustervet.arrays import Floats, Ints
from clustervet.engine import score_many
from clustervet.errors import Undefined
from clustervet.indices import INDICES, Index
from clustervet.spaces import Space

_INDICES = ("sse", "silhouette", "calinski_harabasz", "davies_bouldin")
_SIGNS = {"silhouette": 1, "calinski_harabasz": 1, "davies_bouldin": -1, "bic": -1, "stability": 1}


def index_curves(space: Space, labellings: Sequence[Ints]) -> dict[str, Floats]:
    """Each index at each labelling, charged for noise. Indices with no meaning in the space are left out."""
    charged = [Charged(space, labels) for labels in labellings]
    score_many([each.case for each in charged], [INDICES["silhouette"]])  # one pass over the distances
    curves = {name: np.array([_value(each, INDICES[name]) for each in charged]) for name in _INDICES}
    return {name: curve for name, curve in curves.items() if not np.isnan(curve).all()}


def _value(labelling: Charged, index: Index) -> float:
    try:
        return labelling.value(index)
    except Undefined:
        return math.nan


def choices(values: Sequence[Any], curves: Mapping[str, Any]) -> dict[str, Any]:
    """The value that each criterion prefers."""
    chosen = {
        name: values[np.nanargmax(sign * curves[name])]
        for name, sign in _SIGNS.items()
        if name in curves and not np.isnan(curves[name]).all()
    }
    return chosen | (gap_choices(values, curves["gap"], curves["gap_se"]) if "gap" in curves else {})

"""From what a user calls a clusterer to a `Clusterer`."""

import ast
import re
from collections.abc import Mapping
from typing import Any

from clustervet.clusterers.base import Clusterer
from clustervet.clusterers.foreign import Estimator, Function
from clustervet.clusterers.named import Named
from clustervet.clusterers.registry import NAMES
from clustervet.errors import InputError

_ALIASES = {"k-means": "kmeans", "k-medoids": "kmedoids", "pam": "kmedoids", "gaussian_mixture": "gmm"}


def is_clusterer(value: Any) -> bool:
    """Whether `value` is meant as a clusterer, and not as labels."""
    return isinstance(value, str | Clusterer) or hasattr(value, "fit") or callable(value) or _is_pair(value)


def as_clusterer(clusterer: Any, /, **params: Any) -> Clusterer:
    """Check a name, an estimator, a function, or one of those paired with a dict of parameters.

    Examples
    --------
    >>> print(as_clusterer("kmeans", k=3), as_clusterer("dbscan:eps=0.5"), as_clusterer(("ward", {"k": 2})))
    kmeans(k=3) dbscan(eps=0.5) ward(k=2)
    """
    if _is_pair(clusterer):
        return as_clusterer(clusterer[0], **{**clusterer[1], **params})
    return _bare(clusterer).with_params(**params)


def _is_pair(value: Any) -> bool:
    return isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], Mapping)


def _bare(clusterer: Any) -> Clusterer:
    if isinstance(clusterer, Clusterer):
        return clusterer
    if isinstance(clusterer, str):
        return _by_name(clusterer)
    if isinstance(clusterer, type):
        raise InputError(f"The clusterer is a class. Give an instance, as in {clusterer.__name__}().")
    if hasattr(clusterer, "fit_predict") and hasattr(clusterer, "get_params"):
        return Estimator(name=" ".join(repr(clusterer).split()), estimator=clusterer)
    if callable(clusterer):
        return Function(name=getattr(clusterer, "__name__", type(clusterer).__name__), function=clusterer)
    raise InputError(
        f"The clusterer must be a name ({', '.join(NAMES)}), a scikit-learn estimator with fit_predict, or a "
        f"function from rows to labels; got a {type(clusterer).__name__}."
    )


def _by_name(text: str) -> Clusterer:
    """As "dbscan:eps=0.5", or as a clusterer prints itself: "dbscan(eps=0.5)"."""
    text = re.sub(r"^([^:(]*)\((.*)\)\s*$", r"\1:\2", text)
    name, _, settings = (part.strip() for part in text.partition(":"))
    name = _ALIASES.get(name.lower(), name.lower())
    if name not in NAMES:
        raise InputError(f"There is no clusterer named {name!r}. The names are: {', '.join(NAMES)}.")
    pairs = (setting.partition("=") for setting in settings.split(",") if setting)
    return Named(name=name).with_params(**{key.strip(): _value(value.strip()) for key, _, value in pairs})


def _value(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except ValueError, SyntaxError:
        return text

"""A pipeline's clusters are judged in the columns that its clusterer sees, and not in the raw ones."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from clustervet.clusterers.choose import as_clusterer
from clustervet.clusterers.foreign import MATRIX_SETTINGS, Estimator, is_pipeline, steps_of
from clustervet.errors import InputError
from clustervet.inputs.points import as_frame
from clustervet.spaces import Metric, Space
from clustervet.spaces.choose import metric_name


class Unwrapped(NamedTuple):
    """A table, the clusterer to fit on it, its columns' names if they are known, and notes for the result."""

    X: Any
    clusterer: Any
    columns: list[Any] | None
    notes: list[str]


def through_pipeline(
    X: Any, clusterer: Any, metric: Metric, params: Mapping[str, Any] = {}, columns: list[Any] | None = None
) -> Unwrapped:
    """`X` after a pipeline's first steps, and the clusterer that does the rest. Anything else passes through.

    So does a table under a metric that measures its raw cells, such as Gower's.
    """
    untouched = Unwrapped(X, clusterer, columns, [])
    if (
        clusterer is None
        or isinstance(X, Space)
        or metric_name(metric) in ("gower", "hamming", "precomputed", "graph")
    ):
        return untouched
    method = as_clusterer(clusterer)
    if not (isinstance(method, Estimator) and is_pipeline(method.estimator)):
        return untouched
    swept = {name for name, value in params.items() if isinstance(value, list | tuple | range | np.ndarray)}
    fixed = {name: value for name, value in params.items() if name not in swept}
    model = method.with_params(**fixed).model(np.random.default_rng(0))
    steps = _preparing(steps_of(model), [model.named_steps.get(name.split("__")[0]) for name in swept])
    if not steps:
        return untouched
    frame = as_frame(X)
    names = list(frame.columns) if columns is None and frame is not None else columns
    X = X.copy() if hasattr(X, "copy") else X  # a step may work in place
    for step in steps:
        try:
            X = step.fit_transform(X) if hasattr(step, "fit_transform") else step.fit(X).transform(X)
        except (TypeError, ValueError, KeyError) as error:
            raise InputError(f"The pipeline's {type(step).__name__} cannot take X: {error}") from error
        names = _names_after(step, names)
    done = ", ".join(type(step).__name__ for step in steps)
    note = f"The rows are measured as the pipeline's clusterer sees them, after {done}."
    return Unwrapped(X, replace(method, steps_done=len(steps)), names, [note])


def selects_columns(clusterer: Any) -> bool:
    """Whether a pipeline picks its own columns, and so may use a frame's text."""
    method = None if clusterer is None else as_clusterer(clusterer)
    return isinstance(method, Estimator) and hasattr(steps_of(method.estimator)[0], "transformers")


def _preparing(steps: list[Any], swept: list[Any]) -> list[Any]:
    """The first steps, up to one that must be fitted again with the clusterer.

    An embedding of neighbours, such as t-SNE or UMAP, makes gaps out of noise, so null data must go through it too.
    """
    for at, step in enumerate(steps[:-1]):
        embeds = not hasattr(step, "transform") or hasattr(step, "perplexity") or hasattr(step, "n_neighbors")
        makes_matrix = any(
            str(getattr(steps[at + 1], name, "")).startswith("precomputed") for name in MATRIX_SETTINGS
        )
        if embeds or makes_matrix or any(step is other for other in swept):
            return steps[:at]
    return steps[:-1]


def _names_after(step: Any, names: list[Any] | None) -> list[Any] | None:
    with suppress(AttributeError, ValueError):  # not every step can name its columns
        return list(step.get_feature_names_out(names and list(map(str, names))))
    return None

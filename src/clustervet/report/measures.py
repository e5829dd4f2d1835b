"""Every index, at a cost that the size of the data allows. What is not exact says so."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clustervet.analyses.silhouette import Silhouette, silhouette_of
from clustervet.display import Table, spelled
from clustervet.engine import Case, Scores, score
from clustervet.engine.scoring import index_values
from clustervet.errors import InputError, Undefined
from clustervet.indices import Index, select
from clustervet.indices.pairwise import pooled
from clustervet.indices.registry import Kind
from clustervet.spaces import Space

TOLERANCE = 0.005
_FIELDS = ("scores", "reasons", "intervals")
_COSTLY_UP_TO = 2000  # rows
_EXACT_UP_TO = 60_000  # rows of 16 numbers; fewer where a distance costs more
_SAMPLES, _SAMPLE_ROWS = 10, 2000
_MEANS_OF_PAIRS = ("incidence_correlation", "mcclain_rao")  # which a sample of rows estimates without bias


def chosen_indices(names: Any, rows: int, kinds: list[Kind]) -> list[Index]:
    """The indices named; or the default ones, with the costly ones too where the rows are few."""
    return select("all" if names is None and rows <= _COSTLY_UP_TO else names, kinds)


def measure(
    case: Case, indices: Sequence[Index], named: bool, tolerance: float | None, rng: np.random.Generator
) -> tuple[Scores, Silhouette]:
    """The scores and the silhouette. An index that the user `named` is computed, however long that takes."""
    if tolerance is not None and not 0 < tolerance <= 1:
        raise InputError(f"tolerance must be above 0 and at most 1; got {tolerance!r}.")
    space = case["space"]
    large = space.n > (_exact_limit(space) if tolerance is None else _SAMPLES * _SAMPLE_ROWS // 4)
    deferred = [
        index
        for index in indices
        if large
        and (index.name in ("silhouette", *_MEANS_OF_PAIRS) or (_needs_every_pair(index) and not named))
    ]
    exact = sorted(
        (index for index in indices if index not in deferred), key=lambda i: "pairs" not in i.needs
    )
    parts = [_guarded(case, index) for index in exact]
    silhouette = silhouette_of(case, (tolerance or TOLERANCE) if large else None, rng)
    samples = _samples(case, rng) if any(index.name in _MEANS_OF_PAIRS for index in deferred) else []
    parts += [_estimate(index, case, silhouette, samples) for index in deferred]

    merged: dict[str, Any] = {
        key: {k: v for part in parts for k, v in part.get(key, {}).items()} for key in _FIELDS
    }
    merged["scores"] = {index.name: merged["scores"][index.name] for index in indices}
    scores = score(case, [])
    return replace(scores, **merged, clusters=_with(scores.clusters, silhouette.clusters)), silhouette


def _needs_every_pair(index: Index) -> bool:
    return "pairs" in index.needs or index.name == "fuzzy_silhouette"


def _exact_limit(space: Space) -> float:
    """The most rows whose every pair is visited in a few seconds."""
    return _EXACT_UP_TO / math.sqrt(space.pair_cost) if space.pair_cost else math.inf


def _guarded(case: Case, index: Index) -> dict[str, Any]:
    try:
        return index_values(case, [index])
    except InputError:
        raise
    except Exception as error:  # a user's own index may raise anything
        return _left_out(index, f"it failed ({type(error).__name__}: {error})")


def _left_out(index: Index, reason: str) -> dict[str, Any]:
    return {"scores": {index.name: math.nan}, "reasons": {index.name: reason}}


def _samples(case: Case, rng: np.random.Generator) -> list[Case]:
    """Disjoint samples of the clustered rows."""
    space, partition = case["space"], case["partition"]
    count = min(len(partition.order), _SAMPLES * _SAMPLE_ROWS)
    drawn = np.array_split(rng.choice(partition.order, count, replace=False), _SAMPLES)
    parts = ((rows, partition.subset(rows)) for rows in map(np.sort, drawn) if len(rows))
    return [Case(space=space.subset(rows), partition=part, weights=part.weights) for rows, part in parts]


def _estimate(index: Index, case: Case, silhouette: Silhouette, samples: list[Case]) -> dict[str, Any]:
    name = index.name
    if "pairs" in case or (case["partition"].k < 2 and index.contrast):
        return _guarded(case, index)
    if name == "silhouette":
        if silhouette.reason:
            return _left_out(index, silhouette.reason)
        return {
            "scores": {name: silhouette.value},
            "intervals": {name: silhouette.interval} if silhouette.estimated else {},
        }
    if name not in _MEANS_OF_PAIRS:
        return _left_out(
            index,
            f"it needs every pair of rows, and a sample would mislead; name it in {spelled('indices')} to wait for it",
        )
    try:
        value, low, high = np.clip(pooled([sample.apply(index) for sample in samples]), *index.range).tolist()
    except Undefined as reason:
        return _left_out(index, f"in a sample of the rows, {reason}")
    return {"scores": {name: value}, "intervals": {name: (low, high)}}


def _with(clusters: Table | None, silhouettes: Table) -> Table:
    """The per-cluster table with the silhouette's columns, which it lacks where they are estimated."""
    columns = {name: table[name] for table in (silhouettes, clusters or silhouettes) for name in table}
    return Table(columns, "Clusters", labels=("nearest", "class"))

"""Apply indices to a case, and gather what else its summaries tell."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from clustervet.display import Table
from clustervet.engine.case import Case
from clustervet.engine.scores import Scores
from clustervet.errors import Undefined
from clustervet.indices import COLUMNS, Estimate, Index
from clustervet.inputs.classes import labelled_share
from clustervet.summaries.catalog import parameters
from clustervet.summaries.distance_sums import MATRIX_CLUSTERS
from clustervet.summaries.fuzzy import least_certain
from clustervet.summaries.pairs import PairSums, shared_sweep
from clustervet.summaries.silhouettes import Silhouettes, is_linear

_SHARED_FROM = 3  # the shared pass visits each pair twice
_ROUNDING = 1e-6  # enough for single precision


def score(case: Case, indices: Sequence[Index]) -> Scores:
    """The indices of one case, with the per-cluster columns that cost nothing more."""
    fields: dict[str, Any] = {"notes": case["notes"]}
    if "partition" in case:
        fields |= {"coverage": case["partition"].coverage, "metric": case["space"].metric}
    values = index_values(case, indices)
    if "table" in case:
        table = case["table"]
        fields |= {"contingency": table, "pairs": case["pair_counts"], "classes": table.by_class()}
    if "truth" in case:
        fields["labelled"] = labelled_share(case["truth"], case["weights"])
    if "memberships" in case:
        fields["uncertain"] = least_certain(case["memberships"], case["certainty"])
    if "matching" in case:
        rows, cols = table.rows[case["matching"]], table.cols[case["matching"]]
        matched = sorted(zip(rows, table.classes[rows].tolist(), table.clusters[cols].tolist(), strict=True))
        fields["matching"] = {name: cluster for _, name, cluster in matched}
    return Scores(**values, **fields, clusters=_cluster_table(case), **_separations(case))


def index_values(case: Case, indices: Sequence[Index]) -> dict[str, Any]:
    """The `scores`, `reasons` and `intervals` of `Scores`."""
    scores, reasons, intervals = dict.fromkeys((index.name for index in indices), math.nan), {}, {}
    # The full pass over pairs yields the silhouettes too, so it goes first.
    for index in sorted(indices, key=lambda index: "pairs" not in index.needs):
        try:
            value = case.apply(index)
        except Undefined as reason:
            reasons[index.name] = str(reason)
            continue
        if isinstance(value, Estimate):  # the error of a sample may reach past the range
            value, *interval = (_in_range(float(end), index, math.inf) for end in value)
            intervals[index.name] = tuple(interval)
        scores[index.name] = value = _in_range(float(value), index, _ROUNDING)
        if math.isnan(value):
            reasons[index.name] = "its formula gave NaN"
    return {"scores": scores, "reasons": reasons, "intervals": intervals}


def _in_range(value: float, index: Index, slack: float) -> float:
    """The end of the range, for a value within `slack` beyond it. One further out shows a wrong formula or range."""
    low, high = index.range
    clipped = min(max(value, low), high)
    return clipped if abs(clipped - value) <= slack else value


def score_many(cases: Sequence[Case], indices: Sequence[Index]) -> list[Scores]:
    """Score several clusterings of one space. They share one pass over the distances."""
    needed = frozenset().union(*(index.needs for index in indices))
    full = "pairs" in needed
    sharing = [
        case
        for case in (cases if full or "silhouettes" in needed else ())
        if case["weights"] is None and case["partition"].k > 1 and "pairs" not in case
        if full or not ("silhouettes" in case or is_linear(case["space"], case["partition"]))
    ]
    if len(sharing) >= _SHARED_FROM:
        all_sums = shared_sweep(sharing[0]["space"], [case["partition"] for case in sharing], full)
        for case, sums in zip(sharing, all_sums, strict=True):
            case.known |= {"pairs": PairSums.of(sums)} if full else {"silhouettes": Silhouettes.of(sums)}
    return [score(case, indices) for case in cases]


def _cluster_table(case: Case) -> Table | None:
    external = case["table"].by_cluster() if "table" in case else None
    if "partition" not in case:
        return external
    partition = case["partition"]
    columns = {"cluster": partition.names, "size": partition.sizes}
    if case["weights"] is not None:
        columns["weight"] = partition.mass
    for column in COLUMNS:
        if all(name in case for name in parameters(column.function)):
            with suppress(Undefined):
                columns[column.name] = case.apply(column)
    if external is not None:
        places = {name: place for place, name in enumerate(external["cluster"].tolist())}
        rows = np.array([places.get(name, -1) for name in partition.names.tolist()], np.intp)
        for name in external.columns[2:]:
            columns[name] = external[name][rows]
            if rows.min(initial=0) < 0:  # a cluster in which no row has a known class
                columns[name] = np.where(
                    rows < 0, np.array(None if name == "class" else np.nan), columns[name]
                )
    return Table(columns, "Clusters", labels=("nearest", "class"))


def _separations(case: Case) -> dict[str, Any]:
    matrices = {}
    if "pairs" in case and case["pairs"].between is not None:
        matrices["separation"] = case["pairs"].between
    if "centre_gaps" in case and case["partition"].k <= MATRIX_CLUSTERS:
        squared = case["scatter"].centres.among(slice(0, case["partition"].k))
        matrices["centre_separation"] = np.sqrt(squared) if case["space"].metric == "euclidean" else squared
    return {name: case.in_units(matrix, "distance") for name, matrix in matrices.items()}

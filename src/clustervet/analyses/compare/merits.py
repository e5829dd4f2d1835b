"""The three ways of ranking: by named indices, by known classes, and by the valleys in the data."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from clustervet.analyses.noise_penalty import NOISE_RULE, Penalised, sign, without_tiny
from clustervet.analyses.separation import described
from clustervet.arrays import Floats
from clustervet.clusterers import Pool
from clustervet.display import percent, show
from clustervet.engine import Case, Scores
from clustervet.errors import Undefined
from clustervet.evidence import Judge, settled
from clustervet.geometry import Geometry, rows_to_see
from clustervet.indices import Index

BY_VALLEYS = "the valleys between clusters"


class Merits(NamedTuple):
    """For each candidate a merit (higher is better; NaN is last) and a note; and what they rest on."""

    values: Floats
    notes: list[str]
    basis: str


def by_boundaries(cases: Sequence[Case], pool: Pool | None = None) -> Merits:
    partitions = [case["partition"] for case in cases]
    size = max(rows_to_see(partition.sizes) for partition in partitions)
    pool = pool or Pool(Judge(Geometry(cases[0]["space"], size)))
    judge = pool.judge
    found = [judge.assess(judge.geometry.read(partition.codes)) for partition in partitions]
    notes = [
        described(settled(judge, one), partition.k, pool.confirms(one))
        for one, partition in zip(found, partitions, strict=True)
    ]
    return Merits(np.array([one.score for one in found]), notes, BY_VALLEYS)


def by_indices(cases: Sequence[Case], scores: Sequence[Scores], indices: Sequence[Index]) -> Merits:
    """By one index, or by the mean share of the candidates that each one matches or beats on several."""
    penalised, notes = zip(
        *(_penalised(*pair, indices) for pair in zip(cases, scores, strict=True)), strict=True
    )
    values = np.array(penalised) * [sign(index) for index in indices]
    if len(indices) == 1:
        return Merits(values[:, 0], list(notes), indices[0].name)
    known = np.where(np.isnan(values), -np.inf, values)
    shares = (known[:, None] >= known) & ~np.isnan(values)[:, None]
    merits = np.where(np.isnan(values).all(axis=1), np.nan, shares.mean(axis=(1, 2)))
    return Merits(merits, list(notes), f"mean rank on {', '.join(index.name for index in indices)}")


def _penalised(case: Case, scores: Scores, indices: Sequence[Index]) -> tuple[list[float], str]:
    """The values that a candidate is ranked on, and a note if they are not those shown."""
    values, of_graph = {index.name: scores[index.name] for index in indices}, not case["space"].has_distances
    codes = case["partition"].codes if of_graph else without_tiny(case["partition"])
    internal, share = [index for index in indices if index.kind in ("internal", "graph")], np.mean(codes < 0)
    if not internal or not (share or case["partition"].k < 2):
        reasons = [scores.reasons[name] for name in values if name in scores.reasons]
        return list(values.values()), f"Undefined: {reasons[0]}." if len(reasons) == len(values) else ""
    values |= {index.name: math.nan for index in internal}
    if not (codes[codes >= 0] != codes.max()).any():
        return list(values.values()), "Fewer than two clusters, apart from noise and tiny ones."
    whole = Penalised(case["space"], codes)
    for index in internal:
        with suppress(Undefined):
            values[index.name] = whole.value(index)
    counted = f", which gives {show(values[internal[0].name])}" if len(indices) == 1 else ""
    if of_graph:
        return list(
            values.values()
        ), f"{percent(share, 1)} of nodes are noise: each is a community of its own{counted}."
    rule = "counts against it" if [index.name for index in internal] == ["dbcv"] else NOISE_RULE
    return list(
        values.values()
    ), f"{percent(share, 1)} of rows are noise or in tiny clusters: each {rule}{counted}."

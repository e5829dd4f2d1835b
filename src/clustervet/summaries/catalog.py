"""The summaries by name. A function asks for a summary, or an input, by naming a parameter after it."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from clustervet.arrays import Ints
from clustervet.errors import Undefined
from clustervet.inputs.partition import Partition
from clustervet.spaces import Space
from clustervet.summaries.communities import communities
from clustervet.summaries.contingency import class_weights, contingency, pair_counts
from clustervet.summaries.density import density
from clustervet.summaries.fuzzy import certainty, fuzzy_scatter
from clustervet.summaries.information import chance_information, information
from clustervet.summaries.matching import matching
from clustervet.summaries.neighbours import strangers
from clustervet.summaries.pairs import pair_sums
from clustervet.summaries.ranks import ranks
from clustervet.summaries.scatter import centre_gaps, scatter
from clustervet.summaries.silhouettes import silhouette_means, silhouettes
from clustervet.summaries.tree_sums import best_nodes, tree_sums

INPUTS = ("space", "partition", "groups", "memberships", "truth", "tree", "weights", "rng")


def _clustered_rows(space: Space, partition: Partition) -> Any:
    if not space.has_features or space.metric in ("gower", "hamming"):
        raise Undefined(f"it needs numeric columns, and the metric is {space.metric}")
    return space.data[partition.codes >= 0]


def _clustered_codes(partition: Partition) -> Ints:
    return partition.codes[partition.codes >= 0]


SUMMARIES: dict[str, Callable[..., Any]] = {
    "scatter": scatter,
    "centre_gaps": centre_gaps,
    "pairs": pair_sums,
    "silhouettes": silhouettes,
    "silhouette_means": silhouette_means,
    "ranks": ranks,
    "density": density,
    "strangers": strangers,
    "certainty": certainty,
    "fuzzy_scatter": fuzzy_scatter,
    "communities": communities,
    "class_weights": class_weights,
    "table": contingency,
    "pair_counts": pair_counts,
    "information": information,
    "chance_information": chance_information,
    "matching": matching,
    "tree_sums": tree_sums,
    "best_nodes": best_nodes,
    # For users' own indices: copies of the rows that are in a cluster, and their clusters from 0.
    "X": _clustered_rows,
    "labels": _clustered_codes,
}


@cache
def parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


@cache
def needs(function: Callable[..., Any]) -> frozenset[str]:
    """Every summary and input that `function` draws on, directly or not."""
    direct = parameters(function)
    return frozenset(direct).union(*(needs(SUMMARIES[name]) for name in direct if name in SUMMARIES))

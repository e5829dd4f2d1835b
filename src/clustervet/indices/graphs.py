"""Indices of the communities of a graph. They take time linear in the edges."""

import numpy as np

from clustervet.errors import Undefined
from clustervet.indices.registry import SHARE, index
from clustervet.summaries.communities import Communities

GRAPH = ("graph",)


@index(
    "higher", (-0.5, 1.0), metrics=GRAPH, contrast=False, weighted=False, citation="Newman and Girvan 2004"
)
def modularity(communities: Communities) -> float:
    """How many more edges lie inside communities than the degrees would put there. Random graphs score well too.

    The sum of e_k / m - (vol_k / 2m)^2, where m weighs all edges, e_k those inside k, and vol_k sums its degrees.
    """
    return float(communities.modularities.sum())


@index(
    "lower", SHARE, metrics=GRAPH, contrast=False, weighted=False, citation="Kannan, Vempala and Vetta 2004"
)
def conductance(communities: Communities) -> float:
    """The share of a typical community's edges that lead out of it. It rises as communities are added.

    The mean, over communities with edges, of the weight that leaves k over the lesser of vol_k and 2m - vol_k.
    """
    if np.isnan(communities.conductances).all():
        raise Undefined("one community has all the edges")
    return float(np.nanmean(communities.conductances))


@index("higher", SHARE, metrics=GRAPH, contrast=False, weighted=False, citation="Fortunato 2010")
def coverage(communities: Communities) -> float:
    """The share of the edges, by weight, that lie inside communities. It falls as communities are added.

    The sum of e_k / m.
    """
    return float(1 - communities.cut.sum())

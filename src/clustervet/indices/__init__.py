"""The registry, and each index as a short formula over summaries. Importing a module registers its indices."""

from clustervet.indices import centroid, classes, clusters, density, pair_counting, pairwise, trees  # noqa: F401
from clustervet.indices.registry import COLUMNS, INDICES, Estimate, Index, register_index, select

__all__ = ["COLUMNS", "INDICES", "Estimate", "Index", "register_index", "select"]

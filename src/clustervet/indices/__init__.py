"""The registry, and each index as a short formula over summaries. Importing a module registers its indices."""

# In the order in which results list them.
from clustervet.indices import pairwise, centroid, density, fuzzy, graphs  # noqa: F401, I001
from clustervet.indices import pair_counting, classes, trees, clusters  # noqa: F401
from clustervet.indices.registry import COLUMNS, INDICES, Estimate, Index, register_index, select

__all__ = ["COLUMNS", "INDICES", "Estimate", "Index", "register_index", "select"]

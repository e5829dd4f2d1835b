"""Rows with a metric. A space hands out any block of distances, and never holds them all."""

from clustervet.spaces.base import Space
from clustervet.spaces.choose import Gower, Metric, as_space
from clustervet.spaces.embedding import coordinates
from clustervet.spaces.features import features_beside, without_labels
from clustervet.spaces.series import DTW
from clustervet.spaces.vectors import Vectors

__all__ = [
    "DTW",
    "Gower",
    "Metric",
    "Space",
    "Vectors",
    "as_space",
    "coordinates",
    "features_beside",
    "without_labels",
]
